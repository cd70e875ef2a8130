/* The format, as swdb(5) specifies it. Only little-endian machines are supported, so these
 * structures are the bytes of the file. */
#pragma once

#include "format/base/buffer.h"
#include "format/taxa/taxon.h"

/* The first bytes of every database. */
#define SW_DB_MAGIC "\x89SWDB\r\n\x1a"
enum { SW_DB_MAGIC_SIZE = sizeof SW_DB_MAGIC - 1 };

enum {
    SWDB_VERSION = 2, /* the one that is written */
    SWDB_PROTEIN = 1,
    SWDB_NUCLEOTIDE = 2,
    SWDB_RANGE_SIZE = 1 << 16,
    SWDB_PAGE = 4096,
    SWDB_FEATURES = 32,
    SWDB_MOST_SECTIONS = 64,
    SWDB_PAIRS_PER_PAGE = 255,

    SWDB_MERGED = 0xffff,
    SWDB_MOST_BLOCK_SIZE = 1 << 25,
};

/* Of optional_features. */
enum {
    SWDB_EXTENDED_LABELS = 1, /* the accession index holds the names that sw_name calls extended */
    SWDB_INDEX = 2,           /* the file is the index of a FASTA file, and has its stamp */
};

typedef enum {
    SWDB_TITLE,
    SWDB_IDS,
    SWDB_ACCESSIONS,
    SWDB_HEADERS,
    SWDB_RECORDS,
    SWDB_BATCHES,
    SWDB_RANGE_CHECKSUMS,
    SWDB_BATCH_TABLE,
    SWDB_TAXA,
    SWDB_TREE,
    SWDB_KNOWN_SECTIONS,
} swdb_section_kind;

typedef struct {
    char name[24];
    uint64_t offset, size, checksum;
} swdb_section;

/* A 128-bit sum. */
typedef struct {
    uint64_t low, high;
} swdb_sum;

typedef struct {
    uint64_t size, identity, hash;
    uint8_t reader, rules, mattered, reserved[5];
} swdb_stamp;

typedef struct {
    char magic[SW_DB_MAGIC_SIZE];
    uint32_t version, alphabet, required_features, optional_features;
    uint64_t file_size, sequences, residues;
    uint32_t min_length, max_length, batch_size, section_count;
    swdb_sum content_hash;
    swdb_stamp stamp;
    uint8_t reserved[16];
    char feature_names[SWDB_FEATURES][16];
    swdb_section sections[SWDB_MOST_SECTIONS];
    uint8_t spare[376];
    uint64_t checksum;
} swdb_header;

typedef struct {
    uint64_t offset, checksum;
    uint32_t size, count, residues, shortest, longest;
    uint32_t runs : 24, width : 8; /* both 0 in version 1 */
} swdb_batch_row;

typedef struct {
    uint64_t residues_offset, residues_checksum, block_offset;
    uint32_t length, check;
} swdb_record_row;

/* Stands before the compressed text of a block of headers. */
typedef struct {
    uint64_t checksum, first_position;
    uint32_t count, text_size, stored_size, reserved;
} swdb_block_head;

/* In an index, a hash and a position. In the taxa, a position and a taxon. */
typedef struct {
    uint64_t key, value;
} swdb_pair;

/* The last page is cut after its last pair. */
typedef struct {
    uint64_t checksum, number;
    swdb_pair pairs[SWDB_PAIRS_PER_PAGE];
} swdb_pair_page;

typedef struct {
    uint32_t taxon, parent; /* a root is its own parent; a merged taxon has its successor here */
    uint16_t depth;         /* or SWDB_MERGED */
    uint16_t text_at;       /* from the start of the page: SW_TAXON_TEXTS texts, each with a NUL */
} swdb_node;

/* The texts follow the last node. */
typedef struct {
    uint64_t checksum;
    uint32_t number, count, total; /* `total` counts the nodes of all pages */
    uint32_t reserved[2];
    swdb_node nodes[339];
} swdb_tree_page;

_Static_assert(sizeof(swdb_header) == SWDB_PAGE && sizeof(swdb_pair_page) == SWDB_PAGE &&
                   sizeof(swdb_tree_page) == SWDB_PAGE && sizeof(swdb_node) == 12 &&
                   sizeof(swdb_batch_row) == 40 && sizeof(swdb_record_row) == 32 &&
                   sizeof(swdb_block_head) == 32,
               "the compiler must add no padding");

extern const char swdb_section_names[SWDB_KNOWN_SECTIONS][24];

/* Whether the directory holds a checksum of the whole section. The others are checked in parts. */
bool swdb_is_checked_whole(swdb_section_kind kind);

bool swdb_is_optional(swdb_section_kind kind);

/* SWDB_KNOWN_SECTIONS for a section of some later version. */
swdb_section_kind swdb_kind_of(const swdb_section *section);

/* Whether a section can change a search's result beyond what the records say. */
bool swdb_is_extra(const swdb_section *section);
uint64_t swdb_extras_hash(const swdb_header *header);

uint64_t swdb_hash(const void *bytes, size_t size);
uint64_t swdb_header_checksum(const swdb_header *header);

/* The checksum that a header block or an index page holds in its first 8 bytes. It and a row's
 * check depend on the content hash, so a part of another database never passes for one of this. */
uint64_t swdb_seal(const swdb_header *header, const void *part, size_t size);
uint32_t swdb_row_check(const swdb_header *header, const swdb_record_row *row, uint64_t position);

/* It leaves the content hash out, so that equal trees are equal bytes in any database. */
uint64_t swdb_tree_seal(const swdb_tree_page *page);

void swdb_sum_add(swdb_sum *sum, swdb_sum term);

/* What one record adds to the content hash. */
swdb_sum swdb_content_term(uint64_t position, uint64_t header_checksum, uint64_t residues_checksum);

uint32_t swdb_id_length(const char *header, uint32_t length);

/* The size of a table of pairs, and back. */
uint64_t swdb_pairs_size(uint64_t count);
uint64_t swdb_pair_count(uint64_t size);

static inline uint64_t swdb_pages(uint64_t size)
{
    return (size + SWDB_PAGE - 1) / SWDB_PAGE;
}

static inline uint64_t swdb_align(uint64_t offset, uint64_t unit)
{
    return (offset + unit - 1) / unit * unit;
}

static inline uint64_t swdb_end(const swdb_section *section)
{
    return section->offset + section->size;
}

/* Whether these first bytes are the magic number, or so near it that it must be damaged. */
bool sw_resembles_database(const void *start, size_t size);

typedef SW_ARRAY(uint64_t) swdb_words;
/* Sort them, and drop repeats. */
void swdb_sort_words(swdb_words *words);

/* Replace *keys by those, in any order, under which the accession index lists a record with this
 * header. `id_length` is from swdb_id_length(), and `id_key` is the hash of that much.
 * An extended name adds its bit to *features; if that is NULL, such names are left out. */
SW_MUST_USE sw_status swdb_accession_keys(const char *header, uint32_t length, uint32_t id_length,
                                          uint64_t id_key, uint32_t *features, swdb_words *keys,
                                          sw_error *err);
