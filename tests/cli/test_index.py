"""A search of a FASTA file gives the same with its index as without, whatever became of either."""

import os
import random
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from forms import gz
from fronts import try_front
from support import PROTEINS, attempt, command, make_db, random_protein, run, write_fasta

RNG = random.Random(1)
A, B = random_protein(RNG, 60), random_protein(RNG, 60)
DNA = "".join(RNG.choices("ACGT", k=200))
NO_ROOM = {"TMPDIR": "/nonexistent"}  # so that only a search through an index succeeds
COLUMNS = "6 std slen stitle sseq"
SEARCHES = {
    "plain": f"sw-search -q q -d s --outfmt '{COLUMNS}'",
    "stops": f"sw-search -q q -d s --outfmt '{COLUMNS}' --keep-final-stop",
    "dots": f"sw-search -q q -d s --outfmt '{COLUMNS}' --dot-as-stop",
    "protein": f"sw-search -q q -d s --outfmt '{COLUMNS}' --alphabet protein",
    "tblastn": f"sw-search -q q -d s --outfmt '{COLUMNS}' --mode tblastn",
    "blastp": f"libexec/swsearch/blastp -query q -subject s -outfmt '{COLUMNS}'",
    "jackhmmer": "libexec/swsearch/jackhmmer -N 1 q s",
}


@pytest.fixture(autouse=True)
def files(in_empty_folder):
    write_fasta("q", [("q", A)]), write_fasta("s", [("a", A), ("b", B)])


def search(database="s", **options):
    return attempt("sw-search", "-q", "q", "-d", database, "--evalue", "1e-9", **options)


