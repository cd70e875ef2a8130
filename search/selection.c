#include "search/selection.h"

#include <stdlib.h>

#include "search/shards/parts.h"

static void sum_up(sw_view *view, const sw_corpus *corpus)
{
    view->sequences = view->residues = 0;
    for (size_t i = 0; i < corpus->count; i++) {
        const sw_selection *selection = &view->selections[i];
        const uint64_t words = sw_selection_words(sw_db_describe(corpus->members[i].db)->sequences);
        view->sequences += selection->sequences;
        view->residues += selection->residues;
        view->selection_hash = sw_fingerprint(view->selection_hash, selection->bits,
                                              (size_t)words * sizeof *selection->bits);
    }
}

sw_status sw_view_select(sw_view *view, const sw_corpus *corpus, const sw_settings *settings,
                         sw_error *err)
{
    const sw_search_options *given = &settings->options;
    const sw_filters filters = {given->ids, given->exclude_ids, given->taxa, given->exclude_taxa,
                                settings->observer};
    if (!sw_filters_are_set(&filters))
        return SW_OK;
    view->selections = calloc(corpus->count, sizeof *view->selections);
    if (!view->selections)
        return sw_out_of_memory(err);
    view->selection_count = corpus->count;
    const sw_db **dbs = calloc(corpus->count, sizeof(const sw_db *));
    if (!dbs)
        return sw_out_of_memory(err);
    for (size_t i = 0; i < corpus->count; i++)
        dbs[i] = corpus->members[i].db;
    const sw_status status = sw_select(dbs, corpus->count, &filters, view->selections, err);
    free((void *)dbs);
    if (status == SW_OK)
        sum_up(view, corpus);
    return status;
}

static sw_status describe(const sw_taxonomy *taxonomy, uint32_t id, sw_organism *out, sw_error *err)
{
    sw_taxon taxon;
    SW_TRY(sw_taxonomy_find(taxonomy, id, &taxon, err));
    *out = (sw_organism){id, taxon.scientific_name, taxon.common_name, "", "", "", ""};
    while (taxon.id) {
        if (!*out->blast_name)
            out->blast_name = taxon.blast_name;
        if (sw_taxon_has_rank(&taxon, "superkingdom"))
            out->superkingdom = taxon.scientific_name;
        if (sw_taxon_has_rank(&taxon, "kingdom"))
            out->kingdom = taxon.scientific_name;
        if (sw_taxon_has_rank(&taxon, "phylum"))
            out->phylum = taxon.scientific_name;
        SW_TRY(sw_taxonomy_find(taxonomy, taxon.parent, &taxon, err));
    }
    return SW_OK;
}

sw_status sw_hit_add_taxa(sw_hit *hit, sw_corpus_cursor *cursor, sw_arena *arena, sw_error *err)
{
    const uint32_t *ids;
    size_t count;
    const sw_taxonomy *taxonomy;
    SW_TRY(sw_corpus_taxa(cursor, hit->position, &ids, &count, &taxonomy, err));
    const sw_organism **list = sw_arena_take(arena, count * sizeof(const sw_organism *));
    sw_organism *organisms = sw_arena_take(arena, count * sizeof *organisms);
    if (!list || !organisms)
        return sw_out_of_memory(err);
    for (size_t i = 0; i < count; i++) {
        SW_TRY(describe(taxonomy, ids[i], &organisms[i], err));
        list[i] = &organisms[i];
    }
    hit->taxa = list;
    hit->taxon_count = count;
    return SW_OK;
}
