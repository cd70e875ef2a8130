/* libswsearch: exact Smith-Waterman search. swsearch(3) is the manual.
 *
 * Two kinds of structure may gain fields: options, which start from their *_init() macro, and those
 * that are only reached through pointers that the library gives. A new field lies past the whole of
 * the earlier structure, so the `size` of options tells which fields a program has; `reserved`
 * bytes were padding once, and stay unused. The other structures that a program makes itself
 * cannot grow: sw_error, sw_observer, sw_sink and sw_file_opener. */
#ifndef SWSEARCH_H
#define SWSEARCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What the library's callers see of its base: failures, and messages along the way. */
#ifndef SW_FORMAT_BASE_PUBLIC_H
#define SW_FORMAT_BASE_PUBLIC_H

#define SW_API __attribute__((visibility("default")))
#define SW_MUST_USE __attribute__((warn_unused_result))

typedef enum {
    SW_OK,
    SW_EINPUT,   /* bad input or a damaged database */
    SW_ENEWER,   /* an intact database that needs a later version */
    SW_EIO,      /* the system refused a read or a write */
    SW_EUSAGE,   /* the request itself is wrong */
    SW_ENOMEM,   /* host memory or threads ran out */
    SW_EDEVICE,  /* the requested device, or its memory, cannot be had */
    SW_ESTOPPED, /* the caller asked for an early end */
} sw_status;

/* Start from {0} and release with sw_error_clear(). Each thread needs its own. A word in backticks,
 * here and in an observer's messages, is the name of an option. */
typedef struct {
    char *text;
} sw_error;

/* Never NULL: a message that could not be stored reads "out of memory". */
SW_API const char *sw_error_text(const sw_error *err);

SW_API void sw_error_clear(sw_error *err);

typedef enum {
    SW_FAULT,   /* an error that the run goes past in order to list others */
    SW_WARNING, /* something that the user should know */
    SW_DETAIL,  /* for a user who has asked for more */
} sw_severity;

/* Both functions may be called from any thread, and either may be NULL. */
typedef struct {
    void (*message)(void *context, sw_severity severity, const char *text);
    /* `done` of `total` units, such as "cells" or "B". A total of 0 is unknown. */
    void (*progress)(void *context, const char *unit, double done, double total);
    void *context;
} sw_observer;

#endif

/* For a number whose default depends on other options. */
enum { SW_NOT_GIVEN = INT32_MIN };

SW_API const char *sw_version(void);

/* A sequence and its header. Each text also ends in a NUL. */
typedef struct {
    const char *id, *header; /* the header starts with the id, and has no '>' */
    size_t id_length, header_length;
    const char *letters; /* capitals and '*'; NULL where they were not asked for */
    uint32_t length;
} sw_entry;

/* Where bytes go. A `write` that fails may leave `err` empty. */
typedef sw_status sw_write_function(void *context, const void *bytes, size_t size, sw_error *err);
typedef struct {
    sw_write_function *write;
    void *context;
} sw_sink;

/* A `write` whose context is a FILE *. The caller flushes and closes that. */
SW_API SW_MUST_USE sw_status sw_write_to_file(void *context, const void *bytes, size_t size,
                                              sw_error *err);

/* For a program that creates a search's files itself, as to give them their names with its own. */
typedef sw_status sw_open_function(void *context, const char *path, sw_sink *out, sw_error *err);
typedef struct {
    sw_open_function *open;
    void *context;
} sw_file_opener;

/* ---- Databases ---- */

/* One thread at a time may use it. */
typedef struct sw_database sw_database;

typedef struct {
    uint32_t format_version;
    const char *alphabet, *title, *content_hash;
    uint64_t sequences, residues, batches;
    uint32_t min_length, max_length;
} sw_database_summary;

typedef struct {
    uint64_t sequences, residues;
    bool unchanged; /* `if_changed` left the old database alone */
} sw_build_summary;

