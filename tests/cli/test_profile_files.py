"""Alignments and PSSMs, in and out."""

import gzip
import os
import random
import re
from pathlib import Path

import pytest
from Bio import AlignIO
from profiles import drifted, make_chains, pssm_scores, search_from, try_from
from searching import search, started, try_search
from support import SOURCE, parse_fasta, random_protein, rows, write_fasta
from test_search_pipeline import peak_megabytes, skip_under_a_sanitizer

SEEDS = SOURCE / "tests/fuzz/seeds"
STOCKHOLM = "# STOCKHOLM 1.0\n"
REPEATED = "MKVLAWCDEHYRTNPQGFIS" * 2


@pytest.fixture(scope="module")
def chains(tmp_path_factory):
    return make_chains(tmp_path_factory.mktemp("chains"))


@pytest.fixture
def first(chains):
    return chains[0], write_fasta("one.fa", parse_fasta(chains[1].read_text())[:1])


def profile_of(db, text):
    Path("msa").write_bytes(text if isinstance(text, bytes) else text.encode())
    search_from(db, "--query-msa", "msa", "--out-pssm", "pssm", "-o", os.devnull)
    return Path("pssm").read_text()


def test_saved_profiles_give_the_same_hits(chains):
    wanted = rows(search(*chains, "--iterations", 3, "--out-pssm", "p"))
    for options in [], ["--comp-based-stats", 1]:
        found = rows(search_from(chains[0], "--in-pssm", "p", *options))
        # That one never had a profile, so it had the matrix's statistics.
        assert [r for r in found if r[0] != "stranger"] == [r for r in wanted if r[0] != "stranger"]


def test_the_table_has_the_scores_of_the_pssm(first):
    search(*first, "--iterations", 2, "--out-pssm", "p", "--out-ascii-pssm", "table")
    lines = Path("table").read_text().split("\n")
    letters, body = lines[2].split(), [line.split() for line in lines[3:-7]]
    assert "".join(words[1] for words in body) == parse_fasta(Path(first[1]).read_text())[0][1]
    for words, row in zip(body, pssm_scores(Path("p").read_text()), strict=True):
        assert len(words) == 44 and 80 < sum(map(int, words[22:42])) <= 100
        assert [int(word) for word in words[2:22]] == [row[letter] for letter in letters[:20]]


def test_every_form_of_an_alignment_gives_one_profile(first):
    a3m, stockholm = (search(*first, "--outfmt", name) for name in ("a3m", "stockholm"))
    named = re.findall(r"^([^#/\s]\S*) +(\S+)$", stockholm, re.MULTILINE)
    assert re.search("^[A-Z-]+[a-z]", a3m, re.MULTILINE) and "-" in named[0][1]
    fasta = "".join(f">{name}\n{row[:50]}\n{row[50:]}\n" for name, row in named)
    parts = slice(50), slice(50, None)
    blocks = ["".join(f"{name} {row[part]}\n" for name, row in named) for part in parts]
    forms = [
        stockholm,
        STOCKHOLM + "\n".join(blocks).replace("-", ".") + "//",
        fasta,
        fasta.lower(),
        gzip.compress(a3m.replace("\n", "\r\n").encode()),
        f"#90\t1\n>ss_conf\n0123\n{a3m}\0",
        f"{a3m}\0{a3m}\0",
        a3m.replace("\n>", "\n\n>"),
    ]
    wanted = profile_of(first[0], a3m)
    assert wanted != profile_of(first[0], Path(first[1]).read_text())
    for form in forms:
        assert profile_of(first[0], form) == wanted


def test_a_conserved_column_scores_more_than_a_varied_one(chains):
    rng = random.Random(1)
    varied = ("".join(f"W{random_protein(rng, 11)}" for _ in range(4)) for _ in range(30))
    text = "".join(f">row\n{row}\n" for row in ["WACDEFWHIKLM" * 4, *varied])
    scores = pssm_scores(profile_of(chains[0], text))
    assert scores[12]["W"] > 9 and scores[12]["D"] < -3 and abs(scores[18]["W"]) < 4


def test_the_late_rows_of_a_deep_alignment_count(chains):
    rng = random.Random(1)
    text = "".join(f">{i}\n{'WC'[i > 2500]}{random_protein(rng, 19)}\n" for i in range(5000))
    column = pssm_scores(profile_of(chains[0], text))[0]
    assert column["W"] > 6 and column["C"] > 6


