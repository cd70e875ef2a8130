"""The outputs of query shards join into the output of the unsplit search."""

import pytest
from searching import families, search, try_search
from support import make_db, rows, write_fasta


@pytest.fixture
def queries():
    queries, subjects = families(1, count=5, members=3)
    make_db("db", write_fasta("subjects", subjects))
    write_fasta("queries", queries)
    return queries


def pieces(count, *options):
    return [
        search("db", "queries", "--query-shard", f"{i + 1}/{count}", *options) for i in range(count)
    ]


@pytest.mark.parametrize("spec", ["0", "5", "7", "a3m"])
@pytest.mark.parametrize("kept, count", [(5, 2), (1, 3), (0, 2)])
def test_the_outputs_join(queries, spec, kept, count):
    write_fasta("queries", queries[:kept])
    assert "".join(pieces(count, "--outfmt", spec)) == search("db", "queries", "--outfmt", spec)


def test_shards_have_equal_residues_of_the_sound_queries(queries):
    letters = queries[0][1]
    write_fasta("queries", [("a", letters * 3), ("bad", "@" * 999), *((n, letters) for n in "bcd")])
    found = pieces(2, "--skip-invalid", "--max-hits", 1)
    assert [[row[0] for row in rows(piece)] for piece in found] == [["a", "b"], ["c", "d"]]


@pytest.mark.parametrize(
    "arguments, words",
    [
        (["-", "1/2"], "regular file"),
        (["queries", "3/2"], "I/N"),
        (["queries", "1/2", "--shard=1/2"], "one way"),
    ],
)
def test_what_cannot_be_split_is_refused(queries, arguments, words):
    done = try_search("db", arguments[0], "--query-shard", *arguments[1:], stdin=">q\nMKV\n")
    assert done.returncode == 2 and words in done.stderr
