"""Splitting, masks, words and all that follows them, against a model of the definition.

The model starts from the whole alignments of frames that are made beforehand, which the scalar
search of proteins gives, and does the rest itself.
"""

import math
import random
from collections import namedtuple
from itertools import groupby

import pytest
from bases import FRAMES, encode, in_bases, random_bases, reverse_complement, translate
from searching import PLAIN, after_culling, mutated, scores, search, try_search
from support import AMINO, make_db, random_protein, rows, write_fasta

AS_PROTEINS = (
    "--cpu-isa=scalar",
    "--scan=exact",
    "--alphabet=protein",
    "--keep-final-stop",
    *PLAIN,
)
PLACES = "qseqid sseqid score qstart qend sstart send"
Scoring = namedtuple("Scoring", "flags gap_open gap_extend nats least drops")
FOR_BASES = Scoring(
    ("--match=2", "--mismatch=-3", "--gap-open=5", "--gap-extend=2"),
    5,
    2,
    0.625,
    26,
    [0, 4, 12, 30, 100],
)
FOR_PROTEINS = Scoring((), 11, 1, 0.267, 40, [0, 3, 8, 25])
WITHOUT_GAPS = Scoring(("--ungapped",), 0, 0, 1, 50, [0])  # each frame has statistics of its own
MODES = {  # with how the query and the subject are read
    "blastp": (FOR_PROTEINS, "protein", "protein"),
    "blastx": (FOR_PROTEINS, "codons", "protein"),
    "tblastn": (FOR_PROTEINS, "protein", "codons"),
    "tblastx": (WITHOUT_GAPS, "codons", "codons"),
    "blastn": (FOR_BASES, "strands", "plus"),
}
Frame = namedtuple("Frame", "record length index number letters masked")
Column = namedtuple("Column", "score i j pair")  # i and j count the letters up to it
Row = namedtuple("Row", "query subject score qstart qend sstart send length nident")


def frames_of(records, reading):
    """`reading` is protein, plus, strands or codons."""
    for record, text in enumerate(records):
        bases, lower = text.upper(), [letter.islower() for letter in text]
        for index, number in enumerate(FRAMES[: 1 if reading in ("protein", "plus") else 6]):
            masked = (lower if number > 0 else lower[::-1])[abs(number) - 1 :]
            if reading == "codons":
                masked = [any(masked[i : i + 3]) for i in range(0, len(masked) - 2, 3)]
                yield Frame(record, len(text), index, number, translate(bases, number), masked)
            elif abs(number) == 1:
                letters = bases if number > 0 else reverse_complement(bases)
                yield Frame(record, len(text), index, number, letters, masked)


def make_records(rng, mode):
    """Queries and subjects that are strings of a few domains, with spacers and lower case."""
    dna_queries, dna_subjects = (reading != "protein" for reading in MODES[mode][1:])
    in_bases_only = mode == "blastn"
    fresh = random_bases if in_bases_only else random_protein
    domains = [fresh(rng, rng.randrange(20, 60)) for _ in range(5)]

    def changed(domain):
        if not in_bases_only:
            return mutated(rng, domain)
        return "".join(fresh(rng, rng.randrange(3)) if rng.random() < 0.1 else b for b in domain)

    def record(is_dna, count):
        first, text = rng.randrange(5), ""
        for k in range(count):
            domain = domains[(first + k) % 5]
            part = changed(domain) if rng.random() < 0.6 else domain
            part += fresh(rng, rng.choice([0, 3, 12, 25, 45] + [150] * (count > 5)))
            text += encode(rng, part) if is_dna and not in_bases_only else part
            text += "A" * (is_dna and rng.random() < 0.2)
            text = reverse_complement(text) if is_dna and rng.random() < 0.2 else text
        return text

    def with_lower_case(text):
        step = 36 if mode.endswith("x") else 12
        pieces = (text[at : at + step] for at in range(0, len(text), step))
        return "".join(piece.lower() if rng.random() < 0.5 else piece for piece in pieces)

    queries = [with_lower_case(record(dna_queries, n)) for n in (2, 3, 4)]
    subjects = [record(dna_subjects, rng.randint(1, 4)) for _ in range(9)]
    subjects += [*subjects[:3], record(dna_subjects, 26)]  # the last has several segments
    return queries, subjects


