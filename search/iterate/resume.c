#include "search/iterate/resume.h"

#include <inttypes.h>
#include <string.h>

#include "search/plan/profiles.h"

static sw_status resume(sw_entrance *self, sw_query *query, sw_error *err)
{
    sw_iteration *course = query->course;
    const sw_settings *shared = course->shared;
    SW_TRY(sw_round_reader_next(&self->earlier, query, err));
    const bool last = shared->options.round == shared->options.iterations;
    if (last || course->converged)
        course->phase = SW_REPORTING;
    if (course->converged && !last) {
        sw_query_drop_jobs(query);
    } else if (course->pssm && course->round > 1) {
        sw_pssm_score(course->pssm, shared->model, query->record.residues);
        SW_TRY(sw_pssm_calibrate(course->pssm, shared->model, self->isa, err));
    }
    sw_iteration_aim(query);
    return SW_OK;
}

sw_status sw_entrance_admit(sw_entrance *entrance, sw_query *query, sw_pssm *pssm, sw_error *err)
{
    SW_TRY(sw_iteration_begin(query, pssm, err));
    return entrance->earlier.path ? resume(entrance, query, err) : SW_OK;
}

/* As in FASTA, any blank ends the id. */
static void tidy_header(sw_buffer *header)
{
    const sw_line whole = sw_trimmed((sw_line){.text = header->data, .size = header->size});
    const size_t id = sw_id_size(whole);
    const size_t blank = SW_MAX(sw_blank_size(whole.text + id, whole.size - id), 1);
    memmove(header->data, whole.text, whole.size);
    header->size = whole.size - (blank - 1);
    if (blank > 1) {
        header->data[id] = ' ';
        memmove(header->data + id + 1, header->data + id + blank, whole.size - id - blank);
    }
}

static sw_status complete(const sw_query_queue *intake, sw_profile_start *start, sw_error *err)
{
    const sw_settings *settings = intake->settings;
    if (settings->pssm_input) {
        SW_TRY(sw_profile_check_scoring(settings, start, err));
        sw_complete_pssm(start, settings->model);
    }
    if (!start->has_scores || settings->options.comp_based_stats > 0)
        sw_pssm_score(start->pssm, settings->model, start->residues.data);
    const sw_profile profile = sw_pssm_profile(start->pssm, settings->model);
    if ((int64_t)profile.highest * profile.length > SW_MAX_SCORE)
        return sw_fail(err, SW_EINPUT, "the profile could score over the limit of %d",
                       SW_MAX_SCORE);
    if (start->header.size > SW_MAX_HEADER_LENGTH)
        return sw_fail(err, SW_EINPUT, "the query's header has over %d bytes",
                       SW_MAX_HEADER_LENGTH);
    if (start->header.size > 0)
        tidy_header(&start->header);
    if (start->header.size == 0)
        SW_TRY(sw_buffer_printf(&start->header, err, "Query_%" PRIu64, intake->offered + 1));
    return sw_pssm_calibrate(start->pssm, settings->model, intake->entrance->isa, err);
}

static sw_status add_query(sw_query_queue *intake, sw_profile_start *start, double share_read,
                           sw_error *err)
{
    const char *header = (const char *)start->header.data;
    const uint32_t size = (uint32_t)start->header.size;
    const sw_record record = {header, size, sw_header_id_length(header, size), start->residues.data,
                              start->pssm->length};
    sw_query *query;
    SW_TRY(sw_query_new(intake->settings, &record, &query, err));
    const sw_status status = sw_entrance_admit(intake->entrance, query, start->pssm, err);
    start->pssm = NULL;
    intake->offered++;
    if (status == SW_OK)
        sw_query_queue_add(intake, query, share_read);
    else
        sw_query_free(query);
    return status == SW_OK ? sw_query_queue_wait_for_room(intake, err) : status;
}

static sw_status read_start(const sw_query_queue *intake, sw_lines *lines, sw_profile_start *start,
                            sw_error *err)
{
    sw_pssm_input *input = intake->settings->pssm_input;
    if (!input)
        return sw_read_alignment(lines, intake->settings, start, err);
    if (intake->offered > 0)
        return sw_read_pssm(lines, start, err);
    *start = input->first;
    input->first = (sw_profile_start){0};
    return SW_OK;
}

static sw_status read_next(sw_query_queue *intake, sw_lines *lines, bool *ended, sw_error *err)
{
    sw_profile_start start = {0};
    sw_status status = read_start(intake, lines, &start, err);
    *ended = !start.pssm;
    if (status == SW_OK && *ended && intake->offered == 0)
        status = sw_fail(err, SW_EINPUT, "it is empty, so there is nothing to search with");
    if (status == SW_OK && !*ended)
        status = complete(intake, &start, err);
    if (sw_profile_start_locate(&start, lines, intake->path, status, err) == SW_OK && !*ended)
        status = add_query(intake, &start, sw_stream_share_read(lines->stream), err);
    sw_profile_start_free(&start);
    return status;
}

static sw_status read_all(sw_query_queue *intake, sw_lines *lines, sw_error *err)
{
    for (bool ended = false; !ended;)
        SW_TRY(read_next(intake, lines, &ended, err));
    return SW_OK;
}

sw_status sw_entrance_read(sw_query_queue *intake, sw_error *err)
{
    sw_pssm_input *input = intake->settings->pssm_input;
    if (input) {
        sw_stream *file = input->lines.stream;
        while (file->outer)
            file = file->outer;
        file->stop_fd = intake->stop_fd;
        return read_all(intake, &input->lines, err);
    }
    sw_lines lines = {.stop_fd = &intake->stop_fd};
    sw_status status = sw_lines_open(&lines, intake->path, err);
    if (status == SW_OK)
        status = read_all(intake, &lines, err);
    else
        sw_lines_locate(sw_input_name(intake->path), 0, err);
    sw_lines_close(&lines);
    return status;
}
