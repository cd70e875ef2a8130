#include "tools/front/blast_entries.h"

#include <inttypes.h>
#include <stdlib.h>

#include "format/record.h"
#include "search/report/seqid.h"
#include "tools/cli/console.h"
#include "tools/front/strings.h"
#include "tools/search/output.h"

#define SPECIFIERS "fsagoitlePTXLCSNBK%"

enum { WRITE_SIZE = 1 << 16 };

struct sw_entries {
    const sw_entry_layout *layout;
    sw_database **databases;
    size_t count;
    uint64_t from, to; /* from 1; `from` is 0 for no cut */
    uint64_t missing;
    sw_output output;
    sw_buffer pending;
};

typedef struct {
    const sw_entry *entry;
    uint64_t position;
    const char *target; /* the id that it was asked for by, if only its defline is wanted */
    uint32_t start, end;
} record;

/* A header that was not parsed counts as one defline. */
static bool next_defline(const sw_entries *self, const record *r, sw_defline *each)
{
    const sw_entry *entry = r->entry;
    if (!self->layout->parsed && each->id)
        return false;
    while (sw_next_defline(entry->header, (uint32_t)entry->header_length, each))
        if (!r->target || memmem(each->id, each->id_length, r->target, strlen(r->target)))
            return true;
    return false;
}

static void put_header(sw_text *text, const sw_entry *entry, bool ctrl_a)
{
    for (size_t i = 0; i < entry->header_length; i++) {
        const char byte = entry->header[i];
        sw_put_char(text, (char)(byte == SW_DEFLINE_SEPARATOR && !ctrl_a ? ' ' : byte));
    }
}

static void put_deflines(sw_text *text, const sw_entries *self, const record *r)
{
    const sw_entry_layout *layout = self->layout;
    bool first = true;
    for (sw_defline each = {0}; next_defline(self, r, &each); first = false) {
        sw_put(text, first ? ">" : layout->ctrl_a ? "\001" : " >");
        if (!layout->parsed) {
            put_header(text, r->entry, layout->ctrl_a);
            break;
        }
        sw_put_seqid(text, each.id, each.id_length,
                     layout->long_seqids ? SW_SEQID_TAGGED : SW_SEQID_VERSIONED);
        if (first && self->from > 0)
            sw_put_format(text, ":%" PRIu32 "-%" PRIu32, r->start + 1, r->end);
        if (each.title_length > 0 || !layout->long_seqids)
            sw_put_char(text, ' ');
        sw_put_bytes(text, each.title, each.title_length);
    }
    sw_put_char(text, '\n');
}

static void put_fasta(sw_text *text, const sw_entries *self, const record *r)
{
    put_deflines(text, self, r);
    for (uint64_t at = r->start, width; at < r->end; at += width) {
        width = SW_MIN(r->end - at, (uint64_t)self->layout->line_length);
        sw_put_bytes(text, r->entry->letters + at, width);
        sw_put_char(text, '\n');
    }
}

static void put_name(sw_text *text, char specifier, const record *r, const sw_defline *defline,
                     bool parsed)
{
    if (specifier == 't' && parsed)
        sw_put_bytes(text, defline->title, defline->title_length);
    else if (specifier == 't')
        put_header(text, r->entry, false);
    else if (specifier == 'g' && !(parsed && strncmp(defline->id, "gi|", strlen("gi|")) == 0))
        sw_put(text, "N/A");
    else if (!parsed)
        sw_put_format(text, "%s%" PRIu64, specifier == 'a' ? "BL_ORD_ID:" : "gnl|BL_ORD_ID|",
                      r->position);
    else
        sw_put_seqid(text, defline->id, defline->id_length,
                     specifier == 'a'   ? SW_SEQID_VERSIONED
                     : specifier == 'g' ? SW_SEQID_GI
                                        : SW_SEQID_TAGGED);
}

static void put_line(sw_text *text, const sw_entries *self, const record *r,
                     const sw_defline *defline)
{
    for (const char *at = self->layout->format; *at; at++) {
        if (*at != '%' || *++at == '%')
            sw_put_char(text, *at);
        else if (*at == 's')
            sw_put_bytes(text, r->entry->letters + r->start, r->end - r->start);
        else if (*at == 'o' || *at == 'l')
            sw_put_number(text, *at == 'o' ? r->position : r->entry->length);
        else if (*at == 'e' || *at == 'P')
            sw_put(text, *at == 'e' ? "0" : "-1");
        else if (strchr("agit", *at))
            put_name(text, *at, r, defline, self->layout->parsed);
        else
            sw_put(text, strchr("TX", *at) ? "0" : "N/A");
    }
    sw_put_char(text, '\n');
}

static sw_status flush(sw_entries *self, sw_error *err)
{
    const size_t size = self->pending.size;
    self->pending.size = 0;
    return sw_output_write(&self->output, self->pending.data, size, err);
}

