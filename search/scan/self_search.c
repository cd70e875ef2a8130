/* Notices that the queries are the subjects, and decides which scans each group then needs. */
#include "search/scan/self_search.h"

#include <string.h>

#include "search/scan/costs.h"
#include "search/scan/plain_scan.h"

enum {
    SUBJECTS_A_CHANCE_HIT = 64, /* at least, under the E-value cut-off */
    LEAST_SCORE_IN_PAIRS = 5,   /* without one: so many of the matrix's highest score */
    FEW_HITS = 25,              /* so few may give early floors */

    /* The queries must first have covered one part in so many of the subjects: */
    PARTS_IF_UNKNOWN = 64,  /* if nobody knows how many will come */
    PARTS_IF_FEW_HITS = 16, /* to see what early floors save */
};

/* Early floors that save this share of the rows are worth more, as they save rescoring too. */
static const double AMPLE_SAVING = 0.3;

/* The share of a full search's time that may be lost in finding out that plain scans do not pay. */
static const double ALLOWED_LOSS = 0.01;

/* ---- The rules ---- */

static bool is_symmetric(const sw_matrix *matrix)
{
    for (int a = 0; a < SW_ALPHABET_SIZE; a++)
        for (int b = 0; b < a; b++)
            if (matrix->rows[a].against[b] != matrix->rows[b].against[a])
                return false;
    return true;
}

static bool is_selective(const sw_plan *plan, const sw_subjects *subjects)
{
    const sw_hit_rules *rules = &plan->cutoffs.scan;
    if (rules->min_score > LEAST_SCORE_IN_PAIRS * plan->scoring.system.highest)
        return true;
    return rules->statistics &&
           rules->max_evalue * (double)subjects->residues / rules->statistics->database_size <=
               (double)subjects->sequences / SUBJECTS_A_CHANCE_HIT;
}

/* How many hits set a query's floor; 0 if none do. */
static uint64_t hits_wanted(const sw_cutoffs *cutoffs)
{
    if (cutoffs->filtered)
        return cutoffs->proof_size;
    return cutoffs->scan.top.share > 0 ? 1 : cutoffs->scan.max_hits;
}

/* Without gaps, each query has statistics of its own. */
static bool plain_scores_serve(const sw_scoring_rules *scoring)
{
    return !sw_mode_has_dna(&scoring->mode) && !scoring->mode.ungapped && !scoring->model &&
           !(scoring->masks && scoring->masking.hard) && is_symmetric(&scoring->system.matrix);
}

bool sw_self_search_suits(const sw_plan *plan, const sw_subject_set *subjects)
{
    const sw_search_options *given = &plan->options;
    const bool has_all_pairs = !plan->reading.interactive && !plan->rounds.is_shard &&
                               given->query_shards <= 1 && !given->only_candidates;
    /* Such a floor leaves little to scan. */
    const bool self_hit_sets_floor = hits_wanted(&plan->cutoffs) == 1 && !given->no_self_hits;
    return has_all_pairs && !self_hit_sets_floor && plain_scores_serve(&plan->scoring) &&
           is_selective(plan, &subjects->subjects);
}

/* ---- Following the queries ---- */

static uint64_t position_count(const sw_self_search *self)
{
    return self->subjects->subjects.databases->sequences;
}

static sw_status is_at(sw_self_search *self, const sw_record *query, uint64_t position, bool *out,
                       sw_error *err)
{
    *out = false;
    if (position == position_count(self))
        return SW_OK;
    uint32_t length;
    SW_TRY(sw_db_set_length(self->cursor, position, &length, err));
    if (length != query->length)
        return SW_OK;
    sw_record subject;
    SW_TRY(sw_db_set_read(self->cursor, position, SW_READ_RESIDUES, &subject, err));
    *out = length == 0 || memcmp(subject.residues, query->residues, length) == 0;
    return SW_OK;
}

