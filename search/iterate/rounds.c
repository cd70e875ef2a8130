#include "search/iterate/rounds.h"

#include <string.h>

static sw_status advance_one(void *context, size_t index, unsigned worker, sw_error *err)
{
    (void)worker;
    const sw_rounds *self = context;
    return sw_iteration_advance(self->batch.items[index], self->aligning, self->shortcuts, err);
}

static sw_status advance_all(void *context, sw_error *err)
{
    sw_rounds *self = context;
    sw_pool *pool = self->aligning->tracers->pool;
    return sw_pool_for(pool, sw_pool_threads(pool), self->batch.count, advance_one, self, err);
}

static void finish(sw_rounds *self, sw_iteration *iteration)
{
    sw_query *query = &iteration->query;
    const sw_round_rules *rules = iteration->rules;
    sw_output_slot *slot = &self->slots.items[iteration->number - 1 - self->left];
    if (rules->hands_on && !rules->is_shard)
        query->candidate_count = 0;
    sw_query_list_push(&slot->finished, query);
    slot->complete = !iteration->is_snapshot;
    if (slot->complete && rules->only_round == 0)
        *self->rows_done += (double)query->rows * (rules->iterations - iteration->round);
}

static void route(sw_rounds *self, sw_iteration *iteration, sw_query_list *again)
{
    sw_query *query = &iteration->query;
    if (iteration->phase == SW_FINISHED || iteration->rules->hands_on) {
        finish(self, iteration);
        return;
    }
    if (iteration->is_snapshot || query->jobs->hits)
        *self->rows_done -= (double)query->rows; /* the same round once more */
    sw_query_list_push(again, query);
}

/* Wait for the batch, and send each of its queries on. */
static sw_status finish_batch(sw_rounds *self, sw_query_list *again, sw_error *err)
{
    SW_TRY(sw_thread_join(&self->building, err));
    for (size_t i = 0; i < self->batch.count; i++) {
        sw_iteration *each = self->batch.items[i];
        sw_tell(self->observer, SW_DETAIL, "%.*s: %s %u, with %zu subjects included",
                (int)each->query.record.id_length, each->query.record.header,
                each->converged ? "converged in round" : "round", each->round,
                each->included.count);
        if (each->snapshot)
            route(self, each->snapshot, again);
        each->snapshot = NULL;
        route(self, each, again);
    }
    self->batch.count = 0;
    return SW_OK;
}

static sw_status take_group(sw_rounds *self, sw_query_list *group, sw_error *err)
{
    SW_TRY(sw_array_reserve(&self->slots, group->count, err));
    SW_TRY(sw_array_reserve(&self->batch, group->count, err));
    while (group->first) {
        sw_iteration *iteration = sw_iteration_of(sw_query_list_pop(group));
        if (iteration->number == 0) {
            self->slots.items[self->slots.count++] = (sw_output_slot){0};
            iteration->number = self->left + self->slots.count;
        }
        if (iteration->phase == SW_INCLUDING && !iteration->rules->is_shard)
            self->batch.items[self->batch.count++] = iteration;
        else
            finish(self, iteration);
    }
    return SW_OK;
}

/* Give out the queries before the first that is not complete, and that one's snapshots. */
static void release(sw_rounds *self, sw_query_list *out)
{
    sw_output_slot *slots = self->slots.items;
    size_t count = 0;
    for (; count < self->slots.count; count++) {
        sw_query_list_move(out, &slots[count].finished);
        if (!slots[count].complete)
            break;
    }
    self->left += count;
    self->slots.count -= count;
    memmove(slots, slots + count, self->slots.count * sizeof *slots);
}

sw_status sw_rounds_pass(sw_rounds *rounds, sw_query_list *group, bool overlaps, bool more_wait,
                         sw_query_list *again, sw_error *err)
{
    SW_TRY(finish_batch(rounds, again, err));
    SW_TRY(take_group(rounds, group, err));
    if (rounds->batch.count > 0 && overlaps && (more_wait || again->first)) {
        SW_TRY(sw_thread_start(&rounds->building, advance_all, rounds, err));
    } else {
        SW_TRY(advance_all(rounds, err));
        SW_TRY(finish_batch(rounds, again, err));
    }
    release(rounds, group);
    return SW_OK;
}

void sw_rounds_free(sw_rounds *rounds)
{
    sw_error unwanted = {0};
    if (sw_thread_join(&rounds->building, &unwanted) != SW_OK)
        sw_error_clear(&unwanted);
    for (size_t i = 0; i < rounds->batch.count; i++)
        sw_query_free(&rounds->batch.items[i]->query);
    for (size_t i = 0; i < rounds->slots.count; i++)
        sw_query_list_free(&rounds->slots.items[i].finished);
    sw_array_free(&rounds->batch);
    sw_array_free(&rounds->slots);
}
