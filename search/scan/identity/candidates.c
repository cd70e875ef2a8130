/* Each subject's words are looked up among those of the jobs. A pair must then pass three tests,
 * each dearer than the one before: enough shared words, enough of them in one band of diagonals
 * or one that extends, and few enough short words of the job that the subject lacks. */
#include "search/scan/identity/candidates.h"

#include <math.h>

#include "search/scan/identity/index.h"
#include "search/subjects/copy_finder.h"

enum {
    TASKS_PER_THREAD = 4,
    FREQUENT = 512,      /* a word with so many matches is better taken as shared with every job */
    MOST_BINS = 1 << 20, /* for the bands of one subject */
    BITS_PER_SHORT_WORD = 32,
};

static const double CELLS_PER_REPORT = 1e10;

/* A short word is just so long that a subject holds this share of all by chance. */
static const double SHORT_WORD_CHANCE = 0.15;

/* The words that a job must share with any subject, and with one that is not shorter. */
typedef struct {
    uint32_t shortest, longest; /* of those subjects */
    uint32_t always, by_either_cover;
} job_need;

/* A word of the subject, and the listed ones in its slot. */
typedef struct {
    uint32_t first, end, check, column;
} lookup;

/* A job that shares enough words with the subject. They are counted again in bins of diagonals. Two
 * neighbours hold any band, and the bins wrap around. */
typedef struct {
    uint32_t job, need;
    uint32_t shared;
    uint32_t in_one_run; /* if not 0, its words are extended instead, and one may fill a bin */
    uint32_t first_bin, bin_mask, shift;
} banded_job;

typedef enum { NO_CANDIDATE, CANDIDATE, COPY } row_state;

typedef struct {
    sw_scratch space;
    SW_ARRAY(uint8_t) states; /* of the batch's rows */
    sw_copy_links links;
    sw_candidate_copies copies;
    uint32_t *counts; /* for each job, and one for no job; all 0 between subjects */
    uint32_t *touched;
    uint32_t length, always, by_either_cover; /* of the last subject, as in a job_need */
    SW_ARRAY(lookup) lookups;
    SW_ARRAY(banded_job) banded;
    SW_ARRAY(uint32_t) bins, absent;
    SW_ARRAY(uint64_t) present; /* a bit for the hash of each short word of the subject */
    uint32_t short_length;      /* 0 until those are set */
    unsigned present_shift;
} worker;

typedef struct {
    const sw_identity_round *round;
    double allowed, rows;
    sw_identity_index index;
    job_need *needs;
    uint32_t least_need; /* of any job */
    uint32_t in_two_runs;
    size_t *batches;
    size_t parts; /* of each batch, which are tasks */
    worker *workers;
} search;

static uint32_t words_for(const search *self, uint32_t length, double cover)
{
    const sw_identity_round *round = self->round;
    return sw_least_words(round->shape, self->allowed,
                          sw_least_identities(round->filters, sw_share_of(length, cover)));
}

/* ---- Shared words ---- */

/* Up to *spare frequent words are left out, which is then set to their number. */
static sw_status look_up(const search *self, worker *own, sw_sequence subject, uint32_t *spare,
                         sw_error *err)
{
    const sw_identity_index index = self->index;
    const sw_word_shape shape = self->round->shape;
    const sw_word_hasher hasher = sw_hasher_for(shape.length);
    own->lookups.count = 0;
    SW_TRY(sw_array_reserve(&own->lookups, subject.length / shape.step + 1, err));
    lookup *lookups = own->lookups.items;
    size_t count = 0, marked = 0, kept = 0;
    for (uint32_t column = 0; column + shape.length <= subject.length; column += shape.step) {
        const uint64_t hash = sw_hash_word(hasher, subject.residues + column);
        const size_t slot = sw_slot_of(&index, hash);
        __builtin_prefetch(&index.slots[slot]);
        lookups[count++] = (lookup){(uint32_t)slot, 0, sw_check_of(hash), column};
    }
    for (size_t i = 0; i < count; i++) {
        const uint32_t marks = sw_marks_of(lookups[i].check);
        const sw_word_slot *slot = &index.slots[lookups[i].first];
        lookups[marked] = lookups[i];
        marked += (slot->marks & marks) == marks;
    }
    uint32_t left_out = 0;
    for (size_t i = 0; i < marked; i++) {
        const sw_word_slot *slot = &index.slots[lookups[i].first];
        const uint32_t first = slot[0].first;
        const uint32_t end = slot[1].first;
        __builtin_prefetch(&index.words[first]);
        if (end - first >= FREQUENT && left_out < *spare)
            left_out++;
        else
            lookups[kept++] = (lookup){first, end, lookups[i].check, lookups[i].column};
    }
    own->lookups.count = kept;
    *spare = left_out;
    return SW_OK;
}

