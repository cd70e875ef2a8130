#include "search/shards/parts.h"

#include <inttypes.h>
#include <string.h>

static const char MAGIC[] = "\x89SWPART\n";

_Static_assert(sizeof(sw_scored) == 16, "a change needs a new SW_CONTAINER_VERSION");

enum { ALL_READ_AHEAD = 32 << 20, LEAST_READ_AHEAD = 4 << 10, MOST_READ_AHEAD = 1 << 20 };

struct sw_parts {
    sw_container_reader *readers; /* by shard, once open */
    size_t count;
    size_t with_lca;       /* how many of them */
    uint64_t all_queries;  /* the fingerprint on which the parts end */
    uint64_t queries_read; /* and that of the queries merged so far */
    SW_ARRAY(sw_scored) hits;
};

sw_origin sw_origin_with_lca(sw_origin origin)
{
    origin.options = ~origin.options;
    return origin;
}

sw_status sw_part_begin(sw_container_writer *writer, const sw_origin *origin, uint32_t shard,
                        uint32_t shards, sw_error *err)
{
    return sw_container_begin(writer, MAGIC, shard, shards, origin, err);
}

sw_status sw_part_add(sw_container_writer *writer, const sw_record *query, const sw_scored *hits,
                      size_t count, sw_error *err)
{
    return sw_container_add(writer, query, &(sw_entry_field){hits, count * sizeof *hits}, 1, err);
}

/* ---- One part ---- */

static sw_status refuse(const sw_container_reader *reader, const char *fault, sw_error *err)
{
    return sw_fail(err, SW_EINPUT, "%s: the part file is %s; run its shard again", reader->path,
                   fault);
}

static sw_status refuse_container(const sw_container_reader *reader, sw_container_fault fault,
                                  sw_error *err)
{
    if (fault == SW_OTHER_KIND)
        return sw_fail(err, SW_EINPUT, "%s: not a part file; `merge` takes what `shard` wrote",
                       reader->path);
    if (fault == SW_OTHER_VERSION)
        return sw_fail(err, SW_EINPUT,
                       "%s: the part file is of version %" PRIu64 ", not %d, or is damaged; run "
                       "the shards and the merge with the same sw-search",
                       reader->path, reader->header.version, SW_CONTAINER_VERSION);
    return refuse(reader,
                  fault == SW_CUT_SHORT  ? "cut short"
                  : fault == SW_TOO_LONG ? "followed by other bytes"
                                         : "damaged (a checksum is wrong)",
                  err);
}

static sw_status read_header(sw_container_reader *reader, sw_error *err)
{
    SW_TRY(sw_container_start(reader, err));
    if (reader->header.number == 0 || reader->header.number > reader->header.count)
        return refuse(reader, "damaged (its shard number is impossible)", err);
    return SW_OK;
}

/* Append those of the next entry. */
static sw_status read_hits(sw_parts *parts, sw_container_reader *reader, sw_entry_head *entry,
                           sw_error *err)
{
    const uint8_t *bytes;
    SW_TRY(sw_container_next(reader, entry, &bytes, err));
    const size_t count = entry->size == SW_LAST_ENTRY ? 0 : entry->size / sizeof(sw_scored);
    SW_TRY(sw_array_reserve(&parts->hits, count, err));
    const sw_scored *hits =
        memcpy(parts->hits.items + parts->hits.count, bytes, count * sizeof *hits);
    parts->hits.count += count;
    for (const sw_scored *hit = hits; hit < hits + count; hit++)
        if (hit->position >= reader->header.origin.positions || hit->length == 0 || hit->score < 0)
            return refuse(reader, "damaged (a hit is impossible)", err);
    return SW_OK;
}

/* ---- All parts of a search ---- */

static sw_status check_origin(const sw_container_reader *reader, const sw_origin *wanted,
                              sw_error *err)
{
    const sw_origin *found = &reader->header.origin;
    const char *fault = NULL;
    if (found->content != wanted->content)
        fault = "from another database (was it refreshed since?)";
    else if (found->layout != wanted->layout)
        fault = "from a database with these records but another `batch_size`";
    else if ((found->options != wanted->options &&
              found->options != sw_origin_with_lca(*wanted).options) ||
             found->positions != wanted->positions)
        fault = "with other options (scoring or cut-offs)";
    if (!fault)
        return SW_OK;
    return sw_fail(err, SW_EINPUT,
                   "%s: this part was made %s; give the shards and the merge the same ones",
                   reader->path, fault);
}

static int by_shard(const void *left, const void *right)
{
    const uint32_t a = ((const sw_container_reader *)left)->header.number;
    const uint32_t b = ((const sw_container_reader *)right)->header.number;
    return SW_COMPARE(a, b);
}

