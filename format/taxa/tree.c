/* Links and checks a tree of taxa, and reads one from NCBI's dump. */
#include "format/taxa/tree.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "format/input/table.h"

enum { MOST_MERGES = 16, UNSET = UINT16_MAX };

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
    return SW_COMPARE(a->taxon, b->taxon);
}

static int latest_first(const void *left, const void *right)
{
    const sw_tree_node *a = left, *b = right;
    return a->taxon != b->taxon ? compare_taxa(a, b) : SW_COMPARE(b->order, a->order);
}

sw_tree_node sw_tree_sort(sw_tree *tree)
{
    sw_tree_node *nodes = tree->nodes.items, replaced = {0};
    size_t kept = 0;
    sw_array_sort(&tree->nodes, latest_first);
    for (size_t i = 0; i < tree->nodes.count; i++) {
        if (kept == 0 || nodes[kept - 1].taxon != nodes[i].taxon)
            nodes[kept++] = nodes[i];
        else if (nodes[kept - 1].parent != nodes[i].parent)
            replaced = nodes[i];
    }
    tree->nodes.count = kept;
    return replaced;
}

static sw_tree_node *find_node(const sw_tree *tree, uint32_t taxon)
{
    const sw_tree_node key = {.taxon = taxon};
    return tree->nodes.items
               ? bsearch(&key, tree->nodes.items, tree->nodes.count, sizeof key, compare_taxa)
               : NULL;
}

sw_tree_node *sw_tree_resolve(const sw_tree *tree, uint32_t taxon)
{
    sw_tree_node *node = find_node(tree, taxon);
    for (int merges = 0; node && node->merged; merges++)
        node = merges < MOST_MERGES ? find_node(tree, node->parent) : NULL;
    return node;
}

/* Climb to a root or a node whose depth is known, and count back down. */
static sw_status set_depth(const sw_tree *tree, sw_tree_node *node, uint32_t *order, sw_error *err)
{
    sw_tree_node *path[SW_MAX_TAXON_DEPTH + 1];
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
    if (node->depth + steps > SW_MAX_TAXON_DEPTH)
        return sw_fail(err, SW_EINPUT,
                       "the ancestors of taxon %" PRIu32
                       " run in a circle, or number over %d; correct its parent",
                       steps ? path[steps - 1]->taxon : node->taxon, SW_MAX_TAXON_DEPTH);
    for (uint16_t depth = node->depth; steps > 0;)
        path[--steps]->depth = ++depth;
    return SW_OK;
}

