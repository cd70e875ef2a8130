#include "search/align/traceback.h"

#include <string.h>

#include "kernels/path_words.h"
#include "search/subjects/segments.h"

/* Work, in cells or what takes as long. A slice is a fraction of a millisecond's. */
enum {
    SLICE_WORK = 1 << 21,
    FETCH_WORK = 1 << 15,
    TRACED_WORK = 1 << 13,
    ORDERED_FETCH_WORK = 1 << 9
};

/* ---- Lending tracers ---- */

static void free_tracer(sw_tracer *tracer)
{
    sw_db_set_cursor_free(tracer->cursor);
    sw_aligner_free(tracer->aligner);
    sw_locator_free(&tracer->locator);
    sw_extent_finder_free(&tracer->extent_finder);
    sw_mask_bound_free(&tracer->mask_bound);
    sw_buffer_free(&tracer->space);
    sw_buffer_free(&tracer->lengthened);
    sw_buffer_free(&tracer->residues);
    sw_buffer_free(&tracer->fetched);
    sw_buffer_free(&tracer->steps);
    sw_buffer_free(&tracer->pairs);
    sw_array_free(&tracer->paths);
    sw_array_free(&tracer->read);
    sw_array_free(&tracer->unused);
    sw_array_free(&tracer->taken.diagonals);
    sw_array_free(&tracer->best_scores);
    free(tracer);
}

static sw_status new_tracer(const sw_tracers *tracers, sw_tracer **out, sw_error *err)
{
    sw_tracer *tracer = calloc(1, sizeof *tracer);
    if (!tracer)
        return sw_out_of_memory(err);
    tracer->locator.isa = tracer->extent_finder.stripes.isa = tracers->isa;
    sw_status status = sw_db_set_cursor_new(tracers->databases, &tracer->cursor, err);
    if (status == SW_OK)
        status = sw_aligner_new(tracers->isa, &tracer->aligner, err);
    if (status == SW_OK)
        status = sw_aligner_new(tracers->isa, &tracer->mask_bound.aligner, err);
    if (status == SW_OK)
        *out = tracer;
    else
        free_tracer(tracer);
    return status;
}

static bool is_set(const void *flag)
{
    return atomic_load((const atomic_bool *)flag);
}

sw_stop sw_aligning_stop(const sw_aligning *aligning)
{
    return (sw_stop){is_set, aligning->cancelled};
}

/* The one that this thread had last is preferred, since it is still in its cache. */
static sw_status borrow(const sw_aligning *aligning, sw_tracer **out, sw_error *err)
{
    sw_tracers *tracers = aligning->tracers;
    pthread_mutex_lock(&tracers->lock);
    sw_tracer **link = &tracers->idle;
    while (*link && (*link)->next && !pthread_equal((*link)->last_user, pthread_self()))
        link = &(*link)->next;
    if ((*out = *link))
        *link = (*out)->next;
    pthread_mutex_unlock(&tracers->lock);
    if (!*out)
        SW_TRY(new_tracer(tracers, out, err));
    (*out)->locator.stop = sw_aligning_stop(aligning);
    sw_aligner_set_stop((*out)->aligner, (*out)->locator.stop);
    sw_aligner_set_stop((*out)->mask_bound.aligner, (*out)->locator.stop);
    return SW_OK;
}

static void give_back(sw_tracers *tracers, sw_tracer *tracer)
{
    tracer->last_user = pthread_self();
    pthread_mutex_lock(&tracers->lock);
    tracer->next = tracers->idle;
    tracers->idle = tracer;
    pthread_mutex_unlock(&tracers->lock);
}

void sw_tracers_free(sw_tracers *tracers)
{
    for (sw_tracer *tracer; (tracer = tracers->idle); free_tracer(tracer))
        tracers->idle = tracer->next;
    pthread_mutex_destroy(&tracers->lock);
}

/* ---- One box ---- */

sw_status sw_tracer_fetch(sw_tracer *tracer, sw_frame frame, sw_range columns, sw_sequence *out,
                          sw_error *err)
{
    const uint32_t length = columns.end - columns.start;
    if (frame.number == 0) {
        sw_record protein;
        SW_TRY(sw_db_set_read(tracer->cursor, tracer->position, SW_READ_RESIDUES, &protein, err));
        *out = (sw_sequence){protein.residues + columns.start, length};
        return SW_OK;
    }
    SW_TRY(sw_buffer_reserve(&tracer->fetched, length, err));
    *out = (sw_sequence){tracer->fetched.data, length};
    return sw_frame_fetch(tracer->cursor, tracer->position, frame, columns, tracer->fetched.data,
                          err);
}

