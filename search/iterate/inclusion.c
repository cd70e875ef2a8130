/* From a round's hits to the next round's profile. The pool shares out the pairs of each query, so
 * that a long one with many relatives does not hold the next scan back. */
#include <stdlib.h>

#include "search/iterate/iteration.h"
#include "search/score/pssm/bias.h"

enum { ROWS_AT_ONCE = 256, PAIRS_A_SLICE = 8 };

/* A pair costs many times what the scan takes for it, so a floor pays only among so many others. */
enum { STRANGERS_A_WITNESS = 256 };

typedef struct {
    uint32_t start;
    sw_buffer kinds;
} row;

/* Pairs of one profile, and the work to do on each. */
typedef struct pairs pairs;
struct pairs {
    const sw_aligning *aligning;
    const sw_query *query;
    const sw_query_job *job;
    const sw_statistics *statistics; /* of the job */
    sw_status (*work)(const pairs *self, sw_tracer *tracer, size_t index, sw_error *err);
    sw_scored *hits;
    size_t count;
    row *rows;
};

typedef struct {
    const sw_aligning *aligning;
    const sw_query *query;
    const sw_profile_model *model;
    size_t known;              /* how many subjects had joined before this round */
    sw_buffer joining, weaker; /* of sw_scored */
    sw_msa msa;
    sw_pssm *pssm;
    row rows[ROWS_AT_ONCE];
} gathering;

static bool joins(const sw_query *query, const sw_statistics *statistics, const sw_scored *hit)
{
    return hit->score > 0 && sw_evalue(statistics, hit->score, query->record.length, hit->length) <=
                                 query->settings->options.inclusion_evalue;
}

static sw_status fetch(const pairs *self, sw_tracer *tracer, size_t index, sw_record *subject,
                       sw_error *err)
{
    if (atomic_load(self->aligning->cancelled))
        return sw_stopped(err);
    return sw_db_set_read(tracer->cursor, self->hits[index].position, SW_READ_RESIDUES, subject,
                          err);
}

static sw_status trace(const pairs *self, sw_tracer *tracer, size_t index, sw_record *subject,
                       sw_path *path, sw_error *err)
{
    const int32_t score = self->hits[index].score;
    const sw_scored_path *paths;
    size_t count;
    SW_TRY(fetch(self, tracer, index, subject, err));
    SW_TRY(sw_tracer_paths(tracer, self->job, subject, (sw_paths_wanted){score, score, 1}, &paths,
                           &count, err));
    *path = paths->path;
    return SW_OK;
}

static sw_status make_row(const pairs *self, sw_tracer *tracer, size_t index, sw_error *err)
{
    sw_record subject;
    sw_path path;
    SW_TRY(trace(self, tracer, index, &subject, &path, err));
    sw_buffer *kinds = &self->rows[index].kinds;
    self->rows[index].start = path.query_start;
    kinds->size = 0;
    SW_TRY(sw_buffer_reserve(kinds, path.query_end - path.query_start, err));
    const uint8_t *kind_of = self->query->settings->model->kind_of;
    const uint8_t *residue = subject.residues + path.subject_start;
    for (size_t i = 0; i < path.length; i++) {
        if (path.steps[i] != SW_STEP_SUBJECT)
            kinds->data[kinds->size++] =
                path.steps[i] == SW_STEP_PAIR ? kind_of[*residue] : SW_KIND_GAP;
        residue += path.steps[i] != SW_STEP_QUERY;
    }
    return SW_OK;
}

static sw_status score_anew(const pairs *self, sw_tracer *tracer, size_t index, sw_error *err)
{
    sw_record subject;
    SW_TRY(fetch(self, tracer, index, &subject, err));
    sw_tracer_use(tracer, self->job);
    return sw_aligner_score(tracer->aligner, subject.residues, subject.length,
                            &self->hits[index].score, err);
}

/* Clear the score of a hit that may not join. One that could spare half of it is above suspicion.
 */
