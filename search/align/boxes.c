/* Two proteins are one box. With DNA, the scan tells where the wanted alignments may be: in the
 * segments that scored well, or at its anchors. Around those places the subject is cut down to
 * ranges that no alignment crosses. A long query is then cut down in the same way. */
#include "search/align/boxes.h"

#include "kernels/diagonal.h"
#include "kernels/enclosure.h"
#include "search/align/filters.h"
#include "search/align/frames.h"
#include "search/align/near_copies.h"
#include "search/rank/rank.h"
#include "search/subjects/segments.h"

enum { MOST_DROP_FOR_PART_BOXES = 256 }; /* a barrier is about twice as long */

/* The lowest score that is wanted of two frames. Neighbours in a list of candidates are often
 * related, so that of the box before, which may be NULL, is about or exactly the same. */
static int32_t least_score(const sw_cutoffs *cutoffs, const sw_frame_pair *frames,
                           const sw_box *before)
{
    const uint32_t length = sw_frame_length(frames->frame);
    if (before && before->job == frames->job && before->columns.end == length &&
        before->least < SW_MIN(before->best, frames->best))
        return before->least;
    return sw_cutoffs_least_score(cutoffs, frames->job->profile.length, length, frames->best,
                                  before ? before->least : 0);
}

/* The box of two whole frames. False if none of their alignments can be wanted. */
static bool whole_box(const sw_query *query, const sw_scored *candidate, size_t index,
                      const sw_frame_pair *frames, const sw_box *before, sw_box *out)
{
    const sw_cutoffs *cutoffs = sw_job_cutoffs(query, frames->job);
    const sw_profile *profile = &frames->job->profile;
    const uint32_t length = sw_frame_length(frames->frame);
    const int32_t least =
        cutoffs->max_hsps == 1 ? candidate->score : least_score(cutoffs, frames, before);
    *out = (sw_box){index,
                    frames->job,
                    frames->frame,
                    frames->frame_index,
                    {0, profile->length},
                    {0, length},
                    frames->best,
                    least,
                    .most = sw_filters_most_traced(cutoffs->options)};
    return frames->best >= least && sw_filters_may_pass(cutoffs->options, profile, length, least);
}

/* One candidate of a search with DNA. */
typedef struct {
    const sw_query *query;
    sw_tracer *tracer;
    bool of_parts; /* as in sw_find_part_boxes() */
    sw_box whole;
    bool by_words;                /* the frames in hand were scanned so */
    const sw_anchor *all_anchors; /* theirs, by column */
    size_t anchor_count;
    sw_anchors anchors;       /* those that are not dealt with */
    size_t next_anchor;       /* the first that is not before the columns in hand */
    sw_ranges ranges, places; /* every wanted alignment touches one of either */
    sw_ranges ends;           /* within one segment */
    sw_enclosures columns, rows;
    sw_boxes copies;
    sw_ungapped_list ungapped;
} narrowing;

/* Enclosing looks at a span before each place, which is about twice the profile. But a large box
 * whose score is not known would have to be scored all the same. */
static bool pays_to_narrow(uint32_t length, uint32_t profile_length, int32_t best)
{
    enum { LARGE_SIDE = 1024 };
    return length / 3 > profile_length ||
           (best == 0 && profile_length >= LARGE_SIDE && length >= profile_length);
}

static sw_status read_subject(void *context, sw_range range, const uint8_t **out, sw_error *err)
{
    narrowing *self = context;
    sw_sequence residues = {0};
    const sw_status status =
        sw_tracer_fetch(self->tracer, self->whole.frame, range, &residues, err);
    *out = residues.residues;
    return status;
}

static sw_status read_query(void *context, sw_range range, const uint8_t **out, sw_error *err)
{
    (void)err;
    const narrowing *self = context;
    *out = self->whole.job->uncorrected.rows + range.start;
    return SW_OK;
}

