#include "tools/search/output.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/base/file.h"
#include "tools/cli/console.h"

sw_status sw_output_open(sw_output *output, const char *path, sw_compression compression,
                         sw_error *err)
{
    *output = (sw_output){.name = "standard output", .fd = STDOUT_FILENO};
    if (strcmp(path, "-") != 0) {
        SW_TRY(sw_replace_begin(path, &output->replacement, err));
        output->name = path;
        output->fd = sw_replace_fd(output->replacement);
    }
    output->is_terminal = isatty(output->fd);
    if (compression != SW_COMPRESS_NONE && output->is_terminal)
        return sw_fail(err, SW_EUSAGE, "compressed output is not text; send it to a file");
    return compression == SW_COMPRESS_NONE
               ? SW_OK
               : sw_compressor_new(compression, &output->compressor, err);
}

static sw_status write_all(const sw_output *output, const void *bytes, size_t size, sw_error *err)
{
    if (output->is_terminal && size > 0)
        sw_console_erase_progress();
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(output->fd, (const char *)bytes + done, size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno == EAGAIN) /* another holder of the pipe made it non-blocking */
            poll(&(struct pollfd){.fd = output->fd, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return sw_fail_errno(err, output->name, "write");
    }
    return SW_OK;
}

static sw_status write_compressed(sw_output *output, const void *bytes, size_t size, sw_packing how,
                                  sw_error *err)
{
    output->compressed.size = 0;
    SW_TRY(sw_compress(output->compressor, bytes, size, how, &output->compressed, err));
    return write_all(output, output->compressed.data, output->compressed.size, err);
}

sw_status sw_output_write(sw_output *output, const void *bytes, size_t size, sw_error *err)
{
    return output->compressor ? write_compressed(output, bytes, size, SW_PACK_SOME, err)
                              : write_all(output, bytes, size, err);
}

sw_status sw_output_deliver(sw_output *output, sw_error *err)
{
    return output->compressor ? write_compressed(output, NULL, 0, SW_PACK_ALL, err) : SW_OK;
}

sw_status sw_output_check_reader(const sw_output *output, sw_error *err)
{
    struct pollfd state = {.fd = output->fd};
    if (poll(&state, 1, 0) <= 0 || !(state.revents & (POLLERR | POLLHUP)))
        return SW_OK;
    sw_console_erase_progress();
    raise(SIGPIPE);
    errno = EPIPE;
    return sw_fail_errno(err, output->name, "write");
}

sw_status sw_output_commit(sw_output *output, sw_error *err)
{
    if (output->compressor)
        SW_TRY(write_compressed(output, NULL, 0, SW_PACK_END, err));
    return output->replacement ? sw_replace_commit(output->replacement, err) : SW_OK;
}

void sw_output_close(sw_output *output)
{
    sw_replace_close(output->replacement);
    sw_compressor_free(output->compressor);
    sw_buffer_free(&output->compressed);
    *output = (sw_output){0};
}

static bool look_up(const char *path, int standard, struct stat *file)
{
    return (strcmp(path, "-") == 0 ? fstat(standard, file) : stat(path, file)) == 0;
}

static bool is_same(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_same_regular_file(const char *output, const char *other, int standard)
{
    struct stat a, b;
    return look_up(output, STDOUT_FILENO, &a) && look_up(other, standard, &b) &&
           S_ISREG(a.st_mode) && is_same(&a, &b);
}

bool sw_output_overwrites(const char *output, const char *input)
{
    return is_same_regular_file(output, input, STDIN_FILENO);
}

static bool look_up_directory(const char *path, struct stat *directory)
{
    const size_t length = (size_t)(basename(path) - path);
    char *name = strndup(path, length);
    const bool found = name && stat(length > 0 ? name : ".", directory) == 0;
    free(name);
    return found;
}

bool sw_outputs_collide(const char *one, const char *other)
{
    struct stat a, b;
    return is_same_regular_file(one, other, STDOUT_FILENO) ||
           (strcmp(basename(one), basename(other)) == 0 && !sw_replace_is_stream(one) &&
            look_up_directory(one, &a) && look_up_directory(other, &b) && is_same(&a, &b));
}
