/* The GPU engine: opens the cards, and cuts each scan into passes that fit all of them. In a pass,
 * each card claims loads from one list and keeps two launches queued. */
#include <stdatomic.h>
#include <stdlib.h>

#include "format/base/pool.h"
#include "search/scan/gpu/launch.h"
#include "search/scan/gpu/pair_queue.h"

/* A resident database is scanned in groups of about a second, so that results come early. A group
 * of fewer rows than LEAST_GROUP would leave tiles part empty. */
static const double GROUP_CELLS = 1.2e13;
enum { LEAST_GROUP = 1 << 15, MOST_GROUP = 1 << 18 };

typedef struct {
    sw_engine engine;
    sw_engine_options options;
    sw_driver driver;
    sw_gpu_worker *workers;
    size_t worker_count;
    sw_buffer device_names;
    sw_loads loads;
    sw_cutting cutting;
    sw_pair_queue scores, traces;

    /* The scan in progress. */
    sw_query_segments segments;
    sw_segment_scores segment_scores;

    /* The pass in progress. */
    const sw_query_segment *pass;
    size_t pass_count;
    atomic_bool *claimed;  /* for each load: a card has taken it */
    atomic_bool abandoned; /* a card has failed or stopped, so the others need not go on */
} gpu_engine;

/* Take a load that is on this card already if there is one, and otherwise any. */
static bool claim(gpu_engine *gpu, sw_gpu_worker *worker, size_t *load)
{
    while (worker->next_held < gpu->loads.count) {
        *load = worker->next_held++;
        if (sw_store_holds(worker->store, *load) && !atomic_exchange(&gpu->claimed[*load], true))
            return true;
    }
    while (worker->next_other < gpu->loads.count) {
        *load = worker->next_other++;
        if (!atomic_exchange(&gpu->claimed[*load], true))
            return true;
    }
    return false;
}

/* Fetch enough loads for a launch. Those whose subjects are all too short are not even read. */
static sw_status fetch_loads(gpu_engine *gpu, sw_gpu_worker *worker, int set, sw_error *err)
{
    sw_launch *launch = &worker->launches[set];
    launch->first = launch->ready.bundles.count = 0;
    const double wanted = sw_launch_share(worker, (double)worker->options->subjects->residues + 1);
    double residues = 0, skipped = 0;
    size_t index;
    while (residues < wanted && sw_store_has_room(worker->store) && claim(gpu, worker, &index)) {
        const sw_load *load = &gpu->loads.items[index];
        const bool too_short = load->longest < worker->pass.shortest;
        *(too_short ? &skipped : &residues) += (double)load->residues;
        if (!too_short)
            SW_TRY(sw_store_ask(worker->store, index, err));
    }
    SW_TRY(sw_store_fetch(worker->store, set, &launch->ready, err));
    SW_TRY(sw_renewal_review(&worker->renewal, worker->options, residues + skipped, err));
    return sw_launch_advance(worker, skipped, err);
}

/* Until no load is left, or there are shorter windows for the rest. */
static sw_status scan_loads(gpu_engine *gpu, sw_gpu_worker *worker, sw_error *err)
{
    bool running[SW_GPU_SETS] = {false};
    for (int set = 0; !atomic_load(&gpu->abandoned); set = !set) {
        sw_launch *launch = &worker->launches[set];
        if (running[set])
            SW_TRY(sw_launch_collect(worker, set, err));
        if (sw_launch_bundles_left(launch) == 0 && !worker->renewal.has_shorter)
            SW_TRY(fetch_loads(gpu, worker, set, err));
        running[set] = sw_launch_bundles_left(launch) > 0;
        if (running[set])
            SW_TRY(sw_launch_start(worker, set, err));
        SW_TRY(sw_launch_score_on_host(worker, set, err));
        const bool fetches = worker->next_other < gpu->loads.count && !worker->renewal.has_shorter;
        if (!fetches && !running[set] && !running[!set])
            break;
    }
    return SW_OK;
}

/* Drop what a stopped pass left, once the card is done with it. */
static sw_status drop_launches(sw_gpu_worker *worker, sw_error *err)
{
    for (int set = 0; set < SW_GPU_SETS; set++) {
        sw_ready_free(&worker->launches[set].ready);
        worker->launches[set] = (sw_launch){0};
    }
    return sw_card_finish(worker->card, err);
}

