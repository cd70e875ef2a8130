/* Lines become records: FASTA, FASTQ, and text that has no header. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "format/input/fasta_reader.h"

/* With no record to show for more bytes or lines than this, the input is endless or a bomb. */
typedef struct {
    uint64_t residues, bytes, lines;
} limits;

static limits limits_of(const sw_fasta *fasta)
{
    if (fasta->options.alphabet == SW_ALPHABET_NUCLEOTIDE)
        return (limits){SW_MAX_NUCLEOTIDE_LENGTH, UINT64_C(7) << 29, 1 << 26};
    return (limits){SW_MAX_SEQUENCE_LENGTH, SW_MAX_LINE_SIZE, 1 << 23};
}

/* End the reading at the current line, for the cause in `err`. */
static sw_status fail_at_line(const sw_fasta *fasta, sw_status status, sw_error *err)
{
    sw_fasta_locate(fasta, fasta->lines.number, err);
    return status;
}

static sw_status over_limit(const sw_fasta *fasta, const char *what, uint64_t limit,
                            const char *unit, sw_error *err)
{
    sw_error_set(err, "%s exceeds the limit of %" PRIu64 " %s; check that this is the right file",
                 what, limit, unit);
    return fail_at_line(fasta, SW_EINPUT, err);
}

static sw_status check_limits(const sw_fasta *fasta, sw_error *err)
{
    static const char text[] = "the text since the last record";
    const limits most = limits_of(fasta);
    if (fasta->pending.residues.size > most.residues)
        return over_limit(fasta, "the sequence", most.residues, "residues", err);
    if (fasta->lines.bytes - fasta->bytes_at_record > most.bytes)
        return over_limit(fasta, text, most.bytes, "bytes", err);
    if (fasta->lines.number - fasta->lines_at_record > most.lines)
        return over_limit(fasta, text, most.lines, "lines", err);
    return SW_OK;
}

/* A no-break space that ends the id becomes a plain one, or the description would join the id. */
static sw_status store_header(sw_pending_record *pending, sw_line line, sw_error *err)
{
    pending->id_length = (uint32_t)sw_id_size(line);
    const uint8_t *space = line.text + pending->id_length;
    if (pending->id_length < line.size && *space >= 0x80) {
        SW_TRY(sw_buffer_append(&pending->header, line.text, pending->id_length, err));
        line = sw_trimmed((sw_line){.text = space, .size = line.size - pending->id_length});
        SW_TRY(sw_buffer_append(&pending->header, " ", line.size > 0, err));
    }
    return sw_buffer_append(&pending->header, line.text, line.size, err);
}

static sw_status take_header(sw_fasta *fasta, sw_line line, sw_error *err)
{
    sw_pending_record *pending = &fasta->pending;
    pending->has_header = true;
    pending->part = line.text[0] == '@' ? SW_FASTQ_BASES : SW_NOT_FASTQ;
    pending->line = fasta->lines.number;
    line = sw_trimmed((sw_line){line.text + 1, line.size - 1, line.hit_nul});
    while (line.size > 0 && line.text[0] == SW_DEFLINE_SEPARATOR)
        line = sw_trimmed((sw_line){line.text + 1, line.size - 1, line.hit_nul});
    fasta->rules_used |= line.size > 0 && line.text[line.size] == ' ' ? SW_RULE_LENIENT : 0;
    while (fasta->options.lenient && !fasta->options.queries && line.size > 0 &&
           line.text[line.size] == ' ')
        line.size++;
    if (line.size > SW_MAX_HEADER_LENGTH)
        return over_limit(fasta, "the header", SW_MAX_HEADER_LENGTH, "bytes", err);
    SW_TRY(store_header(pending, line, err));
    if (line.hit_nul)
        return sw_fasta_bad_line(fasta, line, (sw_line_verdict){0}, err);
    if (line.size > 0 || fasta->options.queries)
        return SW_OK;
    sw_error_set(err, "empty header, so the record has no id; write one after the '>'");
    return sw_fasta_fault(fasta, pending->line, err);
}

static sw_status refuse_fastq(sw_fasta *fasta, uint64_t line, const char *cause, sw_error *err)
{
    sw_error_set(err,
                 "this FASTQ record %s; download the file again, or check the step that made it",
                 cause);
    return sw_fasta_refuse(fasta, line, err);
}

