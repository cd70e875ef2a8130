/* A search, and the only file that knows all of its stages:
 *
 *     reader -> query queue -> scan or merge -> rank -> iterate -> result queue (align) -> caller
 *                    ^-------------------------------------'
 *
 * They run side by side. While the reader's thread gathers the next group of queries, the search's
 * own thread takes this one from the scan to the result queue, and the pool aligns the one before.
 */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "format/base/clock.h"
#include "format/base/hash.h"
#include "format/db.h"
#include "search/align/lca.h"
#include "search/iterate/rounds.h"
#include "search/query_reader.h"
#include "search/rank/rank.h"
#include "search/result_queue.h"
#include "search/scan/scanner.h"
#include "search/score/pssm/writer.h"
#include "search/searcher.h"
#include "search/shards/parts.h"
#include "search/shards/round_file.h"

struct sw_search {
    sw_plan plan;
    sw_guard guard;
    atomic_bool cancelled;
    sw_aligning aligning;

    sw_query_reader reader;
    sw_round_reader earlier_round;
    uint64_t previewed; /* a fingerprint of the queries, for a merge */
    sw_query_queue queries;

    /* For the search's own thread. */
    sw_thread thread;
    sw_scanner scanner;
    sw_parts *parts; /* NULL unless it is a merge */
    sw_rounds rounds;
    uint64_t rows;
    double scanned_at;

    /* For the thread that takes the results. */
    sw_result_queue results;
    sw_search_summary summary;
    sw_container_writer part; /* a shard's part file, or else a round file */
    sw_outputs outputs;       /* the files of the next two, unless the caller has an opener */
    sw_pssm_writer pssms;
    sw_sink lca;
    sw_result_profile profile; /* of the last result */
    bool part_taken, concluded;
    uint64_t truncated_lists;
    sw_status status;
    sw_error error;
};

static bool iterates(const sw_search *self)
{
    return self->plan.scoring.model != NULL;
}

/* Whether the output is a part file or a round file, and the results have no hits. */
static bool writes_part(const sw_search *self)
{
    return self->plan.rounds.is_shard || self->plan.rounds.hands_on;
}

/* ---- What the stages ask of each other ---- */

static sw_status make_query(void *context, const sw_record *record, sw_pssm *pssm, sw_query **out,
                            sw_error *err)
{
    sw_search *self = context;
    const sw_plan *plan = &self->plan;
    if (!iterates(self))
        return sw_query_new(&plan->scoring, &plan->cutoffs, record, sizeof **out, out, err);
    sw_iteration *iteration;
    SW_TRY(sw_iteration_new(&plan->scoring, &plan->cutoffs, &plan->rounds, record, pssm, &iteration,
                            err));
    *out = &iteration->query;
    if (plan->rounds.only_round <= 1)
        return SW_OK;
    sw_status status = sw_round_reader_next(&self->earlier_round, iteration, err);
    if (status == SW_OK)
        status = sw_iteration_resume(iteration, self->reader.isa, err);
    if (status != SW_OK)
        sw_query_free(*out);
    return status;
}

/* A merge refuses the wrong queries before any output. After the first round, parts know a query by
 * its profile, which is not at hand yet. */
static sw_status preview_query(void *context, const sw_record *record, sw_error *err)
{
    sw_search *self = context;
    if (record)
        self->previewed = sw_fingerprint_query(self->previewed, record);
    return record || self->plan.rounds.only_round > 1
               ? SW_OK
               : sw_parts_expect(self->parts, self->previewed, err);
}

static sw_status prove_floor(void *context, const sw_job *job, const sw_scored *hits, size_t count,
                             unsigned worker, int32_t *floor, sw_error *err)
{
    (void)worker;
    const sw_search *self = context;
    return sw_align_prove(&self->aligning, job->owner, hits, count, floor, err);
}

static sw_status fill_from_parts(void *context, sw_query *query, sw_error *err)
{
    const sw_search *self = context;
    const sw_scored *hits;
    size_t count;
    SW_TRY(sw_parts_next(self->parts, &query->identity, &hits, &count, err));
    return sw_rank_import(query, hits, count, err);
}

/* ---- The search's own thread ---- */

