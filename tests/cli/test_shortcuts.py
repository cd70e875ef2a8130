"""The shortcuts skip cells, and --scan exact prints the same bytes without them."""

import json
import random
from pathlib import Path

import pytest
from bases import encode
from searching import mutated, search
from support import random_protein, rows, run, write_fasta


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
        ("--max-hits 1 --exclude-ids {}/ids", 0.5),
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


def test_frames_share_a_floor(both):
    flags = "--mode", "blastx", "--max-hits", "1"
    found = both(*flags, queries="genes.fa")
    assert share_skipped() > 0.4
    assert both(*flags, "--scan", "exact", queries="genes.fa") == found


@pytest.mark.parametrize("options", ["--max-hits 1", "--top 80"])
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
