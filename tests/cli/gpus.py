"""What the tests of sw-search on a GPU share."""

import json
import random
from pathlib import Path

from bases import encode, planted, random_bases, reverse_complement
from searching import families, search
from support import attempt, make_db, random_protein, write_fasta

SMALL_CAP = ("--gpu-memory", "4M")


def make_inputs(folder, unrelated):
    """Families among unrelated subjects of 500 residues on average, and their queries."""
    queries, subjects = families(seed=1)
    rng = random.Random(2)
    noise = random_protein(rng, 200_000)
    for i in range(unrelated):
        start = rng.randrange(len(noise) - 1000)
        subjects.append((f"x{i}", noise[start : start + rng.randrange(1, 1000)]))
    fasta = write_fasta(folder / "db.fa", subjects)
    db = make_db(folder / "db.swdb", "--batch-size", "8K", fasta)
    return db, write_fasta(folder / "q.fa", queries)


def dna_inputs(mode, length):
    """The database and the queries of a mode, from a chromosome with a gene every 1,500 bases."""
    rng = random.Random(3)
    proteins = [(f"p{i}", random_protein(rng, 40)) for i in range(3)]
    genes = [(name, encode(rng, protein)) for name, protein in proteins]
    copies = [genes[0][1], reverse_complement(genes[1][1])]
    parts = {at: rng.choice(copies) for at in range(0, length - 120, 1501)}
    dna = write_fasta("dna.fa", [("chromosome", planted(rng, length, parts)), *genes])
    other = write_fasta("other.fa", genes if mode in ("blastn", "tblastx") else proteins)
    return (other, dna) if mode == "blastx" else (dna, other)


def long_query_inputs(mode, length):
    """A contig in which genes lie once or twice, some with a long insertion, and those genes, some
    with a copy."""
    rng = random.Random(4)
    proteins = [random_protein(rng, 120) for _ in range(8)]
    genes = [encode(rng, protein) for protein in proteins]
    parts = [g[:180] + random_bases(rng, i % 2 * 150) + g[180:] for i, g in enumerate(genes)]
    parts += [reverse_complement(genes[0]), genes[1][:210], genes[2], genes[2][120:]]
    rng.shuffle(parts)
    step = (length - 510) // (len(parts) - 1) // 3 * 3
    contig = planted(rng, length, {i * step: part for i, part in enumerate(parts)})
    subjects = genes if mode == "blastn" else proteins
    records = [(f"s{i}", text) for i, text in enumerate(subjects + subjects[::3])]
    return write_fasta("db.fa", records), write_fasta("contig.fa", [("contig", contig)])


def check_long_query(device, mode, length, env=None):
    inputs = long_query_inputs(mode, length)
    late = "--min-score", {"blastx": 540, "blastn": 400}[mode]  # reached only after an insertion
    for options in [late, ("--max-hsps", 0), ("--max-hsps", 3, "--top", 30), ("--max-hits", 1)]:
        same_as_cpu(device, inputs, "--mode", mode, "--evalue", 1e-5, *options, env=env)


def check_rising_floors(device, env=None):
    """Shorter subjects are scanned later, and the relatives among them are nearer. They share no
    word with the query, so there is no early floor."""
    rng = random.Random(4)
    query = random_protein(rng, 128)
    hidden = "".join(query[at : at + 3] + "X" for at in range(0, 128, 4))
    subjects = [(f"r{i}", hidden[: 80 + 2 * i].ljust(1000 - 20 * i, "X")) for i in range(24)]
    noise = random_protein(rng, 20_000)
    subjects += [(i, noise[i : i + 500 + i % 500]) for i in range(10_000)]
    db = make_db("db", "--batch-size", "64K", write_fasta("db.fa", subjects))
    inputs, line = (db, write_fasta("q.fa", [("q", query)])), ("--max-hits", 2)
    at_once = same_as_cpu(device, inputs, *line, env=env)
    streamed = same_as_cpu(device, inputs, *line, *SMALL_CAP, env=env)
    assert at_once["cells_skipped"] < 0.1 * at_once["cells"] < streamed["cells_skipped"]


TRACED_SEARCHES = [
    ("blastp", "--outfmt 0"),
    ("blastp", "--max-hsps 0 --matrix PAM30"),
    ("blastp", "--max-hsps 2 --min-identity 40 --max-hits 3"),
    ("blastp", "--mask seg --max-drop 8"),
    ("blastp", "--iterations 2 --outfmt a3m"),
    ("blastx", "--evalue 1e-5"),
    ("tblastn", "--evalue 1e-5"),
    ("blastn", "--evalue 1e-5 --outfmt 0"),
]


def check_traceback(device, proteins, mode, options, env=None):
    inputs = proteins if mode == "blastp" else dna_inputs(mode, 5000)
    env = {**(env or {}), "SW_GPU_PAIRS": "all"}
    stats = same_as_cpu(device, inputs, "--mode", mode, *options.split(), env=env)
    assert stats["device_traces"] >= stats["hits"] / 2 > 0


def try_device(device, inputs, *arguments, env=None):
    db, queries = inputs
    return attempt("sw-search", "--device", device, "-d", db, "-q", queries, *arguments, env=env)


def same_as_cpu(device, inputs, *arguments, env=None):
    """Requires the CPU's bytes and a silent, clean exit. Returns the --stats of the search."""
    done = try_device(device, inputs, *arguments, "--stats", "stats.json", env=env)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout
    assert done.stdout == search(*inputs, *arguments)
    stats = json.loads(Path("stats.json").read_text())
    assert stats["device"].startswith("gpu ")
    return stats


def check_clustering(device, env=None):
    """Small blocks, so that the card gets many sets of subjects."""
    fasta = write_fasta("in.fa", families(seed=5, members=6)[1])
    env = {"SW_CLUSTER_BLOCK": "1500", **(env or {})}
    for method in "greedy", "components":
        line = "sw-cluster", fasta, "--min-cover", 30, "--method", method, "--verbose", "--device"
        done, on_cpu = attempt(*line, device, env=env), attempt(*line, "cpu")
        assert "device gpu" in done.stderr and done.stdout == on_cpu.stdout
        assert 1 < len(set(done.stdout.split()[::2])) < 30
