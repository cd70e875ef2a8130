/* The lines below a header become the residues of its record. Each is trimmed and not blank. */
#ifndef SW_FORMAT_INPUT_SEQUENCE_H
#define SW_FORMAT_INPUT_SEQUENCE_H

#include "format/input/draft.h"

bool sw_is_comment(sw_line line);
void sw_fasta_take_comment(sw_fasta *fasta, sw_line line);

/* Remember what a valid line leaves open. The draft had `before` residues without it. */
void sw_fasta_keep_evidence(sw_fasta *fasta, sw_line_verdict verdict, size_t before);

SW_MUST_USE sw_status sw_fasta_take_sequence_line(sw_fasta *fasta, sw_line line, sw_error *err);

/* Settle what the draft's lines left open. A faulty draft is left with no residues. */
SW_MUST_USE sw_status sw_fasta_finish_sequence(sw_fasta *fasta, sw_error *err);

/* At the end of the input: judge what only all its records together show. */
SW_MUST_USE sw_status sw_fasta_conclude_sequences(sw_fasta *fasta, sw_error *err);

#endif
