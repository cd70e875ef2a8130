#include "search/align/entry.h"

#include <string.h>

#include "format/seq/alphabet.h"

sw_entry *sw_entry_of(const sw_record *record, bool with_letters, sw_arena *arena)
{
    sw_entry *entry = sw_arena_take(arena, sizeof *entry);
    char *letters = with_letters ? sw_arena_take(arena, (size_t)record->length + 1) : NULL;
    if (!entry || (with_letters && !letters))
        return NULL;
    *entry = (sw_entry){.id = sw_arena_text(arena, record->header, record->id_length),
                        .header = sw_arena_text(arena, record->header, record->header_length),
                        .id_length = record->id_length,
                        .header_length = record->header_length,
                        .letters = letters,
                        .length = record->length};
    if (letters) {
        for (uint32_t i = 0; i < record->length; i++)
            letters[i] = sw_residue_letter(record->residues[i]);
        letters[record->length] = '\0';
    }
    return entry->id && entry->header ? entry : NULL;
}

static size_t run_length(const sw_path *path, size_t column)
{
    size_t end = column + 1;
    while (end + 8 <= path->length && memcmp(path->steps + end - 1, path->steps + end, 8) == 0)
        end += 8;
    while (end < path->length && path->steps[end] == path->steps[column])
        end++;
    return end - column;
}

/* As in blastp, an identity is positive whatever it scores. */
static bool is_positive(const sw_traced *traced, uint32_t query_at, uint8_t residue)
{
    return (sw_profile_row(traced->plain, query_at)->against[residue] > 0) |
           (residue == traced->query[query_at]);
}

/* Returns the number of runs of like columns. */
static size_t count_columns(const sw_traced *traced, sw_alignment *out)
{
    const sw_path *path = traced->path;
    uint32_t query_at = path->query_start, subject_at = path->subject_start, same = 0, positive = 0;
    size_t runs = 0;
    for (size_t column = 0; column < path->length; runs++) {
        const uint8_t step = path->steps[column];
        const uint32_t run = (uint32_t)run_length(path, column);
        for (uint32_t i = 0; step == SW_STEP_PAIR && i < run; i++) {
            const uint8_t residue = traced->subject[subject_at + i];
            same += residue == traced->query[query_at + i];
            positive += is_positive(traced, query_at + i, residue);
        }
        out->gaps += step == SW_STEP_PAIR ? 0 : run;
        out->gap_opens += step != SW_STEP_PAIR;
        query_at += step == SW_STEP_SUBJECT ? 0 : run;
        subject_at += step == SW_STEP_QUERY ? 0 : run;
        column += run;
    }
    out->identities = same;
    out->positives = positive;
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

static void write_rows(const sw_traced *traced, char *query, char *middle, char *subject)
{
    const sw_path *path = traced->path;
    uint32_t query_at = path->query_start, subject_at = path->subject_start;
    for (size_t i = 0; i < path->length; i++) {
        const uint8_t step = path->steps[i];
        const bool positive =
            step == SW_STEP_PAIR && is_positive(traced, query_at, traced->subject[subject_at]);
        query[i] = subject[i] = '-';
        if (step != SW_STEP_SUBJECT)
            query[i] = sw_residue_letter(traced->query[query_at++]);
        if (step != SW_STEP_QUERY)
            subject[i] = sw_residue_letter(traced->subject[subject_at++]);
        middle[i] = (char)(query[i] == subject[i] ? query[i] : positive ? '+' : ' ');
    }
    query[path->length] = middle[path->length] = subject[path->length] = '\0';
}

sw_status sw_alignment_of(const sw_traced *traced, bool with_rows, sw_arena *arena,
                          sw_alignment *out, sw_error *err)
{
    const sw_path *path = traced->path;
    out->query_start = path->query_start + 1;
    out->query_end = path->query_end;
    out->subject_start = path->subject_start + 1;
    out->subject_end = path->subject_end;
    out->length = (uint32_t)path->length;
    const size_t cigar_size = count_columns(traced, out) * (digits_of(path->length) + 1) + 1;
    const size_t row_size = with_rows ? path->length + 1 : 0;
    char *text = sw_arena_take(arena, cigar_size + 3 * row_size);
    if (!text)
        return sw_out_of_memory(err);
    write_cigar(path, text);
    out->cigar = text;
    if (with_rows) {
        char *rows = text + cigar_size;
        write_rows(traced, rows, rows + row_size, rows + 2 * row_size);
        out->query_row = rows;
        out->middle_row = rows + row_size;
        out->subject_row = rows + 2 * row_size;
    }
    return SW_OK;
}
