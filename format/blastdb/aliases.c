/* Finds a database by its name, and follows its aliases down to the volumes. An alias is lines of a
 * key and its value. */
#include <endian.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "format/blastdb/parts.h"

enum {
    EXTENSION_SIZE = sizeof ".pin" - 1,
    MOST_ALIAS_SIZE = 16 << 20,
    MOST_DEPTH = 32,
    MOST_NAMES = 100000,
    MOST_JOINED_TITLE = 1000,
};

/* Finding. */

/* As pread() from the start. It never waits on a FIFO. */
static ssize_t read_start(const char *path, void *bytes, size_t size)
{
    sw_file file;
    uint64_t file_size;
    sw_error unused = {0};
    const bool opened = blastdb_open_file(path, &file, &file_size, &unused) == SW_OK;
    const ssize_t got = opened ? pread(file.fd, bytes, size, 0) : -1;
    sw_close_quietly(file.fd);
    sw_error_clear(&unused);
    return got;
}

bool sw_blastdb_is_note(const char *path)
{
    char start[sizeof SW_BLASTDB_NOTE] = "";
    return read_start(path, start, sizeof start - 1) > 0 && strcmp(start, SW_BLASTDB_NOTE) == 0;
}

bool sw_blastdb_next_folder(sw_blastdb_folder *folder)
{
    if (!folder->path) {
        const char *variable = getenv("BLASTDB");
        *folder = (sw_blastdb_folder){".", 1, variable ? variable : ""};
        return true;
    }
    folder->path = folder->rest + strspn(folder->rest, ":");
    folder->length = (int)strcspn(folder->path, ":");
    folder->rest = folder->path + folder->length;
    return folder->length > 0;
}

/* `kind` is the extension without its p or n. */
static bool has_extension(const char *path, const char *kind)
{
    const char *dot = strrchr(path, '.');
    return dot && (dot[1] == 'p' || dot[1] == 'n') && strcmp(dot + 2, kind) == 0;
}

bool sw_is_blastdb(const char *path)
{
    const bool sequences = has_extension(path, "sq");
    uint8_t first = 0;
    if (!(sequences || has_extension(path, "in") || has_extension(path, "al")) ||
        read_start(path, &first, 1) < sequences)
        return false;
    return sequences ? first == 0 : first != '>' && !sw_blastdb_is_note(path);
}

sw_status sw_blastdb_find(const char *name, sw_alphabet alphabet, char **path, sw_error *err)
{
    const char letter = alphabet == SW_ALPHABET_NUCLEOTIDE ? 'n' : 'p';
    if (asprintf(path, "%s.%cin", name, letter) < 0) {
        *path = NULL;
        return sw_out_of_memory(err);
    }
    const bool has_index = access(*path, F_OK) == 0,
               is_ours = has_index && sw_blastdb_is_note(*path);
    char *const kind = *path + strlen(*path) - strlen("in");
    stpcpy(kind, "al");
    const bool has_alias = access(*path, F_OK) == 0;
    if (!has_alias)
        stpcpy(kind, "in");
    if (!is_ours && (has_alias || has_index))
        return SW_OK;
    free(*path);
    *path = NULL;
    return has_alias ? sw_fail(err, SW_EINPUT,
                               "%s: it may mean %s.%csq, which swsearch made, or %s.%cal; remove "
                               "the one that is out of date",
                               name, name, letter, name, letter)
                     : SW_OK;
}

/* Reading one alias. */

typedef struct {
    sw_blastdb *db;
    char letter; /* that starts the extensions */
    size_t names;
} walk;

#define NOT_STATED UINT64_MAX

typedef struct {
    const char *name, *path, *folder; /* the folder is empty, or ends with '/' */
    const char *title;
    char *list;
    blastdb_filter filter;
    uint64_t sequences, residues;
} alias;

/* A text that lasts as long as the database, or NULL. */
SW_PRINTF(2) static char *keep(const walk *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text;
    const int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (size < 0)
        return NULL;
    char *kept = sw_arena_text(&self->db->texts, text, (size_t)size);
    free(text);
    return kept;
}

static sw_status add_file(const walk *self, const char *path, sw_error *err)
{
    return path ? sw_array_push(&self->db->summary.files, err, path) : sw_out_of_memory(err);
}

