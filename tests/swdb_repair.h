/* Makes the checksums of a database right again, whatever has been done to its tables, so that the
 * checks behind them are reached. The content hash and the checksums of records stay as
 * they are. */
#pragma once

#include <string.h>

#include "format/swdb/reader.h"

typedef struct {
    uint8_t *bytes;
    swdb_section whole;
    swdb_header header;
} repairer;

static inline void reseal(const repairer *file, uint8_t *part, size_t size)
{
    const uint64_t seal = swdb_seal(&file->header, part, size);
    memcpy(part, &seal, sizeof seal);
}

static inline void repair_pairs(const repairer *file, uint8_t *bytes, size_t size)
{
    for (size_t at = 0; at + sizeof(uint64_t) <= size; at += SWDB_PAGE)
        reseal(file, bytes + at, SW_MIN(size - at, SWDB_PAGE));
}

static inline void repair_tree(const repairer *file, uint8_t *bytes, size_t size)
{
    (void)file;
    swdb_tree_page page;
    for (size_t at = 0; size - at >= sizeof page; at += sizeof page) {
        memcpy(&page, bytes + at, sizeof page);
        page.checksum = swdb_tree_seal(&page);
        memcpy(bytes + at, &page, sizeof page);
    }
}

static inline void repair_blocks(const repairer *file, uint8_t *bytes, size_t size)
{
    swdb_block_head head;
    for (size_t at = 0; size - at >= sizeof head; at += sizeof head + head.stored_size) {
        memcpy(&head, bytes + at, sizeof head);
        if (head.stored_size > size - at - sizeof head)
            break;
        reseal(file, bytes + at, sizeof head + head.stored_size);
    }
}

static inline void repair_records(const repairer *file, uint8_t *bytes, size_t size)
{
    swdb_record_row row;
    for (size_t i = 0; i < size / sizeof row; i++) {
        memcpy(&row, bytes + i * sizeof row, sizeof row);
        row.check = swdb_row_check(&file->header, &row, i);
        memcpy(bytes + i * sizeof row, &row, sizeof row);
    }
}

static inline void repair_batch_table(const repairer *file, uint8_t *bytes, size_t size)
{
    swdb_batch_row row;
    for (size_t at = 0; size - at >= sizeof row; at += sizeof row) {
        memcpy(&row, bytes + at, sizeof row);
        if (swdb_lies_in(&file->whole, row.offset, row.size))
            row.checksum = swdb_hash(file->bytes + row.offset, row.size);
        memcpy(bytes + at, &row, sizeof row);
    }
}

static inline void repair_checksums(uint8_t *bytes, size_t size)
{
    static void (*const repairs[SWDB_KNOWN_SECTIONS + 1])(const repairer *, uint8_t *, size_t) = {
        [SWDB_IDS] = repair_pairs,
        [SWDB_ACCESSIONS] = repair_pairs,
        [SWDB_TAXA] = repair_pairs,
        [SWDB_TREE] = repair_tree,
        [SWDB_HEADERS] = repair_blocks,
        [SWDB_RECORDS] = repair_records,
        [SWDB_BATCH_TABLE] = repair_batch_table,
    };
    repairer file = {.bytes = bytes, .whole.size = size};
    if (size < sizeof file.header)
        return;
    memcpy(&file.header, bytes, sizeof file.header);
    for (uint32_t i = 0; i < SW_MIN(file.header.section_count, SWDB_MOST_SECTIONS); i++) {
        swdb_section *section = &file.header.sections[i];
        const swdb_section_kind kind = swdb_kind_of(section);
        if (!swdb_lies_in(&file.whole, section->offset, section->size))
            continue;
        if (repairs[kind])
            repairs[kind](&file, bytes + section->offset, (size_t)section->size);
        if (swdb_is_checked_whole(kind))
            section->checksum = swdb_hash(bytes + section->offset, (size_t)section->size);
    }
    file.header.checksum = swdb_header_checksum(&file.header);
    memcpy(bytes, &file.header, sizeof file.header);
}
