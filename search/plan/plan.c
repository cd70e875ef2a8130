#include "search/plan/plan.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "format/base/hash.h"
#include "format/base/sized_options.h"
#include "search/plan/candidates.h"
#include "search/plan/options.h"

static const double DEFAULT_INCLUSION_EVALUE = 0.002;

/* ---- Options that depend on each other ---- */

static sw_status check_split(const sw_search_options *given, sw_error *err)
{
    SW_TRY(sw_options_range("shard", (double)given->shard, given->shards > 0, (double)given->shards,
                            err));
    SW_TRY(sw_options_range("query_shard", (double)given->query_shard, given->query_shards > 0,
                            (double)given->query_shards, err));
    return sw_options_range("round", (double)given->round, 0, (double)given->iterations, err);
}

static sw_status check_conflicts(const sw_search_options *given, sw_error *err)
{
    const bool sharded = given->shards > 0 || given->merge_count > 0;
    const bool split = sharded || given->round > 0, profiles = given->query_msa || given->in_pssm;
    const struct {
        bool found;
        const char *text;
    } conflicts[] = {
        {given->all_scores && given->no_self_hits,
         "`all_scores` lists every subject, the query too; leave `no_self_hits` out"},
        {given->all_scores && given->with_lca, "`all_scores` chooses no hits; leave `lca` out"},
        {given->query_shards > 0 && (split || profiles),
         "`query_shard` cannot go with `shard`, `merge`, `round`, `query_msa` or `in_pssm`; split "
         "the search in one way"},
        {(given->merge_count > 0) + given->interactive + (given->shards > 0) > 1,
         "give only one of `shard`, `merge` and `interactive`"},
        {given->query_msa && given->in_pssm, "give only one of `query_msa` and `in_pssm`"},
        {given->msa_query_row > 1 && !given->query_msa, "`msa_query_row` needs `query_msa`"},
        {profiles && given->mask_lower_case,
         "`mask_lower_case` takes sequences, not `query_msa` or `in_pssm`"},
        {profiles && given->interactive,
         "`interactive` takes sequences, not `query_msa` or `in_pssm`"},
        {sharded && given->iterations > 1 && given->round == 0,
         "each round needs the hits of all shards, so `shard` and `merge` take `iterations` one "
         "`round` at a time"},
        {(given->round > 1) != (given->round_file != NULL),
         "each `round` after the first, and no other, takes the output of the one before as its "
         "`round_file`"},
        {split && given->pssm_after_last_round,
         "`pssm_after_last_round` does not go with `round`, `shard` or `merge`; instead, add one "
         "to "
         "`iterations`, whose last round searches with that profile and saves it"},
        {given->positions &&
             (given->ids || given->exclude_ids || given->taxa || given->exclude_taxa),
         "`positions` cannot go with lists of ids or taxa"},
        {split && given->every_round, "`every_round` does not go with `round`, `shard` or `merge`"},
    };
    for (size_t i = 0; i < SW_COUNT(conflicts); i++)
        if (conflicts[i].found)
            return sw_fail(err, SW_EUSAGE, "%s", conflicts[i].text);
    return SW_OK;
}

/* ---- The rules that need no file ---- */

static sw_status choose_reading(sw_plan *self, sw_error *err)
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
        .keep_case = self->scoring.masking.lower_case,
        .observer = self->observer,
    };
    SW_TRY(sw_options_alphabet(given->alphabet, &self->reading.alphabet, err));
    return sw_mode_alphabet(&self->scoring.mode, &self->reading.alphabet, err);
}

static sw_output_rules output_rules(const sw_search_options *given, const sw_cutoffs *cutoffs)
{
    const bool traces =
        given->with_alignments || given->with_rows || cutoffs->filtered || cutoffs->max_hsps != 1;
    return (sw_output_rules){traces && !given->all_scores,
                             given->with_rows && !given->all_scores,
                             given->with_letters,
                             given->with_taxa,
                             .hits_at_once = given->with_lca ? 0 : given->hits_at_once,
                             .with_lca = given->with_lca};
}

static sw_round_rules round_rules(const sw_search_options *given)
{
    return (sw_round_rules){(uint32_t)given->iterations,
                            (uint32_t)given->round,
                            given->inclusion_evalue,
                            given->every_round,
                            given->pssm_after_last_round,
                            .is_shard = given->shards > 0,
                            .hands_on = given->round > 0 && given->round < given->iterations};
}

