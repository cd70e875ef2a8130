#include "format/taxa/tree.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "format/swdb/read_tree.h"

enum { MOST_MERGES = 16, UNSET = SWDB_MERGED - 1 };

static sw_tree_node *nodes_of(const sw_tree *tree)
{
    return (sw_tree_node *)tree->nodes.data;
}

sw_status sw_tree_add_text(sw_tree *tree, const void *text, size_t size, uint32_t *at,
                           sw_error *err)
{
    if (size > SW_MAX_TAXON_TEXT)
        return sw_fail(err, SW_EINPUT, "a name is longer than the limit of %d bytes; shorten it",
                       SW_MAX_TAXON_TEXT);
    if (tree->text.size > INT32_MAX)
        return sw_fail(err, SW_EINPUT, "the names pass the limit of 2 GiB; check the file");
    if (tree->text.size == 0)
        SW_TRY(sw_buffer_append(&tree->text, "", 1, err));
    *at = size ? (uint32_t)tree->text.size : 0;
    SW_TRY(sw_buffer_append(&tree->text, text, size, err));
    return sw_buffer_append(&tree->text, "", size > 0, err);
}

static int compare_taxa(const void *left, const void *right)
{
    const sw_tree_node *a = left, *b = right;
    return (a->taxon > b->taxon) - (a->taxon < b->taxon);
}

static int latest_first(const void *left, const void *right)
{
    const sw_tree_node *a = left, *b = right;
    return a->taxon != b->taxon ? compare_taxa(a, b)
                                : (a->order < b->order) - (a->order > b->order);
}

sw_tree_node sw_tree_sort(sw_tree *tree)
{
    sw_tree_node *nodes = nodes_of(tree), replaced = {0};
    size_t kept = 0;
    if (!nodes)
        return replaced;
    qsort(nodes, sw_tree_size(tree), sizeof *nodes, latest_first);
    for (size_t i = 0; i < sw_tree_size(tree); i++) {
        if (kept == 0 || nodes[kept - 1].taxon != nodes[i].taxon)
            nodes[kept++] = nodes[i];
        else if (nodes[kept - 1].parent != nodes[i].parent)
            replaced = nodes[i];
    }
    tree->nodes.size = kept * sizeof *nodes;
    return replaced;
}

sw_tree_node *sw_tree_find(const sw_tree *tree, uint32_t taxon)
{
    const sw_tree_node key = {.taxon = taxon};
    return tree->nodes.data
               ? bsearch(&key, tree->nodes.data, sw_tree_size(tree), sizeof key, compare_taxa)
               : NULL;
}

sw_tree_node *sw_tree_resolve(const sw_tree *tree, uint32_t taxon)
{
    sw_tree_node *node = sw_tree_find(tree, taxon);
    for (int merges = 0; node && node->merged; merges++)
        node = merges < MOST_MERGES ? sw_tree_find(tree, node->parent) : NULL;
    return node;
}

/* Climb to a root or a node whose depth is known, and count back down. */
static sw_status set_depth(const sw_tree *tree, sw_tree_node *node, uint32_t *order, sw_error *err)
{
    sw_tree_node *path[SWDB_MOST_DEPTH + 1];
    size_t steps = 0;
    while (node->depth == UNSET && steps < SW_COUNT(path)) {
        *order = node->order;
        sw_tree_node *parent = sw_tree_resolve(tree, node->parent);
        if (!parent)
            return sw_fail(err, SW_EINPUT,
                           "the parent of taxon %" PRIu32 ", %" PRIu32
                           ", is missing; check that the file is whole",
                           node->taxon, node->parent);
        node->parent = parent->taxon;
        if (parent == node)
            node->depth = 0;
        else
            path[steps++] = node;
        node = parent;
    }
    if (node->depth + steps > SWDB_MOST_DEPTH)
        return sw_fail(err, SW_EINPUT,
                       "the ancestors of taxon %" PRIu32
                       " run in a circle, or number over %d; correct its parent",
                       steps ? path[steps - 1]->taxon : node->taxon, SWDB_MOST_DEPTH);
    for (uint16_t depth = node->depth; steps > 0;)
        path[--steps]->depth = ++depth;
    return SW_OK;
}

sw_status sw_tree_link(sw_tree *tree, uint32_t *order, sw_error *err)
{
    sw_tree_node *nodes = nodes_of(tree);
    const size_t count = sw_tree_size(tree);
    for (size_t i = 0; i < count; i++) {
        const sw_tree_node *successor =
            nodes[i].merged ? sw_tree_resolve(tree, nodes[i].taxon) : NULL;
        nodes[i].depth = successor ? SWDB_MERGED : UNSET;
        if (successor)
            nodes[i].parent = successor->taxon;
    }
    for (size_t i = 0; i < count; i++)
        if (!nodes[i].merged)
            SW_TRY(set_depth(tree, &nodes[i], order, err));
    size_t kept = 0; /* all but those merged into a taxon that a slice of the dump lacks */
    for (size_t i = 0; i < count; i++)
        if (nodes[i].depth != UNSET)
            nodes[kept++] = nodes[i];
    tree->nodes.size = kept * sizeof *nodes;
    return SW_OK;
}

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
        SW_TRY(sw_buffer_append(&tree->nodes, &node, sizeof node, err));
    }
    return SW_OK;
}

sw_status sw_tree_add_database(sw_tree *tree, const sw_db *db, sw_error *err)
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
    for (; end < sw_tree_size(tree); end++) {
        used += sizeof(swdb_node);
        for (int text = 0; text < SWDB_TEXTS; text++)
            used += strlen(text_of(tree, &nodes_of(tree)[end], text)) + 1;
        if (used > SWDB_PAGE)
            break;
    }
    return (uint32_t)(end - first);
}

sw_status sw_tree_write(const sw_tree *tree, swdb_pager *pager, sw_error *err)
{
    const uint32_t total = (uint32_t)sw_tree_size(tree);
    for (uint32_t first = 0, number = 0; first < total; number++) {
        swdb_tree_page page = {
            .number = number, .count = nodes_that_fit(tree, first), .total = total};
        size_t at = offsetof(swdb_tree_page, nodes) + page.count * sizeof(swdb_node);
        for (uint32_t i = 0; i < page.count; i++) {
            const sw_tree_node *node = &nodes_of(tree)[first++];
            page.nodes[i] = (swdb_node){node->taxon, node->parent, node->depth, (uint16_t)at};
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

void sw_tree_free(sw_tree *tree)
{
    sw_buffer_free(&tree->nodes);
    sw_buffer_free(&tree->text);
}
