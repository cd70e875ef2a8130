/* The rules of swdb(5) that readers and writers share: names, checksums, sizes and index keys. */
#include "format/swdb/layout.h"

#include <string.h>
#include <xxhash.h>

#include "format/seq/record.h"

/* Some builds of libxxhash for x86 have this, which chooses the widest vectors at run time. */
__attribute__((weak)) XXH64_hash_t XXH3_64bits_dispatch(const void *bytes, size_t size);

const char swdb_section_names[SWDB_KNOWN_SECTIONS][24] = {
    [SWDB_TITLE] = "title",
    [SWDB_IDS] = "id-index",
    [SWDB_HEADERS] = "headers",
    [SWDB_RECORDS] = "records",
    [SWDB_BATCHES] = "batches",
    [SWDB_BATCH_TABLE] = "batch-table",
    [SWDB_RANGE_CHECKSUMS] = "stretches",
    [SWDB_ACCESSIONS] = "accession-index",
    [SWDB_TAXA] = "record-taxa",
    [SWDB_TREE] = "taxon-tree",
};

bool swdb_is_checked_whole(swdb_section_kind kind)
{
    return kind == SWDB_TITLE || kind == SWDB_BATCH_TABLE || swdb_is_optional(kind);
}

bool swdb_is_optional(swdb_section_kind kind)
{
    return kind == SWDB_ACCESSIONS || kind == SWDB_RANGE_CHECKSUMS || kind > SWDB_BATCH_TABLE;
}

swdb_section_kind swdb_kind_of(const swdb_section *section)
{
    swdb_section_kind kind = 0;
    while (kind < SWDB_KNOWN_SECTIONS &&
           memcmp(section->name, swdb_section_names[kind], sizeof section->name) != 0)
        kind++;
    return kind;
}

bool swdb_is_extra(const swdb_section *section)
{
    return swdb_kind_of(section) > SWDB_BATCH_TABLE;
}

/* Neither the order of the sections nor their place counts. */
uint64_t swdb_extras_hash(const swdb_header *header)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < header->section_count; i++) {
        swdb_section section = header->sections[i];
        section.offset = 0;
        if (swdb_is_extra(&section))
            sum += swdb_hash(&section, sizeof section);
    }
    return sum;
}

uint64_t swdb_hash(const void *bytes, size_t size)
{
    if (!XXH3_64bits_dispatch)
        return XXH3_64bits(bytes, size);
    const uint64_t hash = XXH3_64bits_dispatch(bytes, size);
#ifdef __x86_64__
    /* It may leave the upper halves of the vector registers in use. Intel's processors then take
     * hundreds of cycles over each call of exp(), in this thread and in those that it starts. */
    if (__builtin_cpu_supports("avx"))
        __asm__ volatile("vzeroupper");
#endif
    return hash;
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

uint64_t swdb_tree_seal(const swdb_tree_page *page)
{
    return swdb_hash((const uint8_t *)page + sizeof page->checksum,
                     sizeof *page - sizeof page->checksum);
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

uint64_t swdb_pairs_size(uint64_t count)
{
    const uint64_t pages = (count + SWDB_PAIRS_PER_PAGE - 1) / SWDB_PAIRS_PER_PAGE;
    return pages * offsetof(swdb_pair_page, pairs) + count * sizeof(swdb_pair);
}

uint64_t swdb_pair_count(uint64_t size)
{
    return (size - swdb_pages(size) * offsetof(swdb_pair_page, pairs)) / sizeof(swdb_pair);
}

bool sw_resembles_database(const void *start, size_t size)
{
    enum { MOST_WRONG_BYTES = 2 };
    size_t right = 0;
    for (size_t i = 0; i < SW_MIN(size, SW_DB_MAGIC_SIZE); i++)
        right += ((const char *)start)[i] == SW_DB_MAGIC[i];
    return right >= SW_DB_MAGIC_SIZE - MOST_WRONG_BYTES;
}

static int compare_words(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return SW_COMPARE(a, b);
}

void swdb_sort_words(swdb_words *words)
{
    sw_array_sort_unique(words, compare_words);
}

typedef struct {
    swdb_words *keys;
    const char *word;
    uint32_t word_length;
    uint64_t in_id_index;
    uint32_t *features;
} key_list;

static sw_status add_key(void *context, const sw_name *name, sw_error *err)
{
    const key_list *list = context;
    if (name->text == list->word && name->stem == list->word_length)
        return SW_OK;
    if (name->extended && !list->features)
        return SW_OK;
    if (name->extended)
        *list->features |= SWDB_EXTENDED_LABELS;
    const uint64_t key = swdb_hash(name->text, name->stem);
    return key == list->in_id_index ? SW_OK : sw_array_push(list->keys, err, key);
}

sw_status swdb_accession_keys(const char *header, uint32_t length, uint32_t id_length,
                              uint64_t id_key, uint32_t *features, swdb_words *keys, sw_error *err)
{
    keys->count = 0;
    key_list list = {keys, header, id_length, id_key, NULL};
    list.features = features;
    SW_TRY(sw_visit_names(header, length, add_key, &list, err));
    if (keys->count != 2 || keys->items[0] == keys->items[1]) /* UniProt's two need no sort */
        swdb_sort_words(keys);
    return SW_OK;
}
