#include "format/base/replace.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/limits.h>
#include <linux/magic.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "format/base/file.h"
#include "format/base/temporary.h"

enum { MOST_LINKS = 40, MOST_OPEN = 16, MOST_CLAIMS = 100 };

struct sw_replacement {
    char *path;   /* as given, for messages */
    char *target; /* with links followed */
    char *directory_path;
    int fd, directory;
    sw_temporary_name temporary, claim; /* the file has one of these names, or none */
};

/* Nothing is freed once `abandoning` is set, so a signal handler on one thread never reads what
 * another has released. A replacement that finds no room in the table is left to a later sweep. */
static _Atomic(sw_replacement *) open_replacements[MOST_OPEN];
static atomic_bool abandoning;

static void swap_in_table(sw_replacement *from, sw_replacement *to)
{
    for (size_t i = 0; i < MOST_OPEN; i++) {
        sw_replacement *expected = from;
        if (atomic_compare_exchange_strong(&open_replacements[i], &expected, to))
            return;
    }
}

static void remove_temporary(const sw_replacement *self)
{
    if (self->claim.text[0])
        (void)unlinkat(self->directory, self->claim.text, 0);
    if (self->temporary.text[0])
        (void)unlinkat(self->directory, self->temporary.text, 0);
}

void sw_replace_abandon_all(void)
{
    const int code = errno;
    atomic_store(&abandoning, true);
    for (size_t i = 0; i < MOST_OPEN; i++) {
        const sw_replacement *self = atomic_exchange(&open_replacements[i], NULL);
        if (self)
            remove_temporary(self);
    }
    errno = code;
}

/* The length of the directory part of `path`, its last slash included. */
static int directory_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) + 1 : 0;
}

