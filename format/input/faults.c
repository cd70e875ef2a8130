/* What the FASTA reader says about its input. */
#include <inttypes.h>
#include <string.h>

#include "format/base/text.h"
#include "format/input/foreign.h"
#include "format/input/reader.h"

enum {
    NOTES_SHOWN = 10,
    ID_SHOWN = 100,
    COMPOSITION_SAMPLE = 100000,
    LONGEST_AMBIGUOUS_PEPTIDE = 50, /* this many of A, C, G and T can still be meant as protein */
};

void sw_fasta_locate(const sw_fasta *fasta, uint64_t line, sw_error *err)
{
    const sw_draft *draft = &fasta->draft;
    if (err->text && line > 0 && draft->id_length > 0)
        sw_error_set(err, "record '%.*s%s': %s", (int)SW_MIN(draft->id_length, ID_SHOWN),
                     draft->header.data, draft->id_length > ID_SHOWN ? "..." : "", err->text);
    sw_lines_locate(fasta->name, line, err);
}

static void warn(const sw_fasta *fasta, uint64_t line, const char *text)
{
    sw_error message = {0};
    sw_error_set(&message, "%s", text);
    sw_fasta_locate(fasta, line, &message);
    sw_tell(fasta->options.observer, SW_WARNING, "%s", sw_error_text(&message));
    sw_error_clear(&message);
}

void sw_fasta_note(sw_fasta *fasta, sw_note_kind kind, uint64_t line, const char *text)
{
    if (++fasta->notes[kind] <= NOTES_SHOWN || fasta->options.interactive)
        warn(fasta, line, text);
}

sw_status sw_fasta_fault(sw_fasta *fasta, uint64_t line, sw_error *err)
{
    const bool first = !fasta->draft.faulty, new_line = line != fasta->last_fault_line;
    fasta->draft.faulty = true;
    fasta->last_fault_line = line;
    if (fasta->options.on_fault == SW_FASTA_STOP) {
        sw_lines_blame_compression(&fasta->lines, err);
        sw_fasta_locate(fasta, line, err);
        return SW_EINPUT;
    }
    if (fasta->options.on_fault == SW_FASTA_LIST) {
        fasta->notes[SW_NOTE_FAULTY] += first;
        sw_fasta_locate(fasta, line, err);
        if (first || new_line)
            sw_tell(fasta->options.observer, SW_FAULT, "%s", sw_error_text(err));
    } else if (first) {
        sw_error_set(err, "left out: %s", sw_error_text(err));
        sw_fasta_note(fasta, SW_NOTE_FAULTY, line, sw_error_text(err));
    }
    sw_error_clear(err);
    return SW_OK;
}

static void describe_character(sw_line line, size_t offset, sw_error *err)
{
    static const char advice[] = "remove it, or if the line is a header, put '>' before it";
    const char *at = (const char *)line.text + offset;
    uint32_t code;
    const size_t size = sw_next_character(at, line.size - offset, &code);
    if (code == '>' || (size == 1 && code >= 0xfe && memchr(at, '>', line.size - offset)))
        sw_error_set(err, "'>' in the middle of a sequence line, as when files are joined and "
                          "the first lacks its final newline; start a new line there");
    else if (code > ' ' && code < 0x7f)
        sw_error_set(err, "invalid character '%c' in the sequence; %s", *at, advice);
    else if (size > 1)
        sw_error_set(err, "invalid character U+%04" PRIX32 " in the sequence; %s", code, advice);
    else
        sw_error_set(err, "invalid byte 0x%02" PRIx32 " in the sequence; %s", code, advice);
}

