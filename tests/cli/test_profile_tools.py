"""Profiles and alignments to and from psiblast, HMMER and HH-suite."""

import re
from pathlib import Path

import pytest
from profiles import search_from
from searching import search
from support import PROTEINS, QUERIES, parse_fasta, rows, write_fasta
from test_other_tools import tool

PSIBLAST = "psiblast", "-db", "db", "-comp_based_stats", 0, "-evalue", 1e-10, "-max_hsps", 1
SCORES = "6 sseqid score"


@pytest.fixture
def query():
    tool("makeblastdb", "-in", PROTEINS, "-dbtype", "prot", "-out", "db")
    header, letters = parse_fasta(QUERIES.read_text())[0]
    return write_fasta("q.fa", [(f'{header} with "quotes"', f"{letters[:20]}XU{letters[20:]}")])


@pytest.mark.parametrize("writer", ["psiblast", "sw-search"])
def test_both_programs_score_alike_with_eithers_pssm(query, writer):
    if writer == "psiblast":
        tool(*PSIBLAST, "-query", query, "-num_iterations", 2, "-out_pssm", "p")
    else:
        search(PROTEINS, query, "--iterations", 2, "--out-pssm", "p")
    theirs = rows(tool(*PSIBLAST, "-in_pssm", "p", "-outfmt", SCORES))
    ours = dict(rows(search_from(PROTEINS, "--in-pssm", "p", "--outfmt", SCORES)))
    assert all(int(ours[subject]) >= int(score) for subject, score in theirs)
    assert sum(ours[subject] == score for subject, score in theirs) > 0.7 * len(theirs) > 3


def test_the_table_has_psiblasts_layout(query):
    def layout(path):
        lines = Path(path).read_text().split("\n")
        body = [line.split() for line in lines[3:-7]]
        width = 3 + any(abs(int(word)) > 9 for words in body for word in words[2:22])
        for line, words in zip(lines[3:], body, strict=False):
            assert line[9:].startswith("".join(word.rjust(width) for word in words[2:22]) + " ")
        assert lines[2].index("V") == 8 + 20 * width
        return lines[:2], lines[2].split(), [(line[:7], len(line.split())) for line in lines]

    tool(*PSIBLAST, "-query", query, "-num_iterations", 2, "-out_ascii_pssm", "theirs")
    search(PROTEINS, query, "--iterations", 2, "--out-ascii-pssm", "ours")
    assert layout("ours") == layout("theirs")


def test_hmmer_and_hh_suite_read_each_querys_alignment():
    for name in "a3m", "stockholm":
        search(PROTEINS, QUERIES, "--iterations", 2, "--outfmt", name, "--output-dir", "out")
    files = sorted(Path("out").glob("*.a3m"))
    assert len(files) == 4
    for a3m in files:
        entries = parse_fasta(a3m.read_text())
        tool("hhmake", "-i", a3m, "-o", "hhm")
        tool("hmmbuild", "--hand", "hmm", a3m.with_suffix(".sto"))
        for model in "hhm", "hmm":
            assert re.search(rf"\nLENG +{len(entries[0][1])}\b", Path(model).read_text())
        assert f"\nNSEQ  {len(entries)}\n" in Path("hmm").read_text()


def test_jackhmmers_alignment_is_a_query(query):
    tool("jackhmmer", "-N", 2, "-A", "sto", query, PROTEINS)
    theirs = set(re.findall(r"^#=GS (\S+)/", Path("sto").read_text(), re.MULTILINE))
    found = rows(search_from(PROTEINS, "--query-msa", "sto", "--evalue", 1e-3))
    assert {row[1] for row in found} >= theirs != set()
