/* A k-mer search finds each job's likely best hits, and their exact scores raise its floor. The
 * k-mers only choose which subjects to score, so they may miss anything. */
#include "search/scan/early_floors.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "format/base/clock.h"
#include "format/seq/alphabet.h"
#include "search/scan/costs.h"
#include "search/scan/query_window.h"
#include "search/scan/scorer.h"

typedef struct {
    const size_t *batches; /* to search */
    size_t batch_count;
    unsigned stride; /* from one k-mer of a subject to the next */
} kmer_plan;

enum {
    LONGEST_KMER = 16,
    MOST_IN_BUCKET = 32,
    DROP_ROWS = 4,          /* an extension ends this many mean row maxima below its best */
    LEAST_MATCH_ROWS = 9,   /* and a candidate scores this many in all */
    STEPS_PER_RESIDUE = 16, /* of extension in a batch, which bounds the cost of repeats */
    MOST_BYTES = 64 << 20,  /* in batches, among all threads */
};

static const double KMER_CHANCE = 6e-8; /* that two k-mers are equal: 6 amino acids, or 12 bases */

typedef struct {
    uint32_t next; /* in its bucket, from 1 */
    uint32_t check, job, position;
} kmer;

/* The ungapped matches between a job and the subject in hand, in the order of both sequences. */
typedef struct {
    uint32_t query_end, subject_end;
    int32_t score;
} chain;

typedef struct {
    sw_scratch space;
    chain *chains;     /* for each job; all zero between subjects */
    uint32_t *started; /* the jobs whose chains are not zero */
    size_t started_count;
    int64_t steps_left;
} kmer_worker;

typedef struct {
    const sw_engine_options *options;
    const kmer_plan *plan;
    const sw_job *jobs;
    size_t job_count;
    uint64_t masks[2]; /* of a k-mer's bytes */
    unsigned kmer_length, bits;
    uint64_t *filter;  /* two bits for each k-mer, in an entry for four buckets */
    uint32_t *buckets; /* 2^bits */
    kmer *kmers;
    int32_t *mean_maxima; /* for each job */
    kmer_worker *workers;
} kmer_search;

/* About how long it takes for jobs of so many rows, where each thread gets so many residues. */
static double kmer_search_seconds(double rows, double residues, unsigned stride)
{
    const double lookup =
        SW_COST_KMER_PROBE_SECONDS + rows * KMER_CHANCE * SW_COST_KMER_EXTEND_SECONDS;
    return rows * SW_COST_KMER_INDEX_SECONDS +
           residues * (SW_COST_KMER_READ_SECONDS + lookup / stride);
}

static inline uint64_t hash_at(const kmer_search *self, const uint8_t *codes)
{
    uint64_t halves[2];
    memcpy(halves, codes, sizeof halves);
    return (halves[0] & self->masks[0]) * UINT64_C(0x9E3779B97F4A7C15) +
           (halves[1] & self->masks[1]) * UINT64_C(0xC2B2AE3D27D4EB4F);
}

static inline uint64_t filter_bits(uint64_t hash)
{
    return UINT64_C(1) << (hash >> 30 & 63) | UINT64_C(1) << (hash >> 36 & 63);
}

static void choose_kmer_length(kmer_search *self, const uint8_t *codes, size_t rows)
{
    double counts[SW_ALPHABET_SIZE] = {0}, chance = 0;
    for (size_t i = 0; i < rows; i++)
        counts[codes[i]]++;
    for (size_t code = 0; code < SW_ALPHABET_SIZE; code++)
        chance += counts[code] * (counts[code] - 1) / ((double)rows * (double)rows);
    self->kmer_length = 1;
    while (self->kmer_length < LONGEST_KMER && pow(chance, self->kmer_length) > KMER_CHANCE)
        self->kmer_length++;
    memset(self->masks, 0xFF, self->kmer_length);
}

/* Write each job's best-scoring residues, end to end, in `codes`. */
static sw_status write_consensus(kmer_search *self, uint8_t *codes, sw_buffer *scratch,
                                 sw_error *err)
{
    for (size_t job = 0; job < self->job_count; job++) {
        const sw_profile *profile = self->jobs[job].profile;
        SW_TRY(sw_buffer_reserve(scratch, profile->length * sizeof(sw_row_maximum), err));
        sw_row_maximum *maxima = (sw_row_maximum *)scratch->data;
        sw_find_row_maxima(profile, maxima);
        double sum = 0;
        for (uint32_t i = 0; i < profile->length; i++) {
            *codes++ = maxima[i].code;
            sum += maxima[i].score;
        }
        self->mean_maxima[job] = (int32_t)lround(sum / profile->length);
    }
    return SW_OK;
}

