/* What all of BLAST's programs share. */
#pragma once

#include <time.h>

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

/* Our databases under BLAST's names. NAME.psq, or NAME.nsq for nucleotides, is the whole database.
 * The other files that pipelines look for only say so, but for the JSON in NAME.pjs.
 * NAME.pos is there after -parse_seqids. The path of one of NCBI's is its alias or its index. */

/* The first letter of the files' extensions. */
typedef enum { SW_PROTEIN_FILES = 'p', SW_NUCLEOTIDE_FILES = 'n', SW_ANY_FILES = 0 } sw_blast_type;

typedef struct {
    sw_words paths;
    bool parsed; /* all were made with -parse_seqids */
} sw_blast_dbs;

/* Find the databases of a -db value: names between spaces, each perhaps in double quotes. */
SW_MUST_USE sw_status sw_blast_find(const char *names, sw_blast_type type, sw_blast_dbs *out,
                                    sw_error *err);

/* The files that go beside a database, and those of their kind that must not be there. */
typedef struct {
    sw_words wanted, unwanted;
    const char *metadata; /* the text of NAME.pjs or NAME.njs */
} sw_blast_notes;

/* `database` ends in .psq or .nsq. This adds to the lists. */
SW_MUST_USE sw_status sw_blast_name_notes(const char *database, bool parsed, bool hashed,
                                          sw_blast_notes *notes, sw_error *err);

/* Write them as outputs of the program, before the database takes its name. */
SW_MUST_USE sw_status sw_blast_write_notes(const sw_blast_notes *notes, sw_error *err);

/* After that, remove the unwanted ones, and put files in place of symbolic links. */
SW_MUST_USE sw_status sw_blast_replace_old_notes(const sw_blast_notes *notes, sw_error *err);

bool sw_is_link(const char *path);

/* The version of NCBI's format that our own databases give as theirs. */
enum { SW_BLAST_DB_VERSION = 5 };

typedef struct {
    const char *title;
    time_t modified;
    bool nucleotides;
    uint64_t sequences, residues, longest, bytes;
    unsigned version;
} sw_blast_totals;

SW_MUST_USE sw_status sw_blast_add_up(sw_words paths, sw_blast_totals *totals, sw_error *err);

/* Add the names of the databases' volumes, with their folders in full, and the paths of all files.
 * A .psq or .nsq file counts as ours, which it may be about to become. */
SW_MUST_USE sw_status sw_blast_list_parts(sw_words paths, bool parsed, sw_words *volumes,
                                          sw_words *files, sw_error *err);

/* When the database last changed, in BLAST's form or in that of ISO 8601. */
void sw_blast_put_date(sw_text *text, const sw_blast_totals *totals, bool iso);

/* Whether the path ends as a database of this type does. */
bool sw_blast_has_extension(const char *path, sw_blast_type type);

/* The JSON of NAME.pjs and of blastdbcmd -metadata. `folder` goes before the names of the files. */
SW_MUST_USE sw_status sw_blast_metadata(const char *name, sw_words paths, bool parsed,
                                        const sw_blast_totals *totals, const char *folder,
                                        sw_buffer *out, sw_error *err);
