/* Queries on their way into the intake: from a caller's strings, or from a file. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "format/base/file.h"
#include "format/identify.h"
#include "search/iterate/resume.h"
#include "search/query_queue.h"
#include "search/shards/parts.h"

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

static sw_status add_record(sw_query_queue *intake, const sw_record *record, const char *qualities,
                            double share_read, sw_error *err)
{
    sw_query *query;
    SW_TRY(sw_query_new(intake->settings, record, &query, err));
    sw_status status =
        intake->entrance ? sw_entrance_admit(intake->entrance, query, NULL, err) : SW_OK;
    if (status == SW_OK && qualities && !(query->qualities = strndup(qualities, record->length)))
        status = sw_out_of_memory(err);
    if (status == SW_OK)
        sw_query_queue_add(intake, query, share_read);
    else
        sw_query_free(query);
    return status;
}

static sw_status add_letters(sw_query_queue *intake, const char *header, const char *letters,
                             sw_buffer *codes, uint64_t *faults, sw_error *err)
{
    sw_fasta_options strict = intake->settings->reading;
    strict.on_fault = SW_FASTA_STOP;
    strict.interactive = false;
    const size_t length = strlen(header);
    if (length > SW_MAX_HEADER_LENGTH || strpbrk(header, "\r\n"))
        return sw_fail(err, SW_EINPUT, "a query's header must be one line of at most %d bytes",
                       SW_MAX_HEADER_LENGTH);
    sw_status status = sw_fasta_read_letters(header, letters, strlen(letters), &strict, codes, err);
    sw_record record = {header, (uint32_t)length, sw_header_id_length(header, (uint32_t)length),
                        codes->data, (uint32_t)codes->size};
    if (status == SW_OK && (status = sw_jobs_check(intake->settings, &record, err)) != SW_OK)
        sw_error_set(err, "%s: %s", header, sw_error_text(err));
    SW_TRY(go_past(&intake->settings->reading, status, faults, err));
    if (status != SW_OK && !intake->settings->reading.interactive)
        return SW_OK;
    record.length = status == SW_OK ? record.length : 0;
    return add_record(intake, &record, NULL, 0, err);
}

sw_status sw_query_queue_add_letters(sw_query_queue *intake, const char *header,
                                     const char *letters, sw_error *err)
{
    if (intake->closed)
        return refuse_more(err);
    if (intake->settings->options.query_shards > 0)
        return refuse_to_shard(err);
    sw_buffer codes = {0}, name = {0};
    header = header ? header + strspn(header, "> \t") : "";
    intake->offered++;
    sw_status status =
        *header ? SW_OK : sw_buffer_printf(&name, err, "Query_%" PRIu64, intake->offered);
    if (status == SW_OK)
        status = add_letters(intake, *header ? header : (const char *)name.data, letters, &codes,
                             &intake->faults, err);
    sw_buffer_free(&codes);
    sw_buffer_free(&name);
    return status;
}

/* One pass over the file, to check it or to take its queries. */
typedef struct {
    sw_query_queue *intake;
    sw_fasta_options reading;
    bool checking;
    uint64_t faults, fingerprint;
    uint64_t weight, whole_weight; /* of the queries so far, and of all */
} pass;

/* A query belongs to the query shard in whose share of the residues it starts. */
static bool is_ours(pass *self, const sw_record *record)
{
    const sw_search_options *options = &self->intake->settings->options;
    const uint64_t start = self->weight;
    self->weight += record->length + 1;
    if (self->checking || options->query_shards == 0)
        return !self->checking;
    const uint64_t shard = 1 + start * options->query_shards / SW_MAX(self->whole_weight, 1);
    if (shard < (uint64_t)options->query_shard)
        self->intake->earlier++;
    return shard == (uint64_t)options->query_shard;
}

