/* What BLAST's search programs share. A program lists the tables that it has, and its `run` sets
 * what is particular to it in sw_front_search, and then calls sw_blast_search(). */
#ifndef SW_TOOLS_FRONT_BLAST_SEARCH_H
#define SW_TOOLS_FRONT_BLAST_SEARCH_H

#include "tools/front/blast/db.h"

/* Those of every program, and those of the programs that align proteins. */
extern const sw_option_table sw_blast_search_options, sw_blast_protein_options;

/* What the tables store outside sw_front_search. */
typedef struct {
    const char *database, *subject, *format;
    int64_t threads, max_target_seqs, descriptions, alignments; /* the last three -1 if not given */
    const char *taxon_file, *negative_taxon_file;
    const char *seg;
    bool evalue, lcase_masking;
    int soft_masking, composition;
    double query_cover;
} sw_blast_settings;

extern sw_blast_settings sw_blast_given;

/* `program` is its name, and `type` that of its database. */
SW_MUST_USE sw_status sw_blast_search(const char *program, sw_blast_type type, sw_error *err);

#endif
