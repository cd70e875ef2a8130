/* What all of BLAST's programs share. */
#ifndef SW_TOOLS_FRONT_BLAST_H
#define SW_TOOLS_FRONT_BLAST_H

#include "tools/front/front.h"

extern const sw_family sw_blast_family;

/* Rows in BLAST's spelling. One that is honoured has a `help`. */
#define BLAST(word, what, says) .alias = (word), .value = (what), .help = (says)
#define BLAST_IGNORED(word, what)                                                                  \
    {                                                                                              \
        .alias = (word), .value = (what)                                                           \
    }
#define BLAST_REFUSED(word, why)                                                                   \
    {                                                                                              \
        .alias = (word), .refusal = (why)                                                          \
    }

/* Note the name of a database, so that a failure that names it exits as BLAST's database errors do.
 */
SW_MUST_USE sw_status sw_blast_note_database(const char *name, sw_error *err);

/* Turn a file of taxon numbers into a list with commas. */
SW_MUST_USE sw_status sw_blast_read_taxa(const char *path, const char **list, sw_error *err);

#endif
