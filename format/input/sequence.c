/* The lines below a header become the residues of its record. */
#include <string.h>

#include "format/input/reader.h"

enum { LEAST_PIR_LINE = 40 };

/* BioMart ends a whole download with a stamp. */
bool sw_is_comment(sw_line line)
{
    static const char stamp[] = "[success]";
    return !line.hit_nul && (line.text[0] == ';' || line.text[0] == '#' ||
                             (line.size == strlen(stamp) && !memcmp(line.text, stamp, line.size)));
}

/* Residues may go on after a ';', unless it hides a header. */
void sw_fasta_take_comment(sw_fasta *fasta, sw_line line)
{
    sw_draft *draft = &fasta->draft;
    const bool anywhere = line.text[0] == ';' && line.text[1] != '>';
    if (draft->residues.size == 0 || (!anywhere && draft->comment.size == 0))
        draft->comment = (sw_open_line){fasta->lines.number, draft->residues.size};
}

/* What BioMart writes in place of a sequence. Other tools may have changed its case and blanks. */
static bool is_notice(sw_line line)
{
    static const char *const notices[] = {"SEQUENCEUNAVAILABLE",
                                          "NOUTRISANNOTATEDFORTHISTRANSCRIPT"};
    for (size_t i = 0; i < SW_COUNT(notices); i++) {
        const char *wanted = notices[i];
        size_t at = 0;
        for (; at < line.size; at++) {
            if (*wanted && sw_residue_code(line.text[at]) == sw_residue_code(*wanted))
                wanted++;
            else if (line.text[at] != ' ')
                break;
        }
        if (at == line.size && !*wanted)
            return true;
    }
    return false;
}

static bool is_pir_header(const sw_buffer *header)
{
    static const char types[][4] = {"P1;", "F1;", "D1;", "DL;", "DC;",
                                    "RL;", "RC;", "N1;", "N3;", "XX;"};
    for (size_t i = 0; i < SW_COUNT(types) && header->size > 3 && header->data[2] == ';'; i++)
        if (memcmp(header->data, types[i], 3) == 0)
            return true;
    return false;
}

/* FASTA ids such as "P1;size=3" look like PIR's, so a line that is plainly sequence stays that. */
static bool is_pir_title(const sw_fasta *fasta, sw_line_verdict verdict)
{
    const sw_draft *draft = &fasta->draft;
    const bool plain = verdict.kind == SW_LINE_SEQUENCE && draft->residues.size >= LEAST_PIR_LINE &&
                       (verdict.groups == 1 || verdict.widest == 10);
    return fasta->lines.number == draft->line + 1 && is_pir_header(&draft->header) && !plain &&
           !draft->faulty;
}

/* Its letters stay for now: if nothing follows, they are the sequence. */
static sw_status take_pir_title(sw_fasta *fasta, sw_line line, sw_line_verdict verdict,
                                sw_error *err)
{
    sw_draft *draft = &fasta->draft;
    if (!sw_is_sequence(verdict))
        draft->residues.size = 0;
    draft->pir_title = (sw_open_line){fasta->lines.number, draft->residues.size};
    draft->pir_header_size = draft->header.size;
    if (line.size >= SW_MAX_HEADER_LENGTH - draft->header.size)
        return SW_OK;
    SW_TRY(sw_buffer_append(&draft->header, " ", 1, err));
    return sw_buffer_append(&draft->header, line.text, line.size, err);
}

static void settle_pir_title(sw_fasta *fasta)
{
    sw_draft *draft = &fasta->draft;
    sw_buffer *residues = &draft->residues;
    if (residues->size == draft->pir_title.size) {
        draft->header.size = draft->pir_header_size;
        return;
    }
    residues->size -= draft->pir_title.size;
    memmove(residues->data, residues->data + draft->pir_title.size, residues->size);
    sw_fasta_note(fasta, SW_NOTE_PIR, draft->pir_title.line,
                  "read as PIR format, in which the line below each header is a title");
}

sw_status sw_fasta_take_residues(sw_fasta *fasta, sw_line line, sw_line_verdict *verdict,
                                 sw_error *err)
{
    sw_draft *draft = &fasta->draft;
    const size_t before = draft->residues.size;
    SW_TRY(sw_take_residues(line, &fasta->options, &draft->residues, verdict, err));
    if (sw_is_sequence(*verdict) || !fasta->options.lenient)
        return SW_OK;
    draft->residues.size = before;
    return sw_take_any_letters(line, &fasta->options, &draft->residues, err);
}

