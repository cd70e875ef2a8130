/* Chooses a launch's bundles and scan, starts it, and adds its pairs to the hit lists. What the
 * card left unscored is scored on the host's threads, while the card runs the next launch. */
#include "search/scan/gpu/launch.h"

#include <math.h>

/* A launch this long hides its start and end, lets floors rise before the next one, and stays
 * clear of a display's watchdog. */
static const double LAUNCH_SECONDS = 0.25;

/* Blocks finish about half an item apart. With a long chain, a launch without a watchdog may
 * take this long to hold several times the fewest. */
static const double LONG_LAUNCH_SECONDS = 1, LONG_LAUNCH_FACTOR = 6;

/* A rescored cell costs several times what a faster scan saves on one. Above the first share of
 * rescored cells the next slower scan wins; above the second, even running it afterwards does. */
static const struct {
    double pays_below, rescoring_pays_below;
} limits[SW_GPU_SCANS] = {[SW_GPU_BOUND] = {0.12, 0.35}, [SW_GPU_COARSE] = {0.04, 0.2}};

enum {
    /* A larger pair is left to the host: one block takes some 30 ms to rescore it, while the card
     * may stand idle. A long launch allows up to 1/PAIR_SHARE of a block's cells instead. */
    MOST_PAIR_CELLS = 1 << 28,
    PAIR_SHARE = 80,
    MOST_BOUND_EXTEND = 100, /* with a higher gap extension cost, the scan is exact */
    ITEMS_A_BLOCK = 4,       /* the fewest work items in a launch, so that blocks finish together */
    /* Where a pair of residues can score more than a gap costs, as in a profile, the coarse scan
     * lets too many longer subjects pass. */
    LONGEST_COARSE_FOR_HIGH_SCORES = 450,
    LONG_CHAIN_TILES = 32,
    SHORTEST_COLUMN_BLOCK = 512,
    MOST_BACKOFF = 6,   /* doublings of a scan's suspension */
    MOST_EXCESS = 4,    /* a first suspension lasts for at most this many launches */
    ONE_QUERY_GAIN = 4, /* one query fills only half of the other scans' registers */
    FLOORS_A_THREAD = 1024,
    PAIRS_AT_ONCE = 1 << 18, /* that the host reads from the card */
    PAIRS_A_TASK = 2048,
    HITS_AT_ONCE = 256,
};

_Static_assert((int)SW_GPU_MARGIN_SHIFT == (int)SW_MARGIN_SHIFT, "a card reads the same margins");

static const sw_gpu_bundle *bundles_of(const sw_launch *launch)
{
    return launch->ready.bundles.items + launch->first;
}

/* One block sweeps a whole chain over a bundle, which takes long for a long query. The others then
 * need as much to do, and several times as much if little is to be lost at the end. */
static double least_block_cells(const sw_gpu_worker *worker)
{
    const sw_card_summary *card = sw_card_describe(worker->card);
    const sw_subjects *subjects = worker->options->subjects;
    const double mean_length = (double)subjects->residues / (double)(subjects->sequences + 1);
    const double rows =
        (double)worker->pass.most_tiles * card->layout.tile_lanes * SW_GPU_LANE_ROWS;
    const double item = rows * sw_gpu_row_cells(&card->layout, mean_length);
    return item * (card->has_watchdog ? 1 : ITEMS_A_BLOCK);
}

double sw_launch_share(const sw_gpu_worker *worker, double residues)
{
    const sw_card_summary *card = sw_card_describe(worker->card);
    const double least = card->layout.blocks * least_block_cells(worker);
    const bool is_long = !card->has_watchdog && worker->pass.most_tiles >= LONG_CHAIN_TILES;
    const double even =
        !is_long ? 0 : fmin(LONG_LAUNCH_FACTOR * least, LONG_LAUNCH_SECONDS * worker->rate);
    const double cells = fmax(LAUNCH_SECONDS * worker->rate, fmax(least, even));
    const double launches = residues * worker->pass.swept_rows / cells;
    return residues / fmax(1, card->has_watchdog ? ceil(launches) : round(launches));
}

