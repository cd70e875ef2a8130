/* Only a block of nodes is compared with itself. The nodes after it come in ranges that double.
 * Each range is compared with the representatives so far, and what is left of it is clustered in
 * the same way. So a member soon drops out, and the result does not depend on the sizes. */
#include "search/cluster/greedy.h"

#include <math.h>

#include "format/base/hash.h"

/* In residues. A large block compares members with each other, and small ones take more searches.
 */
enum { SMALLEST_BLOCK = 1 << 15, FIRST_BLOCK = 1 << 21, LARGEST_BLOCK = 1 << 25 };
static const double BLOCK_SECONDS = 0.5;

/* A block's related pairs, which cost most, may have as many cells as are scanned in this time. */
static const double RELATED_SECONDS = 0.05;
enum { SAMPLE_NODES = 64 };

typedef struct {
    sw_comparer *comparer;
    uint32_t *representatives; /* a node is its own until it has joined another */
    bool *undecided;           /* it has pairs in review, and may yet join one */
    uint64_t block;
} greedy;

/* Earlier nodes were reviewed first, so what is known of them is up to date. */
static void review(void *context, sw_node_pairs *all)
{
    const greedy *self = context;
    sw_node_pair *pairs = all->items;
    size_t kept = 0;
    for (size_t at = 0; at < all->count;) {
        const uint32_t node = pairs[at].later;
        const size_t first = kept;
        bool has_representative = false;
        for (; at < all->count && pairs[at].later == node; at++) {
            const sw_node_pair pair = pairs[at];
            if (has_representative || pair.verdict == SW_UNLINKED ||
                self->representatives[pair.earlier] != pair.earlier)
                continue;
            has_representative = pair.verdict == SW_LINKED && !self->undecided[pair.earlier];
            pairs[kept++] = pair;
        }
        if (has_representative && kept == first + 1)
            self->representatives[node] = pairs[--kept].earlier;
        self->undecided[node] = kept > first;
    }
    all->count = kept;
}

static sw_status compare(greedy *self, sw_nodes queries, sw_nodes subjects, sw_error *err)
{
    const sw_link_method method = {review, self, .in_order = true};
    return sw_compare_nodes(self->comparer, queries, subjects, &method, err);
}

/* The first few, with about so many residues. A small rest is taken too. */
static sw_nodes take(const greedy *self, const uint32_t *nodes, size_t count, uint64_t residues)
{
    const sw_node *all = self->comparer->tester.input->nodes;
    size_t taken = 0, seen = 0;
    for (uint64_t sum = 0; seen < count && sum < residues + residues / 2; seen++) {
        taken += sum < residues;
        sum += all[nodes[seen]].length;
    }
    return (sw_nodes){nodes, seen == count ? count : taken};
}

/* `out` may be the list itself, or lie before it. */
static size_t move_representatives(const greedy *self, sw_nodes list, uint32_t *out)
{
    size_t count = 0;
    for (size_t i = 0; i < list.count; i++)
        if (self->representatives[list.items[i]] == list.items[i])
            out[count++] = list.items[i];
    return count;
}

static void count_pairs(void *count, sw_node_pairs *pairs)
{
    *(size_t *)count += pairs->count;
    pairs->count = 0;
}

/* A sample shows what share of the pairs are candidates, so that no block is full of near copies.
 */
static sw_status take_block(greedy *self, const uint32_t *nodes, size_t count, sw_nodes *block,
                            sw_error *err)
{
    sw_comparer *comparer = self->comparer;
    *block = take(self, nodes, count, self->block);
    const size_t step = block->count / SAMPLE_NODES;
    if (step < 2 || sw_residues_of(comparer->tester.input, nodes, block->count) <= SMALLEST_BLOCK)
        return SW_OK;
    uint32_t sample[SAMPLE_NODES];
    for (size_t i = 0; i < SAMPLE_NODES; i++)
        sample[i] = nodes[i * step + SW_FOLD(0, i) % step];
    size_t related = 0;
    const sw_nodes list = {sample, SAMPLE_NODES};
    SW_TRY(sw_compare_nodes(comparer, list, list,
                            &(sw_link_method){count_pairs, .context = &related}, err));
    if (related == 0)
        return SW_OK;
    const double share = (double)related / (SAMPLE_NODES * (SAMPLE_NODES - 1) / 2.0);
    const double residues = sqrt(2 * RELATED_SECONDS * sw_comparer_rate(comparer) / share);
    *block = take(self, nodes, block->count, (uint64_t)residues);
    return SW_OK;
}

