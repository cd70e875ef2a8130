/* Identifies, opens and finds databases. */
#include "format/db.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "format/blastdb/blastdb.h"
#include "format/db_index.h"
#include "format/input/lines.h"
#include "format/swdb/reader.h"

/* `start` is NUL-terminated as well. */
static sw_file_kind kind_of_start(const char *start, size_t size)
{
    static const struct {
        const char *start;
        sw_file_kind kind;
    } marks[] = {
        {"\x6d\x18\xee\x15\xa4\xf8\x4a\x02", SW_FILE_DIAMOND},
        {">", SW_FILE_SEQUENCES},
        {";", SW_FILE_SEQUENCES},
        {"\xef\xbb\xbf", SW_FILE_SEQUENCES}, /* byte-order marks */
        {"\xff\xfe", SW_FILE_SEQUENCES},
        {"\xfe\xff", SW_FILE_SEQUENCES},
        {"\x1f\x8b", SW_FILE_SEQUENCES},         /* gzip */
        {"\x28\xb5\x2f\xfd", SW_FILE_SEQUENCES}, /* zstd */
    };
    if (sw_resembles_database(start, size))
        return SW_FILE_DATABASE;
    const char *text = start + strspn(start, " \t\r\n");
    for (size_t i = 0; i < SW_COUNT(marks); i++)
        if (strncmp(text, marks[i].start, strlen(marks[i].start)) == 0)
            return marks[i].kind;
    const bool header_below_title = strstr(text, "\n>") || strstr(text, "\r>");
    const sw_line line = {.text = (const uint8_t *)start, .size = strlen(start)};
    return header_below_title || sw_other_format(line, false) ? SW_FILE_SEQUENCES : SW_FILE_OTHER;
}

sw_status sw_kind_of_file(const char *path, sw_file_kind *kind, sw_error *err)
{
    *kind = SW_FILE_OTHER;
    struct stat about;
    if (!sw_stat_input(path, &about) || !S_ISREG(about.st_mode))
        return SW_OK;
    sw_file file;
    SW_TRY(sw_open_input(path, &file, err));
    char start[4096] = "";
    const size_t size = (size_t)SW_MIN(about.st_size, (off_t)sizeof start - 1);
    const sw_status status = sw_read_at(file, start, size, 0, err);
    sw_close_quietly(file.fd);
    *kind = kind_of_start(start, size);
    if (*kind != SW_FILE_DATABASE && sw_is_blastdb(path))
        *kind = SW_FILE_BLAST;
    return status;
}

/* Whether the first `length` bytes of `path`, with `suffix` added, name a file. */
static bool has_sibling(const char *path, size_t length, const char *suffix)
{
    char name[PATH_MAX]; /* the system would refuse a longer one */
    const int size = snprintf(name, sizeof name, "%.*s%s", (int)length, path, suffix);
    return size > 0 && (size_t)size < sizeof name && access(name, F_OK) == 0;
}

/* The files of a BLAST database, or those beside a front end's, after ".p" or ".n". */
static const char blast_parts[][3] = {"db", "hd", "hi", "hr", "in", "js", "nd", "ni", "og",
                                      "os", "ot", "pd", "pi", "sd", "si", "tf", "to"};

/* The length of the name of the BLAST database that `path` is one of these files of, or 0. */
static size_t blast_name_length(const char *path)
{
    const char *dot = strrchr(path, '.');
    if (!dot || (dot[1] != 'p' && dot[1] != 'n'))
        return 0;
    const size_t stem = (size_t)(dot - path) + strlen(".p");
    for (size_t i = 0; i < SW_COUNT(blast_parts); i++)
        if (strcmp(path + stem, blast_parts[i]) == 0)
            return has_sibling(path, stem, "in") || has_sibling(path, stem, "al")
                       ? (size_t)(dot - path)
                       : 0;
    return 0;
}

#define OTHER_PROGRAM "%s: is %s database, which cannot be read here; convert it with: "

sw_status sw_identify(const char *path, bool *is_database, sw_error *err)
{
    sw_file_kind kind;
    SW_TRY(sw_kind_of_file(path, &kind, err));
    *is_database = kind == SW_FILE_DATABASE;
    if (*is_database || kind == SW_FILE_SEQUENCES || kind == SW_FILE_BLAST ||
        strcmp(path, "-") == 0)
        return SW_OK;
    const size_t length = strlen(path);
    const bool exists = access(path, F_OK) == 0;
    if (kind == SW_FILE_DIAMOND || (!exists && has_sibling(path, length, ".dmnd")))
        return sw_fail(err, SW_EINPUT, OTHER_PROGRAM "diamond getseq -d %s | sw-mkdb -o DB.swdb -",
                       path, "a DIAMOND", path);
    const size_t name_length = exists ? blast_name_length(path) : 0;
    if (name_length)
        return sw_fail(err, SW_EINPUT, "%s: is only a part of a BLAST database; name that as %.*s",
                       path, (int)name_length, path);
    if (has_sibling(path, length, ".dbtype") && has_sibling(path, length, ".index"))
        return sw_fail(err, SW_EINPUT,
                       OTHER_PROGRAM
                       "mmseqs convert2fasta %s DB.fasta && sw-mkdb -o DB.swdb DB.fasta",
                       path, "an MMseqs2", path);
    return SW_OK;
}