static void index_kmers(kmer_search *self, const uint8_t *codes)
{
    uint32_t count = 0;
    for (uint32_t job = 0; job < self->job_count; codes += self->jobs[job++].profile->length) {
        for (uint32_t i = 0; i + self->kmer_length <= self->jobs[job].profile->length; i++) {
            const uint64_t hash = hash_at(self, codes + i), bucket = hash >> (64 - self->bits);
            const kmer fresh = {self->buckets[bucket], (uint32_t)(hash >> 16), job, i};
            const kmer *last = &self->kmers[fresh.next];
            if (fresh.next && last->job == job && last->check == fresh.check)
                continue;
            self->filter[bucket / 4] |= filter_bits(hash);
            self->buckets[bucket] = ++count;
            self->kmers[count] = fresh;
        }
    }
}

static sw_status make_index(kmer_search *self, sw_error *err)
{
    size_t rows = 0;
    for (size_t job = 0; job < self->job_count; job++)
        rows += self->jobs[job].profile->length;
    for (self->bits = 14; (size_t)1 << self->bits < rows;)
        self->bits++;
    self->filter = calloc((size_t)1 << (self->bits - 2), sizeof *self->filter);
    self->buckets = calloc((size_t)1 << self->bits, sizeof *self->buckets);
    self->kmers = calloc(rows + 1, sizeof *self->kmers);
    self->mean_maxima = calloc(self->job_count + 1, sizeof *self->mean_maxima);
    uint8_t *codes = calloc(rows + LONGEST_KMER, 1);
    sw_buffer scratch = {0};
    const sw_status status =
        self->filter && self->buckets && self->kmers && self->mean_maxima && codes
            ? write_consensus(self, codes, &scratch, err)
            : sw_out_of_memory(err);
    if (status == SW_OK) {
        choose_kmer_length(self, codes, rows);
        index_kmers(self, codes);
    }
    sw_buffer_free(&scratch);
    free(codes);
    return status;
}

/* The best score of up to `most` pairs from (i, j) on in `direction`, and how many give it. */
static inline int32_t extend(const sw_profile *profile, const uint8_t *subject, int64_t i,
                             int64_t j, int direction, uint32_t most, int32_t drop, uint32_t *pairs)
{
    int32_t score = 0, best = 0;
    *pairs = 0;
    for (uint32_t k = 1; k <= most && score >= best - drop; k++, i += direction, j += direction) {
        score += sw_profile_row(profile, (uint32_t)i)->against[subject[j]];
        *pairs = score > best ? k : *pairs;
        best = SW_MAX(best, score);
    }
    return best;
}

static void extend_match(const kmer_search *self, kmer_worker *own, const kmer *found,
                         sw_sequence subject, uint32_t j)
{
    chain *so_far = &own->chains[found->job];
    const sw_profile *profile = self->jobs[found->job].profile;
    const uint32_t i = found->position;
    if (j < so_far->subject_end)
        return;
    const bool in_order = i >= so_far->query_end;
    const uint32_t behind =
        in_order ? SW_MIN(i - so_far->query_end, j - so_far->subject_end) : SW_MIN(i, j);
    const uint32_t ahead = SW_MIN(profile->length - i, subject.length - j);
    const int32_t drop = DROP_ROWS * self->mean_maxima[found->job];
    uint32_t left, right;
    int32_t score =
        extend(profile, subject.residues, (int64_t)i - 1, (int64_t)j - 1, -1, behind, drop, &left) +
        extend(profile, subject.residues, i, j, 1, ahead, drop, &right);
    own->steps_left -= left + right + LONGEST_KMER;
    if (in_order && so_far->score > 0)
        score += so_far->score - drop;
    if (score <= so_far->score)
        return;
    if (so_far->score == 0)
        own->started[own->started_count++] = found->job;
    *so_far = (chain){i + right, j + right, score};
}

