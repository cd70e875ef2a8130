#include "tools/search/settings.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_SHARDS = 1000000 };

/* Read digits from *text onward, and move past them. */
static bool take_number(const char **text, int64_t *number)
{
    if (!isdigit((unsigned char)**text))
        return false;
    char *end;
    const unsigned long value = strtoul(*text, &end, 10);
    *text = end;
    *number = (int64_t)value;
    return value <= MOST_SHARDS;
}

static sw_status read_shard(const char *option, const char *text, int64_t *shard, int64_t *shards,
                            sw_error *err)
{
    const char *at = text;
    if (take_number(&at, shard) && *at++ == '/' && take_number(&at, shards) && *at == '\0' &&
        *shard >= 1 && *shard <= *shards)
        return SW_OK;
    return sw_fail(err, SW_EUSAGE,
                   "%s takes I/N, with I from 1 to N and N at most %d, such as 2/8, not '%s'",
                   option, MOST_SHARDS, text);
}

static sw_status read_composition(const char *text, int64_t *correct, sw_error *err)
{
    *correct = strcmp(text, "1") == 0;
    if (*correct || strcmp(text, "0") == 0 || strcasecmp(text, "F") == 0)
        return SW_OK;
    return sw_fail(err, SW_EUSAGE,
                   "--comp-based-stats %s is not supported: give 0 for plain scores, or 1, which "
                   "serves the purpose of blastp's modes 1 to 3",
                   text);
}

static sw_status check_blast_spellings(const sw_spellings *given, sw_error *err)
{
    if (strcasecmp(given->seg, "no") != 0)
        return sw_fail(err, SW_EUSAGE,
                       "-seg %s is not supported: nothing is masked, but scores are corrected "
                       "for biased composition; leave it out",
                       given->seg);
    return SW_OK;
}

static sw_status check_mode(const sw_spellings *given, sw_error *err)
{
    if (given->parts.count > 0 && !given->merge)
        return sw_fail(err, SW_EUSAGE,
                       "unexpected argument '%s'; each database follows a -d, the queries follow "
                       "-q, and an --outfmt with columns needs quotes",
                       given->parts.items[0]);
    if (given->merge && given->parts.count == 0)
        return sw_fail(err, SW_EUSAGE, "--merge needs the part files that --shard wrote");
    if (sw_asked.databases.count == 0)
        return sw_fail(err, SW_EUSAGE, "no database; give one with -d");
    const bool profiles = sw_asked.search.query_msa || sw_asked.search.in_pssm;
    if (sw_asked.queries && profiles)
        return sw_fail(err, SW_EUSAGE, "--query-msa and --in-pssm hold the query; leave -q out");
    if (!sw_asked.queries && !sw_asked.search.interactive && !profiles)
        return sw_fail(err, SW_EUSAGE, "no queries; give -q FILE, or -q - for standard input");
    return SW_OK;
}

sw_status sw_settings_interpret(const sw_observer *observer, sw_error *err)
{
    const sw_spellings *given = &sw_spelled;
    sw_search_options *search = &sw_asked.search;
    SW_TRY(check_mode(given, err));
    SW_TRY(check_blast_spellings(given, err));
    if (given->composition)
        SW_TRY(read_composition(given->composition, &search->comp_based_stats, err));
    if (given->shard)
        SW_TRY(read_shard("--shard", given->shard, &search->shard, &search->shards, err));
    if (given->query_shard)
        SW_TRY(read_shard("--query-shard", given->query_shard, &search->query_shard,
                          &search->query_shards, err));
    if (search->all_scores && given->hit_option_given)
        sw_tell(observer, SW_WARNING,
                "--all-scores prints every score in three columns; --outfmt and the options that "
                "choose hits have no effect on it");
    search->small_percentages = true; /* the options took them only with their % */
    search->merge = given->parts.items;
    search->merge_count = given->parts.count;
    sw_asked.searcher.alphabet = search->alphabet;
    sw_asked.queries = sw_asked.queries ? sw_asked.queries : "-";
    return SW_OK;
}
