#include "tools/front/diamond/search.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#include "format/identify.h"
#include "format/taxa/taxonomy.h"
#include "tools/cli/files.h"
#include "tools/front/strings.h"

static const sw_diamond_search_settings *const asked = &sw_diamond_asked;
static sw_search_options *const search = &sw_front_search.search;
static sw_report_style *const style = &sw_front_search.style;

/* For the queries without hits, and for those with. */
static sw_output *sorted[2];
static sw_buffer record;

static sw_status choose_format(sw_error *err)
{
    static const char *const names[][2] = {
        {"6", "6"}, {"tab", "6"}, {"5", "5"}, {"xml", "5"}, {"0", "0"}};
    /* The columns may also come as one quoted word. */
    const char *spec;
    SW_TRY(sw_join(asked->format, " ", &spec, err));
    spec = *spec ? spec : "6";
    const size_t length = strcspn(spec, " ");
    for (size_t i = 0; i < SW_COUNT(names); i++)
        if (strlen(names[i][0]) == length && memcmp(names[i][0], spec, length) == 0)
            return sw_string(&sw_front_search.format, err, "%s%s", names[i][1], spec + length);
    return sw_fail(err, SW_EUSAGE, "--outfmt %.*s is not supported: there are 0, 5 and 6",
                   (int)length, spec);
}

static sw_status choose_header(sw_error *err)
{
    int header = asked->header_given ? SW_COMMENT_HEADER : SW_NO_HEADER;
    const sw_option kinds = {.value = "0|simple|verbose", .choice = &header};
    for (size_t i = 0; i < asked->header.count; i++)
        SW_TRY(sw_option_store(&kinds, "--header", asked->header.items[i], err));
    style->header = (sw_table_header)header;
    sw_words line = {(const char **)sw_front_arguments, 0};
    while (line.items[line.count])
        line.count++;
    return sw_join(line, " ", &style->invocation, err);
}

static sw_status name_output(sw_error *err)
{
    static const char *const extensions[] = {
        [SW_COMPRESS_NONE] = "", [SW_COMPRESS_GZIP] = ".gz", [SW_COMPRESS_ZSTD] = ".zst"};
    const char *name = sw_diamond_given.output,
               *extension = extensions[sw_front_search.compression];
    const bool whole = sw_diamond_given.no_auto_append || strcmp(name, "-") == 0 ||
                       sw_replace_is_stream(name) || sw_ends_with(name, extension);
    return sw_string(&sw_front_search.output, err, "%s%s", name, whole ? "" : extension);
}

static sw_status choose_queries(size_t most, sw_error *err)
{
    const sw_words files = asked->queries;
    if (asked->queries_given && files.count == 0)
        return sw_fail(err, SW_EUSAGE, "--query needs a value: FILE");
    if (files.count > most)
        return sw_fail(err, SW_EUSAGE,
                       "--query takes one file, or in blastx two; join them with cat");
    sw_front_search.queries = files.count > 0 ? files.items[0] : "-";
    search->mates = files.count > 1 ? files.items[1] : NULL;
    return SW_OK;
}

static sw_status choose_hits(sw_error *err)
{
    search->comp_based_stats = asked->composition > 0;
    search->max_hits = SW_MAX(asked->max_hits, 0);
    if (asked->best_subjects > 0 && search->top >= 0)
        return sw_fail(err, SW_EUSAGE, "--global-ranking cannot go with --top; leave one out");
    if (asked->best_subjects > 0 &&
        (search->max_hits == 0 || search->max_hits > asked->best_subjects))
        search->max_hits = asked->best_subjects;
    search->evalue = asked->evalue;
    /* Every alignment overlaps another by 0%. */
    search->max_hsps = asked->overlap > 0 ? asked->max_hsps : 1;
    search->max_overlap = asked->overlap;
    search->min_identity = SW_MAX(search->min_identity, asked->approximate_identity);
    if (search->min_bits > 0)
        search->evalue = INFINITY;
    if (search->top >= 0) {
        search->max_hits = 0;
        search->order = "score";
    }
    return SW_OK;
}

/* Without the tree, a clade would not stand for its members. */
static sw_status check_taxonomy(const char *path, sw_error *err)
{
    if (!search->taxa && !search->exclude_taxa)
        return SW_OK;
    sw_file_kind kind;
    sw_db *db = NULL;
    SW_TRY(sw_kind_of_file(path, &kind, err));
    SW_TRY(kind == SW_FILE_DATABASE || access(path, F_OK) != 0 ? sw_db_open(path, &db, err)
                                                               : SW_OK);
    const bool has_tree = db && sw_db_taxonomy(db);
    sw_db_close(db);
    return has_tree ? SW_OK
                    : sw_fail(err, SW_EINPUT,
                              "%s: it holds no taxonomy to choose taxa by; run diamond makedb with "
                              "--taxonmap and --taxonnodes",
                              path);
}

