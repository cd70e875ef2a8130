"""No output replaces an input, a failed run replaces none, and a name decides the compression."""

import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest
from fronts import front, try_front, write_taxonomy
from searching import CPU, families, search, started, try_search
from support import attempt, command, make_db, run, write_fasta

QUERIES, SUBJECTS = families(3, count=2, members=3)
OUTPUTS = ["-o", "--stats", "--out-pssm", "--out-ascii-pssm"]
A3M = "--outfmt", "a3m", "--output-dir", "out"


@pytest.fixture(autouse=True)
def inputs(in_empty_folder):
    make_db("db.swdb", write_fasta("s.fa", SUBJECTS))
    write_fasta("q.fa", QUERIES)


def contents():
    return {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def unpacked(path):
    packer = "gzip" if str(path).endswith("gz") else "zstd"
    return subprocess.check_output([packer, "-dc", path])


def test_a_clash_is_seen_under_any_name():
    Path("ids").write_text("s0\n")
    os.link("q.fa", "hard")
    os.symlink("db.swdb", "soft")
    os.symlink("new", "dangling")
    before = contents()
    for option in OUTPUTS:
        for name in "hard", "soft", "./ids":
            done = try_search("db", "q.fa", "--ids", "ids", option, name)
            assert done.returncode == 2 and "both an input and an output" in done.stderr
    for option in OUTPUTS[1:]:
        done = try_search("db", "q.fa", "-o", "dangling", option, "./new")
        assert done.returncode == 2 and "two outputs" in done.stderr
    assert contents() == before


@pytest.mark.parametrize(
    ("line", "redirection"),
    [
        ("sw-search -d db -q - -o q.fa", "<q.fa"),
        ("sw-search -d db -q q.fa", ">>db.swdb"),
        ("sw-inspect --fasta db", ">>db.swdb"),
        ("sw-inspect --get-file q.fa db", ">>q.fa"),
        ("sw-mkdb -o s.fa -", "<s.fa"),
        ("sw-mkdb -o empty s.fa --remove empty", ""),
        ("sw-mkdb -o names.dmp s.fa --taxonomy .", ""),
    ],
)
def test_every_program_spares_its_inputs(line, redirection):
    Path("empty").touch()
    Path("names.dmp").touch()
    before = contents()
    shell = ["sh", "-c", f'"$@" {redirection}', "sh", *command(*line.split())]
    done = subprocess.run(shell, capture_output=True, check=False)
    assert done.returncode != 0 and b"both an input and an output" in done.stderr
    assert contents() == before


def test_a_front_end_s_database_is_found_by_its_name():
    wanted = search("s.fa", "q.fa")
    os.mkdir("x")
    front("diamond makedb --in s.fa -d x")
    assert search("x", "q.fa") == wanted
    front("makeblastdb -in s.fa -dbtype prot -out x")
    assert search("x", "q.fa") == wanted
    assert run("sw-inspect", "--fasta", "x") == run("sw-inspect", "--fasta", "db")
    assert "both an input and an output" in try_search("x", "q.fa", "-o", "x.pin").stderr
    front("diamond makedb --in q.fa -d x")
    assert "x.psq or x.dmnd, which differ" in try_search("x", "q.fa").stderr


@pytest.mark.parametrize("full", OUTPUTS)
def test_one_failed_output_keeps_all_the_old_ones(full):
    line = []
    for option in OUTPUTS:
        Path(option.strip("-")).write_text("old")
        line += [option, "/dev/full" if option == full else option.strip("-")]
    before = contents()
    assert try_search("db", "q.fa", *line).returncode == 1
    assert contents() == before


def test_a_failed_rename_undoes_the_others():
    Path("stats").write_text("old")
    before = contents()
    with started("-d", "db", "-q", "-", "-o", "hits", "--stats", "stats", "--out-pssm", "p") as job:
        job.stdin.write(b"\n" * (1 << 17))  # more than a pipe holds, so the outputs are open
        os.mkdir("hits")
        assert b"hits: cannot put the new file" in job.communicate(before["q.fa"])[1]
    assert contents() == before


def test_a_failed_run_leaves_the_folder_of_alignments_alone():
    os.mkdir("out")
    Path("out/q0.a3m").write_text("old")
    before = contents()
    assert try_search("db", "-", *A3M, stdin=before["q.fa"] + b">bad\nM%V\n").returncode == 1
    assert contents() == before
    write_fasta("out/q1.a3m", QUERIES)
    assert try_search("db", "out/q1.a3m", *A3M).returncode == 2
    assert Path("out/q0.a3m").read_text() == "old"


def wait_for_files(count):
    deadline = time.monotonic() + 30
    while len(list(Path().glob("out/*"))) < count:
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_many_files_take_few_descriptors_and_a_signal_removes_them():
    text = Path(write_fasta("many.fa", [(f"q{i}", "MKWVTFISLL") for i in range(60)])).read_bytes()

    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (30, 30))

    with started("-d", "db", "-q", "-", *A3M, preexec_fn=limit) as job:
        job.stdin.write(text)
        wait_for_files(50)
        job.terminate()
        assert job.wait() == -signal.SIGTERM
    assert os.listdir("out") == []