@pytest.mark.parametrize(
    "text, line, cause",
    [
        (">a\nACDE\n>b\nAC\n>c\nACDE\n", 3, "this row has 2 columns and the query's has 4"),
        (">a\nACDE\n>b\nAC\nD7\n", 5, "'7' is neither"),
        (">a\n----\n>b\nACDE\n", 1, "row 1 is the query"),
        (">a\nACDE\n>b\nAC-E\n\n>c\nWWWW\n", 6, "a second alignment seems"),
        (">a\nACDE\n\n>c\nWWWW\n>d\nWW-W\n", 4, "a second alignment seems"),
        (">a\nACDE\n\0>c\nWWWW\n", 3, "a second alignment seems"),
        (STOCKHOLM + "a AC\nb AC\na DE\nb DE\n//\n", 4, "this row has the name of the block's"),
        ("CLUSTAL W\n\na AC\nb AC\n\na DE\n", 7, "the block before this line has 1 rows"),
        (" 1 4\na ACDE\n", 1, "an alignment starts with"),
        (STOCKHOLM + "a ACDE\nb ACDE\n", 4, "the closing // is missing"),
        (STOCKHOLM + "a ACDE\nb ACD\n//\n", 3, "this row has 3 columns"),
        (STOCKHOLM + "a AC\nb AC\n\nb DE\na DE\n//\n", 5, "the rows of this block are not"),
        (STOCKHOLM + "a AC\nb AC\n\na DE\n//\n", 6, "the block before this line has 1 rows"),
        (STOCKHOLM + "//\n", 2, "the alignment has no rows"),
        ("", 1, "it is empty"),
    ],
)
def test_a_faulty_alignment_is_refused_by_line(chains, text, line, cause):
    Path("msa").write_text(text)
    done = try_from(chains[0], "--query-msa", "msa", "--out-pssm", "pssm")
    assert done.returncode == 1 and f"msa: line {line}: {cause}" in done.stderr
    assert os.listdir() == ["msa"]


def test_a_name_that_only_starts_like_an_annotation_is_a_row(chains):
    Path("msa").write_text(f">ss_predicted_protein\n{REPEATED}\n")
    found = search_from(chains[0], "--query-msa", "msa", "--all-scores")
    assert rows(found)[0][0] == "ss_predicted_protein"


@pytest.mark.parametrize(
    "parsed, wanted",
    [
        ('other { accession "NP_000509", version 1 }', "NP_000509.1"),
        ('swissprot { name "ABC_HUMAN", accession "P12345" }', "P12345"),
        ("gi 4504349", "gi|4504349"),
    ],
)
def test_a_pssm_whose_header_was_parsed_keeps_its_id(first, parsed, wanted):
    text = re.sub(r'local str "[^"]*"', parsed, profile_of(first[0], f">x beta\n{REPEATED}\n"))
    Path("p").write_text(text)
    assert rows(search_from(first[0], "--in-pssm", "p", "--all-scores"))[0][0] == wanted


def test_query_shards_can_share_a_folder(chains):
    queries = write_fasta("q.fa", [("d", REPEATED), ("d", REPEATED[::-1])])
    for shard in "1/2", "2/2":
        search(chains[0], queries, "--outfmt", "a3m", "--output-dir", "out", "--query-shard", shard)
    found = {path.name: parse_fasta(path.read_text())[0][1] for path in Path("out").iterdir()}
    assert found == {"d+1.a3m": REPEATED, "d+2.a3m": REPEATED[::-1]}


def test_a_pssm_in_other_layouts(chains):
    text = (SEEDS / "pssm/by-letter").read_text()
    Path("p").write_text(text)
    db = write_fasta("db.fa", [("s", "WWKC"), ("rare", "BBBU")])
    found = search_from(db, "--in-pssm", "p", "--all-scores")
    # The scores are in tenths, and B and U have none of their own.
    assert rows(found) == [["cd1", "s", "16"], ["cd1", "rare", "10"]]


@pytest.mark.parametrize(
    "old, new, line, cause",
    [
        ("PssmWith", "With", 1, "a PSSM starts with"),
        ("-32768, -32768,", "-32768,", 8, "scores has 51 values"),
        ("-32768, -32768,", "x, 1,", 9, "a whole number is wanted"),
        ("-32768, -32768,", "99999, 1,", 9, "99999 is out of range"),
        ('"KC"', '"K1"', 6, "position 2 of the query"),
        ("numColumns 2", "numColumns 3", 15, "numColumns is 3"),
        ("scores", "others", 15, "the PSSM has neither"),
        ("\n}\n", "\n", 16, "the PSSM stops before its end"),
    ],
)
def test_a_faulty_pssm_is_refused_by_line(chains, old, new, line, cause):
    Path("p").write_text((SEEDS / "pssm/by-letter").read_text().replace(old, new, 1))
    done = try_from(chains[0], "--in-pssm", "p")
    assert done.returncode == 1 and f"p: line {line}: {cause}" in done.stderr


