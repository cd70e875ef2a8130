#include "search/align.h"

#include <math.h>
#include <string.h>

#include "search/entry.h"
#include "search/selection.h"

/* Work, in alignment cells or what takes as long. All scores come in the order of the stored
 * headers, so those are far cheaper to fetch. */
enum { SLICE_WORK = 1 << 20, FETCH_WORK = 1 << 15, ORDERED_FETCH_WORK = 1 << 9 };

enum { HIT_BYTES = 400 }; /* with a usual header */

/* The candidates of one result, in slices that are each a fraction of a millisecond's work. */
typedef struct {
    const sw_aligning *aligning;
    const sw_query *query;
    const sw_scored *candidates;
    const sw_hit **hits;
    sw_buffer ends; /* of size_t, one for each slice */
    sw_arena *arenas;
} task;

typedef struct {
    sw_hit hit;
    sw_alignment alignment;
    const sw_alignment *alignments[1];
} single_hit;

size_t sw_align_count(const sw_settings *settings, const sw_query *query, size_t first)
{
    const uint64_t most = settings->options.hits_at_once;
    return SW_MIN(query->candidate_count - first, most > 0 ? most : SIZE_MAX);
}

uint64_t sw_align_bytes(const sw_settings *settings, const sw_query *query, size_t first,
                        size_t count)
{
    const uint64_t copies = settings->options.with_letters + 3 * settings->options.with_rows;
    uint64_t bytes = (count + 1) * HIT_BYTES + query->record.length;
    for (size_t i = first; copies > 0 && i < first + count; i++)
        bytes += copies * query->candidates[i].length;
    return bytes;
}

static sw_status trace(const task *self, sw_tracer *tracer, const sw_record *subject,
                       sw_arena *arena, sw_alignment *alignment, sw_error *err)
{
    const sw_query_job *job = self->query->jobs;
    sw_path path;
    sw_tracer_aim(tracer, job);
    SW_TRY(sw_aligner_trace(tracer->aligner, subject->residues, subject->length, alignment->score,
                            &path, err));
    const sw_traced traced = {&path, &job->plain, job->plain.rows, subject->residues};
    return sw_alignment_of(&traced, self->aligning->settings->options.with_rows, arena, alignment,
                           err);
}

static sw_status make_hit(const task *self, sw_tracer *tracer, size_t index, sw_arena *arena,
                          sw_error *err)
{
    const sw_settings *settings = self->aligning->settings;
    const sw_search_options *options = &settings->options;
    const sw_scored *candidate = &self->candidates[index];
    const bool residues = options->with_alignments || options->with_letters;
    sw_record subject;
    SW_TRY(sw_corpus_read(tracer->cursor, candidate->position,
                          residues ? SW_READ_ALL : SW_READ_HEADER, &subject, err));
    if (!residues)
        subject.length = candidate->length;
    single_hit *made = sw_arena_take(arena, sizeof *made);
    const sw_entry *entry = sw_entry_of(&subject, options->with_letters, arena);
    if (!made || !entry)
        return sw_out_of_memory(err);
    *made = (single_hit){
        .hit = {.subject = entry,
                .position = candidate->position,
                .alignments = made->alignments,
                .alignment_count = 1},
        .alignment = {.score = candidate->score, .bits = NAN, .evalue = NAN},
        .alignments = {&made->alignment},
    };
    self->hits[index] = &made->hit;
    if (options->with_taxa)
        SW_TRY(sw_hit_add_taxa(&made->hit, tracer->cursor, arena, err));
    if (settings->statistics && !options->all_scores) {
        made->alignment.bits = sw_bit_score(settings->statistics, candidate->score);
        made->alignment.evalue = sw_evalue(settings->statistics, candidate->score,
                                           self->query->record.length, candidate->length);
    }
    return options->with_alignments ? trace(self, tracer, &subject, arena, &made->alignment, err)
                                    : SW_OK;
}

static sw_status align_slice(void *context, size_t slice, unsigned worker, sw_error *err)
{
    const task *self = context;
    const size_t *ends = (const size_t *)self->ends.data;
    sw_tracers *tracers = &self->aligning->searcher->tracers;
    if (atomic_load(self->aligning->cancelled))
        return sw_stopped(err);
    sw_tracer *tracer;
    SW_TRY(sw_tracer_borrow(tracers, &tracer, err));
    sw_arena arena = self->arenas[worker]; /* the others' lie in the same cache line */
    sw_status status = SW_OK;
    for (size_t i = slice > 0 ? ends[slice - 1] : 0; status == SW_OK && i < ends[slice]; i++)
        status = make_hit(self, tracer, i, &arena, err);
    self->arenas[worker] = arena;
    sw_tracer_return(tracers, tracer);
    return status;
}

static sw_status align_all(task *self, size_t count, sw_answer *out, sw_error *err)
{
    const sw_search_options *options = &self->aligning->settings->options;
    const uint64_t fetch = options->all_scores ? ORDERED_FETCH_WORK : FETCH_WORK;
    const uint64_t rows = options->with_alignments ? self->query->record.length : 0;
    for (size_t end = 0; end < count;) {
        for (uint64_t work = 0; work < SLICE_WORK && end < count; end++)
            work += fetch + rows * self->candidates[end].length;
        SW_TRY(sw_buffer_append(&self->ends, &end, sizeof end, err));
    }
    sw_pool *pool = self->aligning->searcher->pool;
    const size_t slices = self->ends.size / sizeof(size_t);
    const unsigned threads = (unsigned)SW_MIN(sw_pool_threads(pool), slices);
    self->arenas = sw_arena_take(&out->arena, threads * sizeof *self->arenas);
    if (!self->arenas)
        return sw_out_of_memory(err);
    out->arenas = memset(self->arenas, 0, threads * sizeof *self->arenas);
    out->arena_count = threads;
    return sw_pool_for(pool, threads, slices, align_slice, self, err);
}

sw_status sw_align(const sw_aligning *aligning, const sw_query *query, size_t first, size_t count,
                   sw_answer *out, sw_error *err)
{
    const sw_hit **hits = sw_arena_take(&out->arena, count * sizeof(const sw_hit *));
    out->result = (sw_result){.query = sw_entry_of(&query->record, true, &out->arena),
                              .hits = hits,
                              .hit_count = count,
                              .first_hit = first,
                              .hits_in_all = count > 0 ? query->candidate_count : 0};
    if (!hits || !out->result.query)
        return sw_out_of_memory(err);
    if (count == 0)
        return SW_OK;
    task self = {aligning, query, query->candidates + first, .hits = hits};
    const sw_status status = align_all(&self, count, out, err);
    sw_buffer_free(&self.ends);
    return status;
}

void sw_answer_free(sw_answer *answer)
{
    for (unsigned i = 0; i < answer->arena_count; i++)
        sw_arena_free(&answer->arenas[i]);
    sw_arena_free(&answer->arena);
    *answer = (sw_answer){0};
}
