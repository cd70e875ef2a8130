/* Chooses the length of segments, groups them into batches, and reads and translates them. */
#include "search/subjects/segments.h"

#include <inttypes.h>
#include <math.h>

#include "format/seq/record.h"

/* ---- Lengths and positions ---- */

enum {
    FRAME_BITS = 6, /* ranking puts a pair of frames here */
    START_BITS = 21,
    OVERLAPS_PER_STEP = 7, /* where no segment can be short enough for full speed */
    LANES = 64,
    TAILS = 6, /* the shorter segments that end a subject's frames */
    /* A GPU's thread block takes a bundle of segments at a time, so long ones balance badly. */
    GPU_BUNDLE = 16,
    GPU_OVERLAPS_PER_STEP = 24,
};

static uint64_t whole_units(uint64_t length)
{
    return (length / SW_SEGMENT_UNIT + 1) * SW_SEGMENT_UNIT;
}

/* The longest step, up to `most`, at which the segments fill whole vectors. */
static uint64_t filling_step(uint64_t most, uint64_t residues)
{
    const uint64_t vectors = (residues / most + TAILS) / LANES + 1;
    return whole_units(residues / (vectors * LANES - TAILS));
}

sw_segmenter sw_segmenter_for(uint64_t span, uint64_t residues, uint32_t gpu_length)
{
    uint64_t overlap = SW_SEGMENT_UNIT;
    while (overlap < span && overlap < SW_MAX_SEQUENCE_LENGTH)
        overlap += SW_MAX(overlap / 4 / SW_SEGMENT_UNIT, 1) * SW_SEGMENT_UNIT;
    if (2 * overlap > SW_MAX_SEQUENCE_LENGTH)
        return (sw_segmenter){UINT32_MAX, 0, gpu_length};
    const uint64_t fast = SW_MAX(gpu_length / SW_SEGMENT_UNIT * SW_SEGMENT_UNIT, SW_FAST_SEGMENT);
    uint64_t step = 2 * overlap <= fast ? fast - overlap : OVERLAPS_PER_STEP * overlap;
    /* At this step, the overlaps cost about as much as the card's idle time at the end. */
    const uint64_t even = (uint64_t)sqrt((double)overlap * (double)residues / GPU_BUNDLE);
    if (gpu_length > 0)
        step = SW_MIN(step, SW_MIN(whole_units(even), GPU_OVERLAPS_PER_STEP * overlap));
    step = SW_MIN(step, filling_step(step, residues));
    step = SW_MIN(SW_MAX(step, overlap), SW_MAX_SEQUENCE_LENGTH - overlap);
    return (sw_segmenter){(uint32_t)step, (uint32_t)overlap, gpu_length};
}

uint64_t sw_segment_position(sw_segment segment)
{
    return (segment.subject << FRAME_BITS | segment.frame) << START_BITS |
           segment.start / SW_SEGMENT_UNIT;
}

sw_segment sw_segment_at(uint64_t position)
{
    return (sw_segment){position >> (START_BITS + FRAME_BITS),
                        (unsigned)(position >> START_BITS) % (1U << FRAME_BITS),
                        (uint32_t)(position % (1U << START_BITS)) * SW_SEGMENT_UNIT};
}

/* ---- Listing the segments ---- */

enum {
    SEGMENTS_PER_BATCH = 192, /* whole vectors, and whole sets of frames */
    READ_AHEAD = 256 << 10,   /* in bases */
    BATCH_BYTES = 16 << 20,
    GPU_BATCH_BYTES = 4 << 20, /* a card waits while each is made by one thread */
};

typedef struct {
    uint64_t position;
    uint32_t length;
    uint32_t whole;       /* the length of its subject */
    const uint8_t *bases; /* of its subject, if they are in memory */
} listed_segment;

typedef SW_ARRAY(listed_segment) segment_list;
typedef SW_ARRAY(sw_subject_batch) batch_list;

/* What a batch is made of: a stored batch whose subjects are each one segment, or else a run of the
 * long subjects' segments. */
