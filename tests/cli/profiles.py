"""What the tests of profiles share."""

import random
import re

from searching import CPU
from support import AMINO, attempt, make_db, random_protein, run, write_fasta

NCBI_LETTERS = "-ABCDEFGHIKLMNPQRSTVWXYZU*OJ"


def search_from(db, option, path, *arguments):
    return run("sw-search", *CPU, "-d", db, option, path, *arguments)


def try_from(db, option, path, *arguments):
    return attempt("sw-search", *CPU, "-d", db, option, path, *arguments)


def pssm_scores(text):
    """For each position, from letter to score."""
    numbers = [int(word) for word in re.search(r"scores \{([^}]*)", text)[1].split(",")]
    size = len(NCBI_LETTERS)
    rows = (numbers[at : at + size] for at in range(0, len(numbers), size))
    return [dict(zip(NCBI_LETTERS, row, strict=True)) for row in rows]


def drifted(rng, letters):
    """A quarter of the residues change, and one is lost or gained."""
    changed = [rng.choice(AMINO) if rng.random() < 0.25 else letter for letter in letters]
    at = rng.randrange(len(changed))
    changed[at : at + 1] = rng.choice(["", changed[at] + rng.choice(AMINO)])
    return "".join(changed)


def make_chains(folder):
    """A database and queries. Each relative in a chain descends from the one before it.

    The queries need different numbers of rounds: two have a chain, one finds itself alone, and one
    finds nothing.
    """
    rng = random.Random(4)
    queries = [(name, random_protein(rng, 90)) for name in ("a", "stranger", "b", "alone")]
    subjects = [(f"x{i}", random_protein(rng, rng.randrange(40, 160))) for i in range(120)]
    subjects.append(queries[3])
    for name, letters in queries[0], queries[2]:
        for step in range(24):
            letters = drifted(rng, letters)
            subjects.append((f"{name}{step} relative", random_protein(rng, step) + letters))
    rng.shuffle(subjects)
    db = make_db(folder / "db.swdb", "--batch-size", "4K", write_fasta(folder / "db.fa", subjects))
    return db, write_fasta(folder / "q.fa", queries)
