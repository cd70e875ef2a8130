#include "search/plan/profiles.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "search/plan/options.h"

enum { MOST_ITERATIONS = 1000 };

static const double DEFAULT_INCLUSION_EVALUE = 0.002;

const char *sw_profile_option(const sw_search_options *options)
{
    return options->iterations > 1          ? "iterations"
           : options->query_msa             ? "query_msa"
           : options->in_pssm               ? "in_pssm"
           : options->out_pssm              ? "out_pssm"
           : options->out_ascii_pssm        ? "out_ascii_pssm"
           : options->pssm_after_last_round ? "pssm_after_last_round"
           : options->with_profile          ? "with_profile"
                                            : NULL;
}

static const char *find_conflict(const sw_search_options *options)
{
    const bool split = options->shards > 0 || options->merge_count > 0;
    if (options->query_msa && options->in_pssm)
        return "give only one of `query_msa` and `in_pssm`";
    if (options->msa_query_row > 1 && !options->query_msa)
        return "`msa_query_row` needs `query_msa`";
    if ((options->query_msa || options->in_pssm) && options->interactive)
        return "`interactive` takes sequences, not `query_msa` or `in_pssm`";
    if (split && options->iterations > 1 && options->round == 0)
        return "each round needs the hits of all shards, so `shard` and `merge` take `iterations` "
               "one `round` at a time";
    if ((options->round > 1) != (options->round_file != NULL))
        return "each `round` after the first, and no other, takes the output of the one before as "
               "its `round_file`";
    if ((split || options->round > 0) && options->pssm_after_last_round)
        return "`pssm_after_last_round` does not go with `round`, `shard` or `merge`; instead, add "
               "one to `iterations`, whose last round searches with that profile and saves it";
    if ((split || options->round > 0) && options->every_round)
        return "`every_round` does not go with `round`, `shard` or `merge`";
    return NULL;
}

sw_status sw_profile_check(sw_search_options *options, sw_error *err)
{
    SW_TRY(sw_options_range("iterations", (double)options->iterations, 1, MOST_ITERATIONS, err));
    SW_TRY(sw_options_range("inclusion_evalue", options->inclusion_evalue, 0, INFINITY, err));
    SW_TRY(sw_options_range("msa_query_row", (double)options->msa_query_row, 0, INFINITY, err));
    SW_TRY(sw_options_range("pseudocounts", (double)options->pseudocounts, 0, INFINITY, err));
    options->iterations = SW_MAX(options->iterations, 1);
    SW_TRY(sw_options_range("round", (double)options->round, 0, (double)options->iterations, err));
    options->round = SW_MAX(options->round, 0);
    if (options->inclusion_evalue < 0)
        options->inclusion_evalue = DEFAULT_INCLUSION_EVALUE;
    const char *conflict = find_conflict(options);
    return conflict ? sw_fail(err, SW_EUSAGE, "%s", conflict) : SW_OK;
}

/* Fill in what the options leave open. A file's word is never taken for a path. */
static sw_status adopt(const sw_profile_start *pssm, sw_scoring_request *wanted, sw_error *err)
{
    const char *name = (const char *)pssm->matrix.data;
    const sw_builtin_matrix *builtin = NULL;
    for (size_t i = 0; pssm->matrix.size > 0 && i < SW_BUILTIN_MATRIX_COUNT; i++)
        if (strcasecmp(name, sw_builtin_matrices[i].name) == 0)
            builtin = &sw_builtin_matrices[i];
    if (pssm->matrix.size > 0 && !builtin)
        return sw_fail(err, SW_EINPUT,
                       "the PSSM was made with the matrix '%s', which is not built in, so there "
                       "are no statistics for it; make it again with another",
                       name);
    if (builtin && !wanted->matrix)
        wanted->matrix = builtin->name;
    if (wanted->gap_open == SW_NOT_GIVEN)
        wanted->gap_open = (int32_t)pssm->gap_open;
    if (wanted->gap_extend == SW_NOT_GIVEN)
        wanted->gap_extend = (int32_t)pssm->gap_extend;
    return SW_OK;
}

