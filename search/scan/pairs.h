/* Exact scores and alignments of given pairs of a profile and a subject, on whichever device the
 * engine has. */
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

typedef SW_ARRAY(uint32_t) sw_path_words;

#define SW_NOT_TRACED SIZE_MAX

typedef struct {
    bool wants_all;    /* alignments from the pair's `least` on, not only the best */
    size_t first_word; /* set it to SW_NOT_TRACED; it stays so if the pair is left to the host */
} sw_pair_paths;

/* The alignments are those of kernels/reference.c, in the short form of kernels/path.h. Those that
 * lie within an earlier one may be among them. Subjects must be given as residues. */
struct sw_trace_request {
    sw_given_pair *pairs;
    size_t count;
    sw_pair_paths *paths; /* one for each pair */
    sw_path_words *words; /* is added to */
    sw_stop stop;
};

/* Whether the environment asks that cards get even the pairs that the host would finish sooner, in
 * order to test and time them. */
bool sw_pairs_all_go_to_cards(void);

/* The CPU's form of an engine's `score_pairs`. */
SW_MUST_USE sw_status sw_score_pairs_on_host(const sw_engine_options *options, sw_given_pair *pairs,
                                             size_t count, sw_error *err);
