#include "search/align/alignment.h"

#include <string.h>

#include "format/seq/alphabet.h"

/* A path, with the residues that it runs through. */
typedef struct {
    const sw_path *path;
    const sw_profile *plain; /* its rows are the query, and it tells the positive pairs */
    const uint8_t *subject;
} aligned;

static size_t run_length(const sw_path *path, size_t column)
{
    const uint8_t *steps = path->steps + column;
    const size_t left = path->length - column;
    size_t run = 0;
    for (uint64_t eight; run + sizeof eight <= left; run += sizeof eight) {
        memcpy(&eight, steps + run, sizeof eight);
        eight ^= *steps * UINT64_C(0x0101010101010101);
        if (eight)
            return run + (size_t)__builtin_ctzll(eight) / 8;
    }
    while (run < left && steps[run] == *steps)
        run++;
    return run;
}

/* As in blastp, an identity is positive whatever it scores. */
static bool is_positive(const aligned *pair, uint32_t query_at, uint8_t residue)
{
    return (sw_profile_row(pair->plain, query_at)->against[residue] > 0) |
           (residue == pair->plain->rows[query_at]);
}

enum { PAIRS_AT_ONCE = 8 };
typedef uint8_t code_vector __attribute__((vector_size(PAIRS_AT_ONCE)));
typedef int16_t score_vector __attribute__((vector_size(PAIRS_AT_ONCE * sizeof(int16_t))));

/* Of lanes that are each 0 or -1. */
static uint32_t count_true(uint64_t bytes)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);
    return (uint32_t)((bytes & ones) * ones >> 56);
}

/* Near copies need few scores. */
static void count_pairs(const sw_score_row *table, const uint8_t *query, const uint8_t *subject,
                        uint32_t count, sw_alignment *out)
{
    uint32_t identities = 0, positives = 0, at = 0;
    for (; count - at >= PAIRS_AT_ONCE; at += PAIRS_AT_ONCE) {
        code_vector rows, columns;
        memcpy(&rows, query + at, sizeof rows);
        memcpy(&columns, subject + at, sizeof columns);
        const uint64_t same = (uint64_t)(rows == columns);
        uint64_t positive = same;
        if (same != UINT64_MAX) {
            score_vector scores = {0};
#pragma GCC unroll 8
            for (uint32_t i = 0; i < PAIRS_AT_ONCE; i++)
                scores[i] = table[(query + at)[i]].against[(subject + at)[i]];
            positive |= (uint64_t) __builtin_convertvector(scores > 0, code_vector);
        }
        identities += count_true(same);
        positives += count_true(positive);
    }
    for (; at < count; at++) {
        identities += query[at] == subject[at];
        positives += (query[at] == subject[at]) | (table[query[at]].against[subject[at]] > 0);
    }
    out->identities += identities;
    out->positives += positives;
}

/* Returns the number of runs of like columns. */
static size_t count_columns(const aligned *pair, sw_alignment *out)
{
    const sw_path *path = pair->path;
    uint32_t query_at = path->query_start, subject_at = path->subject_start;
    size_t runs = 0;
    out->identities = out->positives = 0;
    for (size_t column = 0; column < path->length; runs++) {
        const uint8_t step = path->steps[column];
        const uint32_t run = (uint32_t)run_length(path, column);
        if (step == SW_STEP_PAIR)
            count_pairs(pair->plain->table, pair->plain->rows + query_at,
                        pair->subject + subject_at, run, out);
        out->gaps += step == SW_STEP_PAIR ? 0 : run;
        out->gap_opens += step != SW_STEP_PAIR;
        query_at += step == SW_STEP_SUBJECT ? 0 : run;
        subject_at += step == SW_STEP_QUERY ? 0 : run;
        column += run;
    }
    return runs;
}

static size_t digits_of(size_t number)
{
    size_t digits = 1;
    for (; number >= 10; number /= 10)
        digits++;
    return digits;
}

static void write_cigar(const sw_path *path, char *cigar)
{
    static const char names[] = {
        [SW_STEP_PAIR] = 'M', [SW_STEP_QUERY] = 'I', [SW_STEP_SUBJECT] = 'D'};
    for (size_t column = 0, run; column < path->length; column += run) {
        run = run_length(path, column);
        char *digit = cigar += digits_of(run);
        for (size_t rest = run; rest > 0; rest /= 10)
            *--digit = (char)('0' + rest % 10);
        *cigar++ = names[path->steps[column]];
    }
    *cigar = '\0';
}

