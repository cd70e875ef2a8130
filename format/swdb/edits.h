/* The step between the inputs and the builder, which leaves out the records of the remove list
 * and those that `replace` replaces. */
#ifndef SW_FORMAT_SWDB_EDITS_H
#define SW_FORMAT_SWDB_EDITS_H

#include "format/swdb/builder.h"

typedef struct {
    sw_record record;
    swdb_origin origin;
    sw_taxa stored;
} swdb_input_record;

typedef struct swdb_edits swdb_edits;

/* Read the remove list, if there is one. Free *out after a failure too. */
SW_MUST_USE sw_status swdb_edits_new(swdb_builder *builder, sw_build_result *result,
                                     swdb_edits **out, sw_error *err);
/* The record may reach the builder only with swdb_edits_finish(). */
SW_MUST_USE sw_status swdb_edits_add(swdb_edits *edits, const swdb_input_record *input,
                                     sw_error *err);
SW_MUST_USE sw_status swdb_edits_finish(swdb_edits *edits, sw_error *err);
/* Of ids on the remove list that no input had. */
void swdb_edits_warn_of_unfound(const swdb_edits *edits);
/* Takes NULL. */
void swdb_edits_free(swdb_edits *edits);

#endif
