"""diamond follows DIAMOND's conventions."""

import gzip
import re
from pathlib import Path

import pytest
from fronts import LETTERS, front, try_front, write_taxonomy
from support import parse_fasta, rows, write_fasta

RECORDS = [(f"s{length} title", LETTERS[:length]) for length in range(100, 60, -1)]
QUERIES = [RECORDS[0], ("none", "PPPP")]
SEARCH = "diamond blastp -d db -q q.fa"


@pytest.fixture(autouse=True)
def database(in_empty_folder):
    front("diamond makedb -d db --in", write_fasta("db.fa", RECORDS))
    write_fasta("q.fa", QUERIES)


def lengths(options):
    return [int(length) for length in front(f"{SEARCH} -f 6 slen {options}").split()]


@pytest.mark.parametrize(
    "options, longest, count",
    [
        ("", 100, 25),
        ("-k0 --more-sensitive --iterate -b 2 -c1", 100, 40),
        ("-k 3 --iterate fast sensitive", 100, 3),
        ("-k 3 --no-self-hits", 99, 3),
        ("--top 0 --no-self-hits", 99, 1),
        ("--top 100", 100, 40),
        ("--query-cover 90", 100, 11),
        ("-e 1e-300", 0, 0),
        ("-e 1e-300 --min-score 30", 100, 25),
    ],
)
def test_which_hits(options, longest, count):
    assert lengths(options) == list(range(longest, longest - count, -1))


def test_min_score_is_in_bits():
    bits = [float(value) for value in front(f"{SEARCH} -k0 -f 6 bitscore").split()]
    assert 0 < len(lengths("-k0 --min-score 170")) == sum(value >= 170 for value in bits) < 40


def test_an_identity_of_0_does_not_undo_the_other():
    """Galaxy always passes both."""
    write_fasta("q.fa", [("q", LETTERS[:80] + "W" + LETTERS[81:100])])
    exact = lengths("-k0 --id 100")
    assert 0 < len(exact) < 40
    assert lengths("-k0 --id 100 --approx-id 0") == lengths("-k0 --approx-id 100 --id 0") == exact


def test_the_names_of_files():
    assert front("diamond blastp -d db.dmnd -k1", stdin=Path("q.fa").read_text()) != ""
    assert front("diamond blastp -d db.fa -q q.fa") == front(SEARCH)
    for name in "out", "out.gz":
        front(f"{SEARCH} --compress 1 -o {name}")
        assert gzip.decompress(Path("out.gz").read_bytes()).decode() == front(SEARCH)
        Path("out.gz").unlink()


def test_headers_and_queries_without_hits():
    line = f"{SEARCH} -k1 --unal 1 --al al --un un -f"
    table = "s100\ts100\t100\nnone\t*\t-1\n"
    assert front(line, "6 qseqid sseqid pident") == table
    assert [*parse_fasta(Path("al").read_text()), *parse_fasta(Path("un").read_text())] == QUERIES
    line += " 6 qseqid sseqid pident --header"
    assert front(line, "simple") == "qseqid\tsseqid\tpident\n" + table
    assert re.fullmatch(f"(# .*\n){{3}}{re.escape(table)}", front(line))


def test_taxa():
    write_taxonomy()
    Path("map").write_text("accession.version\ttaxid\ns100\t9606\ns99\t562\n")
    taxonomy = "--taxonmap map --taxonnodes nodes.dmp --taxonnames names.dmp"
    front(f"diamond makedb -d db --in db.fa {taxonomy}")
    assert rows(front(f"{SEARCH} -k3 -f 6 staxids sscinames sphylums")) == [
        ["9606", "Homo sapiens", "Chordata"],
        ["562", "Escherichia coli", "N/A"],
        ["", "N/A", "N/A"],
    ]
    assert lengths("--taxonlist 2") == [99] and lengths("--taxon-exclude 2,7711 -k1") == [98]


def test_getseq_and_dbinfo():
    assert parse_fasta(front("diamond getseq -d db")) == RECORDS
    assert parse_fasta(front("diamond getseq -d db --seq 2 40")) == [RECORDS[1], RECORDS[39]]
    assert re.search(r"Sequences  40\n +Letters  3220\n", front("diamond dbinfo -d db"))


def test_proteins_that_look_like_dna():
    text = ">a\n" + "ACGT" * 100 + "\n"
    done = try_front("diamond makedb -d dna", stdin=text)
    assert done.returncode == 1 and "give --ignore-warnings" in done.stderr
    front("diamond makedb -d dna --ignore-warnings", stdin=text)
    assert front("diamond blastp -d dna --ignore-warnings -f 6 nident", stdin=text) == "400\n"


@pytest.mark.parametrize(
    "line, words",
    [
        ("diamond", "no command"),
        ("diamond cluster -d db --member-cover 80", "'cluster' is not supported"),
        ("diamond view --daa x", "'view' is not supported"),
        ("diamond blastp -q q.fa", "--db"),
        ("diamond blastp -d absent -q q.fa", "absent: "),
        (f"{SEARCH} -f 100", "--outfmt 100 is not supported"),
        (f"{SEARCH} -f 6 qqual", "--outfmt: unknown column 'qqual'"),
        (f"{SEARCH} -F15", "-F15 is not supported"),
        (f"{SEARCH} --un q.fa", "write elsewhere"),
        ("diamond getseq -d db --seq 41", "from 1 to 40"),
    ],
)
def test_faults(line, words):
    done = try_front(line)
    assert done.returncode == 1 and words in done.stderr
