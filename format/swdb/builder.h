/* A database in the making. Records go in one by one, and their parts go to sorters (builder.c).
 * Their taxa are worked out on the side (build_taxa.c). Writing then takes each section from its
 * sorter in file order (write.c). */
#pragma once

#include <xxhash.h>

#include "format/base/file.h"
#include "format/base/pool.h"
#include "format/base/sorter.h"
#include "format/swdb/build_options.h"
#include "format/swdb/layout.h"
#include "format/swdb/swdb.h"
#include "format/taxa/map.h"
#include "format/taxa/tree.h"

/* Writes a section of pages, each sealed with its checksum, and hashes the whole on the way. */
typedef struct {
    sw_appender *out;
    const swdb_header *header;
    XXH3_state_t *whole;
    swdb_pair_page page;
    size_t count; /* of pairs in it */
} swdb_page_writer;

/* Add a page that is already sealed. */
SW_MUST_USE sw_status swdb_write_page(swdb_page_writer *pages, const void *page, size_t size,
                                      sw_error *err);

SW_MUST_USE sw_status swdb_write_pair(swdb_page_writer *pages, swdb_pair pair, sw_error *err);

/* Works out the taxa of a new database's records. Start from {0}; free it after a failure too. */
typedef struct {
    const sw_build_options *options;
    bool wanted;         /* the database is to store taxa */
    bool from_databases; /* an input database has some */
    bool had_taxa;       /* the database that is replaced */
    sw_tree tree;
    sw_taxon_map *map;
    sw_sorter *links;
    sw_taxon_array chosen;        /* of the current record */
    SW_ARRAY(sw_taxon_link) held; /* its links */
} swdb_taxa_builder;

sw_dump swdb_dump_of(const sw_build_options *options);

/* Read the dump, if there is one. `options` must outlive `taxa`. */
SW_MUST_USE sw_status swdb_taxa_builder_start(swdb_taxa_builder *taxa,
                                              const sw_build_options *options, sw_error *err);

/* Take over the tree of an input database, and note whether it has taxa. Before any record. */
SW_MUST_USE sw_status swdb_taxa_builder_add_database(swdb_taxa_builder *taxa, const sw_db *db,
                                                     sw_error *err);

/* Needed before the first record, if `wanted`. */
SW_MUST_USE sw_status swdb_taxa_builder_reserve(swdb_taxa_builder *taxa, size_t memory,
                                                sw_error *err);

/* `stored` is what the record had in an input database. */
SW_MUST_USE sw_status swdb_taxa_builder_add_record(swdb_taxa_builder *taxa, const sw_record *record,
                                                   uint64_t position, sw_taxa stored,
                                                   sw_error *err);

/* After the last record: read the map, if there is one. */
SW_MUST_USE sw_status swdb_taxa_builder_finish(swdb_taxa_builder *taxa, sw_error *err);

/* Write the taxa of all records, and warn of what is amiss. Fail if a map was of no use, or if
 * a database that had taxa would be left with none. */
SW_MUST_USE sw_status swdb_write_taxa(swdb_taxa_builder *taxa, swdb_page_writer *pages,
                                      sw_error *err);

void swdb_taxa_builder_free(swdb_taxa_builder *taxa);

SW_MUST_USE sw_status swdb_write_tree(const sw_tree *tree, swdb_page_writer *pages, sw_error *err);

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
} swdb_update;

/* Keyed by UINT32_MAX less the length; the residues follow, at SW_LETTER_WIDTH. */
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
    swdb_header header; /* its totals and content hash are whole after swdb_builder_finish() */
    swdb_update update;
    sw_sorter *sequences, *ids;
    sw_sorter *blocks; /* of headers, keyed by their first position */
    sw_sorter *rows;   /* of the record table, keyed by position; filled as batches are written */
    uint64_t blocks_size;
    swdb_words range_checksums; /* of nucleotides; gathered as batches are written */
    sw_sorter *accessions;      /* positions, by key; NULL in a file that will not be kept */
    uint64_t accession_count;
    swdb_words keys;
    swdb_taxa_builder taxa;
    sw_buffer title; /* of an input database or the replaced one, with its NUL */

    /* One chunk of records fills while a thread sorts the parts of the one before. */
    sw_buffer filling, full;
    size_t chunk_size;
    sw_thread thread;
    struct header_compressor *compressor;
} swdb_builder;

