"""Records by id and accession, in databases with the index and without."""

import gzip
import struct
from pathlib import Path

import pytest
from searching import SCORES, scores
from support import SOURCE, attempt, make_db, parse_fasta, run, write_fasta
from test_format import hash64

HEADERS = [
    "sp|P69905|HBA_HUMAN alpha",
    "gi|123|ref|NP_414543.1| kinase",
    "UniRef90_P69905 cluster",
    "WP_000001.2 first\x01XP_000002.1 second\x01pdb|1ABC|A",
    "gnl|lab|orf7",
    "P1.1",
    "P1.2\x01lcl|orf8",
    "P1",
    "Q1.1",
    "Q1.2",
    "locus7.1",
    "ENA|CAA1|CAA1.1",
    "WP_000003.1 one [Bug a] >WP_000004.1 longer >100 aa",
    "X53318.",
]
MEANINGS = {
    "sp|P69905|HBA_HUMAN": [0],
    "P69905": [0, 2],
    "sp|P69905": [0, 2],
    "HBA_HUMAN": [0],
    "NP_414543": [1],
    "ref|NP_414543.1|": [1],
    "gi|123": [1],
    "WP_000001.2": [3],
    "XP_000002": [3],
    "pdb|1ABC|A": [3],
    "1ABC_A": [3],
    "lab:orf7": [4],
    "orf7": [4],
    "orf8": [6],
    "P1": [7],
    "P1.2": [6],
    "lcl|P1": [5, 6, 7],
    "Q1": [8, 9],
    "Q1.2": [9],
    "CAA1.1": [11],
    "WP_000004": [12],
    "X53318": [13],
    "X53318.": [13],
    "Q1.": [8, 9],
    **dict.fromkeys(["NP_414543.2", "locus7", "p69905", "sp|P69905|OTHER", "sp", "alpha"], ()),
}
RECORDS = [(header, "MKVLW" * 3 + "W" * i) for i, header in enumerate(HEADERS)]


def drop_accession_index(path):
    """Leaves the file as the first release wrote it, with zeros where the index was."""
    data = bytearray(Path(path).read_bytes())
    at = data.index(b"accession-index")
    offset, size = struct.unpack_from("<2Q", data, at + 24)
    data[offset : offset + size] = bytes(size)
    data[at:3712] = data[at + 48 : 3712] + bytes(48)
    data[20] = 0  # optional_features
    data[60] -= 1
    data[4088:4096] = hash64(bytes(data[:4088])).to_bytes(8, "little")
    Path(path).write_bytes(data)


@pytest.mark.parametrize("indexed", [True, False])
@pytest.mark.parametrize("padding", [0, 1500], ids=["short list", "long list"])
def test_get(indexed, padding):
    make_db("db", write_fasta("in", RECORDS))
    if not indexed:
        drop_accession_index("db")
    names = [*MEANINGS, "P69905", *(f"absent{i}" for i in range(padding))]
    done = attempt("sw-inspect", "--verify", "--get-file", "-", "db", stdin="\n".join(names))
    assert parse_fasta(done.stdout) == [RECORDS[i] for n in names for i in MEANINGS.get(n, [])]
    assert done.returncode == 1 and f" {6 + padding} ids not found" in done.stderr


@pytest.mark.parametrize("name", MEANINGS)
def test_remove_means_what_get_means(name):
    Path("gone").write_text(name)
    text = Path(write_fasta("in", RECORDS)).read_text()
    done = attempt("sw-mkdb", "-o", "db", "--remove", "gone", "--memory", "1", "-", stdin=text)
    kept = [record for i, record in enumerate(RECORDS) if i not in MEANINGS[name]]
    assert parse_fasta(run("sw-inspect", "--fasta", "db")) == kept
    assert ("not found" in done.stderr) == (not MEANINGS[name])


def test_an_id_in_one_database_hides_an_accession_in_another():
    parts = write_fasta("a", RECORDS[:7]), make_db("b", write_fasta("in", RECORDS[7:]))
    Path("ids").write_text("P1\nHBA_HUMAN\n")
    found = scores(parts[0], write_fasta("q", RECORDS[:1]), "-d", parts[1], "--ids", "ids", *SCORES)
    assert [subject for _, subject, _ in found] == ["sp|P69905|HBA_HUMAN", "P1"]


def test_a_missing_index_is_no_change_and_an_update_adds_it():
    indexed = Path(make_db("db", write_fasta("in", RECORDS[:12]))).read_bytes()
    drop_accession_index("db")
    plain = Path("db").read_bytes()
    assert Path(make_db("db", "in", "--if-changed")).read_bytes() == plain
    assert Path(make_db("new", "db")).read_bytes() == indexed
    assert run("sw-inspect", "--diff", "db", "new") == ""


def test_an_index_without_extended_labels_is_whole_and_an_update_adds_them():
    packed = SOURCE / "tests/data/joined_deflines.swdb.gz"
    Path("old").write_bytes(gzip.decompress(packed.read_bytes()))
    record = ">WP_000001.1 one [Bug a] >WP_000002.1 two [Bug b]\nMKVLW\n"
    assert run("sw-inspect", "--verify", "--get", "WP_000001", "old") == record
    assert run("sw-inspect", "--verify", "--get", "WP_000002", make_db("new", "old")) == record


def test_each_defline_has_its_taxon():
    Path("map").write_text("WP_000003.1\t50\nWP_000004.1\t51\nX53318.\t52\n")
    records = [*RECORDS[12:], ("X53318.1", "WWW")]
    make_db("db", write_fasta("in", records), "--taxon-map", "map")
    columns = "6 sseqid staxids"
    found = run("sw-search", "-d", "db", "-q", "-", "--outfmt", columns, stdin="MKVLWWWW")
    assert sorted(found.splitlines()) == ["WP_000003.1\t50;51", "X53318.\t52", "X53318.1\t52"]