/* Those without a comment are sw-mkdb's options of the same names. */
typedef struct {
    size_t size;
    const char *title, *alphabet, *tmpdir, *remove;
    uint64_t batch_size, memory;
    int64_t threads; /* 0 is every usable CPU */
    double max_shrink;
    bool skip_invalid, if_changed, keep_final_stop, dot_as_stop;
    const sw_observer *observer;
    const char *taxon_map, *taxonomy;
    int64_t taxon;
    bool records_only;
    char reserved[7];

    bool replace, check;
    bool lenient, dash_as_unknown; /* as in a search */
    bool unique_ids;               /* a repeated id is an error */
    bool replace_any; /* `path` may be any file that is not an input; none of it is kept */
    const char *taxon_nodes, *taxon_names; /* the files of `taxonomy`, where they lie elsewhere */
    /* Either may be NULL. The first sees the complete file before it takes its name, and discards
     * it by failing. */
    sw_status (*before_commit)(void *context, const sw_build_summary *summary, int fd,
                               sw_error *err);
    void (*on_success)(void *context, const sw_build_summary *summary);
    void *context;
} sw_database_options;

SW_API void sw_database_defaults(sw_database_options *options, size_t size);
#define sw_database_options_init(options) sw_database_defaults((options), sizeof *(options))

/* Create or replace `path` from FASTA files or databases, ours or BLAST's. `options` may be NULL,
 * and with `check` so may `path`. Otherwise a NULL `path` indexes the one input. */
SW_API SW_MUST_USE sw_status sw_database_build(const char *path, const char *const *inputs,
                                               size_t input_count,
                                               const sw_database_options *options, sw_error *err);

SW_API SW_MUST_USE sw_status sw_database_open(const char *path, sw_database **out, sw_error *err);

SW_API const sw_database_summary *sw_database_describe(const sw_database *database);

/* The record at `position` in the input, from 0. *out is valid until the next call. */
SW_API SW_MUST_USE sw_status sw_database_fetch(sw_database *database, uint64_t position,
                                               const sw_entry **out, sw_error *err);

/* The positions of the records with this id or accession, valid until the next such call. */
SW_API SW_MUST_USE sw_status sw_database_find(sw_database *database, const char *id,
                                              const uint64_t **positions, size_t *count,
                                              sw_error *err);

/* Takes NULL. */
SW_API void sw_database_close(sw_database *database);

/* ---- The searcher ---- */

/* Databases, threads and a device. Any number of threads may search with it at once. */
typedef struct sw_searcher sw_searcher;

/* These decide the speed and never the results, but for how a FASTA file is read. */
typedef struct {
    size_t size;
    int64_t threads;     /* 0 is every usable CPU */
    const char *device;  /* "auto", "cpu", "gpu", or cards as in "gpu:0,1" */
    uint64_t gpu_memory; /* cap for each card; 0 is none */
    uint64_t cpu_memory; /* in which the CPU keeps the database between searches */
    const char *cpu_isa; /* NULL is the best */
    const char *scan;    /* "auto", or "exact" for no shortcuts */
    const char *alphabet;
    bool keep_final_stop, dot_as_stop;
    bool ends_with_process; /* closing may leave the GPU to the system, which is faster */
    const sw_observer *observer;
    bool lenient; /* as in a search */
    char reserved[7];

    bool dash_as_unknown; /* as in a search */
    char reserved_2[7];
} sw_searcher_options;

SW_API void sw_searcher_defaults(sw_searcher_options *options, size_t size);
#define sw_searcher_options_init(options) sw_searcher_defaults((options), sizeof *(options))

/* Open databases, ours or BLAST's, or FASTA files, which act as their concatenation. `options` may
 * be NULL. It is copied, but what the observer's context points to must outlive the searcher. */
SW_API SW_MUST_USE sw_status sw_searcher_open(const char *const *paths, size_t count,
                                              const sw_searcher_options *options, sw_searcher **out,
                                              sw_error *err);

/* The same for `count` sequences in memory, which are copied. A hit's position is its index, so an
 * empty one is refused. Where `headers` or one of them is NULL or empty, the id is Subject_N. */
SW_API SW_MUST_USE sw_status sw_searcher_open_sequences(const char *const *headers,
                                                        const char *const *letters, size_t count,
                                                        const sw_searcher_options *options,
                                                        sw_searcher **out, sw_error *err);

/* Whether its first database holds nucleotides. */
SW_API bool sw_searcher_has_dna(const sw_searcher *searcher);

/* Show `visit` each subject with its letters, in the order of their positions, until it fails. */
typedef sw_status (*sw_entry_visitor)(void *context, const sw_entry *subject, sw_error *err);
SW_API SW_MUST_USE sw_status sw_searcher_visit(const sw_searcher *searcher, sw_entry_visitor visit,
                                               void *context, sw_error *err);

