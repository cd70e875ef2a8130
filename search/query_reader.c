#include "search/query_reader.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "format/base/file.h"

static sw_status refuse_more(sw_error *err)
{
    return sw_fail(err, SW_EUSAGE,
                   "the queries of this search have ended, or come from `query_msa` or `in_pssm`; "
                   "open another");
}

static sw_status refuse_to_shard(sw_error *err)
{
    return sw_fail(err, SW_EUSAGE, "`query_shard` reads the queries twice; give a regular file");
}

/* Tell of a query that cannot be searched, where the options say to go past it. */
static sw_status go_past(const sw_fasta_options *reading, sw_status status, uint64_t *faults,
                         sw_error *err)
{
    if (status != SW_EINPUT || (reading->on_fault == SW_FASTA_STOP && !reading->interactive))
        return status;
    sw_tell(reading->observer, reading->interactive ? SW_FAULT : SW_WARNING, "%s",
            sw_error_text(err));
    sw_error_clear(err);
    ++*faults;
    return SW_OK;
}

static sw_status add_record(sw_query_reader *self, const sw_record *record, sw_pssm *pssm,
                            const char *qualities, double share_read, sw_error *err)
{
    sw_query *query;
    SW_TRY(self->make_query(self->context, record, pssm, &query, err));
    if (qualities && !(query->qualities = strndup(qualities, record->length))) {
        sw_query_free(query);
        return sw_out_of_memory(err);
    }
    sw_query_queue_add(self->queue, query, share_read);
    return SW_OK;
}

/* ---- Strings ---- */

static sw_status add_letters(sw_query_reader *self, const char *header, const char *letters,
                             sw_buffer *codes, sw_error *err)
{
    const sw_plan *plan = self->plan;
    sw_fasta_options strict = plan->reading;
    strict.on_fault = SW_FASTA_STOP;
    strict.interactive = false;
    const size_t length = strlen(header);
    if (length > SW_MAX_HEADER_LENGTH || strpbrk(header, "\r\n"))
        return sw_fail(err, SW_EINPUT, "a query's header must be one line of at most %d bytes",
                       SW_MAX_HEADER_LENGTH);
    sw_status status = sw_fasta_read_letters(header, letters, strlen(letters), &strict, codes, err);
    sw_record record = {header, (uint32_t)length, sw_header_id_length(header, (uint32_t)length),
                        codes->data, (uint32_t)codes->size};
    if (status == SW_OK && (status = sw_query_check(&plan->scoring, &record, err)) != SW_OK)
        sw_error_set(err, "%s: %s", header, sw_error_text(err));
    SW_TRY(go_past(&plan->reading, status, &self->faults, err));
    if (status != SW_OK && !plan->reading.interactive)
        return SW_OK;
    record.length = status == SW_OK ? record.length : 0;
    return add_record(self, &record, NULL, NULL, 0, err);
}

sw_status sw_query_reader_add(sw_query_reader *reader, const char *header, const char *letters,
                              sw_error *err)
{
    if (reader->queue->closed)
        return refuse_more(err);
    if (reader->plan->options.query_shards > 0)
        return refuse_to_shard(err);
    sw_buffer codes = {0}, name = {0};
    header = header ? header + strspn(header, "> \t") : "";
    reader->offered++;
    sw_status status =
        *header ? SW_OK : sw_buffer_printf(&name, err, "Query_%" PRIu64, reader->offered);
    if (status == SW_OK)
        status =
            add_letters(reader, *header ? header : (const char *)name.data, letters, &codes, err);
    sw_buffer_free(&codes);
    sw_buffer_free(&name);
    return status;
}

/* ---- A file of sequences ---- */

/* One pass over the file, to check it or to take its queries. */
typedef struct {
    sw_query_reader *reader;
    sw_fasta_options reading;
    bool checking;
    uint64_t faults;
    uint64_t weight, whole_weight; /* of the queries so far, and of all */
} pass;

/* A query belongs to the query shard in whose share of the residues it starts. */
static bool is_ours(pass *self, const sw_record *record)
{
    const sw_search_options *options = &self->reader->plan->options;
    const uint64_t start = self->weight;
    self->weight += record->length + 1;
    if (self->checking || options->query_shards == 0)
        return !self->checking;
    const uint64_t shard = 1 + start * options->query_shards / SW_MAX(self->whole_weight, 1);
    if (shard < (uint64_t)options->query_shard)
        self->reader->earlier++;
    return shard == (uint64_t)options->query_shard;
}

static sw_status take_record(pass *self, const char *path, const sw_fasta *fasta, sw_record record,
                             sw_error *err)
{
    sw_query_reader *reader = self->reader;
    const sw_status status = sw_query_check(&reader->plan->scoring, &record, err);
    if (status != SW_OK) {
        sw_error_set(err, "%s:%" PRIu64 ": %s", sw_input_name(path), sw_fasta_line(fasta),
                     sw_error_text(err));
        SW_TRY(go_past(&self->reading, status, &self->faults, err));
        if (!self->reading.interactive)
            return SW_OK;
        record.length = 0;
    }
    if (is_ours(self, &record))
        SW_TRY(add_record(reader, &record, NULL, sw_fasta_qualities(fasta),
                          sw_fasta_share_read(fasta), err));
    else if (reader->preview)
        SW_TRY(reader->preview(reader->context, &record, err));
    return sw_query_queue_wait_for_room(reader->queue, err);
}

