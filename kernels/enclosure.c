/* The sequence is scored around each place, a block of columns at a time. A block is hot if a good
 * alignment ends in it. A barrier is a run of other blocks that no alignment lives through, since
 * it loses more there than any has when it enters. So no good alignment crosses a barrier's start,
 * and an enclosure runs from there to the last hot block before the next barrier:
 *
 *     |<-- a span -->|     [barrier] hot hot ... hot     [barrier]
 *                          '------- enclosure -----'
 *
 * The score of an alignment is above 0 all along. Scoring starts a span early, so that all are seen
 * from their start. Forbidding cells makes no new alignment, so the later ones are enclosed too.
 *
 * Most of that span only has to show that no high score comes out of it. As far as it is calm, the
 * inter-sequence bound does that, and the sweep starts there with every cell at CALM_LEVEL. */
#include "kernels/enclosure.h"

enum {
    BLOCK = 32,
    SHORTEST_BARRIER = 2, /* in blocks */
    FIRST_LEAD = 384,     /* the columns before a place in which a barrier is sought at first */
    READ_AHEAD = 1024,
    CALM_LEVEL = 48,
    SHORTEST_PIECE = 64, /* in which scores come down again after rising by chance */
    USUAL_PIECE = 1024,
};

typedef struct {
    const sw_enclosure_task *task;
    sw_enclosures *found;
    uint64_t span;
    uint32_t done; /* no good alignment crosses it, and all places before it are enclosed */
    sw_striped_profile striped;
    sw_scratch states; /* of the sweep, and then of the test for a barrier */

    /* The sweep in hand. */
    uint64_t seen_from; /* good alignments that reach it are in the scores */
    bool has_start;     /* it starts at `done`, from 0 */
    int32_t entering;   /* the score of every cell before it */
    uint32_t from, held;
    const uint8_t *residues; /* `held` of them, from `from` on */
    SW_ARRAY(int32_t) tops;  /* the best score in each block so far */
} encloser;

static uint32_t block_start(const encloser *self, size_t block)
{
    return (uint32_t)SW_MIN(self->from + block * BLOCK, self->task->length);
}

/* The first that starts at or after `column`. */
static size_t block_from(const encloser *self, uint64_t column)
{
    return column > self->from ? (column - self->from + BLOCK - 1) / BLOCK : 0;
}

static int32_t lane_limit(const encloser *self)
{
    return sw_striped_limit(self->striped.width, self->task->profile);
}

static sw_status use_width(encloser *self, unsigned width, sw_error *err)
{
    SW_TRY(sw_striped_build(&self->striped, self->task->locator->isa, self->task->profile, width, 1,
                            err));
    return sw_scratch_reserve(&self->states, 2 * self->striped.state_size, err);
}

/* Move `state` through a block, and return the best score in it. */
static int32_t sweep(const encloser *self, size_t block, uint8_t *state)
{
    sw_striped_sweep(&self->striped, 0,
                     (sw_striped_task){.subject = self->residues,
                                       .from = block_start(self, block) - self->from,
                                       .to = block_start(self, block + 1) - self->from,
                                       .states = state,
                                       .stop = lane_limit(self) + 1});
    return sw_striped_best(&self->striped, state);
}

static void fill_state(const encloser *self, uint8_t *state, int32_t score)
{
    const unsigned width = self->striped.width;
    for (size_t i = 0; i < self->striped.state_size / width; i++)
        sw_striped_set(width, state, i, score);
}

static sw_status score_next_block(encloser *self, sw_error *err)
{
    const sw_enclosure_task *task = self->task;
    const uint32_t needed = block_start(self, self->tops.count + 1) - self->from;
    if (needed > self->held) {
        self->held = (uint32_t)SW_MIN(2 * (uint64_t)needed + READ_AHEAD, task->length - self->from);
        SW_TRY(task->read(task->context, (sw_range){self->from, self->from + self->held},
                          &self->residues, err));
    }
    SW_TRY(sw_stop_check(task->locator->stop, err));
    const int32_t top = sweep(self, self->tops.count, self->states.data);
    return sw_array_push(&self->tops, err, top);
}

/* Of blocks that are not hot. Every cell before them gets the best score there, plus `least`, which
 * sets what lives on apart from all that starts afresh. */
static bool is_barrier(const encloser *self, size_t first, size_t end)
{
    const int32_t least = self->task->least;
    const int64_t raised =
        (int64_t)least + (first > 0 ? self->tops.items[first - 1] : self->entering);
    if (raised > lane_limit(self))
        return false;
    uint8_t *state = self->states.data + self->striped.state_size;
    fill_state(self, state, (int32_t)raised);
    int32_t top = (int32_t)raised;
    for (size_t block = first; block < end && top > least && top <= lane_limit(self); block++)
        top = sweep(self, block, state);
    return top <= least;
}

/* Where a barrier starts among the blocks from `first` up to `end`, or else `end`. The latest and
 * shortest is tried first. */
static size_t find_barrier(const encloser *self, size_t first, size_t end)
{
    for (size_t count = SHORTEST_BARRIER; first + count <= end; count *= 2)
        if (is_barrier(self, end - count, end))
            return end - count;
    return end;
}

/* Whether the blocks from `first` up to `end` have just become enough to try again, and end in a
 * barrier. The first block of those is where the scores come down. */
static size_t barrier_after(const encloser *self, size_t first, size_t end)
{
    const size_t count = end > first ? end - first - 1 : 0;
    const bool due = count >= SHORTEST_BARRIER && (count & (count - 1)) == 0;
    return due && is_barrier(self, first + 1, end) ? first + 1 : end;
}

typedef enum { ENCLOSED, TOO_HIGH, TOO_LATE } outcome;

