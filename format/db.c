#include "format/db.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "format/base/file.h"
#include "format/swdb/swdb.h"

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
static sw_status choose(const char *name, char **path, char **other, sw_error *err)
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
            status = choose(name, path, &other, err);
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
