#include "base/file.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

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

void sw_close_quietly(int fd)
{
    const int code = errno;
    if (fd >= 0)
        (void)close(fd);
    errno = code;
}
