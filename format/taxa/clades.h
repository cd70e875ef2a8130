/* A user's list of taxa, each standing for itself and its descendants. */
#ifndef SW_FORMAT_TAXA_CLADES_H
#define SW_FORMAT_TAXA_CLADES_H

#include "format/base/observer.h"
#include "format/taxa/taxonomy.h"

/* Start from {0}, and free it after a failure too. */
typedef struct {
    const char *field; /* the option, for messages */
    sw_buffer listed, roots;
    bool exact; /* without descendants */
    const sw_taxonomy *taxonomy;
    uint32_t top;      /* the root above all listed taxa; 0 if they have several */
    uint32_t unplaced; /* a taxon outside them all, whose ancestors the tree does not have */
    uint32_t unknown;  /* one that the tree lacks altogether */
    uint32_t *memory;  /* of recent answers: twice a taxon, plus 1 if it is inside */
} sw_clades;

/* Numbers, as sw_parse_taxa() reads them. After "exact:" they stand for themselves alone. */
SW_MUST_USE sw_status sw_clades_parse(sw_clades *clades, const char *field, const char *text,
                                      sw_error *err);

/* Answer by this tree from here on. With NULL, a taxon has no descendants. */
SW_MUST_USE sw_status sw_clades_use(sw_clades *clades, const sw_taxonomy *taxonomy, sw_error *err);

SW_MUST_USE sw_status sw_clades_contain(sw_clades *clades, uint32_t taxon, bool *inside,
                                        sw_error *err);

/* Warn of listed taxa that contained nothing. Fail for one that, besides, no tree knew. Also
 * fail if a taxon may have been inside, for all that the tree tells; without `needs_lineages`, that
 * is a warning as long as some listed taxon was met, as in BLAST. */
SW_MUST_USE sw_status sw_clades_report(const sw_clades *clades, bool needs_lineages,
                                       const sw_observer *observer, sw_error *err);

void sw_clades_free(sw_clades *clades);

#endif
