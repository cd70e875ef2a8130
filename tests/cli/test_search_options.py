"""sw-search's command line, its statistics file, and split searches."""

import json
import os
import re
from pathlib import Path

import pytest
from searching import CPU, families, search, try_search
from support import attempt, make_db, rows, run, write_fasta

NO_GPU = {"CUDA_VISIBLE_DEVICES": "-1"}
QUERIES, SUBJECTS = families(4, members=60)


@pytest.fixture
def files():
    db = make_db("db.swdb", write_fasta("db.fa", SUBJECTS), "--batch-size", "4K")
    return db, write_fasta("q.fa", QUERIES)


def read_stats():
    return json.loads(Path("stats").read_text())


def test_usage_errors_name_the_remedy(files):
    for flags, message in [
        ("--matrix BLOSUM99", "BLOSUM45.*PAM250"),
        ("--match 2", "--mismatch"),
        ("--match 2 --mismatch -1 --matrix PAM30", "not both"),
        ("--match 10001 --mismatch -1", "--match.*10000"),
        ("--gap-open -11", "--gap-open.*from 0"),
        ("--evalue nan", "--evalue"),
        ("--max-hits -1", "--max-hits"),
        ("--dbsize 1G", "--dbsize.*whole number"),
        ("--outfmt 6 qseqid", "quotes"),
        ("--device tpu", "gpu:0,1"),
        ("--device gpu:", "gpu:0,1"),
        ("--device gpu:0,", "gpu:0,1"),
        ("--device gpu:-1", "gpu:0,1"),
        ("--cpu-isa mmx", "scalar"),
        ("--shard 0/2", "I/N"),
        ("--shard 3/2", "I/N"),
        ("--shard 1", "I/N"),
        ("--shard 1/2x", "I/N"),
        ("--shard 1/2 --merge p", "only one of"),
        ("--merge", "part files"),
        ("-q q.fa", "only once"),
        ("-o same --stats ./same", "another file"),
        ("--stats -", "another file"),
        ("-comp_based_stats 2", "give 0 .* or 1"),
        ("-seg yes --mask none", "give --mask alone"),
        ("-word_size 3", "unknown option"),
        ("--all-scores --no-self-hits", "leave --no-self-hits out"),
        ("--min-identity 0.9", "give 90, or 0.9%"),
        ("--min-query-cover .8", "give 80, or .8%"),
        ("--min-subject-cover 0.5 --min-identity 0.5%", "--min-subject-cover 0.5 is ambiguous"),
        ("--top 0.1", "give 10, or 0.1%"),
    ]:
        done = try_search(*files, *flags.split())
        assert (done.returncode, done.stdout) == (2, ""), flags
        assert re.search(message, done.stderr), flags
    assert attempt("sw-search", "-d", "db.swdb").returncode == 2
    assert attempt("sw-search", "-q", "q.fa").returncode == 2
    assert try_search("-", "-").returncode == 2


def test_blastps_spellings(files):
    ours = "--evalue 1e-5 --outfmt 6 --max-hits 3 --matrix PAM70 --gap-open 8 --gap-extend 2"
    ours += " --comp-based-stats 0"
    theirs = "-evalue 1e-5 -outfmt 6 -max_target_seqs 3 -matrix PAM70 -gapopen 8 -gapextend 2"
    theirs += " -db db -query q.fa -out hits -num_threads 2 -dbsize 99999"
    theirs += " -comp_based_stats 0 -seg no -max_hsps 1"
    assert run("sw-search", *CPU, *theirs.split()) == ""
    assert len(rows(Path("hits").read_text())) == 3 * len(QUERIES)
    assert Path("hits").read_text() == search(*files, *ours.split(), "--dbsize", 99999)


def test_forms_of_queries(files):
    assert search("db.swdb", "-", stdin="") == ""
    assert search("db.swdb", "-", "--outfmt", 7, stdin="").endswith("processed 0 queries\n")
    assert rows(search("db.swdb", "-", stdin=QUERIES[0][1]))[0][0] == "Query_1"
    assert search("-", "q.fa", stdin=Path("db.fa").read_text()) == search(*files)
    done = try_search("db.swdb", "missing.fa")
    assert done.returncode == 1
    assert "missing.fa" in done.stderr
    assert "give it as the database" in try_search("q.fa", "db.swdb").stderr


def test_alphabet_protein(files):
    dna = write_fasta("dna.fa", [("d", "ACGTTGCA" * 100)])
    assert try_search("db.swdb", dna).returncode == 1
    assert try_search(dna, "q.fa").returncode == 1
    assert rows(search(dna, dna, "--alphabet", "protein"))[0][:4] == ["d", "d", "100.000", "800"]


def test_a_matrix_from_standard_input(files):
    matrix = "A W\nA 3 -1\nW -1 7\n"
    Path("matrix").write_text(matrix)
    assert search(*files, "--matrix", "-", stdin=matrix) == search(*files, "--matrix", "matrix")
    assert "standard input:2:" in try_search(*files, "--matrix", "-", stdin="A\nA x\n").stderr
    done = try_search("db.swdb", "-", "--matrix", "-", stdin=">q\nAW\n")
    assert done.returncode == 2
    assert "only once" in done.stderr