static sw_status scan_pass(gpu_engine *gpu, sw_gpu_worker *worker, sw_error *err)
{
    sw_renewal *renewal = &worker->renewal;
    sw_renewal_start(renewal, gpu->pass, gpu->pass_count,
                     (double)gpu->options.subjects->residues / (double)gpu->worker_count,
                     (double)sw_card_describe(worker->card)->layout.inbox_size);
    worker->next_held = worker->next_other = 0;
    SW_TRY(drop_launches(worker, err));
    do {
        SW_TRY(sw_pass_send(&worker->pass, renewal->segments, renewal->count, worker->card, err));
        SW_TRY(scan_loads(gpu, worker, err));
    } while (!atomic_load(&gpu->abandoned) && sw_renewal_adopt(renewal));
    return SW_OK;
}

static sw_status run_worker(void *context, size_t index, unsigned thread, sw_error *err)
{
    (void)thread;
    gpu_engine *gpu = context;
    sw_gpu_worker *worker = &gpu->workers[index];
    sw_status status = sw_card_enter(worker->card, err);
    if (status == SW_OK)
        status = sw_card_leave(worker->card, scan_pass(gpu, worker, err), err);
    if (status != SW_OK)
        atomic_store(&gpu->abandoned, true);
    return status;
}

static sw_status prepare_worker(gpu_engine *gpu, sw_gpu_worker *worker, sw_error *err)
{
    worker->options = &gpu->options;
    worker->segment_scores = &gpu->segment_scores;
    worker->rate = sw_card_describe(worker->card)->least_rate;
    worker->scorers = sw_scorers_new(worker->options);
    if (!worker->scorers)
        return sw_out_of_memory(err);
    SW_TRY(sw_pair_queue_add_card(&gpu->scores, worker->card, err));
    SW_TRY(sw_pair_queue_add_card(&gpu->traces, worker->card, err));
    return sw_store_new(worker->card, &gpu->loads, worker->options, &worker->store, err);
}

static void free_worker(sw_gpu_worker *worker)
{
    sw_card_close(worker->card);
    sw_scorers_free(worker->scorers);
    sw_store_free(worker->store);
    sw_pass_free(&worker->pass);
    sw_renewal_free(&worker->renewal);
    sw_array_free(&worker->floors);
    sw_array_free(&worker->pairs);
    sw_array_free(&worker->unscored);
    for (int set = 0; set < SW_GPU_SETS; set++)
        sw_ready_free(&worker->launches[set].ready);
}

static void close_engine(sw_engine *engine)
{
    gpu_engine *gpu = (gpu_engine *)engine;
    for (size_t i = 0; i < gpu->worker_count; i++)
        free_worker(&gpu->workers[i]);
    sw_pair_queue_free(&gpu->scores);
    sw_pair_queue_free(&gpu->traces);
    sw_array_free(&gpu->segments);
    sw_array_free(&gpu->segment_scores.scores);
    pthread_mutex_destroy(&gpu->segment_scores.lock);
    free(gpu->workers);
    free(gpu->claimed);
    sw_array_free(&gpu->loads);
    sw_buffer_free(&gpu->device_names);
    free(gpu);
}

static sw_status run_pass(gpu_engine *gpu, const sw_query_segment *segments, size_t count,
                          sw_error *err)
{
    gpu->pass = segments;
    gpu->pass_count = count;
    for (size_t i = 0; i < gpu->loads.count; i++)
        atomic_store(&gpu->claimed[i], false);
    atomic_store(&gpu->abandoned, false);
    return sw_parallel_for((unsigned)gpu->worker_count, gpu->worker_count, run_worker, gpu, err);
}

static void add_cells(sw_engine_stats *total, const sw_engine_stats *part)
{
    total->bound_cells += part->bound_cells;
    total->exact_cells += part->exact_cells;
    total->rescored_cells += part->rescored_cells;
}

static void sum_stats(gpu_engine *gpu)
{
    sw_engine_stats *total = &gpu->engine.stats;
    total->bound_cells = total->exact_cells = total->rescored_cells = 0;
    total->uploaded_bytes = 0;
    gpu->engine.cells_per_second = 0;
    for (size_t i = 0; i < gpu->worker_count; i++) {
        add_cells(total, &gpu->workers[i].stats);
        gpu->engine.cells_per_second += gpu->workers[i].rate;
        total->uploaded_bytes += sw_store_uploaded_bytes(gpu->workers[i].store);
    }
}

static sw_status run_passes(gpu_engine *gpu, const sw_job *jobs, size_t count, sw_error *err)
{
    gpu->segment_scores.scores.count = 0;
    SW_TRY(sw_cut_jobs(&gpu->cutting, jobs, count, &gpu->segments, err));
    const sw_query_segment *next = gpu->segments.items;
    for (size_t left = gpu->segments.count; left > 0;) {
        size_t taken = left;
        for (size_t i = 0; i < gpu->worker_count; i++)
            taken = sw_pass_fit(next, taken, sw_card_describe(gpu->workers[i].card));
        SW_TRY(run_pass(gpu, next, taken, err));
        next += taken;
        left -= taken;
        SW_TRY(sw_segment_scores_offer(&gpu->segment_scores, left ? next->job : jobs + count, err));
    }
    return SW_OK;
}

