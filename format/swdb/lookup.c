/* Finds records by id or accession. The indexes only give candidates; their headers decide. */
#include <stdlib.h>

#include "format/swdb/name_set.h"
#include "format/swdb/reader.h"

/* A list this long, with a name for every so many records, is faster held against all headers. */
enum { LONG_LIST = 1000, RECORDS_PER_NAME = 32 };

typedef struct {
    uint64_t group; /* twice the key, plus 1 if it is exact */
    uint64_t db, position;
} match;

typedef SW_ARRAY(match) match_array;

typedef struct {
    sw_name_set set;
    match_array matches;
    swdb_words candidates; /* positions */
    sw_db_cursor *cursor;
    match current;
    swdb_pairs index;
} lookup;

static sw_status note_match(void *context, size_t key, bool exact, sw_error *err)
{
    lookup *self = context;
    self->current.group = 2 * (uint64_t)key + exact;
    return sw_array_push(&self->matches, err, self->current);
}

static sw_status try_record(lookup *self, uint64_t position, sw_error *err)
{
    sw_record record;
    SW_TRY(sw_db_cursor_read(self->cursor, position, SW_READ_HEADER, &record, err));
    self->current.position = position;
    return sw_name_set_match(&self->set, &record, note_match, self, err);
}

static sw_status add_candidates(lookup *self, const sw_db *db, swdb_section_kind kind, bool loosely,
                                sw_error *err)
{
    swdb_pairs_start(&self->index, db, kind);
    for (size_t i = 0; i < self->set.key_count; i++) {
        const sw_name_key *key = &self->set.keys[i];
        if (loosely ? !key->is_wanted_loosely : !key->is_listed)
            continue;
        const uint64_t hash = loosely ? key->hash : swdb_hash(key->text, key->length);
        const swdb_pair *pair;
        SW_TRY(swdb_pairs_seek(&self->index, (swdb_pair){hash, 0}, &pair, err));
        while (pair && pair->key == hash) {
            SW_TRY(sw_array_push(&self->candidates, err, pair->value));
            SW_TRY(swdb_pairs_next(&self->index, &pair, err));
        }
    }
    return SW_OK;
}

/* The accession index lacks the keys that the id index has. */
static sw_status try_candidates(lookup *self, const sw_db *db, sw_error *err)
{
    self->candidates.count = 0;
    SW_TRY(add_candidates(self, db, SWDB_IDS, false, err));
    if (db->sections[SWDB_ACCESSIONS]) {
        SW_TRY(add_candidates(self, db, SWDB_IDS, true, err));
        SW_TRY(add_candidates(self, db, SWDB_ACCESSIONS, true, err));
    }
    swdb_sort_words(&self->candidates);
    for (size_t i = 0; i < self->candidates.count; i++)
        SW_TRY(try_record(self, self->candidates.items[i], err));
    return SW_OK;
}

/* A second pass is for what the id index alone could not find. */
static sw_status search_db(lookup *self, const sw_db *db, bool again, sw_error *err)
{
    const uint64_t sequences = db->header.sequences;
    const bool long_list = self->set.key_count >= SW_MAX(LONG_LIST, sequences / RECORDS_PER_NAME);
    if (again && (long_list || db->sections[SWDB_ACCESSIONS]))
        return SW_OK;
    sw_db_cursor_free(self->cursor);
    SW_TRY(sw_db_cursor_new(db, &self->cursor, err));
    if (!again && !long_list)
        return try_candidates(self, db, err);
    for (uint64_t position = 0; position < sequences; position++)
        SW_TRY(try_record(self, position, err));
    return SW_OK;
}

static int compare_matches(const void *left, const void *right)
{
    const match *a = left, *b = right;
    if (a->group != b->group)
        return SW_COMPARE(a->group, b->group);
    if (a->db != b->db)
        return SW_COMPARE(a->db, b->db);
    return SW_COMPARE(a->position, b->position);
}

