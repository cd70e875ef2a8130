/* A set against itself: each query's hit list must be what the scalar reference gives for its own
 * profile, however the scans and the groups are cut, and however little memory there is. */
#include <math.h>

#include "search/scan/self_search.h"
#include "tests/folder.h"
#include "tests/unit/world.h"

enum { SEQUENCES = 130, KINDS = 16, REPEAT = 30, AMPLE = 1 << 20 };

typedef struct {
    sw_search_options options;
    uint64_t memory;
    size_t stranger; /* from 1: this query is replaced by the first sequence */
    bool unsuitable;
    bool size_unknown; /* as of queries from a pipe */
} trial;

/* Relatives, copies and repeats lie all over the set, and lengths differ twentyfold. */
static void make_set(uint64_t seed)
{
    world.seed = seed;
    world.letters = LETTERS;
    for (size_t i = 0; i < SEQUENCES; i++) {
        const uint32_t kind = i == 0 ? KINDS : random_below(&world.seed, KINDS);
        const sw_sequence model =
            i == 0 ? (sw_sequence){0} : subject_at(random_below(&world.seed, (uint32_t)i));
        const uint32_t fresh = 8 + random_below(&world.seed, i % 8 == 0 ? 160 : 40);
        const uint32_t length = kind <= 1 ? model.length : fresh;
        uint8_t *residues = add_unrelated(length);
        for (uint32_t at = 0; at < length; at++) {
            const bool inherits = kind == 0 || (kind <= 2 && random_below(&world.seed, 6) > 0);
            if (inherits && at < model.length)
                residues[at] = model.residues[at];
            else if (kind == 3 && at < REPEAT && random_below(&world.seed, 3) > 0)
                residues[at] = (uint8_t)sw_residue_code(i % 2 ? 'Q' : 'P');
        }
        if (i == SEQUENCES / 4)
            add_database(1 << 10);
    }
    add_database(4 << 10);
}

static sw_query *make_query(const sw_plan *plan, size_t position)
{
    const sw_sequence sequence = subject_at(position);
    const sw_record record = {"q", 1, 1, sequence.residues, sequence.length};
    sw_query *query;
    CHECK_OK(
        sw_query_new(&plan->scoring, &plan->cutoffs, &record, sizeof *query, &query, &check_error));
    return query;
}

/* The reference's scores are kept until the scoring changes. */
static void find_wanted(sw_query *const *queries)
{
    for (size_t i = 0; i < SEQUENCES; i++)
        world.queries[i] = queries[i]->jobs->profile;
    if (world.wanted)
        return;
    const size_t pairs = (size_t)SEQUENCES * SEQUENCES;
    CHECK((world.wanted = calloc(pairs, sizeof *world.wanted)));
    CHECK_OK(sw_parallel_for(1, pairs, score_pair, NULL, &check_error));
}

static void forget_wanted(void)
{
    free(world.wanted);
    world.wanted = NULL;
}

/* Returns how many of the group are kept. The others are put back. */
static size_t scan_group(sw_self_search *search, sw_scan_request request, const size_t *positions)
{
    const sw_hit_rules *rules = &request.queries[0]->cutoffs->scan;
    sw_job jobs[SEQUENCES];
    const size_t count = request.job_count = request.query_count;
    for (size_t i = 0; i < count; i++) {
        sw_query_job *job = request.queries[i]->jobs;
        sw_hit_list_free(job->hits);
        CHECK_OK(sw_hit_list_new(rules, job->profile.length, &job->hits, &check_error));
        jobs[i] = (sw_job){.profile = &job->profile, .hits = job->hits};
    }
    request.jobs = jobs;
    CHECK_OK(sw_scan_each_pair_once(search, &request, &check_error));
    CHECK(!request.subjects->unwanted);
    for (size_t i = 0; i < count; i++)
        check_hits(rules, positions[i], jobs[i].hits);
    const size_t kept = random_below(&world.seed, 6) > 0 ? count : (count + 1) / 2;
    sw_self_search_end_group(search, kept < count ? request.queries[kept] : NULL);
    return kept;
}

