"""The front ends mask, split and ask for words where the real programs do."""

import random
import re

import pytest
from bases import encode, random_bases
from fronts import front
from support import random_protein, rows, write_fasta

RNG = random.Random(1)
PROTEIN, BASES = random_protein(RNG, 120), random_bases(RNG, 600)
PROTEIN_PROGRAMS = ["blastp", "psiblast", "blastx", "tblastn", "tblastx"]


def found(line, query, subject, *options, columns="length"):
    """The given columns of each strong alignment. Proteins are encoded where DNA is needed."""
    program = line.split()[0]
    if program in ("blastx", "tblastx"):
        genes = [encode(random.Random(2), part.upper()) for part in query]
        query = "".join(g if q.isupper() else g.lower() for g, q in zip(genes, query, strict=True))
        line += " -strand plus"
    if program in ("tblastn", "tblastx"):
        subject = encode(random.Random(2), subject)
    if program not in ("blastn", "tblastx"):
        line += " -comp_based_stats 0"
    write_fasta("q.fa", [("q", query)])
    write_fasta("s.fa", [("s", subject)])
    line += " -query q.fa -subject s.fa -evalue 1e-6 -outfmt"
    table = rows(front(line, f"6 frames {columns}", *options))
    in_frame = [row[1:] for row in table if row and set(row[0].split("/")) <= {"0", "1"}]
    return [int(field) for row in in_frame for field in row]


@pytest.mark.parametrize("program", PROTEIN_PROGRAMS)
def test_seg_is_on_where_dna_is_translated(program):
    pair = "Q" * 40 + PROTEIN[:60], PROTEIN[60:] + "Q" * 40
    assert bool(found(program, *pair)) == (program in ("blastp", "psiblast"))
    assert found(f"{program} -seg no", *pair)
    assert not found(f"{program} -seg yes", *pair)
    assert not found(f"{program} -seg yes -soft_masking true", *pair)
    assert not found(program, *pair, "-seg", "12 2.2 2.5")
    mixed = "QQEEKKDDRR" * 4  # it has 2.3 bits
    assert found(program, mixed, mixed, "-seg", "12 1 1")
    assert not found(program, mixed, mixed, "-seg", "12 2.5 2.5")


@pytest.mark.parametrize(
    "program, letters, repeat, soft",
    [
        *((program, PROTEIN, "Q" * 12, False) for program in PROTEIN_PROGRAMS),
        ("blastn", BASES, "CA" * 10, True),
    ],
)
def test_only_a_hard_mask_lowers_the_score(program, letters, repeat, soft):
    letters = letters[:60] + repeat + letters[60:]
    line = f"{program} -max_hsps 1 -xdrop_ungap 50 {'-dust' if soft else '-seg'}"

    def result(options):
        return found(f"{line} {options}", letters, letters, columns="nident score")

    plain, hard = result("no"), result("yes -soft_masking false")
    assert hard[0] == plain[0] == len(letters) and hard[1] < plain[1]
    assert result("yes -soft_masking true") == plain
    assert result("yes") == (plain if soft else hard)


@pytest.mark.parametrize(
    "options, masked",
    [
        ("", True),
        ("-task blastn", True),
        ("-task dc-megablast", True),
        ("-task blastn-short", False),
        ("-task blastn-short -dust yes", True),
        ("-dust no", False),
    ],
)
def test_dust_follows_the_task(options, masked):
    pair = BASES[:100] + "CA" * 30, "CA" * 30 + BASES[200:300]
    assert bool(found(f"blastn {options}", *pair)) != masked


def test_dust_takes_its_parameters():
    repeat = "ACGGT" * 12
    assert not found("blastn", repeat, repeat, "-dust", "20 64 1")
    assert found("blastn", repeat, repeat, "-dust", "64 64 1")


@pytest.mark.parametrize("program", [*PROTEIN_PROGRAMS, "blastn"])
def test_lower_case_is_masked_on_request(program):
    letters = BASES if program == "blastn" else PROTEIN
    assert found(program, letters.lower(), letters) == [len(letters)]
    assert not found(f"{program} -lcase_masking", letters.lower(), letters)


