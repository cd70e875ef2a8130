/* Reads the records that a database's aliases keep, one volume after another. */
#include <inttypes.h>
#include <string.h>

#include "format/blastdb/parts.h"

/* What one member keeps of the open volume, with all of its filters applied. */
typedef struct {
    uint64_t first, end;
    bool is_masked;
    sw_buffer mask;
    uint32_t membership;
} selection;

typedef struct {
    const sw_blastdb *db;
    const sw_blastdb_options *options;
    sw_blastdb_visitor visit;
    void *context;
    bool done, visitor_failed;

    blastdb_volume volume;
    uint64_t first_oid;
    SW_ARRAY(selection) selections;
    blastdb_deflines deflines;
    sw_buffer codes;
    uint64_t records_read, residues_read; /* of the open volume */
    uint64_t empty_records;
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

static sw_status read_residues(reader *self, uint32_t oid, sw_record *record, sw_error *err)
{
    SW_TRY(blastdb_volume_residues(&self->volume, oid, &self->codes, err));
    self->records_read++;
    self->residues_read += self->codes.size;
    record->residues = self->codes.data;
    record->length = (uint32_t)self->codes.size;
    return SW_OK;
}

static sw_status read_record(reader *self, uint32_t oid, sw_error *err)
{
    const blastdb_deflines *deflines = &self->deflines;
    SW_TRY(choose_deflines(self, oid, err));
    if (deflines->memberships.count == 0)
        return SW_OK;
    SW_TRY(read_header(self, oid, err));
    if (deflines->header.size == 0)
        return SW_OK;
    const char *header = (const char *)deflines->header.data;
    const uint32_t length = (uint32_t)deflines->header.size;
    sw_blastdb_entry entry = {
        .record = {header, length, sw_header_id_length(header, length)},
        .taxa = {deflines->taxa.items, deflines->taxa.count},
        .parsed = deflines->parsed,
        .share = (double)(self->first_oid + oid) / (double)self->db->summary.sequences,
    };
    if (!self->options->headers_only) {
        SW_TRY(read_residues(self, oid, &entry.record, err));
        self->empty_records += entry.record.length == 0;
        if (entry.record.length == 0)
            return SW_OK;
    }
    const sw_status status = self->visit(self->context, &entry, &self->done, err);
    self->visitor_failed = status != SW_OK;
    return status;
}

/* The members are all the same volume. */
static sw_status read_volume(reader *self, const blastdb_member *members, size_t count,
                             sw_error *err)
{
    blastdb_volume *volume = &self->volume;
    SW_TRY(blastdb_volume_open(volume, members->name,
                               self->db->summary.alphabet == SW_ALPHABET_NUCLEOTIDE, err));
    if (volume->count != members->count || volume->residues != members->residues ||
        strcmp(volume->date, members->date) != 0)
        return sw_fail(err, SW_EINPUT, "%s: was replaced while in use; run again",
                       volume->files[BLASTDB_INDEX].name);
    for (size_t i = 0; i < count; i++)
        SW_TRY(add_selection(self, &members[i], err));
    self->deflines.links_are_taxa = volume->version == 5;
    self->records_read = self->residues_read = 0;
    for (uint32_t oid = 0; oid < volume->count && !self->done; oid++)
        SW_TRY(read_record(self, oid, err));
    self->first_oid += volume->count;
    if (self->records_read < volume->count || self->residues_read == volume->residues)
        return SW_OK;
    return sw_fail(err, SW_EINPUT,
                   "%s: holds %" PRIu64 " residues, where the index says %" PRIu64 BLASTDB_REMEDY,
                   volume->files[BLASTDB_SEQUENCES].name, self->residues_read, volume->residues);
}

static void close_volume(reader *self)
{
    blastdb_volume_close(&self->volume);
    for (; self->selections.count > 0; self->selections.count--)
        sw_buffer_free(&self->selections.items[self->selections.count - 1].mask);
}

static void warn(const reader *self)
{
    const sw_blastdb *db = self->db;
    if (self->empty_records > 0)
        sw_tell(self->options->observer, SW_WARNING,
                "%s: records with no residues, which are left out: %" PRIu64, db->path,
                self->empty_records);
    if (db->summary.other_totals)
        sw_tell(self->options->observer, SW_WARNING,
                "%s: states totals other than those of its volumes; E-values are for the records "
                "that are there",
                db->summary.other_totals);
}

sw_status sw_blastdb_read(const sw_blastdb *db, const sw_blastdb_options *options,
                          sw_blastdb_visitor visit, void *context, sw_error *err)
{
    reader self = {db, options, visit, .context = context};
    const blastdb_member *members = db->members.items;
    sw_status status = SW_OK;
    for (size_t i = 0, end = 0; i < db->members.count && status == SW_OK && !self.done; i = end) {
        while (end < db->members.count && strcmp(members[end].identity, members[i].identity) == 0)
            end++;
        status = read_volume(&self, members + i, end - i, err);
        close_volume(&self);
    }
    if (status == SW_OK)
        warn(&self);
    sw_array_free(&self.selections);
    blastdb_deflines_free(&self.deflines);
    sw_buffer_free(&self.codes);
    return self.visitor_failed ? status : blastdb_name_in_error(db->path, status, err);
}

static sw_status note_ids(void *parsed, const sw_blastdb_entry *entry, bool *done, sw_error *err)
{
    (void)err;
    *(bool *)parsed = entry->parsed;
    *done = true;
    return SW_OK;
}

sw_status sw_blastdb_is_parsed(const sw_blastdb *db, bool *parsed, sw_error *err)
{
    *parsed = false;
    return sw_blastdb_read(db, &(sw_blastdb_options){.headers_only = true}, note_ids, parsed, err);
}

static sw_status note_taxa(void *has_taxa, const sw_blastdb_entry *entry, bool *done, sw_error *err)
{
    (void)err;
    *done = *(bool *)has_taxa = entry->taxa.count > 0;
    return SW_OK;
}

sw_status sw_blastdb_has_taxa(const sw_blastdb *db, bool *has_taxa, sw_error *err)
{
    *has_taxa = false;
    return sw_blastdb_read(db, &(sw_blastdb_options){.headers_only = true}, note_taxa, has_taxa,
                           err);
}
