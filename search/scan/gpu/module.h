/* The compiled kernels on one card, and the choice among them. */
#ifndef SW_SEARCH_SCAN_GPU_MODULE_H
#define SW_SEARCH_SCAN_GPU_MODULE_H

#include <stdbool.h>

#include "kernels/cuda/abi.h"
#include "search/scan/gpu/driver.h"

typedef struct {
    CUfunction function;
    unsigned shared_bytes;
} sw_gpu_kernel;

/* Start from {0}. `handle` is the caller's to unload, after a failure too. */
typedef struct {
    CUmodule handle;
    bool dpx; /* or else half2 */
    uint32_t tile_lanes;
    sw_gpu_kernel arrange, rescore;
} sw_gpu_module;

/* Load the kernels into the current context, for a card of this compute capability.
 * `shared_bytes` is the most that a block can have. */
SW_MUST_USE CUresult sw_gpu_module_load(sw_gpu_module *module, const sw_driver *driver,
                                        int capability, int shared_bytes);

SW_MUST_USE CUresult sw_gpu_module_scan(const sw_gpu_module *module, const sw_driver *driver,
                                        sw_gpu_scan scan, int32_t gap_open, int32_t gap_extend,
                                        sw_gpu_kernel *out);

#endif
