/* Temporary files that do not outlive their process, however it ends. Where the file system allows
 * they have no name. Elsewhere the name tells the owner, and sw_temporary_sweep() removes those
 * whose owner is known to be dead. The functions that return int give -1 and set errno on failure.
 */
#ifndef SW_FORMAT_BASE_TEMPORARY_H
#define SW_FORMAT_BASE_TEMPORARY_H

#include <sys/types.h>

#include "format/base/status.h"

typedef struct {
    char text[80]; /* empty for a file with no name */
} sw_temporary_name;

/* Create a file for reading and writing in the open directory, and return its descriptor. */
SW_MUST_USE int sw_temporary_create(int directory, mode_t mode, sw_temporary_name *name);

/* Give the file a name in `directory`, if it has none yet. `fd` may then be closed: sweeps stay
 * away for as long as `directory` is open. */
SW_MUST_USE int sw_temporary_link(int directory, int fd, sw_temporary_name *name);

/* Remove what killed processes of this host left in `directory`, as far as that is permitted. */
void sw_temporary_sweep(int directory);

/* Rename the file to *claim, which says that it is about to become `target`, and give every other
 * file with such a claim its plain name back. So if *claim can later be renamed to `target`, no
 * other claimant has replaced `target` in between. This needs no locks, and a claimant that is
 * stopped or killed holds nobody up. */
SW_MUST_USE int sw_temporary_claim(int directory, const sw_temporary_name *name, const char *target,
                                   sw_temporary_name *claim);

/* $TMPDIR, or else /tmp. */
const char *sw_temporary_directory(void);

/* A private file in `directory` that is gone once *fd is closed. */
SW_MUST_USE sw_status sw_scratch_open(const char *directory, int *fd, sw_error *err);

#endif
