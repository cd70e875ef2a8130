/* Complements, NCBI's genetic codes, and reading frames. */
#include "format/seq/translation.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "format/seq/alphabet.h"

enum { T = 1, C = 2, A = 4, G = 8, ANY = 15, CODONS = 64 };

/* The letter of each set of bases. */
static const char letters[] = "NTCYAWMHGKSBRDVN";

/* By letter, from A. */
static const uint8_t sets[SW_ALPHABET_SIZE] = {
    A,   ANY - A, C,   ANY - C, ANY,   ANY, G, ANY - G, ANY,   ANY, G | T, ANY, A | C, ANY,
    ANY, ANY,     ANY, A | G,   C | G, T,   T, ANY - T, A | T, ANY, C | T, ANY, ANY};

/* The codons in the order TTT, TTC, TTA, TTG, TCT and so on. */
static const char standard[] = "FFLLSSSSYY**CC*WLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG";

/* How each of NCBI's codes differs from the standard one. Where a codon is a stop only at the end
 * of a gene (27, 28 and 31), it is read as its amino acid. */
static const char *const differences[] = {
    [1] = "",
    [2] = "TGA=W ATA=M AGA=* AGG=*",
    [3] = "TGA=W ATA=M CTT=T CTC=T CTA=T CTG=T",
    [4] = "TGA=W",
    [5] = "TGA=W ATA=M AGA=S AGG=S",
    [6] = "TAA=Q TAG=Q",
    [9] = "TGA=W AAA=N AGA=S AGG=S",
    [10] = "TGA=C",
    [11] = "",
    [12] = "CTG=S",
    [13] = "TGA=W ATA=M AGA=G AGG=G",
    [14] = "TAA=Y TGA=W AAA=N AGA=S AGG=S",
    [15] = "TAG=Q",
    [16] = "TAG=L",
    [21] = "TGA=W ATA=M AAA=N AGA=S AGG=S",
    [22] = "TCA=* TAG=L",
    [23] = "TTA=*",
    [24] = "TGA=W AGA=S AGG=K",
    [25] = "TGA=G",
    [26] = "CTG=A",
    [27] = "TAA=Q TAG=Q TGA=W",
    [28] = "TAA=Q TAG=Q TGA=W",
    [29] = "TAA=Y TAG=Y",
    [30] = "TAA=E TAG=E",
    [31] = "TAA=E TAG=E TGA=W",
    [32] = "TAG=W",
    [33] = "TAA=Y TGA=W AGA=S AGG=K",
};

unsigned sw_base_set(uint8_t code)
{
    return sets[code];
}

static unsigned complement_set(unsigned set)
{
    return (set << 2 | set >> 2) & ANY;
}

uint8_t sw_complement(uint8_t code)
{
    return (uint8_t)(letters[complement_set(sets[code])] - 'A');
}

void sw_reverse_complement(const uint8_t *bases, size_t count, uint8_t *out)
{
    for (size_t i = 0; i < count; i++)
        out[count - 1 - i] = sw_complement(bases[i]);
}

static size_t codon_index(const char *codon)
{
    size_t index = 0;
    for (int i = 0; i < 3; i++)
        index = 4 * index + (size_t)__builtin_ctz(sets[codon[i] - 'A']);
    return index;
}

static uint32_t bit_of(char letter)
{
    return UINT32_C(1) << sw_residue_code(letter);
}

static uint8_t meaning(const char *amino_acids, unsigned first, unsigned second, unsigned third)
{
    uint32_t found = 0;
    for (unsigned i = first; i; i &= i - 1)
        for (unsigned j = second; j; j &= j - 1)
            for (unsigned k = third; k; k &= k - 1)
                found |= bit_of(
                    amino_acids[16 * __builtin_ctz(i) + 4 * __builtin_ctz(j) + __builtin_ctz(k)]);
    if (__builtin_popcount(found) == 1)
        return (uint8_t)__builtin_ctz(found);
    for (const char *either = "BDNZEQJIL"; *either; either += 3)
        if (found == (bit_of(either[1]) | bit_of(either[2])))
            return (uint8_t)sw_residue_code(either[0]);
    return (uint8_t)sw_residue_code('X');
}

static size_t slot(unsigned first, unsigned second, unsigned third)
{
    return first << 8 | second << 4 | third;
}

sw_status sw_genetic_code_choose(const char *option, int64_t number, sw_genetic_code *out,
                                 sw_error *err)
{
    if (number < 0 || number >= (int64_t)SW_COUNT(differences) || !differences[number])
        return sw_fail(err, SW_EUSAGE,
                       "%s %" PRId64 " is not one of NCBI's genetic codes; give 1 to 6, 9 to 16, "
                       "or 21 to 33",
                       option, number);
    char amino_acids[CODONS];
    memcpy(amino_acids, standard, sizeof amino_acids);
    for (const char *sign = differences[number]; (sign = strchr(sign, '=')); sign++)
        amino_acids[codon_index(sign - 3)] = sign[1];
    for (unsigned i = 0; i < sizeof out->strands[0]; i++) {
        const unsigned first = i >> 8, second = i >> 4 & ANY, third = i & ANY;
        out->strands[0][i] = meaning(amino_acids, first, second, third);
        out->strands[1][slot(complement_set(third), complement_set(second),
                             complement_set(first))] = out->strands[0][i];
    }
    return SW_OK;
}

void sw_translate(const sw_genetic_code *code, const uint8_t *bases, size_t codons, bool minus,
                  uint8_t *out)
{
    const uint8_t *table = code->strands[minus];
    for (size_t i = 0; i < codons; i++, bases += 3)
        out[minus ? codons - 1 - i : i] =
            table[slot(sets[bases[0]], sets[bases[1]], sets[bases[2]])];
}

static uint32_t skipped(sw_frame frame)
{
    return frame.code ? SW_MIN((uint32_t)abs(frame.number) - 1, frame.whole) : 0;
}

uint32_t sw_frame_length(sw_frame frame)
{
    return frame.code ? (frame.whole - skipped(frame)) / 3 : frame.whole;
}

sw_range sw_frame_source(sw_frame frame, sw_range residues)
{
    const uint32_t width = frame.code ? 3 : 1;
    const uint32_t start = skipped(frame) + width * residues.start;
    const uint32_t end = skipped(frame) + width * residues.end;
    return frame.number < 0 ? (sw_range){frame.whole - end, frame.whole - start}
                            : (sw_range){start, end};
}

void sw_frame_read(sw_frame frame, const uint8_t *source, uint32_t count, uint8_t *out)
{
    if (frame.code)
        sw_translate(frame.code, source, count, frame.number < 0, out);
    else if (frame.number < 0)
        sw_reverse_complement(source, count, out);
    else
        memcpy(out, source, count);
}
