#include "search/align/culling.h"

#include "search/align/filters.h"

enum { BIN_LETTERS = 512 }; /* of the query */

/* What culling needs to know of an alignment. */
typedef struct sw_rival {
    sw_range range; /* of the query */
    int32_t score;
    int64_t lives;        /* it is culled once so many more dominate it */
    size_t last_reliance; /* from 1 */
} sw_rival;

typedef struct sw_untraced {
    sw_scored candidate;
    bool revived;
} sw_untraced;

typedef struct sw_reliance {
    size_t untraced;
    size_t earlier; /* on the same rival, from 1 */
} sw_reliance;

/* BLAST's test: it covers half of the other, and three times its lead in score makes up for any lag
 * in length, both as shares of their sums. So it has more than half of the other's score. */
static bool dominates(const sw_rival *one, sw_range other, int32_t other_score, bool wins_ties)
{
    const double overlap =
        (double)SW_MIN(one->range.end, other.end) - SW_MAX(one->range.start, other.start);
    const double length = one->range.end - one->range.start;
    const double other_length = other.end - other.start;
    const double lead = 3 * (length + other_length) * (one->score - other_score);
    const double lag = (other_length - length) * ((double)one->score + other_score);
    return 2 * overlap >= other_length && (wins_ties ? lead >= lag : lead > lag);
}

/* Whatever covers half of a range touches its middle, so one bin holds all that can dominate it. */
static size_t middle_bin(sw_range range)
{
    return (range.start + (range.end - range.start) / 2) / BIN_LETTERS;
}

static size_t bin_count(const sw_culler *self)
{
    return self->query->record.length / BIN_LETTERS + 1;
}

static int64_t limit_of(const sw_culler *self)
{
    return self->query->cutoffs->options->culling_limit;
}

/* ---- Alignments ---- */

static sw_status revive(sw_culler *self, const sw_rival *fallen, sw_error *err)
{
    for (size_t at = fallen->last_reliance; at > 0; at = self->reliances.items[at - 1].earlier) {
        sw_untraced *one = &self->untraced.items[self->reliances.items[at - 1].untraced];
        if (!one->revived)
            SW_TRY(sw_array_push(&self->revived, err, one->candidate));
        one->revived = true;
    }
    return SW_OK;
}

sw_status sw_cull(sw_culler *culler, const sw_alignment *alignment, size_t *rival, sw_error *err)
{
    if (!culler->bins && !(culler->bins = calloc(bin_count(culler), sizeof *culler->bins)))
        return sw_out_of_memory(err);
    sw_rival own = {sw_query_range_of(alignment), alignment->score, .lives = limit_of(culler)};
    const sw_indexes *near = &culler->bins[middle_bin(own.range)];
    for (size_t i = 0; own.lives > 0 && i < near->count; i++) {
        const sw_rival *other = &culler->rivals.items[near->items[i]];
        own.lives -= other->lives > 0 && dominates(other, own.range, own.score, true);
    }
    *rival = SW_CULLED;
    if (own.lives == 0)
        return SW_OK;
    SW_TRY(sw_array_push(&culler->rivals, err, own));
    *rival = culler->rivals.count - 1;
    for (size_t bin = own.range.start / BIN_LETTERS; bin <= own.range.end / BIN_LETTERS; bin++) {
        for (size_t i = 0; i < culler->bins[bin].count; i++) {
            sw_rival *other = &culler->rivals.items[culler->bins[bin].items[i]];
            if (middle_bin(other->range) == bin &&
                dominates(&own, other->range, other->score, false) && --other->lives == 0)
                SW_TRY(revive(culler, other, err));
        }
        SW_TRY(sw_array_push(&culler->bins[bin], err, *rival));
    }
    return SW_OK;
}

bool sw_rival_stands(const sw_culler *culler, size_t rival)
{
    return rival != SW_CULLED && culler->rivals.items[rival].lives > 0;
}

