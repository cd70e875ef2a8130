#include "search/subjects/segments.h"

#include <inttypes.h>
#include <stdlib.h>

#include "kernels/scratch.h"

enum {
    PIECES_A_BATCH = 192,   /* whole vectors, and whole sets of frames */
    READ_AHEAD = 256 << 10, /* in bases */
    BATCH_BYTES = 16 << 20,
    TABLE_BYTES = sizeof(uint64_t) + 2 * sizeof(uint32_t),
};

typedef struct {
    uint64_t position;
    uint32_t length;
    uint32_t whole;       /* the length of its subject */
    const uint8_t *bases; /* of its subject, if they are in memory */
} listed;

/* A batch of the database that needs no cut, or else some of the listed pieces. */
typedef struct {
    size_t first, count; /* with a count of 0, `first` is that batch */
} plan;

struct sw_segments {
    const sw_subjects *whole;
    sw_genetic_code storage;
    const sw_genetic_code *code;
    sw_segmenter cutting;
    sw_buffer cut, plans; /* of listed and of plan */
};

static unsigned frame_count(const sw_segments *self)
{
    return self->code ? SW_FRAMES : 1;
}

static uint32_t longest_piece(const sw_segments *self)
{
    return self->cutting.step + self->cutting.overlap;
}

static sw_status list_pieces(const sw_segments *self, uint64_t subject, uint32_t length,
                             const uint8_t *bases, sw_buffer *list, sw_error *err)
{
    for (unsigned frame = 0; frame < frame_count(self); frame++) {
        const uint32_t residues = sw_frame_length(sw_segment_frame(self->code, frame, length));
        for (uint32_t start = 0, end = 0; end < residues; start += self->cutting.step) {
            end = start + SW_MIN(longest_piece(self), residues - start);
            const listed piece = {sw_segment_position((sw_segment){subject, frame, start}),
                                  end - start, length, bases};
            SW_TRY(sw_buffer_append(list, &piece, sizeof piece, err));
        }
    }
    return SW_OK;
}

/* Pieces that come from the same bases are neighbours. */
static int longest_first(const void *left, const void *right)
{
    const listed *a = left, *b = right;
    if (a->length != b->length)
        return a->length > b->length ? -1 : 1;
    const sw_segment x = sw_segment_at(a->position), y = sw_segment_at(b->position);
    if (x.subject == y.subject && x.frame / 3 == y.frame / 3 && x.start != y.start)
        return x.start < y.start ? -1 : 1;
    return (a->position > b->position) - (a->position < b->position);
}

static size_t sort(sw_buffer *list)
{
    const size_t count = list->size / sizeof(listed);
    if (count > 1)
        qsort(list->data, count, sizeof(listed), longest_first);
    return count;
}

/* ---- Planning the batches ---- */

static sw_status add_batch(sw_segments *self, plan planned, sw_batch_info info, sw_buffer *batches,
                           sw_error *err)
{
    if ((uint64_t)info.count * TABLE_BYTES + info.residues > UINT32_MAX)
        return sw_fail(err, SW_EINPUT,
                       "a batch of the database is too large to translate; build it again with a "
                       "smaller `batch_size`");
    info.size = info.count * TABLE_BYTES + info.residues;
    const sw_subject_batch batch = {.index = self->plans.size / sizeof planned, .info = info};
    SW_TRY(sw_buffer_append(&self->plans, &planned, sizeof planned, err));
    return sw_buffer_append(batches, &batch, sizeof batch, err);
}

static sw_status plan_uncut(sw_segments *self, size_t index, sw_buffer *batches, sw_error *err)
{
    sw_batch_info info = self->whole->batches[index].info;
    if (self->code)
        info = (sw_batch_info){.count = SW_FRAMES * info.count,
                               .residues = 2 * info.residues,
                               .shortest = SW_MAX(SW_MAX(info.shortest, 2) - 2, 3) / 3,
                               .longest = SW_MAX(info.longest / 3, 1)};
    return add_batch(self, (plan){index, 0}, info, batches, err);
}

static sw_status list_cut(sw_segments *self, size_t index, sw_error *err)
{
    sw_buffer tables = {0};
    sw_batch batch;
    sw_status status = sw_subjects_list(self->whole, index, &tables, &batch, err);
    for (uint32_t i = 0; status == SW_OK && i < batch.count; i++)
        status = list_pieces(self, batch.positions[i], batch.lengths[i], NULL, &self->cut, err);
    sw_buffer_free(&tables);
    return status;
}

static sw_status plan_cut(sw_segments *self, sw_buffer *batches, sw_error *err)
{
    const size_t count = sort(&self->cut);
    const listed *all = (const listed *)self->cut.data;
    if (count > 0 && all->length > SW_MAX_SEQUENCE_LENGTH)
        return sw_fail(err, SW_EUSAGE,
                       "a subject of %" PRIu32 " bases must be searched in pieces, but with these "
                       "gap costs and queries one alignment could cover any piece; give a higher "
                       "`gap_extend`, or shorter queries",
                       all->whole);
    for (plan next = {0}; next.first < count; next.first += next.count) {
        sw_batch_info info = {.longest = all[next.first].length};
        for (next.count = 0; next.first + next.count < count && next.count < PIECES_A_BATCH &&
                             info.residues < BATCH_BYTES;
             next.count++)
            info.residues += info.shortest = all[next.first + next.count].length;
        info.count = (uint32_t)next.count;
        SW_TRY(add_batch(self, next, info, batches, err));
    }
    return SW_OK;
}

