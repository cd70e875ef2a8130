/* Reads one volume: its index, and a record's encoded deflines and residues. Integers have 32 bits
 * and are big-endian, and a string is its length and its bytes. */
#include <endian.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>

#include "format/blastdb/parts.h"

enum {
    INTEGER_SIZE = 4,
    WINDOW_SIZE = 128 << 10,
    MOST_ENCODED_HEADER = 16 * SW_MAX_HEADER_LENGTH,
};

sw_status blastdb_open_file(const char *path, sw_file *file, uint64_t *size, sw_error *err)
{
    *file = (sw_file){open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK), path};
    struct stat about;
    if (file->fd < 0 || fstat(file->fd, &about) != 0)
        return sw_fail_errno(err, path, "open");
    *size = (uint64_t)about.st_size;
    return S_ISREG(about.st_mode) ? SW_OK : sw_fail(err, SW_EINPUT, "%s: is not a file", path);
}

static sw_status damaged(const blastdb_volume *self, blastdb_part part, const char *how,
                         sw_error *err)
{
    return sw_fail(err, SW_EINPUT, "%s: %s" BLASTDB_REMEDY, self->files[part].name, how);
}

static sw_status move_window(const blastdb_volume *self, blastdb_part part, blastdb_window *window,
                             uint64_t offset, size_t size, sw_error *err)
{
    if (offset + size > self->sizes[part])
        return damaged(self, part, "is cut short", err);
    size = (size_t)SW_MIN(SW_MAX(size, WINDOW_SIZE), self->sizes[part] - offset);
    window->bytes.size = 0;
    SW_TRY(sw_buffer_reserve(&window->bytes, size, err));
    SW_TRY(sw_read_at(self->files[part], window->bytes.data, size, offset, err));
    window->offset = offset;
    window->bytes.size = size;
    return SW_OK;
}

static inline sw_status view(const blastdb_volume *self, blastdb_part part, blastdb_window *window,
                             uint64_t offset, size_t size, const uint8_t **bytes, sw_error *err)
{
    if (offset < window->offset || offset + size > window->offset + window->bytes.size ||
        !window->bytes.data)
        SW_TRY(move_window(self, part, window, offset, size, err));
    *bytes = window->bytes.data + (offset - window->offset);
    return SW_OK;
}

/* The index. */

static sw_status take_bytes(blastdb_volume *self, size_t size, const uint8_t **bytes, sw_error *err)
{
    self->tables_at += size;
    return view(self, BLASTDB_INDEX, self->tables, self->tables_at - size, size, bytes, err);
}

static sw_status take_integer(blastdb_volume *self, uint32_t *value, sw_error *err)
{
    const uint8_t *bytes;
    SW_TRY(take_bytes(self, INTEGER_SIZE, &bytes, err));
    *value = blastdb_integer(bytes);
    return SW_OK;
}

static sw_status take_string(blastdb_volume *self, const char **text, sw_error *err)
{
    uint32_t size;
    const uint8_t *bytes;
    SW_TRY(take_integer(self, &size, err));
    if (size > SW_MAX_HEADER_LENGTH)
        return damaged(self, BLASTDB_INDEX, "is damaged", err);
    SW_TRY(take_bytes(self, size, &bytes, err));
    *text = sw_arena_text(&self->texts, bytes, size);
    return *text ? SW_OK : sw_out_of_memory(err);
}

static sw_status read_index(blastdb_volume *self, sw_error *err)
{
    uint32_t is_protein, volume_number;
    SW_TRY(take_integer(self, &self->version, err));
    if (self->version != 4 && self->version != 5)
        return damaged(self, BLASTDB_INDEX,
                       "is not the index of a BLAST database of version 4 or 5", err);
    SW_TRY(take_integer(self, &is_protein, err));
    if (is_protein != !self->nucleotides)
        return damaged(self, BLASTDB_INDEX, "is not of the alphabet that its name says", err);
    if (self->version == 5)
        SW_TRY(take_integer(self, &volume_number, err));
    SW_TRY(take_string(self, &self->title, err));
    if (self->version == 5)
        SW_TRY(take_string(self, &self->lmdb_name, err));
    SW_TRY(take_string(self, &self->date, err));
    SW_TRY(take_integer(self, &self->count, err));
    const uint8_t *total;
    SW_TRY(take_bytes(self, sizeof self->residues, &total, err));
    memcpy(&self->residues, total, sizeof self->residues);
    self->residues = le64toh(self->residues);
    return take_integer(self, &self->longest, err);
}

