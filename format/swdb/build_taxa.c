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
        const char *texts[SW_TAXON_TEXTS];
        swdb_node_texts(page, from, texts);
        if (from->depth == 0 &&
            !*texts[SW_TAXON_RANK]) /* its parent was unknown: any other is better */
            node.order = 0;
        for (int i = 0; i < SW_TAXON_TEXTS; i++)
            SW_TRY(sw_tree_add_text(tree, texts[i], strlen(texts[i]), &node.texts[i], err));
        SW_TRY(sw_array_push(&tree->nodes, err, node));
    }
    return SW_OK;
}

/* Add a database's tree, if it has one. */
static sw_status add_database_tree(sw_tree *tree, const sw_db *db, sw_error *err)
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
        for (int text = 0; text < SW_TAXON_TEXTS; text++)
            used += strlen(text_of(tree, &tree->nodes.items[end], text)) + 1;
        if (used > SWDB_PAGE)
            break;
    }
    return (uint32_t)(end - first);
}

sw_status swdb_write_tree(const sw_tree *tree, swdb_page_writer *pages, sw_error *err)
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
            for (int text = 0; text < SW_TAXON_TEXTS; text++) {
                const size_t size = strlen(text_of(tree, node, text)) + 1;
                memcpy((char *)&page + at, text_of(tree, node, text), size);
                at += size;
            }
        }
        page.checksum = swdb_tree_seal(&page);
        SW_TRY(swdb_write_page(pages, &page, sizeof page, err));
    }
    return SW_OK;
}

/* The defline of links that count only where the map has none. */
#define FALLBACK UINT32_MAX

sw_dump swdb_dump_of(const sw_build_options *options)
{
    return (sw_dump){options->taxonomy, options->taxon_nodes, options->taxon_names,
                     options->observer};
}

static bool has_dump(const sw_build_options *options)
{
    return options->taxonomy || options->taxon_nodes || options->taxon_names;
}

sw_status swdb_taxa_builder_start(swdb_taxa_builder *self, const sw_build_options *options,
                                  sw_error *err)
{
    self->options = options;
    self->wanted = has_dump(options) || options->taxon_map || options->taxon;
    struct stat about; /* find a wrong name now, not after all records */
    if (options->taxon_map && !sw_stat_input(options->taxon_map, &about))
        return sw_fail_errno(err, sw_input_name(options->taxon_map), "open");
    const sw_dump dump = swdb_dump_of(options);
    return has_dump(options) ? sw_tree_read_dump(&self->tree, &dump, err) : SW_OK;
}

sw_status swdb_taxa_builder_add_database(swdb_taxa_builder *self, const sw_db *db, sw_error *err)
{
    self->wanted |= sw_db_describe(db)->has_taxa || sw_db_taxonomy(db);
    self->from_databases |= sw_db_describe(db)->taxon_links > 0;
    return has_dump(self->options) ? SW_OK : add_database_tree(&self->tree, db, err);
}

sw_status swdb_taxa_builder_reserve(swdb_taxa_builder *self, size_t memory, sw_error *err)
{
    const sw_build_options *options = self->options;
    if (options->taxon_map)
        SW_TRY(sw_taxon_map_new(memory / 4 * 3, options->tmpdir, &self->map, err));
    return sw_sorter_new(self->map ? memory / 4 : memory, options->tmpdir, &self->links, err);
}

sw_status swdb_taxa_builder_add_record(swdb_taxa_builder *self, const sw_record *record,
                                       uint64_t position, sw_taxa stored, sw_error *err)
{
    if (self->map)
        SW_TRY(sw_taxon_map_add_record(self->map, record, position, err));
    sw_taxa taxa = stored;
    if (taxa.count == 0 && self->options->taxon)
        taxa = (sw_taxa){&self->options->taxon, 1};
    if (taxa.count == 0) {
        SW_TRY(sw_taxa_of_header(record->header, record->header_length, &self->chosen, err));
        taxa = (sw_taxa){self->chosen.items, self->chosen.count};
    }
    for (size_t i = 0; i < taxa.count; i++) {
        const sw_taxon_link link = {.defline = FALLBACK, .taxon = taxa.items[i]};
        SW_TRY(sw_sorter_add(self->links, position, &link, sizeof link, NULL, 0, err));
    }
    return SW_OK;
}

