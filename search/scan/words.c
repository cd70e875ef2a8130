/* The subjects are read a few batches at a time, and the threads share out slices of those. */
#include "search/scan/words.h"

#include "search/scan/costs.h"
#include "search/scan/word_bound.h"
#include "search/scan/word_index.h"
#include "search/subjects/segments.h"

enum {
    RARE_WORD = 16,             /* so few are shared by chance that none needs a bound */
    BYTES_PER_THREAD = 2 << 20, /* that are read at once */
    SLICE_RESIDUES = 1 << 15,
    KEYS_AT_ONCE = 32,
    USUAL_REACH = 256, /* of extensions */
    CACHE_LINE = 64,
    MARGIN = SW_EXTENSION_REACH, /* around a batch */
};

bool sw_words_replace_scan(const sw_engine_options *options, const sw_scoring *scoring,
                           const sw_cutoffs *cutoffs)
{
    static const uint8_t base = 0;
    const uint64_t size = cutoffs->parts.word_size;
    if (options->exact_only || !cutoffs->in_parts || size < SW_SHORTEST_KEY)
        return false;
    const sw_profile profile = sw_scoring_profile(scoring, &base, 1);
    return size >= RARE_WORD ||
           sw_word_bound_for(options->isa, &profile, &cutoffs->parts).lanes > 0;
}

/* Some letters of neighbouring subjects in a batch: from `start` in the first, and up to `end` in
 * the last. */
typedef struct {
    const sw_batch *batch;
    uint32_t first, last, start, end;
} slice;

typedef struct {
    size_t job;
    uint32_t subject_length;
    sw_anchor anchor;
} found_anchor;

typedef SW_ARRAY(found_anchor) found_anchors;

typedef struct {
    sw_scratch space;
    sw_batch batch;
} held_batch;

typedef struct {
    const sw_engine_options *options;
    sw_query_job *const *jobs;
    double rows;
    int32_t *floors; /* of each job */
    int32_t lowest_floor;
    sw_word_index index;
    sw_word_bound bound;
    uint32_t subject_step; /* the keys at its multiples are looked up */
    size_t first_batch;    /* of those held */
    SW_ARRAY(held_batch) held;
    SW_ARRAY(slice) slices;
    found_anchors *found; /* for each thread */
    double align_seconds;
} word_scan;

/* ---- One slice ---- */

typedef struct {
    const word_scan *scan;
    const sw_batch *batch;
    found_anchors *found;
    size_t waiting; /* runs that wait for their bound */
    sw_run runs[SW_MAX_LANES];
    uint32_t subjects[SW_MAX_LANES]; /* theirs, in the batch */
} slice_scan;

static sw_status keep_run(slice_scan *self, sw_run run, uint32_t subject, int32_t bound,
                          sw_error *err)
{
    const sw_word_index *index = &self->scan->index;
    const sw_batch *batch = self->batch;
    const uint32_t position = (uint32_t)(run.query - index->text);
    const size_t job = sw_word_index_job(index, position);
    if (bound < self->scan->floors[job])
        return SW_OK;
    const uint32_t row = position - index->starts[job];
    const uint32_t column = (uint32_t)(run.subject - batch->bytes) - batch->offsets[subject];
    const found_anchor one = {
        job,
        batch->lengths[subject],
        {batch->positions[subject], {row, row + run.length}, {column, column + run.length}}};
    return sw_array_push(self->found, err, one);
}

static sw_status bound_waiting(slice_scan *self, sw_error *err)
{
    int32_t bounds[SW_MAX_LANES];
    const size_t count = self->waiting;
    self->waiting = 0;
    if (count > 0)
        sw_bound_runs(&self->scan->bound, self->runs, count, bounds);
    for (size_t i = 0; i < count; i++)
        if (bounds[i] >= self->scan->lowest_floor)
            SW_TRY(keep_run(self, self->runs[i], self->subjects[i], bounds[i], err));
    return SW_OK;
}

