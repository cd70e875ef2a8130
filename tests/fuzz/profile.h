/* A reader of profiles either refuses its input with a message or gives what the kernels can take,
 * with finite statistics. */
#ifndef SW_TESTS_FUZZ_PROFILE_H
#define SW_TESTS_FUZZ_PROFILE_H

#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

#include "search/score/pssm/start.h"
#include "tests/check.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_scores(sw_pssm *pssm, const sw_profile_model *model)
{
    const sw_profile profile = sw_pssm_profile(pssm, model);
    CHECK(profile.lowest >= -SW_MAX_SUBSTITUTION && profile.highest <= SW_MAX_SUBSTITUTION);
    const sw_isa *isa;
    CHECK_OK(sw_isa_choose(NULL, &isa, &check_error));
    CHECK_OK(sw_pssm_calibrate(pssm, model, isa, &check_error));
    CHECK(isnormal(pssm->gumbel.lambda) && isnormal(pssm->gumbel.k) && pssm->gumbel.k > 0);
}

static bool read_one(bool is_pssm, sw_lines *lines, const sw_settings *settings)
{
    const sw_profile_model *model = settings->model;
    sw_profile_start start = {0};
    sw_error err = {0};
    const sw_status status = is_pssm ? sw_read_pssm(lines, &start, &err)
                                     : sw_read_alignment(lines, settings, &start, &err);
    CHECK(status == SW_OK || (status == SW_EINPUT && err.text));
    const bool read = status == SW_OK && start.pssm;
    if (read) {
        CHECK(start.pssm->length > 0 && start.pssm->length == start.residues.size);
        if (is_pssm)
            sw_complete_pssm(&start, model);
        if (!start.has_scores)
            sw_pssm_score(start.pssm, model, start.residues.data);
        check_scores(start.pssm, model);
    }
    sw_error_clear(&err);
    sw_profile_start_free(&start);
    return read;
}

static int read_profiles(bool is_pssm, const uint8_t *data, size_t size)
{
    static sw_scoring scoring;
    static sw_profile_model model;
    if (!model.scoring) {
        const sw_scoring_request usual = {NULL, SW_NOT_GIVEN, SW_NOT_GIVEN, SW_NOT_GIVEN,
                                          SW_NOT_GIVEN};
        CHECK_OK(sw_scoring_choose(&usual, NULL, &scoring, &check_error));
        sw_profile_model_init(&model, &scoring);
    }
    const sw_settings settings = {.model = &model, .options.msa_query_row = size % 4 == 0 ? 2 : 1};
    const int fd = memfd_create("profiles", 0);
    char *path;
    CHECK(write(fd, data, size) == (ssize_t)size && asprintf(&path, "/proc/self/fd/%d", fd) > 0);
    sw_lines lines = {0};
    CHECK_OK(sw_lines_open(&lines, path, &check_error));
    while (read_one(is_pssm, &lines, &settings)) {
    }
    sw_lines_close(&lines);
    free(path);
    return close(fd);
}

#endif
