#include "search/cluster/links.h"

#include <math.h>

enum { MOST_REQUESTS = 1 << 16 }; /* that are aligned at once */

sw_link sw_link_reversed(sw_link link)
{
    return (sw_link){link.second,       link.first,       link.identity,
                     link.second_cover, link.first_cover, link.evalue};
}

sw_status sw_keep_link(sw_sorter *kept, sw_link link, sw_error *err)
{
    if (link.first > link.second)
        link = sw_link_reversed(link);
    return sw_sorter_add(kept, link.first << 32 | link.second, &link, sizeof link, "", 0, err);
}

/* The pairs in hand. The `value` of each of the tester's requests is an index into them. */
typedef struct {
    const sw_link_tester *tester;
    sw_node_pair *pairs;
} testing;

static void take_hit(void *context, size_t index, const sw_hit *hit)
{
    const testing *self = context;
    const sw_link_tester *tester = self->tester;
    const sw_position_pair pair = tester->positions[index];
    sw_link *link = &tester->links[index];
    if (!sw_hit_is_link(tester->rules, hit, tester->input->entries.items[pair.query].length, link))
        return;
    link->first = pair.query;
    link->second = pair.subject;
    self->pairs[tester->requests[index].value].verdict = SW_LINKED;
}

/* Align the requests in one direction, and leave those that gave no link. */
static sw_status test_one_way(sw_link_tester *self, sw_node_pair *pairs, size_t *count,
                              bool from_earlier, sw_error *err)
{
    sw_keyed *requests = self->requests;
    for (size_t i = 0; i < *count; i++) {
        const sw_node_pair *pair = &pairs[requests[i].value];
        const uint64_t earlier = self->input->nodes[pair->earlier].position;
        const uint64_t later = self->input->nodes[pair->later].position;
        requests[i].key = from_earlier ? earlier << 32 | later : later << 32 | earlier;
    }
    sw_radix_sort(requests, requests + MOST_REQUESTS, *count);
    for (size_t i = 0; i < *count; i++)
        self->positions[i] = (sw_position_pair){requests[i].key >> 32, (uint32_t)requests[i].key};
    SW_TRY(sw_pair_search_run(self->search, self->positions, *count, take_hit,
                              &(testing){self, pairs}, err));
    self->aligned += *count;
    size_t left = 0;
    for (size_t i = 0; i < *count; i++)
        if (pairs[requests[i].value].verdict != SW_LINKED)
            requests[left++] = requests[i];
        else if (self->kept)
            SW_TRY(sw_keep_link(self->kept, self->links[i], err));
    *count = left;
    return SW_OK;
}

static sw_status test_requests(sw_link_tester *self, sw_node_pair *pairs, size_t count,
                               sw_error *err)
{
    SW_TRY(test_one_way(self, pairs, &count, true, err));
    return test_one_way(self, pairs, &count, false, err);
}

/* Give a verdict to the first `quota` untested pairs of each node. */
static sw_status test_some(sw_link_tester *self, sw_node_pairs *all, uint64_t quota, sw_error *err)
{
    if (!self->requests) {
        self->requests = calloc(2 * (size_t)MOST_REQUESTS, sizeof *self->requests);
        self->positions = calloc(MOST_REQUESTS, sizeof *self->positions);
        self->links = calloc(MOST_REQUESTS, sizeof *self->links);
    }
    if (!self->requests || !self->positions || !self->links)
        return sw_out_of_memory(err);
    sw_node_pair *pairs = all->items;
    size_t count = 0;
    for (size_t i = 0, taken = 0; i < all->count; i++) {
        if (i > 0 && pairs[i].later != pairs[i - 1].later)
            taken = 0;
        if (pairs[i].verdict != SW_UNTESTED || taken++ >= quota)
            continue;
        pairs[i].verdict = SW_UNLINKED;
        self->requests[count++].value = i;
        if (count == MOST_REQUESTS) {
            SW_TRY(test_requests(self, pairs, count, err));
            count = 0;
        }
    }
    return test_requests(self, pairs, count, err);
}

/* One link often spares a node all its other pairs. So each node gets one test, then two more, and
 * so on, which wastes at most as many as were needed. */
sw_status sw_settle_pairs(sw_link_tester *tester, const sw_link_method *method,
                          sw_node_pairs *pairs, sw_error *err)
{
    method->review(method->context, pairs);
    for (uint64_t quota = tester->kept ? UINT32_MAX : 1; pairs->count > 0; quota *= 2) {
        SW_TRY(test_some(tester, pairs, quota, err));
        method->review(method->context, pairs);
    }
    return SW_OK;
}

/* Copies are linked even if they are too short or too simple for a search to find. */
static sw_status keep_copies(sw_link_tester *self, sw_node_pairs *pairs, sw_error *err)
{
    const sw_node *nodes = self->input->nodes;
    for (uint32_t node = 0; node < self->input->node_count; node++)
        if (nodes[node].copies > 1)
            SW_TRY(sw_array_push(pairs, err, (sw_node_pair){node, node, SW_UNTESTED}));
    SW_TRY(test_some(self, pairs, 1, err));
    for (size_t i = 0; i < pairs->count; i++) {
        const uint64_t position = nodes[pairs->items[i].later].position;
        if (pairs->items[i].verdict != SW_LINKED)
            SW_TRY(
                sw_keep_link(self->kept, (sw_link){position, position, 100, 100, 100, NAN}, err));
    }
    return SW_OK;
}

sw_status sw_keep_links_of_copies(sw_link_tester *tester, sw_error *err)
{
    sw_node_pairs pairs = {0};
    const sw_status status = keep_copies(tester, &pairs, err);
    sw_array_free(&pairs);
    return status;
}

void sw_link_tester_free(sw_link_tester *tester)
{
    free(tester->requests);
    free(tester->positions);
    free(tester->links);
}
