/* diamond blastp and blastx. */
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "format/db.h"
#include "tools/front/diamond/diamond.h"

/* ---- Options ---- */

#define NO_FRAMESHIFTS "alignments stay in one frame; leave it out"
#define NO_PROCESSES "split the search with sw-search --shard"
#define NO_STATISTICS "only the built-in matrices have E-values; sw-search --matrix takes any"
#define ONE_CORRECTION "there is one correction for composition, without thresholds; leave it out"
#define FOR_MAKEDB "give it to makedb"
#define NO_CLUSTERS "there is no clustering"

#define MASKERS "0|none|1|seg|tantan"
enum { FIRST_MASKER = 2 };

/* What sw_diamond_search_options stores outside sw_front_search. */
static struct {
    sw_words queries, format, header;
    bool queries_given, header_given;
    bool all_titles, query_length, lineage;
    int64_t max_hits, max_hsps, composition, unal, best_subjects;
    double evalue, approximate_identity, overlap;
    const char *query_paths[2]; /* for the queries without hits, and for those with */
    int as_fastq[2];
    int masking, soft_masking;
} asked = {.max_hits = 25,
           .max_hsps = 1,
           .composition = 1,
           .unal = -1,
           .overlap = 50,
           .evalue = 0.001,
           .masking = -1};

static int extension_mode; /* the other modes give no local alignments */