static sw_status judge(const pairs *self, sw_tracer *tracer, size_t index, sw_error *err)
{
    sw_scored *hit = &self->hits[index], fair = *hit;
    fair.score /= 2;
    if (joins(self->query, self->statistics, &fair))
        return SW_OK;
    if (joins(self->query, self->statistics, hit)) {
        sw_record subject;
        sw_path path;
        SW_TRY(trace(self, tracer, index, &subject, &path, err));
        fair.score = hit->score - sw_bias_of(self->query->settings->model, &self->job->profile,
                                             subject.residues, &path);
    }
    if (!joins(self->query, self->statistics, &fair))
        hit->score = 0;
    return SW_OK;
}

static sw_status work_on_slice(void *context, size_t slice, unsigned worker, sw_error *err)
{
    (void)worker;
    const pairs *self = context;
    sw_tracers *tracers = &self->aligning->searcher->tracers;
    sw_tracer *tracer;
    SW_TRY(sw_tracer_borrow(tracers, self->aligning->cancelled, &tracer, err));
    const size_t end = SW_MIN((slice + 1) * PAIRS_A_SLICE, self->count);
    sw_status status = SW_OK;
    for (size_t i = slice * PAIRS_A_SLICE; status == SW_OK && i < end; i++)
        status = self->work(self, tracer, i, err);
    sw_tracer_return(tracers, tracer);
    return status;
}

static sw_status work_on(pairs *self, sw_error *err)
{
    sw_pool *pool = self->aligning->searcher->pool;
    return sw_pool_for(pool, sw_pool_threads(pool),
                       (self->count + PAIRS_A_SLICE - 1) / PAIRS_A_SLICE, work_on_slice, self, err);
}

static sw_scored *hits_in(const sw_buffer *buffer, size_t *count)
{
    *count = buffer->size / sizeof(sw_scored);
    return (sw_scored *)buffer->data;
}

