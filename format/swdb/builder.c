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

struct swdb_packer {
    sw_buffer text, stored;
    SW_ARRAY(block_plan) ready; /* the blocks that have ended since the last drain */
    block_plan open;
    unsigned workers;
    ZSTD_CCtx *zstd[];
};

static sw_status swdb_packer_new(unsigned workers, swdb_packer **out, sw_error *err)
{
    *out = calloc(1, sizeof **out + workers * sizeof(ZSTD_CCtx *));
    if (!*out)
        return sw_out_of_memory(err);
    (*out)->workers = workers;
    return SW_OK;
}

/* End the block in progress, as after the last header. */
static sw_status swdb_packer_end_block(swdb_packer *packer, sw_error *err)
{
    const swdb_block_head head = packer->open.head;
    if (head.count == 0)
        return SW_OK;
    const size_t room = ZSTD_compressBound(head.text_size);
    SW_TRY(sw_buffer_reserve(&packer->stored, room, err));
    SW_TRY(sw_array_push(&packer->ready, err, packer->open));
    packer->stored.size += room;
    packer->open = (block_plan){.head.first_position = head.first_position + head.count,
                                .text_at = packer->text.size,
                                .stored_at = packer->stored.size};
    return SW_OK;
}

static sw_status swdb_packer_add(swdb_packer *packer, const char *header, uint32_t length,
                                 sw_error *err)
{
    if (packer->open.head.text_size + length + 1 > BLOCK_TEXT_SIZE)
        SW_TRY(swdb_packer_end_block(packer, err));
    SW_TRY(sw_buffer_append(&packer->text, header, length, err));
    SW_TRY(sw_buffer_append(&packer->text, "\n", 1, err));
    packer->open.head.count++;
    packer->open.head.text_size += length + 1;
    return SW_OK;
}

/* Different workers may compress different blocks at once. */
static sw_status swdb_packer_compress(swdb_packer *packer, size_t block, unsigned worker,
                                      sw_error *err)
{
    if (!packer->zstd[worker])
        packer->zstd[worker] = ZSTD_createCCtx();
    if (!packer->zstd[worker])
        return sw_out_of_memory(err);
    block_plan *plan = &packer->ready.items[block];
    const size_t size =
        ZSTD_compressCCtx(packer->zstd[worker], packer->stored.data + plan->stored_at,
                          ZSTD_compressBound(plan->head.text_size),
                          packer->text.data + plan->text_at, plan->head.text_size, LEVEL);
    if (ZSTD_isError(size))
        return sw_fail(err, SW_ENOMEM, "cannot compress headers: %s", ZSTD_getErrorName(size));
    plan->head.stored_size = (uint32_t)size;
    return SW_OK;
}

/* Move the compressed blocks, each after its swdb_block_head, to `to`; add their size to *size. */
static sw_status swdb_packer_drain(swdb_packer *packer, sw_sorter *to, uint64_t *size,
                                   sw_error *err)
{
    for (size_t i = 0; i < packer->ready.count; i++) {
        const block_plan *plan = &packer->ready.items[i];
        SW_TRY(sw_sorter_add(to, plan->head.first_position, &plan->head, sizeof plan->head,
                             packer->stored.data + plan->stored_at, plan->head.stored_size, err));
        *size += sizeof plan->head + plan->head.stored_size;
    }
    packer->text.size = packer->open.head.text_size;
    if (packer->text.size)
        memmove(packer->text.data, packer->text.data + packer->open.text_at, packer->text.size);
    packer->open.text_at = packer->open.stored_at = packer->stored.size = packer->ready.count = 0;
    return SW_OK;
}

/* Takes NULL. */
static void swdb_packer_free(swdb_packer *packer)
{
    if (!packer)
        return;
    for (unsigned i = 0; i < packer->workers; i++)
        ZSTD_freeCCtx(packer->zstd[i]);
    sw_buffer_free(&packer->text);
    sw_buffer_free(&packer->stored);
    sw_array_free(&packer->ready);
    free(packer);
}

