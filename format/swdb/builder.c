/* Takes records in, and sends their headers, residues and names to the sorters. */
#include "format/swdb/builder.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#include "format/swdb/reader.h"

/* Headers are cut into blocks and compressed. Where blocks end depends on the headers alone. */

/* A search decompresses a whole block for each hit, so blocks are small and the level is fast. */
enum { BLOCK_TEXT_SIZE = 8 << 10, LEVEL = 1 };

typedef struct {
    swdb_block_head head;
    size_t text_at, stored_at;
} block_plan;

typedef struct header_compressor {
    sw_buffer text, stored;
    SW_ARRAY(block_plan) ready; /* the blocks that have ended since the last drain */
    block_plan open;
    unsigned workers;
    ZSTD_CCtx *zstd[];
} header_compressor;

static sw_status header_compressor_new(unsigned workers, header_compressor **out, sw_error *err)
{
    *out = calloc(1, sizeof **out + workers * sizeof(ZSTD_CCtx *));
    if (!*out)
        return sw_out_of_memory(err);
    (*out)->workers = workers;
    return SW_OK;
}

/* End the block in progress, as after the last header. */
static sw_status header_compressor_end_block(header_compressor *compressor, sw_error *err)
{
    const swdb_block_head head = compressor->open.head;
    if (head.count == 0)
        return SW_OK;
    const size_t room = ZSTD_compressBound(head.text_size);
    SW_TRY(sw_buffer_reserve(&compressor->stored, room, err));
    SW_TRY(sw_array_push(&compressor->ready, err, compressor->open));
    compressor->stored.size += room;
    compressor->open = (block_plan){.head.first_position = head.first_position + head.count,
                                    .text_at = compressor->text.size,
                                    .stored_at = compressor->stored.size};
    return SW_OK;
}

static sw_status header_compressor_add(header_compressor *compressor, const char *header,
                                       uint32_t length, sw_error *err)
{
    if (compressor->open.head.text_size + length + 1 > BLOCK_TEXT_SIZE)
        SW_TRY(header_compressor_end_block(compressor, err));
    SW_TRY(sw_buffer_append(&compressor->text, header, length, err));
    SW_TRY(sw_buffer_append(&compressor->text, "\n", 1, err));
    compressor->open.head.count++;
    compressor->open.head.text_size += length + 1;
    return SW_OK;
}

/* Different workers may compress different blocks at once. */
static sw_status header_compressor_compress(header_compressor *compressor, size_t block,
                                            unsigned worker, sw_error *err)
{
    if (!compressor->zstd[worker])
        compressor->zstd[worker] = ZSTD_createCCtx();
    if (!compressor->zstd[worker])
        return sw_out_of_memory(err);
    block_plan *plan = &compressor->ready.items[block];
    const size_t size =
        ZSTD_compressCCtx(compressor->zstd[worker], compressor->stored.data + plan->stored_at,
                          ZSTD_compressBound(plan->head.text_size),
                          compressor->text.data + plan->text_at, plan->head.text_size, LEVEL);
    if (ZSTD_isError(size))
        return sw_fail(err, SW_ENOMEM, "cannot compress headers: %s", ZSTD_getErrorName(size));
    plan->head.stored_size = (uint32_t)size;
    return SW_OK;
}

/* Move the compressed blocks, each after its swdb_block_head, to `to`; add their size to *size. */
static sw_status header_compressor_drain(header_compressor *compressor, sw_sorter *to,
                                         uint64_t *size, sw_error *err)
{
    for (size_t i = 0; i < compressor->ready.count; i++) {
        const block_plan *plan = &compressor->ready.items[i];
        SW_TRY(sw_sorter_add(to, plan->head.first_position, &plan->head, sizeof plan->head,
                             compressor->stored.data + plan->stored_at, plan->head.stored_size,
                             err));
        *size += sizeof plan->head + plan->head.stored_size;
    }
    compressor->text.size = compressor->open.head.text_size;
    if (compressor->text.size)
        memmove(compressor->text.data, compressor->text.data + compressor->open.text_at,
                compressor->text.size);
    compressor->open.text_at = compressor->open.stored_at = compressor->stored.size =
        compressor->ready.count = 0;
    return SW_OK;
}

/* Takes NULL. */
static void header_compressor_free(header_compressor *compressor)
{
    if (!compressor)
        return;
    for (unsigned i = 0; i < compressor->workers; i++)
        ZSTD_freeCCtx(compressor->zstd[i]);
    sw_buffer_free(&compressor->text);
    sw_buffer_free(&compressor->stored);
    sw_array_free(&compressor->ready);
    free(compressor);
}

