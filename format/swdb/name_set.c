/* Matches a list of ids and accessions against records' headers. */
#include "format/swdb/name_set.h"

#include <stdlib.h>
#include <string.h>

#include "format/base/text.h"
#include "format/swdb/layout.h"

static sw_name_key key_of(const char *text, size_t length)
{
    const size_t stem = sw_stem_length(text, length);
    return (sw_name_key){
        .hash = swdb_hash(text, stem), .text = text, .length = length, .stem = stem};
}

static int compare_keys(const void *left, const void *right)
{
    const sw_name_key *a = left, *b = right;
    if (a->hash != b->hash)
        return SW_COMPARE(a->hash, b->hash);
    if (a->length != b->length)
        return SW_COMPARE(a->length, b->length);
    return memcmp(a->text, b->text, a->length);
}

static sw_name_key *find(const sw_name_set *set, const char *text, size_t length)
{
    const sw_name_key key = key_of(text, length);
    return bsearch(&key, set->keys, set->key_count, sizeof key, compare_keys);
}

/* Until the keys are sorted, `names` holds where each untagged text starts and ends. */
static sw_id untagged(const sw_name_set *set, size_t name)
{
    const sw_name_keys place = set->names[name];
    return (sw_id){(const char *)set->untagged.data + place.exact, place.loose - place.exact};
}

static sw_status untag(sw_name_set *set, const sw_id *names, size_t *changed, sw_error *err)
{
    for (size_t i = 0; i < set->count; i++) {
        const size_t start = set->untagged.size;
        if (memmem(names[i].text, names[i].length, "\\x",
                   2)) /* as reports show a control character */
            SW_TRY(sw_append_unescaped(&set->untagged, names[i].text, names[i].length, err));
        else
            SW_TRY(sw_append_untagged(&set->untagged, names[i].text, names[i].length, err));
        if (set->untagged.size - start == names[i].length)
            set->untagged.size = start;
        *changed += set->untagged.size > start;
        set->names[i] = (sw_name_keys){start, set->untagged.size};
    }
    return SW_OK;
}

static void make_keys(sw_name_set *set, const sw_id *names)
{
    size_t count = 0;
    for (size_t i = 0; i < set->count; i++) {
        const sw_id other = untagged(set, i);
        set->keys[count++] = key_of(names[i].text, names[i].length);
        if (other.length)
            set->keys[count++] = key_of(other.text, other.length);
    }
    qsort(set->keys, count, sizeof *set->keys, compare_keys);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || compare_keys(&set->keys[set->key_count - 1], &set->keys[i]) != 0)
            set->keys[set->key_count++] = set->keys[i];
}

sw_status sw_name_set_fill(sw_name_set *set, const sw_id *names, size_t count, sw_error *err)
{
    set->names = calloc(count + 1, sizeof *set->names);
    if (!set->names)
        return sw_out_of_memory(err);
    set->count = count;
    size_t changed = 0;
    SW_TRY(untag(set, names, &changed, err));
    set->keys = calloc(count + changed + 1, sizeof *set->keys);
    if (!set->keys)
        return sw_out_of_memory(err);
    make_keys(set, names);
    for (size_t i = 0; i < count; i++) {
        const sw_id other = untagged(set, i);
        sw_name_key *exact = find(set, names[i].text, names[i].length);
        sw_name_key *loose = other.length ? find(set, other.text, other.length) : exact;
        exact->is_listed = loose->is_wanted_loosely = true;
        set->names[i] = (sw_name_keys){(size_t)(exact - set->keys), (size_t)(loose - set->keys)};
    }
    return SW_OK;
}

typedef struct {
    sw_name_set *set;
    sw_key_visitor visit;
    void *context;
} matcher;

static sw_status match_exactly(const matcher *self, const char *id, size_t length, sw_error *err)
{
    sw_name_key *key = find(self->set, id, length);
    if (!key || !key->is_listed)
        return SW_OK;
    key->found_exactly = true;
    return self->visit(self->context, (size_t)(key - self->set->keys), true, err);
}

static size_t first_with_hash(const sw_name_set *set, uint64_t hash)
{
    return sw_first_from(set->keys, set->key_count, hash, hash);
}

static bool is_loose_match(const sw_name_key *key, const sw_name *name)
{
    const bool both_have_versions = key->length > key->stem && name->length > name->stem;
    return key->stem == name->stem && (!both_have_versions || key->length == name->length) &&
           memcmp(key->text, name->text, SW_MIN(key->length, name->length)) == 0;
}

static sw_status match_loosely(void *context, const sw_name *name, sw_error *err)
{
    const matcher *self = context;
    const sw_name_set *set = self->set;
    const uint64_t hash = swdb_hash(name->text, name->stem);
    for (size_t i = first_with_hash(set, hash); i < set->key_count && set->keys[i].hash == hash;
         i++) {
        if (!set->keys[i].is_wanted_loosely || !is_loose_match(&set->keys[i], name))
            continue;
        set->keys[i].found_loosely = true;
        SW_TRY(self->visit(self->context, i, false, err));
    }
    return SW_OK;
}

sw_status sw_name_set_match(sw_name_set *set, const sw_record *record, sw_key_visitor visit,
                            void *context, sw_error *err)
{
    matcher self = {set, visit, context};
    /* The two differ where Ctrl-A ends the id within the header's first word. */
    const uint32_t id = sw_header_id_length(record->header, record->header_length);
    const uint32_t word = swdb_id_length(record->header, record->header_length);
    SW_TRY(match_exactly(&self, record->header, id, err));
    if (word != id)
        SW_TRY(match_exactly(&self, record->header, word, err));
    return sw_visit_names(record->header, record->header_length, match_loosely, &self, err);
}

bool sw_name_set_settle(sw_name_set *set)
{
    bool any = false;
    for (size_t i = 0; i < set->key_count; i++)
        set->keys[i].is_wanted_loosely = false;
    for (size_t i = 0; i < set->count; i++)
        if (!set->keys[set->names[i].exact].found_exactly)
            any = set->keys[set->names[i].loose].is_wanted_loosely = true;
    return any;
}

bool sw_name_set_has_found(const sw_name_set *set, size_t name)
{
    return set->keys[set->names[name].exact].found_exactly ||
           set->keys[set->names[name].loose].found_loosely;
}

void sw_name_set_free(sw_name_set *set)
{
    free(set->keys);
    free(set->names);
    sw_buffer_free(&set->untagged);
    *set = (sw_name_set){0};
}