/* A query that is not the next subject ends the self-search, unless it has nothing to scan. */
static sw_status place_queries(sw_self_search *self, const sw_scan_request *request, sw_error *err)
{
    if (!self->cursor)
        SW_TRY(sw_db_set_cursor_new(self->subjects->subjects.databases, &self->cursor, err));
    self->group.count = 0;
    self->group_end = self->next;
    for (size_t i = 0; self->possible && i < request->query_count; i++) {
        const sw_query *query = request->queries[i];
        const uint64_t position = sw_subject_set_next(self->subjects, self->group_end);
        bool found;
        SW_TRY(is_at(self, &query->record, position, &found, err));
        self->possible = found || query->job_count == 0;
        self->group_end = position + found;
        if (query->job_count > 0)
            SW_TRY(sw_array_push(&self->group, err, (sw_placed_query){query, position}));
    }
    return SW_OK;
}

void sw_self_search_end_group(sw_self_search *search, const sw_query *put_back)
{
    if (!search->possible)
        return;
    while (put_back && put_back->job_count == 0)
        put_back = put_back->next;
    const uint64_t start = search->next;
    search->next = search->group_end;
    for (size_t i = 0; i < search->group.count; i++) {
        const sw_placed_query *placed = &search->group.items[i];
        if (placed->query == put_back) {
            search->next = placed->position;
            break;
        }
        search->residues_before += placed->query->rows;
    }
    for (uint64_t position = start; search->done && position < search->next; position++)
        sw_known_pairs_drop(&search->known, position);
    search->group.count = 0;
}

/* ---- A group ---- */

/* Of the queries so far, with the group. */
static uint64_t residues_seen(const sw_self_search *self)
{
    uint64_t seen = self->residues_before;
    for (size_t i = 0; i < self->group.count; i++)
        seen += self->group.items[i].query->rows;
    return seen;
}

/* Plain scans are a little slower, so many queries must follow to make up for them. */
static bool should_begin(const sw_self_search *self, const sw_scan_request *request)
{
    const uint64_t residues = self->subjects->subjects.residues, before = self->residues_before;
    const uint64_t wanted = hits_wanted(self->cutoffs);
    if ((double)(residues - before) < 2 * sw_plain_scan_rows(request->engine) ||
        position_count(self) * sizeof(sw_known_list) > self->memory / 2)
        return false;
    if (wanted > 0 && wanted <= FEW_HITS &&
        (before < residues / PARTS_IF_FEW_HITS ||
         request->shortcuts->budget.saved_share >= AMPLE_SAVING))
        return false;
    if (request->rows_in_all > 0)
        return 2 * (request->rows_in_all - (double)before) >= (double)residues;
    return residues_seen(self) >= residues / PARTS_IF_UNKNOWN;
}

/* Not in a set that is all one family, or biased throughout. The first queries may be unusual. */
static bool pays(const sw_self_search *self)
{
    const double residues = (double)self->subjects->subjects.residues;
    return self->known_cells * SW_COST_KNOWN_PAIR_CELL <=
           self->scanned_cells + ALLOWED_LOSS * residues * residues;
}

static bool goes_on(const sw_self_search *self)
{
    return self->known.bytes < self->memory && pays(self);
}

uint64_t sw_self_search_group_rows(const sw_self_search *search, const sw_engine *engine)
{
    if (!search->done || !goes_on(search))
        return 0;
    const double usual = sw_plain_scan_rows(engine);
    const double ahead = (double)search->residues_passed - (double)search->residues_before;
    if (!sw_engine_is_card(engine) || ahead < SW_PLAIN_LEAST_SHARE * usual)
        return (uint64_t)usual;
    /* Nothing goes on beside the last groups but their own alignments. */
    const bool all_scanned = search->next_to_scan == position_count(search);
    return (uint64_t)SW_MIN(ahead,
                            usual * (all_scanned ? SW_PLAIN_LEAST_SHARE : SW_PLAIN_MOST_SHARE));
}

