"""Fails each allocation, thread, read, write, sync and rename of sw-search in turn."""

import itertools
import os
from pathlib import Path

import pytest
from searching import CPU, families, search
from support import attempt, make_db, write_fasta

KINDS = ["none", "allocation", "thread", "read", "write", "sync", "rename"]  # tests/faults.h
MODES = {
    "search": "--outfmt 7 --comp-based-stats 1 --stats /dev/null",
    "shard": "--shard 1/1",
    "merge": "--merge part.gz",
}


def search_failing(mode, kind, call):
    line = *CPU, "-d", "db", "-q", "q.fa", "-t", 2, "-o", "out/hits", *MODES[mode].split()
    env = {"SW_FAIL": f"{KINDS.index(kind)} {call}"}
    return attempt("tests/cli/failing-search", *line, env=env, timeout=60)


def prepare(mode):
    queries, subjects = families(12, count=2, members=2)
    files = make_db("db", write_fasta("db.fa", subjects)), write_fasta("q.fa", queries)
    search(*files, "--shard", "1/1", "-o", "part.gz")
    os.mkdir("out")
    return search(*files, *MODES[mode].split()).encode("latin-1")


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("kind", KINDS[1:])
def test_a_failed_call_gives_the_right_output_or_none(mode, kind):
    wanted, hits, errors = prepare(mode), Path("out/hits"), 0
    for call in itertools.count():
        hits.write_bytes(b"old")
        done = search_failing(mode, kind, call)
        replaced = done.returncode == 0 or "its directory" in done.stderr
        assert hits.read_bytes() == (wanted if replaced else b"old"), (call, done.stderr)
        assert os.listdir("out") == ["hits"]
        assert "Sanitizer" not in done.stderr, done.stderr
        if "no call failed" in done.stderr:
            break
        # Lost memory or threads may be worked around.
        assert done.returncode in ((0, 3) if kind in KINDS[1:3] else (1,)), (call, done.stderr)
        assert done.returncode == 0 or "error: " in done.stderr
        errors += done.returncode != 0
    assert done.returncode == 0
    assert errors > 0


@pytest.mark.parametrize("kind", ["write", "sync", "rename"])
def test_a_failed_call_leaves_no_file_of_any_query(kind):
    prepare("search")
    line = *CPU, "-d", "db", "-q", "q.fa", "--outfmt", "a3m", "--output-dir", "out"
    for call in itertools.count():
        env = {"SW_FAIL": f"{KINDS.index(kind)} {call}"}
        done = attempt("tests/cli/failing-search", *line, env=env)
        if done.returncode == 0 or "its directory" in done.stderr:
            break
        assert os.listdir("out") == [], (call, done.stderr)
    assert call >= 2 and sorted(os.listdir("out")) == ["q0.a3m", "q1.a3m"]


def test_short_writes_are_completed():
    wanted = prepare("search")
    assert search_failing("search", "none", 0).returncode == 0
    assert Path("out/hits").read_bytes() == wanted
