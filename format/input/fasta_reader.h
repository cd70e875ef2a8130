/* The inside of the FASTA reader, which has four parts:
 *   fasta_records.c    finds the records among the lines
 *   fasta_sequences.c  gathers and checks the sequence of a record
 *   fasta_residues.c   turns one line into residue codes, and classifies it
 *   fasta_diagnoses.c  words the faults and warnings */
#pragma once

#include "format/input/fasta.h"
#include "format/input/lines.h"

/* fasta_residues.c */

/* Holds the place of a '.' until the end of its record shows whether it is a gap. */
enum { SW_DOT_CODE = SW_ALPHABET_SIZE };

static inline uint8_t sw_kept_case_bit(const sw_fasta_options *rules)
{
    return rules->keep_case ? SW_LOWER_CASE_BIT : 0;
}

/* What may be gaps in a record. */
typedef struct {
    size_t dots, dropped; /* `dropped` counts the '-' and '~' that left no code */
    bool has_dash, has_three_dots;
} sw_gaps;

enum { SW_LONGEST_WORD = 19 };

typedef enum {
    SW_LINE_SEQUENCE,      /* surely residues: a long run of letters, or regular blocks */
    SW_LINE_SHORT,         /* valid as residues, but could be a word */
    SW_LINE_DOUBTFUL,      /* valid, and either words or a selenoprotein with blanks in it */
    SW_LINE_WORDS,         /* only letters and blanks, but it reads like a title */
    SW_LINE_NAMES,         /* residues in three-letter code */
    SW_LINE_BAD_CHARACTER, /* at `offset` */
} sw_line_kind;

typedef struct {
    sw_line_kind kind;
    size_t offset;         /* of the first character that is no residue */
    size_t groups, widest; /* of residues and gaps, between blanks */
    bool has_chains, dropped_stray;
} sw_line_verdict;

static inline bool sw_is_sequence(sw_line_verdict verdict)
{
    return verdict.kind < SW_LINE_WORDS;
}

/* Append the line's residues to those of its record, leaving out blanks, dashes and position
 * numbers. Unless the verdict is sequence, the appended codes mean nothing. */
SW_MUST_USE sw_status sw_take_residues(sw_line line, const sw_fasta_options *rules,
                                       sw_buffer *residues, sw_gaps *gaps, sw_line_verdict *verdict,
                                       sw_error *err);

/* The fast way to the same result for nearly all real input: take the coming lines for as long as
 * they hold only letters and have already been read. */
SW_MUST_USE sw_status sw_take_letter_lines(sw_lines *lines, const sw_fasta_options *rules,
                                           sw_buffer *residues, sw_error *err);

/* Whether a line that is valid as residues reads like a word all the same. */
bool sw_reads_like_a_title(sw_line line, sw_alphabet alphabet);

typedef enum { SW_NO_NAMES, SW_PERHAPS_NAMES, SW_SURELY_NAMES } sw_names_verdict;

/* Whether a whole record spells residues in three-letter code, with nothing between the names. */
sw_names_verdict sw_codes_spell_names(const uint8_t *codes, size_t length);

/* The reader's state. */

typedef enum { SW_NOT_FASTQ, SW_FASTQ_BASES, SW_FASTQ_QUALITIES } sw_fastq_part;

/* A line whose meaning depends on how its record goes on. */
typedef struct {
    uint64_t line;
    size_t size;
} sw_undecided_line;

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
    sw_undecided_line comment;   /* size: the residues before it */
    sw_undecided_line doubtful;  /* size: its widest group */
    size_t spaced;               /* the residues on lines that have blanks */
    sw_undecided_line pir_title; /* size: the letters that it put before the real residues */
    size_t pir_header_size;      /* without the title, which is put after it */

    sw_fastq_part part;
    sw_buffer qualities;
} sw_pending_record;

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
} sw_aligned_rows;

struct sw_fasta {
    char *name;
    sw_fasta_options options;
    bool in_memory; /* one sequence, from sw_fasta_read_letters() */
    sw_lines lines;
    sw_line held; /* the header that ended the last record */
    bool ended, after_fastq;
    sw_pending_record pending;
    sw_record record;
    sw_buffer case_bits; /* with `keep_case`: the record's, while its letters are checked */
    uint64_t records_read, records, record_line; /* `records_read` counts those left out too */
    uint64_t bytes_at_record, lines_at_record;
    uint64_t notes[SW_NOTE_KINDS], last_fault_line;
    unsigned rules_used;
    sw_composition composition;
    sw_aligned_rows rows;
};

/* Whether a query with no residues is still returned, to get an empty answer. */
static inline bool sw_fasta_answers_empty(const sw_fasta *fasta)
{
    return fasta->options.interactive || (fasta->options.lenient && fasta->options.queries);
}

/* fasta_diagnoses.c: each call takes the cause from `err`. */

/* Put the file, the line (unless 0) and the record's id before the cause. */
void sw_fasta_locate(const sw_fasta *fasta, uint64_t line, sw_error *err);

/* Mark the record as faulty. Fails unless the options go past faults. */
SW_MUST_USE sw_status sw_fasta_fault(sw_fasta *fasta, uint64_t line, sw_error *err);

/* The same, for a cause that concerns the whole file. Only interactive reading goes past it. */
SW_MUST_USE sw_status sw_fasta_refuse(sw_fasta *fasta, uint64_t line, sw_error *err);

/* Set the cause from a verdict. `line` matters only for a bad character. */
void sw_describe_verdict(sw_line line, sw_line_verdict verdict, sw_error *err);

/* A fault for the current line, which was refused with `verdict` or hit NUL bytes. */
SW_MUST_USE sw_status sw_fasta_bad_line(sw_fasta *fasta, sw_line line, sw_line_verdict verdict,
                                        sw_error *err);

/* What to do with nucleotides where proteins are wanted. */
const char *sw_fasta_nucleotide_remedy(const sw_fasta *fasta);

/* Count a warning about the record, and tell the first few of each kind. */
void sw_fasta_note(sw_fasta *fasta, sw_note_kind kind, uint64_t line, const char *text);

/* At the end of the input: tell the totals. Fails if a database's file gave no record. */
SW_MUST_USE sw_status sw_fasta_conclude(sw_fasta *fasta, sw_error *err);

/* fasta_sequences.c: each line that it gets is trimmed and not blank. */

bool sw_is_comment(sw_line line);
void sw_fasta_take_comment(sw_fasta *fasta, sw_line line);

/* Remember what a valid line leaves open. The record had `before` residues without it. */
void sw_fasta_note_undecided(sw_fasta *fasta, sw_line_verdict verdict, size_t before);

SW_MUST_USE sw_status sw_fasta_take_sequence_line(sw_fasta *fasta, sw_line line, sw_error *err);

/* Settle what the record's lines left open. A faulty record is left with no residues. */
SW_MUST_USE sw_status sw_fasta_finish_sequence(sw_fasta *fasta, sw_error *err);

/* At the end of the input: judge what only all its records together show. */
SW_MUST_USE sw_status sw_fasta_conclude_sequences(sw_fasta *fasta, sw_error *err);
