/* Exact scores of given pairs of a profile and a subject, on whichever device the engine has. */
#pragma once

#include "search/scan/engine.h"

struct sw_given_pair {
    const sw_profile *profile;
    const uint8_t *residues; /* of the subject, or NULL to have it fetched from `position` */
    uint64_t position;       /* as in sw_subjects_fetch() */
    uint32_t length;         /* of the subject, in both cases */
    int32_t least;           /* a score below this may come out too low */
    int32_t score;           /* the answer */
};

typedef SW_ARRAY(sw_given_pair) sw_given_pairs;

/* The CPU's form of an engine's `score_pairs`. */
SW_MUST_USE sw_status sw_score_pairs_on_host(const sw_engine_options *options, sw_given_pair *pairs,
                                             size_t count, sw_error *err);
