#ifndef SW_FORMAT_SWDB_DIFF_H
#define SW_FORMAT_SWDB_DIFF_H

#include "format/swdb/swdb.h"

/* An id has changed when the headers, residues or taxa of the records that bear it differ. With
 * SW_SECTION_CHANGED, the id is the name of an optional section that differs or is on one side
 * only.
 */
typedef enum { SW_ID_ADDED, SW_ID_REMOVED, SW_ID_CHANGED, SW_SECTION_CHANGED } sw_id_change;

/* `id` is not NUL-terminated. A failure ends the comparison. */
typedef sw_status (*sw_diff_visitor)(void *context, sw_id_change change, const char *id,
                                     size_t id_length, sw_error *err);

/* Visit each id that differs, once: those added or changed in the input order of `newer`, then
 * those removed in the order of `older`; then the sections. Memory does not grow with the
 * databases: large ones take a scratch file under $TMPDIR. */
SW_MUST_USE sw_status sw_db_diff(const sw_db *older, const sw_db *newer, sw_diff_visitor visit,
                                 void *context, sw_error *err);

#endif
