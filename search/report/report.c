#include "search/report/report.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "format/base/observer.h"
#include "search/report/hmmer.h"
#include "search/report/rows.h"

enum { HITS_AT_ONCE = 1 << 12 };

static const sw_format *const formats[] = {
    &sw_table_format,     &sw_commented_table_format,
    &sw_csv_format,       &sw_pairwise_format,
    &sw_xml_format,       &sw_a3m_format,
    &sw_stockholm_format,
};

static const sw_format *const hmmer_formats[] = {&sw_hmmer_text_format, &sw_hmmer_table_format,
                                                 &sw_hmmer_domain_format};

static const char *const standard_columns[] = {
    "qaccver", "saccver", "pident", "length", "mismatch", "gapopen",
    "qstart",  "qend",    "sstart", "send",   "evalue",   "bitscore",
};

static bool has_column(const sw_report *report, const sw_column *column)
{
    const sw_dialect dialect = report->style.dialect;
    return dialect == SW_OWN_DIALECT ||
           (dialect == SW_BLAST_DIALECT ? !(column->needs & SW_NOT_IN_BLAST)
                                        : column->diamond_label != NULL);
}

static sw_status refuse_column(const sw_report *report, const char *name, sw_error *err)
{
    /* Scripts count the columns that blastp prints, and it goes past those that it does not know.
     */
    if (report->style.dialect == SW_BLAST_DIALECT) {
        sw_tell(report->style.observer, SW_WARNING, "`outfmt`: leaving out the unknown column '%s'",
                name);
        return SW_OK;
    }
    sw_error_set(err, "`outfmt`: unknown column '%s'; the columns are std sRANK", name);
    for (size_t i = 0; i < sw_column_count && err->text; i++)
        if (has_column(report, &sw_columns[i]))
            sw_error_set(err, "%s %s", sw_error_text(err), sw_columns[i].name);
    return SW_EUSAGE;
}

static sw_status add_column(sw_report *report, const char *name, sw_error *err)
{
    sw_column column;
    if (!sw_find_column(name, &column) || !has_column(report, &column))
        return refuse_column(report, name, err);
    report->needs |= column.needs;
    /* blastp prints a column once, however often it is named. */
    const sw_column *earlier = (const sw_column *)report->columns.data;
    for (size_t i = 0; i < report->columns.size / sizeof column; i++)
        if (earlier[i].name == column.name && report->style.dialect != SW_DIAMOND_DIALECT)
            return SW_OK;
    return sw_buffer_append(&report->columns, &column, sizeof column, err);
}

static sw_status add_standard_columns(sw_report *report, sw_error *err)
{
    static const char *const ids[] = {"qseqid", "sseqid"};
    const size_t replaced = report->style.dialect == SW_DIAMOND_DIALECT ? SW_COUNT(ids) : 0;
    for (size_t i = 0; i < SW_COUNT(standard_columns); i++)
        SW_TRY(add_column(report, i < replaced ? ids[i] : standard_columns[i], err));
    return SW_OK;
}

static sw_status add_word(sw_report *report, const char *word, sw_error *err)
{
    static const char key[] = "delim=";
    if (strncmp(word, key, strlen(key)) != 0)
        return strcmp(word, "std") == 0 ? add_standard_columns(report, err)
                                        : add_column(report, word, err);
    const char *value = word + strlen(key);
    if (strlen(value) != 1 || *value == '"')
        return sw_fail(err, SW_EUSAGE, "`outfmt`: delim= takes one character other than '\"'");
    report->delimiter = *value;
    return SW_OK;
}

static sw_status refuse_format(const char *word, sw_error *err)
{
    sw_error_set(err, "`outfmt`: there is no format '%s'; use one of", word ? word : "");
    for (size_t i = 0; i < SW_COUNT(formats) && err->text; i++)
        sw_error_set(err, "%s %s,", sw_error_text(err), formats[i]->name);
    return sw_fail(err, SW_EUSAGE, "%s as in `outfmt` '6 qseqid sseqid evalue'",
                   sw_error_text(err));
}

/* `words` is cut up in place. */
static sw_status parse_spec(sw_report *report, char *words, sw_error *err)
{
    static const char blanks[] = " \t\r\n";
    char *rest;
    const char *word = strtok_r(words, blanks, &rest);
    for (size_t i = 0; word && i < SW_COUNT(formats); i++)
        if (strcasecmp(word, formats[i]->name) == 0)
            report->format = formats[i];
    for (size_t i = 0; word && report->style.hmmer && i < SW_COUNT(hmmer_formats); i++)
        if (strcmp(word, hmmer_formats[i]->name) == 0)
            report->format = hmmer_formats[i];
    if (!report->format)
        return refuse_format(word, err);
    if (report->style.max_row_identity > 0 && !report->format->rows)
        return sw_fail(err, SW_EUSAGE, "`max_row_identity` needs `outfmt` a3m or stockholm");
    if (report->format->by_query_residue && strcasecmp(report->style.program, "blastx") == 0)
        return sw_fail(err, SW_EUSAGE,
                       "`outfmt`: format %s cannot show the frames of `mode` blastx; use 0 or 6",
                       report->format->name);
    word = strtok_r(NULL, blanks, &rest);
    report->needs = report->format->needs;
    report->delimiter = report->format->delimiter;
    if (!report->delimiter && word && report->style.dialect != SW_BLAST_DIALECT)
        return sw_fail(err, SW_EUSAGE, "`outfmt`: format %s takes no columns; use 6, 7 or 10",
                       report->format->name);
    if (!report->delimiter)
        return SW_OK;
    for (; word; word = strtok_r(NULL, blanks, &rest))
        SW_TRY(add_word(report, word, err));
    return report->columns.size > 0 ? SW_OK : add_standard_columns(report, err);
}

