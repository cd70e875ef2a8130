#!/usr/bin/env python3
"""Measure how far sw-search's E-values can be trusted, with and without the correction.

Shuffled and reversed queries have no relatives, so each should find about E hits at a cut-off of
E. Real queries should keep the pairs that blastp is sure of. Needs blastp and makeblastdb.
"""

import argparse
import random
import subprocess
import tempfile
from pathlib import Path

Record = tuple[str, str]
Pair = tuple[str, str]
COLUMNS = "6 qseqid sseqid evalue"


def read_fasta(path: Path) -> list[Record]:
    parts = (part.partition("\n") for part in ("\n" + path.read_text("latin-1")).split("\n>")[1:])
    return [(header.split()[0], "".join(body.split())) for header, _, body in parts]


def as_fasta(records: list[Record]) -> str:
    return "".join(f">{name}\n{residues}\n" for name, residues in records)


def run(*line: object, stdin: str = "") -> str:
    words = [str(word) for word in line]
    done = subprocess.run(words, input=stdin, stdout=subprocess.PIPE, text=True, check=True)
    return done.stdout


def pairs_of(table: str) -> set[Pair]:
    rows = (line.split("\t") for line in table.splitlines())
    return {(row[0], row[1]) for row in rows}


def sure_pairs(database: Path, queries: list[Record]) -> set[Pair]:
    with tempfile.TemporaryDirectory() as folder:
        run("makeblastdb", "-in", database, "-dbtype", "prot", "-out", f"{folder}/db")
        line = "blastp", "-db", f"{folder}/db", "-evalue", 1e-10, "-max_target_seqs", 10**6
        return pairs_of(run(*line, "-outfmt", COLUMNS, stdin=as_fasta(queries)))


def search(options: argparse.Namespace, queries: list[Record], mode: int, evalue: float) -> str:
    line = options.program, "--quiet", "-d", options.database, "-q", "-"
    flags = "--max-hits", 0, "--comp-based-stats", mode, "--evalue", evalue, "--outfmt", COLUMNS
    return run(*line, *flags, stdin=as_fasta(queries))


def below(table: str, evalue: float) -> set[Pair]:
    lines = (line for line in table.splitlines() if float(line.split("\t")[2]) < evalue)
    return pairs_of("\n".join(lines))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the path of sw-search")
    parser.add_argument("database", type=Path, help="plain FASTA")
    parser.add_argument("queries", type=Path, help="plain FASTA")
    parser.add_argument("--count", type=int, default=100, help="queries to use (default 100)")
    parser.add_argument("--skip", type=int, default=0, help="queries to pass over first")
    parser.add_argument("--seed", type=int, default=1, help="for shuffling")
    options = parser.parse_args()
    options.program = options.program.resolve()

    real = read_fasta(options.queries)[options.skip : options.skip + options.count]
    rng = random.Random(options.seed)
    decoys = {
        "shuffled": [(name, "".join(rng.sample(text, len(text)))) for name, text in real],
        "reversed": [(name, text[::-1]) for name, text in real],
    }
    sure = sure_pairs(options.database, real)
    print(f"{len(real)} queries; blastp finds {len(sure)} pairs at E < 1e-10")
    for mode in (0, 1):
        print(f"--comp-based-stats {mode}")
        for kind, queries in decoys.items():
            table = search(options, queries, mode, 1)
            print(f"  {kind}: {len(pairs_of(table))} hits at E <= 1,", end=" ")
            print(f"{len(below(table, 0.001))} at E < 0.001", flush=True)
        table = search(options, real, mode, 10)
        for evalue in (0.001, 1e-10):
            share = len(below(table, evalue) & sure) / max(len(sure), 1)
            print(f"  blastp's pairs kept at E < {evalue}: {share:.2%}", flush=True)


if __name__ == "__main__":
    main()
