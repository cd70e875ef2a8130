#include "search/report/names.h"

#include "format/seq/record.h"

static bool next_defline(const sw_entry *entry, sw_defline *each)
{
    return sw_next_defline(entry->header, (uint32_t)entry->header_length, each);
}

void sw_put_description(sw_text *text, const sw_entry *entry, bool parsed, sw_seqid_form form)
{
    const char *between = "";
    for (sw_defline each = {0}; next_defline(entry, &each); between = " >") {
        sw_put(text, between);
        sw_put_seqid(text, each.id, each.id_length, parsed ? form : SW_SEQID_AS_WRITTEN);
        sw_put_escaped(text, each.id + each.id_length, each.length - each.id_length);
    }
}

void sw_put_after_id(sw_text *text, const sw_entry *entry)
{
    sw_defline each = {0};
    if (next_defline(entry, &each))
        sw_put_escaped(text, each.title, each.title_length);
    while (next_defline(entry, &each)) {
        sw_put(text, " >");
        sw_put_escaped(text, each.id, each.length);
    }
}

/* As in blastp, an id that was not parsed stands for its own accession, and has no GI. */
static void put_id(sw_text *text, const char *id, size_t length, bool parsed, sw_seqid_form form)
{
    if (!parsed && form == SW_SEQID_GI)
        sw_put_char(text, '0');
    else
        sw_put_seqid(text, id, length, parsed ? form : SW_SEQID_AS_WRITTEN);
}

static void put_query_id(sw_text *text, const sw_row *row, sw_seqid_form form)
{
    put_id(text, row->query->id, row->query->id_length, row->style->parsed_queries, form);
}

static void put_subject_id(sw_text *text, const sw_row *row, sw_seqid_form form)
{
    const sw_entry *subject = row->hit->subject;
    put_id(text, subject->id, subject->id_length, row->style->parsed_subjects, form);
}

static void put_subject_ids(sw_text *text, const sw_row *row, sw_seqid_form form)
{
    const char *between = "";
    for (sw_defline each = {0}; next_defline(row->hit->subject, &each); between = ";") {
        sw_put(text, between);
        put_id(text, each.id, each.id_length, row->style->parsed_subjects, form);
    }
}

static void put_titles(sw_text *text, const sw_row *row, bool all)
{
    const char *between = "";
    for (sw_defline each = {0}; (all || !each.id) && next_defline(row->hit->subject, &each);
         between = "<>") {
        sw_put(text, between);
        if (!row->style->parsed_subjects)
            sw_put_escaped(text, each.id, each.length);
        else if (each.title_length > 0)
            sw_put_escaped(text, each.title, each.title_length);
        else
            sw_put(text, "N/A");
    }
}

void sw_put_qseqid(sw_text *text, const sw_row *row)
{
    put_query_id(text, row, SW_SEQID_FULL);
}

void sw_put_qacc(sw_text *text, const sw_row *row)
{
    put_query_id(text, row, SW_SEQID_ACCESSION);
}

void sw_put_qaccver(sw_text *text, const sw_row *row)
{
    put_query_id(text, row, SW_SEQID_VERSIONED);
}

void sw_put_qgi(sw_text *text, const sw_row *row)
{
    put_query_id(text, row, SW_SEQID_GI);
}

void sw_put_qtitle(sw_text *text, const sw_row *row)
{
    sw_put_header(text, row->query);
}

void sw_put_sseqid(sw_text *text, const sw_row *row)
{
    put_subject_id(text, row, SW_SEQID_FULL);
}

void sw_put_sacc(sw_text *text, const sw_row *row)
{
    put_subject_id(text, row, SW_SEQID_ACCESSION);
}

void sw_put_saccver(sw_text *text, const sw_row *row)
{
    put_subject_id(text, row, SW_SEQID_VERSIONED);
}

void sw_put_sgi(sw_text *text, const sw_row *row)
{
    put_subject_id(text, row, SW_SEQID_GI);
}

void sw_put_stitle(sw_text *text, const sw_row *row)
{
    put_titles(text, row, false);
}

void sw_put_sallseqid(sw_text *text, const sw_row *row)
{
    put_subject_ids(text, row, SW_SEQID_FULL);
}

void sw_put_sallacc(sw_text *text, const sw_row *row)
{
    put_subject_ids(text, row, SW_SEQID_ACCESSION);
}

void sw_put_sallgi(sw_text *text, const sw_row *row)
{
    put_subject_ids(text, row, SW_SEQID_GI);
}

void sw_put_salltitles(sw_text *text, const sw_row *row)
{
    put_titles(text, row, true);
}
