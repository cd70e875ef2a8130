/* What all of BLAST's programs share. */
#pragma once

#include "tools/cli/files.h"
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

#define BLAST_EXACT_TAXA                                                                           \
    {                                                                                              \
        BLAST("no_taxid_expansion", NULL, "a taxon does not include its descendants"),             \
            .flag = &sw_blast_exact_taxa                                                           \
    }
extern bool sw_blast_exact_taxa;

/* The words of a `choice` whose index is odd for true. */
#define BLAST_BOOLEAN "false|true|f|t|no|yes|n|y|0|1"

/* Note the name of a database, so that a failure that names it exits as BLAST's database errors do.
 */
SW_MUST_USE sw_status sw_blast_note_database(const char *name, sw_error *err);

/* If -logfile was given, append standard error to that file from now on.
 * Declare the other files first. */
SW_MUST_USE sw_status sw_blast_open_log(sw_error *err);
bool sw_blast_has_log(void);

/* Give standard error back, and pass `status` on. */
SW_MUST_USE sw_status sw_blast_close_log(sw_status status, sw_error *err);

/* Make *list, which may be NULL, what the library takes for it or for the file of taxa at `path`.
 */
SW_MUST_USE sw_status sw_blast_choose_taxa(const char *path, const char **list, sw_error *err);