static sw_status begin(sw_plan *self, const sw_search_options *options, const sw_observer *observer,
                       sw_error *err)
{
    *self = (sw_plan){.observer = observer};
    sw_search_options *given = &self->options;
    sw_search_options_init(given);
    SW_TRY(sw_options_adopt(given, options, err));
    if (observer && given->observer) {
        self->own_observer = *given->observer;
        self->observer = &self->own_observer;
    }
    SW_TRY(sw_search_options_check(given, err));
    given->iterations = SW_MAX(given->iterations, 1);
    given->with_lca |= given->lca != NULL;
    SW_TRY(check_split(given, err));
    given->round = SW_MAX(given->round, 0);
    if (given->inclusion_evalue < 0)
        given->inclusion_evalue = DEFAULT_INCLUSION_EVALUE;
    SW_TRY(check_conflicts(given, err));
    if (given->only_candidates)
        SW_TRY(sw_candidates_loosen_options(given, err));
    SW_TRY(sw_cutoffs_choose(given, &self->cutoffs, err));
    SW_TRY(sw_mode_choose(given, &self->scoring.mode, err));
    SW_TRY(sw_mask_rules_choose(given, &self->scoring.mode, &self->scoring.masking, err));
    self->scoring.masks = sw_mask_rules_mask(&self->scoring.masking);
    self->scoring.min_query_length = given->min_query_length;
    self->scoring.min_orf = given->min_orf;
    self->output = output_rules(given, &self->cutoffs);
    self->rounds = round_rules(given);
    return choose_reading(self, err);
}

/* ---- Scoring ---- */

/* The first option that calls for profiles, or NULL if none does. */
static const char *profile_option(const sw_search_options *given)
{
    return given->iterations > 1          ? "iterations"
           : given->query_msa             ? "query_msa"
           : given->in_pssm               ? "in_pssm"
           : given->out_pssm              ? "out_pssm"
           : given->out_ascii_pssm        ? "out_ascii_pssm"
           : given->pssm_after_last_round ? "pssm_after_last_round"
           : given->with_profile          ? "with_profile"
                                          : NULL;
}

/* Refuse what needs statistics. A search that needs none gets a warning. */
static sw_status explain_no_statistics(const sw_plan *self, sw_error *err)
{
    const sw_search_options *given = &self->options;
    if (given->all_scores && !profile_option(given))
        return SW_OK;
    const char *cutoff = given->evalue >= 0 && !isinf(given->evalue) ? "evalue"
                         : given->min_bits > 0                       ? "min_bits"
                         : given->top >= 0                           ? "top"
                         : self->cutoffs.max_drop_given              ? "max_drop"
                                                                     : NULL;
    sw_buffer text = {0};
    sw_status status = sw_scoring_explain(&self->scoring.system, &text, err);
    const char *why = (const char *)text.data;
    if (status == SW_OK && profile_option(given))
        status = sw_fail(err, SW_EUSAGE, "`%s` needs statistics: %s", profile_option(given), why);
    if (status == SW_OK && given->with_lca)
        status = sw_fail(err, SW_EUSAGE, "`lca` needs bit scores: %s", why);
    if (status == SW_OK && cutoff)
        status = sw_fail(err, SW_EUSAGE, "`%s` cannot be applied: %s; use `min_score` instead",
                         cutoff, why);
    if (status == SW_OK)
        sw_tell(self->observer, SW_WARNING,
                "%s, so there is no E-value cut-off, and evalue and bitscore print NA", why);
    sw_buffer_free(&text);
    return status;
}

/* Wherever proteins get E-values, but for ungapped ones, which follow the composition anyway. The
 * scores of a PSSM were corrected when it was made. */
static bool corrects_by_default(const sw_plan *self)
{
    const sw_search_options *given = &self->options;
    if (given->iterations > 1 || given->pssm_after_last_round)
        return true;
    return self->scoring.system.gumbel && !self->scoring.mode.aligns_bases &&
           !self->scoring.mode.ungapped && !given->all_scores && !given->in_pssm;
}

static sw_status choose_system(sw_plan *self, sw_error *err)
{
    const sw_search_options *given = &self->options;
    const sw_mode *mode = &self->scoring.mode;
    if (given->matrix && !(self->matrix_name = strdup(given->matrix)))
        return sw_out_of_memory(err);
    sw_scoring_request wanted = {self->matrix_name,          (int32_t)given->match,
                                 (int32_t)given->mismatch,   (int32_t)given->gap_open,
                                 (int32_t)given->gap_extend, mode->ungapped};
    if (given->in_pssm && !sw_mode_has_dna(mode) && given->match == SW_NOT_GIVEN)
        SW_TRY(sw_profile_reader_open_pssms(given->in_pssm, &wanted, &self->pssms, err));
    return mode->aligns_bases
               ? sw_scoring_choose_nucleotide(&wanted, &self->scoring.system, err)
               : sw_scoring_choose(&wanted, self->observer, &self->scoring.system, err);
}