/* ---- Boxes that are not traced ---- */

/* The alignments of a box at their worst for a rival, in letters of the query: the longest, and the
 * shortest that reach either of its ends. */
typedef struct {
    sw_range longest, first, last;
    int32_t score;
} worst_case;

static worst_case worst_of(const sw_box *box, sw_extent extent, int32_t score)
{
    const sw_frame frame = box->job->frame;
    const uint32_t start = box->rows.start + extent.starts.start;
    const uint32_t end = box->rows.start + extent.ends.end;
    const uint32_t first_end = SW_MAX(box->rows.start + extent.ends.start, start) + 1;
    const uint32_t last_start = SW_MIN(box->rows.start + extent.starts.end, end) - 1;
    const sw_range head = sw_frame_source(frame, (sw_range){start, first_end});
    const sw_range tail = sw_frame_source(frame, (sw_range){last_start, end});
    const bool minus = frame.number < 0;
    return (worst_case){sw_frame_source(frame, (sw_range){start, end}), minus ? tail : head,
                        minus ? head : tail, score};
}

/* An alignment that sticks out on one side lies least within the rival if it is short, and one that
 * sticks out on both if it is long. The rival's lead is least over the longest. */
static bool dominates_all(const sw_rival *one, const worst_case *worst)
{
    return one->lives > 0 && dominates(one, worst->longest, worst->score, true) &&
           (worst->first.start >= one->range.start ||
            dominates(one, worst->first, worst->score, true)) &&
           (worst->last.end <= one->range.end || dominates(one, worst->last, worst->score, true));
}

static bool is_dominated(const sw_culler *self, const worst_case *worst)
{
    const sw_indexes *near = &self->bins[middle_bin(worst->longest)];
    int64_t lives = limit_of(self);
    for (size_t i = 0; lives > 0 && i < near->count; i++)
        lives -= dominates_all(&self->rivals.items[near->items[i]], worst);
    return lives == 0;
}

/* Note that the last untraced candidate relies on the rivals that is_dominated() counted. */
static sw_status rely(sw_culler *self, const worst_case *worst, sw_error *err)
{
    const sw_indexes *near = &self->bins[middle_bin(worst->longest)];
    int64_t lives = limit_of(self);
    for (size_t i = 0; lives > 0 && i < near->count; i++) {
        sw_rival *one = &self->rivals.items[near->items[i]];
        if (!dominates_all(one, worst))
            continue;
        SW_TRY(sw_array_push(&self->reliances, err,
                             (sw_reliance){self->untraced.count - 1, one->last_reliance}));
        one->last_reliance = self->reliances.count;
        lives--;
    }
    return SW_OK;
}

static bool touches_a_rival(const sw_culler *self, sw_range range)
{
    for (size_t bin = range.start / BIN_LETTERS; bin <= range.end / BIN_LETTERS; bin++)
        for (size_t i = 0; i < self->bins[bin].count; i++)
            if (sw_ranges_overlap(self->rivals.items[self->bins[bin].items[i]].range, range))
                return true;
    return false;
}

typedef struct {
    size_t first_box, box_count;
    bool culled;
} candidate_test;

typedef struct {
    const sw_culler *culler;
    const sw_scored *candidates;
    const sw_boxes *boxes;
    candidate_test *tests; /* for each candidate */
    worst_case *cases;     /* for each box; one with a score of 0 has no alignment */
} batch_test;

/* Often the size of the box is enough. Otherwise its extent is worth finding, unless tracing costs
 * no more: for an alignment that is known, or a protein's only one. */
