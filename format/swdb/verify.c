/* Checks a whole database. Every part is read once, in any order. Tables that must list the same
 * things are compared by summing a hash of each thing on both sides, which needs neither memory
 * nor seeking. */
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "format/base/pool.h"
#include "format/swdb/reader.h"

enum { PIECE = 16 * SWDB_PAGE };

static sw_status check_zeros(const sw_db *db, uint64_t offset, uint64_t end, sw_error *err)
{
    SW_TRY(sw_skip_zeros(db->file, &offset, end, err));
    if (offset < end)
        return swdb_damaged(db, err, "the padding from byte %" PRIu64 " is not zero", offset);
    return SW_OK;
}

static sw_status check_whole_section(const sw_db *db, const swdb_section *section, sw_error *err)
{
    XXH3_state_t *state = XXH3_createState();
    if (!state)
        return sw_out_of_memory(err);
    XXH3_64bits_reset(state);
    sw_status status = SW_OK;
    uint8_t bytes[PIECE];
    for (uint64_t done = 0; status == SW_OK && done < section->size; done += sizeof bytes) {
        const size_t size = (size_t)SW_MIN(sizeof bytes, section->size - done);
        status = sw_read_at(db->file, bytes, size, section->offset + done, err);
        if (status == SW_OK)
            XXH3_64bits_update(state, bytes, size);
    }
    if (status == SW_OK && XXH3_64bits_digest(state) != section->checksum)
        status = swdb_damaged(db, err, "the section '%s' fails its checksum", section->name);
    XXH3_freeState(state);
    return status;
}

/* The padding between sections, and the checksum of each optional one. */
static sw_status check_sections(const sw_db *db, sw_error *err)
{
    uint64_t end = sizeof db->header;
    for (uint32_t i = 0; i < db->header.section_count; i++) {
        const swdb_section *section = &db->header.sections[i];
        SW_TRY(check_zeros(db, end, section->offset, err));
        if (swdb_is_optional(swdb_kind_of(section)))
            SW_TRY(check_whole_section(db, section, err));
        end = swdb_end(section);
    }
    return SW_OK;
}

enum { ROWS_PER_JOB = 4096, PAGES_PER_JOB = 64 };

typedef struct {
    uint64_t places; /* of residues: the batches add and the record table takes away */
    /* Each table of pages adds its entries. The headers take away those of the two indexes. */
    uint64_t entries[SWDB_KNOWN_SECTIONS];
    swdb_sum content;
} tally;

typedef struct {
    _Alignas(64) tally sums; /* a cache line apart from the next worker's */
    sw_buffer space;
    swdb_residues residues;
    swdb_words keys;
    swdb_block block;
} worker;

typedef struct {
    const sw_db *db;
    const sw_observer *observer;
    worker *workers;
    atomic_uint_least64_t bytes_done;
} verifier;

/* These sums never leave the process, so a mixer cheaper than XXH3 will do. */
static uint64_t mix(uint64_t state, uint64_t word)
{
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    state = (state + odd) * odd;
    state = ((state ^ (state >> 32)) + word) * odd;
    return state ^ (state >> 29);
}

static uint64_t place_term(uint64_t position, uint64_t offset, uint64_t length, uint64_t checksum)
{
    return mix(mix(mix(position, offset), length), checksum);
}

static uint64_t pair_term(uint64_t key, uint64_t value)
{
    return mix(value, key);
}

static sw_status reserve_aligned(sw_buffer *buffer, size_t size, void **space, sw_error *err)
{
    SW_TRY(sw_buffer_reserve(buffer, size + SW_FAST_READ_ALIGNMENT, err));
    *space = buffer->data + -(uintptr_t)buffer->data % SW_FAST_READ_ALIGNMENT;
    return SW_OK;
}

static uint64_t end_of_job(const sw_db *db, swdb_section_kind kind, uint64_t job)
{
    return SW_MIN((job + 1) * PAGES_PER_JOB, swdb_pages(db->sections[kind]->size));
}

