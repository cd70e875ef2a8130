/* Reads the records that a database's aliases keep, one volume after another. */
#include <inttypes.h>
#include <string.h>

#include "format/blastdb/parts.h"
#include "format/input/fasta.h"

/* What one member keeps of the open volume, with all of its filters applied. */
typedef struct {
    uint64_t first, end;
    bool is_masked;
    sw_buffer mask;
    uint32_t membership;
} selection;

typedef struct sw_blastdb_cursor {
    const sw_blastdb *db;
    sw_blastdb_options options;
    uint64_t next_oid, empty_records;
    unsigned rules_used;

    /* The open volume has the OIDs from `first_oid` up to `end_oid`. None is open if that is 0. */
    blastdb_volume volume;
    uint64_t first_oid, end_oid;
    uint64_t records_read, residues_read;
    SW_ARRAY(selection) selections;

    blastdb_deflines deflines;
    sw_buffer codes;
    sw_taxon_array taxa;
    sw_blastdb_entry entry;
} reader;

/* The file has the last OID that it covers, and then a bit for each, the first at the top. */
static sw_status apply_mask(reader *self, sw_file file, uint64_t size, sw_buffer *mask,
                            sw_error *err)
{
    uint8_t last[4] = {0};
    SW_TRY(sw_read_at(file, last, SW_MIN(size, sizeof last), 0, err));
    const uint64_t count = blastdb_integer(last) + UINT64_C(1);
    const size_t used = (SW_MIN(count, self->volume.count) + 7) / 8;
    if (size < sizeof last + used)
        return sw_fail(err, SW_EINPUT, "%s: is cut short" BLASTDB_REMEDY, file.name);
    sw_buffer *bits = &self->codes;
    bits->size = 0;
    SW_TRY(sw_buffer_reserve(bits, used, err));
    SW_TRY(sw_read_at(file, bits->data, used, sizeof last, err));
    for (size_t i = 0; i < mask->size; i++)
        mask->data[i] &= i < used ? bits->data[i] : 0;
    return SW_OK;
}

static sw_status apply_filter(reader *self, const blastdb_filter *filter, selection *kept,
                              sw_error *err)
{
    kept->first = SW_MAX(kept->first, filter->first);
    kept->end = SW_MIN(kept->end, filter->end);
    kept->membership |= filter->membership;
    if (!filter->mask)
        return SW_OK;
    if (!kept->is_masked) {
        const size_t size = self->volume.count / 8 + 1;
        SW_TRY(sw_buffer_reserve(&kept->mask, size, err));
        memset(kept->mask.data, UINT8_MAX, size);
        kept->mask.size = size;
        kept->is_masked = true;
    }
    sw_file file;
    uint64_t size;
    sw_status status = blastdb_open_file(filter->mask, &file, &size, err);
    if (status == SW_OK)
        status = apply_mask(self, file, size, &kept->mask, err);
    sw_close_quietly(file.fd);
    return status;
}

static sw_status add_selection(reader *self, const blastdb_member *member, sw_error *err)
{
    SW_TRY(sw_array_push(&self->selections, err, (selection){.end = UINT64_MAX}));
    selection *kept = &self->selections.items[self->selections.count - 1];
    for (const blastdb_filter *filter = member->filter; filter; filter = filter->outer)
        SW_TRY(apply_filter(self, filter, kept, err));
    return SW_OK;
}

/* Leaves no memberships if nothing of the record is wanted. */
static sw_status choose_deflines(reader *self, uint32_t oid, sw_error *err)
{
    self->deflines.memberships.count = 0;
    for (size_t i = 0; i < self->selections.count; i++) {
        const selection *kept = &self->selections.items[i];
        if (self->first_oid + oid >= kept->first && self->first_oid + oid < kept->end &&
            (!kept->is_masked || kept->mask.data[oid / 8] & 0x80 >> oid % 8))
            SW_TRY(sw_array_push(&self->deflines.memberships, err, kept->membership));
    }
    return SW_OK;
}

static sw_status read_header(reader *self, uint32_t oid, sw_error *err)
{
    const char *name = self->volume.files[BLASTDB_HEADERS].name;
    const uint8_t *bytes;
    size_t size;
    SW_TRY(blastdb_volume_header(&self->volume, oid, &bytes, &size, err));
    const sw_status status = blastdb_deflines_decode(&self->deflines, bytes, size, err);
    if (status == SW_EINPUT)
        return sw_fail(err, status, "%s: record %" PRIu64 " is damaged" BLASTDB_REMEDY, name,
                       oid + UINT64_C(1));
    if (status == SW_OK && self->deflines.header.size > SW_MAX_HEADER_LENGTH)
        return sw_fail(err, SW_EINPUT,
                       "%s: the header of record %" PRIu64 " exceeds the limit of %d bytes", name,
                       oid + UINT64_C(1), SW_MAX_HEADER_LENGTH);
    return status;
}

