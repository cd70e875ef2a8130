#include "format/base/sized_options.h"

#include <string.h>

sw_status sw_options_adopt(void *own, const void *given, sw_error *err)
{
    if (!given)
        return SW_OK;
    const size_t size = *(const size_t *)given;
    if (size <= sizeof size || size > *(const size_t *)own)
        return sw_fail(err, SW_EUSAGE,
                       "the options did not come from their init macro, or are for a later "
                       "libswsearch than " PACKAGE_VERSION);
    memcpy(own, given, size);
    return SW_OK;
}
