"""Which letters are masked. What a mask does to an alignment is in test_parts.py."""

import json
import random
from collections import Counter
from fractions import Fraction
from pathlib import Path

import pytest
from bases import encode, random_bases, reverse_complement
from masking import DUST, SEG, masked, patchwork
from profiles import drifted, search_from, try_from
from searching import SCORES, mutated, scores, search, try_search
from support import AMINO, random_protein, write_fasta
from test_profile_rounds import run_rounds

LOWER = ("--mask", "none", "--mask-lower-case")
REPEAT = "QPPQQPQPPPQQPQQPPQPQ" * 2

# As dustmasker and segmasker print them.
KNOWN = {
    DUST: [
        "GATTACAGGCTCAAAAAAGCTTCGATCCGTaaaaaaaGCTAGGATCTcacacacacacacaGTCCGTATGC",
        "nnGATTACAGGCTCNNNNGCTTCGATCCGTaraaaaaGCTAn",
        *("AAAAAA", "aaaaaaa", "AC", ""),
    ],
    SEG: [
        "MKTAYIAKQRQISFVKSHFSRqppppqqpppqppLEERLGLIEVQAPILSRV",
        "MKTAYIAKWRXXXXXXXXXXXXXXXXQISFVKSH",
        "MKTAYICKWRsssssxssssxsssQIDFVKEH",
        *("AAAAAAAAAAA", "aaaaaaaaaaaa", ""),
    ],
}


@pytest.mark.parametrize("masker", KNOWN)
def test_known_masks(masker):
    assert masked(masker, KNOWN[masker]) == KNOWN[masker]


