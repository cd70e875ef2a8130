/* Whether a name means an accession is known only at the end, since any later record may have it as
 * its id. So from the first record in such doubt, all wait. If the list has literals, all records
 * wait for those to be settled first. */
#include "format/swdb/removal.h"

#include <stdlib.h>

struct swdb_first_removed {
    uint64_t input; /* plus 1 */
    uint64_t content;
};

typedef struct {
    swdb_removal *removal;
    const swdb_input_record *input;
    bool removed, in_doubt;
} verdict;

static sw_status settle_list(swdb_removal *self, sw_error *err)
{
    sw_id_list *list = &self->list;
    for (size_t i = 0; i < self->literals.count; i++)
        if (sw_name_set_has_found(&self->literals, i))
            sw_id_list_take_literal(list, i);
    sw_name_set_free(&self->literals);
    sw_id_list_settle(list);
    SW_TRY(sw_name_set_fill(&self->set, list->ids, list->count, err));
    SW_TRY(sw_name_set_fill(&self->others, list->others.ids, list->others.count, err));
    self->first = calloc(self->set.key_count + 1, sizeof *self->first);
    return self->first ? SW_OK : sw_out_of_memory(err);
}

sw_status swdb_removal_start(swdb_removal *removal, sw_error *err)
{
    if (!removal->options->remove_path)
        return SW_OK;
    SW_TRY(sw_id_list_read(removal->options->remove_path, &removal->list, err));
    const sw_id_words *literals = &removal->list.literals;
    return literals->count > 0
               ? sw_name_set_fill(&removal->literals, literals->ids, literals->count, err)
               : settle_list(removal, err);
}

/* A listed record that a later input has in another form may be a correction. */
static sw_status note_listing(void *context, size_t key, bool exact, sw_error *err)
{
    verdict *found = context;
    const swdb_removal *self = found->removal;
    if (!exact && !self->settled) {
        found->in_doubt = true;
        return SW_OK;
    }
    found->removed = true;
    const sw_record *record = &found->input->record;
    const struct swdb_first_removed now = {found->input->origin.input + 1,
                                           swdb_hash(record->header, record->header_length) +
                                               3 * swdb_hash(record->residues, record->length)};
    struct swdb_first_removed *first = &self->first[key];
    *first = first->input ? *first : now;
    if (first->input == now.input || first->content == now.content)
        return SW_OK;
    const char *const *inputs = self->options->inputs;
    return sw_fail(err, SW_EINPUT,
                   "%s: would remove '%.*s' from %s as well as a different record from %s; to keep "
                   "a corrected record, give `replace` and take its id off the list, and to remove "
                   "both, join the inputs in a run of their own first",
                   self->list.name, (int)SW_MIN(record->id_length, 200), record->header,
                   sw_input_name(inputs[now.input - 1]), sw_input_name(inputs[first->input - 1]));
}

static sw_status ignore_key(void *context, size_t key, bool exact, sw_error *err)
{
    (void)context, (void)key, (void)exact, (void)err;
    return SW_OK;
}

static sw_status judge(void *context, const swdb_input_record *input, sw_error *err)
{
    swdb_removal *self = context;
    verdict found = {.removal = self, .input = input};
    if (self->set.count > 0)
        SW_TRY(sw_name_set_match(&self->set, &input->record, note_listing, &found, err));
    if (found.removed) {
        self->result->removed++;
        return SW_OK;
    }
    if (!self->settled && (found.in_doubt || self->before_names.sorter))
        return swdb_queue_put(&self->before_names, self->options, input, err);
    if (self->others.count > 0)
        SW_TRY(sw_name_set_match(&self->others, &input->record, ignore_key, NULL, err));
    return swdb_replacer_pass(self->next, input, err);
}

sw_status swdb_removal_pass(swdb_removal *removal, const swdb_input_record *input, sw_error *err)
{
    if (removal->literals.count == 0)
        return judge(removal, input, err);
    SW_TRY(sw_name_set_match(&removal->literals, &input->record, ignore_key, NULL, err));
    return swdb_queue_put(&removal->before_list, removal->options, input, err);
}

sw_status swdb_removal_finish(swdb_removal *removal, sw_error *err)
{
    if (removal->literals.count > 0)
        SW_TRY(settle_list(removal, err));
    SW_TRY(swdb_queue_drain(&removal->before_list, judge, removal, err));
    sw_name_set_settle(&removal->set);
    removal->settled = true;
    SW_TRY(swdb_queue_drain(&removal->before_names, judge, removal, err));
    for (size_t i = 0; i < removal->others.count; i++)
        if (sw_name_set_has_found(&removal->others, i))
            return sw_id_list_refuse(&removal->list, i, err);
    return SW_OK;
}

void swdb_removal_warn_of_unfound(const swdb_removal *removal)
{
    size_t missing = 0;
    const char *example = NULL;
    for (size_t i = 0; i < removal->set.count; i++)
        if (!sw_name_set_has_found(&removal->set, i) && missing++ == 0)
            example = removal->list.ids[i].text;
    if (missing)
        sw_tell(removal->options->observer, SW_WARNING,
                "%s: ids to remove that were not found in any input: %zu, such as '%.200s'; give "
                "the first word of a header, or an accession in it",
                removal->list.name, missing, example);
}

void swdb_removal_free(swdb_removal *removal)
{
    sw_name_set_free(&removal->literals);
    sw_name_set_free(&removal->set);
    sw_name_set_free(&removal->others);
    sw_id_list_free(&removal->list);
    free(removal->first);
    swdb_queue_free(&removal->before_list);
    swdb_queue_free(&removal->before_names);
}
