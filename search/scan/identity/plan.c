/* Long words make few matches by chance, but short jobs need not share one. So a round may leave
 * some jobs to the next, and its shape is chosen with that one in view. */
#include "search/scan/identity/plan.h"

#include <math.h>

#include "format/seq/alphabet.h"
#include "search/scan/costs.h"
#include "search/scan/identity/index.h"

enum {
    SHORTEST_WORD = 3,
    MOST_SHAPES = 3 * SW_LONGEST_WORD, /* the lengths have no more divisors */
    SAMPLED_JOBS = 128,
    SAMPLED_LETTERS = 256,
    CACHED_ROWS = 1 << 17,
};
_Static_assert(SW_LONGEST_WORD == 16, "count the shapes again");

static const double MOST_OF_SCAN = 0.5; /* that a job or a round may cost */

typedef struct {
    sw_identity_round *round;
    double allowed;
    size_t stride;           /* between the jobs that stand for all */
    double read;             /* residues of the batches */
    double residues, length; /* of their subjects that have the round's lengths; their mean */
    double scan_row;         /* seconds, against all subjects */
} planner;

static void find_lengths(sw_identity_round *round)
{
    round->shortest = UINT32_MAX;
    round->longest = 0;
    for (size_t i = 0; i < round->count; i++) {
        round->shortest = SW_MIN(round->shortest, round->jobs[i]->shortest);
        round->longest = SW_MAX(round->longest, round->jobs[i]->longest);
    }
}

/* A batch's subjects are taken to be spread evenly over its lengths. */
static void measure_subjects(planner *self)
{
    const sw_identity_round *round = self->round;
    const sw_subjects *subjects = round->options->subjects;
    double sequences = 0;
    for (size_t i = 0; i < subjects->batch_count; i++) {
        const sw_batch_info *batch = &subjects->batches[i].info;
        if (!sw_round_reads(round, batch))
            continue;
        const double low = SW_MAX(batch->shortest, round->shortest);
        const double high = SW_MIN(batch->longest, round->longest);
        const double count =
            batch->count * (high - low + 1) / (batch->longest - batch->shortest + 1);
        self->read += batch->residues;
        self->residues += SW_MIN(count * (low + high) / 2, batch->residues);
        sequences += count;
    }
    self->length = sequences > 0 ? SW_MAX(self->residues / sequences, 1) : 1;
}

static double letter_chance(const planner *self)
{
    double counts[SW_ALPHABET_SIZE] = {0}, total = 0, chance = 0;
    for (size_t i = 0; i < self->round->count; i += self->stride) {
        const sw_identity_job *job = self->round->jobs[i];
        for (uint32_t at = 0; at < job->length; at += job->length / SAMPLED_LETTERS + 1, total++)
            counts[job->letters[at]]++;
    }
    for (size_t code = 0; code < SW_ALPHABET_SIZE; code++)
        chance += counts[code] * (counts[code] - 1) / (total * total);
    return SW_MIN(SW_MAX(chance, 0.06), 0.9); /* from that of proteins */
}

/* That a word by chance is followed by all others that are needed in its band. Words come in runs,
 * so one more is a longer run, or another run there. */
static double band_chance(const planner *self, sw_word_shape shape, double in_band, double need)
{
    const double share = SW_MIN(in_band / need, 1);
    const double one_more = pow(self->round->chance, shape.step) + share * exp(1 - share);
    return pow(SW_MIN(one_more, 1), need - 1);
}

/* That it extends. There are 6 ways past a difference. */
static double extension_chance(const planner *self, sw_word_shape shape, double in_one,
                               double in_two)
{
    const double chance = self->round->chance;
    return pow(chance, in_one - shape.length) +
           6 * (in_two - shape.length + 1) * pow(chance, in_two - shape.length);
}

/* In seconds, or infinite if the shape does not serve the job. */
static double job_cost(const planner *self, const sw_identity_job *job, sw_word_shape shape)
{
    const sw_identity_round *round = self->round;
    const sw_search_options *filters = round->filters;
    if (sw_least_words(shape, self->allowed, sw_pair_identities(filters, job, job->shortest)) == 0)
        return INFINITY;
    const double length = SW_MIN(SW_MAX(self->length, job->shortest), job->longest);
    const uint32_t identities = sw_pair_identities(filters, job, (uint32_t)length);
    const uint32_t need = sw_least_words(shape, self->allowed, identities);
    const uint32_t in_two = need <= SW_FEW_WORDS ? sw_least_in_two_runs(shape, self->allowed) : 0;
    const double in_cell = pow(round->chance, shape.length) / shape.step;
    const double shorter = SW_MIN(length, job->length), in_pair = in_cell * job->length * length;
    const double band = 3 * (shorter * self->allowed + SW_REPEAT_ROWS);
    const double in_band = SW_MIN(in_cell * shorter * band, in_pair);
    const double leads_on = in_two ? extension_chance(self, shape, identities, in_two)
                                   : band_chance(self, shape, in_band, need);
    const double passing = SW_MIN(in_pair * leads_on, 1);
    const double match = in_two ? SW_COST_IDENTITY_EXTEND_SECONDS : SW_COST_IDENTITY_MATCH_SECONDS;
    const double cost =
        job->length * SW_COST_IDENTITY_INDEX_SECONDS +
        job->length * self->residues * (in_cell * match + passing / SW_COST_CPU_PAIR_RATE) +
        passing * self->residues / length * SW_COST_IDENTITY_FETCH_SECONDS;
    return cost < MOST_OF_SCAN * self->scan_row * job->length ? cost : INFINITY;
}