/* An alignment that touches a range lies within it, or holds one of its edges. */
static sw_status add_places(narrowing *self, const sw_enclosure_task *task, sw_range range,
                            sw_error *err)
{
    sw_ranges *places = &self->places;
    sw_sequence residues = {.length = range.end - range.start};
    if (range.start > 0)
        SW_TRY(sw_array_push(places, err, (sw_range){range.start, range.start + 1}));
    if (range.end < task->length)
        SW_TRY(sw_array_push(places, err, (sw_range){range.end - 1, range.end}));
    SW_TRY(task->read(self, range, &residues.residues, err));
    return sw_locate(task->locator, task->profile, residues, range.start, task->least, places, err);
}

/* The identity filter leaves out segments of a subject whose alignments cannot pass it. */
static bool may_lack_segments(const narrowing *self)
{
    return self->query->cutoffs->options->min_identity > 0 &&
           self->query->scoring->mode.dna_subjects;
}

/* Add the places within `ranges`, and enclose all. */
static sw_status enclose(narrowing *self, sw_enclosure_task task, sw_enclosures *out, sw_error *err)
{
    task.locator = &self->tracer->locator;
    task.least = self->whole.least;
    task.context = self;
    task.max_drop =
        self->of_parts ? sw_job_cutoffs(self->query, self->whole.job)->parts.max_drop : 0;
    task.has_all_places = self->query->cutoffs->parts.word_size == 0 && !may_lack_segments(self);
    sw_ranges_join(&self->ranges);
    for (size_t i = 0; i < self->ranges.count; i++)
        SW_TRY(add_places(self, &task, self->ranges.items[i], err));
    sw_ranges_join(&self->places);
    return sw_enclose(&task, &self->places, out, err);
}

/* All of a segment, unless the scan told where its alignments end. */
static sw_status add_segment(narrowing *self, sw_scored segment, sw_error *err)
{
    const sw_box *whole = &self->whole;
    sw_ranges *ends = &self->ends;
    ends->count = 0;
    if (whole->job->ends)
        SW_TRY(sw_ends_find_columns(whole->job->ends, segment, whole->least, ends, err));
    if (ends->count == 0)
        SW_TRY(sw_array_push(ends, err, (sw_range){0, segment.length}));
    const uint32_t offset = (uint32_t)sw_segment_at(segment.position).start;
    for (const sw_range *end = ends->items; end < ends->items + ends->count; end++)
        SW_TRY(
            sw_array_push(&self->ranges, err, (sw_range){offset + end->start, offset + end->end}));
    return SW_OK;
}

static sw_status find_columns(narrowing *self, const sw_frame_pair *frames, sw_error *err)
{
    const sw_box *whole = &self->whole;
    const sw_profile *profile = &whole->job->profile;
    const uint32_t length = whole->columns.end;
    self->columns.count = self->ranges.count = self->places.count = 0;
    if (!self->query->scoring->mode.dna_subjects ||
        !pays_to_narrow(length, profile->length, whole->best))
        return sw_array_push(&self->columns, err, (sw_enclosure){whole->columns, whole->best});
    for (size_t i = 0; i < self->anchors.count; i++)
        SW_TRY(sw_array_push(&self->places, err, self->anchors.items[i].columns));
    for (size_t i = 0; !self->by_words && i < frames->count; i++)
        if (frames->pairs[i].score >= whole->least)
            SW_TRY(add_segment(self, frames->pairs[i], err));
    return enclose(self, (sw_enclosure_task){.profile = profile, .length = length, read_subject},
                   &self->columns, err);
}

/* All of the query, unless the scan told which rows the one `pair`'s alignments touch. */
static sw_status list_row_ranges(narrowing *self, const sw_scored *pair, sw_error *err)
{
    const sw_box *whole = &self->whole;
    if (pair && whole->job->ends)
        SW_TRY(sw_ends_find(whole->job->ends, *pair, whole->least, &self->ranges, err));
    return self->ranges.count > 0 ? SW_OK : sw_array_push(&self->ranges, err, whole->rows);
}