/* Take the next group, which is empty at the end, and rank its queries. */
static sw_status rank_next_group(sw_search *self, sw_query_list *group, sw_error *err)
{
    sw_scanner *scanner = &self->scanner;
    sw_backlog backlog;
    double start = sw_seconds();
    SW_TRY(sw_query_queue_wait(&self->queries, &backlog, err));
    scanner->totals.read_seconds += sw_seconds() - start;
    if (backlog.over)
        return self->parts ? sw_parts_finish(self->parts, err)
                           : sw_scanner_open_engine(scanner, err);

    sw_group_limits limits = sw_scanner_fill_limits(scanner);
    if (!self->parts)
        SW_TRY(sw_scanner_take_turn(scanner, backlog.rows, backlog.rows_in_all, &limits, err));
    sw_query_queue_read_ahead(&self->queries, scanner->on_gpu);
    start = sw_seconds();
    sw_query_queue_take(&self->queries, limits, group, &scanner->shortcuts.ahead.next);
    scanner->totals.read_seconds += sw_seconds() - start;
    SW_TRY(self->parts ? sw_scanner_fill(scanner, group, fill_from_parts, self, err)
                       : sw_scanner_scan(scanner, group, err));

    sw_query_list later;
    const uint64_t bytes = sw_scanner_end_group(scanner, group, &later);
    sw_query_queue_put_back(&self->queries, &later);
    const sw_tracers *tracers = self->aligning.tracers;
    return sw_rank_all(scanner->queries.items, group->count, bytes, tracers->databases,
                       tracers->pool, err);
}

/* A GPU can scan while the pool builds profiles. */
static sw_status iterate(sw_search *self, sw_query_list *group, sw_error *err)
{
    sw_query_list again = {0};
    const sw_status status = sw_rounds_pass(&self->rounds, group, self->scanner.on_gpu,
                                            sw_query_queue_has_any(&self->queries), &again, err);
    sw_query_queue_put_back(&self->queries, &again);
    return status;
}

/* Tracing on a card holds its scans up. So while it scans the next group, which may take as long as
 * this one did, the threads that the search can spare trace for half of that time. */
static sw_status queue_results(sw_search *self, sw_query_list *group, double scan_seconds,
                               sw_error *err)
{
    enum { BUSY_THREADS = 2 };
    const sw_scanner *scanner = &self->scanner;
    const unsigned spare = SW_MAX(scanner->totals.threads, BUSY_THREADS) - BUSY_THREADS;
    const double host_seconds =
        sw_query_queue_has_any(&self->queries) ? spare * scan_seconds / 2 : 0;
    return sw_result_queue_add(&self->results, group, scanner->on_gpu ? scanner->device : NULL,
                               host_seconds, err);
}

static sw_status run_groups(sw_search *self, sw_query_list *group, sw_error *err)
{
    sw_scanner *scanner = &self->scanner;
    /* The reader can use the time in which a card starts. */
    sw_query_queue_read_ahead(&self->queries,
                              !self->parts && scanner->device->kind != SW_DEVICE_CPU);
    /* An automatic choice of the device waits for the queries. */
    if (self->plan.reading.interactive)
        SW_TRY(sw_scanner_load(scanner, err));
    else if (!self->parts && scanner->device->kind != SW_DEVICE_AUTO)
        SW_TRY(sw_scanner_open_engine(scanner, err));
    for (;;) {
        const double began = sw_seconds();
        SW_TRY(rank_next_group(self, group, err));
        if (group->count == 0)
            return SW_OK;
        const double start = self->scanned_at = sw_seconds();
        self->rows += group->rows;
        if (iterates(self))
            SW_TRY(iterate(self, group, err));
        if (group->count > 0)
            SW_TRY(queue_results(self, group, start - began, err));
        /* A scan on the CPU would take every thread, and hold these results back. */
        if (!scanner->on_gpu)
            sw_result_queue_catch_up(&self->results, scanner->totals.threads - 1);
        scanner->totals.stall_seconds += sw_seconds() - start;
    }
}

static sw_status run_thread(void *context, sw_error *err)
{
    sw_search *self = context;
    sw_query_list group = {0};
    const sw_status status = run_groups(self, &group, err);
    sw_query_list_free(&group);
    sw_query_queue_stop(&self->queries);
    sw_result_queue_end(&self->results, status, err);
    return SW_OK;
}

