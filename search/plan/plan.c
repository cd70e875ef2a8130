#include "search/plan/plan.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "search/align/filters.h"
#include "search/plan/options.h"
#include "search/plan/profiles.h"
#include "search/subjects/segmenter.h"

enum { DEFAULT_EVALUE = 10, DEFAULT_MAX_HITS = 500, MOST_SHARDS = 1000000 };

static sw_status check_numbers(const sw_search_options *given, sw_error *err)
{
    const struct {
        const char *name;
        double value, least, most;
    } numbers[] = {
        {"match", (double)given->match, 1, SW_MAX_SUBSTITUTION},
        {"mismatch", (double)given->mismatch, -SW_MAX_SUBSTITUTION, SW_MAX_SUBSTITUTION},
        {"gap_open", (double)given->gap_open, 0, SW_MAX_GAP_COST},
        {"gap_extend", (double)given->gap_extend, 0, SW_MAX_GAP_COST},
        {"comp_based_stats", (double)given->comp_based_stats, 0, 1},
        {"dbsize", (double)given->dbsize, 0, INFINITY},
        {"evalue", given->evalue, 0, INFINITY},
        {"min_score", (double)given->min_score, 0, INFINITY},
        {"max_hits", (double)given->max_hits, 0, INFINITY},
        {"min_identity", given->min_identity, 0, 100},
        {"min_query_cover", given->min_query_cover, 0, 100},
        {"min_subject_cover", given->min_subject_cover, 0, 100},
        {"min_either_cover", given->min_either_cover, 0, 100},
        {"min_length_ratio", given->min_length_ratio, 0, 1},
        {"max_overlap", given->max_overlap, 0, 100},
        {"min_bits", given->min_bits, 0, INFINITY},
        {"top", given->top, 0, 100},
        {"max_hsps", (double)given->max_hsps, 0, INFINITY},
        {"culling_limit", (double)given->culling_limit, 0, INFINITY},
        {"shards", (double)given->shards, 0, MOST_SHARDS},
        {"shard", (double)given->shard, given->shards > 0, (double)given->shards},
        {"query_shards", (double)given->query_shards, 0, MOST_SHARDS},
        {"query_shard", (double)given->query_shard, given->query_shards > 0,
         (double)given->query_shards},
    };
    for (size_t i = 0; i < SW_COUNT(numbers); i++) {
        const double value = numbers[i].value;
        SW_TRY(sw_options_range(numbers[i].name, value, numbers[i].least, numbers[i].most, err));
        if (numbers[i].most == 100 && value > 0 && value < 1 && !given->small_percentages)
            return sw_fail(err, SW_EUSAGE,
                           "`%s` %.15g is ambiguous, since it takes a percentage; give %.15g, or "
                           "set `small_percentages` for %.15g%%",
                           numbers[i].name, value, 100 * value, value);
    }
    if (given->all_scores && given->no_self_hits)
        return sw_fail(err, SW_EUSAGE,
                       "`all_scores` lists every subject, the query too; leave `no_self_hits` out");
    if (given->query_shards > 0 && (given->merge_count > 0 || given->shards > 0 ||
                                    given->round > 0 || given->query_msa || given->in_pssm))
        return sw_fail(err, SW_EUSAGE,
                       "`query_shard` cannot go with `shard`, `merge`, `round`, `query_msa` or "
                       "`in_pssm`; split the search in one way");
    if ((given->merge_count > 0) + given->interactive + (given->shards > 0) > 1)
        return sw_fail(err, SW_EUSAGE, "give only one of `shard`, `merge` and `interactive`");
    return SW_OK;
}

static sw_status choose_reading(sw_settings *self, sw_error *err)
{
    const sw_search_options *given = &self->options;
    self->reading = (sw_fasta_options){
        .on_fault = given->skip_invalid ? SW_FASTA_SKIP : SW_FASTA_STOP,
        .queries = true,
        .interactive = given->interactive,
        .lenient = given->lenient,
        .keep_final_stop = given->keep_final_stop,
        .dot_as_stop = given->dot_as_stop,
        .dash_as_unknown = given->dash_as_unknown,
        .observer = self->observer,
    };
    SW_TRY(sw_options_alphabet(given->alphabet, &self->reading.alphabet, err));
    return sw_mode_alphabet(&self->mode, &self->reading.alphabet, err);
}

static bool has_evalue_cutoff(const sw_search_options *given)
{
    return !given->all_scores && !isinf(given->evalue);
}

