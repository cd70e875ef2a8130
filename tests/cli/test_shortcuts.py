"""The shortcuts skip cells, and --scan exact prints the same bytes without them."""

import json
import random
from pathlib import Path

import pytest
from bases import encode, random_bases, reverse_complement
from searching import mutated, search
from support import AMINO, random_protein, rows, run, write_fasta


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Two databases that are large enough for every shortcut, and queries with copies in both."""
    folder = tmp_path_factory.mktemp("shortcuts")
    rng = random.Random(12)
    queries = [(f"q{i}", random_protein(rng, rng.randrange(80, 240))) for i in range(24)]
    subjects = [random_protein(rng, rng.randrange(30, 400)) for _ in range(4000)]
    for i, (_, residues) in enumerate(queries[:20]):
        subjects += [residues] * (i % 4) + [residues[9:], residues[:-9], mutated(rng, residues)]
    rng.shuffle(subjects)
    entries = [(f"s{i}", residues) for i, residues in enumerate(subjects)]
    for name, part in ("a", entries[::2]), ("b", entries[1::2]):
        write_fasta(folder / f"{name}.fa", part)
        run("sw-mkdb", "-o", folder / name, "--batch-size", "32K", folder / f"{name}.fa")
    write_fasta(folder / "q.fa", [*queries, ("twin", queries[3][1])])
    write_fasta(folder / "three.fa", queries[:3])
    write_fasta(folder / "genes.fa", [(name, encode(rng, q[:60])) for name, q in queries])
    # After a frameshift, the second frame has more of the gene, and all of an unrelated subject.
    other = next(residues for residues in subjects if len(residues) == 35)
    shifted = [
        (name, encode(rng, q[:55]) + "A" + encode(rng, q[55:80] + other)) for name, q in queries
    ]
    write_fasta(folder / "shifted.fa", shifted[:12])
    (folder / "ids").write_text("".join(f"s{i}\n" for i in range(0, len(entries), 9)))
    return folder


@pytest.fixture
def both(folder):
    return lambda *flags, queries="q.fa": search(
        folder / "a", folder / queries, "-d", folder / "b", "-t", "1", "--stats", "stats", *flags
    )


def share_skipped():
    stats = json.loads(Path("stats").read_text())
    return stats["cells_skipped"] / stats["cells"]


@pytest.mark.parametrize(
    ("options", "least_skipped"),
    [
        ("--max-hits 1", 0.5),
        ("--max-hits 1 --comp-based-stats 1 --evalue 1e-5", 0.5),
        ("--max-hits 2 --keep-ties", 0.5),
        ("--max-hits 1 --match 2 --mismatch -3 --gap-open 0 --gap-extend 2", 0.5),
        ("--max-hits 1 --min-query-cover 99", 0.3),
        ("--max-hits 2 --min-query-cover 80", 0.3),
        ("--max-hits 1 --exclude-ids {}/ids", 0.5),
        ("--max-hits 1 --max-drop 5 --max-hsps 0", 0.3),
        ("--top 10", 0.4),
        ("--top 10 --min-subject-cover 99 --max-hsps 0", 0.3),
        ("--min-score 600", 0.5),
        ("--all-scores", 0.02),
    ],
)
def test_exact_prints_the_same(folder, both, options, least_skipped):
    flags = options.format(folder).split()
    found = both(*flags)
    assert share_skipped() > least_skipped
    assert found
    assert both(*flags, "--scan", "exact") == found
    assert share_skipped() == 0


@pytest.fixture
def among_others(both):
    """Searches 24 queries, with the subjects that `relatives` makes of each added to the rest."""

    def subjects_found(relatives, *flags):
        rng = random.Random(7)
        queries = [(f"q{i}", random_protein(rng, 200)) for i in range(24)]
        write_fasta("own.fa", [entry for _, q in queries for entry in relatives(rng, q).items()])
        flags += "-d", "own.fa", "--evalue", "1e-6", "--outfmt", "6 sseqid"
        return both(*flags, queries=write_fasta(Path("queries.fa").resolve(), queries)).split()

    return subjects_found


def test_an_early_floor_comes_from_exact_scores(among_others):
    """The k-mer search chains two halves that no alignment can join."""

    def relatives(rng, query):
        return {"apart": query[:100] + "X" * 700 + query[100:], "best": query[:150]}

    assert among_others(relatives, "--max-hits", 1) == ["best"] * 24
    assert share_skipped() > 0.3


def test_hits_that_may_yet_be_culled_set_no_floor(among_others):
    """The k-mer search misses the subject that culls the next two."""

    def relatives(rng, query):
        hidden = "".join("X" if at % 4 == 0 else letter for at, letter in enumerate(query[:160]))
        return {"hidden": hidden, "left": query[:80], "right": query[80:160], "end": query[165:]}

    assert among_others(relatives, "--max-hits", 2, "--culling-limit", 1) == ["hidden", "end"] * 24


def test_a_short_subject_passes_with_a_score_that_a_typical_one_would_not(both):
    peptide = write_fasta(Path("peptide.fa").resolve(), [("peptide", "MKWCHYFDERNP")])
    flags = "-d", peptide, "--comp-based-stats", 0, "--outfmt", "6 sseqid evalue"
    best = rows(both(*flags, queries=peptide))[0]
    assert best[0] == "peptide"
    assert rows(both(*flags, "--evalue", 1.1 * float(best[1]), queries=peptide)) == [best]


def test_many_queries_find_the_weak_hits_of_a_few_subjects():
    """The queries fill the lanes, and each subject's length gives it another floor."""
    rng = random.Random(8)
    db = write_fasta("db.fa", [(n, random_protein(rng, n)) for n in (8, 12, 20, 40, 90, 400)])
    queries = write_fasta("q.fa", [(i, random_protein(rng, 40)) for i in range(256)])
    found = search(db, queries, "--evalue", 1, "-t", 1)
    assert len(rows(found)) > 50
    assert found == search(db, queries, "--evalue", 1, "--scan", "exact", "--cpu-isa", "scalar")


