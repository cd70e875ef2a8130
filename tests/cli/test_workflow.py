"""The Snakemake workflow, on one machine. SW_SNAKEMAKE names the program."""

import gzip
import os
import random
import re
import subprocess
from pathlib import Path

from searching import families, search
from support import BUILD, PROTEINS, QUERIES, SOURCE, make_db, parse_fasta, run, write_fasta

SMALL_BATCHES = "--batch-size 8K"


def workflow(status=0, **settings):
    """Returns the commands of sw-search that it ran."""
    line = [os.environ.get("SW_SNAKEMAKE", "snakemake"), "-s", SOURCE / "workflow/Snakefile"]
    line += ["-c2", "--printshellcmds", "--scheduler", "greedy", "--config"]
    settings = {"shards": 2, "threads": 1, "device": "cpu", **settings}
    line += [f"{name}={value}" for name, value in settings.items()]
    env = os.environ | {"PATH": f"{BUILD}:{os.environ['PATH']}"}
    env.pop("PYTHONDONTWRITEBYTECODE", None)  # Snakemake takes seconds to compile
    done = subprocess.run(line, env=env, capture_output=True, text=True, timeout=300, check=False)
    assert done.returncode == status, done.stdout + done.stderr
    return re.findall(r"sw-search -t .*", done.stdout + done.stderr)


def output():
    return Path("hits.tsv").read_text()


def test_only_a_new_and_whole_download_is_searched():
    fasta, queries = '-it\'s "my" $HOME.fasta', Path("`false` 'q'")
    queries.write_bytes(QUERIES.read_bytes())
    settings = {"fasta": fasta, "queries": queries, "mkdb_options": SMALL_BATCHES}
    settings["options"] = "--evalue 1e-5 --outfmt '6 std slen'"
    records = parse_fasta(PROTEINS.read_text())
    outputs = set()
    for release in records[::2], records:
        write_fasta(fasta, release)
        assert sum("--shard" in line for line in workflow(**settings)) == 2
        assert output() == search(fasta, queries, "--evalue", "1e-5", "--outfmt", "6 std slen")
        outputs.add(output())
    assert len(outputs) == 2
    write_fasta(fasta, [(header, letters.lower()) for header, letters in records])
    assert workflow(**settings) == [] and output() in outputs
    write_fasta(fasta, records[:20])
    workflow(status=1, **settings)
    assert parse_fasta(run("sw-inspect", "--fasta", "database.swdb")) == records


def test_an_existing_database_is_searched_as_it_is():
    assert workflow(status=1, database="db", queries=QUERIES) == []
    for count in 50, 300:
        make_db("db", write_fasta("s", parse_fasta(PROTEINS.read_text())[:count]))
        before = os.stat("db")
        assert workflow(database="db", queries=QUERIES) and output() == search("s", QUERIES)
        assert os.stat("db").st_ctime_ns == before.st_ctime_ns
    assert workflow(database="db", queries=QUERIES) == []


def test_many_queries_are_split():
    queries, subjects = families(3, count=100, members=1)
    write_fasta("q", queries), write_fasta("s", subjects)
    options = "--outfmt 7 --min-identity 60"
    commands = workflow(fasta="s", queries="q", options=options, output="hits.gz")
    assert sum("--query-shard" in line for line in commands) == 2
    text = gzip.decompress(Path("hits.gz").read_bytes()).decode()
    assert text == search("database.swdb", "q", *options.split())


def test_every_query_gets_its_taxon():
    queries, subjects = families(3, count=100, members=1)
    write_fasta("q", queries), write_fasta("s", subjects)
    make_db("db", "s", "--taxon", "562", "--taxonomy", SOURCE / "tests/data/taxa")
    workflow(database="db", queries="q", options="--lca taxa")
    assert output() == search("db", "q", "--lca", "unsplit")
    assert Path("taxa").read_text() == Path("unsplit").read_text()


