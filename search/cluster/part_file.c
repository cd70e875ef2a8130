#include "search/cluster/part_file.h"

#include <inttypes.h>
#include <string.h>

#include "format/base/hash.h"
#include "format/base/sink.h"
#include "format/input/decompress.h"
#include "search/cluster/components.h"

static const char MAGIC[] = "\x89SWLINK\n";
enum { PART_VERSION = 1, BLOCK_LINKS = 256 };

typedef struct {
    char magic[sizeof MAGIC - 1];
    uint64_t version, shard, shards;
    uint64_t input, options; /* fingerprints */
    uint64_t has_all_links;
} header;

typedef struct {
    uint64_t count;
    sw_link links[BLOCK_LINKS];
} block;

_Static_assert(sizeof(sw_link) == 48, "a change needs a new PART_VERSION");

static size_t size_of(const block *links)
{
    return offsetof(block, links) + links->count * sizeof *links->links;
}

static header header_of(const sw_link_tester *tester)
{
    const sw_cluster_rules *rules = tester->rules;
    const double cutoffs[] = {rules->min_identity, rules->min_cover, rules->covers_shorter,
                              rules->identity_of_shorter};
    header out = {"",
                  PART_VERSION,
                  rules->shard,
                  rules->shards,
                  tester->input->fingerprint,
                  SW_FOLD(sw_pair_search_fingerprint(tester->search), cutoffs),
                  rules->with_pairs};
    memcpy(out.magic, MAGIC, sizeof out.magic);
    return out;
}

/* ---- Writing ---- */

typedef struct {
    const sw_sink *sink;
    uint64_t checksum;
    block pending;
} writer;

static sw_status put_bytes(const writer *self, const void *bytes, size_t size, sw_error *err)
{
    return sw_sink_write(self->sink->write, self->sink->context, bytes, size, "the part file", err);
}

static sw_status put(writer *self, const void *bytes, size_t size, sw_error *err)
{
    self->checksum = sw_fingerprint(self->checksum, bytes, size);
    SW_TRY(put_bytes(self, bytes, size, err));
    return put_bytes(self, &self->checksum, sizeof self->checksum, err);
}

static sw_status flush(writer *self, sw_error *err)
{
    SW_TRY(put(self, &self->pending, size_of(&self->pending), err));
    self->pending.count = 0;
    return SW_OK;
}

static sw_status add_link(writer *self, const sw_link *link, sw_error *err)
{
    self->pending.links[self->pending.count++] = *link;
    return self->pending.count == BLOCK_LINKS ? flush(self, err) : SW_OK;
}

sw_status sw_part_file_write(const sw_link_tester *tester, const uint32_t *forest,
                             const sw_sink *sink, sw_error *err)
{
    const sw_node *nodes = tester->input->nodes;
    const header head = header_of(tester);
    writer self = {.sink = sink};
    SW_TRY(put(&self, &head, sizeof head, err));
    for (sw_sort_item item; tester->kept;) {
        SW_TRY(sw_sorter_next(tester->kept, &item, err));
        if (!item.bytes)
            break;
        SW_TRY(add_link(&self, item.bytes, err));
    }
    for (uint32_t node = 0; !tester->kept && node < tester->input->node_count; node++)
        if (forest[node] != node)
            SW_TRY(add_link(
                &self,
                &(sw_link){.first = nodes[forest[node]].position, .second = nodes[node].position},
                err));
    if (self.pending.count > 0)
        SW_TRY(flush(&self, err));
    return flush(&self, err);
}

/* ---- Reading ---- */

typedef struct {
    const sw_link_tester *tester;
    uint32_t *forest;
    const char **path_of_shard;
    sw_binary source;
    uint64_t offset, checksum;
} reader;

static sw_status refuse(const reader *self, const char *fault, sw_error *err)
{
    return sw_fail(err, SW_EINPUT, "%s: the part file is %s; run its shard again",
                   self->source.file.name, fault);
}

