/* Each alignment that is wanted lies wholly in a piece that scored well. Within those pieces the
 * stretches that can hold one are found, and stretches that overlap are joined, across cuts too. No
 * two then share an alignment, so each is traced by itself and every alignment is found once. A
 * long query is narrowed down in the same way. */
#include "search/align/boxes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "search/align/entry.h"
#include "search/align/filters.h"
#include "search/rank/pairs.h"
#include "search/subjects/locator.h"
#include "search/subjects/segments.h"

typedef struct {
    const sw_settings *settings;
    const sw_query *query;
    const sw_scored *candidate;
    sw_tracer *tracer;
    sw_arena *arena;
    sw_buffer *found;
    sw_ranges columns, rows; /* of sw_range: in the subject's frame, and in the query's */
    sw_ranges places;        /* likewise: where in the query's frame to look for those rows */
    sw_buffer residues;      /* of the subject's stretch in hand */

    /* For the two frames in hand. */
    const sw_query_job *job;
    sw_frame frame;
    unsigned frame_index;
    sw_paths_wanted wanted;
} tracing;

static sw_status fetch(tracing *self, sw_range columns, sw_sequence *out, sw_error *err)
{
    SW_TRY(sw_buffer_reserve(&self->residues, columns.end - columns.start, err));
    *out = (sw_sequence){self->residues.data, columns.end - columns.start};
    return sw_frame_fetch(self->tracer->cursor, self->candidate->position, self->frame, columns,
                          self->residues.data, err);
}

static sw_alignment scored(const tracing *self, int32_t score)
{
    const sw_statistics *statistics = self->settings->statistics;
    if (!statistics || self->settings->options.all_scores)
        return (sw_alignment){.score = score, .bits = NAN, .evalue = NAN};
    return (sw_alignment){.score = score,
                          .bits = sw_bit_score(statistics, score),
                          .evalue = sw_evalue(statistics, score, self->job->profile.length,
                                              sw_frame_length(self->frame))};
}

/* From a frame's residues after the first `offset`, to the letters of the sequence itself. */
static void place(sw_frame frame, uint32_t offset, uint32_t *start, uint32_t *end)
{
    const sw_range source = sw_frame_source(frame, (sw_range){offset + *start - 1, offset + *end});
    *start = frame.number < 0 ? source.end : source.start + 1;
    *end = frame.number < 0 ? source.start + 1 : source.end;
}

static void swap(uint32_t *one, uint32_t *other)
{
    const uint32_t kept = *one;
    *one = *other;
    *other = kept;
}

/* blastn shows the query as it was given, and the subject on the strand that matches it. */
static sw_status describe_bases(const tracing *self, sw_traced traced, sw_alignment *out,
                                sw_error *err)
{
    const sw_path *path = traced.path;
    const uint32_t rows = path->query_end - path->query_start;
    const uint32_t columns = path->subject_end - path->subject_start;
    sw_path turned = {0, rows, 0, columns, NULL, path->length};
    sw_profile plain = *traced.plain;
    uint8_t *space = NULL;
    if (self->job->frame.number < 0) {
        space = malloc((size_t)rows + columns + path->length);
        if (!space)
            return sw_out_of_memory(err);
        uint8_t *subject = space + rows, *steps = subject + columns;
        sw_reverse_complement(traced.query + path->query_start, rows, space);
        sw_reverse_complement(traced.subject + path->subject_start, columns, subject);
        for (size_t i = 0; i < path->length; i++)
            steps[i] = path->steps[path->length - 1 - i];
        turned.steps = steps;
        plain.rows = space;
        traced = (sw_traced){&turned, &plain, space, subject};
    }
    const sw_status status =
        sw_alignment_of(&traced, self->settings->options.with_rows, self->arena, out, err);
    free(space);
    out->positives = out->identities;
    for (uint32_t i = 0; out->middle_row && i < out->length; i++)
        ((char *)out->middle_row)[i] = out->query_row[i] == out->subject_row[i] ? '|' : ' ';
    return status;
}

