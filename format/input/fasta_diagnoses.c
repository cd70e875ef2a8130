/* What the FASTA reader says about its input. */
#include <inttypes.h>
#include <string.h>

#include "format/base/text.h"
#include "format/input/fasta_reader.h"

enum { NOTES_SHOWN = 10, ID_SHOWN = 100 };

void sw_fasta_locate(const sw_fasta *fasta, uint64_t line, sw_error *err)
{
    const sw_pending_record *pending = &fasta->pending;
    if (err->text && line > 0 && pending->id_length > 0)
        sw_error_set(err, "record '%.*s%s': %s", (int)SW_MIN(pending->id_length, ID_SHOWN),
                     pending->header.data, pending->id_length > ID_SHOWN ? "..." : "", err->text);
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
    if (++fasta->notes[kind] <= (kind < SW_NOTE_DOT ? NOTES_SHOWN : 1) ||
        fasta->options.interactive)
        warn(fasta, line, text);
}

sw_status sw_fasta_fault(sw_fasta *fasta, uint64_t line, sw_error *err)
{
    const bool first = !fasta->pending.faulty, new_line = line != fasta->last_fault_line;
    fasta->pending.faulty = true;
    fasta->last_fault_line = line;
    if (fasta->options.on_fault == SW_FASTA_STOP) {
        if (err->text && !fasta->in_memory && !fasta->options.lenient)
            sw_error_set(err, "%s, or %s with `skip_invalid`", err->text,
                         fasta->options.queries ? "leave such records out"
                                                : "build a database that leaves such records out,");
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
    static const char advice[] =
        "if the line is a header, put '>' before it, else correct the sequence";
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

sw_status sw_fasta_refuse(sw_fasta *fasta, uint64_t line, sw_error *err)
{
    if (fasta->options.interactive)
        return sw_fasta_fault(fasta, line, err);
    sw_fasta_locate(fasta, line, err);
    return SW_EINPUT;
}

void sw_describe_verdict(sw_line line, sw_line_verdict verdict, sw_error *err)
{
    if (verdict.kind == SW_LINE_WORDS)
        sw_error_set(err, "this line reads like words, not residues; if it is a header, it is "
                          "missing its '>', else delete it");
    else if (verdict.kind == SW_LINE_NAMES)
        sw_error_set(err, "these residues are in three-letter code; write one letter for each");
    else
        describe_character(line, verdict.offset, err);
}

sw_status sw_fasta_bad_line(sw_fasta *fasta, sw_line line, sw_line_verdict verdict, sw_error *err)
{
    const char *advice = sw_other_format(line, false);
    if (advice) {
        sw_error_set(err, "%s", advice);
        return sw_fasta_refuse(fasta, fasta->lines.number, err);
    }
    if (fasta->pending.faulty && fasta->options.on_fault == SW_FASTA_SKIP)
        return SW_OK;
    if (line.hit_nul)
        sw_error_set(err, "NUL bytes in the text, as a crash during a download leaves them; "
                          "download or copy the file again");
    else
        sw_describe_verdict(line, verdict, err);
    return sw_fasta_fault(fasta, fasta->lines.number, err);
}

const char *sw_fasta_nucleotide_remedy(const sw_fasta *fasta)
{
    return fasta->options.queries ? "search them with `mode` blastx or `mode` blastn"
                                  : "build or cluster them with `alphabet` nucleotide, or search "
                                    "them with `mode` tblastn or `mode` blastn";
}

sw_status sw_fasta_conclude(sw_fasta *fasta, sw_error *err)
{
    const sw_observer *observer = fasta->options.observer;
    const uint64_t faulty = fasta->notes[SW_NOTE_FAULTY], empty = fasta->notes[SW_NOTE_EMPTY];
    if (empty > NOTES_SHOWN && !sw_fasta_answers_empty(fasta))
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
