"""Runs programs side by side and times each as a whole process."""

import os
import resource
import shlex
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from results import Row

Line = Sequence[object]


class Failure(Exception):
    """A program failed or gave a wrong answer."""


@dataclass
class Entrant:
    """A command to time. Of its hooks, only `finish` counts towards the time."""

    name: str
    line: Line
    runs: int
    reads: Sequence[Path]
    prepare: Callable[[], None] = lambda: None
    finish: Callable[[], None] = lambda: None
    examine: Callable[[Row, Path], None] = lambda row, output: None
    rows: list[Row] = field(default_factory=list)


def words(line: Line) -> list[str]:
    return [str(word) for word in line]


def check_exit(line: Line, status: int, messages: str = "") -> None:
    if status != 0:
        raise Failure(f"{shlex.join(words(line))} ended with status {status}\n{messages}".strip())


def output_of(*line: object) -> str:
    done = subprocess.run(words(line), capture_output=True, text=True, errors="replace")
    check_exit(line, done.returncode, done.stderr[-2000:])
    return done.stdout


def count_lines(path: Path, start: bytes = b"") -> int:
    with path.open("rb") as file:
        return sum(line.startswith(start) for line in file)


def count_queries(table: Path) -> int:
    with table.open("rb") as file:
        return len({line.split(b"\t")[0] for line in file})


def load_into_cache(path: Path) -> None:
    block = bytearray(1 << 20)
    with path.open("rb", buffering=0) as file:
        while file.readinto(block):
            pass


def peak_mib(usage: resource.struct_rusage) -> int | None:
    """A child's peak starts at its parent's, so a smaller one cannot be seen."""
    floor = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss + 1024
    return usage.ru_maxrss // 1024 if usage.ru_maxrss > floor else None


def run_once(entrant: Entrant, work: Path) -> Row:
    output, messages = work / "stdout", work / "stderr"
    entrant.prepare()
    with output.open("wb") as out, messages.open("wb") as err:
        start = time.perf_counter()
        # An idle pipe, because parasail_aligner takes even /dev/null for one more input.
        with subprocess.Popen(
            words(entrant.line), stdin=subprocess.PIPE, stdout=out, stderr=err
        ) as process:
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode == 0:
            entrant.finish()
        seconds = time.perf_counter() - start
    check_exit(entrant.line, process.returncode, messages.read_text("latin-1")[-2000:])
    row = Row(entrant.name, seconds, entrant.runs, peak_rss_mib=peak_mib(usage))
    entrant.examine(row, output)
    return row


def median_row(rows: list[Row]) -> Row:
    middle = sorted(rows, key=lambda row: row.seconds)[(len(rows) - 1) // 2]
    middle.seconds = statistics.median(row.seconds for row in rows)
    middle.peak_rss_mib = max(row.peak_rss_mib or 0 for row in rows) or None
    return middle


def race(entrants: Sequence[Entrant], work: Path) -> Iterator[Row]:
    """Runs the entrants in turns and yields the median of each. One that fails drops out, and is
    raised only at the end, so that the others' figures are not lost."""
    for path in {path for entrant in entrants for path in entrant.reads}:
        load_into_cache(path)
    failures: dict[str, str] = {}
    for turn in range(max(entrant.runs for entrant in entrants)):
        for entrant in entrants:
            if turn < entrant.runs and entrant.name not in failures:
                try:
                    entrant.rows.append(run_once(entrant, work))
                except (Failure, OSError) as failure:
                    failures[entrant.name] = f"{entrant.name}: {failure}"
    for entrant in entrants:
        if entrant.rows and entrant.name not in failures:
            yield median_row(entrant.rows)
    if failures:
        raise Failure("\n".join(failures.values()))
