#include "search/query/query.h"

#include <stdlib.h>
#include <string.h>

#include "search/iterate/iteration.h"

enum { BOOKKEEPING = 256 };

sw_status sw_query_new(const sw_settings *settings, const sw_record *record, sw_query **out,
                       sw_error *err)
{
    *out = NULL;
    sw_query *query = calloc(1, sizeof *query + record->length + record->header_length);
    if (!query)
        return sw_out_of_memory(err);
    query->record = *record;
    query->settings = settings;
    query->record.residues = query->text;
    if (record->length > 0)
        memcpy(query->text, record->residues, record->length);
    query->record.header =
        memcpy(query->text + record->length, record->header, record->header_length);
    query->footprint = sizeof *query + BOOKKEEPING + record->header_length + record->length;
    const sw_status status = sw_jobs_make(settings, query, err);
    if (status == SW_OK)
        *out = query;
    else
        sw_query_free(query);
    return status;
}

void sw_query_drop_jobs(sw_query *query)
{
    for (size_t i = 0; i < query->job_count; i++) {
        sw_hit_list_free(query->jobs[i].hits);
        sw_ends_free(query->jobs[i].ends);
        sw_buffer_free(&query->jobs[i].storage);
    }
    query->job_count = query->rows = 0;
}

sw_record sw_query_identity(const sw_query *query)
{
    sw_record record = query->record;
    if (query->job_count > 0 && query->course && query->course->pssm) {
        record.residues = (const uint8_t *)query->course->pssm->table;
        record.length *= (uint32_t)sizeof(sw_score_row);
    }
    return record;
}

void sw_query_free(sw_query *query)
{
    if (!query)
        return;
    sw_query_drop_jobs(query);
    sw_iteration_free(query->course);
    free(query->qualities);
    free(query->jobs);
    free(query->frames);
    sw_buffer_free(&query->pairs);
    sw_hit_list_free(query->subjects);
    free(query);
}

void sw_query_list_push(sw_query_list *list, sw_query *query)
{
    query->next = NULL;
    *(list->first ? &list->last->next : &list->first) = query;
    list->last = query;
    list->count++;
    list->rows += query->rows;
    list->footprint += query->footprint;
}

sw_query *sw_query_list_pop(sw_query_list *list)
{
    sw_query *query = list->first;
    if (query) {
        list->first = query->next;
        list->count--;
        list->rows -= query->rows;
        list->footprint -= query->footprint;
    }
    return query;
}

void sw_query_list_move(sw_query_list *to, sw_query_list *from)
{
    while (from->first)
        sw_query_list_push(to, sw_query_list_pop(from));
}

void sw_query_list_free(sw_query_list *list)
{
    while (list->first)
        sw_query_free(sw_query_list_pop(list));
}
