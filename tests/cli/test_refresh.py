"""Whatever happens to a refresh, the path holds the old database or the new one, whole."""

import bz2
import lzma
import os
import random
import re
import resource
import signal
import stat
import subprocess
from pathlib import Path

import pytest
from forms import gz, zstd
from support import (
    PROTEINS,
    attempt,
    command,
    make_db,
    parse_fasta,
    run,
    write_fasta,
)

RECORDS = parse_fasta(PROTEINS.read_text())
DB = Path("live/db.swdb")


def built(records, *options):
    return Path(make_db("other.swdb", write_fasta("other.fasta", records), *options)).read_bytes()


@pytest.fixture
def old():
    """Builds DB, alone in its folder, from the first 200 records, and gives its bytes."""
    DB.parent.mkdir()
    return make_db(DB, write_fasta("old.fasta", RECORDS[:200])).read_bytes()


def holds_only(content):
    return list(DB.parent.iterdir()) == [DB] and DB.read_bytes() == content


def start_builder(*inputs, **options):
    """A builder that is surely at work, since it has taken more than a pipe holds."""
    arguments = command("sw-mkdb", "-o", DB, *inputs, "-")
    builder = subprocess.Popen(arguments, stdin=subprocess.PIPE, **options)
    builder.stdin.write(PROTEINS.read_bytes())
    builder.stdin.flush()
    return builder


def test_an_update_equals_a_rebuild(old):
    ids = [header.split()[0] for header, _ in RECORDS]
    Path("gone").write_bytes(f"\ufeff{ids[3]}\r\n\r\n>{ids[210]} and more\r\nabsent".encode())
    done = attempt(
        "sw-mkdb",
        "-o",
        DB,
        DB,
        write_fasta("new", RECORDS[200:]),
        "--remove",
        "gone",
        "--title",
        "v2",
    )
    assert done.returncode == 0 and "absent" in done.stderr
    assert holds_only(built(RECORDS[:3] + RECORDS[4:210] + RECORDS[211:], "--title", "v2"))


def test_an_update_and_a_refresh_keep_the_title(old):
    make_db(DB, "old.fasta", "--title", "v1")
    wanted = built(RECORDS, "--title", "v1")
    write_fasta("new", RECORDS[200:])
    assert Path(make_db("copy", DB, "new")).read_bytes() == wanted
    assert make_db(DB, DB, make_db("more", "new", "--title", "other")).read_bytes() == wanted
    assert make_db(DB, PROTEINS, "--if-changed").read_bytes() == wanted
    assert Path(
        make_db("merged", make_db("a", "old.fasta", "--title", "a"), "more")
    ).read_bytes() == built(RECORDS)
    assert make_db(DB, DB, "--title", "").read_bytes() == built(RECORDS)


@pytest.mark.parametrize("options", [[], ["--replace"]])
@pytest.mark.parametrize("name, later", [("A1.1", "A1.1"), ("A1", "A1.2")])
def test_a_corrected_record_is_not_removed_with_the_old_one(name, later, options):
    before = Path(make_db("db", write_fasta("in", [("A1.1", "MKW"), ("b", "MW")]))).read_bytes()
    Path("gone").write_text(name)
    new = write_fasta("new", [(later, "MKWW")])
    done = attempt("sw-mkdb", "-o", "db", "db", new, "--remove", "gone", *options)
    assert done.returncode == 1 and "--replace" in done.stderr and Path("db").read_bytes() == before
    make_db("db", "db", "in", "--remove", "gone", "--replace")
    assert run("sw-inspect", "--fasta", "db") == ">b\nMW\n"


