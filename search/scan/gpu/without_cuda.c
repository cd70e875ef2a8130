/* The GPU engine of a build without CUDA. */
#include "search/scan/engine.h"

sw_status sw_gpu_engine_open(const sw_engine_options *options, sw_engine **out, sw_error *err)
{
    (void)options;
    *out = NULL;
    return sw_fail(err, SW_EDEVICE,
                   "gpu: this build has no CUDA support; install the CUDA Toolkit and build again, "
                   "or use `device` cpu");
}

bool sw_gpu_is_expected(void)
{
    return false;
}
