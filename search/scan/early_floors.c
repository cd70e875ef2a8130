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
    const size_t *batches; /* to look through */
    size_t batch_count;
    unsigned stride; /* from one word of a subject to the next */
} sw_seed_plan;

enum {
    LONGEST_WORD = 16,
    MOST_IN_BUCKET = 32,
    DROP_PEAKS = 4,         /* an extension ends this many mean peaks below its best */
    LEAST_PEAKS = 9,        /* and a relative scores this many in all */
    STEPS_PER_RESIDUE = 16, /* of a batch, after which repeats have cost enough */
    MOST_BYTES = 64 << 20,  /* in batches, among all threads */
};

static const double WORD_CHANCE = 6e-8; /* that two words are equal: 6 amino acids, or 12 bases */

typedef struct {
    uint32_t next; /* in its bucket, from 1 */
    uint32_t check, job, position;
} word;

/* The ungapped matches between a job and the subject in hand, in the order of both. */
typedef struct {
    uint32_t query_end, subject_end;
    int32_t score;
} chain;

typedef struct {
    sw_scratch space;
    chain *chains;     /* for each job; all zero between subjects */
    uint32_t *started; /* the jobs whose chains are not */
    size_t started_count;
    int64_t steps_left;
} seeker;

typedef struct {
    const sw_engine_options *options;
    const sw_seed_plan *plan;
    const sw_job *jobs;
    size_t job_count;
    uint64_t masks[2]; /* of a word's bytes */
    unsigned word_length, bits;
    uint64_t *filter;  /* two bits for each word, in an entry for four buckets */
    uint32_t *buckets; /* 2^bits */
    word *words;
    int32_t *mean_peaks; /* for each job */
    seeker *seekers;
} seeding;

/* About how long it takes for jobs of so many rows, where each thread gets so many residues. */
static double sw_seed_seconds(double rows, double residues, unsigned stride)
{
    const double lookup =
        SW_COST_KMER_PROBE_SECONDS + rows * WORD_CHANCE * SW_COST_KMER_EXTEND_SECONDS;
    return rows * SW_COST_KMER_INDEX_SECONDS +
           residues * (SW_COST_KMER_READ_SECONDS + lookup / stride);
}

static inline uint64_t hash_at(const seeding *self, const uint8_t *codes)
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

static void choose_word_length(seeding *self, const uint8_t *codes, size_t rows)
{
    double counts[SW_ALPHABET_SIZE] = {0}, chance = 0;
    for (size_t i = 0; i < rows; i++)
        counts[codes[i]]++;
    for (size_t code = 0; code < SW_ALPHABET_SIZE; code++)
        chance += counts[code] * (counts[code] - 1) / ((double)rows * (double)rows);
    self->word_length = 1;
    while (self->word_length < LONGEST_WORD && pow(chance, self->word_length) > WORD_CHANCE)
        self->word_length++;
    memset(self->masks, 0xFF, self->word_length);
}

/* Spell each job with the residues that score best, end to end in `codes`. */
static sw_status spell_jobs(seeding *self, uint8_t *codes, sw_buffer *scratch, sw_error *err)
{
    for (size_t job = 0; job < self->job_count; job++) {
        const sw_profile *profile = self->jobs[job].profile;
        SW_TRY(sw_buffer_reserve(scratch, profile->length * sizeof(sw_row_maximum), err));
        sw_row_maximum *peaks = (sw_row_maximum *)scratch->data;
        sw_find_row_maxima(profile, peaks);
        double sum = 0;
        for (uint32_t i = 0; i < profile->length; i++) {
            *codes++ = peaks[i].code;
            sum += peaks[i].score;
        }
        self->mean_peaks[job] = (int32_t)lround(sum / profile->length);
    }
    return SW_OK;
}

static void index_words(seeding *self, const uint8_t *codes)
{
    uint32_t count = 0;
    for (uint32_t job = 0; job < self->job_count; codes += self->jobs[job++].profile->length) {
        for (uint32_t i = 0; i + self->word_length <= self->jobs[job].profile->length; i++) {
            const uint64_t hash = hash_at(self, codes + i), bucket = hash >> (64 - self->bits);
            const word fresh = {self->buckets[bucket], (uint32_t)(hash >> 16), job, i};
            const word *last = &self->words[fresh.next];
            if (fresh.next && last->job == job && last->check == fresh.check)
                continue;
            self->filter[bucket / 4] |= filter_bits(hash);
            self->buckets[bucket] = ++count;
            self->words[count] = fresh;
        }
    }
}

