/* Two proteins are one box. With DNA, each alignment that is wanted lies wholly in a segment that
 * scored well. Within those segments the ranges that can hold one are found, and ranges that
 * overlap are joined, across segments too. A long query is narrowed down in the same way. */
#include "search/align/boxes.h"

#include "search/align/filters.h"
#include "search/rank/rank.h"
#include "search/subjects/segments.h"

/* The box of two whole frames. False if none of their alignments can be wanted. */
static bool whole_box(const sw_query *query, const sw_scored *candidate, size_t index,
                      const sw_frame_pair *frames, sw_box *out)
{
    const sw_cutoffs *cutoffs = sw_job_cutoffs(query, frames->job);
    const sw_profile *profile = &frames->job->profile;
    const uint32_t length = sw_frame_length(frames->frame);
    const int32_t least = cutoffs->max_hsps == 1 ? candidate->score
                                                 : sw_cutoffs_least_score(cutoffs, profile->length,
                                                                          length, frames->best);
    *out = (sw_box){index,
                    frames->job,
                    frames->frame,
                    frames->frame_index,
                    {0, profile->length},
                    {0, length},
                    frames->best,
                    least,
                    sw_filters_most_traced(cutoffs->options)};
    return frames->best >= least && sw_filters_may_pass(cutoffs->options, profile, length, least);
}

/* One candidate of a search with DNA. */
typedef struct {
    const sw_query *query;
    sw_tracer *tracer;
    sw_box whole;
    sw_ranges columns, rows;
    sw_ranges places; /* where in the query to look for those rows */
} narrowing;

static sw_status find_columns(narrowing *self, const sw_frame_pair *frames, sw_error *err)
{
    const sw_box *whole = &self->whole;
    self->columns.count = 0;
    for (const sw_scored *pair = frames->pairs; pair < frames->pairs + frames->count; pair++) {
        if (pair->score < whole->least)
            continue;
        const uint32_t start = sw_segment_at(pair->position).start;
        sw_sequence residues;
        SW_TRY(sw_tracer_fetch(self->tracer, whole->frame, (sw_range){start, start + pair->length},
                               &residues, err));
        SW_TRY(sw_locate(&self->tracer->locator, &whole->job->profile, residues, start,
                         whole->least, &self->columns, err));
    }
    sw_ranges_join(&self->columns);
    return SW_OK;
}

/* All of the query, unless the scan told where the alignments of the one `pair` end. */
static sw_status find_places(narrowing *self, const sw_scored *pair, const sw_profile *of_subject,
                             sw_error *err)
{
    const sw_box *whole = &self->whole;
    sw_ranges *places = &self->places;
    places->count = 0;
    if (pair && whole->job->ends)
        SW_TRY(sw_ends_find(whole->job->ends, *pair, whole->least, places, err));
    if (places->count == 0)
        return sw_array_push(places, err, whole->rows);
    const uint64_t span = sw_span(of_subject, whole->least);
    for (size_t i = 0; i < places->count; i++)
        places->items[i].start -= (uint32_t)SW_MIN(places->items[i].start, span);
    sw_ranges_join(places);
    return SW_OK;
}

/* The subject becomes the profile. The plain scores serve, as a correction raises none. */
static sw_status find_rows(narrowing *self, const sw_scored *pair, sw_range columns, sw_error *err)
{
    const sw_box *whole = &self->whole;
    const sw_profile *plain = &whole->job->uncorrected;
    self->rows.count = 0;
    if (!self->query->scoring->mode.dna_queries || plain->length < columns.end - columns.start)
        return sw_array_push(&self->rows, err, whole->rows);
    sw_sequence subject;
    SW_TRY(sw_tracer_fetch(self->tracer, whole->frame, columns, &subject, err));
    sw_matrix transposed = {0};
    for (int row = 0; row < SW_ALPHABET_SIZE; row++)
        for (int column = 0; column < SW_ALPHABET_SIZE; column++)
            transposed.rows[column].against[row] = plain->table[row].against[column];
    sw_profile profile = *plain;
    profile.rows = subject.residues;
    profile.length = subject.length;
    profile.table = transposed.rows;
    SW_TRY(find_places(self, pair, &profile, err));
    for (size_t i = 0; i < self->places.count; i++) {
        const sw_range place = self->places.items[i];
        const sw_sequence rows = {plain->rows + place.start, place.end - place.start};
        SW_TRY(sw_locate(&self->tracer->locator, &profile, rows, place.start, whole->least,
                         &self->rows, err));
    }
    sw_ranges_join(&self->rows);
    return SW_OK;
}

static sw_status narrow(narrowing *self, const sw_frame_pair *frames, sw_boxes *boxes,
                        sw_error *err)
{
    SW_TRY(find_columns(self, frames, err));
    for (size_t i = 0; i < self->columns.count; i++) {
        sw_box box = self->whole;
        box.columns = self->columns.items[i];
        SW_TRY(find_rows(self, frames->count == 1 ? frames->pairs : NULL, box.columns, err));
        if (self->columns.count > 1 || self->rows.count > 1)
            box.best = 0;
        for (size_t j = 0; j < self->rows.count; j++) {
            box.rows = self->rows.items[j];
            SW_TRY(sw_array_push(boxes, err, box));
        }
    }
    return SW_OK;
}

typedef struct {
    const sw_query *query;
    const sw_scored *candidates;
    sw_boxes *found; /* for each candidate */
} search;

static sw_status narrow_candidate(void *context, size_t index, sw_tracer *tracer, sw_error *err)
{
    const search *all = context;
    const sw_scored *candidate = &all->candidates[index];
    narrowing self = {.query = all->query, .tracer = tracer};
    sw_status status = SW_OK;
    for (sw_frame_pair each = {0};
         status == SW_OK && sw_next_frame_pair(all->query, candidate, &each);)
        if (whole_box(all->query, candidate, index, &each, &self.whole))
            status = narrow(&self, &each, &all->found[index], err);
    sw_array_free(&self.columns);
    sw_array_free(&self.rows);
    sw_array_free(&self.places);
    return status;
}

static sw_status find_dna_boxes(const sw_aligning *aligning, const sw_query *query,
                                const sw_scored *candidates, size_t count, sw_boxes *boxes,
                                sw_error *err)
{
    search all = {query, candidates, calloc(count, sizeof *all.found)};
    if (!all.found)
        return sw_out_of_memory(err);
    const sw_trace_batch batch = {candidates, count, .rows = query->record.length,
                                  .visit = narrow_candidate, .context = &all};
    sw_status status = sw_trace_all(aligning, &batch, err);
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; status == SW_OK && k < all.found[i].count; k++)
            status = sw_array_push(boxes, err, all.found[i].items[k]);
        sw_array_free(&all.found[i]);
    }
    free(all.found);
    return status;
}

sw_status sw_find_boxes(const sw_aligning *aligning, const sw_query *query,
                        const sw_scored *candidates, size_t count, sw_boxes *boxes, sw_error *err)
{
    if (sw_mode_has_dna(&query->scoring->mode))
        return find_dna_boxes(aligning, query, candidates, count, boxes, err);
    for (size_t i = 0; i < count; i++) {
        sw_frame_pair frames = {0};
        sw_box box;
        if (sw_next_frame_pair(query, &candidates[i], &frames) &&
            whole_box(query, &candidates[i], i, &frames, &box))
            SW_TRY(sw_array_push(boxes, err, box));
    }
    return SW_OK;
}
