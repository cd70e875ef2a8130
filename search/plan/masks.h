/* Which letters of a query are masked, and how. */
#pragma once

#include "format/seq/dust.h"
#include "format/seq/seg.h"
#include "search/plan/modes.h"

typedef struct {
    sw_dust_rules dust; /* for a query's bases; all 0 if it is not used */
    sw_seg_rules seg;   /* likewise, for a protein or a translated frame */
    bool lower_case;
    bool hard; /* masked letters score as X or N */
} sw_mask_rules;

SW_MUST_USE sw_status sw_mask_rules_choose(const sw_search_options *options, const sw_mode *mode,
                                           sw_mask_rules *out, sw_error *err);

static inline bool sw_mask_rules_mask(const sw_mask_rules *rules)
{
    return rules->dust.window > 0 || rules->seg.window > 0 || rules->lower_case;
}

/* Fold the rules into a fingerprint. Those that mask nothing leave it as it is. */
uint64_t sw_mask_rules_fingerprint(uint64_t so_far, const sw_mask_rules *rules);