/* Records gather in a chunk, which another thread takes apart. */

enum { MOST_CHUNK_SIZE = 4 << 20, LEAST_MEMORY = 64 << 10, MOST_WORKERS = 8 };

/* A record in a chunk. Its header and its residues follow, with room to pack them. */
typedef struct {
    uint64_t position;
    swdb_origin origin;
    uint32_t header_length, length;
} chunk_record;

static const char *header_of(const chunk_record *record)
{
    return (const char *)(record + 1);
}

static size_t size_in_chunk(const chunk_record *record)
{
    return (size_t)swdb_align(sizeof *record + record->header_length +
                                  swdb_align(record->length, SW_GROUP),
                              _Alignof(chunk_record));
}

/* More than a few threads would only wait for the one that parses. */
static unsigned workers(const swdb_builder *self)
{
    return SW_MIN(SW_MAX(self->options->threads - 1, 1), MOST_WORKERS);
}

sw_status swdb_builder_start(swdb_builder *builder, const sw_build_options *options, sw_error *err)
{
    builder->options = options;
    builder->update.output = options->output;
    builder->header.min_length = UINT32_MAX;
    if (options->alphabet != SW_ALPHABET_AUTO) /* or else the inputs tell */
        builder->header.alphabet =
            options->alphabet == SW_ALPHABET_PROTEIN ? SWDB_PROTEIN : SWDB_NUCLEOTIDE;
    return swdb_taxa_builder_start(&builder->taxa, options, err);
}

sw_status swdb_builder_reserve(swdb_builder *builder, sw_error *err)
{
    const sw_build_options *options = builder->options;
    const uint64_t for_batches = SW_MIN(2 * options->batch_size, options->memory / 2);
    const uint64_t memory = SW_MAX(options->memory - for_batches, LEAST_MEMORY);
    /* Of 32 shares the sorters get 26, the chunks 1 and waiting records 2; the rest is for buffers.
     */
    const size_t share = (size_t)SW_MIN(memory, SIZE_MAX) / 32;
    builder->chunk_size = SW_MIN(share / 2, MOST_CHUNK_SIZE);
    const size_t for_taxa = builder->taxa.wanted ? 6 * share : 0;
    if (builder->taxa.wanted)
        SW_TRY(swdb_taxa_builder_reserve(&builder->taxa, for_taxa, err));
    if (options->output && !options->check)
        SW_TRY(sw_sorter_new(2 * share, options->tmpdir, &builder->accessions, err));
    SW_TRY(sw_sorter_new(16 * share - for_taxa, options->tmpdir, &builder->sequences, err));
    SW_TRY(sw_sorter_new(4 * share, options->tmpdir, &builder->ids, err));
    SW_TRY(sw_sorter_new(2 * share, options->tmpdir, &builder->blocks, err));
    SW_TRY(sw_sorter_new(2 * share, options->tmpdir, &builder->rows, err));
    return header_compressor_new(workers(builder), &builder->compressor, err);
}

typedef sw_status (*record_step)(swdb_builder *self, const chunk_record *record, sw_error *err);

static sw_status for_each_in_chunk(swdb_builder *self, record_step step, sw_error *err)
{
    for (size_t at = 0; at < self->full.size;) {
        const chunk_record *record = (const chunk_record *)(self->full.data + at);
        SW_TRY(step(self, record, err));
        at += size_in_chunk(record);
    }
    return SW_OK;
}

static sw_status take_header(swdb_builder *self, const chunk_record *record, sw_error *err)
{
    return header_compressor_add(self->compressor, header_of(record), record->header_length, err);
}

static sw_status take_sequence(swdb_builder *self, const chunk_record *record, sw_error *err)
{
    uint8_t *residues = (uint8_t *)header_of(record) + record->header_length;
    const swdb_sequence_item item = {record->position, swdb_hash(residues, record->length)};
    const uint64_t header_checksum = swdb_hash(header_of(record), record->header_length);
    swdb_sum_add(&self->header.content_hash,
                 swdb_content_term(item.position, header_checksum, item.checksum));
    sw_pack_letters(residues, record->length);
    return sw_sorter_add(self->sequences, UINT32_MAX - record->length, &item, sizeof item, residues,
                         (uint32_t)sw_packed_size(record->length, SW_LETTER_WIDTH), err);
}

