#include "search/score/pssm/reader.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "search/score/pssm/formats.h"

struct sw_profile_reader {
    sw_lines lines; /* may be a pipe, so the file is opened once */
    int stop_fd;
    char *name;               /* for messages */
    sw_parsed_profile parsed; /* the last one read */
    uint64_t count;           /* of profiles given out */

    bool has_pssms;
    sw_scoring_request request; /* for PSSMs: what the user chose */
    size_t query_row;           /* for alignments, as is the next */
    sw_alphabet alphabet;
};

static sw_status open_file(const sw_profile_reader *initial, const char *path,
                           sw_profile_reader **out, sw_error *err)
{
    sw_profile_reader *self = *out = malloc(sizeof *self);
    if (!self)
        return sw_out_of_memory(err);
    *self = *initial;
    if (!(self->name = strdup(sw_input_name(path))))
        return sw_out_of_memory(err);
    self->lines.stop_fd = self->stop_fd >= 0 ? &self->stop_fd : NULL;
    const sw_status status = sw_lines_open(&self->lines, path, err);
    if (status != SW_OK)
        sw_lines_locate(self->name, 0, err);
    return status;
}

/* Put the file and the line before the cause of a failure, and return its status. */
static sw_status locate(sw_profile_reader *self, sw_status status, sw_error *err)
{
    if (status == SW_EINPUT)
        sw_lines_blame_compression(&self->lines, err);
    if (status != SW_OK)
        sw_lines_locate(self->name, self->parsed.line ? self->parsed.line : self->lines.number,
                        err);
    return status;
}

static void clear_parsed(sw_parsed_profile *parsed)
{
    sw_buffer_free(&parsed->header);
    sw_buffer_free(&parsed->residues);
    sw_buffer_free(&parsed->matrix);
    free(parsed->pssm);
    *parsed = (sw_parsed_profile){0};
}

/* Fill in what `request` leaves open. A matrix name from a file is never taken for a path. */
static sw_status adopt_scoring(const sw_parsed_profile *pssm, sw_scoring_request *request,
                               sw_error *err)
{
    const char *name = pssm->matrix.size > 0 ? (const char *)pssm->matrix.data : NULL;
    const sw_builtin_matrix *builtin = name ? sw_builtin_matrix_named(name) : NULL;
    if (name && !builtin)
        return sw_fail(err, SW_EINPUT,
                       "the PSSM was made with the matrix '%s', which is not built in, so there "
                       "are no statistics for it; make it again with another",
                       name);
    if (builtin && !request->matrix)
        request->matrix = builtin->name;
    if (request->gap_open == SW_NOT_GIVEN)
        request->gap_open = (int32_t)pssm->gap_open;
    if (request->gap_extend == SW_NOT_GIVEN)
        request->gap_extend = (int32_t)pssm->gap_extend;
    return SW_OK;
}

/* Refuse the PSSM last read if, as the first of its file, it would have led to another scoring. */
static sw_status check_scoring(const sw_profile_reader *self, const sw_scoring *used, sw_error *err)
{
    const sw_parsed_profile *pssm = &self->parsed;
    const char *name = (const char *)pssm->matrix.data;
    sw_scoring_request request = self->request;
    if (request.matrix && pssm->matrix.size > 0 && strcasecmp(name, used->name) != 0)
        return sw_fail(err, SW_EUSAGE,
                       "the PSSM was made with %s, not %s; leave `matrix` out, since a PSSM brings "
                       "its own",
                       name, used->name);
    if (!used->builtin)
        return SW_OK; /* it has no statistics, which the caller refuses */
    request.matrix = request.matrix ? used->name : NULL;
    sw_scoring own;
    SW_TRY(adopt_scoring(pssm, &request, err));
    SW_TRY(sw_scoring_choose(&request, NULL, &own, err));
    if (own.builtin == used->builtin && own.gap_open == used->gap_open &&
        own.gap_extend == used->gap_extend)
        return SW_OK;
    return sw_fail(err, SW_EINPUT,
                   "this PSSM is for %s with gap costs %d/%d, and the first for %s with %d/%d; a "
                   "search has one matrix and one pair of gap costs, so put it in another file",
                   own.name, own.gap_open, own.gap_extend, used->name, used->gap_open,
                   used->gap_extend);
}

sw_status sw_profile_reader_open_alignments(const char *path, size_t query_row,
                                            sw_alphabet alphabet, int stop_fd,
                                            sw_profile_reader **out, sw_error *err)
{
    const sw_profile_reader initial = {
        .stop_fd = stop_fd, .query_row = query_row, .alphabet = alphabet};
    return open_file(&initial, path, out, err);
}

