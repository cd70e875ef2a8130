#include "search/gpu/card.h"

#include <stdlib.h>

#include "format/base/buffer.h"
#include "search/gpu/module.h"

enum {
    MIB = 1 << 20,
    LARGEST_STAGE = 8 * MIB,
    DRIVER_RESERVE = 64 * MIB, /* left free for the driver's own needs at launch time */
    DRIVER_NAME_SIZE = 256,
};

/* A launch of about a quarter of a second hides its start and end, lets floors rise before the next
 * one, and stays clear of a display's watchdog. Cards that need half2 are several times slower. */
static const double DPX_CELLS_A_BLOCK = 2.3e10, HALF2_CELLS_A_BLOCK = 6e9;

struct sw_card {
    sw_card_summary summary;
    const sw_driver *driver;
    const sw_observer *observer;
    sw_buffer name;
    bool ready;
    CUdevice device;
    CUcontext context;
    sw_gpu_module module;
    CUstream copies, kernels;
    CUdeviceptr memory;
    void *stages;
    unsigned stage;
    CUevent sent[SW_GPU_STAGES], finished[SW_GPU_FLIGHTS];
};

static sw_status check(const sw_card *card, CUresult result, const char *action, sw_error *err)
{
    if (result == CUDA_SUCCESS)
        return SW_OK;
    sw_driver_explain(card->driver, result, card->summary.name, action, err);
    return SW_EDEVICE;
}

/* Call the driver for `card`, and return a failure through `err`. */
#define CALL(action, call) SW_TRY(check(card, card->driver->call, action, err))

static sw_status attribute(sw_card *card, CUdevice_attribute which, int *value, sw_error *err)
{
    CALL("query the card", cuDeviceGetAttribute(value, which, card->device));
    return SW_OK;
}

static sw_status identify(sw_card *card, unsigned ordinal, sw_error *err)
{
    SW_TRY(sw_buffer_printf(&card->name, err, "gpu %u", ordinal));
    card->summary.name = (const char *)card->name.data;
    if (ordinal >= (unsigned)card->driver->card_count)
        return sw_fail(err, SW_EDEVICE,
                       "gpu %u: there is no such card; choose from 0 to %d, as nvidia-smi and "
                       "CUDA_VISIBLE_DEVICES allow",
                       ordinal, card->driver->card_count - 1);
    char model[DRIVER_NAME_SIZE];
    CALL("find the card", cuDeviceGet(&card->device, (int)ordinal));
    CALL("query the card", cuDeviceGetName(model, sizeof model, card->device));
    SW_TRY(sw_buffer_printf(&card->name, err, " (%s)", model));
    card->summary.name = (const char *)card->name.data;
    return SW_OK;
}

static sw_status check_supported(sw_card *card, sw_error *err)
{
    int major, minor;
    SW_TRY(attribute(card, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &major, err));
    SW_TRY(attribute(card, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &minor, err));
    if (10 * major + minor >= 75)
        return SW_OK;
    return sw_fail(err, SW_EDEVICE,
                   "%s: compute capability %d.%d is not supported; use a card of 7.5 (Turing) "
                   "or later, or `device` cpu",
                   card->summary.name, major, minor);
}

static sw_status load_kernels(sw_card *card, sw_error *err)
{
    int shared;
    SW_TRY(attribute(card, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, &shared, err));
    SW_TRY(check(card, sw_gpu_module_load(&card->module, card->driver, shared), "load the kernels",
                 err));
    card->summary.form = card->module.dpx ? "dpx" : "half2";
    card->summary.highest_score = card->module.highest_score;
    return SW_OK;
}

static sw_status start(sw_card *card, sw_error *err)
{
    SW_TRY(check_supported(card, err));
    CALL("start the card", cuDevicePrimaryCtxRetain(&card->context, card->device));
    SW_TRY(sw_card_enter(card, err));
    SW_TRY(load_kernels(card, err));
    CALL("create a queue", cuStreamCreate(&card->copies, CU_STREAM_NON_BLOCKING));
    CALL("create a queue", cuStreamCreate(&card->kernels, CU_STREAM_NON_BLOCKING));
    for (int i = 0; i < SW_GPU_STAGES; i++)
        CALL("create an event", cuEventCreate(&card->sent[i], CU_EVENT_DISABLE_TIMING));
    for (int i = 0; i < SW_GPU_FLIGHTS; i++)
        CALL("create an event",
             cuEventCreate(&card->finished[i], CU_EVENT_DISABLE_TIMING | CU_EVENT_BLOCKING_SYNC));
    return SW_OK;
}

