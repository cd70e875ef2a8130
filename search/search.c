/* Three stages run side by side: the feed reads the next group of queries, the engine scans this
 * one, and the printer traces and writes the one before. */
#include "search/search.h"

#include "format/base/clock.h"
#include "format/base/parallel.h"
#include "search/printer.h"
#include "search/shards/shards.h"

enum { MERGE_GROUP_RESIDUES = 1 << 16 };

/* Hits come from `scanner` or `parts`, and go to `printer` or `shard`. */
typedef struct {
    const sw_search_request *request;
    sw_search_totals *totals;
    sw_subjects subjects;
    sw_rendering rendering;
    sw_feed *feed;
    sw_scanner *scanner;
    sw_parts *parts;
    sw_printer *printer;
    sw_shard shard;
    sw_buffer scratch;
} search;

static sw_status check_output(void *context, sw_error *err)
{
    const search *self = context;
    if (self->printer)
        SW_TRY(sw_printer_check(self->printer, err));
    return self->request->sink.check(self->request->sink.context, err);
}

static sw_status open_output(search *self, sw_error *err)
{
    const sw_search_request *request = self->request;
    if (request->shards > 0)
        return sw_shard_begin(&self->shard, request, err);
    self->rendering = (sw_rendering){request->corpus, request->device.engine.isa, request->report,
                                     request->statistics};
    return sw_printer_open(&self->rendering, &request->sink, request->device.engine.threads,
                           &self->printer, err);
}

/* The engine comes last, so that queries are read and threads start while a GPU wakes up. */
static sw_status open_stages(search *self, sw_error *err)
{
    const sw_search_request *request = self->request;
    SW_TRY(sw_subjects_of(request->corpus, SW_MAX(request->shard, 1), SW_MAX(request->shards, 1),
                          &self->subjects, err));
    self->totals->subjects = self->subjects.sequences;
    self->totals->subject_residues = self->subjects.residues;
    if (request->part_count > 0)
        SW_TRY(sw_merge_open(request, &self->parts, err));
    SW_TRY(sw_feed_open(request->queries, &request->reading, &request->setup, &self->feed, err));
    SW_TRY(open_output(self, err));
    if (self->parts)
        return SW_OK;
    SW_TRY(sw_scanner_open(&request->device, &self->subjects, (sw_watch){check_output, self},
                           &self->totals->scan, &self->scanner, err));
    return request->reading.interactive ? sw_scanner_warm_up(self->scanner, &request->setup, err)
                                        : SW_OK;
}

static sw_status sort_one(void *context, size_t index, unsigned worker, sw_error *err)
{
    (void)worker, (void)err;
    sw_query *query = ((sw_query **)context)[index];
    query->found = sw_hits_finish(query->hits, &query->found_count);
    return SW_OK;
}

static sw_status sort_hits(search *self, const sw_query_list *queries, sw_error *err)
{
    self->scratch.size = 0;
    for (sw_query *query = queries->first; query; query = query->next)
        SW_TRY(sw_buffer_append(&self->scratch, &query, sizeof(sw_query *), err));
    SW_TRY(sw_parallel_for(self->request->device.engine.threads, queries->count, sort_one,
                           self->scratch.data, err));
    for (const sw_query *query = queries->first; query; query = query->next)
        self->totals->hits += query->found_count;
    return SW_OK;
}

static sw_status deliver(search *self, sw_query_list *queries, sw_error *err)
{
    SW_TRY(sort_hits(self, queries, err));
    if (!self->printer)
        return sw_shard_add(&self->shard, queries, &self->request->sink, err);
    SW_TRY(sw_printer_submit(self->printer, queries, err));
    /* One thread was asked for, so scanning and tracing take turns. */
    if (self->request->device.engine.threads == 1 && self->scanner &&
        !sw_scanner_uses_gpu(self->scanner))
        return sw_printer_drain(self->printer, err);
    return SW_OK;
}

static sw_status search_group(search *self, sw_group *group, sw_error *err)
{
    if (group->queries.count == 0)
        return group->last ? SW_OK : check_output(self, err);
    self->totals->queries += group->queries.count;
    self->totals->query_residues += group->queries.residues;
    SW_TRY(self->parts ? sw_merge_fill(self->parts, &group->queries, err)
                       : sw_scanner_scan(self->scanner, group, err));
    const double start = sw_seconds();
    SW_TRY(deliver(self, &group->queries, err));
    self->totals->stall_seconds += sw_seconds() - start;
    return SW_OK;
}

static sw_status search_groups(search *self, sw_error *err)
{
    const sw_group_sizes sizes = self->scanner ? sw_scanner_group_sizes(self->scanner)
                                               : (sw_group_sizes){MERGE_GROUP_RESIDUES, 0};
    for (sw_group group = {0}; !group.last;) {
        const double start = sw_seconds();
        SW_TRY(sw_feed_take(self->feed, sizes, &group, err));
        self->totals->read_seconds += sw_seconds() - start;
        const sw_status status = search_group(self, &group, err);
        sw_query_list_free(&group.queries);
        SW_TRY(status);
    }
    self->totals->faults = sw_feed_faults(self->feed);
    return self->parts ? sw_parts_finish(self->parts, err) : SW_OK;
}

static sw_status finish_output(search *self, sw_error *err)
{
    const sw_search_request *request = self->request;
    if (!self->printer)
        return sw_shard_finish(&self->shard, &request->sink, err);
    SW_TRY(sw_printer_drain(self->printer, err));
    self->totals->report_seconds = sw_printer_seconds(self->printer);
    if (!request->report)
        return SW_OK;
    self->scratch.size = 0;
    SW_TRY(sw_report_finish(request->report, self->totals->queries, &self->scratch, err));
    return request->sink.write(request->sink.context, self->scratch.data, self->scratch.size, err);
}

sw_status sw_search(const sw_search_request *request, sw_search_totals *totals, sw_error *err)
{
    *totals = (sw_search_totals){0};
    search self = {.request = request, .totals = totals};
    sw_status status = open_stages(&self, err);
    if (status == SW_OK)
        status = search_groups(&self, err);
    const double scanned = sw_seconds();
    /* Releasing a GPU takes a while, which the printer's last group can use. */
    sw_scanner_close(self.scanner);
    if (status == SW_OK)
        status = finish_output(&self, err);
    sw_printer_close(self.printer);
    sw_feed_close(self.feed);
    sw_parts_close(self.parts);
    sw_buffer_free(&self.shard.bytes);
    sw_buffer_free(&self.scratch);
    sw_subjects_free(&self.subjects);
    totals->finish_seconds = sw_seconds() - scanned;
    return status;
}
