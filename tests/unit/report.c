/* The output formats, on one alignment whose every figure is known. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "format/base/printer.h"
#include "format/seq/alphabet.h"
#include "search/align/alignment.h"
#include "search/align/hits.h"
#include "search/swsearch.h"
#include "tests/check.h"
#include "tests/random.h"

enum { P = SW_STEP_PAIR, Q = SW_STEP_QUERY, S = SW_STEP_SUBJECT };

/*  Query  2  MXD--CCW*  8
 *  Sbjct  3  MXEA*--WK  9  */
static const uint8_t steps[] = {P, P, P, S, S, Q, Q, P, P};
static const sw_path path = {1, 8, 2, 9, steps, sizeof steps};
static uint8_t query_codes[10], subject_codes[9];
static sw_score_row table[SW_ALPHABET_SIZE];
static const sw_profile profile = {.rows = query_codes, .table = table};
static const sw_record query = {"q1 the query", 12, 2, query_codes, 10};
static const sw_record subject = {"s\x1b\tb\xc2\x9b\xc3\xa9", 8, 2, subject_codes, 9};
static sw_alignment known = {.score = 42, .evalue = 0.5, .bits = 20.25};
static sw_arena arena;
static sw_report_options style;
static sw_search_options asked;

static sw_status open_report(const char *spec, sw_report **report)
{
    style.outfmt = spec;
    style.database = "db";
    sw_search_options_init(&asked);
    asked.with_alignments = false;
    return sw_report_open(&style, &asked, report, &check_error);
}

static sw_status append(void *buffer, const void *bytes, size_t size, sw_error *err)
{
    return sw_buffer_append(buffer, bytes, size, err);
}

static void check_text(sw_buffer *found, const char *wanted)
{
    CHECK_OK(sw_buffer_append(found, "", 1, &check_error));
    if (strcmp((const char *)found->data, wanted) != 0)
        check_failed(__FILE__, __LINE__, "found", (const char *)found->data);
    sw_buffer_free(found);
}

static void check_run(const char *spec, const sw_alignment *alignment, const char *wanted)
{
    const sw_hit hit = {.subject = sw_entry_of(&subject, true, &arena),
                        .alignments = &alignment,
                        .alignment_count = 1};
    const sw_result result = {.query = sw_entry_of(&query, true, &arena),
                              .hits = &(const sw_hit *){&hit},
                              .hit_count = alignment != NULL,
                              .hits_in_all = alignment != NULL,
                              .lambda = 0.267,
                              .k = 0.041};
    const sw_search_summary search = {
        .queries = 1, .database_sequences = 1000, .database_residues = 1002003};
    sw_report *report;
    sw_buffer out = {0};
    CHECK_OK(open_report(spec, &report));
    CHECK_OK(sw_report_start(report, &search, &(sw_sink){append, &out}, &check_error));
    CHECK_OK(sw_report_add(report, &result, &check_error));
    CHECK_OK(sw_report_finish(report, &check_error));
    check_text(&out, wanted);
    sw_report_close(report);
}

static void columns(void)
{
    check_run("6", &known, "q1\ts\\x1b\t33.333\t9\t2\t2\t2\t8\t3\t9\t0.50\t20.2\n");
    check_run(" 6  qseq sseq\tbtop ", &known, "MXD--CCW*\tMXEA*--WK\t2DE-A-*C-C-1*K\n");
    check_run("6 nident positive ppos gaps qlen slen qcovhsp scovhsp score", &known,
              "3\t4\t44.44\t4\t10\t9\t70\t78\t42\n");
    check_run("6 stitle qacc qacc", &known, "s\\x1b b\\xc2\\x9b\xc3\xa9\tq1\n");
}

static void diamonds_columns(void)
{
    style.dialect = SW_DIAMOND_DIALECT;
    check_run("6 pident ppos qcovhsp scovhsp evalue bitscore qseq sseq_gapped cigar qlen qlen",
              &known,
              "33.3\t44.4\t70.0\t77.8\t5.00e-01\t20.3\tMXDCCW*\tMXEA*--WK\t3M2D2I2M\t10\t10\n");
    style.unaligned = true;
    check_run("6 qseqid sseqid qlen slen full_qseq", NULL, "q1\t*\t10\t-1\tAMXDCCW*AA\n");
    sw_report_options_init(&style);
}

