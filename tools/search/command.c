#include "tools/search/command.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <search.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "format/base/clock.h"
#include "format/base/file.h"
#include "format/db.h"

enum { WRITE_SIZE = 64 << 10, MAX_FILE_NAME = 120 };

/* How often to check, while waiting, that the output still has a reader. */
static const double WATCH_SECONDS = 0.02;

/* All that a run holds, so that one function releases it however far the run got. */
typedef struct {
    sw_command *command;
    const sw_common *common;
    sw_searcher *searcher;
    sw_search *search;
    sw_report *report, *extra_reports[SW_MAX_EXTRA_REPORTS];
    sw_output *output, *extra_outputs[SW_MAX_EXTRA_REPORTS], *stats_output;
    sw_buffer pending;   /* bytes for `output` */
    bool file_per_query; /* `report` goes to the files of `output_dir`, and not to `output` */
    void *used_paths;    /* a tree of those files */
    sw_buffer path;
    double database_seconds, total_seconds;
} run;

void sw_command_init(sw_command *command)
{
    *command = (sw_command){.output = "-", .format = "6"};
    sw_searcher_options_init(&command->searcher);
    sw_search_options_init(&command->search);
    sw_report_options_init(&command->style);
}

const char *sw_command_compression_suffix(const sw_command *command)
{
    static const char *const suffixes[] = {
        [SW_COMPRESS_NONE] = "", [SW_COMPRESS_GZIP] = ".gz", [SW_COMPRESS_ZSTD] = ".zst"};
    return suffixes[command->compression];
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

/* ---- Before the search ---- */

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
    for (size_t i = 0; i < SW_MAX_EXTRA_REPORTS; i++)
        SW_TRY(sw_declare_output(command->extra_reports[i].path, err));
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

static sw_status open_report(run *self, const char *format, sw_search_options *search,
                             sw_report **out, sw_error *err)
{
    sw_report_options options = self->command->style;
    options.outfmt = format;
    options.observer = self->common->observer;
    if (!options.database)
        SW_TRY(sw_join(self->command->databases, " ", &options.database, err));
    return sw_report_open(&options, search, out, err);
}

static sw_status open_reports(run *self, sw_error *err)
{
    enum { HITS_AT_ONCE = 1 << 12 };
    sw_command *command = self->command;
    sw_search_options *search = &command->search;
    /* Start from the cheapest results. Each report adds what it needs. */
    search->with_alignments = false;
    search->hits_at_once = HITS_AT_ONCE;
    if (search->all_scores) { /* it has a format of its own, but a wrong one is still refused */
        sw_search_options scratch = *search;
        scratch.all_scores = false;
        SW_TRY(open_report(self, command->format, &scratch, &self->report, err));
        sw_report_close(self->report);
        self->report = NULL;
    }
    SW_TRY(open_report(self, command->format, search, &self->report, err));
    if (is_binary(search))
        return SW_OK;
    for (size_t i = 0; i < SW_MAX_EXTRA_REPORTS; i++)
        if (command->extra_reports[i].path)
            SW_TRY(open_report(self, command->extra_reports[i].format, search,
                               &self->extra_reports[i], err));
    if (!command->output_dir)
        return SW_OK;
    if (!sw_report_extension(self->report))
        return sw_fail(err, SW_EUSAGE, "`output_dir` needs `outfmt` a3m or stockholm");
    if (strcmp(command->output, "-") != 0)
        return sw_fail(err, SW_EUSAGE, "give either `output` or `output_dir`");
    self->file_per_query = true;
    search->hits_at_once = 0;
    return SW_OK;
}

static bool has_dna_subjects(const sw_command *command)
{
    return sw_mode_traits(command->search.mode) & SW_DNA_SUBJECTS;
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

static sw_status open_searcher(run *self, sw_error *err)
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
    self->database_seconds = sw_seconds() - start;
    return SW_OK;
}

static sw_status make_folder(const char *folder, sw_error *err)
{
    struct stat about;
    if (mkdir(folder, 0777) == 0 ||
        (errno == EEXIST && stat(folder, &about) == 0 && S_ISDIR(about.st_mode)))
        return SW_OK;
    return sw_fail_errno(err, folder, "make this folder");
}

static sw_status open_outputs(run *self, sw_error *err)
{
    const sw_command *command = self->command;
    const bool has_hits = !self->file_per_query && !is_binary(&command->search);
    SW_TRY(sw_open_output(command->output, has_hits ? command->compression : SW_COMPRESS_NONE,
                          &self->output, err));
    if (is_binary(&command->search) && self->output->is_terminal)
        return sw_fail(err, SW_EUSAGE, "a %s file is not text; name it with -o",
                       command->search.shards > 0 ? "part" : "round");
    for (size_t i = 0; i < SW_MAX_EXTRA_REPORTS; i++)
        if (self->extra_reports[i])
            SW_TRY(sw_open_output(command->extra_reports[i].path, SW_COMPRESS_NONE,
                                  &self->extra_outputs[i], err));
    if (self->file_per_query)
        SW_TRY(make_folder(command->output_dir, err));
    return sw_open_output(command->stats, SW_COMPRESS_NONE, &self->stats_output, err);
}

/* The search's own files become outputs of the program, so that all take their names or none. */
static sw_status open_for_search(void *context, const char *path, sw_sink *out, sw_error *err)
{
    (void)context;
    sw_output *output;
    SW_TRY(sw_outputs_add(&sw_program_outputs, path, SW_COMPRESS_NONE, &output, err));
    *out = (sw_sink){sw_write_to_output, output};
    return SW_OK;
}

static sw_status start_report(const run *self, sw_report *report, sw_sink sink, sw_error *err)
{
    return sw_report_start(report, sw_search_describe(self->search), &sink, err);
}

/* ---- A file for each query ---- */

/* Some file systems do not tell the cases apart. */
static int by_name(const void *left, const void *right)
{
    return strcasecmp(left, right);
}

/* Tell whether the path so far is new, and remember it. */
static sw_status claim_path(run *self, bool *fresh, sw_error *err)
{
    char *name = strndup((const char *)self->path.data, self->path.size);
    char **found = name ? tsearch(name, &self->used_paths, by_name) : NULL;
    *fresh = found && *found == name;
    if (!*fresh)
        free(name);
    return found ? SW_OK : sw_out_of_memory(err);
}

/* The id, with '_' for each byte that is special to a shell or a file system. */
static sw_status choose_path(run *self, const sw_result *result, sw_error *err)
{
    const sw_entry *query = result->query;
    self->path.size = 0;
    SW_TRY(sw_buffer_printf(&self->path, err, "%s/", self->command->output_dir));
    for (size_t i = 0; i < SW_MIN(query->id_length, MAX_FILE_NAME); i++) {
        const unsigned char byte = (unsigned char)query->id[i];
        const bool safe = (byte < 0x80 && isalnum(byte)) || (i > 0 && (byte == '.' || byte == '-'));
        SW_TRY(sw_buffer_printf(&self->path, err, "%c", safe ? byte : '_'));
    }
    bool fresh;
    SW_TRY(claim_path(self, &fresh, err));
    /* A query shard cannot know the names that the others take. */
    if (!fresh || self->command->search.query_shards > 1)
        SW_TRY(sw_buffer_printf(&self->path, err, "+%" PRIu64, result->number + 1));
    return sw_buffer_printf(&self->path, err, ".%s%s", sw_report_extension(self->report),
                            sw_command_compression_suffix(self->command));
}

static sw_status write_query_file(run *self, const sw_result *result, sw_error *err)
{
    SW_TRY(choose_path(self, result, err));
    const char *path = (const char *)self->path.data;
    sw_result alone = *result;
    alone.number = 0; /* the first of its file */
    sw_output *output;
    SW_TRY(sw_guard_check(&sw_program_guard, path, err));
    SW_TRY(sw_outputs_add(&sw_program_outputs, path, self->command->compression, &output, err));
    SW_TRY(start_report(self, self->report, (sw_sink){sw_write_to_output, output}, err));
    SW_TRY(sw_report_add(self->report, &alone, err));
    SW_TRY(sw_report_finish(self->report, err));
    if (!self->command->search.interactive)
        return sw_output_set_aside(output, err);
    /* An interactive user waits for this file. */
    SW_TRY(sw_output_finish(output, err));
    return sw_replace_rename(output->replacement, err);
}

/* ---- The main output ---- */

static sw_status flush(run *self, sw_error *err)
{
    const size_t size = self->pending.size;
    self->pending.size = 0;
    return sw_output_write(self->output, self->pending.data, size, err);
}

/* Short texts are gathered into one write. */
static sw_status write_buffered(void *context, const void *bytes, size_t size, sw_error *err)
{
    run *self = context;
    if (size < WRITE_SIZE)
        return sw_buffer_append(&self->pending, bytes, size, err);
    SW_TRY(flush(self, err));
    return sw_output_write(self->output, bytes, size, err);
}

/* The whole lines so far go out. A compressed stream gets no end, so that it shows the failure. */
static void flush_before_failing(run *self)
{
    if (self->output->write_failed)
        return;
    while (self->pending.size > 0 && self->pending.data[self->pending.size - 1] != '\n')
        self->pending.size--;
    sw_error later = {0};
    if (flush(self, &later) != SW_OK || sw_output_flush(self->output, &later) != SW_OK)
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
static sw_status wait_for_result(run *self, const sw_result **result, sw_error *err)
{
    const bool ready = sw_search_wait(self->search, 0);
    if (!ready || self->pending.size >= WRITE_SIZE)
        SW_TRY(flush(self, err));
    if (!ready && self->command->search.interactive)
        SW_TRY(sw_output_flush(self->output, err));
    while (!ready && !sw_search_wait(self->search, WATCH_SECONDS))
        SW_TRY(check_reader(self->output, err));
    return sw_search_next(self->search, result, err);
}

static sw_status add_part(run *self, sw_error *err)
{
    size_t size;
    const void *bytes = sw_search_take_part(self->search, &size);
    return sw_buffer_append(&self->pending, bytes, size, err);
}

/* ---- The JSON of --stats. Its keys are a promise: add to them, but change none. ---- */

typedef struct {
    const char *key;
    double value;
} json_number;

static sw_status write_stats(run *self, const sw_search_summary *search, sw_error *err)
{
    const json_number counts[] = {
        {"threads", search->threads},
        {"queries", (double)search->queries},
        {"query_residues", (double)search->query_residues},
        {"subjects", (double)search->subjects},
        {"subject_residues", (double)search->subject_residues},
        {"hits", (double)search->hits},
        {"cells", search->cells},
        {"cells_bound", search->cells_bound},
        {"cells_exact", search->cells_exact},
        {"cells_rescored", search->cells_rescored},
        {"cells_skipped", search->cells_skipped},
        {"peak_device_memory", (double)search->peak_device_memory},
        {"uploaded_bytes", (double)search->uploaded_bytes},
        {"device_traces", (double)search->device_traces},
    };
    const json_number phases[] = {
        {"database", self->database_seconds}, {"device", search->device_seconds},
        {"read", search->read_seconds},       {"scan", search->scan_seconds},
        {"stall", search->stall_seconds},     {"finish", search->finish_seconds},
        {"report", search->align_seconds},    {"total", self->total_seconds},
    };
    sw_text text = sw_text_begin(&self->pending, err);
    sw_put_json(&text, "{\n  \"device\": ", search->device);
    sw_put_json(&text, ",\n  \"kernel\": ", search->kernel);
    for (size_t i = 0; i < SW_COUNT(counts); i++)
        sw_put_format(&text, ",\n  \"%s\": %.0f", counts[i].key, counts[i].value);
    sw_put(&text, ",\n  \"seconds\": {");
    for (size_t i = 0; i < SW_COUNT(phases); i++)
        sw_put_format(&text, "%s\n    \"%s\": %.6f", i > 0 ? "," : "", phases[i].key,
                      phases[i].value);
    sw_put(&text, "\n  }\n}\n");
    SW_TRY(sw_text_end(&text));
    return sw_output_write(self->stats_output, self->pending.data, self->pending.size, err);
}

/* ---- The run ---- */

static sw_status write_result(run *self, const sw_result *result, sw_error *err)
{
    if (is_binary(&self->command->search))
        SW_TRY(add_part(self, err));
    else if (!self->file_per_query)
        SW_TRY(sw_report_add(self->report, result, err));
    else if (result->query->length > 0)
        SW_TRY(write_query_file(self, result, err));
    for (size_t i = 0; i < SW_MAX_EXTRA_REPORTS; i++)
        if (self->extra_reports[i])
            SW_TRY(sw_report_add(self->extra_reports[i], result, err));
    return self->command->on_result ? self->command->on_result(result, err) : SW_OK;
}

static sw_status write_results(run *self, sw_error *err)
{
    const sw_search_options *options = &self->command->search;
    const bool has_report = !is_binary(options) && !self->file_per_query;
    const sw_result *result;
    /* Nothing is written before the queries are known to be sound. */
    SW_TRY(wait_for_result(self, &result, err));
    if (has_report)
        SW_TRY(start_report(self, self->report, (sw_sink){write_buffered, self}, err));
    for (size_t i = 0; i < SW_MAX_EXTRA_REPORTS; i++)
        if (self->extra_reports[i])
            SW_TRY(start_report(self, self->extra_reports[i],
                                (sw_sink){sw_write_to_output, self->extra_outputs[i]}, err));
    while (result) {
        SW_TRY(write_result(self, result, err));
        SW_TRY(wait_for_result(self, &result, err));
    }
    if (has_report)
        SW_TRY(sw_report_finish(self->report, err));
    else if (is_binary(options) && options->query_shard == options->query_shards)
        SW_TRY(add_part(self, err));
    return flush(self, err);
}

static sw_status conclude(run *self, double start, sw_error *err)
{
    const sw_search_summary *totals = sw_search_describe(self->search);
    self->total_seconds = sw_seconds() - start;
    for (size_t i = 0; i < SW_MAX_EXTRA_REPORTS; i++)
        if (self->extra_reports[i])
            SW_TRY(sw_report_finish(self->extra_reports[i], err));
    if (self->stats_output)
        SW_TRY(write_stats(self, totals, err));
    /* Only an interactive run gets this far with faults. Its outputs are complete. */
    if (totals->faulty_queries > 0 && !self->command->search.skip_invalid) {
        SW_TRY(sw_commit_outputs(err));
        return sw_fail(err, SW_EINPUT, "faulty queries that were not searched: %" PRIu64,
                       totals->faulty_queries);
    }
    sw_tell(self->common->observer, SW_DETAIL,
            "%" PRIu64 " queries, %" PRIu64 " subjects, %" PRIu64 " hits in %.2f s",
            totals->queries, totals->subjects, totals->hits, self->total_seconds);
    return SW_OK;
}

static sw_status search(run *self, sw_error *err)
{
    static const sw_file_opener opener = {.open = open_for_search};
    sw_command *command = self->command;
    const double start = sw_seconds();
    command->search.opener = &opener;
    SW_TRY(open_reports(self, err));
    SW_TRY(declare_files(command, err));
    SW_TRY(sw_search_check(&command->search, err));
    if (!starts_from_profiles(command))
        SW_TRY(check_queries(command->queries, err));
    SW_TRY(open_searcher(self, err));
    SW_TRY(open_outputs(self, err));
    SW_TRY(sw_search_open(self->searcher, &command->search, &self->search, err));
    if (!starts_from_profiles(command))
        SW_TRY(sw_search_read(self->search, command->queries, err));
    const sw_status status = write_results(self, err);
    if (status != SW_OK)
        flush_before_failing(self);
    return status == SW_OK ? conclude(self, start, err) : status;
}

sw_status sw_command_run(sw_command *command, const sw_common *common, sw_error *err)
{
    run self = {.command = command, .common = common};
    const sw_status status = search(&self, err);
    sw_search_close(self.search);
    sw_searcher_close(self.searcher);
    sw_report_close(self.report);
    for (size_t i = 0; i < SW_MAX_EXTRA_REPORTS; i++)
        sw_report_close(self.extra_reports[i]);
    tdestroy(self.used_paths, free);
    sw_buffer_free(&self.pending);
    sw_buffer_free(&self.path);
    return status;
}
