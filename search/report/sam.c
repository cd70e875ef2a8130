/* SAM: the subjects are the references, and the queries the reads. A query's first alignment is
 * its primary one. Only blastn's have SEQ and MD, since BAM can hold no amino acids. */
#include <inttypes.h>

#include "format/base/hash.h"
#include "search/report/format.h"

enum { UNMAPPED = 4, REVERSED = 16, SECONDARY = 256 };
enum { LONGEST_READ_NAME = 254 };

/* ---- Names ---- */

typedef struct {
    uint64_t hash, position;
} hashed_id;

typedef struct {
    SW_ARRAY(hashed_id) ids; /* of all subjects, by hash and then position */
    uint64_t unusual_ids;    /* with characters that the specification leaves out */
} sam_state;

/* At the start of a name, these mean no name, the read's own reference, and a header line. */
static void put_name(sw_text *text, const sw_entry *entry, const char *reserved)
{
    const bool escapes = entry->id_length > 0 && strchr(reserved, entry->id[0]);
    if (escapes)
        sw_put_format(text, "\\x%02x", entry->id[0]);
    sw_put_escaped(text, entry->id + escapes, entry->id_length - escapes);
}

static void put_read_name(sw_text *text, const sw_result *result)
{
    const size_t start = text->out->size;
    put_name(text, result->query, result->query->id_length == 1 ? "*@" : "@");
    if (text->out->size == start)
        sw_put_char(text, '*');
    if (text->out->size - start <= LONGEST_READ_NAME)
        return;
    text->out->size = start + LONGEST_READ_NAME - sizeof "~18446744073709551615";
    sw_put_format(text, "~%" PRIu64, result->number + 1);
}

/* Whether a subject before `position` has the name that the text holds from `start` on. */
static bool is_taken(const sam_state *state, const sw_text *text, size_t start, uint64_t position)
{
    const uint64_t hash = sw_fingerprint(0, text->out->data + start, text->out->size - start);
    const hashed_id *ids = state->ids.items;
    const size_t first = sw_first_from(ids, state->ids.count, hash, hash);
    return first < state->ids.count && ids[first].hash == hash && ids[first].position < position;
}

/* A repeated id gets '@' and the subject's number, until it is no other's id. */
static void put_reference_name(sw_text *text, const sam_state *state, const sw_entry *subject,
                               uint64_t position)
{
    const size_t start = text->out->size;
    put_name(text, subject, "*=");
    for (uint64_t rivals = position; text->status == SW_OK && is_taken(state, text, start, rivals);
         rivals = UINT64_MAX)
        sw_put_format(text, "@%" PRIu64, position + 1);
}

/* ---- The header ---- */

typedef struct {
    sw_text *text;
    const sw_report *report;
} visitor;

static sw_status note_id(void *context, uint64_t position, const sw_entry *subject, sw_error *err)
{
    const visitor *self = context;
    sam_state *state = self->report->state;
    sw_buffer *out = self->text->out;
    const size_t start = out->size;
    put_name(self->text, subject, "*=");
    SW_TRY(self->text->status);
    const uint64_t hash = sw_fingerprint(0, out->data + start, out->size - start);
    bool unusual = false;
    for (; out->size > start; out->size--)
        unusual |=
            out->data[out->size - 1] > '~' || strchr("\\,\"`'()[]{}<>", out->data[out->size - 1]);
    state->unusual_ids += unusual;
    return sw_array_push(&state->ids, err, (hashed_id){hash, position});
}

static int by_hash(const void *left, const void *right)
{
    const hashed_id *a = left, *b = right;
    return a->hash != b->hash ? SW_COMPARE(a->hash, b->hash) : SW_COMPARE(a->position, b->position);
}

static void visit_subjects(sw_text *text, const sw_report *report, sw_subject_visitor visit)
{
    if (text->status == SW_OK)
        text->status =
            sw_search_visit_subjects(report->search, visit, &(visitor){text, report}, text->err);
}

static void gather_ids(sw_text *text, const sw_report *report)
{
    sam_state *state = report->state;
    visit_subjects(text, report, note_id);
    sw_array_sort(&state->ids, by_hash);
    uint64_t repeated = 0;
    for (size_t i = 1; i < state->ids.count; i++)
        repeated += state->ids.items[i].hash == state->ids.items[i - 1].hash;
    if (repeated > 0)
        sw_tell(report->options.observer, SW_WARNING,
                "SAM needs unique names, so subjects that repeat an id (%" PRIu64
                ") get '@' and their number after it",
                repeated);
    if (state->unusual_ids > 0)
        sw_tell(report->options.observer, SW_WARNING,
                "some subjects' ids (%" PRIu64 ") hold brackets, quotes or other characters that "
                "SAM forbids; samtools reads them, but stricter programs may not",
                state->unusual_ids);
}

static sw_status put_reference(void *context, uint64_t position, const sw_entry *subject,
                               sw_error *err)
{
    (void)err; /* which is the text's */
    const visitor *self = context;
    sw_put(self->text, "@SQ\tSN:");
    put_reference_name(self->text, self->report->state, subject, position);
    sw_put_format(self->text, "\tLN:%" PRIu32 "\n", subject->length);
    sw_report_flush_if_long(self->text, self->report);
    return self->text->status;
}

