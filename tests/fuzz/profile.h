/* A reader of profiles either refuses its input with a message or gives what the kernels can take,
 * with finite statistics. */
#pragma once

#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "search/score/pssm/reader.h"
#include "tests/check.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static sw_status check_profiles(sw_profile_reader *reader, const sw_profile_model *model,
                                sw_error *err)
{
    const sw_isa *isa;
    CHECK_OK(sw_isa_choose(NULL, &isa, &check_error));
    for (;;) {
        sw_record query;
        sw_pssm *pssm;
        SW_TRY(sw_profile_reader_next(reader, model, isa, false, &query, &pssm, err));
        if (!pssm)
            return SW_OK;
        CHECK(pssm->length > 0 && pssm->length == query.length && query.header_length > 0);
        const sw_profile profile = sw_pssm_profile(pssm, model);
        CHECK(profile.lowest >= -SW_MAX_SUBSTITUTION && profile.highest <= SW_MAX_SUBSTITUTION);
        CHECK(isnormal(pssm->gumbel.lambda) && isnormal(pssm->gumbel.k) && pssm->gumbel.k > 0);
        free(pssm);
    }
}

static int read_profiles(bool is_pssm, const uint8_t *data, size_t size)
{
    const int fd = memfd_create("profiles", 0);
    char *path;
    CHECK(write(fd, data, size) == (ssize_t)size && asprintf(&path, "/proc/self/fd/%d", fd) > 0);
    sw_scoring_request request = {NULL,         SW_NOT_GIVEN, SW_NOT_GIVEN,
                                  SW_NOT_GIVEN, SW_NOT_GIVEN, false};
    sw_profile_reader *reader;
    sw_error err = {0};
    sw_status status = is_pssm
                           ? sw_profile_reader_open_pssms(path, &request, &reader, &err)
                           : sw_profile_reader_open_alignments(path, size % 4 == 0 ? 2 : 1,
                                                               SW_ALPHABET_AUTO, -1, &reader, &err);
    static sw_scoring scoring;
    static sw_profile_model model;
    if (status == SW_OK)
        CHECK_OK(sw_scoring_choose(&request, NULL, &scoring, &check_error));
    if (status == SW_OK && scoring.gumbel) {
        static const sw_gumbel *modelled; /* making a model takes longer than most inputs */
        if (modelled != scoring.gumbel)
            sw_profile_model_init(&model, &scoring);
        modelled = scoring.gumbel;
        status = check_profiles(reader, &model, &err);
    }
    CHECK(status == SW_OK || (status == SW_EINPUT && err.text));
    sw_error_clear(&err);
    sw_profile_reader_close(reader);
    free(path);
    return close(fd);
}