static sw_status check_pairs(const sw_db *db, swdb_section_kind kind, uint64_t job, worker *self,
                             sw_error *err)
{
    swdb_pairs table;
    swdb_pairs_start(&table, db, kind);
    const swdb_pair *pairs = table.page.pairs;
    if (job > 0)
        SW_TRY(swdb_pairs_load(&table, job * PAGES_PER_JOB - 1, err));
    for (uint64_t number = job * PAGES_PER_JOB; number < end_of_job(db, kind, job); number++) {
        const swdb_pair last = table.count ? pairs[table.count - 1] : (swdb_pair){0};
        SW_TRY(swdb_pairs_load(&table, number, err));
        if (number > 0 && !swdb_pair_precedes(last, pairs[0]))
            return swdb_damaged(db, err, "page %" PRIu64 " of the %s is out of order", number,
                                swdb_pairs_label(kind));
        for (size_t i = 0; i < table.count; i++)
            self->sums.entries[kind] += pair_term(pairs[i].key, pairs[i].value);
    }
    return SW_OK;
}

static sw_status check_tree(const sw_db *db, uint64_t job, worker *self, sw_error *err)
{
    for (uint64_t number = job * PAGES_PER_JOB; number < end_of_job(db, SWDB_TREE, job); number++)
        SW_TRY(swdb_check_tree_page(db, number, &self->sums.entries[SWDB_TREE], err));
    return SW_OK;
}

static sw_status subtract_names(const sw_db *db, const sw_record *record, uint64_t position,
                                worker *self, sw_error *err)
{
    const uint32_t word = swdb_id_length(record->header, record->header_length);
    const uint64_t key = swdb_hash(record->header, word);
    self->sums.entries[SWDB_IDS] -= pair_term(key, position);
    if (!db->sections[SWDB_ACCESSIONS])
        return SW_OK;
    uint32_t extended = db->header.optional_features & SWDB_EXTENDED_LABELS;
    SW_TRY(swdb_accession_keys(record->header, record->header_length, word, key,
                               extended ? &extended : NULL, &self->keys, err));
    for (size_t i = 0; i < self->keys.count; i++)
        self->sums.entries[SWDB_ACCESSIONS] -= pair_term(self->keys.items[i], position);
    return SW_OK;
}

/* `block` holds the header before `position`, if there is one. Blocks must follow each other with
 * no gap and no overlap, in the file and in the positions they cover. */
static sw_status read_next_header(const sw_db *db, swdb_block *block, uint64_t offset,
                                  uint64_t position, sw_record *record, sw_error *err)
{
    const swdb_section *section = db->sections[SWDB_HEADERS];
    const bool starts_block = position == 0 || position == block->end_position;
    const uint64_t expected = position == 0  ? section->offset
                              : starts_block ? block->end
                                             : block->offset;
    SW_TRY(swdb_read_block(db, block, offset, position, record, err));
    if (offset != expected || (starts_block && block->first_position != position) ||
        (position + 1 == db->header.sequences && block->end != swdb_end(section)))
        return swdb_damaged(db, err, "the block of headers at byte %" PRIu64 " is out of place",
                            offset);
    return SW_OK;
}

static sw_status check_records(const sw_db *db, uint64_t first, worker *self, sw_error *err)
{
    const size_t count = (size_t)SW_MIN(ROWS_PER_JOB, db->header.sequences - first);
    void *space;
    SW_TRY(reserve_aligned(&self->space, count * sizeof(swdb_record_row), &space, err));
    swdb_record_row *rows = space;
    sw_record record;
    if (first > 0) {
        SW_TRY(swdb_read_rows(db, first - 1, 1, rows, err));
        SW_TRY(swdb_read_block(db, &self->block, rows->block_offset, first - 1, &record, err));
    }
    SW_TRY(swdb_read_rows(db, first, count, rows, err));
    for (uint64_t position = first; position < first + count; position++) {
        const swdb_record_row *row = &rows[position - first];
        SW_TRY(read_next_header(db, &self->block, row->block_offset, position, &record, err));
        self->sums.places -=
            place_term(position, row->residues_offset, row->length, row->residues_checksum);
        SW_TRY(subtract_names(db, &record, position, self, err));
        swdb_sum_add(&self->sums.content,
                     swdb_content_term(position, swdb_hash(record.header, record.header_length),
                                       row->residues_checksum));
    }
    return SW_OK;
}