/* Each table has one offset more than there are records. */
static uint64_t place_in_index(const blastdb_volume *self, blastdb_table table, uint64_t oid)
{
    return self->tables_at + (table * (self->count + UINT64_C(1)) + oid) * INTEGER_SIZE;
}

static inline sw_status look_up(blastdb_volume *self, blastdb_table table, uint32_t oid,
                                uint32_t *offset, sw_error *err)
{
    const uint8_t *bytes;
    SW_TRY(view(self, BLASTDB_INDEX, &self->tables[table], place_in_index(self, table, oid),
                INTEGER_SIZE, &bytes, err));
    *offset = blastdb_integer(bytes);
    return SW_OK;
}

static sw_status check_size(const blastdb_volume *self, blastdb_part part, uint64_t size,
                            sw_error *err)
{
    if (self->sizes[part] == size)
        return SW_OK;
    return sw_fail(err, SW_EINPUT,
                   "%s: is %s: it has %" PRIu64
                   " bytes, where the index needs %" PRIu64 BLASTDB_REMEDY,
                   self->files[part].name, self->sizes[part] < size ? "cut short" : "too long",
                   self->sizes[part], size);
}

static sw_status open_part(blastdb_volume *self, const char *name, blastdb_part part, sw_error *err)
{
    static const char *const extensions[] = {"in", "hr", "sq"};
    char *path = sw_arena_take(&self->texts, strlen(name) + sizeof ".pin");
    if (!path)
        return sw_out_of_memory(err);
    stpcpy(stpcpy(stpcpy(path, name), self->nucleotides ? ".n" : ".p"), extensions[part]);
    return blastdb_open_file(path, &self->files[part], &self->sizes[part], err);
}

sw_status blastdb_volume_open(blastdb_volume *volume, const char *name, bool nucleotides,
                              sw_error *err)
{
    *volume = (blastdb_volume){
        .files = {{.fd = -1}, {.fd = -1}, {.fd = -1}}, .nucleotides = nucleotides, .lmdb_name = ""};
    for (blastdb_part part = 0; part < BLASTDB_PARTS; part++)
        SW_TRY(open_part(volume, name, part, err));
    SW_TRY(read_index(volume, err));
    const blastdb_table tables = nucleotides ? BLASTDB_TABLES : BLASTDB_AMBIGUITY_STARTS;
    SW_TRY(check_size(volume, BLASTDB_INDEX, place_in_index(volume, tables, 0), err));
    uint32_t end;
    SW_TRY(look_up(volume, BLASTDB_HEADER_STARTS, volume->count, &end, err));
    SW_TRY(check_size(volume, BLASTDB_HEADERS, end, err));
    SW_TRY(look_up(volume, BLASTDB_SEQUENCE_STARTS, volume->count, &end, err));
    return check_size(volume, BLASTDB_SEQUENCES, end, err);
}

void blastdb_volume_close(blastdb_volume *volume)
{
    for (blastdb_part part = 0; part < BLASTDB_PARTS; part++)
        sw_close_quietly(volume->files[part].fd);
    for (blastdb_table table = 0; table < BLASTDB_TABLES; table++)
        sw_buffer_free(&volume->tables[table].bytes);
    sw_buffer_free(&volume->headers.bytes);
    sw_buffer_free(&volume->sequences.bytes);
    sw_arena_free(&volume->texts);
}

/* Records. */

static sw_status damaged_record(const blastdb_volume *self, blastdb_part part, uint32_t oid,
                                sw_error *err)
{
    return sw_fail(err, SW_EINPUT, "%s: record %" PRIu64 " is damaged" BLASTDB_REMEDY,
                   self->files[part].name, oid + UINT64_C(1));
}

/* A record has at least one byte in each file. */
static sw_status locate(blastdb_volume *self, blastdb_table table, blastdb_part part, uint32_t oid,
                        uint32_t *start, uint32_t *size, sw_error *err)
{
    uint32_t end;
    SW_TRY(look_up(self, table, oid, start, err));
    SW_TRY(look_up(self, table, oid + 1, &end, err));
    *size = end - *start;
    return *start < end && end <= self->sizes[part] ? SW_OK
                                                    : damaged_record(self, BLASTDB_INDEX, oid, err);
}

