/* Deprecated: use tools/cli/files.h. */
#ifndef SW_TOOLS_SEARCH_OUTPUT_H
#define SW_TOOLS_SEARCH_OUTPUT_H

#include "tools/cli/files.h"

static inline bool sw_files_clash(const char *output, const char *input, const char *other)
{
    sw_guard guard = {0};
    sw_error err = {0};
    const bool clash = sw_guard_input(&guard, input, &err) != SW_OK ||
                       sw_guard_output(&guard, other, &err) != SW_OK ||
                       sw_guard_output(&guard, output, &err) != SW_OK;
    sw_guard_free(&guard);
    sw_error_clear(&err);
    return clash;
}
#define sw_output_overwrites(output, input) sw_files_clash(output, input, NULL)
#define sw_outputs_collide(one, other) sw_files_clash(one, NULL, other)

#endif
