"""Scores, alignments, statistics and the choice of hits."""

import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from searching import PLAIN, SCORES, families, mutated, scores, search, try_search
from support import AMINO, PROTEINS, make_db, parse_fasta, random_protein, rows, write_fasta

LETTERS = AMINO + "BJZXUO"
DEFAULT_GAPS = {
    "BLOSUM45": (14, 2),
    "BLOSUM50": (13, 2),
    "BLOSUM62": (11, 1),
    "BLOSUM80": (10, 1),
    "BLOSUM90": (10, 1),
    "PAM30": (9, 1),
    "PAM70": (10, 1),
    "PAM250": (14, 2),
}


def smith_waterman(query, subject, score, gap_open, extend):
    column, from_left, best = [0] * len(query), [0] * len(query), 0
    for b in subject:
        diagonal = from_above = 0
        for i, a in enumerate(query):
            cell = max(0, diagonal + score[a, b], from_above, from_left[i])
            diagonal, column[i], best = column[i], cell, max(best, cell)
            from_above = max(from_above - extend, cell - gap_open - extend)
            from_left[i] = max(from_left[i] - extend, cell - gap_open - extend)
    return best


def write_matrix(path, score, letters=LETTERS):
    lines = [f"{a} " + " ".join(str(score[a, b]) for b in letters) for a in letters]
    Path(path).write_text("\n".join([" ".join(letters), *lines, ""]))
    return path


def random_matrix(rng, scale):
    """It is not symmetric, so it also tells rows from columns."""
    return {
        (a, b): scale * (rng.randint(2, 9) if a == b else rng.randint(-5, 1))
        for a in LETTERS
        for b in LETTERS
    }


@pytest.fixture
def family():
    queries, subjects = families(1)
    return make_db("db", write_fasta("db.fa", subjects)), write_fasta("q.fa", queries)


@pytest.mark.parametrize(
    ("scale", "gap_open", "extend"),
    [(1, 11, 1), (1, 0, 4), (1, 2, 7), (1, 0, 0), (1, 5, 0), (1000, 9000, 700), (1, 10**6, 10**6)],
)
def test_scores_and_hits_equal_the_recurrence(scale, gap_open, extend):
    rng = random.Random(gap_open)
    score = random_matrix(rng, scale)
    lengths = [1, 2, 3, 7, 15, 16, 17, 31, 32, 33, 64, 65]
    subjects = [(f"s{n}", "".join(rng.choices(LETTERS, k=n))) for n in lengths]
    queries = [("one", "W"), ("gapped", subjects[-1][1][:20] + subjects[-1][1][24:])]
    files = write_fasta("db.fa", subjects), write_fasta("q.fa", queries)
    flags = "--matrix", write_matrix("m", score), "--gap-open", gap_open, "--gap-extend", extend
    wanted = [
        (q, s, smith_waterman(a, b, score, gap_open, extend))
        for q, a in queries
        for s, b in subjects
    ]
    assert scores(*files, *flags, "--all-scores") == wanted
    ranked = sorted((hit for hit in wanted if hit[2]), key=lambda hit: -hit[2])
    top = [hit for q, _ in queries for hit in [hit for hit in ranked if hit[0] == q][:4]]
    assert scores(*files, *flags, "--max-hits", 4, *SCORES) == top


def test_match_and_mismatch():
    files = write_fasta("db.fa", [("s", "MKWUHHLE")]), write_fasta("q.fa", [("q", "MKWCHHPLE")])
    flags = "--match", 3, "--mismatch", -2, "--gap-open", 0, "--gap-extend", 1
    assert scores(*files, *flags, *SCORES) == [("q", "s", 7 * 3 - 2 - 1)]


def test_scores_past_8_and_16_bits():
    lengths = [3100, 2979, 2978, 24, 23, 12, 11]
    db = write_fasta("db.fa", [(f"w{n}", "W" * n) for n in lengths])
    found = scores(db, write_fasta("q.fa", [("q", "W" * 3000)]), *SCORES, *PLAIN)
    assert found == [("q", f"w{n}", 11 * min(n, 3000)) for n in lengths]


