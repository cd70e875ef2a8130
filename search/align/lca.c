#include "search/align/lca.h"

#include <inttypes.h>

#include "format/base/printer.h"
#include "format/base/sink.h"

/* The ancestors that all taxa so far have in common. */
typedef struct {
    sw_taxon_array path; /* from the lowest up to the root */
    size_t lowest;       /* those before this one in `path` are no longer common */
    const sw_taxonomy *taxonomy;
} ancestry;

static sw_status start_path(ancestry *self, const sw_taxonomy *taxonomy, sw_taxon taxon,
                            sw_error *err)
{
    self->taxonomy = taxonomy;
    while (taxon.id) {
        SW_TRY(sw_array_push(&self->path, err, taxon.id));
        SW_TRY(sw_taxonomy_find(taxonomy, taxon.parent, &taxon, err));
    }
    return SW_OK;
}

/* A taxon that the taxonomy lacks tells nothing. */
static sw_status add_taxon(ancestry *self, const sw_taxonomy *taxonomy, uint32_t id, sw_error *err)
{
    sw_taxon taxon;
    SW_TRY(sw_taxonomy_find(taxonomy, id, &taxon, err));
    if (!taxon.id)
        return SW_OK;
    if (self->path.count == 0)
        return start_path(self, taxonomy, taxon, err);
    while (taxon.id) {
        for (size_t i = self->lowest; i < self->path.count; i++)
            if (self->path.items[i] == taxon.id) {
                self->lowest = i;
                return SW_OK;
            }
        SW_TRY(sw_taxonomy_find(taxonomy, taxon.parent, &taxon, err));
    }
    self->lowest = self->path.count; /* it has another root */
    return SW_OK;
}

static sw_status add_subject(ancestry *self, sw_db_set_cursor *cursor, uint64_t position,
                             sw_error *err)
{
    const uint32_t *ids;
    size_t count;
    const sw_taxonomy *taxonomy;
    SW_TRY(sw_db_set_taxa(cursor, position, &ids, &count, &taxonomy, err));
    for (size_t i = 0; i < count; i++)
        SW_TRY(add_taxon(self, taxonomy, ids[i], err));
    return SW_OK;
}

static sw_status ancestor_of(const sw_db_set *databases, sw_hit *const *hits, size_t count,
                             sw_arena *arena, const sw_organism **out, sw_error *err)
{
    ancestry common = {0};
    sw_db_set_cursor *cursor;
    SW_TRY(sw_db_set_cursor_new(databases, &cursor, err));
    sw_status status = SW_OK;
    for (size_t i = 0; status == SW_OK && i < count; i++)
        status = add_subject(&common, cursor, hits[i]->position, err);
    if (status == SW_OK && common.lowest < common.path.count)
        status = sw_organism_of(common.taxonomy, common.path.items[common.lowest], arena, out, err);
    sw_db_set_cursor_free(cursor);
    sw_array_free(&common.path);
    return status;
}

static size_t count_from(const sw_hit_set *set, int32_t floor)
{
    size_t count = 0;
    while (count < set->hits.count && set->hits.items[count]->alignments[0]->score >= floor)
        count++;
    return count;
}

/* Choose the hits again, with no limit. Those below `floor` matter only to culling. */
static sw_status select_without_limit(const sw_aligning *aligning, const sw_query *query,
                                      int32_t floor, sw_hit_set *out, sw_error *err)
{
    sw_cutoffs cutoffs = *query->cutoffs;
    cutoffs.max_hits = cutoffs.hits_sought = 0;
    sw_query unlimited = *query;
    unlimited.cutoffs = &cutoffs;
    const sw_output_rules output = {.with_alignments = cutoffs.filtered};
    sw_aligning brief = *aligning;
    brief.output = &output;
    size_t count = query->candidate_count;
    while (cutoffs.options->culling_limit == 0 && count > 0 &&
           query->candidates[count - 1].score < floor)
        count--;
    return sw_select_hits(&brief, &unlimited, query->candidates, count, out, err);
}

sw_status sw_find_lca(const sw_aligning *aligning, const sw_query *query, sw_hit_set *listed,
                      const sw_organism **out, sw_error *err)
{
    const sw_cutoffs *cutoffs = query->cutoffs;
    const sw_db_set *databases = aligning->tracers->databases;
    *out = NULL;
    if (listed->hits.count == 0)
        return SW_OK;
    if (cutoffs->options->lca_of_listed)
        return ancestor_of(databases, listed->hits.items, listed->within_limit, &listed->own, out,
                           err);
    const int32_t floor = sw_top_floor(&cutoffs->lca, listed->hits.items[0]->alignments[0]->score);
    const size_t count = count_from(listed, floor);
    if (cutoffs->hits_sought == 0 || count < cutoffs->hits_sought)
        return ancestor_of(databases, listed->hits.items, count, &listed->own, out, err);
    if (aligning->output->parts_lack_lca)
        return sw_fail(err, SW_EINPUT,
                       "query '%.*s' may have hits for its `lca` that the shards cut at "
                       "`max_hits`; give the shards `lca` too",
                       (int)query->record.id_length, query->record.header);
    sw_hit_set all = {0};
    sw_status status = select_without_limit(aligning, query, floor, &all, err);
    if (status == SW_OK)
        status =
            ancestor_of(databases, all.hits.items, count_from(&all, floor), &listed->own, out, err);
    sw_hit_set_free(&all);
    return status;
}

sw_status sw_write_lca(const sw_result *result, const sw_sink *sink, sw_error *err)
{
    static const sw_organism none = {.scientific_name = "unclassified", .rank = "no rank"};
    const sw_organism *taxon = result->lca ? result->lca : &none;
    sw_buffer line = {0};
    sw_text text = sw_text_begin(&line, err);
    sw_put_escaped(&text, result->query->id, result->query->id_length);
    sw_put_format(&text, "\t%" PRIu32 "\t", taxon->id);
    sw_put_escaped(&text, taxon->rank, strlen(taxon->rank));
    sw_put_char(&text, '\t');
    sw_put_escaped(&text, taxon->scientific_name, strlen(taxon->scientific_name));
    sw_put_char(&text, '\n');
    sw_status status = sw_text_end(&text);
    if (status == SW_OK)
        status = sw_sink_write(sink->write, sink->context, line.data, line.size,
                               "the file of `lca`", err);
    sw_buffer_free(&line);
    return status;
}