def pair_scores(scoring):
    letters = "ACGT" if scoring is FOR_BASES else AMINO + "*"
    flank = "ACGTTGCA" if scoring is FOR_BASES else "WCHW"
    entries = [("none", 2 * flank), *((letter, flank + letter + flank) for letter in letters)]
    words = write_fasta("words.fa", entries)
    found = scores(words, words, *AS_PROTEINS, *scoring.flags, "--all-scores")
    return {(a, b): score - found[0][2] for a, b, score in found}


def split(columns, drop):
    while columns:
        score = highest = end = 0
        for count, column in enumerate(columns, 1):
            score += column.score
            if score > highest:
                highest, end = score, count
            if score < 0 or highest - score > drop or highest == 0:
                break
        if highest > 0:
            yield columns[:end]
        columns = columns[max(end, 1) :]


def best_stretch(values):
    best = stretch = 0
    for value in values:
        stretch = max(stretch + value, 0)
        best = max(best, stretch)
    return best


def longest_run(flags):
    return max((len(list(run)) for flag, run in groupby(flags) if flag), default=0)


class Model:
    def __init__(self, mode, queries, subjects):
        self.mode = mode
        self.scoring, *self.readings = MODES[mode]
        sides = [
            list(frames_of(*side)) for side in zip((queries, subjects), self.readings, strict=True)
        ]
        for name, frames in zip(("q.frames", "s.frames"), sides, strict=True):
            write_fasta(name, enumerate(frame.letters for frame in frames))
        scoring, self.matrix = self.scoring, pair_scores(self.scoring)
        flags = *AS_PROTEINS, *scoring.flags, "--max-hsps=0", "--max-hits=0", "--evalue=inf"
        flags += "--min-score", scoring.least, "--outfmt=6 qseqid sseqid qstart sstart qseq sseq"
        self.whole = [
            (sides[0][int(q)], sides[1][int(s)], list(self.columns(int(i) - 1, int(j) - 1, *texts)))
            for q, s, i, j, *texts in rows(search("s.frames", "q.frames", *flags))
        ]

    def columns(self, i, j, query_text, subject_text):
        before = None
        for pair in zip(query_text, subject_text, strict=True):
            i, j = i + (pair[0] != "-"), j + (pair[1] != "-")
            gap = pair.index("-") if "-" in pair else None
            cost = self.scoring.gap_extend + self.scoring.gap_open * (gap != before)
            yield Column(self.matrix[pair] if gap is None else -cost, i, j, pair)
            before = gap

    def row(self, query, subject, part):
        ends = [(part[0].i, part[-1].i), (part[0].j, part[-1].j)]
        for side, frame in enumerate((query, subject)):
            if self.readings[side] == "codons":
                ends[side] = in_bases(frame.number, frame.length, *ends[side])
        if self.mode == "blastn" and query.number < 0:
            ends = [[query.length + 1 - at for at in ends[0][::-1]], ends[1][::-1]]
        score, same = sum(c.score for c in part), sum(c.pair[0] == c.pair[1] for c in part)
        return Row(query.record, subject.record, score, *ends[0], *ends[1], len(part), same)

    def parts(self, options):
        """Those that pass the cut-off, the mask test and the word test, each after its rank."""
        drop = options["max-drop"] * math.log(2) / self.scoring.nats or math.inf
        for query, subject, columns in self.whole:
            for part in split(columns, drop):
                marked = [(c, "mask-lower-case" in options and query.masked[c.i - 1]) for c in part]
                stretch = best_stretch(min(c.score, 0) if m else c.score for c, m in marked)
                word = longest_run(c.pair[0] == c.pair[1] and not m for c, m in marked)
                if stretch >= options["min-score"] and word >= options.get("word-size", 0):
                    row = self.row(query, subject, part)
                    place = query.index, subject.index, part[-1].j, part[-1].i
                    yield (row.query, -row.score, row.subject, place), row

    def rows(self, options):
        ranked = [row for _, row in sorted(self.parts(options))]
        lists = (list(one) for _, one in groupby(ranked, lambda row: row.query))
        return [row for one in lists for hit in self.hits(one, options) for row in hit]

    def hits(self, ranked, options):
        ln_k = math.log(0.41 if self.mode == "blastn" else 0.041)
        share, seen, kept, hits = 1 - options.get("top", 100) / 100, [], [], {}
        for row in ranked:
            seen.append(row.subject)
            if (
                seen.count(row.subject) <= (options["max-hsps"] or math.inf)
                and 100 * row.nident >= options.get("min-identity", 0) * row.length
            ):
                kept.append(row)
        nats = [self.scoring.nats * row.score - ln_k for row in kept]
        kept = [row for row, own in zip(kept, nats, strict=True) if own >= share * nats[0]]
        for row in after_culling(kept, options.get("culling-limit"), lambda row: row[3:5]):
            hits.setdefault(row.subject, []).append(row)
        return list(hits.values())[: None if "top" in options else options["max-hits"] or None]


