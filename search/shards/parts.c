/* A set of part files: whether they belong together, and their hits query by query. */
#include "search/shards/parts.h"

#include <inttypes.h>
#include <stdlib.h>

#include "search/shards/part_reader.h"

enum { ALL_READ_AHEAD = 32 << 20, LEAST_READ_AHEAD = 4 << 10, MOST_READ_AHEAD = 1 << 20 };

struct sw_parts {
    sw_part_reader *readers; /* by shard, once open */
    size_t count;
    uint64_t all_queries;  /* the fingerprint on which the parts end */
    uint64_t queries_read; /* and that of the queries merged so far */
    sw_buffer hits;
};

static sw_status check_origin(const sw_part_reader *reader, const sw_part_origin *wanted,
                              sw_error *err)
{
    const sw_part_origin *found = &reader->header.origin;
    const char *fault = NULL;
    if (found->content != wanted->content)
        fault = "from another database (was it refreshed since?)";
    else if (found->layout != wanted->layout)
        fault = "from a database with these records but another `batch_size`";
    else if (found->options != wanted->options || found->sequences != wanted->sequences)
        fault = "with other options (scoring or cut-offs)";
    if (!fault)
        return SW_OK;
    return sw_fail(err, SW_EINPUT,
                   "%s: this part was made %s; give the shards and the merge the same ones",
                   reader->path, fault);
}

static int by_shard(const void *left, const void *right)
{
    const uint32_t a = ((const sw_part_reader *)left)->header.shard;
    const uint32_t b = ((const sw_part_reader *)right)->header.shard;
    return (a > b) - (a < b);
}

static sw_status check_complete(sw_parts *parts, sw_error *err)
{
    qsort(parts->readers, parts->count, sizeof *parts->readers, by_shard);
    const sw_part_reader *first = parts->readers;
    const uint32_t shards = first->header.shards;
    for (const sw_part_reader *part = first + 1; part < first + parts->count; part++) {
        if (part->header.shards != shards)
            return sw_fail(err, SW_EINPUT,
                           "%s is one of %" PRIu32 " shards, but %s one of %" PRIu32
                           "; merge the parts of one split",
                           part->path, part->header.shards, first->path, shards);
        if (part->header.shard == part[-1].header.shard)
            return sw_fail(err, SW_EINPUT,
                           "part %" PRIu32 "/%" PRIu32 " is repeated, in %s and %s; give each once",
                           part->header.shard, shards, part[-1].path, part->path);
    }
    if (parts->count == shards)
        return SW_OK;
    size_t missing = 1;
    while (missing <= parts->count && first[missing - 1].header.shard == missing)
        missing++;
    return sw_fail(err, SW_EINPUT,
                   "part %zu/%" PRIu32 " is missing (%zu of %" PRIu32 " given); run `shard` "
                   "%zu/%" PRIu32 " and give all the parts to `merge`",
                   missing, shards, parts->count, shards, missing, shards);
}

static sw_status refuse_queries(const sw_part_reader *reader, const char *others, sw_error *err)
{
    return sw_fail(err, SW_EINPUT,
                   "%s: this part was made from other queries than %s; give the shards and the "
                   "merge the same ones",
                   reader->path, others);
}

/* Damage anywhere in a part must show before the merge prints anything. */
static sw_status read_through(sw_parts *parts, sw_part_reader *reader, sw_error *err)
{
    sw_part_entry entry;
    do {
        parts->hits.size = 0;
        SW_TRY(sw_part_reader_next(reader, &entry, &parts->hits, err));
    } while (entry.hits != SW_PART_END);
    if (reader == parts->readers)
        parts->all_queries = entry.queries;
    else if (entry.queries != parts->all_queries)
        return refuse_queries(reader, parts->readers->path, err);
    return SW_OK;
}

/* A file may have been replaced since it was read through. */
static sw_status start_over(sw_part_reader *reader, const sw_part_origin *origin, sw_error *err)
{
    const sw_part_header before = reader->header;
    SW_TRY(sw_part_reader_start(reader, err));
    if (reader->header.shard != before.shard || reader->header.shards != before.shards)
        return sw_fail(err, SW_EINPUT, "%s: the part file changed during the merge; merge again",
                       reader->path);
    return check_origin(reader, origin, err);
}

static sw_status open_readers(sw_parts *parts, const char *const *paths, size_t count,
                              const sw_part_origin *origin, sw_error *err)
{
    if (count == 0)
        return sw_fail(err, SW_EUSAGE, "`merge` needs the part files that `shard` wrote");
    parts->readers = calloc(count, sizeof *parts->readers);
    if (!parts->readers)
        return sw_out_of_memory(err);
    parts->count = count;
    const size_t share = SW_MIN(ALL_READ_AHEAD / count, MOST_READ_AHEAD);
    for (size_t i = 0; i < count; i++) {
        parts->readers[i].path = paths[i];
        parts->readers[i].read_ahead = SW_MAX(share, LEAST_READ_AHEAD);
        SW_TRY(sw_part_reader_start(&parts->readers[i], err));
        SW_TRY(check_origin(&parts->readers[i], origin, err));
    }
    SW_TRY(check_complete(parts, err));
    for (size_t i = 0; i < count; i++) {
        SW_TRY(read_through(parts, &parts->readers[i], err));
        SW_TRY(start_over(&parts->readers[i], origin, err));
    }
    return SW_OK;
}

sw_status sw_parts_open(const char *const *paths, size_t count, const sw_part_origin *origin,
                        sw_parts **out, sw_error *err)
{
    *out = NULL;
    sw_parts *parts = calloc(1, sizeof *parts);
    if (!parts)
        return sw_out_of_memory(err);
    const sw_status status = open_readers(parts, paths, count, origin, err);
    if (status == SW_OK)
        *out = parts;
    else
        sw_parts_close(parts);
    return status;
}

sw_status sw_parts_expect(const sw_parts *parts, uint64_t queries, sw_error *err)
{
    return queries == parts->all_queries ? SW_OK : refuse_queries(parts->readers, "these", err);
}

sw_status sw_parts_next(sw_parts *parts, const sw_record *query, const sw_scored **hits,
                        size_t *count, sw_error *err)
{
    parts->queries_read = sw_fingerprint_query(parts->queries_read, query);
    parts->hits.size = 0;
    for (size_t i = 0; i < parts->count; i++) {
        sw_part_entry entry;
        SW_TRY(sw_part_reader_next(&parts->readers[i], &entry, &parts->hits, err));
        if (entry.hits == SW_PART_END || entry.queries != parts->queries_read)
            return refuse_queries(&parts->readers[i], "these", err);
    }
    *hits = (const sw_scored *)parts->hits.data;
    *count = parts->hits.size / sizeof(sw_scored);
    return SW_OK;
}

sw_status sw_parts_finish(const sw_parts *parts, sw_error *err)
{
    return sw_parts_expect(parts, parts->queries_read, err);
}

void sw_parts_close(sw_parts *parts)
{
    if (!parts)
        return;
    for (size_t i = 0; i < parts->count; i++)
        sw_part_reader_free(&parts->readers[i]);
    free(parts->readers);
    sw_buffer_free(&parts->hits);
    free(parts);
}
