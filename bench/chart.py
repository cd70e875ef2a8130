#!/usr/bin/env python3
"""Draw the benchmark's results as a bar chart. Of repeated rows, the last one counts."""

import argparse
import sys
from collections.abc import Iterator
from html import escape
from pathlib import Path

from results import EARLIER, OURS, OURS_EXACT, load

TITLES = {
    "best-hit": "E. coli best hits",
    "catalogue": "Mixed best hits",
    "near": "Hits at 90% identity",
    "strains": "Four strains, all pairs",
    "diverse": "20,000 proteins, all pairs",
    "contigs": "Genes of a contig",
    "many": "500 queries",
}
CAPTION = "Whole-process wall time; shorter is better. Each group has its own scale."
WIDTH, BAR_LEFT, BAR_SPAN, LINE, GAP = 760, 190, 290, 22, 14
# Middle tones, which show on white and on black alike.
INK, OUR_COLOUR, PEER_COLOUR = "#777f89", "#2f81f7", "#9aa2ac"

Group = dict[str, dict[str, str]]


def text(x: float, y: int, content: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y + 15}"{attributes}>{escape(content)}</text>'


def draw_group(title: str, group: Group, y: int) -> Iterator[str]:
    times = {program: float(row["seconds"]) for program, row in group.items()}
    yield text(8, y, title, ' font-weight="bold" font-size="14"')
    yield text(BAR_LEFT, y, group[OURS]["machine"], ' font-size="12"')
    for program, seconds in sorted(times.items(), key=lambda item: item[1]):
        y += LINE
        ours = program == OURS
        length = BAR_SPAN * seconds / max(times.values())
        style = f' fill="{OUR_COLOUR}" font-weight="bold"' if ours else ""
        ratio = "" if ours else f" ({seconds / times[OURS]:.1f}\N{MULTIPLICATION SIGN})"
        yield text(BAR_LEFT - 8, y, program, f' text-anchor="end"{style}')
        yield (
            f'<rect x="{BAR_LEFT}" y="{y + 3}" width="{length:.1f}" height="16" rx="2" '
            f'fill="{OUR_COLOUR if ours else PEER_COLOUR}"/>'
        )
        label = f"{seconds:.{2 if seconds < 10 else 1}f} s{ratio}"
        label += f", {int(group[program]['hits']):,} hits"
        yield text(BAR_LEFT + 6 + length, y, label, style)


def draw(groups: dict[str, Group]) -> str:
    shapes: list[str] = []
    y = 4
    for title, group in groups.items():
        shapes += draw_group(title, group, y)
        y += LINE * (len(group) + 1) + GAP
    shapes.append(text(8, y, CAPTION, ' font-size="12"'))
    height = y + LINE + 4
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
        f'viewBox="0 0 {WIDTH} {height}" font-family="Helvetica, Arial, sans-serif" '
        f'font-size="13" fill="{INK}" role="img">'
    )
    return "\n".join([opening, f"<title>{OURS} and its peers</title>", *shapes, "</svg>\n"])


def read_groups(paths: list[Path]) -> dict[str, Group]:
    left_out = OURS_EXACT, EARLIER
    rows = [row for path in paths for row in load(path) if row.get("program") not in left_out]
    groups = {
        title: {row["program"]: row for row in rows if row.get("workload") == workload}
        for workload, title in TITLES.items()
    }
    return {title: group for title, group in groups.items() if OURS in group}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tsv", type=Path, nargs="+", help="written by benchmark.py")
    parser.add_argument("-o", "--output", type=Path, default="docs/speed.svg")
    options = parser.parse_args()
    try:
        if not (groups := read_groups(options.tsv)):
            sys.exit(f"chart: nothing to draw; run one of the workloads {', '.join(TITLES)}")
        options.output.write_text(draw(groups), "utf-8")
    except OSError as error:
        sys.exit(f"chart: {error}")


if __name__ == "__main__":
    main()
