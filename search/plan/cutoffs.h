/* The cut-offs of a search: which subjects are hits, how many are listed, and in what order. */
#pragma once

#include "search/plan/modes.h"

/* A floor that follows the best score: `share` of it, plus `offset`. {0} is none. */
typedef struct {
    double share, offset;
} sw_top_rule;

int32_t sw_top_floor(const sw_top_rule *rule, int32_t best);

/* Which scores a hit list keeps. {0} keeps every score, zeros included. */
typedef struct {
    int32_t min_score;
    const sw_statistics *statistics; /* NULL for no E-value cut-off; it must outlive the list */
    double max_evalue;
    uint64_t max_hits;             /* 0 for no limit */
    bool keep_ties;                /* go past the limit for those that score as the last one does */
    bool input_order;              /* list by position alone, not by score first */
    sw_top_rule top;               /* not with a limit */
    struct sw_known_floors *known; /* NULL, or for these statistics and this cut-off alone */
} sw_hit_rules;

/* How alignments are split, and what each part must hold. */
typedef struct {
    int32_t max_drop;   /* as a score; INT32_MAX never splits */
    uint64_t word_size; /* 0 for any */
    bool masks_cost;    /* in the mask test, each masked stretch counts as one mismatch more */
} sw_part_rules;

/* It points into itself, so it must not move. */
typedef struct {
    const sw_search_options *options; /* for the filters of alignments; their texts are gone */
    uint64_t max_hits;                /* 0 for no limit */
    uint64_t hits_sought;             /* one more if that is the default, to see whether it cut */
    uint64_t max_hsps; /* how many of a pair's whole alignments can matter; 0 for all */
    bool keep_ties, all_scores;
    bool in_parts; /* alignments are split, or must pass the mask test or the word test */
    bool max_drop_given;
    bool masks;       /* some letters of the query may be masked */
    bool filtered;    /* a filter looks at the alignments, so scores alone cannot choose the hits */
    bool by_evalue;   /* the chosen hits are listed so */
    bool later_first; /* ties are broken as in BLAST */
    bool past_limit;  /* the LCA needs hits that `max_hits` leaves out */

    /* The rest is set with the statistics. */
    const sw_statistics *statistics; /* NULL if the scoring system has none */
    sw_hit_rules scan;               /* for the list of each job */
    sw_top_rule top;                 /* for a query's alignments */
    sw_top_rule lca;                 /* for the hits whose LCA is taken */
    sw_part_rules parts;
    uint64_t proof_size; /* how many hits that pass the filters prove a floor; 0 if none do */
    bool selects;        /* candidates and hits do not go one for one, or in one order */
    sw_statistics own_statistics, segment_statistics;
} sw_cutoffs;

/* Fill in the defaults of `options`, which must outlive the cut-offs. */
SW_MUST_USE sw_status sw_cutoffs_choose(sw_search_options *options, sw_cutoffs *out, sw_error *err);

/* Turn E-values and bits into rules about scores. `statistics` is copied, and may be NULL. */
void sw_cutoffs_set_statistics(sw_cutoffs *cutoffs, const sw_statistics *statistics);

/* Then, for DNA. A job's list holds segments of frames, and a frame has up to `most_segments`. The
 * kernels' scores are `scale` times the user's, or for 0 the same. */
void sw_cutoffs_adapt_to_dna(sw_cutoffs *cutoffs, const sw_mode *mode, int32_t scale,
                             uint32_t most_segments);

/* Whether a hit lists alignments that score below the last hit's best. */
static inline bool sw_cutoffs_need_weak_alignments(const sw_cutoffs *cutoffs)
{
    return cutoffs->options->max_hsps != 1 && cutoffs->options->top < 0;
}

/* Whether the score passes for a pair of these lengths. */
bool sw_cutoffs_pass(const sw_cutoffs *cutoffs, int32_t score, uint32_t query_length,
                     uint32_t subject_length);

/* The lowest score that passes for a pair of these lengths, given one that does, and a guess
 * or 0. */
int32_t sw_cutoffs_least_score(const sw_cutoffs *cutoffs, uint32_t query_length,
                               uint32_t subject_length, int32_t passing, int32_t guess);
