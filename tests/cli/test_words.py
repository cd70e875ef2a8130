"""The scan by words gives what the scan of all cells does."""

import json
import random
import select

import pytest
from bases import random_bases, reverse_complement
from searching import search, started
from support import make_db, write_fasta

SYSTEMS = [
    (),
    ("--match=1", "--mismatch=-2", "--gap-open=0", "--gap-extend=0"),
    ("--match=1", "--mismatch=-3"),
    ("--match=1", "--mismatch=-1", "--gap-open=2", "--gap-extend=1"),
    ("--match=4", "--mismatch=-5", "--gap-open=12", "--gap-extend=8"),
    ("--ungapped",),
    ("--ungapped", "--match=1", "--mismatch=-2"),
]


def relative(rng, bases):
    """A piece with changes at random, or so evenly spread that it may have no word."""
    if rng.random() < 0.5:
        start = rng.randrange(len(bases))
        bases = bases[start : start + rng.choice([12, 20, 35, 80, 400])]
    if rng.random() < 0.3:
        step = rng.choice([6, 11, 12, 28])
        other = dict(zip("ACGT", "CATG", strict=True))
        return "".join(b if i % step else other[b] for i, b in enumerate(bases, 1))
    rate = rng.choice([0, 0, 0.003, 0.02, 0.1, 0.2])
    changes = [*"ACGTACGTNR", "", "", "GA", random_bases(rng, 25)]
    return "".join(rng.choice(changes) if rng.random() < rate else b for b in bases)


def make_records(rng):
    """Queries and subjects of a few genes' relatives: some short, and some far longer."""
    genes = [random_bases(rng, rng.choice([40, 150, 500])) for _ in range(3)]
    genes.append(random_bases(rng, rng.randint(2, 30)) * 8)
    genes.append(genes[0] + random_bases(rng, 20) + genes[1])

    def record(pieces, spacers):
        text = ""
        for _ in range(pieces):
            piece = random_bases(rng, rng.choice(spacers)) + relative(rng, rng.choice(genes))
            piece = reverse_complement(piece) if rng.random() < 0.2 else piece
            text += piece.lower() if rng.random() < 0.1 else piece
        return text

    def side():
        short = [record(rng.choice([1, 1, 1, 3]), [0, 0, 0, 40]) for _ in range(rng.randint(1, 8))]
        long = [record(rng.randint(4, 12), [0, 10, 70, 300, 2500]) for _ in range(rng.randrange(3))]
        return short + long

    return side(), side()


def random_flags(rng):
    choices = {
        "word-size": [8, 11, 11, 12, 16, 20, 28, 32, 70],
        "evalue": [1e-20, 1e-5, 0.1, 10],
        "max-drop": [100, 100, 20, 5, 0, 400],
        "mask": ["none", "dust"],
        "max-hsps": [0, 0, 1, 3],
        "max-hits": [0, 0, 2],
    }
    flags = [f"--{name}={rng.choice(values)}" for name, values in choices.items()]
    extras = "--mask-lower-case", "--culling-limit=1", "--min-identity=90", "--top=30"
    flags += [flag for flag in extras if rng.random() < 0.2]
    return *flags, *rng.choice(SYSTEMS), "--mode=blastn", "--outfmt=6 std score btop"


@pytest.mark.parametrize("seed", (0, 1, 3))
def test_words_lose_nothing(seed):
    rng = random.Random(seed)
    queries, subjects = make_records(rng)
    fasta = write_fasta("s.fa", enumerate(subjects))
    db = make_db("db", "--alphabet=nucleotide", "--batch-size=1024", fasta)
    files = db, write_fasta("q.fa", enumerate(queries))
    found = 0
    for turn in range(6):
        flags = random_flags(rng)
        wanted = search(*files, *flags, "--scan=exact")
        found += wanted.count("\n")
        if turn == 0:
            for shard in 1, 2:
                search(*files, *flags, "--shard", f"{shard}/2", "-o", shard)
            flags += "--merge", 1, 2
        flags += ("--cpu-isa=scalar",) if turn == 1 else ("-t", 1 + turn % 2 * 2)
        assert search(*files, *flags) == wanted, flags
    assert found > 0


@pytest.mark.parametrize("size", [11, 28])
def test_words_take_the_place_of_the_scan(size):
    rng = random.Random(size)
    gene = random_bases(rng, 300)
    db = write_fasta("s.fa", [("s", random_bases(rng, 5000) + gene)])
    flags = "--mode=blastn", "--evalue=1e-9", "--outfmt=6 sstart", "--stats=stats"
    assert search(db, write_fasta("q.fa", [("q", gene)]), *flags, "--word-size", size) == "5001\n"
    with open("stats") as text:
        stats = json.load(text)
    assert stats["cells_skipped"] == stats["cells"] > 0


@pytest.mark.parametrize("size", [11, 28])
def test_a_lone_word_that_ends_its_subject_just_reaches_the_floor(size):
    """Keys are looked up in steps, so the word is tried at each offset."""
    word = random_bases(random.Random(size), size)
    db = write_fasta("s.fa", [(at, "N" * at + word) for at in range(size)])
    flags = "--mode=blastn", "--evalue=inf", "--min-score", 2 * size, "--outfmt=6 sseqid"
    found = search(db, write_fasta("q.fa", [("q", word)]), *flags, "--word-size", size)
    assert found.split() == [str(at) for at in range(size)]


def test_aligning_two_genomes_is_announced_as_long():
    genome = random_bases(random.Random(1), 1_500_000)
    db = write_fasta("s.fa", [("s", genome)])
    query = write_fasta("q.fa", [("q", genome[700_000:] + genome[:700_000])])
    flags = "--mode=blastn", "--word-size=28", "--mask=none", "--strand=plus", "-t", 1
    with started("-d", db, "-q", query, *flags) as process:
        assert select.select([process.stderr], [], [], 60)[0]
        assert b"this search will take about" in process.stderr.readline()


def test_a_word_counts_beyond_falls_on_either_side():
    """The flanks have no word, so they are reported only where the falls do not split them off."""
    rng = random.Random(2)
    left, word, right = (random_bases(rng, length) for length in (150, 11, 150))

    def blurred(flank):
        return "".join("N" if i % 10 == 5 else base for i, base in enumerate(flank))

    falls = [pair for size in range(1, 45, 6) for pair in [(size, size), (size, 2), (2, size)]]
    queries = [
        (f"{a}-{b}", blurred(left) + "A" * a + word + "A" * b + blurred(right)) for a, b in falls
    ]
    subjects = [(f"{a}-{b}", left + "C" * a + word + "C" * b + right) for a, b in falls]
    files = write_fasta("s.fa", subjects), write_fasta("q.fa", queries)
    flags = "--mode=blastn", "--word-size=11", "--mask=none", "--min-score=300", "--evalue=inf"
    wanted = search(*files, *flags, "--scan=exact")
    assert "19-19\t19-19" in wanted
    assert "43-43\t43-43" not in wanted
    assert search(*files, *flags) == wanted