/* Close its searches first. Takes NULL. */
SW_API void sw_searcher_close(sw_searcher *searcher);

/* ---- Results ---- */

/* All but the first three fields are 0 unless the search is `with_alignments`. */
typedef struct {
    int32_t score;
    double bits, evalue; /* NaN if the scoring system has no statistics */
    /* From 1, the ends included. */
    uint32_t query_start, query_end, subject_start, subject_end;
    uint32_t length, identities, positives, gaps, gap_opens; /* in columns */
    const char *cigar; /* M is a pair, I a query residue alone, D a subject residue alone */
    /* For each column, if the search is `with_rows`: the two letters or '-', and between them the
     * letter of an identity, '+' for another positive pair, or a space. */
    const char *query_row, *middle_row, *subject_row;
    /* BLAST's, from -3 to 3, or 0 for a protein. Starts and ends are then in bases, and on a minus
     * strand the start is the higher. In blastn the query's frame is 1, and the subject's 1 or -1.
     */
    int32_t query_frame, subject_frame;
} sw_alignment;

/* A taxon by NCBI's number. A name that the database's taxonomy does not have is empty. */
typedef struct {
    uint32_t id;
    const char *scientific_name, *common_name, *blast_name;
    const char *superkingdom, *kingdom, *phylum; /* the scientific names of those ancestors */
    const char *lineage; /* from below the root to itself, a line each: rank, tab and name */
    const char *rank;
} sw_organism;

typedef struct {
    const sw_entry *subject;
    uint64_t position;                     /* of the subject, in the concatenated databases */
    const sw_alignment *const *alignments; /* the best first */
    size_t alignment_count;                /* at least 1 */
    const sw_organism *const *taxa;        /* by rising id, if the search is `with_taxa` */
    size_t taxon_count;
    uint32_t query_covered; /* how much of the query lies in any of them */
} sw_hit;

/* Position i scores scores[i * stride + c - 'A'] against the letter c, and has '*' after 'Z'. */
typedef struct {
    uint32_t length;
    const int16_t *scores;
    size_t stride;
} sw_result_profile;

/* A subject that the scan could not rule out. */
typedef struct {
    uint64_t position;
    uint32_t length;
    int32_t score; /* only for telling the likelier ones */
} sw_candidate;

typedef struct {
    const sw_entry *query; /* a faulty one that is answered all the same has length 0 */
    uint64_t number;       /* of the query, from 0 */
    const sw_hit *const *hits;
    size_t hit_count;
    /* Unless `hits_at_once` splits the list, these are 0 and `hit_count`. */
    size_t first_hit, hits_in_all;
    double lambda, k; /* the search's, this round's profile's, or without gaps the query's */
    uint32_t round;   /* that found these hits, from 1 */
    bool converged;   /* it brought no new subject, so that the rounds ended early */
    bool more_rounds; /* with `every_round`: another result of this query follows */
    const sw_result_profile *profile; /* as `out_pssm` saves it, if the search is `with_profile` */
    bool truncated; /* `max_hits` was not given, and the query has more hits than its default */
    const char *qualities;          /* of a FASTQ query, as its file has them; otherwise NULL */
    const sw_candidate *candidates; /* with `only_candidates`, best first */
    size_t candidate_count;
    const sw_organism *lca; /* the query's taxon, if it has one and the search is `with_lca` */
} sw_result;

/* ---- Searches ---- */

/* Queries with one set of options, whose results come in the same order. One thread may add queries
 * while another takes results, and any may cancel. */
typedef struct sw_search sw_search;

