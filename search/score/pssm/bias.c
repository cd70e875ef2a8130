#include "search/score/pssm/bias.h"

#include <math.h>

/* Chosen by measurement. */
static const double ALLOWED_NATS = 3;

int32_t sw_bias_of(const sw_profile_model *model, const sw_profile *profile, const uint8_t *subject,
                   const sw_path *path)
{
    double odds[SW_KINDS] = {0};
    uint32_t counts[SW_SYMBOLS] = {0}, at = path->query_start;
    subject += path->subject_start;
    for (size_t i = 0; i < path->length; i++) {
        if (path->steps[i] == SW_STEP_PAIR) {
            const int16_t *against = sw_profile_row(profile, at)->against;
            counts[model->kind_of[*subject]]++;
            for (int kind = 0; kind < SW_KINDS; kind++)
                odds[kind] += exp(model->lambda * against[model->code_of[kind]]);
        }
        at += path->steps[i] != SW_STEP_SUBJECT;
        subject += path->steps[i] != SW_STEP_QUERY;
    }
    double usual = 0, nats = 0;
    for (int kind = 0; kind < SW_KINDS; kind++)
        usual += model->background[kind] * odds[kind];
    for (int kind = 0; kind < SW_KINDS; kind++)
        nats += counts[kind] * log(odds[kind] / usual);
    return (int32_t)fmax((nats - ALLOWED_NATS) / model->lambda, 0);
}
