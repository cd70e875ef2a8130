#include "search/scan/kmer_search.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "format/seq/alphabet.h"
#include "kernels/inter_sequence.h"
#include "search/scan/costs.h"
#include "search/scan/query_window.h"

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
    const sw_kmer_plan *plan;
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

double sw_kmer_search_seconds(double rows, double residues, unsigned stride)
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

sw_status sw_find_kmer_candidates(const sw_engine_options *options, const sw_kmer_plan *plan,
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
