/* Stamps the index of a FASTA file or a BLAST database, and decides whether a search may use one.
 *
 * Every write to a file sets its change time, which no program can set back. So while that and the
 * inode are as stamped, the file is. Where they are not, as after a copy, its bytes decide. */
#include "format/db_index.h"

#include <errno.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

#include "format/base/hash.h"
#include "format/blastdb/blastdb.h"
#include "format/input/fasta.h"
#include "format/swdb/reader.h"

enum { PIECE_SIZE = 1 << 20 };
enum { EXFAT_MAGIC = 0x2011bab0, FUSE_MAGIC = 0x65735546 }; /* which older headers lack */

/* What a file is. A BLAST database counts as its files, one after another. */

typedef struct {
    bool sync;
    uint64_t bytes_to_hash; /* the size of all the files, or 0 for no hash */
    const sw_observer *observer;
} survey;

typedef struct {
    uint64_t size, identity, hash; /* as in the stamp */
    bool whole_seconds, lacks_times;
} file_state;

/* FAT has no change time, and what a FUSE program gives as one may be anything. */
static bool keeps_change_times(int fd)
{
    struct statfs system;
    return fstatfs(fd, &system) == 0 && system.f_type != MSDOS_SUPER_MAGIC &&
           system.f_type != EXFAT_MAGIC && system.f_type != FUSE_MAGIC;
}

/* `total` is the size of all the files. */
static sw_status hash_bytes(sw_file file, uint64_t size, uint64_t total,
                            const sw_observer *observer, file_state *state, sw_error *err)
{
    uint8_t *piece = aligned_alloc(SW_FAST_READ_ALIGNMENT, PIECE_SIZE);
    sw_status status = piece ? SW_OK : sw_out_of_memory(err);
    for (uint64_t done = 0; done < size && status == SW_OK; done += PIECE_SIZE) {
        const size_t count = (size_t)SW_MIN(size - done, PIECE_SIZE);
        status = sw_read_at(file, piece, count, done, err);
        if (status == SW_OK) {
            const uint64_t pair[] = {state->hash, swdb_hash(piece, count)};
            state->hash = swdb_hash(pair, sizeof pair);
        }
        sw_progress(observer, "B", (double)(state->size + done + count), (double)total);
    }
    free(piece);
    return status;
}

/* The device is left out, since each host gives a shared one its own number. */
static sw_status add_state(sw_file file, const survey *how, file_state *state, sw_error *err)
{
    /* A write through mmap() sets the time only if its page was clean. */
    if (how->sync)
        (void)fdatasync(file.fd);
    struct stat about;
    if (fstat(file.fd, &about) != 0)
        return sw_fail_errno(err, file.name, "read");
    if (how->bytes_to_hash > 0)
        SW_TRY(hash_bytes(file, (uint64_t)about.st_size, how->bytes_to_hash, how->observer, state,
                          err));
    const int64_t facts[] = {(int64_t)about.st_ino, about.st_mtim.tv_sec, about.st_mtim.tv_nsec,
                             about.st_ctim.tv_sec, about.st_ctim.tv_nsec};
    state->size += (uint64_t)about.st_size;
    state->identity = SW_FOLD(state->identity, facts);
    state->whole_seconds |= about.st_ctim.tv_nsec == 0;
    state->lacks_times |= !keeps_change_times(file.fd);
    return SW_OK;
}

static sw_status read_state(const char *path, survey how, file_state *state, sw_error *err)
{
    *state = (file_state){0};
    sw_blastdb *db = NULL;
    if (sw_is_blastdb(path))
        SW_TRY(sw_blastdb_open(path, &db, err));
    const sw_blastdb_paths files =
        db ? sw_blastdb_describe(db)->files : (sw_blastdb_paths){.items = &path, .count = 1};
    sw_status status = SW_OK;
    for (size_t i = 0; i < files.count && status == SW_OK; i++) {
        sw_file file;
        status = sw_open_input(files.items[i], &file, err);
        if (status == SW_OK)
            status = add_state(file, &how, state, err);
        sw_close_quietly(file.fd);
    }
    sw_blastdb_close(db);
    return status;
}

