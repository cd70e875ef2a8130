/* A database in the making. Records go in one by one and are taken apart into sorters; writing
 * then draws each section from its sorter in file order. */
#ifndef SW_FORMAT_SWDB_DRAFT_H
#define SW_FORMAT_SWDB_DRAFT_H

#include "format/base/file.h"
#include "format/base/parallel.h"
#include "format/swdb/build.h"
#include "format/swdb/layout.h"
#include "format/swdb/output.h"
#include "format/swdb/packer.h"
#include "format/taxa/labels.h"

/* Where a record came from, for messages. */
typedef struct {
    uint64_t input; /* an index into the options' inputs */
    uint64_t line;  /* 0 in a database */
} swdb_origin;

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
    sw_buffer stretches;   /* their checksums, gathered as batches are written */
    sw_sorter *accessions; /* positions, by key; NULL in a file that will not be kept */
    uint64_t accession_count;
    sw_buffer keys;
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

SW_MUST_USE sw_status swdb_inherit_title(swdb_draft *draft, const char *title, sw_error *err);

/* Once the input databases are known, keep what the build would otherwise take from the database
 * that it replaces: the title in an update or a refresh, and the taxonomy. Fail if that database
 * has taxa for which the build has no source. */
SW_MUST_USE sw_status swdb_inherit(swdb_draft *draft, sw_error *err);

/* Add the records of all inputs, less those removed or replaced, and finish the draft. */
SW_MUST_USE sw_status swdb_read_inputs(swdb_draft *draft, sw_build_result *result, sw_error *err);

/* Write a finished draft to an empty file. */
SW_MUST_USE sw_status swdb_write(swdb_draft *draft, sw_file file, sw_build_result *result,
                                 sw_error *err);

/* Draw the ids, warn of repeated ones and count them. Write the index unless `out` is NULL. */
SW_MUST_USE sw_status swdb_write_ids(swdb_draft *draft, swdb_pager *out, sw_build_result *result,
                                     sw_error *err);

SW_MUST_USE sw_status swdb_write_accessions(swdb_draft *draft, swdb_pager *out, sw_error *err);

/* Write the batches from their section's offset, set its size, and gather the batch table. */
SW_MUST_USE sw_status swdb_write_batches(swdb_draft *draft, sw_file file, sw_buffer *table,
                                         sw_error *err);

#endif
