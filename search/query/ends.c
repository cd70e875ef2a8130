/* Keeps the ranges of rows in which a job's hits end. A note is filed under its subject's length
 * and score, not its position, so that it also serves the subject's copies, which no engine sees.
 * The original of near copies gets a second note, under its position. */
#include "search/query/ends.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct {
    uint64_t key;
    sw_range rows;
    int32_t floor;
} note;

struct sw_ends {
    pthread_mutex_t lock;
    SW_ARRAY(note) notes;
};

static uint64_t key_of(sw_scored hit)
{
    return (uint64_t)hit.length << 32 | (uint32_t)hit.score;
}

/* Columns are filed under a length that no subject has. */
static sw_scored for_columns(sw_scored hit)
{
    hit.length |= UINT32_C(1) << 31;
    return hit;
}

/* Likewise. */
static uint64_t key_for_copies(uint64_t position)
{
    return sw_without_margin(position) | UINT64_C(1) << 62;
}

sw_status sw_ends_new(sw_ends **out, sw_error *err)
{
    *out = malloc(sizeof **out);
    if (!*out)
        return sw_out_of_memory(err);
    **out = (sw_ends){.lock = PTHREAD_MUTEX_INITIALIZER};
    return SW_OK;
}

void sw_ends_free(sw_ends *ends)
{
    if (!ends)
        return;
    pthread_mutex_destroy(&ends->lock);
    sw_array_free(&ends->notes);
    free(ends);
}

static sw_status add_note(sw_ends *ends, note added, sw_error *err)
{
    pthread_mutex_lock(&ends->lock);
    const sw_status status = sw_array_push(&ends->notes, err, added);
    pthread_mutex_unlock(&ends->lock);
    return status;
}

sw_status sw_ends_note(sw_ends *ends, sw_scored hit, int32_t floor, sw_range rows, sw_error *err)
{
    const int32_t margin = sw_margin_of(hit.position);
    if (margin > 0 && hit.score + margin >= floor)
        SW_TRY(add_note(ends, (note){key_for_copies(hit.position), rows, floor}, err));
    return hit.score < floor ? SW_OK : add_note(ends, (note){key_of(hit), rows, floor}, err);
}

sw_status sw_ends_note_columns(sw_ends *ends, sw_scored hit, int32_t floor, sw_range columns,
                               sw_error *err)
{
    return sw_ends_note(ends, for_columns(hit), floor, columns, err);
}

static int by_key(const void *left, const void *right)
{
    const note *a = left, *b = right;
    return a->key != b->key ? SW_COMPARE(a->key, b->key) : SW_COMPARE(a->rows.start, b->rows.start);
}

void sw_ends_finish(sw_ends *ends)
{
    if (!ends || ends->notes.count == 0)
        return;
    note *notes = ends->notes.items, *last = notes;
    const size_t count = ends->notes.count;
    qsort(notes, count, sizeof *notes, by_key);
    for (const note *next = notes + 1; next < notes + count; next++) {
        if (next->key != last->key || next->rows.start > last->rows.end)
            *++last = *next;
        last->rows.end = SW_MAX(last->rows.end, next->rows.end);
        last->floor = SW_MAX(last->floor, next->floor);
    }
    ends->notes.count = (size_t)(last + 1 - notes);
}

static sw_status find(const sw_ends *ends, uint64_t key, int32_t least, sw_ranges *found,
                      sw_error *err)
{
    const note *notes = ends->notes.items;
    const size_t count = ends->notes.count;
    size_t next = sw_first_from(notes, count, key, key);
    int32_t floor = 0;
    for (found->count = 0; next < count && notes[next].key == key; next++) {
        floor = SW_MAX(floor, notes[next].floor);
        SW_TRY(sw_array_push(found, err, notes[next].rows));
    }
    if (floor > least)
        found->count = 0;
    return SW_OK;
}

sw_status sw_ends_find(const sw_ends *ends, sw_scored hit, int32_t least, sw_ranges *found,
                       sw_error *err)
{
    return find(ends, key_of(hit), least, found, err);
}

sw_status sw_ends_find_for_copies(const sw_ends *ends, uint64_t original, int32_t least,
                                  sw_ranges *found, sw_error *err)
{
    return find(ends, key_for_copies(original), least, found, err);
}

sw_status sw_ends_find_columns(const sw_ends *ends, sw_scored hit, int32_t least, sw_ranges *found,
                               sw_error *err)
{
    return sw_ends_find(ends, for_columns(hit), least, found, err);
}
