"""What a PSSM or an alignment brings to a search, and which of them are refused."""

import gzip
import itertools
import os
import random
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest
from fronts import front, try_front
from profiles import drifted, make_chains, search_from, try_from
from searching import CPU, search, started
from support import attempt, parse_fasta, random_protein, run, write_fasta

PAM = "--matrix", "PAM30", "--gap-open", 10, "--gap-extend", 1
STOCKHOLM, CLUSTAL = "# STOCKHOLM 1.0\n", "CLUSTAL W (1.83) multiple sequence alignment\n\n\n"


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    db, queries = make_chains(tmp_path_factory.mktemp("chains"))
    return db, write_fasta(db.with_name("one.fa"), parse_fasta(queries.read_text())[:1])


@pytest.fixture
def pam_hits(first):
    """The hits of the PSSM in the file p."""
    return search(*first, *PAM, "--iterations", 2, "--out-pssm", "p")


def test_a_pssm_brings_its_matrix_and_gap_costs(first, pam_hits):
    db, text = first[0], Path("p").read_bytes()
    assert search_from(db, "--in-pssm", "p") == pam_hits != ""
    assert search_from(db, "--in-pssm", "p", "--matrix", "pam30") == pam_hits
    piped = run("sw-search", *CPU, "-d", db, "--in-pssm", "-", stdin=gzip.compress(text * 2))
    assert piped == pam_hits * 2
    for shard in 1, 2:
        search_from(db, "--in-pssm", "p", "--shard", f"{shard}/2", "-o", f"part{shard}")
    assert search_from(db, "--in-pssm", "p", "--merge", "part1", "part2") == pam_hits
    report = front(f"psiblast -in_pssm p -db {db}")
    assert "Matrix: PAM30\nGap Penalties: Existence: 10, Extension: 1\n" in report


def test_given_gap_costs_replace_those_of_a_pssm(first, pam_hits):
    Path("nine").write_text(Path("p").read_text().replace("gapOpen 10", "gapOpen 9"))
    wanted = search_from(first[0], "--in-pssm", "nine")
    assert search_from(first[0], "--in-pssm", "p", "--gap-open", 9) == wanted != pam_hits


@pytest.mark.parametrize(
    "old, new, cause",
    [
        ('"PAM30"', '"PAM70"', "this PSSM is for PAM70 with gap costs 10/1, and the first for"),
        ("gapOpen 10", "gapOpen 9", "this PSSM is for PAM30 with gap costs 9/1"),
        ('matrixName "PAM30",', "", "this PSSM is for BLOSUM62"),
        ('"PAM30"', '"./p"', "the matrix './p', which is not built in"),
        ("gapOpen 10", "gapOpen 99999999999", "the gap cost 1e+11 is not from 0"),
    ],
)
def test_the_pssms_of_a_file_must_agree(first, pam_hits, old, new, cause):
    text = Path("p").read_text()
    Path("two").write_text(text + text.replace(old, new))
    done = try_from(first[0], "--in-pssm", "two", "-o", "hits")
    assert done.returncode == 1 and cause in done.stderr and not os.path.exists("hits")


def test_another_matrix_than_the_pssms_is_refused(first, pam_hits):
    done = try_from(first[0], "--in-pssm", "p", "--matrix", "BLOSUM45")
    assert done.returncode == 2 and "made with PAM30, not BLOSUM45" in done.stderr


def layouts(rows):
    """The same alignment in each format."""
    named = [(f"row{i}", row) for i, row in enumerate(rows)]

    def blocks(after_row, after_block):
        return "".join(
            "".join(f"{name}    {row[at : at + 25]}{after_row}\n" for name, row in named)
            + after_block
            for at in range(0, len(rows[0]), 25)
        )

    return [
        "".join(f">{name}\n{row}\n" for name, row in named),
        STOCKHOLM + blocks("", "\n") + "//\n",
        CLUSTAL + blocks(" 25", "        *: . *\n\n"),
        "CLUSTAL O(1.2.4) multiple sequence alignment\n\n" + blocks("\t25", "     \n\n"),
        "MUSCLE (3.8) multiple sequence alignment\n\n\n" + blocks("", "  **\n\n")[:-2],
        "CLUSTAL FORMAT for T-COFFEE Version_13, CPU=0.00 sec, Nseq=4\n\n" + blocks("", "\n"),
    ]


def family():
    rng = random.Random(2)
    root = random_protein(rng, 64)
    rows = [drifted(rng, root)[:60] for _ in range(4)]
    return [f"{row[: 9 * i]}---{row[9 * i :]}" for i, row in enumerate(rows)]


def psiblasts_profile(db, text, *options):
    front(f"psiblast -in_msa - -db {db} -out_pssm p", *options, stdin=text)
    return Path("p").read_text()


def test_clustal_gives_the_profile_of_the_other_formats(first):
    assert len({psiblasts_profile(first[0], text) for text in layouts(family())}) == 1


