/* Extensions from words, one in each lane of a vector: how much an alignment of bases can gain from
 * a given cell on, in one direction, without ever falling below a fixed level. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "kernels/profile.h"

enum {
    SW_EXTENSION_REACH = 512, /* so many letters from each start must be readable */
    SW_EXTENSION_TOP = 224,   /* the most for `depth` and `most` together */
    SW_UNBOUNDED = UINT8_MAX,
};

/* Scores that are no lower than the true ones, each up to INT8_MAX. Two letters match if their sets
 * of bases meet. */
typedef struct {
    uint8_t sets[SW_SCORE_ROW_SIZE]; /* of each residue code; higher bits of a letter are ignored */
    uint8_t match, mismatch;         /* a reward and a cost */
    uint8_t gap_first, gap_extend; /* the costs of a gap's first letter, and of each further one */
    uint8_t depth;                 /* the level lies so far below the start */
    uint8_t most;                  /* a higher gain is not followed up */
} sw_extension_rules;

typedef struct {
    const sw_extension_rules *rules;
    const uint8_t *const *queries, *const *subjects; /* a start for each byte of a vector */
    bool backward;                                   /* read the letters before the starts */
    /* For each lane: no less than its highest gain. SW_UNBOUNDED if that may be over `most`, or lie
     * out of reach. */
    uint8_t *gains;
} sw_extension_task;
