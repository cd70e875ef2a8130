/* Aligns pairs that the caller gives: no database, no scan and no cut-off. */
#include <math.h>
#include <string.h>

#include "format/base/sized_options.h"
#include "search/align/alignment.h"
#include "search/plan/options.h"

/* A thread must have about this many cells to be worth starting. It takes so many pairs at once,
 * where there are enough for that. */
enum { CELLS_FOR_THREAD = 1 << 22, SLICE_PAIRS = 16, SLICES_FOR_THREAD = 8 };

typedef struct {
    sw_aligner *aligner;
    sw_buffer query, subject, frame;
    sw_arena results;
} worker;

struct sw_pair_aligner {
    sw_plan plan;
    sw_fasta_options subject_reading;
    bool with_alignments, with_rows;
    atomic_bool cancelled;
    const sw_isa *isa;
    unsigned threads;
    worker *workers;
};

/* ---- One pair ---- */

typedef struct {
    const sw_query_job *job;
    sw_frame frame; /* of the subject */
    int32_t score;
} best_frames;

static sw_frame subject_frame(const sw_mode *mode, const worker *own, unsigned index)
{
    return (sw_frame){mode->subject_code, mode->dna_subjects ? sw_frame_number(index) : 0,
                      (uint32_t)own->subject.size};
}

static sw_status read_frame(worker *own, sw_frame frame, sw_sequence *out, sw_error *err)
{
    const uint32_t length = sw_frame_length(frame);
    *out = (sw_sequence){own->subject.data, length};
    if (!frame.code || length == 0)
        return SW_OK;
    SW_TRY(sw_buffer_reserve(&own->frame, length, err));
    const sw_range source = sw_frame_source(frame, (sw_range){0, length});
    sw_frame_read(frame, own->subject.data + source.start, length, own->frame.data);
    out->residues = own->frame.data;
    return SW_OK;
}

/* Of frames that tie, the first counts, as in a search. */
static sw_status score_frames(worker *own, const sw_query *query, best_frames *best, sw_error *err)
{
    const sw_mode *mode = &query->scoring->mode;
    for (const sw_query_job *job = query->jobs; job < query->jobs + query->job_count; job++) {
        sw_aligner_set_query(own->aligner, &job->profile);
        for (unsigned i = 0; i < (mode->subject_code ? SW_FRAMES : 1); i++) {
            const sw_frame frame = subject_frame(mode, own, i);
            sw_sequence subject;
            int32_t score = 0;
            SW_TRY(read_frame(own, frame, &subject, err));
            if (subject.length > 0)
                SW_TRY(sw_aligner_score_from(own->aligner, subject.residues, subject.length,
                                             best->score + 1, &score, err));
            if (score > best->score)
                *best = (best_frames){job, frame, score};
        }
    }
    return SW_OK;
}

/* As in a search of a database that holds the subject alone. */
static void add_statistics(const sw_plan *plan, const sw_query *query, const best_frames *best,
                           sw_alignment *out)
{
    const sw_statistics *of_job = sw_job_cutoffs(query, best->job)->statistics;
    if (!of_job)
        return;
    sw_statistics statistics = *of_job;
    const int64_t given = plan->options.dbsize;
    statistics.database_size = given > 0 ? (double)given : best->frame.whole;
    sw_mode_adapt_statistics(&plan->scoring.mode, 1, &statistics);
    out->bits = sw_bit_score(&statistics, best->score);
    out->evalue = sw_evalue(&statistics, best->score, best->job->profile.length,
                            sw_frame_length(best->frame));
}

/* A score of 0 is one that is yet to be found. */
static sw_status trace(const sw_pair_aligner *self, worker *own, best_frames *best,
                       sw_alignment *out, sw_error *err)
{
    sw_sequence subject;
    SW_TRY(read_frame(own, best->frame, &subject, err));
    sw_aligner_set_query(own->aligner, &best->job->profile);
    const sw_box box = {.job = best->job, .frame = best->frame};
    sw_traced traced = {.box = &box, .residues = subject.residues};
    SW_TRY(best->score > 0 ? sw_aligner_trace(own->aligner, subject.residues, subject.length,
                                              best->score, &traced.path, err)
                           : sw_aligner_align(own->aligner, subject.residues, subject.length,
                                              &best->score, &traced.path, err));
    return best->score > 0 ? sw_describe_alignment(&traced, &self->plan.scoring.mode,
                                                   self->with_rows, &own->results, out, err)
                           : SW_OK;
}