static double most_pair_cells(const sw_gpu_worker *worker)
{
    const double side = (double)SW_GPU_HIGHEST_RESCORE / SW_MAX(worker->pass.highest, 1);
    return fmin(fmax(least_block_cells(worker) / PAIR_SHARE, MOST_PAIR_CELLS), side * side);
}

/* Count the jobs whose floor is still so low that almost any subject reaches it. */
static void count_unselective(const sw_pass *pass, uint32_t length, size_t *jobs, uint64_t *rows)
{
    *jobs = *rows = 0;
    for (size_t i = 0; i < pass->count; i++) {
        if (sw_job_floor(pass->segments[i].job, length, length) <= 2 * pass->highest) {
            *jobs += 1;
            *rows += pass->segments[i].counted;
        }
    }
}

/* NULL if the card has none for the pass's scores. */
static const sw_scan_kernel *kernel_for(const sw_gpu_worker *worker, sw_gpu_scan scan)
{
    const sw_profile *profile = worker->pass.segments->job->profile;
    const sw_scan_kernel *kernel = sw_choose_scan_kernel(
        sw_card_describe(worker->card)->arithmetic, scan, profile->gap_open, profile->gap_extend);
    const bool has_range =
        kernel && (kernel->top > INT8_MAX || worker->pass.highest <= SW_GPU_BYTE_HIGHEST);
    return has_range ? kernel : NULL;
}

static bool suits_coarse(const sw_gpu_worker *worker, const sw_launch *launch)
{
    const sw_card_summary *card = sw_card_describe(worker->card);
    const uint32_t stride = sw_gpu_columns(launch->longest) + SW_GPU_COLUMN_STEP + SW_GPU_MARGIN;
    if (launch->usual_length > LONGEST_COARSE_FOR_HIGH_SCORES &&
        worker->pass.highest > SW_GPU_COARSE_OPEN + 2 * SW_GPU_COARSE_EXTEND)
        return false;
    /* The largest pairs would pass by chance, and fall to the host. */
    const double rows = (double)worker->pass.window_rows / (double)worker->pass.count;
    if (rows * launch->longest > most_pair_cells(worker))
        return false;
    return kernel_for(worker, SW_GPU_COARSE) && stride <= card->layout.bundle_columns / 2;
}

static bool is_suspended(const sw_scan_record *record, const sw_launch *launch)
{
    return record->suspended_for > 0 && launch->usual_length > record->trusted_to;
}

static sw_gpu_scan choose_scan(const sw_gpu_worker *worker, const sw_launch *launch,
                               uint64_t low_rows)
{
    const sw_pass *pass = &worker->pass;
    if (worker->options->exact_only || is_suspended(&worker->scans[SW_GPU_BOUND], launch) ||
        !kernel_for(worker, SW_GPU_BOUND) ||
        pass->segments->job->profile->gap_extend > MOST_BOUND_EXTEND ||
        (double)low_rows > limits[SW_GPU_BOUND].pays_below * (double)pass->window_rows)
        return SW_GPU_EXACT;
    const bool suspended = is_suspended(&worker->scans[SW_GPU_COARSE], launch);
    return !suspended && suits_coarse(worker, launch) ? SW_GPU_COARSE : SW_GPU_BOUND;
}