typedef struct {
    size_t first, count; /* with a count of 0, `first` is that batch */
} plan;

typedef struct {
    sw_batch_source base;
    const sw_subjects *whole;
    sw_genetic_code storage;
    const sw_genetic_code *code;
    sw_segmenter segmenter;
    segment_list cut; /* of the long subjects */
    SW_ARRAY(plan) plans;
} segment_source;

static sw_status list_segments(const segment_source *self, uint64_t subject, uint32_t length,
                               const uint8_t *bases, segment_list *list, sw_error *err)
{
    for (unsigned frame = 0; frame < (self->code ? SW_FRAMES : 1U); frame++) {
        const uint32_t residues = sw_frame_length(sw_segment_frame(self->code, frame, length));
        for (uint32_t i = 0; i < sw_segment_count(self->segmenter, residues); i++) {
            const sw_range range =
                sw_segment_from(self->segmenter, residues, i * self->segmenter.step);
            const uint64_t position =
                sw_segment_position((sw_segment){subject, frame, range.start});
            SW_TRY(sw_array_push(
                list, err, (listed_segment){position, range.end - range.start, length, bases}));
        }
    }
    return SW_OK;
}

/* Segments that come from the same bases are neighbours. */
static int longest_first(const void *left, const void *right)
{
    const listed_segment *a = left, *b = right;
    if (a->length != b->length)
        return a->length > b->length ? -1 : 1;
    const sw_segment x = sw_segment_at(a->position), y = sw_segment_at(b->position);
    if (x.subject == y.subject && x.frame / 3 == y.frame / 3 && x.start != y.start)
        return x.start < y.start ? -1 : 1;
    return SW_COMPARE(a->position, b->position);
}

/* ---- Planning the batches ---- */

static sw_status add_batch(segment_source *self, plan planned, sw_batch_info info,
                           batch_list *batches, sw_error *err)
{
    if ((uint64_t)info.count * SW_BATCH_TABLE_BYTES + info.residues > UINT32_MAX)
        return sw_fail(err, SW_EINPUT,
                       "a batch of the database is too large to translate; build it again with a "
                       "smaller `batch_size`");
    info.size = info.count * SW_BATCH_TABLE_BYTES + info.residues;
    SW_TRY(sw_array_push(&self->plans, err, planned));
    return sw_array_push(batches, err,
                         (sw_subject_batch){.index = self->plans.count - 1, .info = info});
}

static sw_status plan_uncut(segment_source *self, size_t index, batch_list *batches, sw_error *err)
{
    sw_batch_info info = self->whole->batches[index].info;
    if (self->code)
        info = (sw_batch_info){.count = SW_FRAMES * info.count,
                               .residues = 2 * info.residues,
                               .shortest = SW_MAX(SW_MAX(info.shortest, 2) - 2, 3) / 3,
                               .longest = SW_MAX(info.longest / 3, 1)};
    return add_batch(self, (plan){index, 0}, info, batches, err);
}

static sw_status list_cut(segment_source *self, size_t index, sw_error *err)
{
    sw_buffer tables = {0};
    sw_batch batch;
    sw_status status = sw_subjects_list(self->whole, index, &tables, &batch, err);
    for (uint32_t i = 0; status == SW_OK && i < batch.count; i++)
        status = list_segments(self, batch.positions[i], batch.lengths[i], NULL, &self->cut, err);
    sw_buffer_free(&tables);
    return status;
}