def test_subjects_that_differ_in_one_residue_are_no_copies():
    query = random_protein(random.Random(9), 600)
    pieces = [query[at : at + 30] for at in range(0, 600, 30)]
    variants = [p[:at] + new + p[at + 1 :] for p in pieces for at in (0, 15, 29) for new in AMINO]
    inputs = write_fasta("db.fa", enumerate(variants)), write_fasta("q.fa", [("q", query)])
    found = search(*inputs, "--all-scores", "--stats", "stats")
    assert share_skipped() > 0
    assert rows(found) == rows(search(*inputs, "--all-scores", "--scan", "exact"))


@pytest.mark.parametrize("options", ["", "--max-hsps 1", "--max-hsps 1 --max-drop 0", "--top 5"])
def test_frames_share_a_floor(both, options):
    flags = "--mode", "blastx", "--max-hits", "1", *options.split()
    found = both(*flags, queries="genes.fa")
    assert share_skipped() > 0.4
    assert both(*flags, "--scan", "exact", queries="genes.fa") == found


@pytest.mark.parametrize("options", ["--max-hits 1", "--max-hits 2 --max-hsps 1", "--top 30"])
def test_the_strands_of_blastn_share_a_floor(options):
    """The best whole alignment is split, so that another subject wins, which has both strands."""
    rng = random.Random(7)
    genes = [random_bases(rng, 300) for _ in range(8)]
    subjects = [random_bases(rng, rng.randrange(200, 700)) for _ in range(800)]
    for gene in genes:
        subjects.append(gene[:150] + "N" * 80 + gene[150:])
        subjects.append(reverse_complement(gene[-40:]) + random_bases(rng, 3000) + gene[:200])
    files = write_fasta("s.fa", enumerate(subjects)), write_fasta("q.fa", enumerate(genes))
    flags = "--mode=blastn", "--evalue=1e-5", "-t", 1, "--stats", "stats", *options.split()
    found = search(*files, *flags)
    assert share_skipped() > 0.1
    assert rows(found)[0][:2] == ["0", "801"]
    assert search(*files, *flags, "--scan", "exact") == found


def test_frames_with_statistics_of_their_own_share_no_cutoff(both):
    """The repeat lowers one frame's lambda, so that it needs a higher score for the same bits."""
    rng = random.Random(11)
    reads = [(i, random_bases(rng, 150) + "TGG" * 4) for i in range(8)]
    queries = write_fasta(Path("reads.fa").resolve(), reads)
    flags = "--mode=blastx", "--ungapped", "--min-bits=23", "--max-hits=25", "--max-hsps=1"
    found = both(*flags, "--evalue=inf", queries=queries)
    assert found
    assert both(*flags, "--evalue=inf", "--scan", "exact", queries=queries) == found


