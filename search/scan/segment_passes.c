/* Weighs what a narrower overlap saves against the cost of another pass. */
#include "search/scan/segment_passes.h"

#include <stdlib.h>

#include "search/scan/costs.h"
#include "search/subjects/segments.h"

typedef struct {
    sw_job job;
    uint64_t span;
} spanned;

static int widest_first(const void *left, const void *right)
{
    const spanned *a = left, *b = right;
    return SW_COMPARE(b->span, a->span);
}

static double overlap_share(uint64_t span, uint64_t residues, uint32_t gpu_length)
{
    const sw_segmenter segmenter = sw_segmenter_for(span, residues, gpu_length);
    return (double)segmenter.overlap / segmenter.step;
}

/* How many of these jobs to take, so that a narrower overlap saves the rest most, if that is more
 * than another pass costs. */
static size_t first_pass(const spanned *jobs, size_t count, uint64_t residues, uint32_t gpu_length)
{
    const double cost =
        gpu_length ? SW_COST_GPU_RESEGMENT_ROWS + SW_COST_GPU_REOPEN_CELLS / (double)(residues + 1)
                   : SW_COST_CPU_RESEGMENT_ROWS;
    const double share = overlap_share(jobs->span, residues, gpu_length);
    /* A GPU also idles at the end of a pass, while some blocks finish the longest job. */
    const double step = sw_segmenter_for(jobs->span, residues, gpu_length).step;
    const double idle = gpu_length ? SW_COST_GPU_IDLE_STREAMS * step / (double)(residues + 1) *
                                         jobs->job.profile->length
                                   : 0;
    double rows = 0, most_saved = cost + idle;
    size_t taken = count;
    for (size_t i = count - 1; i > 0; i--) {
        rows += jobs[i].job.profile->length;
        const double saved = rows * (share - overlap_share(jobs[i].span, residues, gpu_length));
        if (saved > most_saved) {
            most_saved = saved;
            taken = i;
        }
    }
    return taken;
}

sw_status sw_plan_segment_passes(sw_job *jobs, size_t count, int32_t least, uint64_t residues,
                                 uint32_t gpu_length, sw_buffer *passes, sw_error *err)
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
    for (sw_segment_pass pass = {0}; status == SW_OK && pass.first < count;
         pass.first += pass.count) {
        pass.span = sorted[pass.first].span;
        pass.count = first_pass(sorted + pass.first, count - pass.first, residues, gpu_length);
        status = sw_buffer_append(passes, &pass, sizeof pass, err);
    }
    free(sorted);
    return status;
}
