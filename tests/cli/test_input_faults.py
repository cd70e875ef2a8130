"""An ambiguous or damaged file is refused, with the file, the line, the record and the cause."""

import bz2
import contextlib
import io
import lzma
import re
import subprocess
import tarfile
import zipfile
from pathlib import Path

import pytest
from forms import ENCODINGS, LINE_ENDS, bgzf_block, gz, zstd
from support import PROTEINS, attempt, command, make_db, parse_fasta, run

GOOD = b">good\nMKVLAAGHEWFRSTPQMKVLAAGHEW\n"
GENES = b">g1\n" + b"ACGTTGCANN" * 30 + b"\n>g2\n" + b"acguugca" * 30 + b"\n"


def refusal(data, *options):
    Path("in").write_bytes(data)
    done = attempt("sw-mkdb", "-o", "in.swdb", "in", *options)
    assert (done.returncode, done.stdout) == (1, ""), done.stderr
    assert not Path("in.swdb").exists()
    last = done.stderr.splitlines()[-1]
    assert last.startswith("sw-mkdb: error: in: ")
    return last


BAD_LINES = {
    "MKV>next record": "middle of a sequence line",
    "MKV\ufeff>next": "middle of a sequence line",
    "sp|P1|X_Y lost its mark": r"invalid character '\|'",
    "P12345": "invalid character '1'",
    "129295": "invalid character '1'",
    "2": "invalid character '2'",
    "MET LYS val ALA": "three-letter code",
    "1abc": "invalid character '1'",
    "seq 2": "invalid character '2'",
    "hypothetical protein": "reads like words",
    "Met Lys Val Ala Gly": "three-letter code",
    "MK?V": r"invalid character '\?'",
    "MK\u2013V": r"invalid character U\+2013",
    "MK\x1b[2JV": "invalid byte 0x1b",
    "MK\0\0\0V": "NUL",
    "MK\0\0> end of a header": "NUL",
    ";comment\0": "NUL",
    "<html>": "invalid character '<'",
    "//": "invalid character '/'",
    "Note: see below": "invalid character ':'",
    "#>hidden": "comment in the middle",
    ";>hidden": "comment in the middle",
    "PUTATIVE KINASE\nMKVLAAGHEW": "reads like words",
    "Sequence unavailable": "reads like words.*skip.invalid",
}


@pytest.mark.parametrize("line", BAD_LINES, ids=ascii)
def test_a_bad_line_is_refused_or_skipped(line):
    data = GOOD + f">bad one\nMKVLA\n{line}\nMKV\n>last\nPEP\n".encode()
    assert re.search(f"line 5: record 'bad': .*{BAD_LINES[line]}", refusal(data))
    done = attempt("sw-mkdb", "-o", "db", "in", "--skip-invalid")
    assert done.returncode == 0 and "line 5" in done.stderr and "1 faulty record" in done.stderr
    assert [id for id, _ in parse_fasta(run("sw-inspect", "--fasta", "db"))] == ["good", "last"]


SPELLINGS = [
    *"Asp-Arg-Val ASP-ARG-VAL AspArg asp.arg.val Asp,Arg,Val Asp\u2013Arg H-Gly-Gly-OH".split(),
    *"Ac-D-Ala-Nle-Lys-NH2 ASPARGVALTYRILEHISPROPHE metlysvalalater Asp1-Arg2-Val3".split(),
    "Asp - Arg - Val",
    "Met Lys ***",
    "Asp\nArg\nVal\nTyr",
    "Asp Arg Val Tyr Ile\n1               5",
    "SEQRES   1 A   21  GLY ILE VAL GLU GLN",
]


def test_three_letter_code_in_any_spelling():
    Path("in").write_text("".join(f">p\n{spelling}\n" for spelling in SPELLINGS))
    said = attempt("sw-mkdb", "--check", "in").stderr
    assert said.count("three-letter code; write") == len(SPELLINGS)


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("end", LINE_ENDS)
def test_line_numbers_hold_across_buffers(encoding, end):
    text = ">a\n" + "MKV\n" * 70_000 + "\n;note\n>b\nMK%\n"
    data = ENCODINGS[encoding](text.replace("\n", LINE_ENDS[end]))
    assert "line 70005: record 'b'" in refusal(data)