/* Those without a comment are sw-search's options of the same names. */
typedef struct { /* NOLINT(clang-analyzer-optin.performance.Padding): fields are only appended */
    size_t size;

    const char *mode, *strand;
    int64_t query_gencode, db_gencode, sum_stats;

    const char *matrix;
    int64_t match, mismatch, gap_open, gap_extend;
    int64_t comp_based_stats;
    int64_t dbsize;

    double evalue;
    int64_t min_score, max_hits;
    bool keep_ties, all_scores;
    const char *ids, *exclude_ids, *taxa, *exclude_taxa;
    double min_identity, min_query_cover, min_subject_cover, min_bits, top;
    int64_t max_hsps, culling_limit;
    const char *order;
    bool no_self_hits;

    const char *alphabet;
    bool skip_invalid, interactive, keep_final_stop, dot_as_stop;
    bool lenient; /* as in BLAST, a stray character is dropped, and an empty query answered */

    bool with_alignments;  /* on by default; without them a search only scores */
    bool with_rows;        /* the alignments as text */
    bool with_letters;     /* of the whole subjects */
    bool with_taxa;        /* of the subjects */
    uint64_t hits_at_once; /* if not 0, a longer list may come as several results */

    int64_t shard, shards;    /* from 1; results then have no hits: see sw_search_take_part() */
    const char *const *merge; /* part files to take the hits from, instead of scanning */
    size_t merge_count;
    int64_t query_shard, query_shards; /* from 1; the queries must be a regular file */

    int64_t iterations;
    double inclusion_evalue;
    const char *query_msa, *in_pssm; /* the search then takes no other queries */
    const char *out_pssm, *out_ascii_pssm;
    bool pssm_after_last_round;
    bool every_round;  /* a result for each round, not for the last alone */
    bool with_profile; /* in each result */
    int64_t round;     /* before the last, results have no hits: see sw_search_take_part() */
    const char *round_file;

    const sw_observer *observer; /* for this search's own messages; NULL is the searcher's */

    bool small_percentages; /* do not refuse one between 0 and 1 as a likely fraction */
    int64_t msa_query_row;  /* the row of `query_msa` that is the query, from 1; 0 is the first */
    int64_t pseudocounts;   /* for each column of a profile; 0 chooses them by its information */

    /* For DIAMOND's options: see swsearch(3). */
    double min_either_cover, min_length_ratio, max_overlap;
    bool dash_as_unknown;
    int64_t min_query_length, min_orf;
    const char *mates;

    const sw_file_opener *opener; /* if not NULL, it opens the files that the search writes */

    const char *mask; /* it may have parameters, as in "dust 20 64 1" and "seg 12 2.2 2.5" */
    bool mask_lower_case;
    bool hard_mask; /* masked letters score as X or N, but count and show as they are */
    bool ungapped;
    bool early_start; /* as in megablast: see swsearch(3) */
    double max_drop;
    int64_t word_size;

    /* If not NULL, only these subjects are searched. E-values still use the size of all. */
    const uint64_t *positions;
    size_t position_count;
    /* Results have candidates and no hits: the subjects, at least as long as the query, that might
     * be its hits, or have it as a hit if the two changed places. */
    bool only_candidates;
    bool size_of_positions; /* E-values use the size of `positions` alone, as with `ids` */
    char reserved_after_candidates[6];

    bool with_lca;      /* in each result; `lca` implies it */
    bool lca_of_listed; /* as in DIAMOND: of the listed hits, whatever their scores */
    const char *lca;
} sw_search_options;

SW_API void sw_search_defaults(sw_search_options *options, size_t size);
#define sw_search_options_init(options) sw_search_defaults((options), sizeof *(options))

/* Those of these that hold for a `mode`. None does for NULL, or for an unknown one. */
enum { SW_DNA_QUERIES = 1, SW_DNA_SUBJECTS = 2, SW_ALIGNS_BASES = 4 };
SW_API unsigned sw_mode_traits(const char *mode);

/* Refuse what is wrong with the options whatever the database, without the wait for a searcher. */
SW_API SW_MUST_USE sw_status sw_search_check(const sw_search_options *options, sw_error *err);

/* `options` may be NULL. It is not used after the call, but what its observer's context points to
 * must outlive the search. */
SW_API SW_MUST_USE sw_status sw_search_open(sw_searcher *searcher, const sw_search_options *options,
                                            sw_search **out, sw_error *err);

/* Add a query, without waiting. A faulty one is refused, and the search goes on without it. */
SW_API SW_MUST_USE sw_status sw_search_add(sw_search *search, const char *header,
                                           const char *letters, sw_error *err);

/* Whether more queries would speed it up. Adding only while this holds keeps memory bounded. */
SW_API bool sw_search_wants_more(sw_search *search);

/* Say that no more queries come. */
SW_API void sw_search_end_queries(sw_search *search);

/* Take the remaining queries from a file, or for "-" from standard input, as they are needed. A
 * fault comes from sw_search_next(): for a regular file before any result, and otherwise after
 * those of the queries before it. */
