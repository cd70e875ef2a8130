/* The records that lists of ids and taxa leave. */
#ifndef SW_FORMAT_SWDB_SELECTION_H
#define SW_FORMAT_SWDB_SELECTION_H

#include "format/base/observer.h"
#include "format/swdb/swdb.h"

/* A record stays if it passes every filter that is not NULL. Excluding leaves out just what
 * including would keep, so one listed id or taxon decides for a record that has several. */
typedef struct {
    const char *ids, *exclude_ids;   /* paths of lists of ids or accessions */
    const char *taxa, *exclude_taxa; /* as sw_clades_parse() reads them */
    const sw_observer *observer;
    bool needs_lineages; /* as in sw_clades_report() */
} sw_filters;

static inline bool sw_filters_are_set(const sw_filters *filters)
{
    return filters->ids || filters->exclude_ids || filters->taxa || filters->exclude_taxa;
}

typedef struct {
    uint32_t count, residues;
} sw_batch_share;

/* What is left of one database. Start from {0}. */
typedef struct {
    uint64_t *bits; /* one for each position */
    sw_batch_share *batches;
    uint64_t sequences, residues;
} sw_selection;

static inline uint64_t sw_selection_words(uint64_t sequences)
{
    return sequences / 64 + 1;
}

static inline bool sw_is_selected(const sw_selection *selection, uint64_t position)
{
    return selection->bits[position / 64] >> position % 64 & 1;
}

/* Fill in out[i] for each database; free them after a failure too. The databases act as their
 * concatenation. An id or a taxon that matches in none of them is a warning. A taxon that none of
 * them knows is an error, and so is a selection that leaves nothing. */
SW_MUST_USE sw_status sw_select(const sw_db *const *dbs, size_t count, const sw_filters *filters,
                                sw_selection *out, sw_error *err);

/* Take all but the selected sequences out of the tables of a batch that has just been read. */
SW_MUST_USE sw_status sw_selection_trim(const sw_selection *selection, const sw_db *db,
                                        size_t index, sw_batch *batch, sw_error *err);

void sw_selection_free(sw_selection *selection);

#endif
