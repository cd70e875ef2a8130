"""sw-search as a process: streams, signals, failures and memory."""

import os
import random
import re
import resource
import select
import signal
from pathlib import Path

import pytest
from bases import random_bases
from searching import families, search, started, try_search
from support import BUILD, PROTEINS, make_db, random_protein, rows, write_fasta

QUERIES, SUBJECTS = families(6)
PATIENCE = 60


@pytest.fixture
def files():
    return make_db("db", write_fasta("db.fa", SUBJECTS)), write_fasta("q.fa", QUERIES)


def as_fasta(query):
    return f">{query[0]}\n{query[1]}\n\n".encode()


def read_exactly(stream, size):
    data = b""
    while len(data) < size:
        assert select.select([stream], [], [], PATIENCE)[0], "no answer"
        piece = stream.read(size - len(data))
        assert piece, "the output ended"
        data += piece
    return data.decode()


def answer_to(query):
    answer = search("db", "-", stdin=as_fasta(query))
    assert answer
    return answer


def exchange(process, query, wanted):
    process.stdin.write(as_fasta(query))
    assert read_exactly(process.stdout, len(wanted)) == wanted


def test_interactive_answers_each_query_at_once(files):
    with started("-d", "db", "--interactive") as process:
        for query in QUERIES[:3]:
            exchange(process, query, answer_to(query))
        assert process.communicate(timeout=PATIENCE) == (b"", b"")
        assert process.returncode == 0


def test_interactive_goes_on_after_a_faulty_query(files):
    with started("-d", "db", "--interactive") as process:
        process.stdin.write(b">bad\nMK?W\n\n")
        exchange(process, QUERIES[0], answer_to(QUERIES[0]))
        assert b"bad" in process.communicate(timeout=PATIENCE)[1]
        assert process.returncode == 1


def test_a_slow_pipe_does_not_hold_results_back(files):
    with started("-d", "db", "-q", "-") as process:
        process.stdin.write(as_fasta(QUERIES[0]))
        exchange(process, QUERIES[1], answer_to(QUERIES[0]))


def test_order_holds_over_many_groups():
    rng = random.Random(7)
    db = write_fasta("db.fa", [("a", "W" * 9), ("b", "W" * 8)])
    queries = [(f"q{i}", random_protein(rng, 90) + "W") for i in range(12000)]
    flags = "--evalue", "inf", "-t", 5, "--outfmt", "6 qseqid sseqid"
    found = rows(search(db, write_fasta("q.fa", queries), *flags))
    assert found == [[query, subject] for query, _ in queries for subject in "ab"]


def test_a_search_runs_through_a_refresh(files):
    answers = [answer_to(query) for query in QUERIES[:2]]
    with started("-d", "db", "--interactive") as process:
        exchange(process, QUERIES[0], answers[0])
        make_db("db", PROTEINS)
        exchange(process, QUERIES[1], answers[1])
        process.communicate(timeout=PATIENCE)
        assert process.returncode == 0


@pytest.mark.parametrize("overwrite", [False, True])
def test_a_file_that_changes_in_place_is_an_error(files, overwrite):
    other = Path(make_db("other", PROTEINS)).read_bytes()
    with started("-d", "db", "--interactive") as process:
        exchange(process, QUERIES[0], answer_to(QUERIES[0]))
        Path("db").write_bytes(other if overwrite else b"")
        process.stdin.write(as_fasta(QUERIES[1]))
        # Standard input stays open: the failure must not wait for more of it.
        assert process.wait(PATIENCE) == 1
        assert process.stdout.read() == b""
        assert b"db: " in process.stderr.read()


@pytest.mark.parametrize("ignored", [False, True])
def test_a_closed_pipe_ends_the_scan(ignored):
    rng = random.Random(8)
    subjects = [(f"s{i}", random_protein(rng, 100) * 10) for i in range(4000)]
    db = make_db("db", write_fasta("db.fa", subjects), "--batch-size", "4K")
    queries = write_fasta("q.fa", [("q", random_protein(rng, 25000))])  # minutes of scalar work
    flags = "--cpu-isa", "scalar", "-t", 1, "--verbose"
    with started("-d", db, "-q", queries, *flags, restore_signals=not ignored) as process:
        assert any(b"kernel" in line for line in process.stderr)
        process.stdout.close()
        assert process.wait(20) == (1 if ignored else -signal.SIGPIPE)


