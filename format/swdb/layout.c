#include "format/swdb/layout.h"

#include <string.h>
#include <xxhash.h>

/* Some builds of libxxhash for x86 have this, which chooses the widest vectors at run time. */
__attribute__((weak)) XXH64_hash_t XXH3_64bits_dispatch(const void *bytes, size_t size);

const char swdb_section_names[SWDB_KNOWN_SECTIONS][24] = {
    [SWDB_TITLE] = "title",     [SWDB_IDS] = "id-index",    [SWDB_HEADERS] = "headers",
    [SWDB_RECORDS] = "records", [SWDB_BATCHES] = "batches", [SWDB_BATCH_TABLE] = "batch-table",
};

bool swdb_is_checked_whole(swdb_section_kind kind)
{
    return kind == SWDB_TITLE || kind >= SWDB_BATCH_TABLE;
}

uint64_t swdb_hash(const void *bytes, size_t size)
{
    return XXH3_64bits_dispatch ? XXH3_64bits_dispatch(bytes, size) : XXH3_64bits(bytes, size);
}

uint64_t swdb_header_checksum(const swdb_header *header)
{
    return swdb_hash(header, offsetof(swdb_header, checksum));
}

uint64_t swdb_seal(const swdb_header *header, const void *part, size_t size)
{
    const size_t skipped = sizeof(uint64_t);
    return swdb_hash((const uint8_t *)part + skipped, size - skipped) ^ header->content_hash.low;
}

uint32_t swdb_row_check(const swdb_header *header, const swdb_record_row *row, uint64_t position)
{
    return (uint32_t)XXH3_64bits_withSeed(row, offsetof(swdb_record_row, check),
                                          header->content_hash.low + position);
}

void swdb_sum_add(swdb_sum *sum, swdb_sum term)
{
    sum->low += term.low;
    sum->high += term.high + (sum->low < term.low);
}

swdb_sum swdb_content_term(uint64_t position, uint64_t header_checksum, uint64_t residues_checksum)
{
    const uint64_t words[] = {position, header_checksum, residues_checksum};
    const XXH128_hash_t term = XXH3_128bits(words, sizeof words);
    return (swdb_sum){.low = term.low64, .high = term.high64};
}

uint32_t swdb_id_length(const char *header, uint32_t length)
{
    const char *space = memchr(header, ' ', length);
    const uint32_t word = space ? (uint32_t)(space - header) : length;
    const char *tab = memchr(header, '\t', word);
    return tab ? (uint32_t)(tab - header) : word;
}

uint64_t swdb_id_pages(uint64_t sequences)
{
    return (sequences + SWDB_IDS_PER_PAGE - 1) / SWDB_IDS_PER_PAGE;
}

uint64_t swdb_ids_size(uint64_t sequences)
{
    return swdb_id_pages(sequences) * swdb_id_page_size(0) + sequences * sizeof(swdb_id_entry);
}
