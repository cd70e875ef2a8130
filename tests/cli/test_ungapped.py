"""--ungapped and tblastx: against a walk along every diagonal, and against BLAST's figures."""

import random
import re
from xml.etree import ElementTree

import pytest
from bases import FRAMES, encode, in_bases, planted, random_bases, reverse_complement, translate
from searching import mutated, scores, search, try_search
from support import make_db, random_protein, rows, write_fasta

PLACES = "6 qseqid sseqid score qstart qend sstart send"
EVERY = ("--max-hsps", 0, "--max-drop", 0, "--evalue", "inf", "--min-score", 38)
REFERENCE = ("--cpu-isa", "scalar", "--scan", "exact", "--alphabet", "protein", "--keep-final-stop")


def table(db, queries, *arguments):
    return [
        tuple(int(field) if field.lstrip("-").isdigit() else field for field in row)
        for row in rows(search(db, queries, *arguments))
    ]


def best_on_a_diagonal(query, subject, match, mismatch):
    best = 0
    for shift in range(-len(query), len(subject)):
        here = 0
        for a, b in zip(query[max(-shift, 0) :], subject[max(shift, 0) :], strict=False):
            here = max(here + (match if a == b else mismatch), 0)
            best = max(best, here)
    return best


@pytest.mark.parametrize("match", [2, 200, 10_000])
def test_each_score_is_the_best_on_a_diagonal(match):
    rng = random.Random(1)
    query = random_protein(rng, 70)
    subjects = [(f"s{i}", mutated(rng, query)) for i in range(40)]
    files = write_fasta("db.fa", subjects), write_fasta("q.fa", [("q", query)])
    options = ("--ungapped", "--match", match, "--mismatch", -match // 2, "--all-scores")
    wanted = [("q", name, best_on_a_diagonal(query, s, match, -match // 2)) for name, s in subjects]
    assert scores(*files, *options) == wanted
    assert scores(*files, *options, "--cpu-isa", "scalar") == wanted


def test_no_score_pays_for_a_gap():
    """Each half scores more than the highest gap costs that can be given."""
    protein = random_protein(random.Random(2), 1100)
    db = write_fasta("db.fa", [("s", protein[:600] + "X" + protein[600:])])
    queries = write_fasta("q.fa", [("q", protein)])
    options = ("--match=10000", "--mismatch=-10000", "--max-hsps=2", "--outfmt=6 score cigar")
    assert table(db, queries, "--ungapped", *options) == [(6_000_000, "600M"), (5_000_000, "500M")]


@pytest.mark.parametrize("words", [(), ("--word-size", 32)])
def test_copies_across_the_cuts_of_a_chromosome_come_in_their_halves(words):
    rng = random.Random(3)
    query = random_bases(rng, 120)
    copy = "N" * 20 + query[:70] + "N" * 30 + query[70:] + "N" * 20
    starts = [1024 * cut - 13 * cut for cut in range(1, 14)]
    db = write_fasta("db.fa", [("s", planted(rng, 15_000, dict.fromkeys(starts, copy)))])
    queries = write_fasta("q.fa", [("q", query)])
    wanted = [("q", "s", 140, 1, 70, at + 21, at + 90) for at in starts]
    wanted += [("q", "s", 100, 71, 120, at + 121, at + 170) for at in starts]
    options = ("--mode=blastn", "--ungapped", *words, "--min-score=50", "--outfmt", PLACES)
    assert table(db, queries, *options) == wanted


# ---- tblastx ----


@pytest.fixture(scope="module")
def genes():
    """Reads, and subjects up to a contig, that hold relatives in all frames."""
    rng = random.Random(4)
    proteins = [random_protein(rng, 50) for _ in range(2)]
    coding = [encode(rng, mutated(rng, proteins[i % 2])) for i in range(24)]
    either = [reverse_complement(gene) if i % 4 > 1 else gene for i, gene in enumerate(coding)]
    reads = [(f"r{i}", random_bases(rng, i) + either[i]) for i in range(8)] + [("tiny", "ACGT")]
    subjects = [(f"s{i}", random_bases(rng, i) + either[i]) for i in range(8, 14)]
    contig = planted(rng, 10_000, {1000 * i + 20: either[14 + i] for i in range(10)})
    return [*subjects, ("codonless", "AC"), ("contig", contig)], reads


@pytest.fixture
def files(genes):
    return write_fasta("db.fa", genes[0]), write_fasta("reads.fa", genes[1])


def frames_of(path, entries):
    frames = [(f"{name}/{f}", translate(bases, f)) for name, bases in entries for f in FRAMES]
    return write_fasta(path, [entry for entry in frames if entry[1]])


def test_tblastx_has_the_alignments_of_the_frames(genes, files):
    lengths = {name: len(bases) for name, bases in genes[0] + genes[1]}
    frames = frames_of("db.faa", genes[0]), frames_of("reads.faa", genes[1])
    wanted = []
    for row in table(*frames, "--ungapped", *REFERENCE, *EVERY, "--outfmt", PLACES):
        (query, one), (subject, other) = row[0].split("/"), row[1].split("/")
        ends = in_bases(int(one), lengths[query], *row[3:5])
        ends += in_bases(int(other), lengths[subject], *row[5:7])
        wanted.append((query, subject, row[2], *ends, int(one), int(other)))
    options = ("--mode=tblastx", *EVERY, "--outfmt", PLACES + " qframe sframe")
    found = table(*files, *options)
    assert sorted(found) == sorted(wanted)
    assert len({row[-2:] for row in found}) == 36
    minus = table(*files, *options, "--strand=minus")
    assert sorted(minus) == sorted(row for row in found if row[-2] < 0)


@pytest.mark.parametrize("limits", ["", "--max-hsps 1 --max-hits 2 --max-drop 0", "--top 20"])
def test_tblastx_is_the_same_however_it_is_run(files, limits):
    db = make_db("db.swdb", "--alphabet", "nucleotide", "--batch-size", 256, files[0])
    options = (files[1], "--mode=tblastx", *limits.split(), "--outfmt", "6 std frames btop")
    whole = search(db, *options, "--scan", "exact", "-t", 1)
    assert whole
    assert search(files[0], *options, "-t", 3) == whole
    for i in 1, 2:
        search(db, *options, "--shard", f"{i}/2", "-o", f"{i}.part")
    assert search(db, *options, "--merge", "1.part", "2.part") == whole
    other = try_search(db, *options, "--db-gencode=4", "--merge", "1.part", "2.part")
    assert "other options" in other.stderr


def test_each_side_has_its_genetic_code():
    dna = write_fasta("dna.fa", [("d", "ATGTGATGCCATTGGTGCTGGCAT")])
    options = ("--mode=tblastx", "--strand=plus", "--max-hsps=1", "--outfmt=6 qseq sseq")
    assert table(dna, dna, *options, "--query-gencode=4") == [("MWCHWCWH", "M*CHWCWH")]
    assert table(dna, dna, *options, "--db-gencode=4") == [("M*CHWCWH", "MWCHWCWH")]


def test_every_format_shows_both_frames():
    rng = random.Random(5)
    protein = random_protein(rng, 30)
    db = write_fasta("db.fa", [("s", "A" + reverse_complement("CC" + encode(rng, protein)))])
    bases = "G" + encode(rng, protein)
    options = (write_fasta("q.fa", [("q", bases)]), "--mode=tblastx", "--max-hsps=1", "--outfmt")
    columns = "6 qstart qend sstart send frames sstrand length qcovhsp"
    assert table(db, *options, columns) == [(2, 91, 91, 2, "2/-3", "N/A", 30, 99)]

    text = search(db, *options, 0)
    assert text.startswith("TBLASTX")
    assert "Positives = 30/30 (100%), Gaps = 0/30 (0%)\n Frame = +2/-3\n" in text
    assert re.search(rf"Query +2 +{protein} +91\n +{protein}\nSbjct +91 +{protein} +2\n", text)
    assert "Gap Penalties" not in text

    hsp = ElementTree.fromstring(search(db, *options, 5)).find(".//Hsp")
    names = "query-from", "query-to", "hit-from", "hit-to", "query-frame", "hit-frame"
    assert [int(hsp.findtext(f"Hsp_{name}")) for name in names] == [2, 91, 2, 91, 2, -3]


# ---- Statistics ----

# Rich in A and T, so that the protein and its frames have statistics of their own.
GENE = (
    "ATGAAAATTTTAAATAAAAAATATTTTATTGAACTAGATTGGAAATTAAAACCAAATCATATTTTTTGT"
    "AAAGGTAATTTATCAAAAACTATTTATAAACAATTTAATGTTATTAAAGAT"
)
PROTEIN = translate(GENE, 1)

# From BLAST+ 2.12 with -ungapped -dbsize 1000000, and no masks or composition-based statistics.
FROM_BLAST = [
    ("blastp", 142, 69.417, 1.14187e-14),
    ("blastp --matrix BLOSUM45", 166, 61.4517, 3.17099e-12),
    ("blastp --matrix BLOSUM50", 179, 64.705, 2.99277e-13),
    ("blastp --matrix BLOSUM80", 147, 79.9743, 1.68411e-17),
    ("blastp --matrix BLOSUM90", 163, 82.0604, 4.36283e-18),
    ("blastp --matrix PAM30", 198, 98.5962, 6.67953e-23),
    ("blastp --matrix PAM70", 171, 86.3043, 2.7214e-19),
    ("blastp --matrix PAM250", 149, 51.0392, 4.75384e-09),
    ("blastx", 142, 67.9658, 6.24483e-14),
    ("blastx --sum-stats 0", 142, 67.9658, 3.12241e-14),
    ("tblastn", 142, 69.417, 1.01494e-14),
    ("tblastn --sum-stats 0 --matrix PAM70", 171, 86.3043, 9.41998e-20),
    ("tblastx", 142, 67.9658, 2.54404e-14),
    ("tblastx --sum-stats 0", 142, 67.9658, 1.27202e-14),
    ("tblastx --matrix BLOSUM80", 147, 75.2334, 3.1521e-16),
    ("blastn", 150, 138.435, 2.18643e-34),
    ("blastn --match 1 --mismatch -1", 75, 120.457, 4.9867e-29),
    ("blastn --match 1 --mismatch -2", 75, 144.889, 2.5425e-36),
    ("blastn --match 1 --mismatch -3", 75, 149.169, 1.33322e-37),
    ("blastn --match 4 --mismatch -5", 300, 132.005, 1.79348e-32),
    ("blastn --match 5 --mismatch -4", 375, 106.127, 8.46232e-25),
    ("blastn --match 3 --mismatch -7", 225, 147.633, 4.33762e-37),
]


@pytest.mark.parametrize(("options", "score", "bits", "evalue"), FROM_BLAST)
def test_statistics_are_blasts(options, score, bits, evalue):
    mode, *more = options.split()
    queries = write_fasta("q.fa", [("q", PROTEIN if mode in ("blastp", "tblastn") else GENE)])
    db = write_fasta(
        "db.fa", [("s", PROTEIN[5:30] if mode in ("blastp", "blastx") else GENE[15:90])]
    )
    common = ("--ungapped", "--dbsize=1000000", "--mask=none", "--outfmt=5")
    hsp = ElementTree.fromstring(search(db, queries, "--mode", mode, *more, *common)).find(".//Hsp")
    found = [float(hsp.findtext(f"Hsp_{name}")) for name in ("score", "bit-score", "evalue")]
    assert found == pytest.approx([score, bits, evalue], rel=1e-4, abs=0)


def test_a_cutoff_follows_the_statistics_of_each_frame():
    rng = random.Random(6)
    files = (
        write_fasta("db.fa", [("s", random_bases(rng, 3000))]),
        write_fasta("q.fa", [("q", GENE)]),
    )
    options = ("--mode=tblastx", "--outfmt=6 evalue score qframe qstart sstart")
    loose = table(*files, *options, "--evalue=100")
    assert len({row[0] for row in loose}) > len({row[1] for row in loose})
    for limit in 2.005, 10.5, 30.5:
        wanted = [row for row in loose if float(row[0]) <= limit]
        assert table(*files, *options, "--evalue", limit) == wanted


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ("--ungapped --gap-open 11", "--ungapped allows no gaps"),
        ("--mode tblastx --gap-extend 1", "--mode tblastx allows no gaps"),
        ("--ungapped --iterations 2", "leave --ungapped out"),
        ("--ungapped --out-pssm saved", "leave --ungapped out"),
        ("--mode tblastx --iterations 2", "proteins against proteins"),
        ("--mode tblastx --word-size 11", "--mode blastn"),
        ("--mode tblastx --outfmt a3m", "frames"),
        ("--mode blastn --ungapped --match 3 --mismatch -1 --evalue 1", "random bases must lose"),
    ],
)
def test_a_conflict_is_named(files, options, named):
    done = try_search(*files, *options.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert named in done.stderr
