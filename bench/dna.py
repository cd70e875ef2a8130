"""The workloads that search DNA."""

import gzip
import random
from collections.abc import Callable
from pathlib import Path
from typing import IO

from calibrate import Record, read_fasta
from peers import searcher
from results import OURS, Row
from timing import Entrant, Failure, output_of, race
from workloads import Rows, Workloads

READ_LENGTH = 150
AS_BASES = bytes(b"ACGT"[byte % 4] for byte in range(256))


def genome_file(bench: Workloads) -> Path:
    if not bench.options.genome:
        raise Failure("give --genome, and its --genetic-code")
    return Path(bench.options.genome)


def genome_bases(bench: Workloads) -> str:
    path = genome_file(bench)
    with gzip.open(path, "rt") if path.suffix == ".gz" else path.open() as file:
        return "".join(line.strip() for line in file if not line.startswith(">"))


def protein_file(bench: Workloads) -> Path:
    return Path(bench.options.proteins or bench.inputs.unpacked("DB.fasta"))


def protein_database(bench: Workloads) -> Path:
    fasta = protein_file(bench)
    line = bench.options.programs / "sw-mkdb", "--quiet", fasta, "-o"
    return bench.inputs.kept(f"{fasta.name}.swdb", lambda path: output_of(*line, path))


def blastx_flags(bench: Workloads) -> tuple[object, ...]:
    return "--mode", "blastx", "--query-gencode", bench.options.genetic_code


def random_bases(rng: random.Random, count: int) -> bytes:
    return rng.randbytes(count).translate(AS_BASES)


def chromosome(bench: Workloads, bases: int) -> Path:
    def write(pipe: IO[bytes]) -> None:
        rng, line = random.Random(1), 1 << 16
        pipe.write(b">chromosome\n")
        for start in range(0, bases, line):
            pipe.write(random_bases(rng, min(line, bases - start)) + b"\n")

    return bench.inputs.database_from_pipe(f"chromosome{bases}", write, "--alphabet", "nucleotide")


def rates(bench: Workloads) -> Rows:
    """Every search has as many cells as the first, and queries with rows of the same lengths."""
    inputs, rng = bench.inputs, random.Random(2)
    proteins = read_fasta(inputs.many())[: bench.options.rate_queries]

    def as_dna(name: str, records: list[Record], bases: int) -> Path:
        made = [(h, random_bases(rng, bases * len(text)).decode()) for h, text in records]
        return inputs.saved(name, made)

    db, queries = inputs.grown_database(), inputs.saved("rate-proteins", proteins)
    size = bench.residues(db)
    searches = {
        "blastp": (db, queries),
        "blastx": (db, as_dna("rate-blastx", proteins[::6], 3)),
        "tblastn": (chromosome(bench, size // 2), queries),
        "blastn": (chromosome(bench, size), as_dna("rate-blastn", proteins[::2], 1)),
    }
    entrants = [
        bench.search(f"{OURS} --mode {mode}", *files, "--mode", mode, runs=bench.options.runs)
        for mode, files in searches.items()
    ]
    rows = list(race(entrants, bench.work))
    for row in rows:
        row.note = f"{(row.scan_tcups or 0) / (rows[0].scan_tcups or 1):.2f} of the protein rate"
        yield row


def contigs(bench: Workloads) -> Rows:
    inputs, bases = bench.inputs, genome_bases(bench)[:20_000]
    records = [(f"contig{at}", bases[at : at + 5000]) for at in range(0, len(bases), 5000)]
    queries, flags = inputs.saved("contigs", records), blastx_flags(bench)
    ours = bench.search(
        OURS, inputs.real_database(), queries, *flags, runs=bench.options.runs, cpus=1
    )
    peers = []
    if program := bench.options.blastp:
        make = (
            program.with_name("makeblastdb"),
            "-dbtype",
            "prot",
            "-in",
            inputs.unpacked("DB.fasta"),
        )
        db = inputs.peer_database("blast", lambda db: (*make, "-out", db))
        line = program.with_name("blastx"), "-db", db, "-query", queries, "-outfmt", 6
        peers.append(
            searcher(inputs, "blastx (heuristic)", (*line, "-query_gencode", flags[-1]), db)
        )
    return bench.against([ours], peers)


def with_share_placed(entrant: Entrant, count: int) -> Entrant:
    examine = entrant.examine

    def add_share(row: Row, output: Path) -> None:
        examine(row, output)
        row.note = f"places {(row.hits or 0) / count:.1%} of the reads"

    entrant.examine = add_share
    return entrant


def reads(bench: Workloads) -> Rows:
    inputs, options, bases, rng = bench.inputs, bench.options, genome_bases(bench), random.Random(3)
    starts = (rng.randrange(len(bases) - READ_LENGTH + 1) for _ in range(options.reads))
    records = [(f"read{i}", bases[at : at + READ_LENGTH]) for i, at in enumerate(starts)]
    queries, fasta = inputs.saved("reads", records), protein_file(bench)
    flags = *blastx_flags(bench), "--evalue", 1e-3, "--max-hits", 1, "--comp-based-stats", 1
    entrants = [bench.search(OURS, protein_database(bench), queries, *flags, runs=options.runs)]
    if program := options.diamond:
        make = program, "makedb", "--in", fasta, "-d"
        db = inputs.peer_database(f"diamond-{fasta.name}", lambda db: (*make, db))
        line = program, "blastx", "-d", db, "-q", queries, "-p", options.threads, "--quiet"
        cut = "-e", 1e-3, "-k", 1, "--query-gencode", options.genetic_code
        for mode in (), ("--very-sensitive",):
            name = " ".join(("diamond", *mode))
            entrants.append(searcher(inputs, name, (*line, *cut, *mode), db))
    return race([with_share_placed(entrant, options.reads) for entrant in entrants], bench.work)


def genome(bench: Workloads) -> Rows:
    flags = "--evalue 1e-5 --comp-based-stats 1 --max-hits 0 --max-hsps 0 --culling-limit 1".split()
    files, runs = (protein_database(bench), genome_file(bench)), bench.options.long_runs
    return race([bench.search(OURS, *files, *blastx_flags(bench), *flags, runs=runs)], bench.work)


DNA_WORKLOADS: dict[str, Callable[[Workloads], Rows]] = {
    "dna-rates": rates,
    "contigs": contigs,
    "reads": reads,
    "genome": genome,
}
