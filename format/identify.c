#include "format/identify.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "format/base/file.h"
#include "format/input/foreign.h"

enum { MOST_WRONG_BYTES = 2 };

bool sw_resembles_database(const void *start, size_t size)
{
    size_t right = 0;
    for (size_t i = 0; i < SW_MIN(size, SW_DB_MAGIC_SIZE); i++)
        right += ((const char *)start)[i] == SW_DB_MAGIC[i];
    return right >= SW_DB_MAGIC_SIZE - MOST_WRONG_BYTES;
}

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
    return header_below_title || sw_foreign_format(line, false) ? SW_FILE_SEQUENCES : SW_FILE_OTHER;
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

#define FOREIGN "%s: is %s database, which cannot be read here; convert it with: "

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
        return sw_fail(err, SW_EINPUT, FOREIGN "diamond getseq -d %s | sw-mkdb -o DB.swdb -", path,
                       "a DIAMOND", path);
    const size_t base = blast_base(path, exists);
    if (base)
        return sw_fail(err, SW_EINPUT,
                       FOREIGN "blastdbcmd -db %.*s -entry all -ctrl_a | sw-mkdb -o DB.swdb -",
                       path, "a BLAST", (int)base, path);
    if (has_sibling(path, length, ".dbtype") && has_sibling(path, length, ".index"))
        return sw_fail(err, SW_EINPUT,
                       FOREIGN "mmseqs convert2fasta %s DB.fasta && sw-mkdb -o DB.swdb DB.fasta",
                       path, "an MMseqs2", path);
    return SW_OK;
}
