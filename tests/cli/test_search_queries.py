"""Faulty queries, long lists, many databases and compressed output."""

import gzip
import json
import os
import random
import resource
import select
import subprocess
import zlib
from pathlib import Path

import pytest
from searching import families, search, started, try_search
from support import BUILD, attempt, make_db, random_protein, rows, write_fasta

QUERIES, SUBJECTS = families(3, count=3, members=3)
BAD = ("bad", "MKT?AY")
TOO_HIGH = ("high", "W" * 110000), ("--match", 10000, "--mismatch", -1)


@pytest.fixture
def db():
    return make_db("db", write_fasta("db.fa", SUBJECTS))


def piped(entries):
    return Path(write_fasta("piped.fa", entries)).read_text()


@pytest.mark.parametrize(("bad", "flags"), [(BAD, ()), TOO_HIGH])
def test_a_regular_file_is_checked_first(db, bad, flags):
    queries = write_fasta("q.fa", [*QUERIES * 1000, bad])
    done = try_search(db, queries, "--outfmt", 7, *flags)
    assert (done.returncode, done.stdout) == (1, "")
    assert "q.fa:" in done.stderr
    with open(queries) as file, started("-d", db, "-q", "-", *flags, stdin=file) as process:
        assert process.communicate()[0] == b""
        assert process.returncode == 1


def test_a_pipe_is_answered_up_to_its_fault(db):
    done = try_search(db, "-", stdin=piped([*QUERIES * 30, BAD, *QUERIES]))
    assert (done.returncode, done.stdout) == (1, search(db, "-", stdin=piped(QUERIES * 30)))


@pytest.mark.parametrize(("bad", "flags"), [(BAD, ()), TOO_HIGH])
def test_skip_invalid_leaves_out_only_the_faulty(db, bad, flags):
    wanted = search(db, write_fasta("good.fa", QUERIES), *flags)
    files = db, write_fasta("q.fa", [QUERIES[0], bad, *QUERIES[1:]])
    done = try_search(*files, "--skip-invalid", *flags)
    assert (done.returncode, done.stdout) == (0, wanted)
    assert "warning: q.fa:" in done.stderr
    search(*files, "--skip-invalid", *flags, "--shard", "1/1", "-o", "part")
    assert search(*files, "--skip-invalid", *flags, "--merge", "part") == wanted


@pytest.mark.parametrize(("flags", "status"), [((), 1), (("--skip-invalid",), 0)])
def test_interactive_answers_faulty_queries_too(db, flags, status):
    text = f"ID   x\n\n>empty\n\n>bad\nMK?T\n\n>good\n{QUERIES[0][1]}\n\n"
    done = try_search(db, "-", "--interactive", "--outfmt", 7, "--max-hits", 2, *flags, stdin=text)
    counts = [line.split()[1] for line in done.stdout.splitlines() if "hits found" in line]
    assert (done.returncode, counts) == (status, ["0", "0", "0", "2"])


def test_compression_is_asked_for(db):
    queries = write_fasta("q.fa", QUERIES * 300)
    wanted = search(db, queries).encode()
    search(db, queries, "-o", "hits", "--compress", "gzip")
    assert gzip.decompress(Path("hits").read_bytes()) == wanted
    search(db, queries, "-o", "hits.zst", "--compress", "zstd")
    assert subprocess.check_output(["zstd", "-dc", "hits.zst"]) == wanted


@pytest.mark.parametrize("packer", ["gzip", "zstd"])
@pytest.mark.parametrize("options", [[], ["--interactive"]])
def test_compression_keeps_the_answers_before_a_fault(db, packer, options):
    good = Path(write_fasta("q.fa", QUERIES)).read_bytes()
    with started("-d", db, "-q", "-", "--compress", packer, *options) as process:
        packed = process.communicate(good + b">bad\nM%V\n")[0]
    text = subprocess.run([packer, "-dc"], input=packed, capture_output=True, check=False)
    # A session goes on to its end. Any other stream is left unfinished, which shows the failure.
    assert process.returncode == 1 and (text.returncode == 0) == bool(options)
    assert text.stdout.decode() == search(db, "q.fa") != ""


def test_a_compressed_answer_does_not_wait_for_the_next_query(db):
    queries = write_fasta("q.fa", QUERIES[:1])
    wanted, text, unpacker = search(db, queries).encode(), b"", zlib.decompressobj(wbits=31)
    with started("-d", db, "--interactive", "--compress", "gzip") as process:
        process.stdin.write(Path(queries).read_bytes() + b"\n")
        while len(text) < len(wanted) and select.select([process.stdout], [], [], 20)[0]:
            text += unpacker.decompress(process.stdout.read(1))
    assert text == wanted != b""


def test_more_databases_than_the_soft_limit_on_files(db):
    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (32, 200))

    line = *["-d", db] * 100, "-q", write_fasta("q.fa", QUERIES[:1]), "--max-hits", 100
    with started(*line, preexec_fn=limit) as process:
        assert len(set(process.communicate()[0].splitlines())) == 1
        assert process.returncode == 0
    with started(*["-d", db] * 100, *line, preexec_fn=limit) as process:
        assert b"ulimit -n" in process.communicate()[1]
        assert process.returncode == 1


def test_ties_do_not_make_memory_grow():
    if b"san_init" in (BUILD / "sw-search").read_bytes():
        pytest.skip("a sanitizer's memory would be measured")
    rng = random.Random(4)
    subjects = [(f"s{i}", "WWWWWW" + random_protein(rng, 3)) for i in range(16000)]
    db = make_db("db", write_fasta("db.fa", subjects))
    queries = write_fasta("q.fa", [(f"q{i}", "WWW") for i in range(360)])
    flags = "--max-hits", 1, "--keep-ties", "--evalue", "inf", "--outfmt", "6 qseqid", "-t", 2
    with open("hits", "w") as out, started("-d", db, "-q", queries, *flags, stdout=out) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    assert Path("hits").read_text() == "".join(f"q{i}\n" * 16000 for i in range(360))
    assert usage.ru_maxrss < 85 << 10  # the lists alone would take 90 MiB


@pytest.mark.parametrize(("limit", "tried"), [("0", True), ("100", False)])
def test_auto_leaves_small_jobs_to_the_cpu(db, limit, tried):
    line = "sw-search", "-d", db, "-q", write_fasta("q.fa", QUERIES), "--verbose", "--stats", "s"
    done = attempt(*line, env={"SW_GPU_START_SECONDS": limit})
    assert rows(done.stdout)
    on_cpu = json.loads(Path("s").read_text())["device"] == "cpu"
    assert (not on_cpu or "searching on the CPU" in done.stderr) == tried
