/* The options of a search that are about profiles. */
#ifndef SW_SEARCH_PLAN_PROFILES_H
#define SW_SEARCH_PLAN_PROFILES_H

#include "search/score/pssm/start.h"

/* The first option that calls for profiles, or NULL if none does. */
const char *sw_profile_option(const sw_search_options *options);

/* Check them, and fill in their defaults. */
SW_MUST_USE sw_status sw_profile_check(sw_search_options *options, sw_error *err);

/* With `in_pssm`: read its first PSSM, whose matrix and gap costs fill in what `wanted` lacks. */
SW_MUST_USE sw_status sw_profile_adopt_scoring(sw_settings *settings, sw_scoring_request *wanted,
                                               sw_error *err);

/* Refuse a PSSM that is for another scoring than the search's. Errors give the cause alone. */
SW_MUST_USE sw_status sw_profile_check_scoring(const sw_settings *settings,
                                               const sw_profile_start *pssm, sw_error *err);

/* Once the scoring is chosen: give the settings their model, if they need one. */
SW_MUST_USE sw_status sw_profile_choose_model(sw_settings *settings, sw_error *err);

void sw_profile_free_choices(sw_settings *settings);

#endif
