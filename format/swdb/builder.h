/* A database in the making. Records go in one by one, and their parts go to sorters (builder.c).
 * Their taxa are worked out on the side (build_taxa.c). Writing then takes each section from its
 * sorter in file order (write.c). */
#ifndef SW_FORMAT_SWDB_BUILDER_H
#define SW_FORMAT_SWDB_BUILDER_H

#include <xxhash.h>

#include "format/base/file.h"
#include "format/base/pool.h"
#include "format/base/sorter.h"
#include "format/swdb/build_options.h"
#include "format/swdb/layout.h"
#include "format/swdb/swdb.h"
#include "format/taxa/map.h"
#include "format/taxa/tree.h"

/* Writes a section of sealed pages, and takes the checksum of the whole on the way. */

/* Start with the first two fields set, and release with swdb_pager_free(). */
typedef struct {
    sw_appender *out;
    const swdb_header *header;
    XXH3_state_t *whole;
    swdb_pair_page page;
    size_t count; /* of pairs in it */
} swdb_pager;

/* Add a page that is already sealed. */
SW_MUST_USE sw_status swdb_pager_add_page(swdb_pager *pager, const void *page, size_t size,
                                          sw_error *err);

SW_MUST_USE sw_status swdb_pager_add_pair(swdb_pager *pager, swdb_pair pair, sw_error *err);

/* Works out the taxa of a new database's records. */

/* Start from {0}, and free it after a failure too. */
typedef struct {
    const sw_build_options *options;
    bool wanted;         /* the database is to store taxa */
    bool from_databases; /* an input database has some */
    bool had_taxa;       /* the database that is replaced */
    sw_tree tree;
    sw_taxon_map *map;
    sw_sorter *links;
    sw_taxon_array taxa;          /* of one record */
    SW_ARRAY(sw_taxon_link) held; /* likewise */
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

SW_MUST_USE sw_status sw_tree_write(const sw_tree *tree, swdb_pager *pager, sw_error *err);

typedef struct swdb_packer swdb_packer;

/* Where a record came from, for messages. */
typedef struct {
    uint64_t input; /* an index into the options' inputs */
    uint64_t line;  /* 0 in a database */
} swdb_origin;

/* An update is a build that reads the database it replaces. Start with only `output` set. */
typedef struct {
    const char *output;
    bool is_update;
    uint64_t checksum; /* of the file header that it read, which stands for the whole content */
} swdb_basis;

/* Keyed by UINT32_MAX less the length; the residues follow. */
typedef struct {
    uint64_t position, checksum;
} swdb_sequence_item;

/* Keyed by the id's hash; the id follows. */
typedef struct {
    uint64_t position;
    swdb_origin origin;
} swdb_id_item;

typedef struct {
    const sw_build_options *options;
    swdb_header header; /* its totals and content hash are whole after swdb_draft_finish() */
    swdb_basis basis;
    sw_sorter *sequences, *ids;
    sw_sorter *blocks; /* of headers, keyed by their first position */
    sw_sorter *rows;   /* of the record table, keyed by position; filled as batches are written */
    uint64_t blocks_size;
    swdb_words stretches;  /* their checksums, gathered as batches are written */
    sw_sorter *accessions; /* positions, by key; NULL in a file that will not be kept */
    uint64_t accession_count;
    swdb_words keys;
    sw_labels labels;
    sw_buffer title; /* of an input database or the replaced one, with its NUL */

    /* One chunk of records fills while a task takes the one before it apart. */
    sw_buffer filling, full;
    size_t chunk_size;
    sw_task task;
    swdb_packer *packer;
} swdb_draft;

/* `options` has its defaults filled in, and must outlive the draft. The draft starts from {0}, must
 * not move, and is freed after a failure too. */
SW_MUST_USE sw_status swdb_draft_start(swdb_draft *draft, const sw_build_options *options,
                                       sw_error *err);
/* Share out the memory, once it is known whether there are taxa, and before the first record. */
SW_MUST_USE sw_status swdb_draft_reserve(swdb_draft *draft, sw_error *err);
SW_MUST_USE sw_status swdb_draft_add(swdb_draft *draft, const sw_record *record, swdb_origin origin,
                                     sw_taxa stored, sw_error *err);
SW_MUST_USE sw_status swdb_draft_finish(swdb_draft *draft, sw_error *err);
void swdb_draft_free(swdb_draft *draft);

static inline const char *swdb_title(const swdb_draft *draft)
{
    const char *inherited = draft->title.size ? (const char *)draft->title.data : "";
    return draft->options->title ? draft->options->title : inherited;
}

/* Write a finished draft to an empty file. */
SW_MUST_USE sw_status swdb_write(swdb_draft *draft, sw_file file, sw_build_result *result,
                                 sw_error *err);

/* Draw the ids, warn of repeated ones and count them. Write the index unless `out` is NULL. */
SW_MUST_USE sw_status swdb_write_ids(swdb_draft *draft, swdb_pager *out, sw_build_result *result,
                                     sw_error *err);

#endif