def test_a_floor_is_the_lowest_score_of_the_hits_that_prove_it(both):
    """The first frame's last candidate has the best alignment, in the second frame."""
    rng = random.Random(10)
    genes, subjects = [], []
    for _ in range(12):
        one, two = random_protein(rng, 50), random_protein(rng, 70)
        genes.append(encode(rng, one) + "A" + encode(rng, two))
        failing = one[:20] + "XXXXX" + one[25:]
        subjects += [("second", one), ("failing", failing), ("best", one[:28] + "X" * 50 + two)]
    flags = "--mode=blastx", "--max-hits=2", "--max-hsps=1", "--min-identity=95", "--evalue=1e-6"
    flags += "-d", write_fasta("own.fa", subjects), "--outfmt=6 sseqid"
    found = both(*flags, queries=write_fasta(Path("genes.fa").resolve(), enumerate(genes)))
    assert found.split() == ["best", "second"] * 12
    assert share_skipped() > 0.1


def test_a_floor_hides_no_frame_from_a_merge(both):
    flags = "--mode", "blastx", "--max-hits", "1", "--evalue", "1000"
    for shard in 1, 2:
        both(*flags, "--shard", f"{shard}/2", "-o", f"part{shard}", queries="shifted.fa")
        assert share_skipped() > 0.1
    merged = both(*flags, "--merge", "part1", "part2", queries="shifted.fa")
    assert merged == both(*flags, "--scan", "exact", queries="shifted.fa")


@pytest.mark.parametrize("options", ["--max-hits 1", "--max-hits 1 --max-drop 0", "--top 80"])
def test_a_second_alignment_may_come_from_a_weaker_frame(both, options):
    flags = "--mode", "blastx", "--max-hsps", "2", *options.split()
    flags += "--outfmt", "6 qseqid sseqid qframe"
    found = both(*flags, queries="shifted.fa")
    for name in "q0", "q4", "q8":
        hits = [(subject, frame) for query, subject, frame in rows(found) if query == name]
        best = hits[0][0]
        assert hits[:2] == [(best, "1"), (best, "2")]
    assert both(*flags, "--scan", "exact", queries="shifted.fa") == found


@pytest.mark.parametrize("options", ["--max-hits 1", "--max-hits 3 --keep-ties", "--top 0"])
def test_the_hits_that_set_a_round_s_floor_are_found_again(both, options):
    """The last of them scores exactly the floor."""
    flags = "--iterations", "2", *options.split()
    found = both(*flags, queries="three.fa")
    assert share_skipped() > 0.25
    assert {row[0] for row in rows(found)} == {"q0", "q1", "q2"}
    assert both(*flags, "--scan", "exact", queries="three.fa") == found


def test_shards_take_them_too(both):
    flags = "--max-hits", "1", "--keep-ties"
    for shard in 1, 2:
        both(*flags, "--shard", f"{shard}/2", "-o", f"part{shard}")
        assert share_skipped() > 0.2
    assert both(*flags, "--merge", "part1", "part2") == both(*flags, "--scan", "exact")


@pytest.mark.parametrize(
    ("options", "least_skipped"),
    [
        ("--evalue 1e-6 --exclude-ids ids", 0.8),
        ("--evalue 1e-6 --max-hits 30 --matrix PAM70 --comp-based-stats 0", 0.8),
        ("--evalue 1e-6 --iterations 2", 0.3),
    ],
)
def test_strains_share_a_scan(options, least_skipped):
    rng = random.Random(3)

    def alleles(residues, count):
        yield residues
        for at in rng.sample(range(len(residues)), count - 1):
            yield residues[:at] + rng.choice(AMINO) + residues[at + 1 :]

    genes = [random_protein(rng, 150 + i % 40) for i in range(600)]
    subjects = [allele for gene in genes for allele in alleles(gene, 4)]
    queries = [allele for gene in genes[:20] for allele in alleles(mutated(rng, gene[:90]), 3)]
    write_fasta("db.fa", [(f"s{i}", residues) for i, residues in enumerate(subjects)])
    write_fasta("q.fa", [(f"q{i}", residues) for i, residues in enumerate(queries)])
    Path("ids").write_text("".join(f"s{i}\n" for i in range(0, len(subjects), 12)))
    flags = ["db.fa", "q.fa", "-t", "1", "--stats", "stats", *options.split()]
    found = search(*flags)
    assert share_skipped() > least_skipped
    assert found
    assert search(*flags, "--scan", "exact") == found
