/* A substitute libcuda.so.1 that works on host memory and aborts on any misuse. Choose it with
 * LD_LIBRARY_PATH. These variables make it play other machines:
 *
 *   SUBSTITUTE_CARDS       how many there are (1)
 *   SUBSTITUTE_VERSION     of the driver, as cuDriverGetVersion() gives it (the toolkit's)
 *   SUBSTITUTE_CAPABILITY  of each card (90)
 *   SUBSTITUTE_COMPILED    the capability that the module was compiled for (the card's)
 *   SUBSTITUTE_INTEGRATED  1 if its memory is the host's (0)
 *   SUBSTITUTE_WATCHDOG    1 if it limits the time of a launch (0)
 *   SUBSTITUTE_RATE        cells a second; if it is set, each scan tells how long it took (10^13)
 *   SUBSTITUTE_MEMORY      of each card, in MiB (128)
 *   SUBSTITUTE_FULL        the percentage of it that other programs hold (0)
 *   SUBSTITUTE_FILLING     the percentage that they take just before an allocation (0)
 *   SUBSTITUTE_CACHED      the percentage that is not called free, but can be allocated (0)
 *   SUBSTITUTE_BROKEN      a bit for each card that will not start (0)
 *   SUBSTITUTE_FAIL        a function that always fails, the trace kernel, or the number of one
 * call SUBSTITUTE_ERROR       the CUresult of that failure (CUDA_ERROR_UNKNOWN)
 */
#pragma once

#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

#include <stdbool.h>

#include "kernels/cuda/trace_abi.h"

enum { MOST_CARDS = 8, POISON = 0xa5 };

_Noreturn void misuse(const char *file, int line, const char *rule);
#define REQUIRE(rule) ((rule) ? (void)0 : misuse(__FILE__, __LINE__, #rule))

long setting(const char *name, long otherwise);

/* Every call starts with one of these. It holds the lock until the call returns, and returns at
 * once if this call is to fail. */
#define ENTER()                                                                                    \
    __attribute__((cleanup(leave))) const CUresult entered = enter(__func__);                      \
    if (entered != CUDA_SUCCESS)                                                                   \
    return entered
CUresult enter(const char *function);
CUresult outcome_of(const char *function);
void leave(const CUresult *entered);

typedef enum { DEVICE_MEMORY, PINNED_MEMORY, STREAM, EVENT, MODULE } resource_kind;

/* Resources belong to the calling thread's card, and start as `size` poisoned bytes. */
void *acquire(resource_kind kind, size_t size);
void release(resource_kind kind, const void *start);
size_t bytes_held(resource_kind kind);

/* These bytes must all lie in one resource. */
void *held(resource_kind kind, const void *start, size_t size);
void *on_device(uint64_t address, size_t size);

/* Bytes that start in pinned memory must end there. */
void check_host_bytes(const void *start, size_t size);

/* A kernel, as a plain model. Running it gives the cells that it scanned. */
struct CUfunc_st {
    const char *name;
    double (*run)(const struct CUfunc_st *kernel, const sw_gpu_launch *launch, unsigned blocks);
    sw_gpu_scan scan;
    int32_t highest_score;
    int32_t gap_open, gap_extend; /* built in, unless both are 0 */
    int32_t slack;                /* in gap extensions */
    int shared_bytes;             /* that cuFuncSetAttribute() has allowed */
};

double model_arrange(const struct CUfunc_st *kernel, const sw_gpu_launch *launch, unsigned blocks);
double model_scan(const struct CUfunc_st *kernel, const sw_gpu_launch *launch, unsigned blocks);
double model_rescore(const struct CUfunc_st *kernel, const sw_gpu_launch *launch, unsigned blocks);

/* The trace kernel's own code runs, so it has no model, and its `run` is NULL. */
void run_trace_kernel(const sw_gpu_trace_launch *launch);

/* The invariants that the scan relies on. */
void check_bundle(const sw_gpu_launch *launch, const sw_gpu_bundle *bundle, bool in_twos);
void check_chains(const sw_gpu_launch *launch);
