#include "format/db_diff.h"

#include <stdbool.h>
#include <string.h>

/* One database. Each is walked with one cursor while the other looks ids up. */
typedef struct {
    const sw_db *db;
    sw_db_cursor *walk, *lookup;
} side;

typedef struct {
    side older, newer;
    sw_diff_visitor visit;
    void *context;
} comparison;

static sw_status find(const side *in, const sw_record *bearer, uint64_t from, uint64_t *position,
                      sw_error *err)
{
    return sw_db_cursor_find(in->lookup, bearer->header, bearer->id_length, from, position, err);
}

/* Compare the records that bear an id, in order, given the first on each side. */
static sw_status compare_bearers(const comparison *self, const sw_record *bearer, uint64_t old_at,
                                 uint64_t new_at, bool *same, sw_error *err)
{
    *same = false;
    while (old_at != SW_NO_POSITION && new_at != SW_NO_POSITION) {
        sw_record a, b;
        SW_TRY(sw_db_cursor_read(self->older.lookup, old_at, SW_READ_ALL, &a, err));
        SW_TRY(sw_db_cursor_read(self->newer.lookup, new_at, SW_READ_ALL, &b, err));
        if (a.length != b.length || a.header_length != b.header_length ||
            memcmp(a.residues, b.residues, a.length) != 0 ||
            memcmp(a.header, b.header, a.header_length) != 0)
            return SW_OK;
        SW_TRY(find(&self->older, bearer, old_at + 1, &old_at, err));
        SW_TRY(find(&self->newer, bearer, new_at + 1, &new_at, err));
    }
    *same = old_at == new_at;
    return SW_OK;
}

static sw_status visit_record(const comparison *self, const side *own, uint64_t position,
                              sw_error *err)
{
    const bool is_new = own == &self->newer;
    sw_record record;
    SW_TRY(sw_db_cursor_read(own->walk, position, SW_READ_HEADER, &record, err));
    uint64_t first, other;
    SW_TRY(find(is_new ? &self->older : &self->newer, &record, 0, &other, err));
    if (!is_new && other != SW_NO_POSITION)
        return SW_OK;
    SW_TRY(find(own, &record, 0, &first, err));
    if (first != position)
        return SW_OK;
    sw_id_change change = is_new ? SW_ID_ADDED : SW_ID_REMOVED;
    if (other != SW_NO_POSITION) {
        bool same;
        SW_TRY(compare_bearers(self, &record, other, position, &same, err));
        if (same)
            return SW_OK;
        change = SW_ID_CHANGED;
    }
    return self->visit(self->context, change, record.header, record.id_length, err);
}

static sw_status compare(comparison *self, sw_error *err)
{
    side *const sides[] = {&self->newer, &self->older};
    for (size_t i = 0; i < SW_COUNT(sides); i++) {
        SW_TRY(sw_db_cursor_new(sides[i]->db, &sides[i]->walk, err));
        SW_TRY(sw_db_cursor_new(sides[i]->db, &sides[i]->lookup, err));
    }
    for (size_t i = 0; i < SW_COUNT(sides); i++)
        for (uint64_t position = 0; position < sw_db_describe(sides[i]->db)->sequences; position++)
            SW_TRY(visit_record(self, sides[i], position, err));
    return SW_OK;
}

sw_status sw_db_diff(const sw_db *older, const sw_db *newer, sw_diff_visitor visit, void *context,
                     sw_error *err)
{
    const sw_db_summary *a = sw_db_describe(older), *b = sw_db_describe(newer);
    if (memcmp(a->content_hash, b->content_hash, sizeof a->content_hash) == 0)
        return SW_OK;
    comparison self = {.older.db = older, .newer.db = newer, .visit = visit, .context = context};
    const sw_status status = compare(&self, err);
    sw_db_cursor_free(self.older.walk);
    sw_db_cursor_free(self.older.lookup);
    sw_db_cursor_free(self.newer.walk);
    sw_db_cursor_free(self.newer.lookup);
    return status;
}