def test_a_score_that_could_overflow_is_refused():
    queries = write_fasta("q.fa", [("ok", "MKW"), ("long", "W" * 107375)])
    done = try_search(PROTEINS, queries, "--match", 10000, "--mismatch", -1)
    assert done.returncode == 1
    assert re.search(r"q\.fa:3: .*limit.*--match", done.stderr)


def test_alignments_add_up(family):
    score = random_matrix(random.Random(2), 1)
    texts = Path("db.fa").read_text() + Path("q.fa").read_text()
    sequence = {header.split()[0]: residues for header, residues in parse_fasta(texts)}
    flags = "--matrix", write_matrix("m", score), "--gap-open", 6, "--gap-extend", 2
    columns = "6 qseqid sseqid qseq sseq qstart qend sstart send score"
    hits = rows(search(*family, *flags, "--outfmt", columns))
    assert sum("-" in hit[2] for hit in hits) > 50
    for query, subject, a, b, *numbers in hits:
        qstart, qend, sstart, send, total = map(int, numbers)
        gaps = sum(6 + 2 * len(gap) for gap in re.findall("-+", f"{a} {b}"))
        assert total == sum(score.get(pair, 0) for pair in zip(a, b, strict=True)) - gaps
        assert a.replace("-", "") == sequence[query][qstart - 1 : qend]
        assert b.replace("-", "") == sequence[subject][sstart - 1 : send]


@pytest.mark.skipif(not shutil.which("blastp"), reason="needs blastp")
@pytest.mark.parametrize("matrix", DEFAULT_GAPS)
def test_scores_and_statistics_are_blastps(family, matrix):
    line = ["makeblastdb", "-in", "db.fa", "-dbtype", "prot", "-out", "theirs"]
    subprocess.run(line, check=True, capture_output=True)
    flags = ["-matrix", matrix, "-comp_based_stats", "0", "-seg", "no", "-max_hsps", "1"]
    flags += ["-outfmt", "6 qseqid sseqid score bitscore evalue"]
    line = ["blastp", "-db", "theirs", "-query", "q.fa", *flags]
    done = subprocess.run(line, check=True, capture_output=True, text=True)
    theirs = rows(done.stdout.replace(" ", ""))  # it pads a bit score from 99.9 to 100
    ours = {tuple(hit[:2]): hit for hit in rows(search(*family, *flags, "-evalue", 20))}
    assert all(int(ours[tuple(hit[:2])][2]) >= int(hit[2]) for hit in theirs)
    optimal = [hit for hit in theirs if ours[tuple(hit[:2])][2] == hit[2]]
    assert len(optimal) > 100
    assert all(ours[tuple(hit[:2])] == hit for hit in optimal)


@pytest.mark.parametrize("matrix", DEFAULT_GAPS)
def test_default_gap_costs(matrix):
    left, right = "WCHMFYWCHPWYCFW", "YWHCWFCPWHYCMWC"
    db = write_fasta("db.fa", [("same", left + right), ("gap", left + "GGG" + right)])
    queries = write_fasta("q.fa", [("q", left + right)])
    same, gapped = scores(db, queries, "--matrix", matrix.lower(), *SCORES)
    assert same[2] - gapped[2] == DEFAULT_GAPS[matrix][0] + 3 * DEFAULT_GAPS[matrix][1]


def test_a_file_with_a_builtin_matrix_has_its_statistics(family):
    letters = LETTERS + "*"
    anchor = "C" * 30
    pieces = write_fasta("p.fa", [(a, anchor + a + anchor) for a in letters])
    flags = "--matrix", "PAM70", "--gap-open", 999, "--alphabet", "protein", "--all-scores"
    found = {(a, b): total for a, b, total in scores(pieces, pieces, *flags)}
    anchors = found["C", "C"] // 61 * 60
    path = write_matrix("m", {pair: total - anchors for pair, total in found.items()}, letters)
    assert search(*family, "--matrix", path) == search(*family, "--matrix", "PAM70")


def test_no_statistics(family):
    done = try_search(*family, "--gap-open", 3, "--max-hits", 0)
    assert done.returncode == 0
    assert len(rows(done.stdout)) == 6 * 150
    assert {tuple(hit[10:]) for hit in rows(done.stdout)} == {("NA", "NA")}
    assert re.fullmatch(r".*warning: .*no statistics for gap costs 3/1.* 11/1.*\n", done.stderr)
    done = try_search(*family, "--gap-open", 3, "--evalue", 1)
    assert done.returncode == 2
    assert "--min-score" in done.stderr


