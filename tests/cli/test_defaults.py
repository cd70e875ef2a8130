"""What a search does when no option says otherwise."""

import random

import pytest
from searching import PLAIN, SCORES, scores, search, try_search
from support import random_protein, rows, write_fasta

PROTEIN = "MDKLVWEHRYFQSPINGKTEMCLAHDRWYQEPLFHKSWIDRMVNGETKCPHLYEAQ"
GENE = "ATGGATAAACTGGTTTGGGAACATCGTTATTTTCAGAGCCCGATTAACGGCAAAACCGAAATGTGCCTGGCGCATGATCGCTGGTATCAG"
CUT = "1 of 2 queries have more than 500 hits"


def copies(letters, count):
    return write_fasta("db.fa", [(f"s{i}", letters) for i in range(count)])


@pytest.mark.parametrize(
    "flags",
    [
        (),
        ("--order", "evalue"),
        ("--order", "blast"),
        ("--min-identity", 50),
        ("--max-hsps", 2),
        ("--iterations", 2),
        ("--outfmt", "6 score"),
    ],
    ids=str,
)
@pytest.mark.parametrize("count", [500, 501])
def test_a_list_that_the_default_limit_cut_is_told(flags, count):
    files = copies(PROTEIN, count), write_fasta("q.fa", [("q", PROTEIN), ("none", "GGGGGG")])
    done = try_search(*files, *flags)
    assert len(rows(done.stdout)) == 500
    assert done.stderr.count(CUT) == (count > 500)
    asked = try_search(*files, *flags, "--max-hits", 500)
    assert (asked.stdout, asked.stderr) == (done.stdout, "")


@pytest.mark.parametrize("flags", [(), ("--min-identity", 50)], ids=str)
def test_ties_pass_the_default_limit_and_weaker_hits_do_not(flags):
    queries = write_fasta("q.fa", [("q", PROTEIN), ("none", "GGGGGG")])
    weaker = write_fasta("weaker.fa", [("a", PROTEIN[:40]), ("b", PROTEIN[:40])])
    for count in 500, 510:
        done = try_search(copies(PROTEIN, count), queries, "--keep-ties", *flags, "-d", weaker)
        assert len(rows(done.stdout)) == count and CUT in done.stderr


def test_a_merge_tells_of_a_cut_too():
    files = copies(PROTEIN, 501), write_fasta("q.fa", [("q", PROTEIN), ("none", "GGGGGG")])
    for shard in 1, 2:
        search(*files, "--shard", f"{shard}/2", "-o", f"part{shard}")
    assert CUT in try_search(*files, "--merge", "part1", "part2").stderr


def test_a_small_percentage_is_taken_with_its_sign():
    files = copies(PROTEIN, 2), write_fasta("q.fa", [("q", PROTEIN)])
    assert search(*files, "--min-identity", "0.9%") == search(*files, "--min-identity", "90%") != ""


def test_the_correction_is_on_wherever_proteins_get_evalues():
    rng = random.Random(3)
    biased = random_protein(rng, 40) + "".join(rng.choices("KKEES", k=60))
    protein = write_fasta("p.fa", [("p", biased)])
    gene = write_fasta("g.fa", [("g", GENE + "AAAGAAAAAAAAGAAGAA" * 8)])

    def found(*arguments):
        return scores(*arguments, *SCORES)

    for line in [
        (protein, protein),
        (protein, protein, "--evalue", "inf"),
        (protein, gene, "--mode", "blastx"),
        (gene, protein, "--mode", "tblastn"),
    ]:
        assert found(*line) == found(*line, "--comp-based-stats", 1) != found(*line, *PLAIN)
    for line in [(protein, protein, "--all-scores"), (protein, protein, "--gap-open", 30)]:
        assert found(*line) == found(*line, *PLAIN) != found(*line, "--comp-based-stats", 1)
    assert found(gene, gene, "--mode", "blastn") == found(gene, gene, "--mode", "blastn", *PLAIN)


@pytest.mark.parametrize("rounds", [1, 3])
@pytest.mark.parametrize("unit", ["GSS", "KE", "GPP", "GAGAGS", "EEEK", "SD"])
def test_a_repeat_protein_finds_itself_and_its_near_copies(unit, rounds):
    repeat = (unit * 120)[:120]
    near = "".join("W" if at % 25 == 20 else letter for at, letter in enumerate(repeat))
    shuffled = "".join(random.Random(1).sample(repeat[:80] + PROTEIN[:40], 120))
    db = write_fasta("db.fa", [("self", repeat), ("near", near), ("shuffled", shuffled)])
    flags = "--alphabet", "protein", "--dbsize", 186_000_000, "--evalue", 1e-10
    found = rows(search(db, write_fasta("q.fa", [("q", repeat)]), *flags, "--iterations", rounds))
    assert [(row[1], row[3]) for row in found] == [("self", "120"), ("near", "120")]


def test_a_protein_aligns_with_itself_across_its_repeats():
    protein = write_fasta("p.fa", [("p", "Q" * 40 + PROTEIN * 3 + "S" * 40)])
    assert rows(search(protein, protein, "--outfmt", "6 qstart qend")) == [["1", "248"]]
