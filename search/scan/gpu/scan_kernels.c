#include "search/scan/gpu/scan_kernels.h"

#include <stdlib.h>
#include <string.h>

#include "format/base/buffer.h"

#define ROW(name, scan, Form, Strip, open, extend, top, slack)                                     \
    {#name, scan, open, extend, top, slack},
static const sw_scan_kernel turing[] = {SW_GPU_TURING_KERNELS(ROW)};
static const sw_scan_kernel half2[] = {SW_GPU_HALF2_KERNELS(ROW)};
static const sw_scan_kernel dpx[] = {SW_GPU_DPX_KERNELS(ROW)};

static const struct {
    const char *name;
    const sw_scan_kernel *kernels;
    size_t count;
} tables[] = {[SW_GPU_TURING] = {"turing", turing, SW_COUNT(turing)},
              [SW_GPU_HALF2] = {"half2", half2, SW_COUNT(half2)},
              [SW_GPU_DPX] = {"dpx", dpx, SW_COUNT(dpx)}};

static sw_gpu_arithmetic arithmetic_of(int capability)
{
    if (SW_GPU_HAS_DPX(capability))
        return SW_GPU_DPX;
    return SW_GPU_HAS_HALF2(capability) ? SW_GPU_HALF2 : SW_GPU_TURING;
}

sw_gpu_arithmetic sw_choose_arithmetic(int capability, int compiled_for)
{
    const sw_gpu_arithmetic best = SW_MIN(arithmetic_of(capability), arithmetic_of(compiled_for));
    const char *wanted = getenv("SW_GPU_FORM");
    for (sw_gpu_arithmetic lesser = SW_GPU_TURING; wanted && lesser < best; lesser++)
        if (strcmp(wanted, tables[lesser].name) == 0)
            return lesser;
    return best;
}

const sw_scan_kernel *sw_choose_scan_kernel(sw_gpu_arithmetic arithmetic, sw_gpu_scan scan,
                                            int32_t gap_open, int32_t gap_extend)
{
    const sw_scan_kernel *chosen = NULL;
    for (size_t i = 0; i < tables[arithmetic].count; i++) {
        const sw_scan_kernel *row = &tables[arithmetic].kernels[i];
        const bool any_gaps = row->gap_open == 0 && row->gap_extend == 0;
        if (row->scan == scan &&
            (any_gaps || (row->gap_open == gap_open && row->gap_extend == gap_extend)))
            chosen = row;
    }
    return chosen;
}
