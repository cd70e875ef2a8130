"""An alignment that just meets a filter is kept.

A subject is dropped untraced if the two lengths show that no alignment can pass. The pairs here
reach that test's bound exactly: every residue of the shorter sequence has the highest score.
"""

import random

import pytest
from bases import encode, random_bases
from searching import search
from support import random_protein, rows, write_fasta

MATCH, GAP_OPEN, GAP_EXTEND = 5, 10, 2
SCORING = ("--match", MATCH, "--mismatch", -9, "--gap-open", GAP_OPEN, "--gap-extend", GAP_EXTEND)

pytestmark = [
    pytest.mark.parametrize("mode", ["blastp", "blastx", "tblastn", "blastn"]),
    pytest.mark.parametrize("covered", ["query", "subject"]),
]


def letters(mode):
    """A sequence of 100, which is DNA if the search compares bases."""
    return (random_bases if mode == "blastn" else random_protein)(random.Random(3), 100)


def scores(mode, covered, longer, shorter, cover, *flags):
    """What is found if `cover` percent of the longer sequence must be aligned."""
    rng = random.Random(4)
    query, subject = (longer, shorter) if covered == "query" else (shorter, longer)
    write_fasta("q.fa", [("q", encode(rng, query) if mode == "blastx" else query)])
    write_fasta("s.fa", [("s", encode(rng, subject) if mode == "tblastn" else subject)])
    flags += ("--mode", mode, f"--min-{covered}-cover", cover, "--outfmt", "6 score")
    return [int(score) for (score,) in rows(search("s.fa", "q.fa", *SCORING, *flags))]


def test_a_fragment_covers_its_own_length(mode, covered):
    whole = letters(mode)
    assert scores(mode, covered, whole, whole[10:67], 57) == [57 * MATCH]
    assert scores(mode, covered, whole, whole[10:67], 57.01) == []


def test_a_gap_lets_it_cover_more(mode, covered):
    whole = letters(mode)
    pair = (mode, covered, whole, whole[:40] + whole[60:], 100)
    score = 80 * MATCH - GAP_OPEN - 20 * GAP_EXTEND
    assert scores(*pair) == [score]
    assert scores(*pair, "--max-hsps", 2, "--min-score", score) == [score]
    assert scores(*pair, "--min-identity", 80) == [score]
    assert scores(*pair, "--min-identity", 80.01) == []
