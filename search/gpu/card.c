#include "search/gpu/card.h"

#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "kernels/cuda/image.h"

enum {
    MIB = 1 << 20,
    LARGEST_STAGE = 8 * MIB,
    DRIVER_RESERVE = 64 * MIB, /* left free for the driver's own needs at launch time */
    DRIVER_NAME_SIZE = 256,
};

typedef struct {
    const char *name, *exact, *bound;
    int32_t highest_score;
} form;

static const form dpx = {"dpx", "sw_exact_dpx", "sw_bound_dpx", INT16_MAX};
static const form half2 = {"half2", "sw_exact_half2", "sw_bound_half2", 2048};

struct sw_card {
    sw_card_summary summary;
    const sw_driver *driver;
    const sw_observer *observer;
    sw_buffer name, kernel_name;
    const form *form;
    bool ready;
    CUdevice device;
    CUcontext context;
    CUmodule module;
    CUfunction exact, bound, rescore;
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

static unsigned tile_bytes(uint32_t lanes)
{
    return SW_GPU_LETTERS * lanes * SW_GPU_LANE_ROWS * (unsigned)sizeof(uint32_t);
}

static bool asked_for(const char *variable, const char *value)
{
    const char *text = getenv(variable);
    return text && strcmp(text, value) == 0;
}

/* The environment can ask for the kernels of another kind of card, in order to test them. */
static sw_status choose_kernels(sw_card *card, const form **chosen, sw_error *err)
{
    int major, minor, shared;
    SW_TRY(attribute(card, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &major, err));
    SW_TRY(attribute(card, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &minor, err));
    if (10 * major + minor < 75)
        return sw_fail(err, SW_EDEVICE,
                       "%s: compute capability %d.%d is not supported; use a card of 7.5 (Turing) "
                       "or later, or --device cpu",
                       card->summary.name, major, minor);
    SW_TRY(attribute(card, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, &shared, err));
    const bool wide =
        (unsigned)shared > tile_bytes(SW_GPU_WARP) && !asked_for("SW_GPU_LANES", "16");
    card->summary.layout.tile_lanes = wide ? SW_GPU_WARP : SW_GPU_WARP / 2;
    *chosen = major >= 9 && !asked_for("SW_GPU_FORM", "half2") ? &dpx : &half2;
    return SW_OK;
}

/* Sets *kernel if the module has one of this name, and leaves it if not. */
static sw_status find_kernel(sw_card *card, const char *name, unsigned shared, CUfunction *kernel,
                             sw_error *err)
{
    CUfunction found;
    const CUresult result = card->driver->cuModuleGetFunction(&found, card->module, name);
    if (result == CUDA_ERROR_NOT_FOUND)
        return SW_OK;
    SW_TRY(check(card, result, "load the kernels", err));
    CALL("reserve shared memory",
         cuFuncSetAttribute(found, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, (int)shared));
    *kernel = found;
    return SW_OK;
}

static sw_status load_kernels(sw_card *card, const form *chosen, sw_error *err)
{
    CALL("load the kernels", cuModuleLoadData(&card->module, sw_cuda_image));
    const unsigned shared = tile_bytes(card->summary.layout.tile_lanes);
    SW_TRY(find_kernel(card, chosen->bound, shared, &card->bound, err));
    /* A build for older cards alone reaches a new one as PTX, without the DPX form. */
    card->form = card->bound ? chosen : &half2;
    card->summary.form = card->form->name;
    card->summary.highest_score = card->form->highest_score;
    if (!card->bound)
        SW_TRY(find_kernel(card, card->form->bound, shared, &card->bound, err));
    SW_TRY(find_kernel(card, card->form->exact, shared, &card->exact, err));
    SW_TRY(find_kernel(card, "sw_rescore", SW_GPU_RESCORE_SHARED, &card->rescore, err));
    const bool whole = card->bound && card->exact && card->rescore;
    return check(card, whole ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND, "load the kernels", err);
}

/* Some gap costs have faster kernels of their own. */
static sw_status choose_scan(sw_card *card, bool exact, const sw_gpu_launch *launch,
                             CUfunction *kernel, sw_error *err)
{
    *kernel = exact ? card->exact : card->bound;
    card->kernel_name.size = 0;
    SW_TRY(sw_buffer_printf(&card->kernel_name, err, "%s_%d_%d",
                            exact ? card->form->exact : card->form->bound, launch->gap_open,
                            launch->gap_extend));
    return find_kernel(card, (const char *)card->kernel_name.data, tile_bytes(launch->tile_lanes),
                       kernel, err);
}

static sw_status start(sw_card *card, sw_error *err)
{
    const form *chosen;
    SW_TRY(choose_kernels(card, &chosen, err));
    CALL("start the card", cuDevicePrimaryCtxRetain(&card->context, card->device));
    SW_TRY(sw_card_enter(card, err));
    SW_TRY(load_kernels(card, chosen, err));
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
        return sw_fail(err, SW_EDEVICE, "%s: --gpu-memory is too small; give at least %uM",
                       card->summary.name, sharers * (SW_GPU_LEAST_MEMORY / MIB));

    /* Another process may take memory between the question and the request. */
    CUresult result = CUDA_ERROR_OUT_OF_MEMORY;
    while (result == CUDA_ERROR_OUT_OF_MEMORY && budget >= SW_GPU_LEAST_MEMORY) {
        *layout = sw_gpu_lay_out(budget, (uint32_t)multiprocessors, layout->tile_lanes,
                                 options->subjects);
        result = card->driver->cuMemAlloc(&card->memory, layout->size);
        budget = layout->size / 2;
    }
    SW_TRY(check(card, result, "allocate device memory", err));

    /* A sweep reads some carry that nothing wrote, for columns whose scores it then drops. */
    CALL("clear device memory",
         cuMemsetD8Async(card->memory + layout->carry, 0, layout->flight[0].bundles - layout->carry,
                         card->copies));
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
    if (card->module)
        CALL("release the kernels", cuModuleUnload(card->module));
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
    sw_buffer_free(&card->kernel_name);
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
    CUfunction scan;
    SW_TRY(choose_scan(card, exact, &launch, &scan, err));

    SW_TRY(finish_copies(card, err));
    CALL("launch the scan",
         cuMemsetD8Async(launch.counters, 0, sizeof(sw_gpu_counters), card->kernels));
    CALL("launch the scan",
         cuLaunchKernel(scan, layout->blocks, 1, 1, SW_GPU_SCAN_THREADS, 1, 1,
                        tile_bytes(layout->tile_lanes), card->kernels, arguments, NULL));
    CALL("launch the rescoring",
         cuLaunchKernel(card->rescore, layout->blocks * (SW_GPU_STREAMS / SW_GPU_RESCORE_WARPS), 1,
                        1, SW_GPU_RESCORE_WARPS * SW_GPU_WARP, 1, 1, SW_GPU_RESCORE_SHARED,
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
