"""The front ends psiblast and jackhmmer."""

import os
import re
from pathlib import Path

import pytest
from Bio import AlignIO, SearchIO
from Bio.Blast import NCBIXML
from fronts import front, try_front
from profiles import make_chains
from searching import search
from support import SOURCE, parse_fasta, rows, write_fasta

AS_FRONT_ENDS = "--order", "blast", "--max-hsps", 0, "--comp-based-stats", 1


@pytest.fixture(scope="module")
def chains(tmp_path_factory):
    return make_chains(tmp_path_factory.mktemp("chains"))


@pytest.mark.parametrize("evalue", [1e-3, 100])
def test_psiblast_prints_every_round(chains, evalue):
    options = "--inclusion-evalue", 0.002, "--evalue", evalue, *AS_FRONT_ENDS, "--outfmt"
    columns = "qseqid sseqid score"
    by_round = [
        rows(search(*chains, "--iterations", n, *options, f"6 {columns}")) for n in (1, 2, 3)
    ]
    line = f"psiblast -num_iterations 3 -evalue {evalue} -db {chains[0]} -query {chains[1]} -outfmt"
    blocks = front(line, f"7 {columns}").split("# Iteration: ")[1:]
    order = [(re.search(r"Query: (\w+)", block)[1], int(block[0])) for block in blocks]
    rounds = {"a": 3, "stranger": 1, "b": 3, "alone": 2}
    assert order == [(query, n + 1) for query, count in rounds.items() for n in range(count)]
    for (query, number), block in zip(order, blocks, strict=True):
        found = [row for row in rows(block) if len(row) == 3]
        assert found == [row for row in by_round[number - 1] if row[0] == query]
    assert ["CONVERGED" in block for block in blocks] == [False] * 8 + [True]
    front(line, 5, "-out", "xml")
    with open("xml") as xml:
        assert [record.query for record in NCBIXML.parse(xml)] == [query for query, _ in order]
    assert front(line, 0).count("Results from round 3\n") == 2


def test_psiblast_restarts_from_its_pssm(chains):
    query = write_fasta("q.fa", parse_fasta(chains[1].read_text())[:1])
    line = f"psiblast -db {chains[0]} -outfmt 6"
    rounds = front(line, "-query", query, "-num_iterations", 0, "-out_pssm", "p")
    assert rounds.endswith(front(line, "-in_pssm", "p") + "\nSearch has CONVERGED!\n")
    done = try_front(line, "-query", query, "-in_pssm", "p")
    assert done.returncode == 1 and "only one of" in done.stderr


def test_jackhmmers_files_agree_with_the_search(chains):
    front("jackhmmer -N 3 -o text -A sto --tblout table --domtblout domains", *chains[::-1])
    options = "--iterations", 3, "--inclusion-evalue", 0.001, "--order", "evalue", "--outfmt"
    wanted = rows(search(*chains, *options, "6 qseqid sseqid evalue sstart send"))
    for path, layout in ("text", "text"), ("table", "tab"), ("domains", "domtab"):
        name = "phmmer3-domtab" if layout == "domtab" else f"hmmer3-{layout}"
        hits = [hit for query in SearchIO.parse(path, name) for hit in query]
        assert [[hit.query_id, hit.id] for hit in hits] == [row[:2] for row in wanted]
        evalues = [float(row[2]) for row in wanted]
        assert [hit.evalue for hit in hits] == pytest.approx(evalues, rel=0.1, abs=1e-3)
    assert [hit[0].hit_end for hit in hits] == [int(row[4]) for row in wanted]
    included = [f"{row[1]}/{row[3]}-{row[4]}" for row in wanted if float(row[2]) < 0.001]
    saved = [row.id for rows in AlignIO.parse("sto", "stockholm") for row in rows[1:]]
    assert saved == included and len(included) < len(wanted)


def test_jackhmmers_z_scales_the_evalues(chains):
    def best(size):
        front(f"jackhmmer -N 1 -Z {size} -o {os.devnull} --tblout table", chains[1], fasta)
        return float(rows(Path("table").read_text())[0][0].split()[4])

    fasta = chains[0].with_name("db.fa")
    assert best("1e9") / best(1000) == pytest.approx(1e6, rel=0.1)


def test_jackhmmer_says_what_it_is_and_fails_cleanly(chains):
    assert re.search(r"\n# HMMER 3\.\d.*swsearch.*Smith-Waterman", front("jackhmmer -h"))
    for arguments in ["missing", chains[0]], [chains[1]], ["--tblout", "sto", *chains[::-1]]:
        assert try_front("jackhmmer -A sto", *arguments).returncode == 1
    assert os.listdir() == []


@pytest.mark.parametrize("limit", [1, 3, 5000])
def test_alphafold_3s_command_line(chains, limit):
    def names(*options):
        line = (
            f"jackhmmer -o {os.devnull} -A sto --noali --F1 0.0005 --F2 5e-05 --F3 5e-07 --cpu 2 "
            "-N 1 --tblout table -E 0.0001 --incE 0.0001 -Z 1000 --domZ 1000 --domE 100"
        )
        front(line, *options, query, chains[0].with_name("db.fa"))
        listed = re.findall(r"^([^#]\S*)", Path("table").read_text(), re.MULTILINE)
        assert [row.id.split("/")[0] for row in AlignIO.read("sto", "stockholm")] == ["a", *listed]
        return listed

    query = write_fasta("q.fa", parse_fasta(chains[1].read_text())[:1])
    front("jackhmmer -h --seq_limit 1")
    assert names("--seq_limit", limit) == names()[:limit] and len(names()) > 3


def test_jackhmmer_includes_no_hit_that_it_does_not_report(chains):
    line = "jackhmmer -N 2 -E 1e-20 --noali"
    strict, usual = (front(line, *more, *chains[::-1]) for more in (["--incE", 1e-20], []))
    assert strict == usual and ">> a0" in usual


@pytest.mark.parametrize(
    "line",
    [
        *(f"jackhmmer {option} {{}} q.fa db" for option in ("-o", "-A", "--tblout", "--domtblout")),
        *(
            f"psiblast -db db {source} q.fa {option} {{}}"
            for source in ("-query", "-in_msa", "-in_pssm")
            for option in ("-out", "-out_pssm", "-out_ascii_pssm")
        ),
    ],
)
def test_no_output_replaces_an_input(chains, line):
    inputs = {"q.fa": chains[1].read_bytes(), "db.swdb": chains[0].read_bytes()}
    if "-in_pssm" in line:
        inputs["q.fa"] = (SOURCE / "tests/fuzz/seeds/pssm/by-letter").read_bytes()
    for name, content in inputs.items():
        Path(name).write_bytes(content)
    for name, content in inputs.items():
        done = try_front(line.format(name))
        assert done.returncode == 1 and "input" in done.stderr
        assert Path(name).read_bytes() == content