def random_options(rng, model):
    least = model.scoring.least
    options = {
        "max-drop": rng.choice(model.scoring.drops),
        "min-score": rng.choice([least, least, least + 12, 2 * least]),
        "max-hsps": rng.choice([0, 0, 1, 2, 5]),
        "max-hits": rng.choice([0, 0, 1, 2, 6]),
    }
    extras = {
        "mask-lower-case": [True],
        "min-identity": [75, 90],
        "culling-limit": [1, 3],
        **({"top": [20, 60]} if model.mode != "tblastx" else {}),
        **({"word-size": [7, 11, 20]} if model.mode == "blastn" else {}),
    }
    for name, values in extras.items():
        if rng.random() < (0.5 if name in ("mask-lower-case", "word-size") else 0.25):
            options[name] = rng.choice(values)
    return options


@pytest.mark.parametrize("mode", MODES)
def test_the_result_is_the_models(mode):
    rng = random.Random(1)
    queries, subjects = make_records(rng, mode)
    model = Model(mode, queries, subjects)
    alphabet = "protein" if model.readings[1] == "protein" else "nucleotide"
    fasta = write_fasta("s.fa", enumerate(subjects))
    files = make_db("db", "--alphabet", alphabet, "--batch-size=256", fasta), "q.fa"
    write_fasta("q.fa", enumerate(queries))
    sizes = set()
    for turn in range(10):
        options = random_options(rng, model)
        flags = [f"--{name}" + f"={value}" * (value is not True) for name, value in options.items()]
        flags += "--mode", mode, "--mask=none", "--evalue=inf", *PLAIN
        flags += "--outfmt", f"6 {PLACES} length nident", "-t", 1 + turn % 2 * 2
        if turn % 4 == 0:
            flags += "--scan", "exact"
        if turn % 6 == 1:
            for shard in 1, 2:
                search(*files, *flags, "--shard", f"{shard}/2", "-o", shard)
            flags += "--merge", 1, 2
        wanted = model.rows(options)
        assert [Row(*map(int, row)) for row in rows(search(*files, *flags))] == wanted, options
        sizes.add(len(wanted))
    assert len(sizes) > 5


@pytest.fixture
def two_domains():
    """A biased query, and a subject that has its two domains 70 residues apart."""
    rng = random.Random(2)
    first, second = random_protein(rng, 50) + "QSQQSQSQQ", random_protein(rng, 40)
    subject = first + random_protein(rng, 70) + second
    write_fasta("domains.fa", [("first", first), ("second", second)])
    return write_fasta("s.fa", [("s", subject)]), write_fasta("q.fa", [("q", first + second)])