def test_any_row_can_be_the_query(first):
    a, b, c, d = family()
    wanted = psiblasts_profile(first[0], layouts([c, a, b, d])[0]).replace("row0", "row2")
    for text in layouts([a, b, c, d])[:3]:
        assert psiblasts_profile(first[0], text, "-msa_master_idx", 3) == wanted
        done = try_front(f"psiblast -in_msa - -db {first[0]} -msa_master_idx 5", stdin=text)
        assert done.returncode == 1 and "is 5, but the alignment has 4 rows" in done.stderr


def test_an_a3m_row_with_insertions_can_be_the_query(first):
    a3m = ">a\nACDEFGHIK\n>b\nACwwDEYGHIK\n>c\nSCNEFGHppLK\n"
    fasta = ">b\nACWWDEYGH--IK\n>a\nAC--DEFGH--IK\n>c\nSC--NEFGHPPLK\n"
    wanted = psiblasts_profile(first[0], fasta)
    assert psiblasts_profile(first[0], a3m, "-msa_master_idx", 2) == wanted


def test_more_pseudocounts_give_the_rows_less_weight(first):
    def weight(count):
        options = "-pseudocount", count, "-out_ascii_pssm", "table"
        psiblasts_profile(first[0], layouts(family())[0], *options)
        return float(Path("table").read_text().split("\n")[40].split()[-1])

    assert weight(1) == pytest.approx(10 * weight(10), abs=0.06) and weight(10) > 0


@pytest.mark.parametrize("bases", ["ACGT", "acgu"])
def test_an_alignment_of_nucleotides_is_refused(first, bases):
    rng = random.Random(1)
    rows = ["".join(rng.choices(bases, k=30)) + "--N" for _ in range(2)]
    for text in layouts(rows)[:3]:
        Path("msa").write_text(text)
        done = try_from(first[0], "--query-msa", "msa")
        assert done.returncode == 1 and "line 1: this looks like an alignment of nuc" in done.stderr
        search_from(first[0], "--query-msa", "msa", "--alphabet", "protein")
    assert "nucleotides" in try_front(f"psiblast -in_msa msa -db {first[0]}").stderr


def test_the_front_ends_make_no_profile_of_a_gene(first):
    gene = write_fasta("gene.fa", [("g", "".join(random.Random(1).choices("ACGT", k=200)))])
    db, query = first
    for line in (
        f"jackhmmer {gene} {db}",
        f"jackhmmer {query} {gene}",
        f"psiblast -query {gene} -db {db}",
    ):
        done = try_front(line)
        assert done.returncode == 1 and "nucleotide" in done.stderr


PSSM = "PssmWithParameters ::= { pssm {\n"
ROW = "ACDEFGHIKLMNPQRSTVWY" * 50


@pytest.mark.parametrize(
    "option, start, repeated, limit",
    [
        ("--query-msa", ">q\n", ROW + "\n", "16777216 columns"),
        ("--query-msa", "", ">q\nW\n", "4194304 rows"),
        ("--query-msa", STOCKHOLM, f"#=GF CC {ROW}\n", "1073741824 bytes"),
        ("--query-msa", CLUSTAL, f"a {ROW}\n\n", "16777216 columns"),
        ("--query-msa", "", "\n", "33554432 lines"),
        ("--in-pssm", "", " \n", "16 MiB and 16 KiB"),
        ("--in-pssm", PSSM + "scores {\n", "1,\n", "16 MiB and 16 KiB"),
        ("--in-pssm", PSSM + 'title "', ROW + "\n", "16 MiB"),
        ("--in-pssm", PSSM, f'ncbieaa "{ROW}"\n', "at most 1048576 positions"),
    ],
    ids=lambda text: text[:12],
)
def test_endless_input_is_refused(first, option, start, repeated, limit):
    chunk = (repeated * (2**20 // len(repeated))).encode()
    with started("-d", first[0], option, "-", stdout=subprocess.DEVNULL) as process:
        with suppress(BrokenPipeError), open(process.stdin.fileno(), "wb", closefd=False) as pipe:
            for text in itertools.chain([start.encode()], itertools.repeat(chunk, 1100)):
                pipe.write(text)
        assert process.wait(60) == 1 and limit in process.stderr.read().decode()


def test_split_rounds_keep_the_scores_of_a_pssm_that_finds_nothing(first, pam_hits):
    Path("p").write_text(Path("p").read_text().replace("        -1,\n", "        2,\n"))
    options = "--iterations", 2, "--comp-based-stats", 0, "--inclusion-evalue", 0
    line = first[0], "--in-pssm", "p", *options
    search_from(*line, "--round", 1, "-o", "round")
    assert search_from(*line, "--round", 2, "--round-file", "round") == search_from(*line) != ""


@pytest.mark.parametrize("options", ["--outfmt 6", "--outfmt a3m", "--outfmt stockholm"])
@pytest.mark.parametrize("count", [500, 501])
def test_an_iterated_search_says_that_the_default_limit_cut_its_list(options, count):
    letters = random_protein(random.Random(1), 30)
    db = write_fasta("db.fa", [(f"s{i}", letters) for i in range(count)])
    inputs = "-d", db, "-q", write_fasta("q.fa", [("q", letters)]), "--iterations", 3
    done = attempt("sw-search", *CPU, *inputs, *options.split())
    assert "s499" in done.stdout and "s500" not in done.stdout
    assert done.stderr.count("--max-hits") == (count > 500)
