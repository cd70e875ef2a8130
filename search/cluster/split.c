/* Components are dealt largest first, each at random to a part that has room for it. So every part
 * gets families of all the sizes that fit it, and the smallest fill the parts up. Where a few large
 * components decide, several deals are tried, then every placing of the largest, and the nearest is
 * kept. */
#include "search/cluster/split.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "format/base/hash.h"
#include "format/base/printer.h"

enum { MOST_DEALS = 1000, FEWEST_DEALS = 2, MOST_PLACINGS = 1 << 16, MOST_WORK = 1 << 24 };

/* A part that is off by more than this share of its own size, and by one sequence, is told of. */
static const double TOLERANCE = 0.05;

typedef struct {
    uint32_t first, size;
    uint64_t lot; /* orders those of one size */
} component;

typedef struct {
    const sw_cluster_rules *rules;
    double sequences;
    SW_ARRAY(component) components;
    uint32_t *part_of; /* by a component's first node */
    uint64_t *sizes;   /* of the parts */
} dealer;

/* How to deal. The largest `placed` components go to the parts that are the digits of `number`, and
 * the others where there is most room. With none placed, `number` seeds the chances instead. */
typedef struct {
    uint64_t number;
    size_t placed;
} plan;

static int largest_first(const void *left, const void *right)
{
    const component *a = left, *b = right;
    if (a->size != b->size)
        return SW_COMPARE(b->size, a->size);
    return a->lot != b->lot ? SW_COMPARE(a->lot, b->lot) : SW_COMPARE(a->first, b->first);
}

static double shortfall(const dealer *self, size_t part)
{
    return self->rules->shares.items[part] * self->sequences - (double)self->sizes[part];
}

/* `chance` is from 0 to 1, or negative for the part with the most room. A part that is too full
 * takes room from the others in proportion, so that each gets some of the `left` sequences. */
static size_t choose_part(const dealer *self, uint32_t size, double left, double chance)
{
    const size_t parts = self->rules->shares.count;
    double all = 0, fitting = 0;
    size_t emptiest = 0;
    for (size_t i = 0; i < parts; i++) {
        all += SW_MAX(shortfall(self, i), 0);
        emptiest = shortfall(self, i) > shortfall(self, emptiest) ? i : emptiest;
    }
    const double needed = size * all / left;
    for (size_t i = 0; i < parts; i++)
        fitting += shortfall(self, i) >= needed ? shortfall(self, i) : 0;
    double point = chance * fitting;
    for (size_t i = 0; chance >= 0 && i < parts; i++)
        if (shortfall(self, i) >= needed && (point -= shortfall(self, i)) < 0)
            return i;
    return emptiest;
}

/* Returns the component's size. */
static uint32_t give(dealer *self, const component *one, size_t part)
{
    self->part_of[one->first] = (uint32_t)part;
    self->sizes[part] += one->size;
    return one->size;
}

/* Returns how far the sizes are from the shares, by Pearson's statistic. */
static double deal(dealer *self, plan how)
{
    const size_t parts = self->rules->shares.count;
    const bool at_random = how.placed == 0 && how.number != 1; /* deal 1 takes no chances */
    memset(self->sizes, 0, parts * sizeof *self->sizes);
    double left = self->sequences, distance = 0;
    size_t next = 0;
    for (uint64_t digits = how.number; next < how.placed; next++, digits /= parts)
        left -= give(self, &self->components.items[next], digits % parts);
    for (; next < self->components.count; next++) {
        const component *one = &self->components.items[next];
        const double chance =
            at_random ? ldexp((double)(SW_FOLD(one->lot, how.number) >> 11), -53) : -1;
        left -= give(self, one, choose_part(self, one->size, left, chance));
    }
    for (size_t i = 0; i < parts; i++)
        distance += shortfall(self, i) * shortfall(self, i) / self->rules->shares.items[i];
    return distance;
}

static bool is_within(const dealer *self, double tolerance)
{
    for (size_t i = 0; i < self->rules->shares.count; i++) {
        const double wanted = self->rules->shares.items[i] * self->sequences;
        if (self->sizes[i] == 0 || fabs(shortfall(self, i)) >= SW_MAX(tolerance * wanted, 1))
            return false;
    }
    return true;
}

