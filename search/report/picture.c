/* Each alignment is a bar under a ruler of the query, in the first lane that has room for it. */
#include "search/report/picture.h"

#include <inttypes.h>
#include <math.h>

/* In pixels. */
enum { WIDTH = 1000, RULER_Y = 44, FIRST_LANE_Y = 58, USUAL_HEIGHT = 240, CAPTION_HEIGHT = 20 };
enum { LEAST_PITCH = 3, LABELLED_PITCH = 15, MOST_PITCH = 20, LETTER_WIDTH = 8 };
enum { MOST_LANES = 100, LONGEST_ID = 60, SHORTEST_CUT_LABEL = 12 };

/* The classes are those of NCBI's BLAST. */
static const struct {
    int least;
    const char *label, *colour;
} classes[] = {
    {0, "&lt; 40", "#737f8c"},       {40, "40&#8211;50", "#2f76b8"},
    {50, "50&#8211;80", "#17866f"},  {80, "80&#8211;200", "#c27100"},
    {200, "&#8805; 200", "#b8294a"},
};

const char *sw_score_colour(const sw_alignment *alignment)
{
    const double score = isnan(alignment->bits) ? alignment->score : alignment->bits;
    size_t index = SW_COUNT(classes) - 1;
    while (index > 0 && score < classes[index].least)
        index--;
    return classes[index].colour;
}

/* ---- Choosing the alignments ---- */

static uint64_t count_from(const sw_result *result, int64_t score)
{
    uint64_t count = 0;
    for (size_t i = 0; i < result->hit_count; i++)
        for (size_t k = 0; k < result->hits[i]->alignment_count; k++)
            count += result->hits[i]->alignments[k]->score >= score;
    return count;
}

sw_status sw_choose_shown_rows(const sw_result *result, sw_shown_rows *out, sw_error *err)
{
    *out = (sw_shown_rows){.in_all = count_from(result, INT32_MIN)};
    /* All that score above `tied` are shown, and then those that tie while there is room. */
    int64_t tied = INT32_MIN;
    for (int64_t step = INT64_C(1) << 31; out->in_all > SW_MOST_SHOWN && step > 0; step /= 2)
        if (count_from(result, tied + step) > SW_MOST_SHOWN)
            tied += step;
    uint64_t room = SW_MOST_SHOWN - count_from(result, tied + 1);
    for (size_t i = 0; i < result->hit_count; i++)
        for (size_t k = 0; k < result->hits[i]->alignment_count; k++) {
            const int32_t score = result->hits[i]->alignments[k]->score;
            if (score < tied || (score == tied && room == 0))
                continue;
            room -= score == tied;
            SW_TRY(sw_array_push(&out->rows, err, sw_row_of(NULL, result, i, k)));
        }
    return SW_OK;
}

/* ---- Layout ---- */

typedef struct {
    int left, right;
    int lane; /* MOST_LANES if there is no room for it */
} bar;

static int x_of(uint64_t position, uint32_t length)
{
    return (int)(SW_MIN(position, length) * WIDTH / SW_MAX(length, 1));
}

/* Returns the number of lanes. */
static int place_bars(const sw_shown_rows *shown, uint32_t length, bar *bars)
{
    int lanes = 0;
    for (size_t i = 0; i < shown->rows.count; i++) {
        const sw_range range = sw_query_range(shown->rows.items[i].alignment);
        bar own = {.left = SW_MIN(x_of(range.start, length), WIDTH - 2)};
        own.right = SW_MAX(x_of(range.end, length), own.left + 2);
        bool taken[MOST_LANES + 1] = {0};
        for (size_t k = 0; k < i; k++)
            taken[bars[k].lane] |= bars[k].left <= own.right && own.left <= bars[k].right;
        while (own.lane < MOST_LANES && taken[own.lane])
            own.lane++;
        bars[i] = own;
        lanes = SW_MAX(lanes, SW_MIN(own.lane + 1, MOST_LANES));
    }
    return lanes;
}

