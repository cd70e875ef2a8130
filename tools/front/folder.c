#include "tools/front/folder.h"

#include <libgen.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "format/base/buffer.h"

#ifndef SW_FRONT_END_FOLDER
#define SW_FRONT_END_FOLDER "/usr/local/libexec/swsearch"
#endif

static bool print_if_present(const char *path)
{
    char *folder = realpath(path, NULL);
    const bool present = folder != NULL;
    if (present)
        puts(folder);
    free(folder);
    return present;
}

/* In a build tree, and in an installation that may have been moved. */
static sw_status try_beside(const char *home, sw_buffer *path, bool *found, sw_error *err)
{
    static const char *const steps[] = {".", ".."};
    for (size_t i = 0; i < SW_COUNT(steps) && !*found; i++) {
        path->size = 0;
        SW_TRY(sw_buffer_printf(path, err, "%s/%s/libexec/swsearch", home, steps[i]));
        *found = print_if_present((const char *)path->data);
    }
    return SW_OK;
}

sw_status sw_print_front_end_folder(sw_error *err)
{
    char *program = realpath("/proc/self/exe", NULL);
    sw_buffer path = {0};
    bool found = false;
    const sw_status status = program ? try_beside(dirname(program), &path, &found, err) : SW_OK;
    sw_buffer_free(&path);
    free(program);
    if (status != SW_OK || found || print_if_present(SW_FRONT_END_FOLDER))
        return status;
    return sw_fail(err, SW_EIO, "%s: the front ends are not there; run 'make install' again",
                   SW_FRONT_END_FOLDER);
}
