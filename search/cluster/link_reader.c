#include "search/cluster/link_reader.h"

/* Move on to the next pair of the link's copies. Those of one node pair with the later ones. */
static bool next_copies(sw_link_reader *self)
{
    const uint32_t *next_copy = self->input->next_copy;
    if ((self->second_copy = next_copy[self->second_copy]) != SW_NO_COPY)
        return true;
    if ((self->first_copy = next_copy[self->first_copy]) == SW_NO_COPY)
        return false;
    const bool one_node = self->link.first == self->link.second;
    self->second_copy = one_node ? next_copy[self->first_copy] : (uint32_t)self->link.second;
    return self->second_copy != SW_NO_COPY;
}

sw_status sw_link_reader_next(sw_link_reader *reader, const sw_link **out, sw_error *err)
{
    sw_link_reader *self = reader;
    *out = NULL;
    if (atomic_load(self->cancelled))
        return sw_stopped(err);
    if (!self->links)
        return sw_fail(err, SW_EUSAGE, "links need `with_pairs`, and a `shard` gives none");
    if (!self->has_link || !next_copies(self)) {
        sw_sort_item item;
        self->has_link = false;
        SW_TRY(sw_sorter_next(self->links, &item, err));
        if (!item.bytes)
            return SW_OK;
        self->has_link = true;
        self->link = *(const sw_link *)item.bytes;
        self->first_copy = (uint32_t)self->link.first;
        self->second_copy = (uint32_t)self->link.second;
        if (self->first_copy == self->second_copy)
            next_copies(self);
    }
    self->given = self->link;
    self->given.first = self->first_copy;
    self->given.second = self->second_copy;
    if (self->first_copy > self->second_copy)
        self->given = sw_link_reversed(self->given);
    *out = &self->given;
    return SW_OK;
}