static sw_status align_query(const sw_pair_aligner *self, worker *own, const sw_query *query,
                             sw_alignment *out, sw_error *err)
{
    const sw_mode *mode = &query->scoring->mode;
    best_frames best = {query->jobs, subject_frame(mode, own, 0), 0};
    const bool at_once = self->with_alignments && query->job_count == 1 && !mode->subject_code;
    if (!at_once)
        SW_TRY(score_frames(own, query, &best, err));
    if (at_once || (self->with_alignments && best.score > 0))
        SW_TRY(trace(self, own, &best, out, err));
    out->score = best.score / SW_MAX(query->scoring->system.nucleotide.scale, 1);
    if (best.score > 0)
        add_statistics(&self->plan, query, &best, out);
    return SW_OK;
}

/* An empty sequence is no fault, and needs no warning. */
static sw_status read_letters(const char *name, const char *letters, const sw_fasta_options *how,
                              sw_buffer *codes, sw_error *err)
{
    codes->size = 0;
    return *letters ? sw_fasta_read_letters(name, letters, strlen(letters), how, codes, err)
                    : SW_OK;
}

static sw_status align_pair(const sw_pair_aligner *self, worker *own, const char *query_letters,
                            const char *subject_letters, sw_alignment *out, sw_error *err)
{
    const sw_plan *plan = &self->plan;
    const bool has_statistics = plan->cutoffs.statistics;
    const char *row = self->with_rows ? "" : NULL;
    *out = (sw_alignment){.bits = has_statistics ? 0 : NAN,
                          .evalue = has_statistics ? INFINITY : NAN,
                          .cigar = self->with_alignments ? "" : NULL,
                          .query_row = row,
                          .middle_row = row,
                          .subject_row = row};
    SW_TRY(read_letters("the first sequence", query_letters, &plan->reading, &own->query, err));
    SW_TRY(read_letters("the second sequence", subject_letters, &self->subject_reading,
                        &own->subject, err));
    const sw_record record = {"", 0, 0, own->query.data, (uint32_t)own->query.size};
    sw_query *query;
    SW_TRY(sw_query_new(&plan->scoring, &plan->cutoffs, &record, sizeof *query, &query, err));
    const sw_status status = align_query(self, own, query, out, err);
    sw_query_free(query);
    return status;
}

/* ---- Many pairs ---- */

typedef struct {
    sw_pair_aligner *owner;
    const char *const *queries, *const *subjects;
    size_t count, slice_pairs;
    const sw_alignment **out;
} batch;

static bool is_set(const void *flag)
{
    return atomic_load((const atomic_bool *)flag);
}

static sw_status align_slice(void *context, size_t slice, unsigned thread, sw_error *err)
{
    const batch *pairs = context;
    sw_pair_aligner *self = pairs->owner;
    worker *own = &self->workers[thread];
    const sw_stop stop = {is_set, &self->cancelled};
    if (!own->aligner)
        SW_TRY(sw_aligner_new(self->isa, &own->aligner, err));
    sw_aligner_set_stop(own->aligner, stop);
    const size_t first = slice * pairs->slice_pairs;
    for (size_t i = first; i < SW_MIN(first + pairs->slice_pairs, pairs->count); i++) {
        SW_TRY(sw_stop_check(stop, err));
        sw_alignment *alignment = sw_arena_take(&own->results, sizeof *alignment);
        if (!alignment)
            return sw_out_of_memory(err);
        SW_TRY(align_pair(self, own, pairs->queries[i], pairs->subjects[i], alignment, err));
        pairs->out[i] = alignment;
    }
    return SW_OK;
}

static unsigned threads_for(const batch *pairs)
{
    const size_t most = SW_MIN(pairs->owner->threads, pairs->count);
    double threads = 1;
    for (size_t i = 0; i < pairs->count && threads < (double)most; i++)
        threads += (double)strlen(pairs->queries[i]) * (double)strlen(pairs->subjects[i]) /
                   CELLS_FOR_THREAD;
    return (unsigned)SW_MAX(SW_MIN(threads, (double)most), 1);
}

sw_status sw_align_pairs(sw_pair_aligner *aligner, const char *const *queries,
                         const char *const *subjects, size_t count, const sw_alignment **out,
                         sw_error *err)
{
    for (unsigned i = 0; i < aligner->threads; i++)
        sw_arena_free(&aligner->workers[i].results);
    for (size_t i = 0; i < count; i++)
        out[i] = NULL;
    batch pairs = {aligner, queries, subjects, count, count, out};
    const unsigned threads = threads_for(&pairs);
    if (threads == 1)
        return align_slice(&pairs, 0, 0, err);
    pairs.slice_pairs = SW_MIN(count / threads / SLICES_FOR_THREAD + 1, SLICE_PAIRS);
    return sw_parallel_for(threads, (count - 1) / pairs.slice_pairs + 1, align_slice, &pairs, err);
}

