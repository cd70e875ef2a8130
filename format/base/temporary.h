/* Temporary files that do not outlive their process, however it ends. Where the file system allows
 * they have no name. Elsewhere they are locked while in use, and sw_temporary_sweep() removes
 * those that nobody holds. The functions that return int give -1 and set errno on failure. */
#ifndef SW_FORMAT_BASE_TEMPORARY_H
#define SW_FORMAT_BASE_TEMPORARY_H

#include <sys/types.h>

#include "format/base/status.h"

typedef struct {
    char text[32]; /* empty for a file with no name */
} sw_temporary_name;

/* Create a file for reading and writing in the open directory, and return its descriptor. */
SW_MUST_USE int sw_temporary_create(int directory, mode_t mode, sw_temporary_name *name);

/* Give the file a name in `directory`, if it has none yet. */
SW_MUST_USE int sw_temporary_link(int directory, int fd, sw_temporary_name *name);

/* Remove what killed processes left in `directory`, as far as that is permitted. */
void sw_temporary_sweep(int directory);

/* $TMPDIR, or else /tmp. */
const char *sw_temporary_directory(void);

/* A private file in `directory` that is gone once *fd is closed. */
SW_MUST_USE sw_status sw_scratch_open(const char *directory, int *fd, sw_error *err);

#endif