SW_API SW_MUST_USE sw_status sw_search_read(sw_search *search, const char *path, sw_error *err);

/* Wait up to `seconds`, and tell whether sw_search_next() would now return at once. */
SW_API bool sw_search_wait(sw_search *search, double seconds);

/* Wait for the next result, which is valid until the next call. *out is NULL after the last. Once
 * it has failed, it goes on failing. */
SW_API SW_MUST_USE sw_status sw_search_next(sw_search *search, const sw_result **out,
                                            sw_error *err);

/* The bytes that a shard has added to its part file, or a `round` to its round file, since the last
 * call. Call it after each sw_search_next(), the last included. */
SW_API const void *sw_search_take_part(sw_search *search, size_t *size);

/* Make sw_search_next() fail with SW_ESTOPPED. The searcher stays usable. */
SW_API void sw_search_cancel(sw_search *search);

typedef struct {
    const char *matrix;                             /* NULL for match and mismatch scores */
    int32_t gap_open, gap_extend;                   /* 0 if `ungapped` */
    double evalue;                                  /* the cut-off; infinite for none */
    double lambda, k;                               /* NaN without statistics */
    uint64_t database_sequences, database_residues; /* in all shards */
    uint64_t subjects, subject_residues;            /* in this one */
    unsigned threads;
    const char *mode;
    int32_t match, mismatch; /* in blastn, and otherwise 0 */

    /* The rest is complete once the last result has been taken. */
    uint64_t queries, query_residues, hits;
    uint64_t faulty_queries;
    uint64_t earlier_queries;    /* in the query shards before this one */
    const char *device, *kernel; /* NULL if nothing was scanned */
    double cells, cells_bound, cells_exact, cells_rescored, cells_skipped;
    uint64_t peak_device_memory, uploaded_bytes;
    double device_seconds, read_seconds, scan_seconds, stall_seconds, align_seconds, finish_seconds;

    bool ungapped; /* known from the start */

    uint64_t device_traces; /* pairs, or parts of them, whose alignments a GPU found */
} sw_search_summary;

/* For the thread that takes the results; valid until the search is closed. */
SW_API const sw_search_summary *sw_search_describe(const sw_search *search);

/* Show `visit` each subject of all shards, in order and without its letters, until it fails.
 * `summary` is sw_search_describe()'s own, not a copy. */
typedef sw_status (*sw_subject_visitor)(void *context, uint64_t position, const sw_entry *subject,
                                        sw_error *err);
SW_API SW_MUST_USE sw_status sw_search_visit_subjects(const sw_search_summary *summary,
                                                      sw_subject_visitor visit, void *context,
                                                      sw_error *err);

/* Cancels what is left. Takes NULL. */
SW_API void sw_search_close(sw_search *search);

/* ---- Given pairs of a searcher's subjects ---- */

/* It tells what a search would report, with no scan. It runs on the searcher's threads. */
typedef struct sw_pair_search sw_pair_search;

typedef struct {
    uint64_t query, subject; /* positions */
} sw_position_pair;

/* Of `options`, which may be NULL, it uses the scoring and the cut-offs for each alignment. */
SW_API SW_MUST_USE sw_status sw_pair_search_open(sw_searcher *searcher,
                                                 const sw_search_options *options,
                                                 sw_pair_search **out, sw_error *err);

/* Call `visit`, from any thread, with the index of each pair that is a hit. Its `subject` has only
 * a length. Pairs with one query are cheaper if they lie together, by rising subject. */
typedef void (*sw_hit_visitor)(void *context, size_t pair, const sw_hit *hit);
SW_API SW_MUST_USE sw_status sw_pair_search_run(sw_pair_search *search,
                                                const sw_position_pair *pairs, size_t count,
                                                sw_hit_visitor visit, void *context, sw_error *err);

/* The same for any options that give the same hits. */
SW_API uint64_t sw_pair_search_fingerprint(const sw_pair_search *search);

/* From any thread: make this run and all later ones fail with SW_ESTOPPED. */
SW_API void sw_pair_search_cancel(sw_pair_search *search);

/* Takes NULL. */
SW_API void sw_pair_search_close(sw_pair_search *search);
/* ---- Given pairs of sequences ---- */

/* Aligns pairs on the CPU, without a database. One thread at a time may use it; any may cancel. */
typedef struct sw_pair_aligner sw_pair_aligner;

