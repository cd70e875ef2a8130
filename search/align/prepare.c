/* Turns boxes into given pairs, with each subject fetched once. */
#include "search/align/prepare.h"

#include <string.h>

#include "search/align/filters.h"
#include "search/align/hits.h"
#include "search/scan/costs.h"

enum { CELLS_A_PAIR = 1 << 14 }; /* take the host as long as starting on a pair */

size_t sw_sure_candidates(const sw_query *query, size_t count)
{
    const sw_cutoffs *cutoffs = query->cutoffs;
    if (!cutoffs->selects)
        return count;
    if (cutoffs->options->top >= 0 || cutoffs->options->culling_limit > 0)
        return 0;
    return cutoffs->hits_sought > 0 ? SW_MIN(count, cutoffs->hits_sought) : count;
}

static bool wants_all(const sw_query *query)
{
    return query->cutoffs->in_parts || sw_filters_most_traced(query->cutoffs->options) != 1;
}

/* Long sequences of DNA are cut down to boxes around their alignments. */
uint64_t sw_candidate_columns(const sw_query *query, const sw_scored *candidate)
{
    return query->scoring->mode.dna_subjects ? SW_MIN(candidate->length, 3 * query->rows)
                                             : candidate->length;
}

double sw_candidate_seconds(const sw_query *query, const sw_scored *candidate)
{
    const double columns = (double)sw_candidate_columns(query, candidate);
    double rows = query->jobs->profile.length;
    if (query->scoring->mode.dna_queries)
        rows = SW_MIN(rows, 3 * columns);
    return (CELLS_A_PAIR + rows * columns) /
           (wants_all(query) ? SW_COST_CPU_TRACE_ALL_RATE : SW_COST_CPU_TRACE_RATE);
}

/* Residues that are fetched: a whole protein, or the columns of one box in a frame of DNA. */
typedef struct {
    sw_frame frame;
    sw_range columns;
    uint8_t *residues;
} fetch;

typedef struct {
    const sw_aligning *aligning;
    sw_prepared_batch *batch;
    sw_scored_list subjects; /* one for each of the fetches */
    SW_ARRAY(fetch) fetches;
    SW_ARRAY(uint32_t) places; /* a hash table of 1 + the number of each protein's fetch */
    SW_ARRAY(sw_box *) boxes;  /* one for each of the pairs */
    SW_ARRAY(sw_profile) parts;
    sw_given_pairs pairs;
    SW_ARRAY(sw_pair_paths) paths;
} preparing;

static sw_status list_boxes(void *context, size_t index, unsigned worker, sw_error *err)
{
    (void)worker;
    const preparing *self = context;
    sw_prepared *list = &self->batch->lists.items[index];
    if (atomic_load(self->aligning->cancelled))
        return sw_stopped(err);
    return sw_list_boxes(self->aligning, list->query, list->candidates, list->count, &list->boxes,
                         err);
}

/* Nothing moves afterwards. */
static sw_status make_room(preparing *self, sw_error *err)
{
    size_t count = 0, places = 2;
    uint64_t residues = 0;
    for (size_t i = 0; i < self->batch->lists.count; i++) {
        const sw_boxes *boxes = &self->batch->lists.items[i].boxes;
        count += boxes->count;
        for (const sw_box *box = boxes->items; box < boxes->items + boxes->count; box++)
            residues +=
                box->frame.number ? box->columns.end - box->columns.start : box->frame.whole;
    }
    while (places < 2 * count)
        places *= 2;
    SW_TRY(sw_array_reserve(&self->places, places, err));
    memset(self->places.items, 0, places * sizeof *self->places.items);
    self->places.count = places;
    SW_TRY(sw_array_reserve(&self->boxes, count, err));
    SW_TRY(sw_array_reserve(&self->parts, count, err));
    SW_TRY(sw_array_reserve(&self->pairs, count, err));
    SW_TRY(sw_array_reserve(&self->paths, count, err));
    return sw_buffer_reserve(&self->batch->residues, SW_MIN(residues, SW_PREPARED_RESIDUES), err);
}

/* Where the number of this protein's fetch is, or would be. */
static uint32_t *place_of(const preparing *self, uint64_t position)
{
    const size_t mask = self->places.count - 1;
    uint32_t *places = self->places.items;
    size_t at = position * UINT64_C(0x9E3779B97F4A7C15) >> 32 & mask;
    while (places[at] && self->subjects.items[places[at] - 1].position != position)
        at = (at + 1) & mask;
    return &places[at];
}