/* A key that both have, at `column` of the subject. Only the first of a run's keys counts. */
static sw_status follow_key(slice_scan *self, const uint8_t *query, uint32_t subject,
                            uint32_t column, sw_error *err)
{
    const word_scan *scan = self->scan;
    const uint32_t step = scan->index.step * scan->subject_step;
    const uint8_t *letters = self->batch->bytes + self->batch->offsets[subject];
    sw_run run = {query, letters + column, scan->index.key_length};
    for (; run.subject > letters && run.query[-1] == run.subject[-1]; run.query--, run.subject--)
        if (++run.length - scan->index.key_length == step)
            return SW_OK;
    const uint32_t room = self->batch->lengths[subject] - (uint32_t)(run.subject - letters);
    while (run.length < room && run.query[run.length] == run.subject[run.length])
        run.length++;
    if (run.length < scan->bound.word_size)
        return SW_OK;
    if (!sw_word_bound_applies(&scan->bound, run.length))
        return keep_run(self, run, subject, SW_MAX_SCORE, err);
    for (ptrdiff_t at = -USUAL_REACH; at <= USUAL_REACH; at += CACHE_LINE)
        __builtin_prefetch(run.query + at);
    self->runs[self->waiting] = run;
    self->subjects[self->waiting++] = subject;
    return self->waiting == scan->bound.lanes ? bound_waiting(self, err) : SW_OK;
}

/* Look up `count` keys from `first` on. Their lists are walked side by side, so that the reads from
 * memory overlap. */
static sw_status look_up_keys(slice_scan *self, uint32_t subject, uint32_t first, size_t count,
                              sw_error *err)
{
    const sw_word_index *index = &self->scan->index;
    const uint8_t *letters = self->batch->bytes + self->batch->offsets[subject];
    uint32_t columns[KEYS_AT_ONCE], positions[KEYS_AT_ONCE];
    for (uint32_t i = 0; i < count; i++) {
        columns[i] = first + i * self->scan->subject_step;
        positions[i] =
            atomic_load_explicit(sw_word_index_slot(index, sw_key_at(index, letters + columns[i])),
                                 memory_order_relaxed);
    }
    while (count > 0) {
        size_t left = 0;
        for (size_t i = 0; i < count; i++) {
            columns[left] = columns[i];
            positions[left] = positions[i];
            left += positions[i] > 0;
        }
        count = left;
        for (size_t i = 0; i < count; i++) {
            __builtin_prefetch(index->text + positions[i]);
            __builtin_prefetch(index->nexts + positions[i] / index->step);
        }
        for (size_t i = 0; i < count; i++) {
            const uint8_t *query = index->text + positions[i];
            const sw_key ours = sw_key_at(index, query),
                         theirs = sw_key_at(index, letters + columns[i]);
            if (ours.head == theirs.head && ours.tail == theirs.tail)
                SW_TRY(follow_key(self, query, subject, columns[i], err));
            positions[i] = index->nexts[positions[i] / index->step];
        }
    }
    return SW_OK;
}

static sw_status scan_slice(void *context, size_t number, unsigned worker, sw_error *err)
{
    const word_scan *scan = context;
    const slice own = scan->slices.items[number];
    slice_scan self = {scan, own.batch, .found = &scan->found[worker]};
    const uint64_t step = scan->subject_step;
    double residues = 0;
    for (uint32_t subject = own.first; subject <= own.last; subject++) {
        const uint32_t length = own.batch->lengths[subject];
        const uint32_t start = subject == own.first ? own.start : 0;
        uint32_t end = subject == own.last ? own.end : length;
        residues += end - start;
        end = SW_MIN(end, length - SW_MIN(scan->index.key_length - 1, length));
        for (uint64_t at = (start + step - 1) / step * step; at < end; at += KEYS_AT_ONCE * step)
            SW_TRY(look_up_keys(&self, subject, (uint32_t)at,
                                SW_MIN((end - at + step - 1) / step, KEYS_AT_ONCE), err));
    }
    SW_TRY(bound_waiting(&self, err));
    return sw_engine_advance(scan->options, scan->rows * residues, err);
}

/* ---- From anchors to hits ---- */

static int by_place(const void *left, const void *right)
{
    const sw_anchor *a = left, *b = right;
    return a->subject != b->subject ? SW_COMPARE(a->subject, b->subject)
                                    : SW_COMPARE(a->columns.start, b->columns.start);
}

