/* Joins databases, and reads records by their position in the concatenation. */
#include <stdlib.h>

#include "format/db.h"

sw_status sw_db_set_add(sw_db_set *set, sw_db *db, sw_error *err)
{
    sw_db_set_member *members = reallocarray(set->members, set->count + 1, sizeof *members);
    if (!members) {
        sw_db_close(db);
        return sw_out_of_memory(err);
    }
    members[set->count++] = (sw_db_set_member){db, set->sequences};
    set->members = members;
    set->sequences += sw_db_describe(db)->sequences;
    set->residues += sw_db_describe(db)->residues;
    set->longest = SW_MAX(set->longest, sw_db_describe(db)->max_length);
    if (sw_db_taxonomy(db))
        set->taxonomy = sw_db_taxonomy(db);
    return set->cache ? SW_OK : sw_db_cache_new(&set->cache, err);
}

void sw_db_set_free(sw_db_set *set)
{
    for (size_t i = 0; i < set->count; i++)
        sw_db_close(set->members[i].db);
    sw_db_cache_free(set->cache);
    free(set->members);
    *set = (sw_db_set){0};
}

struct sw_db_set_cursor {
    const sw_db_set *set;
    sw_buffer space;
    sw_db_cursor *cursors[]; /* for each member, made when first needed */
};

sw_status sw_db_set_cursor_new(const sw_db_set *set, sw_db_set_cursor **out, sw_error *err)
{
    *out = calloc(1, sizeof **out + set->count * sizeof(sw_db_cursor *));
    if (!*out)
        return sw_out_of_memory(err);
    (*out)->set = set;
    return SW_OK;
}

/* Find the member that holds *position, see that it has a cursor, and count from its start. */
static sw_status enter_member(sw_db_set_cursor *cursor, uint64_t *position, size_t *member,
                              sw_error *err)
{
    const sw_db_set_member *members = cursor->set->members;
    size_t i = 0;
    for (size_t end = cursor->set->count; end - i > 1;) {
        const size_t middle = i + (end - i) / 2;
        *(members[middle].first_position <= *position ? &i : &end) = middle;
    }
    *member = i;
    *position -= members[i].first_position;
    if (!cursor->cursors[i]) {
        SW_TRY(sw_db_cursor_new(members[i].db, &cursor->cursors[i], err));
        sw_db_cursor_use_cache(cursor->cursors[i], cursor->set->cache);
    }
    return SW_OK;
}

sw_status sw_db_set_read(sw_db_set_cursor *cursor, uint64_t position, sw_record_parts parts,
                         sw_record *out, sw_error *err)
{
    size_t i;
    SW_TRY(enter_member(cursor, &position, &i, err));
    return sw_db_cursor_read(cursor->cursors[i], position, parts, out, err);
}

sw_status sw_db_set_taxa(sw_db_set_cursor *cursor, uint64_t position, const uint32_t **taxa,
                         size_t *count, const sw_taxonomy **taxonomy, sw_error *err)
{
    size_t i;
    SW_TRY(enter_member(cursor, &position, &i, err));
    const sw_db_set_member *member = &cursor->set->members[i];
    *taxonomy = sw_db_taxonomy(member->db) ? sw_db_taxonomy(member->db) : cursor->set->taxonomy;
    return sw_db_cursor_taxa(cursor->cursors[i], position, taxa, count, err);
}

sw_status sw_db_set_read_range(sw_db_set_cursor *cursor, uint64_t position, uint32_t start,
                               uint32_t count, const uint8_t **out, sw_error *err)
{
    size_t i;
    sw_record record;
    SW_TRY(enter_member(cursor, &position, &i, err));
    SW_TRY(sw_db_cursor_read_range(cursor->cursors[i], position, start, count, &record, err));
    *out = record.residues;
    return record.length == count
               ? SW_OK
               : sw_fail(err, SW_EINPUT,
                         "a subject is shorter than its batch or a part file says; check the "
                         "database with `verify`");
}

sw_status sw_db_set_length(sw_db_set_cursor *cursor, uint64_t position, uint32_t *length,
                           sw_error *err)
{
    size_t i;
    SW_TRY(enter_member(cursor, &position, &i, err));
    return sw_db_cursor_length(cursor->cursors[i], position, length, err);
}

sw_buffer *sw_db_set_cursor_space(sw_db_set_cursor *cursor)
{
    return &cursor->space;
}

void sw_db_set_cursor_free(sw_db_set_cursor *cursor)
{
    if (!cursor)
        return;
    for (size_t i = 0; i < cursor->set->count; i++)
        sw_db_cursor_free(cursor->cursors[i]);
    sw_buffer_free(&cursor->space);
    free(cursor);
}