def test_a_closed_pipe_ends_the_wait_for_queries(files):
    with started("-d", "db", "-q", "-") as process:
        process.stdout.close()
        assert process.wait(PATIENCE) == -signal.SIGPIPE


@pytest.mark.parametrize("flags", [(), ("--all-scores",), ("--shard", "1/2")])
def test_a_full_disk_is_an_error(files, flags):
    line = "-d", "db", "-q", "q.fa", *flags
    with open("/dev/full", "w") as full, started(*line, stdout=full) as process:
        assert re.search(b"standard output: .*No space", process.communicate(timeout=PATIENCE)[1])
        assert process.returncode == 1


def assert_nothing_new(before):
    assert Path("hits").read_text() == "old"
    assert set(os.listdir()) == before


def test_a_failure_keeps_the_old_output(files):
    Path("hits").write_text("old")
    Path("bad.fa").write_text(Path("q.fa").read_text() + ">bad\nMK?W\n")
    before = set(os.listdir())
    assert try_search("db", "bad.fa", "-o", "hits", "--stats", "stats").returncode == 1
    assert "processed" not in try_search("db", "bad.fa", "--outfmt", 7).stdout
    assert try_search(*files, "-o", "hits", "--stats", "/dev/full").returncode == 1

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    with started("-d", "db", "-q", "q.fa", "-o", "hits", preexec_fn=limit) as process:
        assert process.wait(PATIENCE) == 1
    assert_nothing_new(before)


def test_a_signal_keeps_the_old_output(files):
    Path("hits").write_text("old")
    before = set(os.listdir())
    with started("-d", "db", "-q", "-", "-o", "hits", "--verbose") as process:
        assert any(b"kernel" in line for line in process.stderr)
        process.terminate()
        assert process.wait(PATIENCE) == -signal.SIGTERM
    assert_nothing_new(before)


def peak_megabytes(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024


def skip_under_a_sanitizer():
    if re.search(b"__[at]san_init", (BUILD / "sw-search").read_bytes()):
        pytest.skip("a sanitizer's memory would be measured")


def test_memory_does_not_grow_with_the_queries():
    skip_under_a_sanitizer()
    db = write_fasta("db.fa", [("s", "W" * 9)])
    batch = as_fasta(("q " + "x" * 200, random_protein(random.Random(9), 200) + "W")) * 10000
    flags = "--evalue", "inf", "-t", 2, "--outfmt", "6 sseqid"
    peaks = []
    with started("-d", db, "-q", "-", *flags) as process:
        for turn in range(10):
            with open(process.stdin.fileno(), "wb", closefd=False) as queries:
                queries.write(batch)
            # The very last query is not known to have ended.
            read_exactly(process.stdout, len("s\n") * (10000 - (turn == 0)))
            peaks.append(peak_megabytes(process))
    assert peaks[-1] < peaks[1] + 10


def test_a_long_self_alignment_stays_small():
    skip_under_a_sanitizer()
    giant = ("giant", random_protein(random.Random(10), 35000))
    flags = "--interactive", "--outfmt", "6 length nident"
    with started("-d", write_fasta("db.fa", [giant]), *flags) as process:
        exchange(process, giant, "35000\t35000\n")
        assert peak_megabytes(process) < 200


def test_a_search_of_hours_says_so_at_its_start():
    bases = random_bases(random.Random(1), 6_000_000)
    db, queries = (write_fasta(name, [(name, bases)]) for name in ("db.fa", "q.fa"))
    with started("-d", db, "-q", queries, "--mode", "blastn", "--mask", "none", "-t", 1) as process:
        assert select.select([process.stderr], [], [], PATIENCE)[0]
        assert re.search(rb"will take about \d+ (hours|days) on the CPU", process.stderr.readline())