/* Each character has a quality, so none may be left out. Old sequencers write '.' for N. */
static sw_status take_bases(sw_fasta *fasta, sw_line line, sw_error *err)
{
    sw_buffer *bases = &fasta->pending.residues;
    SW_TRY(sw_buffer_reserve(bases, line.size, err));
    size_t bad = line.size;
    for (size_t at = 0; at < line.size; at++) {
        const int code = sw_residue_code(line.text[at] == '.' ? 'N' : line.text[at]);
        const int lower = line.text[at] >= 'a' ? sw_kept_case_bit(&fasta->options) : 0;
        bases->data[bases->size++] = (uint8_t)(code >= 0 ? code | lower : sw_residue_code('N'));
        if (code < 0)
            bad = SW_MIN(bad, at);
    }
    if (bad == line.size)
        return SW_OK;
    return sw_fasta_bad_line(fasta, line,
                             (sw_line_verdict){.kind = SW_LINE_BAD_CHARACTER, .offset = bad}, err);
}

/* A line of qualities may start with any character, so only their count shows where a record ends,
 * and after a wrong count nothing can be trusted. */
static sw_status take_fastq_line(sw_fasta *fasta, sw_line line, bool has_nul, bool *complete,
                                 sw_error *err)
{
    sw_pending_record *pending = &fasta->pending;
    const uint64_t number = fasta->lines.number;
    *complete = !line.text || (line.size == 0 && !has_nul && fasta->options.interactive);
    if (pending->faulty && fasta->options.interactive)
        return SW_OK;
    if (*complete)
        return refuse_fastq(fasta, pending->line, "is cut short", err);
    if (has_nul)
        return refuse_fastq(fasta, number, "holds NUL bytes", err);
    if (pending->part == SW_FASTQ_QUALITIES)
        SW_TRY(sw_buffer_append(&pending->qualities, line.text, line.size, err));
    else if (line.text[0] == '+')
        pending->part = SW_FASTQ_QUALITIES;
    else if (line.text[0] == '@' || line.text[0] == '>')
        return refuse_fastq(fasta, pending->line, "has no '+' line", err);
    else
        SW_TRY(take_bases(fasta, line, err));
    if (pending->qualities.size > pending->residues.size)
        return refuse_fastq(fasta, number, "does not have one quality for each base", err);
    *complete =
        pending->part == SW_FASTQ_QUALITIES && pending->qualities.size == pending->residues.size;
    return SW_OK;
}

/* Sets the cause, if so. */
static bool is_other_format(const sw_fasta *fasta, sw_line line, bool first, sw_error *err)
{
    const char *advice = sw_other_format(line, first || line.hit_nul);
    if (advice)
        sw_error_set(err, "%s", advice);
    else if (first && line.text[0] == '@')
        sw_error_set(err, "these look like FASTQ reads, not proteins; %s",
                     sw_fasta_nucleotide_remedy(fasta));
    else
        return false;
    return true;
}

static void keep_first(uint64_t *line, uint64_t number)
{
    *line = *line ? *line : number;
}

/* Text with no header above it may prove to be a title, a bare query, or what is left of a record
 * that lost its start. */
static sw_status take_headerless_line(sw_fasta *fasta, sw_line line, sw_error *err)
{
    sw_pending_record *pending = &fasta->pending;
    const uint64_t number = fasta->lines.number;
    const bool first = pending->line == 0, other_format = is_other_format(fasta, line, first, err);
    if (!other_format && sw_is_comment(line)) {
        sw_fasta_take_comment(fasta, line);
        return SW_OK;
    }
    if (first)
        pending->line = number;
    if (other_format)
        return sw_fasta_refuse(fasta, number, err);
    if (pending->faulty && fasta->options.interactive)
        return SW_OK;
    if (fasta->after_fastq)
        return refuse_fastq(
            fasta, number,
            "does not start with '@', or the one above does not have one quality for each base",
            err);
    const size_t before = pending->residues.size, dots_before = pending->gaps.dots;
    sw_line_verdict verdict;
    SW_TRY(
        sw_take_residues(line, &fasta->options, &pending->residues, &pending->gaps, &verdict, err));
    const size_t plain = strspn((const char *)line.text, "ACDEFGHIKLMNPQRSTVWYX*");
    pending->unlike_a_peptide |= plain < line.size;
    const bool valid = sw_is_sequence(verdict) && !line.hit_nul &&
                       (fasta->options.queries || !verdict.dropped_stray);
    if (valid ? verdict.kind == SW_LINE_SEQUENCE : plain > SW_LONGEST_WORD)
        keep_first(&pending->sequence_line, number);
    else if (valid && pending->residues.size - before > pending->gaps.dots - dots_before)
        keep_first(sw_reads_like_a_title(line, fasta->options.alphabet) ? &pending->title_line
                                                                        : &pending->short_line,
                   number);
    if (valid)
        sw_fasta_note_undecided(fasta, verdict, before);
    else if (verdict.kind == SW_LINE_NAMES ||
             (fasta->options.queries && pending->sequence_line > 0))
        return sw_fasta_bad_line(fasta, line, verdict, err);
    else
        keep_first(&pending->prose_line, number);
    return SW_OK;
}