/* Give the aligner these rows of the job, unless it has them. */
static void use_rows(sw_tracer *tracer, const sw_query_job *job, sw_range rows)
{
    const sw_range held = tracer->last.rows;
    if (tracer->serial == job->serial && held.start == rows.start && held.end == rows.end)
        return;
    const uint32_t count = rows.end - rows.start;
    tracer->profile = count < job->profile.length
                          ? sw_profile_part(&job->profile, rows.start, count)
                          : job->profile;
    sw_aligner_set_query(tracer->aligner, &tracer->profile);
    tracer->serial = job->serial;
    tracer->last.rows = rows;
    tracer->residues.size = 0;
}

/* No lower alignment of the subject can be among its best `most`, or have a part that is. */
static int32_t least_wanted(const sw_tracer *tracer, const sw_box *box)
{
    const bool full = box->most > 0 && tracer->best_scores.count == box->most;
    return SW_MAX(box->least, full ? tracer->best_scores.items[box->most - 1] : 0);
}

static sw_status note_score(sw_tracer *tracer, const sw_box *box, int32_t score, sw_error *err)
{
    if (box->most == 0 || score < least_wanted(tracer, box))
        return SW_OK;
    if (tracer->best_scores.count < box->most)
        SW_TRY(sw_array_push(&tracer->best_scores, err, score));
    int32_t *scores = tracer->best_scores.items;
    size_t at = tracer->best_scores.count - 1;
    for (; at > 0 && scores[at - 1] < score; at--)
        scores[at] = scores[at - 1];
    scores[at] = score;
    return SW_OK;
}

static sw_status keep_path(sw_tracer *tracer, const sw_box *box, sw_traced found, sw_error *err)
{
    SW_TRY(note_score(tracer, box, found.score, err));
    SW_TRY(sw_array_push(&tracer->paths, err, found));
    return sw_buffer_append(&tracer->steps, found.path.steps, found.path.length, err);
}

/* Keep the parts of an alignment that pass. *whole counts it if it passes in one piece. */
static sw_status keep_parts(sw_tracer *tracer, const sw_box *box, const uint8_t *subject,
                            sw_traced found, uint64_t *whole, sw_error *err)
{
    if (!tracer->parts) {
        ++*whole;
        return keep_path(tracer, box, found, err);
    }
    const sw_cutoffs *own = box->job->own_cutoffs;
    sw_splitter splitter = {own ? &own->parts : tracer->parts,
                            box->job,
                            box->rows.start,
                            subject,
                            box->least,
                            found.path};
    for (sw_traced part = {0}; sw_next_part(&splitter, &part.path, &part.score);) {
        *whole += part.score == found.score;
        SW_TRY(keep_path(tracer, box, part, err));
    }
    return SW_OK;
}

static sw_status keep_diagonal(sw_tracer *tracer, const sw_box *box, sw_sequence subject,
                               sw_error *err)
{
    const uint32_t length = subject.length;
    SW_TRY(sw_buffer_reserve(&tracer->pairs, length, err));
    const sw_path path = {
        0, length, 0, length, memset(tracer->pairs.data, SW_STEP_PAIR, length), length};
    return keep_parts(tracer, box, subject.residues, (sw_traced){.path = path, .score = box->best},
                      &(uint64_t){0}, err);
}

/* Those that touch the box, unless they are so many that following them would not pay. */
static sw_status list_anchors(sw_tracer *tracer, const sw_box *box, sw_error *err)
{
    enum { MOST_ANCHORS = 1 << 10 };
    sw_anchors *unused = &tracer->unused;
    unused->count = 0;
    for (size_t i = 0; i < box->anchor_count && unused->count <= MOST_ANCHORS; i++)
        if (sw_ranges_overlap(box->anchors[i].rows, box->rows) &&
            sw_ranges_overlap(box->anchors[i].columns, box->columns))
            SW_TRY(sw_array_push(unused, err, box->anchors[i]));
    if (unused->count > MOST_ANCHORS)
        unused->count = 0;
    return SW_OK;
}

/* The box's next alignment, as sw_aligner_next() defines it. */
static sw_status next_path(sw_tracer *tracer, const sw_box *box, sw_traced *found, sw_error *err)
{
    const int32_t least = least_wanted(tracer, box);
    if (!box->words)
        return sw_aligner_next(tracer->aligner, least, &found->score, &found->path, err);
    while ((found->score = (int32_t)*tracer->next_word) >= SW_MAX(least, 1)) {
        SW_TRY(sw_path_read(&tracer->next_word, &tracer->pairs, &found->path, err));
        if (!sw_path_lies_within(&found->path, tracer->read.items, tracer->read.count))
            return sw_array_push(&tracer->read, err, found->path);
    }
    found->score = 0;
    return SW_OK;
}

