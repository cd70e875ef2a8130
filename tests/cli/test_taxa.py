"""Storing taxa, and searching by them. What is stored is decoded from swdb(5) alone."""

import json
import random
import shutil
from pathlib import Path

import pytest
from forms import gz, zstd
from fronts import front, try_front
from searching import families, search, try_search
from support import SOURCE, attempt, make_db, parse_fasta, rows, run, write_fasta
from test_format import Database, fields, hash64, number, pieces

DATA = SOURCE / "tests/data/taxa"
FASTA, MAP, FIXTURE = DATA / "records.fasta", DATA / "accession2taxid", DATA / "all.swdb"
RECORDS = parse_fasta(FASTA.read_text())
TAXA = [[9606], [10090], [83333], [562, 9606], [10090], [562], []]
WITH_TAXA = ("--taxon-map", MAP, "--taxonomy", DATA)


def pairs(db, section):
    for count, raw in enumerate(pieces(db.sections[section], 4096)):
        page = fields("The id-index section", raw)
        assert db.is_sealed(raw) and page.number == count
        yield from ((number(one[:8]), number(one[8:])) for one in pieces(raw[16:], 16))


def taxa_of(path):
    db = Database(path)
    found = [[] for _ in range(db.header.sequences)]
    for position, taxon in pairs(db, "record-taxa"):
        found[position].append(taxon)
    return found


def tree_of(path):
    """Each taxon's parent, depth and four texts."""
    tree = {}
    for count, raw in enumerate(pieces(Database(path).sections["taxon-tree"], 4096)):
        page = fields("The taxon-tree section", raw)
        assert (page.checksum, page.number, page.reserved) == (hash64(raw[8:]), count, 0)
        for one in pieces(page.content, 12)[: page.count]:
            node = fields("Node of the tree", one)
            tree[node.taxon] = (node.parent, node.depth, *raw[node.text_at :].split(b"\0")[:4])
    assert list(tree) == sorted(tree) and len(tree) == page.total
    return tree


def test_the_fixture_follows_the_manual_and_a_build_gives_its_content():
    db = Database(FIXTURE)
    assert db.records() == RECORDS and taxa_of(FIXTURE) == TAXA
    stems = [
        "P69905 HBA_HUMAN",
        "P01942",
        "16127996 NP_414543",
        "WP_000001 XP_000002",
        "1ABC_A",
        "lab:orf7 orf7",
    ]
    wanted = [(hash64(stem.encode()), i) for i, some in enumerate(stems) for stem in some.split()]
    assert list(pairs(db, "accession-index")) == sorted(wanted)
    tree = tree_of(FIXTURE)
    assert tree[10090] == (40674, 6, b"species", b"Mus musculus", b"house mouse", b"")
    assert tree[1][:2] == (1, 0) and tree[469598][:2] == (562, 65535)
    summary = json.loads(run("sw-inspect", "--verify", "--json", FIXTURE))
    assert (summary["taxon_links"], summary["taxonomy_size"]) == (7, 17)
    again = Database(make_db("db", FASTA, *WITH_TAXA))
    for name in "accession-index", "record-taxa", "taxon-tree":
        assert name in summary["optional_sections"] and again.sections[name] == db.sections[name]


FULL = "accession.version\ttaxid\nNP_414543.1\t83333\nWP_000001.3\t562\nXP_000002.1\t9606\n"
PLAIN = "# lab\r\ngi|16127996 83333\r\n\r\nWP_000001  9606;662101\r\nplain 0\r\n"


@pytest.mark.parametrize(
    "content",
    [
        gz(MAP.read_bytes()) + zstd(MAP.read_bytes()),
        (FULL + "1ABC_A\t10090").encode(),
        (PLAIN + "pdb|1ABC|A 10090").encode("utf-16"),
    ],
    ids=["four columns, joined", "two columns", "plain"],
)
def test_forms_of_the_map(content):
    run("sw-mkdb", "-o", "db", FASTA, "--taxonomy", DATA, "--taxon-map", "-", stdin=content)
    assert taxa_of("db") == TAXA


