"""A set against itself scans each pair once, and prints what --scan exact does."""

import gzip
import json
from pathlib import Path

import pytest
from searching import related_set, search
from support import make_db, write_fasta

OPTIONS = ("-t", 1, "--evalue", 1, "--outfmt", "6 qseqid sseqid score evalue", "--stats", "stats")


@pytest.fixture(scope="module")
def entries():
    return related_set(seed=7, count=500)


def share_scanned():
    stats = json.loads(Path("stats").read_text())
    return 1 - stats["cells_skipped"] / stats["cells"]


def test_any_form_of_the_set(entries):
    whole = write_fasta("set.fa", entries)
    expected = search(whole, whole, *OPTIONS, "--scan", "exact")
    assert share_scanned() == 1
    Path("set.gz").write_bytes(gzip.compress(Path(whole).read_bytes()))
    first = make_db("first.swdb", "--batch-size", "8K", write_fasta("first.fa", entries[:200]))
    second = write_fasta("second.fa", entries[200:])
    assert search(first, "set.gz", "-d", second, *OPTIONS) == expected
    assert share_scanned() < 0.7
    assert search(whole, "-", *OPTIONS, stdin=Path(whole).read_text()) == expected
    assert share_scanned() < 0.7


def test_a_selection_with_filters(entries):
    """The other records have the residues of their neighbours, and some ids come twice."""
    chosen = [(f"id{i % 490}", residues) for i, (_, residues) in enumerate(entries)]
    others = [(f"other{i}", residues) for i, (_, residues) in enumerate(entries)]
    db = write_fasta("db.fa", [each for two in zip(others, chosen, strict=True) for each in two])
    Path("ids").write_text("".join(f"id{i}\n" for i in range(490)))
    queries = write_fasta("q.fa", chosen)
    options = (*OPTIONS, "--ids", "ids", "--no-self-hits", "--min-query-cover", 20)
    found = search(db, queries, *options)
    assert share_scanned() < 0.7
    assert found == search(db, queries, *options, "--scan", "exact")
