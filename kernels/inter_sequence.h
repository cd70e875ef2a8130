/* Queries against a group of subjects, one in each lane of a vector. */
#ifndef SW_KERNELS_INTER_SEQUENCE_H
#define SW_KERNELS_INTER_SEQUENCE_H

#include <stdbool.h>

#include "kernels/isa.h"
#include "kernels/profile.h"
#include "kernels/scratch.h"
#include "kernels/stop.h"

enum {
    SW_MAX_LANES = 64,
    SW_MAX_TURNED = 64,       /* subjects in one sw_lanes_scan_turned() */
    SW_LEG = 256,             /* columns, in sw_lanes_bound_legs() */
    SW_SATURATED = INT32_MAX, /* in place of a score that needs wider lanes */
};

typedef struct {
    const uint8_t *residues;
    uint32_t length;
} sw_sequence;

typedef struct {
    const sw_isa *isa;
    unsigned width;   /* of a lane, in bytes: 1, 2 or 4 */
    uint32_t longest; /* no subject is longer */
    uint8_t *columns; /* sw_lanes_size() bytes, aligned as a vector is */
    sw_stop stop;     /* asked between the bands of a long query */
} sw_lanes;

/* How many subjects a group holds: 0 for an instruction set without vectors. */
unsigned sw_lane_count(const sw_isa *isa, unsigned width);

/* The narrowest width that leaves unrelated subjects enough room under this profile's scores. */
unsigned sw_lane_width_for(const sw_profile *profile);

/* A whole number of vectors. */
size_t sw_lanes_size(const sw_lanes *lanes);

/* Transpose at most sw_lane_count() subjects into `columns`. */
void sw_lanes_fill(const sw_lanes *lanes, const sw_sequence *subjects, size_t count);

/* scores[q][lane] becomes that pair's exact score, or with `bound` a number that is never below it.
 * Either may be SW_SATURATED instead, but an exact score of width 4 never is. Neighbouring
 * queries that share a table are scanned faster. */
SW_MUST_USE sw_status sw_lanes_scan(const sw_lanes *lanes, bool bound,
                                    const sw_profile *const *profiles, size_t count,
                                    sw_scratch *scratch, int32_t (*scores)[SW_MAX_LANES],
                                    sw_error *err);

static inline size_t sw_lanes_legs(const sw_lanes *lanes)
{
    return (lanes->longest + (size_t)SW_LEG - 1) / SW_LEG;
}

/* The bound in lanes of width 1, which also tells where it was high. legs[q * sw_lanes_legs() +
 * leg][lane] is never below the score of an alignment that ends in that leg, unless the alignment
 * also touches a leg that has saturated, or the one after that. A leg has if it is above INT8_MAX
 * less the profile's highest score. */
SW_MUST_USE sw_status sw_lanes_bound_legs(const sw_lanes *lanes, const sw_profile *const *profiles,
                                          size_t count, sw_scratch *scratch,
                                          int32_t (*scores)[SW_MAX_LANES],
                                          uint8_t (*legs)[SW_MAX_LANES], sw_error *err);

/* sw_lanes_scan() with the sides changed over: one query in each lane of width 1, the longest first
 * and all with the same gap costs. It sets scores[subject][lane]. */
SW_MUST_USE sw_status sw_lanes_scan_turned(const sw_isa *isa, bool bound,
                                           const sw_profile *profiles, size_t count,
                                           const sw_sequence *subjects, size_t subject_count,
                                           sw_scratch *scratch, int32_t (*scores)[SW_MAX_LANES],
                                           sw_error *err);

#endif
