#include "search/tracer.h"

#include <stdlib.h>

static void discard(sw_tracer *tracer)
{
    sw_corpus_cursor_free(tracer->cursor);
    sw_aligner_free(tracer->aligner);
    free(tracer);
}

/* The one that this thread had last is still in its cache. */
static sw_tracer *take_idle(sw_tracers *tracers)
{
    pthread_mutex_lock(&tracers->lock);
    sw_tracer **link = &tracers->idle;
    while (*link && (*link)->next && !pthread_equal((*link)->last_user, pthread_self()))
        link = &(*link)->next;
    sw_tracer *tracer = *link;
    if (tracer)
        *link = tracer->next;
    pthread_mutex_unlock(&tracers->lock);
    return tracer;
}

sw_status sw_tracer_borrow(sw_tracers *tracers, sw_tracer **out, sw_error *err)
{
    if ((*out = take_idle(tracers)))
        return SW_OK;
    sw_tracer *tracer = calloc(1, sizeof *tracer);
    if (!tracer)
        return sw_out_of_memory(err);
    sw_status status = sw_corpus_cursor_new(tracers->corpus, &tracer->cursor, err);
    if (status == SW_OK)
        status = sw_aligner_new(tracers->isa, &tracer->aligner, err);
    if (status == SW_OK)
        *out = tracer;
    else
        discard(tracer);
    return status;
}

void sw_tracer_return(sw_tracers *tracers, sw_tracer *tracer)
{
    tracer->last_user = pthread_self();
    pthread_mutex_lock(&tracers->lock);
    tracer->next = tracers->idle;
    tracers->idle = tracer;
    pthread_mutex_unlock(&tracers->lock);
}

void sw_tracer_aim(sw_tracer *tracer, const sw_query_job *job)
{
    if (tracer->serial != job->serial)
        sw_aligner_set_query(tracer->aligner, &job->profile);
    tracer->serial = job->serial;
}

void sw_tracers_free(sw_tracers *tracers)
{
    for (sw_tracer *tracer; (tracer = tracers->idle); discard(tracer))
        tracers->idle = tracer->next;
    pthread_mutex_destroy(&tracers->lock);
}
