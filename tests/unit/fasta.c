/* The FASTA reader's ways with queries, and with input that arrives in pieces. */
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/base/buffer.h"
#include "format/input/fasta.h"
#include "format/seq/alphabet.h"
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
        "\x28\xb5\x2f\xfd\x00\x58\x29\x00\x00>d\nP\n" /* a stored zstd block */
        ">e\n 1 h\n\0>f\nW\0";
    for (size_t cut = 0; cut < sizeof bytes; cut++)
        CHECK(!strcmp(read_in_two((sw_fasta_options){0}, bytes, sizeof bytes - 1, cut),
                      "1:a x=" LONG_LINE "MKV 5:d=P 7:e=H 9:f=W "));
    static const char wide[] = "\xfe\xff\0>\0c\xd8\x34\xdd\x1e\0\r\0\n\0Y\0\r"
                               "\xfe\xff\0>\0d\0\n\0W";
    for (size_t cut = 0; cut < sizeof wide; cut++)
        CHECK(!strcmp(read_in_two((sw_fasta_options){0}, wide, sizeof wide - 1, cut),
                      "1:c\xf0\x9d\x84\x9e=Y 3:d=W "));
}

static void only_letters_and_known_fillers_pass(void)
{
    for (int byte = 0; byte < 256; byte++) {
        for (size_t at = 4; at < 24; at++) {
            char text[] = ">a\n" LONG_LINE "\n";
            text[at] = (char)byte;
            const char *result = read_in_two((sw_fasta_options){0}, text, sizeof text - 1, 0);
            const bool filler = byte && strchr("-~ \t\v\f\r\n\x1a\xa0", byte);
            const int code = sw_residue_code(byte);
            if (code >= 0)
                CHECK_EQUAL(result[at + 1], sw_residue_letter((uint8_t)code));
            else if (byte == '.' || byte == '/' || byte == ':')
                CHECK_EQUAL(result[at + 1], '*');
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
    CHECK(!strcmp(queries("# ours\nPEP\n>\nW\n"), "2:Query_1=PEP 3:Query_2=W "));
    CHECK(strstr(queries("mkv\n>b\nW\n"), "line 1: residues with no header"));
    CHECK(strstr(queries("Insulin\n" LONG_LINE "\n"), "line 2: residues with no header"));
    CHECK(strstr(queries("Asp-Arg-Val\n"), "three-letter"));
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
    const sw_fasta_options forced = {.queries = true, .alphabet = SW_ALPHABET_PROTEIN};
    CHECK(!strcmp(read_in_two(forced, GENE, strlen(GENE), 0), "1:Query_1=" GENE " "));
}

/* Reading past a blank line would block, and the alarm would end the test. */
static void a_blank_line_ends_an_interactive_query(void)
{
    static const char *const turns[][2] = {
        {"\n>a\nMKV\nPEP\n\n", "2:a=MKVPEP "}, {"W\r\n\r\n", "6:Query_2=W "},
        {">bad\nM%\n\n", "8:bad= "},           {"P\r \r", "11:Query_4=P "},
        {"\n" GENE "\n\n", "13:Query_5= "},    {"ID   x\nAC   y;\n\n", "15:Query_6= "},
        {">empty\n\n", "18:empty= "},          {"MK?\n\n", "20:Query_8= "},
        {">\nW\n\n", "22:Query_9=W "},         {"#MKV\n\n", "25:Query_10= "},
    };
    open_reader((sw_fasta_options){SW_FASTA_LIST, .queries = true, .interactive = true});
    for (size_t i = 0; i < SW_COUNT(turns); i++) {
        send_bytes(turns[i][0], strlen(turns[i][0]));
        CHECK(!strcmp(read_records(1), turns[i][1]));
    }
    CHECK(close(writer) == 0);
    CHECK(!strcmp(read_records(1), ""));
    CHECK_EQUAL(sw_fasta_faults(fasta), 6);
}

static void a_wait_can_be_stopped(void)
{
    int stop[2];
    CHECK(pipe(stop) == 0);
    open_reader((sw_fasta_options){.stop_fd = stop});
    send_bytes(">a\nMKV\n>b\nW", 11);
    CHECK(!strcmp(read_records(1), "1:a=MKV "));
    CHECK(write(stop[1], "", 1) == 1);
    const sw_record *record;
    CHECK_EQUAL(sw_fasta_next(fasta, &record, &check_error), SW_ESTOPPED);
    sw_fasta_close(fasta);

    char fifo[] = "fifo.XXXXXX";
    CHECK(close(mkstemp(fifo)) == 0 && unlink(fifo) == 0 && mkfifo(fifo, 0600) == 0);
    CHECK_OK(sw_fasta_open(fifo, &(sw_fasta_options){.stop_fd = stop}, &fasta, &check_error));
    CHECK_EQUAL(sw_fasta_next(fasta, &record, &check_error), SW_ESTOPPED);
    sw_error_clear(&check_error);
    CHECK(unlink(fifo) == 0 && close(writer) == 0 && close(stop[0]) == 0 && close(stop[1]) == 0);
}

static const char *read_text(sw_fasta_options options, const char *text)
{
    return read_in_two(options, text, strlen(text), 0);
}

static void stops_are_kept_on_request(void)
{
    const char text[] = ">a\nMK.V*\n>b\nW.\n>c\n*\n";
    CHECK(!strcmp(read_text((sw_fasta_options){0}, text), "1:a=MK*V 3:b=W "));
    CHECK(!strcmp(read_text((sw_fasta_options){.dot_as_stop = true}, ">a\nM...-V"), "1:a=M***V "));
    CHECK(
        !strcmp(read_text((sw_fasta_options){.keep_final_stop = true}, text), "1:a=MK*V* 3:b=W "));
}

static void lenient_reading_drops_strays_but_joins_no_records(void)
{
    sw_fasta_options lenient = {.queries = true, .lenient = true};
    CHECK(!strcmp(read_text(lenient, ">a\nM.K/W-\n>e\n>\nP.W\n"), "1:a=MK*W 3:e= 4:Query_3=P*W "));
    CHECK(!strcmp(read_text(lenient, ">a\nM?K\nV;note\n"), "1:a=MKV "));
    CHECK(!strcmp(read_text(lenient, ">a\nMKVMKVMKVMKVMKVMKVMKV?1W\n"),
                  "1:a=MKVMKVMKVMKVMKVMKVMKVW "));
    static const char *const refused[][2] = {
        {">a\nMKV>b\nW\n", "line 2: record 'a': '>' in the middle"},
        {">a\nMKV\n;the end>b\nW\n", "line 3: record 'a': a comment in the middle"},
        {">P1;a\nt\nMKV*\nC;x>P1;b\nt\nW*\n", "line 4: record 'P1;a': a comment in the middle"},
        {">a\nMKV\nsp|P1|b\nW\n", "line 3: record 'a': invalid character '|'"},
        {">a\nMKV\nP12345\nW\n", "line 3: record 'a': invalid character '1'"},
        {">a\nMKV\nkinase (yeast)\nW\n", "line 3: record 'a': invalid character '('"},
        {">a\nMKVMKVMKVMKVMKVMKVMKV?>b\nW\n", "line 2: record 'a': invalid character '?'"},
        {">a\nMet Lys Val\n", "three-letter"},
    };
    for (size_t i = 0; i < SW_COUNT(refused); i++)
        CHECK(strstr(read_text(lenient, refused[i][0]), refused[i][1]));
    lenient.alphabet = SW_ALPHABET_NUCLEOTIDE;
    CHECK(!strcmp(read_text(lenient, ">a\nACGTEACGT\n"), "1:a=ACGTACGT "));
    CHECK(!strcmp(read_text(lenient, ">a\nAC.T\n>b\nA--CGT\n"), "1:a=ACNT 3:b=ACGT "));
}

static void a_dash_can_keep_its_place(void)
{
    sw_fasta_options options = {.dash_as_unknown = true};
    CHECK(!strcmp(read_text(options, ">a\n-M-K.W\n"), "1:a=XMXKW "));
    options.alphabet = SW_ALPHABET_NUCLEOTIDE;
    CHECK(!strcmp(read_text(options, ">a\nAC--T\n"), "1:a=ACNNT "));
}

static void nucleotides_are_iupac_letters(void)
{
    sw_fasta_options dna = {.queries = true, .alphabet = SW_ALPHABET_NUCLEOTIDE};
    CHECK(!strcmp(read_text(dna, ">a\nacgu ACGTX\nRYSWKMBDHVN\n"), "1:a=ACGTACGTNRYSWKMBDHVN "));
    CHECK(strstr(read_text(dna, ">a\nACGTEACGT\n"), "line 1: record 'a': 'E', letter 5 of"));
    CHECK(strstr(read_text(dna, ">a\n" LONG_LINE "*\n"), "`mode` blastp or `mode` tblastn"));
    CHECK(strstr(queries(">a\n" GENE "\n"), "`mode` blastx or `mode` blastn"));
    CHECK(strstr(queries("@a\nACGT\n+\nIIII\n"), "`mode` blastx or `mode` blastn"));
    dna.queries = false;
    CHECK(strstr(read_text(dna, ">a\n" LONG_LINE "\n"), "`alphabet` protein"));
    CHECK(strstr(read_text((sw_fasta_options){0}, ">a\n" GENE "\n"), "`alphabet` nucleotide"));
}

static void fastq_records_end_by_the_count_of_qualities(void)
{
    const sw_fasta_options dna = {.queries = true, .alphabet = SW_ALPHABET_NUCLEOTIDE};
    static const char reads[] = "@a x\nAC.T\n+\n@III\n@b\r\nAC\r\ngu\r\n+b\r\n>\r\n@+I\r\n"
                                "@empty\n\n+\n\n>c\nAA\n@d\nC\n+\nA";
    for (size_t cut = 0; cut < sizeof reads; cut++)
        CHECK(!strcmp(read_in_two(dna, reads, sizeof reads - 1, cut),
                      "1:a x=ACNT 5:b=ACGT 15:c=AA 17:d=C "));
    static const char *const broken[][2] = {
        {"@a\nAC\n+\nII\n@b\nAC\n+\nI",
         "1:a=AC standard input: line 5: record 'b': this FASTQ record is cut"},
        {"@a\nAC\n@b\nAC\n+\nII\n", "line 1: record 'a': this FASTQ record has no '+'"},
        {"@a\nAC\n+\nIII\n", "line 4: record 'a': this FASTQ record does not have one quality"},
        {"@a\nACG\n+\nI\n@b\nACG\n+\nIII\n", "line 6: this FASTQ record does not start with '@'"},
        {"@a\nA?\n+\nII\n", "line 2: record 'a': invalid character '?'"},
    };
    for (size_t i = 0; i < SW_COUNT(broken); i++)
        CHECK(strstr(read_text(dna, broken[i][0]), broken[i][1]));
}

static const char *read_letters(const char *letters)
{
    sw_error_clear(&check_error);
    if (sw_fasta_read_letters("q", letters, strlen(letters), &(sw_fasta_options){.queries = true},
                              &found, &check_error) != SW_OK)
        return sw_error_text(&check_error);
    for (size_t i = 0; i < found.size; i++)
        found.data[i] = (uint8_t)sw_residue_letter(found.data[i]);
    CHECK_OK(sw_buffer_append(&found, "", 1, &check_error));
    return (const char *)found.data;
}

static void letters_in_memory_follow_the_same_rules(void)
{
    CHECK(strstr(read_letters("MK%V"), "q: invalid character '%'"));
    CHECK(strstr(read_letters("MK\r\nV\n>b\nW"), "q: line 3: a header"));
    CHECK(strstr(read_letters(GENE), "q: these look like nucleotide"));
    CHECK(!strcmp(read_letters(" 1 mk-v\r\nW*\n"), "MKVW"));
    CHECK(!strcmp(read_letters(""), ""));
}

static const char *deflines(const char *header)
{
    found.size = 0;
    for (sw_defline each = {0}; sw_next_defline(header, (uint32_t)strlen(header), &each);)
        CHECK_OK(sw_buffer_printf(&found, &check_error, "%.*s=%.*s,", (int)each.id_length, each.id,
                                  (int)each.title_length, each.title));
    return (const char *)found.data;
}

static void an_nr_header_has_several_deflines(void)
{
    static const char *const cases[][2] = {
        {"a\1b  two words\1\1 c\tt\1", "a=,b=two words,c=t,"},
        {"A1.1 x >WP_2.1 y\1B2 z >1ABC_A >pir||S1 w", "A1.1=x,WP_2.1=y,B2=z,1ABC_A=,pir||S1=w,"},
        {"s1 >s2 x [Bug] >b y", "s1=,s2=x [Bug],b=y,"},
        {"a length >100 aa [Bug] >95%", "a=length >100 aa [Bug] >95%,"},
        {"a A -> B, C >T, >Q30 reads > WP_1 >", "a=A -> B, C >T, >Q30 reads > WP_1 >,"},
    };
    for (size_t i = 0; i < SW_COUNT(cases); i++)
        CHECK(!strcmp(deflines(cases[i][0]), cases[i][1]));
}

int main(void)
{
    alarm(120);
    RUN(a_read_may_end_at_any_byte);
    RUN(only_letters_and_known_fillers_pass);
    RUN(queries_need_no_header);
    RUN(peptides_are_not_taken_for_genes);
    RUN(a_blank_line_ends_an_interactive_query);
    RUN(a_wait_can_be_stopped);
    RUN(stops_are_kept_on_request);
    RUN(lenient_reading_drops_strays_but_joins_no_records);
    RUN(a_dash_can_keep_its_place);
    RUN(nucleotides_are_iupac_letters);
    RUN(fastq_records_end_by_the_count_of_qualities);
    RUN(letters_in_memory_follow_the_same_rules);
    RUN(an_nr_header_has_several_deflines);
    sw_fasta_close(fasta);
    sw_buffer_free(&found);
    return check_done();
}
