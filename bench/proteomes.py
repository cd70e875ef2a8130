"""The workloads that search with whole proteomes, as annotation and comparison pipelines do."""

from collections.abc import Callable
from pathlib import Path

from calibrate import read_fasta
from peers import diamond_modes, mmseqs_gpu
from searches import Bench, Rows, Search
from timing import Failure

BEST_HIT = "--evalue", 1e-5, "--max-hits", 1
NEAR = "--evalue", 1e-3, "--max-hits", 1, "--min-identity", 90, "--min-query-cover", 80


def proteome(bench: Bench, option: str = "proteome") -> Path:
    return bench.inputs.joined(option, [bench.inputs.given(option)])


def every(bench: Bench, step: int, fasta: Path) -> Path:
    records = read_fasta(fasta)
    return bench.inputs.saved(f"{fasta.stem}-{step}", records[step - 1 :: step] or records[:1])


def best_hit(bench: Bench, queries: Path, with_slow_peers: bool = False) -> Rows:
    inputs = bench.inputs
    ours = bench.beside_slow_exact(Search(inputs.large_database(), queries, BEST_HIT))
    modes = ("", "--sensitive") if with_slow_peers else ("",)
    task = "blastp", "-e", 1e-5, "-k", 1
    peers = [*diamond_modes(inputs, inputs.large_fasta(), queries, task, *modes)]
    if with_slow_peers:
        peers += mmseqs_gpu(inputs, queries, "-e", 1e-5, "--max-accept", 1)
    return bench.against([*ours, *peers])


def near(bench: Bench) -> Rows:
    inputs, queries = bench.inputs, proteome(bench)
    ours = bench.beside_slow_exact(Search(inputs.large_database(), queries, NEAR))
    task = "blastp", "-e", 1e-3, "-k", 1, "--id", 90, "--query-cover", 80
    peers = diamond_modes(inputs, inputs.large_fasta(), queries, task, "--fast")
    return bench.against([*ours, *peers])


def near_tenfold(bench: Bench) -> Rows:
    """Ten times the input is a hundred times the cells."""
    whole = bench.inputs.large_fasta(), proteome(bench)
    sizes = {"a tenth": [every(bench, 10, fasta) for fasta in whole], "all": [*whole]}
    return bench.against(
        [
            bench.entrant(
                Search(bench.inputs.database(subjects), queries, NEAR), name, device="cpu"
            )
            for name, (subjects, queries) in sizes.items()
        ]
    )


def hundred_on_cpu(bench: Bench, flags: tuple[object, ...]) -> Rows:
    records = read_fasta(proteome(bench))
    queries = bench.inputs.saved("hundred", records[:: max(len(records) // 100, 1)][:100])
    search = Search(bench.inputs.large_database(), queries, flags)
    return bench.against(bench.ours(search, "cpu", long=True))


def on_itself(bench: Bench, fasta: Path) -> Search:
    return Search(bench.inputs.database(fasta), fasta, ("--evalue", 1e-3))


def strains(bench: Bench) -> Search:
    if not bench.options.strains:
        raise Failure("give --strains")
    return on_itself(bench, bench.inputs.joined("strains", bench.options.strains))


def diverse(bench: Bench) -> Search:
    return on_itself(bench, bench.inputs.unpacked("DB.fasta"))


def all_pairs(bench: Bench, search: Search) -> Rows:
    fasta, task = search.queries, ("blastp", "-k", 500)
    peers = diamond_modes(bench.inputs, fasta, fasta, task, "", "--more-sensitive")
    return bench.against([*bench.beside_slow_exact(search), *peers])


def self_cpu(bench: Bench) -> Rows:
    fasta = bench.inputs.saved("self", read_fasta(bench.inputs.unpacked("DB.fasta"))[:2000])
    return bench.against(bench.ours(on_itself(bench, fasta), "cpu", long=True))


def two_cores(bench: Bench, search: Search) -> Rows:
    return bench.against([bench.entrant(search), bench.on_cores(search, 2)])


PROTEOME_WORKLOADS: dict[str, Callable[[Bench], Rows]] = {
    "best-hit": lambda bench: best_hit(bench, proteome(bench), with_slow_peers=True),
    "best-hit-remote": lambda bench: best_hit(bench, proteome(bench, "remote_proteome")),
    "catalogue": lambda bench: best_hit(bench, every(bench, 4, bench.inputs.unpacked("DB.fasta"))),
    "near": near,
    "near-tenfold": near_tenfold,
    "best-hit-cpu": lambda bench: hundred_on_cpu(bench, BEST_HIT),
    "near-cpu": lambda bench: hundred_on_cpu(bench, NEAR),
    "self-cpu": self_cpu,
    "strains": lambda bench: all_pairs(bench, strains(bench)),
    "diverse": lambda bench: all_pairs(bench, diverse(bench)),
    "strains-cores": lambda bench: two_cores(bench, strains(bench)),
    "diverse-cores": lambda bench: two_cores(bench, diverse(bench)),
    "many-cores": lambda bench: two_cores(
        bench, Search(bench.inputs.large_database(), bench.inputs.many())
    ),
}