static int by_job_and_place(const void *left, const void *right)
{
    const found_anchor *a = left, *b = right;
    return a->job != b->job ? SW_COMPARE(a->job, b->job) : by_place(&a->anchor, &b->anchor);
}

/* The shortest segment that covers an anchor. */
static sw_scored segment_of(const sw_profile *profile, const found_anchor *one)
{
    const sw_range columns = one->anchor.columns;
    const uint32_t start = columns.start / SW_SEGMENT_UNIT * SW_SEGMENT_UNIT;
    return (sw_scored){sw_segment_position((sw_segment){one->anchor.subject, .start = start}),
                       columns.end - start,
                       profile->highest * (int32_t)SW_MIN(profile->length, one->subject_length)};
}

/* All of the shorter sequence is scored against the anchor's new columns a few times, and bounded
 * against a span before them. `before` is the anchor before it, or NULL. */
static double seconds_to_align(const word_scan *self, const found_anchor *one,
                               const found_anchor *before)
{
    enum { LONG_SEQUENCE = 1 << 14, PASSES = 4 };
    const double shorter = SW_MIN(self->jobs[one->job]->profile.length, one->subject_length);
    if (shorter < LONG_SEQUENCE)
        return 0;
    const sw_range columns = one->anchor.columns;
    const bool follows =
        before && before->job == one->job && before->anchor.subject == one->anchor.subject;
    const double done = follows ? before->anchor.columns.end : 0;
    const double scored = SW_MAX(columns.end - SW_MAX(done, columns.start), 0);
    const double bounded = SW_MIN(SW_MAX(columns.start - done, 0), 2 * shorter);
    const double lanes = SW_MAX(sw_lane_count(self->options->isa, 1), 1);
    return shorter *
           (PASSES * scored / SW_COST_CPU_PAIR_RATE + bounded / (lanes * SW_COST_CPU_LANE_RATE));
}

static sw_status hand_over(word_scan *self, sw_error *err)
{
    found_anchors *all = self->found;
    for (unsigned i = 1; i < self->options->threads; self->found[i++].count = 0)
        for (size_t k = 0; k < self->found[i].count; k++)
            SW_TRY(sw_array_push(all, err, self->found[i].items[k]));
    sw_array_sort(all, by_job_and_place);
    for (size_t i = 0; i < all->count; i++)
        self->align_seconds +=
            seconds_to_align(self, &all->items[i], i ? &all->items[i - 1] : NULL);
    for (size_t i = 0; i < all->count;) {
        const size_t number = all->items[i].job;
        sw_query_job *job = self->jobs[number];
        const bool given_up = sw_hit_list_least(job->hits) > SW_MAX_SCORE;
        sw_scored segment = segment_of(&job->uncorrected, &all->items[i]);
        for (; i < all->count && all->items[i].job == number; i++) {
            const sw_scored next = segment_of(&job->uncorrected, &all->items[i]);
            if (next.position != segment.position)
                break;
            segment.length = SW_MAX(segment.length, next.length);
            if (!given_up)
                SW_TRY(sw_array_push(&job->anchors, err, all->items[i].anchor));
        }
        SW_TRY(sw_hit_list_add(job->hits, &segment, 1, err));
    }
    all->count = 0;
    return SW_OK;
}

/* ---- The batches ---- */

static sw_status read_batch(void *context, size_t number, unsigned worker, sw_error *err)
{
    (void)worker;
    const word_scan *self = context;
    const sw_subjects *subjects = self->options->subjects;
    held_batch *held = &self->held.items[number];
    const size_t index = self->first_batch + number;
    const size_t size = subjects->batches[index].info.size,
                 room = sw_subjects_room(subjects, index);
    SW_TRY(sw_scratch_reserve(&held->space, MARGIN + room + MARGIN, err));
    uint8_t *space = (uint8_t *)memset(held->space.data, 0, MARGIN) + MARGIN;
    memset(space + size, 0, room - size + MARGIN);
    return sw_subjects_read(subjects, index, space, &held->batch, err);
}

