/* The plan of a search: its options, checked and turned into rules. A stage gets only the rules
 * that it needs. */
#pragma once

#include "format/input/fasta.h"
#include "search/plan/cutoffs.h"
#include "search/plan/masks.h"
#include "search/score/composition.h"
#include "search/score/pssm/reader.h"

/* How a query becomes the profiles that are scanned. */
typedef struct {
    sw_mode mode;
    sw_scoring system;
    bool corrects; /* for composition */
    sw_corrector corrector;
    sw_profile_model *model; /* NULL for a search without profiles */
    int64_t min_query_length, min_orf;
    bool masks; /* some letters of a query may be masked */
    sw_mask_rules masking;
} sw_scoring_rules;

/* What a result holds. The fields are the options of the same names. */
typedef struct {
    bool with_alignments, with_rows, with_letters, with_taxa;
    uint64_t hits_at_once;
    bool without_subjects; /* no option: the hits' entries have only a length */
    bool with_lca;
    bool parts_lack_lca; /* a merge has parts whose shards kept no hits past `max_hits` */
} sw_output_rules;

/* How a search with profiles goes from round to round. */
typedef struct {
    uint32_t iterations;
    uint32_t only_round; /* 0 for all of them */
    double inclusion_evalue;
    bool every_round, pssm_after_last_round;
    bool is_shard; /* its hits go into a part file, and make no profile */
    bool hands_on; /* it runs one round, which is not the last */
} sw_round_rules;

/* It points into itself, so it must not move. */
typedef struct {
    sw_search_options options; /* their texts are gone once the search is open */
    const sw_observer *observer;
    sw_fasta_options reading;
    sw_scoring_rules scoring;
    sw_cutoffs cutoffs;
    sw_output_rules output;
    sw_round_rules rounds;
    sw_profile_reader
        *pssms; /* of `in_pssm`, which may be a pipe, and whose first gave the scoring */

    sw_observer own_observer; /* a copy of the options', if they have one */
    char *matrix_name;
} sw_plan;

/* Release with sw_plan_free(), after a failure too. */
SW_MUST_USE sw_status sw_plan_make(sw_plan *plan, const sw_search_options *options,
                                   const sw_observer *observer, sw_error *err);

/* Complete the cut-offs, once the size of the database is known. `most_segments` is as for
 * sw_cutoffs_adapt_to_dna(). */
void sw_plan_measure(sw_plan *plan, uint64_t sequences, uint64_t residues, uint32_t most_segments);

/* Of all in a measured plan that decides a shard's hits. The output rules are left out, so that one
 * set of part files serves every format. */
uint64_t sw_plan_fingerprint(const sw_plan *plan);

void sw_plan_free(sw_plan *plan);