/* ---- Drawing ---- */

static void put_key(sw_text *text, bool has_bits)
{
    enum { STEP = 88, FIRST_X = WIDTH - STEP * (int)SW_COUNT(classes) + 14 };
    sw_put_format(text, "<text x=\"%d\" y=\"12\" text-anchor=\"end\">%s</text>", FIRST_X - 12,
                  has_bits ? "Bit score" : "Score");
    for (int i = 0; i < (int)SW_COUNT(classes); i++)
        sw_put_format(text,
                      "<rect x=\"%d\" y=\"3\" width=\"14\" height=\"10\" rx=\"2\" fill=\"%s\"/>"
                      "<text x=\"%d\" y=\"12\">%s</text>",
                      FIRST_X + i * STEP, classes[i].colour, FIRST_X + i * STEP + 19,
                      classes[i].label);
}

static void put_tick(sw_text *text, int x, uint64_t position, const char *anchor)
{
    sw_put_format(text,
                  "<rect x=\"%d\" y=\"%d\" width=\"1\" height=\"5\"/>"
                  "<text x=\"%d\" y=\"%d\" text-anchor=\"%s\">",
                  SW_MIN(x, WIDTH - 1), RULER_Y - 5, x, RULER_Y - 9, anchor);
    sw_put_grouped(text, position);
    sw_put(text, "</text>");
}

static void put_ruler(sw_text *text, uint32_t length)
{
    enum { MOST_TICKS = 8, ROOM_AT_END = 70 };
    uint64_t step = 1;
    for (int i = 0; step * MOST_TICKS < length; i++) /* 1, 2, 5, 10, 20 and so on */
        step = i % 3 == 1 ? step / 2 * 5 : step * 2;
    sw_put_format(text, "<rect y=\"%d\" width=\"%d\" height=\"7\" opacity=\".75\"/>", RULER_Y,
                  WIDTH);
    put_tick(text, 0, 1, "start");
    for (uint64_t at = SW_MAX(step, 2); x_of(at, length) < WIDTH - ROOM_AT_END && at < length;
         at += step)
        put_tick(text, x_of(at, length), at, "middle");
    put_tick(text, WIDTH, length, "end");
}

static void put_subject_id(sw_text *text, const sw_row *row, size_t most)
{
    const size_t start = text->out->size;
    sw_put_at_most(text, row->hit->subject->id, row->hit->subject->id_length, most);
    sw_put_again(text, start, sw_put_entities);
}

static void put_tooltip(sw_text *text, const sw_row *row)
{
    const sw_alignment *alignment = row->alignment;
    sw_put(text, "<title>");
    put_subject_id(text, row, LONGEST_ID);
    if (isnan(alignment->bits)) {
        sw_put_format(text, ": score %" PRId32, alignment->score);
    } else {
        sw_put(text, ": ");
        sw_put_bits(text, alignment, SW_OWN_DIALECT);
        sw_put(text, " bits, E ");
        sw_put_evalue(text, alignment, SW_OWN_DIALECT);
    }
    sw_put(text, "</title>");
}

