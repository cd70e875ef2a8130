/* Selects the records of databases by lists of ids and taxa. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "format/db.h"
#include "format/swdb/reader.h"

/* Clades: a user's list of taxa, each standing for itself and its descendants. */

enum { CACHE_SIZE = 1 << 20, NCBI_ROOT = 1 };

typedef struct {
    uint32_t taxon;
    bool known, used;
} listed_taxon;

/* A listed taxon by its number in the current tree. */
typedef struct {
    uint32_t taxon, listed;
} root;

/* Start from {0}, and free it after a failure too. */
typedef struct {
    const char *field; /* the option, for messages */
    SW_ARRAY(listed_taxon) listed;
    SW_ARRAY(root) roots;
    bool exact; /* without descendants */
    const sw_taxonomy *taxonomy;
    uint32_t top;      /* the root above all listed taxa; 0 if they have several */
    uint32_t unplaced; /* a taxon outside them all, whose ancestors the tree does not have */
    uint32_t unknown;  /* one that the tree lacks altogether */
    uint32_t *cache;   /* of recent answers: twice a taxon, plus 1 if it is inside */
} clade_list;

static sw_status list_taxa(clade_list *self, const char *text, sw_taxon_array *taxa, sw_error *err)
{
    const sw_status status = sw_parse_taxa(text, strlen(text), taxa, err);
    if (status == SW_EINPUT)
        return sw_fail(err, SW_EUSAGE, "`%s`: %s", self->field, sw_error_text(err));
    SW_TRY(status);
    if (taxa->count == 0)
        return sw_fail(err, SW_EUSAGE, "`%s` is empty; give NCBI's numbers, such as 2,2157",
                       self->field);
    sw_sort_taxa(taxa);
    for (size_t i = 0; i < taxa->count; i++)
        SW_TRY(sw_array_push(&self->listed, err, (listed_taxon){.taxon = taxa->items[i]}));
    return SW_OK;
}

/* Numbers, as sw_parse_taxa() reads them. After "exact:" they stand for themselves alone. */
static sw_status clades_parse(clade_list *clades, const char *field, const char *text,
                              sw_error *err)
{
    static const char exact[] = "exact:";
    clades->field = field;
    clades->exact = strncmp(text, exact, strlen(exact)) == 0;
    text += clades->exact ? strlen(exact) : 0;
    sw_taxon_array taxa = {0};
    const sw_status status = list_taxa(clades, text, &taxa, err);
    sw_array_free(&taxa);
    return status;
}

static int compare_roots(const void *left, const void *right)
{
    const root *a = left, *b = right;
    return SW_COMPARE(a->taxon, b->taxon);
}

/* Answer by this tree from here on. With NULL, a taxon has no descendants. */
static sw_status clades_use(clade_list *clades, const sw_taxonomy *taxonomy, sw_error *err)
{
    if (clades->cache && taxonomy == clades->taxonomy)
        return SW_OK;
    free(clades->cache);
    clades->cache = calloc(CACHE_SIZE, sizeof *clades->cache);
    if (!clades->cache)
        return sw_out_of_memory(err);
    clades->taxonomy = taxonomy;
    clades->roots.count = 0;
    listed_taxon *listed = clades->listed.items;
    for (uint32_t i = 0; i < clades->listed.count; i++) {
        sw_taxon found;
        SW_TRY(sw_taxonomy_find(taxonomy, listed[i].taxon, &found, err));
        listed[i].known |= found.id != 0;
        const root one = {found.id ? found.id : listed[i].taxon, i};
        SW_TRY(sw_array_push(&clades->roots, err, one));
        while (found.parent)
            SW_TRY(sw_taxonomy_find(taxonomy, found.parent, &found, err));
        clades->top = i == 0 || clades->top == found.id ? found.id : 0;
    }
    sw_array_sort(&clades->roots, compare_roots);
    return SW_OK;
}

/* Whether the taxon is listed, maybe under several numbers. */
static bool mark_if_listed(const clade_list *self, uint32_t taxon)
{
    const root *roots = self->roots.items, *end = roots + self->roots.count;
    const root *found = bsearch(&(root){.taxon = taxon}, roots, (size_t)(end - roots),
                                sizeof *roots, compare_roots);
    while (found && found > roots && found[-1].taxon == taxon)
        found--;
    for (const root *each = found; each && each < end && each->taxon == taxon; each++)
        self->listed.items[each->listed].used = true;
    return found != NULL;
}

