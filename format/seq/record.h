/* One sequence with its header, wherever it came from, and the ids and accessions in that
 * header. */
#pragma once

#include "format/base/buffer.h"

enum {
    SW_MAX_SEQUENCE_LENGTH = 1 << 26, /* of a protein */
    SW_MAX_NUCLEOTIDE_LENGTH = INT32_MAX,
    SW_MAX_HEADER_LENGTH = 1 << 24,
};
#define SW_MAX_RECORDS (UINT64_C(1) << 40)

/* A view: whoever filled it in owns the memory. */
typedef struct {
    const char *header;      /* without '>' or a line end; not NUL-terminated */
    uint32_t header_length;  /* at least 1 */
    uint32_t id_length;      /* as sw_header_id_length() gives it; at least 1 */
    const uint8_t *residues; /* codes of format/seq/alphabet.h */
    uint32_t length;         /* at least 1, but for the empty queries of format/input/fasta.h */
} sw_record;

/* NCBI's nr joins the deflines of identical proteins into one header with this byte, Ctrl-A.
 * blastdbcmd writes " >" in its place. */
enum { SW_DEFLINE_SEPARATOR = 1 };

static inline bool sw_ends_id(char byte)
{
    return byte == ' ' || byte == '\t' || byte == SW_DEFLINE_SEPARATOR;
}

/* The header's first byte always belongs to its id. */
static inline uint32_t sw_header_id_length(const char *header, uint32_t length)
{
    uint32_t end = length > 0;
    while (end < length && !sw_ends_id(header[end]))
        end++;
    return end;
}

/* One of the deflines of a header; most headers are a single one. */
typedef struct {
    const char *id;        /* where the defline starts */
    uint32_t id_length;    /* at least 1 */
    const char *title;     /* what follows the id and its blanks, to the end of the defline */
    uint32_t title_length; /* may be 0 */
    uint32_t length;       /* of the whole defline, from `id` */
    bool after_mark;       /* " >" stands before it */
} sw_defline;

/* for (sw_defline each = {0}; sw_next_defline(header, length, &each);) visits all but empty ones.
 */
bool sw_next_defline(const char *header, uint32_t length, sw_defline *defline);

/* The names that a record answers to: the ids in its header, and the accessions in those.
 * The accession index is built from them, so these rules belong to swdb(5) and must not change. */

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
