"""The workloads that search with whole proteomes, as annotation and comparison pipelines do."""

from collections.abc import Callable
from pathlib import Path

from calibrate import read_fasta
from peers import diamond_modes
from searches import Bench, Rows, Search
from timing import Failure

BEST_HIT = "--evalue", 1e-5, "--max-hits", 1


def proteome(bench: Bench, option: str) -> Path:
    return bench.inputs.joined(option, [bench.inputs.given(option)])


def best_hit(bench: Bench, option: str) -> Rows:
    inputs, queries = bench.inputs, proteome(bench, option)
    ours = bench.ours(Search(inputs.large_database(), queries, BEST_HIT), long=True)
    ours[0].runs = bench.options.runs
    task = "blastp", "-e", 1e-5, "-k", 1
    peers = diamond_modes(inputs, inputs.large_fasta(), queries, task, "", "--sensitive")
    return bench.against([*ours, *peers])


def best_hit_cpu(bench: Bench) -> Rows:
    records = read_fasta(proteome(bench, "proteome"))
    queries = bench.inputs.saved("hundred", records[:: max(len(records) // 100, 1)][:100])
    search = Search(bench.inputs.large_database(), queries, BEST_HIT)
    return bench.against(bench.ours(search, "cpu", long=True))


def all_against_all(bench: Bench) -> Search:
    if not bench.options.strains:
        raise Failure("give --strains")
    fasta = bench.inputs.joined("strains", bench.options.strains)
    return Search(bench.inputs.database(fasta), fasta, ("--evalue", 1e-3))


def strains(bench: Bench) -> Rows:
    search, task = all_against_all(bench), ("blastp", "-k", 500)
    peers = diamond_modes(bench.inputs, search.queries, search.queries, task, "--more-sensitive")
    return bench.against([*bench.ours(search), *peers])


def few_cores(bench: Bench, search: Search) -> Rows:
    return bench.against([bench.entrant(search), *(bench.on_cores(search, n) for n in (4, 2))])


PROTEOME_WORKLOADS: dict[str, Callable[[Bench], Rows]] = {
    "best-hit": lambda bench: best_hit(bench, "proteome"),
    "best-hit-remote": lambda bench: best_hit(bench, "remote_proteome"),
    "best-hit-cpu": best_hit_cpu,
    "strains": strains,
    "strains-cores": lambda bench: few_cores(bench, all_against_all(bench)),
    "many-cores": lambda bench: few_cores(
        bench, Search(bench.inputs.large_database(), bench.inputs.many())
    ),
}
