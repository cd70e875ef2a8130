/* Bases and their translation. Bases and amino acids are the codes of format/seq/alphabet.h. */
#ifndef SW_FORMAT_SEQ_TRANSLATION_H
#define SW_FORMAT_SEQ_TRANSLATION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "format/base/status.h"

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

#endif