def archive(kind):
    out = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(out, "w") as packed:
            packed.writestr("a.fasta", GOOD)
    else:
        with tarfile.open(fileobj=out, mode="w:gz") as packed:
            packed.add(PROTEINS, "a.fasta")
    return out.getvalue()


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 4]) + data[at + 1 :]


FATAL = {
    "empty": (b"", "it is empty"),
    "empty gzip": (gz(b"\n"), "it is empty"),
    "only headers": (b">a\n>b\n", "every record was left out"),
    "FASTQ": (gz(b"\n@r1\nACGT\n+\n>III\nACGT\n"), "line 2: .*FASTQ"),
    "HTML": (b"\xef\xbb\xbf <!DOCTYPE html>\n<p\n>Not\nFound", "HTML"),
    "GenBank": (b"LOCUS       AAA12345\n", "GenBank"),
    "xz": (lzma.compress(GOOD), "xz -dc"),
    "xz after text": (GOOD + lzma.compress(GOOD), "xz -dc"),
    "bzip2": (bz2.compress(GOOD), "bzip2 -dc"),
    "bzip2 after text": (GOOD + bz2.compress(GOOD), "bzip2 -dc"),
    "zip": (archive("zip"), "unzip -p"),
    "tar": (archive("tar"), "tar archive"),
    "genes": (GENES, "nucleotide"),
    "many genes": (GENES * 500, "nucleotide"),
    "primers": (b">p\nACGTTGCAACGTTGCAAC\n" * 10, "nucleotide"),
    "cut UTF-16": (GOOD.decode().encode("utf-16")[:-1], "UTF-16"),
    "lone surrogate": (b"\xff\xfe>\0\0\xd8\n\0M\0", "UTF-16"),
    "unmarked UTF-16 LE": (GOOD.decode().encode("utf-16-le"), "line 1: .*UTF-16 without"),
    "unmarked UTF-16 BE": (GOOD.decode().encode("utf-16-be"), "line 1: .*UTF-16 without"),
    "UTF-8, then UTF-16": (GOOD + GOOD.decode().encode("utf-16"), "line 3: .*another encoding"),
    "UTF-16, then UTF-8": (GOOD.decode().encode("utf-16") + GOOD * 2, "line 3: .*another encoding"),
    "both byte orders": (
        b"".join(ENCODINGS[f"UTF-16 {order}"](GOOD.decode()) for order in ("LE", "BE")),
        "line 3: .*another encoding",
    ),
    "dots, then dashes": (GOOD + b">a\nMK.V\n>b\nM-KV\n", "line 5: .*line 3 could be a gap"),
    "dots at one width": (b">a\nMK.V\n>b\nMKWV\n", "line 1 could be a gap or a stop"),
    "genes after proteins": (GOOD * 4000 + GENES * 500, r"line \d+: .*nucleotide"),
    "bgzip cut after a short block": (bgzf_block(GOOD * 2) + bgzf_block(GOOD), "no end block"),
    "bad gzip checksum": (flipped(gz(GOOD), -6), "gzip data is damaged"),
    "bad zstd checksum": (flipped(zstd(GOOD), -2), "zstd data is damaged"),
    "bad second member": (gz(GOOD) + flipped(gz(GOOD), 0), "damaged"),
    "zeros between gzip members": (gz(GOOD) + bytes(99) + gz(GOOD), "damaged"),
    "cut bgzip joined to gzip": (bgzf_block(GOOD) * 2 + gz(GOOD), "bgzip data is truncated"),
    "bgzip cut between blocks": (bgzf_block((GOOD * 2000)[:65280]), "bgzip data is truncated"),
    "bgzip with its end zeroed": (bgzf_block(GOOD) * 2 + bytes(99), "bgzip data is truncated"),
    "Stockholm": (b"# STOCKHOLM 1.0\n", "Stockholm"),
    "UniProt text": (b"ID   x\n", "UniProt"),
    "gzip glued to a line": (GOOD[:-1] + gz(GOOD), "line 2: .*middle of a line"),
    "deep nesting": (gz(gz(gz(gz(GOOD)))), "more than 3 times"),
    "huge zstd window": (zstd(GOOD, "--long=31"), "--long=31"),
}


@pytest.mark.parametrize("name", FATAL)
def test_what_skipping_cannot_mend(name):
    data, cause = FATAL[name]
    assert re.search(cause, refusal(data))
    assert re.search(cause, refusal(data, "--skip-invalid"))


