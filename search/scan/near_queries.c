/* A family is found by its jobs' best-scoring residues. Its envelope is a profile with the highest
 * of their scores in each place. */
#include "search/scan/near_queries.h"

#include <math.h>
#include <string.h>
#include <xxhash.h>

#include "search/scan/query_window.h"

/* ---- Identical jobs ---- */

static uint64_t hash_of(const sw_profile *profile)
{
    return profile->rows ? XXH3_64bits(profile->rows, profile->length)
                         : XXH3_64bits(profile->table, profile->length * sizeof(sw_score_row));
}

static bool are_identical(const sw_job *left, const sw_job *right)
{
    const sw_profile *a = left->profile, *b = right->profile;
    if (a->length != b->length || a->table_rows != b->table_rows || !a->rows != !b->rows)
        return false;
    return (!a->rows || memcmp(a->rows, b->rows, a->length) == 0) &&
           (a->table == b->table ||
            memcmp(a->table, b->table, a->table_rows * sizeof *a->table) == 0) &&
           left->shortest == right->shortest && left->longest == right->longest &&
           sw_hit_list_alike(left->hits, right->hits);
}

sw_status sw_find_identical_jobs(const sw_job *jobs, size_t count, size_t *originals, sw_error *err)
{
    enum { MOST_PROBES = 16 };
    size_t *slots = calloc(2 * count, sizeof *slots); /* they hold jobs, from 1 */
    if (!slots)
        return sw_out_of_memory(err);
    for (size_t i = 0; i < count; i++) {
        originals[i] = i;
        const uint64_t hash = hash_of(jobs[i].profile);
        for (size_t probe = 0; probe < MOST_PROBES; probe++) {
            size_t *slot = &slots[(hash + probe) % (2 * count)];
            if (*slot == 0)
                *slot = i + 1;
            if (*slot == i + 1 || are_identical(&jobs[*slot - 1], &jobs[i])) {
                originals[i] = *slot - 1;
                break;
            }
        }
    }
    free(slots);
    return SW_OK;
}

/* ---- Envelopes ---- */

enum { MOST_ENVELOPE_HITS = 1 << 21 }; /* of all families together */

/* An envelope that adds a share to the sum of the row maxima raises chance scores by up to so many
 * times that share, as long as it is small. From a model of the coarse scan. */
static const double CHANCE_RISE = 4, MOST_ADDED_SHARE = 0.12;

typedef struct sw_job_family {
    size_t first, count; /* of the members */
    sw_profile envelope;
    SW_ARRAY(sw_score_row) table;
    sw_hit_list *hits;
    uint8_t rows[];
} family;

static void free_family(family *self)
{
    sw_array_free(&self->table);
    sw_hit_list_free(self->hits);
    free(self);
}

static int32_t gain_on(const sw_score_row *row, const sw_score_row *other)
{
    int16_t gain = 0;
    for (int code = 0; code < SW_SCORE_ROW_SIZE; code++)
        gain = (int16_t)SW_MAX(gain, (int16_t)(other->against[code] - row->against[code]));
    return gain;
}

/* Whether the envelope has room for this profile's rows, and gains at most *allowed by them. */
static bool fits(const sw_profile *envelope, const sw_profile *profile, int32_t *allowed)
{
    int32_t left = *allowed;
    uint32_t table_rows = envelope->table_rows;
    for (uint32_t i = 0; i < profile->length; i++) {
        const int32_t gain = gain_on(sw_profile_row(envelope, i), sw_profile_row(profile, i));
        left -= gain;
        table_rows += gain > 0;
    }
    if (left < 0 || table_rows > SW_MAX_SCORE_ROWS)
        return false;
    *allowed = left;
    return true;
}

static sw_status widen(family *self, const sw_profile *profile, sw_error *err)
{
    for (uint32_t i = 0; i < profile->length; i++) {
        const sw_score_row *own = sw_profile_row(profile, i);
        if (gain_on(&self->table.items[self->rows[i]], own) == 0)
            continue;
        sw_score_row row = self->table.items[self->rows[i]];
        for (int code = 0; code < SW_SCORE_ROW_SIZE; code++)
            row.against[code] = (int16_t)SW_MAX(row.against[code], own->against[code]);
        size_t index = 0;
        while (index < self->table.count &&
               memcmp(&self->table.items[index], &row, sizeof row) != 0)
            index++;
        if (index == self->table.count)
            SW_TRY(sw_array_push(&self->table, err, row));
        self->rows[i] = (uint8_t)index;
    }
    self->envelope.table = self->table.items;
    self->envelope.table_rows = (uint32_t)self->table.count;
    self->envelope.highest = SW_MAX(self->envelope.highest, profile->highest);
    return SW_OK;
}

static sw_status start_family(sw_job_families *families, const sw_job *job, sw_error *err)
{
    const sw_profile *profile = job->profile;
    SW_TRY(sw_array_reserve(&families->all, 1, err));
    family *self = calloc(1, sizeof *self + profile->length);
    if (!self)
        return sw_out_of_memory(err);
    families->all.items[families->all.count++] = self;
    SW_TRY(sw_array_reserve(&self->table, profile->table_rows, err));
    self->table.count = profile->table_rows;
    self->first = families->members.count;
    self->count = 1;
    self->envelope = *profile;
    self->envelope.rows = memcpy(self->rows, profile->rows, profile->length);
    memcpy(self->table.items, profile->table, profile->table_rows * sizeof *profile->table);
    return sw_array_push(&families->members, err, *job);
}