static sw_status add_path(tracing *self, const sw_traced *traced, int32_t score, uint32_t row,
                          uint32_t column, sw_error *err)
{
    const sw_path *path = traced->path;
    const bool blastn = sw_mode_is_blastn(&self->settings->mode);
    sw_dna_alignment one = {scored(self, score), self->frame_index, column + path->subject_end,
                            row + path->query_end};
    sw_alignment *made = &one.alignment;
    SW_TRY(blastn ? describe_bases(self, *traced, made, err)
                  : sw_alignment_of(traced, self->settings->options.with_rows, self->arena, made,
                                    err));
    made->query_start = path->query_start + 1;
    made->query_end = path->query_end;
    made->subject_start = path->subject_start + 1;
    made->subject_end = path->subject_end;
    place(self->job->frame, row, &made->query_start, &made->query_end);
    place(self->frame, column, &made->subject_start, &made->subject_end);
    made->query_frame = self->job->frame.number;
    made->subject_frame = self->frame.number;
    if (blastn && made->query_frame < 0) {
        swap(&made->query_start, &made->query_end);
        swap(&made->subject_start, &made->subject_end);
        made->query_frame = 1;
        made->subject_frame = -1;
    }
    return sw_buffer_append(self->found, &one, sizeof one, err);
}

static sw_status trace_box(tracing *self, sw_range rows, uint32_t column, sw_sequence subject,
                           sw_error *err)
{
    const sw_query_job *job = self->job;
    sw_query_job part = *job;
    if (rows.end - rows.start < job->profile.length) {
        part.plain = sw_profile_part(&job->plain, rows.start, rows.end - rows.start);
        part.profile = sw_profile_part(&job->profile, rows.start, rows.end - rows.start);
        part.serial = sw_job_serial();
        job = &part;
    }
    const sw_record record = {.residues = subject.residues, .length = subject.length};
    const sw_scored_path *paths;
    size_t count;
    SW_TRY(sw_tracer_paths(self->tracer, job, &record, self->wanted, &paths, &count, err));
    for (size_t i = 0; i < count; i++) {
        const sw_traced traced = {&paths[i].path, &job->plain, job->plain.rows, subject.residues};
        SW_TRY(add_path(self, &traced, paths[i].score, rows.start, column, err));
    }
    return SW_OK;
}

/* All of the query, unless the scan told where the alignments of the one `pair` end. */
static sw_status find_places(tracing *self, const sw_scored *pair, const sw_profile *turned,
                             sw_error *err)
{
    self->places.count = 0;
    if (pair && self->job->ends)
        SW_TRY(sw_ends_find(self->job->ends, *pair, self->wanted.least, &self->places, err));
    if (self->places.count == 0)
        return sw_array_push(&self->places, err, (sw_range){0, self->job->plain.length});
    const uint64_t span = sw_span(turned, self->wanted.least);
    sw_range *places = self->places.items;
    for (size_t i = 0; i < self->places.count; i++)
        places[i].start -= (uint32_t)SW_MIN(places[i].start, span);
    sw_ranges_join(&self->places);
    return SW_OK;
}

/* With the roles changed. The plain scores serve, as a correction raises none. */
static sw_status find_rows(tracing *self, const sw_scored *pair, sw_sequence subject, sw_error *err)
{
    const sw_profile *plain = &self->job->plain;
    self->rows.count = 0;
    if (!self->settings->mode.dna_queries || plain->length < subject.length)
        return sw_array_push(&self->rows, err, (sw_range){0, plain->length});
    sw_matrix turned = {0};
    for (int row = 0; row < SW_ALPHABET_SIZE; row++)
        for (int column = 0; column < SW_ALPHABET_SIZE; column++)
            turned.rows[column].against[row] = plain->table[row].against[column];
    sw_profile profile = *plain;
    profile.rows = subject.residues;
    profile.length = subject.length;
    profile.table = turned.rows;
    SW_TRY(find_places(self, pair, &profile, err));
    const sw_range *places = self->places.items;
    for (size_t i = 0; i < self->places.count; i++) {
        const sw_sequence rows = {plain->rows + places[i].start, places[i].end - places[i].start};
        SW_TRY(sw_locate(&self->tracer->locator, &profile, rows, places[i].start,
                         self->wanted.least, &self->rows, err));
    }
    sw_ranges_join(&self->rows);
    return SW_OK;
}

