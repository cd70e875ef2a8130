"""The reader of BLAST databases beside NCBI's own programs: scripts/test pipelines."""

import random
import re
import subprocess
from pathlib import Path

import pytest
from blastdbs import IDS, defline, local, write_subsets, write_volume
from fronts import LETTERS, front
from support import PROTEINS, attempt, make_db, parse_fasta, random_protein, run, write_fasta


def real(line, *arguments):
    words = [*line.split(), *arguments]
    return subprocess.run(words, capture_output=True, encoding="latin-1", check=True).stdout


def assert_same(line, *arguments):
    assert front(line, *arguments) == real(line, *arguments) != ""


@pytest.mark.parametrize("version", [4, 5])
@pytest.mark.parametrize("parse", ["", "-parse_seqids"])
@pytest.mark.parametrize("kind", ["prot", "nucl"])
def test_volumes_of_the_real_makeblastdb(kind, parse, version):
    rng = random.Random(1)

    def letters(length):
        if kind == "prot":
            return "M" + random_protein(rng, length) + rng.choice("BJOUXZ")
        runs = [rng.choice("MRSVWYHKDBN") * rng.choice([1, 1, 16, 17, 5000]) for _ in range(3)]
        plain = ["".join(rng.choices("ACGT", k=length)) for _ in range(rng.randint(1, 3))]
        return "".join(
            a + b for a, b in zip(plain, runs[: rng.randint(0, 3)] + [""] * 3, strict=False)
        )

    records = [(f"gene{n} number {n}", letters(rng.randint(1, 900))) for n in range(300)]
    write_fasta("in.fa", records)
    real(
        f"makeblastdb -in in.fa -dbtype {kind} -out db",
        *f"{parse} -blastdb_version {version} -max_file_sz 20KB -taxid 562".split(),
    )
    assert len(list(Path().glob("db.*.?in"))) > 2
    assert parse_fasta(run("sw-inspect", "--fasta", make_db("out", "db"))) == records
    assert_same("blastdbcmd -db db -entry all")
    assert_same("blastdbcmd -db db -entry all -outfmt %a,%o,%l,%T,%t")
    info = [
        re.sub(r"(?<= )0(?=\d\b)", "", each("blastdbcmd -db db -info")) for each in (front, real)
    ]
    assert info[0] == info[1]


def test_every_kind_of_id():
    write_volume("db", [([defline("a title", ids)], "MKV") for ids, _ in IDS])
    assert_same("blastdbcmd -db db -entry all")
    line = "blastdbcmd -db db -entry all -outfmt %a,%g,%i"
    assert front(line) == real(line).replace("| \n", "|\n")  # the blank chain of a structure


def test_subsets():
    for name in write_subsets():
        assert_same("blastdbcmd -entry all -outfmt %a,%T,%t,%s -dbtype prot -db", f'"{name}"')


def test_the_taxa_of_a_protein_that_species_share():
    write_fasta("in.fa", [("a", LETTERS)])
    real("makeblastdb -in in.fa -dbtype prot -out nr -parse_seqids")
    deflines = [
        defline("one", [local("a")], 561, None, [620, 562]),
        defline("two", [local("b")], 9606),
    ]
    write_volume("nr", [(deflines, LETTERS)], version=5)
    assert_same("blastp -db nr -query in.fa -outfmt", "6 staxids")
    assert_same("blastdbcmd -db nr -entry all -outfmt %a,%T,%X")


def test_aliases_of_the_real_aliastool():
    records = parse_fasta(PROTEINS.read_text())
    for name, part in ("z", records[:5]), ("a", records[5:9]), ("m", records[9:12]):
        real(f"makeblastdb -dbtype prot -parse_seqids -out {name} -in", write_fasta("in.fa", part))
    real("blastdb_aliastool -dbtype prot -title inner -out inner -dblist", "z a")
    Path("folder").mkdir()
    real("blastdb_aliastool -dbtype prot -title outer -out folder/outer -dblist", "m inner a")
    assert_same("blastdbcmd -db folder/outer -entry all")
    Path("taxa").write_text("562\n")
    real("makeblastdb -in in.fa -dbtype prot -out labelled -taxid 562")
    real("blastdb_aliastool -dbtype prot -title few -out few -db labelled -taxidlist taxa")
    assert "the filter TAXIDLIST" in attempt("sw-mkdb", "-o", "db", "few").stderr


INSTALLED = [
    *Path("/usr/lib/python3/dist-packages/kleborate/data").glob("*.nin"),
    *Path("/usr/share/metastudent-data").glob("*/*/*.pin"),
]


@pytest.mark.parametrize("index", INSTALLED, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_the_databases_of_installed_packages(index):
    ours = run("sw-inspect", "--fasta", make_db("db", index))
    assert parse_fasta(ours) == parse_fasta(
        real(f"blastdbcmd -entry all -db {index.with_suffix('')}")
    )
