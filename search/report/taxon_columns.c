/* The columns that show a subject's taxa. */
#include "search/report/columns.h"

static const char *name_of(const sw_row *row, const sw_organism *taxon)
{
    const char *const names[] = {
        [SW_SCIENTIFIC_NAME] = taxon->scientific_name,
        [SW_COMMON_NAME] = *taxon->common_name ? taxon->common_name : taxon->scientific_name,
        [SW_BLAST_NAME] = taxon->blast_name,
        [SW_SUPERKINGDOM] = taxon->superkingdom,
        [SW_KINGDOM] = taxon->kingdom,
        [SW_PHYLUM] = taxon->phylum,
    };
    return names[row->column->variant];
}

static void put_name(sw_text *text, const char *name, bool first)
{
    sw_put(text, first ? "" : ";");
    name = *name ? name : "N/A";
    sw_put_escaped(text, name, strlen(name));
}

/* Those of the first `most` taxa, in their order. */
static void put_names(sw_text *text, const sw_row *row, size_t most)
{
    const sw_hit *hit = row->hit;
    if (hit->taxon_count == 0)
        put_name(text, "", true);
    for (size_t i = 0; i < SW_MIN(hit->taxon_count, most); i++)
        put_name(text, name_of(row, hit->taxa[i]), i == 0);
}

void sw_put_first_name(sw_text *text, const sw_row *row)
{
    put_names(text, row, 1);
}

void sw_put_all_names(sw_text *text, const sw_row *row)
{
    put_names(text, row, SIZE_MAX);
}

/* One pass for each name: many taxa share a few of these. */
void sw_put_distinct_names(sw_text *text, const sw_row *row)
{
    const sw_hit *hit = row->hit;
    for (const char *last = "", *next;; last = next) {
        next = "";
        for (size_t i = 0; i < hit->taxon_count; i++) {
            const char *name = name_of(row, hit->taxa[i]);
            if (strcmp(name, last) > 0 && (!*next || strcmp(name, next) < 0))
                next = name;
        }
        if (*next || !*last)
            put_name(text, next, !*last);
        if (!*next)
            return;
    }
}

void sw_put_staxid(sw_text *text, const sw_row *row)
{
    if (row->hit->taxon_count > 0)
        sw_put_number(text, row->hit->taxa[0]->id);
    else
        sw_put(text, "N/A");
}

void sw_put_staxids(sw_text *text, const sw_row *row)
{
    if (row->hit->taxon_count == 0 && row->options->dialect != SW_DIAMOND_DIALECT)
        sw_put_char(text, '0');
    for (size_t i = 0; i < row->hit->taxon_count; i++) {
        sw_put(text, i > 0 ? ";" : "");
        sw_put_number(text, row->hit->taxa[i]->id);
    }
}

void sw_put_slineages(sw_text *text, const sw_row *row)
{
    const char *separator = "";
    for (size_t i = 0; i < row->hit->taxon_count; i++) {
        for (const char *name = row->hit->taxa[i]->lineage; (name = strchr(name, '\t'));) {
            sw_put(text, separator);
            name++;
            sw_put_escaped(text, name, strcspn(name, "\n"));
            separator = "; ";
        }
        separator = *separator ? "<>" : "";
    }
    sw_put(text, *separator ? "" : "N/A");
}

/* The name, up to a line end, of the lowest taxon in a lineage that has this rank; or "". */
static const char *name_at_rank(const char *line, const char *rank)
{
    const char *name = "";
    for (; *line; line = strchr(line, '\n') + 1) {
        size_t same = 0;
        while (rank[same] && line[same] == (rank[same] == '_' ? ' ' : rank[same]))
            same++;
        if (!rank[same] && line[same] == '\t')
            name = line + same + 1;
    }
    return name;
}

void sw_put_rank(sw_text *text, const sw_row *row)
{
    sw_buffer seen = {0}; /* the names so far, each with its tab and line end */
    for (size_t i = 0; text->status == SW_OK && i < row->hit->taxon_count; i++) {
        const char *name = name_at_rank(row->hit->taxa[i]->lineage, row->column->name + 1);
        const size_t length = strcspn(name, "\n");
        if (length == 0 || (seen.size > 0 && memmem(seen.data, seen.size, name - 1, length + 2)))
            continue;
        sw_put(text, seen.size > 0 ? ";" : "");
        sw_put_escaped(text, name, length);
        if (text->status == SW_OK)
            text->status = sw_buffer_append(&seen, name - 1, length + 2, text->err);
    }
    sw_put(text, seen.size > 0 ? "" : "N/A");
    sw_buffer_free(&seen);
}
