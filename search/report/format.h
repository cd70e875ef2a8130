/* What a format provides and can use. A new one is a file of hooks, and a row in report.c. */
#pragma once

#include "format/base/buffer.h"
#include "format/seq/range.h"
#include "format/seq/record.h"
#include "format/seq/seqid.h"
#include "search/swsearch.h"

typedef struct sw_column sw_column;

/* One alignment. The rows of a hit come one after another. */
typedef struct {
    const sw_entry *query;
    const sw_hit *hit;
    const sw_alignment *alignment;
    size_t rank; /* of the hit, from 0 */
    const sw_report_options *options;
    const sw_result *result;
    size_t index;            /* of the alignment among those of its hit, from 0 */
    const sw_column *column; /* only in a table */
} sw_row;

/* Whether it is the first alignment of its query. */
static inline bool sw_is_primary(const sw_row *row)
{
    return row->rank == 0 && row->index == 0;
}

/* What a result must hold, beyond scores and headers. */
enum {
    SW_NEEDS_ALIGNMENTS = 1,
    SW_NEEDS_ROWS = 2,
    SW_NEEDS_LETTERS = 4,
    SW_NEEDS_TAXA = 8,
    SW_NEEDS_LCA = 16
};

/* Whether the columns hold bases, as in blastn. In tblastx each covers three. */
static inline bool sw_aligns_bases(const sw_alignment *alignment)
{
    return alignment->query_frame != 0 && alignment->subject_frame != 0 &&
           alignment->query_end >= alignment->query_start &&
           alignment->query_end - alignment->query_start < alignment->length;
}

static inline bool sw_strands_differ(const sw_alignment *alignment)
{
    return (alignment->query_frame < 0) != (alignment->subject_frame < 0);
}

/* The aligned letters, on the plus strand. */
static inline sw_range sw_query_range(const sw_alignment *alignment)
{
    return (sw_range){SW_MIN(alignment->query_start, alignment->query_end) - 1,
                      SW_MAX(alignment->query_start, alignment->query_end)};
}

static inline sw_range sw_subject_range(const sw_alignment *alignment)
{
    return (sw_range){SW_MIN(alignment->subject_start, alignment->subject_end) - 1,
                      SW_MAX(alignment->subject_start, alignment->subject_end)};
}

/* The hooks run in this order, and any may be NULL. `hit` runs for each alignment. */
typedef struct {
    const char *name;        /* in `outfmt` */
    const char *extension;   /* of a file with one query; only multiple alignments have one */
    char delimiter;          /* between columns; 0 if it has none */
    unsigned needs;          /* of SW_NEEDS_*; the columns add theirs */
    bool whole_lists;        /* the query's hooks read its hits, so a result must have them all */
    bool by_query_residue;   /* it has a column for each, so it cannot show a translated query */
    sw_dialect dialect;      /* if not our own, the only one that has it */
    const char *switches[2]; /* words that may follow its name; each sets its bit in the report's */
    size_t state_size;       /* of the report's `state` */
    const char *heading, *ending; /* fixed text before and after all that the hooks write */
    void (*prepare)(sw_text *text, const sw_report *report); /* in every query shard */
    void (*start)(sw_text *text, const sw_report *report);
    void (*first_query)(sw_text *text, const sw_report *report, const sw_result *result);
    void (*start_query)(sw_text *text, const sw_report *report, const sw_result *result);
    void (*hit)(sw_text *text, const sw_report *report, const sw_row *row);
    /* For a multiple alignment: the rows that pass the thresholds and `max_row_identity`. */
    void (*rows)(sw_text *text, const sw_report *report, const sw_result *result,
                 const sw_row *rows, size_t count);
    void (*finish_query)(sw_text *text, const sw_report *report, const sw_result *result);
    void (*finish)(sw_text *text, const sw_report *report);
    void (*free_state)(void *state); /* what it points to */
} sw_format;

struct sw_report {
    const sw_format *format;
    sw_report_options options;
    sw_observer observer; /* that of `options` */
    char delimiter;
    SW_ARRAY(sw_column) columns;
    unsigned needs, switches;
    unsigned mode;                /* the search's sw_mode_traits() */
    void *state;                  /* the format's own, all 0 at each start */
    bool has_heading, has_ending; /* which only the first and the last query shard do */
    const sw_search_summary *search;
    sw_sink sink;
    sw_buffer pending; /* text that the sink has not had yet */
    sw_arena strings;  /* those of `options` */
};

