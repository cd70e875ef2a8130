#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "format/base/arena.h"
#include "format/base/clock.h"
#include "format/base/file.h"
#include "format/identify.h"
#include "search/files.h"
#include "search/report/report.h"
#include "tools/cli/console.h"
#include "tools/search/command.h"
#include "tools/search/extras.h"
#include "tools/search/stats.h"

enum { WRITE_SIZE = 64 << 10 };

static const double WATCH_SECONDS = 0.02;

/* All that a run holds, so that one function releases it however far the run got. */
typedef struct {
    sw_command *command;
    const sw_common *common;
    sw_report *report;
    sw_searcher *searcher;
    sw_search *search;
    sw_output *output, *stats_output;
    sw_extras extras;
    sw_run_stats stats;
    sw_buffer text;
    sw_arena paths;
} session;

void sw_command_init(sw_command *command)
{
    *command = (sw_command){.output = "-", .format = "6"};
    sw_searcher_options_init(&command->searcher);
    sw_search_options_init(&command->search);
}

/* Whether the queries come with profiles, and the library reads them by itself. */
static bool starts_from_profiles(const sw_command *command)
{
    return command->search.query_msa || command->search.in_pssm;
}

/* Whether the output is a part file or a round file. */
static bool is_binary(const sw_search_options *search)
{
    return search->shards > 0 || (search->round > 0 && search->round < search->iterations);
}

static sw_status declare_file(void *context, const char *path, bool written, sw_error *err)
{
    (void)context;
    return written ? sw_declare_output(path, err) : sw_declare_input(path, err);
}

/* All but the databases, which are declared as they are found. */
static sw_status declare_files(const sw_command *command, sw_error *err)
{
    SW_TRY(sw_declare_output(command->output, err));
    SW_TRY(sw_declare_output(command->stats, err));
    for (size_t i = 0; i < SW_MOST_EXTRAS; i++)
        SW_TRY(sw_declare_output(command->extras[i].path, err));
    SW_TRY(sw_search_visit_files(&command->search, declare_file, NULL, err));
    return starts_from_profiles(command) ? SW_OK : sw_declare_input(command->queries, err);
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
                       "%s: it is a database, but queries are FASTA; give it as the database, or "
                       "write its records out with sw-inspect --fasta",
                       sw_input_name(path));
    return SW_OK;
}

static sw_status choose_format(session *self, sw_error *err)
{
    sw_command *command = self->command;
    for (size_t i = 0; i < command->databases.count; i++)
        SW_TRY(sw_buffer_printf(&self->text, err, "%s%s", i > 0 ? " " : "",
                                command->databases.items[i]));
    sw_report_style style = command->style;
    style.observer = self->common->observer;
    style.program = style.program ? style.program : command->search.mode;
    if (!style.database)
        style.database = sw_arena_text(&self->paths, self->text.data, self->text.size);
    if (!style.database)
        return sw_out_of_memory(err);
    SW_TRY(sw_report_new(command->format, &style, &self->report, err));
    if (command->search.all_scores) {
        sw_report_free(self->report);
        SW_TRY(sw_report_new("6 qseqid sseqid score", &style, &self->report, err));
    }
    sw_report_ask(self->report, &command->search);
    return is_binary(&command->search) ? SW_OK
                                       : sw_extras_choose(&self->extras, self->report, &style, err);
}

static bool has_dna_subjects(const sw_command *command)
{
    const char *mode = command->search.mode ? command->search.mode : "";
    return strcasecmp(mode, "tblastn") == 0 || strcasecmp(mode, "blastn") == 0;
}

/* The mode says whether a database that comes as FASTA is DNA. */
static const char *database_alphabet(const sw_command *command)
{
    const char *given = command->searcher.alphabet;
    if (has_dna_subjects(command))
        return "nucleotide";
    return given && strcasecmp(given, "nucleotide") == 0 ? NULL : given;
}

