/* Transposes sequences for the inter-sequence kernel, gives it memory, and reads its scores. */
#include "kernels/inter_sequence.h"

#include <string.h>

#include "kernels/kernel_set.h"

/* With higher substitution scores, a few chance matches fill a byte. */
enum { HIGHEST_FOR_BYTES = 24 };

/* A longer query is scanned in bands of about this many rows, whose state stays in the cache. */
enum { BAND_ROWS = 2048 };

/* Between unrelated bases the bound falls more slowly than the score, but does in so many columns.
 */
enum { BOUND_FALLS_IN = 320 };

_Static_assert(SW_STRIP == sizeof(uint64_t), "a strip of one subject is transposed as one word");

unsigned sw_lane_count(const sw_isa *isa, unsigned width)
{
    return isa->inter_sequence ? isa->vector_size / width : 0;
}

unsigned sw_lane_width_for(const sw_profile *profile)
{
    return profile->highest <= HIGHEST_FOR_BYTES ? 1 : 2;
}

static size_t column_count(const sw_transposed *group)
{
    return ((size_t)group->longest + SW_STRIP - 1) / SW_STRIP * SW_STRIP;
}

size_t sw_transposed_size(const sw_transposed *group)
{
    return column_count(group) * group->isa->vector_size;
}

static inline uint64_t strip_of(sw_sequence subject, size_t start)
{
    uint64_t word = SW_PAD_CODE * UINT64_C(0x0101010101010101);
    if (start + SW_STRIP <= subject.length)
        memcpy(&word, subject.residues + start, SW_STRIP);
    else
        for (size_t i = subject.length; i > start; i--)
            word = word << 8 | subject.residues[i - 1];
    return word;
}

/* Two 8 by 8 matrices of bytes lie side by side in eight of these. */
typedef uint64_t word_pair __attribute__((vector_size(2 * SW_STRIP)));

/* Swap the off-diagonal squares of side `side`. */
static inline void swap_squares(word_pair *words, unsigned side, uint64_t low_halves)
{
#pragma GCC unroll 8
    for (unsigned i = 0; i < SW_STRIP; i++) {
        if (i & side)
            continue;
        const word_pair change = (words[i] >> 8 * side ^ words[i + side]) & low_halves;
        words[i] ^= change << 8 * side;
        words[i + side] ^= change;
    }
}

/* Write the matrices' columns as rows, `apart` bytes from one to the next. */
static inline __attribute__((always_inline)) void transpose(word_pair *words, uint8_t *out,
                                                            size_t apart)
{
    swap_squares(words, 1, UINT64_C(0x00FF00FF00FF00FF));
    swap_squares(words, 2, UINT64_C(0x0000FFFF0000FFFF));
    swap_squares(words, 4, UINT64_C(0x00000000FFFFFFFF));
#pragma GCC unroll 8
    for (unsigned i = 0; i < SW_STRIP; i++)
        memcpy(out + i * apart, &words[i], sizeof words[i]);
}

void sw_transpose(const sw_transposed *group, const sw_sequence *subjects, size_t count)
{
    const size_t size = group->isa->vector_size, columns = column_count(group);
    sw_sequence by_byte[SW_MAX_LANES] = {0};
    for (size_t byte = 0; byte < count * group->width; byte++)
        by_byte[byte] = subjects[byte / group->width];
    for (size_t start = 0; start < columns; start += SW_STRIP) {
        for (size_t byte = 0; byte < size; byte += sizeof(word_pair)) {
            word_pair words[SW_STRIP];
#pragma GCC unroll 8
            for (unsigned i = 0; i < SW_STRIP; i++)
                words[i] = (word_pair){strip_of(by_byte[byte + i], start),
                                       strip_of(by_byte[byte + SW_STRIP + i], start)};
            transpose(words, group->columns + start * size + byte, size);
        }
    }
}

/* Each byte becomes the greater of the two. `count` is a multiple of the smallest vector. */
static void raise_bytes(uint8_t *restrict bytes, const uint8_t *restrict others, size_t count)
{
    for (size_t i = 0; i < count / sizeof(word_pair) * sizeof(word_pair); i++)
        bytes[i] = (uint8_t)SW_MAX(bytes[i], others[i]);
}

