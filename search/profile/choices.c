#include "search/profile/choices.h"

#include <math.h>
#include <stdlib.h>

#include "search/options.h"
#include "search/profile/model.h"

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
    if ((options->query_msa || options->in_pssm) && options->interactive)
        return "`interactive` takes sequences, not `query_msa` or `in_pssm`";
    if (split && options->iterations > 1 && options->round == 0)
        return "each round needs the hits of all shards, so `shard` and `merge` take `iterations` "
               "one `round` at a time";
    if ((options->round > 1) != (options->round_file != NULL))
        return "each `round` after the first, and no other, takes the output of the one before as "
               "its `round_file`";
    if ((split || options->round > 0) && options->pssm_after_last_round)
        return "`pssm_after_last_round` does not go with `round`, `shard` or `merge`";
    if ((split || options->round > 0) && options->every_round)
        return "`every_round` does not go with `round`, `shard` or `merge`";
    return NULL;
}

sw_status sw_profile_check(sw_search_options *options, sw_error *err)
{
    SW_TRY(sw_options_range("iterations", (double)options->iterations, 1, MOST_ITERATIONS, err));
    SW_TRY(sw_options_range("inclusion_evalue", options->inclusion_evalue, 0, INFINITY, err));
    options->iterations = SW_MAX(options->iterations, 1);
    SW_TRY(sw_options_range("round", (double)options->round, 0, (double)options->iterations, err));
    options->round = SW_MAX(options->round, 0);
    if (options->inclusion_evalue < 0)
        options->inclusion_evalue = DEFAULT_INCLUSION_EVALUE;
    const char *conflict = find_conflict(options);
    return conflict ? sw_fail(err, SW_EUSAGE, "%s", conflict) : SW_OK;
}

sw_status sw_profile_choose_model(sw_settings *settings, sw_error *err)
{
    const char *option = sw_profile_option(&settings->options);
    if (!option)
        return SW_OK;
    if (sw_mode_has_dna(&settings->mode))
        return sw_fail(err, SW_EUSAGE, "`%s` is for proteins against proteins; leave `mode` out",
                       option);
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
    return SW_OK;
}
