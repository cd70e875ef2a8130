#include "search/subjects/subject_set.h"

#include <string.h>

#include "format/base/hash.h"

static sw_status select_subjects(sw_subject_set *set, const sw_db_set *databases,
                                 const sw_filters *filters, sw_error *err)
{
    set->selections = calloc(databases->count, sizeof *set->selections);
    if (!set->selections)
        return sw_out_of_memory(err);
    set->selection_count = databases->count;
    const sw_db **dbs = calloc(databases->count, sizeof(const sw_db *));
    if (!dbs)
        return sw_out_of_memory(err);
    for (size_t i = 0; i < databases->count; i++)
        dbs[i] = databases->members[i].db;
    const sw_status status = sw_select(dbs, databases->count, filters, set->selections, err);
    set->sequences = set->residues = 0;
    for (size_t i = 0; status == SW_OK && i < databases->count; i++) {
        const sw_selection *selection = &set->selections[i];
        const uint64_t words = sw_selection_words(sw_db_describe(dbs[i])->sequences);
        set->sequences += selection->sequences;
        set->residues += selection->residues;
        set->selection_hash = sw_fingerprint(set->selection_hash, selection->bits,
                                             (size_t)words * sizeof *selection->bits);
    }
    if (filters->positions && !filters->size_of_positions) {
        set->sequences = databases->sequences;
        set->residues = databases->residues;
    }
    free((void *)dbs);
    return status;
}

sw_status sw_subject_set_open(const sw_db_set *databases, const sw_filters *filters, uint32_t shard,
                              uint32_t shards, sw_subject_set **out, sw_error *err)
{
    sw_subject_set *set = *out = malloc(sizeof *set);
    if (!set)
        return sw_out_of_memory(err);
    *set = (sw_subject_set){
        .sequences = databases->sequences, .residues = databases->residues, .users = 1};
    if (sw_filters_are_set(filters))
        SW_TRY(select_subjects(set, databases, filters, err));
    set->key = ((uint64_t)shards << 32 | shard) ^ set->selection_hash;
    return sw_subjects_among(databases, set->selections, shard, shards, &set->subjects, err);
}

/* `texts` gets the id and the header, each with a NUL. */
static sw_status read_entry(sw_db_set_cursor *cursor, uint64_t position, sw_buffer *texts,
                            sw_entry *out, sw_error *err)
{
    sw_record record;
    *out = (sw_entry){0};
    SW_TRY(sw_db_set_length(cursor, position, &out->length, err));
    SW_TRY(sw_db_set_read(cursor, position, SW_READ_HEADER, &record, err));
    texts->size = 0;
    SW_TRY(sw_buffer_printf(texts, err, "%.*s%c%.*s", (int)record.id_length, record.header, '\0',
                            (int)record.header_length, record.header));
    out->id = (const char *)texts->data;
    out->id_length = strlen(out->id);
    out->header = out->id + out->id_length + 1;
    out->header_length = strlen(out->header);
    return SW_OK;
}

sw_status sw_subject_set_visit(const sw_subject_set *set, sw_subject_visitor visit, void *context,
                               sw_error *err)
{
    const sw_db_set *databases = set->subjects.databases;
    sw_db_set_cursor *cursor;
    SW_TRY(sw_db_set_cursor_new(databases, &cursor, err));
    sw_buffer texts = {0};
    sw_status status = SW_OK;
    for (size_t i = 0; i < databases->count; i++) {
        const sw_db_set_member *member = &databases->members[i];
        for (uint64_t k = 0; status == SW_OK && k < sw_db_describe(member->db)->sequences; k++) {
            if (set->selections && !sw_is_selected(&set->selections[i], k))
                continue;
            sw_entry subject;
            status = read_entry(cursor, member->first_position + k, &texts, &subject, err);
            if (status == SW_OK)
                status = visit(context, member->first_position + k, &subject, err);
        }
    }
    sw_buffer_free(&texts);
    sw_db_set_cursor_free(cursor);
    return status;
}

uint64_t sw_subject_set_next(const sw_subject_set *set, uint64_t position)
{
    const sw_db_set *databases = set->subjects.databases;
    for (size_t i = 0; i < set->selection_count; i++) {
        const uint64_t first = databases->members[i].first_position;
        const uint64_t end = first + sw_db_describe(databases->members[i].db)->sequences;
        for (; position < end; position++)
            if (sw_is_selected(&set->selections[i], position - first))
                return position;
    }
    return position;
}

static bool cuts_none(sw_segmenter segmenter, const sw_subject_set *whole, const sw_mode *mode)
{
    const uint32_t bases = sw_subjects_longest(&whole->subjects);
    return sw_segment_count(segmenter,
                            sw_frame_length(sw_segment_frame(mode->subject_code, 0, bases))) <= 1;
}

sw_status sw_subject_set_cut(sw_subject_set *whole, const sw_mode *mode, uint64_t span,
                             uint32_t gpu_length, sw_subject_set **segments, sw_error *err)
{
    const sw_segmenter segmenter =
        sw_segmenter_for(span, sw_mode_residues(mode, whole->subjects.residues), gpu_length);
    if (*segments &&
        (sw_segmenter_serves((*segments)->segmenter, segmenter) ||
         (cuts_none((*segments)->segmenter, whole, mode) && cuts_none(segmenter, whole, mode))))
        return SW_OK;
    sw_subject_set_release(*segments);
    sw_subject_set *set = *segments = malloc(sizeof *set);
    if (!set)
        return sw_out_of_memory(err);
    const uint64_t facts[] = {segmenter.step, segmenter.overlap, (uint64_t)mode->db_gencode};
    *set = (sw_subject_set){.key = SW_FOLD(whole->key, facts),
                            .users = 1,
                            .whole = sw_subject_set_share(whole),
                            .segmenter = segmenter};
    return sw_segments_of(&whole->subjects, mode->subject_code, segmenter, &set->subjects, err);
}

void sw_subject_set_release(sw_subject_set *set)
{
    if (!set || atomic_fetch_sub(&set->users, 1) > 1)
        return;
    sw_subjects_free(&set->subjects);
    for (size_t i = 0; i < set->selection_count; i++)
        sw_selection_free(&set->selections[i]);
    free(set->selections);
    sw_subject_set_release(set->whole);
    free(set);
}
