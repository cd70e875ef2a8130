/* The state of the FASTA reader, and what its parts offer each other. */
#ifndef SW_FORMAT_INPUT_READER_H
#define SW_FORMAT_INPUT_READER_H

#include "format/fasta.h"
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

    uint64_t sequence_line; /* without a header: the first line that is surely residues */
    uint64_t prose_line;    /* without a header: the first line that cannot be */
    bool like_a_title;

    sw_open_line comment;  /* size: the residues before it */
    sw_open_line dot;      /* size: as `first_dot` of its verdict */
    sw_open_line chains;   /* size: 1 */
    sw_open_line doubtful; /* size: its widest group */
    size_t spaced;         /* the residues on lines that have blanks */
    bool has_dash;
    sw_open_line pir_title; /* size: the letters that it put before the real residues */
    size_t pir_header_size; /* without the title, which is put after it */

    sw_fastq_part part;
    sw_buffer qualities;
} sw_draft;

typedef enum {
    SW_NOTE_FAULTY,
    SW_NOTE_EMPTY,
    SW_NOTE_TITLE,
    SW_NOTE_FLAW,
    SW_NOTE_DOUBT,
    /* The rest are about the file's form, and are told once. */
    SW_NOTE_DOT,
    SW_NOTE_CHAINS,
    SW_NOTE_PIR,
    SW_NOTE_KINDS
} sw_note_kind;

typedef struct {
    uint64_t residues, like_nucleotides; /* in the sample that decides for the whole file */
    bool decided;
    uint64_t suspects, first_suspect_line;
} sw_composition;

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
};

/* Whether a query with no residues is still returned, to get an empty answer. */
static inline bool sw_fasta_answers_empty(const sw_fasta *fasta)
{
    return fasta->options.interactive || (fasta->options.lenient && fasta->options.queries);
}

/* sequence.c: the lines below a header. Each is trimmed, and is not blank. */

bool sw_is_comment(sw_line line);
void sw_fasta_take_comment(sw_fasta *fasta, sw_line line);

/* As sw_take_residues(), into the draft. With `lenient`, any line gives its letters. */
SW_MUST_USE sw_status sw_fasta_take_residues(sw_fasta *fasta, sw_line line,
                                             sw_line_verdict *verdict, sw_error *err);

/* Remember what a valid line leaves open. The draft had `before` residues without it. */
void sw_fasta_keep_evidence(sw_fasta *fasta, sw_line_verdict verdict, size_t before);

SW_MUST_USE sw_status sw_fasta_take_sequence_line(sw_fasta *fasta, sw_line line, sw_error *err);

/* Settle what the draft's lines left open. A faulty draft is left with no residues. */
SW_MUST_USE sw_status sw_fasta_finish_sequence(sw_fasta *fasta, sw_error *err);

/* loose.c: text with no header above it. */

SW_MUST_USE sw_status sw_fasta_take_loose_line(sw_fasta *fasta, sw_line line, sw_error *err);

/* Make the draft a bare query or a fault, or leave it as a title. */
SW_MUST_USE sw_status sw_fasta_settle_loose_text(sw_fasta *fasta, sw_error *err);

/* fastq.c */

/* Take the next line of a FASTQ draft, or the end of the input. */
SW_MUST_USE sw_status sw_fastq_take_line(sw_fasta *fasta, sw_line line, bool has_nul,
                                         bool *complete, sw_error *err);

/* Refuse the current line, which follows a whole FASTQ record and is no header. */
SW_MUST_USE sw_status sw_fastq_stray_line(sw_fasta *fasta, sw_error *err);

/* composition.c */

/* Check the finished draft's letters, or add them to the evidence on what the file holds. */
SW_MUST_USE sw_status sw_fasta_check_alphabet(sw_fasta *fasta, sw_error *err);
SW_MUST_USE sw_status sw_fasta_conclude_alphabet(sw_fasta *fasta, sw_error *err);

/* What to do with nucleotides where proteins are wanted. */
const char *sw_fasta_nucleotide_remedy(const sw_fasta *fasta);

/* faults.c: messages, each for the cause in `err`. */

/* Put the file, the line (unless 0) and the draft's id before the cause. */
void sw_fasta_locate(const sw_fasta *fasta, uint64_t line, sw_error *err);

/* Mark the draft as faulty. Fails unless the options go past faults. */
SW_MUST_USE sw_status sw_fasta_fault(sw_fasta *fasta, uint64_t line, sw_error *err);

/* The same, for a cause that concerns the whole file. Only interactive reading goes past it. */
SW_MUST_USE sw_status sw_fasta_refuse(sw_fasta *fasta, uint64_t line, sw_error *err);

/* A fault, which `lenient` makes a warning. */
SW_MUST_USE sw_status sw_fasta_flaw(sw_fasta *fasta, uint64_t line, sw_error *err);

/* Set the cause from a verdict. `line` matters only for a bad character. */
void sw_describe_verdict(sw_line line, sw_line_verdict verdict, sw_error *err);

/* A flaw for the current line, which was refused with `verdict` or hit NUL bytes. */
SW_MUST_USE sw_status sw_fasta_bad_line(sw_fasta *fasta, sw_line line, sw_line_verdict verdict,
                                        sw_error *err);

/* Count a warning about the draft, and tell the first few of each kind. */
void sw_fasta_note(sw_fasta *fasta, sw_note_kind kind, uint64_t line, const char *text);

/* At the end of the input: tell the totals. Fails if a database's file gave no record. */
SW_MUST_USE sw_status sw_fasta_conclude(sw_fasta *fasta, sw_error *err);

#endif