def test_the_closest_name_decides_and_the_map_comes_first():
    headers = ["sp|P1|A OX=9", "P1", "X1.1", "X1.2", "X1.3", "other OX=9", "none BOX=9 OX=9x"]
    write_fasta("in", [(header, "MKW") for header in headers])
    Path("map").write_text("P1 2\nsp|P1|A 1\nX1.1 3\nX1.2 4\n")
    assert taxa_of(make_db("db", "in", "--taxon-map", "map")) == [
        [1],
        [2],
        [3],
        [4],
        [3, 4],
        [9],
        [],
    ]
    make_db("db", "db", write_fasta("more", [("new OX=9", "MKW")]), "--taxon", 7)
    assert taxa_of("db") == [[1], [2], [3], [4], [3, 4], [9], [7], [7]]


def test_deflines_joined_by_a_blank_have_their_taxa():
    write_fasta("in", [("WP_1.1 one [A] >XP_2.1 two [B]", "MKW")])
    Path("map").write_text("WP_1.1 562\nXP_2.1 9606\n")
    assert taxa_of(make_db("db", "in", "--taxon-map", "map")) == [[562, 9606]]


def test_a_map_that_spills():
    rng = random.Random(1)
    taxa = [[rng.randrange(1, 2**31)] for _ in range(6000)]
    lines = [f"A{i}\tA{i}.1\t{taxon}\t0\n" for i, (taxon,) in enumerate(taxa)]
    Path("map").write_text("".join(rng.sample(lines, len(lines))))
    write_fasta("in", [(f"ref|A{i}.1|", "MKW") for i in range(2000)])
    assert taxa_of(make_db("db", "in", "--taxon-map", "map", "--memory", "1")) == taxa[:2000]
    assert (
        Path(make_db("roomy", "in", "--taxon-map", "map")).read_bytes() == Path("db").read_bytes()
    )


def dump_with(name, change):
    shutil.copytree(DATA, "dump")
    Path("dump", name).write_text(change(Path("dump", name).read_text()))
    return "dump"


@pytest.mark.parametrize(
    "name, change, cause",
    [
        ("accession2taxid", lambda t: t + "P1\thuman\n", "line 7: 'human' is not a taxon"),
        ("accession2taxid", lambda t: t + "P1\t2147483648\n", "line 7: '2147483648' is not"),
        ("accession2taxid", lambda t: t + "P1\t310\t9606\n", "line 7: expected an id and"),
        ("accession2taxid", lambda t: "P1\t83,333\n", "line 1: '83,333' could be one taxon or"),
        ("accession2taxid", lambda t: "", "is empty"),
        ("nodes.dmp", lambda t: t[: t.index("131567\t|\t1\t")], "line 2: the parent of taxon 2"),
        ("nodes.dmp", lambda t: t.replace("561\t|\t1224", "561\t|\t562"), "run in a circle"),
        ("nodes.dmp", lambda t: t + "562\t|\t2\t|\tspecies\t|\n", "line 4: taxon 562 has another"),
        ("nodes.dmp", lambda t: (DATA / "names.dmp").read_text(), "line 1: this is not a line"),
        ("names.dmp", lambda t: (DATA / "nodes.dmp").read_text(), "no taxon a scientific name"),
        ("names.dmp", lambda t: t.replace("root", "x" * 1001), "line 1: a name is longer"),
        ("merged.dmp", lambda t: t + "12\t|\n", "line 3: this is not a line"),
    ],
)
def test_faults_in_the_map_and_the_dump(name, change, cause):
    dump = dump_with(name, change)
    options = "--taxonomy", dump, "--taxon-map", f"{dump}/accession2taxid"
    done = attempt("sw-mkdb", "-o", "db", FASTA, *options)
    assert done.returncode == 1 and f"dump/{name}: " in done.stderr and cause in done.stderr
    assert not Path("db").exists()