sw_status sw_db_open(const char *path, sw_db **out, sw_error *err)
{
    *out = NULL;
    bool is_database;
    SW_TRY(sw_identify(path, &is_database, err));
    static const sw_build_options as_it_is = {.keep_final_stop = true, .lenient = true};
    return sw_is_blastdb(path) ? sw_db_open_any(path, &as_it_is, out, err)
                               : swdb_open(path, out, err);
}

/* 0 for a file that is not a sound database of ours, such as DIAMOND's own. */
static sw_status content_hash(const char *path, uint64_t *hash, sw_error *err)
{
    sw_db *db;
    const sw_status status = swdb_open(path, &db, err);
    *hash = 0;
    if (status != SW_OK)
        return status == SW_EINPUT ? (sw_error_clear(err), SW_OK) : status;
    memcpy(hash, &sw_db_describe(db)->content_hash, sizeof *hash);
    sw_db_close(db);
    return SW_OK;
}

/* A BLAST database counts as sound, and as different from all others. */
static sw_status choose_between(const char *name, char **path, char **other, sw_error *err)
{
    uint64_t first = 0, second = 0;
    const bool first_is_blast = *path && sw_is_blastdb(*path),
               second_is_blast = sw_is_blastdb(*other);
    if (*path && !first_is_blast)
        SW_TRY(content_hash(*path, &first, err));
    if (*path && !second_is_blast)
        SW_TRY(content_hash(*other, &second, err));
    const bool first_is_sound = first || first_is_blast,
               second_is_sound = second || second_is_blast;
    if (first_is_sound && second_is_sound && (first != second || first_is_blast))
        return sw_fail(err, SW_EUSAGE, "%s: it may mean %s or %s, which differ; name one of them",
                       name, *path, *other);
    if (!*path || (second_is_sound && !first_is_sound)) {
        free(*path);
        *path = *other;
        *other = NULL;
    }
    return SW_OK;
}

/* An index is found through its file alone, and BLAST's own .psq file through its database. */
static sw_status find_file(const char *name, const char *extension, char **path, sw_error *err)
{
    if (asprintf(path, "%s.%s", name, extension) < 0) {
        *path = NULL;
        return sw_out_of_memory(err);
    }
    if (access(*path, F_OK) != 0 || sw_is_blastdb(*path) || sw_is_index(*path)) {
        free(*path);
        *path = NULL;
    }
    return SW_OK;
}

/* What BLAST, DIAMOND or their front ends call by this name. */
static sw_status find_by_their_names(const char *name, sw_alphabet alphabet, char **path,
                                     sw_error *err)
{
    static const struct {
        sw_alphabet alphabet;
        const char *extension; /* NULL for a BLAST database */
    } kinds[] = {
        {SW_ALPHABET_PROTEIN, NULL},     {SW_ALPHABET_PROTEIN, "psq"},
        {SW_ALPHABET_PROTEIN, "dmnd"},   {SW_ALPHABET_NUCLEOTIDE, NULL},
        {SW_ALPHABET_NUCLEOTIDE, "nsq"},
    };
    sw_status status = SW_OK;
    *path = NULL;
    for (size_t i = 0; i < SW_COUNT(kinds) && status == SW_OK; i++) {
        char *other = NULL;
        if (alphabet == SW_ALPHABET_AUTO || alphabet == kinds[i].alphabet)
            status = kinds[i].extension ? find_file(name, kinds[i].extension, &other, err)
                                        : sw_blastdb_find(name, kinds[i].alphabet, &other, err);
        if (other)
            status = choose_between(name, path, &other, err);
        free(other);
    }
    if (status != SW_OK) {
        free(*path);
        *path = NULL;
    }
    return status;
}

sw_status sw_db_add_extension(const char *name, sw_alphabet alphabet, char **path, sw_error *err)
{
    SW_TRY(find_file(name, "swdb", path, err));
    return *path ? SW_OK : find_by_their_names(name, alphabet, path, err);
}

typedef sw_status (*finder)(const char *name, sw_alphabet alphabet, char **path, sw_error *err);

static sw_status locate(finder find, const char *name, sw_alphabet alphabet, char **path,
                        sw_error *err)
{
    struct stat about;
    *path = NULL;
    if (strcmp(name, "-") != 0 && (stat(name, &about) != 0 || S_ISDIR(about.st_mode))) {
        SW_TRY(find(name, alphabet, path, err));
        /* One of the other alphabet gets a better message than a missing one. */
        if (!*path)
            SW_TRY(find(name, SW_ALPHABET_AUTO, path, err));
    }
    return *path || (*path = strdup(name)) ? SW_OK : sw_out_of_memory(err);
}

