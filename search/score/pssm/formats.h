/* What this folder's reader, its two parsers and its writer share. */
#pragma once

#include <string.h>

#include "format/input/lines.h"
#include "search/score/pssm/pssm.h"

/* NCBI's order of the letters, which a PSSM's arrays have for each position. */
#define SW_NCBI_LETTERS "-ABCDEFGHIKLMNPQRSTVWXYZU*OJ"
enum { SW_NCBI_LETTER_COUNT = sizeof SW_NCBI_LETTERS - 1 };

static inline size_t sw_ncbi_index(uint8_t code)
{
    static const char letters[] = SW_NCBI_LETTERS;
    return (size_t)(strchr(letters, sw_residue_letter(code)) - letters);
}

/* The arrays of a PSSM in ASN.1. */
typedef enum { SW_ASN_SCORES, SW_ASN_TARGETS, SW_ASN_OBSERVED, SW_ASN_ARRAYS } sw_asn_array;

/* A query and its profile, as far as a file gives them. Start from {0}. */
typedef struct {
    sw_buffer header, residues;
    sw_buffer matrix;            /* the name of the one that a PSSM was made with, if it says */
    double gap_open, gap_extend; /* of a PSSM, likewise; or else SW_NOT_GIVEN */
    sw_pssm *pssm;               /* with its columns set; NULL at the end of the file */
    bool has_scores;             /* its table is set too */
    uint64_t line;               /* of a fault, if that is not the last line read */
} sw_parsed_profile;

/* Each parser reads the next profile. Errors give the cause alone. Free *out after one too. */

/* Aligned FASTA, A3M, Stockholm or Clustal, told by content. */
SW_MUST_USE sw_status sw_parse_alignment(sw_lines *lines, const sw_profile_model *model,
                                         size_t query_row, sw_alphabet alphabet,
                                         sw_parsed_profile *out, sw_error *err);

/* A PssmWithParameters in ASN.1 text, as psiblast writes it. It then needs sw_complete_pssm(). */
SW_MUST_USE sw_status sw_parse_pssm(sw_lines *lines, sw_parsed_profile *out, sw_error *err);

/* Fill in the scores and targets that the file did not give. */
void sw_complete_pssm(sw_parsed_profile *parsed, const sw_profile_model *model);
