"""A merge refuses parts that were made with other options, if those can change the hits."""

from pathlib import Path

import pytest
from searching import search, try_search
from support import SOURCE, make_db, parse_fasta, write_fasta

DATA = SOURCE / "tests/data"

# Options for both commands, and one that only the shard or only the merge is given. Each filter is
# also tried beside another, since the mere presence of a filter changes what a part holds.
FILTERS = [
    "--min-identity 40",
    "--min-query-cover 40",
    "--min-subject-cover 40",
    "--no-self-hits",
    "--culling-limit 2",
    "--max-hsps 2",
    "--top 30",
]
ANY_SEARCH = ["--evalue 1", "--min-score 50", "--min-bits 40", "--max-hits 3", "--keep-ties"]
CHANGES = [
    *(("", option) for option in [*FILTERS, *ANY_SEARCH]),
    *(("--max-hits 0 --min-query-cover 5", option) for option in FILTERS),
    *(("--min-identity 5", option) for option in ANY_SEARCH),
    ("--min-identity 5", "--min-identity 6"),
    ("--min-subject-cover 5", "--min-subject-cover 6"),
    ("--culling-limit 1", "--culling-limit 2"),
    ("--max-hsps 2", "--max-hsps 3"),
    ("--top 30", "--top 40"),
    ("--max-hits 2", "--order blast"),
    ("--max-hits 0 --evalue inf --comp-based-stats 0", "--all-scores"),
    ("--gap-open 10 --gap-extend 1", "--matrix BLOSUM80"),
    ("--match 2 --mismatch -1", "--match 3"),
    ("--match 2 --mismatch -1", "--mismatch -2"),
    ("--gap-open 11 --gap-extend 1", "--gap-open 10"),
    ("--gap-open 11 --gap-extend 1", "--gap-extend 2"),
    ("", "--comp-based-stats 0"),
    ("", "--dbsize 1000000"),
    ("--dbsize 1000000", "--ids first"),
    ("--dbsize 1000000", "--exclude-ids first"),
    ("--dbsize 1000000", "--taxa 2"),
    ("--dbsize 1000000", "--exclude-taxa 2"),
    ("--dbsize 1000000 --taxa 9606", "--taxa 10090"),
    ("--dbsize 1000000 --ids first", "--ids second"),
    ("--mode blastx", "--strand plus"),
    ("--mode blastx", "--strand minus"),
    ("--mode blastx", "--query-gencode 4"),
    ("--mode blastx", "--sum-stats 0"),
    ("--mode blastx --max-hits 0", "--max-hsps 2"),
    ("--mode tblastn", "--db-gencode 4"),
    ("--mode tblastn", "--sum-stats 0"),
    ("--mode blastn", "--strand minus"),
    ("--mode blastn --match 1 --mismatch -2 --gap-open 2 --gap-extend 2", "--mismatch -3"),
    ("--iterations 2 --round 1", "--iterations 3"),
    ("--iterations 2 --round 1 --min-score 144", "--min-bits 60"),
    ("--iterations 2 --round 1", "--inclusion-evalue 1e-10"),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("merge")
    proteins = DATA / "recorded_proteins.fasta"
    make_db(folder / "proteins", "--taxonomy", DATA / "taxa", proteins)
    make_db(folder / "genes", "--alphabet", "nucleotide", DATA / "recorded_genes.fasta")
    write_fasta(folder / "q.fa", parse_fasta(proteins.read_text())[:2])
    return folder


def inputs(folder, options):
    """The database, the queries and the options. Of an option that is repeated, the last counts."""
    given = {words[0]: words[1:] for words in map(str.split, options.split("--")) if words}
    dna_subjects = "blastn" in options
    dna_queries = "--mode blast" in options
    return (
        folder / ("genes" if dna_subjects else "proteins"),
        DATA / "recorded_genes.fasta" if dna_queries else folder / "q.fa",
        *(word for name, values in given.items() for word in (f"--{name}", *values)),
    )


@pytest.mark.parametrize(("common", "change"), CHANGES)
def test_an_option_that_changes_the_hits_must_match(folder, common, change):
    # Two subjects of one length, so that only their ids tell the selections apart.
    Path("first").write_text("copy\n")
    Path("second").write_text("last\n")
    without, changed = inputs(folder, common), inputs(folder, f"{common} {change}")
    for shard, merge in (without, changed), (changed, without):
        search(*shard, "--shard", "1/1", "-o", "part")
        search(*shard, "--merge", "part", "-o", "merged")
        done = try_search(*merge, "--merge", "part")
        assert (done.returncode, done.stdout) == (1, "")
        assert "other options" in done.stderr


@pytest.mark.parametrize(
    "change", ["--outfmt 0", "--order evalue", "--scan exact", "--cpu-isa scalar", "--threads 3"]
)
def test_the_others_are_free(folder, change):
    search(*inputs(folder, ""), "--shard", "1/1", "-o", "part")
    changed = inputs(folder, change)
    assert search(*changed, "--merge", "part") == search(*changed)
