/* Text with no header above it may prove to be a title, a bare query, or what is left of a record
 * that lost its start. */
#include <string.h>

#include "format/input/foreign.h"
#include "format/input/reader.h"

/* Sets the cause, if so. */
static bool is_foreign(const sw_fasta *fasta, sw_line line, bool first, sw_error *err)
{
    const char *foreign = sw_foreign_format(line, first || line.hit_nul);
    if (foreign)
        sw_error_set(err, "%s", foreign);
    else if (first && line.text[0] == '@')
        sw_error_set(err, "these look like FASTQ reads, not proteins; %s",
                     sw_fasta_nucleotide_remedy(fasta));
    else
        return false;
    return true;
}

static bool is_plain_peptide(sw_line line)
{
    return strspn((const char *)line.text, "ACDEFGHIKLMNPQRSTVWYX*") >= line.size;
}

sw_status sw_fasta_take_loose_line(sw_fasta *fasta, sw_line line, sw_error *err)
{
    sw_draft *draft = &fasta->draft;
    const uint64_t number = fasta->lines.number;
    const bool first = draft->line == 0, foreign = is_foreign(fasta, line, first, err);
    if (!foreign && sw_is_comment(line)) {
        sw_fasta_take_comment(fasta, line);
        return SW_OK;
    }
    if (first)
        draft->line = number;
    if (foreign)
        return sw_fasta_refuse(fasta, number, err);
    if (draft->faulty && fasta->options.interactive)
        return SW_OK;
    if (fasta->after_fastq)
        return sw_fastq_stray_line(fasta, err);
    const size_t before = draft->residues.size;
    sw_line_verdict verdict;
    SW_TRY(sw_fasta_take_residues(fasta, line, &verdict, err));
    draft->like_a_title |= !is_plain_peptide(line);
    if (sw_is_sequence(verdict) && !line.hit_nul) {
        sw_fasta_keep_evidence(fasta, verdict, before);
        if (verdict.kind == SW_LINE_SEQUENCE && draft->sequence_line == 0)
            draft->sequence_line = number;
        return SW_OK;
    }
    if (verdict.kind == SW_LINE_NAMES ||
        (fasta->options.queries && (draft->sequence_line > 0 || fasta->options.lenient)))
        return sw_fasta_bad_line(fasta, line, verdict, err);
    if (draft->prose_line == 0)
        draft->prose_line = number;
    return SW_OK;
}

sw_status sw_fasta_settle_loose_text(sw_fasta *fasta, sw_error *err)
{
    sw_draft *draft = &fasta->draft;
    const bool queries = fasta->options.queries;
    if (fasta->held.text && draft->sequence_line == 0 && (draft->like_a_title || !queries)) {
        sw_fasta_note(fasta, SW_NOTE_TITLE, draft->line, "text before the first header is skipped");
        return SW_OK;
    }
    draft->has_header = queries && draft->prose_line == 0;
    if (draft->has_header)
        return SW_OK;
    if (draft->sequence_line > 0) {
        sw_error_set(err, "residues with no header; put a line such as '>name' above them");
        return sw_fasta_fault(fasta, draft->sequence_line, err);
    }
    sw_error_set(err, "this is not FASTA%s: no header line starts with '>'; check the file",
                 queries ? " or a bare sequence" : "");
    return sw_fasta_fault(fasta, draft->line, err);
}
