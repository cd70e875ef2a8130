/* Telling kinds of file apart by content. */
#ifndef SW_FORMAT_IDENTIFY_H
#define SW_FORMAT_IDENTIFY_H

#include <stdbool.h>
#include <stddef.h>

#include "format/base/status.h"

/* The first bytes of every database. */
#define SW_DB_MAGIC "\x89SWDB\r\n\x1a"
enum { SW_DB_MAGIC_SIZE = sizeof SW_DB_MAGIC - 1 };

/* Whether these first bytes are the magic number, or so near it that it must be damaged. */
bool sw_resembles_database(const void *start, size_t size);

typedef enum {
    SW_FILE_OTHER,
    SW_FILE_DATABASE,
    SW_FILE_SEQUENCES, /* it starts as FASTA usually does, or is compressed or an archive */
    SW_FILE_DIAMOND,
} sw_file_kind;

/* "-" is standard input. Only regular files are opened, so a pipe loses nothing; it counts as
 * SW_FILE_OTHER, and so does a missing file. */
SW_MUST_USE sw_status sw_kind_of_file(const char *path, sw_file_kind *kind, sw_error *err);

/* Whether `path` is one of our databases. One of BLAST, DIAMOND or MMseqs2, also when given by its
 * base name, is an error that says how to convert it. */
SW_MUST_USE sw_status sw_identify(const char *path, bool *is_database, sw_error *err);

#endif
