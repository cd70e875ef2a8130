/* Every node is compared with all earlier ones, except within a large component that is known
 * beforehand. A sample shows which families are large, and a few pivots of each gather the rest of
 * it. That only saves time: it finds true links, and the pairs that it spares are already joined.
 */
#include "search/cluster/components.h"

#include <math.h>
#include <string.h>

#include "format/base/hash.h"

/* With n nodes, the sample has 2 sqrt(n) and a large component 4 sqrt(n), so about 8 of the sample.
 */
enum { SAMPLE_ROOTS = 2, LARGE_ROOTS = 4, LARGE_IN_SAMPLE = 4 };
enum { FEWEST_SAMPLED_NODES = 64, NODES_A_PIVOT = 8 };

typedef struct {
    sw_comparer *comparer;
    uint32_t *forest;
    uint32_t count;
    uint32_t *firsts; /* each node's component, and by that its size, as of the last count */
    uint32_t *sizes;
    sw_node_list some, others;
} finder;

static uint32_t find(uint32_t *forest, uint32_t node)
{
    while (forest[node] != node)
        node = forest[node] = forest[forest[node]];
    return node;
}

void sw_join_nodes(uint32_t *forest, uint32_t one, uint32_t other)
{
    one = find(forest, one);
    other = find(forest, other);
    forest[SW_MAX(one, other)] = SW_MIN(one, other);
}

void sw_flatten_forest(uint32_t *forest, uint32_t count)
{
    for (uint32_t node = 0; node < count; node++)
        forest[node] = forest[forest[node]];
}

static void review(void *context, sw_node_pairs *all)
{
    const finder *self = context;
    const bool wants_all = self->comparer->tester.kept;
    sw_node_pair *pairs = all->items;
    for (size_t i = 0; i < all->count; i++)
        if (pairs[i].verdict == SW_LINKED)
            sw_join_nodes(self->forest, pairs[i].later, pairs[i].earlier);
    size_t kept = 0;
    for (size_t i = 0; i < all->count; i++)
        if (pairs[i].verdict == SW_UNTESTED &&
            (wants_all ||
             find(self->forest, pairs[i].later) != find(self->forest, pairs[i].earlier)))
            pairs[kept++] = pairs[i];
    all->count = kept;
}

static sw_status compare(finder *self, const sw_node_list *queries, const sw_node_list *subjects,
                         sw_error *err)
{
    const sw_link_method method = {review, self, .in_order = false};
    return sw_compare_nodes(self->comparer, (sw_nodes){queries->items, queries->count},
                            (sw_nodes){subjects->items, subjects->count}, &method, err);
}

/* Returns how many nodes are in components of at least `least`. */
static uint32_t count_components(finder *self, uint32_t least)
{
    sw_flatten_forest(self->forest, self->count);
    memcpy(self->firsts, self->forest, self->count * sizeof *self->firsts);
    memset(self->sizes, 0, self->count * sizeof *self->sizes);
    uint32_t in_large = 0;
    for (uint32_t node = 0; node < self->count; node++)
        self->sizes[self->firsts[node]]++;
    for (uint32_t node = 0; node < self->count; node++)
        in_large += self->sizes[node] >= least ? self->sizes[node] : 0;
    return in_large;
}

static void add(sw_node_list *list, uint32_t node)
{
    list->items[list->count++] = node;
}

/* ---- Large components ---- */

/* Compare `each` members of every large component with the nodes that are in none. */
static sw_status compare_pivots(finder *self, uint32_t least, uint32_t each, sw_error *err)
{
    uint32_t *seen = calloc(self->count, sizeof *seen);
    if (!seen)
        return sw_out_of_memory(err);
    self->some.count = self->others.count = 0;
    for (uint32_t node = 0; node < self->count; node++) {
        const uint32_t first = self->firsts[node], size = self->sizes[first];
        const uint32_t step = SW_MAX(size / each, SW_MIN(NODES_A_PIVOT, size));
        if (size < least)
            add(&self->others, node);
        else if (seen[first]++ % step == step / 2)
            add(&self->some, node);
    }
    free(seen);
    SW_TRY(compare(self, &self->others, &self->some, err));
    return compare(self, &self->some, &self->others, err);
}

static sw_status gather_large_components(finder *self, uint32_t root, sw_error *err)
{
    for (uint32_t node = 0; node < self->count; node++)
        if (SW_FOLD(0, node) % root < SAMPLE_ROOTS)
            add(&self->some, node);
    SW_TRY(compare(self, &self->some, &self->some, err));
    if (count_components(self, LARGE_IN_SAMPLE) == 0)
        return SW_OK;
    SW_TRY(compare_pivots(self, LARGE_IN_SAMPLE, 1, err));
    /* More pivots, for as long as they bring in many. */
    for (uint32_t before = 0, each = 2, now; (now = count_components(self, root)) >= before + root;
         before = now, each = SW_MIN(2 * each, root))
        SW_TRY(compare_pivots(self, root, each, err));
    return SW_OK;
}

/* ---- All pairs ---- */

/* The queries are the shard's nodes of one large component, or else of all that are not large. */
static sw_status compare_rest(finder *self, const uint32_t *component, uint32_t large,
                              sw_error *err)
{
    const sw_cluster_rules *rules = self->comparer->tester.rules;
    self->some.count = self->others.count = 0;
    for (uint32_t node = 0; node < self->count; node++) {
        const uint32_t first = self->firsts[node];
        const bool inside = component ? first == *component : self->sizes[first] < large;
        if (inside && (rules->shards == 0 || node % rules->shards + 1 == rules->shard))
            add(&self->some, node);
        if (!component || !inside)
            add(&self->others, node);
    }
    return compare(self, &self->some, &self->others, err);
}

static sw_status find_all(finder *self, sw_error *err)
{
    const uint32_t root = (uint32_t)sqrt(self->count) + 1, large = LARGE_ROOTS * root;
    SW_TRY(sw_array_reserve(&self->some, self->count, err));
    SW_TRY(sw_array_reserve(&self->others, self->count, err));
    if (self->count >= FEWEST_SAMPLED_NODES && !self->comparer->tester.kept)
        SW_TRY(gather_large_components(self, root, err));
    count_components(self, large);
    for (uint32_t node = 0; node < self->count; node++)
        if (self->sizes[node] >= large)
            SW_TRY(compare_rest(self, &node, large, err));
    return compare_rest(self, NULL, large, err);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the finder writes it. */
sw_status sw_find_components(sw_comparer *comparer, uint32_t *forest, sw_error *err)
{
    const uint32_t count = comparer->tester.input->node_count;
    finder self = {comparer, forest, count, calloc((size_t)count + 1, sizeof *self.firsts),
                   .sizes = calloc((size_t)count + 1, sizeof *self.sizes)};
    const sw_status status =
        self.firsts && self.sizes ? find_all(&self, err) : sw_out_of_memory(err);
    free(self.firsts);
    free(self.sizes);
    sw_array_free(&self.some);
    sw_array_free(&self.others);
    return status;
}
