/* Which of the scan kernels of kernels/cuda/abi.h a card runs. */
#pragma once

#include "kernels/cuda/abi.h"

typedef struct {
    const char *name;
    sw_gpu_scan scan;
    int32_t gap_open, gap_extend;
    int32_t top, slack;
} sw_scan_kernel;

/* For a card of one compute capability, and code that was compiled for another. The environment can
 * ask for that of a lesser card, in order to test and time its kernels. */
sw_gpu_arithmetic sw_choose_arithmetic(int capability, int compiled_for);

/* NULL if there is none, which can happen only for the coarse scan. */
const sw_scan_kernel *sw_choose_scan_kernel(sw_gpu_arithmetic arithmetic, sw_gpu_scan scan,
                                            int32_t gap_open, int32_t gap_extend);
