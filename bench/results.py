"""The table of results: shown as it grows, and kept as TSV."""

import csv
from dataclasses import asdict, dataclass
from pathlib import Path

OURS = "sw-search"
OURS_EXACT = "sw-search --scan exact"
EARLIER = "earlier release"
LAYOUT = "{:<17}{:<26}{:>8}{:>8}{:>9}{:>8}{:>9}{:>8}{:>8}  {}"


@dataclass
class Row:
    program: str
    seconds: float
    runs: int
    machine: str = ""
    cells: float | None = None
    scan_tcups: float | None = None
    rescored: float | None = None
    skipped: float | None = None
    hits: int | None = None
    answered: int | None = None  # queries with a hit
    peak_rss_mib: int | None = None
    note: str = ""


def cell(value: object) -> str:
    if value is None:
        return ""
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def show(*cells: object) -> None:
    print(LAYOUT.format(*map(cell, cells)).rstrip(), flush=True)


def show_heading() -> None:
    show(*"workload program seconds TCUPS rescored skipped hits queries MiB".split(), "")


def record(path: Path, workload: str, row: Row) -> None:
    shares = (None if share is None else f"{share:.2%}" for share in (row.rescored, row.skipped))
    rate = None if row.scan_tcups is None else f"{row.scan_tcups:.3f}"
    counts = row.hits, row.answered, row.peak_rss_mib
    show(workload, row.program, row.seconds, rate, *shares, *counts, row.note)
    values = {"workload": workload, **asdict(row)}
    with path.open("a", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        if file.tell() == 0:
            writer.writerow(values.keys())
        writer.writerow(map(cell, values.values()))


def load(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))
