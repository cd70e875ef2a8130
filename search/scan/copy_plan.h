/* Chooses which copies a scan leaves out: none, the exact ones, or also the near ones up to some
 * distance. Any choice is lossless. */
#pragma once

#include "search/scan/engine.h"

/* Leave out the exact copies from now on, unless that is so already. */
void sw_leave_out_exact_copies(sw_engine *engine, const sw_subjects *subjects);

/* Before the scan of these jobs, which have their floors but no windows. *few_hits tells whether a
 * sample showed so few hits that pairs can well be scored one by one. */
SW_MUST_USE sw_status sw_choose_copies(sw_engine *engine, const sw_engine_options *options,
                                       const sw_job *jobs, size_t count, bool *few_hits,
                                       sw_error *err);

/* Then, for any jobs that are to be scanned: set their `margin`, and the excess of their hits. */
SW_MUST_USE sw_status sw_allow_for_copies(const sw_engine_options *options, sw_job *jobs,
                                          size_t count, sw_error *err);
