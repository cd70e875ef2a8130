#include "search/renderer.h"

/* Work, in alignment cells or what takes as long. The rows of --all-scores come in the order of
 * the stored headers, so they are far cheaper to fetch. */
enum { SLICE_WORK = 1 << 20, FETCH_WORK = 1 << 15, ORDERED_FETCH_WORK = 1 << 9 };

static bool needs_alignment(const sw_rendering *rendering)
{
    return rendering->report && sw_report_needs_alignment(rendering->report);
}

sw_slice sw_slice_from(const sw_rendering *rendering, const sw_query *query, uint64_t query_index,
                       size_t start)
{
    const uint64_t fetch = rendering->report ? FETCH_WORK : ORDERED_FETCH_WORK;
    const uint64_t rows = needs_alignment(rendering) ? query->record.length : 0;
    sw_slice slice = {query, query_index, start, start};
    for (uint64_t work = 0; work < SLICE_WORK && slice.end < query->found_count; slice.end++)
        work += fetch + rows * query->found[slice.end].length;
    return slice;
}

static sw_status aim_at(sw_renderer *self, sw_slice slice, sw_error *err)
{
    if (!self->cursor)
        SW_TRY(sw_corpus_cursor_new(self->rendering->corpus, &self->cursor, err));
    if (!needs_alignment(self->rendering) || self->queries_aligned == slice.query_index + 1)
        return SW_OK;
    if (!self->aligner)
        SW_TRY(sw_aligner_new(self->rendering->isa, &self->aligner, err));
    sw_aligner_set_query(self->aligner, &slice.query->profile);
    self->queries_aligned = slice.query_index + 1;
    return SW_OK;
}

static sw_status render_hit(sw_renderer *self, const sw_query *query, const sw_scored *hit,
                            sw_buffer *out, sw_error *err)
{
    const sw_rendering *rendering = self->rendering;
    const bool aligned = needs_alignment(rendering);
    sw_record subject;
    SW_TRY(sw_corpus_read(self->cursor, hit->position, aligned ? SW_READ_ALL : SW_READ_HEADER,
                          &subject, err));
    if (!rendering->report)
        return sw_report_score(&query->record, &subject, hit->score, out, err);

    sw_path alignment;
    sw_reported_hit reported = {
        .query = &query->record,
        .subject = &subject,
        .profile = &query->plain,
        .alignment = aligned ? &alignment : NULL,
        .score = hit->score,
        .has_statistics = rendering->statistics != NULL,
    };
    if (aligned)
        SW_TRY(sw_aligner_trace(self->aligner, subject.residues, subject.length, hit->score,
                                &alignment, err));
    else
        subject.length = hit->length;
    if (rendering->statistics) {
        reported.bits = sw_bit_score(rendering->statistics, hit->score);
        reported.evalue =
            sw_evalue(rendering->statistics, hit->score, query->record.length, hit->length);
    }
    return sw_report_hit(rendering->report, &reported, out, err);
}

sw_status sw_render(sw_renderer *renderer, sw_slice slice, sw_buffer *out, sw_error *err)
{
    const sw_query *query = slice.query;
    const sw_report *report = renderer->rendering->report;
    if (report && slice.start == 0)
        SW_TRY(sw_report_begin(report, &query->record, slice.query_index, query->found_count, out,
                               err));
    if (slice.start < slice.end)
        SW_TRY(aim_at(renderer, slice, err));
    for (size_t i = slice.start; i < slice.end; i++)
        SW_TRY(render_hit(renderer, query, &query->found[i], out, err));
    return SW_OK;
}

void sw_renderer_free(sw_renderer *renderer)
{
    sw_corpus_cursor_free(renderer->cursor);
    sw_aligner_free(renderer->aligner);
    *renderer = (sw_renderer){.rendering = renderer->rendering};
}
