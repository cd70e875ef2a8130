#include "search/query/query.h"

#include <stdatomic.h>
#include <string.h>

#include "search/query/own_cutoffs.h"
#include "search/score/pssm/pssm.h"

enum { BOOKKEEPING = 256 }; /* bytes that a query takes elsewhere */

sw_status sw_query_check(const sw_scoring_rules *scoring, const sw_record *record, sw_error *err)
{
    if (scoring->model && record->length > SW_PSSM_MOST_LENGTH)
        return sw_fail(err, SW_EINPUT,
                       "a profile has at most %d positions, not %u; split the query",
                       SW_PSSM_MOST_LENGTH, record->length);
    const int32_t highest = scoring->system.highest;
    const uint32_t rows = sw_frame_length((sw_frame){scoring->mode.query_code, 1, record->length});
    if (rows > SW_MAX_SEQUENCE_LENGTH)
        return sw_fail(err, SW_EINPUT,
                       "%u bases are too many for a query; split it, or make it the database of "
                       "`mode` tblastn or `mode` blastn",
                       record->length);
    if ((int64_t)highest * rows <= SW_MAX_SCORE)
        return SW_OK;
    return sw_fail(err, SW_EINPUT,
                   "%u residues at up to %d each could score over the limit of %d; use smaller "
                   "scores in `match` or `matrix`, or split the query",
                   rows, highest, SW_MAX_SCORE);
}

uint64_t sw_job_serial(void)
{
    static _Atomic uint64_t serials;
    return atomic_fetch_add(&serials, 1) + 1;
}

/* `of_letters` is the mask of the query's own letters, or NULL. A codon is masked if any of its
 * bases is. */
static void mask_rows(const sw_mask_rules *rules, const sw_query_job *job,
                      const uint8_t *of_letters, uint8_t *masked)
{
    const uint32_t length = job->plain.length;
    if (rules->seg.window > 0)
        sw_seg(&rules->seg, job->plain.rows, length, masked);
    if (!of_letters)
        return;
    const uint8_t *letters = of_letters + sw_frame_source(job->frame, (sw_range){0, length}).start;
    const bool codons = job->frame.code, minus = job->frame.number < 0;
    for (size_t i = 0; i < length; i++)
        masked[minus ? length - 1 - i : i] |=
            codons ? letters[3 * i] | letters[3 * i + 1] | letters[3 * i + 2] : letters[i];
}

/* The rows of a hard mask follow `masked`, in the same memory. */
static sw_status mask_job(sw_query *query, sw_query_job *job, const uint8_t *of_letters,
                          sw_error *err)
{
    const sw_mask_rules *rules = &query->scoring->masking;
    const size_t length = job->plain.length, size = rules->hard ? 2 * length : length;
    uint8_t *masked = calloc(size, 1);
    if (!masked)
        return sw_out_of_memory(err);
    mask_rows(rules, job, of_letters, masked);
    if (!memchr(masked, 1, length)) {
        free(masked);
        return SW_OK;
    }
    job->masked = masked;
    query->footprint += size;
    if (!rules->hard)
        return SW_OK;
    const uint8_t unknown = (uint8_t)sw_residue_code(query->scoring->mode.aligns_bases ? 'N' : 'X');
    for (size_t i = 0; i < length; i++)
        masked[length + i] = masked[i] ? unknown : job->plain.rows[i];
    job->uncorrected.rows = masked + length;
    return SW_OK;
}

static sw_status add_job(sw_query *query, sw_frame frame, const uint8_t *residues,
                         const uint8_t *masked_letters, sw_error *err)
{
    const sw_scoring_rules *scoring = query->scoring;
    const uint32_t length = sw_frame_length(frame);
    sw_query_job *job = &query->jobs[query->job_count++];
    job->frame = frame;
    job->serial = sw_job_serial();
    job->plain = job->uncorrected = sw_scoring_profile(&scoring->system, residues, length);
    if (scoring->masks)
        SW_TRY(mask_job(query, job, masked_letters, err));
    job->profile = job->uncorrected;
    if (scoring->corrects)
        SW_TRY(sw_correct_composition(&scoring->corrector, &job->uncorrected,
                                      scoring->mode.dna_queries, &job->storage, &job->profile,
                                      err));
    query->rows += length;
    query->footprint += sizeof *job + job->storage.capacity;
    return SW_OK;
}

/* Turn each run of fewer than `least` residues between stops into X. */
static void mask_short_orfs(uint8_t *residues, uint32_t length, int64_t least)
{
    for (uint32_t start = 0, end = 0; end <= length; end++) {
        if (end < length && residues[end] != SW_STOP_CODE)
            continue;
        if (end - start < least)
            memset(residues + start, sw_residue_code('X'), end - start);
        start = end + 1;
    }
}

/* One job for each frame, or untranslated for each strand. Their residues go to `residues`. */
static sw_status add_frames(sw_query *query, uint8_t *residues, const uint8_t *masked_bases,
                            sw_error *err)
{
    const sw_mode *mode = &query->scoring->mode;
    const sw_record *record = &query->record;
    for (unsigned i = 0; i < SW_FRAMES; i += mode->query_code ? 1 : 3) {
        const sw_frame frame = {mode->query_code, sw_frame_number(i), record->length};
        const uint32_t length = sw_frame_length(frame);
        if (length == 0 || !(frame.number > 0 ? mode->plus : mode->minus))
            continue;
        const sw_range source = sw_frame_source(frame, (sw_range){0, length});
        sw_frame_read(frame, record->residues + source.start, length, residues);
        if (frame.code)
            mask_short_orfs(residues, length, query->scoring->min_orf);
        SW_TRY(add_job(query, frame, residues, masked_bases, err));
        residues += length;
    }
    return SW_OK;
}

