/* Chooses a job's query window and its shortest subject from the profile's row maxima. */
#include "search/scan/query_window.h"

#include <math.h>

#include "format/seq/alphabet.h"

/* For least_window_floor(); chosen by measurement. */
static const double SAFETY_NATS = 3.5, SAVING_WEIGHT = 1.5;

/* What the mean row maximum is worth in nats, where there are no statistics: the least among the
 * usual matrices. */
static const double NATS_PER_ROW = 1.1;

/* No window is sought for a query with this many rows for each point of its floor. */
enum { ROWS_A_POINT = 1000, LOW_FLOOR = 50 };

typedef struct {
    const int32_t *sums; /* of the row maxima before each row */
    uint32_t length;
    int32_t floor;
    double lambda;
} window_query;

static sw_row_maximum row_maximum(const sw_score_row *row)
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

void sw_find_row_maxima(const sw_profile *profile, sw_row_maximum *maxima)
{
    sw_row_maximum of_row[SW_MAX_SCORE_ROWS];
    sw_row_maximum *first = profile->rows ? of_row : maxima;
    for (uint32_t row = 0; row < (profile->rows ? profile->table_rows : profile->length); row++)
        first[row] = row_maximum(&profile->table[row]);
    for (uint32_t i = 0; profile->rows && i < profile->length; i++)
        maxima[i] = of_row[profile->rows[i]];
}

double sw_job_lambda(const sw_job *job)
{
    const sw_statistics *statistics = sw_hit_list_rules(job->hits)->statistics;
    if (statistics)
        return statistics->gapped->lambda;
    double sum = 0;
    for (uint32_t row = 0; row < job->profile->table_rows; row++)
        sum += row_maximum(&job->profile->table[row]).score;
    return NATS_PER_ROW * job->profile->table_rows / fmax(sum, 1);
}

double sw_chance_score(double rows, double columns, double lambda)
{
    return (log(rows * columns) + SAFETY_NATS) / lambda;
}

/* Put the job's window on the `rows` rows, fewer than all, with the highest sum of maxima. */
static void place_window(const window_query *query, uint32_t rows, sw_job *job)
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

/* The lowest floor at which a window of `rows` pays: rescoring the unrelated subjects that reach it
 * by chance then costs less than scanning one more row. A window that saves little needs a higher
 * one. */
static double least_window_floor(const window_query *query, uint32_t rows)
{
    const double length = query->length;
    return sw_chance_score(rows, length, query->lambda) +
           SAVING_WEIGHT * log(length / (length - rows)) / query->lambda;
}

/* Find the shortest window that pays by bisection, in steps of `step` rows. */
static void choose_window(const window_query *query, uint32_t step, sw_job *job)
{
    sw_job trial = *job;
    uint32_t fails = 0, passes = (query->length + step - 1) / step;
    while (passes - fails > 1) {
        const uint32_t steps = fails + (passes - fails) / 2;
        place_window(query, steps * step, &trial);
        if (query->floor - trial.rest >= least_window_floor(query, trial.rows)) {
            passes = steps;
            *job = trial;
        } else {
            fails = steps;
        }
    }
}

/* The fewest residues that can reach `floor`. Each aligned pair scores at most `level`, plus what
 * its row's maximum has above that. */
static uint32_t shortest_to_reach(const sw_row_maximum *maxima, uint32_t length, int32_t floor,
                                  int32_t level)
{
    for (uint32_t i = 0; i < length; i++)
        floor -= SW_MAX(maxima[i].score - level, 0);
    return floor > 0 ? (uint32_t)((floor + level - 1) / level) : 0;
}

sw_status sw_choose_window(sw_job *job, uint32_t step, uint32_t typical, sw_buffer *scratch,
                           sw_error *err)
{
    const uint32_t length = job->profile->length;
    /* Planning for a chromosome takes longer than the few rows that a low floor can save. */
    if (length / ROWS_A_POINT >
        (uint32_t)sw_hit_list_floor(job->hits, typical, typical) + LOW_FLOOR)
        return SW_OK;
    SW_TRY(
        sw_buffer_reserve(scratch, (length + 1) * (sizeof(int32_t) + sizeof(sw_row_maximum)), err));
    int32_t *sums = (int32_t *)scratch->data;
    sw_row_maximum *maxima = (sw_row_maximum *)(sums + length + 1);
    sw_find_row_maxima(job->profile, maxima);
    sums[0] = 0;
    for (uint32_t i = 0; i < length; i++)
        sums[i + 1] = sums[i] + maxima[i].score;

    const int32_t lowest_floor = sw_hit_list_floor(job->hits, 1, UINT32_MAX);
    if (lowest_floor > sums[length]) {
        job->shortest = UINT32_MAX;
        return SW_OK;
    }
    if (sums[length] == 0)
        return SW_OK;
    const double mean = (double)sums[length] / length;
    const uint32_t shortest =
        shortest_to_reach(maxima, length, lowest_floor, (int32_t)SW_MAX(mean, 1));
    job->shortest = SW_MAX(job->shortest, shortest);
    const sw_statistics *statistics = sw_hit_list_rules(job->hits)->statistics;
    const window_query query = {sums, length,
                                sw_hit_list_floor(job->hits, typical, typical) - job->margin,
                                statistics ? statistics->gapped->lambda : NATS_PER_ROW / mean};
    choose_window(&query, step, job);
    return SW_OK;
}
