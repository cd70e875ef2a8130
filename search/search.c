/* A search. Its stages run side by side: the intake gathers the next group of queries, a thread of
 * the search's own scans this one, and the outlet aligns and hands out the one before. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "format/base/clock.h"
#include "format/db.h"
#include "search/files.h"
#include "search/iterate/rounds.h"
#include "search/result_queue.h"
#include "search/shards/shards.h"

struct sw_search {
    sw_settings settings;
    sw_guard guard;
    atomic_bool cancelled;
    sw_query_queue intake;
    sw_scanner scanner;
    sw_rounds *rounds; /* NULL in a search without profiles */
    sw_task scanning;
    uint64_t rows;
    double scanned_at;
    sw_result_queue outlet;

    /* For the thread that takes the results. */
    sw_search_summary summary;
    sw_part_writer writer;
    sw_buffer part;
    bool part_taken, concluded;
    uint64_t truncated_lists;
    sw_status status;
    sw_error error;
};

static sw_status scan_groups(sw_search *self, sw_query_list *group, sw_error *err)
{
    sw_scanner *scanner = &self->scanner;
    SW_TRY(sw_scan_prepare(scanner, err));
    for (;;) {
        SW_TRY(sw_scan_next(scanner, &self->intake, group, err));
        if (group->count == 0)
            return SW_OK;
        const double start = self->scanned_at = sw_seconds();
        self->rows += group->rows;
        if (self->rounds)
            SW_TRY(sw_rounds_pass(self->rounds, group, err));
        if (group->count > 0)
            SW_TRY(sw_result_queue_add(&self->outlet, group, err));
        /* A scan on the CPU would take every thread, and hold these results back. */
        if (!scanner->on_gpu)
            sw_result_queue_catch_up(&self->outlet, self->summary.threads - 1);
        scanner->totals.stall_seconds += sw_seconds() - start;
    }
}

static sw_status scan_all(void *context, sw_error *err)
{
    sw_search *self = context;
    sw_query_list group = {0};
    const sw_status status = scan_groups(self, &group, err);
    sw_query_list_free(&group);
    sw_query_queue_stop(&self->intake);
    sw_result_queue_end(&self->outlet, status, err);
    return SW_OK;
}

static sw_search_summary summary_of(const sw_settings *settings, const sw_subject_set *view,
                                    unsigned threads)
{
    const sw_gumbel *gumbel = settings->scoring.gumbel;
    const sw_nucleotide_scores *bases = &settings->scoring.nucleotide;
    return (sw_search_summary){
        .matrix = settings->scoring.name,
        .gap_open = settings->scoring.gap_open,
        .gap_extend = bases->scale ? bases->gumbel.gap_extend : settings->scoring.gap_extend,
        .evalue = settings->rules.statistics ? settings->rules.max_evalue : INFINITY,
        .lambda = gumbel ? gumbel->lambda : NAN,
        .k = gumbel ? gumbel->k : NAN,
        .database_sequences = view->sequences,
        .database_residues = view->residues,
        .subjects = view->subjects.sequences,
        .subject_residues = view->subjects.residues,
        .threads = threads,
        .mode = settings->mode.name,
        .match = bases->match,
        .mismatch = bases->mismatch,
    };
}

sw_status sw_search_visit_files(const sw_search_options *options, sw_file_visitor visit,
                                void *context, sw_error *err)
{
    const char *const inputs[] = {options->matrix,    options->ids,     options->exclude_ids,
                                  options->query_msa, options->in_pssm, options->round_file,
                                  options->mates};
    for (size_t i = 0; i < SW_COUNT(inputs); i++)
        SW_TRY(visit(context, inputs[i], false, err));
    for (size_t i = 0; i < options->merge_count; i++)
        SW_TRY(visit(context, options->merge[i], false, err));
    SW_TRY(visit(context, options->out_pssm, true, err));
    return visit(context, options->out_ascii_pssm, true, err);
}

static sw_status guard_file(void *guard, const char *path, bool written, sw_error *err)
{
    return written ? sw_guard_output(guard, path, err) : sw_guard_input(guard, path, err);
}

static sw_status guard_files(sw_guard *guard, const sw_searcher *searcher,
                             const sw_search_options *options, sw_error *err)
{
    if (!options->out_pssm && !options->out_ascii_pssm)
        return SW_OK;
    const char *paths = (const char *)searcher->paths.data;
    for (size_t at = 0; at < searcher->paths.size; at += strlen(paths + at) + 1)
        SW_TRY(sw_guard_database(guard, paths + at, err));
    return sw_search_visit_files(options, guard_file, guard, err);
}