static void search_subject(const kmer_search *self, kmer_worker *own, sw_sequence subject)
{
    const unsigned shift = 64 - self->bits, stride = self->plan->stride;
    for (uint32_t j = 0; j + LONGEST_KMER <= subject.length; j += stride) {
        const uint64_t hash = hash_at(self, subject.residues + j), bits = filter_bits(hash);
        if ((self->filter[hash >> shift >> 2] & bits) != bits)
            continue;
        uint32_t next = self->buckets[hash >> shift];
        for (int tries = 0; next && tries < MOST_IN_BUCKET && own->steps_left > 0; tries++) {
            const kmer *found = &self->kmers[next];
            if (found->check == (uint32_t)(hash >> 16))
                extend_match(self, own, found, subject, j);
            next = found->next;
        }
    }
}

static sw_status search_batch(void *context, size_t index, unsigned worker, sw_error *err)
{
    const kmer_search *self = context;
    const sw_subjects *subjects = self->options->subjects;
    kmer_worker *own = &self->workers[worker];
    index = self->plan->batches[index];
    own->chains = own->chains ? own->chains : calloc(self->job_count, sizeof(chain));
    own->started = own->started ? own->started : calloc(self->job_count, sizeof(uint32_t));
    if (!own->chains || !own->started)
        return sw_out_of_memory(err);
    sw_batch batch;
    SW_TRY(sw_scratch_reserve(&own->space, sw_subjects_room(subjects, index), err));
    SW_TRY(sw_subjects_read_all(subjects, index, own->space.data, &batch, err));
    own->steps_left = STEPS_PER_RESIDUE * (int64_t)SW_MAX(own->space.capacity, 1 << 20);
    for (uint32_t i = 0; i < batch.count; i++) {
        search_subject(self, own, (sw_sequence){batch.bytes + batch.offsets[i], batch.lengths[i]});
        while (own->started_count > 0) {
            const uint32_t job = own->started[--own->started_count];
            const sw_scored candidate = {batch.positions[i], batch.lengths[i],
                                         own->chains[job].score};
            own->chains[job] = (chain){0};
            if (candidate.score >= LEAST_MATCH_ROWS * self->mean_maxima[job])
                SW_TRY(sw_hit_list_add(self->jobs[job].hits, &candidate, 1, err));
        }
    }
    return sw_engine_advance(self->options, 0, err);
}

/* Offer each job's `hits` its candidates, with rough scores. */
static sw_status find_candidates(const sw_engine_options *options, const kmer_plan *plan,
                                 const sw_job *jobs, size_t count, sw_error *err)
{
    size_t largest = 1;
    for (size_t i = 0; i < plan->batch_count; i++)
        largest = SW_MAX(largest, sw_subjects_room(options->subjects, plan->batches[i]));
    const unsigned threads = (unsigned)SW_MIN(options->threads, MOST_BYTES / largest);
    if (threads == 0)
        return SW_OK;
    kmer_search self = {options, plan, jobs, count,
                        .workers = calloc(threads, sizeof(kmer_worker))};
    sw_status status = self.workers ? make_index(&self, err) : sw_out_of_memory(err);
    if (status == SW_OK)
        status = sw_pool_for(options->pool, threads, plan->batch_count, search_batch, &self, err);
    for (unsigned i = 0; self.workers && i < threads; i++) {
        sw_scratch_free(&self.workers[i].space);
        free(self.workers[i].chains);
        free(self.workers[i].started);
    }
    free(self.workers);
    free(self.filter);
    free(self.buckets);
    free(self.kmers);
    free(self.mean_maxima);
    return status;
}

enum {
    USUAL_FAMILY = 25,            /* few queries have more close relatives, */
    SUBJECTS_PER_RELATIVE = 4096, /* unless the database is large */
    SPARE_CANDIDATES = 2,
    SHORTEST_STRIDE = 4,
    LONGEST_STRIDE = 16,
    SIMILAR_LENGTH = 8, /* lengths that differ by one part in so many */
};

/* Shares of the full scan's estimated time. */
static const double KMER_TIME_SHARE = 0.015;   /* added to the time budget for each group */
static const double SCORING_TIME_SHARE = 0.2;  /* the most for scoring candidates exactly */
static const double HALF_STRIDE_SHARE = 0.002; /* what halving the stride saves at best */

/* Of the time saved on the previous group, this share is added to the budget too. */
static const double SAVING_SHARE = 0.2;

