/* Ids as BLAST shows them after makeblastdb -parse_seqids. */
#pragma once

#include "format/base/printer.h"

typedef enum {
    SW_SEQID_AS_WRITTEN,
    SW_SEQID_FULL,   /* gi|55|ref|NP_1.1|, and a bare accession gets its tag */
    SW_SEQID_TAGGED, /* the same, but a local id has its lcl| */
    SW_SEQID_BEST,   /* as tagged, but of several ids only the first that is no gi */
    SW_SEQID_LABEL,  /* as versioned, but a lone gi, and a name from PIR or PRF, keep their tags */
    SW_SEQID_VERSIONED, /* NP_1.1 */
    SW_SEQID_ACCESSION, /* NP_1 */
    SW_SEQID_GI,        /* 55, or 0 */
} sw_seqid_form;

/* The tag that BLAST gives an id without a bar, such as "ref|" or "lcl|"; NULL for other ids. */
const char *sw_tag_of_bare_id(const char *id, size_t length);

void sw_put_seqid(sw_text *text, const char *id, size_t length, sw_seqid_form form);
