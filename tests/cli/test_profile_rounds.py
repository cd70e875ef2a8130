"""Iterated search, whole and one round at a time."""

import json
import random
from pathlib import Path

import pytest
from profiles import drifted, make_chains, pssm_scores, search_from
from searching import SCORES, scores, search, started, try_search
from support import AMINO, PROTEINS, parse_fasta, random_protein, rows, write_fasta
from test_search_scores import smith_waterman

THREE = ("--iterations", 3)


@pytest.fixture(scope="module")
def chains(tmp_path_factory):
    return make_chains(tmp_path_factory.mktemp("chains"))


def only(query, chains):
    return write_fasta("one.fa", [e for e in parse_fasta(chains[1].read_text()) if e[0] == query])


def test_each_round_reaches_further_and_takes_no_stranger(chains):
    counts = []
    for rounds in 1, 2, 3:
        found = scores(*chains, *SCORES, "--iterations", rounds, "--evalue", 1e-3)
        assert all(subject.startswith(query) for query, subject, _ in found)
        counts.append(len(found))
    assert counts[0] + 4 < counts[1] < counts[2] - 4


def test_a_converged_query_prints_its_last_round(chains):
    done = try_search(*chains, "--iterations", 50, "--verbose")
    assert "stranger: converged in round 1," in done.stderr
    assert "alone: converged in round 2, with 1 subjects" in done.stderr
    for query, options in ("stranger", ["--comp-based-stats", 1]), ("alone", ["--iterations", 2]):
        wanted = rows(search(chains[0], only(query, chains), *options))
        assert [row for row in rows(done.stdout) if row[0] == query] == wanted != []


def test_a_converged_query_keeps_weaker_hits_than_its_rounds_list(chains):
    line = chains[0], only("stranger", chains), "--evalue", 200, "--outfmt", "6 sseqid evalue"
    found = rows(search(*line, "--iterations", 9))
    assert found == rows(search(*line))
    assert max(float(evalue) for _, evalue in found) > 10


def test_a_subject_joins_once_however_many_rounds_find_it():
    """The later a subject is in the database, the higher it ranks."""
    query = random_protein(random.Random(5), 100)
    db = write_fasta("db.fa", [(length, query[:length]) for length in range(40, 100, 5)])
    done = try_search(db, write_fasta("q.fa", [("q", query)]), "--iterations", 9, "--verbose")
    assert "q: converged in round 2, with 12 subjects" in done.stderr


def test_a_converged_query_keeps_more_ties_than_may_join():
    query = random_protein(random.Random(6), 40)
    db = write_fasta("db.fa", [(i, query) for i in range(520)])
    options = "--iterations", 9, "--max-hits", 3, "--keep-ties", *SCORES
    assert len(scores(db, write_fasta("q.fa", [("q", query)]), *options)) == 520


def test_profile_scores_equal_the_recurrence(chains):
    fasta = only("a", chains)
    found = scores(chains[0], fasta, *THREE, "--all-scores", "--out-pssm", "a.asn")
    profile = pssm_scores(Path("a.asn").read_text())
    subjects = parse_fasta(chains[0].with_name("db.fa").read_text())
    table = {(at, letter): row[letter] for at, row in enumerate(profile) for letter in AMINO}
    for (_, letters), (_, _, score) in list(zip(subjects, found, strict=True))[:20]:
        assert score == smith_waterman(range(len(profile)), letters, table, 11, 1)


@pytest.mark.parametrize("how", ["-t 1", "-t 5", "--scan exact", "--cpu-isa scalar"])
def test_how_the_work_is_done_changes_nothing(chains, how):
    wanted = search(*chains, *THREE, "--out-pssm", "wanted")
    assert search(*chains, *THREE, "--out-pssm", "found", *how.split()) == wanted
    assert Path("found").read_bytes() == Path("wanted").read_bytes()


@pytest.mark.parametrize("rounds", [3, 50])
def test_the_choice_of_hits_leaves_the_profile_alone(chains, rounds):
    def hits(*options):
        columns = "6 qseqid sseqid evalue pident"
        return rows(search(*chains, "--iterations", rounds, "--outfmt", columns, *options))

    every = hits("--evalue", 1000)
    assert hits("--evalue", 1e-6) == [row for row in every if float(row[2]) <= 1e-6] != []
    assert hits("--evalue", 1000, "--min-identity", 30) == [r for r in every if float(r[3]) >= 30]
    firsts = [row for i, row in enumerate(every) if i == 0 or every[i - 1][0] != row[0]]
    assert hits("--max-hits", 1) == firsts


@pytest.mark.parametrize("options", ["--max-hits 30", "--max-hits 30 --keep-ties", "--top 20"])
def test_the_last_rounds_hits_give_a_floor_that_loses_none(options):
    rng = random.Random(2)
    query = random_protein(rng, 100)
    subjects = [(f"r{i}", drifted(rng, query)) for i in range(40)] * 2
    subjects += [(f"x{i}", random_protein(rng, 500)) for i in range(2000)]
    inputs = write_fasta("db.fa", subjects), write_fasta("q.fa", [("q", query)])
    line = "--iterations", 2, *options.split()
    assert search(*inputs, *line, "--stats", "stats") == search(*inputs, *line, "--scan", "exact")
    stats = json.loads(Path("stats").read_text())
    assert stats["cells_skipped"] > stats["cells"] / 5


