/* Sorted runs in a scratch file, and their merge: the part of sorter.h that is on disk. */
#ifndef SW_FORMAT_BASE_RUNS_H
#define SW_FORMAT_BASE_RUNS_H

#include <stddef.h>
#include <stdint.h>

#include "format/base/status.h"

typedef struct {
    uint64_t key;
    uint32_t size;
    const void *bytes; /* 8-byte aligned, and valid until the next item is asked for */
} sw_sort_item;

typedef struct sw_runs sw_runs;

/* No file is made until the first item is put. */
SW_MUST_USE sw_status sw_runs_new(const char *directory, sw_runs **out, sw_error *err);

/* Keys must not fall within a run, and no run may be empty. */
SW_MUST_USE sw_status sw_runs_put(sw_runs *runs, const sw_sort_item *item, sw_error *err);
SW_MUST_USE sw_status sw_runs_end_run(sw_runs *runs, sw_error *err);

size_t sw_runs_count(const sw_runs *runs);

/* Where `memory` cannot buffer every run, groups of them are first merged into longer ones. */
SW_MUST_USE sw_status sw_runs_start_merge(sw_runs *runs, size_t memory, sw_error *err);

/* Equal keys come in the order they were put. item->bytes is NULL after the last. */
SW_MUST_USE sw_status sw_runs_next(sw_runs *runs, sw_sort_item *item, sw_error *err);

/* Takes NULL. */
void sw_runs_free(sw_runs *runs);

#endif