static sw_status gather_taxa(reader *self, sw_error *err)
{
    const sw_taxon_array *listed = &self->deflines.taxa;
    self->taxa.count = 0;
    for (size_t i = 0; i < listed->count; i++)
        if (listed->items[i])
            SW_TRY(sw_array_push(&self->taxa, err, listed->items[i]));
    sw_sort_taxa(&self->taxa);
    return SW_OK;
}

static sw_status read_residues(reader *self, uint32_t oid, sw_record *record, sw_error *err)
{
    const blastdb_volume *volume = &self->volume;
    SW_TRY(blastdb_volume_residues(&self->volume, oid, &self->codes, err));
    size_t length = self->codes.size;
    while (length > 0 && self->codes.data[length - 1] == SW_STOP_CODE)
        length--;
    self->rules_used |= length < self->codes.size ? SW_RULE_KEEP_FINAL_STOP : 0;
    record->residues = self->codes.data;
    record->length = (uint32_t)(self->options.drop_final_stop ? length : self->codes.size);
    self->empty_records += record->length == 0;
    self->residues_read += self->codes.size;
    if (++self->records_read < volume->count || self->residues_read == volume->residues)
        return SW_OK;
    return sw_fail(err, SW_EINPUT,
                   "%s: holds %" PRIu64 " residues, where the index says %" PRIu64 BLASTDB_REMEDY,
                   volume->files[BLASTDB_SEQUENCES].name, self->residues_read, volume->residues);
}

/* A header does not start with a blank. */
static uint32_t header_length(reader *self)
{
    const sw_buffer *header = &self->deflines.header;
    size_t length = header->size;
    while (header->data[length - 1] == ' ' || header->data[length - 1] == '\t')
        length--;
    self->rules_used |= length < header->size ? SW_RULE_LENIENT : 0;
    return (uint32_t)(self->options.drop_final_blanks ? length : header->size);
}

/* Leaves *entry alone if the record is left out. */
static sw_status read_record(reader *self, uint32_t oid, const sw_blastdb_entry **entry,
                             sw_error *err)
{
    const blastdb_deflines *deflines = &self->deflines;
    SW_TRY(choose_deflines(self, oid, err));
    if (deflines->memberships.count == 0)
        return SW_OK;
    SW_TRY(read_header(self, oid, err));
    if (deflines->header.size == 0)
        return SW_OK;
    SW_TRY(gather_taxa(self, err));
    const char *header = (const char *)deflines->header.data;
    const uint32_t length = header_length(self);
    self->entry = (sw_blastdb_entry){
        .record = {header, length, .id_length = sw_header_id_length(header, length)},
        .oid = self->first_oid + oid,
        .taxa = {self->taxa.items, self->taxa.count},
        .parsed = deflines->parsed,
    };
    if (!self->options.headers_only)
        SW_TRY(read_residues(self, oid, &self->entry.record, err));
    if (self->options.headers_only || self->entry.record.length > 0)
        *entry = &self->entry;
    return SW_OK;
}

static void close_volume(reader *self)
{
    if (self->end_oid > 0)
        blastdb_volume_close(&self->volume);
    self->first_oid = self->end_oid = self->records_read = self->residues_read = 0;
    for (; self->selections.count > 0; self->selections.count--)
        sw_buffer_free(&self->selections.items[self->selections.count - 1].mask);
}

/* The volume that has the next OID. */
static sw_status open_volume(reader *self, sw_error *err)
{
    const blastdb_member *member = self->db->members.items;
    const blastdb_member *const end = member + self->db->members.count;
    while (member->first_oid + member->count <= self->next_oid)
        member++;
    close_volume(self);
    self->first_oid = member->first_oid;
    self->end_oid = member->first_oid + member->count;
    blastdb_volume *volume = &self->volume;
    SW_TRY(blastdb_volume_open(volume, member->name,
                               self->db->summary.alphabet == SW_ALPHABET_NUCLEOTIDE, err));
    if (volume->count != member->count || volume->residues != member->residues ||
        strcmp(volume->date, member->date) != 0)
        return sw_fail(err, SW_EINPUT, "%s: was replaced while in use; run again",
                       volume->files[BLASTDB_INDEX].name);
    self->deflines.links_are_taxa = volume->version == 5;
    for (; member < end && member->first_oid == self->first_oid; member++)
        SW_TRY(add_selection(self, member, err));
    return SW_OK;
}

