/* The inter-sequence scan, with one subject in each lane of a vector, and the inter-query scan,
 * with one query in each. docs/cpu.md draws the layout. */
#pragma once

#include "kernels/isa.h"
#include "kernels/profile.h"
#include "kernels/workspace.h"

enum {
    SW_MAX_LANES = 64,
    SW_INTER_QUERY_SUBJECTS = 64, /* the most in one sw_inter_query_scan() */
    SW_COLUMN_BLOCK = 256,        /* the columns of a column block */
    SW_SATURATED = INT32_MAX,     /* in place of a score that needs wider lanes */
};

typedef struct {
    const uint8_t *residues;
    uint32_t length;
} sw_sequence;

/* A group of subjects, with a vector for each column. */
typedef struct {
    const sw_isa *isa;
    unsigned width;   /* of a lane, in bytes: 1, 2 or 4 */
    uint32_t longest; /* no subject is longer */
    uint8_t *columns; /* sw_transposed_size() bytes, aligned as a vector is */
    sw_stop stop;     /* asked between the bands of a long query */
} sw_transposed;

/* How many subjects a group holds: 0 for an instruction set without vectors. */
unsigned sw_lane_count(const sw_isa *isa, unsigned width);

/* The narrowest width that leaves unrelated subjects enough room under this profile's scores. */
unsigned sw_lane_width_for(const sw_profile *profile);

/* A whole number of vectors. */
size_t sw_transposed_size(const sw_transposed *group);

/* Transpose at most sw_lane_count() subjects into `columns`. */
void sw_transpose(const sw_transposed *group, const sw_sequence *subjects, size_t count);

static inline size_t sw_column_block_count(const sw_transposed *group)
{
    return (group->longest + (size_t)SW_COLUMN_BLOCK - 1) / SW_COLUMN_BLOCK;
}

/* scores[q][lane] becomes that pair's exact score, or with `bound` a number that is never below it.
 * Either may be SW_SATURATED instead, but an exact score of width 4 never is. Neighbouring queries
 * that share a table are scanned faster.
 *
 * `blocks` is NULL, or for a bound of width 1 gets the bound of each column block, at [q *
 * sw_column_block_count() + block][lane]. That is never below the score of an alignment that ends
 * in the block, unless the alignment also touches a saturated block, or the one after that. A block
 * is saturated if its bound is above INT8_MAX less the profile's highest score. */
SW_MUST_USE sw_status sw_inter_sequence_scan(const sw_transposed *group, bool bound,
                                             const sw_profile *const *profiles, size_t count,
                                             sw_scratch *scratch, int32_t (*scores)[SW_MAX_LANES],
                                             uint8_t (*blocks)[SW_MAX_LANES], sw_error *err);

/* For a group of width 1, whose subjects are equally long pieces of one sequence, in whole
 * strips. A piece is calm if no cell of its last column scores over `level` and none of the others
 * over `most`, given that none of the column before it scores over `level`. *calm has a bit for
 * each piece that is, from the lowest, and the others may be. */
SW_MUST_USE sw_status sw_inter_sequence_calm(const sw_transposed *group, const sw_profile *profile,
                                             int32_t level, int32_t most, sw_scratch *scratch,
                                             uint64_t *calm, sw_error *err);

/* sw_inter_sequence_scan() with the roles swapped: one query in each lane of width 1, the longest
 * first and all with the same gap costs. It sets scores[subject][lane]. */
SW_MUST_USE sw_status sw_inter_query_scan(const sw_isa *isa, bool bound, const sw_profile *profiles,
                                          size_t count, const sw_sequence *subjects,
                                          size_t subject_count, sw_scratch *scratch,
                                          int32_t (*scores)[SW_MAX_LANES], sw_error *err);