/* The climb goes past a listed taxon, so that wider ones are marked as used too. */
static sw_status clades_contain(clade_list *clades, uint32_t taxon, bool *inside, sw_error *err)
{
    uint32_t path[SW_MAX_TAXON_DEPTH + 1];
    size_t steps = 0, steps_inside = 0;
    while (taxon && clades->cache[taxon % CACHE_SIZE] / 2 != taxon && steps < SW_COUNT(path)) {
        sw_taxon found;
        SW_TRY(sw_taxonomy_find(clades->taxonomy, taxon, &found, err));
        path[steps++] = taxon;
        if (mark_if_listed(clades, found.id ? found.id : taxon))
            steps_inside = steps;
        const bool cut_off = found.id
                                 ? !found.parent && found.id != NCBI_ROOT && found.id != clades->top
                                 : !clades->taxonomy;
        if (cut_off && steps_inside == 0 && !clades->exact)
            clades->unplaced = path[0];
        if (!found.id && clades->taxonomy && steps_inside == 0 && !clades->exact)
            clades->unknown = taxon;
        taxon = clades->exact ? 0 : found.parent;
    }
    const bool all_inside = taxon && clades->cache[taxon % CACHE_SIZE] % 2;
    for (size_t i = 0; i < steps; i++)
        clades->cache[path[i] % CACHE_SIZE] = 2 * path[i] + (all_inside || i < steps_inside);
    *inside = all_inside || steps_inside > 0;
    return SW_OK;
}

/* What to do about a taxon whose ancestors the tree does not have. */
typedef struct {
    bool tolerated; /* with a warning, as long as some listed taxon was met */
    const char *remedy;
} unplaced_rule;

/* Warn of listed taxa that contained nothing. Fail for one that, besides, no tree knew. Also
 * fail if a taxon may have been inside, for all that the tree tells. */
static sw_status clades_report(const clade_list *clades, unplaced_rule rule,
                               const sw_observer *observer, sw_error *err)
{
    const listed_taxon *listed = clades->listed.items;
    size_t unused = 0;
    uint32_t example = 0;
    for (size_t i = 0; i < clades->listed.count; i++) {
        if (!listed[i].used && !listed[i].known && clades->taxonomy)
            return sw_fail(err, SW_EINPUT,
                           "`%s`: taxon %" PRIu32 " is unknown to the database's taxonomy; check "
                           "the number",
                           clades->field, listed[i].taxon);
        if (!listed[i].used && unused++ == 0)
            example = listed[i].taxon;
    }
    const char *cause = clades->taxonomy ? "the database's taxonomy lacks ancestors"
                                         : "the database holds no taxonomy";
    if (clades->unplaced && (!rule.tolerated || unused == clades->listed.count))
        return sw_fail(err, SW_EINPUT,
                       "`%s`: %s, so it cannot tell whether taxon %" PRIu32
                       " descends from a listed one; %s",
                       clades->field, cause, clades->unplaced, rule.remedy);
    if (clades->unplaced)
        sw_tell(observer, SW_WARNING, "`%s`: %s, so descendants are not included; %s",
                clades->field, cause, rule.remedy);
    if (clades->unknown)
        sw_tell(observer, SW_WARNING,
                "`%s`: records whose taxa the taxonomy lacks, such as %" PRIu32
                ", count as unlisted; build the database with a newer `taxonomy`",
                clades->field, clades->unknown);
    if (unused)
        sw_tell(observer, SW_WARNING, "`%s`: taxa that match no record: %zu, such as %" PRIu32,
                clades->field, unused, example);
    return SW_OK;
}

static void clades_free(clade_list *clades)
{
    sw_array_free(&clades->listed);
    sw_array_free(&clades->roots);
    free(clades->cache);
}

/* The selection. */

typedef struct {
    const sw_db *const *dbs;
    size_t count;
    const sw_observer *observer;
    sw_selection *out;
    sw_db_cursor *cursor;

    bool including; /* the filter at work */
    sw_id_list list;
    size_t missing, first_missing;
    clade_list clades;
    bool saw_taxa, needs_lineages;
} selector;

static void set_bit(sw_selection *selection, uint64_t position, bool value)
{
    const uint64_t bit = UINT64_C(1) << position % 64;
    uint64_t *word = &selection->bits[position / 64];
    *word = value ? *word | bit : *word & ~bit;
}

static sw_status open_cursor(selector *self, size_t db, sw_error *err)
{
    sw_db_cursor_free(self->cursor);
    return sw_db_cursor_new(self->dbs[db], &self->cursor, err);
}

static sw_status note_match(void *context, size_t name, size_t db, uint64_t position, sw_error *err)
{
    (void)err;
    selector *self = context;
    if (position != SW_NO_POSITION)
        set_bit(&self->out[db], position, self->including);
    else if (self->missing++ == 0)
        self->first_missing = name;
    return SW_OK;
}

