#include "search/gpu/flight.h"

#include <string.h>

#include "format/base/parallel.h"

/* A rescored cell costs several times what the bound saves on one. Above the first share of
 * rescored cells the exact scan is faster; above the second, even running it after the bound is. */
static const double BOUND_PAYS_BELOW = 0.12, RESCORING_PAYS_BELOW = 0.35;

enum {
    /* One block takes some 30 ms over this many, while the card may otherwise stand idle. */
    MOST_PAIR_CELLS = 1 << 28,
    MOST_BOUND_EXTEND = 100,
    MOST_BACKOFF = 6,
    FLOORS_A_THREAD = 1024,
};

static const sw_gpu_bundle *bundles_of(const sw_flight *flight)
{
    return (const sw_gpu_bundle *)flight->cargo.bundles.data + flight->first;
}

static size_t bundles_left(const sw_flight *flight)
{
    return flight->cargo.bundles.size / sizeof(sw_gpu_bundle) - flight->first;
}

static int32_t bound_slack(const sw_pass *pass)
{
    return SW_GPU_BOUND_SLACK * pass->jobs[0].profile->gap_extend;
}

/* Count the queries whose floor is still so low that almost any subject reaches it. */
static void count_unselective(const sw_pass *pass, const sw_gpu_bundle *bundle, size_t *queries,
                              uint64_t *residues)
{
    *queries = *residues = 0;
    for (size_t i = 0; i < pass->count; i++) {
        const sw_job *job = &pass->jobs[i];
        if (sw_hits_floor(job->hits, bundle->longest, bundle->longest) <= 2 * pass->highest) {
            *queries += 1;
            *residues += job->profile->length;
        }
    }
}

static void choose_launch(sw_flight *flight, const sw_gpu_station *station)
{
    const sw_pass *pass = &station->pass;
    const sw_card_summary *card = sw_card_describe(station->card);
    const sw_gpu_bundle *bundles = bundles_of(flight);
    size_t low_queries;
    uint64_t low_residues;
    count_unselective(pass, &bundles[0], &low_queries, &low_residues);
    flight->exact = station->options->exact_only || station->exact_cells_due > 0 ||
                    pass->jobs[0].profile->gap_extend > MOST_BOUND_EXTEND ||
                    (double)low_residues > BOUND_PAYS_BELOW * (double)pass->residues;

    /* Aim to fill half the room for pairs, and leave no small launch for the end. */
    const double share = SW_MAX(station->pair_share, (double)low_queries / (double)pass->count);
    const double most_cells = (double)flight->cargo.residues * (double)pass->residues;
    const double launches = (double)(uint64_t)(most_cells / (1.5 * card->launch_cells)) + 1;
    const size_t most = flight->overflowed ? flight->count / 2
                                           : SW_MIN(bundles_left(flight), SW_GPU_LAUNCH_BUNDLES);
    flight->cells = flight->pairs = 0;
    flight->count = 0;
    do {
        flight->cells += (double)bundles[flight->count].residues * (double)pass->residues;
        flight->pairs += (double)bundles[flight->count].subjects * (double)pass->count;
    } while (++flight->count < most && flight->cells < most_cells / launches &&
             2 * share * flight->pairs < (double)card->layout.pair_room);
    flight->most_unscored_cells =
        flight->exact ? UINT64_MAX : (uint64_t)(RESCORING_PAYS_BELOW * flight->cells);
}

typedef struct {
    const sw_job *jobs;
    int16_t *floors;
    uint32_t shortest, longest;
    int32_t slack, saturated;
} floor_table;

static sw_status fill_floors(void *context, size_t job, unsigned worker, sw_error *err)
{
    (void)worker, (void)err;
    const floor_table *table = context;
    int16_t *floors = table->floors + job * SW_GPU_LENGTH_CLASSES;
    memset(floors, 0, SW_GPU_LENGTH_CLASSES * sizeof *floors);
    for (uint32_t from = table->shortest, to; from <= table->longest; from = to + 1) {
        const uint32_t class = sw_gpu_length_class(from);
        to = SW_MIN(sw_gpu_class_longest(class), table->longest);
        /* A saturated score may stand for any higher one, so it must always pass. */
        const int32_t floor =
            SW_MIN(sw_hits_floor(table->jobs[job].hits, from, to), table->saturated);
        floors[class] = (int16_t)SW_MAX(floor - table->slack, 0);
    }
    return SW_OK;
}

static sw_status send_floors(sw_flight *flight, const sw_gpu_station *station, int32_t saturated,
                             sw_error *err)
{
    const sw_pass *pass = &station->pass;
    const size_t size = pass->count * SW_GPU_LENGTH_CLASSES * sizeof(int16_t);
    SW_TRY(sw_buffer_reserve(&flight->floors, size, err));
    floor_table table = {.jobs = pass->jobs,
                         .floors = (int16_t *)flight->floors.data,
                         .shortest = UINT32_MAX,
                         .slack = flight->exact ? 0 : bound_slack(pass),
                         .saturated = saturated};
    for (size_t i = 0; i < flight->count; i++) {
        table.shortest = SW_MIN(table.shortest, bundles_of(flight)[i].shortest);
        table.longest = SW_MAX(table.longest, bundles_of(flight)[i].longest);
    }
    const size_t entries = pass->count * (sw_gpu_length_class(table.longest) -
                                          sw_gpu_length_class(table.shortest) + 1);
    SW_TRY(sw_pool_for(station->options->pool,
                       (unsigned)SW_MIN(station->options->threads, entries / FLOORS_A_THREAD),
                       pass->count, fill_floors, &table, err));
    const sw_gpu_layout *layout = &sw_card_describe(station->card)->layout;
    return sw_card_write(station->card, layout->flight[flight->number].floors, table.floors, size,
                         err);
}