static sw_status write_record(sw_entries *self, uint64_t position, const char *id, sw_error *err)
{
    record r = {.position = position, .target = self->layout->target_only ? id : NULL};
    sw_database *const *database = self->databases;
    for (; position >= sw_database_describe(*database)->sequences; database++)
        position -= sw_database_describe(*database)->sequences;
    SW_TRY(sw_database_fetch(*database, position, &r.entry, err));
    if (self->from > r.entry->length)
        return sw_fail(err, SW_EINPUT,
                       "%s: the range starts at %" PRIu64 ", past its end at %" PRIu32, r.entry->id,
                       self->from, r.entry->length);
    r.start = self->from > 0 ? (uint32_t)self->from - 1 : 0;
    r.end = (uint32_t)SW_MIN(self->to, r.entry->length);
    if (!next_defline(self, &r, &(sw_defline){0}))
        r.target = NULL;
    sw_text text = sw_text_begin(&self->pending, err);
    if (strstr(self->layout->format, "%f"))
        put_fasta(&text, self, &r);
    else
        for (sw_defline each = {0}; next_defline(self, &r, &each);)
            put_line(&text, self, &r, &each);
    SW_TRY(sw_text_end(&text));
    return self->pending.size >= WRITE_SIZE ? flush(self, err) : SW_OK;
}

uint64_t sw_entries_count(const sw_entries *entries)
{
    uint64_t sequences = 0;
    for (size_t i = 0; i < entries->count; i++)
        sequences += sw_database_describe(entries->databases[i])->sequences;
    return sequences;
}

sw_status sw_entries_cut(sw_entries *entries, const char *range, sw_error *err)
{
    entries->from = 0;
    entries->to = UINT64_MAX;
    if (!range)
        return SW_OK;
    char *end;
    entries->from = strtoull(range, &end, 10);
    bool valid = range[0] != '-' && entries->from > 0 && *end++ == '-' && *end != '-';
    if (valid && *end) {
        entries->to = strtoull(end, &end, 10);
        valid = !*end && entries->to >= entries->from;
    }
    return valid ? SW_OK
                 : sw_fail(err, SW_EUSAGE, "a range is FROM-TO or FROM-, counted from 1, not '%s'",
                           range);
}

sw_status sw_entries_write_at(sw_entries *entries, uint64_t position, sw_error *err)
{
    return write_record(entries, position, NULL, err);
}

static sw_status write_matches(sw_entries *self, const char *id, bool *found, sw_error *err)
{
    uint64_t first = 0;
    for (size_t i = 0; i < self->count; i++) {
        const uint64_t *positions;
        size_t count;
        SW_TRY(sw_database_find(self->databases[i], id, &positions, &count, err));
        for (size_t k = 0; k < count && (self->layout->get_dups || !*found); k++) {
            SW_TRY(write_record(self, first + positions[k], id, err));
            *found = true;
        }
        first += sw_database_describe(self->databases[i])->sequences;
    }
    return SW_OK;
}

sw_status sw_entries_write_id(sw_entries *entries, const char *id, sw_error *err)
{
    static const char ordinal[] = "gnl|BL_ORD_ID|";
    if (strncmp(id, ordinal, strlen(ordinal)) == 0) {
        char *end;
        const uint64_t position = strtoull(id + strlen(ordinal), &end, 10);
        if (!*end && end[-1] != '|' && position < sw_entries_count(entries))
            return write_record(entries, position, NULL, err);
    }
    bool found = false;
    SW_TRY(write_matches(entries, id, &found, err));
    if (!found)
        sw_tell(sw_console_observer(SW_WARNING), SW_FAULT, "Entry not found: %s", id);
    entries->missing += !found;
    return SW_OK;
}

sw_status sw_entries_write_all(sw_entries *entries, sw_error *err)
{
    const uint64_t count = sw_entries_count(entries);
    for (uint64_t position = 0; position < count; position++)
        SW_TRY(write_record(entries, position, NULL, err));
    return SW_OK;
}

static sw_status open_all(sw_entries *self, sw_words paths, const char *output, sw_error *err)
{
    for (const char *at = self->layout->format; (at = strchr(at, '%')); at += 2)
        if (!at[1] || !strchr(SPECIFIERS, at[1]))
            return sw_fail(err, SW_EUSAGE, "-outfmt: %.2s is not supported; there are %s", at,
                           SPECIFIERS);
    for (; self->count < paths.count; self->count++) {
        if (sw_output_overwrites(output, paths.items[self->count]))
            return sw_fail(err, SW_EUSAGE, "%s: it is the database; write elsewhere", output);
        SW_TRY(sw_database_open(paths.items[self->count], &self->databases[self->count], err));
    }
    return sw_output_open(&self->output, output, SW_COMPRESS_NONE, err);
}

static sw_status conclude(sw_entries *self, sw_error *err)
{
    SW_TRY(flush(self, err));
    SW_TRY(sw_output_commit(&self->output, err));
    return self->missing == 0
               ? SW_OK
               : sw_fail(err, SW_EINPUT, "entries that were not found: %" PRIu64, self->missing);
}

sw_status sw_entries_run(sw_words paths, const sw_entry_layout *layout, const char *output,
                         sw_status (*write)(sw_entries *entries, sw_error *err), sw_error *err)
{
    sw_entries self = {layout, calloc(paths.count, sizeof(sw_database *)), .to = UINT64_MAX};
    sw_status status = self.databases ? open_all(&self, paths, output, err) : sw_out_of_memory(err);
    if (status == SW_OK)
        status = write(&self, err);
    if (status == SW_OK)
        status = conclude(&self, err);
    sw_output_close(&self.output);
    for (size_t i = 0; i < self.count; i++)
        sw_database_close(self.databases[i]);
    free(self.databases);
    sw_buffer_free(&self.pending);
    return status;
}
