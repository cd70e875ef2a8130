/* From a round's hits to the next round's profile. */
#include <stdlib.h>

#include "search/profile/course.h"

typedef struct {
    const sw_aligning *aligning;
    const sw_query *query;
    const sw_profile_model *model;
    sw_tracer *tracer;
    size_t known; /* how many subjects had joined before this round */
    sw_msa msa;
    sw_buffer kinds;
    sw_pssm *pssm;
} gathering;

static int by_position(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static bool joins(const gathering *self, const sw_statistics *statistics, const sw_scored *hit)
{
    return hit->score > 0 &&
           sw_evalue(statistics, hit->score, self->query->record.length, hit->length) <=
               self->query->settings->options.inclusion_evalue;
}

static sw_status enrol(const gathering *self, uint64_t position, sw_error *err)
{
    sw_buffer *included = &self->query->course->included;
    if (self->known > 0 &&
        bsearch(&position, included->data, self->known, sizeof position, by_position))
        return SW_OK;
    return sw_buffer_append(included, &position, sizeof position, err);
}

static sw_status fetch(const gathering *self, const sw_scored *hit, sw_record *subject,
                       sw_error *err)
{
    if (atomic_load(self->aligning->cancelled))
        return sw_stopped(err);
    return sw_corpus_read(self->tracer->cursor, hit->position, SW_READ_RESIDUES, subject, err);
}

static sw_status add_row(gathering *self, const sw_query_job *job, const sw_record *subject,
                         int32_t score, sw_error *err)
{
    const sw_scored_path *paths;
    size_t count;
    SW_TRY(sw_tracer_paths(self->tracer, job, subject, (sw_paths_wanted){score, score, 1}, &paths,
                           &count, err));
    const sw_path path = paths->path;
    uint8_t *kind = self->kinds.data;
    const uint8_t *residue = subject->residues + path.subject_start;
    for (size_t i = 0; i < path.length; i++) {
        if (path.steps[i] != SW_STEP_SUBJECT)
            *kind++ = path.steps[i] == SW_STEP_PAIR ? self->model->kind_of[*residue] : SW_KIND_GAP;
        residue += path.steps[i] != SW_STEP_QUERY;
    }
    return sw_msa_add(&self->msa, path.query_start, self->kinds.data,
                      path.query_end - path.query_start, err);
}

static sw_status build(const gathering *self, sw_error *err)
{
    SW_TRY(sw_pssm_estimate(self->pssm, self->model, &self->msa, err));
    sw_pssm_score(self->pssm, self->model, self->query->record.residues);
    return sw_pssm_calibrate(self->pssm, self->model, self->aligning->searcher->tracers.isa, err);
}

/* The new profile tells which of the weaker hits are relatives, a round before a scan would. */
static sw_status look_again(gathering *self, sw_error *err)
{
    const sw_query *query = self->query;
    const sw_query_job job = {.profile = sw_pssm_profile(self->pssm, self->model),
                              .serial = sw_job_serial()};
    sw_statistics statistics = *query->settings->statistics;
    statistics.gapped = &self->pssm->gumbel;
    sw_aligner_set_query(self->tracer->aligner, &job.profile);
    self->tracer->serial = 0;
    bool grown = false;
    for (size_t i = 0; i < query->candidate_count; i++) {
        sw_scored hit = query->candidates[i];
        if (joins(self, query->settings->statistics, &hit))
            continue;
        sw_record subject;
        SW_TRY(fetch(self, &hit, &subject, err));
        SW_TRY(sw_aligner_score(self->tracer->aligner, subject.residues, subject.length, &hit.score,
                                err));
        if (!joins(self, &statistics, &hit))
            continue;
        grown = true;
        SW_TRY(enrol(self, hit.position, err));
        SW_TRY(sw_msa_takes_next(&self->msa) ? add_row(self, &job, &subject, hit.score, err)
                                             : SW_OK);
    }
    return grown ? build(self, err) : SW_OK;
}

static sw_status make_profile(gathering *self, bool grown, sw_error *err)
{
    const sw_query *query = self->query;
    const sw_record *record = &query->record;
    SW_TRY(sw_pssm_new(record->length, &self->pssm, err));
    SW_TRY(sw_buffer_reserve(&self->kinds, record->length, err));
    SW_TRY(sw_msa_begin(&self->msa, self->model, record->residues, record->length, err));
    for (size_t i = 0; i < query->candidate_count; i++) {
        const sw_scored *hit = &query->candidates[i];
        if (!joins(self, query->settings->statistics, hit) || !sw_msa_takes_next(&self->msa))
            continue;
        sw_record subject;
        SW_TRY(fetch(self, hit, &subject, err));
        SW_TRY(add_row(self, query->jobs, &subject, hit->score, err));
    }
    SW_TRY(build(self, err));
    return grown ? look_again(self, err) : SW_OK;
}

sw_status sw_gather(const sw_aligning *aligning, const sw_query *query, bool regardless,
                    sw_pssm **out, sw_error *err)
{
    *out = NULL;
    sw_buffer *included = &query->course->included;
    gathering self = {aligning, query, query->settings->model,
                      .known = included->size / sizeof(uint64_t)};
    for (size_t i = 0; i < query->candidate_count; i++)
        if (joins(&self, query->settings->statistics, &query->candidates[i]))
            SW_TRY(enrol(&self, query->candidates[i].position, err));
    const bool grown = included->size > self.known * sizeof(uint64_t);
    if (!grown && !regardless)
        return SW_OK;
    SW_TRY(sw_tracer_borrow(&aligning->searcher->tracers, &self.tracer, err));
    const sw_status status = make_profile(&self, grown, err);
    sw_tracer_return(&aligning->searcher->tracers, self.tracer);
    sw_msa_free(&self.msa);
    sw_buffer_free(&self.kinds);
    if (grown)
        qsort(included->data, included->size / sizeof(uint64_t), sizeof(uint64_t), by_position);
    *out = self.pssm;
    return status;
}
