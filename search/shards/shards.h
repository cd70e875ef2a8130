/* What the shards of a split search and their merge must agree on. */
#ifndef SW_SEARCH_SHARDS_SHARDS_H
#define SW_SEARCH_SHARDS_SHARDS_H

#include "search/shards/parts.h"
#include "search/subjects/subject_set.h"

sw_part_origin sw_shards_origin(const sw_settings *settings, const sw_subject_set *view);

#endif
