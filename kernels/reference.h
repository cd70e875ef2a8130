/* Gotoh's recurrence in plain C. It defines the score that every other kernel must give. */
#ifndef SW_KERNELS_REFERENCE_H
#define SW_KERNELS_REFERENCE_H

#include "format/base/status.h"
#include "kernels/profile.h"

SW_MUST_USE sw_status sw_reference_score(const sw_profile *profile, const uint8_t *subject,
                                         uint32_t length, int32_t *score, sw_error *err);

#endif
