#!/usr/bin/env python3
"""Compare iterated searches on remote homology. docs/performance.md gives the method and data."""

import argparse
import gzip
import random
import resource
import subprocess
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

EVERY = 20
MOST_HITS = 5000
MISLEADING_EVALUE = 1e-3
COLUMNS = "6 qseqid sseqid evalue"

Record = tuple[str, str]
Hits = dict[str, dict[str, float]]


def read_fasta(path: Path) -> list[Record]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt") as file:
        parts = [part.partition("\n") for part in ("\n" + file.read()).split("\n>")[1:]]
    return [(header, letters.replace("\n", "")) for header, _, letters in parts]


def write_fasta(path: Path, records: list[Record]) -> None:
    path.write_text("".join(f">{header}\n{letters}\n" for header, letters in records))


def commands(program: str, rounds: int) -> tuple[list[str], list[str]]:
    """What prepares the database, which is not timed, and the search."""
    if program == "jackhmmer":
        search = f"jackhmmer -N {rounds} --cpu 0 -o /dev/null --tblout hits q.fa db.fa"
        return ["true"], search.split()
    if program == "psiblast":
        search = f"psiblast -num_iterations {rounds} -max_target_seqs {MOST_HITS} -db db.fa"
        search += " -query q.fa -out hits -outfmt"
        return ["makeblastdb", "-dbtype", "prot", "-in", "db.fa"], [*search.split(), COLUMNS]
    search = f"--iterations {rounds} --max-hits {MOST_HITS} --device cpu -t 1"
    search += " -d db.swdb -q q.fa -o hits --outfmt"
    return ["sw-mkdb", "-o", "db.swdb", "db.fa"], ["sw-search", *search.split(), COLUMNS]


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(program: str, rounds: int, folder: Path) -> tuple[Hits, float]:
    """Each pair's best E-value, and the CPU time."""
    prepare, search = commands(program, rounds)
    subprocess.run(prepare, cwd=folder, check=True, capture_output=True)
    start = cpu_seconds()
    subprocess.run(search, cwd=folder, check=True, capture_output=True)
    seconds = cpu_seconds() - start
    hits: Hits = defaultdict(dict)
    for line in (folder / "hits").read_text().splitlines():
        words = line.split()
        if words and not line.startswith(("#", "Search has CONVERGED")):
            query, subject, evalue = (words[2], words[0], words[4]) if len(words) > 3 else words
            if query != subject:
                hits[query][subject] = min(float(evalue), hits[query].get(subject, float("inf")))
    return hits, seconds


def grade(hits: Hits, queries: list[str], labels: dict[str, tuple[str, ...]]) -> tuple[float, int]:
    """The sensitivity, and how many queries were misled. A label is class, fold, superfamily."""
    members = Counter(labels.values())
    shares, misled = [], 0
    for query in queries:
        own = labels[query]
        known = [(labels[name], evalue) for name, evalue in hits[query].items() if name in labels]
        wrong = min((e for label, e in known if label[:2] != own[:2]), default=float("inf"))
        misled += wrong <= MISLEADING_EVALUE
        if members[own] > 1:
            found = sum(label == own and evalue < wrong for label, evalue in known)
            shares.append(found / (members[own] - 1))
    return sum(shares) / len(shares), misled


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("domains", type=Path, help="FASTA with headers such as d1vkya_ e.53.1.1")
    parser.add_argument("proteins", type=Path, help="FASTA of proteins that only feed profiles")
    parser.add_argument("--offset", type=int, default=0, help="the first query; default 0")
    parser.add_argument("--every", type=int, default=EVERY, help="domains for each query")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--shuffled", action="store_true", help="count chance hits instead")
    parser.add_argument(
        "--program", action="append", choices=["sw-search", "psiblast", "jackhmmer"]
    )
    options = parser.parse_args()
    domains = read_fasta(options.domains)
    labels = {words[0]: tuple(words[1].split(".")[:3]) for words in (h.split() for h, _ in domains)}
    queries = domains[options.offset :: options.every]
    database = domains + read_fasta(options.proteins)
    if options.shuffled:
        rng = random.Random(1)
        queries = [(f"s{i}", "".join(rng.sample(s, len(s)))) for i, (_, s) in enumerate(queries)]
        database += queries  # each finds itself, and so goes on to a round with a profile
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_fasta(folder / "q.fa", queries)
        write_fasta(folder / "db.fa", database)
        for program in options.program or ["sw-search"]:
            hits, seconds = run(program, options.rounds, folder)
            if options.shuffled:
                count = sum(evalue <= 1 for found in hits.values() for evalue in found.values())
                outcome = f"{count / len(queries):.2f} hits for each query at E <= 1"
            else:
                share, misled = grade(hits, [header.split()[0] for header, _ in queries], labels)
                outcome = f"sensitivity {share:.3f}, {misled} of {len(queries)} queries misled"
            print(f"{program}: {outcome}, {seconds:.1f} CPU seconds", flush=True)


if __name__ == "__main__":
    main()