/* Returns the share of all cells that were scanned. */
static double scan_set(const trial *given, const sw_plan *plan, sw_subject_set *set)
{
    sw_query *queries[SEQUENCES];
    size_t positions[SEQUENCES];
    for (size_t i = 0; i < SEQUENCES; i++)
        queries[i] = make_query(plan, positions[i] = i);
    find_wanted(queries);
    if (given->stranger) {
        sw_query_free(queries[given->stranger - 1]);
        queries[given->stranger - 1] = make_query(plan, positions[given->stranger - 1] = 0);
    }
    sw_engine_options options = {
        .subjects = &set->subjects, .pool = pool_of(2), .threads = 2, .cpu_memory = AMPLE};
    sw_engine *engine;
    CHECK_OK(sw_isa_choose(NULL, &options.isa, &check_error));
    CHECK_OK(sw_cpu_engine_open(&options, &engine, &check_error));
    engine->cells_per_second = 5e6; /* so that a plain scan has some hundreds of rows */
    engine->longest_segment = random_below(&world.seed, 2); /* 1 passes for a GPU */
    sw_shortcuts shortcuts = {.options = &options};
    sw_self_search search = {true, set, &plan->scoring, &plan->cutoffs, .memory = given->memory};
    const double residues = (double)set->residues;
    for (size_t first = 0; first < SEQUENCES;) {
        const size_t count = 1 + random_below(&world.seed, 12);
        const sw_scan_request request = {queries + first,
                                         SW_MIN(count, SEQUENCES - first),
                                         .rows_in_all = given->size_unknown ? 0 : residues,
                                         engine,
                                         &set->subjects,
                                         &shortcuts};
        first += scan_group(&search, request, positions + first);
        CHECK(search.known.bytes <= 2 * given->memory);
    }
    CHECK(search.known.bytes == search.known.positions * sizeof(sw_known_list));
    const double scanned = engine->stats.bound_cells + engine->stats.exact_cells;
    sw_self_search_free(&search);
    engine->close(engine);
    for (size_t i = 0; i < SEQUENCES; i++)
        sw_query_free(queries[i]);
    return scanned / residues / residues;
}

static double run_trial(const trial *given)
{
    sw_plan plan;
    sw_subject_set *set;
    CHECK_OK(sw_plan_make(&plan, &given->options, NULL, &check_error));
    CHECK_OK(sw_subject_set_open(&world.databases, &(sw_filters){0}, 1, 1, &set, &check_error));
    sw_plan_measure(&plan, set->sequences, set->residues, 1);
    CHECK(sw_self_search_suits(&plan, set) == !given->unsuitable);
    const double share = given->unsuitable ? 1 : scan_set(given, &plan, set);
    sw_subject_set_release(set);
    sw_plan_free(&plan);
    return share;
}

/* At this cut-off many pairs pass by chance, and in one direction only. */
static trial usual_trial(int64_t correction)
{
    trial made = {.memory = AMPLE};
    sw_search_options_init(&made.options);
    made.options.comp_based_stats = correction;
    made.options.evalue = 2;
    return made;
}

/* Returns how many of its ten searches scanned little more than half. In so small a set, some give
 * up because their first queries have many relatives. */
static int try_limits(int64_t correction)
{
    const double half = 0.6;
    trial each = usual_trial(correction);
    int halved = run_trial(&each) < half;
    for (each.options.max_hits = 2; each.options.max_hits <= 5; each.options.max_hits++) {
        each.options.keep_ties = each.options.max_hits % 2;
        halved += run_trial(&each) < half;
    }
    each = usual_trial(correction);
    each.size_unknown = true;
    halved += run_trial(&each) < half;
    each.options.evalue = INFINITY;
    for (each.options.min_score = 56; each.options.min_score < 60; each.options.min_score++)
        halved += run_trial(&each) < half;
    return halved;
}

static void try_giving_up(int64_t correction)
{
    trial each = usual_trial(correction);
    each.memory = 2 * SEQUENCES * sizeof(sw_known_list);
    for (int i = 0; i < 3; i++)
        run_trial(&each);
    each = usual_trial(correction);
    for (each.stranger = 2; each.stranger <= SEQUENCES; each.stranger += SEQUENCES / 3)
        run_trial(&each);
}

static void each_list_is_the_references(void)
{
    int halved = 0;
    for (uint64_t seed = 1; seed <= 4; seed++) {
        make_set(seed);
        halved += try_limits(seed > 1);
        try_giving_up(seed > 1);
        forget_wanted();
        clear_world();
    }
    CHECK(halved > 25);
}

static void other_rules_do_not_suit(void)
{
    static const char matrix[] = "  A C\nA 4 -1\nC -2 9\n";
    FILE *file = fopen("uneven", "w");
    CHECK(file && fputs(matrix, file) >= 0 && fclose(file) == 0);
    make_set(5);
    trial others[5];
    for (size_t i = 0; i < SW_COUNT(others); i++)
        others[i] = usual_trial(0);
    others[0].options.matrix = "uneven";
    others[0].options.gap_open = 11;
    others[0].options.gap_extend = 1;
    others[0].options.evalue = INFINITY;
    others[0].options.min_score = 100;
    others[1].options.mask = "seg";
    others[1].options.hard_mask = true;
    others[2].options.ungapped = true;
    others[3].options.iterations = 2;
    others[4].options.evalue = 100;
    for (size_t i = 0; i < SW_COUNT(others); i++) {
        others[i].unsuitable = true;
        run_trial(&others[i]);
    }
    clear_world();
}

int main(void)
{
    enter_empty_folder();
    RUN(each_list_is_the_references);
    RUN(other_rules_do_not_suit);
    sw_error_clear(&check_error);
    return check_done();
}