static sw_status make_index(seeding *self, sw_error *err)
{
    size_t rows = 0;
    for (size_t job = 0; job < self->job_count; job++)
        rows += self->jobs[job].profile->length;
    for (self->bits = 14; (size_t)1 << self->bits < rows;)
        self->bits++;
    self->filter = calloc((size_t)1 << (self->bits - 2), sizeof *self->filter);
    self->buckets = calloc((size_t)1 << self->bits, sizeof *self->buckets);
    self->words = calloc(rows + 1, sizeof *self->words);
    self->mean_peaks = calloc(self->job_count + 1, sizeof *self->mean_peaks);
    uint8_t *codes = calloc(rows + LONGEST_WORD, 1);
    sw_buffer scratch = {0};
    const sw_status status =
        self->filter && self->buckets && self->words && self->mean_peaks && codes
            ? spell_jobs(self, codes, &scratch, err)
            : sw_out_of_memory(err);
    if (status == SW_OK) {
        choose_word_length(self, codes, rows);
        index_words(self, codes);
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

static void follow_word(const seeding *self, seeker *seek, const word *found, sw_sequence subject,
                        uint32_t j)
{
    chain *links = &seek->chains[found->job];
    const sw_profile *profile = self->jobs[found->job].profile;
    const uint32_t i = found->position;
    if (j < links->subject_end)
        return;
    const bool in_order = i >= links->query_end;
    const uint32_t behind =
        in_order ? SW_MIN(i - links->query_end, j - links->subject_end) : SW_MIN(i, j);
    const uint32_t ahead = SW_MIN(profile->length - i, subject.length - j);
    const int32_t drop = DROP_PEAKS * self->mean_peaks[found->job];
    uint32_t left, right;
    int32_t score =
        extend(profile, subject.residues, (int64_t)i - 1, (int64_t)j - 1, -1, behind, drop, &left) +
        extend(profile, subject.residues, i, j, 1, ahead, drop, &right);
    seek->steps_left -= left + right + LONGEST_WORD;
    if (in_order && links->score > 0)
        score += links->score - drop;
    if (score <= links->score)
        return;
    if (links->score == 0)
        seek->started[seek->started_count++] = found->job;
    *links = (chain){i + right, j + right, score};
}

static void seek_words(const seeding *self, seeker *seek, sw_sequence subject)
{
    const unsigned shift = 64 - self->bits, stride = self->plan->stride;
    for (uint32_t j = 0; j + LONGEST_WORD <= subject.length; j += stride) {
        const uint64_t hash = hash_at(self, subject.residues + j), bits = filter_bits(hash);
        if ((self->filter[hash >> shift >> 2] & bits) != bits)
            continue;
        uint32_t next = self->buckets[hash >> shift];
        for (int tries = 0; next && tries < MOST_IN_BUCKET && seek->steps_left > 0; tries++) {
            const word *found = &self->words[next];
            if (found->check == (uint32_t)(hash >> 16))
                follow_word(self, seek, found, subject, j);
            next = found->next;
        }
    }
}

static sw_status seek_in_batch(void *context, size_t index, unsigned worker, sw_error *err)
{
    const seeding *self = context;
    const sw_subjects *subjects = self->options->subjects;
    seeker *seek = &self->seekers[worker];
    index = self->plan->batches[index];
    seek->chains = seek->chains ? seek->chains : calloc(self->job_count, sizeof(chain));
    seek->started = seek->started ? seek->started : calloc(self->job_count, sizeof(uint32_t));
    if (!seek->chains || !seek->started)
        return sw_out_of_memory(err);
    sw_batch batch;
    SW_TRY(sw_scratch_reserve(&seek->space, sw_subjects_room(subjects, index), err));
    SW_TRY(sw_subjects_read(subjects, index, seek->space.data, &batch, err));
    seek->steps_left = STEPS_PER_RESIDUE * (int64_t)SW_MAX(seek->space.capacity, 1 << 20);
    for (uint32_t i = 0; i < batch.count; i++) {
        seek_words(self, seek, (sw_sequence){batch.bytes + batch.offsets[i], batch.lengths[i]});
        while (seek->started_count > 0) {
            const uint32_t job = seek->started[--seek->started_count];
            const sw_scored guess = {batch.positions[i], batch.lengths[i], seek->chains[job].score};
            seek->chains[job] = (chain){0};
            if (guess.score >= LEAST_PEAKS * self->mean_peaks[job])
                SW_TRY(sw_hit_list_add(self->jobs[job].hits, &guess, 1, err));
        }
    }
    return sw_engine_advance(self->options, 0, err);
}

/* Offer each job's `hits` its likely relatives, with rough scores. */
static sw_status sw_seed(const sw_engine_options *options, const sw_seed_plan *plan,
                         const sw_job *jobs, size_t count, sw_error *err)
{
    size_t largest = 1;
    for (size_t i = 0; i < plan->batch_count; i++)
        largest = SW_MAX(largest, sw_subjects_room(options->subjects, plan->batches[i]));
    const unsigned threads = (unsigned)SW_MIN(options->threads, MOST_BYTES / largest);
    if (threads == 0)
        return SW_OK;
    seeding self = {options, plan, jobs, count, .seekers = calloc(threads, sizeof(seeker))};
    sw_status status = self.seekers ? make_index(&self, err) : sw_out_of_memory(err);
    if (status == SW_OK)
        status = sw_pool_for(options->pool, threads, plan->batch_count, seek_in_batch, &self, err);
    for (unsigned i = 0; self.seekers && i < threads; i++) {
        sw_scratch_free(&self.seekers[i].space);
        free(self.seekers[i].chains);
        free(self.seekers[i].started);
    }
    free(self.seekers);
    free(self.filter);
    free(self.buckets);
    free(self.words);
    free(self.mean_peaks);
    return status;
}

enum {
    USUAL_FAMILY = 25,            /* few queries have more close relatives, */
    SUBJECTS_PER_RELATIVE = 4096, /* unless the database is large */
    SPARE_GUESSES = 2,
    NARROWEST_STRIDE = 4,
    WIDEST_STRIDE = 16,
    NEAR = 8, /* lengths that differ by one part in so many */
};

/* Shares of the full scan's time. */
static const double STAKE = 0.015, FOR_SCORING = 0.2;
static const double HALVED_STRIDE = 0.002; /* what it saves at best */
static const double REINVESTED = 0.2;      /* of what the last round saved */

typedef struct {
    sw_shortcuts *shortcuts;
    const sw_job *jobs;
    size_t count;
    double rows, seconds;
    sw_job *guesses; /* the same profiles, with lists for sw_seed() */
    sw_scorer *scorers;
    size_t *batches;
} floor_round;

static uint64_t hits_wanted(const floor_round *round, size_t job)
{
    const sw_floor_prover *prover = &round->shortcuts->prover;
    const sw_hit_rules *rules = sw_hit_list_rules(round->jobs[job].hits);
    return prover->prove ? prover->wanted : rules->top.share > 0 ? 1 : rules->max_hits;
}

static bool is_near_a_job(const floor_round *round, const sw_batch_info *batch)
{
    for (size_t i = 0; i < round->count; i++) {
        const uint32_t length = round->jobs[i].profile->length;
        if (batch->longest >= length - length / NEAR && batch->shortest <= length + length / NEAR)
            return true;
    }
    return false;
}

/* What the purse covers. A few jobs may afford only the subjects of their
 * own lengths, where their closest relatives are. */
static sw_seed_plan plan_seeds(const floor_round *round)
{
    sw_shortcuts *shortcuts = round->shortcuts;
    const sw_subjects *subjects = shortcuts->options->subjects;
    shortcuts->purse += round->seconds * (STAKE + REINVESTED * shortcuts->gain);
    for (int near_only = 0; near_only <= 1; near_only++) {
        sw_seed_plan plan = {round->batches, 0, WIDEST_STRIDE};
        double residues = 0;
        for (size_t i = 0; i < subjects->batch_count; i++) {
            if (near_only && !is_near_a_job(round, &subjects->batches[i].info))
                continue;
            round->batches[plan.batch_count++] = i;
            residues += subjects->batches[i].info.residues;
        }
        residues /= (double)SW_MAX(SW_MIN(shortcuts->options->threads, plan.batch_count), 1);
        double cost = sw_seed_seconds(round->rows, residues, plan.stride);
        for (; plan.stride > NARROWEST_STRIDE; plan.stride /= 2) {
            const double dearer = sw_seed_seconds(round->rows, residues, plan.stride / 2);
            if (dearer > SW_MIN(cost + HALVED_STRIDE * round->seconds, shortcuts->purse))
                break;
            cost = dearer;
        }
        if (cost <= shortcuts->purse)
            return plan;
    }
    return (sw_seed_plan){0};
}

/* Score a job's guesses into `found`, best first, as far as the time allows. */
static sw_status score_guesses(const floor_round *round, size_t job, sw_scorer *scorer,
                               sw_hit_list *found, sw_error *err)
{
    const sw_engine_options *options = round->shortcuts->options;
    const sw_profile *profile = round->jobs[job].profile;
    size_t count;
    const sw_scored *guesses = sw_hit_list_finish(round->guesses[job].hits, &count);
    if (count < hits_wanted(round, job))
        return SW_OK;
    const double sharers = SW_MIN(options->threads, round->rows / profile->length);
    double residues = FOR_SCORING * round->seconds * sharers * SW_COST_CPU_PAIR_RATE / round->rows;
    for (size_t i = 0; i < count && guesses[i].length <= residues; i++) {
        sw_scored hit = guesses[i];
        residues -= hit.length;
        SW_TRY(sw_scorer_score_at(scorer, profile, hit.position, &hit.score, err));
        SW_TRY(sw_hit_list_add(found, &hit, 1, err));
        SW_TRY(sw_engine_advance(options, 0, err));
    }
    return SW_OK;
}

static sw_status raise_floor(void *context, size_t index, unsigned worker, sw_error *err)
{
    const floor_round *round = context;
    const sw_floor_prover *prover = &round->shortcuts->prover;
    const sw_job *job = &round->jobs[index];
    sw_hit_list *found;
    SW_TRY(sw_hit_list_new_like(job->hits, &found, err));
    sw_status status = score_guesses(round, index, &round->scorers[worker], found, err);
    size_t count;
    const sw_scored *hits = sw_hit_list_finish(found, &count);
    int32_t floor = sw_hit_list_least(found);
    sw_hit_list_raise(job->hits, floor);
    if (status == SW_OK && prover->prove && count > 0)
        status = prover->prove(prover->context, index, hits, count, worker, &floor, err);
    sw_hit_list_raise(job->hits, floor);
    sw_hit_list_free(found);
    return status;
}

static void share_floors(const floor_round *round)
{
    const void *const *owners = round->shortcuts->owners;
    for (size_t first = 0, end = 0; owners && first < round->count; first = end) {
        int32_t floor = 0;
        for (; end < round->count && owners[end] == owners[first]; end++)
            floor = SW_MAX(floor, sw_hit_list_least(round->jobs[end].hits));
        for (size_t i = first; i < end; i++)
            sw_hit_list_raise(round->jobs[i].hits, floor);
    }
}

/* A floor saves about as many rows as it takes perfect pairs to reach it. */
static void judge_seeds(const floor_round *round)
{
    double saved = 0;
    for (size_t i = 0; i < round->count; i++) {
        const sw_job *job = &round->jobs[i];
        const double rise = sw_hit_list_least(job->hits) - sw_hit_list_rules(job->hits)->min_score;
        saved += SW_MIN(2 * rise / SW_MAX(job->profile->highest, 1), job->profile->length);
    }
    round->shortcuts->gain = saved / round->rows;
}

static sw_status run_round(floor_round *round, sw_error *err)
{
    const sw_engine_options *options = round->shortcuts->options;
    const sw_seed_plan plan = plan_seeds(round);
    if (plan.batch_count == 0)
        return SW_OK;
    for (unsigned i = 0; i < options->threads; i++)
        round->scorers[i] = (sw_scorer){.options = options};
    for (size_t i = 0; i < round->count; i++) {
        const uint64_t wanted = hits_wanted(round, i);
        const sw_hit_rules rules = {.max_hits = wanted + wanted / 4 + SPARE_GUESSES};
        round->guesses[i].profile = round->jobs[i].profile;
        SW_TRY(sw_hit_list_new(&rules, 0, &round->guesses[i].hits, err));
    }
    const double start = sw_seconds();
    SW_TRY(sw_seed(options, &plan, round->guesses, round->count, err));
    SW_TRY(sw_pool_for(options->pool, options->threads, round->count, raise_floor, round, err));
    round->shortcuts->purse -= sw_seconds() - start;
    share_floors(round);
    judge_seeds(round);
    return SW_OK;
}

static bool is_promising(const floor_round *round)
{
    const uint64_t subjects = round->shortcuts->options->subjects->sequences;
    const uint64_t most = SW_MIN(SW_MAX(USUAL_FAMILY, subjects / SUBJECTS_PER_RELATIVE), subjects);
    bool promising = round->rows < INT32_MAX;
    for (size_t i = 0; i < round->count; i++)
        promising &= hits_wanted(round, i) > 0 && hits_wanted(round, i) <= most;
    return promising;
}

sw_status sw_raise_floors(sw_shortcuts *shortcuts, const sw_job *jobs, size_t count, double seconds,
                          sw_error *err)
{
    const sw_engine_options *options = shortcuts->options;
    floor_round round = {shortcuts, jobs, count, .seconds = seconds};
    for (size_t i = 0; i < count; i++)
        round.rows += jobs[i].profile->length;
    if (count == 0 || !is_promising(&round))
        return SW_OK;
    round.guesses = calloc(count, sizeof *round.guesses);
    round.scorers = calloc(options->threads, sizeof *round.scorers);
    round.batches = calloc(options->subjects->batch_count, sizeof *round.batches);
    const sw_status status = round.guesses && round.scorers && round.batches
                                 ? run_round(&round, err)
                                 : sw_out_of_memory(err);
    for (size_t i = 0; round.guesses && i < count; i++)
        sw_hit_list_free(round.guesses[i].hits);
    for (unsigned i = 0; round.scorers && i < options->threads; i++)
        sw_scorer_free(&round.scorers[i]);
    free(round.guesses);
    free(round.scorers);
    free(round.batches);
    return status;
}