def test_a_session_gives_each_file_at_once():
    with started("-d", "db", "--interactive", *A3M) as job:
        job.stdin.write(f">a\n{QUERIES[0][1]}\n\n>b\n{QUERIES[1][1]}\n\n".encode())
        wait_for_files(2)
        assert Path("out/a.a3m").read_text().startswith(">a")


def test_a_session_with_a_faulty_query_keeps_its_answers():
    text = ">bad\nM%V\n\n" + Path("q.fa").read_text()
    done = try_search("db", "-", "--interactive", "-o", "hits.gz", "--stats", "stats", stdin=text)
    assert done.returncode == 1 and Path("stats").exists()
    assert unpacked("hits.gz").decode() == search("db", "q.fa")


def test_answers_go_out_before_another_output_fails():
    os.makedirs("out")
    os.symlink("/dev/full", "out/full")
    line = command("libexec/swsearch/jackhmmer", "-N", 1, "-A", "out/full", "q.fa", "s.fa")
    done = subprocess.run(line, capture_output=True, text=True, check=False)
    assert done.returncode == 1 and "Query:" in done.stdout


@pytest.mark.parametrize("ending", ["gz", "zst"])
def test_every_output_is_compressed_by_its_name(ending):
    for suffix in "", f".{ending}":
        names = [word for option in OUTPUTS for word in (option, option.strip("-") + suffix)]
        search("db", "q.fa", *names)
    for name in "o", "out-pssm", "out-ascii-pssm":
        assert unpacked(f"{name}.{ending}") == Path(name).read_bytes() != b""
    assert unpacked(f"stats.{ending}").startswith(b"{")


@pytest.mark.parametrize("ending", ["gz", "zst"])
def test_compressed_parts_and_rounds_are_read_back(ending):
    part, first = Path(f"part.{ending}"), f"round.{ending}"
    search("db", "q.fa", "--shard", "1/2", "-o", part)
    search("db", "q.fa", "--shard", "2/2", "-o", "plain")
    assert search("db", "q.fa", "--merge", part, "plain") == search("db", "q.fa")
    piped = search("db", "q.fa", "--merge", "-", "plain", stdin=unpacked(part))
    assert piped == search("db", "q.fa")
    part.write_bytes(part.read_bytes()[:-9])
    done = try_search("db", "q.fa", "--merge", part, "plain")
    assert (done.returncode, done.stdout) == (1, "") and str(part) in done.stderr
    rounds = "db", "q.fa", "--iterations", 2
    search(*rounds, "--round", 1, "-o", first)
    assert unpacked(first).startswith(b"\x89SWROUND")
    assert search(*rounds, "--round", 2, "--round-file", first) == search(*rounds)


def test_blastdbcmd_that_finds_nothing_keeps_the_old_file():
    front("makeblastdb -dbtype prot -in s.fa -out blast")
    Path("old").write_text("precious")
    assert try_front("blastdbcmd -db blast -entry absent -out old").returncode == 1
    assert Path("old").read_text() == "precious"


def test_a_log_is_not_added_to_the_taxonomy():
    write_taxonomy()
    Path("merged.dmp").write_text("5\t|\t562\t|\n")
    before = contents()
    done = try_front("makeblastdb -dbtype prot -in s.fa -taxid 562 -logfile merged.dmp")
    assert "both an input and an output" in done.stderr and contents() == before


def test_a_database_does_not_replace_the_merged_taxa_beside_its_nodes():
    write_taxonomy()
    Path("merged.dmp").write_text("5\t|\t562\t|\n")
    os.symlink("merged.dmp", "out.dmnd")
    before = contents()
    done = try_front("diamond makedb --in s.fa -d out --taxonnodes nodes.dmp")
    assert "both an input and an output" in done.stderr and contents() == before


def test_a_name_never_promises_another_format():
    before = contents()
    names = [f"-o h.{ending}" for ending in ("xz", "ZIP", "bgz", "zstd")]
    for line in *names, "--stats s.bz2", "-o h.gz --compress zstd":
        assert attempt("sw-search", *CPU, "-d", "db", "-q", "q.fa", *line.split()).returncode == 2
    assert "cannot be a compressed" in attempt("sw-mkdb", "-o", "db.gz", "s.fa").stderr
    assert contents() == before
