/* Every part is read once, in any order. Tables that must list the same things are compared by
 * summing a hash of each thing on both sides, which needs neither memory nor seeking. */
#include "format/db_verify.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "format/base/parallel.h"
#include "format/swdb/reader.h"

enum { ROWS_PER_JOB = 4096, PAGES_PER_JOB = 64, PIECE = 16 * SWDB_PAGE };

typedef struct {
    uint64_t places; /* of residues: the batches add and the record table takes away */
    uint64_t ids;    /* the index adds and the headers take away */
    swdb_sum content;
} tally;

typedef struct {
    _Alignas(64) tally sums; /* a cache line apart from the next worker's */
    sw_buffer space;
    swdb_block block;
} worker;

typedef struct {
    const sw_db *db;
    const sw_observer *observer;
    size_t id_jobs, record_jobs;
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

static uint64_t id_term(swdb_id_entry entry)
{
    return mix(entry.position, entry.hash);
}

static sw_status reserve_aligned(sw_buffer *buffer, size_t size, void **space, sw_error *err)
{
    SW_TRY(sw_buffer_reserve(buffer, size + SW_FAST_READ_ALIGNMENT, err));
    *space = buffer->data + -(uintptr_t)buffer->data % SW_FAST_READ_ALIGNMENT;
    return SW_OK;
}

static sw_status check_zeros(const sw_db *db, uint64_t offset, uint64_t end, sw_error *err)
{
    static const uint8_t zeros[SWDB_PAGE];
    uint8_t bytes[sizeof zeros];
    for (; offset < end; offset += sizeof bytes) {
        const size_t size = (size_t)SW_MIN(sizeof bytes, end - offset);
        SW_TRY(sw_read_at(db->file, bytes, size, offset, err));
        if (memcmp(bytes, zeros, size) != 0)
            return swdb_damaged(db, err, "the padding from byte %" PRIu64 " is not zero", offset);
    }
    return SW_OK;
}

static sw_status check_later_section(const sw_db *db, const swdb_section *section, sw_error *err)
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

static sw_status check_between_sections(const sw_db *db, sw_error *err)
{
    uint64_t end = sizeof db->header;
    for (uint32_t i = 0; i < db->header.section_count; i++) {
        const swdb_section *section = &db->header.sections[i];
        SW_TRY(check_zeros(db, end, section->offset, err));
        if (swdb_kind_of(section) == SWDB_KNOWN_SECTIONS)
            SW_TRY(check_later_section(db, section, err));
        end = swdb_end(section);
    }
    return SW_OK;
}

static sw_status check_id_pages(const sw_db *db, uint64_t first, worker *self, sw_error *err)
{
    const uint64_t end = SW_MIN(first + PAGES_PER_JOB, swdb_id_pages(db->header.sequences));
    swdb_id_page page;
    size_t count = 0;
    if (first > 0)
        SW_TRY(swdb_read_id_page(db, first - 1, &page, &count, err));
    for (uint64_t number = first; number < end; number++) {
        const swdb_id_entry last = count ? page.entries[count - 1] : (swdb_id_entry){0};
        SW_TRY(swdb_read_id_page(db, number, &page, &count, err));
        if (number > 0 && !swdb_id_precedes(last, page.entries[0]))
            return swdb_damaged(db, err, "page %" PRIu64 " of the id index is out of order",
                                number);
        for (size_t i = 0; i < count; i++)
            self->sums.ids += id_term(page.entries[i]);
    }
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
        self->sums.ids -=
            id_term((swdb_id_entry){swdb_hash(record.header, record.id_length), position});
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
    SW_TRY(check_zeros(db, before->file_offset + before->size, info->file_offset, err));
    uint64_t last;
    SW_TRY(sw_read_at(db->file, &last, sizeof last,
                      before->file_offset + (before->count - 1) * sizeof last, err));
    if (before->shortest == info->longest && last >= batch->positions[0])
        return swdb_damaged(db, err, "batch %zu is out of order", index);
    return SW_OK;
}

static sw_status check_batch(const sw_db *db, size_t index, worker *self, sw_error *err)
{
    const sw_batch_info *info = &db->summary.batches[index];
    void *space;
    SW_TRY(reserve_aligned(&self->space, info->size, &space, err));
    sw_batch batch;
    SW_TRY(sw_db_read_batch(db, index, space, &batch, err));
    for (uint32_t i = 0; i < batch.count; i++) {
        const uint32_t offset = batch.offsets[i], length = batch.lengths[i];
        self->sums.places += place_term(batch.positions[i], info->file_offset + offset, length,
                                        swdb_hash(batch.bytes + offset, length));
    }
    return index > 0 ? check_batch_follows(db, index, &batch, err) : SW_OK;
}

static sw_status run_job(void *context, size_t job, unsigned number, sw_error *err)
{
    verifier *shared = context;
    const sw_db *db = shared->db;
    worker *self = &shared->workers[number];
    uint64_t bytes;
    if (job < shared->id_jobs) {
        SW_TRY(check_id_pages(db, (uint64_t)job * PAGES_PER_JOB, self, err));
        bytes = db->sections[SWDB_IDS]->size / shared->id_jobs;
    } else if (job - shared->id_jobs < shared->record_jobs) {
        SW_TRY(check_records(db, (uint64_t)(job - shared->id_jobs) * ROWS_PER_JOB, self, err));
        bytes = (db->sections[SWDB_RECORDS]->size + db->sections[SWDB_HEADERS]->size) /
                shared->record_jobs;
    } else {
        const size_t index = job - shared->id_jobs - shared->record_jobs;
        SW_TRY(check_batch(db, index, self, err));
        bytes = db->summary.batches[index].size;
    }
    bytes += atomic_fetch_add(&shared->bytes_done, bytes);
    sw_progress(shared->observer, "B", (double)bytes, (double)db->header.file_size);
    return SW_OK;
}

static sw_status check_tally(const sw_db *db, const tally *sums, sw_error *err)
{
    if (sums->places != 0)
        return swdb_damaged(db, err, "the record table does not agree with the batches");
    if (sums->ids != 0)
        return swdb_damaged(db, err, "the id index does not agree with the headers");
    if (memcmp(&sums->content, &db->header.content_hash, sizeof sums->content) != 0)
        return swdb_damaged(db, err, "the content hash does not agree with the records");
    return SW_OK;
}

sw_status sw_db_verify(const sw_db *db, unsigned threads, const sw_observer *observer,
                       sw_error *err)
{
    SW_TRY(check_between_sections(db, err));
    const uint64_t sequences = db->header.sequences;
    verifier shared = {
        .db = db,
        .observer = observer,
        .id_jobs = (size_t)((swdb_id_pages(sequences) + PAGES_PER_JOB - 1) / PAGES_PER_JOB),
        .record_jobs = (size_t)((sequences + ROWS_PER_JOB - 1) / ROWS_PER_JOB),
    };
    threads = SW_MAX(threads, 1);
    shared.workers = aligned_alloc(_Alignof(worker), threads * sizeof(worker));
    if (!shared.workers)
        return sw_out_of_memory(err);
    memset(shared.workers, 0, threads * sizeof(worker));
    const size_t jobs = shared.id_jobs + shared.record_jobs + db->summary.batch_count;
    const sw_status status = sw_parallel_for(threads, jobs, run_job, &shared, err);
    tally sums = {0};
    for (worker *each = shared.workers; each < shared.workers + threads; each++) {
        sums.places += each->sums.places;
        sums.ids += each->sums.ids;
        swdb_sum_add(&sums.content, each->sums.content);
        sw_buffer_free(&each->space);
        swdb_block_free(&each->block);
    }
    free(shared.workers);
    return status == SW_OK ? check_tally(db, &sums, err) : status;
}
