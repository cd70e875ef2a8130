#include "tools/front/entries.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "format/blastdb/blastdb.h"
#include "format/db.h"
#include "format/seq/seqid.h"
#include "format/seq/translation.h"

/* ---- Printing one record ---- */

typedef struct {
    const char *header;
    uint32_t header_length, length;
    uint64_t position;
    const char *target; /* if not NULL, only the defline with this in its id is wanted */

    bool cut, minus;
    uint32_t start, end; /* of `letters` in the sequence: from 0, the end excluded */
    const char *letters;

    const uint32_t *taxa;
    size_t taxon_count;
    const sw_taxonomy *taxonomy;
    const sw_blastdb_cursor *origin; /* at this record, if its deflines' own taxa are wanted */
} shown_record;

#define SPECIFIERS "fsagoitlePTXLCSNBK%"

typedef struct {
    sw_text text;
    const sw_entry_layout *layout;
    shown_record record;
} printer;

/* A header that was not parsed counts as one defline. */
static bool next_defline(const printer *p, sw_defline *each)
{
    const char *target = p->record.target;
    if (!p->layout->parsed && each->id)
        return false;
    while (sw_next_defline(p->record.header, p->record.header_length, each))
        if (!target || memmem(each->id, each->id_length, target, strlen(target)))
            return true;
    return false;
}

static void put_header(printer *p, bool ctrl_a)
{
    for (size_t i = 0; i < p->record.header_length; i++) {
        const char byte = p->record.header[i];
        sw_put_char(&p->text, (char)(byte == SW_DEFLINE_SEPARATOR && !ctrl_a ? ' ' : byte));
    }
}

static void put_deflines(printer *p)
{
    const shown_record *record = &p->record;
    bool first = true;
    for (sw_defline each = {0}; next_defline(p, &each); first = false) {
        sw_put(&p->text, first ? "" : p->layout->ctrl_a ? "\001" : " >");
        sw_put_seqid(&p->text, each.id, each.id_length,
                     p->layout->long_seqids ? SW_SEQID_TAGGED : SW_SEQID_LABEL);
        if (first && record->minus)
            sw_put_format(&p->text, ":c%" PRIu32 "-%" PRIu32, record->end, record->start + 1);
        else if (first && record->cut)
            sw_put_format(&p->text, ":%" PRIu32 "-%" PRIu32, record->start + 1, record->end);
        if (each.title_length > 0 || !p->layout->long_seqids)
            sw_put_char(&p->text, ' ');
        sw_put_bytes(&p->text, each.title, each.title_length);
    }
}

static void put_fasta(printer *p)
{
    sw_put_char(&p->text, '>');
    if (p->layout->parsed)
        put_deflines(p);
    else
        put_header(p, p->layout->ctrl_a);
    sw_put_char(&p->text, '\n');
    const uint64_t length = p->record.end - p->record.start;
    for (uint64_t at = 0, width; at < length; at += width) {
        width = SW_MIN(length - at, (uint64_t)p->layout->line_length);
        sw_put_bytes(&p->text, p->record.letters + at, width);
        sw_put_char(&p->text, '\n');
    }
}

static void put_name(printer *p, char specifier, const sw_defline *defline)
{
    const bool parsed = p->layout->parsed;
    if (specifier == 't' && parsed)
        sw_put_bytes(&p->text, defline->title, defline->title_length);
    else if (specifier == 't')
        put_header(p, false);
    else if (specifier == 'g' && !(parsed && defline->id_length > strlen("gi|") &&
                                   memcmp(defline->id, "gi|", strlen("gi|")) == 0))
        sw_put(&p->text, "N/A");
    else if (!parsed)
        sw_put_format(&p->text, "%s%" PRIu64, specifier == 'a' ? "BL_ORD_ID:" : "gnl|BL_ORD_ID|",
                      p->record.position);
    else
        sw_put_seqid(&p->text, defline->id, defline->id_length,
                     specifier == 'a'   ? SW_SEQID_LABEL
                     : specifier == 'g' ? SW_SEQID_GI
                                        : SW_SEQID_BEST);
}

