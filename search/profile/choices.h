/* The options of a search that are about profiles. */
#ifndef SW_SEARCH_PROFILE_CHOICES_H
#define SW_SEARCH_PROFILE_CHOICES_H

#include "search/settings.h"

/* The first option that calls for profiles, or NULL if none does. */
const char *sw_profile_option(const sw_search_options *options);

/* Check them, and turn the correction on for an iterated search. */
SW_MUST_USE sw_status sw_profile_check(sw_search_options *options, sw_error *err);

/* Once the scoring is chosen: give the settings their model, if they need one. */
SW_MUST_USE sw_status sw_profile_choose_model(sw_settings *settings, sw_error *err);

#endif