sw_status sw_tree_link(sw_tree *tree, uint32_t *order, sw_error *err)
{
    sw_tree_node *nodes = tree->nodes.items;
    const size_t count = tree->nodes.count;
    for (size_t i = 0; i < count; i++) {
        const sw_tree_node *successor =
            nodes[i].merged ? sw_tree_resolve(tree, nodes[i].taxon) : NULL;
        nodes[i].depth = successor ? 0 : UNSET;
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
    tree->nodes.count = kept;
    return SW_OK;
}

void sw_tree_free(sw_tree *tree)
{
    sw_array_free(&tree->nodes);
    sw_buffer_free(&tree->text);
}

/* NCBI's taxonomy dump: nodes.dmp, names.dmp and merged.dmp. */

enum { MOST_FIELDS = 4 };

typedef struct {
    sw_tree *tree;
    const sw_observer *observer;
    bool has_nodes;
    sw_tree_nodes added; /* kept apart, so that the tree stays sorted while they are found */
} dump_reader;

/* A field ends at a bar that follows a blank; a name may hold other bars. */
static bool split(sw_line row, sw_line *fields, size_t wanted)
{
    size_t count = 0, start = 0;
    row = sw_trimmed(row);
    for (size_t at = 1; at <= row.size && count < wanted; at++) {
        const bool bar = row.text[at] == '|' && sw_blank_size(row.text + at - 1, 1);
        if (at == row.size ? start < at : bar) {
            fields[count++] = sw_trimmed((sw_line){.text = row.text + start, .size = at - start});
            start = at + 1;
        }
    }
    return count == wanted;
}

static bool is_taxon(sw_line field, uint32_t *taxon)
{
    return sw_parse_taxon((const char *)field.text, field.size, taxon) && *taxon > 0;
}

static bool says(sw_line field, const char *text)
{
    return field.size == strlen(text) && memcmp(field.text, text, field.size) == 0;
}

static sw_status bad_row(const char *file, const char *columns, sw_error *err)
{
    return sw_fail(err, SW_EINPUT,
                   "this is not a line of %s, which starts with %s, each followed by a tab and "
                   "'|'; check that it is the right file, and whole",
                   file, columns);
}

static sw_status take_node(void *context, sw_line row, uint64_t line, sw_error *err)
{
    const dump_reader *self = context;
    sw_line fields[MOST_FIELDS];
    sw_tree_node node = {.order = (uint32_t)line};
    if (!split(row, fields, 3) || !is_taxon(fields[0], &node.taxon) ||
        !is_taxon(fields[1], &node.parent))
        return bad_row("nodes.dmp", "a taxon's number, its parent's and a rank", err);
    SW_TRY(sw_tree_add_text(self->tree, fields[2].text, fields[2].size, &node.texts[SW_TAXON_RANK],
                            err));
    return sw_array_push(&self->tree->nodes, err, node);
}

/* With no nodes.dmp, it relies on the lines of one taxon standing together, as NCBI writes them. */
static sw_status node_to_name(const dump_reader *self, uint32_t taxon, sw_tree_node **node,
                              sw_error *err)
{
    sw_tree *tree = self->tree;
    if (self->has_nodes) {
        *node = find_node(tree, taxon);
        return SW_OK;
    }
    const size_t count = tree->nodes.count;
    const sw_tree_node root = {.taxon = taxon, .parent = taxon, .order = (uint32_t)count};
    if (count == 0 || tree->nodes.items[count - 1].taxon != taxon)
        SW_TRY(sw_array_push(&tree->nodes, err, root));
    *node = tree->nodes.items + tree->nodes.count - 1;
    return SW_OK;
}

static sw_status take_name(void *context, sw_line row, uint64_t line, sw_error *err)
{
    (void)line;
    static const struct {
        const char *kind;
        int text;
        bool replaces;
    } kinds[] = {
        {"scientific name", SW_TAXON_SCIENTIFIC_NAME, false},
        {"genbank common name", SW_TAXON_COMMON_NAME, true},
        {"common name", SW_TAXON_COMMON_NAME, false},
        {"blast name", SW_TAXON_BLAST_NAME, false},
    };
    const dump_reader *self = context;
    sw_line fields[MOST_FIELDS];
    uint32_t taxon;
    if (!split(row, fields, 4) || !is_taxon(fields[0], &taxon))
        return bad_row("names.dmp", "a taxon's number, a name, a unique name and its kind", err);
    for (size_t i = 0; i < SW_COUNT(kinds); i++) {
        sw_tree_node *node = NULL;
        if (says(fields[3], kinds[i].kind))
            SW_TRY(node_to_name(self, taxon, &node, err));
        if (node && (kinds[i].replaces || !node->texts[kinds[i].text]))
            return sw_tree_add_text(self->tree, fields[1].text, fields[1].size,
                                    &node->texts[kinds[i].text], err);
    }
    return SW_OK;
}

static sw_status take_merge(void *context, sw_line row, uint64_t line, sw_error *err)
{
    dump_reader *self = context;
    sw_line fields[MOST_FIELDS];
    sw_tree_node node = {.order = (uint32_t)line, .merged = true};
    if (!split(row, fields, 2) || !is_taxon(fields[0], &node.taxon) ||
        !is_taxon(fields[1], &node.parent))
        return bad_row("merged.dmp", "a taxon's old number and its new one", err);
    if (find_node(self->tree, node.taxon))
        return SW_OK;
    return sw_array_push(&self->added, err, node);
}

static sw_status read_nodes(dump_reader *self, const char *path, sw_error *err)
{
    SW_TRY(sw_read_table(path, self->observer, take_node, self, err));
    self->has_nodes = true;
    const sw_tree_node twice = sw_tree_sort(self->tree);
    if (!twice.taxon)
        return SW_OK;
    sw_error_set(err, "taxon %" PRIu32 " has another parent further down; keep one of the lines",
                 twice.taxon);
    sw_lines_locate(sw_input_name(path), twice.order, err);
    return SW_EINPUT;
}

static sw_status read_names(dump_reader *self, const char *path, sw_error *err)
{
    SW_TRY(sw_read_table(path, self->observer, take_name, self, err));
    if (!self->has_nodes)
        sw_tree_sort(self->tree);
    const sw_tree_node *nodes = self->tree->nodes.items;
    size_t nameless = 0;
    for (size_t i = 0; i < self->tree->nodes.count; i++)
        nameless += !nodes[i].texts[SW_TAXON_SCIENTIFIC_NAME];
    if (nameless == self->tree->nodes.count)
        return sw_fail(err, SW_EINPUT,
                       "%s: gives no taxon a scientific name; check that it is NCBI's names.dmp",
                       sw_input_name(path));
    if (nameless)
        sw_tell(self->observer, SW_WARNING,
                "%s: taxa with no scientific name: %zu; check that the file is whole",
                sw_input_name(path), nameless);
    return SW_OK;
}

static sw_status add_to_tree(dump_reader *self, sw_error *err)
{
    for (size_t i = 0; i < self->added.count; i++)
        SW_TRY(sw_array_push(&self->tree->nodes, err, self->added.items[i]));
    self->added.count = 0;
    sw_tree_sort(self->tree);
    return SW_OK;
}

static sw_status read_merges(dump_reader *self, const char *path, sw_error *err)
{
    struct stat about;
    if (stat(path, &about) == 0 ? S_ISREG(about.st_mode) && about.st_size == 0 : errno == ENOENT)
        return SW_OK;
    SW_TRY(sw_read_table(path, self->observer, take_merge, self, err));
    return add_to_tree(self, err);
}

/* A slice without a root gets the parents that it lacks as nameless roots. NCBI's file starts with
 * its root, so one that was cut short has it, and a missing parent stays a fault. */
static sw_status add_missing_roots(dump_reader *self, sw_error *err)
{
    const sw_tree_node *nodes = self->tree->nodes.items;
    for (size_t i = 0; i < self->tree->nodes.count; i++) {
        const sw_tree_node top = {.taxon = nodes[i].parent, .parent = nodes[i].parent};
        if (nodes[i].parent == nodes[i].taxon)
            return SW_OK;
        if (!nodes[i].merged && !sw_tree_resolve(self->tree, top.taxon))
            SW_TRY(sw_array_push(&self->added, err, top));
    }
    return add_to_tree(self, err);
}

static sw_status read_files(dump_reader *self, const char *nodes, const char *names,
                            const char *merged, sw_error *err)
{
    if (nodes)
        SW_TRY(read_nodes(self, nodes, err));
    if (names)
        SW_TRY(read_names(self, names, err));
    if (merged)
        SW_TRY(read_merges(self, merged, err));
    SW_TRY(add_missing_roots(self, err));
    uint32_t line = 0;
    const sw_status status = sw_tree_link(self->tree, &line, err);
    if (status == SW_EINPUT && nodes)
        sw_lines_locate(sw_input_name(nodes), line, err);
    return status;
}

enum { NODES, NAMES, MERGED, DUMP_FILES };

/* Each of `paths` is left empty if the dump has no such file. Free them after a failure too. */
static sw_status name_files(const sw_dump *dump, sw_buffer paths[DUMP_FILES], sw_error *err)
{
    static const char *const names[DUMP_FILES] = {"nodes.dmp", "names.dmp", "merged.dmp"};
    const char *const given[DUMP_FILES] = {dump->nodes, dump->names};
    for (size_t i = 0; i < DUMP_FILES; i++)
        if (given[i])
            SW_TRY(sw_buffer_printf(&paths[i], err, "%s", given[i]));
        else if (dump->directory)
            SW_TRY(sw_buffer_printf(&paths[i], err, "%s/%s", dump->directory, names[i]));
    if (dump->directory || !dump->nodes || strcmp(dump->nodes, "-") == 0)
        return SW_OK;
    return sw_buffer_printf(&paths[MERGED], err, "%.*s%s",
                            (int)(basename(dump->nodes) - dump->nodes), dump->nodes, names[MERGED]);
}

sw_status sw_tree_read_dump(sw_tree *tree, const sw_dump *dump, sw_error *err)
{
    sw_buffer paths[DUMP_FILES] = {0};
    dump_reader self = {.tree = tree, .observer = dump->observer};
    sw_status status = name_files(dump, paths, err);
    if (status == SW_OK)
        status = read_files(&self, (const char *)paths[NODES].data, (const char *)paths[NAMES].data,
                            (const char *)paths[MERGED].data, err);
    for (size_t i = 0; i < DUMP_FILES; i++)
        sw_buffer_free(&paths[i]);
    sw_array_free(&self.added);
    return status;
}

sw_status sw_guard_dump(sw_guard *guard, const sw_dump *dump, sw_error *err)
{
    sw_buffer paths[DUMP_FILES] = {0};
    sw_status status = name_files(dump, paths, err);
    for (size_t i = 0; i < DUMP_FILES; i++) {
        if (status == SW_OK)
            status = sw_guard_input(guard, (const char *)paths[i].data, err);
        sw_buffer_free(&paths[i]);
    }
    return status;
}