def test_warnings_of_a_build():
    write_fasta("in", [("a OX=77", "MKW"), ("b", "MKW")])
    said = attempt("sw-mkdb", "-o", "db", "in", "--taxonomy", DATA).stderr
    assert "1 of 2 records have no taxon" in said and "as 77" in said
    assert "such as 77" in try_search("db", "in", "--exclude-taxa", 2).stderr


def slice_of(*taxa):
    def keep(text):
        return "".join(line for line in text.splitlines(True) if int(line.split()[0]) in taxa)

    return dump_with("nodes.dmp", keep)


def test_a_slice_of_the_taxonomy_needs_no_root():
    bacteria = 2, 1224, 561, 562, 83333
    make_db(
        "db", write_fasta("in", RECORDS[2:]), "--taxon", 83333, "--taxonomy", slice_of(*bacteria)
    )
    assert run("sw-inspect", "--verify", "db") and tree_of("db")[131567][:2] == (131567, 0)
    assert subjects_found("db", "--taxa", 2)[0] == [2, 3, 4, 5, 6]
    assert tree_of(make_db("both", FIXTURE, "db"))[131567] == tree_of(FIXTURE)[131567]


def test_a_gap_in_a_slice_is_not_taken_for_another_clade():
    make_db("db", FASTA, "--taxon-map", MAP, "--taxonomy", slice_of(2, 562, 83333))
    done = subjects_found("db", "--exclude-taxa", 2)[1]
    assert done.returncode == 1 and "lacks ancestors" in done.stderr


def test_a_refresh_keeps_the_taxonomy_and_the_taxa_of_headers():
    records = [("a OX=469598", "MKW"), ("b OX=9606", "MKWW")]
    make_db("db", write_fasta("in", records[:1]), "--taxonomy", DATA)
    make_db("db", write_fasta("in", records), "--if-changed", "--max-shrink", 5)
    assert taxa_of("db") == [[562], [9606]] and tree_of("db") == tree_of(FIXTURE)
    done = attempt("sw-mkdb", "-o", "db", write_fasta("bare", RECORDS[6:]))
    assert done.returncode == 1 and "lose its taxa" in done.stderr


def test_the_taxa_of_an_input_database_do_not_hide_a_forgotten_map():
    inputs = [FIXTURE, write_fasta("lab", [("unmapped", "MKW"), ("mine", "MKWW")])]
    for _ in range(2):
        make_db("db", *inputs)
    Path("map").write_text("mine 562\n")
    make_db("db", *inputs, "--taxon-map", "map")
    done = attempt("sw-mkdb", "-o", "db", *inputs, "--if-changed")
    assert done.returncode == 1 and "lose its taxa, such as that of 'mine'" in done.stderr
    assert taxa_of("db") == [*TAXA, [], [562]]


@pytest.mark.parametrize("options", [[], ["--if-changed"], ["--taxonomy", DATA]])
def test_a_refresh_without_the_map_is_refused(options):
    shutil.copyfile(FIXTURE, "db")
    done = attempt("sw-mkdb", "-o", "db", FASTA, *options)
    assert done.returncode == 1 and "--taxon-map" in done.stderr and "--records-only" in done.stderr
    assert Path("db").read_bytes() == FIXTURE.read_bytes()
    make_db("db", FASTA, "--taxon-map", MAP)
    assert taxa_of("db") == TAXA and tree_of("db") == tree_of(FIXTURE)
    assert "record-taxa" not in Database(make_db("db", FASTA, "--records-only")).sections


@pytest.mark.parametrize("section", ["headers", "record-taxa", "taxon-tree"])
def test_a_damaged_database_with_taxa_can_be_replaced(section):
    good = Path(make_db("db", write_fasta("in", RECORDS[:2]), "--taxonomy", DATA)).read_bytes()
    at = good.index(Database("db").sections[section]) + 20
    Path("db").write_bytes(good[:at] + bytes([good[at] ^ 1]) + good[at + 1 :])
    done = attempt("sw-mkdb", "-o", "db", "in", "--if-changed")
    if section == "taxon-tree":
        assert done.returncode == 1 and "--taxonomy" in done.stderr
        make_db("db", "in", "--taxonomy", DATA)
    assert Path("db").read_bytes() == good


