"""The benchmark and its chart, at a tiny scale."""

import csv
import gzip
import random
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from bases import encode
from support import BUILD, SOURCE, parse_fasta, random_protein, write_fasta

WORKLOADS = """best-hit best-hit-remote catalogue near near-tenfold best-hit-cpu near-cpu self-cpu
    strains diverse strains-cores diverse-cores many-cores many classic
    one one-by-device many-capped many-without-dpx peptides iterated
    many-tenfold one-tenfold loading large
    resident resident-tenfold beyond-4g threads cpu inter-query build build-tenfold""".split()


def script(name, *arguments):
    line = [sys.executable, "-B", SOURCE / "bench" / name, *arguments]
    return subprocess.run(list(map(str, line)), capture_output=True, text=True, timeout=300)


def shell_program(path, body):
    path.unlink(missing_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def benchmark(tmp_path):
    rng = random.Random(1)
    records = [(name, random_protein(rng, 420)) for name in ("P07327", "b", "c")]
    fasta = write_fasta(tmp_path / "classic.fasta", records)
    for name in "DB", "QUERY":
        (tmp_path / f"{name}.fasta.gz").write_bytes(gzip.compress(fasta.read_bytes()))

    def run(*arguments, programs=BUILD):
        places = "--programs", programs, "--data", tmp_path, "--work", tmp_path
        names = "swissprot classic proteome remote-proteome strains".split()
        files = [f"--{name}={fasta}" for name in names]
        sizes = "--device cpu --beyond 1000 --runs 1 --peer-runs 1 --threads 2".split()
        done = script("benchmark.py", *places, *files, *sizes, *arguments)
        with (tmp_path / "results.tsv").open() as file:
            return done, list(csv.DictReader(file, delimiter="\t"))

    return run


def test_every_workload_runs_and_is_drawn(benchmark, tmp_path):
    shell_program(tmp_path / "makedb", 'cp "$1" "$2"')
    align = shell_program(tmp_path / "align", 'test -s "$4" && echo "Result 0." >"$6"')
    diamond = shell_program(tmp_path / "diamond", r"printf 'q\ta\nq\tb\n'")
    mmseqs = shell_program(tmp_path / "mmseqs", r'[ "$1" != easy-search ] || echo q >"$4"')
    peers = "--cudasw", align, "--diamond", diamond, "--mmseqs-gpu", mmseqs
    peers += "--earlier", BUILD / "sw-search"
    done, rows = benchmark(*peers, *WORKLOADS)
    assert done.returncode == 0, done.stderr
    assert list(dict.fromkeys(row["workload"] for row in rows)) == WORKLOADS
    assert [row["hits"] for row in rows if row["program"] == "CUDASW++4.0"] == ["1"] * 3
    answered = {row["program"]: row["answered"] for row in rows if row["workload"] == "best-hit"}
    assert [answered[name] for name in ("sw-search", "diamond", "MMseqs2-GPU")] == ["3", "1", "1"]

    chart = tmp_path / "speed.svg"
    assert script("chart.py", tmp_path / "results.tsv", "-o", chart).returncode == 0
    assert len(ElementTree.parse(chart).findall("{*}rect")) == 17


def test_the_dna_workloads_run(benchmark, tmp_path):
    protein = parse_fasta((tmp_path / "classic.fasta").read_text())[0][1]
    genome = write_fasta(tmp_path / "genome.fna", [("g", encode(random.Random(1), protein))])
    names = ["dna-rates"] * 6 + ["resistance"] * 2 + ["contigs", "contigs-cpu", "reads", "genome"]
    given = "--genome", genome, "--genes", genome, "--reads", 5
    done, rows = benchmark(*given, *dict.fromkeys(names))
    assert done.returncode == 0, done.stderr
    assert [row["workload"] for row in rows] == names
    assert (rows[-2]["note"], rows[-1]["hits"]) == ("places 100.0% of the reads", "1")


@pytest.mark.skipif(not (BUILD / "python/site").exists(), reason="the package is not built")
def test_the_cost_of_a_pair_is_measured(benchmark):
    done, rows = benchmark("pairs", "--pairs", 6)
    assert done.returncode == 0, done.stderr
    assert [row["program"] for row in rows].count("align_pairs()") == 2


def test_scans_that_differ_fail(benchmark, tmp_path):
    for name in "sw-mkdb", "grow_db":
        (tmp_path / name).symlink_to(BUILD / name)
    shell_program(tmp_path / "sw-search", f'"{BUILD}/sw-search" "$@"; echo "$@"')
    done, _ = benchmark("one", programs=tmp_path)
    assert done.returncode == 1
    assert "differs" in done.stderr


def test_a_failed_peer_loses_no_other_figure(benchmark, tmp_path):
    peer = shell_program(tmp_path / "ssearch36", "echo broken >&2; exit 3")
    done, rows = benchmark("--ssearch", peer, "cpu", "one")
    assert done.returncode == 1
    assert "broken" in done.stderr
    assert [row["workload"] for row in rows] == ["cpu", "cpu", "one", "one"]


def test_clusters_are_judged_by_the_links_that_they_leave(benchmark, tmp_path):
    """The stand-in for CD-HIT makes singletons of ten identical sequences."""
    fasta = write_fasta(tmp_path / "same.fasta", [(i, "MKWLEDHY") for i in range(10)])
    body = (
        r'''for i in $(seq 0 9); do printf ">Cluster $i\n0\t8aa, >s$i... *\n"; done >"$4.clstr"'''
    )
    peer = shell_program(tmp_path / "cd-hit", body)
    names = "cluster-diverse", "cluster-near", "cluster-sample"
    done, rows = benchmark("--swissprot", fasta, "--cd-hit", peer, *names)
    assert done.returncode == 0, done.stderr
    assert [(row["hits"], row["note"].split(";")[0]) for row in rows[1:3]] == [
        ("1", "links: 0 between representatives, 0 between parts"),
        ("10", "links: 45 between representatives, 17 between parts"),
    ]
    assert [row["program"] for row in rows] == ["sw-cluster", "sw-cluster", "cd-hit", "sw-cluster"]
