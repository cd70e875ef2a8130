/* Joins the names of records with a map from accessions to taxa. Neither needs to fit in memory. */
#pragma once

#include "format/base/sorter.h"
#include "format/seq/record.h"

/* A taxon that a record may have, keyed by the record's position. */
typedef struct {
    uint32_t defline;
    uint32_t distance; /* of a defline's links, only the least distant count */
    uint32_t taxon;
} sw_taxon_link;

typedef struct sw_taxon_map sw_taxon_map;

/* Free it after a failure too. */
SW_MUST_USE sw_status sw_taxon_map_new(size_t memory, const char *directory, sw_taxon_map **out,
                                       sw_error *err);

SW_MUST_USE sw_status sw_taxon_map_add_record(sw_taxon_map *map, const sw_record *record,
                                              uint64_t position, sw_error *err);

/* After the last record: read the file, and add what it says of the records to `links`. */
SW_MUST_USE sw_status sw_taxon_map_join(sw_taxon_map *map, const char *path,
                                        const sw_observer *observer, sw_sorter *links,
                                        sw_error *err);

/* Takes NULL. */
void sw_taxon_map_free(sw_taxon_map *map);
