#include "search/gpu/worker.h"

sw_status sw_gpu_worker_prepare(sw_gpu_worker *worker, const sw_pile *pile,
                                const sw_engine_options *options, sw_error *err)
{
    worker->station.options = options;
    for (int i = 0; i < SW_GPU_FLIGHTS; i++)
        worker->flights[i].number = i;
    SW_TRY(sw_collector_new(options, &worker->station.collector, err));
    return sw_store_new(worker->station.card, pile->slabs, pile->count, options, &worker->store,
                        err);
}

static sw_status send_queries(sw_gpu_worker *worker, const sw_job *jobs, size_t count,
                              sw_error *err)
{
    sw_card *card = worker->station.card;
    const sw_gpu_layout *layout = &sw_card_describe(card)->layout;
    const sw_tapes *tapes = &worker->tapes;
    SW_TRY(sw_tapes_fill(&worker->tapes, jobs, count, layout->tile_lanes, err));
    sw_pass *pass = &worker->station.pass;
    *pass = (sw_pass){jobs, count, (uint32_t)(tapes->chains.size / sizeof(sw_gpu_chain)), 0, 0};
    for (size_t i = 0; i < count; i++) {
        pass->residues += jobs[i].profile->length;
        pass->highest = SW_MAX(pass->highest, jobs[i].profile->highest);
    }
    SW_TRY(sw_card_write(card, layout->rows, tapes->rows.data, tapes->rows.size, err));
    SW_TRY(sw_card_write(card, layout->queries, tapes->queries.data, tapes->queries.size, err));
    SW_TRY(sw_card_write(card, layout->lanes, tapes->lanes.data, tapes->lanes.size, err));
    return sw_card_write(card, layout->chains, tapes->chains.data, tapes->chains.size, err);
}

/* Take a slab that is on this card already if there is one, and otherwise any. */
static bool claim(sw_gpu_worker *worker, sw_pile *pile, size_t *slab)
{
    while (worker->next_held < pile->count) {
        *slab = worker->next_held++;
        if (sw_store_holds(worker->store, *slab) && !atomic_exchange(&pile->claimed[*slab], true))
            return true;
    }
    while (worker->next_other < pile->count) {
        *slab = worker->next_other++;
        if (!atomic_exchange(&pile->claimed[*slab], true))
            return true;
    }
    return false;
}

/* Gather a launch's worth of slabs, but do not keep an idle card waiting for the file. */
static sw_status gather(sw_gpu_worker *worker, sw_pile *pile, sw_flight *flight,
                        const sw_flight *other, bool *more, sw_error *err)
{
    const double rows = (double)worker->station.pass.residues;
    const double wanted = sw_card_describe(worker->station.card)->launch_cells;
    size_t slab;
    while ((double)flight->cargo.residues * rows < wanted && (*more = claim(worker, pile, &slab))) {
        const bool was_held = sw_store_holds(worker->store, slab);
        SW_TRY(sw_store_fetch(worker->store, slab, flight->number, &flight->cargo, err));
        if (was_held)
            continue;
        bool idle = true;
        if (other->flying)
            SW_TRY(sw_card_is_done(worker->station.card, other->number, &idle, err));
        if (idle || !sw_store_holds(worker->store, slab))
            break;
    }
    return SW_OK;
}

static sw_status run(sw_gpu_worker *worker, sw_pile *pile, sw_error *err)
{
    worker->next_held = worker->next_other = 0;
    bool more = true;
    for (int turn = 0; !atomic_load(&pile->abandoned); turn = !turn) {
        sw_flight *flight = &worker->flights[turn], *other = &worker->flights[!turn];
        if (flight->flying)
            SW_TRY(sw_flight_step(flight, &worker->station, err));
        if (!flight->flying && more) {
            SW_TRY(gather(worker, pile, flight, other, &more, err));
            SW_TRY(sw_flight_start(flight, &worker->station, err));
        }
        if (!more && !flight->flying && !other->flying)
            break;
    }
    return SW_OK;
}

sw_status sw_gpu_worker_run(sw_gpu_worker *worker, sw_pile *pile, const sw_job *jobs, size_t count,
                            sw_error *err)
{
    sw_status status = sw_card_enter(worker->station.card, err);
    if (status == SW_OK)
        status = send_queries(worker, jobs, count, err);
    if (status == SW_OK)
        status = run(worker, pile, err);
    if (status != SW_OK)
        atomic_store(&pile->abandoned, true);
    return status;
}

void sw_gpu_worker_free(sw_gpu_worker *worker)
{
    sw_card_close(worker->station.card);
    sw_collector_free(worker->station.collector);
    sw_store_free(worker->store);
    sw_tapes_free(&worker->tapes);
    for (int i = 0; i < SW_GPU_FLIGHTS; i++)
        sw_flight_free(&worker->flights[i]);
}
