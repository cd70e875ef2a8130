/* Every call to the driver for one card: starting it, its kernels, its memory, copies and launches.
 */
#include "search/scan/gpu/card.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "format/base/buffer.h"
#include "search/scan/costs.h"

enum {
    MIB = 1 << 20,
    DRIVER_RESERVE = 64 * MIB, /* left free for the driver's own needs at launch time */
    DRIVER_NAME_SIZE = 256,
    INTEGRATED_SHARE = 4, /* such a card's memory is the host's, so we take one part in this many */
};

/* The trace kernel's memory. It has what the scan leaves, and a share of a large budget in any
 * case. A small database has few pairs at a time, and needs less. */
enum {
    QUEUES_LEAST = MIB,
    QUEUES_A_MULTIPROCESSOR = 8 * MIB,
    QUEUES_A_RESIDUE = 128,
    QUEUES_SHARE = 16,
    LARGE_BUDGET = 256 * MIB,
    MOST_QUEUE_INPUT = 32 * MIB,
};

/* The events: one for arranging, two for each set of launch buffers, and one for each of the trace
 * kernel's queues and for each slot. */
enum {
    ARRANGED,
    STARTED,
    FINISHED = STARTED + SW_GPU_SETS,
    TRACED = FINISHED + SW_GPU_SETS,
    SENT = TRACED + SW_GPU_QUEUES
};

/* Under a watchdog, no block may take longer over a segment of a query and usual subjects. */
static const double WATCHED_SECONDS = 1.5;

typedef struct {
    CUfunction function;
    unsigned shared_bytes;
} sw_gpu_kernel;

struct sw_card {
    sw_card_summary summary;
    const sw_driver *driver;
    const sw_observer *observer;
    sw_buffer name;
    bool ready, ends_with_process;
    int capability;
    CUdevice device;
    CUcontext context;
    CUmodule module;
    uint32_t tile_lanes;
    sw_gpu_kernel arrange, rescore, trace;
    CUstream copies, kernels, queues[SW_GPU_QUEUES];
    CUdeviceptr memory;
    void *ring;
    size_t slot_size;
    CUevent events[SENT + SW_GPU_MOST_SLOTS];
};

static sw_status check(const sw_card *card, CUresult result, const char *action, sw_error *err)
{
    return sw_driver_check(card->driver, result, card->summary.name, action, err);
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
                       "gpu %u: there is no such card; choose from 0 to %d. They are in CUDA's "
                       "order, fastest first among those in CUDA_VISIBLE_DEVICES; set "
                       "CUDA_DEVICE_ORDER=PCI_BUS_ID for that of nvidia-smi",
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
    card->capability = 10 * major + minor;
    if (card->capability >= 75)
        return SW_OK;
    return sw_fail(err, SW_EDEVICE,
                   "%s: compute capability %d.%d is not supported; use a card of 7.5 (Turing) "
                   "or later, or `device` cpu",
                   card->summary.name, major, minor);
}

static unsigned tile_bytes(uint32_t lanes)
{
    return SW_GPU_LETTERS * lanes * SW_GPU_LANE_ROWS * (unsigned)sizeof(uint32_t);
}

static sw_status find_kernel(sw_card *card, const char *name, unsigned shared_bytes,
                             sw_gpu_kernel *out, sw_error *err)
{
    out->shared_bytes = shared_bytes;
    CALL("load the kernels", cuModuleGetFunction(&out->function, card->module, name));
    CALL("load the kernels",
         cuFuncSetAttribute(out->function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                            (int)shared_bytes));
    return SW_OK;
}

static bool is_set_to(const char *setting, const char *value)
{
    return setting && strcmp(setting, value) == 0;
}