@pytest.mark.parametrize(
    "data, cause",
    [
        (GOOD + b"> \nMKV\n", "line 3: empty header"),
        (GOOD + b">a\0b\nMKV\n", "line 3: record 'a': NUL"),
        (GOOD + bytes(500_000), "line 3: record 'good': NUL"),
        (GOOD[6:], "line 1: residues with no header"),
        (b"sp|P1|X lost mark\n" + GOOD[6:] + GOOD, "line 2: residues with no header"),
        (b"MKVLA\n" + GOOD, "line 1: residues with no header"),
        (b"Our proteins\n 61 mkvla w*\n" + GOOD, "line 2: residues with no header"),
        (GOOD[6:-1] + b"?\n" + GOOD, "line 1: residues with no header"),
        (b"name,length\n", "line 1: this is not FASTA"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_faulty_starts_and_ends(data, cause):
    assert cause in refusal(data)


@pytest.mark.parametrize("pack", [gz, zstd])
def test_compression_cut_anywhere(pack):
    first, second = pack(GOOD), pack(b">b\nPEP\n")
    for size in [*range(4, len(first), 5), *range(len(first) + 1, len(first + second))]:
        assert re.search("truncated|cut short", refusal((first + second)[:size], "--skip-invalid"))


def test_bad_text_from_damaged_compression_is_blamed_on_that():
    data = flipped(gz(b">a\nM%V\n" + PROTEINS.read_bytes() * 3), -6)
    assert "gzip data is damaged" in refusal(data)


def test_alphabet_protein_accepts_genes():
    done = attempt("sw-mkdb", "-o", "db", "--alphabet", "protein", "-", stdin=GENES)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_piped_database_is_named_as_such():
    data = Path(make_db("db", PROTEINS)).read_bytes()
    done = attempt("sw-mkdb", "-o", "new", "-", stdin=data)
    assert done.returncode == 1 and "standard input" in done.stderr and "a database" in done.stderr


def test_check_lists_every_fault_and_writes_nothing():
    Path("a").write_bytes(GOOD + b">x\nM%\nMKV\nM\0\0!\0\n" * 30 + b">\nMKV\n")
    Path("b").write_bytes(gz(GOOD)[:-3])
    done = attempt("sw-mkdb", "--check", "--quiet", "-o", "db", "a", "missing", "b")
    wanted = [line + 4 * i for i in range(30) for line in (4, 6)] + [123]
    assert [int(n) for n in re.findall(r" a: line (\d+)", done.stderr)] == wanted
    assert done.returncode == 1 and "missing" in done.stderr and "truncated" in done.stderr
    assert attempt("sw-mkdb", "--check", "-o", "db", PROTEINS).returncode == 0
    assert sorted(path.name for path in Path().iterdir()) == ["a", "b"]


def test_an_id_cannot_steer_the_terminal():
    assert r"record 'a\x1b[2J\xc2\x9b'" in refusal(b">a\x1b[2J\xc2\x9b\nM%\n")


@pytest.mark.parametrize(
    "start, unit, cause",
    [
        (b">a\n", b"M", "line is longer than the limit"),
        (b">a\n", b"M" * 63 + b"\n", "sequence exceeds the limit"),
        (b">a\nM\n", b"\n", "limit of 8388608 lines"),
        (b">a\nM\n", b";" * 4095 + b"\n", "limit of 134217728 bytes"),
        (b">a\nM", b"\0", "limit of 134217728 bytes"),
    ],
    ids=["line", "sequence", "blank lines", "comments", "zeros"],
)
def test_an_endless_bomb_is_refused(start, unit, cause):
    frame = zstd(unit * ((1 << 20) // len(unit)))
    arguments = command("sw-mkdb", "--skip-invalid", "-o", "db", "-")
    with subprocess.Popen(arguments, stdin=-1, stderr=-1, bufsize=0) as builder:
        with contextlib.suppress(BrokenPipeError):
            builder.stdin.write(zstd(start) + frame * 1000)
        # The input stays open, so only a limit can end the run.
        assert builder.wait(timeout=200) == 1
        assert cause in builder.stderr.read().decode()


def test_the_header_limit_is_exact():
    run("sw-mkdb", "--check", "-", stdin=b">" + b"h" * (1 << 24) + b"\nMKV\n")
    message = refusal(b">" + b"h" * ((1 << 24) + 1) + b"\nMKV\n")
    assert "line 1: the header exceeds the limit" in message
