"""The table of results: shown as it grows, and kept as TSV."""

import csv
from dataclasses import asdict, dataclass
from pathlib import Path

OURS = "sw-search"
OURS_EXACT = "sw-search --scan exact"
LAYOUT = "{:<14}{:<27}{:>9}{:>8}{:>10}{:>9}{:>9}  {}"


@dataclass
class Row:
    program: str
    seconds: float
    runs: int
    machine: str = ""
    scan_tcups: float | None = None
    rescored: float | None = None
    hits: int | None = None
    peak_rss_mib: int | None = None
    note: str = ""


def cell(value: object) -> str:
    if value is None:
        return ""
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def show(*cells: object) -> None:
    print(LAYOUT.format(*map(cell, cells)).rstrip(), flush=True)


def show_heading() -> None:
    show("workload", "program", "seconds", "TCUPS", "rescored", "hits", "RSS MiB", "")


def record(path: Path, workload: str, row: Row) -> None:
    share = None if row.rescored is None else f"{row.rescored:.2%}"
    rate = None if row.scan_tcups is None else f"{row.scan_tcups:.3f}"
    show(workload, row.program, row.seconds, rate, share, row.hits, row.peak_rss_mib, row.note)
    values = {"workload": workload, **asdict(row)}
    with path.open("a", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        if file.tell() == 0:
            writer.writerow(values.keys())
        writer.writerow(map(cell, values.values()))


def load(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))