static sw_status choose_scoring(sw_plan *self, sw_error *err)
{
    sw_search_options *given = &self->options;
    sw_scoring_rules *scoring = &self->scoring;
    if (profile_option(given) && given->ungapped)
        return sw_fail(err, SW_EUSAGE,
                       "`%s` is for profiles, which have gaps; leave `ungapped` out",
                       profile_option(given));
    SW_TRY(choose_system(self, err));
    if (given->only_candidates)
        sw_candidates_loosen_scores(&scoring->system);
    if (given->comp_based_stats == SW_NOT_GIVEN)
        given->comp_based_stats = corrects_by_default(self);
    if ((scoring->corrects = given->comp_based_stats > 0))
        sw_corrector_init(&scoring->corrector, scoring->system.matrix.rows);
    if (profile_option(given) && sw_mode_has_dna(&scoring->mode))
        return sw_fail(err, SW_EUSAGE, "`%s` is for proteins against proteins; leave `mode` out",
                       profile_option(given));
    if (self->pssms)
        SW_TRY(sw_profile_reader_check_scoring(self->pssms, &scoring->system, err));
    if (!scoring->system.gumbel)
        return explain_no_statistics(self, err);
    if (!profile_option(given))
        return SW_OK;
    if (!(scoring->model = malloc(sizeof *scoring->model)))
        return sw_out_of_memory(err);
    sw_profile_model_init(scoring->model, &scoring->system);
    scoring->model->pseudocounts = (double)SW_MAX(given->pseudocounts, 0);
    return SW_OK;
}

/* ---- The plan ---- */

sw_status sw_plan_make(sw_plan *plan, const sw_search_options *options, const sw_observer *observer,
                       sw_error *err)
{
    SW_TRY(begin(plan, options, observer, err));
    return choose_scoring(plan, err);
}

static bool reads_only_once(const char *path)
{
    struct stat file;
    return path && (strcmp(path, "-") == 0 || (stat(path, &file) == 0 && !S_ISREG(file.st_mode)));
}

sw_status sw_search_check(const sw_search_options *options, sw_error *err)
{
    sw_plan plan;
    sw_status status = begin(&plan, options, NULL, err);
    if (status == SW_OK && !reads_only_once(plan.options.matrix) &&
        !reads_only_once(plan.options.in_pssm))
        status = choose_scoring(&plan, err);
    sw_plan_free(&plan);
    return status;
}

void sw_plan_measure(sw_plan *plan, uint64_t sequences, uint64_t residues, uint32_t most_segments)
{
    const sw_scoring *system = &plan->scoring.system;
    const sw_mode *mode = &plan->scoring.mode;
    const int64_t given = plan->options.dbsize;
    sw_statistics statistics = {0};
    if (system->gumbel) {
        statistics = sw_scoring_statistics(system, given > 0 ? (uint64_t)given : residues);
        sw_mode_adapt_statistics(mode, sequences, &statistics);
    }
    sw_cutoffs_set_statistics(&plan->cutoffs, system->gumbel ? &statistics : NULL);
    if (sw_mode_has_dna(mode))
        sw_cutoffs_adapt_to_dna(&plan->cutoffs, mode, system->nucleotide.scale, most_segments);
    if (plan->options.only_candidates)
        sw_candidates_loosen_cutoffs(&plan->cutoffs);
}

uint64_t sw_plan_fingerprint(const sw_plan *plan)
{
    /* An option that was left to its default counts as one that was given that value. */
    const sw_scoring *system = &plan->scoring.system;
    const sw_cutoffs *cutoffs = &plan->cutoffs;
    sw_search_options same = plan->options;
    same.ungapped = false;
    same.query_gencode = same.db_gencode = same.sum_stats = 0; /* the mode has them */
    same.match = same.mismatch = 0;                            /* and the matrix these */
    same.mask_lower_case = same.hard_mask = false;             /* and the mask rules these */
    same.gap_open = system->gap_open;
    same.gap_extend = system->gap_extend;
    same.dbsize = (int64_t)cutoffs->own_statistics.database_size;
    same.evalue = cutoffs->scan.statistics ? cutoffs->scan.max_evalue : -1;
    same.min_score = SW_MAX(same.min_score, 1);
    same.max_hits = (int64_t)cutoffs->hits_sought;
    same.keep_ties = cutoffs->scan.keep_ties;
    same.msa_query_row = SW_MAX(same.msa_query_row, 1);
    same.inclusion_evalue = same.iterations > 1 ? same.inclusion_evalue : 0;
    const uint64_t parts[] = {sw_search_options_fingerprint(&same),
                              sw_mode_fingerprint(&plan->scoring.mode)};
    return sw_mask_rules_fingerprint(SW_FOLD(SW_FOLD(0, parts), system->matrix),
                                     &plan->scoring.masking);
}

void sw_plan_free(sw_plan *plan)
{
    sw_profile_reader_close(plan->pssms);
    free(plan->scoring.model);
    free(plan->matrix_name);
}