static sw_status find_database(const sw_command *command, const char **path, sw_error *err)
{
    SW_TRY(sw_declare_database(
        path, has_dna_subjects(command) ? SW_ALPHABET_NUCLEOTIDE : SW_ALPHABET_PROTEIN, err));
    if (strchr(*path, ' ') && access(*path, F_OK) != 0 && errno == ENOENT)
        return sw_fail(err, SW_EIO,
                       "%s: there is no such file; check the path, or for several databases, give "
                       "each its own -d",
                       *path);
    return SW_OK;
}

static sw_status open_searcher(session *self, sw_error *err)
{
    sw_command *command = self->command;
    sw_searcher_options *options = &command->searcher;
    options->threads = self->common->threads;
    options->observer = self->common->observer;
    options->lenient |= command->search.lenient;
    options->keep_final_stop |= command->search.keep_final_stop;
    options->dot_as_stop |= command->search.dot_as_stop;
    options->ends_with_process = true;
    options->alphabet = database_alphabet(command);
    /* A batch of queries is scanned in groups so large that reading again costs them nothing. */
    if (!command->cpu_memory_given && !command->search.interactive &&
        (command->search.iterations <= 1 || command->search.round > 0))
        options->cpu_memory = 0;
    /* The CUDA driver starts and stops much faster with only the two queues that we use. */
    if (setenv("CUDA_DEVICE_MAX_CONNECTIONS", "2", 0) != 0)
        return sw_out_of_memory(err);
    const double start = sw_seconds();
    const sw_words paths = command->databases;
    for (size_t i = 0; i < paths.count; i++)
        SW_TRY(find_database(command, &paths.items[i], err));
    SW_TRY(sw_searcher_open(paths.items, paths.count, options, &self->searcher, err));
    self->stats.database_seconds = sw_seconds() - start;
    return SW_OK;
}

static sw_status open_outputs(session *self, sw_error *err)
{
    const sw_command *command = self->command;
    const bool has_hits = !self->extras.each && !is_binary(&command->search);
    SW_TRY(sw_open_output(command->output, has_hits ? command->compression : SW_COMPRESS_NONE,
                          &self->output, err));
    if (is_binary(&command->search) && self->output->is_terminal)
        return sw_fail(err, SW_EUSAGE, "a %s file is not text; name it with -o",
                       command->search.shards > 0 ? "part" : "round");
    SW_TRY(sw_extras_open(&self->extras, err));
    return sw_open_output(command->stats, SW_COMPRESS_NONE, &self->stats_output, err);
}

static sw_status flush(session *self, sw_error *err)
{
    const size_t size = self->text.size;
    self->text.size = 0;
    return sw_output_write(self->output, self->text.data, size, err);
}

/* The whole lines so far go out. A compressed stream gets no end, so that it shows the failure. */
static void deliver_before_failing(session *self)
{
    if (self->output->write_failed)
        return;
    while (self->text.size > 0 && self->text.data[self->text.size - 1] != '\n')
        self->text.size--;
    sw_error later = {0};
    if (flush(self, &later) != SW_OK || sw_output_deliver(self->output, &later) != SW_OK)
        sw_error_clear(&later);
}

/* If nobody reads the output any more, do now what the next write would do. */
static sw_status check_reader(const sw_output *output, sw_error *err)
{
    struct pollfd state = {.fd = output->fd};
    if (poll(&state, 1, 0) <= 0 || !(state.revents & (POLLERR | POLLHUP)))
        return SW_OK;
    sw_console_erase_progress();
    raise(SIGPIPE);
    errno = EPIPE;
    return sw_fail_errno(err, output->name, "write");
}

/* Whoever reads the output gets what there is before we wait, and may have gone meanwhile. */
static sw_status wait_for_result(session *self, const sw_result **result, sw_error *err)
{
    const bool ready = sw_search_wait(self->search, 0);
    if (!ready || self->text.size >= WRITE_SIZE)
        SW_TRY(flush(self, err));
    if (!ready && self->command->search.interactive)
        SW_TRY(sw_output_deliver(self->output, err));
    while (!ready && !sw_search_wait(self->search, WATCH_SECONDS))
        SW_TRY(check_reader(self->output, err));
    return sw_search_next(self->search, result, err);
}

