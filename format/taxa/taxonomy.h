/* Taxa, by NCBI's numbers, and the tree of them that a database may hold. */
#ifndef SW_FORMAT_TAXA_TAXONOMY_H
#define SW_FORMAT_TAXA_TAXONOMY_H

#include "format/base/buffer.h"
#include "format/swdb/swdb.h"

enum { SW_MAX_TAXON = INT32_MAX };

/* It belongs to its database, and any thread may read it. Pages are read when first needed, and
 * kept. */
typedef struct sw_taxonomy sw_taxonomy;

/* The texts are never NULL, may be empty, and are valid until the database is closed. */
typedef struct {
    uint32_t id;     /* 0 for an unknown taxon */
    uint32_t parent; /* 0 for a root */
    const char *rank, *scientific_name, *common_name;
    const char *blast_name; /* its own, which few taxa have */
} sw_taxon;

/* NULL if the database holds no tree. The functions below take that for an empty one. */
const sw_taxonomy *sw_db_taxonomy(const sw_db *db);

/* Merged taxa included. */
SW_MUST_USE sw_status sw_taxonomy_size(const sw_taxonomy *taxonomy, uint64_t *taxa, sw_error *err);

/* A merged taxon gives its successor. Following `parent` always ends. */
SW_MUST_USE sw_status sw_taxonomy_find(const sw_taxonomy *taxonomy, uint32_t id, sw_taxon *out,
                                       sw_error *err);

/* "superkingdom" also stands for the ranks that have replaced it, "domain" and "acellular root". */
bool sw_taxon_has_rank(const sw_taxon *taxon, const char *rank);

/* Whether all of `text` is a number from 0 to SW_MAX_TAXON. Files write 0 for no taxon. */
bool sw_parse_taxon(const char *text, size_t size, uint32_t *taxon);

/* Append to `taxa`, as uint32_t, the numbers in a text that commas, semicolons or white space
 * separate. The error gives the cause alone. */
SW_MUST_USE sw_status sw_parse_taxa(const char *text, size_t size, sw_buffer *taxa, sw_error *err);

/* Replace `taxa` by those after OX= and TaxID= in a header, as sw_sort_taxa() leaves them. */
SW_MUST_USE sw_status sw_taxa_of_header(const char *header, uint32_t length, sw_buffer *taxa,
                                        sw_error *err);

/* Sort a buffer of uint32_t, and drop repeats. */
void sw_sort_taxa(sw_buffer *taxa);

#endif