/* The job of a listed word, or `none` if it is another word than the one looked up. */
static inline uint32_t job_of(sw_listed_word word, const lookup *sought, uint32_t none)
{
    const bool same = word.job_and_check % (1U << SW_CHECK_BITS) == sought->check;
    return same ? word.job_and_check >> SW_CHECK_BITS : none;
}

/* Returns how many jobs are touched. */
static size_t count_words(const search *self, worker *own)
{
    const uint32_t none = (uint32_t)self->round->count;
    const sw_listed_word *words = self->index.words;
    uint32_t *counts = own->counts, *touched = own->touched;
    size_t count = 0;
    for (size_t i = 0; i < own->lookups.count; i++) {
        const lookup one = own->lookups.items[i];
        for (uint32_t at = one.first; at < one.end; at++) {
            const uint32_t job = job_of(words[at], &one, none);
            touched[count] = job;
            count += counts[job] == 0;
            counts[job] += counts[job] < UINT32_MAX;
        }
    }
    return count;
}

/* List the jobs with enough shared words in `banded`. */
static sw_status find_sharing_jobs(const search *self, worker *own, sw_sequence subject,
                                   sw_error *err)
{
    const sw_identity_round *round = self->round;
    if (own->length != subject.length) {
        own->length = subject.length;
        own->always = words_for(self, subject.length, round->filters->min_subject_cover);
        own->by_either_cover = words_for(self, subject.length, round->filters->min_either_cover);
    }
    const uint32_t always = own->always, either = own->by_either_cover;
    uint32_t left_out = SW_MAX(always, self->least_need) / 2;
    SW_TRY(look_up(self, own, subject, &left_out, err));
    const size_t touched = count_words(self, own);
    const uint32_t least = SW_MAX(always, self->least_need) - left_out;
    own->banded.count = 0;
    SW_TRY(sw_array_reserve(&own->banded, touched, err));
    for (size_t i = 0; i < touched; i++) {
        const uint32_t job = own->touched[i], shared = own->counts[job];
        own->counts[job] = 0;
        if (shared < least || job == round->count)
            continue;
        const job_need of = self->needs[job];
        const uint32_t need =
            SW_MAX(SW_MAX(of.always, always), SW_MIN(of.by_either_cover, either)) - left_out;
        if (shared < need || subject.length < of.shortest || subject.length > of.longest ||
            atomic_load_explicit(&round->jobs[job]->room, memory_order_relaxed) < 0)
            continue;
        const bool extends = need <= SW_FEW_WORDS && left_out == 0 && self->in_two_runs > 0;
        own->banded.items[own->banded.count++] = (banded_job){
            job, need, shared,
            .in_one_run =
                extends ? sw_pair_identities(round->filters, round->jobs[job], subject.length) : 0};
    }
    return SW_OK;
}

/* ---- Bands ---- */

