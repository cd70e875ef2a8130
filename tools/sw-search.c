#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "format/base/clock.h"
#include "format/base/file.h"
#include "format/db_build.h"
#include "format/identify.h"
#include "tools/cli/program.h"
#include "tools/search/output.h"
#include "tools/search/settings.h"
#include "tools/search/stats.h"

/* All that a run holds, so that one function releases it however far the run got. */
typedef struct {
    const sw_common *common;
    sw_search_request request;
    sw_scoring scoring;
    sw_statistics statistics;
    sw_report *report;
    sw_corpus corpus;
    sw_output output, stats_output;
    sw_run_stats stats;
    sw_buffer gpus, text;
    bool stdin_taken;
} session;

static sw_status claim_input(session *self, const char *path, sw_error *err)
{
    SW_TRY(sw_claim_input(path, &self->stdin_taken, err));
    const char *const outputs[] = {sw_settings.output, sw_settings.stats};
    for (size_t i = 0; i < SW_COUNT(outputs); i++)
        if (outputs[i] && sw_output_overwrites(outputs[i], path))
            return sw_fail(err, SW_EUSAGE, "%s: it is both an input and an output; write elsewhere",
                           strcmp(path, "-") == 0 ? outputs[i] : path);
    return SW_OK;
}

/* Known now, these spare the wait for a FASTA database to be built or a GPU to wake. */
static sw_status check_queries(const char *path, sw_error *err)
{
    if (strcmp(path, "-") != 0 && access(path, R_OK) != 0)
        return sw_fail_errno(err, path, "read the queries");
    sw_file_kind kind;
    SW_TRY(sw_kind_of_file(path, &kind, err));
    if (kind == SW_FILE_DATABASE)
        return sw_fail(err, SW_EINPUT,
                       "%s: it is a database, but queries are FASTA; give it to -d, or pipe "
                       "sw-inspect --fasta into -q -",
                       sw_input_name(path));
    return SW_OK;
}

/* All but the databases, which are claimed as they are found. */
static sw_status claim_files(session *self, sw_error *err)
{
    SW_TRY(claim_input(self, self->request.queries, err));
    if (sw_settings.matrix)
        SW_TRY(claim_input(self, sw_settings.matrix, err));
    for (size_t i = 0; i < sw_settings.parts.count; i++)
        SW_TRY(claim_input(self, sw_settings.parts.items[i], err));
    if (sw_settings.stats && sw_outputs_collide(sw_settings.output, sw_settings.stats))
        return sw_fail(err, SW_EUSAGE, "%s: the hits go there too; give --stats another file",
                       sw_settings.stats);
    return SW_OK;
}

static bool has_evalue_cutoff(void)
{
    return !sw_settings.all_scores && !isinf(sw_settings.evalue);
}

static sw_status choose_scoring(session *self, sw_error *err)
{
    const sw_scoring_request wanted = {
        .matrix = sw_settings.matrix,
        .match = (int32_t)sw_settings.match,
        .mismatch = (int32_t)sw_settings.mismatch,
        .gap_open = (int32_t)sw_settings.gap_open,
        .gap_extend = (int32_t)sw_settings.gap_extend,
    };
    SW_TRY(sw_scoring_choose(&wanted, self->common->observer, &self->scoring, err));
    self->request.setup.scoring = &self->scoring;
    if (self->scoring.gumbel || sw_settings.all_scores)
        return SW_OK;
    self->text.size = 0;
    SW_TRY(sw_scoring_explain(&self->scoring, &self->text, err));
    if (sw_settings.evalue_given && has_evalue_cutoff())
        return sw_fail(err, SW_EUSAGE, "--evalue cannot be applied: %s; use --min-score instead",
                       (const char *)self->text.data);
    sw_tell(self->common->observer, SW_WARNING,
            "%s, so there is no E-value cut-off, and evalue and bitscore print NA",
            (const char *)self->text.data);
    return SW_OK;
}

static sw_status choose_format(session *self, sw_error *err)
{
    self->text.size = 0;
    for (size_t i = 0; i < sw_settings.databases.count; i++)
        SW_TRY(sw_buffer_printf(&self->text, err, "%s%s", i > 0 ? " " : "",
                                sw_settings.databases.items[i]));
    SW_TRY(sw_report_new(sw_settings.format, (const char *)self->text.data, &self->report, err));
    self->request.report = sw_settings.all_scores ? NULL : self->report;
    return SW_OK;
}

static sw_status open_outputs(session *self, sw_error *err)
{
    SW_TRY(sw_output_open(&self->output, sw_settings.output, err));
    if (self->request.shards > 0 && self->output.is_terminal)
        return sw_fail(err, SW_EUSAGE, "a part file is not text; name it with -o");
    self->request.sink = sw_output_sink(&self->output);
    return sw_settings.stats ? sw_output_open(&self->stats_output, sw_settings.stats, err) : SW_OK;
}