static void resize_block(greedy *self, uint64_t residues)
{
    const double growth = sqrt(BLOCK_SECONDS / SW_MAX(self->comparer->scan_seconds, 1e-6));
    const double wanted = (double)residues * SW_MIN(growth, 4);
    if (!self->comparer->test_block && (growth < 1 || wanted > (double)self->block))
        self->block = (uint64_t)SW_MIN(SW_MAX(wanted, SMALLEST_BLOCK), LARGEST_BLOCK);
}

/* Cluster rising nodes that have no link to any representative outside the list. The list keeps its
 * representatives. */
static sw_status cluster_list(greedy *self, uint32_t *nodes, size_t *count, sw_error *err)
{
    sw_comparer *comparer = self->comparer;
    const sw_cluster_input *input = comparer->tester.input;
    const double cells_before = comparer->cells_done;
    const size_t all = *count;
    sw_nodes range;
    SW_TRY(take_block(self, nodes, all, &range, err));
    uint64_t residues = sw_residues_of(input, range.items, range.count);
    SW_TRY(compare(self, range, range, err));
    resize_block(self, residues);
    *count = move_representatives(self, range, nodes);
    for (size_t next = range.count; next < all; next += range.count) {
        range = take(self, nodes + next, all - next, SW_MAX(residues, self->block));
        residues += sw_residues_of(input, range.items, range.count);
        SW_TRY(compare(self, range, (sw_nodes){nodes, *count}, err));
        size_t left = move_representatives(self, range, nodes + *count);
        comparer->cells_done = cells_before + sw_cells_among(residues) -
                               sw_cells_among(sw_residues_of(input, nodes + *count, left));
        SW_TRY(cluster_list(self, nodes + *count, &left, err));
        *count += left;
    }
    comparer->cells_done = cells_before + sw_cells_among(residues);
    return SW_OK;
}

static int by_node(const void *left, const void *right)
{
    return SW_COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

static int by_component(const void *left, const void *right, void *components)
{
    const uint32_t *of = components;
    return SW_COMPARE(of[*(const uint32_t *)left], of[*(const uint32_t *)right]);
}

/* Small components share a block. */
static sw_status cluster_components(greedy *self, const uint32_t *components, uint32_t *nodes,
                                    sw_error *err)
{
    sw_comparer *comparer = self->comparer;
    const sw_cluster_input *input = comparer->tester.input;
    const size_t all = input->node_count;
    const double cells_before = comparer->cells_done;
    const double cells_a_node = (comparer->cells_in_all - cells_before) / (double)all;
    qsort_r(nodes, all, sizeof *nodes, by_component, (void *)components);
    for (size_t next = 0; next < all;) {
        uint32_t *list = nodes + next;
        size_t count = 0;
        for (uint64_t residues = 0; next < all && residues < self->block;) {
            const size_t first = next;
            while (next < all && components[nodes[next]] == components[nodes[first]])
                next++;
            for (size_t i = first; next > first + 1 && i < next; i++)
                residues += input->nodes[list[count++] = nodes[i]].length;
        }
        qsort(list, count, sizeof *list, by_node);
        SW_TRY(cluster_list(self, list, &count, err));
        comparer->cells_done = cells_before + cells_a_node * (double)next;
    }
    return SW_OK;
}

sw_status sw_cluster_greedily(sw_comparer *comparer, const uint32_t *components,
                              uint32_t *representatives, sw_error *err)
{
    size_t count = comparer->tester.input->node_count;
    greedy self = {comparer, representatives, calloc(count + 1, sizeof(bool)),
                   comparer->test_block ? comparer->test_block : FIRST_BLOCK};
    uint32_t *nodes = calloc(count + 1, sizeof *nodes);
    sw_status status = self.undecided && nodes ? SW_OK : sw_out_of_memory(err);
    for (uint32_t node = 0; status == SW_OK && node < count; node++)
        nodes[node] = representatives[node] = node;
    if (status == SW_OK)
        status = components ? cluster_components(&self, components, nodes, err)
                            : cluster_list(&self, nodes, &count, err);
    free(self.undecided);
    free(nodes);
    return status;
}
