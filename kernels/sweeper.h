/* Moves the striped kernel along a sequence in the narrowest lanes that hold the scores there. So
 * one good alignment does not slow down the rest of a long sequence. */
#pragma once

#include "kernels/inter_sequence.h"
#include "kernels/striped.h"

/* One query in each width of lane. Start from {isa}. */
typedef struct {
    const sw_isa *isa;
    const sw_profile *profile;
    sw_striped_profile widths[3]; /* each built on first use, and without a profile until then */
} sw_stripes;

void sw_stripes_set_query(sw_stripes *stripes, const sw_profile *profile);

/* The narrowest, from `width` on, whose lanes hold `score`. */
SW_MUST_USE sw_status sw_stripes_for(sw_stripes *stripes, unsigned width, uint32_t bands,
                                     int32_t score, const sw_striped_profile **out, sw_error *err);

void sw_stripes_free(sw_stripes *stripes);

/* Start from {0}. */
typedef struct {
    sw_stripes *stripes;
    const sw_striped_profile *striped; /* that of `state` */
    bool bytes_pay;
    uint32_t low_columns; /* the last so many would have fitted narrower lanes well */
    sw_scratch state, before;
} sw_sweeper;

/* Start a sequence of `length` residues, with `score` in every cell before it. */
SW_MUST_USE sw_status sw_sweeper_start(sw_sweeper *sweeper, sw_stripes *stripes, uint32_t length,
                                       int32_t score, sw_error *err);

/* Go through the next few residues, and give the best score among them. */
SW_MUST_USE sw_status sw_sweeper_advance(sw_sweeper *sweeper, sw_sequence next, int32_t *best,
                                         sw_error *err);

void sw_sweeper_free(sw_sweeper *sweeper);
