"""What the tests of sw-search share."""

import random
import subprocess
from contextlib import contextmanager

from support import attempt, command, random_protein, rows, run

CPU = ("--device", "cpu")
PLAIN = ("--comp-based-stats", 0)
SCORES = ("--outfmt", "6 qseqid sseqid score")


def search(db, queries, *arguments, **options):
    return run("sw-search", *CPU, "-d", db, "-q", queries, *arguments, **options)


def try_search(db, queries, *arguments, **options):
    return attempt("sw-search", *CPU, "-d", db, "-q", queries, *arguments, **options)


def scores(db, queries, *arguments):
    found = rows(search(db, queries, *arguments))
    return [(query, subject, int(score)) for query, subject, score in found]


@contextmanager
def started(*arguments, **options):
    """A running sw-search with pipes for all three streams. It does not outlive the block."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    line = command("sw-search", *CPU, *arguments)
    with subprocess.Popen(line, bufsize=0, **{**pipes, **options}) as process:
        try:
            yield process
        finally:
            process.kill()


def mutated(rng, residues):
    """A relative: about one residue in five is changed, doubled or lost."""
    return "".join(
        rng.choice(["", letter * 2, *random_protein(rng, 6)]) if rng.random() < 0.2 else letter
        for letter in residues
    )


def families(seed, count=6, members=25):
    """Queries, and subjects of many lengths that each hold a piece of one."""
    rng = random.Random(seed)
    queries = [(f"q{i}", random_protein(rng, rng.randrange(30, 200))) for i in range(count)]
    subjects = []
    for i in range(count * members):
        piece = mutated(rng, queries[i % count][1][rng.randrange(20) :])
        flank = random_protein(rng, rng.randrange(1, 150))
        subjects.append((f"s{i} of family {i % count}", flank + piece[: rng.randrange(8, 200)]))
    return queries, subjects
