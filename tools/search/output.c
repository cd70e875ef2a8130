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

sw_status sw_output_open(sw_output *output, const char *path, sw_error *err)
{
    *output = (sw_output){.name = "standard output", .fd = STDOUT_FILENO};
    if (strcmp(path, "-") != 0) {
        SW_TRY(sw_replace_begin(path, &output->replacement, err));
        output->name = path;
        output->fd = sw_replace_fd(output->replacement);
    }
    output->is_terminal = isatty(output->fd);
    return SW_OK;
}

static sw_status write_all(void *context, const void *bytes, size_t size, sw_error *err)
{
    const sw_output *output = context;
    if (output->is_terminal)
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

/* Do now what the next write would do, which may be minutes away. */
static sw_status check_reader(void *context, sw_error *err)
{
    const sw_output *output = context;
    struct pollfd state = {.fd = output->fd};
    if (poll(&state, 1, 0) <= 0 || !(state.revents & (POLLERR | POLLHUP)))
        return SW_OK;
    sw_console_erase_progress();
    raise(SIGPIPE);
    errno = EPIPE;
    return sw_fail_errno(err, output->name, "write");
}

sw_sink sw_output_sink(sw_output *output)
{
    return (sw_sink){write_all, check_reader, output};
}

sw_status sw_output_commit(sw_output *output, sw_error *err)
{
    return output->replacement ? sw_replace_commit(output->replacement, err) : SW_OK;
}

void sw_output_close(sw_output *output)
{
    sw_replace_close(output->replacement);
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