static int by_longest(const void *left, const void *right)
{
    const sw_subject_batch *a = left, *b = right;
    if (a->info.longest != b->info.longest)
        return a->info.longest > b->info.longest ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

static sw_status plan_batches(sw_segments *self, sw_buffer *batches, sw_error *err)
{
    const uint32_t longest = SW_MIN(longest_piece(self), SW_MAX_SEQUENCE_LENGTH);
    for (size_t i = 0; i < self->whole->batch_count; i++) {
        const sw_frame first =
            sw_segment_frame(self->code, 0, self->whole->batches[i].info.longest);
        SW_TRY(sw_frame_length(first) > longest ? list_cut(self, i, err)
                                                : plan_uncut(self, i, batches, err));
    }
    return plan_cut(self, batches, err);
}

sw_status sw_segments_of(const sw_subjects *whole, const sw_genetic_code *code,
                         sw_segmenter cutting, sw_subjects *out, sw_error *err)
{
    sw_segments *self = calloc(1, sizeof *self);
    *out = (sw_subjects){.databases = whole->databases, .pieces = self};
    if (!self)
        return sw_out_of_memory(err);
    self->whole = whole;
    self->cutting = cutting;
    if (code) {
        self->storage = *code;
        self->code = &self->storage;
    }
    sw_buffer batches = {0};
    const sw_status status = plan_batches(self, &batches, err);
    out->batches = (sw_subject_batch *)batches.data;
    out->batch_count = batches.size / sizeof *out->batches;
    if (out->batch_count > 1)
        qsort(out->batches, out->batch_count, sizeof *out->batches, by_longest);
    for (size_t i = 0; i < out->batch_count; i++) {
        out->sequences += out->batches[i].info.count;
        out->residues += out->batches[i].info.residues;
    }
    SW_TRY(status);
    return sw_copies_new(out->batch_count, SW_MOST_COPIES, &out->duplicates, err);
}

void sw_segments_free(sw_segments *pieces)
{
    if (!pieces)
        return;
    sw_buffer_free(&pieces->cut);
    sw_buffer_free(&pieces->plans);
    free(pieces);
}

/* ---- Reading them ---- */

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

/* The next pieces lie further along the strand, so this reads ahead. */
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

static sw_status write_piece(const sw_segments *self, reader *from, const listed *piece,
                             uint8_t *out, sw_error *err)
{
    const sw_segment place = sw_segment_at(piece->position);
    const sw_frame frame = sw_segment_frame(self->code, place.frame, piece->whole);
    const sw_range source =
        sw_frame_source(frame, (sw_range){place.start, place.start + piece->length});
    if (!piece->bases)
        SW_TRY(hold(from, place.subject, frame, source, err));
    sw_frame_read(frame,
                  piece->bases ? piece->bases + source.start
                               : from->bases + (source.start - from->held.start),
                  piece->length, out);
    return SW_OK;
}

static sw_status write_batch(const sw_segments *self, const listed *pieces, size_t count,
                             uint8_t *space, sw_batch *out, sw_error *err)
{
    uint64_t *positions = (uint64_t *)space;
    uint32_t *lengths = (uint32_t *)(positions + count), *offsets = lengths + count;
    *out = (sw_batch){space, (uint32_t)count, positions, lengths, offsets};
    reader from = {0};
    SW_TRY(sw_db_set_cursor_new(self->whole->databases, &from.cursor, err));
    sw_status status = SW_OK;
    for (size_t i = 0, at = count * TABLE_BYTES; status == SW_OK && i < count; at += lengths[i++]) {
        positions[i] = pieces[i].position;
        lengths[i] = pieces[i].length;
        offsets[i] = (uint32_t)at;
        status = write_piece(self, &from, &pieces[i], space + at, err);
    }
    sw_db_set_cursor_free(from.cursor);
    return status;
}

static sw_status read_uncut(const sw_segments *self, size_t index, sw_scratch *bytes,
                            sw_buffer *list, sw_error *err)
{
    sw_batch batch;
    SW_TRY(sw_scratch_reserve(bytes, sw_subjects_room(self->whole, index), err));
    SW_TRY(sw_subjects_read(self->whole, index, bytes->data, &batch, err));
    for (uint32_t i = 0; i < batch.count; i++)
        SW_TRY(list_pieces(self, batch.positions[i], batch.lengths[i],
                           batch.bytes + batch.offsets[i], list, err));
    return SW_OK;
}

sw_status sw_segments_read(const sw_subjects *subjects, size_t index, uint8_t *space, sw_batch *out,
                           sw_error *err)
{
    const sw_segments *self = subjects->pieces;
    const plan planned = ((const plan *)self->plans.data)[subjects->batches[index].index];
    if (planned.count > 0)
        return write_batch(self, (const listed *)self->cut.data + planned.first, planned.count,
                           space, out, err);
    sw_scratch bytes = {0};
    sw_buffer list = {0};
    sw_status status = read_uncut(self, planned.first, &bytes, &list, err);
    if (status == SW_OK)
        status = write_batch(self, (const listed *)list.data, sort(&list), space, out, err);
    sw_buffer_free(&list);
    sw_scratch_free(&bytes);
    return status;
}

sw_status sw_segments_fetch(const sw_segments *pieces, sw_db_set_cursor *cursor, uint64_t position,
                            sw_record *out, sw_error *err)
{
    const sw_segment place = sw_segment_at(position);
    uint32_t whole;
    SW_TRY(sw_db_set_length(cursor, place.subject, &whole, err));
    const sw_frame frame = sw_segment_frame(pieces->code, place.frame, whole);
    const uint32_t length = SW_MIN(longest_piece(pieces), sw_frame_length(frame) - place.start);
    sw_buffer *space = sw_db_set_cursor_space(cursor);
    SW_TRY(sw_buffer_reserve(space, length, err));
    *out = (sw_record){.residues = space->data, .length = length};
    return sw_frame_fetch(cursor, place.subject, frame,
                          (sw_range){place.start, place.start + length}, space->data, err);
}
