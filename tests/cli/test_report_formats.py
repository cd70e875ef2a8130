"""The output formats as other programs and people read them."""

import csv
import io
import re
from xml.etree import ElementTree

import pytest
from Bio import SearchIO
from searching import search
from support import PROTEINS, QUERIES, parse_fasta, rows, write_fasta

# Biopython has no label for the coverage columns of format 7, in blastp's output either.
COLUMNS = "qseqid sseqid qacc sacc stitle qlen slen qstart qend sstart send qseq sseq evalue "
COLUMNS += "bitscore score length pident nident mismatch positive ppos gapopen gaps btop"
TOP = ("--max-hits", 12)


def hit_rows(columns):
    return rows(search(PROTEINS, QUERIES, *TOP, "--outfmt", f"6 {columns}"))


def parsed(text, **options):
    return list(SearchIO.parse(io.StringIO(text), "blast-tab", **options))


@pytest.mark.parametrize("number", ["6", "7"])
def test_biopython_reads_the_default_columns(number):
    results = parsed(search(PROTEINS, QUERIES, *TOP, "--outfmt", number), comments=number == "7")
    found = [
        (hsp.query_id, hsp.hit_id, hsp.query_start + 1, hsp.hit_end, hsp.evalue, hsp.bitscore)
        for result in results
        for hsp in result.hsps
    ]
    wanted = hit_rows("qseqid sseqid qstart send evalue bitscore")
    assert len(results) == 4 and found == [(*row[:2], *map(float, row[2:])) for row in wanted]


@pytest.mark.parametrize("number", ["6", "7"])
def test_biopython_reads_chosen_columns(number):
    options = {"comments": True} if number == "7" else {"fields": COLUMNS}
    text = search(PROTEINS, QUERIES, *TOP, "--outfmt", f"{number} {COLUMNS}")
    subjects = {header.split()[0]: letters for header, letters in parse_fasta(PROTEINS.read_text())}
    hits = [hit for result in parsed(text, **options) for hit in result]
    assert len(hits) > 20
    for hit in hits:
        hsp, subject = hit.hsps[0], subjects[hit.id]
        assert hit.seq_len == len(subject)
        assert str(hsp.hit.seq).replace("-", "") == subject[hsp.hit_start : hsp.hit_end]
        assert hsp.ident_num + hsp.mismatch_num + hsp.gap_num == hsp.aln_span


def test_biopython_reads_a_query_without_hits():
    queries = write_fasta("q.fasta", [("none here", "PP"), parse_fasta(QUERIES.read_text())[0]])
    text = search(PROTEINS, queries, "--outfmt", "7", "--evalue", "1e-10")
    empty, full = parsed(text, comments=True)
    assert (empty.id, empty.description, len(empty)) == ("none", "here", 0)
    assert len(full) > 0 and full.program == "blastp" and full.target == str(PROTEINS)


def test_pairwise_text_shows_the_tables_alignments():
    found = []
    for hit in search(PROTEINS, QUERIES, *TOP, "--outfmt", "0").split("\n>")[1:]:
        row = [hit.split()[0]]
        for label in "Query", "Sbjct":
            lines = re.findall(rf"^{label}  (\d+) +(\S+)  (\d+)$", hit, re.MULTILINE)
            row += [lines[0][0], lines[-1][2], "".join(line[1] for line in lines)]
        found.append(row)
    assert found == hit_rows("sseqid qstart qend qseq sstart send sseq")


@pytest.mark.filterwarnings("ignore::Bio.BiopythonWarning")
@pytest.mark.parametrize("number, parser", [("0", "blast-text"), ("5", "blast-xml")])
def test_biopython_reads_whole_reports(number, parser):
    entries = parse_fasta(QUERIES.read_text())
    queries = write_fasta("q.fasta", [("none", "P"), *entries, ("nor this", "P")])
    text = search(PROTEINS, queries, *TOP, "--outfmt", number)
    results = list(SearchIO.parse(io.StringIO(text), parser))
    assert [len(result) > 0 for result in results] == [False, *[True] * len(entries), False]
    found = [
        [hsp.query_id, hit.id, hit.seq_len, hsp.query_start + 1, hsp.hit_end, hsp.hit.seq]
        for result in results
        for hit in result
        for hsp in hit
    ]
    wanted = hit_rows("qseqid sseqid slen qstart send sseq")
    assert [list(map(str, row)) for row in found] == wanted


