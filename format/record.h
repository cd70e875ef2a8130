/* One sequence with its header, wherever it came from. */
#ifndef SW_FORMAT_RECORD_H
#define SW_FORMAT_RECORD_H

#include <stdint.h>

enum {
    SW_MAX_SEQUENCE_LENGTH = 1 << 26,
    SW_MAX_HEADER_LENGTH = 1 << 24,
};
#define SW_MAX_RECORDS (UINT64_C(1) << 40)

/* A view: whoever filled it in owns the memory. */
typedef struct {
    const char *header;      /* without '>' or a line end; not NUL-terminated */
    uint32_t header_length;  /* at least 1 */
    uint32_t id_length;      /* the header's first word, up to a space or a tab; at least 1 */
    const uint8_t *residues; /* codes of format/alphabet.h */
    uint32_t length;         /* at least 1 */
} sw_record;

#endif
