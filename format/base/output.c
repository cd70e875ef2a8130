#include "format/base/output.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "format/base/file.h"

static sw_status open_file(sw_output *output, const char *path, sw_compression compression,
                           sw_error *err)
{
    const bool standard = strcmp(path, "-") == 0;
    const sw_replacement *neighbour = output->earlier ? output->earlier->replacement : NULL;
    if (!(output->name = strdup(standard ? "standard output" : path)))
        return sw_out_of_memory(err);
    SW_TRY(sw_compression_for_name(path, &compression, err));
    if (!standard)
        SW_TRY(sw_replace_begin_beside(path, neighbour, &output->replacement, err));
    output->fd = standard ? STDOUT_FILENO : sw_replace_fd(output->replacement);
    output->is_terminal = isatty(output->fd);
    if (compression == SW_COMPRESS_NONE)
        return SW_OK;
    return output->is_terminal
               ? sw_fail(err, SW_EUSAGE, "compressed output is not text; send it to a file")
               : sw_compressor_new(compression, &output->compressor, err);
}

sw_status sw_outputs_add(sw_outputs *outputs, const char *path, sw_compression compression,
                         sw_output **out, sw_error *err)
{
    if (!(*out = malloc(sizeof **out)))
        return sw_out_of_memory(err);
    **out = (sw_output){.earlier = outputs->latest};
    outputs->latest = *out;
    return open_file(*out, path, compression, err);
}

static sw_status write_all(sw_output *output, const void *bytes, size_t size, sw_error *err)
{
    if (output->is_terminal && output->clear_terminal && size > 0)
        output->clear_terminal();
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(output->fd, (const char *)bytes + done, size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno == EAGAIN) /* another holder of the pipe made it non-blocking */
            poll(&(struct pollfd){.fd = output->fd, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR) {
            output->write_failed = true;
            return sw_fail_errno(err, output->name, "write");
        }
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

static void drop_compressor(sw_output *output)
{
    sw_compressor_free(output->compressor);
    output->compressor = NULL;
    sw_buffer_free(&output->compressed);
}

static sw_status end_compression(sw_output *output, sw_error *err)
{
    if (output->compressor)
        SW_TRY(write_compressed(output, NULL, 0, SW_PACK_END, err));
    drop_compressor(output);
    return SW_OK;
}

sw_status sw_output_set_aside(sw_output *output, sw_error *err)
{
    SW_TRY(end_compression(output, err));
    return output->replacement ? sw_replace_set_aside(output->replacement, err) : SW_OK;
}

sw_status sw_output_finish(sw_output *output, sw_error *err)
{
    SW_TRY(end_compression(output, err));
    return output->replacement ? sw_replace_finish(output->replacement, err) : SW_OK;
}

sw_status sw_outputs_finish(sw_outputs *outputs, sw_error *err)
{
    for (sw_output *each = outputs->latest; each; each = each->earlier)
        SW_TRY(sw_output_finish(each, err));
    return SW_OK;
}

/* Once the last has its name, nothing is undone. */
static sw_status rename_all(const sw_outputs *outputs, sw_error *err)
{
    for (const sw_output *each = outputs->latest; each; each = each->earlier)
        if (each->replacement)
            SW_TRY(each->earlier ? sw_replace_rename_undoably(each->replacement, err)
                                 : sw_replace_rename(each->replacement, err));
    return SW_OK;
}

sw_status sw_outputs_commit(sw_outputs *outputs, sw_error *err)
{
    SW_TRY(sw_outputs_finish(outputs, err));
    const sw_status status = rename_all(outputs, err);
    for (sw_output *each = outputs->latest; each && status != SW_OK; each = each->earlier)
        if (each->replacement)
            sw_replace_undo(each->replacement);
    SW_TRY(status);
    for (sw_output *each = outputs->latest; each; each = each->earlier)
        SW_TRY(each->replacement ? sw_replace_sync_directory(each->replacement, err) : SW_OK);
    return SW_OK;
}

void sw_outputs_move(sw_outputs *to, sw_outputs *from)
{
    sw_output **end = &from->latest;
    while (*end)
        end = &(*end)->earlier;
    *end = to->latest;
    *to = *from;
    *from = (sw_outputs){0};
}

void sw_outputs_close(sw_outputs *outputs)
{
    for (sw_output *output; (output = outputs->latest); free(output)) {
        outputs->latest = output->earlier;
        sw_replace_close(output->replacement);
        drop_compressor(output);
        free(output->name);
    }
}