static sw_status load_kernels(sw_card *card, sw_error *err)
{
    int shared, watchdog, compiled_for;
    SW_TRY(attribute(card, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, &shared, err));
    SW_TRY(attribute(card, CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT, &watchdog, err));
    CALL("load the kernels", cuModuleLoadData(&card->module, sw_cuda_image));
    SW_TRY(find_kernel(card, "sw_arrange", 0, &card->arrange, err));
    SW_TRY(find_kernel(card, "sw_rescore", SW_GPU_RESCORE_SCORES * sizeof(int16_t), &card->rescore,
                       err));
    CALL("load the kernels",
         cuFuncGetAttribute(&compiled_for, CU_FUNC_ATTRIBUTE_PTX_VERSION, card->rescore.function));
    card->summary.arithmetic = sw_choose_arithmetic(card->capability, compiled_for);
    /* The environment can ask for the tiles of a smaller card, in order to test and time them. */
    const bool wide =
        (unsigned)shared > tile_bytes(SW_GPU_WARP) && !is_set_to(getenv("SW_GPU_LANES"), "16");
    card->tile_lanes = wide ? SW_GPU_WARP : SW_GPU_WARP / 2;
    card->summary.has_watchdog = watchdog;
    const unsigned warp_bytes = sizeof(sw_gpu_trace_shared);
    card->summary.trace_warps = SW_MIN((unsigned)shared / warp_bytes, SW_GPU_TRACE_WARPS);
    return find_kernel(card, "sw_trace_pairs", card->summary.trace_warps * warp_bytes, &card->trace,
                       err);
}

static sw_status start(sw_card *card, sw_error *err)
{
    SW_TRY(load_kernels(card, err));
    CALL("create a queue", cuStreamCreate(&card->copies, CU_STREAM_NON_BLOCKING));
    CALL("create a queue", cuStreamCreate(&card->kernels, CU_STREAM_NON_BLOCKING));
    int lowest, highest;
    CALL("create a queue", cuCtxGetStreamPriorityRange(&lowest, &highest));
    for (int i = 0; i < SW_GPU_QUEUES; i++)
        CALL("create a queue",
             cuStreamCreateWithPriority(&card->queues[i], CU_STREAM_NON_BLOCKING, highest));
    for (int i = 0; i < SENT; i++)
        CALL("create an event", cuEventCreate(&card->events[i], CU_EVENT_BLOCKING_SYNC));
    return SW_OK;
}

/* The host's free memory together with the caches that Linux would give up; 0 if unknown. */
static uint64_t available_host_memory(void)
{
    static const char label[] = "MemAvailable:";
    FILE *file = fopen("/proc/meminfo", "re");
    uint64_t kib = 0;
    for (char line[128]; file && fgets(line, sizeof line, file);)
        if (strncmp(line, label, strlen(label)) == 0)
            kib = strtoull(line + strlen(label), NULL, 10);
    return file && fclose(file) == 0 ? kib << 10 : 0;
}

static double least_block_rate(const sw_card *card)
{
    if (card->summary.arithmetic != SW_GPU_DPX)
        return SW_COST_GPU_HALF2_RATE;
    return card->capability / 10 == 12 ? SW_COST_GPU_UNFUSED_DPX_RATE : SW_COST_GPU_DPX_RATE;
}

/* Returns the offset after it. */
static uint64_t lay_out_queue(uint64_t offset, uint64_t size, sw_gpu_queue_room *out)
{
    const uint64_t unit = 2 * SW_GPU_TRACE_UNIT, units = size / unit;
    const uint64_t input = SW_MIN(units / 4 * unit, MOST_QUEUE_INPUT);
    *out = (sw_gpu_queue_room){offset, input, input / 2, units * unit - input - input / 2};
    return offset + units * unit;
}

static void lay_out(sw_card_summary *summary, uint64_t budget, uint32_t tile_lanes,
                    const sw_subjects *subjects)
{
    const uint64_t wanted = SW_MIN((uint64_t)QUEUES_A_MULTIPROCESSOR * summary->trace_blocks,
                                   8 * QUEUES_LEAST + QUEUES_A_RESIDUE * subjects->residues);
    const uint64_t reserved = budget < LARGE_BUDGET ? 0 : SW_MIN(budget / QUEUES_SHARE, wanted);
    summary->layout =
        sw_gpu_lay_out(budget - reserved, summary->trace_blocks, tile_lanes, subjects);
    uint64_t end = summary->layout.size, size = SW_MIN(budget - SW_MIN(end, budget), wanted);
    size = size < QUEUES_LEAST ? 0 : size;
    end = lay_out_queue(end, size / 4, &summary->queues[SW_GPU_SCORES]);
    summary->memory_size = lay_out_queue(end, size / 4 * 3, &summary->queues[SW_GPU_TRACES]);
}

