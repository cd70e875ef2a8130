/* Lines become records. */
#include "format/input/reader.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "format/alphabet.h"
#include "format/input/foreign.h"

/* With no record to show for more text than this, the input is endless or a bomb. */
enum { MOST_BYTES_FOR_A_RECORD = SW_MAX_LINE_SIZE, MOST_LINES_FOR_A_RECORD = 1 << 23 };

/* End the reading at the current line, for the cause in `err`. */
static sw_status give_up(const sw_fasta *fasta, sw_status status, sw_error *err)
{
    sw_fasta_locate(fasta, fasta->lines.number, err);
    return status;
}

static sw_status over_limit(const sw_fasta *fasta, const char *what, uint64_t limit,
                            const char *unit, sw_error *err)
{
    sw_error_set(err, "%s exceeds the limit of %" PRIu64 " %s; check that this is the right file",
                 what, limit, unit);
    return give_up(fasta, SW_EINPUT, err);
}

static sw_status check_limits(const sw_fasta *fasta, sw_error *err)
{
    static const char text[] = "the text since the last record";
    if (fasta->draft.residues.size > SW_MAX_SEQUENCE_LENGTH)
        return over_limit(fasta, "the sequence", SW_MAX_SEQUENCE_LENGTH, "residues", err);
    if (fasta->lines.bytes - fasta->bytes_at_record > MOST_BYTES_FOR_A_RECORD)
        return over_limit(fasta, text, MOST_BYTES_FOR_A_RECORD, "bytes", err);
    if (fasta->lines.number - fasta->lines_at_record > MOST_LINES_FOR_A_RECORD)
        return over_limit(fasta, text, MOST_LINES_FOR_A_RECORD, "lines", err);
    return SW_OK;
}

/* A no-break space that ends the id becomes a plain one, or the description would join the id. */
static sw_status store_header(sw_draft *draft, sw_line line, sw_error *err)
{
    draft->id_length = (uint32_t)sw_id_size(line);
    const uint8_t *space = line.text + draft->id_length;
    if (draft->id_length < line.size && *space != ' ' && *space != '\t') {
        SW_TRY(sw_buffer_append(&draft->header, line.text, draft->id_length, err));
        line = sw_trimmed((sw_line){.text = space, .size = line.size - draft->id_length});
        SW_TRY(sw_buffer_append(&draft->header, " ", line.size > 0, err));
    }
    return sw_buffer_append(&draft->header, line.text, line.size, err);
}

static sw_status take_header(sw_fasta *fasta, sw_line line, sw_error *err)
{
    sw_draft *draft = &fasta->draft;
    draft->has_header = true;
    draft->line = fasta->lines.number;
    line = sw_trimmed((sw_line){line.text + 1, line.size - 1, line.hit_nul});
    if (line.size > SW_MAX_HEADER_LENGTH)
        return over_limit(fasta, "the header", SW_MAX_HEADER_LENGTH, "bytes", err);
    SW_TRY(store_header(draft, line, err));
    if (line.hit_nul)
        return sw_fasta_bad_line(fasta, line, (sw_line_verdict){0}, err);
    if (line.size > 0)
        return SW_OK;
    sw_error_set(err, "empty header, so the record has no id; write one after the '>'");
    return sw_fasta_fault(fasta, draft->line, err);
}

static sw_status take_sequence_line(sw_fasta *fasta, sw_line line, sw_error *err)
{
    sw_line_verdict verdict;
    SW_TRY(sw_take_residues(line, &fasta->draft.residues, &verdict, err));
    if (line.hit_nul || !sw_is_sequence(verdict))
        return sw_fasta_bad_line(fasta, line, verdict, err);
    return SW_OK;
}

/* Text with no header above it may prove to be a title, a bare query, or what is left of a record
 * that lost its start. */
static sw_status take_loose_line(sw_fasta *fasta, sw_line line, sw_error *err)
{
    sw_draft *draft = &fasta->draft;
    const bool first = draft->line == 0;
    if (first)
        draft->line = fasta->lines.number;
    sw_line_verdict verdict;
    SW_TRY(sw_take_residues(line, &draft->residues, &verdict, err));
    if (sw_is_sequence(verdict) && !line.hit_nul) {
        if (verdict.kind == SW_LINE_SEQUENCE && draft->sequence_line == 0)
            draft->sequence_line = fasta->lines.number;
        return SW_OK;
    }
    if (draft->prose_line == 0)
        draft->prose_line = fasta->lines.number;
    const char *foreign = sw_foreign_format(line, fasta->records == 0 && (first || line.hit_nul));
    if (foreign)
        return give_up(fasta, sw_fail(err, SW_EINPUT, "%s", foreign), err);
    if (draft->sequence_line > 0 && fasta->options.queries)
        return sw_fasta_bad_line(fasta, line, verdict, err);
    return SW_OK;
}

