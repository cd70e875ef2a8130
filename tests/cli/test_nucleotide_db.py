"""Databases of nucleotides, and parts of sequences."""

import json
import random
import re
from pathlib import Path

import pytest
from support import PROTEINS, attempt, make_db, parse_fasta, rows, run, write_fasta

BASES = bytes.maketrans(bytes(range(256)), b"ACGT" * 64)
CHROMOSOME = random.Random(1).randbytes(1_200_000).translate(BASES).decode()
GENOME = [("gene", "ACGTNRY"), ("chr one", CHROMOSOME), ("plasmid", CHROMOSOME[::-7])]


def make_dna(path, entries=GENOME, *options):
    return make_db(path, write_fasta("in.fa", entries), "--alphabet", "nucleotide", *options)


def fetch(db, name, span):
    return attempt("sw-inspect", "--get", name, "--range", span, db)


def test_records_come_back():
    db = make_dna("db", [*GENOME, ("masked", "acguNNNNx")])
    assert parse_fasta(run("sw-inspect", "--verify", "--fasta", db)) == [
        *GENOME,
        ("masked", "ACGTNNNNN"),
    ]
    assert json.loads(run("sw-inspect", "--json", db))["alphabet"] == "nucleotide"
    assert re.search(r"100000 - +1200000 +2", run("sw-inspect", db))


def test_an_update_keeps_the_alphabet_and_equals_a_rebuild():
    old = make_dna("old")
    Path("reads").write_text("@read\nGGCC\n+\n@III\n")
    Path("gone").write_text("plasmid\n")
    make_db("new", old, "reads", "--remove", "gone", "--memory", "1M")
    assert (
        Path("new").read_bytes()
        == Path(make_dna("fresh", [*GENOME[:2], ("read", "GGCC")])).read_bytes()
    )
    assert sorted(rows(run("sw-inspect", "--diff", old, "new"))) == [
        ["added", "read"],
        ["removed", "plasmid"],
    ]


def test_alphabets_do_not_mix():
    dna, protein = make_dna("dna", GENOME[:1]), make_db("protein", "in.fa")
    for inputs in [dna, protein], [dna, PROTEINS], [dna, "--alphabet", "protein"]:
        for action in ["-o", "mixed"], ["--check"]:
            done = attempt("sw-mkdb", *action, *inputs)
            assert done.returncode == 1 and "alphabet" in done.stderr and not Path("mixed").exists()
    assert "two of a kind" in attempt("sw-inspect", "--diff", dna, protein).stderr
    make_dna(protein, GENOME[:1], "--if-changed")
    assert Path(protein).read_bytes() == Path(dna).read_bytes()


@pytest.mark.parametrize("alphabet", ["nucleotide", "protein"])
def test_a_range_is_that_part(alphabet):
    db = make_db("db", write_fasta("in.fa", GENOME), "--alphabet", alphabet, "--batch-size", "2M")
    for first, last in (1, 1), (65488, 65489), (7, 1_100_000), (1_199_990, 1_200_000):
        wanted = [(f"chr:{first}-{last} one", CHROMOSOME[first - 1 : last])]
        assert parse_fasta(fetch(db, "chr", f"{first}-{last}").stdout) == wanted
    assert parse_fasta(fetch(db, "plasmid", "99999-").stdout)[0][1] == GENOME[2][1][99998:]
    assert fetch(db, "gene", "6-99999999999").stdout == ">gene:6-7\nRY\n"
    done = fetch(db, "gene", "8-9")
    assert (done.returncode, done.stdout) == (1, "") and "only 7" in done.stderr
    for span in "0-3", "4-3", "3", "-3", "1-2x", "1--2":
        assert fetch(db, "gene", span).returncode == 2


def test_only_the_part_that_is_read_must_be_whole():
    whole = Path(make_dna("db")).read_bytes()
    batch = int(rows(run("sw-inspect", "--batches", "db"))[0][1])
    directory = whole.index(b"stretches")
    entries = int.from_bytes(whole[directory + 24 : directory + 32], "little")
    for at in batch + 16 + 800_000 // 4, entries + 8 * (800_000 // 4 >> 16):
        Path("db").write_bytes(whole[:at] + bytes([whole[at] ^ 2]) + whole[at + 1 :])
        assert fetch("db", "chr", "1-9").stdout == f">chr:1-9 one\n{CHROMOSOME[:9]}\n"
        for done in fetch("db", "chr", "800001-800002"), attempt("sw-inspect", "--verify", "db"):
            assert (done.returncode, done.stdout) == (1, "") and "damaged" in done.stderr