static const sw_option rows[] = {
    {DIAMOND("query", 'q', "FILE [MATES]", "the queries; default: standard input"),
     .list = &asked.queries, .several = true, .once = true, .given = &asked.queries_given,
     .file = SW_INPUT_FILE},
    {DIAMOND("outfmt", 'f', "N COLUMN...",
             "6 (default) with optional columns, 0, 5, or 101 to 103"),
     .list = &asked.format, .several = true},
    {DIAMOND("header", 0, "0|simple|verbose", "start format 6 with the columns' names"),
     .list = &asked.header, .several = true, .given = &asked.header_given},
    {DIAMOND("compress", 0, "0|1|zstd", "1 is gzip; the file's name gets .gz or .zst"),
     .choice = &sw_front_search.compression},
    {DIAMOND("unal", 0, "0|1", "show queries without hits; default: in all formats but 6"),
     .integer = &asked.unal, .most = 1},
    {DIAMOND("al", 0, "FILE", "write the queries with hits here"), .text = &asked.query_paths[1]},
    {DIAMOND("un", 0, "FILE", "and those without here"), .text = &asked.query_paths[0]},
    {DIAMOND("alfmt", 0, "fasta|fastq", "the format of --al"), .choice = &asked.as_fastq[1]},
    {DIAMOND("unfmt", 0, "fasta|fastq", "the format of --un"), .choice = &asked.as_fastq[0]},
    {DIAMOND("xml-blord-format", 0, NULL, "name subjects by their position in XML"),
     .flag = &sw_front_search.style.ordinal_ids},
    {DIAMOND("salltitles", 0, NULL, "name subjects by their whole titles in format 101"),
     .flag = &asked.all_titles},
    {DIAMOND("sam-query-len", 0, NULL, "add the query's length to format 101, as ZQ"),
     .flag = &asked.query_length},
    {DIAMOND("include-lineage", 0, NULL, "add the taxon's lineage to format 102"),
     .flag = &asked.lineage},

    {DIAMOND("matrix", 0, "NAME", "default BLOSUM62"), .text = SEARCH(matrix), .field = "matrix"},
    {DIAMOND("gapopen", 0, "N", "the cost of opening a gap"), .integer = SEARCH(gap_open),
     .field = "gap_open"},
    {DIAMOND("gapextend", 0, "N", "the cost of each of its positions"),
     .integer = SEARCH(gap_extend), .field = "gap_extend"},
    {DIAMOND("comp-based-stats", 0, "N", "all but 0 correct for biased composition"),
     .integer = &asked.composition, .most = 5},
    {DIAMOND("masking", 0, MASKERS,
             "score the queries' low complexity as X; default: with --comp-based-stats 0"),
     .choice = &asked.masking},
    {DIAMOND("soft-masking", 0, MASKERS, "only drop the alignments that rest on it"),
     .choice = &asked.soft_masking},
    {DIAMOND("dbsize", 0, "N", "the database size for E-values"), .integer = SEARCH(dbsize)},
    {DIAMOND("swipe", 0, NULL, "align with every subject, as always")},

    {DIAMOND("evalue", 'e', "X", "keep hits with E at most X; default 0.001"),
     .real = &asked.evalue},
    {DIAMOND("max-target-seqs", 'k', "N", "hits for each query; default 25; 0 for no limit"),
     .integer = &asked.max_hits, .least = -1, .most = INT64_MAX, .field = "max_hits"},
    {DIAMOND("global-ranking", 'g', "N", "a further limit to the hits for each query"),
     .integer = &asked.best_subjects},
    {DIAMOND("min-score", 0, "BITS", "keep hits with so many bits, whatever their E-value"),
     .real = SEARCH(min_bits), .field = "min_bits"},
    {DIAMOND("top", 0, "PERCENT", "keep all hits this close to the best bit score"),
     .real = SEARCH(top), .most = 100},
    {DIAMOND("max-hsps", 0, "N", "alignments for each pair; default 1; 0 for no limit"),
     .integer = &asked.max_hsps},
    {DIAMOND("culling-overlap", 0, "PERCENT",
             "drop one that lies so far in a better one; default 50"),
     .real = &asked.overlap, .most = 100},
    {DIAMOND("id", 0, "PERCENT", "keep alignments with this identity"),
     .real = SEARCH(min_identity), .most = 100, .field = "min_identity"},
    {DIAMOND("approx-id", 0, "PERCENT", "the same"), .real = &asked.approximate_identity,
     .most = 100},
    {DIAMOND("query-cover", 0, "PERCENT", "keep those that cover this much of the query"),
     .real = SEARCH(min_query_cover), .most = 100, .field = "min_query_cover"},
    {DIAMOND("subject-cover", 0, "PERCENT", "and this much of the subject"),
     .real = SEARCH(min_subject_cover), .most = 100, .field = "min_subject_cover"},
    {DIAMOND("query-or-subject-cover", 0, "PERCENT", "and this much of either"),
     .real = SEARCH(min_either_cover), .most = 100, .field = "min_either_cover"},
    {DIAMOND("min-len-ratio", 0, "X",
             "keep pairs whose shorter has this share of the longer's length"),
     .real = SEARCH(min_length_ratio), .most = 1},
    {DIAMOND("min-query-len", 0, "N", "a shorter query gets no hits"),
     .integer = SEARCH(min_query_length)},
    {DIAMOND("no-self-hits", 0, NULL, "leave out a subject with the query's header and letters"),
     .flag = SEARCH(no_self_hits)},
    {DIAMOND("taxonlist", 0, "LIST", "search only these taxa and their descendants"),
     .text = SEARCH(taxa), .field = "taxa"},
    {DIAMOND("taxon-exclude", 0, "LIST", "search all but these"), .text = SEARCH(exclude_taxa),
     .field = "exclude_taxa"},
    {DIAMOND("seqidlist", 0, "FILE", "search only these ids or accessions"), .text = SEARCH(ids),
     .field = "ids", .file = SW_INPUT_FILE},
    {DIAMOND("skip-missing-seqids", 0, NULL, "go past those that are missing, as always")},

    IGNORED("faster", 0, NULL),
    IGNORED("fast", 0, NULL),
    IGNORED("mid-sensitive", 0, NULL),
    IGNORED("sensitive", 0, NULL),
    IGNORED("more-sensitive", 0, NULL),
    IGNORED("very-sensitive", 0, NULL),
    IGNORED("ultra-sensitive", 0, NULL),
    IGNORED("linclust-20", 0, NULL),
    IGNORED("shapes-6x10", 0, NULL),
    IGNORED("shapes-30x10", 0, NULL),
    IGNORED("freq-masking", 0, NULL),
    IGNORED("linsearch", 0, NULL),
    IGNORED("lin-stage1", 0, NULL),
    IGNORED("lin-combo", 0, NULL),
    IGNORED("linclust-banded-ext", 0, NULL),
    IGNORED("anchored-swipe", 0, NULL),
    IGNORED("hamming-dist-boundary-check", 0, NULL),
    IGNORED("hit-membuf", 0, NULL),
    IGNORED("no-block-size-limit", 0, NULL),
    IGNORED("no-ranking", 0, NULL),
    IGNORED("target-indexed", 0, NULL),
    {.name = "iterate", .value = "MODE...", .several = true},
    {.name = "shape-mask", .value = "SHAPE...", .several = true},
    IGNORED("motif-masking", 0, "0|1"),
    {.name = "ext", .value = "banded-fast|banded-slow|full", .choice = &extension_mode},
    IGNORED("algo", 0, "N"),
    IGNORED("block-size", 'b', "X"),
    IGNORED("index-chunks", 'c', "N"),
    IGNORED("memory-limit", 'M', "SIZE"),
    IGNORED("parallel-tmpdir", 0, "DIR"),
    IGNORED("bin", 0, "N"),
    IGNORED("seed-cut", 0, "X"),
    IGNORED("freq-sd", 0, "X"),
    IGNORED("id2", 0, "N"),
    IGNORED("xdrop", 'x', "X"),
    IGNORED("gapped-filter-evalue", 0, "X"),
    IGNORED("band", 0, "N"),
    IGNORED("shapes", 's', "N"),
    IGNORED("ext-chunk-size", 0, "N"),
    IGNORED("load-threads", 0, "N"),
    IGNORED("minichunk", 0, "N"),
    IGNORED("tile-size", 0, "N"),
    IGNORED("sketch-size", 0, "N"),
    IGNORED("swipe-task-size", 0, "N"),
    IGNORED("query-parallel-limit", 0, "N"),
    IGNORED("ungapped-evalue", 0, "X"),
    IGNORED("ungapped-evalue-short", 0, "X"),
    IGNORED("short-query-ungapped-bitscore", 0, "X"),
    IGNORED("log-evalue-scale", 0, "X"),
    IGNORED("heartbeat", 0, NULL),

    /* These matter only to a command, a format or an option that is refused. */
    IGNORED("range-cover", 0, "X"),
    IGNORED("sallseqid", 0, NULL),
    IGNORED("daa-build-version", 0, "N"),
    IGNORED("oid-output", 0, NULL),
    IGNORED("cut-bar", 0, NULL),
    IGNORED("check-multi-target", 0, NULL),
    IGNORED("bootstrap", 0, NULL),
    IGNORED("roc-file", 0, "FILE"),
    IGNORED("family-map", 0, "FILE"),
    IGNORED("family-map-query", 0, "FILE"),

    /* These have no effect in DIAMOND either. */
    IGNORED("window", 'w', "N"),
    IGNORED("ungapped-score", 0, "N"),
    IGNORED("hit-band", 0, "N"),
    IGNORED("hit-score", 0, "N"),
    IGNORED("gapped-xdrop", 'X', "X"),
    IGNORED("rank-ratio", 0, "X"),
    IGNORED("rank-ratio2", 0, "X"),
    IGNORED("lambda", 0, "X"),
    IGNORED("K", 0, "X"),

    REFUSED("frameshift", 'F', NO_FRAMESHIFTS),
    REFUSED("long-reads", 0, NO_FRAMESHIFTS),
    REFUSED("range-culling", 0, "use --top or --max-target-seqs"),
    REFUSED("taxon-k", 0, "add the column staxids, and filter on it"),
    REFUSED("custom-matrix", 0, NO_STATISTICS),
    REFUSED("stop-match-score", 0, NO_STATISTICS),
    REFUSED("tantan-minMaskProb", 0, "SEG stands in for tantan; leave it out"),
    REFUSED("cbs-angle", 0, ONE_CORRECTION),
    REFUSED("length-ratio-threshold", 0, ONE_CORRECTION),
    REFUSED("query-match-distance-threshold", 0, ONE_CORRECTION),
    REFUSED("in", 0, FOR_MAKEDB),
    REFUSED("taxonmap", 0, FOR_MAKEDB),
    REFUSED("taxonnodes", 0, FOR_MAKEDB),
    REFUSED("taxonnames", 0, FOR_MAKEDB),
    REFUSED("seq", 0, "give it to getseq"),
    REFUSED("daa", 'a', "there is no DAA format; use --out and --outfmt 6"),
    REFUSED("multiprocessing", 0, NO_PROCESSES),
    REFUSED("mp-init", 0, NO_PROCESSES),
    REFUSED("mp-recover", 0, NO_PROCESSES),
    REFUSED("mp-query-chunk", 0, NO_PROCESSES),
    REFUSED("mp-self", 0, NO_PROCESSES),
    REFUSED("aln-out", 0, NO_CLUSTERS),
    REFUSED("reps", 0, NO_CLUSTERS),
    REFUSED("kmer-ranking", 0, NO_CLUSTERS),
    REFUSED("round-coverage", 0, NO_CLUSTERS),
    REFUSED("round-approx-id", 0, NO_CLUSTERS),
    REFUSED("mutual-cover", 0, NO_CLUSTERS),
    REFUSED("no-reassign", 0, NO_CLUSTERS),
    REFUSED("symmetric", 0, NO_CLUSTERS),
    REFUSED("member-cover", 0, NO_CLUSTERS),
    REFUSED("cluster-steps", 0, NO_CLUSTERS),
    REFUSED("centroid-out", 0, NO_CLUSTERS),
    REFUSED("clusters", 0, NO_CLUSTERS),
    REFUSED("edges", 0, NO_CLUSTERS),
    REFUSED("edge-format", 0, NO_CLUSTERS),
    REFUSED("forwardonly", 0, "there is no DAA format to view; use --strand plus"),
};

