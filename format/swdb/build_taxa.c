/* The taxa of a new database: its tree, and the taxa of each record. */
#include <inttypes.h>
#include <string.h>

#include "format/swdb/builder.h"
#include "format/swdb/reader.h"

static sw_status add_page(sw_tree *tree, const swdb_tree_page *page, sw_error *err)
{
    for (const swdb_node *from = page->nodes; from < page->nodes + page->count; from++) {
        sw_tree_node node = {.taxon = from->taxon,
                             .parent = from->parent,
                             .order = tree->databases,
                             .merged = from->depth == SWDB_MERGED};
        const char *texts[SWDB_TEXTS];
        swdb_node_texts(page, from, texts);
        if (from->depth == 0 &&
            !*texts[SWDB_RANK]) /* its parent was unknown: any other is better */
            node.order = 0;
        for (int i = 0; i < SWDB_TEXTS; i++)
            SW_TRY(sw_tree_add_text(tree, texts[i], strlen(texts[i]), &node.texts[i], err));
        SW_TRY(sw_array_push(&tree->nodes, err, node));
    }
    return SW_OK;
}

/* Add a database's tree, if it has one. */
static sw_status sw_tree_add_database(sw_tree *tree, const sw_db *db, sw_error *err)
{
    const swdb_section *section = db->sections[SWDB_TREE];
    if (!section || (tree->databases > 0 && section->checksum == tree->last_checksum))
        return SW_OK;
    tree->databases++;
    tree->last_checksum = section->checksum;
    for (uint64_t number = 0; number < swdb_pages(section->size); number++) {
        const swdb_tree_page *page;
        SW_TRY(swdb_tree_page_at(db->taxonomy, number, &page, err));
        SW_TRY(add_page(tree, page, err));
    }
    sw_tree_sort(tree);
    uint32_t order;
    const sw_status status = sw_tree_link(tree, &order, err);
    return status == SW_EINPUT ? swdb_damaged(db, err, "the taxonomy is no tree") : status;
}

static const char *text_of(const sw_tree *tree, const sw_tree_node *node, int text)
{
    return node->texts[text] ? (const char *)tree->text.data + node->texts[text] : "";
}

static uint32_t nodes_that_fit(const sw_tree *tree, size_t first)
{
    size_t used = offsetof(swdb_tree_page, nodes), end = first;
    for (; end < tree->nodes.count; end++) {
        used += sizeof(swdb_node);
        for (int text = 0; text < SWDB_TEXTS; text++)
            used += strlen(text_of(tree, &tree->nodes.items[end], text)) + 1;
        if (used > SWDB_PAGE)
            break;
    }
    return (uint32_t)(end - first);
}

sw_status sw_tree_write(const sw_tree *tree, swdb_pager *pager, sw_error *err)
{
    const uint32_t total = (uint32_t)tree->nodes.count;
    for (uint32_t first = 0, number = 0; first < total; number++) {
        swdb_tree_page page = {
            .number = number, .count = nodes_that_fit(tree, first), .total = total};
        size_t at = offsetof(swdb_tree_page, nodes) + page.count * sizeof(swdb_node);
        for (uint32_t i = 0; i < page.count; i++) {
            const sw_tree_node *node = &tree->nodes.items[first++];
            const uint16_t depth = node->merged ? SWDB_MERGED : node->depth;
            page.nodes[i] = (swdb_node){node->taxon, node->parent, depth, (uint16_t)at};
            for (int text = 0; text < SWDB_TEXTS; text++) {
                const size_t size = strlen(text_of(tree, node, text)) + 1;
                memcpy((char *)&page + at, text_of(tree, node, text), size);
                at += size;
            }
        }
        page.checksum = swdb_tree_seal(&page);
        SW_TRY(swdb_pager_add_page(pager, &page, sizeof page, err));
    }
    return SW_OK;
}

/* The defline of links that count only where the map has none. */
#define FALLBACK UINT32_MAX

static bool has_dump(const sw_build_options *options)
{
    return options->taxonomy || options->taxon_nodes || options->taxon_names;
}

sw_status sw_labels_start(sw_labels *labels, const sw_build_options *options, sw_error *err)
{
    labels->options = options;
    labels->wanted = has_dump(options) || options->taxon_map || options->taxon;
    struct stat about; /* find a wrong name now, not after all records */
    if (options->taxon_map && !sw_stat_input(options->taxon_map, &about))
        return sw_fail_errno(err, sw_input_name(options->taxon_map), "open");
    const sw_dump dump = {options->taxonomy, options->taxon_nodes, options->taxon_names,
                          options->observer};
    return has_dump(options) ? sw_tree_read_dump(&labels->tree, &dump, err) : SW_OK;
}

sw_status sw_labels_add_database(sw_labels *labels, const sw_db *db, sw_error *err)
{
    labels->wanted |= sw_db_describe(db)->has_taxa || sw_db_taxonomy(db);
    labels->from_databases |= sw_db_describe(db)->taxon_links > 0;
    return has_dump(labels->options) ? SW_OK : sw_tree_add_database(&labels->tree, db, err);
}

sw_status sw_labels_reserve(sw_labels *labels, size_t memory, sw_error *err)
{
    const sw_build_options *options = labels->options;
    if (options->taxon_map)
        SW_TRY(sw_taxon_map_new(memory / 4 * 3, options->tmpdir, &labels->map, err));
    return sw_sorter_new(labels->map ? memory / 4 : memory, options->tmpdir, &labels->links, err);
}