def test_stockholm_holds_each_hits_alignment(chains):
    search(*chains, "--iterations", 2, "--outfmt", "stockholm", "-o", "sto")
    columns = "6 qseqid sseqid sstart send qseq sseq"
    wanted = rows(search(*chains, "--iterations", 2, "--outfmt", columns))
    found = []
    for query, *hits in AlignIO.parse("sto", "stockholm"):
        for hit in hits:
            pairs = [pair for pair in zip(query.seq, hit.seq, strict=True) if pair != ("-", "-")]
            top, bottom = ("".join(row) for row in zip(*pairs, strict=True))
            start, end = len(bottom) - len(bottom.lstrip("-")), len(bottom.rstrip("-"))
            names = re.split("[/-]", hit.id)
            found.append([query.id, *names, top[start:end], bottom[start:end].upper()])
    assert found == wanted


def test_a_deep_stockholm_alignment_is_not_held_in_memory():
    skip_under_a_sanitizer()
    rng = random.Random(3)
    query = random_protein(rng, 160)
    cuts = [20 + i % 120 for i in range(10000)]
    subjects = [(f"s{i}", query[:at] + "X" * 60 + query[at:]) for i, at in enumerate(cuts)]
    flags = "--interactive", "--iterations", 2, "--max-hits", 0, "--outfmt", "stockholm", "-t", 2
    with started("-d", write_fasta("db.fa", subjects), *flags) as process:
        process.stdin.write(f">q\n{query}\n\n".encode())
        with open(process.stdout.fileno(), "rb", closefd=False) as out:
            sizes = [len(line) for line in iter(out.readline, b"//\n") if line[0] in b"qs"]
        assert sizes == sizes[:1] * (1 + len(subjects))
        assert peak_megabytes(process) < sum(sizes) / 2**20 * 0.75


def test_stockholm_names_are_words_that_never_repeat():
    db = write_fasta("db.fa", [(name, REPEATED) for name in ("s", "s", "#=GC", "//")])
    text = search(db, write_fasta("q.fa", [("s/1-40", REPEATED)]), "--outfmt", "stockholm")
    names = [line.split()[0] for line in text.split("\n\n")[2].splitlines()]
    assert names == ["s/1-40", "s@2/1-40", "s@3/1-40", "_#=GC/1-40", "_///1-40", "#=GC", "//"]


@pytest.mark.parametrize("name, extension", [("a3m", "a3m"), ("stockholm", "sto")])
def test_one_file_for_each_query(name, extension):
    ids = ["../up", "sp|P1|A.b-c", "-x", "same", "SAME", "n" * 300]
    files = ["_._up", "sp_P1_A.b-c", "_x", "same", "SAME+5", "n" * 120]
    db = write_fasta("db.fa", [("s", REPEATED)])
    queries = write_fasta("q.fa", [(each, REPEATED) for each in ids])
    assert search(db, queries, "--outfmt", name, "--output-dir", "out") == ""
    texts = [Path(f"out/{file}.{extension}").read_text() for file in files]
    assert ("\n" if name == "a3m" else "").join(texts) == search(db, queries, "--outfmt", name)
    assert len(os.listdir("out")) == len(ids)


def test_no_querys_file_replaces_an_input(chains):
    write_fasta("q.a3m", [("q", REPEATED)])
    done = try_from(chains[0], "--query-msa", "q.a3m", "--outfmt", "a3m", "--output-dir", ".")
    assert done.returncode == 2 and Path("q.a3m").read_text() == f">q\n{REPEATED}\n"


@pytest.mark.parametrize("limit", [60, 75, 100])
def test_the_redundancy_filter(limit):
    rng = random.Random(3)
    family = [random_protein(rng, 60)]
    for _ in range(40):
        family.append(drifted(rng, rng.choice(family[:4])))
    db = write_fasta("db.fa", [(f"s{i}", letters) for i, letters in enumerate(family * 2)])
    inputs = db, write_fasta("q.fa", [("q", family[0])]), "--outfmt", "a3m"
    kept, earlier = [], []
    for name, row in parse_fasta(search(*inputs)):
        cells = re.sub("^-+|-+$", lambda ends: " " * len(ends[0]), re.sub("[a-z]", "", row))
        same = (sum(a == b != " " for a, b in zip(cells, old, strict=True)) for old in earlier)
        if all(100 * count <= limit * len(cells.strip()) for count in same):
            kept.append((name, row))
            earlier.append(cells)
    assert parse_fasta(search(*inputs, "--max-row-identity", limit)) == kept
    assert len(kept) == 83 if limit == 100 else 2 < len(kept) < 42


@pytest.mark.parametrize("option", ["--output-dir", "--max-row-identity"])
def test_options_for_alignments_need_such_a_format(chains, option):
    done = try_search(*chains, option, 90)
    assert done.returncode == 2 and f"{option} needs --outfmt a3m or stockholm" in done.stderr