static size_t count_empty_parts(const dealer *self)
{
    size_t empty = 0;
    for (size_t i = 0; i < self->rules->shares.count; i++)
        empty += self->sizes[i] == 0;
    return empty;
}

static void deal_nearest(dealer *self)
{
    const size_t parts = self->rules->shares.count;
    const uint64_t affordable = MOST_WORK / ((self->components.count + 1) * parts);
    const uint64_t deals = SW_MIN(SW_MAX(affordable, FEWEST_DEALS), MOST_DEALS);
    uint64_t placings = 1;
    size_t placed = 0, most_empty = parts;
    for (; placed < self->components.count && placings * parts <= SW_MIN(affordable, MOST_PLACINGS);
         placed++)
        placings *= parts;
    plan nearest = {0};
    double least = INFINITY;
    for (uint64_t i = 0; i < deals + placings; i++) {
        const plan how = i < deals ? (plan){i, 0} : (plan){i - deals, placed};
        const double distance = deal(self, how);
        if (is_within(self, TOLERANCE / 50))
            return;
        /* Emptying a part is too high a price for being nearer. */
        if (distance < least && count_empty_parts(self) <= most_empty) {
            least = distance;
            nearest = how;
            most_empty = count_empty_parts(self);
        }
    }
    deal(self, nearest);
}

static sw_status warn(const dealer *self, const sw_observer *observer, sw_error *err)
{
    sw_buffer sizes = {0};
    sw_text text = sw_text_begin(&sizes, err);
    for (size_t i = 0; i < self->rules->shares.count; i++)
        sw_put_format(&text, "%s%" PRIu64, i > 0 ? ", " : "", self->sizes[i]);
    const sw_status status = sw_text_end(&text);
    if (status == SW_OK && self->components.items[0].size == 1)
        sw_tell(observer, SW_WARNING,
                "there are too few sequences for the shares of `split`; the parts have %s",
                (const char *)sizes.data);
    else if (status == SW_OK)
        sw_tell(observer, SW_WARNING,
                "the components are too large for the shares of `split`: the largest has %" PRIu32
                " of the %.0f sequences. No link is cut, so the nearest split has parts of %s; a "
                "higher `min_identity` or `min_cover` gives smaller components",
                self->components.items[0].size, self->sequences, (const char *)sizes.data);
    sw_buffer_free(&sizes);
    return status;
}

static sw_status list_components(dealer *self, const sw_cluster_input *input,
                                 const uint32_t *components, sw_error *err)
{
    uint32_t *sizes = self->part_of;
    for (uint32_t node = 0; node < input->node_count; node++)
        sizes[components[node]] += input->nodes[node].copies;
    for (uint32_t node = 0; node < input->node_count; node++)
        if (sizes[node] > 0)
            SW_TRY(sw_array_push(&self->components, err,
                                 (component){node, sizes[node], SW_FOLD(self->rules->seed, node)}));
    sw_array_sort(&self->components, largest_first);
    return SW_OK;
}

sw_status sw_split_components(const sw_cluster_rules *rules, const sw_cluster_input *input,
                              const uint32_t *components, const sw_observer *observer,
                              uint32_t *parts, uint64_t *part_sizes, sw_error *err)
{
    dealer self = {rules, (double)input->entries.count,
                   .part_of = calloc((size_t)input->node_count + 1, sizeof *self.part_of)};
    self.sizes = part_sizes;
    sw_status status =
        self.part_of ? list_components(&self, input, components, err) : sw_out_of_memory(err);
    if (status == SW_OK && self.components.count > 0) {
        deal_nearest(&self);
        for (size_t i = 0; i < input->entries.count; i++)
            parts[i] = self.part_of[components[input->node_of[i]]] + 1;
        if (!is_within(&self, TOLERANCE))
            status = warn(&self, observer, err);
    }
    sw_array_free(&self.components);
    free(self.part_of);
    return status;
}