sw_status sw_labels_add_record(sw_labels *labels, const sw_record *record, uint64_t position,
                               sw_taxa stored, sw_error *err)
{
    if (labels->map)
        SW_TRY(sw_taxon_map_add_record(labels->map, record, position, err));
    sw_taxa taxa = stored;
    if (taxa.count == 0 && labels->options->taxon)
        taxa = (sw_taxa){&labels->options->taxon, 1};
    if (taxa.count == 0) {
        SW_TRY(sw_taxa_of_header(record->header, record->header_length, &labels->taxa, err));
        taxa = (sw_taxa){labels->taxa.items, labels->taxa.count};
    }
    for (size_t i = 0; i < taxa.count; i++) {
        const sw_taxon_link link = {.defline = FALLBACK, .taxon = taxa.items[i]};
        SW_TRY(sw_sorter_add(labels->links, position, &link, sizeof link, NULL, 0, err));
    }
    return SW_OK;
}

sw_status sw_labels_finish(sw_labels *labels, sw_error *err)
{
    const sw_build_options *options = labels->options;
    if (labels->map)
        SW_TRY(sw_taxon_map_join(labels->map, options->taxon_map, options->observer, labels->links,
                                 err));
    sw_taxon_map_free(labels->map);
    labels->map = NULL;
    return SW_OK;
}

typedef struct {
    uint64_t labelled, mapped, strays; /* records; strays have a taxon that the tree lacks */
    uint32_t stray_taxon;
} census;

static int compare_links(const void *left, const void *right)
{
    const sw_taxon_link *a = left, *b = right;
    if (a->defline != b->defline)
        return SW_COMPARE(a->defline, b->defline);
    if (a->distance != b->distance)
        return SW_COMPARE(a->distance, b->distance);
    return SW_COMPARE(a->taxon, b->taxon);
}

/* From the held links of one record to its taxa. */
static sw_status choose_taxa(sw_labels *self, census *counts, sw_error *err)
{
    sw_array_sort_unique(&self->held, compare_links);
    const sw_taxon_link *links = self->held.items, *best = links;
    const bool mapped = links->defline != FALLBACK;
    bool stray = false;
    self->taxa.count = 0;
    for (size_t i = 0; i < self->held.count; i++) {
        best = links[i].defline == best->defline ? best : &links[i];
        if (links[i].distance > best->distance || (mapped && links[i].defline == FALLBACK))
            continue;
        const sw_tree_node *node = sw_tree_resolve(&self->tree, links[i].taxon);
        const uint32_t taxon = node ? node->taxon : links[i].taxon;
        stray |= !node;
        if (!node && !counts->stray_taxon)
            counts->stray_taxon = taxon;
        SW_TRY(sw_array_push(&self->taxa, err, taxon));
    }
    sw_sort_taxa(&self->taxa);
    counts->labelled++;
    counts->mapped += mapped;
    counts->strays += stray;
    return SW_OK;
}

static sw_status report(const sw_labels *self, const census *counts, uint64_t sequences,
                        sw_error *err)
{
    const sw_build_options *options = self->options;
    if (options->taxon_map && counts->mapped == 0) {
        sw_error_set(err,
                     "%s: names none of the records; check that it lists their ids or accessions, "
                     "and then their taxa",
                     sw_input_name(options->taxon_map));
        if (counts->labelled < sequences && !options->lenient)
            return SW_EINPUT;
        sw_tell(options->observer, SW_WARNING, "%s", sw_error_text(err));
        sw_error_clear(err);
    }
    if (self->had_taxa && counts->labelled == 0)
        return sw_fail(err, SW_EINPUT,
                       "%s: not replaced, as it would lose its taxa: no new record has one; give "
                       "`taxon_map` or `taxon`, or drop them with `records_only`",
                       options->output);
    if (counts->labelled < sequences)
        sw_tell(options->observer, SW_WARNING,
                "%" PRIu64 " of %" PRIu64 " records have no taxon; it comes from `taxon_map`, or "
                "from OX= or TaxID= in a header",
                sequences - counts->labelled, sequences);
    if (counts->strays && self->tree.nodes.count)
        sw_tell(options->observer, SW_WARNING,
                "records with a taxon that the taxonomy lacks, such as %" PRIu32 ": %" PRIu64
                "; no wider taxon will select them. Give a newer `taxonomy`, with its merged.dmp",
                counts->stray_taxon, counts->strays);
    return SW_OK;
}

sw_status sw_labels_write(sw_labels *labels, swdb_pager *pager, sw_error *err)
{
    census counts = {0};
    sw_sort_item item;
    SW_TRY(sw_sorter_next(labels->links, &item, err));
    while (item.bytes) {
        const uint64_t position = item.key;
        for (labels->held.count = 0; item.bytes && item.key == position;) {
            SW_TRY(sw_array_push(&labels->held, err, *(const sw_taxon_link *)item.bytes));
            SW_TRY(sw_sorter_next(labels->links, &item, err));
        }
        SW_TRY(choose_taxa(labels, &counts, err));
        for (size_t i = 0; i < labels->taxa.count; i++)
            SW_TRY(swdb_pager_add_pair(pager, (swdb_pair){position, labels->taxa.items[i]}, err));
    }
    return report(labels, &counts, pager->header->sequences, err);
}

void sw_labels_free(sw_labels *labels)
{
    sw_tree_free(&labels->tree);
    sw_taxon_map_free(labels->map);
    sw_sorter_free(labels->links);
    sw_array_free(&labels->taxa);
    sw_array_free(&labels->held);
}
