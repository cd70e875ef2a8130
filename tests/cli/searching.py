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


def related_set(seed, count):
    """Proteins of which some are relatives or copies of earlier ones, and some have a repeat."""
    rng = random.Random(seed)
    proteins = [random_protein(rng, 300)]
    while len(proteins) < count:
        fresh, earlier = random_protein(rng, rng.randrange(20, 300)), rng.choice(proteins)
        repeat = "".join(rng.choices("QQQP", k=30))
        kinds = [fresh, mutated(rng, earlier), earlier, fresh + repeat]
        proteins += rng.choices(kinds, weights=[16, 3, 1, 1])
    return [(f"p{i}", residues) for i, residues in enumerate(proteins)]


def after_culling(ranked, limit, ends):
    """The rows that stand. `ends` gives a row's two ends on the query."""

    def lead(a, b):
        (a_first, a_last), (b_first, b_last) = sorted(ends(a)), sorted(ends(b))
        a_length, b_length = a_last - a_first + 1, b_last - b_first + 1
        if 2 * (min(a_last, b_last) - max(a_first, b_first) + 1) < b_length:
            return -1
        return a.score * (2 * a_length + b_length) - b.score * (a_length + 2 * b_length)

    if not limit:
        return ranked
    standing = []
    for row in ranked:
        above = sum(lead(other, row) >= 0 for other, _ in standing)
        if above < limit:
            standing = [(other, count + (lead(row, other) > 0)) for other, count in standing]
            standing = [pair for pair in standing if pair[1] < limit] + [(row, above)]
    return [row for row, _ in standing]