static sw_status read_text(const walk *self, const char *path, char **text, sw_error *err)
{
    sw_file file;
    uint64_t size = 0;
    sw_status status = blastdb_open_file(path, &file, &size, err);
    if (status == SW_OK && size > MOST_ALIAS_SIZE)
        status =
            sw_fail(err, SW_EINPUT, "%s: is too large for the alias of a BLAST database", path);
    if (status == SW_OK)
        status = (*text = sw_arena_take(&self->db->texts, size + 1))
                     ? sw_read_at(file, *text, size, 0, err)
                     : sw_out_of_memory(err);
    sw_close_quietly(file.fd);
    SW_TRY(status);
    (*text)[size] = '\0';
    return strlen(*text) == size
               ? SW_OK
               : sw_fail(err, SW_EINPUT, "%s: holds NUL bytes" BLASTDB_REMEDY, path);
}

/* Cut the next name, which may be in double quotes, out of *list. NULL at the end. */
static char *take_name(char **list)
{
    char *name = *list + strspn(*list, " \t");
    const bool quoted = *name == '"';
    if (!*name)
        return NULL;
    name += quoted;
    char *end = name + strcspn(name, quoted ? "\"" : " \t");
    *list = end + (*end != '\0');
    *end = '\0';
    return name;
}

static sw_status take_number(const alias *in, const char *key, const char *value, uint64_t most,
                             uint64_t *number, sw_error *err)
{
    char *end;
    errno = 0;
    *number = strtoull(value, &end, 10);
    if (*value >= '0' && *value <= '9' && !*end && errno == 0 && *number <= most)
        return SW_OK;
    return sw_fail(err, SW_EINPUT, "%s: %s needs a number up to %" PRIu64 ", not '%.40s'", in->path,
                   key, most, value);
}

/* BLAST passes over keys that it does not know, and so do we, unless they may choose records. */
static sw_status check_other_key(const alias *in, const char *key, sw_error *err)
{
    if (strcmp(key, "MASKLIST") == 0 || !(strstr(key, "LIST") || strstr(key, "MASK")))
        return SW_OK;
    return sw_fail(err, SW_EINPUT,
                   "%s: has the filter %.40s, which is not applied here; name the databases of its "
                   "DBLIST, and choose records by a list of ids or taxa in the search",
                   in->path, key);
}

static sw_status take_setting(const walk *self, alias *in, const char *key, char *value,
                              sw_error *err)
{
    blastdb_filter *filter = &in->filter;
    uint64_t number;
    if (strcmp(key, "TITLE") == 0) {
        in->title = value;
    } else if (strcmp(key, "DBLIST") == 0) {
        in->list = value;
    } else if (strcmp(key, "NSEQ") == 0 || strcmp(key, "LENGTH") == 0) {
        return take_number(in, key, value, INT64_MAX, *key == 'N' ? &in->sequences : &in->residues,
                           err);
    } else if (strcmp(key, "STATS_NSEQ") == 0 || strcmp(key, "STATS_TOTLEN") == 0) {
        self->db->summary.other_totals = in->path;
    } else if (strcmp(key, "FIRST_OID") == 0) { /* this and the next count from 1 */
        SW_TRY(take_number(in, key, value, INT64_MAX, &number, err));
        filter->first = number - (number > 0);
    } else if (strcmp(key, "LAST_OID") == 0) {
        return take_number(in, key, value, INT64_MAX, &filter->end, err);
    } else if (strcmp(key, "MEMB_BIT") == 0) {
        SW_TRY(take_number(in, key, value, 32, &number, err));
        filter->membership = (uint32_t)(UINT64_C(1) << number >> 1);
    } else if (strcmp(key, "OIDLIST") == 0) {
        const char *name = *value == '"' ? take_name(&value) : value;
        filter->mask = keep(self, "%s%s", *name == '/' ? "" : in->folder, name);
        return add_file(self, filter->mask, err);
    } else {
        return check_other_key(in, key, err);
    }
    return SW_OK;
}

static sw_status read_alias(const walk *self, alias *in, sw_error *err)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    char *text = NULL, *rest;
    SW_TRY(add_file(self, in->path, err));
    SW_TRY(read_text(self, in->path, &text, err));
    if (strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0)
        text += strlen(byte_order_mark);
    for (char *line; (line = strtok_r(text, "\r\n", &rest)); text = NULL) {
        for (char *end = line + strlen(line); end > line && strchr(" \t", end[-1]);)
            *--end = '\0';
        const char *key = take_name(&line);
        if (key && *key != '#')
            SW_TRY(take_setting(self, in, key, line + strspn(line, " \t"), err));
    }
    return in->list && *in->list
               ? SW_OK
               : sw_fail(err, SW_EINPUT, "%s: lists no databases: it needs a line DBLIST",
                         in->path);
}

