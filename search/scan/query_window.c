#include "search/scan/query_window.h"

#include <math.h>

#include "format/seq/alphabet.h"

/* These two were chosen by measurement. */
static const double SAFETY_NATS = 3.5, THRIFT = 1.5;

/* What a row's peak is worth without statistics: the least among the usual matrices. */
static const double NATS_PER_PEAK = 1.1;

typedef struct {
    const int32_t *sums; /* of the peaks before each position */
    uint32_t length;
    int32_t floor;
    double lambda;
} outline;

static sw_row_maximum peak_of(const sw_score_row *row)
{
    int16_t score = 0, first = SW_SCORE_ROW_SIZE;
    for (unsigned code = 0; code < SW_SCORE_ROW_SIZE; code++)
        score = (int16_t)SW_MAX(score, row->against[code]);
    for (int16_t code = 0; code < (int16_t)SW_SCORE_ROW_SIZE; code++) {
        const int16_t place = (int16_t)(row->against[code] == score ? code : SW_SCORE_ROW_SIZE);
        first = (int16_t)SW_MIN(first, place);
    }
    return (sw_row_maximum){score, (uint8_t)(score > 0 ? first : 0)};
}

void sw_find_row_maxima(const sw_profile *profile, sw_row_maximum *peaks)
{
    sw_row_maximum of_row[SW_MAX_SCORE_ROWS];
    sw_row_maximum *first = profile->rows ? of_row : peaks;
    for (uint32_t row = 0; row < (profile->rows ? profile->table_rows : profile->length); row++)
        first[row] = peak_of(&profile->table[row]);
    for (uint32_t i = 0; profile->rows && i < profile->length; i++)
        peaks[i] = of_row[profile->rows[i]];
}

/* Put the job's window on the richest `rows`, which are fewer than all. */
static void place_window(const outline *query, uint32_t rows, sw_job *job)
{
    int32_t most = -1;
    for (uint32_t first = 0; first + rows <= query->length; first++) {
        const int32_t sum = query->sums[first + rows] - query->sums[first];
        if (sum > most) {
            most = sum;
            job->first_row = first;
        }
    }
    job->rows = rows;
    job->rest = query->sums[query->length] - most;
}

/* What a window should have to score, so that scoring the strangers that pass costs less than a
 * further row would. The less it saves, the less it may risk. */
static double margin(const outline *query, uint32_t rows)
{
    const double length = query->length;
    return (log(rows * length) + THRIFT * log(length / (length - rows)) + SAFETY_NATS) /
           query->lambda;
}

static void choose_window(const outline *query, uint32_t step, sw_job *job)
{
    sw_job trial = *job;
    uint32_t fails = 0, passes = (query->length + step - 1) / step;
    while (passes - fails > 1) {
        const uint32_t steps = fails + (passes - fails) / 2;
        place_window(query, steps * step, &trial);
        if (query->floor - trial.rest >= margin(query, trial.rows)) {
            passes = steps;
            *job = trial;
        } else {
            fails = steps;
        }
    }
}

/* Each of n pairs scores at most `level`, and what its row's peak has above that. */
static uint32_t shortest_to_reach(const sw_row_maximum *peaks, uint32_t length, int32_t floor,
                                  int32_t level)
{
    for (uint32_t i = 0; i < length; i++)
        floor -= SW_MAX(peaks[i].score - level, 0);
    return floor > 0 ? (uint32_t)((floor + level - 1) / level) : 0;
}

sw_status sw_choose_window(sw_job *job, uint32_t step, uint32_t typical, sw_buffer *scratch,
                           sw_error *err)
{
    const uint32_t length = job->profile->length;
    SW_TRY(
        sw_buffer_reserve(scratch, (length + 1) * (sizeof(int32_t) + sizeof(sw_row_maximum)), err));
    int32_t *sums = (int32_t *)scratch->data;
    sw_row_maximum *peaks = (sw_row_maximum *)(sums + length + 1);
    sw_find_row_maxima(job->profile, peaks);
    sums[0] = 0;
    for (uint32_t i = 0; i < length; i++)
        sums[i + 1] = sums[i] + peaks[i].score;

    const int32_t lowest_floor = sw_hit_list_floor(job->hits, 1, UINT32_MAX);
    if (lowest_floor > sums[length]) {
        job->shortest = UINT32_MAX;
        return SW_OK;
    }
    if (sums[length] == 0)
        return SW_OK;
    const double mean = (double)sums[length] / length;
    job->shortest = shortest_to_reach(peaks, length, lowest_floor, (int32_t)SW_MAX(mean, 1));
    const sw_statistics *statistics = sw_hit_list_rules(job->hits)->statistics;
    const outline query = {sums, length, sw_hit_list_floor(job->hits, typical, typical),
                           statistics ? statistics->gapped->lambda : NATS_PER_PEAK / mean};
    choose_window(&query, step, job);
    return SW_OK;
}
