/* The state of the FASTA reader. reader.c finds the records, sequence.c reads their residues, and
 * both tell of faults through diagnoses.c. */
#ifndef SW_FORMAT_INPUT_DRAFT_H
#define SW_FORMAT_INPUT_DRAFT_H

#include "format/input/fasta.h"
#include "format/input/residues.h"

typedef enum { SW_NOT_FASTQ, SW_FASTQ_BASES, SW_FASTQ_QUALITIES } sw_fastq_part;

/* A line whose meaning depends on how its record goes on. */
typedef struct {
    uint64_t line;
    size_t size;
} sw_open_line;

/* The record being read. Above the first header there is one without a header. */
typedef struct {
    sw_buffer header, residues;
    uint32_t id_length;
    uint64_t line; /* of the header, or else of the first text; 0 while there is neither */
    bool has_header, faulty;

    /* Without a header: the first line of each kind. */
    uint64_t sequence_line; /* surely residues */
    uint64_t short_line;    /* residues, or a word */
    uint64_t title_line;    /* valid as residues, but more like a word */
    uint64_t prose_line;    /* cannot be residues */
    bool unlike_a_peptide;  /* it has more than capitals of the usual residues */

    sw_gaps gaps;
    uint64_t chains_line;
    sw_open_line comment;   /* size: the residues before it */
    sw_open_line doubtful;  /* size: its widest group */
    size_t spaced;          /* the residues on lines that have blanks */
    sw_open_line pir_title; /* size: the letters that it put before the real residues */
    size_t pir_header_size; /* without the title, which is put after it */

    sw_fastq_part part;
    sw_buffer qualities;
} sw_draft;

typedef enum {
    SW_NOTE_FAULTY,
    SW_NOTE_EMPTY,
    SW_NOTE_TITLE,
    SW_NOTE_DOUBT,
    SW_NOTE_STRAY,
    /* The rest are about the file's form, and are told once. */
    SW_NOTE_DOT,
    SW_NOTE_CHAINS,
    SW_NOTE_PIR,
    SW_NOTE_KINDS
} sw_note_kind;

typedef struct {
    uint64_t residues, like_nucleotides; /* in the current sample */
    bool past_first_sample;
    uint64_t suspects, first_suspect_line;
} sw_composition;

/* The last records that had one width, gaps included, as the rows of an alignment have. */
typedef struct {
    size_t width;
    uint64_t count;
    bool from_start, has_gaps;
    uint64_t kept_dot_line; /* of the first of them in which a '.' kept its place */
} sw_rows;

struct sw_fasta {
    char *name;
    sw_fasta_options options;
    bool in_memory; /* one sequence, from sw_fasta_read_letters() */
    sw_lines lines;
    sw_line held; /* the header that ended the last record */
    bool ended, after_fastq;
    sw_draft draft;
    sw_record record;
    uint64_t drafts, records, record_line; /* `drafts` counts those left out too */
    uint64_t bytes_at_record, lines_at_record;
    uint64_t notes[SW_NOTE_KINDS], last_fault_line;
    sw_composition composition;
    sw_rows rows;
};

/* Whether a query with no residues is still returned, to get an empty answer. */
static inline bool sw_fasta_answers_empty(const sw_fasta *fasta)
{
    return fasta->options.interactive || (fasta->options.lenient && fasta->options.queries);
}

#endif
