/* Opens a database: reads and checks its first page, its directory and its batch table. */
#include <inttypes.h>
#include <stdlib.h>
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

static sw_status read_first_page(sw_db *db, uint64_t file_size, sw_error *err)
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
    if (header->version < 1 || header->version > SWDB_VERSION)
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

/* Fill in db->header and db->sections. */
static sw_status read_file_header(sw_db *db, sw_error *err)
{
    struct stat about;
    if (fstat(db->file.fd, &about) != 0)
        return sw_fail_errno(err, db->name, "read");
    const uint64_t size = (uint64_t)about.st_size;
    SW_TRY(read_first_page(db, size, err));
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

void swdb_describe_damage(const sw_db *db, sw_error *err)
{
    sw_error_set(err, "%s: damaged database: %s; rebuild it or copy it again", db->name,
                 err->text ? err->text : "a check failed");
}

/* A NUL follows the content. */
static sw_status read_section(const sw_db *db, swdb_section_kind kind, sw_buffer *to, sw_error *err)
{
    const swdb_section *section = db->sections[kind];
    SW_TRY(sw_buffer_reserve(to, (size_t)section->size + 1, err));
    to->size = (size_t)section->size;
    to->data[to->size] = 0;
    SW_TRY(sw_read_at(db->file, to->data, to->size, section->offset, err));
    if (swdb_hash(to->data, to->size) != section->checksum)
        return swdb_damaged(db, err, "the section '%s' fails its checksum", section->name);
    return SW_OK;
}

static bool packing_is_possible(const sw_db *db, const swdb_batch_row *row)
{
    if (db->header.version == 1)
        return row->width == 0 && row->runs == 0;
    return row->width == SW_BASE_WIDTH ? db->header.alphabet == SWDB_NUCLEOTIDE
                                       : row->width == SW_LETTER_WIDTH && row->runs == 0;
}

/* Fill in *info, if the row is possible. */
static bool take_row(const sw_db *db, const swdb_batch_row *row, sw_batch_info *info)
{
    const uint32_t width = row->width ? row->width : SW_BYTE_WIDTH;
    const uint64_t count = row->count, tables = count * SW_BATCH_TABLE_BYTES;
    const uint64_t beside = tables + row->runs * sizeof(sw_base_run);
    if (!packing_is_possible(db, row) || beside > row->size)
        return false;
    const uint64_t packed = row->size - beside, padded = sw_unpacked_size(packed, width);
    const uint64_t padding = count * (sw_unpacked_size(sw_packed_size(1, width), width) - 1);
    *info = (sw_batch_info){row->offset,  row->checksum, (uint32_t)(tables + padded),
                            row->count,   row->residues, row->shortest,
                            row->longest, row->size,     width,
                            row->runs};
    return count >= 1 && row->shortest >= 1 && row->shortest <= row->longest &&
           row->residues >= count * row->shortest && row->residues <= count * row->longest &&
           packed == sw_packed_size(padded, width) && padded >= row->residues &&
           padded <= row->residues + padding && row->size <= tables + padded &&
           (tables + row->residues <= db->header.batch_size || count == 1) &&
           swdb_lies_in(db->sections[SWDB_BATCHES], row->offset, row->size);
}

static sw_status take_batch_table(sw_db *db, const swdb_batch_row *rows, size_t count,
                                  sw_error *err)
{
    uint64_t end = db->sections[SWDB_BATCHES]->offset, sequences = 0, residues = 0;
    uint32_t shortest =
        db->header.alphabet == SWDB_NUCLEOTIDE ? SW_MAX_NUCLEOTIDE_LENGTH : SW_MAX_SEQUENCE_LENGTH;
    for (size_t i = 0; i < count; i++) {
        const swdb_batch_row *row = &rows[i];
        sw_batch_info info;
        if (!take_row(db, row, &info) || row->offset != swdb_align(end, SWDB_PAGE) ||
            row->longest > shortest)
            return swdb_damaged(db, err, "row %zu of the batch table is impossible", i);
        SW_TRY(sw_array_push(&db->batches, err, info));
        end = row->offset + row->size;
        shortest = row->shortest;
        sequences += row->count;
        residues += row->residues;
    }
    const swdb_header *header = &db->header;
    const swdb_section *section = db->sections[SWDB_BATCHES];
    if (rows[0].offset != section->offset || end != swdb_end(section) ||
        sequences != header->sequences || residues != header->residues ||
        shortest != header->min_length || rows[0].longest != header->max_length)
        return swdb_damaged(db, err, "the batch table does not agree with the file header");
    return SW_OK;
}

static void summarize_optional(sw_db *db)
{
    sw_db_summary *summary = &db->summary;
    summary->optional_sections = db->optional_sections;
    for (uint32_t i = 0; i < db->header.section_count; i++)
        if (swdb_is_optional(swdb_kind_of(&db->header.sections[i])))
            db->optional_sections[summary->optional_count++] = db->header.sections[i].name;
    summary->has_taxa = db->sections[SWDB_TAXA] != NULL;
    summary->taxon_links = summary->has_taxa ? swdb_pair_count(db->sections[SWDB_TAXA]->size) : 0;
}

static void summarize(sw_db *db)
{
    const swdb_header *header = &db->header;
    db->summary = (sw_db_summary){
        .format_version = header->version,
        .alphabet = header->alphabet == SWDB_NUCLEOTIDE ? "nucleotide" : "protein",
        .nucleotides = header->alphabet == SWDB_NUCLEOTIDE,
        .title = (const char *)db->title.data,
        .file_size = header->file_size,
        .sequences = header->sequences,
        .residues = header->residues,
        .min_length = header->min_length,
        .max_length = header->max_length,
        .extras_hash = swdb_extras_hash(header),
        .batch_size = header->batch_size,
        .batch_count = db->batches.count,
        .batches = db->batches.items,
    };
    memcpy(db->summary.content_hash, &header->content_hash, sizeof header->content_hash);
}

static sw_status load(sw_db *db, sw_error *err)
{
    db->file.name = db->name = strdup(db->file.name);
    if (!db->name)
        return sw_out_of_memory(err);
    SW_TRY(read_file_header(db, err));
    SW_TRY(read_section(db, SWDB_TITLE, &db->title, err));
    if (strlen((const char *)db->title.data) != db->title.size)
        return swdb_damaged(db, err, "the title holds a NUL");
    sw_buffer table = {0};
    sw_status status = read_section(db, SWDB_BATCH_TABLE, &table, err);
    if (status == SW_OK)
        status = take_batch_table(db, (const swdb_batch_row *)table.data,
                                  table.size / sizeof(swdb_batch_row), err);
    sw_buffer_free(&table);
    summarize(db);
    summarize_optional(db);
    SW_TRY(status);
    SW_TRY(swdb_open_ranges(db, err));
    return swdb_open_taxonomy(db, err);
}

sw_status swdb_open_file(sw_file file, sw_db **out, sw_error *err)
{
    *out = NULL;
    sw_db *db = calloc(1, sizeof *db);
    if (!db) {
        sw_close_quietly(file.fd);
        return sw_out_of_memory(err);
    }
    db->file = file;
    const sw_status status = load(db, err);
    if (status == SW_OK)
        *out = db;
    else
        sw_db_close(db);
    return status;
}

/* What is no database is copied only far enough to be refused, since it may be endless. */
static sw_status copy_stream(sw_file from, sw_file to, sw_error *err)
{
    uint8_t bytes[16 * SWDB_PAGE], start[SW_DB_MAGIC_SIZE];
    uint64_t size = 0;
    for (size_t got = 1; got > 0; size += got) {
        if (size >= sizeof start && !sw_resembles_database(start, sizeof start))
            break;
        const ssize_t count = sw_read_waiting(from.fd, bytes, sizeof bytes);
        if (count < 0)
            return sw_fail_errno(err, from.name, "read");
        got = (size_t)count;
        if (size < sizeof start)
            memcpy(start + size, bytes, SW_MIN(got, sizeof start - size));
        SW_TRY(sw_write_at(to, bytes, got, size, err));
    }
    return SW_OK;
}

static sw_status make_seekable(sw_file *file, sw_error *err)
{
    struct stat about;
    if (fstat(file->fd, &about) == 0 && S_ISREG(about.st_mode))
        return SW_OK;
    const sw_file stream = *file;
    const char *directory = sw_temporary_directory();
    sw_status status = sw_scratch_open(directory, &file->fd, err);
    if (status == SW_OK)
        status = copy_stream(stream, (sw_file){file->fd, directory}, err);
    sw_close_quietly(stream.fd);
    if (status != SW_OK)
        sw_close_quietly(file->fd);
    return status;
}

sw_status swdb_open(const char *path, sw_db **out, sw_error *err)
{
    *out = NULL;

    sw_file file;
    SW_TRY(sw_open_input(path, &file, err));
    SW_TRY(make_seekable(&file, err));
    return swdb_open_file(file, out, err);
}

void sw_db_close(sw_db *db)
{
    if (!db)
        return;
    sw_close_quietly(db->file.fd);
    swdb_close_taxonomy(db);
    sw_buffer_free(&db->title);
    sw_array_free(&db->batches);
    sw_array_free(&db->first_ranges);
    free(db->name);
    free(db);
}

const char *sw_db_name(const sw_db *db)
{
    return db->name;
}

const sw_db_summary *sw_db_describe(const sw_db *db)
{
    return &db->summary;
}