sw_status sw_profile_reader_open_pssms(const char *path, sw_scoring_request *request,
                                       sw_profile_reader **out, sw_error *err)
{
    const sw_profile_reader initial = {.stop_fd = -1, .has_pssms = true, .request = *request};
    SW_TRY(open_file(&initial, path, out, err));
    sw_profile_reader *self = *out;
    SW_TRY(locate(self, sw_parse_pssm(&self->lines, &self->parsed, err), err));
    return locate(self, adopt_scoring(&self->parsed, request, err), err);
}

sw_status sw_profile_reader_check_scoring(sw_profile_reader *reader, const sw_scoring *scoring,
                                          sw_error *err)
{
    return locate(reader, check_scoring(reader, scoring, err), err);
}

void sw_profile_reader_set_stop(sw_profile_reader *reader, int stop_fd)
{
    sw_stream *file = reader->lines.stream;
    while (file->outer)
        file = file->outer;
    file->stop_fd = stop_fd;
}

/* Trim the header. As in FASTA, any blank ends the id, so one of several bytes becomes a space. */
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

/* Give the parsed profile its scores, header and statistics. */
static sw_status complete(sw_profile_reader *self, const sw_profile_model *model, const sw_isa *isa,
                          bool rescore, sw_error *err)
{
    sw_parsed_profile *parsed = &self->parsed;
    if (self->has_pssms) {
        SW_TRY(check_scoring(self, model->scoring, err));
        sw_complete_pssm(parsed, model);
    }
    if (!parsed->has_scores || rescore)
        sw_pssm_score(parsed->pssm, model, parsed->residues.data);
    const sw_profile profile = sw_pssm_profile(parsed->pssm, model);
    if ((int64_t)profile.highest * profile.length > SW_MAX_SCORE)
        return sw_fail(err, SW_EINPUT, "the profile could score over the limit of %d",
                       SW_MAX_SCORE);
    if (parsed->header.size > SW_MAX_HEADER_LENGTH)
        return sw_fail(err, SW_EINPUT, "the query's header has over %d bytes",
                       SW_MAX_HEADER_LENGTH);
    if (parsed->header.size > 0)
        tidy_header(&parsed->header);
    if (parsed->header.size == 0)
        SW_TRY(sw_buffer_printf(&parsed->header, err, "Query_%" PRIu64, self->count + 1));
    return sw_pssm_calibrate(parsed->pssm, model, isa, err);
}

static sw_status parse_next(sw_profile_reader *self, const sw_profile_model *model, sw_error *err)
{
    if (self->has_pssms && self->count == 0)
        return SW_OK; /* opening the file has parsed it */
    clear_parsed(&self->parsed);
    return self->has_pssms ? sw_parse_pssm(&self->lines, &self->parsed, err)
                           : sw_parse_alignment(&self->lines, model, self->query_row,
                                                self->alphabet, &self->parsed, err);
}

sw_status sw_profile_reader_next(sw_profile_reader *reader, const sw_profile_model *model,
                                 const sw_isa *isa, bool rescore, sw_record *query, sw_pssm **pssm,
                                 sw_error *err)
{
    sw_parsed_profile *parsed = &reader->parsed;
    *pssm = NULL;
    SW_TRY(locate(reader, parse_next(reader, model, err), err));
    if (!parsed->pssm && reader->count == 0)
        return locate(reader,
                      sw_fail(err, SW_EINPUT, "it is empty, so there is nothing to search with"),
                      err);
    if (!parsed->pssm)
        return SW_OK;
    SW_TRY(locate(reader, complete(reader, model, isa, rescore, err), err));
    const char *header = (const char *)parsed->header.data;
    const uint32_t size = (uint32_t)parsed->header.size;
    *query = (sw_record){header, size, sw_header_id_length(header, size), parsed->residues.data,
                         parsed->pssm->length};
    *pssm = parsed->pssm;
    parsed->pssm = NULL;
    reader->count++;
    return SW_OK;
}

double sw_profile_reader_share_read(const sw_profile_reader *reader)
{
    return sw_stream_share_read(reader->lines.stream);
}

void sw_profile_reader_close(sw_profile_reader *reader)
{
    if (!reader)
        return;
    sw_lines_close(&reader->lines);
    clear_parsed(&reader->parsed);
    free(reader->name);
    free(reader);
}
