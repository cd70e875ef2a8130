/* What a build may overwrite, and how an update knows that it undoes nobody's work. */
#ifndef SW_FORMAT_SWDB_OUTPUT_H
#define SW_FORMAT_SWDB_OUTPUT_H

#include "format/swdb/build.h"

/* Fail unless the output is missing, holds nothing, or is a database, sound or damaged. */
SW_MUST_USE sw_status swdb_check_output(const sw_build_options *options, sw_error *err);

/* An update is a build that reads the database it replaces. Start with only `output` set. */
typedef struct {
    const char *output;
    bool is_update;
    uint64_t checksum; /* of the file header that it read, which stands for the whole content */
} swdb_basis;

/* Call it with each input database. */
SW_MUST_USE sw_status swdb_note_basis(swdb_basis *basis, const char *path, const sw_db *input,
                                      sw_error *err);

/* An sw_approval for a swdb_basis: it fails if the output is no longer what the update read. */
SW_MUST_USE sw_status swdb_check_basis(const void *basis, sw_error *err);

#endif
