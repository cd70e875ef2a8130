"""An ordinary file gives what a clean one gives."""

import os
import random
import re
import subprocess
from pathlib import Path

import pytest
from forms import STAGES, gz, written
from support import (
    PROTEINS,
    attempt,
    command,
    make_db,
    parse_fasta,
    random_protein,
    run,
    write_fasta,
)

TITLES = ["", " a > b", "\tcolumn\t2", " \u03b2-chain \U0001d11e", " one\x01other two", "|P1|X_Y z"]


def some_records(rng, count, prefix="r"):
    lengths = rng.choices([1, 15, 16, 17, 59, 60, 61, 120, 333], k=count)
    return [
        (f"{prefix}{i}{TITLES[i % len(TITLES)]}", random_protein(rng, length))
        for i, length in enumerate(lengths)
    ]


def read_back(data, *options):
    """The records that `data` gives, and the warnings."""
    Path("in").write_bytes(data)
    done = attempt("sw-mkdb", "-o", "in.swdb", "in", *options)
    assert done.returncode == 0, done.stderr
    return parse_fasta(run("sw-inspect", "--fasta", "in.swdb")), done.stderr


def as_stored(records):
    return [(header.encode().decode("latin-1"), residues) for header, residues in records]


@pytest.mark.parametrize("stage, name", [(s, name) for s in STAGES for name in STAGES[s]])
def test_each_form(stage, name):
    records = some_records(random.Random(1), 30)
    assert read_back(written(records, **{stage: name})) == (as_stored(records), "")


@pytest.mark.parametrize("seed", range(6))
def test_any_forms_joined_with_cat(seed):
    rng = random.Random(seed)
    parts = [some_records(rng, 4, f"part{i}.") for i in range(40)]
    forms = [{stage: rng.choice(list(STAGES[stage])) for stage in STAGES} for _ in parts]
    encodings = [["UTF-16 LE"], ["UTF-16 BE"], ["UTF-8", "UTF-8 with a mark"]][min(seed, 2)]
    for form in forms:
        form["encoding"] = rng.choice(encodings)
        if seed < 2:
            form["packing"] = "gzip" if seed else "none"
    data = b"".join(written(part, **form) for part, form in zip(parts, forms, strict=True))
    assert read_back(data) == (as_stored(record for part in parts for record in part), "")


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16 BE"])
@pytest.mark.parametrize("packing", ["none", "gzip", "zstd"])
def test_lines_longer_than_any_buffer(encoding, packing):
    records = [("i" * 200_000 + " " + "d" * 200_000, "MKVLW" * 100_000), ("next", "PEPTIDE")]
    assert read_back(written(records, "one line", "plain", "CRLF", encoding, packing))[0] == records


