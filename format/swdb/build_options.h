/* What a build is asked to do, and what it reports. format/db.h starts one. */
#pragma once

#include "format/base/status.h"
#include "format/seq/alphabet.h"

enum {
    SW_DEFAULT_BATCH_SIZE = 1 << 20,
    SW_DEFAULT_BUILD_MEMORY = 1 << 30,
};

typedef struct {
    uint64_t sequences, residues; /* kept */
    uint64_t faults;              /* records left out by `skip_invalid`, or listed by `check` */
    uint64_t removed;             /* records left out by the remove list */
    uint64_t duplicates;          /* records kept although an earlier one has their id */
    bool unchanged;               /* `if_changed` left the output alone */
} sw_build_result;

/* Zero gives the default for every field after `input_count`. */
typedef struct {
    const char *output;        /* unused with `check`; NULL indexes the one input */
    const char *const *inputs; /* FASTA or databases, told by content; "-" is standard input */
    size_t input_count;
    const char *title;   /* default: as sw-mkdb(1) says */
    uint64_t batch_size; /* at most SW_MAX_BATCH_SIZE */
    uint64_t memory; /* on top: the longest record, the remove list, the taxonomy, huge batches */
    const char *tmpdir; /* default: the output's directory, or with no output $TMPDIR */
    unsigned threads;   /* default 1 */
    sw_alphabet alphabet;
    bool keep_final_stop, dot_as_stop, dash_as_unknown, lenient; /* as in format/input/fasta.h */
    bool check; /* write nothing and tell every fault; SW_EINPUT if there was one */
    bool skip_invalid;
    const char *remove_path; /* ids or accessions, as format/input/id_lists.h reads them */
    bool replace;            /* a record replaces those of earlier inputs that have its id */
    bool records_only;       /* keep no title or taxa, of input databases or of the replaced one */
    bool limit_shrink;       /* refuse to lose `max_shrink` percent of the residues, or more */
    double max_shrink;
    bool if_changed;  /* keep an intact output with the same content, title and batch size */
    bool replace_any; /* the output may be any file that is not an input; none of it is kept */
    bool unique_ids;  /* a repeated id is an error */
    bool is_index;    /* set by sw_db_build() */
    /* With any of these, or an input database that has taxa, taxa are stored. A record's come from
     * the first that has some: the map, its input database, `taxon`, its header. */
    const char *taxon_map;
    uint32_t taxon;
    const char *taxonomy;                  /* the directory of NCBI's dump */
    const char *taxon_nodes, *taxon_names; /* its two files, where they lie elsewhere */
    const sw_observer *observer;
    /* If not NULL, called with the complete file just before it takes its name. A failure discards
     * the file. */
    sw_status (*before_commit)(const sw_build_result *result, int fd, sw_error *err);
} sw_build_options;