/* The subject becomes the profile. The uncorrected scores serve, as a correction raises none. */
static sw_status find_rows(narrowing *self, const sw_scored *pair, sw_enclosure columns,
                           sw_error *err)
{
    const sw_box *whole = &self->whole;
    const sw_profile *query = &whole->job->uncorrected;
    const sw_range range = columns.range;
    self->rows.count = self->ranges.count = self->places.count = 0;
    if (!self->query->scoring->mode.dna_queries ||
        !pays_to_narrow(query->length, range.end - range.start, columns.best))
        return sw_array_push(&self->rows, err, (sw_enclosure){whole->rows, columns.best});
    sw_sequence subject;
    SW_TRY(sw_tracer_fetch(self->tracer, whole->frame, range, &subject, err));
    sw_matrix transposed = {0};
    for (int row = 0; row < SW_ALPHABET_SIZE; row++)
        for (int column = 0; column < SW_ALPHABET_SIZE; column++)
            transposed.rows[column].against[row] = query->table[row].against[column];
    sw_profile profile = *query;
    profile.rows = subject.residues;
    profile.length = subject.length;
    profile.table = transposed.rows;
    /* An anchor that a wanted alignment touches lies wholly in its enclosure. */
    for (; self->next_anchor < self->anchors.count; self->next_anchor++) {
        const sw_anchor *one = &self->anchors.items[self->next_anchor];
        if (one->columns.start >= range.end)
            break;
        if (one->columns.end > range.start)
            SW_TRY(sw_array_push(&self->places, err, one->rows));
    }
    if (!self->by_words)
        SW_TRY(list_row_ranges(self, pair, err));
    SW_TRY(enclose(self,
                   (sw_enclosure_task){.profile = &profile, .length = query->length, read_query},
                   &self->rows, err));
    for (size_t i = 0; (self->query->scoring->corrects || self->of_parts) && i < self->rows.count;
         i++)
        self->rows.items[i].best = self->rows.count == 1 ? columns.best : 0;
    return SW_OK;
}

/* Each alignment on the anchor's diagonal is a box. No diagonal is longer than `reach`, so all that
 * matters lies within twice that of the anchor. */
static sw_status add_diagonal(narrowing *self, const sw_anchor *anchor, uint32_t reach,
                              sw_boxes *boxes, sw_error *err)
{
    sw_box box = self->whole;
    const uint32_t row = anchor->rows.start, column = anchor->columns.start;
    const sw_range rows = {row - SW_MIN(row, 2 * reach), SW_MIN(row + 2 * reach, box.rows.end)};
    const sw_range columns = {column - SW_MIN(column, 2 * reach),
                              SW_MIN(column + 2 * reach, box.columns.end)};
    const sw_profile profile =
        sw_profile_part(&box.job->profile, rows.start, rows.end - rows.start);
    sw_sequence subject;
    SW_TRY(sw_tracer_fetch(self->tracer, box.frame, columns, &subject, err));
    self->ungapped.count = 0;
    SW_TRY(sw_align_diagonal(&profile, subject, row - rows.start, column - columns.start, box.least,
                             &self->tracer->locator.scratch, &self->ungapped, err));
    box.is_alignment = true;
    for (size_t i = 0; i < self->ungapped.count; i++) {
        const sw_ungapped one = self->ungapped.items[i];
        box.rows = (sw_range){rows.start + one.row, rows.start + one.row + one.length};
        box.columns =
            (sw_range){columns.start + one.column, columns.start + one.column + one.length};
        box.best = one.score;
        SW_TRY(sw_array_push(boxes, err, box));
    }
    return SW_OK;
}

static int by_diagonal(const void *left, const void *right)
{
    return SW_COMPARE(sw_anchor_diagonal(left), sw_anchor_diagonal(right));
}

