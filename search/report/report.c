/* The one writer of reports. It reads `outfmt`, and passes each result to that format's hooks. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "format/base/sink.h"
#include "format/base/sized_options.h"
#include "format/base/status.h"
#include "search/report/format.h"

static const sw_format *const formats[] = {
    &sw_table_format,           //
    &sw_commented_table_format, //
    &sw_csv_format,             //
    &sw_pairwise_format,        //
    &sw_xml_format,             //
    &sw_a3m_format,             //
    &sw_stockholm_format,       //
    &sw_json_format,            //
    &sw_sam_format,             //
    &sw_paf_format,             //
    &sw_html_format,            //
    &sw_blast_sam_format,       //
    &sw_diamond_sam_format,     //
    &sw_diamond_taxon_format,   //
    &sw_diamond_paf_format,     //
    &sw_hmmer_text_format,      //
    &sw_hmmer_table_format,     //
    &sw_hmmer_domain_format,    //
};

/* ---- Reading `outfmt` ---- */

static const char *const standard_columns[] = {
    "qaccver", "saccver", "pident", "length", "mismatch", "gapopen",
    "qstart",  "qend",    "sstart", "send",   "evalue",   "bitscore",
};

static bool has_column(const sw_report *report, const sw_column *column)
{
    const sw_dialect dialect = report->options.dialect;
    return dialect == SW_OWN_DIALECT ||
           (dialect == SW_BLAST_DIALECT ? !(column->needs & SW_NOT_IN_BLAST)
                                        : column->diamond_label != NULL);
}