static sw_status take_record(pass *self, const char *path, const sw_fasta *fasta, sw_record record,
                             sw_error *err)
{
    sw_query_queue *intake = self->intake;
    const sw_status status = sw_jobs_check(intake->settings, &record, err);
    if (status != SW_OK) {
        sw_error_set(err, "%s:%" PRIu64 ": %s", sw_input_name(path), sw_fasta_line(fasta),
                     sw_error_text(err));
        SW_TRY(go_past(&self->reading, status, &self->faults, err));
        if (!self->reading.interactive)
            return SW_OK;
        record.length = 0;
    }
    if (is_ours(self, &record))
        SW_TRY(add_record(intake, &record, sw_fasta_qualities(fasta), sw_fasta_share_read(fasta),
                          err));
    else if (intake->parts)
        self->fingerprint = sw_fingerprint_query(self->fingerprint, &record);
    return sw_query_queue_wait_for_room(intake, err);
}

/* With `mates`, the two files take turns until both have ended. */
static sw_status run_pass(pass *self, sw_error *err)
{
    const char *const paths[] = {self->intake->path, self->intake->mates};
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
static sw_status check_file(sw_query_queue *intake, uint64_t *weight, sw_error *err)
{
    pass check = {intake, intake->settings->reading, .checking = true};
    const bool sharded = intake->settings->options.query_shards > 0;
    if (!intake->prompt && sharded)
        return refuse_to_shard(err);
    if (!intake->prompt || (check.reading.on_fault != SW_FASTA_STOP && !intake->parts && !sharded))
        return SW_OK;
    check.reading.observer = NULL;
    const bool standard = strcmp(intake->path, "-") == 0;
    const off_t start = standard ? lseek(STDIN_FILENO, 0, SEEK_CUR) : 0;
    SW_TRY(run_pass(&check, err));
    *weight = check.weight;
    if (standard && lseek(STDIN_FILENO, start, SEEK_SET) < 0)
        return sw_fail_errno(err, sw_input_name(intake->path), "go back to its start");
    const bool same = !intake->entrance || !intake->entrance->earlier.path;
    return intake->parts && same ? sw_parts_expect(intake->parts, check.fingerprint, err) : SW_OK;
}

static sw_status read_file(void *context, sw_error *err)
{
    sw_query_queue *intake = context;
    pass reading = {intake, intake->settings->reading, .checking = false};
    reading.reading.stop_fd = &intake->stop_fd;
    const bool profiles = intake->entrance && intake->entrance->read;
    sw_status status =
        profiles ? sw_entrance_read(intake, err) : check_file(intake, &reading.whole_weight, err);
    if (status == SW_OK && !profiles)
        status = run_pass(&reading, err);
    sw_query_queue_end(intake, reading.faults, status, err);
    return SW_OK;
}

sw_status sw_query_queue_read(sw_query_queue *intake, const char *path, sw_error *err)
{
    if (intake->closed)
        return refuse_more(err);
    struct stat file;
    const bool regular =
        sw_stat_input(path, &file) && S_ISREG(file.st_mode) &&
        (!intake->mates || (strcmp(intake->mates, "-") != 0 && stat(intake->mates, &file) == 0 &&
                            S_ISREG(file.st_mode)));
    pthread_mutex_lock(&intake->lock);
    intake->closed = true;
    intake->prompt = regular && !intake->settings->options.interactive;
    intake->stop_fd = eventfd(intake->stopped, EFD_CLOEXEC);
    sw_status status = intake->stop_fd < 0 ? sw_fail_errno(err, path, "start reading") : SW_OK;
    pthread_mutex_unlock(&intake->lock);
    if (status == SW_OK && !(intake->path = strdup(path)))
        status = sw_out_of_memory(err);
    if (status == SW_OK)
        status = sw_task_start(&intake->reader, read_file, intake, err);
    if (status != SW_OK)
        sw_query_queue_end(intake, 0, status, &(sw_error){strdup(sw_error_text(err))});
    return status;
}