static sw_status name_taxon(const sw_taxonomy *taxonomy, uint32_t id, char specifier,
                            const char **name, sw_error *err)
{
    sw_taxon taxon = {.parent = id};
    do {
        SW_TRY(sw_taxonomy_find(taxonomy, taxon.parent, &taxon, err));
    } while (taxon.id && ((specifier == 'B' && !*taxon.blast_name) ||
                          (specifier == 'K' && !sw_taxon_has_rank(&taxon, "superkingdom"))));
    *name = specifier == 'B'                                ? taxon.blast_name
            : strchr("LC", specifier) && *taxon.common_name ? taxon.common_name
                                                            : taxon.scientific_name;
    return SW_OK;
}

static sw_taxa taxa_of(const shown_record *record, const sw_defline *defline, bool all)
{
    if (!record->origin)
        return (sw_taxa){record->taxa, record->taxon_count};
    size_t number = 0;
    for (const char *at = record->header; at < defline->id; at++)
        number += *at == SW_DEFLINE_SEPARATOR;
    const sw_taxa taxa = sw_blastdb_defline_taxa(record->origin, number);
    return all && taxa.count > 1 ? (sw_taxa){taxa.items + 1, taxa.count - 1} : taxa;
}

static void put_taxa(printer *p, char specifier, const sw_defline *defline)
{
    const shown_record *record = &p->record;
    const bool all = strchr("XCN", specifier);
    const sw_taxa taxa = taxa_of(record, defline, all);
    const size_t count = all ? SW_MAX(taxa.count, 1) : 1;
    for (size_t i = 0; i < count && p->text.status == SW_OK; i++) {
        const uint32_t id = taxa.count > 0 ? taxa.items[i] : 0;
        const char *name = "";
        p->text.status = name_taxon(record->taxonomy, id, specifier, &name, p->text.err);
        sw_put(&p->text, i > 0 ? ";" : "");
        if (strchr("TX", specifier))
            sw_put_number(&p->text, id);
        else
            sw_put(&p->text, *name ? name : "N/A");
    }
}

static void put_line(printer *p, const sw_defline *defline)
{
    const shown_record *record = &p->record;
    for (const char *at = p->layout->format; *at; at++) {
        if (*at != '%' || *++at == '%')
            sw_put_char(&p->text, *at);
        else if (*at == 's')
            sw_put_bytes(&p->text, record->letters, record->end - record->start);
        else if (*at == 'o' || *at == 'l')
            sw_put_number(&p->text, *at == 'o' ? record->position : record->length);
        else if (*at == 'e' || *at == 'P')
            sw_put(&p->text, *at == 'e' ? "0" : "-1");
        else if (strchr("agit", *at))
            put_name(p, *at, defline);
        else
            put_taxa(p, *at, defline);
    }
    sw_put_char(&p->text, '\n');
}

static sw_status check_layout(const sw_entry_layout *layout, sw_error *err)
{
    for (const char *at = layout->format; (at = strchr(at, '%')); at += 2)
        if (!at[1] || !strchr(SPECIFIERS, at[1]))
            return sw_fail(err, SW_EUSAGE, "-outfmt: %.2s is not supported; use one of %s", at,
                           SPECIFIERS);
    return SW_OK;
}

static sw_status show_record(const sw_entry_layout *layout, shown_record record, sw_buffer *out,
                             sw_error *err)
{
    printer p = {sw_text_begin(out, err), layout, record};
    if (!next_defline(&p, &(sw_defline){0}))
        p.record.target = NULL;
    if (strstr(layout->format, "%f"))
        put_fasta(&p);
    else
        for (sw_defline each = {0}; next_defline(&p, &each);)
            put_line(&p, &each);
    return sw_text_end(&p.text);
}

/* ---- Choosing records ---- */

enum { WRITE_SIZE = 1 << 16 };