def test_cutoffs_apply_before_the_limit(family):
    columns = "--outfmt", "6 qseqid score evalue"
    every = rows(search(*family, "--evalue", "inf", "--max-hits", 0, *columns))
    for flag, value, passes in [
        ("--evalue", 1e-30, lambda hit: float(hit[2]) <= 1e-30),
        ("--min-score", 200, lambda hit: int(hit[1]) >= 200),
    ]:
        passed = list(filter(passes, every))
        wanted = [hit for i in range(6) for hit in [h for h in passed if h[0] == f"q{i}"][:10]]
        assert 10 < len(wanted) < len(passed)
        assert rows(search(*family, flag, value, "--max-hits", 10, *columns)) == wanted


def test_ties_at_the_cutoff():
    rng = random.Random(3)
    motif = random_protein(rng, 40)
    # Later subjects are longer, so the scan meets them first.
    tied = [(f"t{i}", motif[:30] + "X" * i) for i in range(60)]
    subjects = [("worse", motif[:20]), *tied, ("best", motif)]
    db = make_db("db", write_fasta("db.fa", subjects), "--batch-size", "4K")
    queries = write_fasta("q.fa", [("q", motif)])

    def found(*flags):
        return [subject for _, subject, _ in scores(db, queries, *SCORES, *flags)]

    assert found("--max-hits", 3) == ["best", "t0", "t1"]
    assert found("--max-hits", 3, "--keep-ties") == ["best", *(name for name, _ in tied)]
    assert found("--max-hits", 1, "--keep-ties") == ["best"]


def test_dbsize_scales_evalues(family):
    residues = sum(len(residues) for _, residues in parse_fasta(Path("db.fa").read_text()))
    flags = "--max-hits", 5, "--outfmt", "6 bitscore evalue"
    plain = search(*family, *flags)
    assert search(*family, *flags, "--dbsize", residues) == plain
    scaled = rows(search(*family, *flags, "--dbsize", residues * 10**6))
    assert [(bits, pytest.approx(float(e) * 1e6, rel=1e-6, abs=0)) for bits, e in rows(plain)] == [
        (bits, float(e)) for bits, e in scaled
    ]
    assert len(rows(search(*family, "--dbsize", 10**15))) < len(rows(search(*family)))


def test_the_correction_drops_bias_and_keeps_relatives():
    rng = random.Random(11)

    def biased():
        return "".join(rng.choices("KESQ", k=150))

    domain = random_protein(rng, 90)
    subjects = [("relative", mutated(rng, domain)), *((f"s{i}", biased()) for i in range(50))]
    files = write_fasta("db.fa", subjects), write_fasta("q.fa", [("q", domain + biased())])
    flags = "--evalue", 0.001, *SCORES
    plain = {subject: score for _, subject, score in scores(*files, *flags, *PLAIN)}
    assert len(plain) == 51
    [(_, subject, score)] = scores(*files, *flags)
    assert subject == "relative"
    assert 0.9 * plain[subject] < score <= plain[subject]


@pytest.mark.parametrize("mode", [(), ("--all-scores",), PLAIN])
def test_how_the_work_is_done_changes_nothing(family, mode):
    wanted = search(*family, *mode)
    assert len(rows(wanted)) > 100
    for flags in [("--scan", "exact"), ("-t", 1), ("-t", 7), ("--cpu-isa", "scalar")]:
        assert search(*family, *mode, *flags) == wanted
    assert search(make_db("small", "db.fa", "--batch-size", "4K"), "q.fa", *mode) == wanted
    assert search("db.fa", "q.fa", *mode) == wanted
    subjects = parse_fasta(Path("db.fa").read_text())
    first = make_db("first", write_fasta("first.fa", subjects[:40]))
    second, third = write_fasta("2.fa", subjects[40:41]), write_fasta("3.fa", subjects[41:])
    assert search(first, "q.fa", "-d", second, "-d", third, *mode) == wanted
