/* Reads the sections that consist of pages: the two indexes, the records' taxa, and the tree. */
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "format/swdb/reader.h"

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

/* The tree of taxa. */

struct sw_taxonomy {
    const sw_db *db;
    uint64_t page_count;
    _Atomic(swdb_tree_page *) *pages; /* NULL until read */
};

sw_status swdb_open_taxonomy(sw_db *db, sw_error *err)
{
    if (!db->sections[SWDB_TREE])
        return SW_OK;
    sw_taxonomy *self = db->taxonomy = calloc(1, sizeof *self);
    const uint64_t page_count = swdb_pages(db->sections[SWDB_TREE]->size);
    if (!self || !(self->pages = calloc((size_t)page_count, sizeof *self->pages)))
        return sw_out_of_memory(err);
    self->db = db;
    self->page_count = page_count;
    return SW_OK;
}

void swdb_close_taxonomy(sw_db *db)
{
    if (!db->taxonomy)
        return;
    for (uint64_t i = 0; i < db->taxonomy->page_count; i++)
        free(atomic_load(&db->taxonomy->pages[i]));
    free((void *)db->taxonomy->pages);
    free(db->taxonomy);
}

const sw_taxonomy *sw_db_taxonomy(const sw_db *db)
{
    return db->taxonomy;
}

static bool page_is_possible(const swdb_tree_page *page)
{
    if (page->count < 1 || page->count > SW_COUNT(page->nodes) || page->reserved[0] ||
        page->reserved[1])
        return false;
    const char *const start = (const char *)page, *text = (const char *)(page->nodes + page->count);
    for (uint32_t i = 0; i < page->count; i++) {
        const swdb_node *node = &page->nodes[i];
        if (node->taxon <= (i ? node[-1].taxon : 0) || node->taxon > SW_MAX_TAXON ||
            (node->depth > SW_MAX_TAXON_DEPTH && node->depth != SWDB_MERGED) ||
            (node->depth == 0) != (node->parent == node->taxon) || node->text_at != text - start)
            return false;
        for (int each = 0; each < SW_TAXON_TEXTS; each++, text++)
            if (!(text = memchr(text, 0, (size_t)(start + sizeof *page - text))))
                return false;
    }
    return true;
}

static sw_status bad_page(const sw_db *db, uint64_t number, const char *fault, sw_error *err)
{
    return swdb_damaged(db, err, "page %" PRIu64 " of the taxonomy %s", number, fault);
}

static sw_status read_tree_page(const sw_db *db, uint64_t number, swdb_tree_page *page,
                                sw_error *err)
{
    SW_TRY(sw_read_at(db->file, page, sizeof *page,
                      db->sections[SWDB_TREE]->offset + number * sizeof *page, err));
    if (page->checksum != swdb_tree_seal(page))
        return bad_page(db, number, "fails its checksum", err);
    if (page->number != number || !page_is_possible(page))
        return bad_page(db, number, "is impossible", err);
    return SW_OK;
}

sw_status swdb_tree_page_at(const sw_taxonomy *taxonomy, uint64_t number,
                            const swdb_tree_page **out, sw_error *err)
{
    *out = atomic_load(&taxonomy->pages[number]);
    if (*out)
        return SW_OK;
    swdb_tree_page *page = malloc(sizeof *page), *earlier = NULL;
    if (!page)
        return sw_out_of_memory(err);
    const sw_status status = read_tree_page(taxonomy->db, number, page, err);
    if (status == SW_OK &&
        atomic_compare_exchange_strong(&taxonomy->pages[number], &earlier, page)) {
        *out = page;
        return SW_OK;
    }
    free(page);
    *out = earlier;
    return status;
}

void swdb_node_texts(const swdb_tree_page *page, const swdb_node *node,
                     const char *texts[SW_TAXON_TEXTS])
{
    texts[0] = (const char *)page + node->text_at;
    for (int i = 1; i < SW_TAXON_TEXTS; i++)
        texts[i] = texts[i - 1] + strlen(texts[i - 1]) + 1;
}