static sw_status filter_by_ids(selector *self, const char *path, bool including, sw_error *err)
{
    if (!path)
        return SW_OK;
    const sw_id_list *list = &self->list;
    sw_id_list_free(&self->list);
    SW_TRY(sw_db_read_id_list(self->dbs, self->count, path, &self->list, err));
    self->including = including;
    self->missing = 0;
    SW_TRY(sw_db_lookup(self->dbs, self->count, list->ids, list->count, note_match, self, err));
    if (including && self->missing == list->count)
        return sw_fail(err, SW_EINPUT,
                       "%s: the list matches no record; give the first word of a header, or an "
                       "accession in it, one a line",
                       sw_input_name(path));
    if (list->count == 0)
        sw_tell(self->observer, SW_WARNING, "%s: the list is empty, and so matches no record",
                sw_input_name(path));
    if (self->missing)
        sw_tell(self->observer, SW_WARNING, "%s: %zu of %zu ids match no record, such as '%.200s'",
                sw_input_name(path), self->missing, list->count,
                list->ids[self->first_missing].text);
    return SW_OK;
}

static sw_status filter_record(selector *self, size_t db, uint64_t position, sw_error *err)
{
    const uint32_t *taxa;
    size_t count;
    SW_TRY(sw_db_cursor_taxa(self->cursor, position, &taxa, &count, err));
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        bool inside;
        SW_TRY(clades_contain(&self->clades, taxa[i], &inside, err));
        any |= inside;
    }
    self->saw_taxa |= count > 0;
    if (any != self->including)
        set_bit(&self->out[db], position, false);
    return SW_OK;
}

/* A database with no tree borrows the last one of the others. */
static const sw_taxonomy *taxonomy_for(const selector *self, size_t db)
{
    const sw_taxonomy *found = sw_db_taxonomy(self->dbs[db]);
    for (size_t other = self->count; !found && other-- > 0;)
        found = sw_db_taxonomy(self->dbs[other]);
    return found;
}

/* NCBI ships this file with its databases, and BLAST finds descendants in it. */
static sw_status has_tree_of_blast(const char *database, bool *found, sw_error *err)
{
    const char *slash = strrchr(database, '/');
    sw_buffer path = {0};
    const sw_status status = sw_buffer_printf(&path, err, "%.*staxonomy4blast.sqlite3",
                                              slash ? (int)(slash + 1 - database) : 0, database);
    *found = status == SW_OK && access((const char *)path.data, F_OK) == 0;
    sw_buffer_free(&path);
    return status;
}

/* Where BLAST has no tree either, its front ends select the listed numbers alone, as it does. They
 * never exclude so, which would let hits through that the user takes to be gone. */
static sw_status choose_rule(const selector *self, unplaced_rule *rule, sw_error *err)
{
    *rule = (unplaced_rule){.remedy = "build it with `taxonomy`, or write exact: before the "
                                      "numbers to match only those"};
    if (self->needs_lineages)
        return SW_OK;
    rule->remedy = "search a copy made by 'sw-mkdb -o NEW.swdb DB --taxonomy DIR', or give "
                   "-no_taxid_expansion to match only the listed numbers";
    bool has_tree = false;
    for (size_t db = 0; db < self->count && !has_tree; db++)
        SW_TRY(has_tree_of_blast(self->dbs[db]->name, &has_tree, err));
    rule->tolerated = self->including && !has_tree;
    return SW_OK;
}

static sw_status filter_by_taxa(selector *self, const char *text, bool including, sw_error *err)
{
    if (!text)
        return SW_OK;
    clades_free(&self->clades);
    self->clades = (clade_list){0};
    SW_TRY(clades_parse(&self->clades, including ? "taxa" : "exclude_taxa", text, err));
    self->including = including;
    for (size_t db = 0; db < self->count; db++) {
        SW_TRY(clades_use(&self->clades, taxonomy_for(self, db), err));
        SW_TRY(open_cursor(self, db, err));
        for (uint64_t position = 0; position < self->dbs[db]->header.sequences; position++)
            SW_TRY(filter_record(self, db, position, err));
    }
    if (!self->saw_taxa)
        return sw_fail(err, SW_EINPUT,
                       "%s: no record has a taxon, which `%s` needs; build the database with "
                       "`taxon_map` and `taxonomy`",
                       self->dbs[0]->name, self->clades.field);
    unplaced_rule rule;
    SW_TRY(choose_rule(self, &rule, err));
    return clades_report(&self->clades, rule, self->observer, err);
}