/* ---- Opening ---- */

static sw_status guard_file(void *guard, const char *path, bool written, sw_error *err)
{
    return written ? sw_guard_output(guard, path, err) : sw_guard_database(guard, path, err);
}

static sw_status guard_files(sw_guard *guard, const sw_searcher *searcher,
                             const sw_search_options *options, sw_error *err)
{
    if (!options->out_pssm && !options->out_ascii_pssm && !options->lca)
        return SW_OK;
    SW_TRY(sw_searcher_visit_files(searcher, guard_file, guard, err));
    return sw_search_visit_files(options, guard_file, guard, err);
}

static sw_status choose_subjects(sw_search *self, const sw_db_set *databases, sw_error *err)
{
    sw_plan *plan = &self->plan;
    const sw_search_options *given = &plan->options;
    const sw_filters filters = {
        given->ids,          given->exclude_ids,    given->taxa,
        given->exclude_taxa, plan->observer,        !given->lenient,
        given->positions,    given->position_count, given->size_of_positions};
    SW_TRY(sw_mode_check_databases(&plan->scoring.mode, databases, err));
    if (given->with_lca && !databases->taxonomy)
        return sw_fail(err, SW_EINPUT,
                       "%s: it holds no taxonomy, which `lca` needs; build it with `taxonomy`",
                       sw_db_name(databases->members[0].db));
    SW_TRY(sw_subject_set_open(databases, &filters, (uint32_t)SW_MAX(given->shard, 1),
                               (uint32_t)SW_MAX(given->shards, 1), &self->scanner.subjects, err));
    const sw_subject_set *set = self->scanner.subjects;
    sw_plan_measure(plan, set->sequences, set->residues, sw_most_segments(databases->longest));
    return SW_OK;
}

static sw_search_summary summary_of(const sw_plan *plan, const sw_subject_set *set,
                                    unsigned threads)
{
    const sw_scoring *system = &plan->scoring.system;
    const sw_nucleotide_scores *bases = &system->nucleotide;
    const int32_t extend = bases->scale ? bases->gumbel.gap_extend : system->gap_extend;
    return (sw_search_summary){
        .matrix = system->name,
        .gap_open = system->ungapped ? 0 : system->gap_open,
        .gap_extend = system->ungapped ? 0 : extend,
        .ungapped = system->ungapped,
        .evalue = plan->cutoffs.scan.statistics ? plan->cutoffs.scan.max_evalue : INFINITY,
        .lambda = system->gumbel ? system->gumbel->lambda : NAN,
        .k = system->gumbel ? system->gumbel->k : NAN,
        .database_sequences = set->sequences,
        .database_residues = set->residues,
        .subjects = set->subjects.sequences,
        .subject_residues = set->subjects.residues,
        .threads = threads,
        .mode = plan->scoring.mode.name,
        .match = bases->match,
        .mismatch = bases->mismatch,
    };
}

static sw_origin origin_of(const sw_plan *plan, const sw_subject_set *set)
{
    const sw_db_set *databases = set->subjects.databases;
    sw_origin origin = {.options = SW_FOLD(sw_plan_fingerprint(plan), set->selection_hash),
                        .positions = databases->sequences};
    if (sw_mode_has_dna(&plan->scoring.mode))
        origin.positions = sw_segment_position((sw_segment){.subject = databases->sequences});
    for (size_t i = 0; i < databases->count; i++) {
        const sw_db_summary *db = sw_db_describe(databases->members[i].db);
        origin.content = SW_FOLD(SW_FOLD(origin.content, db->content_hash), db->extras_hash);
        for (size_t k = 0; k < db->batch_count; k++) {
            const uint32_t shape[] = {db->batches[k].count, db->batches[k].residues};
            origin.layout = SW_FOLD(origin.layout, shape);
        }
    }
    return origin;
}

