/* The indexes. Sorting the ids also brings repeated ids together. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "format/swdb/draft.h"

enum { MOST_WARNINGS = 10, MOST_SHOWN = 200 };

typedef struct {
    swdb_id_item first, again;
    char id[MOST_SHOWN + 1]; /* cut for the message */
} repeat;

typedef struct {
    uint64_t hash;
    sw_buffer first; /* the item with which that hash first came */
    uint64_t count;
    repeat earliest[MOST_WARNINGS + 1]; /* in input order; the last is room to insert */
} repeats;

static void note_repeat(repeats *seen, const sw_sort_item *item)
{
    const swdb_id_item *again = item->bytes;
    size_t at = (size_t)SW_MIN(seen->count, MOST_WARNINGS);
    seen->count++;
    for (; at > 0 && seen->earliest[at - 1].again.position > again->position; at--)
        seen->earliest[at] = seen->earliest[at - 1];
    seen->earliest[at] = (repeat){.first = *(swdb_id_item *)seen->first.data, .again = *again};
    memcpy(seen->earliest[at].id, again + 1, SW_MIN(item->size - sizeof *again, MOST_SHOWN));
}

static sw_status look_for_repeat(repeats *seen, const sw_sort_item *item, sw_error *err)
{
    if (seen->first.size == 0 || item->key != seen->hash) {
        seen->hash = item->key;
        seen->first.size = 0;
        return sw_buffer_append(&seen->first, item->bytes, item->size, err);
    }
    const size_t head = sizeof(swdb_id_item);
    if (item->size == seen->first.size &&
        memcmp(seen->first.data + head, (const char *)item->bytes + head, item->size - head) == 0)
        note_repeat(seen, item);
    return SW_OK;
}

typedef struct {
    const char *input;
    char line[24];
} place;

static place place_of(const sw_build_options *options, swdb_origin origin)
{
    place found = {.input = sw_input_name(options->inputs[origin.input])};
    if (origin.line)
        (void)snprintf(found.line, sizeof found.line, ":%" PRIu64, origin.line);
    return found;
}

static void warn_of_repeats(const sw_build_options *options, const repeats *seen)
{
    for (size_t i = 0; i < SW_MIN(seen->count, MOST_WARNINGS); i++) {
        const repeat *one = &seen->earliest[i];
        const place again = place_of(options, one->again.origin);
        const place first = place_of(options, one->first.origin);
        sw_tell(options->observer, SW_WARNING,
                "%s%s: duplicate id '%s', first seen at %s%s; both records are kept%s", again.input,
                again.line, one->id, first.input, first.line,
                options->replace_any || one->first.origin.input == one->again.origin.input
                    ? ""
                    : ", unless `replace` is given");
    }
    if (seen->count > MOST_WARNINGS)
        sw_tell(options->observer, SW_WARNING,
                "%" PRIu64 " records have a duplicate id; only the first %d are listed",
                seen->count, MOST_WARNINGS);
}

static sw_status draw_ids(swdb_draft *draft, swdb_pager *out, repeats *seen, sw_error *err)
{
    for (uint64_t i = 0; i < draft->header.sequences; i++) {
        sw_sort_item item;
        SW_TRY(sw_sorter_next(draft->ids, &item, err));
        SW_TRY(look_for_repeat(seen, &item, err));
        const swdb_id_item *id = item.bytes;
        if (out)
            SW_TRY(swdb_pager_add_pair(out, (swdb_pair){item.key, id->position}, err));
    }
    return SW_OK;
}

sw_status swdb_write_accessions(swdb_draft *draft, swdb_pager *out, sw_error *err)
{
    for (uint64_t i = 0; i < draft->accession_count; i++) {
        sw_sort_item item;
        SW_TRY(sw_sorter_next(draft->accessions, &item, err));
        SW_TRY(swdb_pager_add_pair(out, (swdb_pair){item.key, *(const uint64_t *)item.bytes}, err));
    }
    return SW_OK;
}

sw_status swdb_write_ids(swdb_draft *draft, swdb_pager *out, sw_build_result *result, sw_error *err)
{
    repeats seen = {0};
    const sw_status status = draw_ids(draft, out, &seen, err);
    if (status == SW_OK)
        warn_of_repeats(draft->options, &seen);
    result->duplicates = seen.count;
    sw_buffer_free(&seen.first);
    return status;
}