sw_status blastdb_volume_header(blastdb_volume *volume, uint32_t oid, const uint8_t **bytes,
                                size_t *size, sw_error *err)
{
    uint32_t start, length;
    SW_TRY(locate(volume, BLASTDB_HEADER_STARTS, BLASTDB_HEADERS, oid, &start, &length, err));
    if (length > MOST_ENCODED_HEADER)
        return damaged_record(volume, BLASTDB_INDEX, oid, err);
    *size = length;
    return view(volume, BLASTDB_HEADERS, &volume->headers, start, length, bytes, err);
}

static sw_status make_room(const blastdb_volume *self, uint32_t oid, uint64_t length,
                           sw_buffer *codes, sw_error *err)
{
    const uint64_t most = self->nucleotides ? SW_MAX_NUCLEOTIDE_LENGTH : SW_MAX_SEQUENCE_LENGTH;
    if (length > self->longest)
        return damaged_record(self, BLASTDB_INDEX, oid, err);
    if (length > most)
        return sw_fail(err, SW_EINPUT,
                       "%s: record %" PRIu64 " exceeds the limit of %" PRIu64 " residues",
                       self->files[BLASTDB_SEQUENCES].name, oid + UINT64_C(1), most);
    codes->size = 0;
    SW_TRY(sw_buffer_reserve(codes, length + 4, err)); /* bases are written four at a time */
    codes->size = length;
    return SW_OK;
}

#define CODE(letter) ((letter) - 'A')

typedef uint8_t byte_vector __attribute__((vector_size(16)));
typedef uint64_t word_vector __attribute__((vector_size(16)));

/* Translate the vectors that start `bytes`, up to one that has a rare letter, and count their
 * bytes. BLAST's codes 1 to 23 are A to Z without J, O and U. A true comparison gives -1. */
static size_t translate_common(const uint8_t *bytes, size_t size, uint8_t *codes)
{
    size_t done = 0;
    for (byte_vector from; done + sizeof from <= size; done += sizeof from) {
        memcpy(&from, bytes + done, sizeof from);
        from -= 1;
        const word_vector rare = (word_vector)(from > 22);
        if (rare[0] | rare[1])
            break;
        from -= (byte_vector)((from > 8) + (from > 12) + (from > 17));
        memcpy(codes + done, &from, sizeof from);
    }
    return done;
}

static bool are_zeros(const uint8_t *bytes, size_t size)
{
    return size > 0 && !bytes[0] && memcmp(bytes, bytes + 1, size - 1) == 0;
}

/* A record of nothing but gaps may be a row of an alignment. It is a hole in the file if the zeros
 * go on well beyond it, or from the record before it to the file's end. */
static sw_status check_for_hole(blastdb_volume *self, uint32_t oid, uint32_t start, uint32_t size,
                                sw_error *err)
{
    enum { REACH = 256 };
    const size_t after = SW_MIN(self->sizes[BLASTDB_SEQUENCES] - start - size, REACH);
    const size_t before = oid == 0 ? 0 : SW_MIN(start, after > 0 ? REACH : 2);
    const uint8_t *bytes;
    SW_TRY(view(self, BLASTDB_SEQUENCES, &self->sequences, start - before, before + size + after,
                &bytes, err));
    return are_zeros(bytes, before) || are_zeros(bytes + before + size, after) || self->count == 1
               ? damaged_record(self, BLASTDB_SEQUENCES, oid, err)
               : SW_OK;
}

