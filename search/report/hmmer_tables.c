/* The tables of --tblout and --domtblout. There is no bias, envelope or accuracy to give. */
#include <inttypes.h>

#include "search/report/hmmer.h"
#include "search/report/names.h"

enum { NAME_WIDTH = 20 };

double sw_hmmer_targets(const sw_report *report)
{
    const double given = report->style.hmmer->targets;
    return given > 0 ? given : (double)report->search->database_sequences;
}

double sw_hmmer_conditional(const sw_report *report, const sw_result *result,
                            const sw_alignment *alignment)
{
    const double given = report->style.hmmer->reported_targets;
    return alignment->evalue / sw_hmmer_targets(report) *
           (given > 0 ? given : (double)result->hit_count);
}

bool sw_hmmer_reports(const sw_report *report, const sw_result *result,
                      const sw_alignment *alignment)
{
    const sw_hmmer_style *style = report->style.hmmer;
    return alignment->bits >= style->domain_bits &&
           sw_hmmer_conditional(report, result, alignment) <= style->domain_evalue;
}

bool sw_hmmer_includes(const sw_report *report, const sw_result *result, const sw_hit *hit,
                       const sw_alignment *alignment)
{
    const sw_hmmer_style *style = report->style.hmmer;
    return hit->alignments[0]->evalue <= style->inclusion_evalue &&
           sw_hmmer_reports(report, result, alignment) &&
           sw_hmmer_conditional(report, result, alignment) <= style->domain_inclusion_evalue;
}

size_t sw_hmmer_domains(const sw_report *report, const sw_result *result, const sw_hit *hit)
{
    size_t count = 0;
    while (count < hit->alignment_count && sw_hmmer_reports(report, result, hit->alignments[count]))
        count++;
    return count;
}

void sw_hmmer_put_id(sw_text *text, const sw_entry *entry, size_t width)
{
    const size_t start = text->out->size;
    sw_put_id(text, entry);
    sw_put_format(text, "%*s", (int)(width - SW_MIN(text->out->size - start, width)), "");
}

static void put_title(sw_text *text, const sw_entry *entry)
{
    const size_t start = text->out->size;
    sw_put_after_id(text, entry);
    sw_put(text, text->out->size > start ? "\n" : "-\n");
}

static void put_target_heading(sw_text *text, const sw_report *report)
{
    (void)report;
    sw_put_format(
        text, "#%63s%s", "",
        "--- full sequence ---- --- best 1 domain ---- --- domain number estimation ----\n"
        "# target name        accession  query name           accession    E-value  score"
        "  bias   E-value  score  bias   exp reg clu  ov env dom rep inc description of "
        "target\n"
        "#------------------- ---------- -------------------- ---------- --------- ------"
        " ----- --------- ------ -----   --- --- --- --- --- --- --- --- ---------------"
        "------\n");
}

static void put_targets(sw_text *text, const sw_report *report, const sw_result *result)
{
    for (size_t i = 0; i < result->hit_count; i++) {
        const sw_hit *hit = result->hits[i];
        const size_t count = hit->alignment_count;
        size_t included = 0;
        for (size_t k = 0; k < count; k++)
            included += sw_hmmer_includes(report, result, hit, hit->alignments[k]);
        sw_hmmer_put_id(text, hit->subject, NAME_WIDTH);
        sw_put(text, " -          ");
        sw_hmmer_put_id(text, result->query, NAME_WIDTH);
        sw_put(text, " -         ");
        for (int twice = 0; twice < 2; twice++)
            sw_put_format(text, " %9.2g %6.1f   0.0", hit->alignments[0]->evalue,
                          hit->alignments[0]->bits);
        sw_put_format(text, " %3zu.0 %3zu   0   0 %3zu %3zu %3zu %3zu ", count, count, count, count,
                      sw_hmmer_domains(report, result, hit), included);
        put_title(text, hit->subject);
    }
}

static void put_domain_heading(sw_text *text, const sw_report *report)
{
    (void)report;
    sw_put_format(text, "#%76s%s", "",
                  "--- full sequence --- -------------- this domain -------------   hmm coord   ali"
                  " coord   env coord\n"
                  "# target name        accession   tlen query name           accession   qlen   "
                  "E-value  score  bias   #  of  c-Evalue  i-Evalue  score  bias  from    to  from "
                  "   to  from    to  acc description of target\n"
                  "#------------------- ---------- ----- -------------------- ---------- ----- ----"
                  "----- ------ ----- --- --- --------- --------- ------ ----- ----- ----- ----- --"
                  "--- ----- ----- ---- ---------------------\n");
}

static void put_domains(sw_text *text, const sw_report *report, const sw_result *result)
{
    for (size_t i = 0; i < result->hit_count; i++) {
        const sw_hit *hit = result->hits[i];
        for (size_t k = 0, count = sw_hmmer_domains(report, result, hit); k < count; k++) {
            const sw_alignment *best = hit->alignments[0], *own = hit->alignments[k];
            sw_hmmer_put_id(text, hit->subject, NAME_WIDTH);
            sw_put_format(text, " -          %5" PRIu32 " ", hit->subject->length);
            sw_hmmer_put_id(text, result->query, NAME_WIDTH);
            sw_put_format(text, " -          %5" PRIu32 " %9.2g %6.1f   0.0 %3zu %3zu",
                          result->query->length, best->evalue, best->bits, k + 1, count);
            sw_put_format(text, " %9.2g %9.2g %6.1f   0.0 %5" PRIu32 " %5" PRIu32,
                          sw_hmmer_conditional(report, result, own), own->evalue, own->bits,
                          own->query_start, own->query_end);
            for (int twice = 0; twice < 2; twice++)
                sw_put_format(text, " %5" PRIu32 " %5" PRIu32, own->subject_start,
                              own->subject_end);
            sw_put(text, " 1.00 ");
            put_title(text, hit->subject);
        }
    }
}

static void put_footer(sw_text *text, const sw_report *report)
{
    (void)report;
    sw_put(text, "#\n# Program:         jackhmmer\n# Version:         " SW_HMMER_VERSION
                 " (" PACKAGE_STRING ")\n# Pipeline mode:   SEARCH\n# [ok]\n");
}

const sw_format sw_hmmer_table_format = {.name = "tblout",
                                         .whole_lists = true,
                                         .start = put_target_heading,
                                         .start_query = put_targets,
                                         .finish = put_footer};

const sw_format sw_hmmer_domain_format = {.name = "domtblout",
                                          .needs = SW_NEEDS_ALIGNMENTS,
                                          .whole_lists = true,
                                          .start = put_domain_heading,
                                          .start_query = put_domains,
                                          .finish = put_footer};
