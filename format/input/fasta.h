/* The one FASTA reader, for databases and queries alike. It never seeks. */
#pragma once

#include "format/base/buffer.h"
#include "format/seq/alphabet.h"
#include "format/seq/record.h"

typedef enum {
    SW_FASTA_STOP, /* the first faulty record is an error */
    SW_FASTA_SKIP, /* faulty records are left out, with a warning */
    SW_FASTA_LIST, /* faulty records are left out, and each is told as an SW_FAULT */
} sw_fasta_on_fault;

typedef struct {
    sw_fasta_on_fault on_fault;
    sw_alphabet alphabet;
    bool queries; /* no records is fine, and a record with no header is named Query_N */
    /* A blank line ends a query, which is returned without reading further. Whatever `on_fault`
     * says, an empty or faulty one is told as an SW_FAULT, counted, and returned with length 0. */
    bool interactive;
    /* As BLAST reads: a stray character is dropped and an empty query is returned with length 0,
     * both with a warning, and a subject's header keeps the spaces that end it. */
    bool lenient;
    bool keep_final_stop; /* keep a '*' that ends a sequence */
    bool dot_as_stop;     /* in proteins '.' is a stop even where it could be a gap */
    bool dash_as_unknown; /* '-' is X or N, as in makeblastdb and DIAMOND, and not a gap */
    bool keep_case;       /* the codes of lower-case letters have SW_LOWER_CASE_BIT */
    /* Once *stop_fd is readable, waiting for a pipe, a FIFO or a terminal ends with SW_ESTOPPED. */
    const int *stop_fd;
    const sw_observer *observer;
} sw_fasta_options;

/* The options that can change a file's records, or whether it is refused. Indexes store these bits,
 * and the version, which must rise whenever the same options read some file differently. */
enum {
    SW_RULE_KEEP_FINAL_STOP = 1,
    SW_RULE_DOT_AS_STOP = 2,
    SW_RULE_DASH_AS_UNKNOWN = 4,
    SW_RULE_LENIENT = 8,
    SW_RULE_SURELY_PROTEIN = 16, /* the alphabet is protein, not auto */
    SW_FASTA_READER_VERSION = 1,
};

typedef struct sw_fasta sw_fasta;

/* Read plain, gzip or zstd FASTA, or FASTQ of nucleotides; the path "-" is standard input. */
SW_MUST_USE sw_status sw_fasta_open(const char *path, const sw_fasta_options *options,
                                    sw_fasta **out, sw_error *err);

/* *record is valid until the next call, and NULL at the end of the input. Every good record
 * before a fault is returned before the error is. */
SW_MUST_USE sw_status sw_fasta_next(sw_fasta *fasta, const sw_record **record, sw_error *err);

/* The line on which the last returned record's header stands. */
uint64_t sw_fasta_line(const sw_fasta *fasta);

/* Those of the last returned record, one for each base and without a NUL; NULL unless it is FASTQ.
 */
const char *sw_fasta_qualities(const sw_fasta *fasta);

/* How many faulty records were met so far. */
uint64_t sw_fasta_faults(const sw_fasta *fasta);

/* The rules that may have mattered so far. The others could be on or off, to the same effect. */
unsigned sw_fasta_rules_used(const sw_fasta *fasta);

/* The share of the input read so far, from 0 to 1, or -1 when its size is unknown. */
double sw_fasta_share_read(const sw_fasta *fasta);

/* Takes NULL. */
void sw_fasta_close(sw_fasta *fasta);

/* Replace *codes by those of one sequence, read as a file's sequence lines are. `name` is for
 * messages. An empty query, or a faulty one that the options go past, leaves no codes. An empty
 * subject is a fault. */
SW_MUST_USE sw_status sw_fasta_read_letters(const char *name, const char *letters, size_t size,
                                            const sw_fasta_options *options, sw_buffer *codes,
                                            sw_error *err);

/* Whether nearly all of these residue codes are bases, with at least four kinds among them. */
bool sw_looks_like_nucleotides(const uint8_t *codes, size_t length);

/* Whether sequences are to be taken for DNA, if `alike` of their residues are in such ones. */
bool sw_are_mostly_nucleotides(uint64_t alike, uint64_t residues);