/* A byte for each residue, and a zero after them. Zero is also a gap, which becomes X. */
static sw_status read_protein(blastdb_volume *self, uint32_t oid, const uint8_t *bytes,
                              uint32_t start, uint32_t size, sw_buffer *codes, sw_error *err)
{
    static const char letters[] = "XABCDEFGHIKLMNPQRSTVWXYZU*OJ";
    const size_t length = size - 1;
    SW_TRY(make_room(self, oid, length, codes, err));
    if (bytes[length] != 0)
        return damaged_record(self, BLASTDB_SEQUENCES, oid, err);
    uint8_t *const to = codes->data;
    for (size_t at = 0; at < length;) {
        at += translate_common(bytes + at, length - at, to + at);
        for (const size_t end = SW_MIN(at + sizeof(byte_vector), length); at < end; at++) {
            if (bytes[at] >= strlen(letters))
                return damaged_record(self, BLASTDB_SEQUENCES, oid, err);
            to[at] = letters[bytes[at]] == '*' ? SW_STOP_CODE : (uint8_t)CODE(letters[bytes[at]]);
        }
    }
    return are_zeros(bytes, length) ? check_for_hole(self, oid, start, size, err) : SW_OK;
}

/* Runs of other letters, to be written over the bases. The first word counts those that follow,
 * and its top bit selects the long form. From the top, a run has these bits:
 *     short: 4 for the letter,  4 for its length less 1,            24 for its position
 *     long:  4 for the letter, 12 for its length less 1, 16 unused, 32 for its position */
static bool apply_ambiguities(const uint8_t *bytes, uint32_t size, sw_buffer *codes)
{
    static const char letters[] = "NACMGRSVTWYHKDBN"; /* the first is a gap */
    if (size < INTEGER_SIZE)
        return size == 0;
    const bool is_long = bytes[0] & 0x80;
    const uint64_t words = blastdb_integer(bytes) & INT32_MAX;
    if ((words + 1) * INTEGER_SIZE != size || (is_long && words % 2 != 0))
        return false;
    for (uint64_t i = 1; i <= words; i += 1 + is_long) {
        const uint8_t *run = bytes + i * INTEGER_SIZE;
        const uint32_t word = blastdb_integer(run);
        const size_t length = 1 + (is_long ? word >> 16 & 0xfff : word >> 24 & 0xf);
        const uint64_t position = is_long ? blastdb_integer(run + INTEGER_SIZE) : word & 0xffffff;
        if (position + length > codes->size)
            return false;
        memset(codes->data + position, CODE(letters[word >> 28]), length);
    }
    return true;
}

/* Four bases to a byte, the first in its top bits. The lowest two bits of the last byte say how
 * many that one holds. */
static sw_status read_bases(blastdb_volume *self, uint32_t oid, const uint8_t *bytes,
                            uint32_t start, uint32_t size, sw_buffer *codes, sw_error *err)
{
#define PAIRS(first)                                                                               \
    {CODE(first), CODE('A')}, {CODE(first), CODE('C')}, {CODE(first), CODE('G')},                  \
    {                                                                                              \
        CODE(first), CODE('T')                                                                     \
    }
    static const uint8_t pairs[16][2] = {PAIRS('A'), PAIRS('C'), PAIRS('G'), PAIRS('T')};
#undef PAIRS
    uint32_t end;
    SW_TRY(look_up(self, BLASTDB_AMBIGUITY_STARTS, oid, &end, err));
    const uint32_t packed = end - start;
    if (end <= start || packed > size)
        return damaged_record(self, BLASTDB_INDEX, oid, err);
    SW_TRY(make_room(self, oid, (packed - UINT64_C(1)) * 4 + (bytes[packed - 1] & 3), codes, err));
    uint8_t *const to = codes->data;
    for (size_t i = 0; i < packed; i++) {
        const uint8_t byte = bytes[i];
        memcpy(to + 4 * i, pairs[byte >> 4], 2);
        memcpy(to + 4 * i + 2, pairs[byte & 0xf], 2);
    }
    return apply_ambiguities(bytes + packed, size - packed, codes)
               ? SW_OK
               : damaged_record(self, BLASTDB_SEQUENCES, oid, err);
}

sw_status blastdb_volume_residues(blastdb_volume *volume, uint32_t oid, sw_buffer *codes,
                                  sw_error *err)
{
    uint32_t start, size;
    const uint8_t *bytes;
    SW_TRY(locate(volume, BLASTDB_SEQUENCE_STARTS, BLASTDB_SEQUENCES, oid, &start, &size, err));
    SW_TRY(view(volume, BLASTDB_SEQUENCES, &volume->sequences, start, size, &bytes, err));
    return volume->nucleotides ? read_bases(volume, oid, bytes, start, size, codes, err)
                               : read_protein(volume, oid, bytes, start, size, codes, err);
}