@pytest.mark.parametrize(
    "data, records",
    [
        (b">a\nMKV", [("a", "MKV")]),
        (b">a\nMK*V**\n", [("a", "MK*V")]),
        (b">a\nMK*\nV\n", [("a", "MK*V")]),
        (b">a\nBJOUXZbjouxz\n", [("a", "BJOUXZBJOUXZ")]),
        (b">a caf\xe9\nMKV\xa0LL\n\x1a", [("a caf\xe9", "MKVLL")]),
        (b">a\n        10         20\nMKVLAAGHEW FRSTPQMKVL\n", [("a", "MKVLAAGHEWFRSTPQMKVL")]),
        (b">a\xc2\xa0b\xc2\xa0c\nM\n>d\xc2\xa0\nW", [("a b\xc2\xa0c", "M"), ("d", "W")]),
        (b">a\nmkv laaghe wf\n", [("a", "MKVLAAGHEWF")]),
        (b">a\nALAVAL\n>b\n--ALA------VAL-\n", [("a", "ALAVAL"), ("b", "ALAVAL")]),
        (b"#3,1\t1,1\n>a\nMKV\n\0>b\nW\0#x\n>c\nP\n\0", [("a", "MKV"), ("b", "W"), ("c", "P")]),
        (b">a\n# x\nMK\n;y\nV\n # z\n>b\nW\n[success]\n", [("a", "MKV"), ("b", "W")]),
        (gz(b">a\nMKV") + bytes(200_000), [("a", "MKV")]),
        (b">a\nMKV.\n", [("a", "MKV")]),
        (
            b">P1;size=2\nMKV*\n>F1;x\n" + b"M" * 40 + b"\nW",
            [("P1;size=2", "MKV"), ("F1;x", "M" * 40 + "W")],
        ),
        (b">\x01a\nMKV\n", [("a", "MKV")]),
        (b">a\nGATTACA\n", [("a", "GATTACA")]),
        (b">a\n" + b"GA" * 99, [("a", "GA" * 99)]),
        (b">a\nM.K-\n>b\nM.KV\n>c\nMwK-\n", [("a", "MK"), ("b", "MKV"), ("c", "MWK")]),
        (b">a\nM...K\n>b\nMW.WK\n", [("a", "MK"), ("b", "MWWK")]),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_small_oddities(data, records):
    assert read_back(data) == (records, "")


PIR = b""">P1;A
ALPHA CRYSTALLIN B CHAIN
 MKV LA*
C;Species: Bos taurus
>F1;B
Phosphoribosylaminoimidazolesuccinocarboxamide synthase
PEP*
>P1;C
structureX:1abc:1:A::::-1.0:
MK--
V*
>P1;D

W*
"""
DOUBTS = {
    "PIR": (PIR, ["MKVLA", "PEP", "MKV", "W"], "line 2: record 'P1;A': read as PIR"),
    "gffread": (b">a\nMK.V.\n>b\nW.W\n", ["MK*V", "W*W"], "line 1: .*read as a stop"),
    "dots after gaps": (b">a\nM-K\n>b\nW..W\n>c\nW...W\n", ["MK", "W**W", "W***W"], "stop"),
    "chains": (b">a\nMK/V\n>b\nW:\nW\n", ["MK*V", "W*W"], r"line 2: .*chains.*'\*'"),
    "BioMart": (b">a\nSequence unavailable\n>b\nW\n", ["W"], "record 'a': left out"),
    "BioMart, tidied": (b">a\nSEQUENCEUNAVAILABLE\n>b\nW\n", ["W"], "record 'a': left out"),
    "selenoprotein": (b">a\nMCAARUG TAAAQS\nMK\n", ["MCAARUGTAAAQSMK"], "selenocysteine"),
    "names by chance": (b">a\nALAALAVALALA\n", ["ALAALAVALALA"], "could be three-letter"),
}


@pytest.mark.parametrize("name", DOUBTS)
def test_a_doubtful_reading_is_told_once(name):
    data, sequences, warning = DOUBTS[name]
    records, said = read_back(data)
    assert [residues for _, residues in records] == sequences
    assert re.search(warning, said) and len(said.splitlines()) == 1


def test_a_pir_title_joins_its_header():
    assert read_back(PIR)[0][0] == ("P1;A ALPHA CRYSTALLIN B CHAIN", "MKVLA")


def test_stops_can_be_kept():
    data = b">a\nMK.V.\n>b\nW*\n"
    assert read_back(data, "--dot-as-stop") == ([("a", "MK*V"), ("b", "W")], "")
    kept = read_back(data, "--dot-as-stop", "--keep-final-stop")
    assert kept == ([("a", "MK*V*"), ("b", "W*")], "")


@pytest.mark.parametrize("title", ["My proteins, 2026", "PROTEINS", "FROM OUR SCREEN\n---\nRun 2"])
def test_a_title_is_skipped_with_a_warning(title):
    records, said = read_back(f"\n{title}\n>a\nMKV\n".encode())
    assert records == [("a", "MKV")]
    assert said == "sw-mkdb: warning: in: line 2: text before the first header is skipped\n"


def test_warnings_are_capped_and_counted():
    records, said = read_back(b">a\nMKV\n" + b">empty\n*\n" * 5000)
    assert records == [("a", "MKV")]
    assert "line 3: record 'empty'" in said and "5000 empty records" in said
    assert len(said.splitlines()) == 11
    assert read_back(b">a\nMKV\n>empty\n", "--quiet")[1] == ""


def test_records_with_one_id_are_kept():
    records, said = read_back(b">a 1\nMKV\n>b\nW\n>a 2\nPEP\n")
    assert records == [("a 1", "MKV"), ("b", "W"), ("a 2", "PEP")]
    assert said == (
        "sw-mkdb: warning: in:5: duplicate id 'a', first seen at in:1; both records are kept\n"
    )


def test_a_stray_gene_among_proteins_is_kept_with_a_warning():
    records, said = read_back(b">gene\n" + b"ACGTTGCA" * 20 + b"\n" + PROTEINS.read_bytes())
    assert records[0][0] == "gene" and "line 1: looks like nucleotides" in said


@pytest.mark.parametrize("packing", ["none", "gzip", "zstd"])
def test_pipes_need_no_seeking(packing):
    data = written(parse_fasta(PROTEINS.read_text()), packing=packing)
    wanted = Path(make_db("file.swdb", PROTEINS)).read_bytes()
    for name in "-", "/dev/stdin":
        run("sw-mkdb", "-o", "pipe.swdb", name, stdin=data)
        assert Path("pipe.swdb").read_bytes() == wanted
    os.mkfifo("fifo")
    with subprocess.Popen(command("sw-mkdb", "-o", "fifo.swdb", "fifo")) as builder:
        Path("fifo").write_bytes(data)
    assert builder.returncode == 0 and Path("fifo.swdb").read_bytes() == wanted


def test_a_missing_final_newline_does_not_join_two_inputs():
    Path("a").write_text(">a\nMKV")
    make_db("db", "a", write_fasta("b", [("b", "PEP")]))
    assert run("sw-inspect", "--fasta", "db") == ">a\nMKV\n>b\nPEP\n"


def test_each_printed_id_can_be_fetched_and_removed():
    names = ["a\x1b[2J", "b\xc2\x85", "c\x9b\\x41", "c\\x41", "-d", ">e", "#f", "g\x01h", "i\\x07"]
    protein = random_protein(random.Random(1), 40)
    db = make_db("db", write_fasta("in", [(f"{name} t", protein) for name in names]))
    found = run("sw-search", "-d", db, "-q", "-", "--outfmt", "6 sseqid", stdin=protein)
    printed = found.split("\n")[:-1]
    assert len(printed) == len(names) and printed[0] == r"a\x1b[2J" and printed[7] == "g"
    for name, shown in zip(names, printed, strict=True):
        assert run("sw-inspect", "--get", shown, db) == f">{name} t\n{protein}\n"
    make_db(db, db, "--remove", write_fasta("gone", [(shown, "") for shown in printed[1:]]))
    assert run("sw-inspect", "--fasta", db) == f">{names[0]} t\n{protein}\n"