def test_each_round_is_sharded():
    options = "-num_iterations 3 --out-pssm pssm"
    commands = workflow(
        fasta=PROTEINS, queries=QUERIES, options=options, mkdb_options=SMALL_BATCHES
    )
    assert sum("--shard" in line for line in commands) == 6
    assert output() == search(PROTEINS, QUERIES, "--iterations", 3, "--out-pssm", "wanted")
    assert Path("pssm").read_text() == Path("wanted").read_text()


def test_a_dna_database_is_built_for_its_mode():
    rng = random.Random(1)
    genes = [(f"g{i}", "".join(rng.choices("ACGT", k=400))) for i in range(6)]
    write_fasta("s", genes), write_fasta("q", genes[1:4])
    Path("ids").write_text("g2\n")
    options = "--mode=blastn --exclude-ids ids"
    workflow(fasta="s", queries="q", options=options, mkdb_options="--batch-size 1K")
    make_db("db", "s", "--alphabet", "nucleotide")
    assert output() == search("db", "q", *options.split()) != ""


def test_a_new_file_with_an_old_time_is_noticed():
    settings = {"fasta": "s", "queries": "q", "database": "new/db", "shards": 1}
    queries, subjects = parse_fasta(QUERIES.read_text()), parse_fasta(PROTEINS.read_text())
    for age, (q, s) in enumerate([(2, 50), (2, 300), (3, 300)]):
        for name, records in ("q", queries[:q]), ("s", subjects[:s]):
            if not Path(name).exists() or parse_fasta(Path(name).read_text()) != records:
                os.utime(write_fasta(name, records), (1e9 - age, 1e9 - age))
        assert workflow(**settings) and output() == search("s", "q")
    Path("q").touch()
    assert workflow(**settings) == []


def test_the_hits_never_replace_an_input():
    Path("q").write_bytes(QUERIES.read_bytes())
    workflow(status=1, fasta=PROTEINS, queries="q", output="./q")
    workflow(status=1, fasta="q", queries=QUERIES, options="--stats q")
    assert Path("q").read_bytes() == QUERIES.read_bytes()


def test_a_device_in_the_options_is_used_or_refused():
    settings = {"fasta": PROTEINS, "queries": QUERIES, "shards": 1, "output": "hits.gz"}
    assert workflow(status=1, options="--device gpu", **settings) == []
    commands = workflow(options="--device cpu", device="", **settings)
    assert {device for line in commands for device in re.findall(r"--device (\w+)", line)} == {
        "cpu"
    }
    assert gzip.decompress(Path("hits.gz").read_bytes()).decode() == search(PROTEINS, QUERIES)


def test_a_refresh_loses_no_taxa():
    letters = parse_fasta(QUERIES.read_text())[0][1]
    write_fasta("s", [("s0", letters), ("s1", letters)])
    Path("map").write_text("s0\t562\n")
    before = make_db(Path("database.swdb"), "s", "--taxon-map", "map").read_bytes()
    settings = {"fasta": "s", "queries": "s", "shards": 1, "options": "--taxa exact:562"}
    assert workflow(status=1, **settings) == []
    assert Path("database.swdb").read_bytes() == before
    workflow(mkdb_options="--taxon-map map", **settings)
    assert {line.split()[1] for line in output().splitlines()} == {"s0"}


def test_slurm_cannot_forget_a_job_between_two_polls():
    """The plugin trusts squeue where MinJobAge is three times this, and polls 180 s apart."""
    profile = (SOURCE / "workflow/slurm/config.yaml").read_text()
    seconds = int(re.search(r"slurm-init-seconds-before-status-checks: (\d+)", profile)[1])
    assert 180 < 3 * seconds <= 300  # Slurm's default


def test_a_clustering_is_sharded():
    write_fasta("s", families(4, members=8)[1])
    options = "--min-identity 40 --min-cover 20 --pairs"
    workflow(task="cluster", fasta="s", database="-db", options=f"{options} merged")
    assert Path("clusters.tsv").read_text() == run("sw-cluster", "s", *options.split(), "whole")
    assert Path("merged").read_text() == Path("whole").read_text() != ""
