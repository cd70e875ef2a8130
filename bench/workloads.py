"""The workloads of protein queries. Each yields rows, and raises Failure on a wrong answer."""

import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import IO

from calibrate import Record, as_fasta, read_fasta
from inputs import PLANTED
from peers import cpu_peers, cudasw, mmseqs_gpu
from results import OURS, Row
from searches import PLAIN, Bench, Rows, Search
from timing import Failure, check_exit, load_into_cache, race, words

# About 15 seconds on one AVX2 core.
SINGLE_THREAD_CELLS = 15 * 28e9


def on_gpu(bench: Bench, queries: Path) -> Rows:
    ours = bench.ours(Search(bench.inputs.large_database(), queries))
    heuristic = mmseqs_gpu(bench.inputs, queries, "-e", 10, "--max-seqs", 500)
    return bench.against([*ours, *cudasw(bench.inputs, queries), *heuristic])


def one_by_device(bench: Bench) -> Rows:
    search = Search(bench.inputs.large_database(), bench.inputs.one(), PLAIN)
    devices = "auto", "cpu"
    return bench.against([bench.entrant(search, f"--device {d}", device=d) for d in devices])


def many_capped(bench: Bench) -> Rows:
    search = Search(bench.inputs.large_database(), bench.inputs.many(), PLAIN)
    capped = bench.entrant(search, "--gpu-memory 128M", "--gpu-memory", "128M")
    return bench.against([capped, bench.entrant(search, runs=int(search not in bench.digests))])


def many_without_dpx(bench: Bench) -> Rows:
    search = Search(bench.inputs.large_database(), bench.inputs.many())
    forced = bench.entrant(search, "without DPX")
    forced.line = "env", "SW_GPU_FORM=half2", *forced.line
    return bench.against([bench.entrant(search), forced])


def peptides(bench: Bench) -> Rows:
    queries = bench.inputs.saved("peptides", bench.inputs.pieces(2000, 10, 30))
    return bench.against(bench.ours(Search(bench.inputs.large_database(), queries)))


def tenfold(bench: Bench, queries: Path, long: bool) -> Rows:
    return bench.against(bench.ours(Search(bench.inputs.tenfold_database(), queries), long=long))


def loading(bench: Bench) -> Rows:
    db = bench.inputs.tenfold_database()
    search = Search(db, bench.inputs.saved("tiny", bench.inputs.pieces(1, 20, 20)))
    for row in race([bench.entrant(search)], bench.work):
        row.note = f"{(row.scan_tcups or 0) * 1e3 / 20:.1f} billion residues a second"
        yield row


def large(bench: Bench) -> Rows:
    db = bench.inputs.tenfold_database()
    return bench.against([bench.entrant(Search(db, bench.inputs.one(), ("-d", db) * 49))])


def iterated(bench: Bench) -> Rows:
    files = bench.inputs.large_database(), bench.inputs.many()
    searches = {
        "one round": Search(*files),
        "three rounds": Search(*files, ("--iterations", 3)),
    }
    one, three = bench.against([bench.entrant(s, name) for name, s in searches.items()])
    assert one.cells and one.scan_tcups and three.cells and three.scan_tcups
    seconds = three.cells / three.scan_tcups - one.cells / one.scan_tcups
    share = (three.cells - one.cells) / (seconds or 1) / one.scan_tcups
    three.note += f"; profiles scan at {share:.2f} of its rate"
    yield from (one, three)


def ask(question: IO[str], answer: IO[str], query: Record) -> tuple[float, int]:
    """The seconds until the last row of an interactive answer has come, and its hits."""
    start = time.perf_counter()
    print(as_fasta([query]), file=question, flush=True)
    for line in answer:
        if line.startswith("# ") and line.endswith(" hits found\n"):
            hits = int(line.split()[1])
            if all(answer.readline() for _ in range(hits)):
                return time.perf_counter() - start, hits
    raise Failure("the search ended before it had answered")


