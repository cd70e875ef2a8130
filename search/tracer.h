/* What a thread needs to fetch and align subjects. A searcher keeps them, and lends them out. */
#ifndef SW_SEARCH_TRACER_H
#define SW_SEARCH_TRACER_H

#include <pthread.h>

#include "kernels/aligner.h"
#include "search/corpus.h"
#include "search/query.h"

typedef struct sw_tracer sw_tracer;
struct sw_tracer {
    sw_corpus_cursor *cursor;
    sw_aligner *aligner;
    uint64_t serial; /* of the job whose profile the aligner has */
    pthread_t last_user;
    sw_tracer *next;
};

/* Start from {corpus, isa, PTHREAD_MUTEX_INITIALIZER}. */
typedef struct {
    const sw_corpus *corpus;
    const sw_isa *isa;
    pthread_mutex_t lock;
    sw_tracer *idle;
} sw_tracers;

SW_MUST_USE sw_status sw_tracer_borrow(sw_tracers *tracers, sw_tracer **out, sw_error *err);
void sw_tracer_return(sw_tracers *tracers, sw_tracer *tracer);

/* Have the aligner use this job's profile. */
void sw_tracer_aim(sw_tracer *tracer, const sw_query_job *job);

void sw_tracers_free(sw_tracers *tracers);

#endif
