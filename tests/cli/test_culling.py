"""Culling skips the tracing of most subjects, and must still give the whole list, culled."""

import random
from collections import namedtuple

import pytest
from bases import encode, random_bases, reverse_complement
from searching import after_culling, mutated, search
from support import random_protein, rows, write_fasta

Row = namedtuple("Row", "subject score start end")


def nested_pieces(rng, whole, count, change):
    """Exact pieces, then relatives that are longer and may displace them, and ones within both."""
    for _ in range(count):
        length = rng.randrange(len(whole) // 20, len(whole) // 3)
        start = rng.randrange(len(whole) - length)
        piece = whole[start : start + length]
        for _ in range(rng.choice([0, 1, 1, 2, 3])):
            piece = change(piece)
        yield piece + (whole[: length // 3] if rng.random() < 0.1 else "")


@pytest.mark.parametrize(
    ("mode", "flags"),
    [
        ("blastp", ()),
        ("blastp", ("--max-hsps", 0)),
        ("blastx", ()),
        ("blastx, long", ()),
        ("blastx, long", ("--max-hsps", 2, "--max-drop", 12)),
        ("blastx", ("--max-hsps", 1, "--max-drop", 0)),
        ("tblastn", ()),
        ("blastn", ()),
    ],
)
@pytest.mark.parametrize("seed", range(2))
def test_the_whole_list_is_culled(mode, flags, seed):
    rng = random.Random(seed)
    mode, _, is_long = mode.partition(", ")

    def on_any_strand(bases):
        return reverse_complement(bases) if rng.random() < 0.5 else bases

    def miscopied(bases):
        return "".join(random_bases(rng, 1) if rng.random() < 0.06 else base for base in bases)

    query = random_bases(rng, 700) if mode == "blastn" else random_protein(rng, 500)
    change = miscopied if mode == "blastn" else lambda piece: mutated(rng, piece)
    subjects = list(nested_pieces(rng, query, 100 if is_long else 200, change))
    if mode == "blastx":
        exons = encode(rng, query[:150]), encode(rng, query[150:300]), encode(rng, query[300:])
        intron, far = (random_bases(rng, length * bool(is_long)) for length in (240, 25_000))
        query = on_any_strand(exons[0] + intron + exons[1]) + far + "A" + exons[2]
    elif mode != "blastp":
        subjects = [on_any_strand(encode(rng, s) if mode == "tblastn" else s) for s in subjects]
    files = (
        write_fasta("db.fa", [(str(i), subject) for i, subject in enumerate(subjects)]),
        write_fasta("query.fa", [("q", query)]),
    )

    def found(*more):
        options = ("--mode", mode, "--evalue", 1e-4, "--outfmt", "6 sseqid score qstart qend")
        return [Row(*map(int, row)) for row in rows(search(*files, *options, *flags, *more))]

    ranked = sorted(found(), key=lambda row: (-row.score, row.subject))
    for limit in (1, 2):
        wanted = after_culling(ranked, limit, lambda row: row[2:])
        assert len(wanted) < len(ranked) / 3
        assert sorted(found("--culling-limit", limit)) == sorted(wanted)


@pytest.mark.parametrize("others", [40, 43])
def test_a_subject_is_traced_when_what_would_cull_it_is_culled(others):
    """The others make the batches large, so `inner` is tested before `longer` is judged."""
    query = random_protein(random.Random(5), 700)
    longer = "".join("X" if i % 2 else letter for i, letter in enumerate(query[128:329]))
    subjects = [(f"other{i}", query[500:]) for i in range(others)]
    subjects += [(f"first{i}", query[100:160]) for i in range(20)]
    subjects += [("longer", longer), ("inner", query[104:126])]
    files = write_fasta("db.fa", subjects), write_fasta("query.fa", [("q", query)])
    scoring = ("--match", 2, "--mismatch", -1, "--gap-open", 20, "--min-score", 30)
    found = search(*files, *scoring, "--max-hsps=0", "--culling-limit=1", "--outfmt=6 sseqid")
    assert found.split() == ["other0", "longer", "inner"]