sw_status sw_db_locate(const char *name, sw_alphabet alphabet, char **path, sw_error *err)
{
    return locate(sw_db_add_extension, name, alphabet, path, err);
}

sw_status sw_db_locate_input(const char *name, sw_alphabet alphabet, char **path, sw_error *err)
{
    return locate(find_by_their_names, name, alphabet, path, err);
}

/* Leaves *path as it is if that is one of our databases, or if `is_marked`. Else it is NULL. */
static sw_status keep_if_ours(char **path, bool is_marked, sw_error *err)
{
    sw_file_kind kind = SW_FILE_OTHER;
    const sw_status status = *path ? sw_kind_of_file(*path, &kind, err) : SW_OK;
    if (status != SW_OK || !(is_marked || kind == SW_FILE_DATABASE)) {
        free(*path);
        *path = NULL;
    }
    return status;
}

/* Our note in place of an index marks a database as ours, even if it is missing or damaged. */
static sw_status find_blast_files(const char *name, sw_alphabet alphabet, char **path,
                                  sw_error *err)
{
    const bool bases = alphabet == SW_ALPHABET_NUCLEOTIDE;
    if (!has_sibling(name, strlen(name), bases ? ".nal" : ".pal")) {
        if (asprintf(path, "%s.%cin", name, bases ? 'n' : 'p') < 0) {
            *path = NULL;
            return sw_out_of_memory(err);
        }
        const bool is_marked = sw_blastdb_is_note(*path);
        stpcpy(*path + strlen(*path) - strlen("in"), "sq");
        SW_TRY(keep_if_ours(path, is_marked, err));
    }
    return *path ? SW_OK : sw_blastdb_find(name, alphabet, path, err);
}

static sw_status find_in_folder(const char *name, sw_alphabet alphabet, char **path, sw_error *err)
{
    if (alphabet != SW_ALPHABET_NUCLEOTIDE)
        SW_TRY(find_blast_files(name, SW_ALPHABET_PROTEIN, path, err));
    if (!*path && alphabet != SW_ALPHABET_PROTEIN)
        SW_TRY(find_blast_files(name, SW_ALPHABET_NUCLEOTIDE, path, err));
    if (*path)
        return SW_OK;
    SW_TRY(sw_db_add_extension(name, alphabet, path, err));
    SW_TRY(keep_if_ours(path, false, err));
    if (*path)
        return SW_OK;
    return (*path = strdup(name)) ? keep_if_ours(path, false, err) : sw_out_of_memory(err);
}

sw_status sw_db_locate_as_blast(const char *name, sw_alphabet alphabet, char **path, sw_error *err)
{
    *path = NULL;
    sw_buffer whole = {0};
    sw_blastdb_folder at = {0};
    sw_blastdb_next_folder(&at); /* the working folder, which the path need not show */
    sw_status status = find_in_folder(name, alphabet, path, err);
    while (status == SW_OK && !*path && *name != '/' && sw_blastdb_next_folder(&at)) {
        whole.size = 0;
        status = sw_buffer_printf(&whole, err, "%.*s/%s", at.length, at.path, name);
        if (status == SW_OK)
            status = find_in_folder((const char *)whole.data, alphabet, path, err);
    }
    sw_buffer_free(&whole);
    return sw_blastdb_name_in_error(name, status, err);
}

/* `path` ends as the parts do. */
static sw_status guard_parts(sw_guard *guard, const char *path, sw_error *err)
{
    char *beside = strdup(path);
    sw_status status = beside ? SW_OK : sw_out_of_memory(err);
    for (size_t i = 0; i < SW_COUNT(blast_parts) && status == SW_OK; i++) {
        memcpy(beside + strlen(path) - 2, blast_parts[i], 2);
        status = sw_guard_input(guard, beside, err);
    }
    free(beside);
    return status;
}

static bool holds_sequences(const char *path)
{
    const char *extension = strrchr(path, '.');
    return extension && (strcmp(extension, ".psq") == 0 || strcmp(extension, ".nsq") == 0);
}

static sw_status guard_blast_database(sw_guard *guard, const char *path, sw_error *err)
{
    sw_blastdb *db;
    SW_TRY(sw_blastdb_open(path, &db, err));
    const sw_blastdb_paths *files = &sw_blastdb_describe(db)->files;
    sw_status status = guard_parts(guard, path, err);
    for (size_t i = 0; i < files->count && status == SW_OK; i++) {
        status = sw_guard_input(guard, files->items[i], err);
        if (status == SW_OK && holds_sequences(files->items[i]))
            status = guard_parts(guard, files->items[i], err);
    }
    sw_blastdb_close(db);
    return status;
}

sw_status sw_guard_database(sw_guard *guard, const char *path, sw_error *err)
{
    SW_TRY(sw_guard_input(guard, path, err));
    if (sw_is_blastdb(path))
        return guard_blast_database(guard, path, err);
    return holds_sequences(path) ? guard_parts(guard, path, err) : SW_OK;
}
