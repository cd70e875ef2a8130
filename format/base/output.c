/* Compression, the set of outputs, and the guard that keeps outputs off inputs. */
#include "format/base/output.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>
#include <xxhash.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "format/base/file.h"

enum { STEP = 128 << 10, GZIP_WINDOW = 15 + 16, GZIP_MEMORY = 8 };

/* How much comes out: what the bytes complete, all so far, or that and the end of the stream. */
typedef enum { FLUSH_NONE, FLUSH_ALL, FLUSH_END } flush_mode;

struct sw_compressor {
    ZSTD_CCtx *zstd; /* NULL for gzip */
    z_stream gzip;
};

static bool is_among(const char *ending, const char *const *endings)
{
    while (*endings && strcasecmp(ending, *endings) != 0)
        endings++;
    return *endings != NULL;
}

sw_status sw_compression_for_name(const char *path, sw_compression *kind, sw_error *err)
{
    static const char *const unwritten[] = {".bz2", ".xz",  ".lzma", ".lz4",  ".zip", ".7z",
                                            ".bgz", ".tgz", ".gzip", ".zstd", NULL};
    const char *dot = strrchr(path, '.'), *ending = dot ? dot : "";
    if (is_among(ending, unwritten))
        return sw_fail(err, SW_EUSAGE, "%s: %s files are not written; end the name in .gz or .zst",
                       path, ending);
    const sw_compression named = strcasecmp(ending, ".gz") == 0    ? SW_COMPRESS_GZIP
                                 : strcasecmp(ending, ".zst") == 0 ? SW_COMPRESS_ZSTD
                                                                   : *kind;
    if (*kind != SW_COMPRESS_NONE && *kind != named)
        return sw_fail(err, SW_EUSAGE,
                       "%s: the name says another format than `compress`; change one of them",
                       path);
    *kind = named;
    return SW_OK;
}

/* Free *out after a failure too. */
static sw_status compressor_new(sw_compression kind, sw_compressor **out, sw_error *err)
{
    sw_compressor *self = *out = calloc(1, sizeof *self);
    if (self && kind == SW_COMPRESS_GZIP &&
        deflateInit2(&self->gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW, GZIP_MEMORY,
                     Z_DEFAULT_STRATEGY) == Z_OK)
        return SW_OK;
    if (self && kind == SW_COMPRESS_ZSTD && (self->zstd = ZSTD_createCCtx()) &&
        !ZSTD_isError(ZSTD_CCtx_setParameter(self->zstd, ZSTD_c_checksumFlag, 1)))
        return SW_OK;
    return sw_out_of_memory(err);
}

/* Each of these two moves some bytes on, and tells whether all are through. */

static sw_status step_zstd(ZSTD_CCtx *zstd, ZSTD_inBuffer *in, ZSTD_outBuffer *to, flush_mode how,
                           bool *done, sw_error *err)
{
    static const ZSTD_EndDirective modes[] = {ZSTD_e_continue, ZSTD_e_flush, ZSTD_e_end};
    const size_t left = ZSTD_compressStream2(zstd, to, in, modes[how]);
    *done = how == FLUSH_NONE ? in->pos == in->size : left == 0;
    return ZSTD_isError(left)
               ? sw_fail(err, SW_ENOMEM, "cannot compress: %s", ZSTD_getErrorName(left))
               : SW_OK;
}

static sw_status step_gzip(z_stream *gzip, ZSTD_inBuffer *in, ZSTD_outBuffer *to, flush_mode how,
                           bool *done, sw_error *err)
{
    static const int modes[] = {Z_NO_FLUSH, Z_SYNC_FLUSH, Z_FINISH};
    const uInt offered = (uInt)SW_MIN(in->size - in->pos, STEP);
    gzip->next_in = offered ? (const Bytef *)in->src + in->pos : NULL;
    gzip->avail_in = offered;
    gzip->next_out = to->dst;
    gzip->avail_out = STEP;
    const int code = deflate(gzip, in->pos + offered == in->size ? modes[how] : Z_NO_FLUSH);
    in->pos += offered - gzip->avail_in;
    to->pos = STEP - gzip->avail_out;
    *done = how == FLUSH_END ? code == Z_STREAM_END : in->pos == in->size && to->pos < STEP;
    return code == Z_STREAM_ERROR ? sw_fail(err, SW_EIO, "cannot compress: %s", zError(code))
                                  : SW_OK;
}

/* Appends to `out`. */
static sw_status compress_more(sw_compressor *compressor, const void *bytes, size_t size,
                               flush_mode how, sw_buffer *out, sw_error *err)
{
    ZSTD_inBuffer in = {bytes, size, 0};
    for (bool done = false; !done;) {
        SW_TRY(sw_buffer_reserve(out, STEP, err));
        ZSTD_outBuffer to = {out->data + out->size, STEP, 0};
        SW_TRY(compressor->zstd ? step_zstd(compressor->zstd, &in, &to, how, &done, err)
                                : step_gzip(&compressor->gzip, &in, &to, how, &done, err));
        out->size += to.pos;
    }
    return SW_OK;
}

