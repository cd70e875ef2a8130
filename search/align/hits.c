#include "search/align/hits.h"

#include <math.h>
#include <string.h>

#include "search/align/boxes.h"
#include "search/align/entry.h"
#include "search/align/filters.h"
#include "search/subjects/selection.h"

/* Work, in alignment cells or what takes as long. All scores come in the order of the stored
 * headers, so those are far cheaper to fetch. */
enum { SLICE_WORK = 1 << 21, FETCH_WORK = 1 << 15, ORDERED_FETCH_WORK = 1 << 9 };

/* A hit in the making. */
typedef struct {
    const sw_settings *settings;
    const sw_query *query;
    sw_tracer *tracer; /* whose `passed` gathers the alignments */
    sw_arena *arena;
} maker;

static sw_alignment scored(const maker *self, int32_t score, uint32_t subject_length)
{
    const sw_statistics *statistics = self->settings->statistics;
    if (!statistics || self->settings->options.all_scores)
        return (sw_alignment){.score = score, .bits = NAN, .evalue = NAN};
    return (sw_alignment){
        .score = score,
        .bits = sw_bit_score(statistics, score),
        .evalue = sw_evalue(statistics, score, self->query->record.length, subject_length)};
}

static sw_status keep(const maker *self, const sw_alignment *alignment, sw_error *err)
{
    sw_alignment *kept = sw_arena_take(self->arena, sizeof *kept);
    if (!kept)
        return sw_out_of_memory(err);
    *kept = *alignment;
    return sw_buffer_append(&self->tracer->passed, &kept, sizeof(sw_alignment *), err);
}

/* Keep the alignments of one job and one subject that pass. */
static sw_status align_pair(const maker *self, const sw_query_job *job, const sw_scored *pair,
                            sw_error *err)
{
    const sw_search_options *options = &self->settings->options;
    const sw_hit_rules *rules = &self->settings->rules;
    const uint32_t query_length = self->query->record.length;
    sw_paths_wanted wanted = {pair->score, pair->score, sw_filters_most_traced(options)};
    if (options->max_hsps != 1)
        wanted.least = sw_filters_least(rules, query_length, pair->length, pair->score);
    if (!sw_filters_may_pass(options, &job->profile, pair->length, wanted.least))
        return SW_OK;
    sw_record subject;
    const sw_scored_path *paths;
    size_t count;
    SW_TRY(sw_db_set_read(self->tracer->cursor, pair->position, SW_READ_RESIDUES, &subject, err));
    SW_TRY(sw_tracer_paths(self->tracer, job, &subject, wanted, &paths, &count, err));
    for (size_t i = 0; i < count; i++) {
        const sw_traced traced = {&paths[i].path, &job->plain, job->plain.rows, subject.residues};
        sw_alignment alignment = scored(self, paths[i].score, pair->length);
        SW_TRY(sw_alignment_of(&traced, options->with_rows, self->arena, &alignment, err));
        if (sw_filters_pass(options, &alignment, query_length, pair->length))
            SW_TRY(keep(self, &alignment, err));
    }
    return SW_OK;
}

/* A subject's header may end in spaces, which a query's never does. */
static bool is_self(const sw_record *subject, const sw_record *query)
{
    uint32_t end = subject->header_length;
    while (end > query->header_length && subject->header[end - 1] == ' ')
        end--;
    return end == query->header_length && memcmp(subject->header, query->header, end) == 0 &&
           memcmp(subject->residues, query->residues, query->length) == 0;
}

static sw_status align_dna(const maker *self, const sw_scored *candidate, sw_error *err)
{
    const sw_search_options *options = &self->settings->options;
    sw_buffer found = {0};
    sw_status status = sw_dna_trace(self->settings, self->query, candidate, self->tracer,
                                    self->arena, &found, err);
    const sw_dna_alignment *each = (const sw_dna_alignment *)found.data;
    for (size_t i = 0; status == SW_OK && i < found.size / sizeof *each; i++)
        if (!options->with_alignments ||
            sw_filters_pass(options, &each[i].alignment, self->query->record.length,
                            candidate->length))
            status = keep(self, &each[i].alignment, err);
    sw_buffer_free(&found);
    return status;
}