extern const sw_format sw_table_format, sw_commented_table_format, sw_csv_format;
extern const sw_format sw_pairwise_format, sw_xml_format;
extern const sw_format sw_a3m_format, sw_stockholm_format;
extern const sw_format sw_json_format, sw_sam_format, sw_paf_format, sw_html_format;
extern const sw_format sw_blast_sam_format;
extern const sw_format sw_diamond_sam_format, sw_diamond_taxon_format, sw_diamond_paf_format;
extern const sw_format sw_hmmer_text_format, sw_hmmer_table_format, sw_hmmer_domain_format;

/* Alignment `index` of the result's hit `hit`. */
static inline sw_row sw_row_of(const sw_report_options *options, const sw_result *result,
                               size_t hit, size_t index)
{
    return (sw_row){
        result->query,           result->hits[hit], result->hits[hit]->alignments[index],
        result->first_hit + hit, options,           result,
        .index = index};
}

/* Empty the text into the sink. After a failure it is dropped. */
sw_status sw_flush_text(sw_text *text, const sw_sink *sink);

/* Hand the text so far to the sink if it is long. For a format whose text can be far larger than
 * its result; call it where nothing will be taken back. */
void sw_report_flush_if_long(sw_text *text, const sw_report *report);

/* Choose the rows of a multiple alignment, and call the format's `rows`. */
void sw_put_msa_rows(sw_text *text, const sw_report *report, const sw_result *result);

/* Whether an alignment passes jackhmmer's thresholds for inclusion. */
bool sw_hmmer_includes(const sw_report *report, const sw_result *result, const sw_hit *hit,
                       const sw_alignment *alignment);

/* ---- fields.c ---- */

/* The program and its version, as in "BLASTP 2.17.0+". */
void sw_put_program(sw_text *text, const sw_report *report);

/* A header may be several deflines, as in NCBI's nr. Step to the next, starting from {0}. */
static inline bool sw_entry_defline(const sw_entry *entry, sw_defline *each)
{
    return sw_next_defline(entry->header, (uint32_t)entry->header_length, each);
}

void sw_put_id(sw_text *text, const sw_entry *entry);
/* The deflines of an nr header are joined by " >". */
void sw_put_header(sw_text *text, const sw_entry *entry);

/* The whole header, with each id in `form` if it is `parsed`. */
void sw_put_description(sw_text *text, const sw_entry *entry, bool parsed, sw_seqid_form form);

/* The header without its first id. */
void sw_put_after_id(sw_text *text, const sw_entry *entry);

/* As blastp or DIAMOND prints them in its tables. */
void sw_put_evalue(sw_text *text, const sw_alignment *alignment, sw_dialect dialect);
void sw_put_bits(sw_text *text, const sw_alignment *alignment, sw_dialect dialect);

/* As DIAMOND prints bits and percentages. */
void sw_put_short_real(sw_text *text, double value);

/* A base as it is, or for the minus strand its complement. */
char sw_base_on_strand(char base, bool minus);

/* The letters of an alignment's row. */
void sw_put_ungapped(sw_text *text, const char *row);

/* The names of a taxon's ancestors and its own, from the top down; N/A for none. Takes NULL. */
void sw_put_lineage(sw_text *text, const sw_organism *taxon);

/* As sw_put_escaped(), but "..." stands for any further characters. */
void sw_put_at_most(sw_text *text, const char *bytes, size_t size, size_t characters);

/* For sw_put_again(): text without control characters as XML or HTML, all in ASCII. */
void sw_put_entities(sw_text *text, const char *bytes, size_t size);

/* ---- cigar.c ---- */

typedef struct {
    bool reversed;
    bool swapped; /* I and D, as if the query were the reference */
    bool codons;  /* each column counts as three */
} sw_cigar_form;

void sw_put_cigar(sw_text *text, const sw_alignment *alignment, sw_cigar_form form);

/* Nothing for a length of 0. */
void sw_put_cigar_run(sw_text *text, uint64_t length, char operation);

/* AS for the score, and with statistics ZB for the bits and ZE for the E-value, each after a tab.
 */
void sw_put_score_tags(sw_text *text, const sw_alignment *alignment);

/* ---- columns.c ---- */

/* Among a column's `needs`: BLAST has no such column. */
enum { SW_NOT_IN_BLAST = 32 };

struct sw_column { /* NOLINT(clang-analyzer-optin.performance.Padding): in the order of a row */
    const char *name;
    /* On the Fields line; the second is NULL if DIAMOND has no such column. */
    const char *label, *diamond_label;
    unsigned needs;
    const char *without_hit; /* what it shows in a row with no hit; NULL if it needs none */
    void (*put)(sw_text *text, const sw_row *row);
    int variant; /* tells `put` which of several like columns this is */
};

/* Find a column of sw_columns, or one of a rank, such as sgenus. */
bool sw_find_column(const char *name, sw_column *out);

extern const sw_column sw_columns[];
extern const size_t sw_column_count;