/* Make the record a bare query or a fault, or leave it as a title. */
static sw_status resolve_headerless_text(sw_fasta *fasta, sw_error *err)
{
    sw_pending_record *pending = &fasta->pending;
    const bool queries = fasta->options.queries, above_header = fasta->held.text;
    const uint64_t residue_line = pending->sequence_line ? pending->sequence_line
                                  : above_header         ? pending->short_line
                                                         : 0;
    if (above_header && residue_line == 0) {
        sw_fasta_note(fasta, SW_NOTE_TITLE, pending->line,
                      "text before the first header is skipped");
        return SW_OK;
    }
    const bool may_have_title = pending->sequence_line > 0
                                    ? pending->title_line == pending->line
                                    : above_header && pending->unlike_a_peptide;
    pending->has_header = queries && pending->prose_line == 0 && !may_have_title;
    if (pending->has_header)
        return SW_OK;
    if (residue_line > 0) {
        sw_error_set(err, "residues with no header; put a line such as '>name' above them%s",
                     pending->sequence_line > 0 ? "" : ", or '#' before a title");
        return sw_fasta_fault(fasta, residue_line, err);
    }
    sw_error_set(err, "this is not FASTA%s: no header line starts with '>'; check the file",
                 queries ? " or a bare sequence" : "");
    return sw_fasta_fault(fasta, pending->line, err);
}

static bool is_header(const sw_fasta *fasta, sw_line line)
{
    return line.text[0] == '>' ||
           (line.text[0] == '@' && fasta->options.alphabet == SW_ALPHABET_NUCLEOTIDE);
}

static sw_status take_line(sw_fasta *fasta, sw_line line, bool mid_line, bool *complete,
                           sw_error *err)
{
    sw_pending_record *pending = &fasta->pending;
    if (pending->part != SW_NOT_FASTQ)
        return take_fastq_line(fasta, line, line.hit_nul || mid_line, complete, err);
    if (!line.text || (!mid_line && is_header(fasta, line))) {
        fasta->held = line;
        *complete = true;
    } else if (line.size > 0 || line.hit_nul) {
        fasta->rules_used |= (memchr(line.text, '.', line.size) ? SW_RULE_DOT_AS_STOP : 0) |
                             (memchr(line.text, '-', line.size) ? SW_RULE_DASH_AS_UNKNOWN : 0);
        return pending->has_header ? sw_fasta_take_sequence_line(fasta, line, err)
                                   : take_headerless_line(fasta, line, err);
    } else if (fasta->options.interactive) {
        /* Whoever sent nothing but a comment waits for an answer too. */
        pending->line = pending->line ? pending->line : pending->comment.line;
        fasta->after_fastq = false;
        *complete = pending->line > 0;
    }
    return SW_OK;
}

/* The first line below a FASTA header may be a title, a notice or names, even if all letters. */
static bool expects_letters(const sw_pending_record *pending)
{
    return pending->part == SW_FASTQ_BASES ||
           (pending->part == SW_NOT_FASTQ && pending->has_header && pending->residues.size > 0);
}

/* Read up to the end of the record, which in FASTA is the next header. That is held back. */
static sw_status read_record(sw_fasta *fasta, sw_error *err)
{
    sw_pending_record *pending = &fasta->pending;
    fasta->after_fastq = pending->part != SW_NOT_FASTQ;
    *pending = (sw_pending_record){
        .header = pending->header, .residues = pending->residues, .qualities = pending->qualities};
    pending->header.size = pending->residues.size = pending->qualities.size = 0;
    SW_TRY(sw_buffer_reserve(&pending->residues, 1, err));
    if (fasta->held.text)
        SW_TRY(take_header(fasta, fasta->held, err));
    fasta->held.text = NULL;
    for (bool complete = false; !complete;) {
        if (expects_letters(pending))
            SW_TRY(sw_take_letter_lines(&fasta->lines, &fasta->options, &pending->residues, err));
        const bool mid_line = fasta->lines.after_nul;
        SW_TRY(check_limits(fasta, err));
        sw_line line;
        const sw_status status = sw_lines_next(&fasta->lines, &line, err);
        if (status != SW_OK)
            return fail_at_line(fasta, status, err);
        fasta->ended = !line.text;
        SW_TRY(take_line(fasta, line.text ? sw_trimmed(line) : line, mid_line, &complete, err));
    }
    return SW_OK;
}