/* `options` has its defaults filled in, and must outlive the builder. The builder starts from {0},
 * must not move, and is freed after a failure too. */
SW_MUST_USE sw_status swdb_builder_start(swdb_builder *builder, const sw_build_options *options,
                                         sw_error *err);
/* Share out the memory, once it is known whether there are taxa, and before the first record. */
SW_MUST_USE sw_status swdb_builder_reserve(swdb_builder *builder, sw_error *err);
SW_MUST_USE sw_status swdb_builder_add(swdb_builder *builder, const sw_record *record,
                                       swdb_origin origin, sw_taxa stored, sw_error *err);
SW_MUST_USE sw_status swdb_builder_finish(swdb_builder *builder, sw_error *err);
void swdb_builder_free(swdb_builder *builder);

static inline const char *swdb_title(const swdb_builder *builder)
{
    const char *inherited = builder->title.size ? (const char *)builder->title.data : "";
    return builder->options->title ? builder->options->title : inherited;
}

/* Write a finished builder to an empty file. */
SW_MUST_USE sw_status swdb_write(swdb_builder *builder, sw_file file, sw_build_result *result,
                                 sw_error *err);

/* Go through the sorted ids, warn of repeated ones and count them. Write the index unless `out` is
 * NULL. */
SW_MUST_USE sw_status swdb_write_ids(swdb_builder *builder, swdb_page_writer *out,
                                     sw_build_result *result, sw_error *err);

/* edits.c: the step between the inputs and the builder, which leaves out the records of the
 * remove list and those that `replace` replaces. */

typedef struct {
    sw_record record;
    swdb_origin origin;
    sw_taxa stored;
} swdb_input_record;

typedef struct swdb_edits swdb_edits;

/* Read the remove list, if there is one. Free *out after a failure too. */
SW_MUST_USE sw_status swdb_edits_new(swdb_builder *builder, sw_build_result *result,
                                     swdb_edits **out, sw_error *err);
/* The record may reach the builder only with swdb_edits_finish(). */
SW_MUST_USE sw_status swdb_edits_add(swdb_edits *edits, const swdb_input_record *input,
                                     sw_error *err);
SW_MUST_USE sw_status swdb_edits_finish(swdb_edits *edits, sw_error *err);
/* Of ids on the remove list that no input had. */
void swdb_edits_warn_of_unfound(const swdb_edits *edits);
/* Takes NULL. */
void swdb_edits_free(swdb_edits *edits);

/* overwrite.c: whether the old file may be overwritten, what the new one keeps of it, and how an
 * update knows that it undoes nobody's work. */

/* Fail unless the output is missing, holds nothing, or is a database, sound or damaged. */
SW_MUST_USE sw_status swdb_check_output(const sw_build_options *options, sw_error *err);

/* Call it with each input database. */
SW_MUST_USE sw_status swdb_note_input(swdb_update *update, const char *path, const sw_db *input,
                                      sw_error *err);

/* An sw_approval for a swdb_update: it fails if the output is no longer what the update read. */
SW_MUST_USE sw_status swdb_check_update(const void *update, sw_error *err);

SW_MUST_USE sw_status swdb_inherit_title(swdb_builder *builder, const char *title, sw_error *err);

/* Once the input databases are known, keep what the build would otherwise take from the database
 * that it replaces: the title in an update or a refresh, and the taxonomy. Fail if that database
 * has taxa for which the build has no source. */
SW_MUST_USE sw_status swdb_inherit(swdb_builder *builder, sw_error *err);