static sw_status settle_loose_text(sw_fasta *fasta, sw_error *err)
{
    sw_draft *draft = &fasta->draft;
    if (fasta->held.text && draft->sequence_line == 0) {
        sw_fasta_note(fasta, SW_NOTE_TITLE, draft->line, "text before the first header is skipped");
        return SW_OK;
    }
    if (fasta->options.queries && draft->prose_line == 0) {
        SW_TRY(sw_buffer_printf(&draft->header, err, "Query_%" PRIu64, fasta->records + 1));
        draft->id_length = (uint32_t)draft->header.size;
        draft->has_header = true;
        return SW_OK;
    }
    if (draft->sequence_line > 0)
        sw_error_set(err, "residues with no header; put a line such as '>name' above them");
    else
        sw_error_set(err, "this is not FASTA%s: no header line starts with '>'; check the file",
                     fasta->options.queries ? " or a bare sequence" : "");
    return sw_fasta_fault(fasta, draft->sequence_line ? draft->sequence_line : draft->line, err);
}

/* Read up to the end of the draft: the next header, which is held back, or the end of input. */
static sw_status read_draft(sw_fasta *fasta, sw_error *err)
{
    sw_draft *draft = &fasta->draft;
    *draft = (sw_draft){.header = draft->header, .residues = draft->residues};
    draft->header.size = draft->residues.size = 0;
    if (fasta->held.text)
        SW_TRY(take_header(fasta, fasta->held, err));
    fasta->held.text = NULL;
    for (;;) {
        if (draft->has_header)
            SW_TRY(sw_take_letter_lines(&fasta->lines, &draft->residues, err));
        SW_TRY(check_limits(fasta, err));
        const bool mid_line = fasta->lines.after_nul;
        sw_line line;
        const sw_status status = sw_lines_next(&fasta->lines, &line, err);
        if (status != SW_OK)
            return give_up(fasta, status, err);
        fasta->ended = !line.text;
        if (fasta->ended)
            return SW_OK;
        line = sw_trimmed(line);
        if (line.size > 0 && line.text[0] == '>' && !mid_line) {
            fasta->held = line;
            return SW_OK;
        }
        if (line.hit_nul || (line.size > 0 && line.text[0] != ';'))
            SW_TRY((draft->has_header ? take_sequence_line : take_loose_line)(fasta, line, err));
        else if (line.size == 0 && fasta->options.interactive && draft->line > 0)
            return SW_OK;
    }
}

static sw_status finish_draft(sw_fasta *fasta, const sw_record **record, sw_error *err)
{
    sw_draft *draft = &fasta->draft;
    if (!draft->has_header && !draft->faulty && draft->line > 0)
        SW_TRY(settle_loose_text(fasta, err));
    if (!draft->has_header || draft->faulty)
        return SW_OK;
    sw_buffer *residues = &draft->residues;
    while (residues->size > 0 && residues->data[residues->size - 1] == SW_STOP_CODE)
        residues->size--;
    if (residues->size == 0) {
        sw_fasta_note(fasta, SW_NOTE_EMPTY, draft->line, "left out: it has no residues");
        return SW_OK;
    }
    if (++fasta->records > SW_MAX_RECORDS)
        return over_limit(fasta, "the file", SW_MAX_RECORDS, "records", err);
    fasta->record = (sw_record){(const char *)draft->header.data, (uint32_t)draft->header.size,
                                draft->id_length, residues->data, (uint32_t)residues->size};
    fasta->record_line = draft->line;
    fasta->bytes_at_record = fasta->lines.bytes;
    fasta->lines_at_record = fasta->lines.number;
    SW_TRY(sw_fasta_weigh_record(fasta, err));
    *record = &fasta->record;
    return SW_OK;
}

sw_status sw_fasta_next(sw_fasta *fasta, const sw_record **record, sw_error *err)
{
    for (*record = NULL; !*record && !fasta->ended;) {
        SW_TRY(read_draft(fasta, err));
        SW_TRY(finish_draft(fasta, record, err));
        if (fasta->ended)
            SW_TRY(sw_fasta_conclude(fasta, err));
    }
    return SW_OK;
}

sw_status sw_fasta_open(const char *path, const sw_fasta_options *options, sw_fasta **out,
                        sw_error *err)
{
    *out = NULL;
    sw_fasta *fasta = calloc(1, sizeof *fasta);
    if (!fasta)
        return sw_out_of_memory(err);
    fasta->options = *options;
    fasta->name = strdup(sw_input_name(path));
    const sw_status status =
        fasta->name ? sw_lines_open(&fasta->lines, path, err) : sw_out_of_memory(err);
    if (status == SW_OK) {
        *out = fasta;
        return SW_OK;
    }
    sw_fasta_locate(fasta, 0, err);
    sw_fasta_close(fasta);
    return status;
}

uint64_t sw_fasta_line(const sw_fasta *fasta)
{
    return fasta->record_line;
}

uint64_t sw_fasta_faults(const sw_fasta *fasta)
{
    return fasta->notes[SW_NOTE_FAULTY];
}

double sw_fasta_share_read(const sw_fasta *fasta)
{
    return sw_stream_share_read(fasta->lines.stream);
}

void sw_fasta_close(sw_fasta *fasta)
{
    if (!fasta)
        return;
    sw_lines_close(&fasta->lines);
    sw_buffer_free(&fasta->draft.header);
    sw_buffer_free(&fasta->draft.residues);
    free(fasta->name);
    free(fasta);
}
