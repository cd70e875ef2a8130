/* Releases mostly keep their order and rarely repeat an id. Where both hold, the two databases are
 * read side by side; the index settles everything else. */
#include "format/db_diff.h"

#include <stdlib.h>
#include <string.h>

#include "format/swdb/reader.h"

enum { FILTER_SIZE = 1 << 22 };

typedef struct {
    const sw_db *db;
    sw_db_cursor *walk, *lookup;
    uint64_t likely; /* the position after the last one that was looked up */
} side;

typedef struct {
    side older, newer;
    bool *may_repeat; /* by an id's hash; false if neither side has that id twice */
    sw_diff_visitor visit;
    void *context;
} comparison;

static sw_status mark_repeats(const sw_db *db, bool *may_repeat, sw_error *err)
{
    uint64_t last = 0;
    for (uint64_t number = 0; number < swdb_id_pages(db->header.sequences); number++) {
        swdb_id_page page;
        size_t count;
        SW_TRY(swdb_read_id_page(db, number, &page, &count, err));
        for (size_t i = 0; i < count; last = page.entries[i++].hash)
            if (page.entries[i].hash == last)
                may_repeat[last % FILTER_SIZE] = true;
    }
    return SW_OK;
}

static sw_status find(const side *in, const sw_record *bearer, uint64_t from, uint64_t *position,
                      sw_error *err)
{
    return sw_db_cursor_find(in->lookup, bearer->header, bearer->id_length, from, position, err);
}

static sw_status find_first(side *in, const sw_record *bearer, bool unique, uint64_t *position,
                            sw_error *err)
{
    sw_record guess = {0};
    if (unique && in->likely < in->db->header.sequences)
        SW_TRY(sw_db_cursor_read(in->lookup, in->likely, SW_READ_HEADER, &guess, err));
    *position = in->likely;
    if (!guess.header || guess.id_length != bearer->id_length ||
        memcmp(guess.header, bearer->header, guess.id_length) != 0)
        SW_TRY(find(in, bearer, 0, position, err));
    if (*position != SW_NO_POSITION)
        in->likely = *position + 1;
    return SW_OK;
}

static sw_status compare_records(const comparison *self, uint64_t old_at, uint64_t new_at,
                                 bool *same, sw_error *err)
{
    sw_record a, b;
    SW_TRY(sw_db_cursor_read(self->older.lookup, old_at, SW_READ_ALL, &a, err));
    SW_TRY(sw_db_cursor_read(self->newer.lookup, new_at, SW_READ_ALL, &b, err));
    *same = a.length == b.length && a.header_length == b.header_length &&
            memcmp(a.residues, b.residues, a.length) == 0 &&
            memcmp(a.header, b.header, a.header_length) == 0;
    return SW_OK;
}

/* Compare the records that bear an id, in order, given the first on each side. */
static sw_status compare_bearers(const comparison *self, const sw_record *bearer, bool unique,
                                 uint64_t old_at, uint64_t new_at, bool *same, sw_error *err)
{
    while (old_at != SW_NO_POSITION && new_at != SW_NO_POSITION) {
        SW_TRY(compare_records(self, old_at, new_at, same, err));
        if (unique || !*same)
            return SW_OK;
        SW_TRY(find(&self->older, bearer, old_at + 1, &old_at, err));
        SW_TRY(find(&self->newer, bearer, new_at + 1, &new_at, err));
    }
    *same = old_at == new_at;
    return SW_OK;
}

static sw_status visit_record(comparison *self, const side *own, uint64_t position, sw_error *err)
{
    const bool is_new = own == &self->newer;
    sw_record record;
    SW_TRY(sw_db_cursor_read(own->walk, position, SW_READ_HEADER, &record, err));
    const bool unique = !self->may_repeat[swdb_hash(record.header, record.id_length) % FILTER_SIZE];
    uint64_t first = position, other;
    if (!unique)
        SW_TRY(find(own, &record, 0, &first, err));
    if (first != position)
        return SW_OK;
    SW_TRY(find_first(is_new ? &self->older : &self->newer, &record, unique, &other, err));
    sw_id_change change = is_new ? SW_ID_ADDED : SW_ID_REMOVED;
    if (other != SW_NO_POSITION) {
        bool same = true;
        if (is_new)
            SW_TRY(compare_bearers(self, &record, unique, other, position, &same, err));
        if (same)
            return SW_OK;
        change = SW_ID_CHANGED;
    }
    return self->visit(self->context, change, record.header, record.id_length, err);
}

static sw_status compare(comparison *self, sw_error *err)
{
    self->may_repeat = calloc(FILTER_SIZE, sizeof *self->may_repeat);
    if (!self->may_repeat)
        return sw_out_of_memory(err);
    side *const sides[] = {&self->newer, &self->older};
    for (size_t i = 0; i < SW_COUNT(sides); i++) {
        SW_TRY(sw_db_cursor_new(sides[i]->db, &sides[i]->walk, err));
        SW_TRY(sw_db_cursor_new(sides[i]->db, &sides[i]->lookup, err));
        SW_TRY(mark_repeats(sides[i]->db, self->may_repeat, err));
    }
    for (size_t i = 0; i < SW_COUNT(sides); i++)
        for (uint64_t position = 0; position < sides[i]->db->header.sequences; position++)
            SW_TRY(visit_record(self, sides[i], position, err));
    return SW_OK;
}

sw_status sw_db_diff(const sw_db *older, const sw_db *newer, sw_diff_visitor visit, void *context,
                     sw_error *err)
{
    if (memcmp(&older->header.content_hash, &newer->header.content_hash, sizeof(swdb_sum)) == 0)
        return SW_OK;
    comparison self = {.older.db = older, .newer.db = newer, .visit = visit, .context = context};
    const sw_status status = compare(&self, err);
    free(self.may_repeat);
    sw_db_cursor_free(self.older.walk);
    sw_db_cursor_free(self.older.lookup);
    sw_db_cursor_free(self.newer.walk);
    sw_db_cursor_free(self.newer.lookup);
    return status;
}