sw_status sw_report_new(const char *spec, const sw_report_style *style, sw_report **out,
                        sw_error *err)
{
    *out = NULL;
    sw_report *report = calloc(1, sizeof *report);
    if (!report)
        return sw_out_of_memory(err);
    report->style = *style;
    report->style.program = style->program ? style->program : "blastp";
    char *words = strdup(spec);
    const sw_status status = words ? parse_spec(report, words, err) : sw_out_of_memory(err);
    free(words);
    if (status == SW_OK)
        *out = report;
    else
        sw_report_free(report);
    return status;
}

void sw_report_free(sw_report *report)
{
    if (!report)
        return;
    sw_buffer_free(&report->columns);
    free(report);
}

void sw_put_program(sw_text *text, const sw_report *report)
{
    for (const char *letter = report->style.program; *letter; letter++)
        sw_put_char(text, (char)toupper((unsigned char)*letter));
    sw_put(text, report->style.dialect == SW_OWN_DIALECT ? " 2.12.0+" : " " SW_BLAST_VERSION "+");
}

const char *sw_report_extension(const sw_report *report)
{
    return report->format->extension;
}

void sw_report_ask(const sw_report *report, sw_search_options *options)
{
    options->with_alignments = report->needs & (SW_NEEDS_ALIGNMENTS | SW_NEEDS_ROWS);
    options->with_rows = report->needs & SW_NEEDS_ROWS;
    options->with_letters = report->needs & SW_NEEDS_LETTERS;
    options->with_taxa = report->needs & SW_NEEDS_TAXA;
    options->hits_at_once =
        report->format->whole_lists || report->style.max_row_identity > 0 ? 0 : HITS_AT_ONCE;
}

sw_status sw_report_start(sw_report *report, const sw_search_summary *search, sw_buffer *out,
                          sw_error *err)
{
    sw_text text = sw_text_begin(out, err);
    report->search = search;
    if (report->format->start)
        report->format->start(&text, report);
    return sw_text_end(&text);
}

static void put_rows(sw_text *text, const sw_report *report, const sw_result *result)
{
    sw_buffer rows = {0};
    if (text->status == SW_OK)
        text->status = sw_choose_rows(report, result, &rows, text->err);
    if (text->status == SW_OK)
        report->format->rows(text, result, (const sw_row *)rows.data, rows.size / sizeof(sw_row));
    sw_buffer_free(&rows);
}

sw_status sw_report_result(const sw_report *report, const sw_result *result, sw_buffer *out,
                           sw_error *err)
{
    return sw_report_stream(report, result, out, NULL, err);
}

sw_status sw_report_stream(const sw_report *report, const sw_result *result, sw_buffer *out,
                           const sw_drain *drain, sw_error *err)
{
    const sw_format *format = report->format;
    sw_text text = sw_text_begin(out, err);
    text.drain = drain;
    const bool first_round = !report->style.rounds || result->round == 1;
    if (format->first_query && result->number == 0 && result->first_hit == 0 && first_round)
        format->first_query(&text, report, result);
    if (report->style.only_aligned && result->hits_in_all == 0)
        return sw_text_end(&text);
    if (format->start_query && result->first_hit == 0)
        format->start_query(&text, report, result);
    if (format->rows)
        put_rows(&text, report, result);
    for (size_t i = 0; format->hit && i < result->hit_count; i++) {
        const sw_hit *hit = result->hits[i];
        for (size_t k = 0; k < hit->alignment_count; k++)
            format->hit(&text, report,
                        &(sw_row){result->query, hit, hit->alignments[k], result->first_hit + i,
                                  &report->style, .result = result});
    }
    const bool last = result->first_hit + result->hit_count == result->hits_in_all;
    if (format->finish_query && last)
        format->finish_query(&text, report, result);
    if (report->style.rounds && last && result->converged && result->round > 1 &&
        format != &sw_xml_format)
        sw_put(&text, "\nSearch has CONVERGED!\n");
    return sw_text_end(&text);
}

sw_status sw_report_finish(const sw_report *report, sw_buffer *out, sw_error *err)
{
    sw_text text = sw_text_begin(out, err);
    if (report->format->finish)
        report->format->finish(&text, report);
    return sw_text_end(&text);
}