/* Tell the box where its residues will be, unless there is no room for them. */
static sw_status place_residues(preparing *self, const sw_scored *subject, sw_box *box,
                                sw_error *err)
{
    const bool is_protein = box->frame.number == 0;
    uint32_t unshared = 0, *number = is_protein ? place_of(self, subject->position) : &unshared;
    if (*number == 0) {
        sw_buffer *residues = &self->batch->residues;
        const sw_range columns = is_protein ? (sw_range){0, subject->length} : box->columns;
        if (residues->size + (columns.end - columns.start) > SW_PREPARED_RESIDUES)
            return SW_OK;
        SW_TRY(sw_array_push(&self->subjects, err, *subject));
        SW_TRY(sw_array_push(&self->fetches, err,
                             (fetch){box->frame, columns, residues->data + residues->size}));
        residues->size += columns.end - columns.start;
        *number = (uint32_t)self->fetches.count;
    }
    const fetch *own = &self->fetches.items[*number - 1];
    box->residues = own->residues + (box->columns.start - own->columns.start);
    return SW_OK;
}

static const sw_profile *profile_of(preparing *self, const sw_box *box)
{
    const sw_profile *whole = &box->job->profile;
    const uint32_t rows = box->rows.end - box->rows.start;
    if (rows == whole->length)
        return whole;
    self->parts.items[self->parts.count] = sw_profile_part(whole, box->rows.start, rows);
    return &self->parts.items[self->parts.count++];
}

/* The host has quicker ways for boxes that a scan by words has found. */
static sw_status list_pairs(preparing *self, sw_prepared *list, sw_error *err)
{
    const bool all = wants_all(list->query);
    for (size_t i = 0; i < list->boxes.count; i++) {
        sw_box *box = &list->boxes.items[i];
        if (box->is_alignment || box->anchor_count > 0)
            continue;
        SW_TRY(place_residues(self, &list->candidates[box->subject], box, err));
        if (!box->residues)
            continue;
        self->boxes.items[self->boxes.count++] = box;
        self->paths.items[self->paths.count++] = (sw_pair_paths){all, SW_NOT_TRACED};
        self->pairs.items[self->pairs.count++] =
            (sw_given_pair){.profile = profile_of(self, box),
                            .residues = box->residues,
                            .length = box->columns.end - box->columns.start,
                            .least = box->least};
    }
    return SW_OK;
}

static sw_status fetch_residues(void *context, size_t index, sw_tracer *tracer, sw_error *err)
{
    const fetch *own = &((const preparing *)context)->fetches.items[index];
    sw_sequence found;
    SW_TRY(sw_tracer_fetch(tracer, own->frame, own->columns, &found, err));
    memcpy(own->residues, found.residues, found.length);
    return SW_OK;
}

static sw_status prepare(preparing *self, sw_device *device, sw_error *err)
{
    sw_prepared_batch *batch = self->batch;
    sw_pool *pool = self->aligning->tracers->pool;
    SW_TRY(sw_pool_for(pool, sw_pool_threads(pool), batch->lists.count, list_boxes, self, err));
    SW_TRY(make_room(self, err));
    for (size_t i = 0; i < batch->lists.count; i++)
        SW_TRY(list_pairs(self, &batch->lists.items[i], err));
    const sw_trace_batch fetches = {self->subjects.items, self->subjects.count,
                                    .visit = fetch_residues, .context = self};
    SW_TRY(sw_trace_all(self->aligning, &fetches, err));
    const sw_trace_request request = {self->pairs.items, self->pairs.count, self->paths.items,
                                      &batch->words, sw_aligning_stop(self->aligning)};
    SW_TRY(sw_device_trace(device, &request, err));
    /* A pair that lacks the score that it should have is left to the host, which says so. */
    for (size_t i = 0; i < self->boxes.count; i++) {
        sw_box *box = self->boxes.items[i];
        const size_t first = self->paths.items[i].first_word;
        if (first != SW_NOT_TRACED && (box->best == 0 || box->best == self->pairs.items[i].score))
            box->words = batch->words.items + first;
        batch->traced += box->words != NULL;
    }
    return SW_OK;
}

sw_status sw_prepare(const sw_aligning *aligning, sw_device *device, sw_prepared_batch *batch,
                     sw_error *err)
{
    preparing self = {.aligning = aligning, .batch = batch};
    const sw_status status = prepare(&self, device, err);
    sw_array_free(&self.subjects);
    sw_array_free(&self.fetches);
    sw_array_free(&self.places);
    sw_array_free(&self.boxes);
    sw_array_free(&self.parts);
    sw_array_free(&self.pairs);
    sw_array_free(&self.paths);
    return status;
}

void sw_prepared_batch_free(sw_prepared_batch *batch)
{
    for (size_t i = 0; i < batch->lists.count; i++)
        sw_array_free(&batch->lists.items[i].boxes);
    sw_array_free(&batch->lists);
    sw_buffer_free(&batch->residues);
    sw_array_free(&batch->words);
}
