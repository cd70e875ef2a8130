#include "tools/front/diamond_search.h"

#define NO_FRAMESHIFTS "alignments stay in one frame; leave it out"
#define NO_PROCESSES "split the search with sw-search --shard"
#define NO_CLUSTERS "there is no clustering"

#define ASKED(field) &sw_diamond_asked.field
#define SEARCH(field) &sw_front_search.search.field

sw_diamond_search_settings sw_diamond_asked = {
    .max_hits = 25, .max_hsps = 1, .composition = 1, .evalue = 0.001};

static int only_choice;

static const sw_option rows[] = {
    {DIAMOND("query", 'q', "FILE", "the queries; default: standard input"),
     .text = &sw_front_search.queries, .once = true},
    {DIAMOND("outfmt", 'f', "N COLUMN...", "6 (default) with optional columns, 0 or 5"),
     .list = ASKED(format), .several = true},
    {DIAMOND("header", 0, "0|simple|verbose", "start format 6 with the columns' names"),
     .list = ASKED(header), .several = true, .given = ASKED(header_given)},
    {DIAMOND("compress", 0, "0|1|zstd", "1 is gzip; the file's name gets .gz or .zst"),
     .choice = &sw_front_search.compression},
    {DIAMOND("unal", 0, "0|1", "1 gives a query without hits a row"), .integer = ASKED(unal),
     .most = 1},
    {DIAMOND("al", 0, "FILE", "write the queries with hits here"), .text = ASKED(aligned)},
    {DIAMOND("un", 0, "FILE", "and those without here"), .text = ASKED(unaligned)},
    {DIAMOND("alfmt", 0, "fasta", "the format of --al"), .choice = &only_choice},
    {DIAMOND("unfmt", 0, "fasta", "the format of --un"), .choice = &only_choice},
    {DIAMOND("xml-blord-format", 0, NULL, "name subjects by their position in XML"),
     .flag = &sw_front_search.style.ordinal_ids},

    {DIAMOND("matrix", 0, "NAME", "default BLOSUM62"), .text = SEARCH(matrix), .field = "matrix"},
    {DIAMOND("custom-matrix", 0, "FILE", "a matrix in NCBI's layout"), .text = SEARCH(matrix)},
    {DIAMOND("gapopen", 0, "N", "the cost of opening a gap"), .integer = SEARCH(gap_open),
     .field = "gap_open"},
    {DIAMOND("gapextend", 0, "N", "the cost of each of its positions"),
     .integer = SEARCH(gap_extend), .field = "gap_extend"},
    {DIAMOND("comp-based-stats", 0, "N", "all but 0 correct for biased composition"),
     .integer = ASKED(composition), .most = 4},
    {DIAMOND("dbsize", 0, "N", "the database size for E-values"), .integer = SEARCH(dbsize)},
    {DIAMOND("swipe", 0, NULL, "align with every subject, as always")},

    {DIAMOND("evalue", 'e', "X", "keep hits with E at most X; default 0.001"),
     .real = ASKED(evalue)},
    {DIAMOND("max-target-seqs", 'k', "N", "hits for each query; default 25; 0 for no limit"),
     .integer = ASKED(max_hits), .least = -1, .most = INT64_MAX, .field = "max_hits"},

    DIAMOND_IGNORED("faster", 0, NULL),
    DIAMOND_IGNORED("fast", 0, NULL),
    DIAMOND_IGNORED("mid-sensitive", 0, NULL),
    DIAMOND_IGNORED("sensitive", 0, NULL),
    DIAMOND_IGNORED("more-sensitive", 0, NULL),
    DIAMOND_IGNORED("very-sensitive", 0, NULL),
    DIAMOND_IGNORED("ultra-sensitive", 0, NULL),
    DIAMOND_IGNORED("freq-masking", 0, NULL),
    DIAMOND_IGNORED("linsearch", 0, NULL),
    DIAMOND_IGNORED("lin-stage1", 0, NULL),
    DIAMOND_IGNORED("no-ranking", 0, NULL),
    DIAMOND_IGNORED("target-indexed", 0, NULL),
    DIAMOND_IGNORED("salltitles", 0, NULL),
    DIAMOND_IGNORED("sallseqid", 0, NULL),
    {.name = "iterate", .value = "MODE...", .several = true},
    {.name = "shape-mask", .value = "SHAPE...", .several = true},
    DIAMOND_IGNORED("masking", 0, "MODE"),
    DIAMOND_IGNORED("soft-masking", 0, "MODE"),
    DIAMOND_IGNORED("motif-masking", 0, "0|1"),
    DIAMOND_IGNORED("tantan-minMaskProb", 0, "X"),
    DIAMOND_IGNORED("ext", 0, "MODE"),
    DIAMOND_IGNORED("algo", 0, "N"),
    DIAMOND_IGNORED("global-ranking", 'g', "N"),
    DIAMOND_IGNORED("block-size", 'b', "X"),
    DIAMOND_IGNORED("index-chunks", 'c', "N"),
    DIAMOND_IGNORED("memory-limit", 'M', "SIZE"),
    DIAMOND_IGNORED("parallel-tmpdir", 0, "DIR"),
    DIAMOND_IGNORED("bin", 0, "N"),
    DIAMOND_IGNORED("seed-cut", 0, "X"),
    DIAMOND_IGNORED("freq-sd", 0, "X"),
    DIAMOND_IGNORED("id2", 0, "N"),
    DIAMOND_IGNORED("xdrop", 'x', "X"),
    DIAMOND_IGNORED("gapped-filter-evalue", 0, "X"),
    DIAMOND_IGNORED("band", 0, "N"),
    DIAMOND_IGNORED("shapes", 's', "N"),
    DIAMOND_IGNORED("ext-chunk-size", 0, "N"),
    DIAMOND_IGNORED("culling-overlap", 0, "X"),
    DIAMOND_IGNORED("range-cover", 0, "X"),

    DIAMOND_REFUSED("frameshift", 'F', NO_FRAMESHIFTS),
    DIAMOND_REFUSED("long-reads", 0, NO_FRAMESHIFTS),
    DIAMOND_REFUSED("range-culling", 0, "use --top or --max-target-seqs"),
    DIAMOND_REFUSED("taxon-k", 0, "add the column staxids, and filter on it"),
    DIAMOND_REFUSED("stop-match-score", 0, "put the score in a --custom-matrix"),
    DIAMOND_REFUSED("daa", 'a', "there is no DAA format; use --out and --outfmt 6"),
    DIAMOND_REFUSED("multiprocessing", 0, NO_PROCESSES),
    DIAMOND_REFUSED("mp-init", 0, NO_PROCESSES),
    DIAMOND_REFUSED("mp-recover", 0, NO_PROCESSES),
    DIAMOND_REFUSED("mp-query-chunk", 0, NO_PROCESSES),
    DIAMOND_REFUSED("member-cover", 0, NO_CLUSTERS),
    DIAMOND_REFUSED("cluster-steps", 0, NO_CLUSTERS),
    DIAMOND_REFUSED("centroid-out", 0, NO_CLUSTERS),
    DIAMOND_REFUSED("clusters", 0, NO_CLUSTERS),
    DIAMOND_REFUSED("edges", 0, NO_CLUSTERS),
    DIAMOND_REFUSED("edge-format", 0, NO_CLUSTERS),
    DIAMOND_REFUSED("forwardonly", 0, "there is no DAA format to view; use --strand plus"),
};

const sw_option_table sw_diamond_search_options = SW_TABLE(rows);