sw_status swdb_taxa_builder_finish(swdb_taxa_builder *self, sw_error *err)
{
    const sw_build_options *options = self->options;
    if (self->map)
        SW_TRY(
            sw_taxon_map_join(self->map, options->taxon_map, options->observer, self->links, err));
    sw_taxon_map_free(self->map);
    self->map = NULL;
    return SW_OK;
}

typedef struct {
    uint64_t with_taxon, mapped, unknown; /* records; `unknown` have a taxon that the tree lacks */
    uint32_t unknown_taxon;
} record_counts;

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
static sw_status choose_taxa(swdb_taxa_builder *self, record_counts *counts, sw_error *err)
{
    sw_array_sort_unique(&self->held, compare_links);
    const sw_taxon_link *links = self->held.items, *best = links;
    const bool mapped = links->defline != FALLBACK;
    bool unknown = false;
    self->chosen.count = 0;
    for (size_t i = 0; i < self->held.count; i++) {
        best = links[i].defline == best->defline ? best : &links[i];
        if (links[i].distance > best->distance || (mapped && links[i].defline == FALLBACK))
            continue;
        const sw_tree_node *node = sw_tree_resolve(&self->tree, links[i].taxon);
        const uint32_t taxon = node ? node->taxon : links[i].taxon;
        unknown |= !node;
        if (!node && !counts->unknown_taxon)
            counts->unknown_taxon = taxon;
        SW_TRY(sw_array_push(&self->chosen, err, taxon));
    }
    sw_sort_taxa(&self->chosen);
    counts->with_taxon++;
    counts->mapped += mapped;
    counts->unknown += unknown;
    return SW_OK;
}

static sw_status check_counts(const swdb_taxa_builder *self, const record_counts *counts,
                              uint64_t sequences, sw_error *err)
{
    const sw_build_options *options = self->options;
    if (options->taxon_map && counts->mapped == 0) {
        sw_error_set(err,
                     "%s: names none of the records; check that it lists their ids or accessions, "
                     "and then their taxa",
                     sw_input_name(options->taxon_map));
        if (counts->with_taxon < sequences && !options->lenient)
            return SW_EINPUT;
        sw_tell(options->observer, SW_WARNING, "%s", sw_error_text(err));
        sw_error_clear(err);
    }
    if (self->had_taxa && counts->with_taxon == 0)
        return sw_fail(err, SW_EINPUT,
                       "%s: not replaced, as it would lose its taxa: no new record has one; give "
                       "`taxon_map` or `taxon`, or drop them with `records_only`",
                       options->output);
    if (counts->with_taxon < sequences)
        sw_tell(options->observer, SW_WARNING,
                "%" PRIu64 " of %" PRIu64 " records have no taxon; it comes from `taxon_map`, or "
                "from OX= or TaxID= in a header",
                sequences - counts->with_taxon, sequences);
    if (counts->unknown && self->tree.nodes.count)
        sw_tell(options->observer, SW_WARNING,
                "records with a taxon that the taxonomy lacks, such as %" PRIu32 ": %" PRIu64
                "; no wider taxon will select them. Give a newer `taxonomy`, with its merged.dmp",
                counts->unknown_taxon, counts->unknown);
    return SW_OK;
}

sw_status swdb_write_taxa(swdb_taxa_builder *self, swdb_page_writer *pages, sw_error *err)
{
    record_counts counts = {0};
    sw_sort_item item;
    SW_TRY(sw_sorter_next(self->links, &item, err));
    while (item.bytes) {
        const uint64_t position = item.key;
        for (self->held.count = 0; item.bytes && item.key == position;) {
            SW_TRY(sw_array_push(&self->held, err, *(const sw_taxon_link *)item.bytes));
            SW_TRY(sw_sorter_next(self->links, &item, err));
        }
        SW_TRY(choose_taxa(self, &counts, err));
        for (size_t i = 0; i < self->chosen.count; i++)
            SW_TRY(swdb_write_pair(pages, (swdb_pair){position, self->chosen.items[i]}, err));
    }
    return check_counts(self, &counts, pages->header->sequences, err);
}

void swdb_taxa_builder_free(swdb_taxa_builder *self)
{
    sw_tree_free(&self->tree);
    sw_taxon_map_free(self->map);
    sw_sorter_free(self->links);
    sw_array_free(&self->chosen);
    sw_array_free(&self->held);
}