/* These are the options of a search and a searcher with the same names. */
typedef struct {
    size_t size;
    const char *mode, *strand, *alphabet; /* nucleotide without a `mode` stands for blastn */
    int64_t query_gencode, db_gencode;
    const char *matrix;
    int64_t match, mismatch, gap_open, gap_extend;
    int64_t comp_based_stats; /* 0 by default, for the textbook's scores */
    int64_t dbsize;           /* 0 is the length of each pair's subject */
    bool ungapped, keep_final_stop, dot_as_stop, with_alignments, with_rows;
    int64_t threads;
    const char *cpu_isa;
    const sw_observer *observer;
} sw_pair_options;

SW_API void sw_pair_defaults(sw_pair_options *options, size_t size);
#define sw_pair_options_init(options) sw_pair_defaults((options), sizeof *(options))

/* `options` may be NULL. What its observer's context points to must outlive the aligner. */
SW_API SW_MUST_USE sw_status sw_pair_aligner_open(const sw_pair_options *options,
                                                  sw_pair_aligner **out, sw_error *err);

/* Point out[i] to the best alignment of queries[i] with subjects[i], valid until the next call. If
 * none scores above 0, it is empty. After a failure, the first NULL is that of the faulty pair. */
SW_API SW_MUST_USE sw_status sw_align_pairs(sw_pair_aligner *aligner, const char *const *queries,
                                            const char *const *subjects, size_t count,
                                            const sw_alignment **out, sw_error *err);

/* Make sw_align_pairs() fail with SW_ESTOPPED, now and from now on. */
SW_API void sw_pair_aligner_cancel(sw_pair_aligner *aligner);

/* Takes NULL. */
SW_API void sw_pair_aligner_close(sw_pair_aligner *aligner);

/* ---- Clusters ---- */

/* The clusters of a searcher's subjects. One thread at a time may use it, and any may wait or
 * cancel. */
typedef struct sw_clustering sw_clustering;

/* Those without a comment are sw-cluster's options of the same names. */
typedef struct {
    size_t size;
    const char *method, *split;
    int64_t seed;
    double min_identity, min_cover;
    const char *cover, *identity_of;
    bool with_pairs;        /* find every link, and not only those that decide the clusters */
    bool small_percentages; /* as in a search */
    const sw_search_options *search; /* NULL, or the options with SW_OPTION_FOR_CLUSTERS */
    const sw_observer *observer;
    const char *input_name; /* what messages call the subjects; may be NULL */
    /* Files to write, or NULL. They take their names when the clustering is finished. */
    const char *output, *representatives, *pairs;
} sw_cluster_options;

SW_API void sw_cluster_defaults(sw_cluster_options *options, size_t size);
#define sw_cluster_options_init(options) sw_cluster_defaults((options), sizeof *(options))

/* Its arrays are by position. A shard has only the first four fields. */
typedef struct {
    uint64_t sequences;
    const sw_entry *entries;
    double cells_scanned;
    uint64_t pairs_aligned;

    uint64_t clusters, singletons, largest;
    const uint64_t *representatives; /* their positions */
    const uint64_t *cluster_sizes;   /* 0 for a sequence that is no representative */
    const uint32_t *parts;           /* from 1; NULL without `split` */
    const uint64_t *part_sizes;      /* by part, from 0 */
    size_t part_count;
} sw_cluster_summary;

typedef struct {
    uint64_t first, second; /* positions, the lower first */
    double identity, first_cover, second_cover;
    double evalue; /* NaN without statistics, and for copies that no search would find */
} sw_link;

typedef enum {
    SW_CLUSTER_TABLE,
    SW_CLUSTER_REPRESENTATIVES,
    SW_CLUSTER_PAIRS,   /* the links that have not been taken yet */
    SW_CLUSTER_OVERVIEW /* a few lines for people */
} sw_cluster_text;

/* As sw_search_check(). */
SW_API SW_MUST_USE sw_status sw_cluster_check(const sw_cluster_options *options, sw_error *err);

/* Read the subjects, and start the work in the background. `options` may be NULL. Its texts, the
 * observer's context and the searcher must outlive the clustering. */
SW_API SW_MUST_USE sw_status sw_clustering_open(sw_searcher *searcher,
                                                const sw_cluster_options *options,
                                                sw_clustering **out, sw_error *err);