static sw_status open_database(session *self, const char *path, sw_error *err)
{
    /* Scripts written for BLAST name a database without its extension. */
    self->text.size = 0;
    SW_TRY(sw_buffer_printf(&self->text, err, "%s.swdb", path));
    const char *extended = (const char *)self->text.data;
    const bool missing = strcmp(path, "-") != 0 && access(path, F_OK) != 0;
    if (missing && access(extended, F_OK) == 0)
        path = extended;
    else if (missing && errno == ENOENT && strchr(path, ' '))
        return sw_fail(err, SW_EIO,
                       "%s: there is no such file; check the path, or for several databases, give "
                       "each its own -d",
                       path);
    SW_TRY(claim_input(self, path, err));
    sw_db *db;
    SW_TRY(sw_db_open_any(path, (sw_alphabet)sw_settings.force_protein, self->common->threads,
                          self->common->observer, &db, err));
    return sw_corpus_add(&self->corpus, db, err);
}

static sw_status open_databases(session *self, sw_error *err)
{
    const double start = sw_seconds();
    for (size_t i = 0; i < sw_settings.databases.count; i++)
        SW_TRY(open_database(self, sw_settings.databases.items[i], err));
    self->stats.database_seconds = sw_seconds() - start;
    sw_search_request *request = &self->request;
    request->corpus = &self->corpus;
    request->setup.subject_count = self->corpus.sequences;
    if (self->scoring.gumbel) {
        const uint64_t size = (uint64_t)sw_settings.database_size;
        self->statistics =
            sw_scoring_statistics(&self->scoring, size > 0 ? size : self->corpus.residues);
        request->statistics = &self->statistics;
        request->setup.rules.statistics = has_evalue_cutoff() ? &self->statistics : NULL;
    }
    return SW_OK;
}

/* The hits take their name last, so that no failure leaves them looking complete. */
static sw_status conclude(session *self, double start, sw_error *err)
{
    const sw_search_totals *totals = &self->stats.search;
    if (totals->faults > 0)
        return sw_fail(err, SW_EINPUT, "faulty queries that got no answer: %" PRIu64,
                       totals->faults);
    self->stats.total_seconds = sw_seconds() - start;
    if (sw_settings.stats) {
        SW_TRY(sw_stats_write(&self->stats, sw_output_sink(&self->stats_output), err));
        SW_TRY(sw_output_commit(&self->stats_output, err));
    }
    SW_TRY(sw_output_commit(&self->output, err));
    sw_tell(self->common->observer, SW_DETAIL,
            "%" PRIu64 " queries, %" PRIu64 " subjects, %" PRIu64 " hits in %.2f s",
            totals->queries, totals->subjects, totals->hits, self->stats.total_seconds);
    return SW_OK;
}

static sw_status search(session *self, sw_error *err)
{
    const double start = sw_seconds();
    self->request.device.engine.threads = self->stats.threads = self->common->threads;
    SW_TRY(sw_settings_interpret(self->common->observer, &self->request, &self->gpus, err));
    SW_TRY(choose_format(self, err));
    SW_TRY(claim_files(self, err));
    SW_TRY(choose_scoring(self, err));
    SW_TRY(check_queries(self->request.queries, err));
    SW_TRY(open_databases(self, err));
    SW_TRY(open_outputs(self, err));
    SW_TRY(sw_search(&self->request, &self->stats.search, err));
    return conclude(self, start, err);
}

static sw_status run(const sw_common *common, sw_error *err)
{
    session self = {.common = common};
    const sw_status status = search(&self, err);
    sw_output_close(&self.stats_output);
    sw_output_close(&self.output);
    sw_scan_totals_free(&self.stats.search.scan);
    sw_corpus_free(&self.corpus);
    sw_report_free(self.report);
    sw_buffer_free(&self.gpus);
    sw_buffer_free(&self.text);
    return status;
}

int main(int argc, char **argv)
{
    const sw_program program = {
        .name = "sw-search",
        .usage = "-d DB -q QUERIES [-o FILE] [OPTION...]\n"
                 "-d DB -q QUERIES [-o FILE] [OPTION...] --merge PART...\n"
                 "-d DB --interactive [OPTION...]",
        .about = "Search proteins by exact Smith-Waterman alignment, on a GPU or the CPU.",
        .options = sw_search_options(),
        .operands = &sw_settings.parts,
        .run = run,
    };
    /* The CUDA driver starts and stops much faster with only the two queues that we use. */
    if (setenv("CUDA_DEVICE_MAX_CONNECTIONS", "2", 0) != 0)
        perror("sw-search: cannot set CUDA_DEVICE_MAX_CONNECTIONS");
    return sw_main(&program, argc, argv);
}