static sw_status take_names(swdb_builder *self, const chunk_record *record, sw_error *err)
{
    const char *header = header_of(record);
    const uint32_t length = swdb_id_length(header, record->header_length);
    const uint64_t key = swdb_hash(header, length);
    const swdb_id_item item = {record->position, record->origin};
    SW_TRY(sw_sorter_add(self->ids, key, &item, sizeof item, header, length, err));
    if (!self->accessions)
        return SW_OK;
    SW_TRY(swdb_accession_keys(header, record->header_length, length, key,
                               &self->header.optional_features, &self->keys, err));
    for (size_t i = 0; i < self->keys.count; i++, self->accession_count++)
        SW_TRY(sw_sorter_add(self->accessions, self->keys.items[i], &record->position,
                             sizeof record->position, NULL, 0, err));
    return SW_OK;
}

/* The steps that touch nothing in common, and so can run side by side. */
static const record_step steps[] = {take_sequence, take_names};

static sw_status run_job(void *context, size_t job, unsigned worker, sw_error *err)
{
    swdb_builder *self = context;
    return job < SW_COUNT(steps)
               ? for_each_in_chunk(self, steps[job], err)
               : header_compressor_compress(self->compressor, job - SW_COUNT(steps), worker, err);
}

static sw_status process_chunk(void *context, sw_error *err)
{
    swdb_builder *self = context;
    if (self->options->check) /* it needs only the ids, to find repeats */
        return for_each_in_chunk(self, take_names, err);
    SW_TRY(for_each_in_chunk(self, take_header, err));
    const size_t jobs = SW_COUNT(steps) + self->compressor->ready.count;
    SW_TRY(sw_parallel_for(workers(self), jobs, run_job, self, err));
    return header_compressor_drain(self->compressor, self->blocks, &self->blocks_size, err);
}

static sw_status submit_chunk(swdb_builder *self, sw_error *err)
{
    SW_TRY(sw_thread_join(&self->thread, err));
    const sw_buffer emptied = self->full;
    self->full = self->filling;
    self->filling = emptied;
    self->filling.size = 0;
    return self->options->threads > 1 ? sw_thread_start(&self->thread, process_chunk, self, err)
                                      : process_chunk(self, err);
}

sw_status swdb_builder_add(swdb_builder *builder, const sw_record *record, swdb_origin origin,
                           sw_taxa stored, sw_error *err)
{
    swdb_header *header = &builder->header;
    if (header->sequences == SW_MAX_RECORDS)
        return sw_fail(err, SW_EINPUT,
                       "%s: a database holds at most %" PRIu64 " records; build several",
                       builder->options->inputs[origin.input], SW_MAX_RECORDS);
    if (builder->taxa.wanted)
        SW_TRY(
            swdb_taxa_builder_add_record(&builder->taxa, record, header->sequences, stored, err));
    const chunk_record head = {header->sequences, origin, record->header_length, record->length};
    SW_TRY(sw_buffer_reserve(&builder->filling, size_in_chunk(&head), err));
    uint8_t *to = mempcpy(builder->filling.data + builder->filling.size, &head, sizeof head);
    to = mempcpy(to, record->header, record->header_length);
    memcpy(to, record->residues, record->length);
    builder->filling.size += size_in_chunk(&head);
    header->sequences++;
    header->residues += record->length;
    header->min_length = SW_MIN(header->min_length, record->length);
    header->max_length = SW_MAX(header->max_length, record->length);
    return builder->filling.size >= builder->chunk_size ? submit_chunk(builder, err) : SW_OK;
}

static void free_chunks(swdb_builder *self)
{
    sw_buffer_free(&self->filling);
    sw_buffer_free(&self->full);
    header_compressor_free(self->compressor);
    self->compressor = NULL;
}

sw_status swdb_builder_finish(swdb_builder *builder, sw_error *err)
{
    SW_TRY(submit_chunk(builder, err));
    SW_TRY(sw_thread_join(&builder->thread, err));
    builder->full.size = 0;
    SW_TRY(header_compressor_end_block(builder->compressor, err));
    SW_TRY(process_chunk(builder, err));
    free_chunks(builder);
    return swdb_taxa_builder_finish(&builder->taxa, err);
}

void swdb_builder_free(swdb_builder *builder)
{
    /* A thread is left only after another failure, which is the one to report. */
    sw_error later = {0};
    if (sw_thread_join(&builder->thread, &later) != SW_OK)
        sw_error_clear(&later);
    free_chunks(builder);
    sw_sorter_free(builder->sequences);
    sw_sorter_free(builder->ids);
    sw_sorter_free(builder->blocks);
    sw_sorter_free(builder->rows);
    sw_array_free(&builder->range_checksums);
    sw_sorter_free(builder->accessions);
    sw_array_free(&builder->keys);
    sw_buffer_free(&builder->title);
    swdb_taxa_builder_free(&builder->taxa);
}