static sw_status check_batch_follows(const sw_db *db, size_t index, const sw_batch *batch,
                                     sw_error *err)
{
    const sw_batch_info *info = &db->summary.batches[index], *before = info - 1;
    SW_TRY(check_zeros(db, before->file_offset + before->stored_size, info->file_offset, err));
    uint64_t last;
    SW_TRY(sw_read_at(db->file, &last, sizeof last,
                      before->file_offset + (before->count - 1) * sizeof last, err));
    if (before->shortest == info->longest && last >= batch->positions[0])
        return swdb_damaged(db, err, "batch %zu is out of order", index);
    return SW_OK;
}

/* A batch of one nucleotide sequence is checked in pieces, or each thread would hold a chromosome.
 */

enum { LONG_PIECE = 16 * SWDB_RANGE_SIZE };

static sw_status check_stored_pieces(const sw_db *db, size_t index, worker *self,
                                     XXH3_state_t *state, sw_error *err)
{
    const sw_batch_info *info = &db->summary.batches[index];
    XXH3_64bits_reset(state);
    uint64_t runs_end = 0;
    for (size_t at = 0, size; at < info->stored_size; at += size) {
        const bool in_runs = at >= swdb_runs_offset(info);
        size = SW_MIN((in_runs ? info->stored_size : swdb_runs_offset(info)) - at, LONG_PIECE);
        const uint8_t *bytes;
        SW_TRY(swdb_read_ranges(db, info->file_offset + at, size, &self->space, &bytes, err));
        XXH3_64bits_update(state, bytes, size);
        for (size_t i = 0; in_runs && i < size; i += sizeof(sw_base_run)) {
            sw_base_run run;
            memcpy(&run, bytes + i, sizeof run);
            if (!swdb_is_run(info, run, &runs_end))
                return swdb_damaged(db, err, "batch %zu holds an unknown residue code", index);
        }
    }
    if (XXH3_64bits_digest(state) != info->checksum)
        return swdb_damaged(db, err, "batch %zu fails its checksum", index);
    return SW_OK;
}

static sw_status check_long_batch(const sw_db *db, size_t index, worker *self, XXH3_state_t *state,
                                  sw_error *err)
{
    uint64_t tables[SW_BATCH_TABLE_BYTES / sizeof(uint64_t)];
    sw_batch batch;
    SW_TRY(sw_db_read_batch_tables(db, index, tables, &batch, err));
    SW_TRY(check_stored_pieces(db, index, self, state, err));
    const swdb_record_row row = {.residues_offset =
                                     db->summary.batches[index].file_offset + SW_BATCH_TABLE_BYTES,
                                 .length = batch.lengths[0]};
    XXH3_64bits_reset(state);
    for (uint32_t at = 0, count; at < row.length; at += count) {
        count = SW_MIN(row.length - at, LONG_PIECE);
        const uint8_t *codes;
        SW_TRY(swdb_read_bases(db, &row, at, count, &self->residues, &codes, err));
        XXH3_64bits_update(state, codes, count);
    }
    self->sums.places +=
        place_term(batch.positions[0], row.residues_offset, row.length, XXH3_64bits_digest(state));
    return index > 0 ? check_batch_follows(db, index, &batch, err) : SW_OK;
}

static sw_status check_batch(const sw_db *db, size_t index, worker *self, sw_error *err)
{
    const sw_batch_info *info = &db->summary.batches[index];
    if (db->summary.nucleotides && info->count == 1) {
        XXH3_state_t *state = XXH3_createState();
        const sw_status status =
            state ? check_long_batch(db, index, self, state, err) : sw_out_of_memory(err);
        XXH3_freeState(state);
        return status;
    }
    void *space;
    SW_TRY(reserve_aligned(&self->space, info->size, &space, err));
    sw_batch batch;
    SW_TRY(swdb_read_stored_batch(db, index, space, err));
    SW_TRY(swdb_verify_ranges(db, index, space, err));
    SW_TRY(swdb_take_batch(db, index, space, &batch, err));
    sw_batch_unpack(&batch);
    uint64_t stored_at = info->file_offset + swdb_tables_size(info);
    for (uint32_t i = 0; i < batch.count; i++) {
        const uint32_t length = batch.lengths[i];
        self->sums.places += place_term(batch.positions[i], stored_at, length,
                                        swdb_hash(batch.bytes + batch.offsets[i], length));
        stored_at += sw_packed_size(length, info->width);
    }
    return index > 0 ? check_batch_follows(db, index, &batch, err) : SW_OK;
}