static sw_status refuse_column(const sw_report *report, const char *name, sw_error *err)
{
    /* Scripts count the columns that blastp prints, and it skips those that it does not know. */
    if (report->options.dialect == SW_BLAST_DIALECT) {
        sw_tell(report->options.observer, SW_WARNING,
                "`outfmt`: leaving out the unknown column '%s'", name);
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
    for (size_t i = 0; i < report->columns.count; i++)
        if (report->columns.items[i].name == column.name &&
            report->options.dialect != SW_DIAMOND_DIALECT)
            return SW_OK;
    return sw_array_push(&report->columns, err, column);
}

static sw_status add_standard_columns(sw_report *report, sw_error *err)
{
    static const char *const ids[] = {"qseqid", "sseqid"};
    const size_t replaced = report->options.dialect == SW_DIAMOND_DIALECT ? SW_COUNT(ids) : 0;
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

/* For a format without columns. blastp skips the words that it has no use for. */
static sw_status add_switch(sw_report *report, const char *word, sw_error *err)
{
    const sw_format *format = report->format;
    for (size_t i = 0; i < SW_COUNT(format->switches); i++)
        if (format->switches[i] && strcmp(word, format->switches[i]) == 0) {
            report->switches |= 1U << i;
            return SW_OK;
        }
    return report->options.dialect == SW_BLAST_DIALECT
               ? SW_OK
               : sw_fail(err, SW_EUSAGE, "`outfmt`: format %s takes no columns; use 6, 7 or 10",
                         format->name);
}

static sw_status refuse_format(const char *word, sw_error *err)
{
    sw_error_set(err, "`outfmt`: there is no format '%s'; use one of", word ? word : "");
    for (size_t i = 0; i < SW_COUNT(formats) && err->text; i++)
        if (formats[i]->dialect == SW_OWN_DIALECT)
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
        if (strcasecmp(word, formats[i]->name) == 0 &&
            (formats[i]->dialect == SW_OWN_DIALECT ||
             formats[i]->dialect == report->options.dialect))
            report->format = formats[i];
    if (!report->format)
        return refuse_format(word, err);
    if (report->options.max_row_identity > 0 && !report->format->rows)
        return sw_fail(err, SW_EUSAGE, "`max_row_identity` needs `outfmt` a3m or stockholm");
    if (report->format->by_query_residue &&
        (report->mode & (SW_DNA_QUERIES | SW_ALIGNS_BASES)) == SW_DNA_QUERIES)
        return sw_fail(err, SW_EUSAGE,
                       "`outfmt`: format %s cannot show the frames of `mode` %s; use 0 or 6",
                       report->format->name, report->options.program);
    report->needs = report->format->needs;
    report->delimiter = report->format->delimiter;
    while ((word = strtok_r(NULL, blanks, &rest)))
        SW_TRY((report->delimiter ? add_word : add_switch)(report, word, err));
    return !report->delimiter || report->columns.count > 0 ? SW_OK
                                                           : add_standard_columns(report, err);
}

/* ---- Opening ---- */

void sw_report_defaults(sw_report_options *options, size_t size)
{
    const sw_report_options defaults = {
        .size = size,
        .outfmt = "6",
        .descriptions = INT64_MAX,
        .alignments = INT64_MAX,
        .line_length = 60,
        .inclusion_evalue = 0.001,
        .domain_evalue = 10,
        .domain_inclusion_evalue = 0.001,
    };
    memcpy(options, &defaults, SW_MIN(size, sizeof defaults));
}

static sw_status check_options(const sw_report_options *options, sw_error *err)
{
    const struct {
        const char *name;
        double value, least, most;
    } ranges[] = {
        {"max_row_identity", options->max_row_identity, 0, 100},
        {"dialect", options->dialect, SW_OWN_DIALECT, SW_HMMER_DIALECT},
        {"line_length", (double)options->line_length, 1, INT32_MAX},
        {"sort_hits", options->sort_hits, 0, 4},
        {"sort_alignments", options->sort_alignments, 0, 4},
    };
    for (size_t i = 0; i < SW_COUNT(ranges); i++)
        if (!(ranges[i].value >= ranges[i].least && ranges[i].value <= ranges[i].most))
            return sw_fail(err, SW_EUSAGE,
                           "`%s` %.15g is out of range; give a number from %.15g to %.15g",
                           ranges[i].name, ranges[i].value, ranges[i].least, ranges[i].most);
    return SW_OK;
}

static sw_status copy_options(sw_report *report, const sw_report_options *given, const char *mode,
                              sw_error *err)
{
    sw_report_options *own = &report->options;
    sw_report_options_init(own);
    SW_TRY(sw_options_adopt(own, given, err));
    if (own->observer) {
        report->observer = *own->observer;
        own->observer = &report->observer;
    }
    own->outfmt = own->outfmt ? own->outfmt : "6";
    own->program = own->program ? own->program : mode ? mode : "blastp";
    own->title = own->title ? own->title : own->database;
    const char **const strings[] = {&own->database, &own->program, &own->title, &own->invocation};
    for (size_t i = 0; i < SW_COUNT(strings); i++) {
        const char *string = *strings[i] ? *strings[i] : "";
        if (!(*strings[i] = sw_arena_text(&report->strings, string, strlen(string))))
            return sw_out_of_memory(err);
    }
    return check_options(own, err);
}

static sw_status set_up(sw_report *report, const sw_report_options *options,
                        sw_search_options *search, sw_error *err)
{
    SW_TRY(copy_options(report, options, search->mode, err));
    report->mode = sw_mode_traits(search->mode);
    const char *spec = search->all_scores ? "6 qseqid sseqid score" : report->options.outfmt;
    char *words = sw_arena_text(&report->strings, spec, strlen(spec));
    SW_TRY(words ? parse_spec(report, words, err) : sw_out_of_memory(err));
    report->has_heading = search->query_shard <= 1;
    report->has_ending = search->query_shard == search->query_shards;
    search->with_alignments |= (report->needs & (SW_NEEDS_ALIGNMENTS | SW_NEEDS_ROWS)) != 0;
    search->with_rows |= (report->needs & SW_NEEDS_ROWS) != 0;
    search->with_letters |= (report->needs & SW_NEEDS_LETTERS) != 0;
    search->with_taxa |= (report->needs & SW_NEEDS_TAXA) != 0;
    search->with_lca |= (report->needs & SW_NEEDS_LCA) != 0;
    if (report->format->whole_lists || report->options.max_row_identity > 0)
        search->hits_at_once = 0;
    return SW_OK;
}

sw_status sw_report_open(const sw_report_options *options, sw_search_options *search,
                         sw_report **out, sw_error *err)
{
    *out = calloc(1, sizeof **out);
    const sw_status status = *out ? set_up(*out, options, search, err) : sw_out_of_memory(err);
    if (status != SW_OK) {
        sw_report_close(*out);
        *out = NULL;
    }
    return status;
}

const char *sw_report_extension(const sw_report *report)
{
    return report->format->extension;
}

static void free_state(sw_report *report)
{
    if (report->state && report->format->free_state)
        report->format->free_state(report->state);
    free(report->state);
    report->state = NULL;
}

void sw_report_close(sw_report *report)
{
    if (!report)
        return;
    free_state(report);
    sw_array_free(&report->columns);
    sw_buffer_free(&report->pending);
    sw_arena_free(&report->strings);
    free(report);
}

/* ---- Writing ---- */

sw_status sw_write_to_file(void *context, const void *bytes, size_t size, sw_error *err)
{
    return fwrite(bytes, 1, size, context) == size
               ? SW_OK
               : sw_fail(err, SW_EIO, "cannot write: %s", strerror(errno));
}

sw_status sw_flush_text(sw_text *text, const sw_sink *sink)
{
    const size_t size = text->out->size;
    text->out->size = 0;
    if (text->status != SW_OK || size == 0)
        return text->status;
    text->status =
        sw_sink_write(sink->write, sink->context, text->out->data, size, "the report", text->err);
    return text->status;
}

void sw_report_flush_if_long(sw_text *text, const sw_report *report)
{
    if (text->out->size >= 1 << 20)
        sw_flush_text(text, &report->sink);
}

sw_status sw_report_start(sw_report *report, const sw_search_summary *summary, const sw_sink *sink,
                          sw_error *err)
{
    sw_text text = sw_text_begin(&report->pending, err);
    free_state(report);
    report->search = NULL;
    if (report->format->state_size > 0 && !(report->state = calloc(1, report->format->state_size)))
        return sw_out_of_memory(err);
    report->search = summary;
    report->sink = *sink;
    if (report->format->prepare)
        report->format->prepare(&text, report);
    if (report->format->heading && report->has_heading)
        sw_put(&text, report->format->heading);
    if (report->format->start && report->has_heading)
        report->format->start(&text, report);
    return sw_flush_text(&text, &report->sink);
}

static sw_status check_started(const sw_report *report, sw_error *err)
{
    return report->search ? SW_OK : sw_fail(err, SW_EUSAGE, "the report has not been started");
}

sw_status sw_report_add(sw_report *report, const sw_result *result, sw_error *err)
{
    SW_TRY(check_started(report, err));
    const sw_format *format = report->format;
    const sw_report_options *options = &report->options;
    sw_text text = sw_text_begin(&report->pending, err);
    const bool first_round = !options->rounds || result->round == 1;
    if (format->first_query && result->number == 0 && result->first_hit == 0 && first_round)
        format->first_query(&text, report, result);
    if (options->only_aligned && result->hits_in_all == 0)
        return sw_flush_text(&text, &report->sink);
    if (format->start_query && result->first_hit == 0)
        format->start_query(&text, report, result);
    if (format->rows)
        sw_put_msa_rows(&text, report, result);
    for (size_t i = 0; format->hit && i < result->hit_count; i++)
        for (size_t k = 0; k < result->hits[i]->alignment_count; k++) {
            const sw_row row = sw_row_of(options, result, i, k);
            format->hit(&text, report, &row);
        }
    const bool last = result->first_hit + result->hit_count == result->hits_in_all;
    if (format->finish_query && last)
        format->finish_query(&text, report, result);
    if (options->rounds && last && result->converged && result->round > 1 &&
        format != &sw_xml_format)
        sw_put(&text, "\nSearch has CONVERGED!\n");
    return sw_flush_text(&text, &report->sink);
}

sw_status sw_report_finish(sw_report *report, sw_error *err)
{
    SW_TRY(check_started(report, err));
    sw_text text = sw_text_begin(&report->pending, err);
    if (report->format->finish && report->has_ending)
        report->format->finish(&text, report);
    if (report->format->ending && report->has_ending)
        sw_put(&text, report->format->ending);
    return sw_flush_text(&text, &report->sink);
}