/* The part files and round files of a search that is split. */
static sw_status open_split_files(sw_search *self, sw_error *err)
{
    const sw_search_options *given = &self->plan.options;
    const sw_round_rules *rounds = &self->plan.rounds;
    if (!rounds->is_shard && given->merge_count == 0 && rounds->only_round == 0)
        return SW_OK;
    const sw_origin of_rounds = origin_of(&self->plan, self->scanner.subjects);
    sw_origin of_parts = of_rounds;
    if (rounds->iterations > 1)
        of_parts.options = SW_FOLD(of_parts.options, rounds->only_round);
    if (given->merge_count > 0) {
        SW_TRY(sw_parts_open(given->merge, given->merge_count, &of_parts, &self->parts, err));
        self->reader.preview = preview_query;
        self->plan.output.parts_lack_lca = !sw_parts_all_have_lca(self->parts);
    } else if (self->plan.cutoffs.past_limit) {
        of_parts = sw_origin_with_lca(of_parts);
    }
    if (given->round_file)
        SW_TRY(
            sw_round_reader_open(&self->earlier_round, given->round_file, rounds, &of_rounds, err));
    if (rounds->is_shard)
        return sw_part_begin(&self->part, &of_parts, (uint32_t)given->shard,
                             (uint32_t)given->shards, err);
    return rounds->hands_on ? sw_round_file_begin(&self->part, rounds, &of_rounds, err) : SW_OK;
}

static sw_status open_output(void *outputs, const char *path, sw_sink *out, sw_error *err)
{
    sw_output *output;
    SW_TRY(sw_outputs_add(outputs, path, SW_COMPRESS_NONE, &output, err));
    *out = (sw_sink){sw_write_to_output, output};
    return SW_OK;
}

static sw_status open_outputs(sw_search *self, sw_error *err)
{
    const sw_search_options *given = &self->plan.options;
    const sw_file_opener opener =
        given->opener ? *given->opener : (sw_file_opener){open_output, &self->outputs};
    SW_TRY(sw_pssm_writer_open(&self->pssms, given->out_pssm, given->out_ascii_pssm, &opener, err));
    return given->lca ? opener.open(opener.context, given->lca, &self->lca, err) : SW_OK;
}

/* Once there is a plan. It cannot fail, so that every stage can be closed afterwards. */
static void connect_stages(sw_search *self, sw_searcher *searcher)
{
    const sw_plan *plan = &self->plan;
    const sw_round_rules *rounds = &plan->rounds;
    self->aligning = (sw_aligning){&searcher->tracers, &plan->output, &self->cancelled, NULL};
    self->reader =
        (sw_query_reader){plan, searcher->tracers.isa, &self->queries, make_query, .context = self};
    sw_query_queue_init(&self->queries, plan->reading.interactive,
                        rounds->only_round > 0 ? 1 : rounds->iterations);
    self->scanner = (sw_scanner){.device = &searcher->device,
                                 .scoring = &plan->scoring,
                                 .cutoffs = &plan->cutoffs,
                                 .observer = plan->observer,
                                 .cancelled = &self->cancelled,
                                 .traces = plan->output.with_alignments,
                                 .lock = PTHREAD_MUTEX_INITIALIZER};
    self->rounds =
        (sw_rounds){&self->aligning, plan->observer, !searcher->device.options.exact_only,
                    .rows_done = &self->scanner.rows_done};
    sw_result_queue_init(&self->results, &self->aligning,
                         !rounds->is_shard && !plan->options.only_candidates);
}

static sw_status start(sw_search *self, const sw_searcher *searcher, sw_error *err)
{
    const sw_plan *plan = &self->plan;
    const sw_search_options *given = &plan->options;
    sw_scanner *scanner = &self->scanner;
    SW_TRY(guard_files(&self->guard, searcher, given, err));
    SW_TRY(choose_subjects(self, &searcher->databases, err));
    scanner->totals = self->summary =
        summary_of(plan, scanner->subjects, sw_pool_threads(searcher->tracers.pool));
    if (plan->cutoffs.proof_size > 0)
        scanner->shortcuts.prover = (sw_floor_prover){plan->cutoffs.proof_size, prove_floor, self};
    if (!searcher->device.options.exact_only && sw_self_search_suits(plan, scanner->subjects))
        scanner->self_search = (sw_self_search){true, scanner->subjects, &plan->scoring,
                                                &plan->cutoffs, .memory = SW_SELF_SEARCH_MEMORY};
    SW_TRY(open_split_files(self, err));
    if (!writes_part(self))
        SW_TRY(open_outputs(self, err));
    if (given->mates && !(self->reader.paths[1] = strdup(given->mates)))
        return sw_out_of_memory(err);
    if (given->query_msa || given->in_pssm)
        SW_TRY(sw_query_reader_start(&self->reader,
                                     given->in_pssm ? given->in_pssm : given->query_msa, err));
    self->scanned_at = sw_seconds();
    return sw_thread_start(&self->thread, run_thread, self, err);
}