static sw_status allocate(sw_card *card, unsigned sharers, const sw_engine_options *options,
                          sw_error *err)
{
    sw_gpu_layout *layout = &card->summary.layout;
    int multiprocessors, integrated;
    size_t spare, total;
    SW_TRY(attribute(card, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &multiprocessors, err));
    SW_TRY(attribute(card, CU_DEVICE_ATTRIBUTE_INTEGRATED, &integrated, err));
    CALL("measure free memory", cuMemGetInfo(&spare, &total));
    /* The driver counts the host's page cache as taken. */
    const uint64_t available = integrated ? available_host_memory() : 0;
    spare = SW_MAX(spare, SW_MIN(available, total));
    uint64_t budget = spare - SW_MIN(spare / 2, DRIVER_RESERVE);
    if (options->gpu_memory)
        budget = SW_MIN(budget, options->gpu_memory);
    else if (integrated)
        budget /= INTEGRATED_SHARE;
    budget /= sharers;
    if (options->gpu_memory && options->gpu_memory / sharers < SW_GPU_LEAST_MEMORY)
        return sw_fail(err, SW_EDEVICE, "%s: `gpu_memory` is too small; give at least %uM",
                       card->summary.name, sharers * (SW_GPU_LEAST_MEMORY / MIB));

    card->summary.trace_blocks = (uint32_t)multiprocessors;

    /* Another process may take memory between the question and the request. */
    CUresult result = CUDA_ERROR_OUT_OF_MEMORY;
    while (result == CUDA_ERROR_OUT_OF_MEMORY && budget >= SW_GPU_LEAST_MEMORY) {
        lay_out(&card->summary, budget, card->tile_lanes, options->subjects);
        result = card->driver->cuMemAlloc(&card->memory, card->summary.memory_size);
        budget = card->summary.memory_size / 2;
    }
    SW_TRY(check(card, result, "allocate device memory", err));

    /* A sweep reads some carry that nothing wrote, for columns whose scores it then drops. */
    CALL("clear device memory",
         cuMemsetD8Async(card->memory + layout->carry, 0, layout->set[0].bundles - layout->carry,
                         card->kernels));
    card->summary.sharers = sharers;
    const double block_rate = least_block_rate(card);
    const double rows = WATCHED_SECONDS * block_rate / sw_gpu_row_cells(layout, 0);
    card->summary.least_rate = layout->blocks * block_rate;
    const bool watched = card->summary.has_watchdog;
    const double most = SW_MIN(layout->row_room, SW_GPU_MOST_ROWS);
    card->summary.segment_rows = (uint32_t)(watched ? SW_MIN(rows, most) : most);
    card->summary.pass_rows =
        watched ? (uint32_t)SW_MIN(rows * layout->blocks, layout->row_room) : layout->row_room;
    return SW_OK;
}

static sw_status set_up(sw_card *card, unsigned ordinal, unsigned sharers,
                        const sw_engine_options *options, sw_error *err)
{
    SW_TRY(identify(card, ordinal, err));
    SW_TRY(check_supported(card, err));
    CALL("start the card", cuDevicePrimaryCtxRetain(&card->context, card->device));
    SW_TRY(sw_card_enter(card, err));
    sw_status status = start(card, err);
    if (status == SW_OK)
        status = allocate(card, sharers, options, err);
    return sw_card_leave(card, status, err);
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
    card->ends_with_process = options->ends_with_process;
    const sw_status status = set_up(card, ordinal, sharers, options, err);
    card->ready = status == SW_OK;
    if (card->ready)
        *out = card;
    else
        sw_card_close(card);
    return status;
}

sw_card *sw_card_hold(const sw_card *card, const sw_driver *driver)
{
    sw_card *held = calloc(1, sizeof *held);
    if (!held || driver->cuDevicePrimaryCtxRetain(&held->context, card->device) != CUDA_SUCCESS) {
        free(held);
        return NULL;
    }
    held->driver = driver;
    held->device = card->device;
    held->summary.name = "gpu";
    return held;
}