static sw_status scan_own_profiles(const sw_self_search *self, const sw_scan_request *request,
                                   sw_error *err)
{
    SW_ARRAY(sw_job) jobs = {0};
    SW_TRY(sw_array_reserve(&jobs, request->job_count, err));
    for (size_t i = 0; i < request->job_count; i++)
        if (!sw_is_unwanted(self->done, self->group.items[i].position))
            jobs.items[jobs.count++] = request->jobs[i];
    const sw_status status = sw_scan_subjects_left(self, request, jobs.items, jobs.count, err);
    sw_array_free(&jobs);
    return status;
}

typedef struct {
    sw_self_search *search;
    const sw_scan_request *request;
    double cells;
} offer;

static sw_status offer_known_pairs(void *context, sw_error *err)
{
    offer *self = context;
    sw_self_search *search = self->search;
    return sw_known_pairs_offer(&search->known, search->group.items, search->group.count,
                                self->request->engine, self->request->shortcuts->options,
                                &self->cells, err);
}

/* A card would stand idle while the host deals with the group's known pairs. */
static bool should_scan_ahead(const sw_self_search *self, const sw_scan_request *request)
{
    const double seen = (double)residues_seen(self);
    return sw_engine_is_card(request->engine) && goes_on(self) &&
           self->next_to_scan < position_count(self) &&
           (request->rows_in_all == 0 || request->rows_in_all > seen) &&
           (double)self->residues_passed < seen + sw_plain_scan_rows(request->engine);
}

static sw_status offer_and_scan_ahead(sw_self_search *self, offer *task, sw_error *err)
{
    SW_TRY(sw_thread_start(&self->offering, offer_known_pairs, task, err));
    const sw_status status = sw_scan_plain(self, task->request, err);
    /* The thread is still there only if the scan has failed. */
    sw_error later = {0};
    if (sw_thread_join(&self->offering, &later) != SW_OK)
        sw_error_clear(&later);
    return status;
}

static sw_status scan_group(sw_self_search *self, const sw_scan_request *request, sw_error *err)
{
    self->next_to_scan = SW_MAX(self->next_to_scan, self->next);
    self->residues_passed = SW_MAX(self->residues_passed, self->residues_before);
    while (self->next_to_scan < self->group_end && goes_on(self))
        SW_TRY(sw_scan_plain(self, request, err));
    SW_TRY(scan_own_profiles(self, request, err));
    offer task = {self, request, 0};
    SW_TRY(should_scan_ahead(self, request) ? offer_and_scan_ahead(self, &task, err)
                                            : offer_known_pairs(&task, err));
    request->shortcuts->late_cells += task.cells;
    return SW_OK;
}

static sw_status begin(sw_self_search *self, sw_error *err)
{
    SW_TRY(sw_known_pairs_open(&self->known, position_count(self), err));
    self->done = calloc(position_count(self) / 64 + 1, sizeof *self->done);
    self->floors = calloc(SW_FLOOR_TABLES, sizeof *self->floors);
    return self->done && self->floors ? SW_OK : sw_out_of_memory(err);
}

sw_status sw_scan_each_pair_once(sw_self_search *search, const sw_scan_request *request,
                                 sw_error *err)
{
    if (search->possible)
        SW_TRY(place_queries(search, request, err));
    if (!search->possible) {
        sw_self_search_free(search);
    } else if (search->done || should_begin(search, request)) {
        if (!search->done)
            SW_TRY(begin(search, err));
        return scan_group(search, request, err);
    }
    return sw_scan_with_shortcuts(request->engine, request->jobs, request->job_count,
                                  request->shortcuts, err);
}

void sw_self_search_free(sw_self_search *search)
{
    sw_db_set_cursor_free(search->cursor);
    sw_array_free(&search->group);
    sw_known_pairs_free(&search->known);
    free(search->done);
    free(search->floors);
    *search = (sw_self_search){0};
}