static bool is_regular_file(const char *path)
{
    struct stat about;
    return strcmp(path, "-") != 0 && stat(path, &about) == 0 && S_ISREG(about.st_mode);
}

static uint8_t rules_of(const sw_build_options *options)
{
    return (options->keep_final_stop ? SW_RULE_KEEP_FINAL_STOP : 0) |
           (options->dot_as_stop ? SW_RULE_DOT_AS_STOP : 0) |
           (options->dash_as_unknown ? SW_RULE_DASH_AS_UNKNOWN : 0) |
           (options->lenient ? SW_RULE_LENIENT : 0) |
           (options->alphabet == SW_ALPHABET_PROTEIN ? SW_RULE_SURELY_PROTEIN : 0);
}

typedef enum { NO_DATABASE, PLAIN_DATABASE, INDEX } file_role;

static file_role role_of(const char *path)
{
    sw_db *db = NULL;
    sw_error ignored = {0};
    file_role role = NO_DATABASE;
    const sw_status status = is_regular_file(path) ? swdb_open(path, &db, &ignored) : SW_EINPUT;
    if (status == SW_OK && db->header.optional_features & SWDB_INDEX)
        role = INDEX;
    else if (status != SW_EINPUT) /* what cannot be judged is not taken for damaged */
        role = PLAIN_DATABASE;
    sw_db_close(db);
    sw_error_clear(&ignored);
    return role;
}

bool sw_is_index(const char *path)
{
    return role_of(path) == INDEX;
}

/* Building. */

static const char *option_that_changes_the_database(const sw_build_options *options)
{
    const struct {
        bool given;
        const char *name;
    } rows[] = {
        {options->remove_path, "remove"},
        {options->replace, "replace"},
        {options->records_only, "records_only"},
        {options->skip_invalid, "skip_invalid"},
        {options->taxon_map, "taxon_map"},
        {options->taxon, "taxon"},
        {options->taxonomy || options->taxon_nodes || options->taxon_names, "taxonomy"},
        {options->batch_size, "batch_size"},
    };
    for (size_t i = 0; i < SW_COUNT(rows); i++)
        if (rows[i].given)
            return rows[i].name;
    return NULL;
}

#define NAME_AN_OUTPUT "; for a database, name it with `output` DB.swdb"

sw_status sw_index_plan(const sw_build_options *options, bool is_database, char **path,
                        sw_error *err)
{
    const char *input = options->inputs[0], *option = option_that_changes_the_database(options);
    *path = NULL;
    if (option)
        return sw_fail(err, SW_EUSAGE,
                       "an index holds just what a search reads from its file, and so takes no "
                       "`%s`" NAME_AN_OUTPUT,
                       option);
    if (!is_database && strcmp(input, "-") != 0 && access(input, F_OK) != 0)
        return sw_fail_errno(err, input, "open");
    if (options->input_count > 1 || is_database || !is_regular_file(input))
        return sw_fail(
            err, SW_EUSAGE,
            "no output, and an index is of one FASTA file or BLAST database" NAME_AN_OUTPUT);
    if (asprintf(path, "%s.swdb", input) < 0) {
        *path = NULL;
        return sw_out_of_memory(err);
    }
    if (role_of(*path) != PLAIN_DATABASE)
        return SW_OK;
    return sw_fail(err, SW_EINPUT,
                   "%s: is not known to be an index, and would be overwritten; rename or remove it "
                   "first",
                   *path);
}

/* A write within the same tick of the file system's clock would leave the time as it is. */
static void wait_for_next_tick(bool whole_seconds)
{
    struct timespec left =
        whole_seconds ? (struct timespec){.tv_sec = 2} : (struct timespec){.tv_nsec = 20000000};
    while (nanosleep(&left, &left) != 0 && errno == EINTR) {
    }
}

