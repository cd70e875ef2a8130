/* Where in a long sequence the good alignments of a profile can lie. */
#ifndef SW_SEARCH_SUBJECTS_LOCATOR_H
#define SW_SEARCH_SUBJECTS_LOCATOR_H

#include "format/seq/range.h"
#include "kernels/inter_sequence.h"

/* The most residues of the other sequence that an alignment with at least `least` can cover: one
 * for each row, and as many in a gap as the rows' best scores can pay for. */
uint64_t sw_span(const sw_profile *profile, int32_t least);

/* Each thread needs its own. Start from {.isa}. */
typedef struct {
    const sw_isa *isa;
    sw_stop stop;
    sw_scratch columns, scratch;
} sw_locator;

/* Append to `found` stretches of `sequence`, moved on by `offset`, so that each alignment that
 * scores at least `least` lies wholly in one of them. */
SW_MUST_USE sw_status sw_locate(sw_locator *locator, const sw_profile *profile,
                                sw_sequence sequence, uint32_t offset, int32_t least,
                                sw_ranges *found, sw_error *err);

void sw_locator_free(sw_locator *locator);

#endif
