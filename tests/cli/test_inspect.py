"""sw-inspect's views, and what the three programs share: options, messages and progress."""

import json
import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support import PROTEINS, attempt, command, make_db, packed, rows, run, write_fasta

RECORDS = [("a first", "MKV" * 30), ("b\x1b[2J\tx", "W"), ("a second", "PEP"), ("c", "W" * 500)]


@pytest.fixture
def db():
    return make_db("db", write_fasta("in", RECORDS), "--batch-size", 400, "--title", "v1\x1b")


def shown_on_terminal(stream, arguments, feed=lambda process: None):
    """What a program writes to `stream` when that is a terminal."""
    screen, terminal = os.openpty()
    options = {stream: terminal, "stdin": subprocess.PIPE, "env": {**os.environ, "TERM": "xterm"}}
    with subprocess.Popen(command(*arguments), **options) as process:
        feed(process)
    assert process.returncode == 0
    os.write(terminal, b"END")
    shown = b""
    while not shown.endswith(b"END"):
        shown += os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    return shown[:-3].decode()


def test_summary_and_histogram(db):
    text = run("sw-inspect", db)
    assert r"v1\x1b" in text and re.search(r"residues: +594\n", text) and "1 to 500" in text
    bins = [tuple(map(int, row)) for row in re.findall(r"(\d+) - +(\d+) +(\d+)", text)]
    assert [row for row in bins if row[2]] == [(1, 19, 2), (50, 99, 1), (500, 500, 1)]


def test_json_and_batches_agree(db):
    summary = json.loads(run("sw-inspect", "--json", "--verify", db))
    assert re.fullmatch("[0-9a-f]{32}", summary.pop("content_hash"))
    assert summary == {
        "format_version": 2,
        "alphabet": "protein",
        "title": "v1\x1b",
        "sequences": 4,
        "residues": 594,
        "min_length": 1,
        "max_length": 500,
        "batches": 2,
        "batch_size": 400,
        "file_size": os.path.getsize(db),
        "extras_hash": "0" * 16,
        "taxon_links": 0,
        "taxonomy_size": 0,
        "optional_sections": ["accession-index"],
    }
    batches = [row[:1] + row[3:7] for row in rows(run("sw-inspect", "--batches", db))]
    assert batches == [["0", "1", "500", "500", "500"], ["1", "3", "94", "1", "90"]]


def test_json_is_valid_whatever_the_title():
    title = b'"\\\n\x7f \xce\xb2 \xe9 \xed\xa0\x80 \xc0\xaf \xf0\x9d\x84\x9e \xe2\x82'
    make_db("db", PROTEINS, "--title", os.fsdecode(title))
    summary = json.loads(run("sw-inspect", "--json", "db").encode("latin-1").decode())
    assert summary["title"] == '"\\\n\x7f \u03b2 \xe9 \xed\xa0\x80 \xc0\xaf \U0001d11e \xe2\x82'


def test_get_writes_what_it_finds_and_names_the_rest(db):
    done = attempt("sw-inspect", db, "--get", "nothing", "--get-file", "-", stdin="a\r\n")
    assert done.stdout == f">a first\n{'MKV' * 20}\n{'MKV' * 10}\n>a second\nPEP\n"
    assert done.returncode == 1 and "'nothing'" in done.stderr


def test_diff(db):
    make_db("new", write_fasta("in", [("d", "W"), *RECORDS[:2], ("a second", "PEPT")]))
    assert run("sw-inspect", "--diff", db, "new") == "added\td\nchanged\ta\nremoved\tc\n"
    assert run("sw-inspect", "--diff", db, db) == ""


def test_verify(db):
    assert run("sw-inspect", "--verify", db) == "db: OK\n"
    Path(db).write_bytes(Path(db).read_bytes().replace(packed("W" * 8) * 60, packed("V" * 8) * 60))
    done = attempt("sw-inspect", "--verify", db)
    assert (done.returncode, done.stdout) == (1, "") and "batch" in done.stderr


def test_headers_are_raw_in_a_pipe_and_escaped_on_a_terminal(db):
    assert ">b\x1b[2J\tx\n" in run("sw-inspect", "--fasta", db)
    shown = shown_on_terminal("stdout", ["sw-inspect", "--fasta", db])
    assert r">b\x1b[2J" in shown and "\x1b" not in shown


