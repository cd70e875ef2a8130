/* The file that a build replaces: whether it may be overwritten, what the new one keeps of it,
 * and how an update knows that it undoes nobody's work. */
#ifndef SW_FORMAT_SWDB_OVERWRITE_H
#define SW_FORMAT_SWDB_OVERWRITE_H

#include "format/swdb/builder.h"

/* Fail unless the output is missing, holds nothing, or is a database, sound or damaged. */
SW_MUST_USE sw_status swdb_check_output(const sw_build_options *options, sw_error *err);

/* Call it with each input database. */
SW_MUST_USE sw_status swdb_note_input(swdb_update *update, const char *path, const sw_db *input,
                                      sw_error *err);

/* An sw_approval for a swdb_update: it fails if the output is no longer what the update read. */
SW_MUST_USE sw_status swdb_check_update(const void *update, sw_error *err);

SW_MUST_USE sw_status swdb_inherit_title(swdb_builder *builder, const char *title, sw_error *err);

/* Once the input databases are known, keep what the build would otherwise take from the database
 * that it replaces: the title in an update or a refresh, and the taxonomy. Fail if that database
 * has taxa for which the build has no source. */
SW_MUST_USE sw_status swdb_inherit(swdb_builder *builder, sw_error *err);

#endif
