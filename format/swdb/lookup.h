/* Records by id or accession, as format/swdb/name_set.h defines a match. */
#ifndef SW_FORMAT_SWDB_LOOKUP_H
#define SW_FORMAT_SWDB_LOOKUP_H

#include "format/input/id_list.h"
#include "format/swdb/swdb.h"

/* `name` and `db` are indexes. A name that matches nothing comes once, with SW_NO_POSITION. */
typedef sw_status (*sw_match_visitor)(void *context, size_t name, size_t db, uint64_t position,
                                      sw_error *err);

/* Visit the records of each name in turn, in input order. The databases act as their concatenation.
 * Give all names in one call: a database with no accession index takes a pass over its headers. */
SW_MUST_USE sw_status sw_db_lookup(const sw_db *const *dbs, size_t db_count, const sw_id *names,
                                   size_t count, sw_match_visitor visit, void *context,
                                   sw_error *err);

/* Read a list, and settle it by the records of these databases. Free it after a failure too. */
SW_MUST_USE sw_status sw_db_read_id_list(const sw_db *const *dbs, size_t db_count, const char *path,
                                         sw_id_list *list, sw_error *err);

#endif