static sw_status start(sw_search *self, sw_searcher *searcher, const sw_search_options *options,
                       sw_error *err)
{
    sw_settings *settings = &self->settings;
    sw_scanner *scanner = &self->scanner;
    SW_TRY(sw_settings_make(settings, options, &searcher->observer, err));
    SW_TRY(guard_files(&self->guard, searcher, &settings->options, err));
    SW_TRY(sw_subject_set_open(&searcher->databases, settings, &scanner->view, err));
    sw_settings_measure(settings, scanner->view->sequences, scanner->view->residues,
                        searcher->databases.longest);
    self->summary = summary_of(settings, scanner->view, sw_pool_threads(searcher->pool));
    scanner->totals = self->summary;
    options = &settings->options;
    if (options->shards > 0 || options->merge_count > 0) {
        const sw_part_origin origin = sw_shards_origin(settings, scanner->view);
        SW_TRY(options->shards > 0 ? sw_part_begin(&self->writer, &origin, (uint32_t)options->shard,
                                                   (uint32_t)options->shards, &self->part, err)
                                   : sw_parts_open(options->merge, options->merge_count, &origin,
                                                   &scanner->parts, err));
        self->intake.parts = scanner->parts;
    }
    if (settings->model)
        SW_TRY(sw_rounds_open(scanner, &self->intake, &self->part, &self->rounds, err));
    if (options->query_msa || options->in_pssm)
        SW_TRY(sw_query_queue_read(&self->intake,
                                   options->in_pssm ? options->in_pssm : options->query_msa, err));
    self->scanned_at = sw_seconds();
    return sw_task_start(&self->scanning, scan_all, self, err);
}

sw_status sw_search_open(sw_searcher *searcher, const sw_search_options *options, sw_search **out,
                         sw_error *err)
{
    *out = NULL;
    sw_search *self = calloc(1, sizeof *self);
    if (!self)
        return sw_out_of_memory(err);
    sw_query_queue_init(&self->intake, &self->settings);
    sw_result_queue_init(&self->outlet, (sw_aligning){searcher, &self->settings, &self->cancelled});
    self->scanner = (sw_scanner){.searcher = searcher,
                                 .settings = &self->settings,
                                 .cancelled = &self->cancelled,
                                 .lock = PTHREAD_MUTEX_INITIALIZER};
    sw_status status = start(self, searcher, options, err);
    const char *mates = self->settings.options.mates;
    if (status == SW_OK && mates && !(self->intake.mates = strdup(mates)))
        status = sw_out_of_memory(err);
    if (status == SW_OK)
        *out = self;
    else
        sw_search_close(self);
    return status;
}

void sw_search_hand_over_outputs(sw_search *search, sw_outputs *to)
{
    if (search->rounds)
        sw_outputs_move(to, sw_rounds_outputs(search->rounds));
}

sw_status sw_search_add(sw_search *search, const char *header, const char *letters, sw_error *err)
{
    return sw_query_queue_add_letters(&search->intake, header, letters, err);
}

bool sw_search_wants_more(sw_search *search)
{
    return sw_query_queue_wants_more(&search->intake);
}

void sw_search_end_queries(sw_search *search)
{
    if (!search->intake.closed)
        sw_query_queue_end(&search->intake, 0, SW_OK, NULL);
}

sw_status sw_search_read(sw_search *search, const char *path, sw_error *err)
{
    const sw_status status =
        search->intake.closed ? SW_OK : sw_guard_input(&search->guard, path, err);
    if (status == SW_OK)
        return sw_query_queue_read(&search->intake, path, err);
    /* The search fails too, or its end would still replace the file. */
    sw_query_queue_end(&search->intake, 0, status, &(sw_error){strdup(sw_error_text(err))});
    return status;
}

bool sw_search_wait(sw_search *search, double seconds)
{
    return sw_result_queue_wait(&search->outlet, seconds);
}