/* Run a task of width 1 a block at a time, and raise `blocks` to what each scores. */
static void run_by_blocks(const sw_isa *isa, const sw_inter_sequence_task *whole,
                          uint8_t (*blocks)[SW_MAX_LANES])
{
    const size_t vector = isa->vector_size,
                 count = (whole->column_count + SW_COLUMN_BLOCK - 1) / SW_COLUMN_BLOCK;
    uint8_t *best = whole->best;
    for (size_t block = 0, column = 0; block < count; block++, column += SW_COLUMN_BLOCK) {
        sw_inter_sequence_task task = *whole;
        task.columns = (const uint8_t *)whole->columns + column * vector;
        task.column_count = SW_MIN(SW_COLUMN_BLOCK, whole->column_count - column);
        task.tops = whole->tops ? (uint8_t *)whole->tops + 2 * column * vector : NULL;
        memset(best, 0, task.profile_count * vector);
        isa->inter_sequence(&task);
        for (size_t q = 0; q < task.profile_count; q++)
            raise_bytes(blocks[q * count + block], best + q * vector, vector);
    }
    for (size_t q = 0; q < whole->profile_count; q++)
        for (size_t block = 0; block < count; block++)
            raise_bytes(best + q * vector, blocks[q * count + block], vector);
}

/* Give a task its working memory. Its best scores will be at the start of `scratch`. */
static sw_status make_room(const sw_isa *isa, sw_inter_sequence_task *task, size_t positions,
                           sw_scratch *scratch, sw_error *err)
{
    const size_t vector = isa->vector_size;
    const size_t table_rows = task->direct ? 0 : task->profiles[0]->table_rows;
    const size_t edges_at = task->profile_count * vector;
    const size_t strip_at = edges_at + 2 * positions * vector;
    const size_t planes_at = strip_at + table_rows * SW_STRIP * vector;
    const size_t planes = (task->direct ? positions : table_rows) * task->width;
    SW_TRY(sw_scratch_reserve(scratch, planes_at + planes * SW_SCORE_ROW_SIZE, err));
    task->best = memset(scratch->data, 0, strip_at);
    task->edges = scratch->data + edges_at;
    task->strip = scratch->data + strip_at;
    task->planes = scratch->data + planes_at;
    return SW_OK;
}

/* `blocks` may be NULL. */
static sw_status run_task(const sw_isa *isa, sw_inter_sequence_task *task, size_t positions,
                          uint8_t (*blocks)[SW_MAX_LANES], sw_scratch *scratch, sw_error *err)
{
    SW_TRY(make_room(isa, task, positions, scratch, err));
    if (blocks)
        run_by_blocks(isa, task, blocks);
    else
        isa->inter_sequence(task);
    return SW_OK;
}

static int32_t score_in(unsigned width, const uint8_t *best, size_t lane, int32_t limit)
{
    const int32_t score = sw_lane_get(width, best, lane);
    return score <= limit ? score : SW_SATURATED;
}

static bool can_share(const sw_profile *a, const sw_profile *b)
{
    return a->rows && b->rows && a->table == b->table && a->table_rows == b->table_rows &&
           a->gap_open == b->gap_open && a->gap_extend == b->gap_extend;
}

static sw_status scan_bands(const sw_transposed *group, sw_inter_sequence_task task,
                            sw_scratch *scratch, int32_t *scores, uint8_t (*blocks)[SW_MAX_LANES],
                            sw_error *err)
{
    const sw_isa *isa = group->isa;
    const sw_profile *whole = task.profiles[0];
    const uint32_t bands = whole->length / BAND_ROWS;
    const size_t lanes = isa->vector_size / task.width;
    const size_t size = 2 * task.column_count * isa->vector_size;
    sw_scratch tops = {0};
    SW_TRY(sw_scratch_reserve(&tops, size, err));
    task.tops = memset(tops.data, 0, size);
    memset(scores, 0, lanes * sizeof *scores);
    sw_status status = SW_OK;
    for (uint32_t i = 0, first = 0; status == SW_OK && i < bands; i++) {
        const sw_profile band =
            sw_profile_part(whole, first, (whole->length - first) / (bands - i));
        task.profiles = &(const sw_profile *){&band};
        status = sw_stop_check(group->stop, err);
        if (status == SW_OK)
            status = run_task(isa, &task, band.length, blocks, scratch, err);
        for (size_t lane = 0; status == SW_OK && lane < lanes; lane++)
            scores[lane] = SW_MAX(scores[lane], score_in(task.width, scratch->data, lane,
                                                         sw_lane_limit(task.width, whole)));
        first += band.length;
    }
    sw_scratch_free(&tops);
    return status;
}

