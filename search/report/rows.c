#include "search/report/rows.h"

#include "format/base/arena.h"
#include "format/base/differences.h"
#include "search/report/hmmer.h"

/* The rows so far, each with one letter or '-' for every query residue that it spans. */
typedef struct {
    sw_buffer kept; /* of sw_placed_bytes */
    sw_buffer letters;
    sw_arena arena;
} filter;

static sw_status keep(filter *self, sw_placed_bytes row, sw_error *err)
{
    row.bytes = (const uint8_t *)sw_arena_text(&self->arena, row.bytes, row.end - row.start);
    return row.bytes ? sw_buffer_append(&self->kept, &row, sizeof row, err) : sw_out_of_memory(err);
}

static sw_status judge(filter *self, const sw_alignment *alignment, double most_identity,
                       bool *redundant, sw_error *err)
{
    SW_TRY(sw_buffer_reserve(&self->letters, alignment->length, err));
    uint32_t count = 0;
    for (uint32_t i = 0; i < alignment->length; i++)
        if (alignment->query_row[i] != '-')
            self->letters.data[count++] = (uint8_t)alignment->subject_row[i];
    const sw_placed_bytes row = {alignment->query_start - 1, alignment->query_end,
                                 self->letters.data};
    const uint32_t most_same = (uint32_t)(count * most_identity / 100 + 1e-9);
    const sw_placed_bytes *kept = (const sw_placed_bytes *)self->kept.data;
    *redundant = false;
    for (size_t i = self->kept.size / sizeof row; most_same < count && !*redundant && i-- > 0;)
        *redundant = sw_nearly_within(row, kept[i], count - most_same - 1);
    return *redundant ? SW_OK : keep(self, row, err);
}

static sw_status choose(filter *self, const sw_report *report, const sw_result *result,
                        sw_buffer *rows, sw_error *err)
{
    const sw_report_style *style = &report->style;
    const sw_entry *query = result->query;
    if (style->max_row_identity > 0 && result->hit_count > 0)
        SW_TRY(
            keep(self, (sw_placed_bytes){0, query->length, (const uint8_t *)query->letters}, err));
    for (size_t i = 0; i < result->hit_count; i++) {
        const sw_hit *hit = result->hits[i];
        for (size_t k = 0; k < hit->alignment_count; k++) {
            const sw_row row = {query, hit, hit->alignments[k], result->first_hit + i,
                                .style = style};
            bool left_out = style->hmmer && !sw_hmmer_includes(report, result, hit, row.alignment);
            if (!left_out && style->max_row_identity > 0)
                SW_TRY(judge(self, row.alignment, style->max_row_identity, &left_out, err));
            SW_TRY(left_out ? SW_OK : sw_buffer_append(rows, &row, sizeof row, err));
        }
    }
    return SW_OK;
}

sw_status sw_choose_rows(const sw_report *report, const sw_result *result, sw_buffer *rows,
                         sw_error *err)
{
    filter self = {0};
    const sw_status status = choose(&self, report, result, rows, err);
    sw_buffer_free(&self.kept);
    sw_buffer_free(&self.letters);
    sw_arena_free(&self.arena);
    return status;
}