/* ---- Families ---- */

/* The jobs that may join a family, longest first, as the rows of a batch. */
typedef struct {
    sw_jobs *jobs;
    uint32_t typical; /* length of a subject */
    SW_ARRAY(sw_keyed) order;
    SW_ARRAY(uint64_t) indexes; /* among the jobs */
    SW_ARRAY(uint32_t) lengths, offsets;
    SW_ARRAY(int32_t) allowed; /* what an envelope may add to its row maxima */
    SW_ARRAY(uint32_t) next;   /* in a chain of near copies; 0 at its end */
    sw_buffer residues, maxima;
    sw_copy_links links;
} candidates;

/* A high floor is better served by a window, and a job that is told where its hits end needs its
 * own scan for that. */
static sw_status add_candidate(candidates *self, size_t index, sw_error *err)
{
    const sw_job *job = &self->jobs->items[index];
    const uint32_t length = job->profile->length;
    if (job->ends || !job->profile->rows || length >= SW_ENDS_PAY_FROM ||
        self->residues.size > UINT32_MAX - length)
        return SW_OK;
    SW_TRY(sw_buffer_reserve(&self->maxima, length * sizeof(sw_row_maximum), err));
    SW_TRY(sw_buffer_reserve(&self->residues, length, err));
    sw_row_maximum *maxima = (sw_row_maximum *)self->maxima.data;
    sw_find_row_maxima(job->profile, maxima);
    double sum = 0;
    for (uint32_t i = 0; i < length; i++) {
        self->residues.data[self->residues.size + i] = maxima[i].code;
        sum += maxima[i].score;
    }
    const double floor = sw_hit_list_floor(job->hits, self->typical, self->typical);
    const double chance = sw_chance_score(length, self->typical, sw_job_lambda(job));
    if (floor <= chance || 2 * floor > sum)
        return SW_OK;
    const double share = fmin((floor / chance - 1) / CHANCE_RISE, MOST_ADDED_SHARE);
    SW_TRY(sw_array_push(&self->allowed, err, (int32_t)(share * sum)));
    SW_TRY(sw_array_push(&self->indexes, err, index));
    SW_TRY(sw_array_push(&self->lengths, err, length));
    SW_TRY(sw_array_push(&self->offsets, err, (uint32_t)self->residues.size));
    self->residues.size += length;
    return sw_array_push(&self->next, err, 0);
}

static sw_status list_candidates(candidates *self, sw_error *err)
{
    const size_t count = self->jobs->count;
    SW_TRY(sw_array_reserve(&self->order, 2 * count, err));
    sw_keyed *order = self->order.items;
    for (size_t i = 0; i < count; i++)
        order[i] = (sw_keyed){UINT32_MAX - self->jobs->items[i].profile->length, {i}};
    sw_radix_sort(order, order + count, count);
    for (size_t i = 0; i < count; i++)
        if ((i > 0 && order[i - 1].key == order[i].key) ||
            (i + 1 < count && order[i + 1].key == order[i].key))
            SW_TRY(add_candidate(self, order[i].value, err));
    return SW_OK;
}

/* Each copy follows its original in the chain. */
static sw_status chain_candidates(candidates *self, sw_error *err)
{
    sw_nearness nearness = {.limit = SW_MOST_MARGIN};
    for (int from = 0; from < SW_SCORE_ROW_SIZE; from++)
        for (int to = 0; to < SW_SCORE_ROW_SIZE; to++)
            nearness.gains[from].against[to] = (int16_t)(from != to);
    const sw_batch batch = {self->residues.data, (uint32_t)self->indexes.count, self->indexes.items,
                            self->lengths.items, self->offsets.items,           SW_BYTE_WIDTH};
    SW_TRY(sw_find_copies(&batch, &nearness, &self->links, err));
    for (size_t i = 0; i < self->links.count; i++) {
        const sw_copy_link link = self->links.items[i];
        self->next.items[link.copy] = self->next.items[link.original];
        self->next.items[link.original] = link.copy;
    }
    return SW_OK;
}

static bool have_one_evalue_rule(const sw_job *left, const sw_job *right)
{
    const sw_hit_rules *a = sw_hit_list_rules(left->hits), *b = sw_hit_list_rules(right->hits);
    return a->statistics == b->statistics && a->max_evalue == b->max_evalue;
}

/* Join to the job of one row those after it in the chain that fit, and take them out of the chain.
 * A job that has joined is left without a profile, as is the first, which stays in its chain. */
