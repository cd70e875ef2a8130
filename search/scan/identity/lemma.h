/* What an alignment that passes the identity filter must hold. docs/shortcuts.md has the proofs. A
 * difference is a column that is no identity: a mismatch, or one residue of a gap. */
#pragma once

#include "kernels/inter_sequence.h"
#include "search/swsearch.h"

/* Words of `length` residues. The subject offers those that start at a multiple of `step`, which
 * divides the length. */
typedef struct {
    uint32_t length, step;
} sw_word_shape;

/* The most differences for each identity. `min_identity` must be above 0. */
double sw_differences_allowed(const sw_search_options *options);

/* The fewest residues that are `percent` of a sequence. */
uint32_t sw_share_of(uint32_t length, double percent);

/* The fewest identities in an alignment that spans so many residues of one sequence. */
static inline uint32_t sw_least_identities(const sw_search_options *options, uint32_t span)
{
    return sw_share_of(span, options->min_identity);
}

/* The fewest of the subject's words that lie whole in a run of identities, if an alignment has at
 * least so many identities. It never falls as they rise. */
uint32_t sw_least_words(sw_word_shape shape, double allowed, uint32_t identities);

/* An alignment with a difference has two neighbouring runs with so many identities in all. 0 if the
 * longer of them need not hold one of the subject's words. */
uint32_t sw_least_in_two_runs(sw_word_shape shape, double allowed);

/* Whether the run through a shared word has `in_one` identities, or with a neighbour `in_two`. */
bool sw_word_extends(sw_sequence query, uint32_t row, sw_sequence subject, uint32_t column,
                     uint32_t in_one, uint32_t in_two);

/* `absent` holds the rising starts of words of a query that overlap neither each other nor its end,
 * and that the subject lacks. False if every run of at least `least` rows has too many of them. */
bool sw_some_rows_may_pass(const uint32_t *absent, size_t count, uint32_t word_length,
                           uint32_t rows, uint32_t least, double allowed);