typedef struct {
    sw_floor_request group;
    sw_time_budget *budget;
    sw_job *candidates; /* the same profiles, with lists for find_candidates() */
    sw_scorer *scorers;
    size_t *batches;
} floor_search;

static uint64_t hits_wanted(const sw_floor_prover *prover, const sw_hit_rules *rules)
{
    return prover->prove ? prover->wanted : rules->top.share > 0 ? 1 : rules->max_hits;
}

static uint64_t wanted_for(const floor_search *self, size_t job)
{
    return hits_wanted(&self->group.prover, sw_hit_list_rules(self->group.jobs[job].hits));
}

static bool has_length_of_a_job(const floor_search *self, const sw_batch_info *batch)
{
    for (size_t i = 0; i < self->group.count; i++) {
        const uint32_t length = self->group.jobs[i].profile->length;
        if (batch->longest >= length - length / SIMILAR_LENGTH &&
            batch->shortest <= length + length / SIMILAR_LENGTH)
            return true;
    }
    return false;
}

/* The most thorough search that the time budget covers. With few jobs it may cover only the
 * subjects of about their own lengths, where their closest relatives are. */
static kmer_plan plan_kmer_search(const floor_search *self)
{
    const sw_subjects *subjects = self->group.options->subjects;
    self->budget->seconds +=
        self->group.scan_seconds * (KMER_TIME_SHARE + SAVING_SHARE * self->budget->saved_share);
    for (int similar_only = 0; similar_only <= 1; similar_only++) {
        kmer_plan plan = {self->batches, 0, LONGEST_STRIDE};
        double residues = 0;
        for (size_t i = 0; i < subjects->batch_count; i++) {
            if (similar_only && !has_length_of_a_job(self, &subjects->batches[i].info))
                continue;
            self->batches[plan.batch_count++] = i;
            residues += subjects->batches[i].info.residues;
        }
        residues /= (double)SW_MAX(SW_MIN(self->group.options->threads, plan.batch_count), 1);
        double cost = kmer_search_seconds(self->group.rows, residues, plan.stride);
        for (; plan.stride > SHORTEST_STRIDE; plan.stride /= 2) {
            const double higher_cost =
                kmer_search_seconds(self->group.rows, residues, plan.stride / 2);
            if (higher_cost >
                SW_MIN(cost + HALF_STRIDE_SHARE * self->group.scan_seconds, self->budget->seconds))
                break;
            cost = higher_cost;
        }
        if (cost <= self->budget->seconds)
            return plan;
    }
    return (kmer_plan){0};
}

/* Score a job's candidates into `found`, best first, as far as the time allows. */
static sw_status score_candidates(const floor_search *self, size_t job, sw_scorer *scorer,
                                  sw_hit_list *found, sw_error *err)
{
    const sw_engine_options *options = self->group.options;
    const sw_profile *profile = self->group.jobs[job].profile;
    size_t count;
    const sw_scored *candidates = sw_hit_list_finish(self->candidates[job].hits, &count);
    if (count < wanted_for(self, job))
        return SW_OK;
    const double threads = SW_MIN(options->threads, self->group.rows / profile->length);
    double residues = SCORING_TIME_SHARE * self->group.scan_seconds * threads *
                      SW_COST_CPU_PAIR_RATE / self->group.rows;
    for (size_t i = 0; i < count && candidates[i].length <= residues; i++) {
        sw_scored hit = candidates[i];
        residues -= hit.length;
        SW_TRY(sw_scorer_score_at(scorer, profile, hit.position, &hit.score, err));
        SW_TRY(sw_hit_list_add(found, &hit, 1, err));
        SW_TRY(sw_engine_advance(options, 0, err));
    }
    return SW_OK;
}

static sw_status raise_floor(void *context, size_t index, unsigned worker, sw_error *err)
{
    const floor_search *self = context;
    const sw_floor_prover *prover = &self->group.prover;
    const sw_job *job = &self->group.jobs[index];
    sw_hit_list *found;
    SW_TRY(sw_hit_list_new_like(job->hits, &found, err));
    sw_status status = score_candidates(self, index, &self->scorers[worker], found, err);
    size_t count;
    const sw_scored *hits = sw_hit_list_finish(found, &count);
    int32_t floor = sw_hit_list_least(found);
    sw_hit_list_raise(job->hits, floor);
    if (status == SW_OK && prover->prove && count > 0)
        status = prover->prove(prover->context, job, hits, count, worker, &floor, err);
    sw_hit_list_raise(job->hits, floor);
    sw_hit_list_free(found);
    return status;
}

