/* Writes a temporary file beside its target, and renames it into place. */
#include "format/base/replace.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/limits.h>
#include <linux/magic.h>
#include <pthread.h>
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

enum { MOST_LINKS = 40, MOST_CLAIMS = 100 };

struct sw_replacement {
    char *path;   /* as given, for messages */
    char *target; /* with links followed */
    char *directory_path;
    int fd, directory;
    bool shares_directory; /* the descriptor is a neighbour's */
    bool needs_sync;       /* though `fd` is closed */
    ino_t inode;
    enum { NOT_PLACED, PLACED, CREATED, EXCHANGED } state; /* the last two can be undone */
    sw_temporary_name temporary, claim;    /* the file has one of these names, or none */
    _Atomic(sw_replacement *) next, *link; /* in the list of open ones, and what points to it */
};

/* A signal handler reads the list without the lock. Nothing is freed once `abandoning` is set, so
 * it never reads what another thread has released. */
static _Atomic(sw_replacement *) open_replacements;
static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool abandoning;

static void add_to_list(sw_replacement *self)
{
    pthread_mutex_lock(&list_lock);
    sw_replacement *next = open_replacements;
    self->next = next;
    if (next)
        next->link = &self->next;
    self->link = &open_replacements;
    open_replacements = self;
    pthread_mutex_unlock(&list_lock);
}

