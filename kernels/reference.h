/* Gotoh's recurrence in plain C. It defines the scores and the alignments that every other kernel
 * must give. */
#pragma once

#include <stdbool.h>

#include "format/base/status.h"
#include "kernels/path.h"
#include "kernels/profile.h"
#include "kernels/workspace.h"

SW_MUST_USE sw_status sw_reference_score(const sw_profile *profile, const uint8_t *subject,
                                         uint32_t length, int32_t *score, sw_error *err);

/* The best alignment that has none of the pairs in `used`, to which it adds its own; *score is 0 if
 * there is none. `used` has a row of `length` for each query position, and `steps` has room for
 * both lengths together. The whole matrix is held. */
SW_MUST_USE sw_status sw_reference_align(const sw_profile *profile, const uint8_t *subject,
                                         uint32_t length, bool *used, uint8_t *steps,
                                         int32_t *score, sw_path *out, sw_error *err);