/* A subject ranks by its best frame, so neighbours with one owner all get the highest floor that
 * was found. A job's `min_score` is its own. */
static void share_floors(const floor_search *self)
{
    const sw_job *jobs = self->group.jobs;
    for (size_t first = 0, end = 0; first < self->group.count; first = end) {
        int32_t floor = 0;
        for (; end < self->group.count && jobs[end].owner == jobs[first].owner; end++) {
            const int32_t least = sw_hit_list_least(jobs[end].hits);
            if (least > sw_hit_list_rules(jobs[end].hits)->min_score)
                floor = SW_MAX(floor, least);
        }
        for (size_t i = first; jobs[first].owner && i < end; i++)
            sw_hit_list_raise(jobs[i].hits, floor);
    }
}

/* A floor saves about as many rows as it takes perfect pairs to reach it. */
static void estimate_saving(const floor_search *self)
{
    double saved = 0;
    for (size_t i = 0; i < self->group.count; i++) {
        const sw_job *job = &self->group.jobs[i];
        const double rise = sw_hit_list_least(job->hits) - sw_hit_list_rules(job->hits)->min_score;
        saved += SW_MIN(2 * rise / SW_MAX(job->profile->highest, 1), job->profile->length);
    }
    self->budget->saved_share = saved / self->group.rows;
}

static sw_status find_floors(floor_search *self, sw_error *err)
{
    const sw_engine_options *options = self->group.options;
    const kmer_plan plan = plan_kmer_search(self);
    if (plan.batch_count == 0)
        return SW_OK;
    for (size_t i = 0; i < self->group.count; i++) {
        const uint64_t wanted = wanted_for(self, i);
        const sw_hit_rules rules = {.max_hits = wanted + wanted / 4 + SPARE_CANDIDATES};
        self->candidates[i].profile = self->group.jobs[i].profile;
        SW_TRY(sw_hit_list_new(&rules, 0, &self->candidates[i].hits, err));
    }
    const double start = sw_seconds();
    SW_TRY(find_candidates(options, &plan, self->candidates, self->group.count, err));
    SW_TRY(sw_pool_for(options->pool, options->threads, self->group.count, raise_floor, self, err));
    self->budget->seconds -= sw_seconds() - start;
    share_floors(self);
    estimate_saving(self);
    return SW_OK;
}

/* A floor needs as many close relatives as there are hits wanted, so those must be few. */
bool sw_floors_are_promising(const sw_subjects *subjects, const sw_floor_prover *prover,
                             const sw_hit_rules *rules)
{
    const uint64_t all = subjects->sequences, wanted = hits_wanted(prover, rules);
    return wanted > 0 && wanted <= SW_MIN(SW_MAX(USUAL_FAMILY, all / SUBJECTS_PER_RELATIVE), all);
}

static bool is_worth_seeking(const sw_floor_request *group)
{
    bool promising = group->rows < INT32_MAX, needed = false;
    for (const sw_job *job = group->jobs; job < group->jobs + group->count; job++) {
        promising &= sw_floors_are_promising(group->options->subjects, &group->prover,
                                             sw_hit_list_rules(job->hits));
        needed |= !job->has_early_floor;
    }
    return promising && needed;
}

sw_status sw_raise_floors(const sw_floor_request *request, sw_time_budget *budget, sw_error *err)
{
    floor_search self = {.group = *request, .budget = budget};
    if (!is_worth_seeking(request))
        return SW_OK;
    self.candidates = calloc(request->count, sizeof *self.candidates);
    self.scorers = sw_scorers_new(request->options);
    self.batches = calloc(request->options->subjects->batch_count, sizeof *self.batches);
    const sw_status status = self.candidates && self.scorers && self.batches
                                 ? find_floors(&self, err)
                                 : sw_out_of_memory(err);
    for (size_t i = 0; self.candidates && i < request->count; i++)
        sw_hit_list_free(self.candidates[i].hits);
    free(self.candidates);
    sw_scorers_free(self.scorers);
    free(self.batches);
    return status;
}