static sw_status release(sw_card *card, sw_error *err)
{
    const CUstream streams[] = {card->copies, card->kernels, card->queues[SW_GPU_SCORES],
                                card->queues[SW_GPU_TRACES]};
    for (size_t i = 0; i < SW_COUNT(streams) && streams[i]; i++) {
        CALL("finish its work", cuStreamSynchronize(streams[i]));
        CALL("release a queue", cuStreamDestroy(streams[i]));
    }
    for (size_t i = 0; i < SW_COUNT(card->events) && card->events[i]; i++)
        CALL("release an event", cuEventDestroy(card->events[i]));
    if (card->ring)
        CALL("release pinned memory", cuMemFreeHost(card->ring));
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
        sw_status status = sw_card_enter(card, &err);
        if (status == SW_OK)
            status = sw_card_leave(card, release(card, &err), &err);
        /* The end of the process stops a context faster than the driver does. After a failure it
         * goes now, with whatever is left in it, since the search may go on without this card. */
        if (status != SW_OK || !card->ready || !card->ends_with_process) {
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
    CALL("select the card", cuCtxPushCurrent(card->context));
    return SW_OK;
}

sw_status sw_card_leave(sw_card *card, sw_status status, sw_error *err)
{
    CUcontext popped;
    const CUresult result = card->driver->cuCtxPopCurrent(&popped);
    return status == SW_OK ? check(card, result, "release the card", err) : status;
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

sw_status sw_card_pin(sw_card *card, unsigned slots, size_t size, sw_error *err)
{
    CALL("pin host memory", cuMemHostAlloc(&card->ring, slots * size, 0));
    card->slot_size = size;
    for (unsigned i = 0; i < slots; i++)
        CALL("create an event", cuEventCreate(&card->events[SENT + i], CU_EVENT_DISABLE_TIMING));
    return SW_OK;
}

static uint8_t *slot_bytes(const sw_card *card, unsigned slot)
{
    return (uint8_t *)card->ring + slot * card->slot_size;
}

sw_status sw_card_slot(sw_card *card, unsigned slot, uint8_t **bytes, sw_error *err)
{
    CALL("finish a copy", cuEventSynchronize(card->events[SENT + slot]));
    *bytes = slot_bytes(card, slot);
    return SW_OK;
}

sw_status sw_card_send(sw_card *card, unsigned slot, uint64_t to, size_t size, sw_error *err)
{
    CALL("copy to the card",
         cuMemcpyHtoDAsync(card->memory + to, slot_bytes(card, slot), size, card->copies));
    CALL("copy to the card", cuEventRecord(card->events[SENT + slot], card->copies));
    return SW_OK;
}

static sw_status run(sw_card *card, sw_gpu_kernel kernel, size_t blocks, unsigned threads,
                     sw_gpu_launch *launch, sw_error *err)
{
    CALL("launch a kernel",
         cuLaunchKernel(kernel.function, (unsigned)blocks, 1, 1, threads, 1, 1, kernel.shared_bytes,
                        card->kernels, (void *[]){launch}, NULL));
    return SW_OK;
}

static sw_status mark(sw_card *card, int event, sw_error *err)
{
    CALL("launch a kernel", cuEventRecord(card->events[event], card->kernels));
    return SW_OK;
}

sw_status sw_card_arrange(sw_card *card, const sw_gpu_bundle *bundles, size_t count, sw_error *err)
{
    const sw_gpu_layout *layout = &card->summary.layout;
    sw_gpu_launch launch = {.arena = card->memory, .bundles = card->memory + layout->arrivals};
    for (size_t done = 0; done < count; done += launch.bundle_count) {
        launch.bundle_count = (uint32_t)SW_MIN(count - done, layout->bundle_room);
        SW_TRY(sw_card_await_inbox(card, err));
        SW_TRY(sw_card_write(card, layout->arrivals, bundles + done,
                             launch.bundle_count * sizeof *bundles, err));
        SW_TRY(run(card, card->arrange, launch.bundle_count, SW_GPU_SCAN_THREADS, &launch, err));
        SW_TRY(mark(card, ARRANGED, err));
    }
    return SW_OK;
}

sw_status sw_card_await_inbox(sw_card *card, sw_error *err)
{
    CALL("finish the scan", cuEventSynchronize(card->events[ARRANGED]));
    return SW_OK;
}

sw_status sw_card_launch(sw_card *card, int set, const sw_scan_kernel *scan, sw_gpu_launch launch,
                         sw_error *err)
{
    const sw_gpu_layout *layout = &card->summary.layout;
    const CUdeviceptr base = card->memory;
    launch.arena = base;
    launch.table = base + layout->table;
    launch.rows = base + layout->rows;
    launch.queries = base + layout->queries;
    launch.lanes = base + layout->lanes;
    launch.chains = base + layout->chains;
    launch.carry = base + layout->carry;
    launch.large_pairs = base + layout->large_pairs;
    launch.bests = base + layout->bests;
    launch.bundles = base + layout->set[set].bundles;
    launch.floors = base + layout->set[set].floors;
    launch.pairs = base + layout->set[set].pairs;
    launch.counters = base + layout->set[set].counters;
    launch.unit = 256;
    launch.pair_room = layout->pair_room;
    launch.carry_columns = layout->carry_columns;
    launch.tile_lanes = layout->tile_lanes;
    const unsigned rows_a_word = scan->scan == SW_GPU_COARSE ? 2 : 1;
    sw_gpu_kernel kernel, rescore = card->rescore;
    SW_TRY(find_kernel(card, scan->name, tile_bytes(card->tile_lanes) / rows_a_word, &kernel, err));
    if (launch.scores_fit_bytes)
        rescore.shared_bytes = SW_GPU_RESCORE_SCORES;

    CALL("launch a kernel",
         cuMemsetD8Async(launch.counters, 0, sizeof(sw_gpu_counters), card->kernels));
    SW_TRY(mark(card, STARTED + set, err));
    SW_TRY(run(card, kernel, layout->blocks, SW_GPU_SCAN_THREADS, &launch, err));
    SW_TRY(run(card, rescore, layout->blocks * (SW_GPU_STREAMS / SW_GPU_RESCORE_WARPS),
               SW_GPU_RESCORE_WARPS * SW_GPU_WARP, &launch, err));
    return mark(card, FINISHED + set, err);
}

sw_status sw_card_finish(sw_card *card, sw_error *err)
{
    CALL("finish the scan", cuStreamSynchronize(card->kernels));
    return SW_OK;
}

sw_status sw_card_wait(sw_card *card, int set, double *seconds, sw_error *err)
{
    float milliseconds;
    CALL("finish the scan", cuEventSynchronize(card->events[FINISHED + set]));
    CALL("time the scan", cuEventElapsedTime(&milliseconds, card->events[STARTED + set],
                                             card->events[FINISHED + set]));
    *seconds = milliseconds / 1e3;
    return SW_OK;
}

sw_status sw_card_trace(sw_card *card, sw_gpu_queue queue, const void *input, size_t size,
                        sw_gpu_trace_launch launch, sw_error *err)
{
    const sw_gpu_queue_room *room = &card->summary.queues[queue];
    CUstream stream = card->queues[queue];
    launch.input = card->memory + room->offset;
    launch.pairs += launch.input;
    launch.answers = launch.input + room->input_size;
    launch.words += launch.answers;
    launch.scratch = launch.answers + room->output_size;
    const unsigned warps = (launch.warps - 1) / card->summary.trace_blocks + 1;
    if (launch.edge_units > 0)
        CALL("clear device memory",
             cuMemsetD8Async(launch.scratch, 0, (size_t)launch.edge_units * SW_GPU_TRACE_UNIT,
                             stream));
    CALL("copy to the card", cuMemcpyHtoDAsync(launch.input, input, size, stream));
    CALL("launch a kernel",
         cuLaunchKernel(card->trace.function, (launch.warps - 1) / warps + 1, 1, 1,
                        warps * SW_GPU_WARP, 1, 1, warps * (unsigned)sizeof(sw_gpu_trace_shared),
                        stream, (void *[]){&launch}, NULL));
    CALL("launch a kernel", cuEventRecord(card->events[TRACED + queue], stream));
    return SW_OK;
}

sw_status sw_card_read_answers(sw_card *card, sw_gpu_queue queue, void *to, uint64_t from,
                               size_t size, sw_error *err)
{
    const sw_gpu_queue_room *room = &card->summary.queues[queue];
    CALL("finish aligning", cuEventSynchronize(card->events[TRACED + queue]));
    CALL("copy from the card",
         cuMemcpyDtoHAsync(to, card->memory + room->offset + room->input_size + from, size,
                           card->queues[queue]));
    CALL("finish a copy", cuStreamSynchronize(card->queues[queue]));
    return SW_OK;
}
