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
 * inter-sequence bound does that, and the sweep starts there with every cell at SW_CALM_LEVEL. If
 * no good alignment can lie there, it needs no look: the sweep starts with every cell just below
 * good. */
#include "kernels/enclosure.h"

#include "kernels/sweeper.h"

enum {
    BLOCK = 32,
    SHORTEST_BARRIER = 2, /* in blocks */
    FIRST_LEAD = 384,     /* the columns before a place in which a barrier is sought at first */
    READ_AHEAD = 1024,
    SHORTEST_PIECE = 64, /* in which scores come down again after rising by chance */
    USUAL_PIECE = 1024,
};

typedef struct {
    const sw_enclosure_task *task;
    sw_enclosures *found;
    uint64_t span;
    uint32_t done; /* no good alignment crosses it, and all places before it are enclosed */
    sw_stripes stripes;
    sw_sweeper sweeper, barrier_test;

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

static sw_sequence block_residues(const encloser *self, size_t block)
{
    const uint32_t start = block_start(self, block);
    return (sw_sequence){self->residues + (start - self->from),
                         block_start(self, block + 1) - start};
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
    int32_t top;
    SW_TRY(sw_sweeper_advance(&self->sweeper, block_residues(self, self->tops.count), &top, err));
    if (task->max_drop > 0 && top > task->least) /* as in extent.c */
        sw_striped_cap(self->sweeper.striped, self->sweeper.state.data, task->least);
    return sw_array_push(&self->tops, err, top);
}

/* Of blocks that are not hot. Every cell before them gets the best score there, or more than it may
 * drop, plus `least`, which sets what lives on apart from all that starts afresh. */
static sw_status is_barrier(encloser *self, size_t first, size_t end, bool *out, sw_error *err)
{
    const int32_t least = self->task->least;
    const int32_t before = first > 0 ? self->tops.items[first - 1] : self->entering;
    const int32_t drop = self->task->max_drop;
    const int64_t raised = (int64_t)least + (drop > 0 ? drop + 1LL : before);
    *out = false;
    if (raised > sw_striped_limit(4, self->task->profile))
        return SW_OK;
    int32_t top = (int32_t)raised;
    SW_TRY(sw_sweeper_start(&self->barrier_test, &self->stripes, self->task->length, top, err));
    for (size_t block = first; block < end && top > least; block++)
        SW_TRY(sw_sweeper_advance(&self->barrier_test, block_residues(self, block), &top, err));
    *out = top <= least;
    return SW_OK;
}

/* Where a barrier starts among the blocks from `first` up to `end`, or else `end`. The latest and
 * shortest is tried first. */
static sw_status find_barrier(encloser *self, size_t first, size_t end, size_t *out, sw_error *err)
{
    bool found = false;
    *out = end;
    for (size_t count = SHORTEST_BARRIER; !found && first + count <= end; count *= 2) {
        SW_TRY(is_barrier(self, end - count, end, &found, err));
        *out = found ? end - count : end;
    }
    return SW_OK;
}

/* Whether the blocks from `first` up to `end` have just become enough to try again, and end in a
 * barrier. The first block of those is where the scores come down. */
static sw_status barrier_after(encloser *self, size_t first, size_t end, size_t *out, sw_error *err)
{
    const size_t count = end > first ? end - first - 1 : 0;
    bool found = false;
    if (count >= SHORTEST_BARRIER && (count & (count - 1)) == 0)
        SW_TRY(is_barrier(self, first + 1, end, &found, err));
    *out = found ? first + 1 : end;
    return SW_OK;
}

typedef enum { ENCLOSED, TOO_LATE } outcome;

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
        size_t barrier;
        if (top < task->least) {
            SW_TRY(barrier_after(self, SW_MAX(cold, after_place), block + 1, &barrier, err));
            end = barrier <= block ? block_start(self, barrier) : end;
            continue;
        }
        SW_TRY(find_barrier(self, cold, block, &barrier, err));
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
        uint64_t bits;
        SW_TRY(sw_find_calm_pieces(locator, task->profile, residues, lanes, length, SW_CALM_LEVEL,
                                   INT32_MAX, &bits, err));
        for (calm = 0; calm < lanes && bits >> calm & 1;)
            calm++;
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
    const sw_enclosure_task *task = self->task;
    /* Scores that start just below good must come down well within the lead. */
    const bool starts_near =
        task->max_drop > 0 ||
        (task->has_all_places &&
         lead * (uint64_t)task->profile->gap_extend / 2 >= (uint64_t)task->least);
    const uint32_t from =
        end > self->done + span && !starts_near ? (uint32_t)(end - span) : self->done;
    self->from = starts_near ? SW_MAX(from, end) : from;
    SW_TRY(skip_calm(self, end, err));
    self->has_start = self->from == self->done;
    self->seen_from = from == self->done ? from : end;
    self->held = 0;
    self->tops.count = 0;
    /* What enters cannot cross a barrier for the drop, however high it is. */
    self->entering = self->from == from || task->max_drop > 0 ? 0
                     : starts_near                            ? task->least - 1
                                                              : SW_CALM_LEVEL;
    return sw_sweeper_start(&self->sweeper, &self->stripes, self->task->length, self->entering,
                            err);
}

static sw_status enclose(encloser *self, sw_range place, sw_error *err)
{
    const size_t count = self->found->count;
    outcome result = TOO_LATE;
    for (uint64_t lead = FIRST_LEAD; result != ENCLOSED;) {
        self->found->count = count;
        SW_TRY(start_sweep(self, place, lead, err));
        SW_TRY(try_to_enclose(self, place, &result, err));
        lead = 4 * lead + self->span / 8;
    }
    return SW_OK;
}

sw_status sw_enclose(const sw_enclosure_task *task, const sw_ranges *places, sw_enclosures *found,
                     sw_error *err)
{
    if (places->count == 0)
        return SW_OK;
    encloser self = {task, found, .span = sw_span(task->profile, task->least),
                     .stripes = {.isa = task->locator->isa, .profile = task->profile}};
    sw_status status = SW_OK;
    for (size_t i = 0; status == SW_OK && i < places->count; i++)
        if (places->items[i].end > self.done)
            status = enclose(&self, places->items[i], err);
    sw_stripes_free(&self.stripes);
    sw_sweeper_free(&self.sweeper);
    sw_sweeper_free(&self.barrier_test);
    sw_array_free(&self.tops);
    return status;
}