static sw_status find_matches(lookup *self, const sw_db *const *dbs, size_t db_count, sw_error *err)
{
    for (self->current.db = 0; self->current.db < db_count; self->current.db++)
        SW_TRY(search_db(self, dbs[self->current.db], false, err));
    if (sw_name_set_settle(&self->set))
        for (self->current.db = 0; self->current.db < db_count; self->current.db++)
            SW_TRY(search_db(self, dbs[self->current.db], true, err));
    SW_TRY(sw_array_push(&self->matches, err, (match){.group = UINT64_MAX})); /* marks the end */
    sw_array_sort_unique(&self->matches, compare_matches);
    return SW_OK;
}

static sw_status visit_name(const lookup *self, size_t name, sw_match_visitor visit, void *context,
                            sw_error *err)
{
    const sw_name_keys keys = self->set.names[name];
    const uint64_t group =
        self->set.keys[keys.exact].found_exactly ? 2 * keys.exact + 1 : 2 * keys.loose;
    const match *first = self->matches.items;
    for (size_t left = self->matches.count; left > 1; left -= left / 2)
        if (first[left / 2 - 1].group < group)
            first += left / 2;
    if (first->group != group)
        return visit(context, name, 0, SW_NO_POSITION, err);
    for (const match *each = first; each->group == group; each++)
        SW_TRY(visit(context, name, (size_t)each->db, each->position, err));
    return SW_OK;
}

sw_status sw_db_lookup(const sw_db *const *dbs, size_t db_count, const sw_id *names, size_t count,
                       sw_match_visitor visit, void *context, sw_error *err)
{
    lookup self = {0};
    sw_status status = sw_name_set_fill(&self.set, names, count, err);
    if (status == SW_OK)
        status = find_matches(&self, dbs, db_count, err);
    for (size_t name = 0; status == SW_OK && name < count; name++)
        status = visit_name(&self, name, visit, context, err);
    sw_db_cursor_free(self.cursor);
    sw_name_set_free(&self.set);
    sw_array_free(&self.matches);
    sw_array_free(&self.candidates);
    return status;
}

typedef struct {
    sw_id_list *list;
    match_array listed; /* the records that its ids name */
} list_check;

static sw_status take_literal(void *list, size_t name, size_t db, uint64_t position, sw_error *err)
{
    (void)db, (void)err;
    if (position != SW_NO_POSITION)
        sw_id_list_take_literal(list, name);
    return SW_OK;
}

static sw_status note_listed(void *listed, size_t name, size_t db, uint64_t position, sw_error *err)
{
    (void)name;
    return sw_array_push((match_array *)listed, err, (match){0, db, position});
}

static sw_status check_other(void *context, size_t name, size_t db, uint64_t position,
                             sw_error *err)
{
    const list_check *self = context;
    const size_t count = self->listed.count;
    if (position == SW_NO_POSITION ||
        (count > 0 && bsearch(&(match){0, db, position}, self->listed.items, count, sizeof(match),
                              compare_matches)))
        return SW_OK;
    return sw_id_list_refuse(self->list, name, err);
}

sw_status sw_db_read_id_list(const sw_db *const *dbs, size_t db_count, const char *path,
                             sw_id_list *list, sw_error *err)
{
    SW_TRY(sw_id_list_read(path, list, err));
    const sw_id_words *literals = &list->literals, *others = &list->others;
    if (literals->count > 0)
        SW_TRY(
            sw_db_lookup(dbs, db_count, literals->ids, literals->count, take_literal, list, err));
    sw_id_list_settle(list);
    if (others->count == 0)
        return SW_OK;
    list_check self = {.list = list};
    sw_status status =
        sw_db_lookup(dbs, db_count, list->ids, list->count, note_listed, &self.listed, err);
    sw_array_sort_unique(&self.listed, compare_matches);
    if (status == SW_OK)
        status = sw_db_lookup(dbs, db_count, others->ids, others->count, check_other, &self, err);
    sw_array_free(&self.listed);
    return status;
}
