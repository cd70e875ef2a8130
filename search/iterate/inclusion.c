#include "search/iterate/inclusion.h"

#include "search/score/pssm/pssm.h"

enum { ROWS_AT_ONCE = 256 };

/* A hit as a row of the multiple alignment. */
typedef struct {
    uint32_t start;
    sw_buffer symbols;
} row;

typedef struct {
    const sw_aligning *aligning;
    const sw_query *query;
    const sw_round_rules *rules;
    const sw_profile_model *model;
    const sw_query_job *job; /* whose scores the hits have */
    sw_positions *included;
    size_t known; /* how many subjects had joined before this round */
    SW_ARRAY(sw_scored) joining, others;
    sw_boxes boxes;
    sw_msa msa;
    sw_pssm *pssm;
    row rows[ROWS_AT_ONCE];
    const sw_statistics *statistics; /* of the job */
} inclusion;

static bool may_join(const inclusion *self, sw_scored hit, int32_t score)
{
    hit.score = score;
    return sw_may_join(self->query, self->rules, self->statistics, &hit);
}

/* Trace the boxes, and show each of the hits to `visit`. */
static sw_status trace(inclusion *self, const sw_scored *hits, size_t count,
                       sw_status (*visit)(void *, size_t, sw_tracer *, sw_error *), sw_error *err)
{
    const sw_trace_batch batch = {hits,           count,
                                  &self->boxes,   .rows = self->query->record.length,
                                  .visit = visit, .context = self};
    const sw_status status = sw_trace_all(self->aligning, &batch, err);
    self->boxes.count = 0;
    return status;
}

/* One that could spare half of its score is not traced for its bias. */
static bool may_be_biased(const inclusion *self, sw_scored hit)
{
    return may_join(self, hit, hit.score) && !may_join(self, hit, hit.score / 2);
}

static sw_status score_with_mask(const inclusion *self, sw_scored hit, sw_tracer *tracer,
                                 int32_t *score, sw_error *err)
{
    const sw_box box = sw_whole_box(self->job, &hit, 0);
    sw_sequence subject;
    SW_TRY(sw_tracer_fetch(tracer, box.frame, box.columns, &subject, err));
    return sw_mask_bound_score(&tracer->mask_bound, self->job, box.rows, subject, score, err);
}

/* Clear the score of a hit that may not join, or that owes its place to its composition or to
 * masked letters. */
static sw_status judge(void *context, size_t index, sw_tracer *tracer, sw_error *err)
{
    const inclusion *self = context;
    sw_scored *hit = &self->others.items[index];
    const sw_traced *traced;
    SW_TRY(sw_tracer_next(tracer, &traced, err));
    const int32_t bias = traced ? sw_composition_bias(self->model, &self->job->profile,
                                                      traced->residues, &traced->path)
                                : 0;
    int32_t score = hit->score - bias;
    if (self->job->masked && may_join(self, *hit, score))
        SW_TRY(score_with_mask(self, *hit, tracer, &score, err));
    if (!may_join(self, *hit, score))
        hit->score = 0;
    return SW_OK;
}