def search_itself(header, spec):
    fasta = write_fasta("a.fasta", [(header, parse_fasta(QUERIES.read_text())[0][1])])
    return search(fasta, fasta, "--outfmt", spec)


def test_headers_stay_text_in_xml():
    text = search_itself('a<b> &amp; "]]>" \xe9 \xc3\xa9 \x1b \x85 \xef\xbf\xbf \xed\xa0', "5")
    tree = ElementTree.fromstring(text.encode("ascii"))
    title = '&amp; "]]>" \xe9 \xe9 \\x1b \\x85 \ufffd \xed\xa0'
    assert [tree.findtext(f".//Hit_{name}") for name in ("id", "def")] == ["a<b>", title]
    assert tree.findtext(".//Iteration_query-def") == "a<b> " + title


def test_xml_is_whole_without_queries():
    tree = ElementTree.fromstring(search(PROTEINS, "-", "--outfmt", "5"))
    assert tree.findtext("BlastOutput_program") == "blastp" and not tree.findall(".//Iteration")


@pytest.mark.parametrize("spec, delimiter", [("10", ","), ("10 delim=;", ";")])
def test_headers_stay_text_in_csv(spec, delimiter):
    header = '"a,b; "c", d'
    text = search_itself(header, f"{spec} sseqid stitle qstart")
    assert list(csv.reader(io.StringIO(text), delimiter=delimiter)) == [['"a,b;', header, "1"]]


@pytest.mark.parametrize("name", ["=1+1", "@SUM(A1)", "-2+A1"])
def test_no_header_is_a_formula_in_csv(name):
    assert search_itself(name, "10 sseqid qstrand") == f'"\'{name}",+\n'


def test_an_nr_header_is_several_deflines():
    text = search_itself("A1.1 one\x01B2.1\x01C3.1 three", "6 sseqid sallseqid stitle salltitles")
    assert rows(text) == [["A1.1", "A1.1;B2.1;C3.1", "A1.1 one", "A1.1 one<>B2.1<>C3.1 three"]]


def test_a3m_has_one_alignment_for_each_query():
    blocks = [
        parse_fasta(block)
        for block in search(PROTEINS, QUERIES, *TOP, "--outfmt", "a3m").split("\n\n")
    ]
    assert [block[0] for block in blocks] == parse_fasta(QUERIES.read_text())
    for (_, query), *hits in blocks:
        assert {len(re.sub("[a-z]", "", letters)) for _, letters in hits} == {len(query)}
    found = [letters.upper().replace("-", "") for block in blocks for _, letters in block[1:]]
    assert found == [letters.replace("-", "") for (letters,) in hit_rows("sseq")]


@pytest.mark.parametrize(
    "flag",
    [
        "--all-scores",
        *(f"--outfmt={spec}" for spec in ("6 std stitle", "7 std stitle", "0", "5", "a3m")),
    ],
)
def test_control_characters_never_come_out_raw(flag):
    header = "id\x1b[2J\x07 one\ttwo\x01three\x7f\xc2\x9bfour"
    fasta = write_fasta("a\x1b.fasta", [(header, parse_fasta(QUERIES.read_text())[0][1])])
    text = search(fasta, fasta, flag)
    assert r"id\x1b[2J\x07" in text and not re.search("[\0-\x08\x0b-\x1f\x7f-\x9f]", text)
    assert {line.count("\t") for line in text.split("\n")} <= {0, 2 if "all" in flag else 12}
