/* A user's list of taxa, each standing for itself and its descendants. */
#ifndef SW_FORMAT_TAXA_CLADES_H
#define SW_FORMAT_TAXA_CLADES_H

#include "format/base/observer.h"
#include "format/taxonomy.h"

/* Start from {0}, and free it after a failure too. */
typedef struct {
    const char *field; /* the option, for messages */
    sw_buffer listed, roots;
    const sw_taxonomy *taxonomy;
    uint32_t *memory; /* of recent answers: twice a taxon, plus 1 if it is inside */
} sw_clades;

SW_MUST_USE sw_status sw_clades_parse(sw_clades *clades, const char *field, const char *text,
                                      sw_error *err);

/* Answer by this tree from here on. With NULL, a taxon has no descendants. */
SW_MUST_USE sw_status sw_clades_use(sw_clades *clades, const sw_taxonomy *taxonomy, sw_error *err);

SW_MUST_USE sw_status sw_clades_contain(sw_clades *clades, uint32_t taxon, bool *inside,
                                        sw_error *err);

/* Warn of listed taxa that contained nothing. Fail for one that, besides, no tree knew. */
SW_MUST_USE sw_status sw_clades_report(const sw_clades *clades, const sw_observer *observer,
                                       sw_error *err);

void sw_clades_free(sw_clades *clades);

#endif
