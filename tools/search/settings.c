#include "tools/search/settings.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_SHARDS = 1000000, HIGHEST_GPU = 1023 };

/* Read digits from *text onward, and move past them. */
static bool take_number(const char **text, uint32_t most, uint32_t *number)
{
    if (!isdigit((unsigned char)**text))
        return false;
    char *end;
    const unsigned long value = strtoul(*text, &end, 10);
    *text = end;
    *number = (uint32_t)value;
    return value <= most;
}

static sw_status read_shard(const char *text, sw_search_request *request, sw_error *err)
{
    const char *at = text;
    if (take_number(&at, MOST_SHARDS, &request->shard) && *at++ == '/' &&
        take_number(&at, MOST_SHARDS, &request->shards) && *at == '\0' && request->shard >= 1 &&
        request->shard <= request->shards)
        return SW_OK;
    return sw_fail(err, SW_EUSAGE,
                   "--shard takes I/N, with I from 1 to N and N at most %d, such as 2/8, not '%s'",
                   MOST_SHARDS, text);
}

static sw_status read_device(const char *text, sw_device_request *device, sw_buffer *gpus,
                             sw_error *err)
{
    if (strcasecmp(text, "auto") == 0 || strcasecmp(text, "cpu") == 0) {
        device->kind = strcasecmp(text, "cpu") == 0 ? SW_DEVICE_CPU : SW_DEVICE_AUTO;
        return SW_OK;
    }
    bool valid = strncasecmp(text, "gpu", 3) == 0;
    const char *at = valid ? text + 3 : text;
    for (char separator = ':'; valid && *at; separator = ',') {
        unsigned card = 0;
        valid = *at++ == separator && take_number(&at, HIGHEST_GPU, &card);
        SW_TRY(sw_buffer_append(gpus, &card, sizeof card, err));
    }
    if (!valid)
        return sw_fail(err, SW_EUSAGE,
                       "--device takes auto, cpu, gpu, or cards as in gpu:0,1, not '%s'", text);
    device->kind = SW_DEVICE_GPU;
    device->engine.gpus = (const unsigned *)gpus->data;
    device->engine.gpu_count = gpus->size / sizeof(unsigned);
    return SW_OK;
}

static sw_status read_composition(const char *text, bool *correct, sw_error *err)
{
    *correct = strcmp(text, "1") == 0;
    if (*correct || strcmp(text, "0") == 0 || strcasecmp(text, "F") == 0)
        return SW_OK;
    return sw_fail(err, SW_EUSAGE,
                   "--comp-based-stats %s is not supported: give 0 for plain scores, or 1, which "
                   "serves the purpose of blastp's modes 1 to 3",
                   text);
}

static sw_status check_blast_spellings(const sw_search_settings *given, sw_error *err)
{
    if (strcasecmp(given->seg, "no") != 0)
        return sw_fail(err, SW_EUSAGE,
                       "-seg %s is not supported: nothing is masked; against biased composition, "
                       "use --comp-based-stats 1",
                       given->seg);
    if (strcmp(given->max_hsps, "1") != 0)
        return sw_fail(err, SW_EUSAGE,
                       "-max_hsps %s is not supported: each pair has one alignment, the optimal "
                       "one; give 1 or leave it out",
                       given->max_hsps);
    return SW_OK;
}

static sw_status check_mode(const sw_search_settings *given, sw_error *err)
{
    if (given->parts.count > 0 && !given->merge)
        return sw_fail(err, SW_EUSAGE,
                       "unexpected argument '%s'; each database follows a -d, the queries follow "
                       "-q, and an --outfmt with columns needs quotes",
                       given->parts.items[0]);
    if (given->merge && given->parts.count == 0)
        return sw_fail(err, SW_EUSAGE, "--merge needs the part files that --shard wrote");
    if (given->merge + given->interactive + (given->shard != NULL) > 1)
        return sw_fail(err, SW_EUSAGE, "give only one of --shard, --merge and --interactive");
    if (given->databases.count == 0)
        return sw_fail(err, SW_EUSAGE, "no database; give one with -d");
    if (!given->queries && !given->interactive)
        return sw_fail(err, SW_EUSAGE, "no queries; give -q FILE, or -q - for standard input");
    return SW_OK;
}

static sw_hit_rules rules_of(const sw_search_settings *given, const sw_observer *observer)
{
    if (!given->all_scores)
        return (sw_hit_rules){
            /* A score of 0 is no alignment at all. */
            .min_score = (int32_t)SW_MIN(SW_MAX(given->min_score, 1), SW_MAX_SCORE + 1),
            .max_evalue = given->evalue,
            .max_hits = (uint64_t)given->max_hits,
            .keep_ties = given->keep_ties,
        };
    if (given->hit_option_given || given->evalue_given)
        sw_tell(observer, SW_WARNING,
                "--all-scores prints every score in three columns; --outfmt, --evalue, "
                "--min-score, --max-hits and --keep-ties have no effect on it");
    return (sw_hit_rules){.input_order = true};
}

sw_status sw_settings_interpret(const sw_observer *observer, sw_search_request *request,
                                sw_buffer *gpus, sw_error *err)
{
    const sw_search_settings *given = &sw_settings;
    SW_TRY(check_mode(given, err));
    SW_TRY(check_blast_spellings(given, err));
    SW_TRY(read_composition(given->composition, &request->setup.correct_composition, err));
    SW_TRY(read_device(given->device, &request->device, gpus, err));
    if (given->shard)
        SW_TRY(read_shard(given->shard, request, err));
    SW_TRY(sw_isa_choose(given->isa, &request->device.engine.isa, err));
    request->device.engine.exact_only = given->scan == 1;
    request->device.engine.gpu_memory = given->gpu_memory;
    request->device.engine.observer = observer;
    request->queries = given->queries ? given->queries : "-";
    request->reading = (sw_fasta_options){
        /* One mistyped query should not cost a session its loaded database. */
        .on_fault = given->interactive ? SW_FASTA_LIST : SW_FASTA_STOP,
        .alphabet = given->force_protein ? SW_ALPHABET_PROTEIN : SW_ALPHABET_AUTO,
        .queries = true,
        .interactive = given->interactive,
        .observer = observer,
    };
    request->setup.rules = rules_of(given, observer);
    request->parts = given->parts.items;
    request->part_count = given->parts.count;
    return SW_OK;
}