sw_status sw_search_open(sw_searcher *searcher, const sw_search_options *options, sw_search **out,
                         sw_error *err)
{
    *out = NULL;
    sw_search *self = calloc(1, sizeof *self);
    if (!self)
        return sw_out_of_memory(err);
    sw_status status = sw_plan_make(&self->plan, options, &searcher->observer, err);
    connect_stages(self, searcher);
    if (status == SW_OK)
        status = start(self, searcher, err);
    if (status == SW_OK)
        *out = self;
    else
        sw_search_close(self);
    return status;
}

/* ---- Queries ---- */

sw_status sw_search_add(sw_search *search, const char *header, const char *letters, sw_error *err)
{
    return sw_query_reader_add(&search->reader, header, letters, err);
}

bool sw_search_wants_more(sw_search *search)
{
    return sw_query_queue_wants_more(&search->queries);
}

void sw_search_end_queries(sw_search *search)
{
    if (!search->queries.closed)
        sw_query_queue_end(&search->queries, SW_OK, NULL);
}

sw_status sw_search_read(sw_search *search, const char *path, sw_error *err)
{
    const sw_status status =
        search->queries.closed ? SW_OK : sw_guard_input(&search->guard, path, err);
    if (status == SW_OK)
        return sw_query_reader_start(&search->reader, path, err);
    /* The search fails too, or its end would still replace the file. */
    sw_query_queue_end(&search->queries, status, &(sw_error){strdup(sw_error_text(err))});
    return status;
}

/* ---- Results ---- */

/* Give a result its round and profile. With a query's last, save that profile. */
static sw_status add_round(sw_search *self, sw_result_task *task, sw_error *err)
{
    const sw_search_options *given = &self->plan.options;
    sw_iteration *iteration = sw_iteration_of(task->query);
    sw_result *result = &task->result;
    result->lambda = iteration->cutoffs.statistics->gapped->lambda;
    result->k = iteration->cutoffs.statistics->gapped->k;
    result->round = iteration->round;
    result->converged = iteration->converged;
    result->more_rounds = iteration->is_snapshot;
    const bool wanted = given->with_profile || given->out_pssm || given->out_ascii_pssm;
    if (!wanted || writes_part(self) || task->query->record.length == 0)
        return SW_OK;
    const sw_pssm *pssm;
    SW_TRY(sw_iteration_profile(iteration, &pssm, err));
    self->profile = (sw_result_profile){pssm->length, pssm->table->against, SW_SCORE_ROW_SIZE};
    result->profile = given->with_profile ? &self->profile : NULL;
    if (!task->ends_query || iteration->is_snapshot)
        return SW_OK;
    return sw_pssm_writer_add(&self->pssms, pssm, self->plan.scoring.model, &task->query->record,
                              err);
}

static sw_status complete_result(sw_search *self, sw_result_task *task, sw_error *err)
{
    const sw_query *query = task->query;
    const sw_round_rules *rounds = &self->plan.rounds;
    sw_search_summary *summary = &self->summary;
    sw_result *result = &task->result;
    result->number = self->reader.earlier + summary->queries;
    const sw_statistics *statistics = query->cutoffs->statistics;
    result->lambda = statistics ? statistics->gapped->lambda : NAN;
    result->k = statistics ? statistics->gapped->k : NAN;
    result->round = 1;
    if (self->plan.options.only_candidates) {
        result->candidates = query->candidates;
        result->candidate_count = query->candidate_count;
    }
    if (iterates(self))
        SW_TRY(add_round(self, task, err));
    if (!task->ends_query || result->more_rounds)
        return SW_OK;
    if (self->lca.write)
        SW_TRY(sw_write_lca(result, &self->lca, err));
    summary->queries++;
    summary->query_residues += query->record.length;
    summary->hits += rounds->is_shard ? query->candidate_count : result->hits_in_all;
    self->truncated_lists += result->truncated;
    if (!rounds->is_shard)
        return rounds->hands_on ? sw_round_file_add(&self->part, sw_iteration_of(query), err)
                                : SW_OK;
    size_t count;
    const sw_scored *hits = sw_rank_export(query, &count);
    return sw_part_add(&self->part, &query->identity, hits, count, err);
}

