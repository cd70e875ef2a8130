/* The substitute's streams. Work is done only when it is waited for, as late as a card may do it,
 * so a buffer that is used again too early gives a wrong answer. */
#include <string.h>

#include "tests/gpu/substitute.h"

enum { QUEUE_SIZE = 64, QUERIES_UNTIL_DONE = 3 };

typedef struct {
    enum { TO_DEVICE, TO_HOST, FILL, LAUNCH } kind;
    CUdeviceptr device;
    void *host;
    size_t size;
    unsigned char value;
    CUfunction kernel;
    unsigned blocks;
    sw_gpu_launch launch;
} task;

struct CUstream_st {
    uint64_t queued, done;
    task tasks[QUEUE_SIZE];
};

struct CUevent_st {
    CUstream stream; /* NULL until it is recorded */
    uint64_t queued;
    unsigned queries;
};

static void perform(const task *t)
{
    if (t->kind == LAUNCH) {
        held(MODULE, t->kernel, sizeof *t->kernel);
        t->kernel->run(t->kernel, &t->launch, t->blocks);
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
        perform(&stream->tasks[stream->done++ % QUEUE_SIZE]);
    return CUDA_SUCCESS;
}

static CUresult enqueue(CUstream stream, task added)
{
    if (checked(stream)->queued - stream->done == QUEUE_SIZE)
        run_until(stream, stream->done + 1);
    stream->tasks[stream->queued++ % QUEUE_SIZE] = added;
    return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags)
{
    ENTER();
    REQUIRE(flags == CU_STREAM_NON_BLOCKING);
    *stream = acquire(STREAM, sizeof **stream);
    (*stream)->queued = (*stream)->done = 0;
    return CUDA_SUCCESS;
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
    if (kernel->run == model_scan)
        REQUIRE(block_x == SW_GPU_SCAN_THREADS &&
                shared >= SW_GPU_LETTERS * launch->tile_lanes * SW_GPU_LANE_ROWS * 4);
    else
        REQUIRE(block_x == SW_GPU_RESCORE_WARPS * SW_GPU_WARP && shared >= SW_GPU_RESCORE_SHARED);
    return enqueue(stream, (task){LAUNCH, .kernel = kernel, .blocks = grid_x, .launch = *launch});
}

CUresult cuEventCreate(CUevent *event, unsigned flags)
{
    (void)flags;
    ENTER();
    *event = acquire(EVENT, sizeof **event);
    **event = (struct CUevent_st){0};
    return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream stream)
{
    ENTER();
    held(EVENT, event, sizeof *event);
    event->stream = checked(stream);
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

CUresult cuEventQuery(CUevent event)
{
    ENTER();
    held(EVENT, event, sizeof *event);
    const bool busy = event->stream && checked(event->stream)->done < event->queued;
    return busy && ++event->queries % QUERIES_UNTIL_DONE ? CUDA_ERROR_NOT_READY : reach(event);
}

CUresult cuEventDestroy(CUevent event)
{
    ENTER();
    release(EVENT, event);
    return CUDA_SUCCESS;
}