/* Our databases hold the taxa of a whole record. One of NCBI's tells those of each defline. */
typedef struct {
    sw_blastdb *db;
    sw_blastdb_cursor *cursor;
    SW_ARRAY(uint64_t) oids; /* for each position, unless the two are the same */
} ncbi_origin;

struct sw_entries {
    const sw_entry_layout *layout;
    size_t count;
    sw_db **dbs;
    sw_db_cursor **cursors;
    sw_selection *selections;
    ncbi_origin *origins;
    uint64_t from, to; /* from 1; `from` is 0 for no cut */
    bool minus;
    const char *wanted; /* the id that is being looked for */
    uint64_t found, written, skipped;
    sw_output *output;
    sw_buffer letters, pending;
};

static uint64_t size_of(const sw_entries *self, size_t db)
{
    return sw_db_describe(self->dbs[db])->sequences;
}

static uint64_t first_position(const sw_entries *self, size_t db)
{
    uint64_t position = 0;
    for (size_t i = 0; i < db; i++)
        position += size_of(self, i);
    return position;
}

static sw_status read_letters(sw_entries *self, sw_db_cursor *cursor, uint64_t position,
                              shown_record *shown, sw_error *err)
{
    const uint32_t length = shown->end - shown->start;
    sw_record part;
    SW_TRY(sw_db_cursor_read_range(cursor, position, shown->start, length, &part, err));
    SW_TRY(sw_buffer_reserve(&self->letters, length, err));
    char *letters = (char *)self->letters.data;
    for (uint32_t i = 0; i < length; i++)
        letters[i] = sw_residue_letter(shown->minus ? sw_complement(part.residues[length - 1 - i])
                                                    : part.residues[i]);
    shown->letters = letters;
    return SW_OK;
}

static sw_status flush(sw_entries *self, sw_error *err)
{
    const size_t size = self->pending.size;
    self->pending.size = 0;
    return sw_output_write(self->output, self->pending.data, size, err);
}

static sw_status list_oids(ncbi_origin *origin, sw_error *err)
{
    sw_blastdb_cursor *cursor;
    SW_TRY(sw_blastdb_cursor_new(origin->db, (sw_blastdb_options){0}, &cursor, err));
    const sw_blastdb_entry *entry;
    sw_status status = SW_OK;
    while (status == SW_OK && (status = sw_blastdb_next(cursor, &entry, err)) == SW_OK && entry)
        status = sw_array_push(&origin->oids, err, entry->oid);
    sw_blastdb_cursor_free(cursor);
    return status;
}

static sw_status open_origin(ncbi_origin *origin, const char *path, uint64_t size, sw_error *err)
{
    SW_TRY(sw_blastdb_open(path, &origin->db, err));
    if (sw_blastdb_describe(origin->db)->sequences != size)
        SW_TRY(list_oids(origin, err));
    return sw_blastdb_cursor_new(origin->db, (sw_blastdb_options){.headers_only = true},
                                 &origin->cursor, err);
}

static sw_status read_taxa(sw_entries *self, size_t db, uint64_t position, shown_record *shown,
                           sw_error *err)
{
    const ncbi_origin *origin = &self->origins[db];
    if (!origin->cursor)
        return sw_db_cursor_taxa(self->cursors[db], position, &shown->taxa, &shown->taxon_count,
                                 err);
    const sw_blastdb_entry *entry;
    sw_blastdb_seek(origin->cursor,
                    position < origin->oids.count ? origin->oids.items[position] : position);
    SW_TRY(sw_blastdb_next(origin->cursor, &entry, err));
    shown->origin = origin->cursor;
    if (entry && entry->record.header_length == shown->header_length &&
        memcmp(entry->record.header, shown->header, shown->header_length) == 0)
        return SW_OK;
    return sw_fail(err, SW_EINPUT, "%s: was replaced while in use; run again",
                   sw_db_name(self->dbs[db]));
}

static bool shows_taxa(const sw_entry_layout *layout)
{
    return strpbrk(layout->format, "TXLCSNBK") != NULL;
}