static sw_status scan(sw_engine *engine, const sw_job *jobs, size_t count, sw_error *err)
{
    gpu_engine *gpu = (gpu_engine *)engine;
    const sw_status status = run_passes(gpu, jobs, count, err);
    sum_stats(gpu);
    return status;
}

static sw_status score_pairs(sw_engine *engine, sw_given_pair *pairs, size_t count, sw_error *err)
{
    return sw_pair_queue_score(&((gpu_engine *)engine)->scores, pairs, count, err);
}

static sw_status trace_pairs(sw_engine *engine, const sw_trace_request *request, sw_error *err)
{
    return sw_pair_queue_trace(&((gpu_engine *)engine)->traces, request, err);
}

static void forget_subjects(sw_engine *engine)
{
    const gpu_engine *gpu = (gpu_engine *)engine;
    for (size_t i = 0; i < gpu->worker_count; i++)
        sw_store_forget(gpu->workers[i].store);
}

static unsigned ordinal_of(const gpu_engine *gpu, size_t index)
{
    return gpu->options.gpu_count ? gpu->options.gpus[index] : (unsigned)index;
}

static unsigned sharers_of(const gpu_engine *gpu, size_t index)
{
    unsigned sharers = 0;
    for (size_t i = 0; i < gpu->worker_count; i++)
        sharers += ordinal_of(gpu, i) == ordinal_of(gpu, index);
    return sharers;
}

/* A card that was named must open. Otherwise one among several is passed over. */
static sw_status open_card(void *context, size_t index, unsigned thread, sw_error *err)
{
    (void)thread;
    gpu_engine *gpu = context;
    const sw_status status =
        sw_card_open(&gpu->driver, ordinal_of(gpu, index), sharers_of(gpu, index), &gpu->options,
                     &gpu->workers[index].card, err);
    if (status != SW_EDEVICE || gpu->options.gpu_count > 0 || gpu->worker_count == 1)
        return status;
    sw_tell(gpu->options.observer, SW_WARNING, "%s", sw_error_text(err));
    sw_error_clear(err);
    return SW_OK;
}

static sw_status open_cards(gpu_engine *gpu, sw_error *err)
{
    SW_TRY(sw_driver_open(&gpu->driver, err));
    const size_t wanted =
        gpu->options.gpu_count ? gpu->options.gpu_count : (size_t)gpu->driver.card_count;
    gpu->workers = calloc(wanted, sizeof *gpu->workers);
    if (!gpu->workers)
        return sw_out_of_memory(err);
    gpu->worker_count = wanted;
    SW_TRY(sw_parallel_for((unsigned)wanted, wanted, open_card, gpu, err));
    gpu->worker_count = 0;
    for (size_t i = 0; i < wanted; i++)
        if (gpu->workers[i].card)
            gpu->workers[gpu->worker_count++].card = gpu->workers[i].card;
    if (gpu->worker_count == 0)
        return sw_fail(err, SW_EDEVICE, "gpu: none of the %zu cards can be used; use `device` cpu",
                       wanted);
    return SW_OK;
}

/* Segments must suit every card. */
static void measure_cards(gpu_engine *gpu)
{
    const sw_subjects *subjects = gpu->options.subjects;
    const uint32_t longest = sw_subjects_longest(subjects);
    sw_cutting *cutting = &gpu->cutting;
    uint32_t stream = UINT32_MAX;
    *cutting = (sw_cutting){UINT32_MAX, UINT32_MAX, UINT32_MAX, 0, 0};
    for (size_t i = 0; i < gpu->worker_count; i++) {
        const sw_card_summary *card = sw_card_describe(gpu->workers[i].card);
        const sw_gpu_layout *layout = &card->layout;
        const double block_residues = (double)layout->block_streams * layout->stream_columns;
        cutting->most_rows = SW_MIN(cutting->most_rows, card->segment_rows);
        cutting->pass_rows = SW_MIN(cutting->pass_rows, card->pass_rows);
        cutting->most_table_rows = SW_MIN(cutting->most_table_rows, layout->table_room - 1);
        cutting->longest_subject =
            SW_MAX(cutting->longest_subject, SW_MIN(longest, layout->bundle_columns));
        cutting->chains_at_once +=
            layout->blocks / ((double)subjects->residues / block_residues + 1);
        stream = SW_MIN(stream, card->has_watchdog ? 0 : layout->longest_stream);
    }
    gpu->engine.longest_segment =
        SW_MAX(stream, SW_FAST_SEGMENT + SW_SEGMENT_UNIT) - SW_SEGMENT_UNIT;
}

