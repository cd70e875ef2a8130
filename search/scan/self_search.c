/* Notices that the queries are the subjects, and then scans the subjects' plain profiles in their
 * place, each against those that have not been scanned yet. */
#include "search/scan/self_search.h"

#include <math.h>
#include <string.h>

#include "search/scan/costs.h"
#include "search/scan/identity/filter.h"

enum {
    /* A plain scan has up to so many jobs, and their lists so many hits in all. */
    MOST_JOBS = 4096,
    MOST_HITS = 1 << 22,
    FIRST_SCAN_PARTS = 16,    /* the first scan is smaller, as it also finds the subjects' copies */
    PARTS_TO_LEAVE_OUT = 128, /* less than one part in so many is not worth reading the rest anew */

    SUBJECTS_A_CHANCE_HIT = 64, /* at least, under the E-value cut-off */
    LEAST_SCORE_IN_PAIRS = 5,   /* without one: so many of the matrix's highest score */
    FEW_HITS = 25,              /* so few may give early floors */

    /* The queries must first have covered one part in so many of the subjects: */
    PARTS_IF_UNKNOWN = 64,  /* if nobody knows how many will come */
    PARTS_IF_FEW_HITS = 16, /* to see what early floors save */
};

/* Of the usual rows, in a plain scan. */
static const double LEAST_SHARE = 0.25, MOST_SHARE = 1.5;

/* Early floors that save this share of the rows are worth more, as they save rescoring too. */
static const double AMPLE_SAVING = 0.3;

/* The share of a full search's time that may be lost in finding out that plain scans do not pay. */
static const double ALLOWED_LOSS = 0.01;

/* An E-value is rounded differently if query and subject change places. */
static const double ROUNDING_MARGIN = 1 + 1e-6;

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

static bool is_done(const sw_self_search *self, uint64_t position)
{
    return sw_is_unwanted(self->done, position);
}

