/* What the kinds of SAM and PAF share: CIGAR strings and tags. */
#include <ctype.h>
#include <math.h>

#include "search/report/format.h"

void sw_put_cigar_run(sw_text *text, uint64_t length, char operation)
{
    if (length > 0) {
        sw_put_number(text, length);
        sw_put_char(text, operation);
    }
}

/* Returns where the run ends. */
static const char *put_run(sw_text *text, const char *run, sw_cigar_form form)
{
    char *end;
    const uint64_t length = strtoull(run, &end, 10) * (form.codons ? 3 : 1);
    const bool swaps = form.swapped && *end != 'M';
    sw_put_cigar_run(text, length, (char)(swaps ? 'I' + 'D' - *end : *end));
    return end + 1;
}

void sw_put_cigar(sw_text *text, const sw_alignment *alignment, sw_cigar_form form)
{
    const char *cigar = alignment->cigar;
    if (!form.reversed) {
        while (*cigar)
            cigar = put_run(text, cigar, form);
        return;
    }
    for (const char *run = cigar + strlen(cigar); run > cigar;) {
        for (run--; run > cigar && isdigit((unsigned char)run[-1]);)
            run--;
        put_run(text, run, form);
    }
}

void sw_put_score_tags(sw_text *text, const sw_alignment *alignment)
{
    const size_t start = text->out->size;
    sw_put_format(text, "\tAS:i:%d", alignment->score);
    if (!isnan(alignment->bits))
        sw_put_format(text, "\tZB:f:%.1f\tZE:f:%.3g", alignment->bits, alignment->evalue);
    sw_use_decimal_point(text, start);
}
