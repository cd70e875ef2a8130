#include "format/db_set.h"

#include <stdlib.h>

sw_status sw_corpus_add(sw_corpus *corpus, sw_db *db, sw_error *err)
{
    sw_corpus_member *members = reallocarray(corpus->members, corpus->count + 1, sizeof *members);
    if (!members) {
        sw_db_close(db);
        return sw_out_of_memory(err);
    }
    members[corpus->count++] = (sw_corpus_member){db, corpus->sequences};
    corpus->members = members;
    corpus->sequences += sw_db_describe(db)->sequences;
    corpus->residues += sw_db_describe(db)->residues;
    corpus->longest = SW_MAX(corpus->longest, sw_db_describe(db)->max_length);
    if (sw_db_taxonomy(db))
        corpus->taxonomy = sw_db_taxonomy(db);
    return corpus->cache ? SW_OK : sw_db_cache_new(&corpus->cache, err);
}

void sw_corpus_free(sw_corpus *corpus)
{
    for (size_t i = 0; i < corpus->count; i++)
        sw_db_close(corpus->members[i].db);
    sw_db_cache_free(corpus->cache);
    free(corpus->members);
    *corpus = (sw_corpus){0};
}

struct sw_corpus_cursor {
    const sw_corpus *corpus;
    sw_buffer space;
    sw_db_cursor *cursors[]; /* for each member, made when first needed */
};

sw_status sw_corpus_cursor_new(const sw_corpus *corpus, sw_corpus_cursor **out, sw_error *err)
{
    *out = calloc(1, sizeof **out + corpus->count * sizeof(sw_db_cursor *));
    if (!*out)
        return sw_out_of_memory(err);
    (*out)->corpus = corpus;
    return SW_OK;
}

/* Find the member that holds a position, and see that it has a cursor. */
static sw_status reach(sw_corpus_cursor *cursor, uint64_t position, size_t *member, sw_error *err)
{
    const sw_corpus_member *members = cursor->corpus->members;
    size_t i = 0;
    for (size_t end = cursor->corpus->count; end - i > 1;) {
        const size_t middle = i + (end - i) / 2;
        *(members[middle].first_position <= position ? &i : &end) = middle;
    }
    *member = i;
    if (!cursor->cursors[i]) {
        SW_TRY(sw_db_cursor_new(members[i].db, &cursor->cursors[i], err));
        sw_db_cursor_use_cache(cursor->cursors[i], cursor->corpus->cache);
    }
    return SW_OK;
}

sw_status sw_corpus_read(sw_corpus_cursor *cursor, uint64_t position, sw_record_parts parts,
                         sw_record *out, sw_error *err)
{
    size_t i;
    SW_TRY(reach(cursor, position, &i, err));
    position -= cursor->corpus->members[i].first_position;
    return sw_db_cursor_read(cursor->cursors[i], position, parts, out, err);
}

sw_status sw_corpus_taxa(sw_corpus_cursor *cursor, uint64_t position, const uint32_t **taxa,
                         size_t *count, const sw_taxonomy **taxonomy, sw_error *err)
{
    size_t i;
    SW_TRY(reach(cursor, position, &i, err));
    const sw_corpus_member *member = &cursor->corpus->members[i];
    *taxonomy = sw_db_taxonomy(member->db) ? sw_db_taxonomy(member->db) : cursor->corpus->taxonomy;
    return sw_db_cursor_taxa(cursor->cursors[i], position - member->first_position, taxa, count,
                             err);
}

sw_status sw_corpus_read_range(sw_corpus_cursor *cursor, uint64_t position, uint32_t start,
                               uint32_t count, const uint8_t **out, sw_error *err)
{
    size_t i;
    sw_record record;
    SW_TRY(reach(cursor, position, &i, err));
    position -= cursor->corpus->members[i].first_position;
    SW_TRY(sw_db_cursor_read_range(cursor->cursors[i], position, start, count, &record, err));
    *out = record.residues;
    return record.length == count
               ? SW_OK
               : sw_fail(err, SW_EINPUT,
                         "a subject is shorter than its batch or a part file says; check the "
                         "database with `verify`");
}

sw_status sw_corpus_length(sw_corpus_cursor *cursor, uint64_t position, uint32_t *length,
                           sw_error *err)
{
    size_t i;
    SW_TRY(reach(cursor, position, &i, err));
    position -= cursor->corpus->members[i].first_position;
    return sw_db_cursor_length(cursor->cursors[i], position, length, err);
}

sw_buffer *sw_corpus_cursor_space(sw_corpus_cursor *cursor)
{
    return &cursor->space;
}

void sw_corpus_cursor_free(sw_corpus_cursor *cursor)
{
    if (!cursor)
        return;
    for (size_t i = 0; i < cursor->corpus->count; i++)
        sw_db_cursor_free(cursor->cursors[i]);
    sw_buffer_free(&cursor->space);
    free(cursor);
}