static int by_position(const void *left, const void *right)
{
    return SW_COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* Move the hits that may join from `others` to `joining`. */
static sw_status admit(inclusion *self, sw_error *err)
{
    sw_scored *hits = self->others.items;
    const size_t count = self->others.count;
    for (size_t i = 0; i < count; i++)
        if (may_be_biased(self, hits[i]))
            SW_TRY(sw_array_push(&self->boxes, err, sw_whole_box(self->job, &hits[i], i)));
    SW_TRY(trace(self, hits, count, judge, err));
    self->others.count = 0;
    for (size_t i = 0; i < count; i++) {
        if (hits[i].score == 0) {
            hits[self->others.count++] = hits[i];
            continue;
        }
        SW_TRY(sw_array_push(&self->joining, err, hits[i]));
        if (self->known == 0 || !bsearch(&hits[i].position, self->included->items, self->known,
                                         sizeof(uint64_t), by_position))
            SW_TRY(sw_array_push(self->included, err, hits[i].position));
    }
    return SW_OK;
}

static sw_status make_row(void *context, size_t index, sw_tracer *tracer, sw_error *err)
{
    inclusion *self = context;
    const sw_traced *traced;
    SW_TRY(sw_tracer_next(tracer, &traced, err));
    const sw_path *path = &traced->path;
    sw_buffer *symbols = &self->rows[index].symbols;
    self->rows[index].start = path->query_start;
    symbols->size = 0;
    SW_TRY(sw_buffer_reserve(symbols, path->query_end - path->query_start, err));
    const uint8_t *residue = traced->residues + path->subject_start;
    for (size_t i = 0; i < path->length; i++) {
        if (path->steps[i] != SW_STEP_SUBJECT)
            symbols->data[symbols->size++] =
                path->steps[i] == SW_STEP_PAIR ? self->model->symbol_of[*residue] : SW_SYMBOL_GAP;
        residue += path->steps[i] != SW_STEP_QUERY;
    }
    return SW_OK;
}

/* Add the rows of the hits that are joining, and make the profile. */
static sw_status build_profile(inclusion *self, sw_error *err)
{
    for (size_t at = 0; at < self->joining.count;) {
        sw_scored taken[ROWS_AT_ONCE];
        size_t count = 0;
        for (; at < self->joining.count && count < ROWS_AT_ONCE; at++)
            if (sw_msa_takes_next(&self->msa))
                taken[count++] = self->joining.items[at];
        for (size_t i = 0; i < count; i++)
            SW_TRY(sw_array_push(&self->boxes, err, sw_whole_box(self->job, &taken[i], i)));
        SW_TRY(trace(self, taken, count, make_row, err));
        for (const row *each = self->rows; each < self->rows + count; each++)
            SW_TRY(sw_msa_add(&self->msa, each->start, each->symbols.data,
                              (uint32_t)each->symbols.size, err));
    }
    self->joining.count = 0;
    SW_TRY(sw_pssm_estimate(self->pssm, self->model, &self->msa, err));
    sw_pssm_score(self->pssm, self->model, self->query->record.residues);
    return sw_pssm_calibrate(self->pssm, self->model, self->aligning->tracers->isa, err);
}

/* The new profile tells which of the weaker hits are relatives, a round before a scan would. */
static sw_status try_the_others(inclusion *self, sw_error *err)
{
    const sw_query_job job = {.profile = sw_pssm_profile(self->pssm, self->model),
                              .masked = self->job->masked,
                              .serial = sw_job_serial()};
    sw_statistics statistics = *self->statistics;
    statistics.gapped = &self->pssm->gumbel;
    self->job = &job;
    self->statistics = &statistics;
    sw_status status =
        sw_rescore(self->aligning, &job, self->others.items, self->others.count, err);
    if (status == SW_OK)
        status = admit(self, err);
    if (status == SW_OK && self->joining.count > 0)
        status = build_profile(self, err);
    self->job = NULL;
    self->statistics = NULL;
    return status;
}

static sw_status include(inclusion *self, size_t count, sw_error *err)
{
    const sw_record *query = &self->query->record;
    for (size_t i = 0; i < count; i++)
        SW_TRY(sw_array_push(&self->others, err, self->query->candidates[i]));
    SW_TRY(admit(self, err));
    const bool grown = self->included->count > self->known;
    if (!grown && !self->rules->pssm_after_last_round)
        return SW_OK;
    SW_TRY(sw_pssm_new(query->length, &self->pssm, err));
    SW_TRY(sw_msa_begin(&self->msa, self->model, query->residues, query->length, err));
    SW_TRY(build_profile(self, err));
    if (grown)
        SW_TRY(try_the_others(self, err));
    sw_array_sort(self->included, by_position);
    return SW_OK;
}

sw_status sw_include(const sw_aligning *aligning, const sw_query *query,
                     const sw_round_rules *rules, size_t count, sw_positions *included,
                     sw_pssm **out, sw_error *err)
{
    inclusion self = {
        aligning,    query,    rules,           query->scoring->model,
        query->jobs, included, included->count, .statistics = query->cutoffs->statistics};
    const sw_status status = include(&self, count, err);
    for (size_t i = 0; i < ROWS_AT_ONCE; i++)
        sw_buffer_free(&self.rows[i].symbols);
    sw_array_free(&self.joining);
    sw_array_free(&self.others);
    sw_array_free(&self.boxes);
    sw_msa_free(&self.msa);
    *out = self.pssm;
    return status;
}