def test_a_corrected_record_keeps_its_taxa_unless_it_has_its_own():
    new = [("WP_000001.2", "MKW"), ("gi|16127996|ref|NP_414543.1| OX=2", "MKW"), ("plain", "MKW")]
    make_db("db", FIXTURE, write_fasta("new", new), "new", "--replace")
    assert taxa_of("db") == [*TAXA[:2], *TAXA[4:6], TAXA[3], [2], []]


def test_taxa_survive_updates_and_merges():
    whole = Path(make_db("whole", FASTA, *WITH_TAXA)).read_bytes()
    make_db("middle", write_fasta("in", RECORDS[2:4] + [("sp|GONE1|X", "MKW")]), *WITH_TAXA)
    make_db("db", write_fasta("in", RECORDS[4:]), "--taxon-map", MAP)
    Path("gone").write_text("GONE1\n")
    make_db("db", write_fasta("in", RECORDS[:2]), "middle", "db", "--remove", "gone")
    assert Path("db").read_bytes() == whole
    assert "record-taxa" not in Database(make_db("db", "db", "--records-only")).sections


def test_trees_are_joined_and_the_later_counts():
    dump = dump_with("nodes.dmp", lambda t: t.replace("2157\t|\t131567", "77\t|\t2"))
    make_db("later", FASTA, "--taxonomy", dump)
    assert tree_of(make_db("db", FIXTURE, "later")) == {**tree_of(FIXTURE), **tree_of("later")}
    assert 77 not in tree_of(make_db("db", "db", "--taxonomy", DATA))


def test_comparisons_notice_taxa():
    inode = Path(make_db("db", FASTA, *WITH_TAXA)).stat().st_ino
    assert Path(make_db("db", FASTA, *WITH_TAXA, "--if-changed")).stat().st_ino == inode
    Path("map").write_text("plain 2\n")
    make_db("db", "db", "--taxon-map", "map", "--if-changed")
    assert run("sw-inspect", "--diff", FIXTURE, "db") == "changed\tplain\n"
    dump = dump_with("names.dmp", lambda t: t.replace("human", "man"))
    shutil.copyfile(FIXTURE, "db")
    make_db("db", FIXTURE, "--taxonomy", dump, "--if-changed")
    assert run("sw-inspect", "--diff", FIXTURE, "db") == "section\ttaxon-tree\n"


def subjects_found(db, *options):
    done = try_search(db, write_fasta("q", RECORDS[:1]), "--all-scores", *options)
    ids = [header.split()[0] for header, _ in RECORDS]
    return [ids.index(row[1]) for row in rows(done.stdout)], done


@pytest.mark.parametrize(
    "db, options, wanted, status, said",
    [
        (FIXTURE, "--taxa 40674", [0, 1, 3, 4], 0, ""),
        (FIXTURE, "--exclude-taxa 40674", [2, 5, 6], 0, ""),
        (FIXTURE, "--taxa 1 --exclude-taxa 9606,83333", [1, 4, 5], 0, ""),
        (FIXTURE, "--taxa 662101,2,83333", [2, 3, 5], 0, ""),
        (FIXTURE, "--taxa 2157,9443", [0, 3], 0, "match no record: 1, such as 2157"),
        (FIXTURE, "--taxa 2157", [], 1, "leave no record"),
        (FIXTURE, "--exclude-taxa 2,77", [], 1, "taxon 77 is unknown"),
        (FIXTURE, "--taxa human", [], 2, "'human' is not a taxon"),
        (FIXTURE, "--taxa ,", [], 2, "is empty"),
        (FIXTURE, "--ids some --taxa 2", [3], 0, "1 of 3 ids match no record, such as 'absent'"),
        (FIXTURE, "--ids none", [], 1, "matches no record"),
        (FIXTURE, "--exclude-ids none", list(range(7)), 0, "match no record"),
        (FIXTURE, "--ids some -o some", [], 2, "both an input and an output"),
        (FASTA, "--taxa 9606", [], 1, "holds no taxonomy"),
        (FASTA, "--exclude-taxa 40674", [], 1, "holds no taxonomy"),
        (FASTA, "--taxa exact:9606", [0], 0, ""),
        (FIXTURE, "--taxa exact:469598", [3, 5], 0, ""),
        ("bare", "--exclude-taxa 2", [], 1, "no record has a taxon"),
    ],
)
def test_selections(db, options, wanted, status, said):
    Path("some").write_text("P69905\nabsent\nXP_000002\n")
    Path("none").write_text("absent\n")
    write_fasta("bare", RECORDS[6:])
    found, done = subjects_found(db, *options.split())
    assert (found, done.returncode) == (wanted, status)
    assert said in done.stderr and bool(said) == bool(done.stderr)