static sw_status add_diagonals(narrowing *self, uint32_t reach, sw_boxes *boxes, sw_error *err)
{
    sw_anchors *anchors = &self->anchors;
    sw_array_sort_unique(anchors, by_diagonal);
    for (size_t i = 0; i < anchors->count; i++) {
        SW_TRY(sw_stop_check(self->tracer->locator.stop, err));
        SW_TRY(add_diagonal(self, &anchors->items[i], reach, boxes, err));
    }
    return SW_OK;
}

/* A box that overlaps a near copy holds it, and finds it again. */
static void drop_copies_in(sw_boxes *copies, const sw_box *box)
{
    size_t kept = 0;
    for (size_t i = 0; i < copies->count; i++)
        if (!sw_ranges_overlap(copies->items[i].rows, box->rows) ||
            !sw_ranges_overlap(copies->items[i].columns, box->columns))
            copies->items[kept++] = copies->items[i];
    copies->count = kept;
}

/* Give the box those of the subject's anchors that may touch its columns, which come after those
 * that it had. Near copies' anchors count too, since the box may hold them. */
static void move_anchors(sw_box *box, const sw_anchor *end)
{
    while (box->anchors < end && box->anchors->columns.end <= box->columns.start)
        box->anchors++;
    const sw_anchor *last = box->anchors;
    while (last < end && last->columns.start < box->columns.end)
        last++;
    box->anchor_count = (size_t)(last - box->anchors);
}

static sw_status add_enclosures(narrowing *self, const sw_frame_pair *frames, sw_boxes *boxes,
                                sw_error *err)
{
    SW_TRY(find_columns(self, frames, err));
    sw_box box = self->whole;
    box.anchors = self->all_anchors;
    for (size_t i = 0; i < self->columns.count; i++) {
        const sw_enclosure columns = self->columns.items[i];
        box.columns = columns.range;
        if (self->by_words)
            move_anchors(&box, self->all_anchors + self->anchor_count);
        SW_TRY(find_rows(self, frames->count == 1 ? frames->pairs : NULL, columns, err));
        for (size_t j = 0; j < self->rows.count; j++) {
            box.rows = self->rows.items[j].range;
            box.best = self->rows.items[j].best;
            drop_copies_in(&self->copies, &box);
            SW_TRY(sw_array_push(boxes, err, box));
        }
    }
    return SW_OK;
}

static sw_status narrow(narrowing *self, uint64_t subject, const sw_frame_pair *frames,
                        sw_boxes *boxes, sw_error *err)
{
    enum { LONGEST_DIAGONAL = 1 << 13 }; /* from which enclosing is faster */
    const uint64_t word_size = self->query->cutoffs->parts.word_size;
    self->all_anchors = sw_anchors_of(&frames->job->anchors, subject, &self->anchor_count);
    self->by_words = self->anchor_count > 0;
    self->anchors.count = self->next_anchor = self->copies.count = 0;
    /* It may be only a bound, or the identity filter may have left out a better segment. */
    if (word_size > 0 || (self->query->cutoffs->options->min_identity > 0 &&
                          frames->pairs->length < self->whole.columns.end))
        self->whole.best = 0;
    if (!self->by_words)
        return add_enclosures(self, frames, boxes, err);
    for (size_t i = 0; i < self->anchor_count; i++)
        SW_TRY(sw_array_push(&self->anchors, err, self->all_anchors[i]));
    const uint32_t shorter = SW_MIN(self->whole.rows.end, self->whole.columns.end);
    if (self->query->scoring->mode.ungapped && shorter <= LONGEST_DIAGONAL)
        return add_diagonals(self, shorter, boxes, err);
    SW_TRY(sw_box_near_copies(self->tracer, &self->whole, word_size, &self->anchors, &self->copies,
                              err));
    if (self->anchors.count > 0)
        SW_TRY(add_enclosures(self, frames, boxes, err));
    for (size_t i = 0; i < self->copies.count; i++)
        SW_TRY(sw_array_push(boxes, err, self->copies.items[i]));
    return SW_OK;
}

typedef struct {
    const sw_query *query;
    const sw_scored *candidates;
    bool of_parts;
    bool *wanted;    /* NULL for all candidates */
    sw_boxes *found; /* for each candidate */
} search;

