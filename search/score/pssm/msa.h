/* The rows that a profile is made from, each with one cell for every query residue that it spans.
 * However many rows are offered, an even sample of a bounded number is held. */
#ifndef SW_SEARCH_SCORE_PSSM_MSA_H
#define SW_SEARCH_SCORE_PSSM_MSA_H

#include "search/score/pssm/model.h"

enum { SW_MSA_MOST_ROWS = 2048 };

typedef struct {
    uint32_t start, end; /* in the query, from 0, the end excluded */
    size_t offset;       /* of its cells */
} sw_msa_row;

/* Start from {0}. Row 0 is the query. */
typedef struct {
    sw_buffer rows;
    sw_buffer cells; /* kinds */
    uint64_t turns;  /* rows that asked for a place */
    unsigned halvings;
} sw_msa;

static inline size_t sw_msa_count(const sw_msa *msa)
{
    return msa->rows.size / sizeof(sw_msa_row);
}

static inline const sw_msa_row *sw_msa_row_at(const sw_msa *msa, size_t index)
{
    return (const sw_msa_row *)msa->rows.data + index;
}

/* Drop all rows, and put the query first. */
SW_MUST_USE sw_status sw_msa_begin(sw_msa *msa, const sw_profile_model *model,
                                   const uint8_t *residues, uint32_t length, sw_error *err);

/* Ask once for each row, before the work of making it: only the sample's are to be added. */
bool sw_msa_takes_next(sw_msa *msa);

/* Add the row that has these kinds from query position `start` on, unless it nearly repeats one
 * that is there. Gaps at its ends are no part of it. */
SW_MUST_USE sw_status sw_msa_add(sw_msa *msa, uint32_t start, const uint8_t *kinds, uint32_t count,
                                 sw_error *err);

void sw_msa_free(sw_msa *msa);

#endif
