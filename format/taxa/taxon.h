/* Taxa, by NCBI's numbers, and how they are written in text. */
#pragma once

#include "format/base/buffer.h"
#include "format/input/id_lists.h"

enum {
    SW_MAX_TAXON = INT32_MAX,
    SW_MAX_TAXON_DEPTH = 4095, /* of a taxon below its root */
};

/* The texts of a taxon, in the order in which a database stores them. */
enum {
    SW_TAXON_RANK,
    SW_TAXON_SCIENTIFIC_NAME,
    SW_TAXON_COMMON_NAME,
    SW_TAXON_BLAST_NAME,
    SW_TAXON_TEXTS
};

/* The taxa of one record. Whoever filled it in owns the memory. */
typedef struct {
    const uint32_t *items;
    size_t count;
} sw_taxa;

typedef SW_ARRAY(uint32_t) sw_taxon_array;

/* The texts are never NULL, may be empty, and are valid until the database is closed. */
typedef struct {
    uint32_t id;     /* 0 for an unknown taxon */
    uint32_t parent; /* 0 for a root */
    const char *rank, *scientific_name, *common_name;
    const char *blast_name; /* its own, which few taxa have */
} sw_taxon;

/* "superkingdom" also stands for the ranks that have replaced it, "domain" and "acellular root". */
bool sw_taxon_has_rank(const sw_taxon *taxon, const char *rank);

/* Whether all of `text` is a number from 0 to SW_MAX_TAXON. Files write 0 for no taxon. */
bool sw_parse_taxon(const char *text, size_t size, uint32_t *taxon);

/* Append to `taxa` the numbers in a text that commas, semicolons or white space
 * separate. The error gives the cause alone. */
SW_MUST_USE sw_status sw_parse_taxa(const char *text, size_t size, sw_taxon_array *taxa,
                                    sw_error *err);

/* Replace `taxa` by those after OX= and TaxID= in a header, as sw_sort_taxa() leaves them. */
SW_MUST_USE sw_status sw_taxa_of_header(const char *header, uint32_t length, sw_taxon_array *taxa,
                                        sw_error *err);

/* Sort them, and drop repeats. */
void sw_sort_taxa(sw_taxon_array *taxa);

/* Read and settle a list of taxa, each as sw_parse_taxa() takes it. */
SW_MUST_USE sw_status sw_taxon_list_read(const char *path, sw_id_list *list, sw_error *err);
