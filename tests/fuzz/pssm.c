#include "tests/fuzz/profile.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return read_profiles(true, data, size);
}
