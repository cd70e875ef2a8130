#include "format/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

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
