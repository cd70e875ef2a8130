/* Packed residues, as swdb(5) specifies them. A sequence is padded to whole groups of eight codes,
 * so a group of codes of `width` bits takes `width` bytes. Version 1 has bytes, and no padding. */
#pragma once

#include "format/base/buffer.h"

enum { SW_GROUP = 8 };

/* The bits of one residue. */
enum { SW_BASE_WIDTH = 2, SW_LETTER_WIDTH = 5, SW_BYTE_WIDTH = 8 };

/* Bases that two bits cannot hold: `length` times `code`. */
typedef struct {
    uint32_t start; /* among the residues of a batch, padding included */
    uint32_t length : 24, code : 8;
} sw_base_run;

enum { SW_LONGEST_RUN = (1 << 24) - 1, SW_MOST_RUNS = (1 << 24) - 1 };

typedef SW_ARRAY(sw_base_run) sw_base_runs;

static inline uint64_t sw_packed_size(uint64_t length, uint32_t width)
{
    return width == SW_BYTE_WIDTH ? length : (length + SW_GROUP - 1) / SW_GROUP * width;
}

/* With the padding. */
static inline uint64_t sw_unpacked_size(uint64_t size, uint32_t width)
{
    return size * SW_GROUP / width;
}

/* Pack `length` codes in place, at SW_LETTER_WIDTH. There must be room for whole groups. */
void sw_pack_letters(uint8_t *codes, size_t length);

/* Repack `size` bytes of letters, in place, at SW_BASE_WIDTH, and list the runs of those that are
 * not A, C, G or T. If that would save nothing, *done is false and the letters stay. */
SW_MUST_USE sw_status sw_pack_bases(uint8_t *letters, size_t size, sw_base_runs *runs, bool *done,
                                    sw_error *err);

/* Turn `size` bytes, in place, into one code for each byte. Runs are still to be applied. */
void sw_unpack(uint8_t *bytes, size_t size, uint32_t width);

/* Apply a run to those of the `count` codes that it covers. They start at residue `first`. */
void sw_apply_run(sw_base_run run, uint64_t first, uint8_t *codes, size_t count);

/* Whether `size` bytes hold only codes of the protein alphabet. */
bool sw_are_letters(const uint8_t *bytes, size_t size, uint32_t width);

/* Whether unpacked codes are all those of bases. */
bool sw_are_bases(const uint8_t *codes, size_t count);
