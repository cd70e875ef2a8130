/* The columns of the tabular formats. */
#pragma once

#include "search/report/format.h"

/* Among a column's `needs`: BLAST has no such column. */
enum { SW_NOT_IN_BLAST = 16 };

struct sw_column {
    const char *name;
    /* On the Fields line; the second is NULL if DIAMOND has no such column. */
    const char *label, *diamond_label;
    unsigned needs;
    const char *without_hit; /* what it shows in a row with no hit; NULL if it needs none */
    void (*put)(sw_text *text, const sw_row *row);
    int variant; /* tells `put` which of several like columns this is */
};

/* Find a column of sw_columns, or one of a rank, such as sgenus. */
bool sw_find_column(const char *name, sw_column *out);

extern const sw_column sw_columns[];
extern const size_t sw_column_count;

/* ---- taxon_columns.c ---- */

/* The variants of the three functions that show names. */
enum { SW_SCIENTIFIC_NAME, SW_COMMON_NAME, SW_BLAST_NAME, SW_SUPERKINGDOM, SW_KINGDOM, SW_PHYLUM };

/* That name of the subject's first taxon; of each taxon; or each name once, alphabetically. */
void sw_put_first_name(sw_text *text, const sw_row *row);
void sw_put_all_names(sw_text *text, const sw_row *row);
void sw_put_distinct_names(sw_text *text, const sw_row *row);

void sw_put_staxid(sw_text *text, const sw_row *row);
void sw_put_staxids(sw_text *text, const sw_row *row);
void sw_put_slineages(sw_text *text, const sw_row *row);
/* The rank is that of the column's name. */
void sw_put_rank(sw_text *text, const sw_row *row);
