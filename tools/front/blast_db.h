/* Our databases under BLAST's names. NAME.psq, or NAME.nsq for nucleotides, is the whole database.
 * The other files that pipelines look for only say so; NAME.pos is there after -parse_seqids. */
#ifndef SW_TOOLS_FRONT_BLAST_DB_H
#define SW_TOOLS_FRONT_BLAST_DB_H

#include "tools/front/blast.h"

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

/* Write the files that go beside the database. */
SW_MUST_USE sw_status sw_blast_write_notes(const char *name, sw_blast_type type, bool parsed,
                                           bool hashed, sw_error *err);

#endif