static sw_status launch(sw_flight *flight, const sw_gpu_station *station, sw_error *err)
{
    const sw_card_summary *card = sw_card_describe(station->card);
    const sw_profile *profile = station->pass.jobs[0].profile;
    choose_launch(flight, station);
    /* No cell can have left the form's range before one of them reached this. */
    const int32_t saturated = SW_MAX(card->highest_score - SW_MAX(station->pass.highest, 0), 0);
    SW_TRY(send_floors(flight, station, saturated, err));
    SW_TRY(sw_card_write(station->card, card->layout.flight[flight->number].bundles,
                         bundles_of(flight), flight->count * sizeof(sw_gpu_bundle), err));
    const int32_t open = profile->gap_open + (flight->exact ? profile->gap_extend : 0);
    const int32_t extend = profile->gap_extend * (flight->exact ? 1 : 2);
    const sw_gpu_launch arguments = {.most_unscored_cells = flight->most_unscored_cells,
                                     .most_pair_cells = MOST_PAIR_CELLS,
                                     .chain_count = station->pass.chains,
                                     .bundle_count = (uint32_t)flight->count,
                                     .gap_open = profile->gap_open,
                                     .gap_extend = profile->gap_extend,
                                     .scan_open = -SW_MIN(open, INT16_MAX),
                                     .scan_extend = -SW_MIN(extend, INT16_MAX),
                                     .trusted_below = flight->exact ? saturated : 0};
    return sw_card_launch(station->card, flight->number, flight->exact, arguments, err);
}

static sw_status advance(const sw_gpu_station *station, double cells, sw_error *err)
{
    const sw_engine_options *options = station->options;
    if (options->advance && !options->advance(options->advance_context, cells))
        return sw_fail(err, SW_ESTOPPED, "the search was stopped");
    return SW_OK;
}

sw_status sw_flight_start(sw_flight *flight, sw_gpu_station *station, sw_error *err)
{
    flight->first = flight->count = 0;
    flight->flying = true;
    if (bundles_left(flight) > 0)
        SW_TRY(launch(flight, station, err));

    const sw_scored *outsiders = (const sw_scored *)flight->cargo.outsiders.data;
    const size_t count = flight->cargo.outsiders.size / sizeof *outsiders;
    double cells = 0;
    for (size_t i = 0; i < count; i++)
        cells += (double)outsiders[i].length * (double)station->pass.residues;
    station->stats.exact_cells += cells;
    SW_TRY(sw_collect_subjects(station->collector, station->pass.jobs, station->pass.count,
                               outsiders, count, err));
    return advance(station, cells, err);
}

static void learn(sw_gpu_station *station, const sw_flight *flight, const sw_gpu_counters *counters)
{
    station->pair_share = (double)counters->pairs / flight->pairs;
    if (flight->exact) {
        station->exact_cells_due -= flight->cells;
    } else if ((double)counters->unscored_cells > BOUND_PAYS_BELOW * flight->cells) {
        station->exact_cells_due = flight->cells * (1 << station->bound_failures);
        station->bound_failures = SW_MIN(station->bound_failures + 1, MOST_BACKOFF);
    } else {
        station->bound_failures = 0;
    }
}

/* A launch whose pairs found no room, or were not worth rescoring, is left to be run again. */
static sw_status collect(sw_flight *flight, sw_gpu_station *station, sw_error *err)
{
    const sw_gpu_layout *layout = &sw_card_describe(station->card)->layout;
    sw_gpu_counters counters;
    SW_TRY(sw_card_wait(station->card, flight->number, err));
    SW_TRY(sw_card_read(station->card, &counters, layout->flight[flight->number].counters,
                        sizeof counters, err));
    learn(station, flight, &counters);
    flight->overflowed = counters.pairs > layout->pair_room;
    if (flight->overflowed || counters.unscored_cells > flight->most_unscored_cells)
        return advance(station, 0, err);

    const size_t size = counters.pairs * sizeof(sw_gpu_pair);
    SW_TRY(sw_buffer_reserve(&flight->results, size, err));
    if (size > 0)
        SW_TRY(sw_card_read(station->card, flight->results.data,
                            layout->flight[flight->number].pairs, size, err));
    SW_TRY(sw_collect_pairs(station->collector, station->pass.jobs, station->pass.count,
                            (const sw_gpu_pair *)flight->results.data, counters.pairs, err));
    *(flight->exact ? &station->stats.exact_cells : &station->stats.bound_cells) += flight->cells;
    station->stats.rescored_cells += (double)counters.unscored_cells;
    flight->first += flight->count;
    return advance(station, flight->cells, err);
}

sw_status sw_flight_step(sw_flight *flight, sw_gpu_station *station, sw_error *err)
{
    if (flight->count > 0)
        SW_TRY(collect(flight, station, err));
    if (bundles_left(flight) > 0)
        return launch(flight, station, err);
    flight->cargo.bundles.size = flight->cargo.outsiders.size = flight->cargo.residues = 0;
    flight->flying = false;
    return SW_OK;
}

void sw_flight_free(sw_flight *flight)
{
    sw_cargo_free(&flight->cargo);
    sw_buffer_free(&flight->floors);
    sw_buffer_free(&flight->results);
}
