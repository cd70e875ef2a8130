/* Scores one pair at a time with the striped kernel, reading the subject if need be. */
#include "search/scan/scorer.h"

#include <stdlib.h>

sw_status sw_scorer_score(sw_scorer *scorer, const sw_profile *profile, sw_sequence subject,
                          int32_t *score, sw_error *err)
{
    if (!scorer->aligner) {
        SW_TRY(sw_aligner_new(scorer->options->isa, &scorer->aligner, err));
        sw_aligner_set_stop(scorer->aligner, sw_engine_stop(scorer->options));
    }
    if (scorer->profile != profile)
        sw_aligner_set_query(scorer->aligner, profile);
    scorer->profile = profile;
    return sw_aligner_score(scorer->aligner, subject.residues, subject.length, score, err);
}

sw_status sw_scorer_fetch(sw_scorer *scorer, uint64_t position, sw_sequence *out, sw_error *err)
{
    const sw_subjects *subjects = scorer->options->subjects;
    sw_record subject;
    if (!scorer->cursor)
        SW_TRY(sw_db_set_cursor_new(subjects->databases, &scorer->cursor, err));
    SW_TRY(sw_subjects_fetch(subjects, scorer->cursor, position, &subject, err));
    *out = (sw_sequence){subject.residues, subject.length};
    return SW_OK;
}

sw_status sw_scorer_score_at(sw_scorer *scorer, const sw_profile *profile, uint64_t position,
                             int32_t *score, sw_error *err)
{
    sw_sequence subject;
    SW_TRY(sw_scorer_fetch(scorer, position, &subject, err));
    return sw_scorer_score(scorer, profile, subject, score, err);
}

void sw_scorer_free(sw_scorer *scorer)
{
    sw_aligner_free(scorer->aligner);
    sw_db_set_cursor_free(scorer->cursor);
    *scorer = (sw_scorer){.options = scorer->options};
}

sw_scorer *sw_scorers_new(const sw_engine_options *options)
{
    sw_scorer *scorers = calloc(options->threads, sizeof *scorers);
    for (unsigned i = 0; scorers && i < options->threads; i++)
        scorers[i].options = options;
    return scorers;
}

void sw_scorers_free(sw_scorer *scorers)
{
    for (unsigned i = 0; scorers && i < scorers->options->threads; i++)
        sw_scorer_free(&scorers[i]);
    free(scorers);
}