static sw_status make_hit(const maker *self, const sw_scored *candidate, sw_hit **out,
                          sw_error *err)
{
    const sw_search_options *options = &self->settings->options;
    sw_buffer *passed = &self->tracer->passed;
    *out = NULL;
    passed->size = 0;
    if (sw_mode_has_dna(&self->settings->mode)) {
        SW_TRY(align_dna(self, candidate, err));
    } else if (options->with_alignments) {
        SW_TRY(align_pair(self, self->query->jobs, candidate, err));
    } else {
        const sw_alignment alone = scored(self, candidate->score, candidate->length);
        SW_TRY(keep(self, &alone, err));
    }
    if (passed->size == 0)
        return SW_OK;

    sw_record subject;
    const bool may_be_self =
        options->no_self_hits && candidate->length == self->query->record.length;
    const sw_record_parts parts =
        (options->with_letters || may_be_self ? SW_READ_ALL : SW_READ_HEADER) |
        (candidate == self->query->candidates ? SW_READ_AFRESH : 0);
    SW_TRY(sw_db_set_read(self->tracer->cursor, candidate->position, parts, &subject, err));
    subject.length = candidate->length;
    if (may_be_self && is_self(&subject, &self->query->record))
        return SW_OK;
    sw_hit *hit = sw_arena_take(self->arena, sizeof *hit + passed->size);
    const sw_entry *entry = sw_entry_of(&subject, options->with_letters, self->arena);
    if (!hit || !entry)
        return sw_out_of_memory(err);
    *hit = (sw_hit){.subject = entry,
                    .position = candidate->position,
                    .alignments = memcpy(hit + 1, passed->data, passed->size),
                    .alignment_count = passed->size / sizeof(sw_alignment *)};
    *out = hit;
    return options->with_taxa ? sw_hit_add_taxa(hit, self->tracer->cursor, self->arena, err)
                              : SW_OK;
}

/* The candidates, in slices that are each a fraction of a millisecond's work. */
typedef struct {
    const sw_assembly *assembly;
    sw_buffer ends; /* of size_t, one for each slice */
} slices;

static sw_status assemble_slice(void *context, size_t slice, unsigned worker, sw_error *err)
{
    const slices *all = context;
    const sw_assembly *assembly = all->assembly;
    const size_t *ends = (const size_t *)all->ends.data;
    sw_tracers *tracers = &assembly->aligning->searcher->tracers;
    if (atomic_load(assembly->aligning->cancelled))
        return sw_stopped(err);
    sw_arena arena; /* a copy, as the others' lie in the same cache line */
    maker self = {assembly->aligning->settings, assembly->query, .arena = &arena};
    SW_TRY(sw_tracer_borrow(tracers, assembly->aligning->cancelled, &self.tracer, err));
    sw_status status = SW_OK;
    for (size_t i = slice > 0 ? ends[slice - 1] : 0; status == SW_OK && i < ends[slice]; i++) {
        sw_arena *home = &assembly->arenas[assembly->arena_count == assembly->count ? i : worker];
        arena = *home;
        status = make_hit(&self, &assembly->candidates[i], &assembly->hits[i], err);
        *home = arena;
    }
    sw_tracer_return(tracers, self.tracer);
    return status;
}

static sw_status cut_slices(slices *all, sw_error *err)
{
    const sw_assembly *assembly = all->assembly;
    const sw_search_options *options = &assembly->aligning->settings->options;
    const uint64_t fetch = options->all_scores ? ORDERED_FETCH_WORK : FETCH_WORK;
    const uint64_t rows = options->with_alignments ? assembly->query->record.length : 0;
    for (size_t end = 0; end < assembly->count;) {
        for (uint64_t work = 0; work < SLICE_WORK && end < assembly->count; end++)
            work += fetch + rows * assembly->candidates[end].length;
        SW_TRY(sw_buffer_append(&all->ends, &end, sizeof end, err));
    }
    return SW_OK;
}

sw_status sw_assemble(const sw_assembly *assembly, sw_error *err)
{
    slices all = {.assembly = assembly};
    sw_status status = cut_slices(&all, err);
    const size_t count = all.ends.size / sizeof(size_t);
    if (status == SW_OK)
        status = sw_pool_for(assembly->aligning->searcher->pool,
                             (unsigned)SW_MIN(assembly->arena_count, count), count, assemble_slice,
                             &all, err);
    sw_buffer_free(&all.ends);
    return status;
}
