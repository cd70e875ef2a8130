#include "search/scan/cpu/groups.h"

enum { ALONE_COST = 8 }; /* of a cell in the pair kernel, against one in the bound scan */

sw_cpu_group sw_cpu_group_first(const sw_isa *isa, unsigned width, bool bound,
                                const sw_cpu_subject *subjects, size_t count)
{
    const unsigned lanes = sw_lane_count(isa, width);
    const uint32_t longest = subjects->sequence.length;
    sw_cpu_group group = {subjects, 1, longest, longest, true, {isa, width, .longest = longest}};
    const sw_cpu_group single = group;
    const uint64_t pair_cost = ALONE_COST / (bound ? 1 : 2) / SW_MIN(width, 2);
    for (; group.count < SW_MIN(count, lanes); group.count++) {
        const uint32_t length = subjects[group.count].sequence.length;
        if (length > longest)
            break;
        /* Would the group be shorter by more than it costs to take those before this singly? */
        if ((uint64_t)(longest - length) * lanes > group.residues * pair_cost)
            return single;
        group.shortest = SW_MIN(group.shortest, length);
        group.residues += length;
    }
    group.alone = false;
    const bool pays =
        group.count == lanes || group.residues * pair_cost >= (uint64_t)longest * lanes;
    return lanes > 0 && pays ? group : single;
}

void sw_cpu_group_fill(const sw_cpu_group *group)
{
    sw_sequence sequences[SW_MAX_LANES];
    for (uint32_t i = 0; i < group->count; i++)
        sequences[i] = group->subjects[i].sequence;
    sw_lanes_fill(&group->lanes, sequences, group->count);
}

double sw_cpu_group_cost(const sw_cpu_group *group)
{
    return group->alone ? (double)group->residues * ALONE_COST
                        : (double)sw_lanes_size(&group->lanes);
}

static uint8_t digit_of(const sw_cpu_subject *subject, unsigned shift)
{
    return (uint8_t)((SW_LONGEST_ORDINARY - subject->sequence.length) >> shift);
}

static void sort_by_digit(const sw_cpu_subject *from, size_t count, unsigned shift,
                          sw_cpu_subject *to)
{
    size_t starts[UINT8_MAX + 2] = {0};
    for (size_t i = 0; i < count; i++)
        starts[digit_of(&from[i], shift) + 1]++;
    for (unsigned digit = 0; digit < UINT8_MAX; digit++)
        starts[digit + 1] += starts[digit];
    for (size_t i = 0; i < count; i++)
        to[starts[digit_of(&from[i], shift)]++] = from[i];
}

/* The other threads wait for this, and qsort() would take longer than their scan of one query. */
static sw_status sort_subjects(sw_buffer *buffer, sw_error *err)
{
    const size_t count = buffer->size / sizeof(sw_cpu_subject);
    sw_cpu_subject *subjects = (sw_cpu_subject *)buffer->data;
    size_t sorted = 1;
    while (sorted < count &&
           subjects[sorted].sequence.length <= subjects[sorted - 1].sequence.length)
        sorted++;
    if (sorted >= count)
        return SW_OK;
    SW_TRY(sw_buffer_reserve(buffer, buffer->size, err));
    subjects = (sw_cpu_subject *)buffer->data;
    sort_by_digit(subjects, count, 0, subjects + count);
    sort_by_digit(subjects + count, count, 8, subjects);
    return SW_OK;
}

sw_status sw_cpu_make_groups(const sw_isa *isa, unsigned width, sw_buffer *subjects,
                             sw_buffer *groups, sw_error *err)
{
    SW_TRY(sort_subjects(subjects, err));
    const sw_cpu_subject *all = (const sw_cpu_subject *)subjects->data;
    const size_t count = subjects->size / sizeof *all;
    groups->size = 0;
    for (size_t done = 0; done < count;) {
        const sw_cpu_group group = sw_cpu_group_first(isa, width, true, all + done, count - done);
        SW_TRY(sw_buffer_append(groups, &group, sizeof group, err));
        done += group.count;
    }
    return SW_OK;
}
