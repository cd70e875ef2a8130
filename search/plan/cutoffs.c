#include "search/plan/cutoffs.h"

#include <math.h>
#include <strings.h>

#include "kernels/profile.h"
#include "search/plan/options.h"

enum { DEFAULT_EVALUE = 10, DEFAULT_MAX_HITS = 500 };
enum { LCA_PERCENT = 10 };                                /* of the best bit score */
enum { BLASTN_MAX_DROP = 100, TRANSLATED_MAX_DROP = 25 }; /* in bits */

/* After a floor, hits are scored in all frames of a DNA query. That pays for a few short ones. */
enum { MOST_HITS_IN_ALL_FRAMES = 25, MOST_SEGMENTS_IN_ALL_FRAMES = 32 };

int32_t sw_top_floor(const sw_top_rule *rule, int32_t best)
{
    const double floor = ceil(rule->share * best + rule->offset);
    return (int32_t)SW_MIN(SW_MAX(floor, 0), best);
}

/* Whether the hits depend on the alignments. Only with statistics can they be split. */
static void choose_filtering(sw_cutoffs *self, bool can_split)
{
    const sw_search_options *options = self->options;
    self->in_parts = !self->all_scores && ((can_split && options->max_drop > 0) || self->masks ||
                                           options->word_size > 0);
    self->filtered = self->in_parts || (!self->all_scores && sw_search_options_filter(options));
    self->max_hsps = self->in_parts ? 0 : (uint64_t)options->max_hsps;
}

sw_status sw_cutoffs_choose(sw_search_options *options, sw_cutoffs *out, sw_error *err)
{
    enum { BY_SCORE, BY_EVALUE, AS_BLAST };
    int order;
    SW_TRY(sw_options_choose("order", options->order, "score|evalue|blast", &order, err));
    sw_mode mode;
    SW_TRY(sw_mode_choose(options, &mode, err));
    const bool has_masker =
        options->mask ? strcasecmp(options->mask, "none") != 0 : mode.aligns_bases;
    if (options->word_size > 0 && !mode.aligns_bases)
        return sw_fail(err, SW_EUSAGE, "`word_size` is for `mode` blastn, but the mode is %s",
                       mode.name);
    const bool all = options->all_scores, dna = sw_mode_has_dna(&mode);
    const bool max_drop_given = options->max_drop > 0;
    if (options->max_drop == SW_NOT_GIVEN)
        options->max_drop = mode.aligns_bases ? BLASTN_MAX_DROP : dna ? TRANSLATED_MAX_DROP : 0;
    if (options->max_hsps == SW_NOT_GIVEN)
        options->max_hsps = dna ? 0 : 1;
    if (options->top >= 0 || all || (dna && options->max_hits == SW_NOT_GIVEN))
        options->max_hits = 0;
    const bool by_default = options->max_hits == SW_NOT_GIVEN;
    if (by_default)
        options->max_hits = DEFAULT_MAX_HITS;
    *out = (sw_cutoffs){.options = options,
                        .max_hits = (uint64_t)options->max_hits,
                        .hits_sought = (uint64_t)options->max_hits + by_default,
                        .keep_ties = options->keep_ties,
                        .all_scores = all,
                        .max_drop_given = max_drop_given,
                        .masks = has_masker || options->mask_lower_case,
                        .parts.masks_cost = has_masker && mode.aligns_bases && !options->hard_mask,
                        .by_evalue = !all && order != BY_SCORE,
                        .later_first = !all && order == AS_BLAST};
    out->past_limit = options->with_lca && !options->lca_of_listed && out->max_hits > 0;
    choose_filtering(out, true);
    return SW_OK;
}

static int32_t within_scores(double score)
{
    return (int32_t)SW_MIN(score, SW_MAX_SCORE + 1);
}

/* Bits rise evenly with the score, so each rule about them is one about scores. */
static void add_bit_rules(sw_cutoffs *self)
{
    const double rounding = 1e-6; /* of a score, so that an exact tie passes */
    const sw_search_options *given = self->options;
    const double at_zero = sw_bit_score(self->statistics, 0);
    const double step = (sw_bit_score(self->statistics, SW_MAX_SCORE) - at_zero) / SW_MAX_SCORE;
    const double least = ceil((given->min_bits - at_zero) / step - rounding);
    self->scan.min_score = within_scores(SW_MAX(least, self->scan.min_score));
    if (given->max_drop > 0)
        self->parts.max_drop = within_scores(given->max_drop / step + rounding);
    if (given->top >= 0)
        self->top =
            (sw_top_rule){1 - given->top / 100, -given->top / 100 * at_zero / step - rounding};
    if (!self->filtered)
        self->scan.top = self->top;
    const double lca = LCA_PERCENT / 100.0;
    self->lca = (sw_top_rule){1 - lca, -lca * at_zero / step - rounding};
    /* The best hit is among those of the LCA. Of a longer list, only the E-value is known. */
    if (self->past_limit && !self->filtered && self->hits_sought == 1 && self->max_hsps == 1)
        self->scan.top = self->lca;
}

