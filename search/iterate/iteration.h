/* A query in a search with profiles, wrapped in its state: its round, its profile, and cut-offs of
 * its own, since each profile has its own statistics. */
#pragma once

#include "search/iterate/inclusion.h"

typedef enum {
    SW_INCLUDING, /* its scan finds the hits for the next profile, whatever is to be reported */
    SW_REPORTING, /* its scan finds the hits to report */
    SW_FINISHED,
} sw_phase;

typedef struct sw_iteration sw_iteration;
struct sw_iteration {
    sw_query query; /* sw_query_free() frees all the rest too */
    const sw_round_rules *rules;
    const sw_cutoffs *shared; /* the search's */
    sw_cutoffs cutoffs;
    sw_pssm *pssm;         /* NULL for a round with the matrix */
    sw_pssm *saved;        /* what is given out, where that is not `pssm` */
    sw_positions included; /* all subjects that have joined a profile */
    uint32_t round;
    sw_phase phase;
    bool converged;
    bool is_snapshot;       /* it reports one round of a query that goes on */
    sw_iteration *snapshot; /* that of the round that this one has just left */
    uint64_t number;        /* in the input, from 1, once it has been scanned */
};

/* The iteration that a query is the start of. */
static inline sw_iteration *sw_iteration_of(const sw_query *query)
{
    return (sw_iteration *)query;
}

/* It takes `pssm` over, after a failure too. That may be NULL. */
SW_MUST_USE sw_status sw_iteration_new(const sw_scoring_rules *scoring, const sw_cutoffs *cutoffs,
                                       const sw_round_rules *rules, const sw_record *record,
                                       sw_pssm *pssm, sw_iteration **out, sw_error *err);

/* Go on from the state that a round file has put into a new one. */
SW_MUST_USE sw_status sw_iteration_resume(sw_iteration *iteration, const sw_isa *isa,
                                          sw_error *err);

/* After a scan for inclusion: go on to the next round, or to the report of this one. With
 * `shortcuts`, the next scan may get a floor. */
SW_MUST_USE sw_status sw_iteration_advance(sw_iteration *iteration, const sw_aligning *aligning,
                                           bool shortcuts, sw_error *err);

/* The profile to give out with a finished query, which is not empty. */
SW_MUST_USE sw_status sw_iteration_profile(sw_iteration *iteration, const sw_pssm **out,
                                           sw_error *err);
