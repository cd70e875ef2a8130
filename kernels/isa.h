/* The CPU kernels, one set for each instruction set, chosen at run time. */
#pragma once

#include <stddef.h>

#include "format/base/status.h"

typedef struct sw_isa sw_isa;

/* The set called `name`, or for NULL the best that this machine runs. An unknown name is
 * SW_EUSAGE, and one that this machine lacks is SW_EDEVICE. */
SW_MUST_USE sw_status sw_isa_choose(const char *name, const sw_isa **out, sw_error *err);

const char *sw_isa_name(const sw_isa *isa);

/* Every name that sw_isa_choose() knows, best first; NULL after the last. */
const char *sw_isa_known_name(size_t index);