/* Wait up to `seconds`, and tell whether the work has ended. */
SW_API bool sw_clustering_wait(sw_clustering *clustering, double seconds);

/* These four wait for its end, and fail if it has failed. */
SW_API SW_MUST_USE sw_status sw_clustering_finish(sw_clustering *clustering,
                                                  const sw_cluster_summary **out, sw_error *err);
/* *out is valid until the next call, and NULL after the last link. */
SW_API SW_MUST_USE sw_status sw_clustering_next_link(sw_clustering *clustering, const sw_link **out,
                                                     sw_error *err);
SW_API SW_MUST_USE sw_status sw_clustering_write(sw_clustering *clustering, sw_cluster_text which,
                                                 const sw_sink *sink, sw_error *err);
SW_API SW_MUST_USE sw_status sw_clustering_write_part(sw_clustering *clustering,
                                                      const sw_sink *sink, sw_error *err);

/* Make what is left of the work fail with SW_ESTOPPED. */
SW_API void sw_clustering_cancel(sw_clustering *clustering);

/* Cancels what is left. Takes NULL. */
SW_API void sw_clustering_close(sw_clustering *clustering);

/* ---- The table of options, for command lines and for bindings to other languages ---- */

typedef enum {
    SW_DATABASE_OPTIONS,
    SW_SEARCHER_OPTIONS,
    SW_SEARCH_OPTIONS,
    SW_CLUSTER_OPTIONS
} sw_options_struct;

typedef enum {
    SW_OPTION_FLAG,       /* bool */
    SW_OPTION_INTEGER,    /* int64_t */
    SW_OPTION_SHARD,      /* int64_t, and the next field is the number of shards */
    SW_OPTION_SIZE,       /* uint64_t */
    SW_OPTION_REAL,       /* double */
    SW_OPTION_PERCENTAGE, /* double; between 0 and 1 it needs `small_percentages` */
    SW_OPTION_TEXT,       /* const char *, as are the next three */
    SW_OPTION_TAXA,       /* NCBI's numbers, with commas between them */
    SW_OPTION_PATH,
    SW_OPTION_ID_FILE, /* the path of a list of ids */
    SW_OPTION_PATHS,   /* const char *const *, and the next field is their count */
    SW_OPTION_SHARES,  /* const char *: numbers, with commas between them */
} sw_option_type;

enum {
    SW_OPTION_INPUT = 1 << 0,           /* it names what is read */
    SW_OPTION_OUTPUT = 1 << 1,          /* it names what is written */
    SW_OPTION_ONCE = 1 << 2,            /* a command line that gives it twice is mistaken */
    SW_OPTION_ZERO_IS_UNSET = 1 << 3,   /* so a command line takes it from 1 up */
    SW_OPTION_CHECKED_IN_USE = 1 << 4,  /* its range does not tell which values are valid */
    SW_OPTION_FILTER = 1 << 5,          /* if set, scores alone cannot choose the hits */
    SW_OPTION_FREE_IN_SHARDS = 1 << 6,  /* a number or flag in which shards and merge may differ */
    SW_OPTION_NOT_FOR_SCRIPTS = 1 << 7, /* a binding offers no keyword for it */
    SW_OPTION_FOR_CLUSTERS = 1 << 8,    /* of a search's options: a clustering takes it too */
};

typedef struct {      /* NOLINT(clang-analyzer-optin.performance.Padding) */
    const char *name; /* of the field */
    size_t offset;
    sw_option_type type;
    /* For command lines, which leave out an option without help: BLAST's name for it, what to call
     * its value, and a line of help, with other options' names in backticks. */
    const char *blast_name, *value, *help;
    double initial;     /* of a number or flag, after the *_init() macro */
    double least, most; /* a `most` of 0 is none */
    double limit;       /* if not 0, the greatest magnitude that this version can work with */
    unsigned traits;    /* those above */
} sw_option_info;

/* The options of a structure, from index 0, in the order of --help. NULL after the last. */
SW_API const sw_option_info *sw_options_describe(sw_options_struct which, size_t index);

/* Show `visit` each path that the options name, the inputs first, until it fails. */
typedef sw_status (*sw_file_visitor)(void *context, const char *path, bool written, sw_error *err);
SW_API SW_MUST_USE sw_status sw_search_visit_files(const sw_search_options *options,
                                                   sw_file_visitor visit, void *context,
                                                   sw_error *err);