static sw_status gather(candidates *self, uint32_t row, sw_job_families *families, sw_error *err)
{
    enum { MOST_MISFITS = 16 };
    sw_job *first = &self->jobs->items[self->indexes.items[row]];
    int32_t allowed = self->allowed.items[row];
    family *joined = NULL;
    uint32_t *next = &self->next.items[row];
    for (int misfits = 0; *next && misfits < MOST_MISFITS;) {
        sw_job *job = &self->jobs->items[self->indexes.items[*next]];
        if (!job->profile || !have_one_evalue_rule(first, job) ||
            !fits(joined ? &joined->envelope : first->profile, job->profile, &allowed)) {
            next = &self->next.items[*next];
            misfits++;
            continue;
        }
        if (!joined)
            SW_TRY(start_family(families, first, err));
        joined = families->all.items[families->all.count - 1];
        SW_TRY(widen(joined, job->profile, err));
        SW_TRY(sw_array_push(&families->members, err, *job));
        joined->count++;
        job->profile = NULL;
        *next = self->next.items[*next];
    }
    first->profile = joined ? NULL : first->profile;
    return SW_OK;
}

static sw_status find_families(candidates *self, sw_job_families *families, sw_error *err)
{
    SW_TRY(list_candidates(self, err));
    SW_TRY(chain_candidates(self, err));
    for (uint32_t row = 0; row < self->next.count; row++)
        if (self->jobs->items[self->indexes.items[row]].profile)
            SW_TRY(gather(self, row, families, err));
    return SW_OK;
}

static uint64_t most_hits(const sw_job_families *families)
{
    return MOST_ENVELOPE_HITS / families->all.count + 1;
}

/* Its list wants every subject that a member might, as far as there is memory. */
static sw_status make_job(const sw_job_families *families, family *self, sw_job *out, sw_error *err)
{
    const sw_job *members = families->members.items + self->first;
    const sw_hit_rules *shared = sw_hit_list_rules(members->hits);
    sw_hit_rules rules = {.min_score = INT32_MAX,
                          .statistics = shared->statistics,
                          .max_evalue = shared->max_evalue,
                          .max_hits = most_hits(families),
                          .known = shared->known};
    *out = (sw_job){.profile = &self->envelope, .shortest = UINT32_MAX};
    for (size_t i = 0; i < self->count; i++) {
        rules.min_score = SW_MIN(rules.min_score, sw_hit_list_least(members[i].hits));
        out->shortest = SW_MIN(out->shortest, members[i].shortest);
        out->longest = SW_MAX(out->longest, sw_job_longest(&members[i]));
    }
    SW_TRY(sw_hit_list_new(&rules, self->envelope.length, &self->hits, err));
    out->hits = self->hits;
    return SW_OK;
}

sw_status sw_join_near_jobs(sw_job_families *families, const sw_subjects *subjects, sw_jobs *jobs,
                            sw_error *err)
{
    candidates self = {.jobs = jobs, .typical = sw_subjects_typical(subjects)};
    const sw_status status = find_families(&self, families, err);
    sw_array_free(&self.order);
    sw_array_free(&self.indexes);
    sw_array_free(&self.lengths);
    sw_array_free(&self.offsets);
    sw_array_free(&self.allowed);
    sw_array_free(&self.next);
    sw_array_free(&self.links);
    sw_buffer_free(&self.residues);
    sw_buffer_free(&self.maxima);
    SW_TRY(status);
    size_t kept = 0;
    for (size_t i = 0; i < jobs->count; i++)
        if (jobs->items[i].profile)
            jobs->items[kept++] = jobs->items[i];
    for (size_t i = 0; i < families->all.count; i++)
        SW_TRY(make_job(families, families->all.items[i], &jobs->items[kept++], err));
    jobs->count = kept;
    return SW_OK;
}

static sw_status score_member(const sw_job *job, const sw_scored *bounds, size_t count,
                              sw_late_pairs *late, sw_error *err)
{
    const int32_t least = sw_hit_list_least(job->hits);
    for (size_t i = 0; i < count && bounds[i].score >= least; i++)
        SW_TRY(sw_late_pairs_add(late, job, bounds[i], least, NULL, err));
    return sw_late_pairs_are_many(late) ? sw_late_pairs_offer(late, err) : SW_OK;
}

sw_status sw_score_near_jobs(const sw_job_families *families, const sw_subjects *subjects,
                             sw_late_pairs *late, sw_jobs *left, sw_error *err)
{
    for (size_t i = 0; i < families->all.count; i++) {
        const family *self = families->all.items[i];
        size_t count;
        const sw_scored *bounds = sw_hit_list_finish(self->hits, &count);
        uint64_t residues = 0;
        for (size_t k = 0; k < count; k++)
            residues += bounds[k].length;
        const bool too_many =
            count >= most_hits(families) || residues * SW_COST_LATE_CELL > subjects->residues;
        const sw_job *members = families->members.items + self->first;
        for (const sw_job *job = members; job < members + self->count; job++)
            SW_TRY(too_many ? sw_array_push(left, err, *job)
                            : score_member(job, bounds, count, late, err));
    }
    return sw_late_pairs_offer(late, err);
}

void sw_job_families_free(sw_job_families *families)
{
    for (size_t i = 0; i < families->all.count; i++)
        free_family(families->all.items[i]);
    sw_array_free(&families->all);
    sw_array_free(&families->members);
}
