/* The lines of a FASTQ record below its header. A line of qualities may start with any character,
 * so only their count shows where a record ends, and after a wrong count nothing can be trusted. */
#include "format/input/reader.h"

static sw_status refuse(sw_fasta *fasta, uint64_t line, const char *cause, sw_error *err)
{
    sw_error_set(err,
                 "this FASTQ record %s; download the file again, or check the step that made it",
                 cause);
    return sw_fasta_refuse(fasta, line, err);
}

/* Each character has a quality, so none may be left out. Old sequencers write '.' for N. */
static sw_status take_bases(sw_fasta *fasta, sw_line line, sw_error *err)
{
    sw_buffer *bases = &fasta->draft.residues;
    SW_TRY(sw_buffer_reserve(bases, line.size, err));
    size_t bad = line.size;
    for (size_t at = 0; at < line.size; at++) {
        const int code = sw_residue_code(line.text[at] == '.' ? 'N' : line.text[at]);
        bases->data[bases->size++] = (uint8_t)(code >= 0 ? code : sw_residue_code('N'));
        if (code < 0)
            bad = SW_MIN(bad, at);
    }
    if (bad == line.size)
        return SW_OK;
    return sw_fasta_bad_line(fasta, line,
                             (sw_line_verdict){.kind = SW_LINE_BAD_CHARACTER, .offset = bad}, err);
}

sw_status sw_fastq_take_line(sw_fasta *fasta, sw_line line, bool has_nul, bool *complete,
                             sw_error *err)
{
    sw_draft *draft = &fasta->draft;
    const uint64_t number = fasta->lines.number;
    *complete = !line.text || (line.size == 0 && !has_nul && fasta->options.interactive);
    if (draft->faulty && fasta->options.interactive)
        return SW_OK;
    if (*complete)
        return refuse(fasta, draft->line, "is cut short", err);
    if (has_nul)
        return refuse(fasta, number, "holds NUL bytes", err);
    if (draft->part == SW_FASTQ_QUALITIES)
        SW_TRY(sw_buffer_append(&draft->qualities, line.text, line.size, err));
    else if (line.text[0] == '+')
        draft->part = SW_FASTQ_QUALITIES;
    else if (line.text[0] == '@' || line.text[0] == '>')
        return refuse(fasta, draft->line, "has no '+' line", err);
    else
        SW_TRY(take_bases(fasta, line, err));
    if (draft->qualities.size > draft->residues.size)
        return refuse(fasta, number, "does not have one quality for each base", err);
    *complete = draft->part == SW_FASTQ_QUALITIES && draft->qualities.size == draft->residues.size;
    return SW_OK;
}

sw_status sw_fastq_stray_line(sw_fasta *fasta, sw_error *err)
{
    return refuse(
        fasta, fasta->lines.number,
        "does not start with '@', or the one above does not have one quality for each base", err);
}