static int by_position(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static sw_status enrol(gathering *self, const sw_scored *hit, sw_error *err)
{
    sw_buffer *included = &self->query->course->included;
    SW_TRY(sw_buffer_append(&self->joining, hit, sizeof *hit, err));
    if (self->known > 0 &&
        bsearch(&hit->position, included->data, self->known, sizeof hit->position, by_position))
        return SW_OK;
    return sw_buffer_append(included, &hit->position, sizeof hit->position, err);
}

/* Enrol those of the hits that may join, and keep only the others. */
static sw_status admit(gathering *self, pairs *others, sw_error *err)
{
    others->work = judge;
    SW_TRY(work_on(others, err));
    size_t kept = 0;
    for (size_t i = 0; i < others->count; i++)
        if (others->hits[i].score > 0)
            SW_TRY(enrol(self, &others->hits[i], err));
        else
            others->hits[kept++] = others->hits[i];
    others->count = kept;
    return SW_OK;
}

/* Add the rows of those that are joining, whose scores are those of `job`, and make the profile. */
static sw_status build(gathering *self, const sw_query_job *job, sw_error *err)
{
    size_t left;
    for (const sw_scored *hit = hits_in(&self->joining, &left); left > 0;) {
        sw_scored taken[ROWS_AT_ONCE];
        pairs some = {self->aligning,   self->query,   job,
                      .work = make_row, .hits = taken, .rows = self->rows};
        for (; left > 0 && some.count < ROWS_AT_ONCE; left--, hit++)
            if (sw_msa_takes_next(&self->msa))
                taken[some.count++] = *hit;
        SW_TRY(work_on(&some, err));
        for (const row *each = self->rows; each < self->rows + some.count; each++)
            SW_TRY(sw_msa_add(&self->msa, each->start, each->kinds.data, (uint32_t)each->kinds.size,
                              err));
    }
    self->joining.size = 0;
    SW_TRY(sw_pssm_estimate(self->pssm, self->model, &self->msa, err));
    sw_pssm_score(self->pssm, self->model, self->query->record.residues);
    return sw_pssm_calibrate(self->pssm, self->model, self->aligning->searcher->tracers.isa, err);
}

/* The new profile tells which of the weaker hits are relatives, a round before a scan would. */
static sw_status look_again(gathering *self, pairs weaker, sw_error *err)
{
    const sw_query_job job = {.profile = sw_pssm_profile(self->pssm, self->model),
                              .serial = sw_job_serial()};
    sw_statistics statistics = *self->query->settings->statistics;
    statistics.gapped = &self->pssm->gumbel;
    weaker.job = &job;
    weaker.statistics = &statistics;
    weaker.work = score_anew;
    SW_TRY(work_on(&weaker, err));
    SW_TRY(admit(self, &weaker, err));
    return self->joining.size > 0 ? build(self, &job, err) : SW_OK;
}

static sw_status make_profile(gathering *self, bool regardless, sw_error *err)
{
    const sw_query *query = self->query;
    const uint64_t limit = sw_gather_limit(query->settings);
    const size_t count = SW_MIN(query->candidate_count, limit > 0 ? limit : SIZE_MAX);
    SW_TRY(sw_buffer_append(&self->weaker, query->candidates, count * sizeof(sw_scored), err));
    pairs weaker = {self->aligning, query, query->jobs, .statistics = query->settings->statistics};
    weaker.hits = hits_in(&self->weaker, &weaker.count);
    SW_TRY(admit(self, &weaker, err));
    sw_buffer *included = &query->course->included;
    const bool grown = included->size > self->known * sizeof(uint64_t);
    if (!grown && !regardless)
        return SW_OK;
    SW_TRY(sw_pssm_new(query->record.length, &self->pssm, err));
    SW_TRY(
        sw_msa_begin(&self->msa, self->model, query->record.residues, query->record.length, err));
    SW_TRY(build(self, query->jobs, err));
    if (!grown)
        return SW_OK;
    SW_TRY(look_again(self, weaker, err));
    qsort(included->data, included->size / sizeof(uint64_t), sizeof(uint64_t), by_position);
    return SW_OK;
}

sw_status sw_gather(const sw_aligning *aligning, const sw_query *query, bool regardless,
                    sw_pssm **out, sw_error *err)
{
    gathering self = {aligning, query, query->settings->model,
                      .known = query->course->included.size / sizeof(uint64_t)};
    const sw_status status = make_profile(&self, regardless, err);
    for (size_t i = 0; i < ROWS_AT_ONCE; i++)
        sw_buffer_free(&self.rows[i].kinds);
    sw_buffer_free(&self.joining);
    sw_buffer_free(&self.weaker);
    sw_msa_free(&self.msa);
    *out = self.pssm;
    return status;
}

/* How many of the candidates to score for a floor: none unless they promise a high one. */
static size_t count_witnesses(const sw_aligning *aligning, const sw_query *query)
{
    const sw_hit_rules *rules = &query->settings->rules;
    const sw_statistics *statistics = query->settings->statistics;
    const uint64_t wanted = rules->top.share > 0 ? 1 : rules->max_hits;
    if (wanted == 0 || wanted > query->candidate_count ||
        aligning->searcher->device.options.exact_only ||
        !joins(query, statistics, &query->candidates[wanted - 1]))
        return 0;
    uint64_t residues = 0;
    for (size_t i = 0; i < wanted; i++)
        residues += query->candidates[i].length;
    return (double)residues * STRANGERS_A_WITNESS <= (double)statistics->database_size ? wanted : 0;
}

sw_status sw_gather_floor(const sw_aligning *aligning, sw_query *query, sw_error *err)
{
    pairs witnesses = {aligning, query, query->jobs, .work = score_anew,
                       .count = count_witnesses(aligning, query)};
    if (witnesses.count == 0)
        return SW_OK;
    sw_buffer copy = {0};
    sw_hit_list *list;
    SW_TRY(sw_hit_list_new(&query->settings->rules, query->record.length, &list, err));
    sw_status status =
        sw_buffer_append(&copy, query->candidates, witnesses.count * sizeof(sw_scored), err);
    witnesses.hits = (sw_scored *)copy.data;
    if (status == SW_OK)
        status = work_on(&witnesses, err);
    if (status == SW_OK)
        status = sw_hit_list_add(list, witnesses.hits, witnesses.count, err);
    sw_hit_list_finish(list, &witnesses.count);
    query->jobs->floor = sw_hit_list_least(list);
    sw_hit_list_free(list);
    sw_buffer_free(&copy);
    return status;
}