/* ---- The aligner ---- */

void sw_pair_defaults(sw_pair_options *options, size_t size)
{
    const sw_pair_options defaults = {
        .size = size,
        .query_gencode = SW_NOT_GIVEN,
        .db_gencode = SW_NOT_GIVEN,
        .match = SW_NOT_GIVEN,
        .mismatch = SW_NOT_GIVEN,
        .gap_open = SW_NOT_GIVEN,
        .gap_extend = SW_NOT_GIVEN,
        .with_alignments = true,
    };
    memset(options, 0, size);
    memcpy(options, &defaults, SW_MIN(size, sizeof defaults));
}

/* The plan of a search for all scores has no cut-off and no mask, and needs no statistics. */
static sw_status make_plan(sw_plan *plan, const sw_pair_options *given, sw_error *err)
{
    static const sw_observer nobody;
    sw_alphabet alphabet;
    SW_TRY(sw_options_alphabet(given->alphabet, &alphabet, err));
    sw_search_options search;
    sw_search_options_init(&search);
    search.all_scores = true;
    search.mode = !given->mode && alphabet == SW_ALPHABET_NUCLEOTIDE ? "blastn" : given->mode;
    /* These scores suit any letters, so it does not matter whether they look like DNA. */
    const bool any_letters = given->match != SW_NOT_GIVEN && alphabet == SW_ALPHABET_AUTO;
    search.alphabet = any_letters ? "protein" : given->alphabet;
    search.strand = given->strand;
    search.query_gencode = given->query_gencode;
    search.db_gencode = given->db_gencode;
    search.matrix = given->matrix;
    search.match = given->match;
    search.mismatch = given->mismatch;
    search.gap_open = given->gap_open;
    search.gap_extend = given->gap_extend;
    search.ungapped = given->ungapped;
    search.comp_based_stats = given->comp_based_stats;
    search.dbsize = given->dbsize;
    search.keep_final_stop = given->keep_final_stop;
    search.dot_as_stop = given->dot_as_stop;
    search.observer = given->observer;
    SW_TRY(sw_plan_make(plan, &search, &nobody, err));
    sw_plan_measure(plan, 1, 1, 1);
    return SW_OK;
}

static sw_status open_parts(sw_pair_aligner *self, const sw_pair_options *given, sw_error *err)
{
    unsigned threads;
    SW_TRY(sw_options_threads(given->threads, &threads, err));
    SW_TRY(sw_isa_choose(given->cpu_isa, &self->isa, err));
    SW_TRY(make_plan(&self->plan, given, err));
    sw_fasta_options *reading = &self->subject_reading;
    *reading = self->plan.reading;
    if (self->plan.scoring.mode.dna_subjects)
        reading->alphabet = SW_ALPHABET_NUCLEOTIDE;
    else if (reading->alphabet == SW_ALPHABET_NUCLEOTIDE)
        reading->alphabet = SW_ALPHABET_PROTEIN;
    self->with_rows = given->with_rows;
    self->with_alignments = given->with_alignments || given->with_rows;
    if (!(self->workers = calloc(threads, sizeof *self->workers)))
        return sw_out_of_memory(err);
    self->threads = threads;
    return SW_OK;
}

sw_status sw_pair_aligner_open(const sw_pair_options *options, sw_pair_aligner **out, sw_error *err)
{
    *out = NULL;
    sw_pair_options own;
    sw_pair_options_init(&own);
    SW_TRY(sw_options_adopt(&own, options, err));
    sw_pair_aligner *self = calloc(1, sizeof *self);
    if (!self)
        return sw_out_of_memory(err);
    const sw_status status = open_parts(self, &own, err);
    if (status == SW_OK)
        *out = self;
    else
        sw_pair_aligner_close(self);
    return status;
}

void sw_pair_aligner_cancel(sw_pair_aligner *aligner)
{
    atomic_store(&aligner->cancelled, true);
}

void sw_pair_aligner_close(sw_pair_aligner *aligner)
{
    if (!aligner)
        return;
    for (unsigned i = 0; i < aligner->threads; i++) {
        worker *own = &aligner->workers[i];
        sw_aligner_free(own->aligner);
        sw_buffer_free(&own->query);
        sw_buffer_free(&own->subject);
        sw_buffer_free(&own->frame);
        sw_arena_free(&own->results);
    }
    free(aligner->workers);
    sw_plan_free(&aligner->plan);
    free(aligner);
}
