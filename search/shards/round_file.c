#include "search/shards/round_file.h"

#include <stdlib.h>
#include <string.h>

#include "format/input/binary.h"
#include "search/shards/shards.h"

typedef struct {
    char magic[8];
    uint64_t round; /* that is to read it */
    uint64_t options, content;
} file_head;

/* The positions and the columns follow, and then a checksum of all three. */
typedef struct {
    uint64_t query; /* a fingerprint */
    uint64_t included, columns;
    uint32_t round, converged;
} entry;

static file_head head_for(const sw_settings *settings, const sw_subject_set *view, int64_t round)
{
    sw_settings reading = *settings;
    reading.options.round = round;
    const sw_part_origin origin = sw_shards_origin(&reading, view);
    return (file_head){"SWROUND", (uint64_t)round, origin.options, origin.content};
}

static uint64_t checksum_of(const entry *head, const sw_iteration *course)
{
    uint64_t sum = sw_fingerprint(0, head, sizeof *head);
    if (head->included > 0)
        sum = sw_fingerprint(sum, course->included.data, course->included.size);
    if (head->columns > 0)
        sum = sw_fingerprint(sum, course->pssm->columns, head->columns * sizeof(sw_pssm_column));
    return sum;
}

sw_status sw_round_file_begin(const sw_settings *settings, const sw_subject_set *view,
                              sw_buffer *out, sw_error *err)
{
    const file_head head = head_for(settings, view, settings->options.round + 1);
    return sw_buffer_append(out, &head, sizeof head, err);
}

sw_status sw_round_file_add(const sw_query *query, sw_buffer *out, sw_error *err)
{
    const sw_iteration *course = query->course;
    const entry head = {sw_fingerprint_query(0, &query->record),
                        course->included.size / sizeof(uint64_t),
                        course->pssm ? course->pssm->length : 0, course->round, course->converged};
    const uint64_t checksum = checksum_of(&head, course);
    SW_TRY(sw_buffer_append(out, &head, sizeof head, err));
    SW_TRY(sw_buffer_append(out, course->included.data, course->included.size, err));
    if (course->pssm)
        SW_TRY(sw_buffer_append(out, course->pssm->columns, head.columns * sizeof(sw_pssm_column),
                                err));
    return sw_buffer_append(out, &checksum, sizeof checksum, err);
}

static sw_status refuse(const sw_round_reader *self, const char *fault, sw_error *err)
{
    return sw_fail(err, SW_EINPUT,
                   "%s: %s; `round_file` takes the output of the previous round, with the same "
                   "databases, queries and options",
                   self->file.name, fault);
}

static sw_status take(sw_round_reader *self, void *bytes, uint64_t size, sw_error *err)
{
    if (size > self->size - self->offset)
        return refuse(self, "it is cut short, or was made from fewer queries", err);
    self->offset += size;
    return sw_read_at(self->file, bytes, size, self->offset - size, err);
}

sw_status sw_round_reader_open(sw_round_reader *reader, const sw_settings *settings,
                               const sw_subject_set *view, sw_error *err)
{
    reader->file.fd = -1;
    if (!(reader->path = strdup(settings->options.round_file)))
        return sw_out_of_memory(err);
    sw_binary source;
    const sw_status status = sw_binary_open(reader->path, "SWROUND", &source, err);
    reader->file = source.file;
    reader->size = source.size;
    SW_TRY(status);
    const file_head wanted = head_for(settings, view, settings->options.round);
    file_head head;
    SW_TRY(take(reader, &head, sizeof head, err));
    if (memcmp(head.magic, wanted.magic, sizeof head.magic) != 0)
        return refuse(reader, "it is not a round file", err);
    if (head.round != wanted.round)
        return refuse(reader, "it is from another round", err);
    if (head.content != wanted.content)
        return refuse(reader, "it was made from other databases", err);
    return head.options == wanted.options ? SW_OK
                                          : refuse(reader, "it was made with other options", err);
}

sw_status sw_round_reader_next(sw_round_reader *reader, sw_query *query, sw_error *err)
{
    sw_iteration *course = query->course;
    entry head;
    uint64_t checksum;
    SW_TRY(take(reader, &head, sizeof head, err));
    if (head.query != sw_fingerprint_query(0, &query->record))
        return refuse(reader, "it is damaged, or was made from other queries", err);
    if (head.included > reader->size / sizeof(uint64_t) ||
        (head.columns > 0 && head.columns != query->record.length))
        return refuse(reader, "it is damaged", err);
    SW_TRY(sw_buffer_reserve(&course->included, head.included * sizeof(uint64_t), err));
    course->included.size = head.included * sizeof(uint64_t);
    SW_TRY(take(reader, course->included.data, course->included.size, err));
    if (head.columns > 0 && !course->pssm)
        SW_TRY(sw_pssm_new(query->record.length, &course->pssm, err));
    if (head.columns > 0)
        SW_TRY(take(reader, course->pssm->columns, head.columns * sizeof(sw_pssm_column), err));
    SW_TRY(take(reader, &checksum, sizeof checksum, err));
    if (checksum != checksum_of(&head, course))
        return refuse(reader, "it is damaged", err);
    course->round = head.round;
    course->converged = head.converged;
    return SW_OK;
}

void sw_round_reader_close(sw_round_reader *reader)
{
    if (reader->path)
        sw_close_quietly(reader->file.fd);
    free(reader->path);
}