const sw_option_table sw_diamond_search_options = {rows, SW_COUNT(rows)};

/* ---- Searching ---- */

static sw_search_options *const search = &sw_front_search.search;
static sw_report_options *const style = &sw_front_search.style;

/* For the queries without hits, and for those with. */
static sw_output *query_files[2];
static sw_buffer record;

static sw_status choose_format(sw_error *err)
{
    static const char *const names[][2] = {
        {"6", "6"},     {"tab", "6"},   {"5", "5"},     {"xml", "5"},   {"0", "0"},
        {"101", "101"}, {"sam", "101"}, {"102", "102"}, {"103", "103"}, {"paf", "103"}};
    /* The columns may also come as one quoted word. */
    const char *spec;
    SW_TRY(sw_join(asked.format, " ", &spec, err));
    spec = *spec ? spec : "6";
    const size_t length = strcspn(spec, " ");
    for (size_t i = 0; i < SW_COUNT(names); i++)
        if (strlen(names[i][0]) == length && memcmp(names[i][0], spec, length) == 0)
            return sw_string(&sw_front_search.format, err, "%s%s", names[i][1], spec + length);
    return sw_fail(err, SW_EUSAGE,
                   "--outfmt %.*s is not supported: there are 0, 5, 6, 101, 102 and 103",
                   (int)length, spec);
}

