/* libswsearch: exact Smith-Waterman search. swsearch(3) is the manual.
 *
 * Structures grow at their end. Options start from their *_init() macro, and all other structures
 * are only ever reached through pointers that the library gives. */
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
} sw_database_options;

SW_API void sw_database_defaults(sw_database_options *options, size_t size);
#define sw_database_options_init(options) sw_database_defaults((options), sizeof *(options))

/* Create or replace `path` from FASTA files or other databases. `options` may be NULL. */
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
} sw_searcher_options;

SW_API void sw_searcher_defaults(sw_searcher_options *options, size_t size);
#define sw_searcher_options_init(options) sw_searcher_defaults((options), sizeof *(options))

/* Open databases or FASTA files, which act as their concatenation. `options` may be NULL. It is
 * copied, but what the observer's context points to must outlive the searcher. */
SW_API SW_MUST_USE sw_status sw_searcher_open(const char *const *paths, size_t count,
                                              const sw_searcher_options *options, sw_searcher **out,
                                              sw_error *err);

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

typedef struct {
    const sw_entry *query; /* a faulty one that is answered all the same has length 0 */
    uint64_t number;       /* of the query, from 0 */
    const sw_hit *const *hits;
    size_t hit_count;
    /* Unless `hits_at_once` splits the list, these are 0 and `hit_count`. */
    size_t first_hit, hits_in_all;
    double lambda, k; /* the search's, or those of this round's profile */
    uint32_t round;   /* that found these hits, from 1 */
    bool converged;   /* it brought no new subject, so that the rounds ended early */
    bool more_rounds; /* with `every_round`: another result of this query follows */
    const sw_result_profile *profile; /* as `out_pssm` saves it, if the search is `with_profile` */
} sw_result;

/* ---- Searches ---- */

/* Queries with one set of options, whose results come in the same order. One thread may add queries
 * while another takes results, and any may cancel. */
typedef struct sw_search sw_search;

/* Those without a comment are sw-search's options of the same names. */
typedef struct {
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
    bool lenient; /* as BLAST is: a bad character is dropped, and an empty query answered */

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
} sw_search_options;

SW_API void sw_search_defaults(sw_search_options *options, size_t size);
#define sw_search_options_init(options) sw_search_defaults((options), sizeof *(options))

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
    const char *matrix; /* NULL for match and mismatch scores */
    int32_t gap_open, gap_extend;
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
} sw_search_summary;

/* For the thread that takes the results; valid until the search is closed. */
SW_API const sw_search_summary *sw_search_describe(const sw_search *search);

/* Cancels what is left. Takes NULL. */
SW_API void sw_search_close(sw_search *search);

#ifdef __cplusplus
}
#endif

#endif