/* With `mates`, the two files take turns until both have ended. */
static sw_status run_pass(pass *self, sw_error *err)
{
    char *const *paths = self->reader->paths;
    const size_t count = paths[1] ? 2 : 1;
    sw_fasta *files[2] = {NULL, NULL};
    sw_status status = SW_OK;
    for (size_t i = 0; status == SW_OK && i < count; i++)
        status = sw_fasta_open(paths[i], &self->reading, &files[i], err);
    for (size_t i = 0, ended = 0; status == SW_OK && ended < count; i = (i + 1) % count) {
        const sw_record *record;
        status = sw_fasta_next(files[i], &record, err);
        ended = record ? 0 : ended + 1;
        if (status == SW_OK && record)
            status = take_record(self, paths[i], files[i], *record, err);
    }
    for (size_t i = 0; i < count && files[i]; i++) {
        self->faults += sw_fasta_faults(files[i]);
        sw_fasta_close(files[i]);
    }
    return status;
}

/* A fault near the end of a file must not cost the search of all that comes before it. */
static sw_status check_file(sw_query_reader *self, uint64_t *weight, sw_error *err)
{
    pass check = {self, self->plan->reading, .checking = true};
    const bool sharded = self->plan->options.query_shards > 0;
    if (!self->regular)
        return sharded ? refuse_to_shard(err) : SW_OK;
    if (check.reading.on_fault != SW_FASTA_STOP && !self->preview && !sharded)
        return SW_OK;
    check.reading.observer = NULL;
    const bool standard = strcmp(self->paths[0], "-") == 0;
    const off_t start = standard ? lseek(STDIN_FILENO, 0, SEEK_CUR) : 0;
    SW_TRY(run_pass(&check, err));
    *weight = check.weight;
    if (standard && lseek(STDIN_FILENO, start, SEEK_SET) < 0)
        return sw_fail_errno(err, sw_input_name("-"), "go back to its start");
    return self->preview ? self->preview(self->context, NULL, err) : SW_OK;
}

static sw_status read_sequences(sw_query_reader *self, sw_error *err)
{
    pass reading = {self, self->plan->reading, .checking = false};
    reading.reading.stop_fd = &self->queue->stop_fd;
    SW_TRY(check_file(self, &reading.whole_weight, err));
    const sw_status status = run_pass(&reading, err);
    self->faults += reading.faults;
    return status;
}

/* ---- A file of PSSMs or alignments ---- */

static sw_status add_profiles(sw_query_reader *self, sw_profile_reader *file, sw_error *err)
{
    const sw_scoring_rules *scoring = &self->plan->scoring;
    for (;;) {
        sw_record record;
        sw_pssm *pssm;
        SW_TRY(sw_profile_reader_next(file, scoring->model, self->isa, scoring->corrects, &record,
                                      &pssm, err));
        if (!pssm)
            return SW_OK;
        SW_TRY(add_record(self, &record, pssm, NULL, sw_profile_reader_share_read(file), err));
        SW_TRY(sw_query_queue_wait_for_room(self->queue, err));
    }
}

static sw_status read_profiles(sw_query_reader *self, sw_error *err)
{
    const sw_plan *plan = self->plan;
    if (plan->pssms) {
        sw_profile_reader_set_stop(plan->pssms, self->queue->stop_fd);
        return add_profiles(self, plan->pssms, err);
    }
    sw_profile_reader *file;
    sw_status status = sw_profile_reader_open_alignments(
        self->paths[0], (size_t)SW_MAX(plan->options.msa_query_row, 1), plan->reading.alphabet,
        self->queue->stop_fd, &file, err);
    if (status == SW_OK)
        status = add_profiles(self, file, err);
    sw_profile_reader_close(file);
    return status;
}

/* ---- The thread ---- */

static sw_status read_file(void *context, sw_error *err)
{
    sw_query_reader *self = context;
    const bool profiles = self->plan->pssms || self->plan->options.query_msa;
    sw_query_queue_end(self->queue, (profiles ? read_profiles : read_sequences)(self, err), err);
    return SW_OK;
}

static bool is_regular(const char *path)
{
    struct stat file;
    return sw_stat_input(path, &file) && S_ISREG(file.st_mode);
}

sw_status sw_query_reader_start(sw_query_reader *reader, const char *path, sw_error *err)
{
    if (reader->queue->closed)
        return refuse_more(err);
    const char *mates = reader->paths[1];
    reader->regular = !reader->plan->reading.interactive && is_regular(path) &&
                      (!mates || (strcmp(mates, "-") != 0 && is_regular(mates)));
    sw_status status = sw_query_queue_close(reader->queue, path, reader->regular, err);
    if (status == SW_OK && !(reader->paths[0] = strdup(path)))
        status = sw_out_of_memory(err);
    if (status == SW_OK)
        status = sw_thread_start(&reader->task, read_file, reader, err);
    if (status != SW_OK)
        sw_query_queue_end(reader->queue, status, &(sw_error){strdup(sw_error_text(err))});
    return status;
}

void sw_query_reader_free(sw_query_reader *reader)
{
    sw_error unwanted = {0};
    if (sw_thread_join(&reader->task, &unwanted) != SW_OK)
        sw_error_clear(&unwanted);
    free(reader->paths[0]);
    free(reader->paths[1]);
}
