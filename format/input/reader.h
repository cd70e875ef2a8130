/* The state of the FASTA reader, shared by its parser (reader.c) and its messages (faults.c). */
#ifndef SW_FORMAT_INPUT_READER_H
#define SW_FORMAT_INPUT_READER_H

#include "format/fasta.h"
#include "format/input/residues.h"

typedef enum { SW_NOT_FASTQ, SW_FASTQ_BASES, SW_FASTQ_QUALITIES } sw_fastq_part;

/* The record being read. Above the first header there is one without a header. */
typedef struct {
    sw_buffer header, residues;
    uint32_t id_length;
    uint64_t line; /* of the header, or else of the first text; 0 while there is neither */
    bool has_header, faulty;
    uint64_t sequence_line; /* without a header: the first line that is surely residues */
    uint64_t prose_line;    /* without a header: the first line that cannot be */
    sw_fastq_part part;
    uint64_t qualities;
} sw_draft;

typedef enum {
    SW_NOTE_FAULTY,
    SW_NOTE_EMPTY,
    SW_NOTE_TITLE,
    SW_NOTE_DROPPED,
    SW_NOTE_DOUBT,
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

/* Put the file, the line (unless 0) and the draft's id before the cause in `err`. */
void sw_fasta_locate(const sw_fasta *fasta, uint64_t line, sw_error *err);

/* Mark the draft as faulty for the cause in `err`. Fails unless the options go past faults. */
SW_MUST_USE sw_status sw_fasta_fault(sw_fasta *fasta, uint64_t line, sw_error *err);

/* The same, for a cause that concerns the whole file. Only interactive reading goes past it. */
SW_MUST_USE sw_status sw_fasta_refuse(sw_fasta *fasta, uint64_t line, sw_error *err);

/* A fault, or with `lenient` a warning, for the current line, which was refused with `verdict` or
 * hit NUL bytes. */
SW_MUST_USE sw_status sw_fasta_bad_line(sw_fasta *fasta, sw_line line, sw_line_verdict verdict,
                                        sw_error *err);

/* Take the next line of a FASTQ draft, or the end of the input. */
SW_MUST_USE sw_status sw_fastq_take_line(sw_fasta *fasta, sw_line line, bool *complete,
                                         sw_error *err);

/* Refuse the current line, which follows a whole FASTQ record and is no header. */
SW_MUST_USE sw_status sw_fastq_stray_line(sw_fasta *fasta, sw_error *err);

/* Count a warning about the draft, and tell the first few of each kind. */
void sw_fasta_note(sw_fasta *fasta, sw_note_kind kind, uint64_t line, const char *text);

/* Check the finished draft's letters, or add them to the evidence on what the file holds. */
SW_MUST_USE sw_status sw_fasta_check_alphabet(sw_fasta *fasta, sw_error *err);
SW_MUST_USE sw_status sw_fasta_conclude_alphabet(sw_fasta *fasta, sw_error *err);

/* What to do with nucleotides where proteins are wanted. */
const char *sw_fasta_nucleotide_remedy(const sw_fasta *fasta);

/* At the end of the input: tell the totals, and refuse a file that is wrong as a whole. */
SW_MUST_USE sw_status sw_fasta_conclude(sw_fasta *fasta, sw_error *err);

#endif