static sw_status finish_record(sw_fasta *fasta, const sw_record **record, sw_error *err)
{
    sw_pending_record *pending = &fasta->pending;
    if (!pending->has_header && !pending->faulty && pending->line > 0)
        SW_TRY(resolve_headerless_text(fasta, err));
    if (!pending->has_header && !pending->faulty)
        return SW_OK;
    if (pending->header.size == 0 && fasta->options.queries) {
        SW_TRY(sw_buffer_printf(&pending->header, err, "Query_%" PRIu64, fasta->records_read + 1));
        pending->id_length = (uint32_t)pending->header.size;
    }
    fasta->records_read++;
    SW_TRY(sw_fasta_finish_sequence(fasta, err));
    const sw_buffer *residues = &pending->residues;
    if (residues->size == 0 &&
        !(pending->faulty ? fasta->options.interactive : sw_fasta_answers_empty(fasta)))
        return SW_OK;
    if (++fasta->records > SW_MAX_RECORDS)
        return over_limit(fasta, "the file", SW_MAX_RECORDS, "records", err);
    fasta->record = (sw_record){(const char *)pending->header.data, (uint32_t)pending->header.size,
                                pending->id_length, residues->data, (uint32_t)residues->size};
    fasta->record_line = pending->line;
    fasta->bytes_at_record = fasta->lines.bytes;
    fasta->lines_at_record = fasta->lines.number;
    *record = &fasta->record;
    return SW_OK;
}

sw_status sw_fasta_next(sw_fasta *fasta, const sw_record **record, sw_error *err)
{
    for (*record = NULL; !*record && !fasta->ended;) {
        SW_TRY(read_record(fasta, err));
        SW_TRY(finish_record(fasta, record, err));
        if (fasta->ended) {
            SW_TRY(sw_fasta_conclude_sequences(fasta, err));
            SW_TRY(sw_fasta_conclude(fasta, err));
        }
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
    if (options->interactive) {
        fasta->options.queries = true;
        fasta->options.on_fault = SW_FASTA_LIST;
    }
    fasta->lines = (sw_lines){.stop_fd = options->stop_fd, .most_size = limits_of(fasta).bytes};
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

static sw_status take_letters(sw_fasta *fasta, const sw_buffer *text, sw_error *err)
{
    const bool one_line = !memchr(text->data, '\n', text->size);
    for (size_t at = 0; at < text->size; at++) {
        const uint8_t *start = text->data + at;
        const size_t size = strcspn((const char *)start, "\r\n");
        fasta->lines.number += !one_line && (at == 0 || start[-1] == '\n');
        at += size;
        const sw_line line = sw_trimmed((sw_line){start, size, at < text->size && !start[size]});
        if (line.size > 0 && line.text[0] == '>') {
            sw_error_set(err, "a header among the letters; give the sequence alone");
            SW_TRY(sw_fasta_fault(fasta, fasta->lines.number, err));
        } else if (line.hit_nul || line.size > 0) {
            SW_TRY(sw_fasta_take_sequence_line(fasta, line, err));
        }
    }
    const uint64_t most = limits_of(fasta).residues;
    if (fasta->pending.residues.size > most)
        return over_limit(fasta, "the sequence", most, "residues", err);
    SW_TRY(sw_fasta_finish_sequence(fasta, err));
    return sw_fasta_conclude_sequences(fasta, err);
}

sw_status sw_fasta_read_letters(const char *name, const char *letters, size_t size,
                                const sw_fasta_options *options, sw_buffer *codes, sw_error *err)
{
    static const char padding[SW_STREAM_PADDING];
    sw_fasta fasta = {
        .name = (char *)name, .options = *options, .in_memory = true, .pending.residues = *codes};
    fasta.pending.residues.size = 0;
    sw_buffer text = {0};
    sw_status status = sw_buffer_append(&text, letters, size, err);
    if (status == SW_OK)
        status = sw_buffer_append(&text, padding, sizeof padding, err);
    text.size = size;
    if (status == SW_OK)
        status = take_letters(&fasta, &text, err);
    sw_buffer_free(&text);
    *codes = fasta.pending.residues;
    sw_buffer_free(&fasta.case_bits);
    return status;
}

uint64_t sw_fasta_line(const sw_fasta *fasta)
{
    return fasta->record_line;
}

const char *sw_fasta_qualities(const sw_fasta *fasta)
{
    const sw_buffer *qualities = &fasta->pending.qualities;
    return fasta->pending.part == SW_NOT_FASTQ ? NULL
           : qualities->size > 0               ? (const char *)qualities->data
                                               : "";
}

uint64_t sw_fasta_faults(const sw_fasta *fasta)
{
    return fasta->notes[SW_NOTE_FAULTY];
}

unsigned sw_fasta_rules_used(const sw_fasta *fasta)
{
    const bool met_text = fasta->notes[SW_NOTE_STRAY] || fasta->notes[SW_NOTE_TITLE];
    return fasta->rules_used | (met_text ? SW_RULE_LENIENT : 0);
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
    sw_buffer_free(&fasta->pending.header);
    sw_buffer_free(&fasta->pending.residues);
    sw_buffer_free(&fasta->case_bits);
    sw_buffer_free(&fasta->pending.qualities);
    free(fasta->name);
    free(fasta);
}
