#include "search/query.h"

#include <stdlib.h>
#include <string.h>

#include "search/scoring/composition.h"

enum { LARGE_FAMILY = 10000, BOOKKEEPING = 256 };

/* Only for sizing groups: a list that turns out longer still grows as it must. */
static uint64_t expected_hits(const sw_query_setup *setup)
{
    const sw_hit_rules *rules = &setup->rules;
    double most = (double)setup->subject_count;
    if (rules->max_hits > 0)
        most = SW_MIN(most, (double)rules->max_hits);
    if (rules->statistics)
        most = SW_MIN(most, LARGE_FAMILY + 10 * rules->max_evalue);
    return (uint64_t)most;
}

static sw_status prepare(const sw_query_setup *setup, sw_query *query, sw_error *err)
{
    const sw_record *record = &query->record;
    query->plain = sw_scoring_profile(setup->scoring, record->residues, record->length);
    query->profile = query->plain;
    if ((int64_t)query->profile.highest * record->length > SW_MAX_SCORE)
        return sw_fail(err, SW_EINPUT,
                       "%u residues at up to %d each could score over the limit of %d; use smaller "
                       "scores in `match` or `matrix`, or split the query",
                       record->length, query->profile.highest, SW_MAX_SCORE);
    if (setup->correct_composition)
        SW_TRY(sw_correct_composition(&query->plain, &query->corrected, &query->profile, err));
    query->footprint = sizeof *query + BOOKKEEPING + record->header_length + record->length +
                       query->corrected.capacity + expected_hits(setup) * sizeof(sw_scored);
    return sw_hits_new(&setup->rules, record->length, &query->hits, err);
}

sw_status sw_query_new(const sw_query_setup *setup, const sw_record *record, sw_query **out,
                       sw_error *err)
{
    *out = NULL;
    sw_query *query = calloc(1, sizeof *query + record->length + record->header_length);
    if (!query)
        return sw_out_of_memory(err);
    query->record = *record;
    query->record.residues = memcpy(query->text, record->residues, record->length);
    query->record.header =
        memcpy(query->text + record->length, record->header, record->header_length);
    const sw_status status = prepare(setup, query, err);
    if (status == SW_OK)
        *out = query;
    else
        sw_query_free(query);
    return status;
}

void sw_query_free(sw_query *query)
{
    if (!query)
        return;
    sw_hits_free(query->hits);
    sw_buffer_free(&query->corrected);
    free(query);
}

void sw_query_list_push(sw_query_list *list, sw_query *query)
{
    query->next = NULL;
    *(list->first ? &list->last->next : &list->first) = query;
    list->last = query;
    list->count++;
    list->residues += query->record.length;
    list->footprint += query->footprint;
}

sw_query *sw_query_list_pop(sw_query_list *list)
{
    sw_query *query = list->first;
    if (query) {
        list->first = query->next;
        list->count--;
        list->residues -= query->record.length;
        list->footprint -= query->footprint;
    }
    return query;
}

void sw_query_list_free(sw_query_list *list)
{
    while (list->first)
        sw_query_free(sw_query_list_pop(list));
}
