/* One sequence with its header, wherever it came from. */
#ifndef SW_FORMAT_SEQ_RECORD_H
#define SW_FORMAT_SEQ_RECORD_H

#include <stdbool.h>
#include <stdint.h>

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

/* An id ends at a space, a tab or Ctrl-A. The header's first byte always belongs to it. */
static inline uint32_t sw_header_id_length(const char *header, uint32_t length)
{
    uint32_t end = length > 0;
    while (end < length && header[end] != ' ' && header[end] != '\t' &&
           header[end] != SW_DEFLINE_SEPARATOR)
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

#endif
