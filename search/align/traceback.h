/* What a thread needs to fetch and align subjects. A searcher keeps them, and lends them out. */
#ifndef SW_SEARCH_ALIGN_TRACEBACK_H
#define SW_SEARCH_ALIGN_TRACEBACK_H

#include <pthread.h>
#include <stdatomic.h>

#include "format/db_set.h"
#include "kernels/aligner.h"
#include "search/query/query.h"
#include "search/subjects/locator.h"

typedef struct {
    int32_t best;  /* the pair's score, or 0 if it is not known and may be below `least` */
    int32_t least; /* for further alignments */
    uint64_t most; /* 0 for no limit */
} sw_paths_wanted;

typedef struct {
    sw_path path;
    int32_t score;
} sw_scored_path;

typedef struct sw_tracer sw_tracer;
struct sw_tracer {
    sw_db_set_cursor *cursor;
    sw_aligner *aligner;
    uint64_t serial; /* of the job whose profile the aligner has */
    /* The last pair, while `subject` is not empty. */
    sw_paths_wanted wanted;
    sw_buffer subject, paths, steps;
    sw_buffer passed; /* for the borrower */
    sw_locator locator;
    pthread_t last_user;
    sw_tracer *next;
};

/* Start from {databases, isa, PTHREAD_MUTEX_INITIALIZER}. */
typedef struct {
    const sw_db_set *databases;
    const sw_isa *isa;
    pthread_mutex_t lock;
    sw_tracer *idle;
} sw_tracers;

/* Its work on a large pair ends with SW_ESTOPPED once `cancelled` is set, which may be NULL. */
SW_MUST_USE sw_status sw_tracer_borrow(sw_tracers *tracers, const atomic_bool *cancelled,
                                       sw_tracer **out, sw_error *err);
void sw_tracer_return(sw_tracers *tracers, sw_tracer *tracer);

/* Give the tracer's aligner the job's profile, unless it has it. */
void sw_tracer_use(sw_tracer *tracer, const sw_query_job *job);

/* A pair's alignments, best first, which are valid until the next call. A subject with the same
 * residues as the one before is not traced again. */
SW_MUST_USE sw_status sw_tracer_paths(sw_tracer *tracer, const sw_query_job *job,
                                      const sw_record *subject, sw_paths_wanted wanted,
                                      const sw_scored_path **paths, size_t *count, sw_error *err);

void sw_tracers_free(sw_tracers *tracers);

#endif
