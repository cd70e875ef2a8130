"""sw-cluster keeps its guarantees, as judged by the scalar reference's search."""

import gzip
import itertools
import random
import re
from collections import Counter
from pathlib import Path

import pytest
from bases import random_bases, reverse_complement
from searching import CPU, search
from support import AMINO, attempt, make_db, parse_fasta, random_protein, rows, run, write_fasta

REFERENCE = ("--cpu-isa", "scalar", "--scan", "exact")
COLUMNS = "6 qseqid sseqid nident length qstart qend sstart send evalue"


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setenv("SW_CLUSTER_BLOCK", "400")


def cluster(*arguments, **options):
    return run("sw-cluster", *CPU, *arguments, **options)


def drifted(rng, letters, rate, alphabet=AMINO):
    changes = ["", *alphabet, alphabet[:2]]
    return "".join(rng.choice(changes) if rng.random() < rate else letter for letter in letters)


def named(rng, sequences):
    rng.shuffle(sequences)
    return [(f"s{i}", letters) for i, letters in enumerate(sequences)]


def world(seed, count=70, dna=False):
    """Families that drift across the cut-offs, with copies, fragments and biased stretches."""
    rng = random.Random(seed)
    alphabet, make, size = ("ACGT", random_bases, 90) if dna else (AMINO, random_protein, 45)
    sequences = [alphabet[1:4]] * 2
    while len(sequences) < count:
        family = [
            make(rng, size // 2) + rng.choice(["", "AC" * 8, "G" * 14]) + make(rng, size // 2)
        ]
        for _ in range(rng.choice([0, 2, 5, 12])):
            child = drifted(rng, rng.choice(family), rng.choice([0, 0.03, 0.1, 0.25]), alphabet)
            child = child[rng.choice([0, 0, 0, size // 6, size // 3]) :] or family[0]
            family.append(reverse_complement(child) if dna and rng.random() < 0.5 else child)
        sequences += family
    return named(rng, sequences)


def true_links(entries, options, identity, cover=80, covered="both", identity_of="alignment"):
    """Each linked pair of positions, with the identities that its alignments have."""
    place = {name: at for at, (name, _) in enumerate(entries)}
    links = {}
    for (a, one), (b, other) in itertools.combinations(enumerate(entries), 2):
        if one[1] == other[1]:
            links[a, b] = {"100.000"}
    found = search("in.fa", "in.fa", "--max-hits", 0, "--outfmt", COLUMNS, *options)
    for query, subject, *numbers, _ in rows(found):
        same, columns, *ends = map(int, numbers)
        pair = place[query], place[subject]
        lengths = [len(entries[at][1]) for at in pair]
        spans = abs(ends[1] - ends[0]) + 1, abs(ends[3] - ends[2]) + 1
        passed = [n for n, span in zip(lengths, spans, strict=True) if 100 * span >= cover * n]
        whole = min(lengths) if identity_of == "shorter" else columns
        covers = len(passed) == 2 if covered == "both" else min(lengths) in passed
        if query != subject and covers and 100 * same >= identity * whole:
            links.setdefault(tuple(sorted(pair)), set()).add(f"{100 * same / whole:.3f}")
    return links


def true_clusters(entries, links):
    """Each position's greedy representative, and the first of its component."""
    order = sorted(range(len(entries)), key=lambda at: -len(entries[at][1]))
    near = {at: set() for at in order}
    for a, b in links:
        near[a].add(b), near[b].add(a)
    greedy, component = {}, {}
    for at in order:
        if at not in greedy:
            greedy |= dict.fromkeys({at} | near[at] - greedy.keys(), at)
        reached = {at}
        while reached := reached - component.keys():
            component |= dict.fromkeys(reached, at)
            reached = set().union(*(near[one] for one in reached))
    return greedy, component


def table(entries, representatives):
    return [[entries[representatives[at]][0], name] for at, (name, _) in enumerate(entries)]


def work(*arguments):
    """The table, the cells scanned and the pairs aligned."""
    done = attempt("sw-cluster", *CPU, "--verbose", "-t", 1, *arguments)
    cells, pairs = re.search(r"(\d+) cells scanned and (\d+) pairs", done.stderr).groups()
    return rows(done.stdout), int(cells), int(pairs)


def write_lopsided_matrix():
    rng = random.Random(0)
    lines = [
        " ".join([a, *(str(5 if a == b else rng.choice([-9, -3, 1])) for b in AMINO)])
        for a in AMINO
    ]
    Path("matrix").write_text("\n".join([" ".join(AMINO), *lines, ""]))


@pytest.mark.parametrize(
    ("seed", "options", "rules"),
    [
        (1, "--evalue 1e-3", (30,)),
        (2, "--evalue 1e-3", (90,)),
        (3, "--evalue 1e-19", (50, 70, "shorter")),
        (4, "--evalue 1e-3 --comp-based-stats 0 --matrix PAM30", (75, 0, "both", "shorter")),
        (5, "--evalue 1e-12 --ungapped", (60, 50)),
        (6, "--matrix matrix --gap-open 8 --gap-extend 2 --min-score 170", (0, 0)),
        (7, "--evalue 1e-25 --mode blastn", (85,)),
        (8, "--evalue 1e-3 --mode blastn --word-size 16", (80, 90, "shorter", "shorter")),
    ],
)
@pytest.mark.usefixtures("small_blocks")
def test_links_clusters_and_parts_are_those_of_the_reference(seed, options, rules):
    entries = world(seed, dna="blastn" in options)
    write_fasta("in.fa", entries), write_lopsided_matrix()
    links = true_links(entries, [*options.split(), *REFERENCE], *rules)
    greedy, component = true_clusters(entries, links)
    assert len(links) > 20 and len(set(component.values())) > 8
    names = "--min-identity", "--min-cover", "--cover", "--identity-of"
    line = ["in.fa", *options.split(), *itertools.chain(*zip(names, rules, strict=False))]

    assert rows(cluster(*line)) == table(entries, greedy)
    assert rows(cluster(*line, "--method", "components")) == table(entries, component)
    assert rows(cluster(*line, "--pairs", "pairs")) == table(entries, greedy)
    pairs = rows(Path("pairs").read_text())
    assert sorted((int(a[1:]), int(b[1:])) for a, b, *_ in pairs) == sorted(links)
    assert all(identity in links[int(a[1:]), int(b[1:])] for a, b, identity, *_ in pairs)
    parts = [part for _, part in rows(cluster(*line, "--split", "2,1,1", "--seed", seed))]
    assert all(parts[a] == parts[b] for a, b in links) and set(parts) == {"1", "2", "3"}


def test_a_link_in_one_direction_counts():
    """The correction lowers the score of the biased sequence as a query, and not of the other."""
    core = random_protein(random.Random(1), 30)
    plain, biased = core + "Q" * 5 + core[::-1], "Q" * 20 + core[20:] + "Q" * 25
    for entries in [("a", plain), ("b", biased)], [("a", plain), ("b", biased + "Q" * 20)]:
        write_fasta("in.fa", entries)
        found = rows(search("in.fa", "in.fa", "--no-self-hits", "--outfmt", "6 score"))
        scores = sorted(int(score) for (score,) in found)
        assert scores[0] < scores[1]
        line = ["in.fa", "--min-identity", 0, "--min-cover", 0, "--evalue", "inf", "--min-score"]
        assert len({head for head, _ in rows(cluster(*line, scores[1]))}) == 1
        assert len({head for head, _ in rows(cluster(*line, scores[1] + 1))}) == 2


@pytest.mark.usefixtures("small_blocks")
def test_gathering_large_components_first_changes_nothing():
    rng = random.Random(9)
    sequences = [letters for _, letters in world(9, 100)]
    for size in 120, 40:
        parent = random_protein(rng, 30)
        sequences += [drifted(rng, parent, 0.12) for _ in range(size)]
    entries = named(rng, sequences)
    write_fasta("in.fa", entries)
    filters = "--evalue 1e-3 --min-identity 80 --min-query-cover 80 --min-subject-cover 80"
    links = true_links(entries, filters.split(), 80)
    greedy, component = true_clusters(entries, links)
    assert greedy != component and max(Counter(component.values()).values()) > 70
    for method, expected in ("greedy", greedy), ("components", component):
        found = cluster("in.fa", "--min-identity", 80, "--method", method)
        assert rows(found) == table(entries, expected)


@pytest.mark.parametrize("options", ["", "--split 1,1"])
def test_near_copies_take_linear_work(options):
    rng = random.Random(10)
    parent, count = random_protein(rng, 200), 1200
    entries = named(rng, [drifted(rng, parent, 0.02) for _ in range(count)] + [parent] * count)
    found, cells, pairs = work(write_fasta("in.fa", entries), *options.split())
    assert len({row["split" in options] for row in found}) == 1
    assert pairs < 2 * count and cells < (200 * count) ** 2 / 10


@pytest.mark.usefixtures("small_blocks")
def test_shards_give_the_unsplit_result():
    write_fasta("in.fa", world(11, 150))
    extras = ["--pairs", "pairs", "--representatives", "heads"]
    for options in [], ["--split", "3,1"], extras:
        whole = (
            cluster("in.fa", *options),
            [Path(path).read_text() for path in extras[1::2] if path in options],
        )
        for shard in 1, 2, 3:
            cluster("in.fa", *options, "--shard", f"{shard}/3", "-o", f"{shard}.gz", "-t", shard)
        merged = cluster("in.fa", *options, "--merge", "2.gz", "3.gz", "1.gz")
        assert (
            merged,
            [Path(path).read_text() for path in extras[1::2] if path in options],
        ) == whole


def test_a_merge_refuses_wrong_parts():
    write_fasta("in.fa", world(12, 20)), write_fasta("other.fa", world(13, 20))
    for shard in 1, 2:
        cluster("in.fa", "--shard", f"{shard}/2", "-o", shard)
    whole = Path("2").read_bytes()
    Path("short").write_bytes(whole[:-20])
    Path("flipped").write_bytes(whole[:80] + bytes([whole[80] ^ 1]) + whole[81:])
    for line, fault in [
        ("in.fa --merge 1", "part 1 of 2"),
        ("in.fa --merge 1 1", "each part once"),
        ("in.fa --merge 1 short", "short: the part file is cut short"),
        ("in.fa --merge 1 flipped", "flipped: the part file is damaged"),
        ("in.fa --merge 1 other.fa", "not a part file"),
        ("other.fa --merge 1 2", "other sequences"),
        ("in.fa --min-cover 70 --merge 1 2", "other scoring or cut-offs"),
        ("in.fa --matrix PAM70 --merge 1 2", "other scoring or cut-offs"),
        ("in.fa --pairs pairs --merge 1 2", "without --pairs"),
    ]:
        done = attempt("sw-cluster", "-o", "out", *line.split())
        assert done.returncode == 1 and fault in done.stderr and not Path("out").exists()


def families_of(*sizes):
    rng = random.Random(14)
    return named(rng, [one for size in sizes for one in [random_protein(rng, 30)] * size])


@pytest.mark.parametrize(
    ("sizes", "shares", "expected", "warns"),
    [
        ([9, 5, 3, 3, *[1] * 80], "80,10,10", [80, 10, 10], False),
        ([4, 3, 3], ".6,.4", [6, 4], False),
        ([90, *[1] * 10], "80,10,10", [90, 5, 5], True),
        ([40, 40, 20, 20, 13, 8], "70,30", [100, 41], False),
        ([40, 40, 5, 3, 2, 1, 1, 1, 1], "60,20,20", [80, 7, 7], True),
        ([40, 20, 20, 3], "80,11,9", [60, 20, 3], True),
        ([5], "1,2", [0, 5], True),
    ],
)
def test_a_split_is_as_near_as_its_components_allow(sizes, shares, expected, warns):
    done = attempt("sw-cluster", write_fasta("in.fa", families_of(*sizes)), "--split", shares)
    found = Counter(part for _, part in rows(done.stdout))
    assert [found[str(part + 1)] for part in range(len(expected))] == expected
    assert done.returncode == 0 and (f"the largest has {sizes[0]} of" in done.stderr) == warns


def test_the_seed_varies_a_split():
    write_fasta("in.fa", families_of(*[2, 1] * 20))
    splits = [cluster("in.fa", "--split", "1,1", "--seed", seed) for seed in (0, 1, 0)]
    assert splits[0] != splits[1] and splits[0] == splits[2]


def test_inputs_and_outputs_in_every_form():
    entries = [(f"{name} with a title", letters) for name, letters in world(15, 30)]
    text = Path(write_fasta("in.fa", entries)).read_text()
    expected = cluster("in.fa", "--representatives", "heads.gz")
    heads = {head for head, _ in rows(expected)}
    assert parse_fasta(gzip.decompress(Path("heads.gz").read_bytes()).decode()) == [
        entry for entry in entries if entry[0].split()[0] in heads
    ]
    make_db("first.swdb", "--batch-size", "256", write_fasta("first.fa", entries[:20]))
    assert cluster("first.swdb", write_fasta("rest.fa", entries[20:])) == expected
    assert cluster("-", stdin=text) == expected
    write_lopsided_matrix()
    line = ["in.fa", "--gap-open", 8, "--gap-extend", 2, "--matrix"]
    assert cluster(*line, "-", stdin=Path("matrix").read_text()) == cluster(*line, "matrix")


def test_dna_needs_no_mode_once_it_is_known():
    write_fasta("in.fa", world(16, 20, dna=True))
    assert "cluster them with --alphabet nucleotide" in attempt("sw-cluster", "in.fa").stderr
    expected = cluster("in.fa", "--mode", "blastn")
    assert cluster("in.fa", "--alphabet", "nucleotide") == expected
    make_db("in.swdb", "--alphabet", "nucleotide", "in.fa")
    assert cluster("in.swdb") == expected != cluster("in.swdb", "--strand", "plus")


def test_ids_are_spelled_as_in_a_search():
    write_fasta("in.fa", [("a\x1b[31m", random_protein(random.Random(1), 40))])
    found = run("sw-search", "-d", "in.fa", "-q", "in.fa", "--outfmt", "6 qseqid sseqid")
    assert cluster("in.fa") == found == "a\\x1b[31m\ta\\x1b[31m\n"


def test_advice_is_what_the_user_can_follow():
    write_fasta("in.fa", families_of(1, 1))
    assert "too few sequences" in attempt("sw-cluster", "in.fa", "--split", "80,10,10").stderr
    write_fasta("in.fa", [("a", "MK?L")])
    assert "build a database that leaves such records out" in attempt("sw-cluster", "in.fa").stderr


def test_it_ends_with_an_overview():
    write_fasta("in.fa", families_of(1, 1, 3, 4, 1200))
    lines = attempt("sw-cluster", "in.fa").stderr.splitlines()
    assert lines[0].startswith(
        "1,209 sequences in 5 clusters, with 2 singletons; the largest has 1,200"
    )
    assert [line.replace("#", "").split() for line in lines[2:]] == [
        ["1", "2"],
        ["3", "-", "4", "2"],
        ["1025", "-", "2048", "1"],
    ]
    assert attempt("sw-cluster", "in.fa", "--quiet").stderr == ""


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("", 2, "no input"),
        ("in.fa in.fa", 1, "in.fa: sequences 1 and 3 have the repeated id 'a'"),
        ("missing.fa", 1, "missing.fa"),
        ("in.fa --pairs in.fa", 2, "in.fa"),
        ("in.fa --representatives out", 2, "out"),
        ("in.fa --min-identity 0.9", 2, "90"),
        ("in.fa --min-cover 101", 2, "--min-cover"),
        ("in.fa --method best", 2, "greedy|components"),
        ("in.fa --split 100", 2, "two or more shares"),
        ("in.fa --split 80,0,20", 2, "two or more shares"),
        ("in.fa --split 80,20,", 2, "two or more shares"),
        ("in.fa --mode blastx", 2, "blastp or blastn"),
        ("in.fa --max-hits 5", 2, "--max-hits"),
        ("in.fa --device gpu:999", 3, "gpu"),
        ("in.fa --device gpu:999 --shard 1/2", 3, "gpu"),
    ],
)
def test_mistakes_are_refused_and_lose_nothing(line, status, message):
    before = Path(write_fasta("in.fa", [("a", "MKWLE"), ("b", "MKWLD")])).read_text()
    Path("out").write_text("old")
    done = attempt("sw-cluster", "-o", "out", *line.split())
    assert done.returncode == status and message in done.stderr
    assert Path("in.fa").read_text() == before and Path("out").read_text() == "old"