/* Following aliases. */

/* The name in a folder that is spelt without links. */
static sw_status identify(const walk *self, const char *name, const char **identity, sw_error *err)
{
    const char *base = basename(name);
    const char *folder = keep(self, "%.*s.", (int)(base - name), name);
    char *real = folder ? realpath(folder, NULL) : NULL;
    if (folder && !real && errno != ENOMEM)
        return sw_fail_errno(err, folder, "open");
    *identity = real ? keep(self, "%s/%s", real, base) : NULL;
    free(real);
    return *identity ? SW_OK : sw_out_of_memory(err);
}

static sw_status note_volume(const walk *self, const blastdb_volume *volume, blastdb_member *member,
                             sw_error *err)
{
    member->date = keep(self, "%s", volume->date);
    member->lmdb_name = keep(self, "%s", volume->lmdb_name);
    member->version = volume->version;
    member->count = volume->count;
    member->longest = volume->longest;
    member->residues = volume->residues;
    for (blastdb_part part = 0; part < BLASTDB_PARTS; part++) {
        member->bytes += volume->sizes[part];
        SW_TRY(add_file(self, keep(self, "%s", volume->files[part].name), err));
    }
    return member->date && member->lmdb_name ? sw_array_push(&self->db->members, err, *member)
                                             : sw_out_of_memory(err);
}

static sw_status add_volume(const walk *self, const char *name, const blastdb_filter *filter,
                            const char **title, sw_error *err)
{
    blastdb_member member = {.name = name, .filter = filter};
    SW_TRY(identify(self, name, &member.identity, err));
    blastdb_volume volume;
    sw_status status = blastdb_volume_open(&volume, name, self->letter == 'n', err);
    if (status == SW_OK)
        status = (*title = keep(self, "%s", volume.title))
                     ? note_volume(self, &volume, &member, err)
                     : sw_out_of_memory(err);
    blastdb_volume_close(&volume);
    return status;
}

/* Whether the name is that of the alias with a number, as makeblastdb names volumes. */
static bool is_own_volume(const alias *in, const char *name)
{
    const char *own = basename(in->name);
    const size_t size = strlen(own);
    return strncmp(name, own, size) == 0 && name[size] == '.' && name[size + 1] &&
           !name[size + 1 + strspn(name + size + 1, "0123456789")];
}

/* Set *found if `name` is a database. An alias that lists its own name means the volume. */
static sw_status try_name(const walk *self, const alias *in, const char *name, const char **found,
                          bool *is_alias, sw_error *err)
{
    const char *alias_path = name ? keep(self, "%s.%cal", name, self->letter) : NULL;
    const char *index_path = name ? keep(self, "%s.%cin", name, self->letter) : NULL;
    if (!alias_path || !index_path)
        return sw_out_of_memory(err);
    if (sw_blastdb_is_note(index_path))
        return sw_fail(err, SW_EINPUT,
                       "%s: lists %s, which swsearch made, and an alias can list only databases of "
                       "NCBI's makeblastdb; name the databases themselves",
                       in->path, name);
    struct stat own, other;
    *is_alias =
        stat(alias_path, &other) == 0 &&
        (stat(in->path, &own) != 0 || own.st_dev != other.st_dev || own.st_ino != other.st_ino);
    *found = *is_alias || access(index_path, F_OK) == 0 ? name : NULL;
    return SW_OK;
}

/* As in BLAST: beside the alias, then in the working folder, then in those of $BLASTDB. A volume
 * with the alias's own name must lie beside it, as one elsewhere would be of another release. */
static sw_status find_listed(const walk *self, const alias *in, const char *name,
                             const char **found, bool *is_alias, sw_error *err)
{
    SW_TRY(try_name(self, in, keep(self, "%s%s", *name == '/' ? "" : in->folder, name), found,
                    is_alias, err));
    if (*name != '/' && !is_own_volume(in, name))
        for (sw_blastdb_folder at = {0}; !*found && sw_blastdb_next_folder(&at);)
            SW_TRY(try_name(self, in, keep(self, "%.*s/%s", at.length, at.path, name), found,
                            is_alias, err));
    return *found ? SW_OK
                  : sw_fail(err, SW_EINPUT, "%s: lists %s, but %s.%cin is missing" BLASTDB_REMEDY,
                            in->path, name, name, self->letter);
}

