#include <inttypes.h>
#include <string.h>

#include "format/swdb/reader.h"

/* Enough for most blocks, so that one read fetches both the head and the text. */
enum { LEAST_READ = 4096 };

static sw_status bad_block(const sw_db *db, uint64_t offset, const char *fault, sw_error *err)
{
    return swdb_damaged(db, err, "the block of headers at byte %" PRIu64 " %s", offset, fault);
}

/* Point *bytes at a part of the section, reading it unless the last read already took it in. */
static sw_status view(const sw_db *db, swdb_block *block, uint64_t offset, size_t size,
                      const uint8_t **bytes, sw_error *err)
{
    const swdb_section *section = db->sections[SWDB_HEADERS];
    if (!swdb_lies_in(section, offset, size))
        return bad_block(db, offset, "lies outside its section", err);
    const swdb_section held = {.offset = block->stored_offset, .size = block->stored.size};
    if (!swdb_lies_in(&held, offset, size)) {
        size = (size_t)SW_MIN(SW_MAX(size, LEAST_READ), swdb_end(section) - offset);
        block->stored.size = 0;
        SW_TRY(sw_buffer_reserve(&block->stored, size, err));
        SW_TRY(sw_read_at(db->file, block->stored.data, size, offset, err));
        block->stored.size = size;
        block->stored_offset = offset;
    }
    *bytes = block->stored.data + (offset - block->stored_offset);
    return SW_OK;
}

static sw_status fetch(const sw_db *db, swdb_block *block, uint64_t offset, swdb_block_head *head,
                       const uint8_t **frame, sw_error *err)
{
    const uint8_t *bytes;
    SW_TRY(view(db, block, offset, sizeof *head, &bytes, err));
    memcpy(head, bytes, sizeof *head);
    if (head->stored_size > SWDB_MOST_BLOCK_SIZE)
        return bad_block(db, offset, "has an impossible size", err);
    const size_t size = sizeof *head + head->stored_size;
    SW_TRY(view(db, block, offset, size, &bytes, err));
    if (memcmp(head, bytes, sizeof *head) != 0 ||
        swdb_seal(&db->header, bytes, size) != head->checksum)
        return bad_block(db, offset, "fails its checksum", err);
    *frame = bytes + sizeof *head;
    return SW_OK;
}

static bool head_is_possible(const swdb_block_head *head, uint64_t sequences)
{
    return head->text_size <= SWDB_MOST_BLOCK_SIZE && head->count >= 1 &&
           head->count <= head->text_size / 2 && head->first_position < sequences &&
           head->count <= sequences - head->first_position && head->reserved == 0;
}

static bool decompress(swdb_block *block, const swdb_block_head *head, const uint8_t *frame)
{
    const uint32_t magic = ZSTD_MAGICNUMBER; /* some builds of the library also take old formats */
    return head->stored_size >= sizeof magic && memcmp(frame, &magic, sizeof magic) == 0 &&
           ZSTD_findFrameCompressedSize(frame, head->stored_size) == head->stored_size &&
           ZSTD_decompressDCtx(block->zstd, block->text.data, head->text_size, frame,
                               head->stored_size) == head->text_size;
}

static bool find_lines(swdb_block *block, const swdb_block_head *head)
{
    const uint8_t *text = block->text.data;
    uint32_t *starts = (uint32_t *)block->starts.data, at = 0;
    for (uint32_t i = 0; i < head->count; i++) {
        const uint8_t *end = memchr(text + at, '\n', head->text_size - at);
        if (!end || end == text + at || end - (text + at) > SW_MAX_HEADER_LENGTH ||
            text[at] == ' ' || text[at] == '\t')
            return false;
        starts[i] = at;
        at = (uint32_t)(end - text) + 1;
    }
    starts[head->count] = at;
    return at == head->text_size;
}

static sw_status load(const sw_db *db, swdb_block *block, uint64_t offset, sw_error *err)
{
    block->offset = 0;
    swdb_block_head head;
    const uint8_t *frame = NULL;
    SW_TRY(fetch(db, block, offset, &head, &frame, err));
    if (!head_is_possible(&head, db->header.sequences))
        return bad_block(db, offset, "has impossible counts", err);
    SW_TRY(sw_buffer_reserve(&block->text, head.text_size, err));
    SW_TRY(sw_buffer_reserve(&block->starts, (head.count + 1) * sizeof(uint32_t), err));
    if (!block->zstd)
        block->zstd = ZSTD_createDCtx();
    if (!block->zstd)
        return sw_out_of_memory(err);
    if (!decompress(block, &head, frame))
        return bad_block(db, offset, "does not decompress", err);
    if (!find_lines(block, &head))
        return bad_block(db, offset, "holds malformed text", err);
    block->offset = offset;
    block->end = offset + sizeof head + head.stored_size;
    block->first_position = head.first_position;
    block->end_position = head.first_position + head.count;
    return SW_OK;
}

sw_status swdb_read_block(const sw_db *db, swdb_block *block, uint64_t offset, uint64_t position,
                          sw_record *record, sw_error *err)
{
    if (!block->offset || block->offset != offset)
        SW_TRY(load(db, block, offset, err));
    if (position < block->first_position || position >= block->end_position)
        return bad_block(db, offset, "does not agree with the record table", err);
    const uint32_t *start = (uint32_t *)block->starts.data + (position - block->first_position);
    record->header = (const char *)block->text.data + start[0];
    record->header_length = start[1] - start[0] - 1;
    record->id_length = sw_header_id_length(record->header, record->header_length);
    return SW_OK;
}

void swdb_block_free(swdb_block *block)
{
    sw_buffer_free(&block->stored);
    sw_buffer_free(&block->text);
    sw_buffer_free(&block->starts);
    ZSTD_freeDCtx(block->zstd);
}
