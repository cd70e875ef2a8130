/* What the FASTA reader says about its input. Each call takes the cause from `err`. */
#ifndef SW_FORMAT_INPUT_DIAGNOSES_H
#define SW_FORMAT_INPUT_DIAGNOSES_H

#include "format/input/draft.h"

/* Put the file, the line (unless 0) and the draft's id before the cause. */
void sw_fasta_locate(const sw_fasta *fasta, uint64_t line, sw_error *err);

/* Mark the draft as faulty. Fails unless the options go past faults. */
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

/* Count a warning about the draft, and tell the first few of each kind. */
void sw_fasta_note(sw_fasta *fasta, sw_note_kind kind, uint64_t line, const char *text);

/* At the end of the input: tell the totals. Fails if a database's file gave no record. */
SW_MUST_USE sw_status sw_fasta_conclude(sw_fasta *fasta, sw_error *err);

#endif