/* In version 5, NAME.pot starts with the number of records in all volumes of NAME. */
static sw_status check_count(const walk *self, const alias *in, uint64_t sequences, sw_error *err)
{
    const char *path = keep(self, "%s.%cot", in->name, self->letter);
    uint64_t count;
    if (!path)
        return sw_out_of_memory(err);
    if (read_start(path, &count, sizeof count) != sizeof count || le64toh(count) == sequences ||
        sw_blastdb_is_note(path))
        return SW_OK;
    return sw_fail(err, SW_EINPUT,
                   "%s: its volumes have %" PRIu64 " records, but %s is for %" PRIu64
                   ", so one is missing or of another release" BLASTDB_REMEDY,
                   in->path, sequences, path, le64toh(count));
}

/* The members from `first` on are those of the alias. */
static sw_status check_totals(const walk *self, const alias *in, size_t first,
                              const blastdb_filter *outer, bool own_volumes, sw_error *err)
{
    uint64_t sequences = 0, residues = 0;
    const blastdb_member *members = self->db->members.items;
    for (size_t i = first; i < self->db->members.count; i++) {
        if (members[i].filter != outer)
            return SW_OK;
        sequences += members[i].count;
        residues += members[i].residues;
    }
    if (own_volumes && members[first].version == 5)
        SW_TRY(check_count(self, in, sequences, err));
    if ((in->sequences == NOT_STATED || in->sequences == sequences) &&
        (in->residues == NOT_STATED || in->residues == residues))
        return SW_OK;
    self->db->summary.other_totals = in->path;
    return own_volumes
               ? sw_fail(err, SW_EINPUT,
                         "%s: its NSEQ or LENGTH is not that of its volumes, which have %" PRIu64
                         " records and %" PRIu64
                         " residues, so one is missing or of another release" BLASTDB_REMEDY,
                         in->path, sequences, residues)
               : SW_OK;
}

/* Put the alias's own filter, if it has one, in front of *filter. */
static sw_status add_filter(const walk *self, const alias *in, const blastdb_filter **filter,
                            sw_error *err)
{
    const blastdb_filter *own = &in->filter;
    if (own->first == 0 && own->end == UINT64_MAX && !own->mask && !own->membership)
        return SW_OK;
    blastdb_filter *kept = sw_arena_take(&self->db->texts, sizeof *kept);
    if (!kept)
        return sw_out_of_memory(err);
    *kept = *own;
    kept->outer = *filter;
    *filter = kept;
    self->db->summary.is_subset = true;
    return SW_OK;
}

/* An alias without a title has those of its list. */
/* NOLINTNEXTLINE(misc-no-recursion): MOST_DEPTH bounds it */
static sw_status add_alias(walk *self, const char *name, const blastdb_filter *outer,
                           unsigned depth, const char **title, sw_error *err)
{
    alias in = {.name = name,
                .path = keep(self, "%s.%cal", name, self->letter),
                .folder = keep(self, "%.*s", (int)(basename(name) - name), name),
                .filter.end = UINT64_MAX,
                .sequences = NOT_STATED,
                .residues = NOT_STATED};
    if (!in.path || !in.folder)
        return sw_out_of_memory(err);
    if (depth > MOST_DEPTH)
        return sw_fail(err, SW_EINPUT, "%s: the aliases list each other in a circle", in.path);
    const blastdb_filter *filter = outer;
    SW_TRY(read_alias(self, &in, err));
    SW_TRY(add_filter(self, &in, &filter, err));
    const size_t first = self->db->members.count;
    bool own_volumes = true, is_alias;
    *title = in.title;
    for (const char *listed, *found, *part = NULL; (listed = take_name(&in.list));) {
        if (++self->names > MOST_NAMES)
            return sw_fail(err, SW_EINPUT, "%s: the aliases list more than %d names", in.path,
                           MOST_NAMES);
        SW_TRY(find_listed(self, &in, listed, &found, &is_alias, err));
        SW_TRY(is_alias ? add_alias(self, found, filter, depth + 1, &part, err)
                        : add_volume(self, found, filter, &part, err));
        own_volumes &= !is_alias && is_own_volume(&in, listed);
        if (!*title)
            *title = part;
        else if (!in.title && strlen(*title) < MOST_JOINED_TITLE && !strstr(*title, part) &&
                 !(*title = keep(self, "%s; %s", *title, part)))
            return sw_out_of_memory(err);
    }
    return check_totals(self, &in, first, outer, own_volumes, err);
}

