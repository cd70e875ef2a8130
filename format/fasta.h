/* The one FASTA reader, for databases and queries alike. It never seeks. */
#ifndef SW_FORMAT_FASTA_H
#define SW_FORMAT_FASTA_H

#include <stdbool.h>

#include "format/base/observer.h"
#include "format/record.h"

typedef enum {
    SW_FASTA_STOP, /* the first faulty record is an error */
    SW_FASTA_SKIP, /* faulty records are left out, with a warning */
    SW_FASTA_LIST, /* faulty records are left out, and each is told as an SW_FAULT */
} sw_fasta_on_fault;

typedef struct {
    sw_fasta_on_fault on_fault;
    bool force_protein; /* do not refuse what looks like nucleotides */
    bool queries;       /* no records is fine, and a bare sequence is the record Query_1 */
    bool interactive;   /* a blank line ends a record, which is returned without reading further */
    const sw_observer *observer;
} sw_fasta_options;

typedef struct sw_fasta sw_fasta;

/* Read plain, gzip or zstd FASTA from `path`; "-" is standard input. */
SW_MUST_USE sw_status sw_fasta_open(const char *path, const sw_fasta_options *options,
                                    sw_fasta **out, sw_error *err);

/* *record is valid until the next call, and NULL at the end of the input. */
SW_MUST_USE sw_status sw_fasta_next(sw_fasta *fasta, const sw_record **record, sw_error *err);

/* The line on which the last returned record's header stands. */
uint64_t sw_fasta_line(const sw_fasta *fasta);

/* How many faulty records were left out so far. */
uint64_t sw_fasta_faults(const sw_fasta *fasta);

/* The share of the input read so far, from 0 to 1, or -1 when its size is unknown. */
double sw_fasta_share_read(const sw_fasta *fasta);

/* Takes NULL. */
void sw_fasta_close(sw_fasta *fasta);

#endif