static void remove_from_list(const sw_replacement *self)
{
    pthread_mutex_lock(&list_lock);
    sw_replacement *next = self->next;
    if (next)
        next->link = self->link;
    if (self->link)
        *self->link = next;
    pthread_mutex_unlock(&list_lock);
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
    for (const sw_replacement *self = open_replacements; self; self = self->next)
        remove_temporary(self);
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

char *sw_follow_links(const char *path)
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
    char *target = sw_follow_links(path);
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

static sw_status create_beside_target(sw_replacement *self, const sw_replacement *neighbour,
                                      sw_error *err)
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
    self->shares_directory = neighbour && neighbour->directory_path &&
                             strcmp(neighbour->directory_path, self->directory_path) == 0;
    self->directory = self->shares_directory
                          ? neighbour->directory
                          : open(self->directory_path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (self->directory < 0)
        return sw_fail_errno(err, self->path, "create");
    if (!self->shares_directory)
        sw_temporary_sweep(self->directory);
    add_to_list(self);
    self->fd = sw_temporary_create(self->directory, exists ? S_IRUSR | S_IWUSR : DEFFILEMODE,
                                   &self->temporary);
    if (self->fd < 0)
        return sw_fail_errno(err, self->path, "create");
    return exists ? copy_permissions(self, &old, err) : SW_OK;
}

static sw_status open_output(sw_replacement *self, const char *path,
                             const sw_replacement *neighbour, sw_error *err)
{
    self->path = strdup(path);
    if (!self->path)
        return sw_out_of_memory(err);
    self->target = sw_follow_links(path);
    if (!self->target)
        return errno == ELOOP ? sw_fail_errno(err, path, "create") : sw_out_of_memory(err);
    if (!is_stream(self->target))
        return create_beside_target(self, neighbour, err);
    self->fd = open(self->target, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC);
    return self->fd >= 0 ? SW_OK : sw_fail_errno(err, path, "open");
}

sw_status sw_replace_begin(const char *path, const sw_replacement *neighbour, sw_replacement **out,
                           sw_error *err)
{
    *out = NULL;
    sw_replacement *self = malloc(sizeof *self);
    if (!self)
        return sw_out_of_memory(err);
    *self = (sw_replacement){.fd = -1, .directory = -1};
    const sw_status status = open_output(self, path, neighbour, err);
    if (status == SW_OK)
        *out = self;
    else
        sw_replace_close(self);
    return status; /* NOLINT(clang-analyzer-unix.Malloc): it is kept only as the process ends */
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
static void back_off(int claims)
{
    uint32_t number = 0;
    if (getentropy(&number, sizeof number) == 0)
        (void)usleep(number % (1000u << SW_MIN(claims, 10)));
}

/* NFS may repeat a rename whose answer was lost, and then report that the second failed. */
static bool move_to_target(sw_replacement *self, const sw_temporary_name *from)
{
    const char *name = basename(self->target);
    if (renameat(self->directory, from->text, self->directory, name) != 0) {
        const int code = errno;
        struct stat about;
        const bool moved =
            fstatat(self->directory, name, &about, 0) == 0 && about.st_ino == self->inode;
        errno = code;
        if (!moved)
            return false;
    }
    self->temporary.text[0] = self->claim.text[0] = '\0';
    self->state = PLACED;
    return true;
}

static sw_status rename_if(sw_replacement *self, sw_approval approve, const void *context,
                           sw_error *err)
{
    const char *name = basename(self->target);
    for (int claims = 1; claims <= MOST_CLAIMS; back_off(claims++)) {
        if (sw_temporary_claim(self->directory, &self->temporary, name, &self->claim) != 0)
            return cannot_rename(self, err);
        SW_TRY(approve(context, err));
        if (move_to_target(self, &self->claim))
            return SW_OK;
        if (errno != ENOENT)
            return cannot_rename(self, err);
    }
    return sw_fail(err, SW_EIO, "%s: not replaced: too many others are replacing it; run again",
                   self->path);
}

static sw_status close_file(sw_replacement *self, bool may_sync_later, sw_error *err)
{
    const int fd = self->fd;
    if (self->directory >= 0) {
        struct stat about;
        if (fstat(fd, &about) != 0)
            return sw_fail_errno(err, self->path, "write");
        self->inode = about.st_ino;
        self->needs_sync = may_sync_later && (about.st_mode & S_IRUSR);
        if (self->needs_sync)
            (void)sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE); /* only a head start */
        else if (fsync(fd) != 0)
            return sw_fail_errno(err, self->path, "write");
        if (sw_temporary_link(self->directory, fd, &self->temporary) != 0)
            return cannot_rename(self, err);
    }
    self->fd = -1;
    return close(fd) == 0 ? SW_OK : sw_fail_errno(err, self->path, "close");
}

sw_status sw_replace_set_aside(sw_replacement *replacement, sw_error *err)
{
    return close_file(replacement, true, err);
}

sw_status sw_replace_finish(sw_replacement *replacement, sw_error *err)
{
    if (replacement->fd >= 0)
        return close_file(replacement, false, err);
    if (!replacement->needs_sync)
        return SW_OK;
    const int fd =
        openat(replacement->directory, replacement->temporary.text, O_RDONLY | O_CLOEXEC);
    replacement->needs_sync = fd < 0 || fsync(fd) != 0;
    sw_close_quietly(fd);
    return replacement->needs_sync ? sw_fail_errno(err, replacement->path, "write") : SW_OK;
}

sw_status sw_replace_rename(sw_replacement *replacement, sw_error *err)
{
    return replacement->directory < 0 || replacement->state != NOT_PLACED ||
                   move_to_target(replacement, &replacement->temporary)
               ? SW_OK
               : cannot_rename(replacement, err);
}

/* After an exchange the old file has the temporary name, and so lasts until the close. */
sw_status sw_replace_rename_undoably(sw_replacement *replacement, sw_error *err)
{
    const int directory = replacement->directory;
    const char *name = basename(replacement->target);
    if (directory < 0 || replacement->state != NOT_PLACED)
        return SW_OK;
    struct stat old;
    const bool exists = fstatat(directory, name, &old, AT_SYMLINK_NOFOLLOW) == 0;
    const bool is_new = !exists && errno == ENOENT;
    if (exists && S_ISREG(old.st_mode) &&
        renameat2(directory, replacement->temporary.text, directory, name, RENAME_EXCHANGE) == 0) {
        replacement->state = EXCHANGED;
        return SW_OK;
    }
    SW_TRY(sw_replace_rename(replacement, err));
    replacement->state = is_new ? CREATED : PLACED;
    return SW_OK;
}

void sw_replace_undo(const sw_replacement *replacement)
{
    const int directory = replacement->directory;
    const char *name = basename(replacement->target);
    if (replacement->state == EXCHANGED)
        (void)renameat(directory, replacement->temporary.text, directory, name);
    else if (replacement->state == CREATED)
        (void)unlinkat(directory, name, 0);
}

sw_status sw_replace_sync_directory(sw_replacement *replacement, sw_error *err)
{
    /* With these three errors, a file system says that it has no way to sync a directory. */
    if (replacement->directory < 0 || replacement->shares_directory ||
        fsync(replacement->directory) == 0 || errno == EINVAL || errno == EBADF || errno == ENOTSUP)
        return SW_OK;
    return sw_fail_errno(err, replacement->path,
                         "sync its directory, so a crash may undo the change");
}

sw_status sw_replace_commit(sw_replacement *replacement, sw_approval approve, const void *context,
                            sw_error *err)
{
    SW_TRY(sw_replace_finish(replacement, err));
    SW_TRY(approve && replacement->directory >= 0 ? rename_if(replacement, approve, context, err)
                                                  : sw_replace_rename(replacement, err));
    return sw_replace_sync_directory(replacement, err);
}

void sw_replace_close(sw_replacement *replacement)
{
    if (!replacement)
        return;
    remove_temporary(replacement);
    remove_from_list(replacement);
    if (atomic_load(&abandoning))
        return;
    sw_close_quietly(replacement->fd);
    if (!replacement->shares_directory)
        sw_close_quietly(replacement->directory);
    free(replacement->path);
    free(replacement->target);
    free(replacement->directory_path);
    free(replacement);
}
