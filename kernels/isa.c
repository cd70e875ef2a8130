#include "kernels/isa.h"

#include <string.h>

struct sw_isa {
    const char *name;
};

static const sw_isa scalar = {"scalar"};

sw_status sw_isa_choose(const char *name, const sw_isa **out, sw_error *err)
{
    *out = &scalar;
    if (name && strcmp(name, scalar.name) != 0)
        return sw_fail(err, SW_EUSAGE, "unknown instruction set '%s'; use scalar", name);
    return SW_OK;
}

const char *sw_isa_name(const sw_isa *isa)
{
    return isa->name;
}
