/* The substitute's streams. Work is done only when it is waited for, as late as a card may do it,
 * so a buffer that is used again too early gives a wrong answer. */
#include <stdio.h>
#include <string.h>

#include "tests/gpu/substitute.h"

enum { QUEUE_SIZE = 64, HIGHEST_PRIORITY = -5 };

typedef struct {
    enum { TO_DEVICE, TO_HOST, FILL, LAUNCH, TRACE, MARK } kind;
    CUdeviceptr device;
    void *host;
    size_t size;
    unsigned char value;
    CUevent event;
    CUfunction kernel;
    unsigned blocks;
    sw_gpu_launch launch;
    sw_gpu_trace_launch trace;
} task;

struct CUstream_st {
    uint64_t queued, done;
    double seconds; /* that its kernels have run */
    task tasks[QUEUE_SIZE];
};

struct CUevent_st {
    CUstream stream; /* NULL until it is recorded */
    uint64_t queued;
    double seconds;
    bool is_timed;
};

static void perform(CUstream stream, const task *t)
{
    if (t->kind == MARK) {
        held(EVENT, t->event, sizeof *t->event);
        t->event->seconds = stream->seconds;
        return;
    }
    if (t->kind == TRACE) {
        run_trace_kernel(&t->trace);
        return;
    }
    if (t->kind == LAUNCH) {
        held(MODULE, t->kernel, sizeof *t->kernel);
        const double seconds = t->kernel->run(t->kernel, &t->launch, t->blocks) /
                               (double)setting("SUBSTITUTE_RATE", 10000000000000);
        stream->seconds += seconds;
        if (seconds > 0 && setting("SUBSTITUTE_RATE", 0))
            (void)fprintf(stderr, "substitute: a scan took %f s\n", seconds);
        return;
    }
    void *device = on_device(t->device, t->size);
    if (t->kind == FILL) {
        memset(device, t->value, t->size);
        return;
    }
    check_host_bytes(t->host, t->size);
    if (t->kind == TO_DEVICE)
        memcpy(device, t->host, t->size);
    else
        memcpy(t->host, device, t->size);
}

static CUstream checked(CUstream stream)
{
    return held(STREAM, stream, sizeof *stream);
}

static CUresult run_until(CUstream stream, uint64_t end)
{
    while (checked(stream)->done < end)
        perform(stream, &stream->tasks[stream->done++ % QUEUE_SIZE]);
    return CUDA_SUCCESS;
}

static CUresult enqueue(CUstream stream, task added)
{
    if (checked(stream)->queued - stream->done == QUEUE_SIZE)
        run_until(stream, stream->done + 1);
    stream->tasks[stream->queued++ % QUEUE_SIZE] = added;
    return CUDA_SUCCESS;
}

static CUresult new_stream(CUstream *stream, unsigned flags)
{
    REQUIRE(flags == CU_STREAM_NON_BLOCKING);
    *stream = acquire(STREAM, sizeof **stream);
    (*stream)->queued = (*stream)->done = 0;
    (*stream)->seconds = 0;
    return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags)
{
    ENTER();
    return new_stream(stream, flags);
}

CUresult cuCtxGetStreamPriorityRange(int *lowest, int *highest)
{
    ENTER();
    *lowest = 0;
    *highest = HIGHEST_PRIORITY;
    return CUDA_SUCCESS;
}

CUresult cuStreamCreateWithPriority(CUstream *stream, unsigned flags, int priority)
{
    ENTER();
    REQUIRE(priority == HIGHEST_PRIORITY);
    return new_stream(stream, flags);
}

CUresult cuStreamSynchronize(CUstream stream)
{
    ENTER();
    return run_until(stream, checked(stream)->queued);
}

CUresult cuStreamDestroy(CUstream stream)
{
    ENTER();
    REQUIRE(checked(stream)->done == stream->queued);
    release(STREAM, stream);
    return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t size, CUstream stream)
{
    ENTER();
    return enqueue(stream, (task){TO_DEVICE, to, (void *)from, .size = size});
}

CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t size, CUstream stream)
{
    ENTER();
    return enqueue(stream, (task){TO_HOST, from, memset(to, POISON, size), .size = size});
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t size, CUstream stream)
{
    ENTER();
    return enqueue(stream, (task){FILL, to, .size = size, .value = value});
}

CUresult cuLaunchKernel(CUfunction kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared,
                        CUstream stream, void **arguments, void **extra)
{
    ENTER();
    const sw_gpu_launch *launch = arguments[0];
    held(MODULE, kernel, sizeof *kernel);
    REQUIRE(grid_x > 0 && grid_y * grid_z * block_y * block_z == 1 && !extra);
    REQUIRE(shared <= (unsigned)kernel->shared_bytes);
    if (!kernel->run) {
        const CUresult result = outcome_of(kernel->name);
        if (result != CUDA_SUCCESS)
            return result;
        const sw_gpu_trace_launch *trace = arguments[0];
        const unsigned warps = block_x / SW_GPU_WARP;
        REQUIRE(block_x % SW_GPU_WARP == 0 && warps <= SW_GPU_TRACE_WARPS &&
                grid_x * warps >= trace->warps && shared >= warps * sizeof(sw_gpu_trace_shared));
        return enqueue(stream, (task){TRACE, .trace = *trace});
    }
    if (kernel->run == model_scan)
        REQUIRE(block_x == SW_GPU_SCAN_THREADS &&
                shared >= SW_GPU_LETTERS * launch->tile_lanes * SW_GPU_LANE_ROWS *
                              (kernel->scan == SW_GPU_COARSE ? 2 : 4));
    else if (kernel->run == model_arrange)
        REQUIRE(block_x == SW_GPU_SCAN_THREADS && grid_x == launch->bundle_count);
    else
        REQUIRE(block_x == SW_GPU_RESCORE_WARPS * SW_GPU_WARP &&
                shared >= SW_GPU_RESCORE_SCORES * (launch->scores_fit_bytes ? 1 : 2));
    return enqueue(stream, (task){LAUNCH, .kernel = kernel, .blocks = grid_x, .launch = *launch});
}

CUresult cuEventCreate(CUevent *event, unsigned flags)
{
    ENTER();
    *event = acquire(EVENT, sizeof **event);
    **event = (struct CUevent_st){.is_timed = !(flags & CU_EVENT_DISABLE_TIMING)};
    return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream stream)
{
    ENTER();
    held(EVENT, event, sizeof *event);
    enqueue(stream, (task){MARK, .event = event});
    event->stream = stream;
    event->queued = stream->queued;
    return CUDA_SUCCESS;
}

static CUresult reach(CUevent event)
{
    held(EVENT, event, sizeof *event);
    return event->stream ? run_until(event->stream, event->queued) : CUDA_SUCCESS;
}

CUresult cuEventSynchronize(CUevent event)
{
    ENTER();
    return reach(event);
}

static bool has_passed(CUevent event)
{
    held(EVENT, event, sizeof *event);
    return event->stream && checked(event->stream)->done >= event->queued;
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end)
{
    ENTER();
    REQUIRE(has_passed(start) && has_passed(end) && start->is_timed && end->is_timed);
    *milliseconds = (float)(1e3 * (end->seconds - start->seconds));
    return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent event)
{
    ENTER();
    release(EVENT, event);
    return CUDA_SUCCESS;
}
