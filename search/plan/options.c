#include "search/plan/options.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "format/base/cpus.h"

enum { MOST_THREADS = 4096 };

const char *sw_version(void)
{
    return PACKAGE_VERSION;
}

/* A caller built against a later header is turned away when its options are used. */
static void give_defaults(void *options, size_t size, const void *defaults, size_t known)
{
    memcpy(options, defaults, SW_MIN(size, known));
    memcpy(options, &size, sizeof size);
}

void sw_database_defaults(sw_database_options *options, size_t size)
{
    static const sw_database_options defaults = {.max_shrink = SW_NOT_GIVEN};
    give_defaults(options, size, &defaults, sizeof defaults);
}

void sw_searcher_defaults(sw_searcher_options *options, size_t size)
{
    static const sw_searcher_options defaults = {.cpu_memory = UINT64_C(2) << 30};
    give_defaults(options, size, &defaults, sizeof defaults);
}

void sw_search_defaults(sw_search_options *options, size_t size)
{
    static const sw_search_options defaults = {
        .query_gencode = SW_NOT_GIVEN,
        .db_gencode = SW_NOT_GIVEN,
        .sum_stats = SW_NOT_GIVEN,
        .match = SW_NOT_GIVEN,
        .mismatch = SW_NOT_GIVEN,
        .gap_open = SW_NOT_GIVEN,
        .gap_extend = SW_NOT_GIVEN,
        .comp_based_stats = SW_NOT_GIVEN,
        .evalue = SW_NOT_GIVEN,
        .min_score = 1,
        .max_hits = SW_NOT_GIVEN,
        .top = SW_NOT_GIVEN,
        .max_hsps = 1,
        .with_alignments = true,
        .iterations = 1,
        .inclusion_evalue = SW_NOT_GIVEN,
    };
    give_defaults(options, size, &defaults, sizeof defaults);
}

sw_status sw_options_adopt(void *own, const void *given, sw_error *err)
{
    if (!given)
        return SW_OK;
    const size_t size = *(const size_t *)given;
    if (size <= sizeof size || size > *(const size_t *)own)
        return sw_fail(err, SW_EUSAGE,
                       "the options did not come from their init macro, or are for a later "
                       "libswsearch than " PACKAGE_VERSION);
    memcpy(own, given, size);
    return SW_OK;
}

sw_status sw_options_choose(const char *option, const char *text, const char *words, int *index,
                            sw_error *err)
{
    *index = 0;
    for (const char *word = words; *word; ++*index) {
        const size_t length = strcspn(word, "|");
        if (!text || (length == strlen(text) && strncasecmp(word, text, length) == 0))
            return SW_OK;
        word += length + (word[length] == '|');
    }
    return sw_fail(err, SW_EUSAGE, "`%s` takes %s, not '%s'", option, words, text);
}

sw_status sw_options_range(const char *option, double value, double least, double most,
                           sw_error *err)
{
    if (value == SW_NOT_GIVEN || (value >= least && value <= most))
        return SW_OK;
    if (isinf(most))
        return sw_fail(err, SW_EUSAGE, "`%s` %.15g is out of range; give a number from %.15g up",
                       option, value, least);
    return sw_fail(err, SW_EUSAGE, "`%s` %.15g is out of range; give a number from %.15g to %.15g",
                   option, value, least, most);
}

sw_status sw_options_alphabet(const char *text, sw_alphabet *alphabet, sw_error *err)
{
    int index;
    SW_TRY(sw_options_choose("alphabet", text, "auto|protein|nucleotide", &index, err));
    *alphabet = (sw_alphabet)index;
    return SW_OK;
}

sw_status sw_options_threads(int64_t given, unsigned *threads, sw_error *err)
{
    *threads = given > 0 ? (unsigned)given : sw_usable_cpus();
    return sw_options_range("threads", (double)given, 0, MOST_THREADS, err);
}
