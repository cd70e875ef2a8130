#include "format/base/temporary.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/base/file.h"

#define PREFIX ".sw-temporary-"
enum { PREFIX_LENGTH = sizeof PREFIX - 1, DIGITS = 16, ATTEMPTS = 100 };

/* Names are never used twice, so where locks do not reach between hosts a sweep can make another
 * writer fail, but cannot make it rename the wrong file. */
static int invent_name(sw_temporary_name *name)
{
    uint64_t number;
    if (getentropy(&number, sizeof number) != 0)
        return -1;
    (void)snprintf(name->text, sizeof name->text, PREFIX "%016" PRIx64, number);
    return 0;
}

static bool is_invented(const char *name)
{
    return strncmp(name, PREFIX, PREFIX_LENGTH) == 0 && strlen(name) == PREFIX_LENGTH + DIGITS &&
           strspn(name + PREFIX_LENGTH, "0123456789abcdef") == DIGITS;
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
static bool hold(int fd)
{
    return flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

static int create_named(int directory, mode_t mode, sw_temporary_name *name)
{
    for (int attempt = 0; attempt < ATTEMPTS && invent_name(name) == 0; attempt++) {
        const int fd = openat(directory, name->text, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (fd < 0)
            break;
        /* A sweep may come between creating and locking. */
        if (hold(fd) && faccessat(directory, name->text, F_OK, 0) == 0)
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
    if (fd >= 0 && access(path_of(fd).text, F_OK) == 0 && hold(fd))
        return fd;
    sw_close_quietly(fd);
    return create_named(directory, mode, name);
}

int sw_temporary_link(int directory, int fd, sw_temporary_name *name)
{
    if (name->text[0])
        return 0;
    if (invent_name(name) != 0)
        return -1;
    return linkat(AT_FDCWD, path_of(fd).text, directory, name->text, AT_SYMLINK_FOLLOW);
}

static void remove_if_free(int directory, const char *name)
{
    const int flags = O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
    int fd = openat(directory, name, O_RDWR | flags); /* NFS locks only what is open for writing */
    if (fd < 0)
        fd = openat(directory, name, O_RDONLY | flags);
    if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0)
        (void)unlinkat(directory, name, 0);
    sw_close_quietly(fd);
}

void sw_temporary_sweep(int directory)
{
    const int fd = openat(directory, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *listing = fd < 0 ? NULL : fdopendir(fd);
    if (!listing) {
        sw_close_quietly(fd);
        return;
    }
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (is_invented(entry->d_name))
            remove_if_free(directory, entry->d_name);
    (void)closedir(listing);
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