/* Choose the launch's bundles and its scan. */
static void plan_launch(sw_launch *launch, const sw_gpu_worker *worker)
{
    const sw_pass *pass = &worker->pass;
    const sw_gpu_layout *layout = &sw_card_describe(worker->card)->layout;
    const sw_gpu_bundle *bundles = bundles_of(launch);
    size_t low_jobs;
    uint64_t low_rows;
    count_unselective(pass, bundles[0].longest, &low_jobs, &low_rows);

    /* Aim to fill half the room for pairs, and leave no small launch for the end. */
    const double share = SW_MAX(worker->pair_share, (double)low_jobs / (double)pass->count);
    const size_t left = sw_launch_bundles_left(launch);
    const size_t most = SW_MIN(launch->overflowed ? launch->count / 2 : left, layout->bundle_room);
    double residues = 0;
    for (size_t i = 0; i < left; i++)
        residues += bundles[i].residues;
    residues = sw_launch_share(worker, residues);
    launch->residues = launch->cells = launch->pairs = 0;
    launch->count = launch->longest = launch->stride = 0;
    launch->shortest = UINT32_MAX;
    double squares = 0;
    do {
        const sw_gpu_bundle *bundle = &bundles[launch->count];
        launch->shortest = SW_MIN(launch->shortest, bundle->shortest);
        launch->longest = SW_MAX(launch->longest, bundle->longest);
        launch->stride = SW_MAX(launch->stride, bundle->stride);
        launch->residues += bundle->residues;
        squares += (double)bundle->residues * bundle->residues / bundle->subjects;
        launch->cells += (double)(bundle->residues * sw_pass_rows_against(pass, bundle));
        launch->pairs += (double)(bundle->subjects * pass->count);
    } while (++launch->count < most && launch->residues < residues &&
             2 * share * launch->pairs < layout->pair_room);
    launch->usual_length = squares / fmax(launch->residues, 1);
    launch->scan = choose_scan(worker, launch, low_rows);
    const double most_cells = limits[launch->scan].rescoring_pays_below * launch->cells;
    launch->most_unscored_cells = launch->scan == SW_GPU_EXACT ? UINT64_MAX : (uint64_t)most_cells;
}

typedef struct {
    const sw_pass *pass;
    int16_t *floors;
    uint32_t shortest, longest, classes;
    int32_t slack;
} floor_table;

/* A subject that is too long for the overlap passes in a job's first segment only. The host then
 * scores it with all of the job. */
static int32_t floor_of(const sw_query_segment *segment, uint32_t shortest, uint32_t longest)
{
    const int32_t floor = sw_job_floor(segment->job, shortest, longest);
    if (longest <= segment->longest || floor > SW_MAX_SCORE)
        return floor;
    return segment->rows.start == 0 ? 0 : SW_MAX_SCORE + 1;
}

static sw_status fill_floors(void *context, size_t index, unsigned thread, sw_error *err)
{
    (void)thread, (void)err;
    const floor_table *table = context;
    int16_t *next = table->floors + index * table->classes;
    for (uint32_t from = table->shortest, to; from <= table->longest; from = to + 1) {
        to = SW_MIN(sw_gpu_class_longest(sw_gpu_length_class(from)), table->longest);
        const int32_t floor = floor_of(&table->pass->segments[index], from, to);
        const int32_t lowered = SW_MIN(SW_MAX(floor - table->slack, 0), SW_GPU_NO_FLOOR - 1);
        *next++ = (int16_t)(floor > SW_MAX_SCORE ? SW_GPU_NO_FLOOR : lowered);
    }
    return SW_OK;
}

static sw_status send_floors(sw_gpu_worker *worker, int set, int32_t slack,
                             sw_gpu_launch *arguments, sw_error *err)
{
    const sw_pass *pass = &worker->pass;
    const sw_launch *launch = &worker->launches[set];
    floor_table table = {
        .pass = pass, .shortest = launch->shortest, .longest = launch->longest, .slack = slack};
    arguments->first_class = sw_gpu_length_class(table.shortest);
    arguments->class_count = sw_gpu_length_class(table.longest) - arguments->first_class + 1;
    table.classes = arguments->class_count;
    const size_t entries = pass->count * table.classes;
    SW_TRY(sw_array_reserve(&worker->floors, entries, err));
    table.floors = worker->floors.items;
    SW_TRY(sw_pool_for(worker->options->pool, (unsigned)(entries / FLOORS_A_THREAD), pass->count,
                       fill_floors, &table, err));
    return sw_card_write(worker->card, sw_card_describe(worker->card)->layout.set[set].floors,
                         table.floors, entries * sizeof *table.floors, err);
}