static sw_status peek(const reader *self, void *bytes, size_t size, sw_error *err)
{
    if (size > self->source.size - self->offset)
        return refuse(self, "cut short", err);
    return sw_read_at(self->source.file, bytes, size, self->offset, err);
}

static sw_status take(reader *self, void *bytes, size_t size, sw_error *err)
{
    uint64_t checksum;
    SW_TRY(peek(self, bytes, size, err));
    self->offset += size;
    SW_TRY(peek(self, &checksum, sizeof checksum, err));
    self->offset += sizeof checksum;
    self->checksum = sw_fingerprint(self->checksum, bytes, size);
    return checksum == self->checksum ? SW_OK : refuse(self, "damaged (a checksum is wrong)", err);
}

static sw_status read_header(reader *self, sw_error *err)
{
    const char *name = self->source.file.name;
    const size_t parts = self->tester->rules->merge_count;
    const header own = header_of(self->tester);
    header head;
    const size_t start = (size_t)SW_MIN(self->source.size, sizeof head.magic);
    SW_TRY(peek(self, head.magic, start, err));
    if (memcmp(head.magic, MAGIC, start) != 0)
        return sw_fail(err, SW_EINPUT,
                       "%s: not a part file of a clustering; `merge` takes what `shard` wrote",
                       name);
    SW_TRY(take(self, &head, sizeof head, err));
    if (head.version != PART_VERSION)
        return refuse(self, "from another version of swsearch", err);
    if (head.input != own.input)
        return refuse(self, "for other sequences", err);
    if (head.options != own.options)
        return refuse(self, "for other scoring or cut-offs", err);
    if (own.has_all_links && !head.has_all_links)
        return refuse(self, "from a shard without `pairs`", err);
    if (head.shards != parts || head.shard < 1 || head.shard > parts)
        return sw_fail(err, SW_EINPUT,
                       "%s: it is part %" PRIu64 " of %" PRIu64 ", but `merge` has %zu; give it "
                       "each part once",
                       name, head.shard, head.shards, parts);
    const char **earlier = &self->path_of_shard[head.shard - 1];
    if (*earlier)
        return sw_fail(err, SW_EINPUT,
                       "%s: it is part %" PRIu64 ", and so is %s; give `merge` each part once",
                       name, head.shard, *earlier);
    *earlier = name;
    return SW_OK;
}

static sw_status read_links(reader *self, sw_error *err)
{
    const sw_cluster_input *input = self->tester->input;
    for (block next = {.count = 1}; next.count > 0;) {
        SW_TRY(peek(self, &next.count, sizeof next.count, err));
        if (next.count > BLOCK_LINKS)
            return refuse(self, "damaged", err);
        const uint64_t count = next.count;
        SW_TRY(take(self, &next, size_of(&next), err));
        for (const sw_link *link = next.links; link < next.links + count; link++) {
            if (SW_MAX(link->first, link->second) >= input->entries.count)
                return refuse(self, "damaged", err);
            sw_join_nodes(self->forest, input->node_of[link->first], input->node_of[link->second]);
            if (self->tester->kept)
                SW_TRY(sw_keep_link(self->tester->kept, *link, err));
        }
    }
    return self->offset == self->source.size ? SW_OK : refuse(self, "followed by other bytes", err);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the reader writes it. */
sw_status sw_part_files_read(const sw_link_tester *tester, uint32_t *forest, sw_error *err)
{
    const sw_cluster_rules *rules = tester->rules;
    const char **path_of_shard = (const char **)calloc(rules->merge_count, sizeof(char *));
    sw_status status = path_of_shard ? SW_OK : sw_out_of_memory(err);
    for (size_t i = 0; status == SW_OK && i < rules->merge_count; i++) {
        reader self = {tester, forest, .path_of_shard = path_of_shard};
        status = sw_binary_open(rules->merge[i], MAGIC, &self.source, err);
        if (status == SW_OK)
            status = read_header(&self, err);
        if (status == SW_OK)
            status = read_links(&self, err);
        sw_close_quietly(self.source.file.fd);
    }
    free((void *)path_of_shard);
    return status;
}
