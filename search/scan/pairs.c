/* Shares given pairs among the threads, in slices of about equal work. */
#include "search/scan/pairs.h"

#include <stdlib.h>
#include <string.h>

#include "search/scan/scorer.h"

/* In cells. A slice is about a millisecond's work. */
enum { SLICE_WORK = 1 << 22, PAIR_WORK = 1 << 12 };

typedef struct {
    sw_given_pair *pairs;
    sw_scorer *scorers;
    SW_ARRAY(size_t) ends; /* of the slices */
} slices;

bool sw_pairs_all_go_to_cards(void)
{
    const char *setting = getenv("SW_GPU_PAIRS");
    return setting && strcmp(setting, "all") == 0;
}

static sw_status score_slice(void *context, size_t slice, unsigned worker, sw_error *err)
{
    const slices *self = context;
    sw_scorer *scorer = &self->scorers[worker];
    SW_TRY(sw_engine_advance(scorer->options, 0, err));
    for (size_t i = slice > 0 ? self->ends.items[slice - 1] : 0; i < self->ends.items[slice]; i++) {
        sw_given_pair *pair = &self->pairs[i];
        const sw_sequence subject = {pair->residues, pair->length};
        SW_TRY(pair->residues
                   ? sw_scorer_score(scorer, pair->profile, subject, &pair->score, err)
                   : sw_scorer_score_at(scorer, pair->profile, pair->position, &pair->score, err));
    }
    return SW_OK;
}

sw_status sw_score_pairs_on_host(const sw_engine_options *options, sw_given_pair *pairs,
                                 size_t count, sw_error *err)
{
    if (count == 0)
        return SW_OK;
    slices self = {.pairs = pairs, .scorers = sw_scorers_new(options)};
    sw_status status = self.scorers ? SW_OK : sw_out_of_memory(err);
    for (size_t end = 0; status == SW_OK && end < count;) {
        for (uint64_t work = 0; work < SLICE_WORK && end < count; end++)
            work += PAIR_WORK + (uint64_t)pairs[end].profile->length * pairs[end].length;
        status = sw_array_push(&self.ends, err, end);
    }
    if (status == SW_OK)
        status = sw_pool_for(options->pool, (unsigned)SW_MIN(options->threads, self.ends.count),
                             self.ends.count, score_slice, &self, err);
    sw_array_free(&self.ends);
    sw_scorers_free(self.scorers);
    return status;
}