static sw_status plan_cut(segment_source *self, batch_list *batches, sw_error *err)
{
    sw_array_sort(&self->cut, longest_first);
    const size_t count = self->cut.count;
    const listed_segment *all = self->cut.items;
    if (count > 0 && all->length > SW_MAX_SEQUENCE_LENGTH)
        return sw_fail(err, SW_EUSAGE,
                       "a subject of %" PRIu32 " bases must be searched in pieces, but with these "
                       "gap costs and queries one alignment could cover any piece; give a higher "
                       "`gap_extend`, or shorter queries",
                       all->whole);
    const size_t bytes = self->segmenter.gpu_length ? GPU_BATCH_BYTES : BATCH_BYTES;
    for (plan next = {0}; next.first < count; next.first += next.count) {
        sw_batch_info info = {.longest = all[next.first].length};
        size_t most = SW_MIN(bytes / info.longest, SEGMENTS_PER_BATCH);
        most = most < GPU_BUNDLE ? SW_MAX(most, 1) : most - most % GPU_BUNDLE;
        for (next.count = 0; next.first + next.count < count && next.count < most; next.count++)
            info.residues += info.shortest = all[next.first + next.count].length;
        info.count = (uint32_t)next.count;
        SW_TRY(add_batch(self, next, info, batches, err));
    }
    return SW_OK;
}

static sw_status plan_batches(segment_source *self, batch_list *batches, sw_error *err)
{
    const uint32_t longest =
        SW_MIN(self->segmenter.step + self->segmenter.overlap, SW_MAX_SEQUENCE_LENGTH);
    for (size_t i = 0; i < self->whole->batch_count; i++) {
        const sw_frame first =
            sw_segment_frame(self->code, 0, self->whole->batches[i].info.longest);
        SW_TRY(sw_frame_length(first) > longest ? list_cut(self, i, err)
                                                : plan_uncut(self, i, batches, err));
    }
    return plan_cut(self, batches, err);
}

/* ---- Reading the segments ---- */

sw_status sw_frame_fetch(sw_db_set_cursor *cursor, uint64_t subject, sw_frame frame,
                         sw_range residues, uint8_t *out, sw_error *err)
{
    const sw_range source = sw_frame_source(frame, residues);
    const uint8_t *bases;
    SW_TRY(sw_db_set_read_range(cursor, subject, source.start, source.end - source.start, &bases,
                                err));
    sw_frame_read(frame, bases, residues.end - residues.start, out);
    return SW_OK;
}

/* A cursor, and the bases that it read last. */
typedef struct {
    sw_db_set_cursor *cursor;
    uint64_t subject;
    sw_range held;
    const uint8_t *bases;
} reader;

/* The next segments lie further along the strand, so this reads ahead. */
static sw_status hold(reader *self, uint64_t subject, sw_frame frame, sw_range wanted,
                      sw_error *err)
{
    if (self->subject == subject && self->held.start <= wanted.start &&
        wanted.end <= self->held.end)
        return SW_OK;
    self->subject = subject;
    self->held = wanted;
    if (frame.number < 0)
        self->held.start -= SW_MIN(wanted.start, READ_AHEAD);
    else
        self->held.end += SW_MIN(frame.whole - wanted.end, READ_AHEAD);
    return sw_db_set_read_range(self->cursor, subject, self->held.start,
                                self->held.end - self->held.start, &self->bases, err);
}

static sw_status write_segment(const segment_source *self, reader *from,
                               const listed_segment *segment, uint8_t *out, sw_error *err)
{
    const sw_segment place = sw_segment_at(segment->position);
    const sw_frame frame = sw_segment_frame(self->code, place.frame, segment->whole);
    const sw_range source =
        sw_frame_source(frame, (sw_range){place.start, place.start + segment->length});
    if (!segment->bases)
        SW_TRY(hold(from, place.subject, frame, source, err));
    sw_frame_read(frame,
                  segment->bases ? segment->bases + source.start
                                 : from->bases + (source.start - from->held.start),
                  segment->length, out);
    return SW_OK;
}