/* DUST runs on the plus strand alone, so that both strands have one mask. */
static sw_status add_jobs(sw_query *query, uint8_t *frames, sw_error *err)
{
    const sw_mask_rules *rules = &query->scoring->masking;
    const sw_record *record = &query->record;
    const bool dna = query->scoring->mode.dna_queries;
    if (!(query->jobs = calloc(dna ? SW_FRAMES : 1, sizeof *query->jobs)))
        return sw_out_of_memory(err);
    uint8_t *masked = NULL;
    if ((rules->dust.window > 0 || rules->lower_case) && !(masked = calloc(record->length, 1)))
        return sw_out_of_memory(err);
    if (rules->dust.window > 0)
        sw_dust(&rules->dust, record->residues, record->length, masked);
    if (rules->lower_case)
        for (size_t i = 0; i < record->length; i++)
            masked[i] |= query->as_read.residues[i] != record->residues[i];
    /* Nothing passes the mask test if every letter is masked. A profile may still be wanted. */
    const bool futile =
        masked && !rules->hard && !query->scoring->model && !memchr(masked, 0, record->length);
    const sw_frame whole = {.whole = record->length};
    const sw_status status = futile ? SW_OK
                             : dna  ? add_frames(query, frames, masked, err)
                                    : add_job(query, whole, record->residues, masked, err);
    free(masked);
    return status;
}

static sw_status fill(sw_query *query, const sw_record *record, sw_error *err)
{
    const size_t length = record->length, cased = query->scoring->masking.lower_case ? length : 0;
    const size_t own = length + record->header_length + cased;
    const size_t size = own + (query->scoring->mode.dna_queries ? 2 * length : 0);
    uint8_t *const text = query->text = malloc(size + 1);
    if (!text)
        return sw_out_of_memory(err);
    query->footprint += BOOKKEEPING + size;
    query->record = *record;
    query->record.residues = text;
    if (length > 0)
        memcpy(text, record->residues, length);
    query->record.header = memcpy(text + length, record->header, record->header_length);
    query->as_read = query->record;
    if (cased > 0)
        query->as_read.residues = memcpy(text + own - cased, text, cased);
    query->identity = query->as_read;
    for (size_t i = 0; i < cased; i++)
        text[i] &= (uint8_t)~SW_LOWER_CASE_BIT;
    if (length == 0 || record->length < query->scoring->min_query_length)
        return SW_OK;
    SW_TRY(sw_query_check(query->scoring, record, err));
    return add_jobs(query, text + own, err);
}

/* They become the query's too, unless it is translated. */
static sw_status add_own_cutoffs(sw_query *query, sw_error *err)
{
    for (size_t i = 0; i < query->job_count; i++) {
        sw_query_job *job = &query->jobs[i];
        SW_TRY(sw_own_cutoffs_new(query->scoring, query->cutoffs, &job->plain, job->masked,
                                  &job->own_cutoffs, err));
        query->footprint += job->own_cutoffs ? sizeof *job->own_cutoffs : 0;
    }
    if (query->job_count > 0 && !query->scoring->mode.query_code)
        query->cutoffs = sw_job_cutoffs(query, query->jobs);
    return SW_OK;
}

sw_status sw_query_new(const sw_scoring_rules *scoring, const sw_cutoffs *cutoffs,
                       const sw_record *record, size_t size, sw_query **out, sw_error *err)
{
    *out = NULL;
    sw_query *query = calloc(1, size);
    if (!query)
        return sw_out_of_memory(err);
    *query = (sw_query){.scoring = scoring, .cutoffs = cutoffs, .footprint = size};
    sw_status status = fill(query, record, err);
    if (status == SW_OK)
        status = add_own_cutoffs(query, err);
    if (status == SW_OK)
        *out = query;
    else
        sw_query_free(query);
    return status;
}

void sw_query_drop_jobs(sw_query *query)
{
    for (size_t i = 0; i < query->job_count; i++) {
        sw_hit_list_free(query->jobs[i].hits);
        sw_ends_free(query->jobs[i].ends);
        sw_buffer_free(&query->jobs[i].storage);
        sw_array_free(&query->jobs[i].anchors);
        free((void *)query->jobs[i].masked);
        free(query->jobs[i].own_cutoffs);
    }
    query->job_count = query->rows = 0;
}

void sw_query_free(sw_query *query)
{
    if (!query)
        return;
    sw_query_drop_jobs(query);
    if (query->free_wrapper)
        query->free_wrapper(query);
    free(query->qualities);
    free(query->jobs);
    free(query->text);
    sw_array_free(&query->pairs);
    sw_hit_list_free(query->subjects);
    free(query);
}

void sw_query_list_push(sw_query_list *list, sw_query *query)
{
    query->next = NULL;
    *(list->first ? &list->last->next : &list->first) = query;
    list->last = query;
    list->count++;
    list->rows += query->rows;
    list->footprint += query->footprint;
}

sw_query *sw_query_list_pop(sw_query_list *list)
{
    sw_query *query = list->first;
    if (query) {
        list->first = query->next;
        list->count--;
        list->rows -= query->rows;
        list->footprint -= query->footprint;
    }
    return query;
}

void sw_query_list_move(sw_query_list *to, sw_query_list *from)
{
    while (from->first)
        sw_query_list_push(to, sw_query_list_pop(from));
}

void sw_query_list_free(sw_query_list *list)
{
    while (list->first)
        sw_query_free(sw_query_list_pop(list));
}
