/* A giant is cut into pieces that overlap by the most that one alignment can cover. Some piece then
 * holds the best alignment whole, and the highest score of the pieces is that of the pair. */
#include "search/scan/cpu/long_subjects.h"

#include <stdlib.h>

enum { TASKS_PER_THREAD = 4, PAIRS_PER_ROUND = 4096 };

typedef struct {
    const sw_cpu_subject *giants;
    size_t giant_count;
    const sw_job *jobs;
    sw_cpu_worker *workers;
    size_t first_pair, pieces;
    int32_t *scores; /* `pieces` for each pair of this round */
} giant_round;

/* The subject residues that an alignment with a positive score can cover: one for each query
 * residue, and as many in gaps as its pairs can pay for. */
static uint64_t reach(const sw_profile *profile)
{
    if (profile->gap_extend == 0)
        return UINT32_MAX;
    const uint64_t most_gain = (uint64_t)profile->length * SW_MAX(profile->highest, 0);
    return profile->length + most_gain / profile->gap_extend;
}

static sw_status score_piece(void *context, size_t index, unsigned thread, sw_error *err)
{
    const giant_round *round = context;
    const size_t pair = round->first_pair + index / round->pieces, piece = index % round->pieces;
    const sw_job *job = &round->jobs[pair / round->giant_count];
    const sw_profile *profile = job->profile;
    const sw_sequence giant = round->giants[pair % round->giant_count].sequence;
    const uint64_t overlap = reach(profile);
    const uint64_t pieces = SW_MAX(SW_MIN(round->pieces, giant.length / overlap), 1);
    round->scores[index] = 0;
    if (piece >= pieces)
        return SW_OK;

    const uint64_t start = piece * giant.length / pieces;
    const uint64_t next = (piece + 1) * giant.length / pieces;
    const sw_sequence part = {giant.residues + start,
                              (uint32_t)(SW_MIN(next + overlap, giant.length) - start)};
    sw_cpu_worker *worker = &round->workers[thread];
    SW_TRY(sw_cpu_worker_score(worker, profile, part, &round->scores[index], err));
    worker->exact_cells += (double)profile->length * (double)(next - start);
    worker->untold_cells += (double)sw_job_window(job).length * (double)(next - start);
    return sw_cpu_worker_tell(worker, err);
}

static sw_status run_round(giant_round *round, size_t pairs, unsigned threads, sw_error *err)
{
    SW_TRY(sw_pool_for(round->workers->options->pool, threads, pairs * round->pieces, score_piece,
                       round, err));
    for (size_t i = 0; i < pairs; i++) {
        const size_t pair = round->first_pair + i;
        const sw_cpu_subject *giant = &round->giants[pair % round->giant_count];
        sw_scored hit = {giant->position, giant->sequence.length, 0};
        for (size_t piece = 0; piece < round->pieces; piece++)
            hit.score = SW_MAX(hit.score, round->scores[i * round->pieces + piece]);
        SW_TRY(sw_hit_list_add(round->jobs[pair / round->giant_count].hits, &hit, 1, err));
    }
    return SW_OK;
}

sw_status sw_cpu_scan_giants(const sw_cpu_chunk *chunk, const sw_job *jobs, size_t job_count,
                             sw_cpu_worker *workers, sw_error *err)
{
    giant_round round = {.giants = (const sw_cpu_subject *)chunk->giants.data,
                         .giant_count = chunk->giants.size / sizeof(sw_cpu_subject),
                         .jobs = jobs,
                         .workers = workers};
    const size_t pairs = round.giant_count * job_count;
    if (pairs == 0)
        return SW_OK;
    const unsigned threads = workers->options->threads;
    round.pieces = ((size_t)threads * TASKS_PER_THREAD + pairs - 1) / pairs;
    round.scores = calloc(SW_MIN(pairs, PAIRS_PER_ROUND) * round.pieces, sizeof *round.scores);
    if (!round.scores)
        return sw_out_of_memory(err);
    sw_status status = SW_OK;
    for (; status == SW_OK && round.first_pair < pairs; round.first_pair += PAIRS_PER_ROUND)
        status = run_round(&round, SW_MIN(pairs - round.first_pair, PAIRS_PER_ROUND), threads, err);
    free(round.scores);
    return status;
}
