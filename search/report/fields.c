/* The values that several formats print: names, headers, E-values and bit scores. */
#include <ctype.h>
#include <inttypes.h>
#include <math.h>

#include "format/base/text.h"
#include "format/seq/alphabet.h"
#include "format/seq/translation.h"
#include "search/report/format.h"

void sw_put_program(sw_text *text, const sw_report *report)
{
    for (const char *letter = report->options.program; *letter; letter++)
        sw_put_char(text, (char)toupper((unsigned char)*letter));
    sw_put(text, report->options.dialect == SW_OWN_DIALECT ? " 2.12.0+" : " " SW_BLAST_VERSION "+");
}

void sw_put_description(sw_text *text, const sw_entry *entry, bool parsed, sw_seqid_form form)
{
    const char *between = "";
    for (sw_defline each = {0}; sw_entry_defline(entry, &each); between = " >") {
        sw_put(text, between);
        sw_put_seqid(text, each.id, each.id_length, parsed ? form : SW_SEQID_AS_WRITTEN);
        sw_put_escaped(text, each.id + each.id_length, each.length - each.id_length);
    }
}

void sw_put_header(sw_text *text, const sw_entry *entry)
{
    sw_put_description(text, entry, false, SW_SEQID_AS_WRITTEN);
}

void sw_put_after_id(sw_text *text, const sw_entry *entry)
{
    sw_defline each = {0};
    if (sw_entry_defline(entry, &each))
        sw_put_escaped(text, each.title, each.title_length);
    while (sw_entry_defline(entry, &each)) {
        sw_put(text, " >");
        sw_put_escaped(text, each.id, each.length);
    }
}

void sw_put_id(sw_text *text, const sw_entry *entry)
{
    sw_put_escaped(text, entry->header, entry->id_length);
}

void sw_put_short_real(sw_text *text, double value)
{
    if (value >= 100)
        sw_put_number(text, (uint64_t)value);
    else
        sw_put_fixed(text, round(value * 10) / 10, 1);
}

void sw_put_evalue(sw_text *text, const sw_alignment *alignment, sw_dialect dialect)
{
    const double evalue = alignment->evalue;
    if (isnan(alignment->bits))
        sw_put(text, "NA");
    else if (dialect == SW_DIAMOND_DIALECT ? evalue == 0 : evalue < 1e-180)
        sw_put(text, "0.0");
    else if (dialect == SW_DIAMOND_DIALECT || evalue < 0.0009)
        sw_put_scientific(text, evalue, 2);
    else
        sw_put_fixed(text, evalue, (evalue < 0.1) + (evalue < 1) + (evalue < 10));
}

void sw_put_bits(sw_text *text, const sw_alignment *alignment, sw_dialect dialect)
{
    if (isnan(alignment->bits))
        sw_put(text, "NA");
    else if (dialect == SW_DIAMOND_DIALECT)
        sw_put_short_real(text, alignment->bits);
    else if (alignment->bits > 99999)
        sw_put_scientific(text, alignment->bits, 3);
    else if (alignment->bits > 99.9)
        sw_put_number(text, (uint64_t)alignment->bits);
    else
        sw_put_fixed(text, alignment->bits, 1);
}

char sw_base_on_strand(char base, bool minus)
{
    return (char)(minus ? sw_residue_letter(sw_complement((uint8_t)sw_residue_code(base))) : base);
}

void sw_put_ungapped(sw_text *text, const char *row)
{
    for (; *row; row++)
        if (*row != '-')
            sw_put_char(text, *row);
}

void sw_put_lineage(sw_text *text, const sw_organism *taxon)
{
    const char *between = "";
    for (const char *name = taxon ? taxon->lineage : ""; (name = strchr(name, '\t'));
         between = "; ") {
        sw_put(text, between);
        name++;
        sw_put_escaped(text, name, strcspn(name, "\n"));
    }
    sw_put(text, *between ? "" : "N/A");
}

/* Two code points have no place in XML. */
void sw_put_entities(sw_text *text, const char *bytes, size_t size)
{
    for (size_t at = 0; at < size;) {
        uint32_t code;
        at += sw_next_character(bytes + at, size - at, &code);
        if (code == '&' || code == '"')
            sw_put(text, code == '&' ? "&amp;" : "&quot;");
        else if (code == '<' || code == '>')
            sw_put(text, code == '<' ? "&lt;" : "&gt;");
        else if (code >= 0x80)
            sw_put_format(text, "&#%" PRIu32 ";", code == 0xfffe || code == 0xffff ? 0xfffd : code);
        else
            sw_put_char(text, (char)code);
    }
}

void sw_put_at_most(sw_text *text, const char *bytes, size_t size, size_t characters)
{
    size_t end = size > characters ? 0 : size;
    for (uint32_t code; end < size && characters > 0; characters--)
        end += sw_next_character(bytes + end, size - end, &code);
    sw_put_escaped(text, bytes, end);
    sw_put(text, end < size ? "..." : "");
}
