"""--lca gives each query's taxon, whatever cuts its list of hits."""

import json
import random
from pathlib import Path

import pytest
from bases import encode
from fronts import front, try_front, write_taxonomy
from searching import search, try_search
from support import make_db, random_protein, rows, write_fasta

RNG = random.Random(8)
PROTEINS = [random_protein(RNG, 100) for _ in range(5)]
# For each query, its subjects' lengths and taxa. 96 residues are within 10%, and 70 are not.
FAMILIES = [
    [(100, 9606), (99, 9606), (96, 10090), (70, 562)],
    [(100, 9606), (70, 10090)],
    [(100, 0), (99, 77), (98, 562)],
    [(100, 9606), (100, 9606), (100, 562)],
    [(100, 0), (70, 562)],
]
WANTED = [
    ["q0", "7711", "phylum", "Chordata"],
    ["q1", "9606", "species", "Homo sapiens"],
    ["q2", "562", "species", "Escherichia coli"],
    ["q3", "1", "no rank", "root"],
    ["q4", "0", "no rank", "unclassified"],
]


@pytest.fixture(autouse=True)
def files(in_empty_folder):
    write_taxonomy()
    subjects = [
        (f"s{i}.{k} OX={taxon}", PROTEINS[i][:length])
        for i, family in enumerate(FAMILIES)
        for k, (length, taxon) in enumerate(family)
    ]
    make_db("db", "--taxonomy", ".", "--batch-size", 200, write_fasta("s.fa", subjects))
    write_fasta("blastp", [(f"q{i}", protein) for i, protein in enumerate(PROTEINS)])
    write_fasta("blastx", [(f"q{i}", encode(RNG, protein)) for i, protein in enumerate(PROTEINS)])


def taxa():
    return rows(Path("taxa").read_text())


@pytest.mark.parametrize("mode", ["blastp", "blastx"])
def test_the_limit_changes_the_table_alone(mode):
    for options in (
        "",
        "--max-hits 1",
        "--max-hits 2 --order evalue",
        "--max-hits 1 --min-identity 9",
    ):
        line = "db", mode, "--mode", mode, "--evalue", 1e-5, *options.split()
        assert search(*line, "--lca", "taxa") == search(*line)
        assert taxa() == WANTED


def test_filters_and_rounds_count():
    search("db", "blastp", "--min-query-cover", 99, "--max-hits", 1, "--lca", "taxa")
    assert [row[1] for row in taxa()] == ["9606", "9606", "0", "1", "0"]
    search("db", "blastp", "--iterations", 2, "--max-hits", 1, "--lca", "taxa")
    assert taxa() == WANTED


def test_a_merge_is_right_or_refused():
    def merge(of_shards, limit):
        line = "db", "blastp", "--max-hits", limit
        for i in 1, 2:
            search(*line, *of_shards, "--shard", f"{i}/2", "-o", f"part{i}")
        assert search(*line, "--merge", "part1", "part2") == search(*line)
        Path("taxa").write_text("")
        return try_search(*line, "--lca", "taxa", "--merge", "part1", "part2")

    assert merge(["--lca", "taxa"], 1).returncode == 0 and taxa() == WANTED
    assert merge([], 9).returncode == 0 and taxa() == WANTED
    refused = merge([], 1)
    assert refused.returncode == 1 and "give the shards --lca too" in refused.stderr
    assert taxa() == []


def test_columns_and_json_have_it_too():
    table = rows(search("db", "blastp", "--max-hits", 1, "--outfmt", "6 qtaxid qlineage"))
    assert table[:2] == [
        ["7711", "Eukaryota; Chordata"],
        ["9606", "Eukaryota; Chordata; Homo sapiens"],
    ]
    assert table[4] == ["0", "N/A"]
    lines = search("db", "blastp", "--lca", "taxa", "--outfmt", "json").splitlines()
    assert json.loads(lines[0])["lca"]["rank"] == "phylum" and json.loads(lines[4])["lca"] is None


def test_diamonds_format_has_the_ancestor_of_its_hits():
    found = rows(front("diamond blastp -d db -q blastp -f 102 --include-lineage"))
    assert [row[:2] for row in found] == [row[:2] for row in WANTED]
    assert found[0][3] == "Eukaryota; Chordata" and found[4] == ["q4", "0", "0", "N/A"]
    assert rows(front("diamond blastp -d db -q blastp -f 102 --top 50"))[1][1] == "7711"
    assert "--taxonnodes" in try_front("diamond blastp -d s.fa -q blastp -f 102").stderr


@pytest.mark.parametrize(
    "db, options, status, words",
    [
        ("s.fa", "--lca taxa", 1, "s.fa: it holds no taxonomy"),
        ("db", "--lca taxa --match 1 --mismatch -1", 2, "--lca needs bit scores"),
        ("db", "--lca taxa --all-scores", 2, "leave --lca out"),
        ("db", "--lca blastp", 2, "input"),
    ],
)
def test_refusals(db, options, status, words):
    done = try_search(db, "blastp", *options.split())
    assert done.returncode == status and words in done.stderr and not Path("taxa").exists()