/* Score from `self->from` on, up to a barrier after the place. */
static sw_status try_to_enclose(encloser *self, sw_range place, outcome *out, sw_error *err)
{
    const sw_enclosure_task *task = self->task;
    /* While no barrier is found, an enclosure starts where the sweep did. */
    sw_enclosure open = {{self->from, self->from}, 0};
    bool has_start = self->has_start;
    size_t cold = block_from(self, self->seen_from); /* no block from here on is hot */
    const size_t after_place = block_from(self, place.end);
    uint32_t end = task->length;
    for (size_t block = 0; block_start(self, block) < end; block++) {
        SW_TRY(score_next_block(self, err));
        const int32_t top = self->tops.items[block];
        if (top > lane_limit(self)) {
            *out = TOO_HIGH;
            return SW_OK;
        }
        if (top < task->least) {
            const size_t barrier = barrier_after(self, SW_MAX(cold, after_place), block + 1);
            end = barrier <= block ? block_start(self, barrier) : end;
            continue;
        }
        const size_t barrier = find_barrier(self, cold, block);
        if (barrier < block) {
            if (open.best > 0 && open.range.end > place.start)
                SW_TRY(sw_array_push(self->found, err, open));
            open = (sw_enclosure){{.start = block_start(self, barrier)}, 0};
            has_start = true;
        }
        open = (sw_enclosure){{open.range.start, block_start(self, block + 1)},
                              SW_MAX(open.best, top)};
        cold = SW_MAX(cold, block + 1);
        if (!has_start && open.range.end > place.start) {
            *out = TOO_LATE;
            return SW_OK;
        }
    }
    *out = ENCLOSED;
    self->done = end;
    return open.best > 0 && open.range.end > place.start ? sw_array_push(self->found, err, open)
                                                         : SW_OK;
}

/* Move `self->from` toward `end`, over pieces that are calm. */
static sw_status skip_calm(encloser *self, uint32_t end, sw_error *err)
{
    const sw_enclosure_task *task = self->task;
    sw_locator *locator = task->locator;
    const unsigned lanes = sw_lane_count(locator->isa, 1);
    for (unsigned calm = lanes; calm > 0 && calm == lanes && self->from < end;) {
        uint32_t length = (end - self->from) / lanes / SW_STRIP * SW_STRIP;
        length = length < 2 * USUAL_PIECE ? length : USUAL_PIECE;
        if (length < SHORTEST_PIECE)
            break;
        const uint8_t *residues;
        SW_TRY(task->read(task->context, (sw_range){self->from, self->from + lanes * length},
                          &residues, err));
        sw_sequence pieces[SW_MAX_LANES];
        for (size_t i = 0; i < lanes; i++)
            pieces[i] = (sw_sequence){residues + i * length, length};
        sw_transposed group = {locator->isa, 1, length, NULL, locator->stop};
        SW_TRY(sw_scratch_reserve(&locator->columns, sw_transposed_size(&group), err));
        group.columns = locator->columns.data;
        sw_transpose(&group, pieces, lanes);
        SW_TRY(sw_inter_sequence_calm(&group, task->profile, CALM_LEVEL, &locator->scratch, &calm,
                                      err));
        /* Scores must come down, and a barrier follow, before whatever is not calm. */
        const uint32_t spare = calm < lanes ? SW_MIN(FIRST_LEAD, calm * length) : 0;
        self->from += calm * length - (spare + length - 1) / length * length;
    }
    return SW_OK;
}

/* So that good alignments are in the scores from `lead` columns before the place. */
static sw_status start_sweep(encloser *self, sw_range place, uint64_t lead, sw_error *err)
{
    const uint64_t unit = (uint64_t)SW_MAX_LANES * SW_STRIP; /* which leaves no piece over */
    const uint64_t span = self->span < unit * SHORTEST_PIECE / SW_STRIP
                              ? self->span
                              : (self->span + unit - 1) / unit * unit;
    const uint32_t end = (uint32_t)(place.start - SW_MIN(lead, place.start));
    const uint32_t from = end > self->done + span ? (uint32_t)(end - span) : self->done;
    self->from = from;
    SW_TRY(skip_calm(self, end, err));
    self->has_start = self->from == self->done;
    self->seen_from = from == self->done ? from : end;
    self->held = 0;
    self->tops.count = 0;
    self->entering = self->from > from ? CALM_LEVEL : 0;
    fill_state(self, self->states.data, self->entering);
    return SW_OK;
}

static sw_status enclose(encloser *self, sw_range place, sw_error *err)
{
    const size_t count = self->found->count;
    outcome result = TOO_LATE;
    for (uint64_t lead = FIRST_LEAD; result != ENCLOSED;) {
        self->found->count = count;
        SW_TRY(start_sweep(self, place, lead, err));
        SW_TRY(try_to_enclose(self, place, &result, err));
        if (result == TOO_HIGH)
            SW_TRY(use_width(self, 4, err));
        else
            lead = 4 * lead + self->span / 8;
    }
    return SW_OK;
}

sw_status sw_enclose(const sw_enclosure_task *task, const sw_ranges *places, sw_enclosures *found,
                     sw_error *err)
{
    if (places->count == 0)
        return SW_OK;
    encloser self = {task, found, .span = sw_span(task->profile, task->least)};
    const bool narrow = sw_lane_count(task->locator->isa, 2) > 0 &&
                        task->least < sw_striped_limit(2, task->profile) / 2;
    sw_status status = use_width(&self, narrow ? 2 : 4, err);
    for (size_t i = 0; status == SW_OK && i < places->count; i++)
        if (places->items[i].end > self.done)
            status = enclose(&self, places->items[i], err);
    sw_scratch_free(&self.striped.scores);
    sw_scratch_free(&self.states);
    sw_array_free(&self.tops);
    return status;
}