static sw_status narrow_candidate(void *context, size_t index, sw_tracer *tracer, sw_error *err)
{
    const search *all = context;
    const sw_scored *candidate = &all->candidates[index];
    if (all->wanted && !all->wanted[index])
        return SW_OK;
    narrowing self = {.query = all->query, .tracer = tracer, .of_parts = all->of_parts};
    sw_status status = SW_OK;
    for (sw_frame_pair each = {0};
         status == SW_OK && sw_next_frame_pair(all->query, candidate, &each);)
        if (whole_box(all->query, candidate, index, &each, NULL, &self.whole))
            status = narrow(&self, candidate->position, &each, &all->found[index], err);
    sw_array_free(&self.columns);
    sw_array_free(&self.rows);
    sw_array_free(&self.ranges);
    sw_array_free(&self.places);
    sw_array_free(&self.anchors);
    sw_array_free(&self.copies);
    sw_array_free(&self.ungapped);
    sw_array_free(&self.ends);
    return status;
}

static sw_status find_dna_boxes(const sw_aligning *aligning, search all, size_t count,
                                sw_boxes *boxes, sw_error *err)
{
    if (!(all.found = calloc(count, sizeof *all.found)))
        return sw_out_of_memory(err);
    const sw_trace_batch batch = {all.candidates, count, .rows = all.query->record.length,
                                  .visit = narrow_candidate, .context = &all};
    sw_status status = sw_trace_all(aligning, &batch, err);
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; status == SW_OK && k < all.found[i].count; k++)
            status = sw_array_push(boxes, err, all.found[i].items[k]);
        sw_array_free(&all.found[i]);
    }
    free(all.found);
    return status;
}

sw_status sw_find_boxes(const sw_aligning *aligning, const sw_query *query,
                        const sw_scored *candidates, size_t count, sw_boxes *boxes, sw_error *err)
{
    if (sw_mode_has_dna(&query->scoring->mode))
        return find_dna_boxes(aligning, (search){query, .candidates = candidates}, count, boxes,
                              err);
    SW_TRY(sw_array_reserve(boxes, count, err));
    for (size_t i = 0; i < count; i++) {
        sw_frame_pair frames = {0};
        const sw_box *before = boxes->count > 0 ? &boxes->items[boxes->count - 1] : NULL;
        sw_box box;
        if (sw_next_frame_pair(query, &candidates[i], &frames) &&
            whole_box(query, &candidates[i], i, &frames, before, &box))
            SW_TRY(sw_array_push(boxes, err, box));
    }
    return SW_OK;
}

bool sw_part_boxes_pay(const sw_query *query)
{
    const sw_mode *mode = &query->scoring->mode;
    const int32_t drop = sw_job_cutoffs(query, query->jobs)->parts.max_drop;
    return mode->dna_queries && !mode->dna_subjects && !sw_frames_are_short(query) &&
           query->candidates && drop > 0 && drop <= MOST_DROP_FOR_PART_BOXES;
}

sw_status sw_find_part_boxes(const sw_aligning *aligning, const sw_query *query,
                             const sw_scored *candidates, size_t count, sw_boxes *boxes,
                             sw_error *err)
{
    return find_dna_boxes(aligning, (search){query, candidates, .of_parts = true}, count, boxes,
                          err);
}

sw_status sw_replace_part_boxes(const sw_aligning *aligning, const sw_query *query,
                                const sw_scored *candidates, size_t count, sw_boxes *boxes,
                                sw_error *err)
{
    const search left = {query, candidates, .wanted = calloc(count, sizeof *left.wanted)};
    if (!left.wanted)
        return sw_out_of_memory(err);
    while (boxes->count > 0)
        left.wanted[boxes->items[--boxes->count].subject] = true;
    const sw_status status = find_dna_boxes(aligning, left, count, boxes, err);
    free(left.wanted);
    return status;
}
