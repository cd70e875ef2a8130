/* Identifies, opens and finds databases. */
#include "format/db.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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
    return status;
}

/* Whether the first `length` bytes of `path`, with `suffix` added, name a file. */
static bool has_sibling(const char *path, size_t length, const char *suffix)
{
    char name[PATH_MAX]; /* the system would refuse a longer one */
    const int size = snprintf(name, sizeof name, "%.*s%s", (int)length, path, suffix);
    return size > 0 && (size_t)size < sizeof name && access(name, F_OK) == 0;
}

static bool is_blast_base(const char *path, size_t length)
{
    static const char *const suffixes[] = {".pin", ".pal", ".nin", ".nal"};
    for (size_t i = 0; i < SW_COUNT(suffixes); i++)
        if (has_sibling(path, length, suffixes[i]))
            return true;
    return false;
}

/* The length of the base name of the BLAST database that `path` stands for, or 0. */
static size_t blast_base(const char *path, bool exists)
{
    static const char parts[] = ".pin.pal.psq.phr.pdb.pog.pos.pot.ptf.pto.nin.nal.nsq.nhr";
    const size_t length = strlen(path);
    if (!exists)
        return is_blast_base(path, length) ? length : 0;
    const char *suffix = strrchr(path, '.');
    const bool is_part = suffix && strlen(suffix) == strlen(".pin") && strstr(parts, suffix);
    return is_part && is_blast_base(path, (size_t)(suffix - path)) ? (size_t)(suffix - path) : 0;
}

#define OTHER_PROGRAM "%s: is %s database, which cannot be read here; convert it with: "

sw_status sw_identify(const char *path, bool *is_database, sw_error *err)
{
    sw_file_kind kind;
    SW_TRY(sw_kind_of_file(path, &kind, err));
    *is_database = kind == SW_FILE_DATABASE;
    if (*is_database || kind == SW_FILE_SEQUENCES || strcmp(path, "-") == 0)
        return SW_OK;
    const size_t length = strlen(path);
    const bool exists = access(path, F_OK) == 0;
    if (kind == SW_FILE_DIAMOND || (!exists && has_sibling(path, length, ".dmnd")))
        return sw_fail(err, SW_EINPUT, OTHER_PROGRAM "diamond getseq -d %s | sw-mkdb -o DB.swdb -",
                       path, "a DIAMOND", path);
    const size_t base = blast_base(path, exists);
    if (base)
        return sw_fail(err, SW_EINPUT,
                       OTHER_PROGRAM
                       "blastdbcmd -db %.*s -entry all -ctrl_a | sw-mkdb -o DB.swdb -",
                       path, "a BLAST", (int)base, path);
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
    return swdb_open(path, out, err);
}

/* 0 for a file that is not a sound database of ours, such as NCBI's own. */
static sw_status content_hash(const char *path, uint64_t *hash, sw_error *err)
{
    sw_db *db;
    const sw_status status = sw_db_open(path, &db, err);
    *hash = 0;
    if (status != SW_OK)
        return status == SW_EINPUT ? (sw_error_clear(err), SW_OK) : status;
    memcpy(hash, &sw_db_describe(db)->content_hash, sizeof *hash);
    sw_db_close(db);
    return SW_OK;
}

/* Leave the one to use in *path. */
static sw_status choose_between(const char *name, char **path, char **other, sw_error *err)
{
    uint64_t first = 0, second = 0;
    if (*path) {
        SW_TRY(content_hash(*path, &first, err));
        SW_TRY(content_hash(*other, &second, err));
    }
    if (first && second && first != second)
        return sw_fail(err, SW_EUSAGE, "%s: it may mean %s or %s, which differ; name one of them",
                       name, *path, *other);
    if (!*path || (second && !first)) {
        free(*path);
        *path = *other;
        *other = NULL;
    }
    return SW_OK;
}

sw_status sw_db_add_extension(const char *name, sw_alphabet alphabet, char **path, sw_error *err)
{
    const struct {
        const char *text;
        bool fits;
    } extensions[] = {
        {"swdb", true},
        {"psq", alphabet != SW_ALPHABET_NUCLEOTIDE},
        {"dmnd", alphabet != SW_ALPHABET_NUCLEOTIDE},
        {"nsq", alphabet != SW_ALPHABET_PROTEIN},
    };
    sw_status status = SW_OK;
    *path = NULL;
    for (size_t i = 0; i < SW_COUNT(extensions) && status == SW_OK; i++) {
        char *other;
        if (asprintf(&other, "%s.%s", name, extensions[i].text) < 0) {
            status = sw_out_of_memory(err);
            break;
        }
        if (extensions[i].fits && access(other, F_OK) == 0)
            status = choose_between(name, path, &other, err);
        free(other);
        if (i == 0 && *path)
            break;
    }
    if (status != SW_OK) {
        free(*path);
        *path = NULL;
    }
    return status;
}

sw_status sw_db_locate(const char *name, sw_alphabet alphabet, char **path, sw_error *err)
{
    struct stat about;
    *path = NULL;
    if (strcmp(name, "-") != 0 && (stat(name, &about) != 0 || S_ISDIR(about.st_mode))) {
        SW_TRY(sw_db_add_extension(name, alphabet, path, err));
        /* One of the other alphabet gets a better message than a missing one. */
        if (!*path)
            SW_TRY(sw_db_add_extension(name, SW_ALPHABET_AUTO, path, err));
    }
    return *path || (*path = strdup(name)) ? SW_OK : sw_out_of_memory(err);
}

sw_status sw_guard_database(sw_guard *guard, const char *path, sw_error *err)
{
    static const char parts[][3] = {"db", "hd", "hi", "hr", "in", "js",
                                    "og", "os", "ot", "tf", "to"};
    const char *extension = strrchr(path, '.');
    SW_TRY(sw_guard_input(guard, path, err));
    if (!extension || (strcmp(extension, ".psq") != 0 && strcmp(extension, ".nsq") != 0))
        return SW_OK;
    char *beside = strdup(path);
    sw_status status = beside ? SW_OK : sw_out_of_memory(err);
    for (size_t i = 0; i < SW_COUNT(parts) && status == SW_OK; i++) {
        memcpy(beside + strlen(path) - 2, parts[i], 2);
        status = sw_guard_input(guard, beside, err);
    }
    free(beside);
    return status;
}