@pytest.mark.parametrize("rounds", [1, 2])
def test_a_part_has_its_own_corrected_score(two_domains, rounds):
    flags = "--iterations", rounds, "--evalue=1e-5", "--outfmt=6 score length evalue"
    flags += "--out-pssm", "pssm"
    (whole,) = rows(search(*two_domains, *flags))
    first, second = rows(search(*two_domains, *flags, "--max-drop=15", "--max-hsps=0"))
    assert [int(row[1]) for row in (whole, first, second)] == [169, 59, 40]
    assert int(first[0]) + int(second[0]) - (11 + 70) == int(whole[0])
    assert float(whole[2]) < float(first[2]) < float(second[2])


def test_a_part_passes_the_evalue_by_itself(two_domains):
    flags = "--max-drop=25", "--max-hsps=0", "--outfmt=6 score evalue"
    first, second = rows(search(*two_domains, *flags, "--evalue=1e-5"))
    alone = scores("domains.fa", two_domains[1], "--evalue=1e-5", "--outfmt=6 qseqid sseqid score")
    plain = scores("domains.fa", two_domains[1], "--all-scores")
    assert [int(first[0]), int(second[0])] == [row[2] for row in alone] != [row[2] for row in plain]
    assert rows(search(*two_domains, *flags, "--evalue", float(second[1]) / 2)) == [first]
    assert search(*two_domains, *flags, "--evalue", float(first[1]) / 2) == ""


def test_without_statistics_there_are_no_bits_to_split_by():
    rng = random.Random(3)
    gene = random_bases(rng, 600)
    db = write_fasta("s.fa", [("s", gene[:300] + "N" * 200 + gene[300:])])
    files = db, write_fasta("q.fa", [("q", gene)])
    flags = "--mode=blastn", "--min-score=500", "--outfmt=6 length"
    assert rows(search(*files, *flags)) == [["300"], ["300"]]
    flags += "--gap-open=1", "--gap-extend=1"
    assert rows(search(*files, *flags)) == [["800"]]
    done = try_search(*files, *flags, "--max-drop=20")
    assert done.returncode == 2
    assert "--max-drop cannot be applied" in done.stderr


@pytest.mark.parametrize("order", ["score", "evalue", "blast"])
def test_a_longer_alignment_culls_one_that_scores_a_little_more(order):
    """As in BLAST. The longer one has 6 more bases, and 3 mismatches."""
    gene = random_bases(random.Random(5), 867)
    other = {"A": "C", "C": "G", "G": "T", "T": "A"}
    longer = "".join(other[base] if n in (100, 200, 300) else base for n, base in enumerate(gene))
    db = write_fasta("s.fa", [("exact", gene[6:]), ("longer", longer)])
    flags = "--mode=blastn", "--evalue=1e-9", "--outfmt=6 sseqid score", "--order", order
    queries = write_fasta("q.fa", [("q", gene)])
    assert search(db, queries, *flags) == "exact\t1722\nlonger\t1719\n"
    for most in 0, 1:
        culled = search(db, queries, *flags, "--culling-limit=1", "--max-hits", most)
        assert culled == "longer\t1719\n"


@pytest.mark.parametrize("order", ["score", "evalue", "blast"])
def test_culling_keeps_the_first_of_equal_subjects(order):
    gene = random_bases(random.Random(4), 200)
    db = write_fasta("s.fa", [("short", gene[9:]), *((name, gene) for name in "abc")])
    flags = "--mode=blastn", "--evalue=1e-9", "--outfmt=6 sseqid", "--order", order
    queries = write_fasta("q.fa", [("q", gene)])
    assert search(db, queries, *flags, "--culling-limit=1", "--max-hits=1") == "a\n"
    assert sorted(search(db, queries, *flags, "--culling-limit=2").split()) == ["a", "b"]