sw_status sw_fasta_bad_line(sw_fasta *fasta, sw_line line, sw_line_verdict verdict, sw_error *err)
{
    const char *foreign = sw_foreign_format(line, false);
    if (foreign) {
        sw_error_set(err, "%s", foreign);
        sw_fasta_locate(fasta, fasta->lines.number, err);
        return SW_EINPUT;
    }
    if (fasta->draft.faulty && fasta->options.on_fault == SW_FASTA_SKIP)
        return SW_OK;
    if (line.hit_nul)
        sw_error_set(err, "NUL bytes in the text, as a crash during a download leaves them; "
                          "download or copy the file again");
    else if (verdict.kind == SW_LINE_WORDS)
        sw_error_set(err, "this line reads like words, not residues; if it is a header, it is "
                          "missing its '>', and if it is sequence, remove the spaces");
    else if (verdict.kind == SW_LINE_NAMES)
        sw_error_set(err, "these residues are in three-letter code; write one letter for each");
    else
        describe_character(line, verdict.offset, err);
    return sw_fasta_fault(fasta, fasta->lines.number, err);
}

/* A few records like DNA occur in every large protein collection, so the file's start decides. */
static sw_status decide_alphabet(sw_fasta *fasta, sw_error *err)
{
    sw_composition *seen = &fasta->composition;
    const bool refused = !seen->decided && seen->like_nucleotides > LONGEST_AMBIGUOUS_PEPTIDE &&
                         seen->like_nucleotides > seen->residues / 4 * 3;
    seen->decided = true;
    if (refused)
        return sw_fail(err, SW_EINPUT,
                       "%s: these look like nucleotide sequences, not proteins; translate them, or "
                       "give '--alphabet protein' if they are proteins after all",
                       fasta->name);
    return SW_OK;
}

sw_status sw_fasta_weigh_record(sw_fasta *fasta, sw_error *err)
{
    const sw_record *record = &fasta->record;
    const bool peptide = record->length <= LONGEST_AMBIGUOUS_PEPTIDE;
    if (fasta->options.force_protein)
        return SW_OK;
    const bool alike = !(peptide && fasta->options.queries) &&
                       sw_looks_like_nucleotides(record->residues, record->length);
    if (fasta->options.interactive) {
        if (alike)
            warn(fasta, fasta->record_line, "looks like nucleotides, but is taken as protein");
        return SW_OK;
    }
    sw_composition *seen = &fasta->composition;
    if (alike && !peptide && seen->suspects++ == 0)
        seen->first_suspect_line = fasta->record_line;
    seen->residues += record->length;
    seen->like_nucleotides += alike ? record->length : 0;
    return seen->residues >= COMPOSITION_SAMPLE ? decide_alphabet(fasta, err) : SW_OK;
}

sw_status sw_fasta_conclude(sw_fasta *fasta, sw_error *err)
{
    const sw_observer *observer = fasta->options.observer;
    const uint64_t faulty = fasta->notes[SW_NOTE_FAULTY], empty = fasta->notes[SW_NOTE_EMPTY];
    SW_TRY(decide_alphabet(fasta, err));
    if (fasta->composition.suspects > 0)
        sw_tell(observer, SW_WARNING,
                "%s: line %" PRIu64 ": looks like nucleotides, but is taken as protein; such "
                "records in all: %" PRIu64,
                fasta->name, fasta->composition.first_suspect_line, fasta->composition.suspects);
    if (empty > NOTES_SHOWN)
        sw_tell(observer, SW_WARNING, "%s: %" PRIu64 " empty records left out in all", fasta->name,
                empty);
    if (faulty > 0 && fasta->options.on_fault == SW_FASTA_SKIP)
        sw_tell(observer, SW_WARNING, "%s: %" PRIu64 " faulty record%s left out in all",
                fasta->name, faulty, faulty == 1 ? "" : "s");
    if (fasta->records > 0 || fasta->options.queries ||
        (faulty > 0 && fasta->options.on_fault == SW_FASTA_LIST))
        return SW_OK;
    return sw_fail(err, SW_EINPUT, "%s: no sequences: %s; check the step that made it", fasta->name,
                   faulty + empty > 0 ? "every record was left out" : "it is empty");
}