sw_status sw_index_begin(const sw_build_options *options, swdb_header *header, sw_error *err)
{
    const char *path = options->inputs[0];
    file_state state, hashed;
    SW_TRY(read_state(path, (survey){.sync = true}, &state, err));
    wait_for_next_tick(state.whole_seconds);
    SW_TRY(read_state(path, (survey){.bytes_to_hash = state.size, .observer = options->observer},
                      &hashed, err));
    header->optional_features |= SWDB_INDEX;
    header->stamp = (swdb_stamp){.size = state.size,
                                 .identity = state.identity,
                                 .hash = hashed.hash,
                                 .reader = SW_FASTA_READER_VERSION,
                                 .rules = rules_of(options)};
    return SW_OK;
}

sw_status sw_index_finish(const sw_build_options *options, unsigned mattered, swdb_header *header,
                          sw_error *err)
{
    file_state state;
    SW_TRY(read_state(options->inputs[0], (survey){0}, &state, err));
    header->stamp.mattered = (uint8_t)mattered;
    if (state.size == header->stamp.size && state.identity == header->stamp.identity)
        return SW_OK;
    return sw_fail(err, SW_EINPUT, "%s: changed while it was indexed; run again when it is whole",
                   options->inputs[0]);
}

/* Searching. */

static sw_status append_shell_word(sw_buffer *command, const char *word, sw_error *err)
{
    static const char plain[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789%+,-./:=@_";
    const char *quote = word[strspn(word, plain)] ? "'" : "";
    SW_TRY(sw_buffer_printf(command, err, " %s%s", quote, word[0] == '-' ? "./" : ""));
    for (; *word; word++)
        SW_TRY(*word == '\'' ? sw_buffer_printf(command, err, "'\\''")
                             : sw_buffer_append(command, word, 1, err));
    return sw_buffer_append(command, quote, strlen(quote) + 1, err);
}

sw_status sw_index_command(const char *path, const sw_build_options *reading, sw_buffer *command,
                           sw_error *err)
{
    const bool bases = reading->alphabet == SW_ALPHABET_NUCLEOTIDE;
    SW_TRY(sw_buffer_printf(command, err, "sw-mkdb%s%s%s%s", bases ? " --alphabet nucleotide" : "",
                            reading->alphabet == SW_ALPHABET_PROTEIN ? " --alphabet protein" : "",
                            reading->keep_final_stop && !bases ? " --keep-final-stop" : "",
                            reading->dot_as_stop ? " --dot-as-stop" : ""));
    return append_shell_word(command, path, err);
}

typedef enum { CURRENT, COPIED, CHANGED, READ_OTHERWISE, READ_AS_BLAST, UNREADABLE } verdict;

static sw_status compare_with_stamp(const char *path, const swdb_stamp *stamp,
                                    const sw_observer *observer, verdict *out, sw_error *err)
{
    file_state state;
    SW_TRY(read_state(path, (survey){0}, &state, err));
    *out = state.size == stamp->size ? CURRENT : CHANGED;
    if (*out == CHANGED || (!state.lacks_times && state.identity == stamp->identity))
        return SW_OK;
    SW_TRY(
        read_state(path, (survey){.bytes_to_hash = state.size, .observer = observer}, &state, err));
    *out = state.hash != stamp->hash ? CHANGED : state.lacks_times ? CURRENT : COPIED;
    return SW_OK;
}

/* The rules that the index was made by and that matter in its file, but `reading` has otherwise. */
static unsigned differing_rules(const sw_db *index, const sw_build_options *reading)
{
    return (index->header.stamp.rules ^ rules_of(reading)) & index->header.stamp.mattered;
}

/* No option of sw-mkdb sets these. */
enum { RULES_OF_BLAST = SW_RULE_LENIENT | SW_RULE_DASH_AS_UNKNOWN };

bool sw_index_cannot_fit(const char *path, const sw_build_options *reading)
{
    sw_buffer name = {0};
    sw_db *db = NULL;
    sw_error ignored = {0};
    const bool differs = sw_buffer_printf(&name, &ignored, "%s.swdb", path) == SW_OK &&
                         sw_is_index((const char *)name.data) &&
                         swdb_open((const char *)name.data, &db, &ignored) == SW_OK &&
                         differing_rules(db, reading) & RULES_OF_BLAST;
    sw_db_close(db);
    sw_buffer_free(&name);
    sw_error_clear(&ignored);
    return differs;
}

static sw_status judge(const sw_db *index, const char *path, const sw_build_options *reading,
                       verdict *out, sw_error *err)
{
    const swdb_stamp *stamp = &index->header.stamp;
    const unsigned differing = differing_rules(index, reading);
    const bool other_alphabet =
        index->summary.nucleotides != (reading->alphabet == SW_ALPHABET_NUCLEOTIDE) &&
        !sw_is_blastdb(path);
    if (differing || other_alphabet || stamp->reader != SW_FASTA_READER_VERSION) {
        *out = differing & RULES_OF_BLAST ? READ_AS_BLAST : READ_OTHERWISE;
        return SW_OK;
    }
    return compare_with_stamp(path, stamp, reading->observer, out, err);
}

static sw_status tell_verdict(const char *path, const sw_build_options *reading, verdict found,
                              sw_error *err)
{
    static const char *const texts[] = {
        [COPIED] = "was copied, moved or touched, so each search reads it through to check its "
                   "index; to spare that, run",
        [CHANGED] = "has changed, so its index is not used; to renew that, run",
        [READ_OTHERWISE] = "is read by other rules than when it was indexed, so its index is not "
                           "used; for one that fits, run",
        [UNREADABLE] = "its index is damaged or unreadable, and is not used; to renew it, run",
    };
    sw_buffer command = {0};
    const sw_status status = sw_index_command(path, reading, &command, err);
    if (found == CURRENT)
        sw_tell(reading->observer, SW_DETAIL, "%s: using its index", path);
    else if (found == READ_AS_BLAST)
        sw_tell(reading->observer, SW_WARNING,
                "%s: has gaps, stray text or blanks after headers, which this program reads in its "
                "own way, so its index is not used; make a database of it instead",
                path);
    else if (status == SW_OK)
        sw_tell(reading->observer, SW_WARNING, "%s: %s: %s", path, texts[found],
                (const char *)command.data);
    sw_buffer_free(&command);
    return status;
}

/* The search goes on without an index that it cannot open. A plain database is none. */
static sw_status try_index(const char *path, const char *name, const sw_build_options *reading,
                           sw_db **out, sw_error *err)
{
    sw_db *db;
    verdict found = UNREADABLE;
    sw_status status = swdb_open(name, &db, err);
    if (status == SW_ENOMEM)
        return status;
    sw_error_clear(err);
    if (db && !(db->header.optional_features & SWDB_INDEX)) {
        sw_db_close(db);
        return SW_OK;
    }
    status = db ? judge(db, path, reading, &found, err) : SW_OK;
    if (status == SW_OK)
        status = tell_verdict(path, reading, found, err);
    if (status == SW_OK && found <= COPIED)
        *out = db;
    else
        sw_db_close(db);
    return status;
}

static sw_status look_beside(const char *path, const sw_build_options *reading, sw_db **out,
                             sw_error *err)
{
    char *name;
    if (asprintf(&name, "%s.swdb", path) < 0)
        return sw_out_of_memory(err);
    const sw_status status =
        is_regular_file(name) ? try_index(path, name, reading, out, err) : SW_OK;
    free(name);
    return status;
}

/* Workflow managers give each job a symbolic link to the file. */
sw_status sw_index_open(const char *path, const sw_build_options *reading, sw_db **out,
                        sw_error *err)
{
    *out = NULL;
    if (!is_regular_file(path))
        return SW_OK;
    SW_TRY(look_beside(path, reading, out, err));
    struct stat about;
    if (*out || lstat(path, &about) != 0 || !S_ISLNK(about.st_mode))
        return SW_OK;
    char *target = realpath(path, NULL);
    if (!target)
        return errno == ENOMEM ? sw_out_of_memory(err) : SW_OK;
    const sw_status status = look_beside(target, reading, out, err);
    free(target);
    return status;
}
