#include "search/shards/round_file.h"

#include <string.h>

static const char MAGIC[] = "\x89SWROUND";
enum { READ_AHEAD = 1 << 20 };

/* The included positions and the profile's columns follow. */
typedef struct {
    uint64_t included, columns;
    uint32_t round, converged;
} state;

sw_status sw_round_file_begin(sw_container_writer *writer, const sw_round_rules *rules,
                              const sw_origin *origin, sw_error *err)
{
    return sw_container_begin(writer, MAGIC, rules->only_round + 1, rules->iterations, origin, err);
}

sw_status sw_round_file_add(sw_container_writer *writer, const sw_iteration *iteration,
                            sw_error *err)
{
    const sw_pssm *pssm = iteration->pssm;
    const state head = {iteration->included.count, pssm ? pssm->length : 0, iteration->round,
                        iteration->converged};
    const sw_entry_field fields[] = {
        {&head, sizeof head},
        {iteration->included.items, head.included * sizeof(uint64_t)},
        {pssm ? pssm->columns : NULL, head.columns * sizeof(sw_pssm_column)}};
    return sw_container_add(writer, &iteration->query.as_read, fields, SW_COUNT(fields), err);
}

static sw_status refuse(const sw_container_reader *file, const char *fault, sw_error *err)
{
    return sw_fail(err, SW_EINPUT,
                   "%s: %s; `round_file` takes the output of the previous round, with the same "
                   "databases, queries and options",
                   sw_input_name(file->path), fault);
}

static sw_status refuse_container(const sw_container_reader *file, sw_container_fault fault,
                                  sw_error *err)
{
    static const char *const faults[] = {
        [SW_OTHER_KIND] = "it is not a round file",
        [SW_OTHER_VERSION] = "it is from another version, or is damaged",
        [SW_CUT_SHORT] = "it is cut short, or was made from fewer queries",
        [SW_WRONG_CHECKSUM] = "it is damaged",
        [SW_TOO_LONG] = "it is damaged"};
    return refuse(file, faults[fault], err);
}

sw_status sw_round_reader_open(sw_round_reader *reader, const char *path,
                               const sw_round_rules *rules, const sw_origin *origin, sw_error *err)
{
    sw_container_reader *file = &reader->file;
    *file = (sw_container_reader){strdup(path), MAGIC, READ_AHEAD, .refuse = refuse_container};
    if (!file->path)
        return sw_out_of_memory(err);
    SW_TRY(sw_container_start(file, err));
    if (file->header.number != rules->only_round)
        return refuse(file, "it is from another round", err);
    if (file->header.origin.content != origin->content)
        return refuse(file, "it was made from other databases", err);
    if (file->header.origin.options != origin->options)
        return refuse(file, "it was made with other options", err);
    return SW_OK;
}

sw_status sw_round_reader_next(sw_round_reader *reader, sw_iteration *iteration, sw_error *err)
{
    const sw_record *query = &iteration->query.as_read;
    sw_entry_head entry;
    const uint8_t *bytes;
    state head;
    SW_TRY(sw_container_next(&reader->file, &entry, &bytes, err));
    if (entry.size == SW_LAST_ENTRY)
        return refuse_container(&reader->file, SW_CUT_SHORT, err);
    reader->queries = sw_fingerprint_query(reader->queries, query);
    if (entry.queries != reader->queries || entry.size < sizeof head)
        return refuse(&reader->file, "it is damaged, or was made from other queries", err);
    memcpy(&head, bytes, sizeof head);
    const size_t positions = head.included * sizeof(uint64_t);
    const size_t columns = head.columns * sizeof(sw_pssm_column);
    if (head.included > entry.size || (head.columns > 0 && head.columns != query->length) ||
        entry.size != sizeof head + positions + columns)
        return refuse(&reader->file, "it is damaged", err);
    SW_TRY(sw_array_reserve(&iteration->included, head.included, err));
    iteration->included.count = head.included;
    memcpy(iteration->included.items, bytes + sizeof head, positions);
    if (columns > 0 && !iteration->pssm)
        SW_TRY(sw_pssm_new(query->length, &iteration->pssm, err));
    if (columns > 0)
        memcpy(iteration->pssm->columns, bytes + sizeof head + positions, columns);
    iteration->round = head.round;
    iteration->converged = head.converged;
    return SW_OK;
}

sw_status sw_round_reader_finish(sw_round_reader *reader, sw_error *err)
{
    const uint8_t *bytes;
    for (sw_entry_head entry = {0}; entry.size != SW_LAST_ENTRY;)
        SW_TRY(sw_container_next(&reader->file, &entry, &bytes, err));
    return SW_OK;
}

void sw_round_reader_close(sw_round_reader *reader)
{
    sw_container_reader_free(&reader->file);
    free((char *)reader->file.path);
}