/* Meanwhile a job's count is its place among the banded ones, from 1. */
static sw_status make_bins(const search *self, worker *own, uint32_t subject_length, sw_error *err)
{
    uint32_t total = 0;
    for (size_t i = 0; i < own->banded.count; i++) {
        banded_job *one = &own->banded.items[i];
        const uint32_t rows = self->round->jobs[one->job]->length;
        const double band = SW_MIN(rows, subject_length) * self->allowed + SW_REPEAT_ROWS;
        one->shift = 32 - (uint32_t)__builtin_clz((uint32_t)band);
        const uint64_t wanted =
            SW_MIN(((uint64_t)rows + subject_length) >> one->shift,
                   SW_MIN(4 * (uint64_t)one->shared, MOST_BINS / own->banded.count));
        one->bin_mask = UINT32_MAX >> __builtin_clz((uint32_t)wanted | 1);
        one->first_bin = total;
        total += one->bin_mask + 1;
        own->counts[one->job] = (uint32_t)i + 1;
    }
    own->bins.count = 0;
    SW_TRY(sw_array_reserve(&own->bins, total, err));
    memset(own->bins.items, 0, total * sizeof *own->bins.items);
    return SW_OK;
}

/* A listed word stands for its repeats too. */
static bool extends(const search *self, const banded_job *job, uint32_t row, sw_sequence subject,
                    uint32_t column)
{
    const size_t *start = &self->index.starts[job->job];
    const sw_sequence query = {self->index.text + start[0], (uint32_t)(start[1] - start[0])};
    const uint32_t length = self->round->shape.length;
    const sw_word_hasher hasher = sw_hasher_for(length);
    const uint32_t end = SW_MIN(row + SW_REPEAT_ROWS, query.length - length + 1);
    for (; row < end; row++)
        if (sw_start_alike(hasher, query.residues + row, subject.residues + column) &&
            sw_word_extends(query, row, subject, column, job->in_one_run, self->in_two_runs))
            return true;
    return false;
}

static void fill_bins(const search *self, worker *own, sw_sequence subject)
{
    const uint32_t none = (uint32_t)self->round->count;
    const sw_listed_word *words = self->index.words;
    for (size_t i = 0; i < own->lookups.count; i++) {
        const lookup one = own->lookups.items[i];
        for (uint32_t at = one.first; at < one.end; at++) {
            const uint32_t place = own->counts[job_of(words[at], &one, none)];
            if (place == 0)
                continue;
            const banded_job *job = &own->banded.items[place - 1];
            if (job->in_one_run > 0) {
                uint32_t *bin = &own->bins.items[job->first_bin];
                if (*bin == 0 && extends(self, job, words[at].row, subject, one.column))
                    *bin = job->need;
                continue;
            }
            const uint64_t diagonal = (uint64_t)words[at].row + (subject.length - one.column);
            uint32_t *bin =
                &own->bins.items[job->first_bin + (diagonal >> job->shift & job->bin_mask)];
            *bin += *bin < job->need;
        }
    }
    for (size_t i = 0; i < own->banded.count; i++)
        own->counts[own->banded.items[i].job] = 0;
}

static bool has_band(const worker *own, const banded_job *job)
{
    const uint32_t *bins = own->bins.items + job->first_bin;
    for (uint32_t bin = 0; bin <= job->bin_mask; bin++)
        if (bins[bin] + bins[(bin + 1) & job->bin_mask] >= job->need)
            return true;
    return false;
}

/* ---- Absent words ---- */

static sw_status mark_short_words(const search *self, worker *own, sw_sequence subject,
                                  sw_error *err)
{
    const double letters = log(SHORT_WORD_CHANCE / subject.length) / log(self->round->chance);
    own->short_length = (uint32_t)SW_MIN(ceil(letters), SW_LONGEST_WORD);
    own->present_shift =
        (unsigned)__builtin_clzll(BITS_PER_SHORT_WORD * ((uint64_t)subject.length + 1));
    const size_t size = (size_t)1 << (64 - own->present_shift - 6);
    SW_TRY(sw_array_reserve(&own->present, size, err));
    uint64_t *present = memset(own->present.items, 0, size * sizeof *present);
    const sw_word_hasher hasher = sw_hasher_for(own->short_length);
    for (uint32_t at = 0; at + own->short_length <= subject.length; at++) {
        const uint64_t bit = sw_hash_word(hasher, subject.residues + at) >> own->present_shift;
        present[bit / 64] |= UINT64_C(1) << bit % 64;
    }
    return SW_OK;
}

