#include "search/scan/plain_scan.h"

#include <math.h>

#include "search/scan/costs.h"
#include "search/scan/identity/filter.h"

enum {
    /* A plain scan has up to so many jobs, and their lists so many hits in all. */
    MOST_JOBS = 4096,
    MOST_HITS = 1 << 22,

    /* The first scan finds the subjects' copies, and shows whether plain scans pay. It has at most
     * one part in so many of the usual rows, and of the subjects. */
    FIRST_SCAN_PARTS = 16,
    PARTS_AT_RISK = 400,

    PARTS_TO_LEAVE_OUT = 128, /* less than one part in so many is not worth reading the rest anew */
};

/* An E-value is rounded differently if query and subject change places. */
static const double ROUNDING_MARGIN = 1 + 1e-6;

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

double sw_plain_scan_rows(const sw_engine *engine)
{
    const double seconds =
        sw_engine_is_card(engine) ? SW_COST_GPU_SCAN_SECONDS : SW_COST_CPU_SCAN_SECONDS;
    return sqrt(2 * seconds * sw_engine_speed(engine));
}

static sw_status take(sw_self_search *self, plain_scan *scan, uint64_t position, sw_error *err)
{
    const uint64_t bit = UINT64_C(1) << position % 64;
    if (sw_is_unwanted(self->done, position) || scan->taken[position / 64] & bit)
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
    double usual = sw_plain_scan_rows(request->engine);
    if (self->scanned_cells == 0)
        usual =
            SW_MIN(usual / FIRST_SCAN_PARTS, (double)request->subjects->residues / PARTS_AT_RISK);
    const double least = self->next_to_scan < self->group_end ? SW_PLAIN_LEAST_SHARE : 1;
    double rows = 0;
    while (rows < usual * (self->next_to_scan < self->group_end ? SW_PLAIN_MOST_SHARE : least) &&
           scan->queries.count < MOST_JOBS) {
        const uint64_t position = self->next_to_scan =
            sw_subject_set_next(self->subjects, self->next_to_scan);
        if (position == self->known.positions)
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
        rules.known = &self->floors[job.profile->length % SW_FLOOR_TABLES];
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
        if (sw_is_unwanted(self->done, hit->position))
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

/* The engine reads the subjects anew, and again for whoever uses it next. */
sw_status sw_scan_subjects_left(const sw_self_search *self, const sw_scan_request *request,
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
    SW_TRY(sw_scan_subjects_left(self, request, scan->jobs.items, scan->jobs.count, err));
    SW_TRY(sw_thread_join(&self->offering, err)); /* it reads the known pairs */
    for (size_t i = 0; i < scan->jobs.count; i++)
        SW_TRY(note_pairs(self, scan, i, err));
    return SW_OK;
}

sw_status sw_scan_plain(sw_self_search *self, const sw_scan_request *request, sw_error *err)
{
    plain_scan scan = {.taken = calloc(self->known.positions / 64 + 1, sizeof *scan.taken)};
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