/* The first position from this one on that is searched, or the end. */
static uint64_t first_subject_from(const sw_self_search *self, uint64_t position)
{
    const sw_db_set *databases = self->subjects->subjects.databases;
    for (size_t i = 0; i < self->subjects->selection_count; i++) {
        const uint64_t first = databases->members[i].first_position;
        const uint64_t end = first + sw_db_describe(databases->members[i].db)->sequences;
        for (; position < end; position++)
            if (sw_is_selected(&self->subjects->selections[i], position - first))
                return position;
    }
    return position;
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
        const uint64_t position = first_subject_from(self, self->group_end);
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

/* ---- Plain scans ---- */

typedef struct {
    uint64_t position;
    sw_profile profile;
} plain_query;

typedef struct {
    SW_ARRAY(plain_query) queries;
    SW_ARRAY(sw_job) jobs;
    sw_statistics statistics;
    sw_arena residues;
    sw_buffer scratch;
    uint64_t *taken; /* a bit for each position among the queries */
} plain_scan;

static bool is_card(const sw_engine *engine)
{
    return engine->longest_segment > 0;
}

/* The pairs within one scan are scanned twice, and each scan has a fixed cost. At this many rows
 * the two losses are equal. */
static double rows_a_scan(const sw_engine *engine)
{
    const double seconds = is_card(engine) ? SW_COST_GPU_SCAN_SECONDS : SW_COST_CPU_SCAN_SECONDS;
    return sqrt(2 * seconds * sw_engine_speed(engine));
}

static sw_status take(sw_self_search *self, plain_scan *scan, uint64_t position, sw_error *err)
{
    const uint64_t bit = UINT64_C(1) << position % 64;
    if (is_done(self, position) || scan->taken[position / 64] & bit)
        return SW_OK;
    scan->taken[position / 64] |= bit;
    sw_record record;
    SW_TRY(sw_db_set_read(self->cursor, position, SW_READ_RESIDUES, &record, err));
    const sw_scoring *system = &self->scoring->system;
    if (record.length == 0 || (int64_t)system->highest * record.length > SW_MAX_SCORE)
        return SW_OK;
    const uint8_t *residues =
        (const uint8_t *)sw_arena_text(&scan->residues, record.residues, record.length);
    if (!residues)
        return sw_out_of_memory(err);
    const plain_query query = {position, sw_scoring_profile(system, residues, record.length)};
    return sw_array_push(&scan->queries, err, query);
}

/* The next subjects in order: so many rows, and more if that ends the group. Each brings its
 * copies, which then share its scan. */
static sw_status choose_queries(sw_self_search *self, const sw_scan_request *request,
                                plain_scan *scan, sw_error *err)
{
    const double usual =
        rows_a_scan(request->engine) / (self->scanned_cells > 0 ? 1 : FIRST_SCAN_PARTS);
    const double least = self->next_to_scan < self->group_end ? LEAST_SHARE : 1;
    double rows = 0;
    while (rows < usual * (self->next_to_scan < self->group_end ? MOST_SHARE : least) &&
           scan->queries.count < MOST_JOBS) {
        const uint64_t position = self->next_to_scan = first_subject_from(self, self->next_to_scan);
        if (position == position_count(self))
            break;
        uint32_t length;
        SW_TRY(sw_db_set_length(self->cursor, self->next_to_scan++, &length, err));
        self->residues_passed += length;
        const size_t first = scan->queries.count;
        SW_TRY(take(self, scan, position, err));
        if (scan->queries.count == first)
            continue;
        rows += length;
        scan->scratch.size = 0;
        SW_TRY(sw_copies_of(request->subjects->copies, position, &scan->scratch, err));
        const uint64_t *copies = (const uint64_t *)scan->scratch.data;
        const size_t count = SW_MIN(scan->scratch.size / sizeof *copies, MOST_JOBS);
        for (size_t i = 0; i < count; i++)
            if (copies[i] >= self->next)
                SW_TRY(take(self, scan, copies[i], err));
    }
    return SW_OK;
}

/* Their lists keep what may be a hit in either direction. The limit only bounds their memory, so
 * no early floor may follow from it. */
static sw_status make_jobs(const sw_self_search *self, plain_scan *scan, sw_error *err)
{
    const sw_hit_rules *given = &self->cutoffs->scan;
    const uint64_t most_hits = SW_MIN(MOST_HITS, self->memory / sizeof(sw_scored) / 4);
    sw_hit_rules rules = {.min_score = given->min_score,
                          .max_evalue = given->max_evalue * ROUNDING_MARGIN,
                          .max_hits = most_hits / SW_MAX(scan->queries.count, 1) + 1};
    if (given->statistics) {
        scan->statistics = *given->statistics;
        scan->statistics.either_way = true;
        rules.statistics = &scan->statistics;
    }
    const sw_search_options *filters = self->cutoffs->options;
    const double cover = SW_MIN(filters->min_query_cover, filters->min_subject_cover);
    SW_TRY(sw_array_reserve(&scan->jobs, scan->queries.count, err));
    for (size_t i = 0; i < scan->queries.count; i++) {
        sw_job job = {.profile = &scan->queries.items[i].profile, .has_early_floor = true};
        sw_restrict_lengths(&job, filters->min_identity, cover, cover);
        SW_TRY(sw_hit_list_new(&rules, job.profile->length, &job.hits, err));
        scan->jobs.items[scan->jobs.count++] = job;
    }
    return SW_OK;
}

/* A list that is full may lack some pairs. Its subject then stays one, and is scanned as a query
 * like any other. A subject that is done has noted its pairs with this one already. */
static sw_status note_pairs(sw_self_search *self, plain_scan *scan, size_t index, sw_error *err)
{
    const sw_job *job = &scan->jobs.items[index];
    SW_TRY(sw_hit_list_copy(job->hits, &scan->scratch, err));
    const sw_scored *hits = (const sw_scored *)scan->scratch.data;
    const size_t count = scan->scratch.size / sizeof *hits;
    const bool is_full = count == sw_hit_list_rules(job->hits)->max_hits;
    sw_scored own = {scan->queries.items[index].position, job->profile->length, 0};
    for (const sw_scored *hit = hits; hit < hits + count; hit++) {
        if (is_done(self, hit->position))
            continue;
        if (is_full || self->scoring->corrects)
            self->known_cells += (double)own.length * hit->length;
        if (is_full)
            continue;
        own.score = hit->score;
        SW_TRY(sw_known_pairs_add(&self->known, own.position, *hit, err));
        if (hit->position != own.position && hit->position >= self->next)
            SW_TRY(sw_known_pairs_add(&self->known, hit->position, own, err));
    }
    const uint64_t left = self->subjects->subjects.residues - self->residues_done;
    self->scanned_cells += (double)own.length * (double)left;
    if (!is_full) {
        self->done[own.position / 64] |= UINT64_C(1) << own.position % 64;
        self->residues_done += own.length;
    }
    return SW_OK;
}

/* The engine reads the subjects anew, without those that are done. Others may use it afterwards. */
static sw_status scan_those_left(const sw_self_search *self, const sw_scan_request *request,
                                 const sw_job *jobs, size_t count, sw_error *err)
{
    sw_engine *engine = request->engine;
    if (count == 0 || self->residues_done <= request->subjects->residues / PARTS_TO_LEAVE_OUT)
        return sw_scan_with_shortcuts(engine, jobs, count, request->shortcuts, err);
    request->subjects->unwanted = self->done;
    engine->forget_subjects(engine);
    const sw_status status = sw_scan_with_shortcuts(engine, jobs, count, request->shortcuts, err);
    request->subjects->unwanted = NULL;
    engine->forget_subjects(engine);
    return status;
}

static sw_status run_plain_scan(sw_self_search *self, const sw_scan_request *request,
                                plain_scan *scan, sw_error *err)
{
    SW_TRY(choose_queries(self, request, scan, err));
    SW_TRY(make_jobs(self, scan, err));
    SW_TRY(scan_those_left(self, request, scan->jobs.items, scan->jobs.count, err));
    SW_TRY(sw_thread_join(&self->offering, err)); /* it reads the known pairs */
    for (size_t i = 0; i < scan->jobs.count; i++)
        SW_TRY(note_pairs(self, scan, i, err));
    return SW_OK;
}

static sw_status scan_plain(sw_self_search *self, const sw_scan_request *request, sw_error *err)
{
    plain_scan scan = {.taken = calloc(position_count(self) / 64 + 1, sizeof *scan.taken)};
    const sw_status status =
        scan.taken ? run_plain_scan(self, request, &scan, err) : sw_out_of_memory(err);
    for (size_t i = 0; i < scan.jobs.count; i++)
        sw_hit_list_free(scan.jobs.items[i].hits);
    sw_array_free(&scan.jobs);
    sw_array_free(&scan.queries);
    sw_arena_free(&scan.residues);
    sw_buffer_free(&scan.scratch);
    free(scan.taken);
    return status;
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
    if ((double)(residues - before) < 2 * rows_a_scan(request->engine) ||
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
    const double usual = rows_a_scan(engine);
    const double ahead = (double)search->residues_passed - (double)search->residues_before;
    if (!is_card(engine) || ahead < LEAST_SHARE * usual)
        return (uint64_t)usual;
    /* Nothing goes on beside the last groups but their own alignments. */
    const bool all_scanned = search->next_to_scan == position_count(search);
    return (uint64_t)SW_MIN(ahead, usual * (all_scanned ? LEAST_SHARE : MOST_SHARE));
}

static sw_status scan_own_profiles(const sw_self_search *self, const sw_scan_request *request,
                                   sw_error *err)
{
    SW_ARRAY(sw_job) jobs = {0};
    SW_TRY(sw_array_reserve(&jobs, request->job_count, err));
    for (size_t i = 0; i < request->job_count; i++)
        if (!is_done(self, self->group.items[i].position))
            jobs.items[jobs.count++] = request->jobs[i];
    const sw_status status = scan_those_left(self, request, jobs.items, jobs.count, err);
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
    return is_card(request->engine) && goes_on(self) && self->next_to_scan < position_count(self) &&
           (request->rows_in_all == 0 || request->rows_in_all > seen) &&
           (double)self->residues_passed < seen + rows_a_scan(request->engine);
}

static sw_status offer_and_scan_ahead(sw_self_search *self, offer *task, sw_error *err)
{
    SW_TRY(sw_thread_start(&self->offering, offer_known_pairs, task, err));
    const sw_status status = scan_plain(self, task->request, err);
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
        SW_TRY(scan_plain(self, request, err));
    SW_TRY(scan_own_profiles(self, request, err));
    offer task = {self, request, 0};
    SW_TRY(should_scan_ahead(self, request) ? offer_and_scan_ahead(self, &task, err)
                                            : offer_known_pairs(&task, err));
    request->shortcuts->late_cells += task.cells;
    return SW_OK;
}

sw_status sw_scan_each_pair_once(sw_self_search *search, const sw_scan_request *request,
                                 sw_error *err)
{
    if (search->possible)
        SW_TRY(place_queries(search, request, err));
    if (!search->possible)
        sw_self_search_free(search);
    if (search->possible && !search->done && should_begin(search, request)) {
        SW_TRY(sw_known_pairs_open(&search->known, position_count(search), err));
        if (!(search->done = calloc(position_count(search) / 64 + 1, sizeof *search->done)))
            return sw_out_of_memory(err);
    }
    if (search->done)
        return scan_group(search, request, err);
    return sw_scan_with_shortcuts(request->engine, request->jobs, request->job_count,
                                  request->shortcuts, err);
}

void sw_self_search_free(sw_self_search *search)
{
    sw_db_set_cursor_free(search->cursor);
    sw_array_free(&search->group);
    sw_known_pairs_free(&search->known);
    free(search->done);
    *search = (sw_self_search){0};
}