/* Records gather in a chunk, which another thread takes apart. */

enum { MOST_CHUNK_SIZE = 4 << 20, LEAST_MEMORY = 64 << 10, MOST_WORKERS = 8 };

/* A record in a chunk. Its header and its residues follow. */
typedef struct {
    uint64_t position;
    swdb_origin origin;
    uint32_t header_length, length;
} held_record;

static const char *header_of(const held_record *record)
{
    return (const char *)(record + 1);
}

static size_t held_size(const held_record *record)
{
    return (size_t)swdb_align(sizeof *record + record->header_length + record->length,
                              _Alignof(held_record));
}

/* More than a few threads would only wait for the one that parses. */
static unsigned workers(const swdb_draft *self)
{
    return SW_MIN(SW_MAX(self->options->threads - 1, 1), MOST_WORKERS);
}

sw_status swdb_draft_start(swdb_draft *draft, const sw_build_options *options, sw_error *err)
{
    draft->options = options;
    draft->basis.output = options->output;
    draft->header.min_length = UINT32_MAX;
    if (options->alphabet != SW_ALPHABET_AUTO) /* or else the inputs tell */
        draft->header.alphabet =
            options->alphabet == SW_ALPHABET_PROTEIN ? SWDB_PROTEIN : SWDB_NUCLEOTIDE;
    return sw_labels_start(&draft->labels, options, err);
}

sw_status swdb_draft_reserve(swdb_draft *draft, sw_error *err)
{
    const sw_build_options *options = draft->options;
    const uint64_t for_batches = SW_MIN(2 * options->batch_size, options->memory / 2);
    const uint64_t memory = SW_MAX(options->memory - for_batches, LEAST_MEMORY);
    /* Of 32 shares the sorters get 26, the chunks 1 and waiting records 2; the rest is for buffers.
     */
    const size_t share = (size_t)SW_MIN(memory, SIZE_MAX) / 32;
    draft->chunk_size = SW_MIN(share / 2, MOST_CHUNK_SIZE);
    const size_t for_labels = draft->labels.wanted ? 6 * share : 0;
    if (draft->labels.wanted)
        SW_TRY(sw_labels_reserve(&draft->labels, for_labels, err));
    if (options->output && !options->check)
        SW_TRY(sw_sorter_new(2 * share, options->tmpdir, &draft->accessions, err));
    SW_TRY(sw_sorter_new(16 * share - for_labels, options->tmpdir, &draft->sequences, err));
    SW_TRY(sw_sorter_new(4 * share, options->tmpdir, &draft->ids, err));
    SW_TRY(sw_sorter_new(2 * share, options->tmpdir, &draft->blocks, err));
    SW_TRY(sw_sorter_new(2 * share, options->tmpdir, &draft->rows, err));
    return swdb_packer_new(workers(draft), &draft->packer, err);
}

typedef sw_status (*record_step)(swdb_draft *self, const held_record *record, sw_error *err);

static sw_status for_each_held(swdb_draft *self, record_step step, sw_error *err)
{
    for (size_t at = 0; at < self->full.size;) {
        const held_record *record = (const held_record *)(self->full.data + at);
        SW_TRY(step(self, record, err));
        at += held_size(record);
    }
    return SW_OK;
}

static sw_status take_header(swdb_draft *self, const held_record *record, sw_error *err)
{
    return swdb_packer_add(self->packer, header_of(record), record->header_length, err);
}

static sw_status take_sequence(swdb_draft *self, const held_record *record, sw_error *err)
{
    const char *residues = header_of(record) + record->header_length;
    const swdb_sequence_item item = {record->position, swdb_hash(residues, record->length)};
    const uint64_t header_checksum = swdb_hash(header_of(record), record->header_length);
    swdb_sum_add(&self->header.content_hash,
                 swdb_content_term(item.position, header_checksum, item.checksum));
    return sw_sorter_add(self->sequences, UINT32_MAX - record->length, &item, sizeof item, residues,
                         record->length, err);
}

