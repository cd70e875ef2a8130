"""NCBI's BLAST databases as inputs of every program."""

import json
import os
import random
import struct
from pathlib import Path

import pytest
from blastdbs import IDS, defline, local, write_mask, write_subsets, write_volume
from fronts import LETTERS, front, try_front
from profiles import NCBI_LETTERS
from support import PROTEINS, SOURCE, attempt, make_db, parse_fasta, rows, run, write_fasta

RECORDS = parse_fasta(PROTEINS.read_text())[:6]
QUERY = f">q\n{RECORDS[4][1][:60]}\n"


def records(name):
    return parse_fasta(run("sw-inspect", "--fasta", name))


def search(name, *arguments):
    return run("sw-search", "--device", "cpu", "-d", name, "-q", "-", *arguments, stdin=QUERY)


def write_volumes(version=5):
    for number in range(2):
        write_volume(f"nr.0{number}", RECORDS[3 * number : 3 * number + 3], version=version)
    Path("nr.pal").write_text("TITLE all of it\nDBLIST nr.00 nr.01\n")


def all_files():
    return {path: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize("version", [4, 5])
def test_volumes_give_the_database_that_their_fasta_does(version):
    write_volumes(version)
    make_db("direct.swdb", "--title", "all of it", write_fasta("in.fa", RECORDS))
    for _ in range(2):  # the second time, nr.swdb is there and is not the input
        assert make_db(Path("nr.swdb"), "nr").read_bytes() == Path("direct.swdb").read_bytes()
        make_db("nr.swdb", write_fasta("other.fa", RECORDS[:1]))
    os.remove("nr.swdb")
    assert search("nr") == search("direct") != ""
    assert records("nr.01.pin") == RECORDS[3:]


def test_a_volume_of_the_real_makeblastdb():
    assert records(SOURCE / "tests/data/taxa/ncbi") == RECORDS[:3]


def test_every_residue_and_odd_headers():
    long = "x " + "y" * 70000
    write_volume(
        "db",
        [("all", NCBI_LETTERS * 3 + "*"), ("none", ""), ("", "MK"), (" a\nb\0c", "W"), (long, "W")],
    )
    done = attempt("sw-mkdb", "-o", "out", "db")
    assert "no residues, which are left out: 1" in done.stderr
    assert records("out") == [
        ("all", f"X{NCBI_LETTERS[1:]}" * 3),
        ("gnl|BL_ORD_ID|2", "MK"),
        ("a b c", "W"),
        (long, "W"),
    ]


def test_a_row_of_gaps_is_told_from_a_hole():
    aligned = ["----", "-MK-", "----", "----", "--KV", "----"]
    write_volume("db", [(f"s{i}", row) for i, row in enumerate(aligned)])
    assert [row for _, row in records("db")] == [row.replace("-", "X") for row in aligned]
    write_volume("db", [(f"s{i}", "MKVLW" * 10) for i in range(100)])
    whole = Path("db.psq").read_bytes()
    for start, size in (0, 512), (1024, 512), (len(whole) - 60, 60):
        Path("db.psq").write_bytes(whole[:start] + bytes(size) + whole[start + size :])
        assert "is damaged" in attempt("sw-mkdb", "-o", "out", "db").stderr


def test_final_stops_and_blanks_are_built_as_from_fasta_but_fetched_as_they_are():
    write_volume("db", [("a title ", "M*KV*")])
    run("sw-mkdb", "db")
    assert records(make_db("out", "db")) == [("a title", "M*KV")]
    assert records("db") == [("a title ", "M*KV*")]
    assert records(make_db("out", "--keep-final-stop", "db")) == [("a title", "M*KV*")]
    assert front("blastdbcmd -db db -entry all -outfmt %t,%s,%T") == "a title ,M*KV*,0\n"


def test_bases_with_both_forms_of_ambiguity():
    letters = ["ACGTTGCA"[:n] for n in range(1, 9)] + ["NACMGRSVTWYHKDB" + "N" * 40]
    gene = "".join(random.Random(1).choices("ACGT", k=63))
    letters.append(gene + "RY" + "N" * 5000 + "ACGK")
    written = [(f"s{n}", each) for n, each in enumerate(letters)]
    write_volume("nt", written, "n", 5)
    assert records(make_db("out", "nt")) == written
    assert (
        "is a nucleotide database"
        in attempt("sw-mkdb", "-o", "x", "--alphabet", "protein", "nt").stderr
    )
    write_volume("nt", RECORDS)
    assert "nt.pin or nt.nin" in attempt("sw-mkdb", "-o", "x", "nt").stderr
    assert records(make_db("x", "--alphabet", "nucleotide", "nt")) == written
    assert rows(front("blastn -db nt -outfmt", "6 sseqid", stdin=gene))[0] == ["s9"]


def test_every_kind_of_id():
    write_volume("db", [([defline("a title", ids)], "MKV") for ids, _ in IDS])
    assert [header for header, _ in records("db")] == [f"{text} a title" for _, text in IDS]
    shown = front("blastdbcmd -db db -entry S12345,3000000000,EAA12345 -outfmt %a,%i").split()
    assert shown == [
        "pir||S12345,pir||S12345",
        "gi|3000000000,gi|3000000000",
        "EAA12345.1,gb|EAA12345.1|",
    ]
    for name in "WGS:AAAA:x1", "EAA12345", "gi|99":
        assert run("sw-inspect", "--get", name, "db").startswith(">gi|99|")


@pytest.mark.parametrize("version, taxa", [(4, "561;9606"), (5, "561;562;620;9606")])
def test_every_defline_keeps_its_id_and_taxon(version, taxa):
    deflines = [
        defline("one", [local("a")], 9606),
        defline("", [local("b")]),
        defline("three", [local("c")], 561, [1], [620, 562]),
    ]
    write_volume(
        "nr", [([defline("", [local("w")])], "WWW"), (deflines, RECORDS[4][1])], version=version
    )
    assert records(make_db("db", "nr"))[1][0] == "a one\1b\1c three"
    for name in "nr", "db":
        assert rows(search(name, "--outfmt", "6 sallseqid staxids"))[0] == ["a;b;c", taxa]
    last = "562;620" if version == 5 else "561"
    listed = front("blastdbcmd -db nr -entry b,w -outfmt %a,%T,%X")
    assert listed == f"a,9606,9606\nb,0,0\nc,561,{last}\nw,0,0\n"
    assert search(make_db("bare", "--records-only", "nr"), "--outfmt", "6 staxids") != f"{taxa}\n"


def test_subsets():
    for name, kept in write_subsets().items():
        ids = [
            " ".join(part.split()[0] for part in header.split("\1")) for header, _ in records(name)
        ]
        assert ids == kept, name
    assert "\t3 sequences; 25 total" in front("blastdbcmd -info -db", '"in place/few"')
    assert front("blastdbcmd -entry a7x -outfmt %T -db", '"in place/third"') == "1007\n2007\n"


def change(path, at, new):
    old = Path(path).read_bytes()
    at %= len(old)
    Path(path).write_bytes(old[:at] + new + old[at + len(new) :])


def add_line(text):
    return lambda: Path("nr.pal").write_text(Path("nr.pal").read_text() + text)


FAULTS = [
    (lambda: os.truncate("nr.01.psq", 100), "nr.01.psq: is cut short"),
    (lambda: os.truncate("nr.01.phr", 100), "nr.01.phr: is cut short"),
    (lambda: os.truncate("nr.01.pin", 90), "nr.01.pin: is cut short"),
    (lambda: os.truncate("nr.01.pin", 0), "nr.01.pin: is cut short"),
    (lambda: os.truncate("nr.01.psq", 99999), "nr.01.psq: is too long"),
    (lambda: os.remove("nr.01.phr"), "nr.01.phr: cannot open"),
    (lambda: os.remove("nr.01.pin"), "nr.01.pin is missing"),
    (lambda: change("nr.01.pin", 3, b"\6"), "version 4 or 5"),
    (lambda: change("nr.01.pin", 7, b"\0"), "alphabet"),
    (lambda: change("nr.01.pin", -44, b"\1\0"), "where the index says 1;"),
    (lambda: change("nr.01.pin", -12, bytes(4)), "nr.01.pin: record 1 is damaged"),
    (lambda: change("nr.01.psq", 5, b"\x1c"), "nr.01.psq: record 1 is damaged"),
    (lambda: change("nr.01.psq", -1, b"\1"), "nr.01.psq: record 3 is damaged"),
    (lambda: change("nr.01.psq", 0, bytes(os.path.getsize("nr.01.psq"))), "record 1 is damaged"),
    (lambda: change("nr.01.phr", -1, b"\1"), "nr.01.phr: record 3 is damaged"),
    (lambda: write_volume("nr.01", [([defline("", [b"\xab\3\2\1\7"])], "M")]), "1 is damaged"),
    (lambda: write_volume("nr.01", RECORDS, version=5, date="later"), "of two releases"),
    (lambda: Path("nr.pot").write_bytes(struct.pack("<Q", 9)), "nr.pot is for 9"),
    (lambda: Path("nr.pal").write_text("TITLE x\n"), "needs a line DBLIST"),
    (lambda: (add_line("DBLIST b")(), Path("b.pal").write_text("DBLIST nr")), "in a circle"),
    (
        lambda: (add_line("OIDLIST m")(), write_mask("m", "111"), os.truncate("m", 4)),
        "m: is cut short",
    ),
    (add_line("OIDLIST absent"), "absent: cannot open"),
    (add_line("NSEQ 9"), "NSEQ or LENGTH"),
    (add_line("LENGTH 9"), "NSEQ or LENGTH"),
    (add_line("LAST_OID -1"), "LAST_OID needs a number"),
    (add_line("FIRST_OID 7"), "no records"),
    *[
        (add_line(f"{key} x"), f"the filter {key}, ")
        for key in ("GILIST", "TILIST", "SEQIDLIST", "TAXIDLIST", "VDBLIST", "OID_MASK_TYPE")
    ],
]


def test_a_fault_is_refused_and_replaces_nothing():
    write_volumes()
    make_db("db", "nr")
    sound = all_files()
    for damage, words in FAULTS:
        damage()
        done = attempt("sw-mkdb", "-o", "db", "nr")
        assert done.returncode == 1 and words in done.stderr
        assert Path("db").read_bytes() == sound[Path("db")]
        for path in all_files():
            path.unlink()
        for path, content in sound.items():
            path.write_bytes(content)
    os.truncate("nr.01.psq", 100)
    assert try_front("blastp -db nr", stdin=QUERY).returncode == 2


def test_an_ambiguity_outside_its_record_is_refused():
    write_volume("nt", [("s", "ACGTN")], "n")
    change("nt.nsq", -1, b"\5")
    assert "nt.nsq: record 1 is damaged" in attempt("sw-mkdb", "--check", "nt").stderr


def test_other_totals_of_an_alias_get_a_warning():
    write_volumes()
    Path("old.pal").write_text("DBLIST nr\nNSEQ 1\n")
    done = attempt("sw-mkdb", "-o", "db", "old")
    assert "old.pal: states totals" in done.stderr and records("db") == RECORDS


def test_no_file_of_a_database_is_overwritten():
    write_volumes()
    write_mask("zeros", "0")  # sw-mkdb may overwrite other files of zeros
    Path("none.pal").write_text("DBLIST nr.00\nOIDLIST zeros\n")
    Path("top.pal").write_text("DBLIST nr none\n")
    before = all_files()
    for path in "top.pal", "nr.pal", "nr.01.pin", "nr.01.phr", "nr.01.psq", "zeros":
        for done in (
            attempt("sw-mkdb", "-o", path, "top"),
            attempt("sw-search", "-d", "top", "-q", "-", "-o", path, stdin=QUERY),
            try_front(f"blastdbcmd -db top -entry all -out {path}"),
        ):
            assert done.returncode != 0 and "both an input and an output" in done.stderr
    assert try_front("makeblastdb -dbtype prot -input_type blastdb -in top -out nr.00").returncode
    assert all_files() == before


def test_a_part_is_not_taken_for_the_database():
    write_volumes()
    assert "name that as nr.00" in attempt("sw-mkdb", "-o", "db", "nr.00.phr").stderr


def test_a_name_never_means_an_older_database():
    write_volumes()
    front("makeblastdb -dbtype prot -out nr -in", write_fasta("new.fa", RECORDS[:1]))
    assert records("nr") == records(make_db("copy", "nr")) == RECORDS[:1]
    write_volumes()
    for done in attempt("sw-inspect", "nr"), try_front("blastp -db nr", stdin=QUERY):
        assert done.returncode != 0 and "nr.psq, which swsearch made, or nr.pal" in done.stderr


def test_the_front_ends_find_it(monkeypatch):
    write_volume("shelf/plain", [("one two", LETTERS)], title="first")
    write_volume("shelf/ids", [([defline("t", IDS[11][0], 9606)], LETTERS)], version=5)
    Path("shelf/plain").write_text(">the FASTA file beside it\nWWW\n")
    monkeypatch.setenv("BLASTDB", f"/absent:{Path.cwd()}/shelf")
    Path("here.pal").write_text("DBLIST ids\n")
    columns = "6 saccver stitle staxids"
    assert front("blastp -db plain -outfmt", columns, stdin=LETTERS) == "one\tone two\t0\n"
    assert front("blastp -db here -outfmt", columns, stdin=LETTERS) == "P69905.2\tt\t9606\n"
    assert (
        front("blastdbcmd -db ids -entry P69905 -range 1-3") == f">P69905.2:1-3 t\n{LETTERS[:3]}\n"
    )
    assert front("blastdbcmd -db plain -info") == (
        "Database: first\n\t1 sequences; 100 total residues\n\n"
        "Date: Jan 02, 2020  03:04 AM\tLongest sequence: 100 residues\n\n"
        f"BLASTDB Version: 4\n\nVolumes:\n\t{Path.cwd()}/shelf/plain\n"
    )
    assert json.loads(front("blastdbcmd -db plain -metadata"))["files"][0] == "plain.pin"
    assert front("blastdbcmd -list shelf") == "shelf/ids Protein\nshelf/plain Protein\n"
    assert front("diamond blastp -d shelf/plain -f 6 sseqid", stdin=f">q\n{LETTERS}") == "one\n"
    front("makeblastdb -dbtype prot -input_type blastdb -in ids -out copy")
    assert front("blastdbcmd -db copy -entry all -outfmt %a,%T") == "P69905.2,9606\n"


def test_an_index_serves_until_a_volume_changes(monkeypatch):
    write_volumes()
    found = search("nr")
    run("sw-mkdb", "nr")
    assert Path("nr.pal.swdb").exists()
    with monkeypatch.context() as without_room:
        without_room.setenv("TMPDIR", "absent")
        assert search("nr") == found
        assert front("blastdbcmd -db nr -entry all -outfmt %o") == "0\n1\n2\n3\n4\n5\n"
    change("nr.01.psq", 1, b"\x14")
    assert records("nr")[3][1] == "W" + RECORDS[3][1][1:] != RECORDS[3][1]
