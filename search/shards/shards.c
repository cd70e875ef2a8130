#include "search/shards/shards.h"

#define FOLD(so_far, value) sw_fingerprint((so_far), &(value), sizeof(value))

/* The output format is left out: a part holds no text, so one set of parts serves every format. */
static uint64_t fingerprint_options(const sw_search_request *request)
{
    const sw_scoring *scoring = request->setup.scoring;
    const sw_hit_rules *rules = &request->setup.rules;
    const uint64_t numbers[] = {
        scoring->gap_open,  scoring->gap_extend, request->setup.correct_composition,
        rules->min_score,   rules->max_hits,     rules->keep_ties,
        rules->input_order,
    };
    const double reals[] = {
        rules->statistics ? rules->max_evalue : -1,
        request->statistics ? request->statistics->database_size : -1,
    };
    return FOLD(FOLD(FOLD(0, scoring->matrix), numbers), reals);
}

static sw_part_origin origin_of(const sw_search_request *request)
{
    sw_part_origin origin = {.options = fingerprint_options(request)};
    for (size_t i = 0; i < request->corpus->count; i++)
        sw_part_origin_add(&origin, sw_db_describe(request->corpus->members[i].db));
    return origin;
}

static sw_status flush(sw_shard *shard, const sw_sink *sink, sw_error *err)
{
    SW_TRY(sink->write(sink->context, shard->bytes.data, shard->bytes.size, err));
    shard->bytes.size = 0;
    return SW_OK;
}

sw_status sw_shard_begin(sw_shard *shard, const sw_search_request *request, sw_error *err)
{
    const sw_part_origin origin = origin_of(request);
    return sw_part_begin(&shard->writer, &origin, request->shard, request->shards, &shard->bytes,
                         err);
}

sw_status sw_shard_add(sw_shard *shard, const sw_query_list *queries, const sw_sink *sink,
                       sw_error *err)
{
    for (const sw_query *query = queries->first; query; query = query->next)
        SW_TRY(sw_part_add(&shard->writer, &query->record, query->found, query->found_count,
                           &shard->bytes, err));
    return flush(shard, sink, err);
}

sw_status sw_shard_finish(sw_shard *shard, const sw_sink *sink, sw_error *err)
{
    SW_TRY(sw_part_finish(&shard->writer, &shard->bytes, err));
    return flush(shard, sink, err);
}

static sw_status fingerprint_queries(sw_fasta *fasta, uint64_t *fingerprint, sw_error *err)
{
    for (*fingerprint = 0;;) {
        const sw_record *record;
        SW_TRY(sw_fasta_next(fasta, &record, err));
        if (!record)
            return SW_OK;
        *fingerprint = sw_fingerprint_query(*fingerprint, record);
    }
}

/* Each query is checked again when its turn comes, but by then there is output. */
static sw_status check_queries(const sw_search_request *request, const sw_parts *parts,
                               sw_error *err)
{
    sw_fasta_options silent = request->reading;
    silent.observer = NULL;
    sw_fasta *fasta;
    SW_TRY(sw_fasta_open(request->queries, &silent, &fasta, err));
    uint64_t fingerprint;
    const sw_status status = fingerprint_queries(fasta, &fingerprint, err);
    sw_fasta_close(fasta);
    return status == SW_OK ? sw_parts_expect(parts, fingerprint, err) : status;
}

sw_status sw_merge_open(const sw_search_request *request, sw_parts **out, sw_error *err)
{
    const sw_part_origin origin = origin_of(request);
    SW_TRY(sw_parts_open(request->parts, request->part_count, &origin, out, err));
    return sw_is_plain_file(request->queries) ? check_queries(request, *out, err) : SW_OK;
}

sw_status sw_merge_fill(sw_parts *parts, const sw_query_list *queries, sw_error *err)
{
    for (const sw_query *query = queries->first; query; query = query->next) {
        const sw_scored *hits;
        size_t count;
        SW_TRY(sw_parts_next(parts, &query->record, &hits, &count, err));
        SW_TRY(sw_hits_add(query->hits, hits, count, err));
    }
    return SW_OK;
}