/* The score is 0 if the box has none that is wanted. */
static sw_status first_path(sw_tracer *tracer, const sw_box *box, sw_sequence subject,
                            sw_traced *found, sw_error *err)
{
    if (box->words) {
        tracer->next_word = box->words;
        tracer->read.count = 0;
        return next_path(tracer, box, found, err);
    }
    sw_aligner *aligner = tracer->aligner;
    int32_t score = box->best;
    if (score == 0)
        SW_TRY(sw_aligner_score_from(aligner, subject.residues, subject.length,
                                     SW_MAX(least_wanted(tracer, box), 1), &score, err));
    bool fails = score < least_wanted(tracer, box);
    if (!fails && tracer->parts)
        SW_TRY(sw_mask_bound_fails(&tracer->mask_bound, box->job, box->rows, subject, score,
                                   box->least, &fails, err));
    found->score = fails ? 0 : score;
    return fails ? SW_OK
                 : sw_aligner_trace(aligner, subject.residues, subject.length, score, &found->path,
                                    err);
}

static sw_status find_paths(sw_tracer *tracer, const sw_box *box, sw_sequence subject,
                            sw_error *err)
{
    sw_traced found = {0};
    SW_TRY(first_path(tracer, box, subject, &found, err));
    SW_TRY(list_anchors(tracer, box, err));
    for (uint64_t whole = 0; found.score > 0;) {
        SW_TRY(keep_parts(tracer, box, subject.residues, found, &whole, err));
        if (box->most > 0 && whole == box->most) /* all later ones rank after these */
            break;
        if (tracer->unused.count > 0) {
            SW_TRY(sw_take_pairs(&tracer->taken, &found.path, box->rows.start, box->columns.start,
                                 err));
            sw_drop_used_anchors(&tracer->unused, &tracer->taken, tracer->parts->word_size);
            if (tracer->unused.count == 0) /* no later one holds a word */
                break;
        }
        SW_TRY(next_path(tracer, box, &found, err));
    }
    return SW_OK;
}

/* Copies of a subject tie, and so come one after another. They are traced once. */
static sw_status trace_box(sw_tracer *tracer, const sw_box *box, sw_error *err)
{
    const int32_t least = least_wanted(tracer, box);
    if (box->best > 0 && box->best < least)
        return SW_OK;
    sw_sequence subject = {box->residues, box->columns.end - box->columns.start};
    if (!box->residues)
        SW_TRY(sw_tracer_fetch(tracer, box->frame, box->columns, &subject, err));
    use_rows(tracer, box->job, box->rows);
    const sw_box *last = &tracer->last;
    const bool is_first = tracer->best_scores.count == 0;
    if (!is_first || !tracer->last_was_first || last->best != box->best ||
        last->least != box->least || last->most != box->most ||
        last->is_alignment != box->is_alignment || tracer->residues.size != subject.length ||
        memcmp(tracer->residues.data, subject.residues, subject.length) != 0) {
        tracer->last = *box;
        tracer->last_was_first = is_first;
        tracer->residues.size = tracer->paths.count = tracer->steps.size = 0;
        SW_TRY((box->is_alignment ? keep_diagonal : find_paths)(tracer, box, subject, err));
        if (!box->words)
            SW_TRY(sw_buffer_append(&tracer->residues, subject.residues, subject.length, err));
    }
    const uint8_t *steps = tracer->steps.data;
    for (size_t i = 0; i < tracer->paths.count; steps += tracer->paths.items[i++].path.length) {
        tracer->paths.items[i].path.steps = steps;
        tracer->paths.items[i].box = box;
        tracer->paths.items[i].residues = subject.residues;
    }
    tracer->next_path = 0;
    return SW_OK;
}

sw_status sw_tracer_next(sw_tracer *tracer, const sw_traced **out, sw_error *err)
{
    while (tracer->next_path >= tracer->paths.count && tracer->next_box != tracer->end_box)
        SW_TRY(trace_box(tracer, tracer->next_box++, err));
    const bool any = tracer->next_path < tracer->paths.count;
    *out = any ? &tracer->paths.items[tracer->next_path++] : NULL;
    return SW_OK;
}

sw_status sw_tracer_best(sw_tracer *tracer, const sw_box *box, sw_traced *out, sw_error *err)
{
    sw_sequence subject;
    SW_TRY(sw_tracer_fetch(tracer, box->frame, box->columns, &subject, err));
    use_rows(tracer, box->job, box->rows);
    *out = (sw_traced){.box = box, .residues = subject.residues};
    return sw_aligner_best(tracer->aligner, subject.residues, subject.length, box->least,
                           &out->score, &out->path, err);
}

