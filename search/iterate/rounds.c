#include "search/iterate/rounds.h"

#include <stdlib.h>
#include <string.h>

#include "search/iterate/resume.h"
#include "search/score/pssm/pssm_files.h"

/* A query's place in the output. */
typedef struct {
    sw_query_list finished; /* its echoes, and at last itself */
    bool complete;
} place;

struct sw_rounds {
    sw_scanner *scanner;
    sw_query_queue *intake;
    sw_entrance entrance;

    sw_buffer places; /* of the queries that were scanned and have not left */
    uint64_t left;    /* how many have */
    sw_task building;
    sw_buffer batch; /* the queries that it works on */

    sw_pssm_files files;
    bool gives_profiles;
    sw_result_profile profile; /* of the last result */
};

sw_status sw_rounds_open(sw_scanner *scanner, sw_query_queue *intake, sw_buffer *part,
                         sw_rounds **out, sw_error *err)
{
    const sw_settings *settings = scanner->settings;
    const sw_search_options *options = &settings->options;
    sw_rounds *self = *out = malloc(sizeof *self);
    if (!self)
        return sw_out_of_memory(err);
    const bool reports = options->shards == 0 && !sw_settings_hand_on(settings);
    *self = (sw_rounds){
        .scanner = scanner,
        .intake = intake,
        .entrance.isa = scanner->searcher->tracers.isa,
        .entrance.read = options->query_msa || options->in_pssm,
        .gives_profiles =
            reports && (options->with_profile || options->out_pssm || options->out_ascii_pssm),
    };
    intake->entrance = &self->entrance;
    if (options->round_file)
        SW_TRY(sw_round_reader_open(&self->entrance.earlier, settings, scanner->view, err));
    if (reports)
        return sw_pssm_files_open(&self->files, options, err);
    return options->shards > 0 ? SW_OK : sw_round_file_begin(settings, scanner->view, part, err);
}

static sw_query **batch_of(const sw_rounds *self, size_t *count)
{
    *count = self->batch.size / sizeof(sw_query *);
    return (sw_query **)self->batch.data;
}

static sw_status advance_one(void *context, size_t index, unsigned worker, sw_error *err)
{
    (void)worker;
    const sw_rounds *self = context;
    const sw_scanner *scanner = self->scanner;
    const sw_aligning aligning = {scanner->searcher, scanner->settings, scanner->cancelled};
    return sw_iteration_advance(&aligning, ((sw_query **)self->batch.data)[index], err);
}

static sw_status advance_all(void *context, sw_error *err)
{
    sw_rounds *self = context;
    sw_pool *pool = self->scanner->searcher->pool;
    return sw_pool_for(pool, sw_pool_threads(pool), self->batch.size / sizeof(sw_query *),
                       advance_one, self, err);
}

static void finish(sw_rounds *self, sw_query *query)
{
    const sw_iteration *course = query->course;
    const sw_settings *settings = course->shared;
    place *own = (place *)self->places.data + (course->place - 1 - self->left);
    if (sw_settings_hand_on(settings) && settings->options.shards == 0)
        query->candidate_count = 0;
    sw_query_list_push(&own->finished, query);
    own->complete = !course->interim;
    /* The progress counts on every round. */
    if (own->complete && settings->options.round == 0)
        self->scanner->rows_done +=
            (double)query->rows * (double)(settings->options.iterations - course->round);
}

static void route(sw_rounds *self, sw_query *query, sw_query_list *again)
{
    const sw_iteration *course = query->course;
    if (course->phase == SW_FINISHED || sw_settings_hand_on(course->shared)) {
        finish(self, query);
        return;
    }
    if (course->interim || query->jobs->hits)
        self->scanner->rows_done -= (double)query->rows; /* the same round once more */
    sw_query_list_push(again, query);
}

static void tell_of(const sw_query *query)
{
    const sw_iteration *course = query->course;
    sw_tell(course->shared->observer, SW_DETAIL, "%.*s: %s %u, with %zu subjects included",
            (int)query->record.id_length, query->record.header,
            course->converged ? "converged in round" : "round", course->round,
            course->included.size / sizeof(uint64_t));
}