static sw_status sort_query(const sw_result *result, sw_error *err)
{
    const bool aligned = result->hits_in_all > 0;
    sw_output *output = sorted[aligned];
    if (!output || result->first_hit > 0)
        return SW_OK;
    record.size = 0;
    const sw_entry *query = result->query;
    const bool fastq = asked->as_fastq[aligned];
    if (fastq && !result->qualities)
        return sw_fail(
            err, SW_EINPUT,
            "%s: this query is not FASTQ, so it has no qualities; leave out --%sfmt fastq",
            query->id, aligned ? "al" : "un");
    SW_TRY(sw_buffer_printf(&record, err, "%c%s\n%s\n", fastq ? '@' : '>', query->header,
                            query->length > 0 ? query->letters : ""));
    SW_TRY(fastq ? sw_buffer_printf(&record, err, "+\n%s\n", result->qualities) : SW_OK);
    return sw_output_write(output, record.data, record.size, err);
}

sw_status sw_diamond_search(const char *program, sw_error *err)
{
    const char *database;
    SW_TRY(choose_format(err));
    SW_TRY(choose_header(err));
    SW_TRY(name_output(err));
    SW_TRY(sw_diamond_find_database(&database, err));
    SW_TRY(check_taxonomy(database, err));
    SW_TRY(sw_add_word(&sw_front_search.databases, database, err));
    SW_TRY(choose_hits(err));
    search->dash_as_unknown = sw_front_search.searcher.dash_as_unknown = true;
    style->dialect = SW_DIAMOND_DIALECT;
    style->program = program;
    style->database = sw_diamond_given.database;
    style->unaligned = asked->unal == 1;
    style->only_aligned = asked->unal == 0;
    for (size_t i = 0; i < SW_COUNT(sorted); i++)
        SW_TRY(sw_open_output(asked->sorted[i], SW_COMPRESS_NONE, &sorted[i], err));
    sw_front_search.also = sort_query;
    const sw_status status =
        sw_front_run_search(sw_diamond_given.threads, sw_diamond_observer(), err);
    sw_buffer_free(&record);
    return sw_diamond_advise(status, err);
}

/* These have an effect only where the queries are translated. */
static const sw_option blastp_rows[] = {
    DIAMOND_IGNORED("strand", 0, "STRAND"),
    DIAMOND_IGNORED("query-gencode", 0, "N"),
    DIAMOND_IGNORED("min-orf", 'l', "N"),
};
static const sw_option_table blastp_options = SW_TABLE(blastp_rows);

static sw_status blastp(sw_error *err)
{
    if (sw_diamond_given.ignore_warnings)
        search->alphabet = sw_front_search.searcher.alphabet = "protein";
    SW_TRY(choose_queries(1, err));
    return sw_diamond_search("blastp", err);
}

const sw_front sw_diamond_blastp = {
    .name = "diamond",
    .command = "blastp",
    .about = "Search proteins with proteins.",
    .family = &sw_diamond_family,
    .tables = SW_TABLES(&sw_diamond_search_options, &blastp_options),
    .run = blastp,
};

static const sw_option blastx_rows[] = {
    {DIAMOND("strand", 0, "both|plus|minus", "of the queries; default both"),
     .text = &sw_front_search.search.strand, .field = "strand"},
    {DIAMOND("query-gencode", 0, "N", "the genetic code; default 1"),
     .integer = &sw_front_search.search.query_gencode, .field = "query_gencode"},
    {DIAMOND("min-orf", 'l', "N", "turn shorter runs of residues between stops into X"),
     .integer = &sw_front_search.search.min_orf},
    DIAMOND_REFUSED("min-len-ratio", 0, "it compares two proteins; use --subject-cover"),
};
static const sw_option_table blastx_options = SW_TABLE(blastx_rows);

static sw_status blastx(sw_error *err)
{
    search->mode = "blastx";
    search->sum_stats = 0;
    if (sw_diamond_given.ignore_warnings)
        sw_front_search.searcher.alphabet = "protein";
    SW_TRY(choose_queries(2, err));
    return sw_diamond_search("blastx", err);
}

const sw_front sw_diamond_blastx = {
    .name = "diamond",
    .command = "blastx",
    .about = "Search proteins with translated DNA.",
    .family = &sw_diamond_family,
    .tables = SW_TABLES(&blastx_options, &sw_diamond_search_options),
    .run = blastx,
};
