"""The workloads. Each yields its rows, and raises Failure if an answer is wrong."""

import argparse
import hashlib
import json
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO

from calibrate import Record, as_fasta, read_fasta
from inputs import PLANTED, Inputs
from peers import build_peers, cpu_peers, gpu_peers
from results import OURS, OURS_EXACT, Row
from timing import (
    Entrant,
    Failure,
    check_exit,
    count_lines,
    load_into_cache,
    output_of,
    race,
    words,
)

Rows = Iterator[Row]
# About 15 seconds on one AVX2 core.
SINGLE_THREAD_CELLS = 15 * 28e9


def ask(question: IO[str], answer: IO[str], query: Record) -> tuple[float, int]:
    """The seconds until the last row of an interactive answer has come, and its hits."""
    start = time.perf_counter()
    print(as_fasta([query]), file=question, flush=True)
    for line in answer:
        if line.startswith("# ") and line.endswith(" hits found\n"):
            hits = int(line.split()[1])
            if all(answer.readline() for _ in range(hits)):
                return time.perf_counter() - start, hits
    raise Failure("the session ended before it had answered")


class Workloads:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.inputs = Inputs(options)
        self.work: Path = options.work
        self.stats = self.work / "stats.json"
        # The first output of each search, which every other way of running it must repeat.
        self.digests: dict[tuple[Path, Path], bytes] = {}

    def inspect(self, *arguments: object) -> str:
        return output_of(self.options.programs / "sw-inspect", *arguments)

    def residues(self, db: Path) -> int:
        return int(json.loads(self.inspect("--json", db))["residues"])

    def search_line(self, db: Path, device: str, threads: int) -> tuple[object, ...]:
        program = self.options.programs / "sw-search"
        return program, "-d", db, "--device", device, "-t", threads, "--stats", self.stats

    def add_stats(self, row: Row, device: str) -> None:
        stats = json.loads(self.stats.read_text())
        row.scan_tcups = stats["cells"] / max(stats["seconds"]["scan"], 1e-6) / 1e12
        row.rescored = stats["cells_rescored"] / stats["cells"]
        if device != "cpu":
            row.machine = stats["device"]

    def search(
        self, name: str, db: Path, queries: Path, *flags: object, runs: int, cpus: int = 0
    ) -> Entrant:
        """Our search: on the chosen device, or else on this many CPU threads."""
        device = "cpu" if cpus else self.options.device

        def examine(row: Row, output: Path) -> None:
            self.add_stats(row, device)
            row.hits = count_lines(output)
            with output.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").digest()
            if self.digests.setdefault((db, queries), digest) != digest:
                kept = output.rename(self.work / "different.tsv")
                raise Failure(f"its output, {kept}, differs from that of the first such search")

        line = *self.search_line(db, device, cpus or self.options.threads), "-q", queries, *flags
        return Entrant(name, line, runs, [db, queries], examine=examine)

    def exact(self, db: Path, queries: Path, runs: int) -> Entrant:
        return self.search(OURS_EXACT, db, queries, "--scan", "exact", runs=runs)

    def both_scans(self, db: Path, queries: Path, exact_runs: int) -> list[Entrant]:
        default = self.search(OURS, db, queries, runs=self.options.runs)
        return [default, self.exact(db, queries, exact_runs)]

    def against(self, ours: list[Entrant], peers: Sequence[Entrant]) -> Rows:
        """Races them, and relates each peer to the first of ours."""
        first = None
        for row in race([*ours, *peers], self.work):
            if row.program == ours[0].name:
                first = row
            elif first and any(row.program == peer.name for peer in peers):
                row.machine = first.machine
                row.note = f"{first.program} is {row.seconds / first.seconds:.2f}x as fast"
            yield row

    def on_gpu(self, queries: Path) -> Rows:
        ours = self.both_scans(self.inputs.grown_database(), queries, self.options.exact_runs)
        return self.against(ours, list(gpu_peers(self.inputs, queries)))

    def many(self) -> Rows:
        return self.on_gpu(self.inputs.many())

    def classic(self) -> Rows:
        return self.on_gpu(self.inputs.classic())

    def one(self) -> Rows:
        return self.on_gpu(self.inputs.one())

    def many_capped(self) -> Rows:
        db, queries = self.inputs.grown_database(), self.inputs.many()
        capped = self.search(OURS, db, queries, "--gpu-memory", "128M", runs=self.options.runs)
        unchecked = (db, queries) not in self.digests
        return race([capped, self.exact(db, queries, int(unchecked))], self.work)

    def peptides(self) -> Rows:
        queries = self.inputs.saved("peptides", self.inputs.pieces(2000, 10, 30))
        db = self.inputs.grown_database()
        return race(self.both_scans(db, queries, self.options.exact_runs), self.work)

    def many_tenfold(self) -> Rows:
        db, queries = self.inputs.grown_database(10), self.inputs.many()
        default = self.search(OURS, db, queries, runs=self.options.long_runs)
        return race([default, self.exact(db, queries, int(self.options.tenfold_exact))], self.work)

    def one_tenfold(self) -> Rows:
        queries, db = self.inputs.one(), self.inputs.grown_database(10)
        return race(self.both_scans(db, queries, self.options.exact_runs), self.work)

    def interactive(self) -> Rows:
        db, device = self.inputs.grown_database(), self.options.device
        queries = self.inputs.pieces(22, 400, 400)
        load_into_cache(db)
        line = *self.search_line(db, device, self.options.threads), "--interactive", "--outfmt", 7
        with subprocess.Popen(
            words(line), stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="latin-1"
        ) as session:
            assert session.stdin and session.stdout
            # The first answer waits for the database to load.
            _, *answers = [ask(session.stdin, session.stdout, query) for query in queries]
            session.communicate()
        check_exit(line, session.returncode)
        times, hits = zip(*answers, strict=True)
        row = Row(OURS, statistics.median(times), len(times), hits=sum(hits))
        row.note = f"for each query; from {min(times) * 1e3:.1f} to {max(times) * 1e3:.1f} ms"
        self.add_stats(row, device)
        yield row

    def beyond_4g(self) -> Rows:
        db = self.inputs.planted_database(self.options.beyond)
        table = [line.split("\t") for line in self.inspect("--batches", db).splitlines()[1:]]
        *earlier, last = [(int(batch[4]), int(batch[5])) for batch in table]
        before, length = sum(residues for residues, _ in earlier), len(PLANTED[1])
        if before <= self.options.beyond or last[1] != length or earlier[-1][1] <= length:
            raise Failure(f"{db}: the planted record is not in a last batch beyond the limit")
        queries = self.inputs.saved("planted", [PLANTED])
        for row in race(self.both_scans(db, queries, 1), self.work):
            top = (self.work / "stdout").read_text().split("\t")[1:4]
            if top != [PLANTED[0], "100.000", str(length)]:
                raise Failure(f"the top hit is {top}, not the planted record")
            row.note = f"top hit is in the last of {len(table)} batches, after {before:,} residues"
            yield row

    def threads(self) -> Rows:
        db, count = self.inputs.grown_database(), self.options.threads
        part = self.inputs.classic_part(SINGLE_THREAD_CELLS / self.residues(db))
        whole, long_runs = self.inputs.classic(), self.options.long_runs
        entrants = [
            self.search("part, one thread", db, part, runs=long_runs, cpus=1),
            self.search("part, all threads", db, part, runs=self.options.runs, cpus=count),
            self.search("whole, all threads", db, whole, runs=long_runs, cpus=count),
        ]
        sizes = [sum(len(text) for _, text in read_fasta(path)) for path in (part, part, whole)]
        rows = list(race(entrants, self.work))
        for row, size in zip(rows, sizes, strict=True):
            speed_up = size / row.seconds / (sizes[0] / rows[0].seconds)
            row.note = f"{size} query residues; speed-up {speed_up:.2f}"
            yield row

    def cpu(self) -> Rows:
        db, queries = self.inputs.real_database(), self.inputs.first_forty()
        options = self.options
        ours = [
            self.search(name, db, queries, "--scan", scan, runs=runs, cpus=options.threads)
            for name, scan, runs in (
                (OURS, "auto", options.runs),
                (OURS_EXACT, "exact", options.exact_runs),
            )
        ]
        return self.against(ours, list(cpu_peers(self.inputs, queries)))

    def builder(self, fasta: Path, db: Path, runs: int, *flags: object) -> Entrant:
        program = self.options.programs / "sw-mkdb"
        line = program, "-t", self.options.threads, *flags, "-o", db, fasta

        def examine(row: Row, _: Path) -> None:
            row.note = f"{row.seconds / self.residues(db) * 1e9:.2f} ns a residue"

        name = " ".join(words(("sw-mkdb", *flags)))
        return Entrant(
            name, line, runs, [fasta], prepare=lambda: db.unlink(missing_ok=True), examine=examine
        )

    def build(self) -> Rows:
        fasta, db, runs = self.inputs.grown_fasta(), self.work / "built.swdb", self.options.runs
        peers = list(build_peers(self.inputs, fasta))
        yield from self.against([self.builder(fasta, db, runs)], peers)
        line = self.options.programs / "sw-inspect", "-t", self.options.threads, "--verify", db
        for row in race([Entrant("sw-inspect --verify", line, runs, [db])], self.work):
            row.note = f"{db.stat().st_size / row.seconds / 1e9:.2f} GB/s"
            yield row

    def build_tenfold(self) -> Rows:
        fasta, db = self.inputs.grown_fasta(10), self.work / "built.swdb"
        capped = self.builder(fasta, db, self.options.long_runs, "--memory", "256M")
        return race([capped], self.work)


WORKLOADS: dict[str, Callable[[Workloads], Rows]] = {
    "many": Workloads.many,
    "classic": Workloads.classic,
    "one": Workloads.one,
    "many-capped": Workloads.many_capped,
    "peptides": Workloads.peptides,
    "many-tenfold": Workloads.many_tenfold,
    "one-tenfold": Workloads.one_tenfold,
    "interactive": Workloads.interactive,
    "beyond-4g": Workloads.beyond_4g,
    "threads": Workloads.threads,
    "cpu": Workloads.cpu,
    "build": Workloads.build,
    "build-tenfold": Workloads.build_tenfold,
}