/* The scan has ended, so its totals are ours to read. */
static sw_status conclude(sw_search *self, sw_error *err)
{
    sw_search_summary *summary = &self->summary, totals = self->scanner.totals;
    self->concluded = true;
    totals.queries = summary->queries;
    totals.query_residues = summary->query_residues;
    totals.hits = summary->hits;
    totals.earlier_queries = self->reader.earlier;
    totals.faulty_queries = self->reader.faults;
    const uint64_t residues = sw_mode_residues(&self->plan.scoring.mode, totals.subject_residues);
    totals.cells = totals.device ? (double)self->rows * (double)residues : 0;
    totals.cells_skipped = SW_MAX(totals.cells - totals.cells_bound - totals.cells_exact, 0);
    totals.device_traces = self->results.traces.traced_boxes;
    totals.align_seconds = self->results.busy_seconds;
    totals.finish_seconds = sw_seconds() - self->scanned_at;
    *summary = totals;
    if (self->truncated_lists > 0)
        sw_tell(self->plan.observer, SW_WARNING,
                "%" PRIu64 " of %" PRIu64 " queries have more than %" PRId64
                " hits, where lists are cut by default; `max_hits` 0 keeps them all",
                self->truncated_lists, summary->queries, self->plan.options.max_hits);
    if (self->plan.rounds.only_round > 1)
        SW_TRY(sw_round_reader_finish(&self->earlier_round, err));
    SW_TRY(sw_outputs_commit(&self->outputs, err));
    return writes_part(self) ? sw_container_finish(&self->part, err) : SW_OK;
}

bool sw_search_wait(sw_search *search, double seconds)
{
    return sw_result_queue_wait(&search->results, seconds);
}

static sw_status take_result(sw_search *self, const sw_result **out, sw_error *err)
{
    sw_result_task *task;
    SW_TRY(sw_result_queue_next(&self->results, &task, err));
    if (self->part_taken)
        self->part.bytes.size = 0;
    self->part_taken = false;
    if (!task)
        return conclude(self, err);
    SW_TRY(complete_result(self, task, err));
    *out = &task->result;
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
    *size = search->part_taken ? 0 : search->part.bytes.size;
    search->part_taken = true;
    return search->part.bytes.data;
}

void sw_search_cancel(sw_search *search)
{
    sw_result_queue_stop(&search->results);
    atomic_store(&search->cancelled, true);
    sw_query_queue_stop(&search->queries);
}

const sw_search_summary *sw_search_describe(const sw_search *search)
{
    return &search->summary;
}

sw_status sw_search_visit_subjects(const sw_search_summary *summary, sw_subject_visitor visit,
                                   void *context, sw_error *err)
{
    const sw_search *search = (const void *)((const char *)summary - offsetof(sw_search, summary));
    return sw_subject_set_visit(search->scanner.subjects, visit, context, err);
}

void sw_search_close(sw_search *search)
{
    if (!search)
        return;
    sw_search_cancel(search);
    if (sw_thread_join(&search->thread, &search->error) != SW_OK)
        return; /* its thread may still use it */
    sw_result_queue_free(&search->results);
    sw_query_reader_free(&search->reader);
    sw_query_queue_free(&search->queries);
    sw_rounds_free(&search->rounds);
    sw_round_reader_close(&search->earlier_round);
    sw_pssm_writer_close(&search->pssms);
    sw_outputs_close(&search->outputs);
    sw_parts_close(search->parts);
    sw_scanner_free(&search->scanner);
    sw_plan_free(&search->plan);
    sw_guard_free(&search->guard);
    sw_buffer_free(&search->part.bytes);
    sw_error_clear(&search->error);
    free(search);
}