static sw_status take_names(swdb_draft *self, const held_record *record, sw_error *err)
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
    swdb_draft *self = context;
    return job < SW_COUNT(steps)
               ? for_each_held(self, steps[job], err)
               : swdb_packer_compress(self->packer, job - SW_COUNT(steps), worker, err);
}

static sw_status take_chunk_apart(void *context, sw_error *err)
{
    swdb_draft *self = context;
    if (self->options->check) /* it needs only the ids, to find repeats */
        return for_each_held(self, take_names, err);
    SW_TRY(for_each_held(self, take_header, err));
    const size_t jobs = SW_COUNT(steps) + self->packer->ready.count;
    SW_TRY(sw_parallel_for(workers(self), jobs, run_job, self, err));
    return swdb_packer_drain(self->packer, self->blocks, &self->blocks_size, err);
}

static sw_status hand_over(swdb_draft *self, sw_error *err)
{
    SW_TRY(sw_task_wait(&self->task, err));
    const sw_buffer emptied = self->full;
    self->full = self->filling;
    self->filling = emptied;
    self->filling.size = 0;
    return self->options->threads > 1 ? sw_task_start(&self->task, take_chunk_apart, self, err)
                                      : take_chunk_apart(self, err);
}

sw_status swdb_draft_add(swdb_draft *draft, const sw_record *record, swdb_origin origin,
                         sw_taxa stored, sw_error *err)
{
    swdb_header *header = &draft->header;
    if (header->sequences == SW_MAX_RECORDS)
        return sw_fail(err, SW_EINPUT,
                       "%s: a database holds at most %" PRIu64 " records; build several",
                       draft->options->inputs[origin.input], SW_MAX_RECORDS);
    if (draft->labels.wanted)
        SW_TRY(sw_labels_add_record(&draft->labels, record, header->sequences, stored, err));
    const held_record held = {header->sequences, origin, record->header_length, record->length};
    SW_TRY(sw_buffer_reserve(&draft->filling, held_size(&held), err));
    uint8_t *to = mempcpy(draft->filling.data + draft->filling.size, &held, sizeof held);
    to = mempcpy(to, record->header, record->header_length);
    memcpy(to, record->residues, record->length);
    draft->filling.size += held_size(&held);
    header->sequences++;
    header->residues += record->length;
    header->min_length = SW_MIN(header->min_length, record->length);
    header->max_length = SW_MAX(header->max_length, record->length);
    return draft->filling.size >= draft->chunk_size ? hand_over(draft, err) : SW_OK;
}

static void free_intake(swdb_draft *self)
{
    sw_buffer_free(&self->filling);
    sw_buffer_free(&self->full);
    swdb_packer_free(self->packer);
    self->packer = NULL;
}

sw_status swdb_draft_finish(swdb_draft *draft, sw_error *err)
{
    SW_TRY(hand_over(draft, err));
    SW_TRY(sw_task_wait(&draft->task, err));
    draft->full.size = 0;
    SW_TRY(swdb_packer_end_block(draft->packer, err));
    SW_TRY(take_chunk_apart(draft, err));
    free_intake(draft);
    return sw_labels_finish(&draft->labels, err);
}

void swdb_draft_free(swdb_draft *draft)
{
    /* A task is left only after another failure, which is the one to report. */
    sw_error later = {0};
    if (sw_task_wait(&draft->task, &later) != SW_OK)
        sw_error_clear(&later);
    free_intake(draft);
    sw_sorter_free(draft->sequences);
    sw_sorter_free(draft->ids);
    sw_sorter_free(draft->blocks);
    sw_sorter_free(draft->rows);
    sw_array_free(&draft->stretches);
    sw_sorter_free(draft->accessions);
    sw_array_free(&draft->keys);
    sw_buffer_free(&draft->title);
    sw_labels_free(&draft->labels);
}
