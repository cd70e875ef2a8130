/* The names that a record answers to: the ids in its header, and the accessions in those.
 * The accession index is built from them, so these rules belong to swdb(5) and must not change. */
#ifndef SW_FORMAT_SEQ_ACCESSION_H
#define SW_FORMAT_SEQ_ACCESSION_H

#include <stdbool.h>

#include "format/base/buffer.h"

typedef enum {
    SW_NAME_ID,        /* a whole id */
    SW_NAME_ACCESSION, /* P69905 of sp|P69905|HBA_HUMAN, or 1ABC_A of pdb|1ABC|A */
    SW_NAME_NUMBER,    /* 123 of gi|123 */
    SW_NAME_OTHER,     /* HBA_HUMAN, or P69905 of UniRef50_P69905 */
} sw_name_role;

typedef struct {
    const char *text; /* not NUL-terminated, and valid during the visit only */
    size_t length;    /* at least 1 */
    size_t stem;      /* the length without a version, such as the .1 of NP_414542.1 */
    sw_name_role role;
    uint32_t defline; /* from 0, in a header that joins several */
    bool extended;    /* only an index with the feature extended-labels holds it */
} sw_name;

typedef sw_status (*sw_name_visitor)(void *context, const sw_name *name, sw_error *err);

/* Visit the id of each defline, and after it the names in that id. */
SW_MUST_USE sw_status sw_visit_names(const char *header, uint32_t length, sw_name_visitor visit,
                                     void *context, sw_error *err);

size_t sw_stem_length(const char *name, size_t length);

/* Append the accession that a report shows for an id: the id itself, if it holds none. */
SW_MUST_USE sw_status sw_append_accession(sw_buffer *out, const char *id, size_t length,
                                          bool with_version, sw_error *err);

/* Append what to look for when a user gives this name and no record has it as its id: for a tag
 * with one name, such as ref|NP_414542.1|, that name; for X53318., as NCBI lists a dead
 * record, X53318; and otherwise all of it. */
SW_MUST_USE sw_status sw_append_untagged(sw_buffer *out, const char *name, size_t length,
                                         sw_error *err);

#endif