/* `node` is NULL for a taxon that is not there. */
typedef struct {
    const swdb_tree_page *page;
    const swdb_node *node;
} node_ref;

static int compare_with_node(const void *taxon, const void *node)
{
    const uint32_t a = *(const uint32_t *)taxon, b = ((const swdb_node *)node)->taxon;
    return SW_COMPARE(a, b);
}

static sw_status locate(const sw_taxonomy *self, uint32_t taxon, node_ref *out, sw_error *err)
{
    *out = (node_ref){0};
    for (uint64_t low = 0, high = self ? self->page_count : 0; low < high;) {
        const uint64_t middle = low + (high - low) / 2;
        SW_TRY(swdb_tree_page_at(self, middle, &out->page, err));
        const swdb_node *nodes = out->page->nodes;
        if (taxon < nodes[0].taxon) {
            high = middle;
        } else if (taxon > nodes[out->page->count - 1].taxon) {
            low = middle + 1;
        } else {
            out->node = bsearch(&taxon, nodes, out->page->count, sizeof *nodes, compare_with_node);
            break;
        }
    }
    return SW_OK;
}

/* Depths fall by one at each step, which rules out circles. */
static sw_status locate_parent(const sw_taxonomy *self, node_ref child, node_ref *out,
                               sw_error *err)
{
    *out = child;
    const swdb_node *node = child.node;
    if (node->depth == 0)
        return SW_OK;
    SW_TRY(locate(self, node->parent, out, err));
    if (out->node && out->node->depth != SWDB_MERGED &&
        (node->depth == SWDB_MERGED || node->depth == out->node->depth + 1))
        return SW_OK;
    return swdb_damaged(self->db, err, "taxon %" PRIu32 " is out of place in the taxonomy",
                        node->taxon);
}

sw_status sw_taxonomy_find(const sw_taxonomy *taxonomy, uint32_t id, sw_taxon *out, sw_error *err)
{
    *out = (sw_taxon){0, 0, "", "", "", ""};
    node_ref found, parent;
    SW_TRY(locate(taxonomy, id, &found, err));
    if (!found.node)
        return SW_OK;
    if (found.node->depth == SWDB_MERGED)
        SW_TRY(locate_parent(taxonomy, found, &found, err));
    SW_TRY(locate_parent(taxonomy, found, &parent, err));
    const char *texts[SW_TAXON_TEXTS];
    swdb_node_texts(found.page, found.node, texts);
    *out = (sw_taxon){.id = found.node->taxon,
                      .parent = found.node->depth ? found.node->parent : 0,
                      .rank = texts[SW_TAXON_RANK],
                      .scientific_name = texts[SW_TAXON_SCIENTIFIC_NAME],
                      .common_name = texts[SW_TAXON_COMMON_NAME],
                      .blast_name = texts[SW_TAXON_BLAST_NAME]};
    return SW_OK;
}

sw_status sw_taxonomy_size(const sw_taxonomy *taxonomy, uint64_t *taxa, sw_error *err)
{
    const swdb_tree_page *page = NULL;
    if (taxonomy)
        SW_TRY(swdb_tree_page_at(taxonomy, 0, &page, err));
    *taxa = page ? page->total : 0;
    return SW_OK;
}

sw_status swdb_check_tree_page(const sw_db *db, uint64_t number, uint64_t *nodes, sw_error *err)
{
    const swdb_tree_page *page, *before;
    SW_TRY(swdb_tree_page_at(db->taxonomy, number, &page, err));
    SW_TRY(swdb_tree_page_at(db->taxonomy, number - (number > 0), &before, err));
    if (page->total != before->total ||
        (number > 0 && before->nodes[before->count - 1].taxon >= page->nodes[0].taxon))
        return bad_page(db, number, "is out of order", err);
    for (uint32_t i = 0; i < page->count; i++) {
        node_ref parent;
        SW_TRY(locate_parent(db->taxonomy, (node_ref){page, &page->nodes[i]}, &parent, err));
    }
    *nodes += page->count;
    return SW_OK;
}