/* Takes NULL. */
static void compressor_free(sw_compressor *compressor)
{
    if (!compressor)
        return;
    ZSTD_freeCCtx(compressor->zstd);
    deflateEnd(&compressor->gzip);
    free(compressor);
}

static sw_status open_file(sw_output *output, const char *path, sw_compression compression,
                           sw_error *err)
{
    const bool standard = strcmp(path, "-") == 0;
    const sw_replacement *neighbour = output->earlier ? output->earlier->replacement : NULL;
    if (!(output->name = strdup(standard ? "standard output" : path)))
        return sw_out_of_memory(err);
    SW_TRY(sw_compression_for_name(path, &compression, err));
    if (!standard)
        SW_TRY(sw_replace_begin(path, neighbour, &output->replacement, err));
    output->fd = standard ? STDOUT_FILENO : sw_replace_fd(output->replacement);
    output->is_terminal = isatty(output->fd);
    if (compression == SW_COMPRESS_NONE)
        return SW_OK;
    return output->is_terminal
               ? sw_fail(err, SW_EUSAGE, "compressed output is not text; send it to a file")
               : compressor_new(compression, &output->compressor, err);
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

static sw_status write_compressed(sw_output *output, const void *bytes, size_t size, flush_mode how,
                                  sw_error *err)
{
    output->compressed.size = 0;
    SW_TRY(compress_more(output->compressor, bytes, size, how, &output->compressed, err));
    return write_all(output, output->compressed.data, output->compressed.size, err);
}

sw_status sw_output_write(sw_output *output, const void *bytes, size_t size, sw_error *err)
{
    return output->compressor ? write_compressed(output, bytes, size, FLUSH_NONE, err)
                              : write_all(output, bytes, size, err);
}

sw_status sw_write_to_output(void *output, const void *bytes, size_t size, sw_error *err)
{
    return sw_output_write(output, bytes, size, err);
}

sw_status sw_output_flush(sw_output *output, sw_error *err)
{
    return output->compressor ? write_compressed(output, NULL, 0, FLUSH_ALL, err) : SW_OK;
}

static void drop_compressor(sw_output *output)
{
    compressor_free(output->compressor);
    output->compressor = NULL;
    sw_buffer_free(&output->compressed);
}

static sw_status end_compression(sw_output *output, sw_error *err)
{
    if (output->compressor)
        SW_TRY(write_compressed(output, NULL, 0, FLUSH_END, err));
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

void sw_outputs_close(sw_outputs *outputs)
{
    for (sw_output *output; (output = outputs->latest); free(output)) {
        outputs->latest = output->earlier;
        sw_replace_close(output->replacement);
        drop_compressor(output);
        free(output->name);
    }
}

/* The guard. */

static bool contains(const sw_file_ids *files, sw_file_id file)
{
    for (size_t i = 0; i < files->count; i++)
        if (memcmp(&files->items[i], &file, sizeof file) == 0)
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
    const sw_file_id file = {about.st_dev, about.st_ino, 0};
    return contains(&guard->outputs, file) ? refuse_input(sw_input_name(path), err)
                                           : sw_array_push(&guard->inputs, err, file);
}

static sw_status identify_new_file(const char *path, sw_file_id *file, sw_error *err)
{
    char *target = sw_follow_links(path);
    if (!target)
        return errno == ENOMEM ? sw_out_of_memory(err) : SW_OK;
    char *name = basename(target);
    const uint64_t hash = XXH3_64bits(name, strlen(name));
    struct stat about;
    *name = '\0';
    if (stat(*target ? target : ".", &about) == 0)
        *file = (sw_file_id){about.st_dev, about.st_ino, hash};
    free(target);
    return SW_OK;
}

/* *file stays all zeros for a named device or pipe, which outputs may share. */
static sw_status check_output(const sw_guard *guard, const char *path, sw_file_id *file,
                              sw_error *err)
{
    const bool standard = strcmp(path, "-") == 0;
    const char *name = standard ? "standard output" : path;
    struct stat about;
    *file = (sw_file_id){0};
    if ((standard ? fstat(STDOUT_FILENO, &about) : stat(path, &about)) != 0)
        SW_TRY(identify_new_file(path, file, err));
    else if (standard || S_ISREG(about.st_mode))
        *file = (sw_file_id){about.st_dev, about.st_ino, 0};
    if (contains(&guard->outputs, *file))
        return sw_fail(err, SW_EUSAGE, "%s: two outputs go there; give one another file", name);
    return contains(&guard->inputs, *file) ? refuse_input(name, err) : SW_OK;
}

sw_status sw_guard_check(const sw_guard *guard, const char *path, sw_error *err)
{
    sw_file_id file;
    return check_output(guard, path, &file, err);
}

sw_status sw_guard_output(sw_guard *guard, const char *path, sw_error *err)
{
    sw_file_id file = {0};
    if (path)
        SW_TRY(check_output(guard, path, &file, err));
    return file.device || file.inode ? sw_array_push(&guard->outputs, err, file) : SW_OK;
}

void sw_guard_free(sw_guard *guard)
{
    sw_array_free(&guard->inputs);
    sw_array_free(&guard->outputs);
}