static void statistics_print_as_in_blastp(void)
{
    static const struct {
        double evalue, bits;
        const char *text;
    } cases[] = {
        {9e-181, 99.9, "0.0\t99.9\n"},
        {1e-180, 99.95, "1.00e-180\t99\n"},
        {0.00089, 157.9, "8.90e-04\t157\n"},
        {0.0009, 99999, "0.001\t99999\n"},
        {0.1, 123456, "0.10\t1.235e+05\n"},
        {1, 5, "1.0\t5.0\n"},
        {10, 5, "10\t5.0\n"},
    };
    sw_alignment hit = {.bits = NAN, .evalue = NAN};
    check_run("6 evalue bitscore", &hit, "NA\tNA\n");
    for (size_t i = 0; i < SW_COUNT(cases); i++) {
        hit.evalue = cases[i].evalue;
        hit.bits = cases[i].bits;
        check_run("6 evalue bitscore", &hit, cases[i].text);
    }
}

static void commented_table(void)
{
#define OPENING                                                                                    \
    "# BLASTP 2.12.0+ format, written by sw-search\n# Query: q1 the query\n# Database: db\n"
    check_run("7 qseqid score", &known,
              OPENING "# Fields: query id, score\n# 1 hits found\nq1\t42\n"
                      "# BLAST processed 1 queries\n");
    check_run("7", NULL, OPENING "# 0 hits found\n# BLAST processed 1 queries\n");
}

static void pairwise(void)
{
    check_run(
        "0", &known,
        "BLASTP 2.12.0+\n\n\nReference: written by swsearch, an exact Smith-Waterman search.\n\n\n"
        "Database: db\n           1,000 sequences; 1,002,003 total letters\n\n\n"
        "Query= q1 the query\n\nLength=10\n"
        "                                                                      Score     E\n"
        "Sequences producing significant alignments:                          (Bits)  Value\n\n"
        "s\\x1b b\\xc2\\x9b\xc3\xa9                                                     "
        "20.2    0.50\n\n\n"
        ">s\\x1b b\\xc2\\x9b\xc3\xa9\nLength=9\n\n"
        " Score = 20.2 bits (42),  Expect = 0.50\n"
        " Identities = 3/9 (33%), Positives = 4/9 (44%), Gaps = 4/9 (44%)\n\n"
        "Query  2  MXD--CCW*  8\n"
        "          MX+    W \n"
        "Sbjct  3  MXEA*--WK  9\n\n\n"
        "Lambda      K\n   0.267   0.0410\n\nEffective search space used: 10020030\n\n\n");
}

static void a3m(void)
{
    check_run("a3m", &known,
              ">q1 the query\nAMXDCCWXAA\n>s\\x1b b\\xc2\\x9b\xc3\xa9\n-MXEax--WK--\n");
}

static void cigar(void)
{
    CHECK(known.cigar && strcmp(known.cigar, "3M2D2I2M") == 0);
}

static void wrong_specs(void)
{
    static const char *const cases[][2] = {
        {"", "no format"},          {"9", "no format '9'"}, {"0 qseqid", "no columns"},
        {"tblout", " stockholm, "}, {"6 taxid", "'taxid'"}, {"6 std taxid", " scovhsp"},
    };
    for (size_t i = 0; i < SW_COUNT(cases); i++) {
        sw_report *report;
        CHECK_EQUAL(open_report(cases[i][0], &report), SW_EUSAGE);
        CHECK(!report && strstr(sw_error_text(&check_error), cases[i][1]));
    }
}

static void traceback_only_where_needed(void)
{
    static const char *const specs[] = {"7 qseqid sacc stitle qlen slen evalue bitscore score",
                                        "6 score qend", "6", "0", "a3m"};
    for (size_t i = 0; i < SW_COUNT(specs); i++) {
        sw_report *report;
        CHECK_OK(open_report(specs[i], &report));
        CHECK_EQUAL(asked.with_alignments, i > 0);
        sw_report_close(report);
    }
}

