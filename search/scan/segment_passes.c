#include "search/scan/segment_passes.h"

#include <stdlib.h>

#include "search/subjects/locator.h"
#include "search/subjects/segmenter.h"

/* What another round costs: the subjects are read again, which takes as long as scanning so many
 * rows, and a card is set up again, which takes as long as scanning so many cells. */
static const double CPU_READING_ROWS = 500, GPU_READING_ROWS = 5000, GPU_START_CELLS = 1e12;

typedef struct {
    sw_job job;
    uint64_t span;
} spanned;

static int widest_first(const void *left, const void *right)
{
    const spanned *a = left, *b = right;
    return (a->span < b->span) - (a->span > b->span);
}

static double overlap_share(uint64_t span, uint64_t residues, bool on_gpu)
{
    const sw_segmenter cutting = sw_segmenter_for(span, residues, on_gpu);
    return (double)cutting.overlap / cutting.step;
}

/* How many of these jobs to take, so that a narrower overlap saves the rest most, if that is more
 * than another round costs. */
static size_t first_round(const spanned *jobs, size_t count, uint64_t residues, bool on_gpu)
{
    const double cost =
        on_gpu ? GPU_READING_ROWS + GPU_START_CELLS / (double)(residues + 1) : CPU_READING_ROWS;
    const double share = overlap_share(jobs->span, residues, on_gpu);
    double rows = 0, most_saved = cost;
    size_t taken = count;
    for (size_t i = count - 1; i > 0; i--) {
        rows += jobs[i].job.profile->length;
        const double saved = rows * (share - overlap_share(jobs[i].span, residues, on_gpu));
        if (saved > most_saved) {
            most_saved = saved;
            taken = i;
        }
    }
    return taken;
}

sw_status sw_plan_segment_passes(sw_job *jobs, size_t count, int32_t least, uint64_t residues,
                                 bool on_gpu, sw_buffer *rounds, sw_error *err)
{
    spanned *sorted = calloc(count + 1, sizeof *sorted);
    if (!sorted)
        return sw_out_of_memory(err);
    for (size_t i = 0; i < count; i++)
        sorted[i] = (spanned){jobs[i], sw_span(jobs[i].profile, least)};
    qsort(sorted, count, sizeof *sorted, widest_first);
    for (size_t i = 0; i < count; i++)
        jobs[i] = sorted[i].job;
    sw_status status = SW_OK;
    for (sw_segment_pass round = {0}; status == SW_OK && round.first < count;
         round.first += round.count) {
        round.span = sorted[round.first].span;
        round.count = first_round(sorted + round.first, count - round.first, residues, on_gpu);
        status = sw_buffer_append(rounds, &round, sizeof round, err);
    }
    free(sorted);
    return status;
}
