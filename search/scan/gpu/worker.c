#include "search/scan/gpu/worker.h"

#include "search/scan/gpu/launch.h"

sw_status sw_gpu_worker_prepare(sw_gpu_worker *worker, const sw_claims *claims,
                                const sw_engine_options *options, sw_error *err)
{
    worker->options = options;
    worker->rate = sw_card_describe(worker->card)->least_rate;
    SW_TRY(sw_collector_new(options, &worker->collector, err));
    return sw_store_new(worker->card, claims->loads, claims->count, options, &worker->store, err);
}

/* Take a load that is on this card already if there is one, and otherwise any. */
static bool claim(sw_gpu_worker *worker, sw_claims *claims, size_t *load)
{
    while (worker->next_held < claims->count) {
        *load = worker->next_held++;
        if (sw_store_holds(worker->store, *load) && !atomic_exchange(&claims->claimed[*load], true))
            return true;
    }
    while (worker->next_other < claims->count) {
        *load = worker->next_other++;
        if (!atomic_exchange(&claims->claimed[*load], true))
            return true;
    }
    return false;
}

/* Make a launch's worth of loads ready. Those whose subjects are all too short are not even read.
 */
static sw_status gather(sw_gpu_worker *worker, sw_claims *claims, int turn, sw_error *err)
{
    sw_launch *launch = &worker->launches[turn];
    launch->first = launch->ready.bundles.size = 0;
    const double wanted = sw_launch_share(worker, (double)worker->options->subjects->residues + 1);
    double residues = 0, skipped = 0;
    size_t index;
    while (residues < wanted && sw_store_has_room(worker->store) && claim(worker, claims, &index)) {
        const sw_load *load = &claims->loads[index];
        const bool too_short = load->longest < worker->pass.shortest;
        *(too_short ? &skipped : &residues) += (double)load->residues;
        if (!too_short)
            SW_TRY(sw_store_ask(worker->store, index, err));
    }
    SW_TRY(sw_store_fetch(worker->store, turn, &launch->ready, err));
    return sw_engine_advance(worker->options, skipped * (double)worker->pass.window_rows, err);
}

static sw_status score_on_host(sw_gpu_worker *worker, sw_buffer *list, sw_error *err)
{
    const sw_scored *subjects = (const sw_scored *)list->data;
    const size_t count = list->size / sizeof *subjects;
    double cells = 0;
    for (size_t i = 0; i < count; i++)
        cells += (double)subjects[i].length * (double)worker->pass.window_rows;
    list->size = 0;
    worker->stats.exact_cells += cells;
    SW_TRY(sw_collect_subjects(worker->collector, worker->pass.jobs, worker->pass.count, subjects,
                               count, err));
    return sw_engine_advance(worker->options, cells, err);
}

static sw_status run(sw_gpu_worker *worker, sw_claims *claims, sw_error *err)
{
    worker->next_held = worker->next_other = 0;
    bool running[SW_GPU_TURNS] = {false};
    for (int turn = 0; !atomic_load(&claims->abandoned); turn = !turn) {
        sw_launch *launch = &worker->launches[turn];
        if (running[turn])
            SW_TRY(sw_launch_collect(worker, turn, err));
        if (sw_launch_bundles_left(launch) == 0)
            SW_TRY(gather(worker, claims, turn, err));
        running[turn] = sw_launch_bundles_left(launch) > 0;
        if (running[turn])
            SW_TRY(sw_launch_start(worker, turn, err));
        SW_TRY(score_on_host(worker, &launch->ready.for_host, err));
        if (worker->next_other == claims->count && !running[turn] && !running[!turn])
            break;
    }
    return SW_OK;
}

/* Drop what a stopped pass left, once the card is done with it. */
static sw_status clear_up(sw_gpu_worker *worker, sw_error *err)
{
    for (int turn = 0; turn < SW_GPU_TURNS; turn++) {
        sw_ready_free(&worker->launches[turn].ready);
        worker->launches[turn] = (sw_launch){0};
    }
    return sw_card_finish(worker->card, err);
}

static sw_status run_pass(sw_gpu_worker *worker, sw_claims *claims, const sw_job *jobs,
                          size_t count, sw_error *err)
{
    SW_TRY(clear_up(worker, err));
    SW_TRY(sw_pass_send(&worker->pass, jobs, count, worker->card, err));
    return run(worker, claims, err);
}

sw_status sw_gpu_worker_run(sw_gpu_worker *worker, sw_claims *claims, const sw_job *jobs,
                            size_t count, sw_error *err)
{
    sw_status status = sw_card_enter(worker->card, err);
    if (status == SW_OK)
        status = sw_card_leave(worker->card, run_pass(worker, claims, jobs, count, err), err);
    if (status != SW_OK)
        atomic_store(&claims->abandoned, true);
    return status;
}

void sw_gpu_worker_free(sw_gpu_worker *worker)
{
    sw_card_close(worker->card);
    sw_collector_free(worker->collector);
    sw_store_free(worker->store);
    sw_pass_free(&worker->pass);
    sw_buffer_free(&worker->floors);
    sw_buffer_free(&worker->pairs);
    for (int turn = 0; turn < SW_GPU_TURNS; turn++)
        sw_ready_free(&worker->launches[turn].ready);
}