static sw_status write_record(sw_entries *self, size_t db, uint64_t position, sw_error *err)
{
    sw_db_cursor *cursor = self->cursors[db];
    shown_record shown = {
        .position = first_position(self, db) + position,
        .target = self->layout->target_only ? self->wanted : NULL,
        .cut = self->from > 0,
        .minus = self->minus && strcmp(sw_db_describe(self->dbs[db])->alphabet, "protein") != 0,
        .taxonomy = sw_db_taxonomy(self->dbs[db]),
    };
    sw_record record;
    SW_TRY(sw_db_cursor_length(cursor, position, &shown.length, err));
    SW_TRY(sw_db_cursor_read(cursor, position, SW_READ_HEADER, &record, err));
    if (self->from > shown.length) {
        sw_error_set(err, "the range starts at %" PRIu64 ", past the end of %.*s at %" PRIu32,
                     self->from, (int)record.id_length, record.header, shown.length);
        return sw_entries_skip(self, err);
    }
    shown.header = record.header;
    shown.header_length = record.header_length;
    shown.start = (uint32_t)self->from - shown.cut;
    shown.end = (uint32_t)SW_MIN(self->to, shown.length);
    SW_TRY(read_letters(self, cursor, position, &shown, err));
    if (shows_taxa(self->layout))
        SW_TRY(read_taxa(self, db, position, &shown, err));
    SW_TRY(show_record(self->layout, shown, &self->pending, err));
    self->written++;
    return self->pending.size >= WRITE_SIZE ? flush(self, err) : SW_OK;
}

sw_status sw_entries_skip(sw_entries *entries, sw_error *fault)
{
    sw_console_error(sw_error_text(fault));
    sw_error_clear(fault);
    entries->skipped++;
    return SW_OK;
}

uint64_t sw_entries_count(const sw_entries *entries)
{
    return first_position(entries, entries->count);
}

sw_status sw_entries_cut(sw_entries *entries, const char *range, bool minus, sw_error *err)
{
    entries->minus = minus;
    entries->from = 0;
    entries->to = UINT64_MAX;
    if (!range)
        return SW_OK;
    char *end;
    entries->from = strtoull(range, &end, 10);
    bool valid = range[0] != '-' && entries->from > 0 && end[0] == '-' && end[1] != '-';
    if (valid && end[1]) {
        entries->to = strtoull(end + 1, &end, 10);
        valid = !*end && entries->to >= entries->from;
    }
    return valid ? SW_OK
                 : sw_fail(err, SW_EUSAGE, "a range is FROM-TO or FROM-, counted from 1, not '%s'",
                           range);
}

sw_status sw_entries_write_at(sw_entries *entries, uint64_t position, sw_error *err)
{
    size_t db = 0;
    for (; position >= size_of(entries, db); db++)
        position -= size_of(entries, db);
    return write_record(entries, db, position, err);
}

static sw_status write_match(void *context, size_t name, size_t db, uint64_t position,
                             sw_error *err)
{
    (void)name;
    sw_entries *self = context;
    const bool shown = position != SW_NO_POSITION && (self->found++ == 0 || self->layout->get_dups);
    return shown ? write_record(self, db, position, err) : SW_OK;
}

static sw_status look_up(sw_entries *self, const char *id, sw_error *err)
{
    self->wanted = id;
    const sw_status status = sw_db_lookup((const sw_db *const *)self->dbs, self->count,
                                          &(sw_id){id, strlen(id)}, 1, write_match, self, err);
    self->wanted = NULL;
    return status;
}

