/* The tokens of ASN.1 text. Errors give the cause alone. */
#ifndef SW_SEARCH_SCORE_PSSM_ASN_H
#define SW_SEARCH_SCORE_PSSM_ASN_H

#include <string.h>

#include "format/input/lines.h"
#include "format/seq/alphabet.h"

/* NCBI's order of the letters, which a PSSM's arrays have for each position. */
#define SW_NCBI_LETTERS "-ABCDEFGHIKLMNPQRSTVWXYZU*OJ"
enum { SW_NCBI_LETTER_COUNT = sizeof SW_NCBI_LETTERS - 1 };

static inline size_t sw_ncbi_index(uint8_t code)
{
    static const char letters[] = SW_NCBI_LETTERS;
    return (size_t)(strchr(letters, sw_residue_letter(code)) - letters);
}

/* A brace is its own kind. Commas count as blanks. */
enum { SW_ASN_END = 0, SW_ASN_WORD = 'w', SW_ASN_STRING = '"', SW_ASN_HEX = '\'' };

/* The limit on a PSSM's text, which grows with each residue of its query. */
enum { SW_ASN_BYTES_AT_START = 16 << 20, SW_ASN_BYTES_A_POSITION = 16 << 10 };

/* Start from {lines, most_bytes}, and free `text`. */
typedef struct {
    sw_lines *lines;
    uint64_t most_bytes, bytes;
    sw_line rest;
    int kind;
    sw_buffer text; /* ends in a NUL; without quotes and line ends */
} sw_asn;

SW_MUST_USE sw_status sw_asn_next(sw_asn *asn, sw_error *err);

/* Read on, and fail unless the token is of this kind. */
SW_MUST_USE sw_status sw_asn_expect(sw_asn *asn, int kind, sw_error *err);

/* The value that starts with the current token: an integer, or { mantissa, base, exponent }. */
SW_MUST_USE sw_status sw_asn_number(sw_asn *asn, double *value, sw_error *err);

#endif
