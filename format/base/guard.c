#include "format/base/guard.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#include "format/base/file.h"
#include "format/base/replace.h"

/* A file that does not exist yet goes by its directory and a hash of its name there. */
typedef struct {
    uint64_t device, inode, name;
} file_id;

static bool contains(const sw_buffer *files, file_id file)
{
    for (size_t at = 0; at < files->size; at += sizeof file)
        if (memcmp(files->data + at, &file, sizeof file) == 0)
            return true;
    return false;
}

static sw_status refuse_input(const char *name, sw_error *err)
{
    return sw_fail(err, SW_EUSAGE, "%s: it is both an input and an output; write elsewhere", name);
}

sw_status sw_guard_input(sw_guard *guard, const char *path, sw_error *err)
{
    struct stat about;
    if (!path || !sw_stat_input(path, &about) || !S_ISREG(about.st_mode))
        return SW_OK;
    const file_id file = {about.st_dev, about.st_ino, 0};
    return contains(&guard->outputs, file)
               ? refuse_input(sw_input_name(path), err)
               : sw_buffer_append(&guard->inputs, &file, sizeof file, err);
}

static sw_status identify_new_file(const char *path, file_id *file, sw_error *err)
{
    char *target = sw_follow_links(path);
    if (!target)
        return errno == ENOMEM ? sw_out_of_memory(err) : SW_OK;
    char *name = basename(target);
    const uint64_t hash = XXH3_64bits(name, strlen(name));
    struct stat about;
    *name = '\0';
    if (stat(*target ? target : ".", &about) == 0)
        *file = (file_id){about.st_dev, about.st_ino, hash};
    free(target);
    return SW_OK;
}

/* *file stays all zeros for a named device or pipe, which outputs may share. */
static sw_status check_output(const sw_guard *guard, const char *path, file_id *file, sw_error *err)
{
    const bool standard = strcmp(path, "-") == 0;
    const char *name = standard ? "standard output" : path;
    struct stat about;
    *file = (file_id){0};
    if ((standard ? fstat(STDOUT_FILENO, &about) : stat(path, &about)) != 0)
        SW_TRY(identify_new_file(path, file, err));
    else if (standard || S_ISREG(about.st_mode))
        *file = (file_id){about.st_dev, about.st_ino, 0};
    if (contains(&guard->outputs, *file))
        return sw_fail(err, SW_EUSAGE, "%s: two outputs go there; give one another file", name);
    return contains(&guard->inputs, *file) ? refuse_input(name, err) : SW_OK;
}

sw_status sw_guard_check(const sw_guard *guard, const char *path, sw_error *err)
{
    file_id file;
    return check_output(guard, path, &file, err);
}

sw_status sw_guard_output(sw_guard *guard, const char *path, sw_error *err)
{
    file_id file = {0};
    if (path)
        SW_TRY(check_output(guard, path, &file, err));
    return file.device || file.inode ? sw_buffer_append(&guard->outputs, &file, sizeof file, err)
                                     : SW_OK;
}

void sw_guard_free(sw_guard *guard)
{
    sw_buffer_free(&guard->inputs);
    sw_buffer_free(&guard->outputs);
}