/* For the launch's longest stream, whose margin holds the wavefront's slope. */
static uint32_t block_columns(const sw_launch *launch)
{
    const uint32_t steps = launch->stride / SW_GPU_COLUMN_BLOCKS / SW_GPU_COLUMN_STEP + 1;
    return SW_MAX(steps * SW_GPU_COLUMN_STEP, SHORTEST_COLUMN_BLOCK);
}

sw_status sw_launch_start(sw_gpu_worker *worker, int set, sw_error *err)
{
    sw_launch *launch = &worker->launches[set];
    const sw_card_summary *card = sw_card_describe(worker->card);
    const sw_profile *profile = worker->pass.segments->job->profile;
    plan_launch(launch, worker);
    const sw_scan_kernel *kernel = kernel_for(worker, launch->scan);
    /* No cell can have left the form's range before one of them reached this. */
    const int32_t saturated = launch->saturated = SW_MAX(kernel->top - worker->pass.highest, 0);
    const bool exact = launch->scan == SW_GPU_EXACT;
    const int32_t open = profile->gap_open + (exact ? profile->gap_extend : 0);
    const int32_t extend = profile->gap_extend * (exact ? 1 : 2);
    const bool fit_bytes = worker->pass.lowest >= INT8_MIN && worker->pass.highest <= INT8_MAX;
    sw_gpu_launch arguments = {.most_unscored_cells = launch->most_unscored_cells,
                               .most_pair_cells = (uint64_t)most_pair_cells(worker),
                               .chain_count = (uint32_t)worker->pass.chains.count,
                               .bundle_count = (uint32_t)launch->count,
                               .block_columns = block_columns(launch),
                               .gap_open = profile->gap_open,
                               .gap_extend = profile->gap_extend,
                               .scan_open = -SW_MIN(open, INT16_MAX),
                               .scan_extend = -SW_MIN(extend, INT16_MAX),
                               .trusted_below = exact ? saturated : 0,
                               .wraps_from = saturated - kernel->slack * profile->gap_extend,
                               .scores_fit_bytes = fit_bytes,
                               .rows_a_residue =
                                   sw_rows_a_residue(worker->pass.highest, profile->gap_extend)};
    SW_TRY(send_floors(worker, set, saturated - arguments.wraps_from, &arguments, err));
    SW_TRY(sw_card_write(worker->card, card->layout.set[set].bundles, bundles_of(launch),
                         launch->count * sizeof(sw_gpu_bundle), err));
    return sw_card_launch(worker->card, set, kernel, arguments, err);
}

static double rescored_cells(const sw_gpu_counters *counters)
{
    return (double)(counters->unscored_cells + counters->further_cells);
}

/* Suspend a scan that left too much to rescore. The share that passes by chance grows about as the
 * square of the subjects' length. */
static void review_scan(sw_gpu_worker *worker, const sw_launch *launch, double rescored)
{
    for (unsigned scan = launch->scan + 1; scan < SW_GPU_SCANS; scan++)
        worker->scans[scan].suspended_for -= launch->cells;
    if (launch->scan == SW_GPU_EXACT || launch->cells <= 0)
        return;
    sw_scan_record *record = &worker->scans[launch->scan];
    const double gain =
        launch->scan == SW_GPU_COARSE && worker->pass.count == 1 ? ONE_QUERY_GAIN : 1;
    const double excess = rescored / (gain * limits[launch->scan].pays_below * launch->cells);
    if (excess > 1) {
        record->suspended_for = launch->cells * fmin(excess, MOST_EXCESS) * (1 << record->failures);
        record->trusted_to = launch->usual_length / sqrt(excess);
        record->failures = SW_MIN(record->failures + 1, MOST_BACKOFF);
    } else if (launch->usual_length > record->trusted_to) {
        record->failures = 0;
    }
}

static void learn(sw_gpu_worker *worker, const sw_launch *launch, const sw_gpu_counters *counters,
                  double seconds)
{
    /* A short launch may have left much of the card idle, so it can only raise the rate. */
    const sw_pass *pass = &worker->pass;
    const double rate = launch->cells * pass->swept_rows / (double)pass->window_rows / seconds;
    if (seconds > 0 && rate > 0 && (rate > worker->rate || seconds > LAUNCH_SECONDS))
        worker->rate = rate;

    worker->pair_share = (double)counters->pairs / launch->pairs;
    review_scan(worker, launch, rescored_cells(counters));
}