static sw_status test_box(const batch_test *self, size_t index, sw_tracer *tracer, bool *culled,
                          sw_error *err)
{
    const sw_box *box = &self->boxes->items[index];
    const int32_t score = box->best > 0 ? box->best : self->candidates[box->subject].score;
    const uint32_t rows = box->rows.end - box->rows.start;
    const uint32_t fewest = (uint32_t)((box->least - 1) / SW_MAX(box->job->profile.highest, 1));
    const uint32_t spare = SW_MIN(fewest, rows - 1);
    worst_case *worst = &self->cases[index];
    *worst = worst_of(box, (sw_extent){{0, rows - spare}, {spare, rows}}, score);
    *culled = is_dominated(self->culler, worst);
    if (*culled || box->is_alignment || (box->most == 1 && box->job->frame.number == 0) ||
        !touches_a_rival(self->culler, worst->longest))
        return SW_OK;

    const sw_profile profile = sw_profile_part(&box->job->profile, box->rows.start, rows);
    sw_sequence subject;
    sw_extent extent;
    SW_TRY(sw_tracer_fetch(tracer, box->frame, box->columns, &subject, err));
    SW_TRY(sw_find_extent(&tracer->extent_finder, &profile, subject, SW_MAX(box->least, 1),
                          tracer->locator.stop, &extent, err));
    const bool any = extent.starts.start < extent.starts.end;
    *worst = any ? worst_of(box, extent, score) : (worst_case){0};
    *culled = !any || is_dominated(self->culler, worst);
    return SW_OK;
}

static sw_status test_candidate(void *context, size_t index, sw_tracer *tracer, sw_error *err)
{
    const batch_test *self = context;
    candidate_test *test = &self->tests[index];
    test->culled = true;
    for (size_t i = 0; test->culled && i < test->box_count; i++)
        SW_TRY(test_box(self, test->first_box + i, tracer, &test->culled, err));
    return SW_OK;
}

static sw_status take_out_culled(sw_culler *self, const batch_test *tested, sw_boxes *boxes,
                                 sw_error *err)
{
    size_t kept = 0;
    for (size_t i = 0; i < boxes->count; i++) {
        const size_t subject = boxes->items[i].subject;
        if (!tested->tests[subject].culled) {
            boxes->items[kept++] = boxes->items[i];
            continue;
        }
        if (i == tested->tests[subject].first_box)
            SW_TRY(sw_array_push(&self->untraced, err,
                                 (sw_untraced){.candidate = tested->candidates[subject]}));
        if (tested->cases[i].score > 0)
            SW_TRY(rely(self, &tested->cases[i], err));
    }
    boxes->count = kept;
    return SW_OK;
}

sw_status sw_cull_untraced(sw_culler *culler, const sw_aligning *aligning,
                           const sw_scored *candidates, size_t count, sw_boxes *boxes,
                           sw_error *err)
{
    /* An early start takes an alignment out of its box. */
    if (culler->rivals.count == 0 || boxes->count == 0 ||
        culler->query->cutoffs->options->early_start)
        return SW_OK;
    batch_test self = {culler, candidates, boxes, calloc(count, sizeof *self.tests),
                       calloc(boxes->count, sizeof *self.cases)};
    sw_status status = self.tests && self.cases ? SW_OK : sw_out_of_memory(err);
    for (size_t i = boxes->count; status == SW_OK && i-- > 0;) {
        candidate_test *test = &self.tests[boxes->items[i].subject];
        *test = (candidate_test){i, .box_count = test->box_count + 1};
    }
    const sw_trace_batch batch = {candidates, count, .rows = culler->query->record.length,
                                  .visit = test_candidate, .context = &self};
    if (status == SW_OK)
        status = sw_trace_all(aligning, &batch, err);
    if (status == SW_OK)
        status = take_out_culled(culler, &self, boxes, err);
    free(self.tests);
    free(self.cases);
    return status;
}

void sw_culler_free(sw_culler *culler)
{
    for (size_t i = 0; culler->bins && i < bin_count(culler); i++)
        sw_array_free(&culler->bins[i]);
    free(culler->bins);
    sw_array_free(&culler->rivals);
    sw_array_free(&culler->untraced);
    sw_array_free(&culler->reliances);
    sw_array_free(&culler->revived);
}
