/* Ids and taxa in a search: which subjects they leave, and the taxa of a hit. */
#ifndef SW_SEARCH_SUBJECTS_SELECTION_H
#define SW_SEARCH_SUBJECTS_SELECTION_H

#include "format/base/arena.h"
#include "search/subjects/subject_set.h"

/* If the options have such filters, set the view's `selections` and `selection_hash`, and lower its
 * totals. */
SW_MUST_USE sw_status sw_subject_set_select(sw_subject_set *view, const sw_db_set *databases,
                                            const sw_settings *settings, sw_error *err);

/* Set the taxa of a hit that has its position. Their names live as long as the databases. */
SW_MUST_USE sw_status sw_hit_add_taxa(sw_hit *hit, sw_db_set_cursor *cursor, sw_arena *arena,
                                      sw_error *err);

#endif
