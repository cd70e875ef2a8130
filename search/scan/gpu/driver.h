/* The CUDA driver, opened at run time so that the programs start on machines without one. */
#pragma once

#include <cuda.h>
#include <stdbool.h>

#include "format/base/status.h"

/* cuda.h turns some of these names into versioned ones, both here and where they are called. */
#define SW_DRIVER_CALLS(X)                                                                         \
    X(cuCtxGetStreamPriorityRange)                                                                 \
    X(cuCtxPopCurrent)                                                                             \
    X(cuCtxPushCurrent)                                                                            \
    X(cuDeviceGet)                                                                                 \
    X(cuDeviceGetAttribute)                                                                        \
    X(cuDeviceGetCount)                                                                            \
    X(cuDeviceGetName)                                                                             \
    X(cuDevicePrimaryCtxRelease)                                                                   \
    X(cuDevicePrimaryCtxRetain)                                                                    \
    X(cuDriverGetVersion)                                                                          \
    X(cuEventCreate)                                                                               \
    X(cuEventDestroy)                                                                              \
    X(cuEventElapsedTime)                                                                          \
    X(cuEventRecord)                                                                               \
    X(cuEventSynchronize)                                                                          \
    X(cuFuncGetAttribute)                                                                          \
    X(cuFuncSetAttribute)                                                                          \
    X(cuGetErrorString)                                                                            \
    X(cuInit)                                                                                      \
    X(cuLaunchKernel)                                                                              \
    X(cuMemAlloc)                                                                                  \
    X(cuMemFree)                                                                                   \
    X(cuMemFreeHost)                                                                               \
    X(cuMemGetInfo)                                                                                \
    X(cuMemHostAlloc)                                                                              \
    X(cuMemcpyDtoHAsync)                                                                           \
    X(cuMemcpyHtoDAsync)                                                                           \
    X(cuMemsetD8Async)                                                                             \
    X(cuModuleGetFunction)                                                                         \
    X(cuModuleLoadData)                                                                            \
    X(cuModuleUnload)                                                                              \
    X(cuStreamCreate)                                                                              \
    X(cuStreamCreateWithPriority)                                                                  \
    X(cuStreamDestroy)                                                                             \
    X(cuStreamSynchronize)

typedef struct {
#define SW_DRIVER_MEMBER(name) __typeof__(name) *(name);
    SW_DRIVER_CALLS(SW_DRIVER_MEMBER)
#undef SW_DRIVER_MEMBER
    int card_count; /* at least 1 */
} sw_driver;

/* Load and start the driver. It stays loaded, because it runs threads and exit handlers. */
SW_MUST_USE sw_status sw_driver_open(sw_driver *driver, sw_error *err);

/* Whether a folder like /sys/bus/pci/devices lists an NVIDIA card that lacks NVIDIA's driver. */
bool sw_bus_has_driverless_card(const char *folder);

/* Whether this process may use one of the device files that match a pattern. */
bool sw_may_use_device_file(const char *pattern);

/* A failed call becomes SW_EDEVICE, described as "DEVICE: cannot ACTION: cause; remedy". */
SW_MUST_USE sw_status sw_driver_check(const sw_driver *driver, CUresult result, const char *device,
                                      const char *action, sw_error *err);