void sw_cutoffs_set_statistics(sw_cutoffs *cutoffs, const sw_statistics *statistics)
{
    const sw_search_options *given = cutoffs->options;
    if (statistics)
        cutoffs->own_statistics = *statistics;
    cutoffs->statistics = statistics ? &cutoffs->own_statistics : NULL;
    cutoffs->scan = (sw_hit_rules){.input_order = true};
    if (cutoffs->all_scores)
        return;
    choose_filtering(cutoffs, statistics != NULL);
    if (cutoffs->filtered) /* a hit that is found late may cull those found early */
        cutoffs->proof_size = given->top >= 0            ? 1
                              : given->culling_limit > 0 ? 0
                                                         : cutoffs->hits_sought;
    cutoffs->parts.max_drop = INT32_MAX;
    cutoffs->parts.word_size = (uint64_t)SW_MAX(given->word_size, 0);
    cutoffs->selects = cutoffs->filtered || cutoffs->max_hsps != 1 || given->top >= 0 ||
                       cutoffs->by_evalue || given->with_lca;
    cutoffs->scan = (sw_hit_rules){
        .min_score = within_scores((double)SW_MAX(given->min_score, 1)), /* 0 is no alignment */
        .statistics = isinf(given->evalue) ? NULL : cutoffs->statistics,
        .max_evalue = given->evalue < 0 ? DEFAULT_EVALUE : given->evalue,
        .max_hits = cutoffs->filtered || cutoffs->past_limit ? 0 : cutoffs->hits_sought,
        .keep_ties = cutoffs->keep_ties || cutoffs->later_first,
    };
    if (statistics)
        add_bit_rules(cutoffs);
}

void sw_cutoffs_adapt_to_dna(sw_cutoffs *cutoffs, const sw_mode *mode, int32_t scale,
                             uint32_t most_segments)
{
    sw_hit_rules *scan = &cutoffs->scan;
    const double least = (double)SW_MAX(cutoffs->options->min_score, 1) * scale;
    if (scale > 1 && !cutoffs->all_scores)
        scan->min_score = within_scores(SW_MAX(scan->min_score + scan->min_score % scale, least));
    /* So many segments hold the best of the wanted subjects. Translated ones may yet fail their
     * E-value, so no number of them is enough. */
    if (mode->subject_code || cutoffs->max_hsps != 1 ||
        (mode->dna_subjects && scan->max_hits > UINT32_MAX))
        scan->max_hits = 0;
    else if (mode->dna_subjects)
        scan->max_hits *= most_segments;
    if (mode->subject_code || cutoffs->options->word_size > 0 ||
        (mode->dna_subjects && most_segments > MOST_SEGMENTS_IN_ALL_FRAMES) ||
        (sw_cutoffs_need_weak_alignments(cutoffs) && cutoffs->proof_size > MOST_HITS_IN_ALL_FRAMES))
        cutoffs->proof_size = 0;
    if (!mode->subject_code)
        return;
    cutoffs->segment_statistics = cutoffs->own_statistics;
    cutoffs->segment_statistics.in_segments = true;
    scan->statistics = scan->statistics ? &cutoffs->segment_statistics : NULL;
    scan->top = (sw_top_rule){0};
}

bool sw_cutoffs_pass(const sw_cutoffs *cutoffs, int32_t score, uint32_t query_length,
                     uint32_t subject_length)
{
    const sw_hit_rules *rules = &cutoffs->scan;
    return score >= rules->min_score &&
           (!rules->statistics || sw_evalue_passes(cutoffs->statistics, score, query_length,
                                                   subject_length, rules->max_evalue));
}

int32_t sw_cutoffs_least_score(const sw_cutoffs *cutoffs, uint32_t query_length,
                               uint32_t subject_length, int32_t passing, int32_t guess)
{
    const sw_hit_rules *rules = &cutoffs->scan;
    if (!rules->statistics)
        return rules->min_score;
    return sw_lowest_passing_score(cutoffs->statistics,
                                   (sw_score_bracket){rules->min_score - 1, passing, guess},
                                   query_length, subject_length, subject_length, rules->max_evalue);
}
