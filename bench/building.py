"""The workloads that build and check a database."""

from collections.abc import Callable
from pathlib import Path

from peers import build_peers
from results import Row
from searches import Bench, Rows
from timing import Entrant, race, words


def builder(bench: Bench, fasta: Path, runs: int, *flags: object) -> Entrant:
    db, program = bench.work / "built.swdb", bench.options.programs / "sw-mkdb"
    line = program, "-t", bench.options.threads, *flags, "-o", db, fasta

    def examine(row: Row, _: Path) -> None:
        row.note = f"{row.seconds / bench.residues(db) * 1e9:.2f} ns a residue"

    name = " ".join(words(("sw-mkdb", *flags)))
    return Entrant(
        name, line, runs, [fasta], prepare=lambda: db.unlink(missing_ok=True), examine=examine
    )


def build(bench: Bench) -> Rows:
    fasta, db, options = bench.inputs.large_fasta(), bench.work / "built.swdb", bench.options
    yield from bench.against(
        [builder(bench, fasta, options.runs), *build_peers(bench.inputs, fasta)]
    )
    line = options.programs / "sw-inspect", "-t", options.threads, "--verify", db
    for row in race([Entrant("sw-inspect --verify", line, options.runs, [db])], bench.work):
        row.note = f"{db.stat().st_size / row.seconds / 1e9:.2f} GB/s"
        yield row


def build_tenfold(bench: Bench) -> Rows:
    fasta, runs = bench.inputs.tenfold_fasta(), bench.options.long_runs
    return race([builder(bench, fasta, runs, "--memory", "256M")], bench.work)


BUILD_WORKLOADS: dict[str, Callable[[Bench], Rows]] = {
    "build": build,
    "build-tenfold": build_tenfold,
}
