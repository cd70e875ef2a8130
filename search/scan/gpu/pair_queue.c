/* Chooses the pairs that the cards get, and deals them out in launches. */
#include "search/scan/gpu/pair_queue.h"

#include "search/scan/costs.h"

/* A pair of which all alignments are wanted is given up after so many sweeps, or cells in all. */
enum { MOST_SWEEPS = 64, MOST_SWEPT_CELLS = 1 << 27, CELL_CLASSES = 65 };

typedef struct {
    sw_pair_queue *queue;
    sw_trace_request request; /* without paths for scores alone */
    uint64_t most_cells;      /* serial ones, of a pair for the cards */
    size_t next;              /* the first pair that has not been dealt */
    sw_given_pairs for_host;
    SW_ARRAY(size_t) host_indexes;
} dealing;

static uint64_t cells_of(const sw_given_pair *pair)
{
    return (uint64_t)pair->profile->length * pair->length;
}

/* A launch lasts as long as one warp takes over its largest pair. So the host gets the largest, for
 * as long as it would be done with them sooner. Of a few pairs, that is all. */
static uint64_t most_cells_for_cards(const sw_pair_queue *queue, const sw_given_pair *pairs,
                                     size_t count)
{
    if (sw_pairs_all_go_to_cards())
        return UINT64_MAX;
    double cells[CELL_CLASSES] = {0}, on_host = 0; /* by the bits of the serial ones */
    for (size_t i = 0; i < count; i++)
        cells[64 - __builtin_clzll(sw_pair_serial_cells(&pairs[i], queue->queue) | 1)] +=
            (double)cells_of(&pairs[i]);
    for (int bits = CELL_CLASSES - 1; bits > 0; bits--) {
        const uint64_t most = UINT64_MAX >> (64 - bits);
        on_host += cells[bits] / (SW_COST_CPU_PAIR_RATE * queue->options->threads);
        if (on_host > SW_COST_GPU_PAIRS_SECONDS + (double)most / SW_COST_GPU_WARP_RATE)
            return most;
    }
    return 0;
}

static uint32_t sweeps_for(const sw_trace_request *request, size_t index)
{
    if (!request->paths || !request->paths[index].wants_all)
        return request->paths != NULL;
    const uint64_t affordable = MOST_SWEPT_CELLS / (cells_of(&request->pairs[index]) + 1);
    return (uint32_t)SW_MAX(SW_MIN(affordable, MOST_SWEEPS), 2);
}

static sw_status fill(dealing *self, sw_pair_launch *launch, sw_error *err)
{
    const sw_trace_request *request = &self->request;
    SW_TRY(sw_pair_launch_clear(launch, request->count - self->next, err));
    for (; self->next < request->count; self->next++) {
        const sw_given_pair *pair = &request->pairs[self->next];
        const uint32_t sweeps = sweeps_for(request, self->next);
        if (sw_pair_serial_cells(pair, launch->queue) <= self->most_cells &&
            sw_pair_launch_suits(launch, pair, sweeps)) {
            if (!sw_pair_launch_has_room(launch, pair))
                break;
            SW_TRY(sw_pair_launch_add(launch, pair, self->next, sweeps, err));
        } else if (!request->paths) {
            SW_TRY(sw_array_push(&self->for_host, err, *pair));
            SW_TRY(sw_array_push(&self->host_indexes, err, self->next));
        }
    }
    return SW_OK;
}

static sw_status score_on_host(dealing *self, sw_error *err)
{
    SW_TRY(sw_score_pairs_on_host(self->queue->options, self->for_host.items, self->for_host.count,
                                  err));
    for (size_t i = 0; i < self->for_host.count; i++)
        self->request.pairs[self->host_indexes.items[i]].score = self->for_host.items[i].score;
    self->for_host.count = self->host_indexes.count = 0;
    return SW_OK;
}

/* Give each card a launch, and meanwhile do the host's part. What was started is always awaited. */
static sw_status deal_once(dealing *self, sw_error *err)
{
    sw_pair_queue *queue = self->queue;
    const sw_trace_request *request = &self->request;
    const size_t first = queue->next_card, cards = queue->launches.count;
    sw_status status = sw_stop_check(request->stop, err);
    size_t started = 0;
    while (status == SW_OK && started < cards && self->next < request->count) {
        sw_pair_launch *launch = &queue->launches.items[(first + started) % cards];
        status = fill(self, launch, err);
        if (status == SW_OK && launch->listed.count > 0) {
            status = sw_pair_launch_start(launch, queue->options, err);
            started += status == SW_OK;
        }
    }
    queue->next_card = first + started;
    if (status == SW_OK)
        status = score_on_host(self, err);
    for (size_t i = 0; i < started; i++) {
        sw_error later = {0};
        const sw_status collected =
            sw_pair_launch_collect(&queue->launches.items[(first + i) % cards], request->pairs,
                                   request->paths, request->words, status == SW_OK ? err : &later);
        status = status == SW_OK ? collected : status;
        sw_error_clear(&later);
    }
    return status;
}

static sw_status deal(sw_pair_queue *queue, const sw_trace_request *request, sw_error *err)
{
    dealing self = {queue, *request,
                    .most_cells = most_cells_for_cards(queue, request->pairs, request->count)};
    if (self.most_cells == 0)
        return request->paths
                   ? SW_OK
                   : sw_score_pairs_on_host(queue->options, request->pairs, request->count, err);
    sw_status status = SW_OK;
    pthread_mutex_lock(&queue->lock);
    while (status == SW_OK && self.next < request->count)
        status = deal_once(&self, err);
    pthread_mutex_unlock(&queue->lock);
    sw_array_free(&self.for_host);
    sw_array_free(&self.host_indexes);
    return status;
}

sw_status sw_pair_queue_add_card(sw_pair_queue *queue, sw_card *card, sw_error *err)
{
    return sw_array_push(&queue->launches, err,
                         ((sw_pair_launch){.card = card, .queue = queue->queue}));
}

sw_status sw_pair_queue_score(sw_pair_queue *queue, sw_given_pair *pairs, size_t count,
                              sw_error *err)
{
    return deal(queue, &(sw_trace_request){pairs, count, .stop = sw_engine_stop(queue->options)},
                err);
}

sw_status sw_pair_queue_trace(sw_pair_queue *queue, const sw_trace_request *request, sw_error *err)
{
    return deal(queue, request, err);
}

void sw_pair_queue_free(sw_pair_queue *queue)
{
    for (size_t i = 0; i < queue->launches.count; i++)
        sw_pair_launch_free(&queue->launches.items[i]);
    sw_array_free(&queue->launches);
    pthread_mutex_destroy(&queue->lock);
}