static sw_status refuse(void *context, const void *bytes, size_t size, sw_error *err)
{
    (void)context, (void)bytes, (void)size, (void)err;
    return SW_EIO;
}

static void sinks(void)
{
    const sw_search_summary search = {.queries = 3};
    sw_report *report;
    CHECK_OK(open_report("7", &report));
    CHECK_EQUAL(sw_report_finish(report, &check_error), SW_EUSAGE);
    CHECK_OK(sw_report_start(report, &search, &(sw_sink){refuse, NULL}, &check_error));
    CHECK_EQUAL(sw_report_finish(report, &check_error), SW_EIO);
    CHECK(strstr(sw_error_text(&check_error), "cannot write"));

    char text[64] = "";
    FILE *file = fmemopen(text, sizeof text, "w");
    CHECK_OK(sw_report_start(report, &search, &(sw_sink){sw_write_to_file, file}, &check_error));
    CHECK_OK(sw_report_finish(report, &check_error));
    CHECK(fclose(file) == 0 && strcmp(text, "# BLAST processed 3 queries\n") == 0);
    sw_report_close(report);
}

static void wrong_options(void)
{
    sw_report *report;
    style.sort_hits = 5;
    CHECK_EQUAL(open_report("0", &report), SW_EUSAGE);
    CHECK(strstr(sw_error_text(&check_error), "`sort_hits`"));
    sw_report_options_init(&style);
    style.size += 8;
    CHECK_EQUAL(open_report("0", &report), SW_EUSAGE);
    sw_report_options_init(&style);
}

static void encode(const char *letters, uint8_t *codes)
{
    for (; *letters; letters++)
        *codes++ = (uint8_t)sw_residue_code(*letters);
}

/* Shares such as 201/1600 lie exactly between two roundings, or within an error of that. */
static void numbers_print_as_by_printf(void)
{
    static const double unusual[] = {0,    -0.0,   -1.5,  9.995,   9.9951e-5,
                                     1e-5, 5e-324, 1e300, INFINITY};
    sw_buffer own = {0};
    uint64_t seed = 1;
    for (size_t i = 0; i < 40000; i++) {
        const int decimals = (int)(i % (SW_MOST_DECIMALS + 1));
        double value = 100.0 * random_below(&seed, 2000) / (80 * (1 + random_below(&seed, 25)));
        if (i / 4 < SW_COUNT(unusual))
            value = unusual[i / 4];
        else if (random_below(&seed, 2))
            value *= pow(10, random_between(&seed, -200, 9));
        own.size = 0;
        sw_text text = sw_text_begin(&own, &check_error);
        sw_put_fixed(&text, value, decimals);
        sw_put_scientific(&text, value, decimals);
        const size_t size = own.size;
        sw_put_format(&text, "%.*f%.*e", decimals, value, decimals, value);
        CHECK_OK(sw_text_end(&text));
        CHECK(own.size == 2 * size && memcmp(own.data, own.data + size, size) == 0);
    }
    sw_buffer_free(&own);
}

int main(void)
{
    encode("AMXDCCW*AA", query_codes);
    encode("GGMXEA*WK", subject_codes);
    table['D' - 'A'].against['E' - 'A'] = 2;
    sw_query_job job = {.plain = profile};
    job.plain.rows = query_codes;
    const sw_traced traced = {&(sw_box){.job = &job}, path, .residues = subject_codes};
    CHECK_OK(sw_describe_alignment(&traced, &(sw_mode){0}, true, &arena, &known, &check_error));
    sw_report_options_init(&style);
    RUN(columns);
    RUN(diamonds_columns);
    RUN(statistics_print_as_in_blastp);
    RUN(numbers_print_as_by_printf);
    RUN(commented_table);
    RUN(pairwise);
    RUN(a3m);
    RUN(cigar);
    RUN(wrong_specs);
    RUN(wrong_options);
    RUN(sinks);
    RUN(traceback_only_where_needed);
    sw_arena_free(&arena);
    return check_done();
}
