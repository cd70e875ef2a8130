#ifndef SW_FORMAT_SWDB_VERIFY_H
#define SW_FORMAT_SWDB_VERIFY_H

#include "format/base/observer.h"
#include "format/swdb/swdb.h"

/* Check every byte and every rule of swdb(5) that sw_db_open() did not, in memory that does not
 * grow with the file. The error names the first damaged part. */
SW_MUST_USE sw_status sw_db_verify(const sw_db *db, unsigned threads, const sw_observer *observer,
                                   sw_error *err);

#endif
