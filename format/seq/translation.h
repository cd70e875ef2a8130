/* Bases and their translation. Bases and amino acids are the codes of format/seq/alphabet.h. */
#pragma once

#include "format/seq/range.h"

/* The bases that an IUPAC letter stands for, as bits: T, C, A and G from the lowest. Any other
 * letter counts as N. */
unsigned sw_base_set(uint8_t code);

uint8_t sw_complement(uint8_t code);

/* `out` must not overlap `bases`. */
void sw_reverse_complement(const uint8_t *bases, size_t count, uint8_t *out);

/* What each codon means, by its three sets of bases: on the plus strand, and on the minus strand.
 * An ambiguous one is the amino acid that all its readings give, or else B, Z, J or X. */
typedef struct {
    uint8_t strands[2][16 * 16 * 16];
} sw_genetic_code;

/* `number` is NCBI's. An unknown one is SW_EUSAGE, with a message that names `option`. */
SW_MUST_USE sw_status sw_genetic_code_choose(const char *option, int64_t number,
                                             sw_genetic_code *out, sw_error *err);

/* Translate 3 * `codons` bases, or with `minus` their reverse complement. */
void sw_translate(const sw_genetic_code *code, const uint8_t *bases, size_t codons, bool minus,
                  uint8_t *out);

/* Reading frames, numbered as BLAST does: 1, 2 and 3 start at the first, second and third base, and
 * -1, -2 and -3 likewise on the reverse complement. */

enum { SW_FRAMES = 6 };

/* One way to read a sequence. Frame 0 is the sequence as it is. */
typedef struct {
    const sw_genetic_code *code; /* NULL if it is not translated */
    int32_t number;
    uint32_t whole; /* the sequence's own length */
} sw_frame;

/* For `index` from 0 to 5: 1, 2, 3, -1, -2, -3. */
static inline int32_t sw_frame_number(unsigned index)
{
    return index < 3 ? (int32_t)index + 1 : 2 - (int32_t)index;
}

/* In residues; it may be 0. */
uint32_t sw_frame_length(sw_frame frame);

/* Where some residues of a frame lie in the sequence itself. */
sw_range sw_frame_source(sw_frame frame, sw_range residues);

/* Write `count` residues, from the letters that sw_frame_source() names for them. */
void sw_frame_read(sw_frame frame, const uint8_t *source, uint32_t count, uint8_t *out);