def resident(bench: Bench, db: Path, queries: list[Record]) -> Rows:
    load_into_cache(db)
    options = bench.options
    line = *bench.search_line(db, options.device, options.threads), "--interactive", "--outfmt", 7
    with subprocess.Popen(
        words(line), stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="latin-1"
    ) as search:
        assert search.stdin and search.stdout
        # The first answer waits for the database to load.
        _, *answers = [ask(search.stdin, search.stdout, query) for query in queries]
        search.communicate()
    check_exit(line, search.returncode)
    times, hits = zip(*answers, strict=True)
    row = Row(OURS, statistics.median(times), len(times), hits=sum(hits))
    row.note = f"for each query; from {min(times) * 1e3:.1f} to {max(times) * 1e3:.1f} ms"
    bench.add_stats(row)
    yield row


def beyond_4g(bench: Bench) -> Rows:
    db = bench.inputs.planted_database(bench.options.beyond)
    table = [line.split("\t") for line in bench.inspect("--batches", db).splitlines()[1:]]
    *earlier, last = [(int(batch[4]), int(batch[5])) for batch in table]
    before, length = sum(residues for residues, _ in earlier), len(PLANTED[1])
    if before <= bench.options.beyond or last[1] != length or earlier[-1][1] <= length:
        raise Failure(f"{db}: the planted record is not in a last batch beyond the limit")
    for row in race(bench.ours(Search(db, bench.inputs.saved("planted", [PLANTED]))), bench.work):
        top = (bench.work / "stdout").read_text().split("\t")[1:4]
        if top != [PLANTED[0], "100.000", str(length)]:
            raise Failure(f"the top hit is {top}, not the planted record")
        row.note = f"top hit is in the last of {len(table)} batches, after {before:,} residues"
        yield row


def threads(bench: Bench) -> Rows:
    db = bench.inputs.large_database()
    search = Search(db, bench.inputs.classic_part(SINGLE_THREAD_CELLS / bench.residues(db)))
    alone = bench.entrant(search, "one thread", runs=1, device="cpu", threads=1)
    return bench.against([bench.entrant(search, "all threads", device="cpu"), alone])


def cpu(bench: Bench) -> Rows:
    search = Search(bench.inputs.small_database(), bench.inputs.first_forty(), PLAIN)
    return bench.against([*bench.ours(search, "cpu"), *cpu_peers(bench.inputs, search.queries)])


def inter_query(bench: Bench) -> Rows:
    inputs = bench.inputs
    few = inputs.saved("ten", read_fasta(inputs.many())[:10])
    # Scores alone would print every pair, and a list of hits is cut differently each way round.
    # Only plain scores are the same both ways.
    flags = "--evalue", "inf", "--min-score", 100, "--max-hits", 0, *PLAIN
    searches = {
        "few queries": Search(inputs.small_database(), few, flags),
        "few subjects": Search(inputs.database(few), inputs.unpacked("DB.fasta"), flags),
    }
    return bench.against([bench.entrant(s, name, device="cpu") for name, s in searches.items()])


WORKLOADS: dict[str, Callable[[Bench], Rows]] = {
    "many": lambda bench: on_gpu(bench, bench.inputs.many()),
    "classic": lambda bench: on_gpu(bench, bench.inputs.classic()),
    "one": lambda bench: on_gpu(bench, bench.inputs.one()),
    "one-by-device": one_by_device,
    "many-capped": many_capped,
    "many-without-dpx": many_without_dpx,
    "peptides": peptides,
    "iterated": iterated,
    "many-tenfold": lambda bench: tenfold(bench, bench.inputs.many(), long=True),
    "one-tenfold": lambda bench: tenfold(bench, bench.inputs.one(), long=False),
    "loading": loading,
    "large": large,
    "resident": lambda bench: resident(
        bench, bench.inputs.large_database(), bench.inputs.pieces(22, 400, 400)
    ),
    "resident-tenfold": lambda bench: resident(
        bench, bench.inputs.tenfold_database(), read_fasta(bench.inputs.one()) * 12
    ),
    "beyond-4g": beyond_4g,
    "threads": threads,
    "cpu": cpu,
    "inter-query": inter_query,
}
