"""The workloads that search DNA."""

import random
from collections.abc import Callable
from pathlib import Path
from typing import IO

from calibrate import Record, read_fasta
from peers import blast_database, diamond_modes, searcher
from searches import Bench, Rows, Search
from timing import race

READ_LENGTH = 150
AS_BASES = bytes(b"ACGT"[byte % 4] for byte in range(256))


def genome_file(bench: Bench) -> Path:
    return bench.inputs.joined("genome", [bench.inputs.given("genome")])


def genome_bases(bench: Bench) -> str:
    return "".join(bases for _, bases in read_fasta(genome_file(bench)))


def blastx_flags(bench: Bench) -> tuple[object, ...]:
    return "--mode", "blastx", "--query-gencode", bench.options.genetic_code


def random_bases(rng: random.Random, count: int) -> bytes:
    return rng.randbytes(count).translate(AS_BASES)


def chromosome(bench: Bench, bases: int) -> Path:
    def write(pipe: IO[bytes]) -> None:
        rng, line = random.Random(1), 1 << 16
        pipe.write(b">chromosome\n")
        for start in range(0, bases, line):
            pipe.write(random_bases(rng, min(line, bases - start)) + b"\n")

    return bench.inputs.database_from_pipe(f"chromosome{bases}", write, "--alphabet", "nucleotide")


def genes(bench: Bench, every: int, bases: int) -> Path:
    """Random, with so many bases for each residue of some of the large database's proteins."""

    def write(pipe: IO[bytes]) -> None:
        rng = random.Random(1)
        for number, (_, text) in enumerate(read_fasta(bench.inputs.large_fasta())[::every]):
            pipe.write(b">g%d\n%b\n" % (number, random_bases(rng, bases * len(text))))

    return bench.inputs.database_from_pipe(f"genes{every}", write, "--alphabet", "nucleotide")


def beside_proteins(bench: Bench, protein: Search, others: dict[str, Search]) -> Rows:
    searches = {"blastp": protein, **others}
    rows = list(race([bench.entrant(s, name) for name, s in searches.items()], bench.work))
    for row in rows:
        row.note = f"{(row.scan_tcups or 0) / (rows[0].scan_tcups or 1):.2f} of the protein rate"
        yield row


def rates(bench: Bench) -> Rows:
    """Every search has as many cells as the first, and rows of the same lengths."""
    inputs, rng = bench.inputs, random.Random(2)
    proteins = read_fasta(inputs.many())[: bench.options.rate_queries]

    def as_dna(name: str, records: list[Record], bases: int) -> Path:
        made = [(h, random_bases(rng, bases * len(text)).decode()) for h, text in records]
        return inputs.saved(name, made)

    db, queries = inputs.large_database(), inputs.saved("rate-proteins", proteins)
    size = bench.residues(db)
    strands = as_dna("rate-blastn", proteins[::2], 1)
    searches = {
        "blastx": (db, as_dna("rate-blastx", proteins[::6], 3)),
        "tblastn": (genes(bench, 6, 3), queries),
        "blastn": (genes(bench, 1, 1), strands),
        "tblastn, chromosome": (chromosome(bench, size // 2), queries),
        "blastn, chromosome": (chromosome(bench, size), strands),
    }
    modes = {
        name: Search(*files, ("--mode", name.split(",")[0])) for name, files in searches.items()
    }
    return beside_proteins(bench, Search(db, queries), modes)


def resistance(bench: Bench) -> Rows:
    """One long query on a small database, beside the protein search of rates()."""
    inputs = bench.inputs
    proteins = read_fasta(inputs.many())[: bench.options.rate_queries]
    protein = Search(inputs.large_database(), inputs.saved("rate-proteins", proteins))
    longest = max(read_fasta(genome_file(bench)), key=lambda record: len(record[1]))
    db = inputs.database(inputs.given("genes"), "--alphabet", "nucleotide")
    files = db, inputs.saved("chromosome", [longest])
    return beside_proteins(bench, protein, {"blastn": Search(*files, ("--mode", "blastn"))})


def contigs_cpu(bench: Bench) -> Rows:
    inputs, bases = bench.inputs, genome_bases(bench)[:20_000]
    records = [(f"contig{at}", bases[at : at + 5000]) for at in range(0, len(bases), 5000)]
    queries, flags = inputs.saved("contigs", records), blastx_flags(bench)
    search = Search(inputs.small_database(), queries, flags)
    entrants = [bench.entrant(search, device="cpu", threads=1)]
    if program := bench.options.blastp:
        db = blast_database(inputs, inputs.unpacked("DB.fasta"))
        line = program.with_name("blastx"), "-db", db, "-query", queries, "-outfmt", 6
        entrants.append(
            searcher(inputs, "blastx (heuristic)", (*line, "-query_gencode", flags[-1]), db)
        )
    return bench.against(entrants)


def reads(bench: Bench) -> Rows:
    inputs, options, bases, rng = bench.inputs, bench.options, genome_bases(bench), random.Random(3)
    starts = (rng.randrange(len(bases) - READ_LENGTH + 1) for _ in range(options.reads))
    records = [(f"read{i}", bases[at : at + READ_LENGTH]) for i, at in enumerate(starts)]
    queries = inputs.saved("reads", records)
    flags = *blastx_flags(bench), "--evalue", 1e-3, "--max-hits", 1, "--max-hsps", 1
    ours = bench.entrant(Search(inputs.large_database(), queries, flags), runs=options.long_runs)
    task = "blastx", "-e", 1e-3, "-k", 1, "--query-gencode", options.genetic_code
    peers = diamond_modes(inputs, inputs.large_fasta(), queries, task, "", "--sensitive")
    for row in race([ours, *peers], bench.work):
        row.note = f"places {(row.answered or 0) / options.reads:.1%} of the reads"
        yield row


def each_gene(bench: Bench, queries: Path) -> Search:
    flags = "--evalue 1e-5 --max-hits 0 --max-hsps 0 --culling-limit 1".split()
    return Search(bench.inputs.large_database(), queries, (*blastx_flags(bench), *flags))


def contigs(bench: Bench) -> Rows:
    inputs = bench.inputs
    queries = inputs.saved("contig", [("contig", genome_bases(bench)[:200_000])])
    task = "blastx", "--query-gencode", bench.options.genetic_code, "-e", 1e-5
    culling = "--range-culling", "-F", 15, "-k", 1
    peers = diamond_modes(inputs, inputs.large_fasta(), queries, (*task, *culling), "")
    return bench.against([*bench.beside_slow_exact(each_gene(bench, queries)), *peers])


def genome(bench: Bench) -> Rows:
    search = each_gene(bench, genome_file(bench))
    return race([bench.entrant(search, runs=bench.options.long_runs)], bench.work)


DNA_WORKLOADS: dict[str, Callable[[Bench], Rows]] = {
    "dna-rates": rates,
    "resistance": resistance,
    "contigs": contigs,
    "contigs-cpu": contigs_cpu,
    "reads": reads,
    "genome": genome,
}
