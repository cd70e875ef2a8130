/* How queries enter a search with profiles: bare, with a profile from an alignment or a PSSM, or as
 * an earlier round left them. */
#ifndef SW_SEARCH_ITERATE_RESUME_H
#define SW_SEARCH_ITERATE_RESUME_H

#include "search/query_queue.h"
#include "search/score/pssm/start.h"
#include "search/shards/round_file.h"

typedef struct sw_entrance {
    const sw_isa *isa;
    bool read; /* the queries are alignments or PSSMs, for sw_entrance_read() */
    sw_round_reader earlier;
} sw_entrance;

/* Give a new query its course. That takes `pssm` over, after a failure too. It may be NULL. */
SW_MUST_USE sw_status sw_entrance_admit(sw_entrance *entrance, sw_query *query, sw_pssm *pssm,
                                        sw_error *err);

/* Add a query for each profile in the intake's file. */
SW_MUST_USE sw_status sw_entrance_read(sw_query_queue *intake, sw_error *err);

#endif
