/* What sw-inspect can write to standard output. */
#pragma once

#include "format/db.h"
#include "tools/cli/cli.h"

typedef struct {
    const sw_db *db;
    const char *path;
    const sw_observer *observer;
    sw_buffer *text;      /* output not yet written */
    uint32_t first, last; /* the residues wanted of each record, from 1; both 0 for all */
} sw_view;

SW_MUST_USE sw_status sw_view_summary(const sw_view *view, sw_error *err);
SW_MUST_USE sw_status sw_view_json(const sw_view *view, sw_error *err);
SW_MUST_USE sw_status sw_view_batches(const sw_view *view, sw_error *err);
SW_MUST_USE sw_status sw_view_verified(const sw_view *view, sw_error *err);

/* Records. A missing id is an error, once all the others have been written. */
SW_MUST_USE sw_status sw_view_fasta(const sw_view *view, sw_error *err);
SW_MUST_USE sw_status sw_view_ids(const sw_view *view, sw_words ids, sw_words id_files,
                                  sw_error *err);
SW_MUST_USE sw_status sw_view_diff(const sw_view *view, const char *older_path, sw_error *err);
