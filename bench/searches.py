"""Our own searches as entrants. However one is run, it must give the same bytes."""

import argparse
import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from inputs import Inputs
from results import EARLIER, OURS, OURS_EXACT, Row
from timing import Entrant, Failure, Line, count_lines, count_queries, output_of, race

Rows = Iterator[Row]

# The scores that the exact peers compute.
PLAIN = "--comp-based-stats", 0


@dataclass(frozen=True)
class Search:
    """What decides the output."""

    db: Path
    queries: Path
    flags: tuple[object, ...] = ()


class Bench:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.inputs = Inputs(options)
        self.work: Path = options.work
        self.stats = self.work / "stats.json"
        self.digests: dict[Search, bytes] = {}

    def inspect(self, *arguments: object) -> str:
        return output_of(self.options.programs / "sw-inspect", *arguments)

    def residues(self, db: Path) -> int:
        return int(json.loads(self.inspect("--json", db))["residues"])

    def search_line(self, db: Path, device: str, threads: int) -> tuple[object, ...]:
        program = self.options.programs / "sw-search"
        return program, "-d", db, "--device", device, "-t", threads, "--stats", self.stats

    def add_stats(self, row: Row) -> None:
        stats = json.loads(self.stats.read_text())
        row.cells = float(stats["cells"])
        row.scan_tcups = stats["cells"] / max(stats["seconds"]["scan"], 1e-6) / 1e12
        row.rescored = stats["cells_rescored"] / stats["cells"]
        row.skipped = stats.get("cells_skipped", 0) / stats["cells"]
        if stats["device"].startswith("gpu"):
            row.machine = stats["device"]

    def entrant(
        self,
        search: Search,
        name: str = OURS,
        *how: object,
        runs: int | None = None,
        device: str = "",
        threads: int = 0,
    ) -> Entrant:
        """`how` are flags that must not change the output."""

        def examine(row: Row, output: Path) -> None:
            self.add_stats(row)
            row.hits, row.answered = count_lines(output), count_queries(output)
            with output.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").digest()
            if self.digests.setdefault(search, digest) != digest:
                kept = output.rename(self.work / "different.tsv")
                raise Failure(f"its output, {kept}, differs from that of the first such search")

        device, threads = device or self.options.device, threads or self.options.threads
        line: Line = *self.search_line(search.db, device, threads), "-q", search.queries
        runs = self.options.runs if runs is None else runs
        files = [search.db, search.queries]
        return Entrant(name, (*line, *search.flags, *how), runs, files, examine=examine)

    def on_cores(self, search: Search, cores: int) -> Entrant:
        """With no more of the host than this."""
        entrant = self.entrant(search, f"{OURS}, {cores} host cores", threads=cores)
        chosen = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))
        return replace(entrant, line=("taskset", "-c", chosen, *entrant.line))

    def ours(self, search: Search, device: str = "", long: bool = False) -> list[Entrant]:
        """The default search, the exact scan, and the earlier release if there is one."""
        options = self.options
        runs = options.long_runs if long else options.runs
        usual = self.entrant(search, runs=runs, device=device)
        exact_runs = options.long_exact_runs if long else options.exact_runs
        entrants = [
            usual,
            self.entrant(search, OURS_EXACT, "--scan", "exact", runs=exact_runs, device=device),
        ]
        if options.earlier:
            entrants.append(self.earlier(search, device, min(runs, options.peer_runs)))
        return entrants

    def beside_slow_exact(self, search: Search) -> list[Entrant]:
        """The same, where only the exact scan takes long."""
        usual, *others = self.ours(search, long=True)
        return [replace(usual, runs=self.options.runs), *others]

    def earlier(self, search: Search, device: str, runs: int) -> Entrant:
        """It gets the database in its own format, and our default for the correction."""
        program = self.options.earlier

        def convert(path: Path) -> None:
            fasta = self.work / "earlier.fasta"
            fasta.write_text(self.inspect("--fasta", search.db))
            output_of(program.with_name("sw-mkdb"), fasta, "-o", path)

        db = self.inputs.kept(f"earlier-{search.db.name}", convert)
        flags = search.flags if PLAIN[0] in search.flags else (*search.flags, PLAIN[0], 1)
        entrant = self.entrant(Search(db, search.queries, flags), EARLIER, runs=runs, device=device)
        return replace(entrant, line=(program, *entrant.line[1:]))

    def against(self, entrants: Sequence[Entrant]) -> Rows:
        """Races them, and relates the others to the first."""
        first = None
        for row in race(entrants, self.work):
            if row.program == entrants[0].name:
                first = row
            elif first:
                row.machine = row.machine or first.machine
                row.note = f"{first.program} is {row.seconds / first.seconds:.2f}x as fast"
            yield row