def run_rounds(chains, rounds, *options):
    previous = []
    for number in range(1, rounds + 1):
        line = "--iterations", rounds, "--round", number, *previous, *options
        for shard in 1, 2:
            search(*chains, *line, "--shard", f"{shard}/2", "-o", f"part{number}.{shard}")
        search(*chains, *line, "--merge", f"part{number}.1", f"part{number}.2", "-o", number)
        previous = ["--round-file", number]
    return Path(str(rounds)).read_bytes()


@pytest.mark.parametrize(
    "options", ["--outfmt 0 --compress gzip", "--min-query-cover 60 --max-hits 3"]
)
def test_sharded_rounds_give_the_unsplit_run(chains, options):
    wanted = search(*chains, "--iterations", 4, *options.split(), "--out-pssm", "whole")
    split = run_rounds(chains, 4, *options.split(), "--out-pssm", "split")
    assert split.decode("latin-1") == wanted
    assert Path("split").read_bytes() == Path("whole").read_bytes()


def test_a_wrong_round_file_or_part_is_refused(chains):
    def refusal(inputs, *options, number=2, file="1"):
        done = try_search(*inputs, *THREE, "--round", number, "--round-file", file, *options)
        assert done.returncode == 1
        return done.stderr

    run_rounds(chains, 3)
    sound = Path("1").read_bytes()
    Path("cut").write_bytes(sound[:-1])
    Path("long").write_bytes(sound + sound)
    Path("flipped").write_bytes(sound[:500] + bytes([sound[500] ^ 1]) + sound[501:])
    assert "cut: it is cut short" in refusal(chains, file="cut")
    assert "long: it is damaged" in refusal(chains, file="long")
    assert "flipped: it is damaged" in refusal(chains, file="flipped")
    assert "not a round file" in refusal(chains, file="part1.1")
    assert "another round" in refusal(chains, number=3)
    assert "other options" in refusal(chains, "--inclusion-evalue", 1)
    assert "other queries" in refusal((chains[0], only("b", chains)))
    assert "other databases" in refusal((PROTEINS, chains[1]))
    assert "other options" in refusal(chains, "--merge", "part3.1", "part3.2")


@pytest.mark.parametrize(
    "options, cause",
    [
        ("--iterations 2 --shard 1/2", "one --round at a time"),
        ("--iterations 2 --round 2", "--round-file"),
        ("--iterations 2 --round 3 --round-file x", "--round 3 is out of range"),
        ("--iterations 2 --match 1 --mismatch -1", "--iterations needs statistics"),
        ("--iterations 2 --mode blastx", "proteins against proteins"),
        ("--query-msa x", "leave -q out"),
        ("-o same --out-pssm same", "two outputs"),
    ],
)
def test_usage_errors(chains, options, cause):
    done = try_search(*chains, *options.split())
    assert done.returncode == 2 and cause in done.stderr


def test_an_interactive_query_is_answered_after_all_its_rounds(chains):
    fasta = only("a", chains)
    wanted = search(chains[0], fasta, *THREE).encode()
    with started("-d", chains[0], "--interactive", *THREE) as process:
        process.stdin.write(Path(fasta).read_bytes() + b"\n")
        assert [process.stdout.readline() for _ in wanted.splitlines()] == wanted.splitlines(True)


def test_the_profile_of_the_last_hits_is_the_next_rounds(chains):
    fasta = only("a", chains)
    options = "--iterations", 2, "--pssm-after-last-round", "--out-pssm", "after"
    assert search(chains[0], fasta, *options) == search(chains[0], fasta, "--iterations", 2)
    assert search_from(chains[0], "--in-pssm", "after") == search(chains[0], fasta, *THREE)


def test_a_biased_stretch_does_not_lead_the_profile_astray():
    rng = random.Random(1)

    def biased(length):
        return random_protein(rng, 60) + "".join(rng.choices("SSSGGP", k=length))

    query = ("q", biased(40))
    db = write_fasta("db.fa", [query, *((f"x{i}", biased(50)) for i in range(100))])
    inputs = db, write_fasta("q.fa", [query])
    assert len(rows(search(*inputs, "--evalue", 1e-3, "--comp-based-stats", 0))) > 50
    for rounds in 3, 20:
        assert len(rows(search(*inputs, "--evalue", 1e-3, "--iterations", rounds))) < 10


def test_subjects_that_score_by_their_composition_stay_out_of_the_profile():
    rng = random.Random(1)
    query = ("q", "".join(rng.choices(AMINO + "PYH" * 3, k=300)))
    biased = [(f"x{i}", "".join(rng.choices(AMINO + "PYH" * 20, k=300))) for i in range(100)]
    fasta, db = write_fasta("q.fa", [query]), write_fasta("db.fa", [query, *biased])
    assert len(rows(search(db, fasta, "--comp-based-stats", 1, "--evalue", 0.002))) > 1
    search(db, fasta, *THREE, "--out-pssm", "found")
    search(fasta, fasta, *THREE, "--out-pssm", "wanted")
    assert Path("found").read_bytes() == Path("wanted").read_bytes()


def test_shuffled_queries_have_about_one_hit_at_e_1():
    rng = random.Random(1)
    picked = [letters[:120] for _, letters in parse_fasta(PROTEINS.read_text())[::8]]
    shuffled = [(f"s{i}", "".join(rng.sample(s, len(s)))) for i, s in enumerate(picked)]
    queries = write_fasta("q.fa", shuffled)
    # Each finds itself, and so goes on to a round with a profile.
    found = scores(PROTEINS, queries, "-d", queries, *THREE, "--evalue", 1, *SCORES)
    assert 0.2 < sum(query != subject for query, subject, _ in found) / len(shuffled) < 2
