"""Filters, against a model: the whole list, filtered and then cut."""

import math
import random
from collections import namedtuple
from itertools import groupby

import pytest
from bases import random_bases
from searching import after_culling, mutated, search, try_search
from support import make_db, random_protein, rows, write_fasta

NUMBERS = "score nident length qstart qend sstart send qlen slen"
Row = namedtuple("Row", f"query subject {NUMBERS}")
COLUMNS = ("--outfmt", f"6 qseqid sseqid {NUMBERS}")
CHOICES = {
    "min-identity": [50, 80, 87.5, 100],
    "min-query-cover": [10, 30, 50, 95],
    "min-subject-cover": [20, 50, 80, 100],
    "min-bits": [25, 60, 120.5],
    "top": [0, 10, 60, 100],
    "culling-limit": [1, 2, 7],
}


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """Proteins that are strings of a few domains, in any order and at any distance."""
    rng, folder = random.Random(5), tmp_path_factory.mktemp("filters")
    domains = [random_protein(rng, rng.randrange(15, 90)) for _ in range(7)]

    def protein(most):
        parts = rng.choices(domains, k=rng.randint(1, most))
        for _ in range(rng.randrange(2 * len(parts))):
            at = rng.randrange(len(parts))
            parts[at] = mutated(rng, parts[at])
        return "".join(part + random_protein(rng, rng.choice([0, 0, 9, 70])) for part in parts)

    subjects = [protein(4) for _ in range(90)]
    subjects += rng.choices(subjects, k=30)
    queries = [protein(5) for _ in range(5)] + subjects[:2]
    write_fasta(folder / "db.fa", enumerate(subjects))
    db = make_db(folder / "db.swdb", "--batch-size", "4K", folder / "db.fa")
    return db, write_fasta(folder / "q.fa", enumerate(queries))


def parsed(text):
    return [Row(*map(int, row)) for row in rows(text)]


def bits(row):
    return (0.267 * row.score - math.log(0.041)) / math.log(2)


def passes(row, options):
    measures = {
        "min-identity": 100 * row.nident / row.length,
        "min-query-cover": 100 * (row.qend - row.qstart + 1) / row.qlen,
        "min-subject-cover": 100 * (row.send - row.sstart + 1) / row.slen,
        "min-bits": bits(row),
    }
    return all(value >= options.get(name, 0) for name, value in measures.items())


def model(whole, options):
    """What is left of one query's rows."""
    ranked = [row for row in whole if passes(row, options)]
    ranked.sort(key=lambda row: (-row.score, row.subject))
    share, hits = 1 - options.get("top", 100) / 100, {}
    kept = [row for row in ranked if bits(row) >= share * bits(ranked[0])]
    kept = after_culling(kept, options.get("culling-limit"), lambda row: (row.qstart, row.qend))
    if "order" in options:
        kept.sort(key=lambda row: (-row.score, row.slen, -row.subject))
    for row in kept:
        hits.setdefault(row.subject, []).append(row)
    most, hits = 0 if "top" in options else options["max-hits"], list(hits.values())
    if 0 < most < len(hits):
        tie = hits[most - 1][0].score if "keep-ties" in options else None
        hits = hits[:most] + [hit for hit in hits[most:] if hit[0].score == tie]
    return [row for hit in hits for row in hit]


def flags_of(options):
    return [f"--{name}" + ("" if value is True else f"={value}") for name, value in options.items()]


@pytest.mark.parametrize("max_hsps", [1, 2, 0])
def test_the_result_is_the_whole_list_filtered_and_then_cut(world, max_hsps):
    rng = random.Random(max_hsps)
    common = (*COLUMNS, "--max-hsps", max_hsps, "--evalue", "0.01")
    whole = parsed(search(*world, *common, "--max-hits", 0))
    lists = [list(group) for _, group in groupby(whole, lambda row: row.query)]
    sizes = set()
    for turn in range(30):
        names = rng.sample(sorted(CHOICES), rng.randrange(4))
        options = {name: rng.choice(CHOICES[name]) for name in names}
        options["max-hits"] = rng.choice([0, 1, 1, 2, 5, 20])
        options.update({"keep-ties": True} if turn % 3 == 0 else {})
        options.update({"order": "blast"} if turn % 5 in (1, 2) else {})
        listed = sorted if "order" in options else list
        flags = (*common, *flags_of(options), "-t", 1 + turn % 2 * 2)
        if turn % 6 == 1:
            for shard in 1, 2:
                search(*world, *flags, "--shard", f"{shard}/2", "-o", shard)
            flags += ("--merge", 1, 2)
        wanted = [row for one in lists for row in model(one, options)]
        assert listed(parsed(search(*world, *flags))) == listed(wanted), options
        sizes.add(len(wanted))
    assert len(sizes) > 12


