/* Opens the CUDA driver, explains its failures, and tells whether the machine should have a GPU. */
#include "search/scan/gpu/driver.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "search/scan/engine.h"

#define QUOTE(name) #name
#define SYMBOL(name) {QUOTE(name), offsetof(sw_driver, name)},

static const struct {
    const char *name;
    size_t offset;
} symbols[] = {SW_DRIVER_CALLS(SYMBOL)};

static const char *remedy(CUresult result)
{
    switch (result) {
    case CUDA_ERROR_NO_DEVICE:
    case CUDA_ERROR_INVALID_DEVICE:
        return "check nvidia-smi and CUDA_VISIBLE_DEVICES";
    case CUDA_ERROR_NOT_INITIALIZED:
        return "CUDA does not survive a fork, so if the parent process used it, start this one "
               "afresh, as Python's spawn method does";
    case CUDA_ERROR_SYSTEM_NOT_READY:
        return "start the driver's services, such as nvidia-fabricmanager";
    case CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE:
        return "take the cuda-compat folder off the library path, upgrade the NVIDIA driver";
    case CUDA_ERROR_MPS_CONNECTION_FAILED:
    case CUDA_ERROR_MPS_RPC_FAILURE:
    case CUDA_ERROR_MPS_SERVER_NOT_READY:
        return "check nvidia-cuda-mps-control and CUDA_MPS_PIPE_DIRECTORY";
    case CUDA_ERROR_DEVICE_NOT_LICENSED:
        return "check the virtual GPU's licence with nvidia-smi -q";
    case CUDA_ERROR_STUB_LIBRARY:
        return "take the toolkit's stubs folder off LD_LIBRARY_PATH";
    case CUDA_ERROR_SYSTEM_DRIVER_MISMATCH:
        return "restart the machine to finish the driver's upgrade";
    case CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER:
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
        return "upgrade the NVIDIA driver";
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
    case CUDA_ERROR_JIT_COMPILER_NOT_FOUND:
    case CUDA_ERROR_JIT_COMPILATION_DISABLED:
        return "build again with this card among --with-cuda-archs";
    case CUDA_ERROR_OUT_OF_MEMORY:
    case CUDA_ERROR_DEVICE_UNAVAILABLE:
    case CUDA_ERROR_MPS_MAX_CLIENTS_REACHED:
    case CUDA_ERROR_MPS_MAX_CONNECTIONS_REACHED:
        return "stop other programs that use the card, choose another card";
    case CUDA_ERROR_LAUNCH_TIMEOUT:
        return "use a card that drives no display";
    default:
        return "check the card with nvidia-smi and run again";
    }
}

sw_status sw_driver_check(const sw_driver *driver, CUresult result, const char *device,
                          const char *action, sw_error *err)
{
    if (result == CUDA_SUCCESS)
        return SW_OK;
    const char *cause;
    if (driver->cuGetErrorString(result, &cause) != CUDA_SUCCESS)
        cause = "unknown fault";
    return sw_fail(err, SW_EDEVICE, "%s: cannot %s: %s (CUDA error %d); %s, or use `device` cpu",
                   device, action, cause, (int)result, remedy(result));
}

static sw_status too_old(const char *detail, sw_error *err)
{
    return sw_fail(err, SW_EDEVICE,
                   "gpu: the NVIDIA driver is too old for this build, which needs CUDA %d (%s); "
                   "upgrade the driver, build with an older toolkit, or use `device` cpu",
                   CUDA_VERSION / 1000, detail);
}

static bool starts_with(int folder, const char *file, const char *wanted)
{
    char text[16];
    const size_t length = strlen(wanted);
    const int opened = openat(folder, file, O_RDONLY | O_CLOEXEC);
    if (opened < 0)
        return false;
    const bool same =
        read(opened, text, length) == (ssize_t)length && !memcmp(text, wanted, length);
    return close(opened) == 0 && same;
}

static bool has_nvidia_driver(int device)
{
    char link[PATH_MAX] = "";
    return readlinkat(device, "driver", link, sizeof link - 1) > 0 &&
           strcmp(basename(link), "nvidia") == 0;
}

bool sw_bus_has_driverless_card(const char *folder)
{
    static const char nvidia[] = "0x10de", graphics[] = "0x03";
    DIR *devices = opendir(folder);
    bool found = false;
    for (const struct dirent *entry; devices && !found && (entry = readdir(devices));) {
        const int device = openat(dirfd(devices), entry->d_name, O_PATH | O_CLOEXEC);
        found = starts_with(device, "vendor", nvidia) && starts_with(device, "class", graphics) &&
                !has_nvidia_driver(device);
        found = device >= 0 && close(device) == 0 && found;
    }
    return devices && closedir(devices) == 0 && found;
}

bool sw_may_use_device_file(const char *pattern)
{
    glob_t files = {0};
    bool found = false;
    if (glob(pattern, 0, NULL, &files) == 0)
        for (size_t i = 0; !found && i < files.gl_pathc; i++)
            found = access(files.gl_pathv[i], R_OK | W_OK) == 0;
    globfree(&files);
    return found;
}

/* The bus also lists the cards of other jobs and containers, so there only a missing driver counts.
 * An integrated or virtual card has no such files, so only its driver can tell. */
bool sw_gpu_is_expected(void)
{
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (visible && (!*visible || *visible == '-' || strcmp(visible, "NoDevFiles") == 0))
        return false;
    if (sw_may_use_device_file("/dev/nvidia[0-9]*") ||
        sw_bus_has_driverless_card("/sys/bus/pci/devices"))
        return true;
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NODELETE);
    void *address = library ? dlsym(library, "cuInit") : NULL;
    __typeof__(cuInit) *start;
    memcpy(&start, &address, sizeof address);
    const CUresult result = start ? start(0) : CUDA_ERROR_NO_DEVICE;
    return result != CUDA_ERROR_NO_DEVICE && result != CUDA_ERROR_STUB_LIBRARY;
}

sw_status sw_driver_open(sw_driver *driver, sw_error *err)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NODELETE);
    if (!library)
        return sw_fail(err, SW_EDEVICE,
                       "gpu: no NVIDIA driver was found (%s); install one, or use `device` cpu",
                       dlerror());
    for (size_t i = 0; i < SW_COUNT(symbols); i++) {
        void *address = dlsym(library, symbols[i].name);
        if (!address)
            return too_old(dlerror(), err);
        memcpy((char *)driver + symbols[i].offset, &address, sizeof address);
    }

    int version = 0;
    CUresult result = driver->cuDriverGetVersion(&version);
    /* Compiled kernels run on any driver of their toolkit's major version. */
    if (result == CUDA_SUCCESS && version / 1000 < CUDA_VERSION / 1000)
        return too_old("nvidia-smi shows the version it has", err);
    if (result == CUDA_SUCCESS)
        result = driver->cuInit(0);
    if (result == CUDA_SUCCESS)
        result = driver->cuDeviceGetCount(&driver->card_count);
    if (result == CUDA_SUCCESS && driver->card_count < 1)
        result = CUDA_ERROR_NO_DEVICE;
    return sw_driver_check(driver, result, "gpu", "start the NVIDIA driver", err);
}