/* Format 102 has the ancestor of the hits that another format would list, with --top 10. */
static sw_status adapt_to_format(sw_error *err)
{
    enum { TAXON_TOP = 10 };
    const char **format = &sw_front_search.format;
    if (strcmp(*format, "101") == 0)
        return sw_string(format, err, "101%s%s", asked.all_titles ? " salltitles" : "",
                         asked.query_length ? " qlen" : "");
    if (strcmp(*format, "102") != 0)
        return SW_OK;
    search->with_lca = search->lca_of_listed = true;
    if (search->top < 0 && search->min_bits == 0)
        search->top = TAXON_TOP;
    *format = asked.lineage ? "102 qlineage" : "102";
    return SW_OK;
}

static sw_status choose_header(sw_error *err)
{
    int header = asked.header_given ? SW_COMMENT_HEADER : SW_NO_HEADER;
    const sw_option kinds = {.value = "0|simple|verbose", .choice = &header};
    for (size_t i = 0; i < asked.header.count; i++)
        SW_TRY(sw_option_store(&kinds, "--header", asked.header.items[i], err));
    style->header = (sw_table_header)header;
    return SW_OK;
}

static sw_status name_output(sw_error *err)
{
    const char *name = sw_diamond_given.output,
               *extension = sw_command_compression_suffix(&sw_front_search);
    const bool whole = sw_diamond_given.no_auto_append || strcmp(name, "-") == 0 ||
                       sw_replace_is_stream(name) || sw_ends_with(name, extension);
    return sw_string(&sw_front_search.output, err, "%s%s", name, whole ? "" : extension);
}

static sw_status choose_queries(size_t most, sw_error *err)
{
    const sw_words files = asked.queries;
    if (asked.queries_given && files.count == 0)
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
    search->comp_based_stats = asked.composition > 0;
    search->max_hits = SW_MAX(asked.max_hits, 0);
    if (asked.best_subjects > 0 && search->top >= 0)
        return sw_fail(err, SW_EUSAGE, "--global-ranking cannot go with --top; leave one out");
    if (asked.best_subjects > 0 &&
        (search->max_hits == 0 || search->max_hits > asked.best_subjects))
        search->max_hits = asked.best_subjects;
    search->evalue = asked.evalue;
    /* Every alignment overlaps another by 0%. */
    search->max_hsps = asked.overlap > 0 ? asked.max_hsps : 1;
    search->max_overlap = asked.overlap;
    search->min_identity = SW_MAX(search->min_identity, asked.approximate_identity);
    if (search->min_bits > 0)
        search->evalue = INFINITY;
    if (search->top >= 0) {
        search->max_hits = 0;
        search->order = "score";
    }
    return SW_OK;
}

