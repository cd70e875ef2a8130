#include "kernels/aligner.h"

#include <stdlib.h>
#include <string.h>

#include "kernels/reference.h"
#include "kernels/traceback.h"

/* Kept columns should stay in the cache, but a long query needs a fair number of them, or its
 * columns are computed many times over. A single pass is worth some cache misses. */
enum {
    ONE_PASS_BYTES = 4 << 20,
    CACHED_BYTES = 512 << 10,
    FAIR_COLUMNS = 64,
    MOST_BYTES = 8 << 20
};

struct sw_aligner {
    const sw_isa *isa;
    const sw_profile *profile;
    sw_stripes narrow, wide; /* each built on first use, and without a profile until then */
    sw_scratch state;
    sw_traceback traceback;
};

sw_status sw_aligner_new(const sw_isa *isa, sw_aligner **out, sw_error *err)
{
    *out = calloc(1, sizeof **out);
    if (!*out)
        return sw_out_of_memory(err);
    (*out)->isa = isa;
    return SW_OK;
}

void sw_aligner_free(sw_aligner *aligner)
{
    if (!aligner)
        return;
    sw_scratch_free(&aligner->narrow.scores);
    sw_scratch_free(&aligner->wide.scores);
    sw_scratch_free(&aligner->state);
    sw_scratch_free(&aligner->traceback.columns);
    sw_scratch_free(&aligner->traceback.steps);
    free(aligner);
}

void sw_aligner_set_query(sw_aligner *aligner, const sw_profile *profile)
{
    aligner->profile = profile;
    aligner->narrow.profile = aligner->wide.profile = NULL;
}

/* Get stripes whose lanes hold `score`, and put their first state in aligner->state. */
static sw_status prepare(sw_aligner *aligner, int32_t score, const sw_stripes **out, sw_error *err)
{
    const bool narrow = aligner->isa->scan_lanes && score <= sw_lane_limit(2, aligner->profile);
    sw_stripes *stripes = narrow ? &aligner->narrow : &aligner->wide;
    if (!stripes->profile)
        SW_TRY(sw_stripes_build(stripes, aligner->isa, aligner->profile, narrow ? 2 : 4, err));
    SW_TRY(sw_scratch_reserve(&aligner->state, stripes->state_size, err));
    memset(aligner->state.data, 0, stripes->state_size);
    *out = stripes;
    return SW_OK;
}

sw_status sw_aligner_score(sw_aligner *aligner, const uint8_t *subject, uint32_t length,
                           int32_t *score, sw_error *err)
{
    if (!aligner->isa->scan_lanes)
        return sw_reference_score(aligner->profile, subject, length, score, err);
    int32_t limit;
    *score = 0;
    do {
        const sw_stripes *stripes;
        SW_TRY(prepare(aligner, *score, &stripes, err));
        limit = stripes->width == 2 ? sw_lane_limit(2, aligner->profile) : INT32_MAX - 1;
        *score =
            sw_stripes_sweep(stripes, aligner->state.data, subject, length, limit + 1, NULL).best;
    } while (*score > limit);
    return SW_OK;
}

sw_status sw_aligner_trace(sw_aligner *aligner, const uint8_t *subject, uint32_t length,
                           int32_t score, sw_path *out, sw_error *err)
{
    const sw_stripes *stripes;
    SW_TRY(prepare(aligner, score, &stripes, err));
    const size_t column = stripes->column_size;
    aligner->traceback.column_limit =
        (length + 1) * column <= ONE_PASS_BYTES
            ? ONE_PASS_BYTES
            : SW_MIN(SW_MAX(FAIR_COLUMNS * column, CACHED_BYTES), MOST_BYTES);
    aligner->traceback.state_limit = MOST_BYTES;
    return sw_trace(&aligner->traceback, stripes, aligner->state.data, subject, length, score, out,
                    err);
}