@pytest.mark.parametrize("quiet", [[], ["--quiet"]])
def test_progress_on_a_terminal(quiet):
    def feed(process):
        for part in range(3):
            time.sleep(0.7 * (part == 2))
            text = "".join(f">{part}.{i}\nMKVLWPEPTIDE\n" for i in range(20_000))
            process.stdin.write(text.encode())

    shown = shown_on_terminal("stderr", ["sw-mkdb", "-o", "db", "-", *quiet], feed)
    if quiet:
        assert shown == ""
    else:
        assert "records/s" in shown
        assert shown.endswith("\r\x1b[Ksw-mkdb: db: 60000 sequences, 720000 residues\r\n")


@pytest.mark.parametrize("view", ["--fasta", "--json", "--batches", "--verify", "--help"])
def test_a_full_standard_output_is_an_error(db, view):
    with open("/dev/full", "w") as full:
        done = subprocess.run(command("sw-inspect", view, db), stdout=full, stderr=-1, check=False)
    assert done.returncode == 1 and b"No space left" in done.stderr


def test_a_closed_pipe_ends_it_quietly():
    arguments = command("sw-inspect", "--fasta", make_db("db", PROTEINS))
    with subprocess.Popen(arguments, stdout=-1, stderr=-1) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == -signal.SIGPIPE


def test_warnings_never_land_in_the_database(db):
    arguments = command("sw-mkdb", "-o", "new", "in", "--batch-size", 400, "--title", "v1\x1b")
    subprocess.run(["sh", "-c", '"$@" <&- >&- 2>&-', "sh", *arguments], check=True)
    assert Path("new").read_bytes() == Path(db).read_bytes()


@pytest.mark.parametrize(
    "spelling, size",
    [("4096", 4096), ("4k", 4096), ("1.5M", 3 << 19), ("2MiB", 2 << 20), ("1GB", 1 << 30)],
)
def test_sizes_and_the_forms_of_options(spelling, size):
    write_fasta("-in", RECORDS[:1])
    run("sw-mkdb", "-t2", f"--batch-size={spelling}", "-out", "db", "--title", "-x", "--", "-in")
    summary = json.loads(run("sw-inspect", "db", "--json"))
    assert (summary["batch_size"], summary["title"]) == (size, "-x")


@pytest.mark.parametrize(
    "line, cause",
    [
        ("sw-mkdb -", "no output"),
        ("sw-mkdb -o db", "no input"),
        ("sw-mkdb -o - in", "standard output"),
        ("sw-mkdb -o db - -", "only once"),
        ("sw-mkdb -o a -o b in", "only once"),
        ("sw-mkdb in -o", "-o needs a value"),
        ("sw-mkdb in -o --quiet", "-o needs a value"),
        ("sw-mkdb --out db in", "did you mean --output"),
        ("sw-mkdb -outfile in", "unknown option '-outfile'"),
        ("sw-mkdb --chec in", "unknown option"),
        ("sw-mkdb --check=no in", "takes no value"),
        ("sw-mkdb -dbtype prot", "-dbtype is not supported"),
        ("sw-mkdb -o db x --alphabet dna", "auto|protein"),
        ("sw-mkdb --max-shrink 101", "from 0 to 100"),
        ("sw-mkdb --max-shrink nan", "from 0 to 100"),
        *((f"sw-mkdb -t {bad}", "whole number") for bad in ["0", "-1", "2x", "1.5", "9" * 30]),
        *(
            (f"sw-mkdb --memory={bad}", "a size")
            for bad in ["", "0", "-1", "1X", "1.5", "9999999T"]
        ),
        ("sw-inspect", "exactly one"),
        ("sw-inspect a b", "exactly one"),
        ("sw-inspect --json --fasta db", "choose one"),
    ],
)
def test_usage_errors(line, cause):
    done = attempt(*line.split())
    assert (done.returncode, done.stdout) == (2, "") and cause in done.stderr
    assert os.listdir() == []


@pytest.mark.parametrize("program", ["sw-mkdb", "sw-inspect"])
def test_help_and_version(program):
    assert re.fullmatch(rf"{program} \(\w+\) \d+\.\d+\.\d+\n", run(program, "--version"))
    lines = run(program, "--help").splitlines()
    assert lines[0].startswith(f"Usage: {program}") and max(map(len, lines)) < 80
