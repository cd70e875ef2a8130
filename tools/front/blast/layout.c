#include "tools/front/blast/layout.h"

#include <inttypes.h>

#include "search/report/seqid.h"

#define SPECIFIERS "fsagoitlePTXLCSNBK%"

typedef struct {
    sw_text text;
    const sw_entry_layout *layout;
    sw_shown_record record;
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
    const sw_shown_record *record = &p->record;
    bool first = true;
    for (sw_defline each = {0}; next_defline(p, &each); first = false) {
        sw_put(&p->text, first ? "" : p->layout->ctrl_a ? "\001" : " >");
        sw_put_seqid(&p->text, each.id, each.id_length,
                     p->layout->long_seqids ? SW_SEQID_TAGGED : SW_SEQID_VERSIONED);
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
                     specifier == 'a'   ? SW_SEQID_VERSIONED
                     : specifier == 'g' ? SW_SEQID_GI
                                        : SW_SEQID_TAGGED);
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

static void put_taxa(printer *p, char specifier)
{
    const sw_shown_record *record = &p->record;
    const size_t count = strchr("XCN", specifier) ? SW_MAX(record->taxon_count, 1) : 1;
    for (size_t i = 0; i < count && p->text.status == SW_OK; i++) {
        const uint32_t id = record->taxon_count > 0 ? record->taxa[i] : 0;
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
    const sw_shown_record *record = &p->record;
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
            put_taxa(p, *at);
    }
    sw_put_char(&p->text, '\n');
}

sw_status sw_check_layout(const sw_entry_layout *layout, sw_error *err)
{
    for (const char *at = layout->format; (at = strchr(at, '%')); at += 2)
        if (!at[1] || !strchr(SPECIFIERS, at[1]))
            return sw_fail(err, SW_EUSAGE, "-outfmt: %.2s is not supported; use one of %s", at,
                           SPECIFIERS);
    return SW_OK;
}

sw_status sw_show_record(const sw_entry_layout *layout, sw_shown_record record, sw_buffer *out,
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
