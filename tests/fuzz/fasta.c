/* Whatever the bytes, the FASTA reader gives valid records or an error with a message. And what it
 * gives does not depend on where its buffers end. */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>

#include "format/base/buffer.h"
#include "format/input/decompress.h"
#include "format/input/fasta.h"
#include "format/seq/alphabet.h"
#include "tests/check.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_record(const sw_record *record)
{
    CHECK(record->id_length >= 1 && record->id_length <= record->header_length);
    for (uint32_t i = 0; i < record->header_length; i++) {
        const char byte = record->header[i];
        CHECK(byte != '\0' && byte != '\n' && byte != '\r');
        CHECK(i > record->id_length || i == 0 ||
              (byte == ' ' || byte == '\t' || byte == 1) == (i == record->id_length));
    }
    CHECK(record->length == 0 || record->residues[record->length - 1] != SW_STOP_CODE);
    for (uint32_t i = 0; i < record->length; i++)
        CHECK(record->residues[i] < SW_ALPHABET_SIZE);
}

/* Append each record, with its line, to `found`. */
static sw_status read_all(const void *data, size_t size, const sw_fasta_options *options,
                          sw_buffer *found)
{
    const int fd = memfd_create("input", 0);
    CHECK(fd >= 0 && write(fd, data, size) == (ssize_t)size);
    char *path;
    CHECK(asprintf(&path, "/proc/self/fd/%d", fd) > 0);
    sw_fasta *fasta;
    CHECK_OK(sw_fasta_open(path, options, &fasta, &check_error));
    sw_error err = {0};
    sw_status status;
    const sw_record *record;
    while ((status = sw_fasta_next(fasta, &record, &err)) == SW_OK && record) {
        check_record(record);
        CHECK_OK(sw_buffer_printf(found, &check_error, "%ju>%.*s\n",
                                  (uintmax_t)sw_fasta_line(fasta), (int)record->header_length,
                                  record->header));
        CHECK_OK(sw_buffer_append(found, record->residues, record->length, &check_error));
    }
    CHECK(status == SW_OK || (status == SW_EINPUT && strstr(sw_error_text(&err), path)));
    sw_error_clear(&err);
    sw_fasta_close(fasta);
    free(path);
    CHECK(close(fd) == 0);
    return status;
}

/* The reader's buffer ends wherever a gzip member does. */
static void cut_into_members(const uint8_t *data, size_t size, size_t piece, sw_buffer *out)
{
    z_stream z = {0};
    CHECK(deflateInit2(&z, 0, Z_DEFLATED, 16 + 9, 1, Z_DEFAULT_STRATEGY) == Z_OK);
    for (size_t at = 0; at < size; at += piece) {
        z.next_in = data + at;
        z.avail_in = (uInt)SW_MIN(piece, size - at);
        z.avail_out = (uInt)(2 * piece + 64);
        CHECK_OK(sw_buffer_reserve(out, z.avail_out, &check_error));
        z.next_out = out->data + out->size;
        CHECK(deflate(&z, Z_FINISH) == Z_STREAM_END);
        out->size += z.total_out;
        CHECK(deflateReset(&z) == Z_OK);
    }
    CHECK(deflateEnd(&z) == Z_OK);
}

/* Damaged compression may be met sooner or later, and another layer may be one too many. */
static bool holds_compression(const uint8_t *data, size_t size)
{
    for (size_t at = 0; at + SW_COMPRESSED_MAGIC_SIZE <= size; at++)
        if (sw_is_compressed(data + at))
            return true;
    return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* Options come from a hash, so that seeds are ordinary files. */
    const uLong choice = crc32(0, data, (uInt)size);
    const sw_fasta_options options = {.on_fault = (sw_fasta_on_fault)(choice % 3),
                                      .alphabet = (sw_alphabet)((choice >> 24) % 3),
                                      .queries = choice >> 9 & 1,
                                      .interactive = (choice >> 9 & 3) == 3,
                                      .lenient = (choice >> 11 & 3) == 3,
                                      .dot_as_stop = choice >> 13 & 1,
                                      .dash_as_unknown = choice >> 14 & 1};
    sw_buffer whole = {0}, members = {0}, pieced = {0};
    const sw_status status = read_all(data, size, &options, &whole);
    cut_into_members(data, size, 1 + (choice >> 16) % (1 + size / 8), &members);
    const sw_status pieced_status = read_all(members.data, members.size, &options, &pieced);
    CHECK(pieced_status == status || holds_compression(data, size));
    if (status == SW_OK && pieced_status == SW_OK)
        CHECK(whole.size == pieced.size &&
              (whole.size == 0 || memcmp(whole.data, pieced.data, whole.size) == 0));
    sw_buffer_free(&whole);
    sw_buffer_free(&members);
    sw_buffer_free(&pieced);
    return 0;
}
