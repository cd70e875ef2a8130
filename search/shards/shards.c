#include "search/shards/shards.h"

#include "search/align/filters.h"

#define FOLD(so_far, value) sw_fingerprint((so_far), &(value), sizeof(value))

/* The output format is left out: a part holds no text, so one set of parts serves every format. */
static uint64_t fingerprint_options(const sw_settings *settings)
{
    const sw_scoring *scoring = &settings->scoring;
    const sw_hit_rules *rules = &settings->rules;
    const uint64_t numbers[] = {
        scoring->gap_open,
        scoring->gap_extend,
        settings->options.comp_based_stats,
        rules->min_score,
        rules->max_hits,
        rules->keep_ties,
        rules->input_order,
        settings->options.min_query_length,
        settings->options.min_orf,
        settings->options.pseudocounts,
        SW_MAX(settings->options.msa_query_row, 1),
    };
    const double reals[] = {
        rules->statistics ? rules->max_evalue : -1,
        settings->statistics ? settings->statistics->database_size : -1,
    };
    const uint64_t mode = sw_mode_key(&settings->mode);
    const uint64_t plain = FOLD(FOLD(FOLD(mode, scoring->matrix), numbers), reals);
    const sw_search_options *given = &settings->options;
    if (rules->input_order ||
        !(sw_filters_need_alignments(given) || given->top >= 0 || given->max_hsps != 1))
        return plain;
    const double filters[] = {
        given->min_identity,
        given->min_query_cover,
        given->min_subject_cover,
        given->top,
        (double)settings->hits_sought,
        (double)given->max_hsps,
        (double)given->culling_limit,
        given->no_self_hits,
        given->min_either_cover,
        given->min_length_ratio,
        given->max_overlap,
    };
    return FOLD(plain, filters);
}

sw_part_origin sw_shards_origin(const sw_settings *settings, const sw_subject_set *view)
{
    const sw_db_set *databases = view->subjects.databases;
    sw_part_origin origin = {.options = fingerprint_options(settings)};
    const sw_search_options *given = &settings->options;
    const double rounds[] = {(double)given->iterations, (double)given->round,
                             given->inclusion_evalue};
    if (given->iterations > 1)
        origin.options = FOLD(origin.options, rounds);
    if (view->selections)
        origin.options = FOLD(origin.options, view->selection_hash);
    for (size_t i = 0; i < databases->count; i++)
        sw_part_origin_add(&origin, sw_db_describe(databases->members[i].db));
    /* A DNA search stores pairs, whose positions run higher. */
    if (sw_mode_has_dna(&settings->mode))
        origin.sequences = sw_segment_position((sw_segment){.subject = origin.sequences});
    return origin;
}