/* It has no command line, which would make the output depend on threads and devices. */
static void put_header(sw_text *text, const sw_report *report)
{
    sw_put(text, "@HD\tVN:1.6\tSO:unsorted\tGO:query\n");
    visit_subjects(text, report, put_reference);
    sw_put_format(text, "@PG\tID:sw-search\tPN:sw-search\tVN:%s\n", sw_version());
}

static void free_ids(void *state)
{
    sw_array_free(&((sam_state *)state)->ids);
}

/* ---- Records ---- */

/* SEQ and QUAL for some letters of the query. */
static void put_read(sw_text *text, const sw_result *result, sw_range range, bool reversed)
{
    const uint32_t count = range.end - range.start;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t at = reversed ? range.end - 1 - i : range.start + i;
        sw_put_char(text, sw_base_on_strand(result->query->letters[at], reversed));
    }
    sw_put(text, count > 0 ? "\t" : "*\t");
    for (uint32_t i = 0; result->qualities && i < count; i++)
        sw_put_char(text, result->qualities[reversed ? range.end - 1 - i : range.start + i]);
    sw_put(text, result->qualities && count > 0 ? "" : "*");
}

/* MD and NM. As in samtools, N differs from N. */
static void put_differences(sw_text *text, const sw_alignment *alignment, bool reversed)
{
    uint32_t run = 0, differences = 0;
    bool in_deletion = false;
    sw_put(text, "\tMD:Z:");
    for (uint32_t i = 0; i < alignment->length; i++) {
        const uint32_t at = reversed ? alignment->length - 1 - i : i;
        const char query = alignment->query_row[at], subject = alignment->subject_row[at];
        const bool deleted = query == '-';
        if (query == subject && query != 'N') {
            run++;
        } else if (subject == '-') {
            differences++;
        } else {
            differences++;
            if (!deleted || !in_deletion) {
                sw_put_number(text, run);
                sw_put(text, deleted ? "^" : "");
            }
            sw_put_char(text, sw_base_on_strand(subject, reversed));
            run = 0;
        }
        in_deletion = deleted;
    }
    sw_put_format(text, "%" PRIu32 "\tNM:i:%" PRIu32, run, differences);
}

/* It counts the subject's letters, of which a translated column has three. */
static void put_cigar(sw_text *text, const sw_row *row, unsigned mode, char clip)
{
    const sw_alignment *alignment = row->alignment;
    const bool translates = !(mode & SW_ALIGNS_BASES);
    const uint64_t query_step = translates && (mode & SW_DNA_QUERIES) ? 3 : 1;
    const uint32_t subject_step = translates && (mode & SW_DNA_SUBJECTS) ? 3 : 1;
    const sw_range range = sw_query_range(alignment);
    const uint64_t clips[] = {(uint64_t)range.start * subject_step / query_step,
                              (uint64_t)(row->query->length - range.end) * subject_step /
                                  query_step};
    const bool reversed = sw_strands_differ(alignment);
    sw_put_cigar_run(text, clips[reversed], clip);
    const bool on_minus = alignment->subject_frame < 0;
    sw_put_cigar(text, alignment,
                 (sw_cigar_form){.reversed = on_minus, .codons = subject_step != 1});
    sw_put_cigar_run(text, clips[!reversed], clip);
}

static void put_alignment(sw_text *text, const sw_report *report, const sw_row *row)
{
    const sw_alignment *alignment = row->alignment;
    const bool reversed = sw_strands_differ(alignment), bases = report->mode & SW_ALIGNS_BASES;
    const bool whole = bases && sw_is_primary(row);
    put_read_name(text, row->result);
    sw_put_format(text, "\t%d\t", (reversed ? REVERSED : 0) | (sw_is_primary(row) ? 0 : SECONDARY));
    put_reference_name(text, report->state, row->hit->subject, row->hit->position);
    sw_put_format(text, "\t%" PRIu32 "\t255\t",
                  SW_MIN(alignment->subject_start, alignment->subject_end));
    put_cigar(text, row, report->mode, whole ? 'S' : 'H');
    sw_put(text, "\t*\t0\t0\t");
    if (bases) {
        put_read(text, row->result,
                 whole ? (sw_range){0, row->query->length} : sw_query_range(alignment), reversed);
        put_differences(text, alignment, reversed);
    } else {
        sw_put_format(text, "*\t*\tNM:i:%" PRIu32, alignment->length - alignment->identities);
    }
    sw_put_score_tags(text, alignment);
    sw_put_char(text, '\n');
    sw_report_flush_if_long(text, report);
}

static void put_unmapped(sw_text *text, const sw_report *report, const sw_result *result)
{
    if (result->hits_in_all > 0)
        return;
    put_read_name(text, result);
    sw_put_format(text, "\t%d\t*\t0\t0\t*\t*\t0\t0\t", UNMAPPED);
    put_read(text, result, (sw_range){0, report->mode & SW_DNA_QUERIES ? result->query->length : 0},
             false);
    sw_put_char(text, '\n');
}

const sw_format sw_sam_format = {
    .name = "sam",
    .needs = SW_NEEDS_ROWS,
    .state_size = sizeof(sam_state),
    .prepare = gather_ids,
    .start = put_header,
    .start_query = put_unmapped,
    .hit = put_alignment,
    .free_state = free_ids,
};