static void write_rows(const aligned *pair, char *query, char *middle, char *subject)
{
    const sw_path *path = pair->path;
    uint32_t query_at = path->query_start, subject_at = path->subject_start;
    for (size_t i = 0; i < path->length; i++) {
        const uint8_t step = path->steps[i];
        const bool positive =
            step == SW_STEP_PAIR && is_positive(pair, query_at, pair->subject[subject_at]);
        query[i] = subject[i] = '-';
        if (step != SW_STEP_SUBJECT)
            query[i] = sw_residue_letter(pair->plain->rows[query_at++]);
        if (step != SW_STEP_QUERY)
            subject[i] = sw_residue_letter(pair->subject[subject_at++]);
        middle[i] = (char)(query[i] == subject[i] ? query[i] : positive ? '+' : ' ');
    }
    query[path->length] = middle[path->length] = subject[path->length] = '\0';
}

/* All but the coordinates. */
static sw_status describe_columns(const aligned *pair, bool with_rows, sw_arena *arena,
                                  sw_alignment *out, sw_error *err)
{
    const sw_path *path = pair->path;
    out->length = (uint32_t)path->length;
    const size_t cigar_size = count_columns(pair, out) * (digits_of(path->length) + 1) + 1;
    const size_t row_size = with_rows ? path->length + 1 : 0;
    char *text = sw_arena_take(arena, cigar_size + 3 * row_size);
    if (!text)
        return sw_out_of_memory(err);
    write_cigar(path, text);
    out->cigar = text;
    if (with_rows) {
        char *rows = text + cigar_size;
        write_rows(pair, rows, rows + row_size, rows + 2 * row_size);
        out->query_row = rows;
        out->middle_row = rows + row_size;
        out->subject_row = rows + 2 * row_size;
    }
    return SW_OK;
}

/* blastn shows the query as it was given, and the subject on the strand that matches it. */
static sw_status describe_reversed(const aligned *pair, bool with_rows, sw_arena *arena,
                                   sw_alignment *out, sw_error *err)
{
    const sw_path *path = pair->path;
    const uint32_t rows = path->query_end - path->query_start;
    const uint32_t columns = path->subject_end - path->subject_start;
    uint8_t *query = malloc((size_t)rows + columns + path->length);
    if (!query)
        return sw_out_of_memory(err);
    uint8_t *subject = query + rows, *steps = subject + columns;
    sw_reverse_complement(pair->plain->rows + path->query_start, rows, query);
    sw_reverse_complement(pair->subject + path->subject_start, columns, subject);
    for (size_t i = 0; i < path->length; i++)
        steps[i] = path->steps[path->length - 1 - i];
    const sw_path reversed = {0, rows, 0, columns, steps, path->length};
    sw_profile plain = *pair->plain;
    plain.rows = query;
    const sw_status status =
        describe_columns(&(aligned){&reversed, &plain, subject}, with_rows, arena, out, err);
    free(query);
    return status;
}

/* From residues of a frame to letters of the sequence itself, from 1 and with both ends included.
 */
static void set_coordinates(sw_frame frame, sw_range residues, bool descending, uint32_t *start,
                            uint32_t *end)
{
    const sw_range source = sw_frame_source(frame, residues);
    *start = descending ? source.end : source.start + 1;
    *end = descending ? source.start + 1 : source.end;
}

sw_status sw_describe_alignment(const sw_traced *traced, const sw_mode *mode, bool with_rows,
                                sw_arena *arena, sw_alignment *out, sw_error *err)
{
    const sw_box *box = traced->box;
    const sw_frame query_frame = box->job->frame;
    sw_path path = traced->path;
    path.query_start += box->rows.start;
    path.query_end += box->rows.start;
    const bool reversed = mode->aligns_bases && query_frame.number < 0;
    SW_TRY((reversed ? describe_reversed : describe_columns)(
        &(aligned){&path, &box->job->plain, traced->residues}, with_rows, arena, out, err));
    out->query_frame = reversed ? 1 : query_frame.number;
    out->subject_frame = reversed ? -1 : box->frame.number;
    set_coordinates(query_frame, (sw_range){path.query_start, path.query_end}, out->query_frame < 0,
                    &out->query_start, &out->query_end);
    const uint32_t first = box->columns.start;
    set_coordinates(box->frame, (sw_range){first + path.subject_start, first + path.subject_end},
                    out->subject_frame < 0, &out->subject_start, &out->subject_end);
    if (!mode->aligns_bases)
        return SW_OK;
    out->positives = out->identities;
    for (uint32_t i = 0; out->middle_row && i < out->length; i++)
        ((char *)out->middle_row)[i] = out->query_row[i] == out->subject_row[i] ? '|' : ' ';
    return SW_OK;
}