@pytest.mark.parametrize("soft", ["true", "false"])
def test_the_mask_holds_in_every_round(soft):
    write_fasta("q.fa", [("q", "Q" * 40 + PROTEIN)])
    write_fasta("s.fa", [("kin", PROTEIN), ("repeat", "Q" * 40)])
    line = "psiblast -query q.fa -subject s.fa -num_iterations 2 -comp_based_stats 0 -evalue 1e-6"
    line += f" -outfmt 6 -soft_masking {soft} -seg"
    assert "repeat" in front(line, "no")
    masked = front(line, "yes")
    assert masked.count("kin") == 2 and "repeat" not in masked


@pytest.mark.parametrize(
    "options, word",
    [("", 28), ("-task blastn", 11), ("-task blastn-short", 7), ("-word_size 16", 16)],
)
def test_the_word_size_follows_the_task(options, word):
    def with_runs_of(length):
        other = {"A": "C", "C": "G", "G": "T", "T": "A"}
        return "".join(other[b] if i % (length + 1) == length else b for i, b in enumerate(BASES))

    line = f"blastn -dust no {options}"
    assert found(line, with_runs_of(word), BASES)
    assert not found(line, with_runs_of(word - 1), BASES)
    assert found(f"{line} -template_length 16", with_runs_of(word - 1), BASES)
    assert found("blastn -task dc-megablast", with_runs_of(word - 1), BASES)


@pytest.mark.parametrize("program", ["blastp", "psiblast", "blastx", "tblastn", "blastn"])
def test_the_larger_drop_splits(program):
    """The gap costs between the default drop and 200 bits."""
    letters, extra = (BASES, "N" * 40) if program == "blastn" else (PROTEIN, "P" * 70)
    half = len(letters) // 2
    pair = letters, letters[:half] + extra + letters[half:]
    assert found(program, *pair) == [half, half]
    for option in "-xdrop_gap", "-xdrop_gap_final":
        assert found(f"{program} {option} 200", *pair) == [len(pair[1])]


@pytest.mark.parametrize("program", ["blastp", "blastx", "tblastn", "tblastx", "blastn"])
def test_without_gaps(program):
    letters, unknown = (BASES, "N") if program == "blastn" else (PROTEIN, "X")
    half = len(letters) // 2
    line = program if program == "tblastx" else f"{program} -ungapped -gapopen 11 -gapextend 1"
    lengths = found(line, letters, letters[:half] + letters[half + 1 :])
    assert len(lengths) == 2 and sum(lengths) >= len(letters) - 1
    blurred = letters[:half] + unknown * 30 + letters[half + 30 :]
    blurred = blurred.replace("X", "*")
    assert found(line, letters, blurred) == [half, half - 30]
    assert found(f"{line} -xdrop_ungap 200", letters, blurred) == [len(letters)]


def test_megablast_keeps_a_start_that_scores_0():
    """The third base from each end differs."""
    other = {"A": "C", "C": "G", "G": "T", "T": "A"}
    query = BASES[:2] + other[BASES[2]] + BASES[3:-3] + other[BASES[-3]] + BASES[-2:]
    columns = "sstart send nident score"
    assert found("blastn", query, BASES, columns=columns) == [1, 597, 596, 594]
    affine = "blastn -gapopen 5 -gapextend 2"
    assert found(affine, query, BASES, columns=columns) == [4, 597, 594, 594]


def test_diamond_masks_on_request_or_without_the_correction():
    letters = PROTEIN[:60] + "Q" * 20 + PROTEIN[60:]
    write_fasta("q.fa", [("q", letters)])
    write_fasta("db.fa", [("whole", letters), ("repeat", "Q" * 20)])

    def scores(options):
        text = front(f"diamond blastp -q q.fa -d db.fa -f 6 sseqid score {options}")
        return {name: int(score) for name, score in re.findall(r"(\w+)\t(\d+)", text)}

    plain, hard = scores("--comp-based-stats 0 --masking 0"), scores("--comp-based-stats 0")
    assert plain.keys() == {"whole", "repeat"} and hard.keys() == {"whole"}
    assert hard["whole"] < plain["whole"]
    soft = scores("--comp-based-stats 0 --masking none --soft-masking tantan")
    assert soft == {"whole": plain["whole"]}
    assert scores("") == scores("--masking 0")
    assert scores("--masking seg")["whole"] == scores("--masking tantan")["whole"]
    assert scores("--masking seg")["whole"] < scores("")["whole"]