def test_blasts_front_ends_without_a_taxonomy():
    letters = RECORDS[0][1]
    taxa = {"k12": 83333, "coli": 562, "human": 9606}
    write_fasta("in", [(name, letters) for name in taxa])
    write_fasta("q", [("q", letters)])
    Path("map").write_text("".join(f"{name} {taxon}\n" for name, taxon in taxa.items()))
    front("makeblastdb -dbtype prot -in in -out ncbi/db -parse_seqids -taxid_map map")

    def found(options, db="ncbi/db"):
        done = try_front(f"blastp -db {db} -query q -max_hsps 1 {options} -outfmt", "6 sseqid")
        return done.stderr if done.returncode else set(done.stdout.split())

    assert found("-taxids 562") == {"coli"}
    assert found("-negative_taxids 562 -no_taxid_expansion") == {"k12", "human"}
    for listed in "2", "562", "2,9606":
        assert "or give -no_taxid_expansion" in found(f"-negative_taxids {listed}")
    Path("ncbi/taxonomy4blast.sqlite3").touch()
    assert "'sw-mkdb -o NEW.swdb DB --taxonomy DIR'" in found("-taxids 562")
    run("sw-mkdb", "-o", "new.swdb", "ncbi/db", "--taxonomy", DATA)
    assert found("-taxids 562", "new") == {"k12", "coli"}
    Path("list").write_text("taxid,name\n562,Escherichia coli\n")
    assert found("-negative_taxidlist list", "new") == {"human"}


def test_a_filtered_search_equals_a_search_of_what_is_left():
    queries, subjects = families(5)
    rng = random.Random(5)
    subjects = [(f"{h} OX={rng.choice([9606, 10090, 562])}", letters) for h, letters in subjects]
    gone = {header.split()[0] for header, letters in subjects if 60 < len(letters) < 120}
    Path("gone").write_text("\n".join(gone))
    left = [one for one in subjects if "OX=562" not in one[0] and one[0].split()[0] not in gone]
    make_db("a", write_fasta("in", subjects[:70]), "--batch-size", "600")
    make_db("b", write_fasta("in", subjects[70:]), "--batch-size", "2K", "--taxonomy", DATA)
    write_fasta("q", queries)
    filters = "-d", "b", "--taxa", 40674, "--exclude-ids", "gone"
    for options in ["--all-scores"], ["--max-hits", 5, "--comp-based-stats", 1], []:
        wanted = search(write_fasta("left", left), "q", *options)
        assert wanted and search("a", "q", *filters, *options) == wanted
    for shard in 1, 2, 3:
        search("a", "q", *filters, "--shard", f"{shard}/3", "-o", shard)
    assert search("a", "q", *filters, "--merge", 1, 2, 3) == wanted
    search("a", "q", *filters, "--dbsize", 9999, "--shard", "1/1", "-o", "part")
    assert try_search("a", "q", *filters[:4], "--dbsize", 9999, "--merge", "part").returncode == 1
