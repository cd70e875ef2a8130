/* The first page of a database: what the file is, and where its sections lie. */
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "format/swdb/reader.h"

/* Printable ASCII, at least one character, then only NULs, at least one. */
static bool is_name(const char *field, size_t size)
{
    size_t at = 0;
    while (at < size - 1 && field[at] > ' ' && field[at] <= '~')
        at++;
    bool valid = at > 0;
    for (; at < size; at++)
        valid &= field[at] == '\0';
    return valid;
}

static sw_status read_page(sw_db *db, uint64_t file_size, sw_error *err)
{
    swdb_header *header = &db->header;
    const size_t size = (size_t)SW_MIN(file_size, sizeof *header);
    SW_TRY(sw_read_at(db->file, header, size, 0, err));
    if (!sw_resembles_database(header, size))
        return sw_fail(err, SW_EINPUT, "%s: is %snot a database; make one from FASTA with sw-mkdb",
                       db->name, size ? "" : "empty, ");
    if (size < sizeof *header)
        return swdb_damaged(db, err, "the file is cut short, at %zu bytes", size);
    if (memcmp(header->magic, SW_DB_MAGIC, SW_DB_MAGIC_SIZE) != 0 ||
        header->checksum != swdb_header_checksum(header))
        return swdb_damaged(db, err, "the file header fails its checksum");
    return SW_OK;
}

static sw_status check_support(const sw_db *db, sw_error *err)
{
    const swdb_header *header = &db->header;
    if (header->version != SWDB_VERSION)
        sw_error_set(err, "format version %" PRIu32, header->version);
    else if (header->required_features) {
        const int bit = __builtin_ctz(header->required_features);
        const char *name = header->feature_names[bit];
        sw_error_set(err, "the feature '%s' (bit %d)",
                     is_name(name, sizeof header->feature_names[bit]) ? name : "unnamed", bit);
    } else if (header->alphabet != SWDB_PROTEIN && header->alphabet != SWDB_NUCLEOTIDE)
        sw_error_set(err, "alphabet number %" PRIu32, header->alphabet);
    else
        return SW_OK;
    return sw_fail(err, SW_ENEWER,
                   "%s: the database needs %s, which this version does not support; use a newer "
                   "version, or rebuild the database with this one",
                   db->name, sw_error_text(err));
}

static sw_status read_directory(sw_db *db, sw_error *err)
{
    const swdb_header *header = &db->header;
    if (header->section_count > SWDB_MOST_SECTIONS)
        return swdb_damaged(db, err, "the directory lists too many sections");
    swdb_section rest = {.offset = sizeof *header, .size = header->file_size - sizeof *header};
    for (uint32_t i = 0; i < header->section_count; i++) {
        const swdb_section *section = &header->sections[i];
        const swdb_section_kind kind = swdb_kind_of(section);
        const bool known = kind < SWDB_KNOWN_SECTIONS;
        if (!is_name(section->name, sizeof section->name) || (known && db->sections[kind]) ||
            !swdb_lies_in(&rest, section->offset, section->size) ||
            (section->checksum && !swdb_is_checked_whole(kind)))
            return swdb_damaged(db, err, "entry %" PRIu32 " of the directory is impossible", i);
        if (known)
            db->sections[kind] = section;
        rest.offset = swdb_end(section);
        rest.size = header->file_size - rest.offset;
    }
    for (swdb_section_kind kind = 0; kind < SWDB_KNOWN_SECTIONS; kind++)
        if (!db->sections[kind] && !swdb_is_optional(kind))
            return swdb_damaged(db, err, "the section '%s' is missing", swdb_section_names[kind]);
    return rest.size ? swdb_damaged(db, err, "bytes follow the last section") : SW_OK;
}

static bool holds_pairs(const swdb_section *section)
{
    const uint64_t rest = section ? section->size % SWDB_PAGE : 0;
    return rest == 0 || (rest >= swdb_pairs_size(1) && rest % sizeof(swdb_pair) == 0);
}

static bool optional_sizes_agree(const sw_db *db)
{
    const swdb_section *tree = db->sections[SWDB_TREE];
    return holds_pairs(db->sections[SWDB_ACCESSIONS]) && holds_pairs(db->sections[SWDB_TAXA]) &&
           (!tree || (tree->size > 0 && tree->size % SWDB_PAGE == 0));
}

static bool sizes_agree(const sw_db *db)
{
    const swdb_header *header = &db->header;
    const uint64_t table_size = db->sections[SWDB_BATCH_TABLE]->size;
    const uint64_t batches = table_size / sizeof(swdb_batch_row);
    return header->sequences >= 1 && header->sequences <= SW_MAX_RECORDS &&
           header->batch_size >= 1 && header->batch_size <= SW_MAX_BATCH_SIZE &&
           db->sections[SWDB_TITLE]->size <= SW_MAX_TITLE_LENGTH &&
           db->sections[SWDB_IDS]->size == swdb_pairs_size(header->sequences) &&
           db->sections[SWDB_RECORDS]->size == header->sequences * sizeof(swdb_record_row) &&
           table_size % sizeof(swdb_batch_row) == 0 && batches >= 1 &&
           batches - 1 <= db->sections[SWDB_BATCHES]->size / SWDB_PAGE;
}

sw_status swdb_read_header(sw_db *db, sw_error *err)
{
    struct stat about;
    if (fstat(db->file.fd, &about) != 0)
        return sw_fail_errno(err, db->name, "read");
    const uint64_t size = (uint64_t)about.st_size;
    SW_TRY(read_page(db, size, err));
    SW_TRY(check_support(db, err));
    const uint64_t wanted = db->header.file_size;
    if (size != wanted)
        return swdb_damaged(db, err, "the file is %s, with %" PRIu64 " bytes instead of %" PRIu64,
                            size < wanted ? "cut short" : "too long", size, wanted);
    SW_TRY(read_directory(db, err));
    if (!sizes_agree(db) || !optional_sizes_agree(db))
        return swdb_damaged(db, err, "the totals in the file header do not fit its sections");
    return SW_OK;
}