sw_status sw_inter_sequence_scan(const sw_transposed *group, bool bound,
                                 const sw_profile *const *profiles, size_t count,
                                 sw_scratch *scratch, int32_t (*scores)[SW_MAX_LANES],
                                 uint8_t (*blocks)[SW_MAX_LANES], sw_error *err)
{
    const unsigned width = group->width;
    const size_t vector = group->isa->vector_size;
    if (blocks)
        memset(blocks, 0, count * sw_column_block_count(group) * sizeof *blocks);
    for (size_t first = 0, end; first < count; first = end) {
        const sw_profile *head = profiles[first];
        size_t positions = head->length;
        for (end = first + 1; end < count && can_share(head, profiles[end]); end++)
            positions += profiles[end]->length;
        const bool direct =
            !head->rows || positions < (size_t)group->isa->uses_to_pay_for_table * head->table_rows;
        if (direct) {
            end = first + 1;
            positions = head->length;
        }
        sw_inter_sequence_task task = {.width = width,
                                       .bound = bound,
                                       .direct = direct,
                                       .profiles = profiles + first,
                                       .profile_count = end - first,
                                       .columns = group->columns,
                                       .column_count = column_count(group)};
        uint8_t(*own)[SW_MAX_LANES] = blocks ? blocks + first * sw_column_block_count(group) : NULL;
        if (task.profile_count == 1 && positions >= 2 * (size_t)BAND_ROWS) {
            SW_TRY(scan_bands(group, task, scratch, scores[first], own, err));
            continue;
        }
        SW_TRY(run_task(group->isa, &task, positions, own, scratch, err));
        for (size_t q = first; q < end; q++) {
            const int32_t limit = sw_lane_limit(width, profiles[q]);
            for (size_t lane = 0; lane < vector / width; lane++)
                scores[q][lane] =
                    score_in(width, scratch->data + (q - first) * vector, lane, limit);
        }
    }
    return SW_OK;
}

/* Raise `ends` to the scores in the last column of one band, or to the top if it saturates or
 * exceeds `most`. */
static sw_status pass_band(const sw_transposed *group, sw_inter_sequence_task task, int32_t level,
                           int32_t most, sw_scratch *scratch, uint8_t *ends, sw_error *err)
{
    const sw_profile *band = task.profiles[0];
    const size_t vector = group->isa->vector_size;
    SW_TRY(sw_stop_check(group->stop, err));
    SW_TRY(make_room(group->isa, &task, band->length, scratch, err));
    memset(task.edges, SW_MIN(level, INT8_MAX), 2 * vector * band->length);
    group->isa->inter_sequence(&task);
    for (size_t row = 0; row < band->length; row++)
        raise_bytes(ends, (const uint8_t *)task.edges + 2 * row * vector, vector);
    const int32_t limit = SW_MIN(sw_lane_limit(1, band), most);
    for (size_t lane = 0; lane < vector; lane++)
        if (level > limit || score_in(1, task.best, lane, limit) == SW_SATURATED)
            ends[lane] = UINT8_MAX;
    return SW_OK;
}

sw_status sw_inter_sequence_calm(const sw_transposed *group, const sw_profile *profile,
                                 int32_t level, int32_t most, sw_scratch *scratch, uint64_t *calm,
                                 sw_error *err)
{
    const size_t size = 2 * sw_transposed_size(group);
    sw_scratch tops = {0};
    SW_TRY(sw_scratch_reserve(&tops, size, err));
    sw_profile band;
    const sw_inter_sequence_task task = {.width = 1,
                                         .bound = group->longest >= BOUND_FALLS_IN,
                                         .direct = !profile->rows,
                                         .profiles = &(const sw_profile *){&band},
                                         .profile_count = 1,
                                         .columns = group->columns,
                                         .column_count = group->longest,
                                         .tops = memset(tops.data, 0, size)};
    uint8_t ends[SW_MAX_LANES] = {0};
    sw_status status = SW_OK;
    for (uint32_t first = 0; status == SW_OK && first < profile->length; first += band.length) {
        band = sw_profile_part(profile, first, SW_MIN(profile->length - first, BAND_ROWS));
        status = pass_band(group, task, level, most, scratch, ends, err);
    }
    sw_scratch_free(&tops);
    *calm = 0;
    for (unsigned lane = 0; lane < group->isa->vector_size; lane++)
        *calm |= (uint64_t)(ends[lane] <= level) << lane;
    return status;
}

