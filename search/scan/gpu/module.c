#include "search/scan/gpu/module.h"

#include <stdlib.h>
#include <string.h>

#include "kernels/cuda/image.h"

typedef struct {
    const char *bound, *exact;
    int32_t gap_open, gap_extend;
} scan_names;

#define FIXED_GAPS(open, extend)                                                                   \
    {"sw_bound_dpx_" #open "_" #extend, "sw_exact_dpx_" #open "_" #extend, open, extend},

static const scan_names fixed_gaps[] = {SW_GPU_FIXED_GAPS(FIXED_GAPS)};
static const scan_names dpx = {"sw_bound_dpx", "sw_exact_dpx", 0, 0};
static const scan_names half2 = {"sw_bound_half2", "sw_exact_half2", 0, 0};

static unsigned tile_bytes(uint32_t lanes)
{
    return SW_GPU_LETTERS * lanes * SW_GPU_LANE_ROWS * (unsigned)sizeof(uint32_t);
}

static CUresult find(const sw_gpu_module *module, const sw_driver *driver, const char *name,
                     unsigned shared_bytes, sw_gpu_kernel *out)
{
    out->shared_bytes = shared_bytes;
    const CUresult result = driver->cuModuleGetFunction(&out->function, module->handle, name);
    if (result != CUDA_SUCCESS)
        return result;
    return driver->cuFuncSetAttribute(
        out->function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, (int)shared_bytes);
}

/* The environment can ask for the kernels of a lesser card, in order to test them. */
static bool asked_for(const char *variable, const char *value)
{
    const char *text = getenv(variable);
    return text && strcmp(text, value) == 0;
}

CUresult sw_gpu_module_load(sw_gpu_module *module, const sw_driver *driver, int capability,
                            int shared_bytes)
{
    /* The code may have been compiled for an older card than this one. */
    int compiled_for = 0;
    CUresult result = driver->cuModuleLoadData(&module->handle, sw_cuda_image);
    if (result == CUDA_SUCCESS)
        result = find(module, driver, "sw_arrange", 0, &module->arrange);
    if (result == CUDA_SUCCESS)
        result = find(module, driver, "sw_rescore", SW_GPU_RESCORE_SHARED, &module->rescore);
    if (result == CUDA_SUCCESS)
        result = driver->cuFuncGetAttribute(&compiled_for, CU_FUNC_ATTRIBUTE_PTX_VERSION,
                                            module->rescore.function);
    module->dpx = SW_GPU_HAS_DPX(compiled_for) && SW_GPU_HAS_DPX(capability) &&
                  !asked_for("SW_GPU_FORM", "half2");
    const bool wide =
        (unsigned)shared_bytes > tile_bytes(SW_GPU_WARP) && !asked_for("SW_GPU_LANES", "16");
    module->tile_lanes = wide ? SW_GPU_WARP : SW_GPU_WARP / 2;
    return result;
}

CUresult sw_gpu_module_scan(const sw_gpu_module *module, const sw_driver *driver, sw_gpu_scan scan,
                            int32_t gap_open, int32_t gap_extend, sw_gpu_kernel *out)
{
    if (scan == SW_GPU_COARSE)
        return find(module, driver, "sw_coarse_dpx", tile_bytes(module->tile_lanes) / 2, out);
    const scan_names *names = module->dpx ? &dpx : &half2;
    for (size_t i = 0; module->dpx && i < SW_COUNT(fixed_gaps); i++)
        if (fixed_gaps[i].gap_open == gap_open && fixed_gaps[i].gap_extend == gap_extend)
            names = &fixed_gaps[i];
    return find(module, driver, scan == SW_GPU_EXACT ? names->exact : names->bound,
                tile_bytes(module->tile_lanes), out);
}
