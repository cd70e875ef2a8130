"""The identity filter rules pairs out before the scan, and --scan exact prints the same without."""

import json
import random
from fractions import Fraction
from pathlib import Path

import pytest
from bases import encode, random_bases, reverse_complement
from searching import search
from support import AMINO, random_protein, rows, run, write_fasta
from test_gpu_substitute import DRIVER, playing

with_driver = pytest.mark.skipif(not DRIVER.exists(), reason="built without CUDA")


def at_the_edge(rng, query, percent, letters):
    """A part of `query` with as many differences as `percent` allows, or one more. They are evenly
    spaced mismatches or gaps, which leaves the fewest words. It may be as short as covers allow."""
    length = rng.choice([len(query), -(-len(query) * 4 // 5), rng.randrange(9, 40)])
    start = rng.randrange(max(len(query) - length, 0) + 1)
    part = list(query[start : start + length])
    kinds = rng.choice(["X", "I", "D", "XID"])
    whole = percent if kinds == "D" else 100
    count = int(len(part) * Fraction(100 - percent, whole)) + (rng.random() < 0.2)
    for i in range(count):
        at = len(part) * (i + 1) // (count + 1)
        other = rng.choice([letter for letter in letters if letter != part[at]])
        part[at] = {"X": other, "I": "", "D": part[at] + other}[rng.choice(kinds)]
    flanks = ["".join(rng.choices(letters, k=rng.choice([0, 0, 3, 50]))) for _ in range(2)]
    return flanks[0] + "".join(part) + flanks[1]


def related(rng, queries, percents, letters):
    return [at_the_edge(rng, q, p, letters) for q in queries for p in percents for _ in range(4)]


def write(path, sequences):
    return write_fasta(path, [(f"{path.stem}{i}", each) for i, each in enumerate(sequences)])


def make_world(folder, seed):
    rng = random.Random(seed)
    proteins = [random_protein(rng, n) for n in (10, 12, 19, 25, 30, 50, 64, 80, 100, 150, 250)]
    proteins += [proteins[5] + tail for tail in ("Q" * 60, "X" * 30, "GP" * 25, "WCWWCHW")]
    subjects = related(rng, proteins, (100, 95, 90, 80, 75), AMINO)
    # The best alignment fails, and keeps out a second one that would pass.
    subjects += [at_the_edge(rng, q, 60, AMINO) + q[:25] for q in proteins]
    subjects += [random_protein(rng, rng.randrange(10, 500)) for _ in range(700)]
    genes = [random_bases(rng, n) for n in (30, 50, 100, 100, 200, 400)]
    genes += [genes[4] + tail for tail in ("A" * 50, "N" * 20, "CA" * 30)]
    copies = related(rng, genes, (100, 97, 90, 85), "ACGT")
    copies += [encode(rng, each) for each in subjects[100:200:5]]
    copies = [rng.choice([each, reverse_complement(each)]) for each in copies]
    genome = "".join(each + random_bases(rng, rng.randrange(9000)) for each in copies[::7])
    copies += [genome, *(random_bases(rng, rng.randrange(30, 900)) for _ in range(300))]
    for name, sequences, alphabet in ("p", subjects, "protein"), ("n", copies, "nucleotide"):
        sequences += rng.choices(sequences, k=80)
        rng.shuffle(sequences)
        source = write(folder / f"{name}.fa", sequences)
        run("sw-mkdb", "-o", folder / name, "--alphabet", alphabet, "--batch-size", "16K", source)
    write(folder / "blastp.fa", proteins)
    write(folder / "tblastn.fa", proteins[4:10])
    write(folder / "blastn.fa", genes)
    # After a frameshift, each frame has an alignment with the same subject.
    halves = [(at_the_edge(rng, q, 70, AMINO), q) for q in proteins[6:9]]
    coding = [encode(rng, first) + "A" + encode(rng, second) for first, second in halves]
    write(folder / "blastx.fa", [encode(rng, q) for q in proteins[3:9]] + coding)
    write(folder / "tblastx.fa", [encode(rng, q) for q in proteins[6:8]])
    return folder


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return make_world(tmp_path_factory.mktemp("identity"), 25)


def searched(folder, mode, options, *more, **settings):
    database = folder / ("p" if mode in ("blastp", "blastx") else "n")
    flags = "--mode", mode, "-t", "2", "--stats", "stats", "--min-identity", *options.split(), *more
    return search(database, folder / f"{mode}.fa", *flags, **settings)


def share_skipped():
    stats = json.loads(Path("stats").read_text())
    return stats["cells_skipped"] / stats["cells"]


BOTH = "--min-query-cover 80 --min-subject-cover 80"
CASES = [
    ("blastp", "90 --evalue 1e-3"),
    ("blastp", "100 --min-score 40"),
    ("blastp", "95 --evalue 1e-5 --max-hsps 0 --max-drop 10"),
    ("blastp", "90 --min-query-cover 80 --max-hits 1 --comp-based-stats 1"),
    ("blastp", "90 --min-subject-cover 80 --top 20 --mask seg"),
    ("blastp", "95 --min-query-cover 80 --max-hits 2 --keep-ties --order blast"),
    ("blastp", f"90 {BOTH} --gap-open 1 --gap-extend 2 --matrix BLOSUM62 --evalue inf"),
    ("blastp", f"80 {BOTH} --culling-limit 2"),
    ("blastp", "75 --min-query-cover 80"),
    ("blastn", "97 --min-score 40"),
    ("blastn", "90 --min-query-cover 80"),
    ("blastn", "88 --min-subject-cover 80 --min-query-cover 50 --max-hits 3"),
    ("blastx", "90 --evalue 1e-3"),
    ("blastx", "90 --evalue 1e-3 --max-hsps 1"),
    ("tblastn", "90 --min-query-cover 80"),
    ("tblastx", "90 --evalue 1e-6"),
]


@pytest.mark.parametrize(("mode", "options"), CASES)
def test_exact_prints_the_same(folder, mode, options):
    found = searched(folder, mode, options)
    assert share_skipped() > 0.6
    assert found
    assert searched(folder, mode, options, "--scan", "exact") == found
    assert share_skipped() == 0


@pytest.mark.parametrize(("mode", "options"), [CASES[3], CASES[10]])
def test_shards_print_the_same(folder, mode, options):
    for shard in 1, 2:
        searched(folder, mode, options, "--shard", f"{shard}/2", "-o", f"part{shard}")
        assert share_skipped() > 0.5
    merged = searched(folder, mode, options, "--merge", "part1", "part2")
    assert merged == searched(folder, mode, options)


@with_driver
def test_a_card_is_started_only_if_there_is_work_for_it(folder):
    options = f"90 {BOTH} --evalue 1e-10"
    found = searched(folder, "blastp", options)
    for seconds, device in ("0.001", "cpu"), ("0", "gpu"):
        env = {**playing(), "SW_GPU_START_SECONDS": seconds, "SW_GPU_PAIRS": "all"}
        assert searched(folder, "blastp", options, "--device", "auto", env=env) == found
        assert json.loads(Path("stats").read_text())["device"].startswith(device)


@pytest.mark.parametrize(
    ("queries", "device", "least_skipped"),
    [
        ("q.fa", "cpu", 0.5),
        ("db.fa", "cpu", 0.1),
        pytest.param("q.fa", "gpu", 0.3, marks=with_driver),
    ],
)
def test_lengths_rule_out_subjects_at_any_identity(queries, device, least_skipped):
    """The longer of each pair has a gap between all residues of the shorter: 50% identity."""
    rng = random.Random(5)
    short = ["".join(rng.choices("WCHY", k=length)) for length in (12, 20, 40)]
    long = ["".join(a + "P" * (1 + (i == 3)) for i, a in enumerate(q))[:-1] for q in short]
    long = ["GGG"[:more] + each for each in long for more in range(4)]
    others = [random_protein(rng, n) for n in [15, 40, 300] * (48 if queries == "db.fa" else 600)]
    write(Path("q.fa"), short + long)
    write(Path("db.fa"), short + long + others)
    covers = "--min-query-cover", "100", "--min-subject-cover", "100"
    flags = "--min-identity", "50", *covers, "--gap-open", "0", "--gap-extend", "1", "-t", "1"
    flags += "--min-score", "50", "--outfmt", "6 qseqid sseqid pident"
    found = search("db.fa", queries, *flags, "--stats", "stats", "--device", device, env=playing())
    assert share_skipped() > least_skipped
    assert len([row for row in rows(found) if row[2] == "50.000"]) == 2 * len(short)
    assert search("db.fa", queries, *flags, "--scan", "exact") == found