/* Wait for the batch, and send each of its queries on. */
static sw_status settle(sw_rounds *self, sw_error *err)
{
    SW_TRY(sw_task_wait(&self->building, err));
    sw_query_list again = {0};
    size_t count;
    for (sw_query **query = batch_of(self, &count); count > 0; count--, query++) {
        sw_iteration *course = (*query)->course;
        tell_of(*query);
        if (course->echo)
            route(self, course->echo, &again);
        course->echo = NULL;
        route(self, *query, &again);
    }
    self->batch.size = 0;
    sw_query_queue_put_back(self->intake, &again);
    return SW_OK;
}

static sw_status take_group(sw_rounds *self, sw_query_list *group, sw_error *err)
{
    SW_TRY(sw_buffer_reserve(&self->places, group->count * sizeof(place), err));
    SW_TRY(sw_buffer_reserve(&self->batch, group->count * sizeof(sw_query *), err));
    for (sw_query *query; (query = sw_query_list_pop(group));) {
        sw_iteration *course = query->course;
        if (course->place == 0) {
            SW_TRY(sw_buffer_append(&self->places, &(place){0}, sizeof(place), err));
            course->place = self->left + self->places.size / sizeof(place);
        }
        if (course->phase == SW_GATHERING && course->shared->options.shards == 0)
            SW_TRY(sw_buffer_append(&self->batch, &query, sizeof(sw_query *), err));
        else
            finish(self, query);
    }
    return SW_OK;
}

static void release(sw_rounds *self, sw_query_list *out)
{
    place *places = (place *)self->places.data;
    size_t count = 0;
    for (; count < self->places.size / sizeof *places; count++) {
        sw_query_list_move(out, &places[count].finished);
        if (!places[count].complete)
            break;
    }
    self->left += count;
    self->places.size -= count * sizeof *places;
    memmove(places, places + count, self->places.size);
}

sw_status sw_rounds_pass(sw_rounds *rounds, sw_query_list *group, sw_error *err)
{
    SW_TRY(settle(rounds, err));
    SW_TRY(take_group(rounds, group, err));
    if (rounds->batch.size > 0 && rounds->scanner->on_gpu &&
        sw_query_queue_has_any(rounds->intake)) {
        SW_TRY(sw_task_start(&rounds->building, advance_all, rounds, err));
    } else {
        SW_TRY(advance_all(rounds, err));
        SW_TRY(settle(rounds, err));
    }
    release(rounds, group);
    return SW_OK;
}

sw_status sw_rounds_deliver(sw_rounds *rounds, const sw_query *query, bool ends_query,
                            sw_result *result, sw_buffer *part, sw_error *err)
{
    const sw_iteration *course = query->course;
    const sw_settings *settings = course->shared;
    result->lambda = course->settings.statistics->gapped->lambda;
    result->k = course->settings.statistics->gapped->k;
    result->round = course->round;
    result->converged = course->converged;
    result->more_rounds = course->interim;
    if (sw_settings_hand_on(settings) && settings->options.shards == 0)
        return sw_round_file_add(query, part, err);
    if (!rounds->gives_profiles || query->record.length == 0)
        return SW_OK;
    const sw_pssm *pssm;
    SW_TRY(sw_iteration_profile(query, &pssm, err));
    rounds->profile = (sw_result_profile){pssm->length, pssm->table->against, SW_SCORE_ROW_SIZE};
    result->profile = settings->options.with_profile ? &rounds->profile : NULL;
    return ends_query && !course->interim
               ? sw_pssm_files_add(&rounds->files, pssm, settings->model, &query->record, err)
               : SW_OK;
}

sw_outputs *sw_rounds_outputs(sw_rounds *rounds)
{
    return &rounds->files.outputs;
}

void sw_rounds_close(sw_rounds *rounds)
{
    if (!rounds)
        return;
    sw_error unwanted = {0};
    if (sw_task_wait(&rounds->building, &unwanted) != SW_OK)
        sw_error_clear(&unwanted);
    size_t count;
    for (sw_query **query = batch_of(rounds, &count); count > 0; count--)
        sw_query_free(*query++);
    for (size_t i = 0; i < rounds->places.size / sizeof(place); i++)
        sw_query_list_free(&((place *)rounds->places.data)[i].finished);
    sw_buffer_free(&rounds->batch);
    sw_buffer_free(&rounds->places);
    sw_round_reader_close(&rounds->entrance.earlier);
    sw_pssm_files_close(&rounds->files);
    free(rounds);
}