/* SEG, set to mask little, stands in for tantan. Beside the correction for composition it brings
 * the hits no closer to DIAMOND's, so there it has to be asked for. */
static void choose_mask(void)
{
    search->hard_mask = asked.masking < 0 ? asked.composition == 0 : asked.masking >= FIRST_MASKER;
    if (search->hard_mask || asked.soft_masking >= FIRST_MASKER)
        search->mask = "seg 10 1.8 2.1";
}

/* Without the tree, a clade would not stand for its members. */
static sw_status check_taxonomy(const char *path, sw_error *err)
{
    if (!search->taxa && !search->exclude_taxa && !search->with_lca)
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
                              "%s: it holds no taxonomy %s; run diamond makedb with "
                              "--taxonmap and --taxonnodes",
                              path, search->with_lca ? "for --outfmt 102" : "to choose taxa by");
}

static sw_status write_query(const sw_result *result, sw_error *err)
{
    const bool aligned = result->hits_in_all > 0;
    sw_output *output = query_files[aligned];
    if (!output || result->first_hit > 0)
        return SW_OK;
    record.size = 0;
    const sw_entry *query = result->query;
    const bool fastq = asked.as_fastq[aligned];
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

static sw_status run_search(sw_error *err)
{
    const char *database;
    SW_TRY(choose_format(err));
    SW_TRY(adapt_to_format(err));
    SW_TRY(choose_header(err));
    SW_TRY(name_output(err));
    SW_TRY(sw_diamond_find_database(&database, err));
    SW_TRY(check_taxonomy(database, err));
    SW_TRY(sw_add_word(&sw_front_search.databases, database, err));
    SW_TRY(choose_hits(err));
    choose_mask();
    search->dash_as_unknown = sw_front_search.searcher.dash_as_unknown = true;
    style->dialect = SW_DIAMOND_DIALECT;
    style->database = sw_diamond_given.database;
    style->unaligned = asked.unal == 1;
    style->only_aligned = asked.unal == 0;
    for (size_t i = 0; i < SW_COUNT(query_files); i++)
        SW_TRY(sw_open_output(asked.query_paths[i], SW_COMPRESS_NONE, &query_files[i], err));
    sw_front_search.on_result = write_query;
    const sw_status status =
        sw_front_run_search(sw_diamond_given.threads, sw_diamond_observer(), err);
    sw_buffer_free(&record);
    return sw_diamond_advise(status, err);
}

/* These have an effect only where the queries are translated. */
static const sw_option blastp_rows[] = {
    IGNORED("strand", 0, "STRAND"),
    IGNORED("query-gencode", 0, "N"),
    IGNORED("min-orf", 'l', "N"),
};

static sw_status blastp(sw_error *err)
{
    if (sw_diamond_given.ignore_warnings)
        search->alphabet = sw_front_search.searcher.alphabet = "protein";
    SW_TRY(choose_queries(1, err));
    return run_search(err);
}

static const sw_option blastx_rows[] = {
    {DIAMOND("strand", 0, "both|plus|minus", "of the queries; default both"),
     .text = SEARCH(strand), .field = "strand"},
    {DIAMOND("query-gencode", 0, "N", "the genetic code; default 1"),
     .integer = SEARCH(query_gencode), .field = "query_gencode"},
    {DIAMOND("min-orf", 'l', "N", "turn shorter runs of residues between stops into X"),
     .integer = SEARCH(min_orf)},
    REFUSED("min-len-ratio", 0, "it compares two proteins; use --subject-cover"),
};

static sw_status blastx(sw_error *err)
{
    search->mode = "blastx";
    search->sum_stats = 0;
    if (sw_diamond_given.ignore_warnings)
        sw_front_search.searcher.alphabet = "protein";
    SW_TRY(choose_queries(2, err));
    return run_search(err);
}

const sw_front sw_diamond_searches[] = {
    {"diamond", "Search proteins with proteins.", &sw_diamond_family, blastp,
     .tables = SW_TABLES(&sw_diamond_search_options, SW_TABLE(blastp_rows)), .command = "blastp"},
    {"diamond", "Search proteins with translated DNA.", &sw_diamond_family, blastx,
     .tables = SW_TABLES(SW_TABLE(blastx_rows), &sw_diamond_search_options), .command = "blastx"},
    {0},
};