static sw_status write_batch(const segment_source *self, const listed_segment *segments,
                             size_t count, uint8_t *space, sw_batch *out, sw_error *err)
{
    uint64_t *positions = (uint64_t *)space;
    uint32_t *lengths = (uint32_t *)(positions + count), *offsets = lengths + count;
    *out = (sw_batch){space, (uint32_t)count, positions, lengths, offsets, SW_BYTE_WIDTH};
    reader from = {0};
    SW_TRY(sw_db_set_cursor_new(self->whole->databases, &from.cursor, err));
    sw_status status = SW_OK;
    for (size_t i = 0, at = count * SW_BATCH_TABLE_BYTES; status == SW_OK && i < count;
         at += lengths[i++]) {
        positions[i] = segments[i].position;
        lengths[i] = segments[i].length;
        offsets[i] = (uint32_t)at;
        status = write_segment(self, &from, &segments[i], space + at, err);
    }
    sw_db_set_cursor_free(from.cursor);
    return status;
}

static sw_status read_uncut(const segment_source *self, size_t index, sw_scratch *bytes,
                            segment_list *list, sw_error *err)
{
    sw_batch batch;
    SW_TRY(sw_scratch_reserve(bytes, sw_subjects_room(self->whole, index), err));
    SW_TRY(sw_subjects_read(self->whole, index, bytes->data, &batch, err));
    for (uint32_t i = 0; i < batch.count; i++)
        SW_TRY(list_segments(self, batch.positions[i], batch.lengths[i],
                             batch.bytes + batch.offsets[i], list, err));
    return SW_OK;
}

static sw_status read_batch(const sw_batch_source *source, size_t index, uint8_t *space,
                            sw_batch *out, sw_error *err)
{
    const segment_source *self = (const segment_source *)source;
    const plan planned = self->plans.items[index];
    if (planned.count > 0)
        return write_batch(self, self->cut.items + planned.first, planned.count, space, out, err);
    sw_scratch bytes = {0};
    segment_list list = {0};
    sw_status status = read_uncut(self, planned.first, &bytes, &list, err);
    sw_array_sort(&list, longest_first);
    if (status == SW_OK)
        status = write_batch(self, list.items, list.count, space, out, err);
    sw_array_free(&list);
    sw_scratch_free(&bytes);
    return status;
}

static sw_status fetch_segment(const sw_batch_source *source, sw_db_set_cursor *cursor,
                               uint64_t position, sw_record *out, sw_error *err)
{
    const segment_source *self = (const segment_source *)source;
    const sw_segment place = sw_segment_at(position);
    uint32_t whole;
    SW_TRY(sw_db_set_length(cursor, place.subject, &whole, err));
    const sw_frame frame = sw_segment_frame(self->code, place.frame, whole);
    const sw_range range = sw_segment_from(self->segmenter, sw_frame_length(frame), place.start);
    sw_buffer *space = sw_db_set_cursor_space(cursor);
    SW_TRY(sw_buffer_reserve(space, range.end - range.start, err));
    *out = (sw_record){.residues = space->data, .length = range.end - range.start};
    return sw_frame_fetch(cursor, place.subject, frame, range, space->data, err);
}

static void free_segments(sw_batch_source *source)
{
    segment_source *self = (segment_source *)source;
    sw_array_free(&self->cut);
    sw_array_free(&self->plans);
    free(self);
}

sw_status sw_segments_of(const sw_subjects *whole, const sw_genetic_code *code,
                         sw_segmenter segmenter, sw_subjects *out, sw_error *err)
{
    segment_source *self = malloc(sizeof *self);
    *out = (sw_subjects){.databases = whole->databases, .segments = (sw_batch_source *)self};
    if (!self)
        return sw_out_of_memory(err);
    *self =
        (segment_source){{read_batch, fetch_segment, free_segments}, whole, .segmenter = segmenter};
    if (code) {
        self->storage = *code;
        self->code = &self->storage;
    }
    batch_list batches = {0};
    const sw_status status = plan_batches(self, &batches, err);
    sw_array_sort(&batches, sw_compare_batches);
    out->batches = batches.items;
    out->batch_count = batches.count;
    for (size_t i = 0; i < out->batch_count; i++) {
        out->sequences += out->batches[i].info.count;
        out->residues += out->batches[i].info.residues;
    }
    SW_TRY(status);
    return sw_copies_new(out->batch_count, SW_MOST_COPIES, &out->copies, err);
}
