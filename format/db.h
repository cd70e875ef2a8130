/* Databases by name. sw-mkdb writes NAME.swdb, the makeblastdb front end NAME.psq or NAME.nsq with
 * some small files beside it, and diamond makedb NAME.dmnd. */
#ifndef SW_FORMAT_DB_H
#define SW_FORMAT_DB_H

#include "format/base/guard.h"
#include "format/seq/alphabet.h"

/* The first that exists of NAME.swdb and the front ends' files for this alphabet, or NULL. Where
 * the front ends left several that differ, it fails. Free *path. */
SW_MUST_USE sw_status sw_db_add_extension(const char *name, sw_alphabet alphabet, char **path,
                                          sw_error *err);

/* The same, but *path is a copy of `name` if that is a file itself, or if nothing is found. */
SW_MUST_USE sw_status sw_db_locate(const char *name, sw_alphabet alphabet, char **path,
                                   sw_error *err);

/* As sw_guard_input(), with the files that go beside a .psq or .nsq file. */
SW_MUST_USE sw_status sw_guard_database(sw_guard *guard, const char *path, sw_error *err);

#endif