@pytest.mark.parametrize("memory", ["1", "1G"])
def test_replace_keeps_the_records_of_the_last_input_with_each_id(memory):
    rng = random.Random(1)
    parts = [[(f"r{rng.randrange(900)} {p}.{i}", "MKW") for i in range(500)] for p in range(3)]
    last = {header.split()[0]: p for p, part in enumerate(parts) for header, _ in part}
    kept = [one for p, part in enumerate(parts) for one in part if last[one[0].split()[0]] == p]
    inputs = [write_fasta(f"in{p}", part) for p, part in enumerate(parts)]
    make_db("db", make_db("db", inputs[0]), *inputs[1:], "--replace", "--memory", memory)
    assert Path("db").read_bytes() == built(kept)


@pytest.mark.parametrize("pack", [bytes, gz, zstd])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_list_of_ids_may_have_any_form_that_fasta_has(old, encoding, pack):
    ids = [header.split()[0] for header, _ in RECORDS]
    Path("ids").write_bytes(pack(f"{ids[0]}\u00a0note\r\n> {ids[1]}\r\n".encode(encoding)))
    assert parse_fasta(run("sw-inspect", "--get-file", "ids", DB)) == [
        (header.strip(), residues) for header, residues in RECORDS[:2]
    ]
    assert make_db(DB, DB, "--remove", "ids").read_bytes() == built(RECORDS[2:200])


@pytest.mark.parametrize(
    "content, cause",
    [(gz(b"a\nb\n")[:-3], "truncated"), (b"a\nb\0\0", "line 2: this is binary")],
    ids=["cut", "NUL"],
)
def test_a_damaged_list_of_ids_is_refused(old, content, cause):
    Path("ids").write_bytes(content)
    done = attempt("sw-mkdb", "-o", DB, PROTEINS, "--remove", "ids")
    assert done.returncode == 1 and "error: ids: " in done.stderr and cause in done.stderr
    assert holds_only(old)


def test_an_endless_list_of_ids_is_refused(old):
    with subprocess.Popen(["yes", "x" * 100], stdout=subprocess.PIPE) as ids:
        arguments = command("sw-mkdb", "-o", DB, PROTEINS, "--remove", "-")
        done = subprocess.run(
            arguments, stdin=ids.stdout, capture_output=True, timeout=60, check=False
        )
    assert done.returncode == 1 and b"limit of 1 GiB" in done.stderr and holds_only(old)


def test_a_database_may_come_through_a_pipe_that_does_not_block(old):
    reader, writer = os.pipe()
    os.set_blocking(reader, False)
    with subprocess.Popen(command("sw-inspect", "--verify", "-"), stdin=reader) as checker:
        os.close(reader)
        with open(writer, "wb") as pipe:
            with pytest.raises(subprocess.TimeoutExpired):
                checker.wait(timeout=0.2)
            pipe.write(old)
    assert checker.returncode == 0


def test_if_changed_leaves_an_identical_file_alone(old):
    os.utime(DB, (1, 1))
    make_db(DB, "old.fasta", "--if-changed", "-t", 3)
    assert holds_only(old) and DB.stat().st_mtime == 1


@pytest.mark.parametrize("change", [["--title", "v2"], ["--batch-size", "8K"]])
def test_if_changed_sees_options(old, change):
    make_db(DB, "old.fasta", "--if-changed", *change)
    assert holds_only(built(RECORDS[:200], *change))


def test_if_changed_mends_a_damaged_file(old):
    at = len(old) // 2
    DB.write_bytes(old[:at] + bytes([old[at] ^ 1]) + old[at + 1 :])
    make_db(DB, "old.fasta", "--if-changed")
    assert holds_only(old)


@pytest.mark.parametrize("limit, refused", [("10", True), ("10.1%", False), ("0", True)])
def test_max_shrink(limit, refused):
    before = Path(make_db("db", write_fasta("a", [("a", "W" * 1000)]), "--max-shrink", limit))
    before = before.read_bytes()
    done = attempt(
        "sw-mkdb", "-o", "db", write_fasta("b", [("a", "W" * 900)]), "--max-shrink", limit
    )
    assert done.returncode == refused and (Path("db").read_bytes() == before) == refused
    assert ("from 1000 to 900" in done.stderr) == refused


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"])
def test_a_signal_leaves_the_old_file_and_no_other(old, name):
    number = getattr(signal, name)

    def stop_ignoring():
        for inherited in signal.SIGINT, signal.SIGHUP:
            signal.signal(inherited, signal.SIG_DFL)

    with start_builder(preexec_fn=stop_ignoring) as builder:
        builder.send_signal(number)
        assert builder.wait(timeout=60) == -number
    assert DB.read_bytes() == old
    if name == "SIGKILL":
        make_db(DB, "old.fasta")
    assert holds_only(old)


