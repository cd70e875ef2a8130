"""The cost of one pair from Python, beside parasail's fastest function for the same result."""

import importlib
import random
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from results import Row
from searches import Bench, Rows
from timing import Failure

LENGTH = 300
AMINO = "ACDEFGHIKLMNPQRSTVWY"
Pairs = list[tuple[str, str]]
Scorer = Callable[[Pairs], list[int]]


def make_pairs(count: int) -> Pairs:
    """Unrelated, remote and close pairs in turn. One change in ten is a gap."""
    rng = random.Random(1)
    pairs = []
    for index in range(count):
        changed, first = (1, 0.6, 0.1)[index % 3], rng.choices(AMINO, k=LENGTH)
        second = [
            "".join(rng.choices(AMINO, k=rng.choices((0, 1, 2), (1, 18, 1))[0]))
            if rng.random() < changed
            else letter
            for letter in first
        ]
        pairs.append(("".join(first), "".join(second)))
    return pairs


def ours(swsearch: Any, traced: bool) -> dict[str, Scorer]:  # noqa: ANN401
    align = partial(swsearch.align, with_alignments=traced)
    align_pairs = partial(swsearch.align_pairs, with_alignments=traced, threads=1)
    return {
        "align()": lambda pairs: [align(a, b).score for a, b in pairs],
        "align_pairs()": lambda pairs: [each.score for each in align_pairs(pairs)],
    }


def parasails(traced: bool) -> dict[str, Scorer]:
    try:
        parasail = importlib.import_module("parasail")
    except ImportError:
        return {}

    def scores(function: Callable[..., Any], pairs: Pairs) -> list[int]:
        results = (function(a, b, 12, 1, parasail.blosum62) for a, b in pairs)
        return [each.score for each in results if not traced or each.cigar.decode is not None]

    names = (f"sw{'_trace' * traced}_{way}" for way in ("striped_16", "striped_sat", "scan_16"))
    return {name: partial(scores, getattr(parasail, name)) for name in names}


def pair_cost(bench: Bench) -> Rows:
    """In CPU seconds on one thread, the least of the runs."""
    sys.path.insert(0, str(bench.options.programs / "python/site"))
    try:
        swsearch = importlib.import_module("swsearch")
    except ImportError as error:
        raise Failure(f"{error}; install the package, or run make check") from None
    pairs, runs = make_pairs(bench.options.pairs), bench.options.runs
    for traced in True, False:
        scorers = ours(swsearch, traced) | parasails(traced)
        wanted = scorers["align()"](pairs)
        seconds = dict.fromkeys(scorers, float("inf"))
        for name, scorer in [*scorers.items()] * runs:
            start = time.process_time()
            scores = scorer(pairs)
            seconds[name] = min(seconds[name], time.process_time() - start)
            if scores != wanted:
                raise Failure(f"the scores of {name} differ from those of align()")
        for name, least in seconds.items():
            note = f"{least / len(pairs) * 1e6:.1f} us a pair, {'with' if traced else 'no'} CIGAR"
            yield Row(name, least, runs, note=note)


PAIR_WORKLOADS: dict[str, Callable[[Bench], Rows]] = {"pairs": pair_cost}