def dust_by_definition(bases, level, window):
    best, letters = {}, list(bases)  # the highest score within each stretch
    for size in range(4, window + 1):
        for start in range(len(bases) - size + 1):
            counts = Counter(bases[i : i + 3] for i in range(start, start + size - 2))
            score = Fraction(sum(c * (c - 1) // 2 for c in counts.values()), size - 3)
            inner = max(best.get((start + i, size - 1), 0) for i in (0, 1))
            best[start, size] = max(score, inner)
            if 10 * score > level and score >= inner:
                letters[start : start + size] = bases[start : start + size].lower()
    return "".join(letters)


@pytest.mark.parametrize(("level", "window"), [(20, 64), (11, 16)])
def test_dust_is_its_definition(level, window):
    rng = random.Random(level)
    sequences = [patchwork(rng, "ACGT")[:100] for _ in range(4)]
    wanted = [dust_by_definition(bases, level, window) for bases in sequences]
    assert masked(f"dust {level} {window} 1", sequences) == wanted != sequences


def named(sequences):
    return [(f"s{i}", letters) for i, letters in enumerate(sequences)]


@pytest.mark.parametrize(
    ("mode", "masker", "given"),
    [
        ("blastn", DUST, ()),
        ("blastn", "dust 10 32 5", ("--mask", "dust 10 32 5")),
        ("tblastx", DUST, ("--mask", "dust")),
        ("blastp", SEG, ("-seg", "yes")),
        ("tblastn", "seg 10 1.8 2.1", ("--mask", "seg 10 1.8 2.1")),
    ],
)
def test_a_masker_acts_as_its_lower_case(mode, masker, given):
    rng = random.Random(2)
    queries = [patchwork(rng, "ACGT" if "dust" in masker else AMINO) for _ in range(8)]
    subjects = [letters[rng.randrange(len(letters)) :][:80] for letters in queries * 3]
    if mode != "blastp":
        subjects = [encode(rng, s) for s in subjects] if mode == "tblastn" else subjects
        subjects[::2] = map(reverse_complement, subjects[::2])
    db, line = write_fasta("db.fa", named(subjects)), ("--mode", mode, "--evalue", 0.01)
    cased = write_fasta("cased.fa", named(masked(masker, queries)))
    line += ("--alphabet", "protein") if mode == "blastp" else ()
    found = search(db, cased, *line, *given)
    assert "" != found == search(db, cased, *line, *LOWER)
    assert found != search(db, cased, *line, "--mask", "none")


@pytest.mark.parametrize("turn", [str, reverse_complement])
@pytest.mark.parametrize(("masker", "passing"), [((), 2 * 36 - 2 * 3), (LOWER, 2 * 36)])
def test_only_with_dust_does_each_mask_cost_a_mismatch(turn, masker, passing):
    bases = "GATTACAGGCTC" + "a" * 9 + "GCTTCGATCCGA" + "t" * 9 + "GCTAGGATCTGC"
    db, queries = write_fasta("db.fa", [("s", turn(bases.upper()))]), "q.fa"
    write_fasta(queries, [("q", bases)])
    line = db, queries, "--mode=blastn", *masker, *SCORES, "--min-score"
    assert scores(*line, passing) == [("q", "s", 2 * len(bases))]
    assert scores(*line, passing + 1) == []


@pytest.mark.parametrize("turn", [str, reverse_complement])
def test_seg_masks_each_translated_frame(turn):
    rng = random.Random(3)
    domain = random_protein(rng, 50)
    db = write_fasta("db.fa", [("repeat", REPEAT), ("whole", domain + REPEAT)])
    query = write_fasta("q.fa", [("q", turn("C" + encode(rng, domain + REPEAT)))])
    line = "--mode", "blastx", "--comp-based-stats", 0, "--evalue", 1e-5, "--max-hsps", 1, *SCORES
    unmasked = scores(db, query, *line)
    assert [subject for _, subject, _ in unmasked] == ["whole", "repeat"]
    assert scores(db, query, *line, "--mask", "seg") == unmasked[:1]


FORMS = {
    "lines": lambda s: ">q\n" + "".join(f"{s[i : i + 17]}\r\n" for i in range(0, len(s), 17)),
    "numbered": lambda s: ">q\n" + "".join(f"{i + 1} {s[i : i + 10]}\n" for i in range(0, 200, 10)),
    "gapped": lambda s: ">q\n" + "-".join(s) + "\n",
    "RNA": lambda s: ">q\n" + s.replace("t", "u").replace("T", "U") + "\n",
    "FASTQ": lambda s: f"@q\n{s}\n+\n{'I' * len(s)}\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_case_keeps_its_place_in_every_form(form):
    bases = random_bases(random.Random(4), 200)
    Path("q.fa").write_text(FORMS[form](bases[:90].lower() + bases[90:121] + bases[121:].lower()))
    line = write_fasta("db.fa", [("s", bases)]), "q.fa", "--mode", "blastn", *LOWER, *SCORES
    assert scores(*line, "--word-size", 31) == [("q", "s", 400)]
    assert scores(*line, "--word-size", 32) == []


def test_a_wholly_masked_query_is_answered_without_a_scan():
    bases = random_bases(random.Random(5), 200)
    inputs = write_fasta("db.fa", [("s", bases)]), write_fasta("q.fa", [("q", bases.lower())])
    found = search(*inputs, "--mode", "blastn", *LOWER, "--outfmt", 7, "--stats", "stats")
    assert "# 0 hits found" in found
    assert json.loads(Path("stats").read_text())["cells"] == 0


@pytest.fixture
def family():
    """One subject shares only the first half of a query, which is in lower case."""
    rng = random.Random(6)
    first, second = random_protein(rng, 60), random_protein(rng, 60)
    relatives = [(f"r{i}", drifted(rng, second)) for i in range(6)]
    others = [(f"x{i}", random_protein(rng, 200)) for i in range(40)]
    db = write_fasta("db.fa", [("half", mutated(rng, first)), *relatives, *others])
    write_fasta("without.fa", relatives + others)
    write_fasta("upper.fa", [("q", first + second), ("p", second)])
    return db, write_fasta("q.fa", [("q", first.lower() + second), ("p", second)])


def test_a_subject_that_rests_on_masked_letters_joins_no_profile(family):
    def profile(db, *options):
        line = "--iterations", 3, "--dbsize", 10_000, "--evalue", 1e-3, "--out-pssm", "p.asn"
        return search(db, family[1], *line, *options), Path("p.asn").read_text()

    assert profile("db.fa", *LOWER) == profile("without.fa", *LOWER) == profile("without.fa")
    assert profile("db.fa")[1] != profile("without.fa")[1]


def test_rounds_and_shards_keep_the_mask(family):
    whole = search(*family, *LOWER, "--iterations", 3)
    assert run_rounds(family, 3, *LOWER).decode() == whole != search(*family, "--iterations", 3)
    pieces = [search(*family, *LOWER, "--query-shard", f"{i}/3") for i in (1, 2, 3)]
    assert "".join(pieces) == search(*family, *LOWER)


def test_a_merge_refuses_other_masks(family):
    search(*family, "--mask", "seg", "--mask-lower-case", "--shard", "1/1", "-o", "part")

    def status(queries, *options):
        return try_search(family[0], queries, *options, "--merge", "part").returncode

    assert status("q.fa", "--mask", SEG, "--mask-lower-case") == 0
    assert status("upper.fa", "--mask", "seg", "--mask-lower-case") == 1
    assert status("q.fa", "--mask", "seg 10 1.8 2.1", "--mask-lower-case") != 0
    assert status("q.fa", "--mask", "seg") != 0


def test_seg_masks_the_query_of_an_alignment():
    domain = random_protein(random.Random(7), 50)
    db = write_fasta("db.fa", [("repeat", REPEAT), ("domain", domain)])
    line = db, "--query-msa", write_fasta("q.afa", named([domain + REPEAT] * 2))
    line += "--comp-based-stats", 0, "--evalue", 1e-5, "--outfmt", "6 sseqid"
    assert sorted(search_from(*line).split()) == ["domain", "repeat"]
    assert search_from(*line, "--mask", "seg").split() == ["domain"]
    assert "takes sequences" in try_from(*line, "--mask-lower-case").stderr


@pytest.mark.parametrize(
    ("mode", "mask", "message"),
    [
        ("blastp", "dust", "dust is for DNA queries"),
        ("tblastn", "dust", "dust is for DNA queries"),
        ("blastn", "seg", "seg is for amino acids"),
        ("blastp", "tantan", "takes none, dust or seg"),
        ("blastp", "seg 12 2.2", "its three numbers"),
        ("blastp", "seg 12 2.5 2.2", "must not exceed"),
        ("blastp", "seg 12 nan 2.2", "from 0 to 10"),
        ("blastn", "dust 20 65 1", "window must be a whole number from 8 to 64"),
    ],
)
def test_refusals(mode, mask, message):
    done = try_search("db.fa", "q.fa", "--mode", mode, "--mask", mask)
    assert done.returncode == 2 and message in done.stderr
