/* The rows of a map from ids to taxa: NCBI's accession2taxid, or a table that a user has saved. */
#ifndef SW_FORMAT_TAXA_MAP_ROWS_H
#define SW_FORMAT_TAXA_MAP_ROWS_H

#include "format/input/fields.h"

/* What the last heading said. Start from {0}. */
typedef struct {
    size_t count, id, taxon;
    uint8_t separator;
    bool numbered; /* the first column has no name, as when R or pandas numbers the rows */
    bool has_rows; /* so that only the usual names make another heading */
} sw_map_columns;

/* Set *name, and replace `taxa`. A heading, which may come anywhere since maps get joined, has no
 * taxa. An SW_EINPUT gives the cause alone. */
SW_MUST_USE sw_status sw_read_map_row(sw_map_columns *columns, sw_line row, sw_line *name,
                                      sw_buffer *taxa, sw_error *err);

#endif
