"""How each peer is run. A peer takes part only if its path was given.

Searches use BLOSUM62, and a gap of k costs 11 + k in each tool's own terms. CUDASW++4.0 is the
exception: it ignores its gap options and charges 10 + k, which is the same amount of work.
"""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from inputs import Inputs
from results import Row
from timing import Entrant, Failure, Line, count_lines, count_queries


def searcher(
    inputs: Inputs,
    name: str,
    line: Line,
    database: Path,
    hits: Callable[[Path], int] | None = None,
) -> Entrant:
    """Without `hits`, its output is a table of them."""

    def examine(row: Row, output: Path) -> None:
        row.hits = hits(output) if hits else count_lines(output)
        row.answered = None if hits else count_queries(output)
        if not row.hits:
            raise Failure("it found nothing")

    reads = [Path(str(line[0])), *database.parent.glob(f"{database.name}*")]
    return Entrant(name, line, inputs.options.peer_runs, reads, examine=examine)


def cudasw(inputs: Inputs, queries: Path) -> Iterator[Entrant]:
    align = inputs.options.cudasw
    if not align:
        return
    db = inputs.peer_database(
        "cudasw", lambda db: (align.with_name("makedb"), inputs.large_fasta(), db)
    )
    # On standard output, its messages and its results would overwrite each other.
    out = inputs.work / "cudasw.txt"
    line = align, "--query", queries, "--db", db, "--of", out
    flags = "--dpx --top 500 --uploadFull --prefetchDBFile".split()
    entrant = searcher(
        inputs, "CUDASW++4.0", (*line, *flags), db, lambda _: count_lines(out, b"Result ")
    )
    runs = inputs.options.slow_peer_runs
    yield replace(entrant, runs=runs, prepare=lambda: out.unlink(missing_ok=True))


def mmseqs_gpu(inputs: Inputs, queries: Path, *flags: object) -> Iterator[Entrant]:
    program = inputs.options.mmseqs_gpu
    if not program:
        return
    create = program, "createdb", inputs.large_fasta()
    plain = inputs.peer_database("mmseqs", lambda db: (*create, db))
    db = inputs.peer_database("mmseqs-padded", lambda db: (program, "makepaddedseqdb", plain, db))
    folder = inputs.work / "mmseqs-search"
    line = program, "easy-search", queries, db, folder / "hits", folder / "tmp", "--gpu", 1
    entrant = searcher(
        inputs, "MMseqs2-GPU", (*line, "--threads", inputs.options.threads, *flags), db
    )
    yield replace(
        entrant,
        runs=inputs.options.slow_peer_runs,
        prepare=lambda: inputs.empty_folder(folder),
        examine=lambda row, _: entrant.examine(row, folder / "hits"),
    )


def parasail(inputs: Inputs, program: Path, queries: Path, fasta: Path) -> Entrant:
    line = program, "-f", fasta, "-q", queries, "-t", inputs.options.threads
    flags = "-x -a sw_striped_profile_sat -m blosum62 -o 12 -e 1 -g /dev/stdout".split()
    return searcher(inputs, "parasail", (*line, *flags), fasta)


def diamond_database(inputs: Inputs, fasta: Path) -> Path:
    make = inputs.options.diamond, "makedb", "--in", fasta, "-d"
    return inputs.peer_database(f"diamond-{fasta.name}", lambda db: (*make, db))


def diamond_modes(
    inputs: Inputs, fasta: Path, queries: Path, task: Line, *modes: str
) -> Iterator[Entrant]:
    """The default mode is "". The sensitive ones run as often as --slow-peer-runs says."""
    options = inputs.options
    for mode in modes if options.diamond else ():
        db = diamond_database(inputs, fasta)
        line = options.diamond, *task, "-d", db, "-q", queries, "-p", options.threads, "--quiet"
        entrant = searcher(inputs, f"diamond {mode}".strip(), (*line, *mode.split()), db)
        yield replace(entrant, runs=options.slow_peer_runs) if "sensitive" in mode else entrant


def diamond(inputs: Inputs, program: Path, queries: Path, fasta: Path) -> Entrant:
    db = diamond_database(inputs, fasta)
    line = program, "blastp", "--swipe", "-d", db, "-q", queries, "-p", inputs.options.threads
    scoring = "--matrix BLOSUM62 --gapopen 11 --gapextend 1 --masking 0 --comp-based-stats 0"
    flags = f"{scoring} --evalue 10 --max-target-seqs 500 --quiet".split()
    return searcher(inputs, "diamond --swipe", (*line, *flags), db)


def ssearch(inputs: Inputs, program: Path, queries: Path, fasta: Path) -> Entrant:
    # The second number of -E turns off the search for further alignments of a pair.
    flags = *"-q -p -s BL62 -f -11 -g -1 -m 8 -b 500".split(), "-E", "10 0"
    line = program, *flags, "-T", inputs.options.threads, queries, fasta
    return searcher(inputs, "ssearch36", line, fasta)


def blast_database(inputs: Inputs, fasta: Path) -> Path:
    make = inputs.options.blastp.with_name("makeblastdb"), "-dbtype", "prot", "-in", fasta, "-out"
    return inputs.peer_database("blast", lambda db: (*make, db))


def blastp(inputs: Inputs, program: Path, queries: Path, fasta: Path) -> Entrant:
    db = blast_database(inputs, fasta)
    line = program, "-db", db, "-query", queries, "-num_threads", inputs.options.threads
    return searcher(inputs, "blastp (heuristic)", (*line, "-outfmt", 6), db)


def cpu_peers(inputs: Inputs, queries: Path) -> Iterator[Entrant]:
    for peer in parasail, diamond, ssearch, blastp:
        if program := getattr(inputs.options, peer.__name__):
            yield peer(inputs, program, queries, inputs.unpacked("DB.fasta"))


def sync_folder(folder: Path) -> None:
    for path in *folder.iterdir(), folder:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def build_peers(inputs: Inputs, fasta: Path) -> Iterator[Entrant]:
    if program := inputs.options.mmseqs:
        folder = inputs.work / "built-mmseqs"
        yield Entrant(
            "mmseqs createdb",
            (program, "createdb", fasta, folder / "db", "-v", 1),
            inputs.options.peer_runs,
            [program, fasta],
            prepare=lambda: inputs.empty_folder(folder),
            finish=lambda: sync_folder(folder),
        )