def test_blastps_list_of_databases_is_explained(files):
    done = try_search("db db", "q.fa")
    assert done.returncode == 1
    assert "its own -d" in done.stderr
    hits = search(*files)
    os.rename("db.swdb", "db db.swdb")
    assert search("db db", "q.fa") == hits


def test_without_a_gpu(files):
    line = "sw-search", "-d", "db.swdb", "-q", "q.fa"
    done = attempt(*line, env=NO_GPU)
    assert (done.returncode, done.stdout) == (0, search(*files))
    assert done.stderr == "" or Path("/proc/driver/nvidia").exists()
    assert "or use --device cpu" in attempt(*line, "--verbose", env=NO_GPU).stderr
    for device in ["gpu", "gpu:0,0"]:
        done = attempt(*line, "--device", device, "-o", "hits", env=NO_GPU)
        assert done.returncode == 3
        assert not Path("hits").exists()


def test_stats(files):
    hits = rows(search(*files, "--stats", "stats"))
    stats = read_stats()
    cells = sum(len(q) for _, q in QUERIES) * sum(len(s) for _, s in SUBJECTS)
    assert (stats["device"], stats["peak_device_memory"]) == ("cpu", 0)
    assert (stats["queries"], stats["hits"], stats["cells"]) == (len(QUERIES), len(hits), cells)
    assert stats["cells_bound"] + stats["cells_exact"] + stats["cells_skipped"] == cells
    assert 0 < stats["seconds"]["scan"] < stats["seconds"]["total"]
    search(*files, "--stats", "stats", "--cpu-isa", "scalar", "--scan", "exact")
    assert "scalar" in read_stats()["kernel"]
    assert read_stats()["cells_exact"] == cells


@pytest.mark.parametrize("flag", ["-o", "--stats"])
def test_an_input_is_never_overwritten(files, flag):
    Path("matrix").write_text("A\nA 1\n")
    os.symlink("q.fa", "link")
    for victim in ["db.swdb", "q.fa", "./link", "matrix"]:
        before = Path(victim).read_bytes()
        done = try_search("db", "q.fa", "--matrix", "matrix", flag, victim)
        assert done.returncode == 2
        assert "both an input and an output" in done.stderr
        assert Path(victim).read_bytes() == before


def split(files, count, *flags):
    parts = [f"part{i}" for i in range(count, 0, -1)]
    for part in parts:
        search(*files, *flags, "--shard", f"{part[4:]}/{count}", "-o", part)
    return parts


@pytest.mark.parametrize(
    "flags",
    [
        "--max-hits 7 --outfmt 7",
        "--max-hits 70 --keep-ties --evalue inf",
        "--all-scores",
        "--comp-based-stats 1 --outfmt 0 -d db.fa",
    ],
)
def test_merged_shards_equal_the_unsplit_search(files, flags):
    parts = split(files, 3, *flags.split())
    assert search(*files, *flags.split(), "--merge", *parts) == search(*files, *flags.split())


def test_more_shards_than_batches(files):
    files = make_db("one.swdb", "db.fa"), "q.fa"
    assert search(*files, "--merge", *split(files, 3)) == search(*files)


def test_shards_are_balanced():
    _, subjects = families(5, members=400)
    db = make_db("db", write_fasta("db.fa", subjects), "--batch-size", "4K")
    loads = []
    for i in (1, 2, 3):
        search(db, "-", "--shard", f"{i}/3", "-o", "part", "--stats", "stats")
        loads.append(read_stats()["subject_residues"])
    assert sum(loads) == sum(len(residues) for _, residues in subjects)
    assert max(loads) < 1.05 * min(loads)


def test_a_merge_refuses_what_does_not_belong(files):
    parts = split(files, 2)
    Path("cut").write_bytes(Path("part1").read_bytes()[:-1])
    refreshed = make_db("new.swdb", write_fasta("new.fa", SUBJECTS[1:]), "--batch-size", "4K")
    fewer = write_fasta("fewer.fa", QUERIES[:-1])
    options = ["--evalue 9", "--max-hits 499", "--keep-ties", "--min-score 2", "--dbsize 5"]
    options += ["--matrix PAM30", "--gap-open 10", "--comp-based-stats 0", "--all-scores"]
    for line in [
        (*files, "--merge", "part1"),
        (*files, "--merge", "part1", "part1"),
        (*files, "--merge", "part2", "cut"),
        (refreshed, "q.fa", "--merge", *parts),
        ("db.swdb", fewer, "--merge", *parts),
        *((*files, *flags.split(), "--merge", *parts) for flags in options),
    ]:
        done = try_search(*line)
        assert (done.returncode, done.stdout) == (1, ""), line
    piped = Path(fewer).read_text()
    assert try_search("db.swdb", "-", "--merge", *parts, "-o", "hits", stdin=piped).returncode == 1
    assert not Path("hits").exists()