static bool is_descriptor_link(const char *path)
{
    struct statfs system;
    const int fd = open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    const bool found = fd >= 0 && fstatfs(fd, &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
    sw_close_quietly(fd);
    return found;
}

/* Unlike realpath(), this follows a link whose target does not exist yet, and stops at one that
 * stands for an open descriptor. NULL, with errno set, on failure. */
static char *follow_links(const char *path)
{
    char *current = strdup(path);
    for (int links = 0; current; links++) {
        char text[PATH_MAX], *next = NULL;
        const ssize_t length = readlink(current, text, sizeof text);
        if (length <= 0 || is_descriptor_link(current))
            break;
        const int kept = text[0] == '/' ? 0 : directory_length(current);
        if (links == MOST_LINKS)
            errno = ELOOP;
        else if (asprintf(&next, "%.*s%.*s", kept, current, (int)length, text) < 0)
            next = NULL;
        free(current);
        current = next;
    }
    return current;
}

static bool is_stream(const char *target)
{
    struct stat about;
    return lstat(target, &about) == 0 && !S_ISREG(about.st_mode) && !S_ISDIR(about.st_mode);
}

bool sw_replace_is_stream(const char *path)
{
    char *target = follow_links(path);
    const bool found = target && is_stream(target);
    free(target);
    return found;
}

static sw_status copy_access_list(const sw_replacement *self, sw_error *err)
{
    static const char attribute[] = "system.posix_acl_access";
    char *list = malloc(XATTR_SIZE_MAX);
    if (!list)
        return sw_out_of_memory(err);
    sw_status status = SW_OK;
    const ssize_t size = getxattr(self->target, attribute, list, XATTR_SIZE_MAX);
    if (size <= 0)
        (void)fremovexattr(self->fd, attribute); /* one inherited from the directory */
    else if (fsetxattr(self->fd, attribute, list, (size_t)size, 0) != 0)
        status = sw_fail_errno(err, self->path, "keep its access control list");
    free(list);
    return status;
}

static sw_status copy_permissions(const sw_replacement *self, const struct stat *old, sw_error *err)
{
    /* Only root may keep the owner, and only a member the group. */
    const bool same_group = fchown(self->fd, old->st_uid, old->st_gid) == 0 ||
                            fchown(self->fd, (uid_t)-1, old->st_gid) == 0;
    mode_t mode = old->st_mode & ACCESSPERMS;
    if (!same_group) /* the new group gets what it had before: the rights of others */
        mode = (mode & ~(mode_t)S_IRWXG) | (mode & S_IRWXO) << 3;
    SW_TRY(copy_access_list(self, err));
    /* File systems without permissions refuse the call. */
    if (fchmod(self->fd, mode) != 0 && errno != EPERM && errno != ENOTSUP)
        return sw_fail_errno(err, self->path, "keep its permissions");
    return SW_OK;
}

static sw_status create_beside_target(sw_replacement *self, sw_error *err)
{
    struct stat old;
    const bool exists = stat(self->target, &old) == 0;
    if (exists && S_ISDIR(old.st_mode))
        return sw_fail(err, SW_EIO, "%s: is a directory; name a file to write", self->path);
    const int length = directory_length(self->target);
    if (!exists && (errno != ENOENT || !self->target[length]))
        return sw_fail_errno(err, self->path, "create");
    self->directory_path = length ? strndup(self->target, (size_t)length) : strdup(".");
    if (!self->directory_path)
        return sw_out_of_memory(err);
    self->directory = open(self->directory_path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (self->directory < 0)
        return sw_fail_errno(err, self->path, "create");
    sw_temporary_sweep(self->directory);
    swap_in_table(NULL, self);
    self->fd = sw_temporary_create(self->directory, exists ? S_IRUSR | S_IWUSR : DEFFILEMODE,
                                   &self->temporary);
    if (self->fd < 0)
        return sw_fail_errno(err, self->path, "create");
    return exists ? copy_permissions(self, &old, err) : SW_OK;
}

static sw_status open_output(sw_replacement *self, const char *path, sw_error *err)
{
    self->path = strdup(path);
    if (!self->path)
        return sw_out_of_memory(err);
    self->target = follow_links(path);
    if (!self->target)
        return errno == ELOOP ? sw_fail_errno(err, path, "create") : sw_out_of_memory(err);
    if (!is_stream(self->target))
        return create_beside_target(self, err);
    self->fd = open(self->target, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC);
    return self->fd >= 0 ? SW_OK : sw_fail_errno(err, path, "open");
}

sw_status sw_replace_begin(const char *path, sw_replacement **out, sw_error *err)
{
    *out = NULL;
    sw_replacement *self = malloc(sizeof *self);
    if (!self)
        return sw_out_of_memory(err);
    *self = (sw_replacement){.fd = -1, .directory = -1};
    const sw_status status = open_output(self, path, err);
    if (status == SW_OK)
        *out = self;
    else
        sw_replace_close(self);
    return status;
}

int sw_replace_fd(const sw_replacement *replacement)
{
    return replacement->fd;
}

const char *sw_replace_directory(const sw_replacement *replacement)
{
    return replacement->directory_path;
}

static sw_status cannot_rename(const sw_replacement *self, sw_error *err)
{
    return sw_fail_errno(err, self->path, "put the new file in place");
}

/* Two that claim at once may revoke each other, so each waits a different time, up to a second. */
static void give_way(int claims)
{
    uint32_t number = 0;
    if (getentropy(&number, sizeof number) == 0)
        (void)usleep(number % (1000u << SW_MIN(claims, 10)));
}

static sw_status rename_if(sw_replacement *self, const char *name, sw_approval approve,
                           const void *context, sw_error *err)
{
    for (int claims = 1; claims <= MOST_CLAIMS; give_way(claims++)) {
        if (sw_temporary_claim(self->directory, &self->temporary, name, &self->claim) != 0)
            return cannot_rename(self, err);
        SW_TRY(approve(context, err));
        if (renameat(self->directory, self->claim.text, self->directory, name) == 0)
            return SW_OK;
        if (errno != ENOENT)
            return cannot_rename(self, err);
    }
    return sw_fail(err, SW_EIO, "%s: not replaced: too many others are replacing it; run again",
                   self->path);
}

static sw_status move_into_place(sw_replacement *self, sw_approval approve, const void *context,
                                 sw_error *err)
{
    if (fsync(self->fd) != 0)
        return sw_fail_errno(err, self->path, "write");
    const char *name = self->target + directory_length(self->target);
    if (sw_temporary_link(self->directory, self->fd, &self->temporary) != 0)
        return cannot_rename(self, err);
    if (approve)
        SW_TRY(rename_if(self, name, approve, context, err));
    else if (renameat(self->directory, self->temporary.text, self->directory, name) != 0)
        return cannot_rename(self, err);
    self->temporary.text[0] = self->claim.text[0] = '\0';
    /* EINVAL: this file system has no way to sync a directory. */
    if (fsync(self->directory) != 0 && errno != EINVAL)
        return sw_fail_errno(err, self->path, "sync its directory, so a crash may undo the change");
    return SW_OK;
}

sw_status sw_replace_commit(sw_replacement *replacement, sw_error *err)
{
    return sw_replace_commit_if(replacement, NULL, NULL, err);
}

sw_status sw_replace_commit_if(sw_replacement *replacement, sw_approval approve,
                               const void *context, sw_error *err)
{
    if (replacement->directory >= 0)
        SW_TRY(move_into_place(replacement, approve, context, err));
    /* Last, because closing releases the lock that keeps sweeps away. */
    const int fd = replacement->fd;
    replacement->fd = -1;
    return close(fd) == 0 ? SW_OK : sw_fail_errno(err, replacement->path, "close");
}

void sw_replace_close(sw_replacement *replacement)
{
    if (!replacement)
        return;
    remove_temporary(replacement);
    swap_in_table(replacement, NULL);
    if (atomic_load(&abandoning))
        return;
    sw_close_quietly(replacement->fd);
    sw_close_quietly(replacement->directory);
    free(replacement->path);
    free(replacement->target);
    free(replacement->directory_path);
    free(replacement);
}