def test_further_alignments_follow_the_first_and_meet_the_cut_offs(world):
    def pairs(*flags):
        found = rows(search(*world, "--outfmt", f"6 qseqid sseqid {NUMBERS} evalue", *flags))
        return [list(group) for _, group in groupby(found, lambda row: row[:2])]

    loose = pairs("--max-hsps", 0, "--evalue", "inf", "--min-score", 35)
    assert min(int(row[2]) for pair in loose for row in pair) == 35
    strong = [[row for row in pair if float(row[-1]) <= 1e-9] for pair in loose]
    for most in 1, 2, 0:
        wanted = [pair[: most or None] for pair in strong if pair]
        assert pairs("--max-hsps", most, "--evalue", "1e-9") == wanted
    assert max(map(len, strong)) > 2


def test_qcovs_is_what_any_alignment_of_the_hit_covers(world):
    text = search(*world, "-max_hsps", 0, "--outfmt", "6 qseqid sseqid qstart qend qlen qcovs")
    for _, group in groupby(([*map(int, row)] for row in rows(text)), lambda row: row[:2]):
        pair = list(group)
        share = 100 * len({at for row in pair for at in range(row[2], row[3] + 1)}) / pair[0][4]
        assert {row[5] for row in pair} == {int(share + 0.5 * (share < 99))}


def test_order_lists_the_same_hits_by_evalue(world):
    flags = ("--max-hits", 30, "--outfmt", "6 qseqid evalue sseqid")
    by_score, by_evalue = (
        rows(search(*world, *flags, "--order", by)) for by in ("score", "evalue")
    )
    assert by_score != by_evalue
    assert sorted(by_score) == sorted(by_evalue)
    assert by_evalue == sorted(by_evalue, key=lambda row: (row[0], float(row[1])))


@pytest.mark.parametrize(("mode", "wanted"), [("blastp", "short"), ("blastn", "later")])
def test_of_tied_subjects_blasts_order_prefers_the_shorter_only_among_proteins(mode, wanted):
    letters = (random_bases if mode == "blastn" else random_protein)(random.Random(5), 80)
    db = write_fasta("db.fa", [("short", letters), ("later", letters + "N" * 50)])
    flags = "--mode", mode, "--order=blast", "--max-hits=1", "--outfmt=6 sseqid", "--evalue=1e-9"
    assert search(db, write_fasta("q.fa", [("q", letters)]), *flags).split() == [wanted]


def test_hits_whose_evalues_are_all_zero_are_listed_by_score():
    query = random_protein(random.Random(6), 900)
    db = write_fasta("db.fa", [(length, query[:length]) for length in (800, 700, 900)])
    flags = "--order", "evalue", "--outfmt", "6 sseqid evalue"
    found = rows(search(db, write_fasta("q.fa", [("q", query)]), *flags))
    assert found == [["900", "0.0"], ["800", "0.0"], ["700", "0.0"]]


@pytest.mark.parametrize(("culled", "better"), [(330, 150), (400, 515)])
def test_culling_sees_a_rival_at_either_end_of_an_alignment(culled, better):
    """Rivals are filed in bins of 512 letters, and the culled alignment lies in two."""
    query = random_protein(random.Random(9), 1000)
    db = write_fasta("db.fa", [("culled", query[culled:][:300]), ("better", query[better:][:360])])
    line = db, write_fasta("q.fa", [("q", query)]), "--outfmt", "6 sseqid", "--culling-limit"
    assert search(*line, 2).split() == ["better", "culled"]
    assert search(*line, 1).split() == ["better"]


def test_only_the_same_name_and_residues_make_a_self_hit():
    query = random_protein(random.Random(7), 50)
    variant = query[:-1] + "X"
    db = write_fasta("db.fa", [("q", query), ("q", variant), ("r", query)])
    flags = "--no-self-hits", "--outfmt", "6 sseqid nident"
    found = rows(search(db, write_fasta("q.fa", [("q", query)]), *flags))
    assert found == [["r", "50"], ["q", "49"]]


def test_subjects_that_tie_and_start_alike_have_their_own_alignments():
    query = random_protein(random.Random(8), 20)
    db = write_fasta("db.fa", [(at, "X" * at + query + "X" * (70 - at)) for at in (60, 60, 70, 65)])
    flags = "-t", 1, "--outfmt", "6 sstart"
    found = search(db, write_fasta("q.fa", [("q", query)]), *flags)
    assert found.split() == ["61", "61", "71", "66"]


def test_parts_made_with_other_filters_are_refused(world):
    search(*world, "--min-identity", 50, "--max-hits", 1, "--shard", "1/1", "-o", "part")
    for flags in ("--min-identity", 60, "--max-hits", 1), ("--min-identity", 50, "--max-hits", 2):
        assert "other options" in try_search(*world, *flags, "--merge", "part").stderr
    search(*world, "--shard", "1/1", "-o", "part")
    assert "other options" in try_search(*world, "--max-hsps", 2, "--merge", "part").stderr


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--min-identity 101", "--min-identity"),
        ("--order length", "--order takes score|evalue"),
        ("--top 5 --match 1 --mismatch -1", "--top cannot be applied"),
        ("--min-bits 5 --gap-open 99", "--min-bits cannot be applied"),
    ],
)
def test_a_filter_that_cannot_work_is_a_usage_error(world, flags, words):
    done = try_search(*world, *flags.split())
    assert done.returncode == 2
    assert words in done.stderr