static sw_status check_complete(sw_parts *parts, sw_error *err)
{
    qsort(parts->readers, parts->count, sizeof *parts->readers, by_shard);
    const sw_container_reader *first = parts->readers;
    const uint32_t shards = first->header.count;
    for (const sw_container_reader *part = first + 1; part < first + parts->count; part++) {
        if (part->header.count != shards)
            return sw_fail(err, SW_EINPUT,
                           "%s is one of %" PRIu32 " shards, but %s one of %" PRIu32
                           "; merge the parts of one split",
                           part->path, part->header.count, first->path, shards);
        if (part->header.number == part[-1].header.number)
            return sw_fail(err, SW_EINPUT,
                           "part %" PRIu32 "/%" PRIu32 " is repeated, in %s and %s; give each once",
                           part->header.number, shards, part[-1].path, part->path);
    }
    if (parts->count == shards)
        return SW_OK;
    size_t missing = 1;
    while (missing <= parts->count && first[missing - 1].header.number == missing)
        missing++;
    return sw_fail(err, SW_EINPUT,
                   "part %zu/%" PRIu32 " is missing (%zu of %" PRIu32 " given); run `shard` "
                   "%zu/%" PRIu32 " and give all the parts to `merge`",
                   missing, shards, parts->count, shards, missing, shards);
}

static sw_status refuse_queries(const sw_container_reader *reader, const char *others,
                                sw_error *err)
{
    return sw_fail(err, SW_EINPUT,
                   "%s: this part was made from other queries than %s; give the shards and the "
                   "merge the same ones",
                   reader->path, others);
}

/* Damage anywhere in a part must show before the merge prints anything. */
static sw_status read_through(sw_parts *parts, sw_container_reader *reader, sw_error *err)
{
    sw_entry_head entry;
    do {
        parts->hits.count = 0;
        SW_TRY(read_hits(parts, reader, &entry, err));
    } while (entry.size != SW_LAST_ENTRY);
    if (reader == parts->readers)
        parts->all_queries = entry.queries;
    else if (entry.queries != parts->all_queries)
        return refuse_queries(reader, parts->readers->path, err);
    return SW_OK;
}

/* A file may have been replaced since it was read through. */
static sw_status start_over(sw_container_reader *reader, const sw_origin *origin, sw_error *err)
{
    const sw_container_header before = reader->header;
    SW_TRY(read_header(reader, err));
    if (reader->header.number != before.number || reader->header.count != before.count)
        return sw_fail(err, SW_EINPUT, "%s: the part file changed during the merge; merge again",
                       reader->path);
    return check_origin(reader, origin, err);
}

static sw_status open_readers(sw_parts *parts, const char *const *paths, size_t count,
                              const sw_origin *origin, sw_error *err)
{
    if (count == 0)
        return sw_fail(err, SW_EUSAGE, "`merge` needs the part files that `shard` wrote");
    parts->readers = calloc(count, sizeof *parts->readers);
    if (!parts->readers)
        return sw_out_of_memory(err);
    parts->count = count;
    const size_t share = SW_MIN(ALL_READ_AHEAD / count, MOST_READ_AHEAD);
    for (size_t i = 0; i < count; i++) {
        parts->readers[i] = (sw_container_reader){paths[i], MAGIC, SW_MAX(share, LEAST_READ_AHEAD),
                                                  .refuse = refuse_container};
        SW_TRY(read_header(&parts->readers[i], err));
        SW_TRY(check_origin(&parts->readers[i], origin, err));
    }
    SW_TRY(check_complete(parts, err));
    for (size_t i = 0; i < count; i++) {
        SW_TRY(read_through(parts, &parts->readers[i], err));
        SW_TRY(start_over(&parts->readers[i], origin, err));
        parts->with_lca += parts->readers[i].header.origin.options != origin->options;
    }
    return SW_OK;
}

sw_status sw_parts_open(const char *const *paths, size_t count, const sw_origin *origin,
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

bool sw_parts_all_have_lca(const sw_parts *parts)
{
    return parts->with_lca == parts->count;
}

sw_status sw_parts_expect(const sw_parts *parts, uint64_t queries, sw_error *err)
{
    return queries == parts->all_queries ? SW_OK : refuse_queries(parts->readers, "these", err);
}

sw_status sw_parts_next(sw_parts *parts, const sw_record *query, const sw_scored **hits,
                        size_t *count, sw_error *err)
{
    parts->queries_read = sw_fingerprint_query(parts->queries_read, query);
    parts->hits.count = 0;
    for (size_t i = 0; i < parts->count; i++) {
        sw_entry_head entry;
        SW_TRY(read_hits(parts, &parts->readers[i], &entry, err));
        if (entry.size == SW_LAST_ENTRY || entry.queries != parts->queries_read)
            return refuse_queries(&parts->readers[i], "these", err);
    }
    *hits = parts->hits.items;
    *count = parts->hits.count;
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
        sw_container_reader_free(&parts->readers[i]);
    free(parts->readers);
    sw_array_free(&parts->hits);
    free(parts);
}