static sw_status count_what_is_left(selector *self, size_t db, sw_error *err)
{
    const sw_db_summary *summary = sw_db_describe(self->dbs[db]);
    sw_selection *out = &self->out[db];
    SW_TRY(open_cursor(self, db, err));
    for (uint64_t position = 0; position < summary->sequences; position++) {
        if (!sw_is_selected(out, position))
            continue;
        const swdb_record_row *row;
        SW_TRY(swdb_cursor_row(self->cursor, position, &row, err));
        sw_batch_share *share = &out->batches[swdb_batch_at(self->dbs[db], row->residues_offset)];
        share->count++;
        share->residues += row->length;
        out->sequences++;
        out->residues += row->length;
    }
    return SW_OK;
}

static sw_status start_selection(sw_selection *out, const sw_db_summary *summary, bool all,
                                 sw_error *err)
{
    const size_t words = (size_t)sw_selection_words(summary->sequences);
    out->bits = calloc(words, sizeof *out->bits);
    out->batches = calloc(summary->batch_count, sizeof *out->batches);
    if (!out->bits || !out->batches)
        return sw_out_of_memory(err);
    if (all) {
        memset(out->bits, 0xff, words * sizeof *out->bits);
        out->bits[words - 1] = (UINT64_C(1) << summary->sequences % 64) - 1;
    }
    return SW_OK;
}

static sw_status select_positions(selector *self, const sw_filters *filters, sw_error *err)
{
    for (size_t db = 0; db < self->count; db++)
        SW_TRY(start_selection(&self->out[db], sw_db_describe(self->dbs[db]), false, err));
    for (size_t i = 0; i < filters->position_count; i++) {
        uint64_t position = filters->positions[i];
        size_t db = 0;
        while (db < self->count && position >= self->dbs[db]->header.sequences)
            position -= self->dbs[db++]->header.sequences;
        if (db == self->count)
            return sw_fail(err, SW_EUSAGE, "`positions` has %" PRIu64 ", which is past the last",
                           filters->positions[i]);
        self->out[db].bits[position / 64] |= UINT64_C(1) << position % 64;
    }
    for (size_t db = 0; db < self->count; db++)
        SW_TRY(count_what_is_left(self, db, err));
    return SW_OK;
}

static sw_status apply_filters(selector *self, const sw_filters *filters, sw_error *err)
{
    for (size_t db = 0; db < self->count; db++)
        SW_TRY(start_selection(&self->out[db], sw_db_describe(self->dbs[db]), !filters->ids, err));
    SW_TRY(filter_by_ids(self, filters->ids, true, err));
    SW_TRY(filter_by_ids(self, filters->exclude_ids, false, err));
    SW_TRY(filter_by_taxa(self, filters->taxa, true, err));
    SW_TRY(filter_by_taxa(self, filters->exclude_taxa, false, err));
    uint64_t sequences = 0, residues = 0;
    for (size_t db = 0; db < self->count; db++) {
        SW_TRY(count_what_is_left(self, db, err));
        sequences += self->out[db].sequences;
        residues += self->out[db].residues;
    }
    if (sequences == 0)
        return sw_fail(err, SW_EINPUT,
                       "%s: the ids and taxa leave no record to search; check the lists",
                       self->dbs[0]->name);
    sw_tell(self->observer, SW_DETAIL,
            "the ids and taxa leave %" PRIu64 " sequences, %" PRIu64 " residues", sequences,
            residues);
    return SW_OK;
}

sw_status sw_select(const sw_db *const *dbs, size_t count, const sw_filters *filters,
                    sw_selection *out, sw_error *err)
{
    selector self = {.dbs = dbs,
                     .count = count,
                     .observer = filters->observer,
                     .out = out,
                     .needs_lineages = filters->needs_lineages};
    const sw_status status =
        (filters->positions ? select_positions : apply_filters)(&self, filters, err);
    sw_db_cursor_free(self.cursor);
    sw_id_list_free(&self.list);
    clades_free(&self.clades);
    return status;
}

sw_status sw_selection_trim(const sw_selection *selection, const sw_db *db, size_t index,
                            sw_batch *batch, sw_error *err)
{
    sw_batch_share left = {0};
    for (uint32_t i = 0; i < batch->count; i++) {
        if (!sw_is_selected(selection, batch->positions[i]))
            continue;
        left.residues += batch->lengths[i];
        ((uint64_t *)batch->positions)[left.count] = batch->positions[i];
        ((uint32_t *)batch->lengths)[left.count] = batch->lengths[i];
        ((uint32_t *)batch->offsets)[left.count++] = batch->offsets[i];
    }
    batch->count = left.count;
    if (memcmp(&left, &selection->batches[index], sizeof left) != 0)
        return swdb_damaged(db, err, "the record table does not agree with batch %zu", index);
    return SW_OK;
}

void sw_selection_free(sw_selection *selection)
{
    free(selection->bits);
    free(selection->batches);
    *selection = (sw_selection){0};
}
