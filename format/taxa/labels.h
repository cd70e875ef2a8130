/* Works out the taxa of a new database's records. */
#ifndef SW_FORMAT_TAXA_LABELS_H
#define SW_FORMAT_TAXA_LABELS_H

#include "format/swdb/build.h"
#include "format/taxa/map.h"
#include "format/taxa/tree.h"

typedef struct {
    const uint32_t *items;
    size_t count;
} sw_taxa;

/* Start from {0}, and free it after a failure too. */
typedef struct {
    const sw_build_options *options;
    bool wanted;         /* the database is to store taxa */
    bool from_databases; /* an input database has some */
    bool had_taxa;       /* the database that is replaced */
    sw_tree tree;
    sw_taxon_map *map;
    sw_sorter *links;
    sw_buffer taxa, held; /* of one record */
} sw_labels;

/* Read the dump, if there is one. `options` must outlive the labels. */
SW_MUST_USE sw_status sw_labels_start(sw_labels *labels, const sw_build_options *options,
                                      sw_error *err);

/* Take over the tree of an input database, and note whether it has taxa. Before any record. */
SW_MUST_USE sw_status sw_labels_add_database(sw_labels *labels, const sw_db *db, sw_error *err);

/* Needed before the first record, if `wanted`. */
SW_MUST_USE sw_status sw_labels_reserve(sw_labels *labels, size_t memory, sw_error *err);

/* `stored` is what the record had in an input database. */
SW_MUST_USE sw_status sw_labels_add_record(sw_labels *labels, const sw_record *record,
                                           uint64_t position, sw_taxa stored, sw_error *err);

/* After the last record: read the map, if there is one. */
SW_MUST_USE sw_status sw_labels_finish(sw_labels *labels, sw_error *err);

/* Write the taxa of all records, and warn of what is amiss. Fail if a map was of no use, or if
 * a database that had taxa would be left with none. */
SW_MUST_USE sw_status sw_labels_write(sw_labels *labels, swdb_pager *pager, sw_error *err);

void sw_labels_free(sw_labels *labels);

#endif