static sw_status cut_into_slices(word_scan *self, const sw_batch *batch, sw_error *err)
{
    for (slice next = {.batch = batch}; next.first < batch->count;) {
        uint32_t room = SLICE_RESIDUES * self->subject_step, from = next.start;
        for (next.last = next.first;
             next.last + 1 < batch->count && batch->lengths[next.last] - from < room; from = 0)
            room -= batch->lengths[next.last++] - from;
        next.end = from + SW_MIN(room, batch->lengths[next.last] - from);
        SW_TRY(sw_array_push(&self->slices, err, next));
        const bool goes_on = next.end < batch->lengths[next.last];
        next = (slice){batch, next.last + !goes_on, .start = goes_on ? next.end : 0};
    }
    return SW_OK;
}

static sw_status scan_batches(word_scan *self, sw_error *err)
{
    const sw_engine_options *options = self->options;
    const sw_subjects *subjects = options->subjects;
    for (size_t count; self->first_batch < subjects->batch_count; self->first_batch += count) {
        size_t bytes = 0;
        for (count = 0; self->first_batch + count < subjects->batch_count &&
                        bytes < (size_t)BYTES_PER_THREAD * options->threads;
             count++) {
            bytes += sw_subjects_room(subjects, self->first_batch + count);
            if (count == self->held.count)
                SW_TRY(sw_array_push(&self->held, err, (held_batch){0}));
        }
        SW_TRY(sw_pool_for(options->pool, options->threads, count, read_batch, self, err));
        self->slices.count = 0;
        for (size_t i = 0; i < count; i++)
            SW_TRY(cut_into_slices(self, &self->held.items[i].batch, err));
        SW_TRY(sw_pool_for(options->pool, options->threads, self->slices.count, scan_slice, self,
                           err));
        SW_TRY(hand_over(self, err));
    }
    return SW_OK;
}

/* Every word holds a key that starts at a multiple of the step. The longer side takes that step. */
static sw_status prepare(word_scan *self, size_t count, sw_error *err)
{
    enum { LONGEST_STEP = 1 << 8 };
    self->lowest_floor = INT32_MAX;
    for (size_t i = 0; i < count; i++) {
        self->floors[i] = sw_hit_list_floor(self->jobs[i]->hits, 1, SW_MAX_SEQUENCE_LENGTH);
        self->lowest_floor = SW_MIN(self->lowest_floor, self->floors[i]);
        self->rows += self->jobs[i]->profile.length;
    }
    const uint32_t key_length = SW_MIN(self->bound.word_size, SW_LONGEST_KEY);
    const uint32_t step = SW_MIN(self->bound.word_size - key_length + 1, LONGEST_STEP);
    /* Listing a key takes about four times as long as looking one up. */
    const bool in_subjects = (double)self->options->subjects->residues > 4 * self->rows;
    self->subject_step = in_subjects ? step : 1;
    return sw_word_index_build(self->jobs, count, key_length, in_subjects ? 1 : step,
                               self->options->pool, &self->index, err);
}

sw_status sw_scan_by_words(const sw_engine_options *options, const sw_part_rules *parts,
                           sw_query_job *const *jobs, size_t count, double *seconds, sw_error *err)
{
    *seconds = 0;
    if (count == 0)
        return SW_OK;
    sw_part_rules loosest = *parts;
    for (size_t i = 0; i < count; i++)
        if (jobs[i]->own_cutoffs)
            loosest.max_drop = SW_MAX(loosest.max_drop, jobs[i]->own_cutoffs->parts.max_drop);
    word_scan self = {options, jobs, .floors = calloc(count, sizeof *self.floors),
                      .bound = sw_word_bound_for(options->isa, &jobs[0]->uncorrected, &loosest),
                      .found = calloc(options->threads, sizeof *self.found)};
    sw_status status =
        self.floors && self.found ? prepare(&self, count, err) : sw_out_of_memory(err);
    if (status == SW_OK)
        status = scan_batches(&self, err);
    *seconds = self.align_seconds;
    for (size_t i = 0; status == SW_OK && i < count; i++)
        sw_array_sort(&jobs[i]->anchors, by_place);
    for (size_t i = 0; i < self.held.count; i++)
        sw_scratch_free(&self.held.items[i].space);
    for (unsigned i = 0; self.found && i < options->threads; i++)
        sw_array_free(&self.found[i]);
    sw_word_index_free(&self.index);
    sw_array_free(&self.held);
    sw_array_free(&self.slices);
    free(self.found);
    free(self.floors);
    return status;
}