static sw_status allocate(sw_card *card, unsigned sharers, const sw_engine_options *options,
                          sw_error *err)
{
    sw_gpu_layout *layout = &card->summary.layout;
    int multiprocessors;
    size_t spare, total;
    SW_TRY(attribute(card, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &multiprocessors, err));
    CALL("measure free memory", cuMemGetInfo(&spare, &total));
    uint64_t budget = spare - SW_MIN(spare / 2, DRIVER_RESERVE);
    if (options->gpu_memory)
        budget = SW_MIN(budget, options->gpu_memory);
    budget /= sharers;
    if (options->gpu_memory && options->gpu_memory / sharers < SW_GPU_LEAST_MEMORY)
        return sw_fail(err, SW_EDEVICE, "%s: `gpu_memory` is too small; give at least %uM",
                       card->summary.name, sharers * (SW_GPU_LEAST_MEMORY / MIB));

    /* Another process may take memory between the question and the request. */
    CUresult result = CUDA_ERROR_OUT_OF_MEMORY;
    while (result == CUDA_ERROR_OUT_OF_MEMORY && budget >= SW_GPU_LEAST_MEMORY) {
        *layout = sw_gpu_lay_out(budget, (uint32_t)multiprocessors, card->module.tile_lanes,
                                 options->subjects);
        result = card->driver->cuMemAlloc(&card->memory, layout->size);
        budget = layout->size / 2;
    }
    SW_TRY(check(card, result, "allocate device memory", err));

    /* A sweep reads some carry that nothing wrote, for columns whose scores it then drops. */
    CALL("clear device memory",
         cuMemsetD8Async(card->memory + layout->carry, 0, layout->flight[0].bundles - layout->carry,
                         card->copies));
    card->summary.sharers = sharers;
    card->summary.launch_cells =
        layout->blocks * (card->module.dpx ? DPX_CELLS_A_BLOCK : HALF2_CELLS_A_BLOCK);
    card->summary.stage_size = SW_MIN(layout->slot_size, LARGEST_STAGE);
    CALL("pin host memory",
         cuMemHostAlloc(&card->stages, SW_GPU_STAGES * card->summary.stage_size, 0));
    return SW_OK;
}

sw_status sw_card_open(const sw_driver *driver, unsigned ordinal, unsigned sharers,
                       const sw_engine_options *options, sw_card **out, sw_error *err)
{
    sw_card *card = calloc(1, sizeof *card);
    *out = NULL;
    if (!card)
        return sw_out_of_memory(err);
    card->driver = driver;
    card->observer = options->observer;
    sw_status status = identify(card, ordinal, err);
    if (status == SW_OK)
        status = start(card, err);
    if (status == SW_OK)
        status = allocate(card, sharers, options, err);
    card->ready = status == SW_OK;
    if (card->ready)
        *out = card;
    else
        sw_card_close(card);
    return status;
}

static sw_status release(sw_card *card, sw_error *err)
{
    SW_TRY(sw_card_enter(card, err));
    const CUstream streams[] = {card->copies, card->kernels};
    for (size_t i = 0; i < SW_COUNT(streams) && streams[i]; i++) {
        CALL("finish its work", cuStreamSynchronize(streams[i]));
        CALL("release a queue", cuStreamDestroy(streams[i]));
    }
    for (int i = 0; i < SW_GPU_STAGES && card->sent[i]; i++)
        CALL("release an event", cuEventDestroy(card->sent[i]));
    for (int i = 0; i < SW_GPU_FLIGHTS && card->finished[i]; i++)
        CALL("release an event", cuEventDestroy(card->finished[i]));
    if (card->stages)
        CALL("release pinned memory", cuMemFreeHost(card->stages));
    if (card->memory)
        CALL("release device memory", cuMemFree(card->memory));
    if (card->module.handle)
        CALL("release the kernels", cuModuleUnload(card->module.handle));
    return SW_OK;
}

void sw_card_close(sw_card *card)
{
    if (!card)
        return;
    if (card->context) {
        sw_error err = {0};
        sw_status status = release(card, &err);
        /* The end of the process stops a context faster than the driver does. After a failure it
         * goes now, with whatever is left in it, since the search may go on without this card. */
        if (status != SW_OK || !card->ready) {
            const CUresult result = card->driver->cuDevicePrimaryCtxRelease(card->device);
            status = status == SW_OK ? check(card, result, "stop the card", &err) : status;
        }
        if (status != SW_OK && card->ready)
            sw_tell(card->observer, SW_WARNING, "%s", sw_error_text(&err));
        sw_error_clear(&err);
    }
    sw_buffer_free(&card->name);
    free(card);
}