void sw_fasta_keep_evidence(sw_fasta *fasta, sw_line_verdict verdict, size_t before)
{
    sw_draft *draft = &fasta->draft;
    const uint64_t line = fasta->lines.number;
    draft->has_dash |= verdict.has_dash;
    draft->spaced += verdict.groups > 1 ? draft->residues.size - before : 0;
    if (verdict.first_dot > 0 && draft->dot.size == 0)
        draft->dot = (sw_open_line){line, verdict.first_dot};
    if (verdict.kind == SW_LINE_DOUBTFUL && draft->doubtful.size == 0)
        draft->doubtful = (sw_open_line){line, verdict.widest};
    if (verdict.has_chains && draft->chains.size == 0)
        draft->chains = (sw_open_line){line, 1};
}

sw_status sw_fasta_take_sequence_line(sw_fasta *fasta, sw_line line, sw_error *err)
{
    sw_draft *draft = &fasta->draft;
    if (sw_is_comment(line)) {
        sw_fasta_take_comment(fasta, line);
        return SW_OK;
    }
    const size_t before = draft->residues.size;
    const bool pir_remark = line.text[0] >= 'A' && line.text[0] <= 'Z' && line.size > 1 &&
                            line.text[1] == ';' && is_pir_header(&draft->header);
    if (!line.hit_nul && (pir_remark || (before == 0 && is_notice(line))))
        return SW_OK;
    sw_line_verdict verdict;
    SW_TRY(sw_fasta_take_residues(fasta, line, &verdict, err));
    if (!line.hit_nul && is_pir_title(fasta, verdict))
        return take_pir_title(fasta, line, verdict, err);
    if (line.hit_nul || !sw_is_sequence(verdict))
        return sw_fasta_bad_line(fasta, line, verdict, err);
    sw_fasta_keep_evidence(fasta, verdict, before);
    return SW_OK;
}

static sw_status settle_open_lines(sw_fasta *fasta, sw_error *err)
{
    const sw_draft *draft = &fasta->draft;
    const size_t size = draft->residues.size;
    if (draft->comment.size > draft->pir_title.size && size > draft->comment.size) {
        sw_error_set(err, "a comment in the middle of a sequence; if it hides a header, restore "
                          "that or delete its residues too, or else move it above the record");
        return sw_fasta_flaw(fasta, draft->comment.line, err);
    }
    if (draft->doubtful.size > 0 &&
        size - draft->pir_title.size - draft->spaced > draft->doubtful.size) {
        sw_describe_verdict((sw_line){0}, (sw_line_verdict){.kind = SW_LINE_WORDS}, err);
        return sw_fasta_flaw(fasta, draft->doubtful.line, err);
    }
    if (draft->doubtful.size > 0)
        sw_fasta_note(
            fasta, SW_NOTE_DOUBT, draft->doubtful.line,
            "read as residues, with U for selenocysteine; check that these are not words");
    if (draft->chains.size > 0)
        sw_fasta_note(fasta, SW_NOTE_CHAINS, draft->chains.line,
                      "each '/' or ':' between chains keeps its place as a '*'");
    const bool dot_matters = size >= draft->dot.size || fasta->options.keep_final_stop;
    if (draft->dot.size > 0 && dot_matters && !draft->has_dash &&
        fasta->options.alphabet != SW_ALPHABET_NUCLEOTIDE)
        sw_fasta_note(fasta, SW_NOTE_DOT, draft->dot.line,
                      "each '.' is dropped as a gap; if it marks a stop, as gffread writes one, "
                      "give `dot_as_stop`");
    return SW_OK;
}

static sw_status tell_of_no_residues(sw_fasta *fasta, sw_error *err)
{
    if (fasta->options.interactive) {
        sw_error_set(err, "it has no residues; write them on the line below the header");
        return sw_fasta_fault(fasta, fasta->draft.line, err);
    }
    sw_fasta_note(fasta, SW_NOTE_EMPTY, fasta->draft.line,
                  sw_fasta_answers_empty(fasta) ? "it has no residues"
                                                : "left out: it has no residues");
    return SW_OK;
}

sw_status sw_fasta_finish_sequence(sw_fasta *fasta, sw_error *err)
{
    sw_draft *draft = &fasta->draft;
    sw_buffer *residues = &draft->residues;
    if (!draft->faulty)
        SW_TRY(settle_open_lines(fasta, err));
    if (draft->pir_title.line > 0)
        settle_pir_title(fasta);
    size_t size = residues->size;
    while (size > 0 && residues->data[size - 1] == SW_STOP_CODE)
        size--;
    if (size == 0 || !fasta->options.keep_final_stop ||
        fasta->options.alphabet == SW_ALPHABET_NUCLEOTIDE)
        residues->size = size;
    if (size > 0 && !draft->faulty)
        SW_TRY(sw_fasta_check_alphabet(fasta, err));
    if (draft->faulty)
        residues->size = 0;
    return residues->size > 0 || draft->faulty ? SW_OK : tell_of_no_residues(fasta, err);
}
