"""With blastp and HH-suite, which `make check` does not need: scripts/test pipelines."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from searching import search
from support import BUILD, PROTEINS, QUERIES, SOURCE, parse_fasta, rows, write_fasta


def tool(*line, status=0):
    env = {**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}"}
    done = subprocess.run(
        list(map(str, line)), env=env, capture_output=True, text=True, timeout=300, check=False
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def blastp(*options):
    tool("makeblastdb", "-in", PROTEINS, "-dbtype", "prot", "-out", "db")
    return tool("blastp", "-db", "db", "-query", QUERIES, "-comp_based_stats", 0, *options)


def test_every_column_equals_blastps_for_the_same_alignment():
    spec = "7 qseqid sseqid qstart sstart qseq sseq std qacc sacc stitle salltitles qlen slen "
    spec += "score nident positive ppos gaps qcovhsp btop"
    theirs = blastp("-outfmt", spec)
    ours = search(PROTEINS, QUERIES, "--outfmt", spec, "--comp-based-stats", 0)
    fields = re.compile("^# Fields: .*", re.MULTILINE)
    assert fields.findall(ours) == fields.findall(theirs)
    known = {tuple(row[:6]): row for row in rows(theirs)}
    same = [row for row in rows(ours) if tuple(row[:6]) in known]
    assert len(same) >= 50 and same == [known[tuple(row[:6])] for row in same]


def test_pairwise_text_is_laid_out_as_blastps():
    theirs = blastp("-outfmt", 0, "-evalue", "1e-20")
    ours = search(PROTEINS, QUERIES, "--outfmt", 0, "--evalue", "1e-20", "--comp-based-stats", 0)
    alignments = re.findall(r"^ Identities.*?\n\n\n", ours, re.MULTILINE | re.DOTALL)
    # The rest differ in which of several equal alignments each program chose.
    assert sum(alignment in theirs for alignment in alignments) > len(alignments) / 2 > 5


@pytest.mark.parametrize("query", range(4))
def test_hh_suite_reads_a3m(query):
    fasta = write_fasta("q.fasta", [parse_fasta(QUERIES.read_text())[query]])
    search(PROTEINS, fasta, "--outfmt", "a3m", "-o", "hits.a3m")
    tool("hhmake", "-i", "hits.a3m", "-o", "hits.hhm")
    tool("perl", "/usr/share/hhsuite/scripts/reformat.pl", "a3m", "fas", "hits.a3m", "wide.fasta")
    wide = [letters for _, letters in parse_fasta(Path("wide.fasta").read_text())]
    assert len({len(letters) for letters in wide}) == 1
    aligned = rows(search(PROTEINS, fasta, "--outfmt", "6 qseq sseq"))
    for row, (query_letters, subject_letters) in zip(wide[1:], aligned, strict=True):
        pairs = [pair for pair in zip(wide[0], row, strict=True) if "-" not in pair]
        wanted = zip(query_letters, subject_letters, strict=True)
        assert pairs == [pair for pair in wanted if "-" not in pair]


def test_a_blastp_job_runs_on_the_front_ends():
    compare = SOURCE / "examples/rbh/compare.py"
    report = tool(compare, "--half", 100, PROTEINS, "work", "-comp_based_stats", 0)
    both, *alone = map(int, re.findall(r"^(\d+) (?:pairs )?from", report, re.MULTILINE))
    assert both >= 3 and len(alone) == 2 and sum(alone) <= both / 2
    assert "swsearch" in Path("work/swsearch/A.pin").read_text()
