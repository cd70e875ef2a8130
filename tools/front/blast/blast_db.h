/* Our databases under BLAST's names. NAME.psq, or NAME.nsq for nucleotides, is the whole database.
 * The other files that pipelines look for only say so, but for the JSON in NAME.pjs.
 * NAME.pos is there after -parse_seqids. */
#pragma once

#include <time.h>

#include "format/base/printer.h"
#include "tools/front/blast/blast.h"

/* The first letter of the files' extensions. */
typedef enum { SW_PROTEIN_FILES = 'p', SW_NUCLEOTIDE_FILES = 'n', SW_ANY_FILES = 0 } sw_blast_type;

typedef struct {
    sw_words paths;
    bool parsed; /* all were made with -parse_seqids */
} sw_blast_dbs;

/* The folders in which a name is looked for: the current one, and those of $BLASTDB. */
SW_MUST_USE sw_status sw_blast_search_path(sw_words *folders, sw_error *err);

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

typedef struct {
    const char *title;
    time_t modified;
    bool nucleotides;
    uint64_t sequences, residues, longest, bytes;
} sw_blast_totals;

SW_MUST_USE sw_status sw_blast_add_up(sw_words paths, sw_blast_totals *totals, sw_error *err);

/* When the database last changed, in BLAST's form or in that of ISO 8601. */
void sw_blast_put_date(sw_text *text, const sw_blast_totals *totals, bool iso);

/* Whether the path ends as a database of this type does. */
bool sw_blast_has_extension(const char *path, sw_blast_type type);

/* The JSON of NAME.pjs and of blastdbcmd -metadata. `folder` goes before the names of the files. */
SW_MUST_USE sw_status sw_blast_metadata(const char *name, sw_words paths, bool parsed,
                                        const sw_blast_totals *totals, const char *folder,
                                        sw_buffer *out, sw_error *err);
