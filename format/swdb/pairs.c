#include "format/swdb/pairs.h"

#include <inttypes.h>
#include <stdlib.h>

#include "format/seq/accession.h"
#include "format/taxa/taxonomy.h"

void swdb_pairs_start(swdb_pairs *pairs, const sw_db *db, swdb_section_kind kind)
{
    pairs->db = db;
    pairs->kind = kind;
    pairs->count = 0;
}

const char *swdb_pairs_label(swdb_section_kind kind)
{
    return kind == SWDB_IDS ? "id index" : kind == SWDB_TAXA ? "table of taxa" : "accession index";
}

static bool is_possible(const swdb_pairs *self, swdb_pair pair)
{
    const uint64_t sequences = self->db->header.sequences;
    if (self->kind != SWDB_TAXA)
        return pair.value < sequences;
    return pair.key < sequences && pair.value >= 1 && pair.value <= SW_MAX_TAXON;
}

sw_status swdb_pairs_load(swdb_pairs *pairs, uint64_t number, sw_error *err)
{
    swdb_pair_page *page = &pairs->page;
    if (pairs->count && page->number == number)
        return SW_OK;
    pairs->count = 0;
    const sw_db *db = pairs->db;
    const swdb_section *section = db->sections[pairs->kind];
    const size_t size = (size_t)SW_MIN(sizeof *page, section->size - number * sizeof *page);
    const size_t count = (size_t)swdb_pair_count(size);
    SW_TRY(sw_read_at(db->file, page, size, section->offset + number * sizeof *page, err));
    const bool sealed = page->checksum == swdb_seal(&db->header, page, size);
    bool valid = page->number == number;
    for (size_t i = 0; i < count; i++)
        valid &= is_possible(pairs, page->pairs[i]) &&
                 (i == 0 || swdb_pair_precedes(page->pairs[i - 1], page->pairs[i]));
    if (!sealed || !valid)
        return swdb_damaged(db, err, "page %" PRIu64 " of the %s %s", number,
                            swdb_pairs_label(pairs->kind),
                            sealed ? "is impossible" : "fails its checksum");
    pairs->count = count;
    return SW_OK;
}

static uint64_t page_count(const swdb_pairs *self)
{
    return swdb_pages(self->db->sections[self->kind]->size);
}

/* Narrow the search to the page that holds the first pair not before `wanted`, or to the end of the
 * table. Keys are spread evenly, so a few guesses nearly always find it; halving takes over where
 * repeated keys spoil that. The loaded page is the first guess, as it costs nothing. */
static sw_status find_page(swdb_pairs *self, swdb_pair wanted, uint64_t *number, sw_error *err)
{
    enum { GUESSES = 5 };
    uint64_t low = 0, high = page_count(self);
    double low_key = 0;
    double high_key = (double)(self->kind == SWDB_TAXA ? self->db->header.sequences : UINT64_MAX);
    for (int step = 0; low < high; step++) {
        const bool guessing = step < GUESSES && high_key > low_key;
        const double share = guessing ? ((double)wanted.key - low_key) / (high_key - low_key) : 0.5;
        const uint64_t guess = SW_MIN(low + (uint64_t)(share * (double)(high - low)), high - 1);
        const uint64_t probe = step == 0 && self->count ? self->page.number : guess;
        SW_TRY(swdb_pairs_load(self, probe, err));
        const swdb_pair first = self->page.pairs[0], last = self->page.pairs[self->count - 1];
        if (swdb_pair_precedes(last, wanted)) {
            low = probe + 1;
            low_key = (double)last.key;
        } else if (swdb_pair_precedes(wanted, first)) {
            high = probe;
            high_key = (double)first.key;
        } else {
            low = high = probe;
        }
    }
    *number = low;
    return SW_OK;
}

static sw_status enter_page(swdb_pairs *self, uint64_t number, swdb_pair wanted,
                            const swdb_pair **out, sw_error *err)
{
    *out = NULL;
    if (number == page_count(self))
        return SW_OK;
    SW_TRY(swdb_pairs_load(self, number, err));
    self->at = 0;
    for (size_t left = self->count; left > 1; left -= left / 2)
        if (swdb_pair_precedes(self->page.pairs[self->at + left / 2 - 1], wanted))
            self->at += left / 2;
    *out = &self->page.pairs[self->at];
    return SW_OK;
}

sw_status swdb_pairs_seek(swdb_pairs *pairs, swdb_pair wanted, const swdb_pair **out, sw_error *err)
{
    uint64_t number;
    SW_TRY(find_page(pairs, wanted, &number, err));
    return enter_page(pairs, number, wanted, out, err);
}

sw_status swdb_pairs_next(swdb_pairs *pairs, const swdb_pair **out, sw_error *err)
{
    if (pairs->at + 1 == pairs->count)
        return enter_page(pairs, pairs->page.number + 1, (swdb_pair){0}, out, err);
    *out = &pairs->page.pairs[++pairs->at];
    return SW_OK;
}

static int compare_words(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

void swdb_sort_words(sw_buffer *words)
{
    sw_buffer_sort_unique(words, sizeof(uint64_t), compare_words);
}

typedef struct {
    sw_buffer *keys;
    const char *word;
    uint32_t word_length;
    uint64_t in_id_index;
    uint32_t *features;
} key_list;

static sw_status add_key(void *context, const sw_name *name, sw_error *err)
{
    const key_list *list = context;
    if (name->text == list->word && name->stem == list->word_length)
        return SW_OK;
    if (name->extended && !list->features)
        return SW_OK;
    if (name->extended)
        *list->features |= SWDB_EXTENDED_LABELS;
    const uint64_t key = swdb_hash(name->text, name->stem);
    return key == list->in_id_index ? SW_OK : sw_buffer_append(list->keys, &key, sizeof key, err);
}

sw_status swdb_accession_keys(const char *header, uint32_t length, uint32_t id_length,
                              uint64_t id_key, uint32_t *features, sw_buffer *keys, sw_error *err)
{
    keys->size = 0;
    key_list list = {keys, header, id_length, id_key, features};
    SW_TRY(sw_visit_names(header, length, add_key, &list, err));
    const uint64_t *found = (const uint64_t *)keys->data;
    if (keys->size != 2 * sizeof *found || found[0] == found[1]) /* UniProt's two need no sort */
        swdb_sort_words(keys);
    return SW_OK;
}