static sw_status test_absent_words(const search *self, worker *own, uint32_t number,
                                   sw_sequence subject, bool *passes, sw_error *err)
{
    const sw_identity_job *job = self->round->jobs[number];
    if (own->short_length == 0)
        SW_TRY(mark_short_words(self, own, subject, err));
    const uint32_t length = own->short_length;
    const unsigned shift = own->present_shift;
    SW_TRY(sw_array_reserve(&own->absent, job->length / length + 1, err));
    const uint8_t *letters = self->index.text + self->index.starts[number];
    const uint64_t *present = own->present.items;
    const sw_word_hasher hasher = sw_hasher_for(length);
    uint32_t *absent = own->absent.items;
    size_t count = 0;
    for (uint32_t at = 0, free_from = 0, rows = job->length; at + length <= rows; at++) {
        const uint64_t bit = sw_hash_word(hasher, letters + at) >> shift;
        const uint32_t taken = ~(uint32_t)(present[bit / 64] >> bit % 64) & (at >= free_from);
        absent[count] = at;
        count += taken;
        free_from = taken ? at + length : free_from;
    }
    const uint32_t least =
        SW_MAX(job->least_rows, sw_pair_identities(self->round->filters, job, subject.length));
    *passes = sw_some_rows_may_pass(absent, count, length, job->length, least, self->allowed);
    return SW_OK;
}

/* ---- The subjects ---- */

static sw_status test_subject(const search *self, worker *own, const sw_batch *batch, size_t row,
                              sw_error *err)
{
    const sw_sequence subject = {batch->bytes + batch->offsets[row], batch->lengths[row]};
    SW_TRY(find_sharing_jobs(self, own, subject, err));
    if (own->banded.count == 0)
        return SW_OK;
    SW_TRY(make_bins(self, own, subject.length, err));
    fill_bins(self, own, subject);
    own->short_length = 0;
    const sw_scored candidate = {batch->positions[row], subject.length, SW_MAX_SCORE};
    for (size_t i = 0; i < own->banded.count; i++) {
        const banded_job *one = &own->banded.items[i];
        sw_identity_job *job = self->round->jobs[one->job];
        bool passes = has_band(own, one);
        if (passes)
            SW_TRY(test_absent_words(self, own, one->job, subject, &passes, err));
        if (!passes || atomic_fetch_sub(&job->room, subject.length) < subject.length)
            continue;
        own->states.items[row] = CANDIDATE;
        SW_TRY(sw_hit_list_add(job->candidates, &candidate, 1, err));
    }
    return SW_OK;
}

static sw_status read_batch(const sw_subjects *subjects, size_t index, worker *own, sw_batch *out,
                            sw_error *err)
{
    static const sw_nearness exact;
    const size_t size = subjects->batches[index].info.size;
    const size_t room = sw_subjects_room(subjects, index) + SW_LONGEST_WORD;
    SW_TRY(sw_scratch_reserve(&own->space, room, err));
    memset(own->space.data + size, 0, room - size);
    SW_TRY(sw_subjects_read_all(subjects, index, own->space.data, out, err));
    own->links.count = 0;
    SW_TRY(sw_find_copies(out, &exact, &own->links, err));
    SW_TRY(sw_array_reserve(&own->states, out->count, err));
    memset(own->states.items, NO_CANDIDATE, out->count);
    for (size_t i = 0; i < own->links.count; i++)
        own->states.items[own->links.items[i].copy] = COPY;
    return SW_OK;
}

static sw_status list_copies(worker *own, const sw_batch *batch, sw_error *err)
{
    for (size_t i = 0; i < own->links.count; i++) {
        const sw_copy_link link = own->links.items[i];
        if (own->states.items[link.original] == CANDIDATE)
            SW_TRY(sw_array_push(
                &own->copies, err,
                (sw_keyed){batch->positions[link.original], {batch->positions[link.copy]}}));
    }
    return SW_OK;
}

