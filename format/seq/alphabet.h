/* Residue codes, as stored in a database: 'A' to 'Z' are 0 to 25, and '*' is 26.
 * Nucleotides have the codes of their IUPAC letters; U is stored as T, and X as N. */
#pragma once

#include <stdint.h>

typedef enum {
    SW_ALPHABET_AUTO, /* protein, but input that looks like nucleotides is refused */
    SW_ALPHABET_PROTEIN,
    SW_ALPHABET_NUCLEOTIDE,
} sw_alphabet;

enum { SW_STOP_CODE = 26, SW_ALPHABET_SIZE = 27 };

/* The bit that a letter has in lower case. No code has it, unless a reader is told to keep it. */
enum { SW_LOWER_CASE_BIT = 0x20 };

static inline char sw_residue_letter(uint8_t code)
{
    return (char)(code == SW_STOP_CODE ? '*' : 'A' + code);
}

/* The code of a letter in either case, or -1. */
static inline int sw_residue_code(int letter)
{
    if (letter >= 'A' && letter <= 'Z')
        return letter - 'A';
    if (letter >= 'a' && letter <= 'z')
        return letter - 'a';
    return letter == '*' ? SW_STOP_CODE : -1;
}