def best(database="s", **options):
    done = search(database, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()[1]


@pytest.mark.parametrize(
    "text, options, served",
    [
        (f">a OX=562\n{A}\n", "", "plain stops dots protein blastp jackhmmer"),
        (
            f">a\n{A}\n",
            "--keep-final-stop --alphabet protein",
            "plain stops dots protein blastp jackhmmer",
        ),
        (f">a\n{A}*\n", "", "plain dots protein"),
        (f">a\n{A}*\n", "--keep-final-stop", "stops blastp jackhmmer"),
        (f">a\n{A[:30]}-.{A[30:]}\n", "--dot-as-stop", "dots"),
        (f">a b \n{A}\n", "", "plain stops dots protein jackhmmer"),
        (f">a\n{DNA}\n", "--alphabet nucleotide", "tblastn"),
        (f">a\n{DNA}\n", "--alphabet protein", "protein"),
    ],
    ids=["clean", "idle options", "stop", "kept stop", "dot", "blank", "DNA", "DNA as protein"],
)
def test_an_index_serves_the_searches_that_would_read_the_same(text, options, served):
    def outcome(name, **how):
        done = attempt(*shlex.split(SEARCHES[name]), **how)
        return done.returncode, done.stdout

    Path("s").write_text(text)
    without = {name: outcome(name) for name in SEARCHES}
    run("sw-mkdb", *options.split(), "s")
    for name in SEARCHES:
        if name in served.split():
            assert outcome(name, env=NO_ROOM) == without[name] and without[name][0] == 0, name
        else:
            assert outcome(name) == without[name], name


def test_an_edit_that_keeps_size_and_time_is_noticed():
    run("sw-mkdb", "s")
    before = os.stat("s")
    assert search(env=NO_ROOM).stderr == ""
    with open("s", "r+") as file:
        file.write(">x")
    os.utime("s", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert best() == "x" and "has changed" in search().stderr
    for line in "blastp -query q -db s", "diamond blastp -q q -d s", "blastdbcmd -entry all -db s":
        assert "\ta\t" not in (found := try_front(line).stdout) and ">a" not in found
    run("sw-mkdb", "--if-changed", "s")
    assert best(env=NO_ROOM) == "x"


def test_a_copied_pair_is_checked_by_its_bytes():
    Path("s").write_bytes(gz(Path("s").read_bytes()))
    run("sw-mkdb", "s")
    shutil.copy2("s", "it's"), shutil.copy2("s.swdb", "it's.swdb")
    assert best("it's", env=NO_ROOM) == "a"
    advice = search("it's").stderr.partition("run: ")[2]
    run(*shlex.split(advice), "--if-changed")
    assert search("it's", env=NO_ROOM).stderr == ""


def test_the_index_of_another_file_is_not_used():
    write_fasta("other", [("x", A), ("y", B)])
    run("sw-mkdb", "other")
    shutil.copystat("other", "s"), os.rename("other.swdb", "s.swdb")
    assert best() == "a"


def test_a_database_of_that_name_is_neither_used_nor_lost():
    before = make_db(Path("s.swdb"), write_fasta("other", [("x", A)])).read_bytes()
    assert best() == "a" and search().stderr == ""
    assert attempt("sw-mkdb", "s").returncode == 1 and Path("s.swdb").read_bytes() == before


def test_an_updated_index_is_one_no_more():
    run("sw-mkdb", "s")
    make_db("s.swdb", "s.swdb", write_fasta("new", [("a", B)]), "--replace")
    assert best() == "a"


def test_a_damaged_index_is_passed_over_and_replaced():
    run("sw-mkdb", "s")
    os.truncate("s.swdb", 5000)
    assert best() == "a" and "damaged" in search().stderr
    run("sw-mkdb", "s")
    assert best(env=NO_ROOM) == "a" and run("sw-inspect", "--verify", "s.swdb")


def test_an_index_may_lie_beside_a_link_or_its_target():
    os.symlink("s", "first"), os.symlink("s", "second")
    run("sw-mkdb", "first")
    assert best("first", env=NO_ROOM) == "a" and search("second", env=NO_ROOM).stderr.endswith(
        "run once: sw-mkdb second\n"
    )
    run("sw-mkdb", "s")
    assert best("second", env=NO_ROOM) == "a"


def test_no_output_replaces_an_index():
    run("sw-mkdb", "s")
    assert attempt("sw-search", "-q", "q", "-d", "s", "-o", "s.swdb").returncode == 2
    assert best(env=NO_ROOM) == "a"


def test_shards_with_and_without_the_index_merge():
    line = "sw-search", "-q", "q", "-d", "s"
    run(*line, "--shard", "1/2", "-o", "1"), run("sw-mkdb", "s")
    run(*line, "--shard", "2/2", "-o", "2")
    assert run(*line, "--merge", "1", "2") == run(*line) != ""


@pytest.mark.parametrize(
    "words",
    [
        "s --remove q",
        "s --skip-invalid",
        "s --records-only",
        "s --taxon 562",
        "s --batch-size 1K",
        "s q",
        "-",
        "db",
    ],
)
def test_what_would_not_be_an_index_needs_an_output(words):
    make_db("db", "s")
    done = attempt("sw-mkdb", *words.split())
    assert done.returncode == 2 and "--output" in done.stderr and not list(Path().glob("*.swdb"))


def test_a_file_that_changes_meanwhile_is_not_indexed():
    with subprocess.Popen(command("sw-mkdb", "s"), stderr=subprocess.PIPE) as builder:
        while builder.poll() is None:
            os.utime("s")
        assert b"changed while" in builder.stderr.read() and not Path("s.swdb").exists()


def test_a_search_that_would_lack_the_room_is_refused_at_once():
    Path("s").write_bytes(PROTEINS.read_bytes() * (1 + 6_000_000 // PROTEINS.stat().st_size))
    try:
        os.truncate("s", 4 * shutil.disk_usage(".").free)  # a hole, which is never reached
    except OSError:
        pytest.skip("no file can be larger than the free space here")
    done = attempt("libexec/swsearch/jackhmmer", "q", "s", env={"TMPDIR": "."}, timeout=30)
    os.remove("s")
    assert done.returncode == 1 and done.stderr.endswith("run once: sw-mkdb --keep-final-stop s\n")


def test_no_index_is_advised_where_one_cannot_serve():
    write_fasta("s", [("a blank at the end ", A)])
    run("sw-mkdb", "s")
    done = attempt("libexec/swsearch/blastp", "-query", "q", "-subject", "s", env=NO_ROOM)
    assert done.stderr.endswith("run once: sw-mkdb -o DB.swdb s, and search that\n")