static sw_status find_columns(tracing *self, const sw_scored *pairs, size_t count, sw_error *err)
{
    self->columns.count = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t start = sw_segment_at(pairs[i].position).start;
        const sw_range piece = {start, start + pairs[i].length};
        sw_sequence residues;
        if (pairs[i].score < self->wanted.least)
            continue;
        SW_TRY(fetch(self, piece, &residues, err));
        SW_TRY(sw_locate(&self->tracer->locator, &self->job->profile, residues, start,
                         self->wanted.least, &self->columns, err));
    }
    sw_ranges_join(&self->columns);
    return SW_OK;
}

/* These pairs have the frames in hand, and `best` is their highest score. */
static sw_status trace_frames(tracing *self, const sw_scored *pairs, size_t count, int32_t best,
                              sw_error *err)
{
    const sw_settings *settings = self->settings;
    const sw_search_options *options = &settings->options;
    const uint32_t length = sw_frame_length(self->frame);
    self->wanted = (sw_paths_wanted){0, self->candidate->score, sw_filters_most_traced(options)};
    if (options->max_hsps != 1) {
        sw_hit_rules rules = settings->rules;
        rules.statistics = rules.statistics ? settings->statistics : NULL;
        self->wanted.least = sw_filters_least(&rules, self->job->profile.length, length, best);
    }
    if (best < self->wanted.least ||
        !sw_filters_may_pass(options, &self->job->profile, length, self->wanted.least))
        return SW_OK;
    SW_TRY(find_columns(self, pairs, count, err));
    const sw_range *columns = self->columns.items;
    for (size_t i = 0; i < self->columns.count; i++) {
        sw_sequence subject;
        SW_TRY(fetch(self, columns[i], &subject, err));
        SW_TRY(find_rows(self, count == 1 ? pairs : NULL, subject, err));
        const sw_range *rows = self->rows.items;
        const bool alone = self->columns.count + self->rows.count == 2;
        self->wanted.best = alone ? best : 0;
        for (size_t j = 0; j < self->rows.count; j++)
            SW_TRY(trace_box(self, rows[j], columns[i].start, subject, err));
    }
    return SW_OK;
}

static sw_status trace_all(tracing *self, sw_error *err)
{
    size_t count;
    const sw_scored *pairs = sw_pairs_with(self->query, self->candidate->position, &count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        self->job = sw_pair_job(self->settings, self->query, &pairs[first]);
        self->frame = sw_pair_frame(self->settings, &pairs[first], self->candidate->length);
        self->frame_index = sw_segment_at(pairs[first].position).frame;
        int32_t best = 0;
        for (; end < count && sw_segment_at(pairs[end].position).frame == self->frame_index; end++)
            best = SW_MAX(best, pairs[end].score);
        if (self->settings->options.with_alignments) {
            SW_TRY(trace_frames(self, pairs + first, end - first, best, err));
        } else if (best == self->candidate->score) {
            const sw_dna_alignment one = {.alignment = scored(self, best)};
            return sw_buffer_append(self->found, &one, sizeof one, err);
        }
    }
    return SW_OK;
}

static int best_first(const void *left, const void *right)
{
    const sw_dna_alignment *a = left, *b = right;
    if (a->alignment.score != b->alignment.score)
        return a->alignment.score > b->alignment.score ? -1 : 1;
    if (a->frame != b->frame)
        return a->frame < b->frame ? -1 : 1;
    if (a->subject_end != b->subject_end)
        return a->subject_end < b->subject_end ? -1 : 1;
    return (a->query_end > b->query_end) - (a->query_end < b->query_end);
}

sw_status sw_dna_trace(const sw_settings *settings, const sw_query *query,
                       const sw_scored *candidate, sw_tracer *tracer, sw_arena *arena,
                       sw_buffer *found, sw_error *err)
{
    tracing self = {settings, query, candidate, tracer, arena, .found = found};
    const sw_status status = trace_all(&self, err);
    sw_array_free(&self.columns);
    sw_array_free(&self.rows);
    sw_array_free(&self.places);
    sw_buffer_free(&self.residues);
    const size_t count = found->size / sizeof(sw_dna_alignment);
    if (count > 1)
        qsort(found->data, count, sizeof(sw_dna_alignment), best_first);
    const uint64_t most = sw_filters_most_traced(&settings->options);
    found->size = (most > 0 ? SW_MIN(count, most) : count) * sizeof(sw_dna_alignment);
    return status;
}
