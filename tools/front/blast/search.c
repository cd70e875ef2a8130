#include "tools/front/blast/search.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "tools/cli/console.h"
#include "tools/front/blast/info.h"
#include "tools/front/strings.h"

enum { DEFAULT_HITS = 500, DEFAULT_ALIGNMENTS = 250 };
enum { FIRST_CORRECTION = 3 }; /* among the words of -comp_based_stats */

static const sw_blast_settings *const given = &sw_blast_given;
static sw_search_options *const search = &sw_front_search.search;
static sw_report_style *const style = &sw_front_search.style;

/* A soft mask only keeps BLAST's seeds away. A hard one changes the scores. */
static sw_status check_masks(sw_error *err)
{
    const bool soft = given->soft_masking % 2 == 1;
    if (soft || (strcasecmp(given->seg, "no") == 0 && !given->lcase_masking))
        return SW_OK;
    return sw_fail(err, SW_EUSAGE,
                   "%s is not supported without -soft_masking true: nothing is masked; leave it "
                   "out, or put X in the sequences",
                   given->lcase_masking ? "-lcase_masking" : "-seg");
}

static sw_status choose_format(sw_error *err)
{
    char *end;
    const long number = strtol(given->format, &end, 10);
    const bool text = number == 0, limited = given->descriptions >= 0 || given->alignments >= 0;
    if (end == given->format ||
        !(text || number == 10 || number == 20 || (number >= 5 && number <= 7)))
        return sw_fail(err, SW_EUSAGE,
                       "-outfmt %s is not supported: there are 0, 5, 6, 7, 10 and 20",
                       given->format);
    if (limited && given->max_target_seqs > 0)
        return sw_fail(err, SW_EUSAGE,
                       "give either -max_target_seqs, or -num_descriptions and -num_alignments");
    style->header = number == 20 ? SW_NAMES_HEADER : SW_NO_HEADER;
    SW_TRY(sw_string(&sw_front_search.format, err, "%ld%s", number == 20 ? 10 : number, end));
    style->limits_lists = given->max_target_seqs < 0;
    style->descriptions = given->descriptions >= 0 ? given->descriptions : DEFAULT_HITS;
    style->alignments = given->alignments >= 0 ? given->alignments
                        : text                 ? DEFAULT_ALIGNMENTS
                                               : DEFAULT_HITS;
    const int64_t shown = SW_MAX(style->alignments, text ? style->descriptions : 0);
    search->max_hits = style->limits_lists ? SW_MAX(shown, 1) : given->max_target_seqs;
    return SW_OK;
}

static sw_status choose_subjects(sw_blast_type type, sw_error *err)
{
    if (!given->database == !given->subject)
        return sw_fail(err, SW_EUSAGE, "give either -db or -subject");
    if (given->subject) {
        style->parsed_subjects = style->parsed_queries;
        SW_TRY(sw_string(&style->database, err, "User specified sequence set (Input: %s)",
                         given->subject));
        return sw_add_word(&sw_front_search.databases, given->subject, err);
    }
    sw_blast_dbs dbs;
    sw_blast_totals totals;
    SW_TRY(sw_blast_find(given->database, type, &dbs, err));
    SW_TRY(sw_blast_add_up(dbs.paths, &totals, err));
    sw_front_search.databases = dbs.paths;
    style->database = given->database;
    style->title = totals.title;
    style->parsed_subjects = dbs.parsed;
    style->ordinal_ids = !dbs.parsed;
    return SW_OK;
}

sw_status sw_blast_search(const char *program, sw_blast_type type, sw_error *err)
{
    SW_TRY(check_masks(err));
    SW_TRY(choose_format(err));
    SW_TRY(choose_subjects(type, err));
    SW_TRY(sw_blast_choose_taxa(given->taxon_file, &search->taxa, err));
    SW_TRY(sw_blast_choose_taxa(given->negative_taxon_file, &search->exclude_taxa, err));
    if (given->composition >= 0)
        search->comp_based_stats = given->composition >= FIRST_CORRECTION;
    if (search->matrix && strcasecmp(search->matrix, "IDENTITY") == 0)
        search->comp_based_stats = 0;
    /* BLAST rounds the coverage before it compares, but never up to 100. */
    const double cover = given->query_cover;
    search->min_query_cover = cover > 99 ? cover : SW_MAX(cover - 0.5, 0);
    search->order = "blast";
    style->dialect = SW_BLAST_DIALECT;
    style->program = program;
    style->corrected = search->comp_based_stats;
    SW_TRY(sw_declare_input(search->query_msa ? search->query_msa
                            : search->in_pssm ? search->in_pssm
                                              : sw_front_search.queries,
                            err));
    sw_status status = sw_blast_open_log(err);
    if (status == SW_OK)
        status = sw_front_run_search(given->threads, sw_console_observer(SW_WARNING), err);
    return sw_blast_close_log(status, err);
}