/* The whole database. */

/* BLAST orders volumes by their names, whatever the order of a list. */
static int compare_members(const void *left, const void *right)
{
    const char *a = ((const blastdb_member *)left)->identity;
    const char *b = ((const blastdb_member *)right)->identity;
    const int order = strcmp(basename(a), basename(b));
    return order ? order : strcmp(a, b);
}

/* One run of makeblastdb gives all its volumes one date. */
static bool are_of_two_releases(const blastdb_member *a, const blastdb_member *b)
{
    const char *number = strrchr(a->identity, '.');
    return number && strncmp(a->identity, b->identity, (size_t)(number - a->identity) + 1) == 0 &&
           *a->lmdb_name && strcmp(a->lmdb_name, b->lmdb_name) == 0 &&
           strcmp(a->date, b->date) != 0;
}

static sw_status add_up(sw_blastdb *db, sw_error *err)
{
    sw_blastdb_summary *summary = &db->summary;
    sw_array_sort(&db->members, compare_members);
    blastdb_member *members = db->members.items;
    summary->date = members->date;
    summary->version = members->version;
    for (size_t i = 0; i < db->members.count; i++) {
        blastdb_member *member = &members[i];
        const bool is_repeated = i > 0 && compare_members(member - 1, member) == 0;
        member->first_oid = is_repeated ? member[-1].first_oid : summary->sequences;
        if (is_repeated)
            continue;
        if (i > 0 && are_of_two_releases(member - 1, member))
            return sw_fail(err, SW_EINPUT,
                           "the volumes %s and %s have different dates, and so are of two "
                           "releases" BLASTDB_REMEDY,
                           member[-1].name, member->name);
        SW_TRY(sw_array_push(&summary->volumes, err, member->identity));
        summary->sequences += member->count;
        summary->residues += member->residues;
        summary->longest = SW_MAX(summary->longest, member->longest);
        summary->bytes += member->bytes;
    }
    return SW_OK;
}

static sw_status open_all(sw_blastdb *db, const char *path, sw_error *err)
{
    const size_t stem = strlen(path) - EXTENSION_SIZE;
    walk self = {db, .letter = path[stem + 1]};
    db->path = keep(&self, "%s", path);
    const char *name = keep(&self, "%.*s", (int)stem, path);
    const char *alias_path = name ? keep(&self, "%s.%cal", name, self.letter) : NULL;
    if (!db->path || !alias_path)
        return sw_out_of_memory(err);
    db->summary.alphabet = self.letter == 'n' ? SW_ALPHABET_NUCLEOTIDE : SW_ALPHABET_PROTEIN;
    /* NAME.psq means what NAME does, as with the makeblastdb front end. */
    const bool is_alias = !has_extension(path, "in") && access(alias_path, F_OK) == 0;
    SW_TRY(is_alias ? add_alias(&self, name, NULL, 0, &db->summary.title, err)
                    : add_volume(&self, name, NULL, &db->summary.title, err));
    return add_up(db, err);
}

sw_status sw_blastdb_name_in_error(const char *path, sw_status status, sw_error *err)
{
    if (status != SW_EINPUT && status != SW_EIO)
        return status;
    const char *text = sw_error_text(err);
    const bool named = strncmp(text, path, strlen(path)) == 0 && text[strlen(path)] == ':';
    return named ? status : sw_fail(err, status, "%s: %s", path, text);
}

sw_status sw_blastdb_open(const char *path, sw_blastdb **out, sw_error *err)
{
    *out = calloc(1, sizeof **out);
    const sw_status status = *out ? open_all(*out, path, err) : sw_out_of_memory(err);
    if (status != SW_OK) {
        sw_blastdb_close(*out);
        *out = NULL;
    }
    return sw_blastdb_name_in_error(path, status, err);
}

const sw_blastdb_summary *sw_blastdb_describe(const sw_blastdb *db)
{
    return &db->summary;
}

void sw_blastdb_close(sw_blastdb *db)
{
    if (!db)
        return;
    sw_array_free(&db->members);
    sw_array_free(&db->summary.volumes);
    sw_array_free(&db->summary.files);
    sw_arena_free(&db->texts);
    free(db);
}
