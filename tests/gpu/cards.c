/* The substitute's cards: what they say of themselves, their memory and their kernels. */
#include <stdio.h>
#include <string.h>

#include "format/base/status.h"
#include "tests/gpu/substitute.h"

#define SCAN(name, scan, Form, Strip, open, extend, top, slack)                                    \
    {#name, model_scan, scan, top, open, extend, slack, 0},

static const struct CUfunc_st all_kernels[] = {
    {"sw_arrange", .run = model_arrange},
    {"sw_rescore", .run = model_rescore},
    {"sw_trace_pairs", .run = NULL},
    SW_GPU_TURING_KERNELS(SCAN) SW_GPU_HALF2_KERNELS(SCAN) SW_GPU_DPX_KERNELS(SCAN)};

struct CUmod_st {
    struct CUfunc_st kernels[SW_COUNT(all_kernels)];
};

static bool started;

static int card_count(void)
{
    return (int)setting("SUBSTITUTE_CARDS", 1);
}

static int capability(void)
{
    return (int)setting("SUBSTITUTE_CAPABILITY", 90);
}

static int compiled_for(void)
{
    return (int)setting("SUBSTITUTE_COMPILED", capability());
}

/* For a block, from the CUDA Programming Guide. */
static int shared_bytes(void)
{
    const int card = capability();
    if (card < 80)
        return 64 << 10;
    if (card == 80 || card == 87)
        return 163 << 10;
    return (card < 90 || card >= 120 ? 99 : 227) << 10;
}

CUresult cuGetErrorString(CUresult error, const char **text)
{
    static const struct {
        CUresult error;
        const char *text;
    } texts[] = {{CUDA_ERROR_NO_DEVICE, "no device"},
                 {CUDA_ERROR_OUT_OF_MEMORY, "out of memory"},
                 {CUDA_ERROR_DEVICE_UNAVAILABLE, "device unavailable"},
                 {CUDA_ERROR_NO_BINARY_FOR_GPU, "no binary"},
                 {CUDA_ERROR_LAUNCH_FAILED, "launch failed"}};
    *text = NULL;
    for (size_t i = 0; i < SW_COUNT(texts); i++)
        if (texts[i].error == error)
            *text = texts[i].text;
    return *text ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDriverGetVersion(int *version)
{
    ENTER();
    *version = (int)setting("SUBSTITUTE_VERSION", CUDA_VERSION);
    return CUDA_SUCCESS;
}

CUresult cuInit(unsigned flags)
{
    ENTER();
    REQUIRE(flags == 0 && card_count() <= MOST_CARDS);
    started = card_count() > 0;
    return started ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuDeviceGetCount(int *count)
{
    ENTER();
    REQUIRE(started);
    *count = card_count();
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    ENTER();
    REQUIRE(started && ordinal >= 0 && ordinal < card_count());
    *device = ordinal;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device)
{
    ENTER();
    REQUIRE(device < card_count() && snprintf(name, size, "Substitute") < size);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    ENTER();
    REQUIRE(device < card_count());
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
        *value = capability() / 10;
        return CUDA_SUCCESS;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
        *value = capability() % 10;
        return CUDA_SUCCESS;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:
        *value = shared_bytes();
        return CUDA_SUCCESS;
    case CU_DEVICE_ATTRIBUTE_INTEGRATED:
        *value = (int)setting("SUBSTITUTE_INTEGRATED", 0);
        return CUDA_SUCCESS;
    case CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT:
        *value = (int)setting("SUBSTITUTE_WATCHDOG", 0);
        return CUDA_SUCCESS;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
        *value = 2;
        return CUDA_SUCCESS;
    default:
        return CUDA_ERROR_INVALID_VALUE;
    }
}

static size_t total_memory(void)
{
    return (size_t)setting("SUBSTITUTE_MEMORY", 128) << 20;
}

static size_t free_memory(long percent_taken)
{
    const size_t taken = total_memory() * percent_taken / 100 + bytes_held(DEVICE_MEMORY);
    return total_memory() - SW_MIN(taken, total_memory());
}

CUresult cuMemGetInfo(size_t *spare, size_t *total)
{
    ENTER();
    *spare = free_memory(setting("SUBSTITUTE_FULL", 0) + setting("SUBSTITUTE_CACHED", 0));
    *total = total_memory();
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t size)
{
    ENTER();
    if (size > free_memory(setting("SUBSTITUTE_FULL", 0) + setting("SUBSTITUTE_FILLING", 0)))
        return CUDA_ERROR_OUT_OF_MEMORY;
    *address = (uintptr_t)acquire(DEVICE_MEMORY, size);
    return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr address)
{
    ENTER();
    release(DEVICE_MEMORY, on_device(address, 1));
    return CUDA_SUCCESS;
}

CUresult cuMemHostAlloc(void **start, size_t size, unsigned flags)
{
    (void)flags;
    ENTER();
    *start = acquire(PINNED_MEMORY, size);
    return CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void *start)
{
    ENTER();
    release(PINNED_MEMORY, start);
    return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    static const uint32_t fatbin_magic = 0xba55ed50;
    ENTER();
    REQUIRE(memcmp(image, &fatbin_magic, sizeof fatbin_magic) == 0);
    *module = acquire(MODULE, sizeof **module);
    memcpy((*module)->kernels, all_kernels, sizeof all_kernels);
    return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module)
{
    ENTER();
    release(MODULE, module);
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *kernel, CUmodule module, const char *name)
{
    ENTER();
    held(MODULE, module, sizeof *module);
    if ((strstr(name, "_dpx") && !SW_GPU_HAS_DPX(compiled_for())) ||
        (strstr(name, "_half2") && !SW_GPU_HAS_HALF2(compiled_for())))
        return CUDA_ERROR_NOT_FOUND;
    for (size_t i = 0; i < SW_COUNT(module->kernels); i++) {
        *kernel = &module->kernels[i];
        if (strcmp((*kernel)->name, name) == 0)
            return CUDA_SUCCESS;
    }
    return CUDA_ERROR_NOT_FOUND;
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction kernel)
{
    ENTER();
    held(MODULE, kernel, sizeof *kernel);
    REQUIRE(attribute == CU_FUNC_ATTRIBUTE_PTX_VERSION);
    *value = compiled_for();
    return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction kernel, CUfunction_attribute attribute, int value)
{
    ENTER();
    held(MODULE, kernel, sizeof *kernel);
    REQUIRE(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
    REQUIRE(value <= shared_bytes());
    kernel->shared_bytes = value;
    return CUDA_SUCCESS;
}
