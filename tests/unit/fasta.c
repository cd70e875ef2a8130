/* The FASTA reader's ways with queries, and with input that arrives in pieces. */
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "format/alphabet.h"
#include "format/base/buffer.h"
#include "format/fasta.h"
#include "tests/check.h"

#define LONG_LINE "MKVLAAGHEWFRSTPQMKVLAAGHEW"
#define GENE "ACGTTGCAACGTTGCAACGTTGCAACGTTGCAACGTTGCAACGTTGCAACGTTGCAACGT"

static int writer;
static sw_fasta *fasta;
static sw_buffer found;

/* Standard input becomes a socket on which each write is a read of its own. */
static void open_reader(sw_fasta_options options)
{
    int ends[2];
    CHECK(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) == 0);
    CHECK(dup2(ends[0], STDIN_FILENO) == STDIN_FILENO && close(ends[0]) == 0);
    writer = ends[1];
    sw_fasta_close(fasta);
    CHECK_OK(sw_fasta_open("-", &options, &fasta, &check_error));
}

static void send_bytes(const char *bytes, size_t size)
{
    CHECK(size == 0 || write(writer, bytes, size) == (ssize_t)size);
}

/* Up to `count` records as "LINE:HEADER=RESIDUES ", and then any error. */
static const char *read_records(int count)
{
    found.size = 0;
    sw_error err = {0};
    const sw_record *record;
    while (count-- > 0 && sw_fasta_next(fasta, &record, &err) == SW_OK && record) {
        CHECK_OK(sw_buffer_printf(&found, &check_error, "%d:%.*s=", (int)sw_fasta_line(fasta),
                                  (int)record->header_length, record->header));
        for (uint32_t i = 0; i < record->length; i++)
            CHECK_OK(sw_buffer_printf(&found, &check_error, "%c",
                                      sw_residue_letter(record->residues[i])));
        CHECK_OK(sw_buffer_append(&found, " ", 1, &check_error));
    }
    CHECK_OK(sw_buffer_printf(&found, &check_error, "%s", err.text ? err.text : ""));
    sw_error_clear(&err);
    return (const char *)found.data;
}

static const char *read_in_two(sw_fasta_options options, const char *bytes, size_t size, size_t cut)
{
    open_reader(options);
    send_bytes(bytes, cut);
    send_bytes(bytes + cut, size - cut);
    CHECK(close(writer) == 0);
    return read_records(100);
}

static const char *queries(const char *text)
{
    return read_in_two((sw_fasta_options){.queries = true}, text, strlen(text), 0);
}

static void a_read_may_end_at_any_byte(void)
{
    static const char bytes[] =
        "\xef\xbb\xbf>a x\r\n" LONG_LINE "\r\nmk\xc2\xa0v*\r\r\n"
        "\xff\xfe>\0b\0\r\0\n\0W\0\r\0\n\0"
        "\xfe\xff\0>\0c\xd8\x34\xdd\x1e\0\r\0Y\0\r"
        "\x28\xb5\x2f\xfd\x00\x58\x29\x00\x00>d\nP\n" /* a stored zstd block */
        ">e\n 1 h";
    for (size_t cut = 0; cut < sizeof bytes; cut++)
        CHECK(!strcmp(read_in_two((sw_fasta_options){0}, bytes, sizeof bytes - 1, cut),
                      "1:a x=" LONG_LINE "MKV 5:b=W 7:c\xf0\x9d\x84\x9e=Y 9:d=P 11:e=H "));
}

static void only_letters_and_known_fillers_pass(void)
{
    for (int byte = 0; byte < 256; byte++) {
        for (size_t at = 4; at < 24; at++) {
            char text[] = ">a\n" LONG_LINE "\n";
            text[at] = (char)byte;
            const char *result = read_in_two((sw_fasta_options){0}, text, sizeof text - 1, 0);
            const bool filler = byte && strchr("-.~ \t\v\f\r\n\x1a\xa0", byte);
            const int code = sw_residue_code(byte);
            if (code >= 0)
                CHECK_EQUAL(result[at + 1], sw_residue_letter((uint8_t)code));
            else if (filler)
                CHECK_EQUAL(strlen(result), strlen("1:a=" LONG_LINE));
            else
                CHECK(strstr(result, "line 2: record 'a': ") != NULL);
        }
    }
}

static void queries_need_no_header(void)
{
    CHECK(!strcmp(queries(""), ""));
    CHECK(!strcmp(queries("\nmkv\n\nPEP*"), "2:Query_1=MKVPEP "));
    CHECK(!strcmp(queries(LONG_LINE "\n>b\nW\n"), "1:Query_1=" LONG_LINE " 2:b=W "));
    CHECK(!strcmp(queries("Our queries\n>b\nW\n"), "2:b=W "));
    CHECK(strstr(queries(LONG_LINE "\nMK%\n"), "line 2: invalid character '%'"));
    CHECK(strstr(queries("MK%V\n"), "line 1: this is not FASTA or a bare sequence"));
    CHECK(strstr(queries("sp|P1|X\n" LONG_LINE "\n"), "line 2: residues with no header"));
}

static void peptides_are_not_taken_for_genes(void)
{
    CHECK(!strstr(queries(">a\nGATTACAGATTACAGATTACAGATTACA\n>b\nCATGCATGCATGCATGCATGCATGCATG\n"),
                  "nucleotide"));
    CHECK(strstr(queries(">a\n" GENE "\n"), "nucleotide"));
    const sw_fasta_options forced = {.queries = true, .force_protein = true};
    CHECK(!strcmp(read_in_two(forced, GENE, strlen(GENE), 0), "1:Query_1=" GENE " "));
}

/* Reading past a blank line would block, and the alarm would end the test. */
static void a_blank_line_ends_an_interactive_query(void)
{
    static const char *const turns[][2] = {
        {"\n>a\nMKV\nPEP\n\n", "2:a=MKVPEP "},
        {"W\r\n\r\n", "6:Query_2=W "},
        {">bad\nM%\n\nP\r \r", "11:Query_3=P "},
        {"\n" GENE "\n\n", "13:Query_4=" GENE " "},
    };
    open_reader((sw_fasta_options){SW_FASTA_LIST, .queries = true, .interactive = true});
    for (size_t i = 0; i < SW_COUNT(turns); i++) {
        send_bytes(turns[i][0], strlen(turns[i][0]));
        CHECK(!strcmp(read_records(1), turns[i][1]));
    }
    CHECK(close(writer) == 0);
    CHECK(!strcmp(read_records(1), ""));
    CHECK_EQUAL(sw_fasta_faults(fasta), 1);
}

int main(void)
{
    alarm(120);
    RUN(a_read_may_end_at_any_byte);
    RUN(only_letters_and_known_fillers_pass);
    RUN(queries_need_no_header);
    RUN(peptides_are_not_taken_for_genes);
    RUN(a_blank_line_ends_an_interactive_query);
    sw_fasta_close(fasta);
    sw_buffer_free(&found);
    return check_done();
}