/* The jobs of the records also read the headers, and those of the batches the ranges. */
static size_t job_count(const sw_db *db, swdb_section_kind kind)
{
    if (kind == SWDB_TITLE || kind == SWDB_HEADERS || kind == SWDB_BATCH_TABLE ||
        kind == SWDB_RANGE_CHECKSUMS || !db->sections[kind])
        return 0;
    if (kind == SWDB_BATCHES)
        return db->summary.batch_count;
    if (kind == SWDB_RECORDS)
        return (size_t)((db->header.sequences + ROWS_PER_JOB - 1) / ROWS_PER_JOB);
    return (size_t)((swdb_pages(db->sections[kind]->size) + PAGES_PER_JOB - 1) / PAGES_PER_JOB);
}

static sw_status run_job(void *context, size_t job, unsigned number, sw_error *err)
{
    verifier *shared = context;
    const sw_db *db = shared->db;
    worker *self = &shared->workers[number];
    swdb_section_kind kind = 0;
    size_t jobs;
    for (; job >= (jobs = job_count(db, kind)); kind++)
        job -= jobs;
    SW_TRY(kind == SWDB_BATCHES   ? check_batch(db, job, self, err)
           : kind == SWDB_RECORDS ? check_records(db, (uint64_t)job * ROWS_PER_JOB, self, err)
           : kind == SWDB_TREE    ? check_tree(db, job, self, err)
                                  : check_pairs(db, kind, job, self, err));
    const uint64_t beside = kind == SWDB_RECORDS ? db->sections[SWDB_HEADERS]->size : 0;
    uint64_t bytes = (db->sections[kind]->size + beside) / jobs;
    bytes += atomic_fetch_add(&shared->bytes_done, bytes);
    sw_progress(shared->observer, "B", (double)bytes, (double)db->header.file_size);
    return SW_OK;
}

static sw_status check_tally(const sw_db *db, const tally *sums, sw_error *err)
{
    if (sums->places != 0)
        return swdb_damaged(db, err, "the record table does not agree with the batches");
    for (swdb_section_kind kind = SWDB_IDS; kind <= SWDB_ACCESSIONS; kind++)
        if (sums->entries[kind] != 0)
            return swdb_damaged(db, err, "the %s does not agree with the headers",
                                swdb_pairs_label(kind));
    uint64_t nodes;
    SW_TRY(sw_taxonomy_size(db->taxonomy, &nodes, err));
    if (nodes != sums->entries[SWDB_TREE])
        return swdb_damaged(db, err, "the taxonomy does not agree with its count of taxa");
    if (memcmp(&sums->content, &db->header.content_hash, sizeof sums->content) != 0)
        return swdb_damaged(db, err, "the content hash does not agree with the records");
    return SW_OK;
}

sw_status sw_db_verify(const sw_db *db, unsigned threads, const sw_observer *observer,
                       sw_error *err)
{
    SW_TRY(check_sections(db, err));
    verifier shared = {.db = db, .observer = observer};
    threads = SW_MAX(threads, 1);
    shared.workers = aligned_alloc(_Alignof(worker), threads * sizeof(worker));
    if (!shared.workers)
        return sw_out_of_memory(err);
    memset(shared.workers, 0, threads * sizeof(worker));
    size_t jobs = 0;
    for (swdb_section_kind kind = 0; kind < SWDB_KNOWN_SECTIONS; kind++)
        jobs += job_count(db, kind);
    const sw_status status = sw_parallel_for(threads, jobs, run_job, &shared, err);
    tally sums = {0};
    for (worker *each = shared.workers; each < shared.workers + threads; each++) {
        sums.places += each->sums.places;
        for (size_t kind = 0; kind < SW_COUNT(sums.entries); kind++)
            sums.entries[kind] += each->sums.entries[kind];
        sw_array_free(&each->keys);
        swdb_sum_add(&sums.content, each->sums.content);
        sw_buffer_free(&each->space);
        swdb_residues_free(&each->residues);
        swdb_block_free(&each->block);
    }
    free(shared.workers);
    return status == SW_OK ? check_tally(db, &sums, err) : status;
}
