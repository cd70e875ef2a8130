#include "format/swdb/output.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "format/base/replace.h"
#include "format/swdb/reader.h"

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool leads_to(const char *input, const struct stat *output)
{
    struct stat about;
    return input && sw_stat_input(input, &about) && is_same_file(&about, output);
}

static bool starts_as_ours(const swdb_header *header, size_t size)
{
    enum { BEFORE_LINE_END = 5 }; /* what a transfer as text leaves of the magic number */
    return memcmp(header, SW_DB_MAGIC, SW_MIN(size, BEFORE_LINE_END)) == 0 ||
           sw_resembles_database(header, size) ||
           swdb_kind_of(&header->sections[SWDB_IDS]) == SWDB_IDS;
}

/* The batch table is written last, and its last row tells where the table starts. */
static bool ends_as_ours(const swdb_batch_row *last, uint64_t size)
{
    const uint64_t table = swdb_align(last->offset + last->size, SWDB_PAGE);
    return last->count > 0 && last->offset > 0 && last->offset % SWDB_PAGE == 0 &&
           last->size == (uint64_t)last->count * SWDB_TABLE_BYTES + last->residues &&
           table < size && (size - table) % sizeof *last == 0;
}

static sw_status is_all_zeros(sw_file file, uint64_t size, bool *zeros, sw_error *err)
{
    static const uint8_t blank[SWDB_PAGE];
    uint8_t bytes[sizeof blank];
    *zeros = true;
    for (uint64_t at = 0; *zeros && at < size; at += sizeof bytes) {
        const size_t part = (size_t)SW_MIN(sizeof bytes, size - at);
        SW_TRY(sw_read_at(file, bytes, part, at, err));
        *zeros = memcmp(bytes, blank, part) == 0;
    }
    return SW_OK;
}

static sw_status is_replaceable(sw_file file, bool *replaceable, sw_error *err)
{
    struct stat about;
    if (fstat(file.fd, &about) != 0)
        return sw_fail_errno(err, file.name, "read");
    const uint64_t size = (uint64_t)about.st_size;
    swdb_header header = {0};
    swdb_batch_row last = {0};
    const size_t start = (size_t)SW_MIN(size, sizeof header);
    SW_TRY(sw_read_at(file, &header, start, 0, err));
    if (size > sizeof header)
        SW_TRY(sw_read_at(file, &last, sizeof last, size - sizeof last, err));
    *replaceable = starts_as_ours(&header, start) || ends_as_ours(&last, size);
    return *replaceable ? SW_OK : is_all_zeros(file, size, replaceable, err);
}

sw_status swdb_check_output(const sw_build_options *options, sw_error *err)
{
    const char *path = options->output;
    if (strcmp(path, "-") == 0 || sw_replace_is_stream(path))
        return sw_fail(
            err, SW_EIO,
            "%s: a database cannot be written to a device or a pipe; name a regular file", path);
    struct stat about;
    if (stat(path, &about) != 0 || !S_ISREG(about.st_mode))
        return SW_OK;
    sw_file file;
    SW_TRY(sw_open_input(path, &file, err));
    bool replaceable = false;
    const sw_status status = is_replaceable(file, &replaceable, err);
    sw_close_quietly(file.fd);
    if (status != SW_OK || replaceable)
        return status;
    bool is_input = leads_to(options->remove_path, &about);
    for (size_t i = 0; i < options->input_count; i++)
        is_input |= leads_to(options->inputs[i], &about);
    if (options->replace_any && !is_input)
        return SW_OK;
    return sw_fail(err, SW_EINPUT, "%s: the output %s, and would be overwritten; %s", path,
                   is_input ? "is also an input" : "is a file other than one of our databases",
                   is_input ? "choose another name" : "choose another name, or remove it first");
}

/* Paths count too, as a rival may have replaced the file since it was opened. */
sw_status swdb_note_basis(swdb_basis *basis, const char *path, const sw_db *input, sw_error *err)
{
    if (!basis->output || basis->is_update)
        return SW_OK;
    errno = 0;
    char *from = realpath(path, NULL), *to = from ? realpath(basis->output, NULL) : NULL;
    const bool starved = !to && errno == ENOMEM;
    struct stat read, written;
    basis->is_update = (to && strcmp(from, to) == 0) ||
                       (fstat(input->file.fd, &read) == 0 && stat(basis->output, &written) == 0 &&
                        is_same_file(&read, &written));
    basis->checksum = input->header.checksum;
    free(from);
    free(to);
    return starved ? sw_out_of_memory(err) : SW_OK;
}

/* The file is opened afresh, which makes an NFS client ask its server. */
sw_status swdb_check_basis(const void *basis, sw_error *err)
{
    const swdb_basis *self = basis;
    if (!self->is_update)
        return SW_OK;
    sw_file file;
    SW_TRY(sw_open_input(self->output, &file, err));
    uint64_t checksum = 0;
    const sw_status status =
        sw_read_at(file, &checksum, sizeof checksum, offsetof(swdb_header, checksum), err);
    sw_close_quietly(file.fd);
    if (status == SW_EIO || (status == SW_OK && checksum == self->checksum))
        return status;
    return sw_fail(err, SW_EIO,
                   "%s: not replaced: another program changed it during this update, and that "
                   "change would be lost; run the update again",
                   self->output);
}