/* Score a subject on the host. */
static sw_status score(const sw_gpu_worker *worker, unsigned thread,
                       const sw_query_segment *segment, const sw_profile *profile, sw_scored hit,
                       sw_hit_ends ends, sw_error *err)
{
    sw_scorer *scorer = &worker->scorers[thread];
    scorer->profile = NULL;
    SW_TRY(sw_engine_advance(worker->options, 0, err));
    if (sw_job_floor(segment->job, hit.length, hit.length) > SW_MAX_SCORE)
        return SW_OK;
    SW_TRY(sw_scorer_score_at(scorer, profile, hit.position, &hit.score, err));
    return sw_segment_scores_add(worker->segment_scores, segment, &hit, &ends, 1, err);
}

/* With the whole job, which falls to its first segment. */
static sw_status score_whole(const sw_gpu_worker *worker, unsigned thread,
                             const sw_query_segment *segment, sw_scored hit, sw_error *err)
{
    const sw_profile *profile = segment->job->profile;
    if (segment->rows.start > 0)
        return SW_OK;
    return score(worker, thread, segment, profile, hit, (sw_hit_ends){.rows = {0, profile->length}},
                 err);
}

static sw_scored hit_of(const sw_gpu_pair *pair)
{
    return (sw_scored){pair->position, pair->length, pair->score};
}

/* After a saturated score, the card has added all the lanes that an alignment can reach. But one
 * that ends there came through the others. */
static uint32_t end_of_places(const sw_gpu_worker *worker, const sw_gpu_pair *pair)
{
    const sw_query_segment *segment = &worker->pass.segments[pair->query];
    const uint32_t end = segment->rows.start + pair->end_lane * SW_GPU_LANE_ROWS;
    if (end >= segment->rows.end || pair->score < worker->saturated)
        return SW_MIN(end, segment->rows.end);
    const uint32_t rows_a_residue =
        sw_rows_a_residue(worker->pass.highest, segment->job->profile->gap_extend);
    return end - (uint32_t)sw_gpu_reach(pair->length, rows_a_residue) * SW_GPU_LANE_ROWS;
}

static sw_hit_ends ends_of(const sw_gpu_worker *worker, const sw_gpu_pair *pair)
{
    const sw_range rows = worker->pass.segments[pair->query].rows;
    return (sw_hit_ends){
        {rows.start + pair->first_lane * SW_GPU_LANE_ROWS, end_of_places(worker, pair)},
        pair->column_blocks,
        worker->block_columns};
}

static bool is_for_host(const sw_pass *pass, const sw_gpu_pair *pair)
{
    return pair->score == SW_GPU_UNSCORED || pair->length > pass->segments[pair->query].longest;
}

static sw_status score_pair(void *context, size_t index, unsigned thread, sw_error *err)
{
    const sw_gpu_worker *worker = context;
    const sw_gpu_pair *pair = &worker->unscored.items[index];
    const sw_query_segment *segment = &worker->pass.segments[pair->query];
    if (pair->length > segment->longest)
        return score_whole(worker, thread, segment, hit_of(pair), err);
    const sw_profile profile = sw_query_segment_profile(segment);
    return score(worker, thread, segment, &profile, hit_of(pair), ends_of(worker, pair), err);
}

/* Neighbours often belong to one job, and then share one taking of its lock. */
static sw_status add_hits(void *context, size_t index, unsigned thread, sw_error *err)
{
    (void)thread;
    const sw_gpu_worker *worker = context;
    const sw_gpu_pair *pairs = worker->pairs.items;
    const size_t end = SW_MIN((index + 1) * PAIRS_A_TASK, worker->pairs.count);
    sw_scored hits[HITS_AT_ONCE];
    sw_hit_ends ends[HITS_AT_ONCE];
    for (size_t i = index * PAIRS_A_TASK, count = 0; i < end; i++) {
        const sw_query_segment *segment = &worker->pass.segments[pairs[i].query];
        if (!is_for_host(&worker->pass, &pairs[i])) {
            hits[count] = hit_of(&pairs[i]);
            ends[count++] = ends_of(worker, &pairs[i]);
        }
        if (count == HITS_AT_ONCE || i + 1 == end || pairs[i + 1].query != pairs[i].query) {
            SW_TRY(sw_segment_scores_add(worker->segment_scores, segment, hits, ends, count, err));
            count = 0;
        }
    }
    return SW_OK;
}