/* BLAST finds an accession in any letter case. */
static sw_status look_up_capitals(sw_entries *self, const char *id, sw_error *err)
{
    char *capitals = strdup(id);
    if (!capitals)
        return sw_out_of_memory(err);
    for (char *letter = capitals; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    const sw_status status = look_up(self, capitals, err);
    free(capitals);
    return status;
}

sw_status sw_entries_write_id(sw_entries *entries, const char *id, sw_error *err)
{
    static const char ordinal[] = "gnl|BL_ORD_ID|";
    entries->found = 0;
    if (strncmp(id, ordinal, strlen(ordinal)) == 0) {
        char *end;
        const uint64_t position = strtoull(id + strlen(ordinal), &end, 10);
        if (!*end && end[-1] != '|' && position < sw_entries_count(entries))
            return sw_entries_write_at(entries, position, err);
    }
    SW_TRY(look_up(entries, id, err));
    if (entries->found == 0)
        SW_TRY(look_up_capitals(entries, id, err));
    if (entries->found > 0)
        return SW_OK;
    sw_error_set(err, "Entry not found: %s", id);
    return sw_entries_skip(entries, err);
}

sw_status sw_entries_write_all(sw_entries *entries, sw_error *err)
{
    for (size_t db = 0; db < entries->count; db++) {
        const sw_selection *selection = &entries->selections[db];
        for (uint64_t position = 0; position < size_of(entries, db); position++)
            if (!selection->bits || sw_is_selected(selection, position))
                SW_TRY(write_record(entries, db, position, err));
    }
    return SW_OK;
}

sw_status sw_entries_write_taxa(sw_entries *entries, const char *taxa, sw_error *err)
{
    const sw_filters filters = {.taxa = taxa, .observer = sw_console_observer(SW_WARNING)};
    SW_TRY(sw_select((const sw_db *const *)entries->dbs, entries->count, &filters,
                     entries->selections, err));
    return sw_entries_write_all(entries, err);
}

static sw_status open_all(sw_entries *self, sw_words paths, const char *output, sw_error *err)
{
    SW_TRY(check_layout(self->layout, err));
    self->dbs = calloc(paths.count, sizeof(sw_db *));
    self->cursors = calloc(paths.count, sizeof(sw_db_cursor *));
    self->selections = calloc(paths.count, sizeof *self->selections);
    self->origins = calloc(paths.count, sizeof *self->origins);
    if (!self->dbs || !self->cursors || !self->selections || !self->origins)
        return sw_out_of_memory(err);
    self->count = paths.count;
    for (size_t i = 0; i < paths.count; i++) {
        SW_TRY(sw_declare_input(paths.items[i], err));
        SW_TRY(sw_db_open(paths.items[i], &self->dbs[i], err));
        SW_TRY(sw_db_cursor_new(self->dbs[i], &self->cursors[i], err));
        if (shows_taxa(self->layout) && sw_is_blastdb(paths.items[i]))
            SW_TRY(open_origin(&self->origins[i], paths.items[i], size_of(self, i), err));
    }
    return sw_open_output(output, SW_COMPRESS_NONE, &self->output, err);
}

static sw_status run(sw_entries *self, sw_status (*write)(sw_entries *, sw_error *), sw_error *err)
{
    SW_TRY(write(self, err));
    SW_TRY(flush(self, err));
    if (self->skipped == 0)
        return SW_OK;
    if (self->written > 0) /* the good entries are answered beside the bad */
        SW_TRY(sw_commit_outputs(err));
    return sw_fail(err, SW_EINPUT, "entries that were left out: %" PRIu64, self->skipped);
}

sw_status sw_entries_run(sw_words paths, const sw_entry_layout *layout, const char *output,
                         sw_status (*write)(sw_entries *entries, sw_error *err), sw_error *err)
{
    sw_entries self = {.layout = layout, .to = UINT64_MAX};
    sw_status status = open_all(&self, paths, output, err);
    if (status == SW_OK)
        status = run(&self, write, err);
    for (size_t i = 0; i < self.count; i++) {
        sw_blastdb_cursor_free(self.origins[i].cursor);
        sw_blastdb_close(self.origins[i].db);
        sw_array_free(&self.origins[i].oids);
        sw_selection_free(&self.selections[i]);
        sw_db_cursor_free(self.cursors[i]);
        sw_db_close(self.dbs[i]);
    }
    free(self.origins);
    free(self.selections);
    free(self.cursors);
    free(self.dbs);
    sw_buffer_free(&self.letters);
    sw_buffer_free(&self.pending);
    return status;
}