static sw_status explain_no_statistics(const sw_settings *self, sw_error *err)
{
    const sw_search_options *given = &self->options;
    const char *needing = given->evalue >= 0 && has_evalue_cutoff(given) ? "evalue"
                          : given->min_bits > 0                          ? "min_bits"
                          : given->top >= 0                              ? "top"
                                                                         : NULL;
    sw_buffer why = {0};
    sw_status status = sw_scoring_explain(&self->scoring, &why, err);
    if (status == SW_OK && needing)
        status = sw_fail(err, SW_EUSAGE, "`%s` cannot be applied: %s; use `min_score` instead",
                         needing, (const char *)why.data);
    if (status == SW_OK)
        sw_tell(self->observer, SW_WARNING,
                "%s, so there is no E-value cut-off, and evalue and bitscore print NA",
                (const char *)why.data);
    sw_buffer_free(&why);
    return status;
}

/* Wherever proteins get E-values. The scores of a PSSM were corrected when it was made. */
static bool corrects_by_default(const sw_settings *self)
{
    const sw_search_options *given = &self->options;
    if (given->iterations > 1 || given->pssm_after_last_round)
        return true;
    return self->scoring.gumbel && !sw_mode_is_blastn(&self->mode) && !given->all_scores &&
           !given->in_pssm;
}

static sw_status choose_scoring(sw_settings *self, sw_error *err)
{
    sw_search_options *given = &self->options;
    if (given->matrix && !(self->matrix_name = strdup(given->matrix)))
        return sw_out_of_memory(err);
    sw_scoring_request wanted = {
        .matrix = self->matrix_name,
        .match = (int32_t)given->match,
        .mismatch = (int32_t)given->mismatch,
        .gap_open = (int32_t)given->gap_open,
        .gap_extend = (int32_t)given->gap_extend,
    };
    SW_TRY(sw_profile_adopt_scoring(self, &wanted, err));
    SW_TRY(sw_mode_is_blastn(&self->mode)
               ? sw_scoring_choose_nucleotide(&wanted, &self->scoring, err)
               : sw_scoring_choose(&wanted, self->observer, &self->scoring, err));
    if (given->comp_based_stats == SW_NOT_GIVEN)
        given->comp_based_stats = corrects_by_default(self);
    if (given->comp_based_stats > 0)
        sw_corrector_init(&self->corrector, self->scoring.matrix.rows);
    SW_TRY(sw_profile_choose_model(self, err));
    self->statistics = self->scoring.gumbel ? &self->statistics_storage : NULL;
    return self->statistics || given->all_scores ? SW_OK : explain_no_statistics(self, err);
}

static void choose_rules(sw_settings *self)
{
    sw_search_options *given = &self->options;
    if (given->all_scores) {
        given->with_alignments = given->with_rows = false;
        self->rules = (sw_hit_rules){.input_order = true};
        return;
    }
    const bool filtered = sw_filters_need_alignments(given);
    given->with_alignments |= given->with_rows || filtered || given->max_hsps != 1;
    self->sifts = filtered || given->max_hsps != 1 || given->top >= 0 || self->by_evalue;
    self->rules = (sw_hit_rules){
        /* A score of 0 is no alignment at all. */
        .min_score = (int32_t)SW_MIN(SW_MAX(given->min_score, 1), SW_MAX_SCORE + 1),
        .statistics = has_evalue_cutoff(given) ? self->statistics : NULL,
        .max_evalue = given->evalue < 0 ? DEFAULT_EVALUE : given->evalue,
        .max_hits = filtered ? 0 : self->hits_sought,
        .keep_ties = given->keep_ties || self->later_first,
    };
}

/* One hit past the default limit shows that the limit cut the list. */
static void choose_limit(sw_settings *self)
{
    sw_search_options *given = &self->options;
    if (given->top >= 0 || given->all_scores)
        given->max_hits = 0;
    const bool by_default = given->max_hits == SW_NOT_GIVEN;
    if (by_default)
        given->max_hits = DEFAULT_MAX_HITS;
    self->hits_sought = (uint64_t)given->max_hits + by_default;
}

/* All that needs no file. */
static sw_status begin(sw_settings *self, const sw_search_options *options,
                       const sw_observer *observer, sw_error *err)
{
    *self = (sw_settings){.observer = observer};
    sw_search_options_init(&self->options);
    SW_TRY(sw_options_adopt(&self->options, options, err));
    if (observer && self->options.observer) {
        self->own_observer = *self->options.observer;
        self->observer = &self->own_observer;
    }
    SW_TRY(check_numbers(&self->options, err));
    SW_TRY(sw_profile_check(&self->options, err));
    choose_limit(self);
    int order;
    SW_TRY(sw_options_choose("order", self->options.order, "score|evalue|blast", &order, err));
    self->by_evalue = order >= 1 && !self->options.all_scores;
    self->later_first = order == 2 && self->by_evalue;
    SW_TRY(sw_mode_choose(&self->options, &self->mode, err));
    return choose_reading(self, err);
}