/* What a shape costs for the jobs that stand for all. */
typedef struct {
    sw_word_shape shape;
    float jobs[SAMPLED_JOBS];
} costed_shape;

static size_t list_shapes(const planner *self, costed_shape *shapes)
{
    const sw_identity_round *round = self->round;
    size_t count = 0;
    for (uint32_t length = SHORTEST_WORD; length <= SW_LONGEST_WORD; length++)
        for (uint32_t step = 1; step <= length; step++) {
            const sw_word_shape shape = {length, step};
            if (length % step > 0 || sw_least_words(shape, self->allowed, 1 << 20) == 0)
                continue;
            shapes[count].shape = shape;
            for (size_t i = 0; i * self->stride < round->count; i++)
                shapes[count].jobs[i] = (float)job_cost(self, round->jobs[i * self->stride], shape);
            count++;
        }
    return count;
}

static double reading_cost(const planner *self, sw_word_shape shape, double rows)
{
    const double lookup =
        rows > CACHED_ROWS ? SW_COST_IDENTITY_LOOKUP_SECONDS : SW_COST_IDENTITY_CACHED_SECONDS;
    return self->read * SW_COST_IDENTITY_READ_SECONDS + self->residues / shape.step * lookup;
}

/* Of a round, then another, and then the scan of what is left. Infinite if the first round gains
 * too little. */
static double total_cost(const planner *self, const costed_shape *first, const costed_shape *second)
{
    const double stride = (double)self->stride;
    double rows[3] = {0}, seconds[3] = {0};
    for (size_t i = 0; i * self->stride < self->round->count; i++) {
        const double own_rows = stride * self->round->jobs[i * self->stride]->length;
        const double costs[3] = {stride * first->jobs[i], stride * second->jobs[i],
                                 own_rows * self->scan_row};
        const size_t by = !isinf(costs[0]) ? 0 : !isinf(costs[1]) ? 1 : 2;
        rows[by] += own_rows;
        seconds[by] += costs[by];
    }
    seconds[0] += reading_cost(self, first->shape, rows[0]);
    seconds[1] += rows[1] > 0 ? reading_cost(self, second->shape, rows[1]) : 0;
    const bool gains = seconds[0] < MOST_OF_SCAN * rows[0] * self->scan_row;
    return gains ? seconds[0] + seconds[1] + seconds[2] : INFINITY;
}

static bool choose_shape(const planner *self)
{
    costed_shape shapes[MOST_SHAPES];
    const size_t count = list_shapes(self, shapes);
    double least = INFINITY;
    for (size_t first = 0; first < count; first++)
        for (size_t second = 0; second <= first; second++) {
            const double cost = total_cost(self, &shapes[first], &shapes[second]);
            self->round->shape = cost < least ? shapes[first].shape : self->round->shape;
            least = SW_MIN(least, cost);
        }
    return !isinf(least);
}

void sw_plan_round(sw_identity_round *round, sw_scan_cost scan)
{
    planner self = {round, sw_differences_allowed(round->filters),
                    .stride = round->count / SAMPLED_JOBS + 1};
    const double residues = (double)round->options->subjects->residues;
    double rows = 0;
    for (size_t i = 0; i < round->count; i++)
        rows += round->jobs[i]->length;
    self.scan_row =
        SW_MIN(scan.cell * residues, scan.card_cell * residues + scan.card_start / rows);
    self.scan_row *= 1 + SW_COST_CPU_READ_ROWS / rows;
    find_lengths(round);
    measure_subjects(&self);
    round->chance = letter_chance(&self);
    size_t served = 0;
    for (size_t i = choose_shape(&self) ? 0 : round->count;
         i < round->count && served < SW_MOST_IDENTITY_JOBS; i++) {
        sw_identity_job *job = round->jobs[i];
        if (isinf(job_cost(&self, job, round->shape)))
            continue;
        round->jobs[i] = round->jobs[served];
        round->jobs[served++] = job;
    }
    round->count = served;
    find_lengths(round);
}
