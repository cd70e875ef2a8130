#include "format/input/three_letter.h"

#include <string.h>

#include "format/alphabet.h"

enum {
    NAME_SIZE = 3,
    LONGEST_OTHER_WORD = 6, /* around the names stand such words as "Ac", "amide" and "SEQRES" */
    LOWER_CASE_BIT = 0x20,
};

static const char names[][NAME_SIZE + 1] = {
    "ALA", "ARG", "ASN", "ASP", "CYS", "GLN", "GLU", "GLY", "HIS", "ILE", "LEU", "LYS",
    "MET", "PHE", "PRO", "SER", "THR", "TRP", "TYR", "VAL", "ASX", "GLX", "XLE", "XAA",
    "UNK", "SEC", "PYL", "MSE", "TER", "END", "NLE", "ORN", "AIB", "HYP", "ABU", "GLP",
};

static uint32_t as_word(const char *name)
{
    uint32_t word;
    memcpy(&word, name, sizeof word);
    return word;
}

/* A bit of its own for each name, or 0. */
static uint64_t name_bit(int first, int second, int third)
{
    const char name[] = {(char)first, (char)second, (char)third, '\0'};
    unsigned number = 0; /* summed, not searched for, so that it takes a few vector steps */
    for (unsigned i = 0; i < SW_COUNT(names); i++)
        number += as_word(names[i]) == as_word(name) ? i + 1 : 0;
    return (UINT64_C(1) << number) >> 1;
}

static bool is_letter(uint8_t byte)
{
    return byte != '*' && sw_residue_code(byte) >= 0;
}

static bool starts_word(const uint8_t *letter)
{
    return !(letter[0] & LOWER_CASE_BIT) && letter[-1] & LOWER_CASE_BIT;
}

bool sw_line_of_names(sw_line line, size_t least)
{
    size_t named = 0, letters = 0, words = 0, gaps = 0;
    for (size_t at = 0, size; at < line.size; at += size) {
        const uint8_t *word = line.text + at;
        size = 1;
        if (!is_letter(*word)) {
            gaps += *word == '-' || *word == '.';
            continue;
        }
        for (; at + size < line.size && is_letter(word[size]) && !starts_word(word + size); size++)
            if (size == LONGEST_OTHER_WORD)
                return false;
        named += size == NAME_SIZE && name_bit(word[0] & ~LOWER_CASE_BIT, word[1] & ~LOWER_CASE_BIT,
                                               word[2] & ~LOWER_CASE_BIT);
        letters += size;
        words++;
    }
    /* In a large alignment, some of the lines that are nearly all gaps spell names by chance. */
    return named >= least && 2 * named * NAME_SIZE >= letters && gaps <= 2 * words;
}

/* One triple in 250 of a real protein is a name, and repeats such as ALAALAALAALA occur. */
sw_names_verdict sw_codes_spell_names(const uint8_t *codes, size_t length)
{
    size_t named = 0, others = 0;
    uint64_t seen = 0;
    for (size_t at = 0; at < length; at = named * NAME_SIZE + others) {
        const uint64_t bit =
            length - at < NAME_SIZE
                ? 0
                : name_bit('A' + codes[at], 'A' + codes[at + 1], 'A' + codes[at + 2]);
        seen |= bit;
        named += bit != 0;
        others += bit == 0;
        if (others > NAME_SIZE + named)
            return SW_NO_NAMES;
    }
    if (named < 3 || others > named)
        return SW_NO_NAMES;
    return named > 3 && __builtin_popcountll(seen) > 2 ? SW_SURELY_NAMES : SW_PERHAPS_NAMES;
}