def test_an_ignored_signal_stays_ignored(old):
    with start_builder(preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)) as builder:
        builder.send_signal(signal.SIGHUP)
    assert builder.returncode == 0 and holds_only(built(RECORDS))


def test_a_file_size_limit_is_a_write_error(old):
    done = subprocess.run(
        command("sw-mkdb", "-o", DB, PROTEINS),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)),
        capture_output=True,
        check=False,
    )
    assert done.returncode == 1 and b"too large" in done.stderr and holds_only(old)


def test_of_two_builders_the_last_to_finish_wins(old):
    with start_builder() as slow:
        make_db(DB, write_fasta("quick", RECORDS[:9]))
        assert DB.read_bytes() == built(RECORDS[:9])
    assert slow.returncode == 0 and holds_only(built(RECORDS))


def test_an_update_does_not_undo_one_that_finished_meanwhile(old):
    with start_builder(DB, "--quiet", stderr=subprocess.PIPE) as slow:
        make_db(DB, DB, write_fasta("quick", RECORDS[200:209]))
        message = slow.communicate(timeout=60)[1]
    assert slow.returncode == 1 and b"run the update again" in message
    assert holds_only(built(RECORDS[:209]))


def test_each_update_that_succeeds_is_in_the_database(old):
    kept = {header.split()[0] for header, _ in RECORDS[:200]}
    for turn in range(4):
        ids = [f"new{turn}.{i}" for i in range(6)]
        lines = [command("sw-mkdb", "-o", DB, DB, write_fasta(i, [(i, "MKW")])) for i in ids]
        builders = [subprocess.Popen(line, stderr=subprocess.DEVNULL) for line in lines]
        won = {i for i, builder in zip(ids, builders, strict=True) if builder.wait(timeout=60) == 0}
        kept |= won
        found = parse_fasta(run("sw-inspect", "--fasta", DB))
        assert won and {header.split()[0] for header, _ in found} == kept
    assert list(DB.parent.iterdir()) == [DB]


def test_a_missing_input_is_found_before_any_is_read(old):
    os.mkfifo("silent")
    done = attempt("sw-mkdb", "-o", DB, "silent", "missing", timeout=60)
    assert done.returncode == 1 and "missing: cannot open" in done.stderr and holds_only(old)


def test_racing_builders_leave_one_whole_file(old):
    parts = [RECORDS[start:] for start in range(6)]
    inputs = [write_fasta(f"in{i}", part) for i, part in enumerate(parts)]
    builders = [subprocess.Popen(command("sw-mkdb", "-o", DB, name)) for name in inputs]
    assert [builder.wait(timeout=60) for builder in builders] == [0] * 6
    assert any(holds_only(built(part)) for part in parts)


def test_a_reader_finishes_on_the_old_file(old):
    make_db(DB, PROTEINS)
    with subprocess.Popen(command("sw-inspect", "--fasta", DB), stdout=-1, text=True) as reader:
        start = reader.stdout.read(1)
        make_db(DB, "old.fasta")
        found = parse_fasta(start + reader.stdout.read())
    assert reader.returncode == 0 and found == [(h.strip(), s) for h, s in RECORDS]


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o444], ids=oct)
def test_permissions_survive(old, mode):
    DB.chmod(mode)
    assert stat.S_IMODE(make_db(DB, PROTEINS).stat().st_mode) == mode


