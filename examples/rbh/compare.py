#!/usr/bin/env python3
"""Run job.sh with BLAST and with the front ends, on the halves of a FASTA file, and compare them.

BLAST and sw-search must be on the PATH. Search options, such as -comp_based_stats 0, go to both.
"""

import argparse
import os
import re
import subprocess
from collections import Counter, defaultdict
from pathlib import Path

JOB = Path(__file__).resolve().parent / "job.sh"


class Result:
    """What one run of the job left in its folder."""

    def __init__(self, folder: Path) -> None:
        self.pairs = {(a, b) for a, b in table(folder / "rbh.tsv")}
        self.best = {a: b for a, b in table(folder / "AB.best") + table(folder / "BA.best")}
        self.bits: defaultdict[str, dict[str, float]] = defaultdict(dict)
        for row in table(folder / "AB.tsv") + table(folder / "BA.tsv"):
            self.bits[row[0]].setdefault(row[1], float(row[11]))


def table(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in path.read_text("latin-1").splitlines()]


def run_job(path: str, folder: Path, records: list[str], options: list[str]) -> Result:
    folder.mkdir(parents=True, exist_ok=True)
    middle = len(records) // 2
    (folder / "A.fasta").write_text("".join(records[:middle]), "latin-1")
    (folder / "B.fasta").write_text("".join(records[middle:]), "latin-1")
    env = {**os.environ, "PATH": path}
    subprocess.run(
        ["sh", JOB, *options], cwd=folder, env=env, stdout=subprocess.DEVNULL, check=True
    )
    return Result(folder)


def cause(pair: tuple[str, str], one: Result, other: Result) -> str:
    """Why `other` lacks a pair that `one` has."""
    query, subject = pair if other.best.get(pair[0]) != pair[1] else pair[::-1]
    rival = other.best.get(query)
    if rival is None:
        return "the other program has no hit under the cut-off"
    if subject not in other.bits[query]:
        return "the other program does not list this hit, but has another"
    if any(run.bits[query][subject] == run.bits[query].get(rival) for run in (one, other)):
        return "two hits tie in printed bit score"
    return "the other program ranks another hit higher"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", type=int, help="use only the first 2 x HALF records")
    parser.add_argument("fasta", type=Path)
    parser.add_argument("folder", type=Path, help="where to work")
    parser.add_argument("options", nargs=argparse.REMAINDER)
    given = parser.parse_args()
    records = re.split(r"(?m)^(?=>)", given.fasta.read_text("latin-1"))[1:]
    if given.half:
        records = records[: 2 * given.half]
    path = os.environ["PATH"]
    front_ends = subprocess.check_output(["sw-search", "--front-ends"], text=True).strip()
    blast = run_job(path, given.folder / "blastp", records, given.options)
    exact = run_job(f"{front_ends}:{path}", given.folder / "swsearch", records, given.options)
    print(f"{len(blast.pairs & exact.pairs)} pairs from both")
    for name, one, other in ("blastp", blast, exact), ("swsearch", exact, blast):
        causes = Counter(cause(pair, one, other) for pair in one.pairs - other.pairs)
        print(f"{causes.total()} from {name} alone")
        for text, count in sorted(causes.items()):
            print(f"    {count}: {text}")


if __name__ == "__main__":
    main()