sw_status sw_profile_adopt_scoring(sw_settings *settings, sw_scoring_request *wanted, sw_error *err)
{
    const char *path = settings->options.in_pssm;
    if (!path || sw_mode_has_dna(&settings->mode) || wanted->match != SW_NOT_GIVEN)
        return SW_OK;
    sw_pssm_input *input = settings->pssm_input = calloc(1, sizeof *input);
    if (!input)
        return sw_out_of_memory(err);
    sw_status status = sw_lines_open(&input->lines, path, err);
    if (status == SW_OK)
        status = sw_read_pssm(&input->lines, &input->first, err);
    if (status == SW_OK)
        status = adopt(&input->first, wanted, err);
    return sw_profile_start_locate(&input->first, &input->lines, path, status, err);
}

sw_status sw_profile_check_scoring(const sw_settings *settings, const sw_profile_start *pssm,
                                   sw_error *err)
{
    const sw_scoring *used = &settings->scoring;
    const char *name = (const char *)pssm->matrix.data;
    if (settings->matrix_name && pssm->matrix.size > 0 && strcasecmp(name, used->name) != 0)
        return sw_fail(err, SW_EUSAGE,
                       "the PSSM was made with %s, not %s; leave `matrix` out, since a PSSM brings "
                       "its own",
                       name, used->name);
    if (!used->builtin)
        return SW_OK; /* sw_profile_choose_model() refuses it */
    sw_scoring_request wanted = {settings->matrix_name ? used->name : NULL, SW_NOT_GIVEN,
                                 SW_NOT_GIVEN, (int32_t)settings->options.gap_open,
                                 (int32_t)settings->options.gap_extend};
    sw_scoring own;
    SW_TRY(adopt(pssm, &wanted, err));
    SW_TRY(sw_scoring_choose(&wanted, NULL, &own, err));
    if (own.builtin == used->builtin && own.gap_open == used->gap_open &&
        own.gap_extend == used->gap_extend)
        return SW_OK;
    return sw_fail(err, SW_EINPUT,
                   "this PSSM is for %s with gap costs %d/%d, and the first for %s with %d/%d; a "
                   "search has one matrix and one pair of gap costs, so put it in another file",
                   own.name, own.gap_open, own.gap_extend, used->name, used->gap_open,
                   used->gap_extend);
}

sw_status sw_profile_choose_model(sw_settings *settings, sw_error *err)
{
    const char *option = sw_profile_option(&settings->options);
    if (!option)
        return SW_OK;
    if (sw_mode_has_dna(&settings->mode))
        return sw_fail(err, SW_EUSAGE, "`%s` is for proteins against proteins; leave `mode` out",
                       option);
    sw_pssm_input *input = settings->pssm_input;
    if (input)
        SW_TRY(sw_profile_start_locate(&input->first, &input->lines, settings->options.in_pssm,
                                       sw_profile_check_scoring(settings, &input->first, err),
                                       err));
    if (!settings->scoring.gumbel) {
        sw_buffer why = {0};
        sw_status status = sw_scoring_explain(&settings->scoring, &why, err);
        if (status == SW_OK)
            status = sw_fail(err, SW_EUSAGE, "`%s` needs statistics: %s", option,
                             (const char *)why.data);
        sw_buffer_free(&why);
        return status;
    }
    if (!(settings->model = malloc(sizeof *settings->model)))
        return sw_out_of_memory(err);
    sw_profile_model_init(settings->model, &settings->scoring);
    settings->model->pseudocounts = (double)SW_MAX(settings->options.pseudocounts, 0);
    return SW_OK;
}

void sw_profile_free_choices(sw_settings *settings)
{
    if (settings->pssm_input) {
        sw_lines_close(&settings->pssm_input->lines);
        sw_profile_start_free(&settings->pssm_input->first);
    }
    free(settings->pssm_input);
    settings->pssm_input = NULL;
    free(settings->model);
    settings->model = NULL;
}