static sw_status prepare_cards(gpu_engine *gpu, sw_error *err)
{
    sw_engine_stats *stats = &gpu->engine.stats;
    uint64_t inbox_size = UINT64_MAX, table_room = UINT64_MAX;
    bool resident = true;
    for (size_t i = 0; i < gpu->worker_count; i++) {
        const sw_card_summary *card = sw_card_describe(gpu->workers[i].card);
        inbox_size = SW_MIN(inbox_size, card->layout.inbox_size);
        table_room = SW_MIN(table_room, card->layout.table_room);
        resident = resident && card->layout.resident;
        stats->peak_device_memory =
            SW_MAX(stats->peak_device_memory, card->memory_size * card->sharers);
        stats->kernel = card->arithmetic == SW_GPU_DPX ? "dpx" : "half2";
        SW_TRY(sw_buffer_printf(&gpu->device_names, err, "%s%s", i ? ", " : "", card->name));
    }
    stats->device = (const char *)gpu->device_names.data;

    const sw_subjects *subjects = gpu->options.subjects;
    const double group = GROUP_CELLS * (double)gpu->worker_count / (double)(subjects->residues + 1);
    gpu->engine.group_residues = (uint64_t)SW_MIN(SW_MAX(group, LEAST_GROUP), MOST_GROUP);
    /* A group should be one pass. Segments are cut and sent again for most groups. */
    const bool stays = resident && !subjects->segments;
    gpu->engine.group_residues =
        SW_MIN(stays ? gpu->engine.group_residues : MOST_GROUP, table_room / 4 * 3);

    measure_cards(gpu);
    SW_TRY(sw_loads_cut(subjects, inbox_size, &gpu->loads, err));
    gpu->claimed = calloc(gpu->loads.count + 1, sizeof *gpu->claimed);
    if (!gpu->claimed)
        return sw_out_of_memory(err);
    for (size_t i = 0; i < gpu->worker_count; i++)
        SW_TRY(prepare_worker(gpu, &gpu->workers[i], err));
    sum_stats(gpu);
    return SW_OK;
}

static sw_engine *hold_cards(const sw_engine *engine);

/* With no cards yet. NULL if memory has run out. */
static gpu_engine *new_engine(const sw_engine_options *options)
{
    gpu_engine *gpu = calloc(1, sizeof *gpu);
    if (!gpu)
        return NULL;
    gpu->engine = (sw_engine){.scan = scan,
                              .score_pairs = score_pairs,
                              .trace_pairs = trace_pairs,
                              .forget_subjects = forget_subjects,
                              .hold_cards = hold_cards,
                              .close = close_engine,
                              .row_step = SW_GPU_WINDOW_STEP};
    gpu->options = *options;
    gpu->scores = (sw_pair_queue){&gpu->options, SW_GPU_SCORES, .lock = PTHREAD_MUTEX_INITIALIZER};
    gpu->traces = (sw_pair_queue){&gpu->options, SW_GPU_TRACES, .lock = PTHREAD_MUTEX_INITIALIZER};
    gpu->segment_scores = (sw_segment_scores){.lock = PTHREAD_MUTEX_INITIALIZER};
    return gpu;
}

static sw_engine *hold_cards(const sw_engine *engine)
{
    const gpu_engine *gpu = (const gpu_engine *)engine;
    gpu_engine *held = new_engine(&gpu->options);
    if (!held)
        return NULL;
    held->driver = gpu->driver;
    held->workers = calloc(gpu->worker_count, sizeof *held->workers);
    held->worker_count = held->workers ? gpu->worker_count : 0;
    for (size_t i = 0; i < held->worker_count; i++)
        held->workers[i].card = sw_card_hold(gpu->workers[i].card, &held->driver);
    return &held->engine;
}

sw_status sw_gpu_engine_open(const sw_engine_options *options, sw_engine **out, sw_error *err)
{
    gpu_engine *gpu = new_engine(options);
    *out = NULL;
    if (!gpu)
        return sw_out_of_memory(err);
    sw_status status = open_cards(gpu, err);
    if (status == SW_OK)
        status = prepare_cards(gpu, err);
    if (status == SW_OK)
        *out = &gpu->engine;
    else
        close_engine(&gpu->engine);
    return status;
}
