#include "search/corpus.h"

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
    return SW_OK;
}

void sw_corpus_free(sw_corpus *corpus)
{
    for (size_t i = 0; i < corpus->count; i++)
        sw_db_close(corpus->members[i].db);
    free(corpus->members);
    *corpus = (sw_corpus){0};
}

/* A total order, so that every shard works out the same split. */
static int longest_first(const void *left, const void *right)
{
    const sw_subject_batch *a = left, *b = right;
    if (a->info->longest != b->info->longest)
        return a->info->longest > b->info->longest ? -1 : 1;
    if (a->first_position != b->first_position)
        return a->first_position < b->first_position ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

static void list_batches(const sw_corpus *corpus, sw_subject_batch *batches, size_t count)
{
    sw_subject_batch *next = batches;
    for (size_t i = 0; i < corpus->count; i++) {
        const sw_corpus_member *member = &corpus->members[i];
        const sw_db_summary *summary = sw_db_describe(member->db);
        for (size_t index = 0; index < summary->batch_count; index++)
            *next++ = (sw_subject_batch){member->db, index, &summary->batches[index],
                                         member->first_position};
    }
    qsort(batches, count, sizeof *batches, longest_first);
}

/* Deal each batch to the shard that has the fewest residues so far, and keep those of `shard`. */
static sw_status deal(sw_subject_batch *batches, size_t count, uint32_t shard, uint32_t shards,
                      sw_subjects *out, sw_error *err)
{
    const size_t hands = SW_MIN(shards, count);
    uint64_t *loads = calloc(hands, sizeof *loads);
    if (!loads)
        return sw_out_of_memory(err);
    for (size_t i = 0; i < count; i++) {
        size_t lightest = 0;
        for (size_t hand = 1; hand < hands; hand++)
            if (loads[hand] < loads[lightest])
                lightest = hand;
        const sw_batch_info *info = batches[i].info;
        loads[lightest] += info->residues;
        if (lightest + 1 == shard) {
            batches[out->batch_count++] = batches[i];
            out->sequences += info->count;
            out->residues += info->residues;
        }
    }
    free(loads);
    return SW_OK;
}

sw_status sw_corpus_subjects(const sw_corpus *corpus, uint32_t shard, uint32_t shards,
                             sw_subjects *out, sw_error *err)
{
    *out = (sw_subjects){0};
    size_t count = 0;
    for (size_t i = 0; i < corpus->count; i++)
        count += sw_db_describe(corpus->members[i].db)->batch_count;
    if (count == 0)
        return SW_OK;
    sw_subject_batch *batches = calloc(count, sizeof *batches);
    if (!batches)
        return sw_out_of_memory(err);
    out->batches = batches;
    list_batches(corpus, batches, count);
    const sw_status status = deal(batches, count, shard, shards, out, err);
    if (status != SW_OK)
        sw_subjects_free(out);
    return status;
}

void sw_subjects_free(sw_subjects *subjects)
{
    free((void *)subjects->batches);
    *subjects = (sw_subjects){0};
}

struct sw_corpus_cursor {
    const sw_corpus *corpus;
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

sw_status sw_corpus_read(sw_corpus_cursor *cursor, uint64_t position, sw_record_parts parts,
                         sw_record *out, sw_error *err)
{
    const sw_corpus_member *members = cursor->corpus->members;
    size_t i = cursor->corpus->count - 1;
    while (members[i].first_position > position)
        i--;
    if (!cursor->cursors[i])
        SW_TRY(sw_db_cursor_new(members[i].db, &cursor->cursors[i], err));
    return sw_db_cursor_read(cursor->cursors[i], position - members[i].first_position, parts, out,
                             err);
}

void sw_corpus_cursor_free(sw_corpus_cursor *cursor)
{
    for (size_t i = 0; cursor && i < cursor->corpus->count; i++)
        sw_db_cursor_free(cursor->cursors[i]);
    free(cursor);
}
