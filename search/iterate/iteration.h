/* What a query has in a search with profiles: its round, its profile, and settings of its own. */
#ifndef SW_SEARCH_ITERATE_ITERATION_H
#define SW_SEARCH_ITERATE_ITERATION_H

#include "search/align/align.h"
#include "search/score/pssm/pssm.h"

typedef enum {
    SW_GATHERING, /* its scan finds the hits for the next profile, whatever is to be reported */
    SW_REPORTING, /* its scan finds the hits to report */
    SW_FINISHED,
} sw_phase;

typedef struct sw_iteration {
    sw_settings settings;
    const sw_settings *shared; /* the search's */
    sw_pssm *pssm;             /* NULL for a round with the matrix */
    sw_pssm *saved;            /* what is given out, where that is not `pssm` */
    sw_buffer included;        /* the rising positions of all subjects that have joined a profile */
    uint32_t round;
    sw_phase phase;
    bool converged;
    bool interim;   /* it stands for one round of a query that goes on */
    sw_query *echo; /* such a query, for the round that this one has just left */
    uint64_t place; /* in the input, from 1, once it has been scanned */
} sw_iteration;

/* Give a new query its course, which takes `pssm` over, after a failure too. It may be NULL. */
SW_MUST_USE sw_status sw_iteration_begin(sw_query *query, sw_pssm *pssm, sw_error *err);

/* Bring the query's job and settings in line with its course. It must be in no list. */
void sw_iteration_aim(sw_query *query);

/* After a gathering scan: go on to the next round, or to the report of this one. */
SW_MUST_USE sw_status sw_iteration_advance(const sw_aligning *aligning, sw_query *query,
                                           sw_error *err);

/* How many of the best candidates may join a profile; 0 for all. */
uint64_t sw_gather_limit(const sw_settings *settings);

/* From the candidates of a gathering scan, make the next profile. *out is NULL if no new subject
 * joins, unless it is wanted `regardless`. */
SW_MUST_USE sw_status sw_gather(const sw_aligning *aligning, const sw_query *query, bool regardless,
                                sw_pssm **out, sw_error *err);

/* The query has its next profile, and still the last round's candidates. If those fill its list,
 * their new scores give the scan a floor from its start. */
SW_MUST_USE sw_status sw_gather_floor(const sw_aligning *aligning, sw_query *query, sw_error *err);

/* The profile to give out with a finished query, which is not empty. */
SW_MUST_USE sw_status sw_iteration_profile(const sw_query *query, const sw_pssm **out,
                                           sw_error *err);

/* Takes NULL. */
void sw_iteration_free(sw_iteration *course);

#endif