def test_a_new_file_follows_the_umask():
    subprocess.run(command("sw-mkdb", "-o", "db", PROTEINS), umask=0o027, check=True)
    assert stat.S_IMODE(os.stat("db").st_mode) == 0o640


def test_a_symbolic_link_stays_and_its_target_changes(old):
    Path("link").symlink_to(DB)
    make_db("link", PROTEINS)
    assert Path("link").is_symlink() and holds_only(built(RECORDS))


@pytest.mark.parametrize("output", ["in", "symbolic", "hard", "packed", "fifo", "terminal", "dir"])
def test_an_output_that_is_not_for_a_database_is_unharmed(output):
    text = Path(write_fasta("in", RECORDS[:5])).read_bytes()
    Path("packed").write_bytes(gz(text))
    os.symlink("in", "symbolic")
    os.link("in", "hard")
    os.mkfifo("fifo")
    os.mkdir("dir")
    ends = os.openpty()
    os.symlink(os.ttyname(ends[1]), "terminal")

    def facts():
        about = os.stat(output)
        return about.st_ino, about.st_mode, about.st_size, sorted(os.listdir())

    before = facts()
    done = attempt("sw-mkdb", "-o", output, "in", timeout=60)
    assert done.returncode == 1 and f"error: {output}: " in done.stderr
    assert facts() == before and Path("in").read_bytes() == text
    for end in ends:
        os.close(end)


@pytest.mark.parametrize(
    "form",
    [
        lambda text: b"My proteins, " * 9 + b"\n" + text,
        lambda text: b"\xef\xbb\xbf\r\n" + text,
        lambda text: ("\ufeff" + text.decode()).encode("utf-16-be"),
        lzma.compress,
        bz2.compress,
        lambda text: b"\x50\x2a\x4d\x18\4\0\0\0\0\0\0\0" + zstd(text),
        lambda text: b"A thesis.",
        lambda text: bytes(9000) + text,
    ],
    ids=["title", "mark", "utf-16-be", "xz", "bzip2", "pzstd", "text", "zeros first"],
)
def test_a_file_of_another_kind_is_not_overwritten(form):
    content = form(b">a\nMKVLW\n")
    Path("forgotten").write_bytes(content)
    done = attempt("sw-mkdb", "-o", "forgotten", PROTEINS)
    assert done.returncode == 1 and "would be overwritten" in done.stderr
    assert Path("forgotten").read_bytes() == content


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:3],
        lambda data: bytes(len(data)),
        lambda data: b"x" * 512 + data[512:-99],
        lambda data: b"x" * 20000 + data[20000:],
        lambda data: data.replace(b"\r\n", b"\n"),
    ],
    ids=["empty", "cut", "zeros", "both ends", "first pages", "sent as text"],
)
def test_a_damaged_database_is_replaced(old, damage):
    DB.write_bytes(damage(old))
    make_db(DB, "old.fasta", "--if-changed")
    assert holds_only(old)


@pytest.mark.parametrize("options", [["--alphabet", "nucleotide"], ["--taxon", "562"]])
def test_a_database_is_known_by_its_end_whatever_its_sections(options):
    Path("in.fa").write_text(">a\nACGTTGCA\n")
    whole = make_db(Path("db"), "in.fa", *options).read_bytes()
    Path("db").write_bytes(bytes(4096) + whole[4096:])
    assert make_db(Path("db"), "in.fa", *options).read_bytes() == whole


def test_a_verbose_run_logs_its_progress():
    def lines(*words, seconds="0"):
        done = attempt(*words, env={"SW_PROGRESS_SECONDS": seconds})
        assert done.returncode == 0 and "\r" not in done.stderr
        return re.findall(rf"^{words[0]}: \d+% .*/s", done.stderr, re.MULTILINE)

    build = "sw-mkdb", "-o", "db", PROTEINS, "--batch-size", "16K"
    assert lines(*build, "--verbose") and not lines(*build)
    assert not lines(*build, "--verbose", seconds="")
