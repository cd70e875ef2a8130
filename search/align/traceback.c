#include "search/align/traceback.h"

#include <stdlib.h>
#include <string.h>

static void discard(sw_tracer *tracer)
{
    sw_db_set_cursor_free(tracer->cursor);
    sw_aligner_free(tracer->aligner);
    sw_buffer_free(&tracer->subject);
    sw_buffer_free(&tracer->paths);
    sw_buffer_free(&tracer->steps);
    sw_buffer_free(&tracer->passed);
    sw_locator_free(&tracer->locator);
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

static sw_status make(const sw_tracers *tracers, sw_tracer **out, sw_error *err)
{
    sw_tracer *tracer = calloc(1, sizeof *tracer);
    if (!tracer)
        return sw_out_of_memory(err);
    tracer->locator.isa = tracers->isa;
    sw_status status = sw_db_set_cursor_new(tracers->databases, &tracer->cursor, err);
    if (status == SW_OK)
        status = sw_aligner_new(tracers->isa, &tracer->aligner, err);
    if (status == SW_OK)
        *out = tracer;
    else
        discard(tracer);
    return status;
}

static bool is_set(const void *flag)
{
    return atomic_load((const atomic_bool *)flag);
}

sw_status sw_tracer_borrow(sw_tracers *tracers, const atomic_bool *cancelled, sw_tracer **out,
                           sw_error *err)
{
    if (!(*out = take_idle(tracers)))
        SW_TRY(make(tracers, out, err));
    const sw_stop stop = {cancelled ? is_set : NULL, cancelled};
    (*out)->locator.stop = stop;
    sw_aligner_set_stop((*out)->aligner, stop);
    return SW_OK;
}

void sw_tracer_return(sw_tracers *tracers, sw_tracer *tracer)
{
    tracer->last_user = pthread_self();
    pthread_mutex_lock(&tracers->lock);
    tracer->next = tracers->idle;
    tracers->idle = tracer;
    pthread_mutex_unlock(&tracers->lock);
}

void sw_tracer_use(sw_tracer *tracer, const sw_query_job *job)
{
    if (tracer->serial == job->serial)
        return;
    sw_aligner_set_query(tracer->aligner, &job->profile);
    tracer->serial = job->serial;
    tracer->subject.size = 0;
}

static bool is_last_pair(const sw_tracer *tracer, const sw_query_job *job, const sw_record *subject,
                         sw_paths_wanted wanted)
{
    return tracer->serial == job->serial && tracer->wanted.best == wanted.best &&
           tracer->wanted.least == wanted.least && tracer->wanted.most == wanted.most &&
           tracer->subject.size == subject->length &&
           memcmp(tracer->subject.data, subject->residues, subject->length) == 0;
}

static sw_status trace_pair(sw_tracer *tracer, const sw_record *subject, sw_error *err)
{
    const sw_paths_wanted wanted = tracer->wanted;
    sw_scored_path found = {.score = wanted.best};
    if (found.score == 0)
        SW_TRY(sw_aligner_score(tracer->aligner, subject->residues, subject->length, &found.score,
                                err));
    if (found.score < wanted.least)
        return SW_OK;
    SW_TRY(sw_aligner_trace(tracer->aligner, subject->residues, subject->length, found.score,
                            &found.path, err));
    for (uint64_t count = 1; found.score > 0; count++) {
        SW_TRY(sw_buffer_append(&tracer->paths, &found, sizeof found, err));
        SW_TRY(sw_buffer_append(&tracer->steps, found.path.steps, found.path.length, err));
        if (count == wanted.most)
            break;
        SW_TRY(sw_aligner_next(tracer->aligner, wanted.least, &found.score, &found.path, err));
    }
    sw_scored_path *paths = (sw_scored_path *)tracer->paths.data;
    for (size_t i = 0, at = 0; at < tracer->steps.size; at += paths[i++].path.length)
        paths[i].path.steps = tracer->steps.data + at;
    return sw_buffer_append(&tracer->subject, subject->residues, subject->length, err);
}

sw_status sw_tracer_paths(sw_tracer *tracer, const sw_query_job *job, const sw_record *subject,
                          sw_paths_wanted wanted, const sw_scored_path **paths, size_t *count,
                          sw_error *err)
{
    if (!is_last_pair(tracer, job, subject, wanted)) {
        sw_tracer_use(tracer, job);
        tracer->wanted = wanted;
        tracer->subject.size = tracer->paths.size = tracer->steps.size = 0;
        SW_TRY(trace_pair(tracer, subject, err));
    }
    *paths = (const sw_scored_path *)tracer->paths.data;
    *count = tracer->paths.size / sizeof **paths;
    return SW_OK;
}

void sw_tracers_free(sw_tracers *tracers)
{
    for (sw_tracer *tracer; (tracer = tracers->idle); discard(tracer))
        tracers->idle = tracer->next;
    pthread_mutex_destroy(&tracers->lock);
}