/* The same for the files that a searcher was opened on. */
SW_API SW_MUST_USE sw_status sw_searcher_visit_files(const sw_searcher *searcher,
                                                     sw_file_visitor visit, void *context,
                                                     sw_error *err);

/* ---- Reports ---- */

/* Results as text, in one of sw-search's formats. One thread at a time may use it. */
typedef struct sw_report sw_report;

/* Whose conventions a report follows, where they differ, and the versions that it then names. */
typedef enum { SW_OWN_DIALECT, SW_BLAST_DIALECT, SW_DIAMOND_DIALECT, SW_HMMER_DIALECT } sw_dialect;
#define SW_BLAST_VERSION "2.17.0"
#define SW_DIAMOND_VERSION "2.2.2"
#define SW_HMMER_VERSION "3.3.2"

typedef enum { SW_NO_HEADER, SW_NAMES_HEADER, SW_COMMENT_HEADER } sw_table_header;

typedef struct {
    size_t size;
    const char *outfmt;      /* as in sw-search */
    double max_row_identity; /* as in sw-search; 0 keeps all rows */
    const char *database;    /* its name, in formats 0, 5, 7 and html */
    const sw_observer *observer;

    /* The rest is for programs that stand in for others. */
    const char *program; /* NULL is the search's mode */
    sw_dialect dialect;
    bool parsed_subjects, parsed_queries; /* show ids as after makeblastdb -parse_seqids */
    bool only_aligned;                    /* leave out a query without hits */
    bool rounds;                          /* each result is one round, as psiblast shows them */

    /* Format 0 */
    const char *title;                /* of the database, instead of its name */
    int64_t descriptions, alignments; /* the most hits to list, and to show aligned */
    int64_t line_length;
    int32_t sort_hits, sort_alignments; /* as blastp's -sorthits and -sorthsps number them */
    bool show_gis, corrected;           /* whole ids; say that composition was corrected for */

    /* Format 5 */
    bool ordinal_ids;      /* name a subject by its position */
    bool whole_accessions; /* give the id for the accession */

    /* Formats 6 and 10 */
    bool unaligned; /* a query without hits gets a row */
    sw_table_header header;
    const char *invocation; /* the command line, for SW_COMMENT_HEADER and SAM */

    /* SW_HMMER_DIALECT adds the formats hmmer, tblout and domtblout. These are jackhmmer's --noali,
     * -Z, --domZ (0 for the true counts), --incE, --domE, --domT and --incdomE. */
    bool no_alignments;
    double targets, reported_targets;
    double inclusion_evalue, domain_evalue, domain_bits, domain_inclusion_evalue;
} sw_report_options;

SW_API void sw_report_defaults(sw_report_options *options, size_t size);
#define sw_report_options_init(options) sw_report_defaults((options), sizeof *(options))

/* Choose a format for the search that `search` is about to open, and add to `search` what the
 * format needs. `options` may be NULL. It is not used after the call, but what its observer's
 * context points to must outlive the report. */
SW_API SW_MUST_USE sw_status sw_report_open(const sw_report_options *options,
                                            sw_search_options *search, sw_report **out,
                                            sw_error *err);

/* The extension for a file with one query's multiple alignment; NULL for any other format. */
SW_API const char *sw_report_extension(const sw_report *report);

/* Write the heading, each result in turn, and the ending. The sink has the text when each call
 * returns. `summary` is sw_search_describe()'s. A finished report can start again. */
SW_API SW_MUST_USE sw_status sw_report_start(sw_report *report, const sw_search_summary *summary,
                                             const sw_sink *sink, sw_error *err);
SW_API SW_MUST_USE sw_status sw_report_add(sw_report *report, const sw_result *result,
                                           sw_error *err);
SW_API SW_MUST_USE sw_status sw_report_finish(sw_report *report, sw_error *err);

/* Takes NULL. */
SW_API void sw_report_close(sw_report *report);

/* Write the picture of the format html, as one SVG element. It reads the query's length, the
 * subjects' ids, and the alignments' scores, frames and places in the query. */
SW_API SW_MUST_USE sw_status sw_result_draw(const sw_result *result, const sw_sink *sink,
                                            sw_error *err);

#ifdef __cplusplus
}
#endif

#endif
