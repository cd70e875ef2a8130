#include "tests/gpu/probe.h"

#include <dlfcn.h>
#include <string.h>

#include "search/scan/gpu/driver.h"
#include "tests/check.h"

static sw_driver driver;
static CUdevice device;
static CUcontext context;

#define CALL(call) CHECK_EQUAL(driver.call, CUDA_SUCCESS)

sw_status probe_open(sw_error *err)
{
    SW_TRY(sw_driver_open(&driver, err));
    CALL(cuDeviceGet(&device, 0));
    CALL(cuDevicePrimaryCtxRetain(&context, device));
    return SW_OK;
}

void probe_close(void)
{
    CALL(cuDevicePrimaryCtxRelease(device));
}

bool probe_is_substitute(void)
{
    char name[256];
    CALL(cuDeviceGetName(name, sizeof name, device));
    return strcmp(name, "Substitute") == 0;
}

bool probe_is_awake(void)
{
    void *address = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuDevicePrimaryCtxGetState");
    __typeof__(cuDevicePrimaryCtxGetState) *get_state;
    memcpy(&get_state, &address, sizeof address);
    unsigned flags;
    int awake;
    CHECK(get_state && get_state(device, &flags, &awake) == CUDA_SUCCESS);
    return awake;
}

void probe_push(void)
{
    CALL(cuCtxPushCurrent(context));
}

void probe_pop(void)
{
    CUcontext popped;
    CALL(cuCtxPopCurrent(&popped));
    CHECK(popped == context);
}

bool probe_thread_has_context(void)
{
    void *address = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuCtxGetCurrent");
    __typeof__(cuCtxGetCurrent) *get_current;
    memcpy(&get_current, &address, sizeof address);
    CUcontext current;
    CHECK(get_current && get_current(&current) == CUDA_SUCCESS);
    return current;
}

size_t probe_free_memory(void)
{
    size_t spare, total;
    probe_push();
    CALL(cuMemGetInfo(&spare, &total));
    probe_pop();
    return spare;
}
