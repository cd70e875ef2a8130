/* A whole search: queries in, text or a part file out. */
#ifndef SW_SEARCH_SEARCH_H
#define SW_SEARCH_SEARCH_H

#include "format/fasta.h"
#include "search/corpus.h"
#include "search/query.h"
#include "search/report/report.h"
#include "search/scanner.h"
#include "search/sink.h"

typedef struct {
    const sw_corpus *corpus;
    const char *queries; /* a path; it and `reading.observer` must last until the process ends */
    sw_fasta_options reading;
    sw_query_setup setup;
    const sw_statistics *statistics; /* NULL if the scoring system has none */
    const sw_report *report;         /* NULL for the rows of --all-scores */
    sw_device_request device;
    uint32_t shard, shards;   /* from 1; if `shards` is not 0, write a part file */
    const char *const *parts; /* if there are any, merge these instead of scanning */
    size_t part_count;
    sw_sink sink;
} sw_search_request;

typedef struct {
    uint64_t queries, query_residues, hits;
    uint64_t faults;                     /* queries left out */
    uint64_t subjects, subject_residues; /* of this shard */
    sw_scan_totals scan;
    /* `report` runs beside the others. `finish` is the wait after the last scan. */
    double read_seconds, report_seconds, stall_seconds, finish_seconds;
} sw_search_totals;

/* Release `totals->scan` with sw_scan_totals_free(), after a failure too. */
SW_MUST_USE sw_status sw_search(const sw_search_request *request, sw_search_totals *totals,
                                sw_error *err);

#endif