const sw_card_summary *sw_card_describe(const sw_card *card)
{
    return &card->summary;
}

sw_status sw_card_enter(sw_card *card, sw_error *err)
{
    CALL("select the card", cuCtxSetCurrent(card->context));
    return SW_OK;
}

static sw_status finish_copies(sw_card *card, sw_error *err)
{
    CALL("finish a copy", cuStreamSynchronize(card->copies));
    return SW_OK;
}

sw_status sw_card_write(sw_card *card, uint64_t to, const void *from, size_t size, sw_error *err)
{
    CALL("copy to the card", cuMemcpyHtoDAsync(card->memory + to, from, size, card->copies));
    return finish_copies(card, err);
}

sw_status sw_card_read(sw_card *card, void *to, uint64_t from, size_t size, sw_error *err)
{
    CALL("copy from the card", cuMemcpyDtoHAsync(to, card->memory + from, size, card->copies));
    return finish_copies(card, err);
}

static uint8_t *current_stage(const sw_card *card)
{
    return (uint8_t *)card->stages + card->stage * card->summary.stage_size;
}

sw_status sw_card_stage(sw_card *card, uint8_t **stage, sw_error *err)
{
    card->stage = (card->stage + 1) % SW_GPU_STAGES;
    CALL("finish a copy", cuEventSynchronize(card->sent[card->stage]));
    *stage = current_stage(card);
    return SW_OK;
}

sw_status sw_card_send(sw_card *card, uint64_t to, size_t size, sw_error *err)
{
    CALL("copy to the card",
         cuMemcpyHtoDAsync(card->memory + to, current_stage(card), size, card->copies));
    CALL("copy to the card", cuEventRecord(card->sent[card->stage], card->copies));
    return SW_OK;
}

sw_status sw_card_launch(sw_card *card, int flight, bool exact, sw_gpu_launch launch, sw_error *err)
{
    const sw_gpu_layout *layout = &card->summary.layout;
    const CUdeviceptr base = card->memory;
    launch.arena = base;
    launch.rows = base + layout->rows;
    launch.queries = base + layout->queries;
    launch.lanes = base + layout->lanes;
    launch.chains = base + layout->chains;
    launch.carry = base + layout->carry;
    launch.large_pairs = base + layout->large_pairs;
    launch.bests = base + layout->bests;
    launch.bundles = base + layout->flight[flight].bundles;
    launch.floors = base + layout->flight[flight].floors;
    launch.pairs = base + layout->flight[flight].pairs;
    launch.counters = base + layout->flight[flight].counters;
    launch.pair_room = layout->pair_room;
    launch.carry_columns = layout->carry_columns;
    launch.tile_lanes = layout->tile_lanes;
    void *arguments[] = {&launch};
    const sw_gpu_kernel rescore = card->module.rescore;
    sw_gpu_kernel scan;
    SW_TRY(check(card,
                 sw_gpu_module_scan(&card->module, card->driver, exact, launch.gap_open,
                                    launch.gap_extend, &scan),
                 "load the kernels", err));

    SW_TRY(finish_copies(card, err));
    CALL("launch the scan",
         cuMemsetD8Async(launch.counters, 0, sizeof(sw_gpu_counters), card->kernels));
    CALL("launch the scan",
         cuLaunchKernel(scan.function, layout->blocks, 1, 1, SW_GPU_SCAN_THREADS, 1, 1,
                        scan.shared_bytes, card->kernels, arguments, NULL));
    CALL("launch the rescoring",
         cuLaunchKernel(rescore.function, layout->blocks * (SW_GPU_STREAMS / SW_GPU_RESCORE_WARPS),
                        1, 1, SW_GPU_RESCORE_WARPS * SW_GPU_WARP, 1, 1, rescore.shared_bytes,
                        card->kernels, arguments, NULL));
    CALL("launch the scan", cuEventRecord(card->finished[flight], card->kernels));
    return SW_OK;
}

sw_status sw_card_is_done(sw_card *card, int flight, bool *done, sw_error *err)
{
    const CUresult result = card->driver->cuEventQuery(card->finished[flight]);
    *done = result != CUDA_ERROR_NOT_READY;
    return *done ? check(card, result, "finish the scan", err) : SW_OK;
}

sw_status sw_card_wait(sw_card *card, int flight, sw_error *err)
{
    CALL("finish the scan", cuEventSynchronize(card->finished[flight]));
    return SW_OK;
}