static sw_status collect_pairs(sw_gpu_worker *worker, uint64_t place, size_t count, sw_error *err)
{
    const sw_engine_options *options = worker->options;
    worker->pairs.count = worker->unscored.count = 0;
    SW_TRY(sw_array_reserve(&worker->pairs, count, err));
    sw_gpu_pair *pairs = worker->pairs.items;
    SW_TRY(sw_card_read(worker->card, pairs, place, count * sizeof *pairs, err));
    worker->pairs.count = count;
    SW_TRY(sw_pool_for(options->pool, options->threads, (count + PAIRS_A_TASK - 1) / PAIRS_A_TASK,
                       add_hits, worker, err));
    for (size_t i = 0; i < count; i++)
        if (is_for_host(&worker->pass, &pairs[i]))
            SW_TRY(sw_array_push(&worker->unscored, err, pairs[i]));
    return sw_pool_for(options->pool, options->threads, worker->unscored.count, score_pair, worker,
                       err);
}

sw_status sw_launch_collect(sw_gpu_worker *worker, int set, sw_error *err)
{
    sw_launch *launch = &worker->launches[set];
    const sw_gpu_layout *layout = &sw_card_describe(worker->card)->layout;
    sw_gpu_counters counters;
    double seconds;
    SW_TRY(sw_card_wait(worker->card, set, &seconds, err));
    SW_TRY(sw_card_read(worker->card, &counters, layout->set[set].counters, sizeof counters, err));
    learn(worker, launch, &counters, seconds);
    launch->overflowed = counters.pairs > layout->pair_room;
    if (launch->overflowed || counters.unscored_cells > launch->most_unscored_cells)
        return sw_engine_advance(worker->options, 0, err);

    worker->block_columns = block_columns(launch);
    worker->saturated = launch->saturated;
    for (size_t done = 0; done < counters.pairs; done += PAIRS_AT_ONCE)
        SW_TRY(collect_pairs(worker, layout->set[set].pairs + done * sizeof(sw_gpu_pair),
                             SW_MIN(counters.pairs - done, PAIRS_AT_ONCE), err));
    sw_engine_stats *stats = &worker->stats;
    *(launch->scan == SW_GPU_EXACT ? &stats->exact_cells : &stats->bound_cells) += launch->cells;
    stats->rescored_cells += rescored_cells(&counters);
    launch->first += launch->count;
    return sw_launch_advance(worker, launch->residues, err);
}

typedef struct {
    const sw_gpu_worker *worker;
    const sw_scored *subjects;
} host_subjects;

static sw_status score_subject(void *context, size_t index, unsigned thread, sw_error *err)
{
    const host_subjects *self = context;
    const sw_pass *pass = &self->worker->pass;
    return score_whole(self->worker, thread, &pass->segments[index % pass->count],
                       self->subjects[index / pass->count], err);
}

sw_status sw_launch_score_on_host(sw_gpu_worker *worker, int set, sw_error *err)
{
    sw_ready *ready = &worker->launches[set].ready;
    host_subjects self = {worker, ready->for_host.items};
    const size_t count = ready->for_host.count;
    double residues = 0;
    for (size_t i = 0; i < count; i++)
        residues += self.subjects[i].length;
    ready->for_host.count = 0;
    worker->stats.exact_cells += residues * (double)worker->pass.window_rows;
    SW_TRY(sw_pool_for(worker->options->pool, worker->options->threads, count * worker->pass.count,
                       score_subject, &self, err));
    return sw_launch_advance(worker, residues, err);
}