/* ---- A batch ---- */

/* Where a slice of the batch ends. */
typedef struct {
    size_t subject, box;
} slice_end;

typedef struct {
    const sw_aligning *aligning;
    const sw_trace_batch *batch;
    SW_ARRAY(slice_end) ends;
} slices;

static size_t box_after(const sw_boxes *boxes, size_t from, size_t subject)
{
    while (boxes && from < boxes->count && boxes->items[from].subject <= subject)
        from++;
    return from;
}

/* Another thread wrote these, so they are in no cache of this one's. */
static void prefetch(const sw_box *box)
{
    enum { LINE = 64, MOST = 16 * LINE };
    if (!box->words)
        return;
    __builtin_prefetch(box->words);
    for (uint32_t at = 0; at < SW_MIN(box->columns.end - box->columns.start, MOST); at += LINE)
        __builtin_prefetch(box->residues + at);
}

static sw_status visit_slice(void *context, size_t slice, unsigned worker, sw_error *err)
{
    const slices *self = context;
    const sw_trace_batch *batch = self->batch;
    if (atomic_load(self->aligning->cancelled))
        return sw_stopped(err);
    sw_tracer *tracer;
    SW_TRY(borrow(self->aligning, &tracer, err));
    tracer->worker = worker;
    if (tracer->parts != batch->parts)
        tracer->residues.size = 0;
    tracer->parts = batch->parts;
    sw_status status = SW_OK;
    slice_end at = slice > 0 ? self->ends.items[slice - 1] : (slice_end){0};
    for (; status == SW_OK && at.subject < self->ends.items[slice].subject; at.subject++) {
        const size_t end = box_after(batch->boxes, at.box, at.subject);
        const bool has_boxes = batch->boxes && end > at.box;
        tracer->next_box = has_boxes ? batch->boxes->items + at.box : NULL;
        tracer->end_box = has_boxes ? batch->boxes->items + end : NULL;
        tracer->next_path = SIZE_MAX;
        tracer->best_scores.count = 0;
        tracer->position = batch->subjects[at.subject].position;
        at.box = end;
        if (batch->boxes && end < batch->boxes->count)
            prefetch(&batch->boxes->items[end]);
        status = batch->visit(batch->context, at.subject, tracer, err);
    }
    give_back(self->aligning->tracers, tracer);
    return status;
}

sw_status sw_trace_all(const sw_aligning *aligning, const sw_trace_batch *batch, sw_error *err)
{
    slices self = {.aligning = aligning, .batch = batch};
    const uint64_t fetch = batch->in_input_order ? ORDERED_FETCH_WORK : FETCH_WORK;
    sw_status status = SW_OK;
    for (slice_end end = {0}; status == SW_OK && end.subject < batch->count;) {
        for (uint64_t work = 0; work < SLICE_WORK && end.subject < batch->count; end.subject++) {
            const size_t first = end.box;
            end.box = box_after(batch->boxes, first, end.subject);
            const bool is_traced = first < end.box && batch->boxes->items[first].words;
            work +=
                is_traced ? TRACED_WORK : fetch + batch->rows * batch->subjects[end.subject].length;
        }
        status = sw_array_push(&self.ends, err, end);
    }
    sw_pool *pool = aligning->tracers->pool;
    const size_t threads = batch->threads ? batch->threads : sw_pool_threads(pool);
    if (status == SW_OK)
        status = sw_pool_for(pool, (unsigned)SW_MIN(threads, self.ends.count), self.ends.count,
                             visit_slice, &self, err);
    sw_array_free(&self.ends);
    return status;
}

typedef struct {
    const sw_query_job *job;
    sw_scored *subjects;
} rescoring;

static sw_status rescore_one(void *context, size_t index, sw_tracer *tracer, sw_error *err)
{
    const rescoring *self = context;
    const sw_box box = sw_whole_box(self->job, &self->subjects[index], index);
    sw_sequence subject;
    SW_TRY(sw_tracer_fetch(tracer, box.frame, box.columns, &subject, err));
    use_rows(tracer, box.job, box.rows);
    return sw_aligner_score(tracer->aligner, subject.residues, subject.length,
                            &self->subjects[index].score, err);
}

sw_status sw_rescore(const sw_aligning *aligning, const sw_query_job *job, sw_scored *subjects,
                     size_t count, sw_error *err)
{
    const sw_trace_batch batch = {subjects, count, .rows = job->profile.length,
                                  .visit = rescore_one, .context = &(rescoring){job, subjects}};
    return sw_trace_all(aligning, &batch, err);
}
