#include "format/taxa/clades.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "format/swdb/layout.h"

enum { REMEMBERED = 1 << 20, NCBI_ROOT = 1 };

typedef struct {
    uint32_t taxon;
    bool known, used;
} listed_taxon;

/* A listed taxon by its number in the current tree. */
typedef struct {
    uint32_t taxon, listed;
} root;

static sw_status list_taxa(sw_clades *self, const char *text, sw_buffer *taxa, sw_error *err)
{
    const sw_status status = sw_parse_taxa(text, strlen(text), taxa, err);
    if (status == SW_EINPUT)
        return sw_fail(err, SW_EUSAGE, "`%s`: %s", self->field, sw_error_text(err));
    SW_TRY(status);
    if (taxa->size == 0)
        return sw_fail(err, SW_EUSAGE, "`%s` is empty; give NCBI's numbers, such as 2,2157",
                       self->field);
    sw_sort_taxa(taxa);
    for (size_t i = 0; i < taxa->size / sizeof(uint32_t); i++) {
        const listed_taxon one = {.taxon = ((const uint32_t *)taxa->data)[i]};
        SW_TRY(sw_buffer_append(&self->listed, &one, sizeof one, err));
    }
    return SW_OK;
}

sw_status sw_clades_parse(sw_clades *clades, const char *field, const char *text, sw_error *err)
{
    static const char exact[] = "exact:";
    clades->field = field;
    clades->exact = strncmp(text, exact, strlen(exact)) == 0;
    text += clades->exact ? strlen(exact) : 0;
    sw_buffer taxa = {0};
    const sw_status status = list_taxa(clades, text, &taxa, err);
    sw_buffer_free(&taxa);
    return status;
}

static int compare_roots(const void *left, const void *right)
{
    const root *a = left, *b = right;
    return (a->taxon > b->taxon) - (a->taxon < b->taxon);
}

sw_status sw_clades_use(sw_clades *clades, const sw_taxonomy *taxonomy, sw_error *err)
{
    if (clades->memory && taxonomy == clades->taxonomy)
        return SW_OK;
    free(clades->memory);
    clades->memory = calloc(REMEMBERED, sizeof *clades->memory);
    if (!clades->memory)
        return sw_out_of_memory(err);
    clades->taxonomy = taxonomy;
    clades->roots.size = 0;
    listed_taxon *listed = (listed_taxon *)clades->listed.data;
    for (uint32_t i = 0; i < clades->listed.size / sizeof *listed; i++) {
        sw_taxon found;
        SW_TRY(sw_taxonomy_find(taxonomy, listed[i].taxon, &found, err));
        listed[i].known |= found.id != 0;
        const root one = {found.id ? found.id : listed[i].taxon, i};
        SW_TRY(sw_buffer_append(&clades->roots, &one, sizeof one, err));
        while (found.parent)
            SW_TRY(sw_taxonomy_find(taxonomy, found.parent, &found, err));
        clades->top = i == 0 || clades->top == found.id ? found.id : 0;
    }
    qsort(clades->roots.data, clades->roots.size / sizeof(root), sizeof(root), compare_roots);
    return SW_OK;
}

/* Whether the taxon is listed, maybe under several numbers. */
static bool mark_if_listed(const sw_clades *self, uint32_t taxon)
{
    const root *roots = (const root *)self->roots.data,
               *end = roots + self->roots.size / sizeof *end;
    const root *found = bsearch(&(root){.taxon = taxon}, roots, (size_t)(end - roots),
                                sizeof *roots, compare_roots);
    while (found && found > roots && found[-1].taxon == taxon)
        found--;
    for (const root *each = found; each && each < end && each->taxon == taxon; each++)
        ((listed_taxon *)self->listed.data)[each->listed].used = true;
    return found != NULL;
}

/* The climb goes past a listed taxon, so that wider ones are marked as used too. */
sw_status sw_clades_contain(sw_clades *clades, uint32_t taxon, bool *inside, sw_error *err)
{
    uint32_t path[SWDB_MOST_DEPTH + 1];
    size_t steps = 0, steps_inside = 0;
    while (taxon && clades->memory[taxon % REMEMBERED] / 2 != taxon && steps < SW_COUNT(path)) {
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
    const bool all_inside = taxon && clades->memory[taxon % REMEMBERED] % 2;
    for (size_t i = 0; i < steps; i++)
        clades->memory[path[i] % REMEMBERED] = 2 * path[i] + (all_inside || i < steps_inside);
    *inside = all_inside || steps_inside > 0;
    return SW_OK;
}

sw_status sw_clades_report(const sw_clades *clades, bool needs_lineages,
                           const sw_observer *observer, sw_error *err)
{
    const listed_taxon *listed = (const listed_taxon *)clades->listed.data;
    size_t unused = 0;
    uint32_t example = 0;
    for (size_t i = 0; i < clades->listed.size / sizeof *listed; i++) {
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
    if (clades->unplaced && (needs_lineages || unused == clades->listed.size / sizeof *listed))
        return sw_fail(
            err, SW_EINPUT,
            "`%s`: %s, so it cannot tell whether taxon %" PRIu32 " descends from a listed one; "
            "build it with `taxonomy`%s",
            clades->field, cause, clades->unplaced,
            needs_lineages ? ", or write exact: before the numbers to match only those" : "");
    if (clades->unplaced)
        sw_tell(observer, SW_WARNING,
                "`%s`: %s, so descendants are not included; build it with `taxonomy`",
                clades->field, cause);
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

void sw_clades_free(sw_clades *clades)
{
    sw_buffer_free(&clades->listed);
    sw_buffer_free(&clades->roots);
    free(clades->memory);
}