/* ---- The inter-query scan ---- */

/* The kernel takes each subject for a query, whose table has a row for each residue code. */
typedef struct {
    sw_inter_sequence_task task;
    const sw_profile *in_lanes;
    size_t count, vector;
} inter_query_task;

/* Compilers vectorise the loop only if the row is a copy. */
static inline void narrow_row(sw_score_row row, int16_t lowest, uint64_t *words)
{
    int8_t bytes[SW_SCORE_ROW_SIZE];
#pragma GCC unroll 2
    for (unsigned code = 0; code < SW_SCORE_ROW_SIZE; code++) {
        const int16_t capped = (int16_t)SW_MIN(row.against[code], INT8_MAX);
        bytes[code] = (int8_t)SW_MAX(capped, lowest);
    }
    memcpy(words, bytes, sizeof bytes);
}

static void fill_column(const inter_query_task *self, uint32_t position, uint8_t *out, size_t apart)
{
    uint64_t rows[SW_MAX_LANES][SW_SCORE_ROW_SIZE / SW_STRIP];
    const int16_t lowest = (int16_t)sw_lane_lowest(1, self->task.bound);
    size_t lane = 0;
    for (; lane < self->count && position < self->in_lanes[lane].length; lane++)
        narrow_row(*sw_profile_row(&self->in_lanes[lane], position), lowest, rows[lane]);
    memset(rows + lane, lowest, (self->vector - lane) * sizeof *rows);
    for (lane = 0; lane < self->vector; lane += sizeof(word_pair)) {
        for (size_t word = 0; word < SW_COUNT(*rows); word++) {
            word_pair words[SW_STRIP];
#pragma GCC unroll 8
            for (unsigned i = 0; i < SW_STRIP; i++)
                words[i] = (word_pair){rows[lane + i][word], rows[lane + SW_STRIP + i][word]};
            transpose(words, out + word * SW_STRIP * apart + lane, apart);
        }
    }
}

static void fill_from_queries(const sw_inter_sequence_task *task, size_t column, unsigned count)
{
    const inter_query_task *self = (const inter_query_task *)task;
    for (unsigned c = 0; c < count; c++)
        fill_column(self, (uint32_t)column + c, (uint8_t *)task->strip + c * self->vector,
                    count * self->vector);
}

sw_status sw_inter_query_scan(const sw_isa *isa, bool bound, const sw_profile *profiles,
                              size_t count, const sw_sequence *subjects, size_t subject_count,
                              sw_scratch *scratch, int32_t (*scores)[SW_MAX_LANES], sw_error *err)
{
    if (subject_count == 0)
        return SW_OK;
    sw_profile as_queries[SW_INTER_QUERY_SUBJECTS];
    const sw_profile *pointers[SW_INTER_QUERY_SUBJECTS];
    size_t positions = 0;
    for (size_t i = 0; i < subject_count; i++) {
        as_queries[i] = (sw_profile){.rows = subjects[i].residues,
                                     .length = subjects[i].length,
                                     .table_rows = SW_SCORE_ROW_SIZE,
                                     .highest = profiles->highest,
                                     .gap_open = profiles->gap_open,
                                     .gap_extend = profiles->gap_extend};
        pointers[i] = &as_queries[i];
        positions += subjects[i].length;
    }
    inter_query_task self = {
        {.width = 1,
         .bound = bound,
         .profiles = pointers,
         .profile_count = subject_count,
         .column_count = column_count(&(sw_transposed){.longest = profiles->length}),
         .fill = fill_from_queries},
        profiles,
        count,
        isa->vector_size};
    SW_TRY(run_task(isa, &self.task, positions, NULL, scratch, err));
    for (size_t lane = 0; lane < count; lane++) {
        const int32_t limit = sw_lane_limit(1, &profiles[lane]);
        for (size_t i = 0; i < subject_count; i++)
            scores[i][lane] = score_in(1, scratch->data + i * self.vector, lane, limit);
    }
    return SW_OK;
}
