/* Reads and writes on a descriptor, and temporary files. */
#include "format/base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/utsname.h>
#include <unistd.h>
#include <xxhash.h>

enum { APPEND_SIZE = 256 << 10 };

static const char *remedy(int code)
{
    switch (code) {
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
        return "; free some space or choose another place";
    case EACCES:
    case EROFS:
        return "; check the permissions of the file and its directory";
    case ENOENT:
    case ENOTDIR:
        return "; check the path";
    case EMFILE:
        return "; raise the limit with 'ulimit -n', or give fewer files at once";
    case ESTALE:
        return "; another host replaced or removed it while it was in use. Run again, and when "
               "replacing a file on NFS, keep a hard link to the old one until its readers finish";
    default:
        return "";
    }
}

void sw_error_from_errno(sw_error *err, const char *name, const char *action)
{
    const int code = errno;
    sw_error_set(err, "%s: cannot %s: %s%s", name, action, strerror(code), remedy(code));
}

sw_status sw_read_at(sw_file file, void *bytes, size_t size, uint64_t offset, sw_error *err)
{
    for (size_t done = 0; done < size;) {
        const ssize_t got =
            pread(file.fd, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (got > 0)
            done += (size_t)got;
        else if (got == 0)
            return sw_fail(err, SW_EINPUT,
                           "%s: the file was cut short while in use; replace files by rename, "
                           "not in place, and run again",
                           file.name);
        else if (errno != EINTR)
            return sw_fail_errno(err, file.name, "read");
    }
    return SW_OK;
}

sw_status sw_skip_zeros(sw_file file, uint64_t *offset, uint64_t end, sw_error *err)
{
    static const uint8_t zeros[4096];
    uint8_t bytes[sizeof zeros];
    while (*offset < end) {
        const size_t size = (size_t)SW_MIN(sizeof bytes, end - *offset);
        SW_TRY(sw_read_at(file, bytes, size, *offset, err));
        if (memcmp(bytes, zeros, size) != 0)
            break;
        *offset += size;
    }
    return SW_OK;
}

sw_status sw_write_at(sw_file file, const void *bytes, size_t size, uint64_t offset, sw_error *err)
{
    for (size_t done = 0; done < size;) {
        const ssize_t put =
            pwrite(file.fd, (const char *)bytes + done, size - done, (off_t)(offset + done));
        if (put == 0)
            errno = ENOSPC;
        if (put > 0)
            done += (size_t)put;
        else if (errno != EINTR)
            return sw_fail_errno(err, file.name, "write");
    }
    return SW_OK;
}

sw_status sw_append(sw_appender *to, const void *bytes, size_t size, sw_error *err)
{
    if (to->pending.size + size > APPEND_SIZE)
        SW_TRY(sw_append_flush(to, err));
    SW_TRY(size > APPEND_SIZE ? sw_write_at(to->file, bytes, size, to->offset, err)
                              : sw_buffer_append(&to->pending, bytes, size, err));
    to->offset += size;
    return SW_OK;
}

sw_status sw_append_flush(sw_appender *to, sw_error *err)
{
    const size_t size = to->pending.size;
    to->pending.size = 0;
    return sw_write_at(to->file, to->pending.data, size, to->offset - size, err);
}

ssize_t sw_read_waiting(int fd, void *bytes, size_t size)
{
    for (;;) {
        const ssize_t count = read(fd, bytes, size);
        if (count >= 0)
            return count;
        if (errno == EAGAIN && poll(&(struct pollfd){fd, POLLIN, 0}, 1, -1) >= 0)
            continue;
        if (errno != EINTR)
            return -1;
    }
}

static bool is_standard_input(const char *path)
{
    return strcmp(path, "-") == 0;
}

const char *sw_input_name(const char *path)
{
    return is_standard_input(path) ? "standard input" : path;
}

bool sw_stat_input(const char *path, struct stat *about)
{
    return (is_standard_input(path) ? fstat(STDIN_FILENO, about) : stat(path, about)) == 0;
}

sw_status sw_open_input(const char *path, sw_file *file, sw_error *err)
{
    file->name = sw_input_name(path);
    file->fd = is_standard_input(path) ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                       : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    return file->fd >= 0 ? SW_OK : sw_fail_errno(err, file->name, "open");
}

sw_status sw_claim_input(const char *path, bool *stdin_taken, sw_error *err)
{
    if (!path || !is_standard_input(path))
        return SW_OK;
    if (*stdin_taken)
        return sw_fail(err, SW_EUSAGE, "standard input can be read only once; name a file instead");
    *stdin_taken = true;
    return SW_OK;
}

void sw_close_quietly(int fd)
{
    const int code = errno;
    if (fd >= 0)
        (void)close(fd);
    errno = code;
}

/* Temporary files. */

/* A name is PREFIX, the host, the process and a random number. A claim adds its target's hash. */
#define PREFIX ".sw-temporary-"
enum {
    PART_LENGTH = 16,
    HOST_AT = sizeof PREFIX - 1,
    PROCESS_AT = HOST_AT + PART_LENGTH,
    NAME_LENGTH = PROCESS_AT + 8 + 1 + PART_LENGTH,
    CLAIM_LENGTH = NAME_LENGTH + PART_LENGTH,
    ATTEMPTS = 100,
};

/* Locks and process numbers mean something within one running kernel only, and hosts may share a
 * name. 0 if the kernel cannot be told from others. */
static uint64_t this_host(void)
{
    char boot[64];
    const int fd = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
    const ssize_t size = fd < 0 ? -1 : read(fd, boot, sizeof boot);
    sw_close_quietly(fd);
    struct utsname system;
    if (size <= 0 || uname(&system) != 0)
        return 0;
    return XXH3_64bits_withSeed(boot, (size_t)size,
                                XXH3_64bits(system.nodename, strlen(system.nodename)));
}

static int make_name(sw_temporary_name *name)
{
    uint64_t number;
    if (getentropy(&number, sizeof number) != 0)
        return -1;
    (void)snprintf(name->text, sizeof name->text, PREFIX "%016" PRIx64 "%08x-%016" PRIx64,
                   this_host(), (unsigned)getpid(), number);
    return 0;
}

static bool is_temporary_name(const char *name)
{
    const size_t length = strlen(name);
    return (length == NAME_LENGTH || length == CLAIM_LENGTH) &&
           strncmp(name, PREFIX, HOST_AT) == 0 &&
           strspn(name + HOST_AT, "0123456789abcdef-") == length - HOST_AT;
}

typedef struct {
    char text[32];
} descriptor_path;

static descriptor_path path_of(int fd)
{
    descriptor_path path;
    (void)snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", fd);
    return path;
}

/* False if a sweep holds the file. Where there are no locks, no sweep removes anything. */
static bool try_lock(int fd)
{
    return flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

static int create_named(int directory, mode_t mode, sw_temporary_name *name)
{
    for (int attempt = 0; attempt < ATTEMPTS && make_name(name) == 0; attempt++) {
        const int fd = openat(directory, name->text, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (fd < 0)
            break;
        /* A sweep may come between creating and locking. */
        if (try_lock(fd) && faccessat(directory, name->text, F_OK, 0) == 0)
            return fd;
        sw_close_quietly(fd);
    }
    name->text[0] = '\0';
    return -1;
}

int sw_temporary_create(int directory, mode_t mode, sw_temporary_name *name)
{
    name->text[0] = '\0';
    const int fd = openat(directory, ".", O_RDWR | O_TMPFILE | O_CLOEXEC, mode);
    /* Without /proc the file could never be given a name. */
    if (fd >= 0 && access(path_of(fd).text, F_OK) == 0 && try_lock(fd))
        return fd;
    sw_close_quietly(fd);
    return create_named(directory, mode, name);
}

int sw_temporary_link(int directory, int fd, sw_temporary_name *name)
{
    (void)flock(directory, LOCK_SH | LOCK_NB);
    if (name->text[0])
        return 0;
    if (make_name(name) != 0)
        return -1;
    return linkat(AT_FDCWD, path_of(fd).text, directory, name->text, AT_SYMLINK_FOLLOW);
}

/* The lock also speaks for an owner in another container, whose process number means nothing here.
 */
static int remove_if_owner_is_dead(int directory, const char *name, const char *own)
{
    const pid_t owner = (pid_t)strtol(name + PROCESS_AT, NULL, 16);
    if (strncmp(name, own, PROCESS_AT) != 0 || kill(owner, 0) == 0 || errno != ESRCH)
        return 0;
    const int flags = O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
    int fd = openat(directory, name, O_RDWR | flags); /* NFS locks only what is open for writing */
    if (fd < 0)
        fd = openat(directory, name, O_RDONLY | flags);
    if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0)
        (void)unlinkat(directory, name, 0);
    sw_close_quietly(fd);
    return 0;
}

static int for_each_temporary(int directory, const char *own,
                              int (*visit)(int directory, const char *name, const char *own))
{
    const int fd = openat(directory, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *listing = fd < 0 ? NULL : fdopendir(fd);
    if (!listing) {
        sw_close_quietly(fd);
        return -1;
    }
    const struct dirent *entry;
    do {
        errno = 0;
        entry = readdir(listing);
    } while (entry &&
             (!is_temporary_name(entry->d_name) || visit(directory, entry->d_name, own) == 0));
    const int code = errno;
    (void)closedir(listing);
    errno = code;
    return code ? -1 : 0;
}

void sw_temporary_sweep(int directory)
{
    sw_temporary_name own;
    if (this_host() && make_name(&own) == 0 && try_lock(directory))
        (void)for_each_temporary(directory, own.text, remove_if_owner_is_dead);
    (void)flock(directory, LOCK_UN);
}

static int revoke_other_claim(int directory, const char *name, const char *own)
{
    if (strcmp(name + NAME_LENGTH, own + NAME_LENGTH) != 0 || strcmp(name, own) == 0)
        return 0;
    sw_temporary_name plain = {""};
    memcpy(plain.text, name, NAME_LENGTH);
    if (renameat(directory, name, directory, plain.text) == 0)
        return 0;
    /* EPERM: the directory is sticky, and so two users cannot both replace the target. */
    return errno == ENOENT || errno == EPERM ? 0 : -1;
}

int sw_temporary_claim(int directory, const sw_temporary_name *name, const char *target,
                       sw_temporary_name *claim)
{
    (void)snprintf(claim->text, sizeof claim->text, "%.*s%016" PRIx64, NAME_LENGTH, name->text,
                   (uint64_t)XXH3_64bits(target, strlen(target)));
    if (renameat(directory, name->text, directory, claim->text) != 0 &&
        (errno != ENOENT || faccessat(directory, claim->text, F_OK, 0) != 0)) /* NFS repeated it */
        return -1;
    return for_each_temporary(directory, claim->text, revoke_other_claim);
}

const char *sw_temporary_directory(void)
{
    const char *chosen = getenv("TMPDIR");
    return chosen && *chosen ? chosen : "/tmp";
}

sw_status sw_scratch_open(const char *directory, int *fd, sw_error *err)
{
    sw_temporary_name name = {""};
    const int parent = open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
    *fd = parent < 0 ? -1 : sw_temporary_create(parent, S_IRUSR | S_IWUSR, &name);
    if (name.text[0]) {
        (void)unlinkat(parent, name.text, 0);
        sw_temporary_sweep(parent);
    }
    sw_close_quietly(parent);
    return *fd >= 0 ? SW_OK : sw_fail_errno(err, directory, "create a temporary file");
}