static sw_status add_part(session *self, sw_error *err)
{
    size_t size;
    const void *bytes = sw_search_take_part(self->search, &size);
    return sw_buffer_append(&self->text, bytes, size, err);
}

static sw_status write_results(session *self, sw_error *err)
{
    const sw_search_options *options = &self->command->search;
    const bool shard = is_binary(options);
    self->text.size = 0;
    const sw_result *result;
    /* Nothing is written before the queries are known to be sound. */
    SW_TRY(wait_for_result(self, &result, err));
    if (!shard)
        SW_TRY(sw_report_start(self->report, sw_search_describe(self->search), &self->text, err));
    if (options->query_shard > 1)
        self->text.size = 0; /* the first query shard has the heading, and the last the ending */
    SW_TRY(sw_extras_start(&self->extras, sw_search_describe(self->search), err));
    while (result) {
        if (!self->extras.each)
            SW_TRY(shard ? add_part(self, err)
                         : sw_report_toward(self->report, result, &self->text, self->output, err));
        SW_TRY(sw_extras_add(&self->extras, result, err));
        if (self->command->also)
            SW_TRY(self->command->also(result, err));
        SW_TRY(wait_for_result(self, &result, err));
    }
    if (options->query_shard == options->query_shards)
        SW_TRY(shard ? add_part(self, err) : sw_report_finish(self->report, &self->text, err));
    return flush(self, err);
}

static sw_status conclude(session *self, double start, sw_error *err)
{
    const sw_search_summary *totals = self->stats.search = sw_search_describe(self->search);
    self->stats.total_seconds = sw_seconds() - start;
    SW_TRY(sw_extras_finish(&self->extras, err));
    if (self->stats_output)
        SW_TRY(sw_stats_write(&self->stats, self->stats_output, err));
    /* Only a session gets this far with faults. It answered every query, so its outputs are whole.
     */
    if (totals->faulty_queries > 0 && !self->command->search.skip_invalid) {
        SW_TRY(sw_commit_outputs(err));
        return sw_fail(err, SW_EINPUT, "faulty queries that were not searched: %" PRIu64,
                       totals->faulty_queries);
    }
    sw_tell(self->common->observer, SW_DETAIL,
            "%" PRIu64 " queries, %" PRIu64 " subjects, %" PRIu64 " hits in %.2f s",
            totals->queries, totals->subjects, totals->hits, self->stats.total_seconds);
    return SW_OK;
}

static sw_status search(session *self, sw_error *err)
{
    const sw_command *command = self->command;
    const double start = sw_seconds();
    SW_TRY(choose_format(self, err));
    SW_TRY(declare_files(command, err));
    SW_TRY(sw_search_check(&command->search, err));
    if (!starts_from_profiles(command))
        SW_TRY(check_queries(command->queries, err));
    SW_TRY(open_searcher(self, err));
    SW_TRY(open_outputs(self, err));
    SW_TRY(sw_search_open(self->searcher, &command->search, &self->search, err));
    sw_search_hand_over_outputs(self->search, &sw_program_outputs);
    if (!starts_from_profiles(command))
        SW_TRY(sw_search_read(self->search, command->queries, err));
    const sw_status status = write_results(self, err);
    if (status != SW_OK)
        deliver_before_failing(self);
    return status == SW_OK ? conclude(self, start, err) : status;
}

sw_status sw_command_run(sw_command *command, const sw_common *common, sw_error *err)
{
    session self = {.command = command, .common = common, .extras.command = command};
    const sw_status status = search(&self, err);
    sw_extras_close(&self.extras);
    sw_search_close(self.search);
    sw_searcher_close(self.searcher);
    sw_report_free(self.report);
    sw_buffer_free(&self.text);
    sw_arena_free(&self.paths);
    return status;
}