static sw_status count_result(sw_search *self, sw_result_task *delivery, sw_error *err)
{
    const sw_query *query = delivery->query;
    sw_search_summary *summary = &self->summary;
    sw_result *result = &delivery->answer.result;
    result->number = self->intake.earlier + summary->queries;
    result->lambda = summary->lambda;
    result->k = summary->k;
    result->round = 1;
    if (self->rounds)
        SW_TRY(
            sw_rounds_deliver(self->rounds, query, delivery->ends_query, result, &self->part, err));
    if (!delivery->ends_query || result->more_rounds)
        return SW_OK;
    const bool shard = self->settings.options.shards > 0;
    const uint64_t hits = shard ? query->candidate_count : result->hits_in_all;
    summary->queries++;
    summary->query_residues += query->record.length;
    summary->hits += hits;
    self->truncated_lists += result->truncated;
    if (!shard)
        return SW_OK;
    const bool dna = sw_mode_has_dna(&self->settings.mode);
    const sw_record identity = sw_query_identity(query);
    return sw_part_add(
        &self->writer, &identity, dna ? (const sw_scored *)query->pairs.data : query->candidates,
        dna ? query->pairs.size / sizeof(sw_scored) : query->candidate_count, &self->part, err);
}

/* The scan has ended, so its totals are ours to read. */
static sw_status conclude(sw_search *self, sw_error *err)
{
    sw_search_summary *summary = &self->summary, totals = self->scanner.totals;
    self->concluded = true;
    totals.queries = summary->queries;
    totals.query_residues = summary->query_residues;
    totals.hits = summary->hits;
    totals.earlier_queries = self->intake.earlier;
    totals.faulty_queries = self->intake.faults;
    const uint64_t residues = sw_mode_residues(&self->settings.mode, totals.subject_residues);
    totals.cells = totals.device ? (double)self->rows * (double)residues : 0;
    totals.cells_skipped = SW_MAX(totals.cells - totals.cells_bound - totals.cells_exact, 0);
    totals.align_seconds = self->outlet.busy_seconds;
    totals.finish_seconds = sw_seconds() - self->scanned_at;
    *summary = totals;
    if (self->truncated_lists > 0)
        sw_tell(self->settings.observer, SW_WARNING,
                "%" PRIu64 " of %" PRIu64 " queries have more than %" PRId64
                " hits, where lists are cut by default; `max_hits` 0 keeps them all",
                self->truncated_lists, summary->queries, self->settings.options.max_hits);
    if (self->rounds)
        SW_TRY(sw_outputs_commit(sw_rounds_outputs(self->rounds), err));
    return self->settings.options.shards > 0 ? sw_part_finish(&self->writer, &self->part, err)
                                             : SW_OK;
}

static sw_status take_result(sw_search *self, const sw_result **out, sw_error *err)
{
    sw_result_task *delivery;
    SW_TRY(sw_result_queue_next(&self->outlet, &delivery, err));
    if (self->part_taken)
        self->part.size = 0;
    self->part_taken = false;
    if (!delivery)
        return conclude(self, err);
    SW_TRY(count_result(self, delivery, err));
    *out = &delivery->answer.result;
    return SW_OK;
}

sw_status sw_search_next(sw_search *search, const sw_result **out, sw_error *err)
{
    *out = NULL;
    if (search->status == SW_OK && !search->concluded)
        search->status = take_result(search, out, &search->error);
    if (search->status == SW_OK)
        return SW_OK;
    sw_search_cancel(search);
    return sw_fail(err, search->status, "%s", sw_error_text(&search->error));
}

const void *sw_search_take_part(sw_search *search, size_t *size)
{
    *size = search->part_taken ? 0 : search->part.size;
    search->part_taken = true;
    return search->part.data;
}

void sw_search_cancel(sw_search *search)
{
    sw_result_queue_stop(&search->outlet);
    atomic_store(&search->cancelled, true);
    sw_query_queue_stop(&search->intake);
}

const sw_search_summary *sw_search_describe(const sw_search *search)
{
    return &search->summary;
}

void sw_search_close(sw_search *search)
{
    if (!search)
        return;
    sw_search_cancel(search);
    if (sw_task_wait(&search->scanning, &search->error) != SW_OK)
        return; /* its thread may still use it */
    sw_result_queue_free(&search->outlet);
    sw_query_queue_free(&search->intake);
    sw_rounds_close(search->rounds);
    sw_parts_close(search->scanner.parts);
    sw_subject_set_release(search->scanner.view);
    sw_scanner_free(&search->scanner);
    sw_settings_free(&search->settings);
    sw_guard_free(&search->guard);
    sw_buffer_free(&search->part);
    sw_error_clear(&search->error);
    free(search);
}
