#include "search/cluster/sequences.h"

#include <inttypes.h>
#include <string.h>

#include "format/base/hash.h"
#include "format/base/sorter.h"

static sw_status add_entry(void *context, const sw_entry *subject, sw_error *err)
{
    sw_cluster_input *self = context;
    if (self->entries.count == INT32_MAX)
        return sw_fail(err, SW_EINPUT, "a clustering takes at most %d sequences", INT32_MAX);
    sw_entry own = *subject;
    own.id = sw_arena_text(&self->text, subject->id, subject->id_length);
    own.header = sw_arena_text(&self->text, subject->header, subject->header_length);
    own.letters = sw_arena_text(&self->text, subject->letters, subject->length);
    if (!own.id || !own.header || !own.letters)
        return sw_out_of_memory(err);
    self->fingerprint = sw_fingerprint(self->fingerprint, own.id, own.id_length);
    self->fingerprint = sw_fingerprint(self->fingerprint, own.letters, own.length);
    return sw_array_push(&self->entries, err, own);
}

static const char *text_of(const sw_entry *entry, bool of_letters)
{
    return of_letters ? entry->letters : entry->id;
}

/* For each position, the first that has the same id, or the same letters. `keys` has room for twice
 * the entries. */
static void find_firsts(const sw_cluster_input *self, bool of_letters, sw_keyed *keys,
                        uint32_t *firsts)
{
    const sw_entry *entries = self->entries.items;
    const size_t count = self->entries.count;
    for (size_t i = 0; i < count; i++) {
        const size_t size = of_letters ? entries[i].length : entries[i].id_length;
        keys[i] = (sw_keyed){sw_fingerprint(0, text_of(&entries[i], of_letters), size), .value = i};
    }
    sw_radix_sort(keys, keys + count, count);
    for (size_t i = 0, start = 0; i < count; i++) {
        if (keys[i].key != keys[start].key)
            start = i;
        const char *text = text_of(&entries[keys[i].value], of_letters);
        size_t same = start;
        while (same < i && strcmp(text, text_of(&entries[keys[same].value], of_letters)) != 0)
            same++;
        firsts[keys[i].value] = (uint32_t)keys[same].value;
    }
}

static sw_status check_ids(const sw_cluster_input *self, const char *name, sw_keyed *keys,
                           sw_error *err)
{
    uint32_t *firsts = self->node_of;
    find_firsts(self, false, keys, firsts);
    for (uint32_t i = 0; i < self->entries.count; i++)
        if (firsts[i] != i)
            return sw_fail(err, SW_EINPUT,
                           "%s: sequences %" PRIu32 " and %" PRIu32
                           " have the repeated id '%s', so the table could not tell them apart; "
                           "give each an id of its own",
                           name, firsts[i] + 1, i + 1, self->entries.items[i].id);
    return SW_OK;
}

static void number_nodes(sw_cluster_input *self, sw_keyed *keys)
{
    const sw_entry *entries = self->entries.items;
    const uint32_t count = (uint32_t)self->entries.count;
    uint32_t *firsts = self->node_of;
    find_firsts(self, true, keys, firsts);
    for (uint32_t i = count; i-- > 0;) {
        if (firsts[i] == i)
            continue;
        self->next_copy[i] = self->next_copy[firsts[i]];
        self->next_copy[firsts[i]] = i;
    }
    for (uint32_t i = 0; i < count; i++)
        if (firsts[i] == i)
            keys[self->node_count++] = (sw_keyed){UINT32_MAX - entries[i].length, .value = i};
    sw_radix_sort(keys, keys + count, self->node_count);
    for (uint32_t node = 0; node < self->node_count; node++) {
        uint32_t position = (uint32_t)keys[node].value;
        self->nodes[node] = (sw_node){position, entries[position].length, 0};
        do {
            self->node_of[position] = node;
            self->nodes[node].copies++;
        } while ((position = self->next_copy[position]) != SW_NO_COPY);
    }
}

sw_status sw_cluster_input_read(const sw_searcher *searcher, const char *name,
                                sw_cluster_input *out, sw_error *err)
{
    SW_TRY(sw_searcher_visit(searcher, add_entry, out, err));
    const size_t room = out->entries.count + 1;
    out->node_of = calloc(room, sizeof *out->node_of);
    out->next_copy = calloc(room, sizeof *out->next_copy);
    out->nodes = calloc(room, sizeof *out->nodes);
    sw_keyed *keys = calloc(2 * room, sizeof *keys);
    const sw_status status = out->node_of && out->next_copy && out->nodes && keys
                                 ? check_ids(out, name, keys, err)
                                 : sw_out_of_memory(err);
    if (status == SW_OK)
        number_nodes(out, keys);
    free(keys);
    return status;
}

void sw_cluster_input_free(sw_cluster_input *input)
{
    sw_array_free(&input->entries);
    free(input->node_of);
    free(input->next_copy);
    free(input->nodes);
    sw_arena_free(&input->text);
}

uint64_t sw_residues_of(const sw_cluster_input *input, const uint32_t *nodes, size_t count)
{
    uint64_t residues = 0;
    for (size_t i = 0; i < count; i++)
        residues += input->nodes[nodes[i]].length;
    return residues;
}
