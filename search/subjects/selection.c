#include "search/subjects/selection.h"

#include <stdlib.h>
#include <string.h>

#include "format/base/hash.h"

static void sum_up(sw_subject_set *view, const sw_db_set *databases)
{
    view->sequences = view->residues = 0;
    for (size_t i = 0; i < databases->count; i++) {
        const sw_selection *selection = &view->selections[i];
        const uint64_t words =
            sw_selection_words(sw_db_describe(databases->members[i].db)->sequences);
        view->sequences += selection->sequences;
        view->residues += selection->residues;
        view->selection_hash = sw_fingerprint(view->selection_hash, selection->bits,
                                              (size_t)words * sizeof *selection->bits);
    }
}

sw_status sw_subject_set_select(sw_subject_set *view, const sw_db_set *databases,
                                const sw_settings *settings, sw_error *err)
{
    const sw_search_options *given = &settings->options;
    const sw_filters filters = {given->ids,          given->exclude_ids, given->taxa,
                                given->exclude_taxa, settings->observer, !given->lenient};
    if (!sw_filters_are_set(&filters))
        return SW_OK;
    view->selections = calloc(databases->count, sizeof *view->selections);
    if (!view->selections)
        return sw_out_of_memory(err);
    view->selection_count = databases->count;
    const sw_db **dbs = calloc(databases->count, sizeof(const sw_db *));
    if (!dbs)
        return sw_out_of_memory(err);
    for (size_t i = 0; i < databases->count; i++)
        dbs[i] = databases->members[i].db;
    const sw_status status = sw_select(dbs, databases->count, &filters, view->selections, err);
    free((void *)dbs);
    if (status == SW_OK)
        sum_up(view, databases);
    return status;
}

static sw_status prepend_line(sw_buffer *lineage, const sw_taxon *taxon, sw_error *err)
{
    const size_t size = strlen(taxon->rank) + strlen(taxon->scientific_name) + 2;
    SW_TRY(sw_buffer_reserve(lineage, size, err));
    char *text = (char *)lineage->data;
    memmove(text + size, text, lineage->size);
    *stpcpy(stpcpy(stpcpy(text, taxon->rank), "\t"), taxon->scientific_name) = '\n';
    lineage->size += size;
    return SW_OK;
}

static sw_status describe(const sw_taxonomy *taxonomy, uint32_t id, sw_organism *out,
                          sw_buffer *lineage, sw_error *err)
{
    sw_taxon taxon;
    SW_TRY(sw_taxonomy_find(taxonomy, id, &taxon, err));
    *out = (sw_organism){id, taxon.scientific_name, taxon.common_name, "", "", "", "", ""};
    lineage->size = 0;
    while (taxon.id) {
        if (!*out->blast_name)
            out->blast_name = taxon.blast_name;
        if (sw_taxon_has_rank(&taxon, "superkingdom"))
            out->superkingdom = taxon.scientific_name;
        if (sw_taxon_has_rank(&taxon, "kingdom"))
            out->kingdom = taxon.scientific_name;
        if (sw_taxon_has_rank(&taxon, "phylum"))
            out->phylum = taxon.scientific_name;
        SW_TRY(taxon.id == 1 ? SW_OK : prepend_line(lineage, &taxon, err));
        SW_TRY(sw_taxonomy_find(taxonomy, taxon.parent, &taxon, err));
    }
    return SW_OK;
}

sw_status sw_hit_add_taxa(sw_hit *hit, sw_db_set_cursor *cursor, sw_arena *arena, sw_error *err)
{
    const uint32_t *ids;
    size_t count;
    const sw_taxonomy *taxonomy;
    SW_TRY(sw_db_set_taxa(cursor, hit->position, &ids, &count, &taxonomy, err));
    const sw_organism **list = sw_arena_take(arena, count * sizeof(const sw_organism *));
    sw_organism *organisms = sw_arena_take(arena, count * sizeof *organisms);
    if (!list || !organisms)
        return sw_out_of_memory(err);
    sw_buffer lineage = {0};
    sw_status status = SW_OK;
    for (size_t i = 0; status == SW_OK && i < count; i++) {
        status = describe(taxonomy, ids[i], &organisms[i], &lineage, err);
        if (status == SW_OK && lineage.size > 0 &&
            !(organisms[i].lineage = sw_arena_text(arena, lineage.data, lineage.size)))
            status = sw_out_of_memory(err);
        list[i] = &organisms[i];
    }
    sw_buffer_free(&lineage);
    hit->taxa = list;
    hit->taxon_count = count;
    return status;
}