static sw_status test_part(void *context, size_t task, unsigned thread, sw_error *err)
{
    const search *self = context;
    const sw_identity_round *round = self->round;
    worker *own = &self->workers[thread];
    own->counts = own->counts ? own->counts : calloc(round->count + 1, sizeof *own->counts);
    own->touched = own->touched ? own->touched : calloc(round->count + 2, sizeof *own->touched);
    if (!own->counts || !own->touched)
        return sw_out_of_memory(err);
    sw_batch batch;
    SW_TRY(
        read_batch(round->options->subjects, self->batches[task / self->parts], own, &batch, err));
    double cells = 0;
    for (size_t row = task % self->parts; row < batch.count; row += self->parts) {
        if (batch.lengths[row] < round->shortest || batch.lengths[row] > round->longest)
            continue;
        if (own->states.items[row] != COPY)
            SW_TRY(test_subject(self, own, &batch, row, err));
        cells += self->rows * batch.lengths[row];
        if (cells >= CELLS_PER_REPORT) {
            SW_TRY(sw_engine_advance(round->options, cells, err));
            cells = 0;
        }
    }
    SW_TRY(list_copies(own, &batch, err));
    return sw_engine_advance(round->options, cells, err);
}

static sw_status run(search *self, sw_candidate_copies *copies, sw_error *err)
{
    const sw_identity_round *round = self->round;
    const sw_engine_options *options = round->options;
    size_t count = 0;
    for (size_t i = 0; i < options->subjects->batch_count; i++)
        if (sw_round_reads(round, &options->subjects->batches[i].info))
            self->batches[count++] = i;
    if (count == 0)
        return SW_OK;
    for (size_t i = 0; i < round->count; i++) {
        const sw_identity_job *job = round->jobs[i];
        const uint32_t identities = sw_pair_identities(round->filters, job, job->shortest);
        self->needs[i] = (job_need){job->shortest, job->longest,
                                    sw_least_words(round->shape, self->allowed, identities),
                                    words_for(self, job->length, round->filters->min_either_cover)};
        self->least_need = SW_MIN(self->least_need, self->needs[i].always);
        self->rows += job->length;
    }
    self->in_two_runs = sw_least_in_two_runs(round->shape, self->allowed);
    SW_TRY(sw_identity_index_build(round, &self->index, err));
    self->parts = SW_MAX(TASKS_PER_THREAD * (size_t)(options->threads - 1) / count, 1);
    SW_TRY(sw_pool_for(options->pool, options->threads, count * self->parts, test_part, self, err));
    for (const worker *own = self->workers; own < self->workers + options->threads; own++)
        for (size_t i = 0; i < own->copies.count; i++)
            SW_TRY(sw_array_push(copies, err, own->copies.items[i]));
    return SW_OK;
}

static void free_worker(worker *own)
{
    sw_scratch_free(&own->space);
    sw_array_free(&own->states);
    sw_array_free(&own->links);
    sw_array_free(&own->copies);
    free(own->counts);
    free(own->touched);
    sw_array_free(&own->lookups);
    sw_array_free(&own->banded);
    sw_array_free(&own->bins);
    sw_array_free(&own->absent);
    sw_array_free(&own->present);
}

sw_status sw_find_candidates(const sw_identity_round *round, sw_candidate_copies *copies,
                             sw_error *err)
{
    const sw_engine_options *options = round->options;
    search self = {round,
                   sw_differences_allowed(round->filters),
                   .needs = calloc(round->count, sizeof *self.needs),
                   .least_need = UINT32_MAX,
                   .batches = calloc(options->subjects->batch_count, sizeof *self.batches),
                   .workers = calloc(options->threads, sizeof *self.workers)};
    const sw_status status = self.needs && self.batches && self.workers ? run(&self, copies, err)
                                                                        : sw_out_of_memory(err);
    for (unsigned i = 0; self.workers && i < options->threads; i++)
        free_worker(&self.workers[i]);
    sw_identity_index_free(&self.index);
    free(self.needs);
    free(self.batches);
    free(self.workers);
    return status;
}