sw_status sw_settings_make(sw_settings *settings, const sw_search_options *options,
                           const sw_observer *observer, sw_error *err)
{
    SW_TRY(begin(settings, options, observer, err));
    SW_TRY(choose_scoring(settings, err));
    choose_rules(settings);
    return SW_OK;
}

static bool reads_only_once(const char *path)
{
    struct stat file;
    return path && (strcmp(path, "-") == 0 || (stat(path, &file) == 0 && !S_ISREG(file.st_mode)));
}

sw_status sw_search_check(const sw_search_options *options, sw_error *err)
{
    sw_settings settings;
    sw_status status = begin(&settings, options, NULL, err);
    if (status == SW_OK && !reads_only_once(settings.options.matrix) &&
        !reads_only_once(settings.options.in_pssm))
        status = choose_scoring(&settings, err);
    sw_settings_free(&settings);
    return status;
}

/* Bits rise evenly with the score, so each rule about them is one about scores. */
static void choose_bit_rules(sw_settings *self)
{
    const double rounding = 1e-6; /* of a score, so that an exact tie passes */
    const sw_search_options *given = &self->options;
    const double at_zero = sw_bit_score(self->statistics, 0);
    const double step = (sw_bit_score(self->statistics, SW_MAX_SCORE) - at_zero) / SW_MAX_SCORE;
    const double least = ceil((given->min_bits - at_zero) / step - rounding);
    self->rules.min_score = (int32_t)SW_MIN(SW_MAX(least, self->rules.min_score), SW_MAX_SCORE + 1);
    if (given->top >= 0)
        self->top =
            (sw_top_rule){1 - given->top / 100, -given->top / 100 * at_zero / step - rounding};
    if (!sw_filters_need_alignments(given))
        self->rules.top = self->top;
}

/* The lists of a DNA search hold pairs, of which a subject may have many, and its scores may be
 * scaled. */
static void adapt_rules(sw_settings *self, uint32_t longest)
{
    sw_hit_rules *rules = &self->rules;
    const int32_t scale = SW_MAX(self->scoring.nucleotide.scale, 1);
    const int64_t least = SW_MAX(SW_MIN(self->options.min_score, SW_MAX_SCORE), 1) * scale;
    if (scale > 1 && !rules->input_order)
        rules->min_score = (int32_t)SW_MIN(
            SW_MAX(rules->min_score + rules->min_score % scale, least), SW_MAX_SCORE + 1);
    /* So many pieces hold the best of the wanted subjects. Translated ones may yet fail their
     * E-value, so no number of them is enough. */
    if (sw_mode_subject_code(&self->mode) || self->options.max_hsps != 1 ||
        (self->mode.dna_subjects && rules->max_hits > UINT32_MAX))
        rules->max_hits = 0;
    else if (self->mode.dna_subjects)
        rules->max_hits *= sw_most_segments(longest);
    if (!sw_mode_subject_code(&self->mode))
        return;
    self->scan_statistics = self->statistics_storage;
    self->scan_statistics.in_segments = true;
    rules->statistics = rules->statistics ? &self->scan_statistics : NULL;
    rules->top = (sw_top_rule){0};
}

void sw_settings_measure(sw_settings *settings, uint64_t sequences, uint64_t residues,
                         uint32_t longest)
{
    const int64_t given = settings->options.dbsize;
    if (settings->statistics) {
        settings->statistics_storage =
            sw_scoring_statistics(&settings->scoring, given > 0 ? (uint64_t)given : residues);
        sw_mode_measure(&settings->mode, sequences, &settings->statistics_storage);
    }
    if (settings->statistics && !settings->options.all_scores)
        choose_bit_rules(settings);
    if (sw_mode_has_dna(&settings->mode))
        adapt_rules(settings, longest);
}

void sw_settings_adapt(sw_settings *own, const sw_settings *shared, const sw_gumbel *gumbel)
{
    *own = *shared;
    own->statistics = &own->statistics_storage;
    if (gumbel)
        own->statistics_storage.gapped = gumbel;
    choose_rules(own);
    if (!own->options.all_scores)
        choose_bit_rules(own);
}

void sw_settings_free(sw_settings *settings)
{
    sw_profile_free_choices(settings);
    free(settings->matrix_name);
    settings->matrix_name = NULL;
}