static void warn(const reader *self)
{
    const sw_blastdb *db = self->db;
    if (self->empty_records > 0)
        sw_tell(self->options.observer, SW_WARNING,
                "%s: records with no residues, which are left out: %" PRIu64, db->path,
                self->empty_records);
    if (db->summary.other_totals)
        sw_tell(self->options.observer, SW_WARNING,
                "%s: states totals other than those of its volumes; E-values are for the records "
                "that are there",
                db->summary.other_totals);
}

static sw_status find_next(reader *self, const sw_blastdb_entry **entry, sw_error *err)
{
    for (*entry = NULL; !*entry && self->next_oid < self->db->summary.sequences; self->next_oid++) {
        if (self->next_oid < self->first_oid || self->next_oid >= self->end_oid)
            SW_TRY(open_volume(self, err));
        SW_TRY(read_record(self, (uint32_t)(self->next_oid - self->first_oid), entry, err));
    }
    if (!*entry)
        warn(self);
    return SW_OK;
}

sw_status sw_blastdb_cursor_new(const sw_blastdb *db, sw_blastdb_options options,
                                sw_blastdb_cursor **out, sw_error *err)
{
    *out = malloc(sizeof **out);
    if (!*out)
        return sw_out_of_memory(err);
    **out = (reader){.db = db, .options = options};
    return SW_OK;
}

sw_status sw_blastdb_next(sw_blastdb_cursor *cursor, const sw_blastdb_entry **entry, sw_error *err)
{
    const sw_status status = find_next(cursor, entry, err);
    if (status == SW_OK)
        return SW_OK;
    close_volume(cursor);
    return sw_blastdb_name_in_error(cursor->db->path, status, err);
}

unsigned sw_blastdb_rules_used(const sw_blastdb_cursor *cursor)
{
    return cursor->rules_used;
}

void sw_blastdb_seek(sw_blastdb_cursor *cursor, uint64_t oid)
{
    cursor->next_oid = oid;
}

sw_taxa sw_blastdb_defline_taxa(const sw_blastdb_cursor *cursor, size_t defline)
{
    const blastdb_deflines *deflines = &cursor->deflines;
    const size_t *ends = deflines->taxa_ends.items;
    defline = SW_MIN(defline, deflines->taxa_ends.count - 1);
    const size_t start = defline > 0 ? ends[defline - 1] : 0;
    return (sw_taxa){deflines->taxa.items + start, ends[defline] - start};
}

void sw_blastdb_cursor_free(sw_blastdb_cursor *cursor)
{
    if (!cursor)
        return;
    close_volume(cursor);
    sw_array_free(&cursor->selections);
    blastdb_deflines_free(&cursor->deflines);
    sw_buffer_free(&cursor->codes);
    sw_array_free(&cursor->taxa);
    free(cursor);
}

sw_status sw_blastdb_count(const sw_blastdb *db, uint64_t *sequences, uint64_t *residues,
                           sw_error *err)
{
    *sequences = db->summary.is_subset ? 0 : db->summary.sequences;
    *residues = db->summary.is_subset ? 0 : db->summary.residues;
    if (!db->summary.is_subset)
        return SW_OK;
    sw_blastdb_cursor *cursor;
    SW_TRY(sw_blastdb_cursor_new(db, (sw_blastdb_options){0}, &cursor, err));
    const sw_blastdb_entry *entry;
    sw_status status;
    while ((status = sw_blastdb_next(cursor, &entry, err)) == SW_OK && entry) {
        ++*sequences;
        *residues += entry->record.length;
    }
    sw_blastdb_cursor_free(cursor);
    return status;
}

sw_status sw_blastdb_is_parsed(const sw_blastdb *db, bool *parsed, sw_error *err)
{
    sw_blastdb_cursor *cursor;
    SW_TRY(sw_blastdb_cursor_new(db, (sw_blastdb_options){.headers_only = true}, &cursor, err));
    const sw_blastdb_entry *entry;
    const sw_status status = sw_blastdb_next(cursor, &entry, err);
    *parsed = entry && entry->parsed;
    sw_blastdb_cursor_free(cursor);
    return status;
}

sw_status sw_blastdb_has_taxa(const sw_blastdb *db, bool *has_taxa, sw_error *err)
{
    sw_blastdb_cursor *cursor;
    SW_TRY(sw_blastdb_cursor_new(db, (sw_blastdb_options){.headers_only = true}, &cursor, err));
    const sw_blastdb_entry *entry;
    sw_status status;
    do
        status = sw_blastdb_next(cursor, &entry, err);
    while (entry && entry->taxa.count == 0);
    *has_taxa = entry != NULL;
    sw_blastdb_cursor_free(cursor);
    return status;
}
