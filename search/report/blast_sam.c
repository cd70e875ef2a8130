/* Format 17, blastn's SAM. Its references are the queries, or with the word SR the subjects. The
 * header lists only those with alignments, so the records wait in memory until the end. Without
 * any, there is no header either. */
#include <inttypes.h>
#include <search.h>

#include "search/report/format.h"

enum { WITH_SEQUENCES = 1, SUBJECTS_AS_REFERENCES = 2 };

typedef struct {
    sw_buffer records;
    void *listed; /* a tree of the positions of the subjects in the header */
    sw_arena positions;
} sam_state;

static void put_query_name(sw_text *text, const sw_row *row)
{
    if (row->options->parsed_queries)
        sw_put_seqid(text, row->query->id, row->query->id_length, SW_SEQID_VERSIONED);
    else
        sw_put_format(text, "Query_%" PRIu64, row->result->number + 1);
}

static void put_subject_name(sw_text *text, const sw_row *row)
{
    const sw_entry *subject = row->hit->subject;
    if (row->options->parsed_subjects)
        sw_put_seqid(text, subject->id, subject->id_length, SW_SEQID_VERSIONED);
    else if (row->options->ordinal_ids)
        sw_put_format(text, "BL_ORD_ID:%" PRIu64, row->hit->position);
    else
        sw_put_format(text, "Subject_%" PRIu64, row->hit->position + 1);
}

static void put_reference(sw_text *text, const sw_row *row, bool of_subject)
{
    sw_put(text, "@SQ\tSN:");
    (of_subject ? put_subject_name : put_query_name)(text, row);
    sw_put_format(text, "\tLN:%" PRIu32 "\n",
                  (of_subject ? row->hit->subject : row->query)->length);
}

static int by_position(const void *left, const void *right)
{
    return SW_COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

static void list_subject(sw_text *text, sam_state *state, const sw_row *row)
{
    if (text->status != SW_OK || tfind(&row->hit->position, &state->listed, by_position))
        return;
    uint64_t *position = sw_arena_take(&state->positions, sizeof *position);
    if (position)
        *position = row->hit->position;
    if (!position || !tsearch(position, &state->listed, by_position))
        text->status = sw_out_of_memory(text->err);
    put_reference(text, row, true);
}

static void put_reverse_complement(sw_text *text, const char *bases, size_t size)
{
    while (size-- > 0)
        sw_put_char(text, sw_base_on_strand(bases[size], true));
}

static void put_record(sw_text *text, const sw_report *report, const sw_row *row)
{
    const sw_alignment *alignment = row->alignment;
    const bool on_subject = report->switches & SUBJECTS_AS_REFERENCES;
    const bool minus = alignment->subject_frame < 0;
    const sw_range query = sw_query_range(alignment), subject = sw_subject_range(alignment);
    const sw_range read = on_subject ? query : subject;
    const uint32_t clips[] = {read.start,
                              (on_subject ? row->query : row->hit->subject)->length - read.end};
    (on_subject ? put_query_name : put_subject_name)(text, row);
    sw_put(text, minus ? "\t16\t" : "\t0\t");
    (on_subject ? put_subject_name : put_query_name)(text, row);
    sw_put_format(text, "\t%" PRIu32 "\t255\t", (on_subject ? subject : query).start + 1);
    sw_put_cigar_run(text, clips[minus], 'H');
    sw_put_cigar(text, alignment,
                 (sw_cigar_form){.reversed = on_subject && minus, .swapped = !on_subject});
    sw_put_cigar_run(text, clips[!minus], 'H');
    sw_put(text, "\t*\t0\t0\t");
    const size_t start = text->out->size;
    if (report->switches & WITH_SEQUENCES) {
        sw_put_ungapped(text, on_subject ? alignment->query_row : alignment->subject_row);
        if (on_subject && minus)
            sw_put_again(text, start, put_reverse_complement);
    } else {
        sw_put_char(text, '*');
    }
    /* Its NM counts gaps alone, and its PI all but those. */
    sw_put_format(
        text, "\t*\tAS:i:%d\tEV:f:%g\tNM:i:%" PRIu32 "\tPI:f:%.2f\tBS:f:%g\n", alignment->score,
        alignment->evalue < 1e-180 ? 0 : alignment->evalue, alignment->gaps,
        100.0 * alignment->identities / (alignment->length - alignment->gaps), alignment->bits);
}

static int by_query_start(const void *left, const void *right)
{
    const sw_row *a = left, *b = right;
    if (a->alignment->query_start != b->alignment->query_start)
        return SW_COMPARE(a->alignment->query_start, b->alignment->query_start);
    return a->rank != b->rank ? SW_COMPARE(a->rank, b->rank) : SW_COMPARE(a->index, b->index);
}

static void add_query(sw_text *text, const sw_report *report, const sw_result *result)
{
    sam_state *state = report->state;
    const bool on_subject = report->switches & SUBJECTS_AS_REFERENCES;
    SW_ARRAY(sw_row) rows = {0};
    for (size_t i = 0; i < result->hit_count; i++)
        for (size_t k = 0; text->status == SW_OK && k < result->hits[i]->alignment_count; k++)
            text->status =
                sw_array_push(&rows, text->err, sw_row_of(&report->options, result, i, k));
    if (rows.count > 0 && state->records.size == 0)
        sw_put(text, on_subject ? "@HD\tVN:1.2\tGO:query\n"
                                : "@HD\tVN:1.2\tSO:coordinate\tGO:reference\n");
    if (!on_subject && rows.count > 0) {
        sw_array_sort(&rows, by_query_start);
        put_reference(text, rows.items, false);
    }
    for (size_t i = 0; on_subject && i < rows.count; i++)
        list_subject(text, state, &rows.items[i]);
    sw_text records = {&state->records, .status = text->status, text->err};
    for (size_t i = 0; i < rows.count; i++)
        put_record(&records, report, &rows.items[i]);
    text->status = records.status;
    sw_array_free(&rows);
}

static void finish(sw_text *text, const sw_report *report)
{
    const sam_state *state = report->state;
    if (state->records.size == 0)
        return;
    sw_put(text, "@PG\tID:0\tVN:" SW_BLAST_VERSION "+\tCL:");
    sw_put_escaped(text, report->options.invocation, strlen(report->options.invocation));
    sw_put(text, " \tPN:blastn\n");
    sw_put_bytes(text, (const char *)state->records.data, state->records.size);
}

static void keep(void *position)
{
    (void)position;
}

static void free_state(void *own)
{
    sam_state *state = own;
    sw_buffer_free(&state->records);
    tdestroy(state->listed, keep);
    sw_arena_free(&state->positions);
}

const sw_format sw_blast_sam_format = {
    .name = "17",
    .dialect = SW_BLAST_DIALECT,
    .switches = {"SQ", "SR"},
    .needs = SW_NEEDS_ROWS,
    .whole_lists = true,
    .state_size = sizeof(sam_state),
    .start_query = add_query,
    .finish = finish,
    .free_state = free_state,
};