/* With DNA, it points the way that the subject runs. */
static void put_bar(sw_text *text, const sw_row *row, size_t index, bar place, int pitch)
{
    const sw_alignment *alignment = row->alignment;
    const int y = FIRST_LANE_Y + place.lane * pitch, width = place.right - place.left;
    const int height = (pitch - SW_MAX(pitch / 6, 1)) / 2 * 2;
    const int way = sw_strands_differ(alignment) ? -1 : 1;
    const int tip =
        alignment->query_frame || alignment->subject_frame ? SW_MIN(height, width) / 2 : 0;
    sw_put_format(text, "<path data-row=\"%zu\" fill=\"%s\" d=\"M%d %dh%d", index,
                  sw_score_colour(alignment), way > 0 ? place.left : place.right, y,
                  way * (width - tip));
    if (tip > 0)
        sw_put_format(text, "l%d %d %d %d", way * tip, height / 2, -way * tip, height / 2);
    else
        sw_put_format(text, "v%d", height);
    sw_put_format(text, "h%dz\">", -way * (width - tip));
    put_tooltip(text, row);
    sw_put(text, "</path>");
    const int room = SW_MIN((width - 6 - tip) / LETTER_WIDTH, LONGEST_ID);
    const bool fits = room > 0 && row->hit->subject->id_length <= (size_t)room;
    if (pitch < LABELLED_PITCH || (!fits && room < SHORTEST_CUT_LABEL))
        return;
    sw_put_format(text,
                  "<text x=\"%d\" y=\"%d\" fill=\"#fff\" font-size=\"11\" pointer-events=\"none\">",
                  place.left + 6 + (way < 0 ? tip : 0), y + height / 2 + 4);
    put_subject_id(text, row, fits ? room : room - 2);
    sw_put(text, "</text>");
}

static void put_caption(sw_text *text, int y, uint64_t drawn, uint64_t in_all)
{
    sw_put_format(text, "<text y=\"%d\">", y);
    if (in_all == 0) {
        sw_put(text, "No hits");
    } else {
        sw_put_grouped(text, drawn);
        sw_put(text, " of ");
        sw_put_grouped(text, in_all);
        sw_put(text, " alignments are drawn");
    }
    sw_put(text, "</text>");
}

void sw_put_picture(sw_text *text, const sw_entry *query, const sw_shown_rows *shown,
                    bool stands_alone)
{
    bar bars[SW_MOST_SHOWN];
    const int lanes = place_bars(shown, query->length, bars);
    const int pitch = SW_MAX(SW_MIN(USUAL_HEIGHT / SW_MAX(lanes, 1), MOST_PITCH), LEAST_PITCH);
    uint64_t drawn = 0;
    for (size_t i = 0; i < shown->rows.count; i++)
        drawn += bars[i].lane < MOST_LANES;
    const bool has_caption = drawn < shown->in_all || drawn == 0;
    const int height = FIRST_LANE_Y + lanes * pitch + has_caption * CAPTION_HEIGHT;
    sw_put(text, stands_alone ? "<svg xmlns=\"http://www.w3.org/2000/svg\"" : "<svg");
    sw_put_format(
        text,
        " viewBox=\"0 0 %d %d\" role=\"img\" "
        "aria-label=\"The alignments along the query\" style=\"width:100%%;max-width:%dpx\" "
        "fill=\"currentColor\" font-family=\"sans-serif\" font-size=\"12\">",
        WIDTH, height, 3 * WIDTH / 2);
    if (drawn > 0)
        put_key(text, !isnan(shown->rows.items->alignment->bits));
    if (query->length > 0)
        put_ruler(text, query->length);
    for (size_t i = 0; i < shown->rows.count; i++)
        if (bars[i].lane < MOST_LANES)
            put_bar(text, &shown->rows.items[i], i, bars[i], pitch);
    if (has_caption)
        put_caption(text, height - 4, drawn, shown->in_all);
    sw_put(text, "</svg>");
}

sw_status sw_result_draw(const sw_result *result, const sw_sink *sink, sw_error *err)
{
    if (result->hit_count > 0 && result->hits[0]->alignments[0]->query_start == 0)
        return sw_fail(err, SW_EUSAGE, "a picture needs a search `with_alignments`");
    sw_buffer svg = {0};
    sw_text text = sw_text_begin(&svg, err);
    sw_shown_rows shown;
    text.status = sw_choose_shown_rows(result, &shown, err);
    if (text.status == SW_OK)
        sw_put_picture(&text, result->query, &shown, true);
    const sw_status status = sw_flush_text(&text, sink);
    sw_array_free(&shown.rows);
    sw_buffer_free(&svg);
    return status;
}
