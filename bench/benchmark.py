#!/usr/bin/env python3
"""Time our programs side by side with their peers, and check that the answers agree.

Times are the median wall time of whole processes that run in turns, with their files in the page
cache and their default output written to a file. The default scan's TCUPS is an effective rate:
it counts the cells that the bound and the shortcuts ruled out. The database is --swissprot unless
another is named. A peer takes part only if its path is given; none is fetched or built.

workloads:
  best-hit            the best hit of each protein of --proteome; against DIAMOND and MMseqs2-GPU
  best-hit-remote     the same for --remote-proteome
  catalogue           the same for every fourth protein of DB.fasta.gz
  near                best-hit at 90% identity and 80% cover; against diamond --fast
  near-tenfold        near with all the sequences on both sides, and with every tenth
  strains             the proteomes of --strains on themselves; against DIAMOND
  diverse             DB.fasta.gz on itself, likewise
  contigs             the best hit for each gene in the first 200 kb of --genome; against DIAMOND
  many, classic, one  QUERY.fasta.gz, the classic queries, or P07327 alone; against CUDASW++4.0
                      and MMseqs2-GPU
  strains-cores       strains with all the host's cores and with 2; diverse-cores, many-cores
  many-without-dpx    many with the scan of cards that have no DPX instructions
  one-by-device       one with --device auto and with --device cpu
  many-capped         many with --gpu-memory 128M
  peptides            2,000 pieces of the queries, of 10 to 30 residues
  iterated            many in three rounds, beside one
  many-tenfold        many on ten times the database; one-tenfold likewise
  loading             a 20-residue query on ten times the database
  large               one query on 500 times the database
  resident            the wait for a 400-residue query with --interactive
  resident-tenfold    that for P07327, on ten times the database
  beyond-4g           find a record planted after more than 2^32 residues
  dna-rates           the scan rate of blastx, tblastn and blastn beside that of proteins
  resistance          the same for blastn of the chromosome of --genome on --genes
  reads               reads of --genome; against diamond blastx
  genome              contigs with all of --genome
  cluster-diverse     sw-cluster of DB.fasta.gz at 30% identity; against MMseqs2 and DIAMOND
  cluster-near        of the database at 90%; also against CD-HIT
  cluster-sample      the components of 100,000 of the database at 30%

workloads without a GPU:
  best-hit-cpu        100 proteins of best-hit
  near-cpu            those with the filters of near
  self-cpu            the first 2,000 of DB.fasta.gz on themselves
  threads             some classic queries on all threads, and on one
  cpu                 40 queries and DB.fasta.gz; against parasail, diamond, ssearch36 and blastp
  inter-query         10 queries and DB.fasta.gz, and the other way round
  contigs-cpu         blastx of 20 kb of --genome and DB.fasta.gz on one thread; against NCBI's
  build               sw-mkdb against mmseqs createdb, both synced; and sw-inspect --verify
  build-tenfold       sw-mkdb --memory 256M on ten times the database
  pairs               align() and align_pairs() of 300 residues; against the module parasail
"""

import argparse
import os
import platform
import re
import shutil
import sys
from pathlib import Path

import results
from building import BUILD_WORKLOADS
from clustering import CLUSTER_PEERS, CLUSTER_WORKLOADS
from dna import DNA_WORKLOADS
from pairs import PAIR_WORKLOADS
from proteomes import PROTEOME_WORKLOADS
from searches import Bench
from timing import Failure
from workloads import WORKLOADS

ALL_WORKLOADS = PROTEOME_WORKLOADS | WORKLOADS | DNA_WORKLOADS | BUILD_WORKLOADS | PAIR_WORKLOADS
ALL_WORKLOADS |= CLUSTER_WORKLOADS
DEBIAN_DATA = Path("/usr/share/doc/mmseqs2/example-data")
PEERS = {
    "earlier": "the sw-search of an earlier build, with its sw-mkdb beside it",
    "cudasw": "CUDASW++4.0's align, with makedb beside it",
    "parasail": "parasail_aligner",
    "diamond": "diamond",
    "ssearch": "ssearch36",
    "blastp": "blastp, with makeblastdb and blastx beside it",
    "mmseqs": "mmseqs",
    "mmseqs-gpu": "an mmseqs that was built for the GPU",
    "cd-hit": "cd-hit",
}


def program(text: str) -> Path:
    if found := shutil.which(text):
        return Path(found).absolute()
    raise argparse.ArgumentTypeError(f"{text} is not a program")


def absolute(text: str) -> Path:
    return Path(text).absolute()


def count(text: str) -> int:
    if int(text) < 0:
        raise argparse.ArgumentTypeError("it must not be negative")
    return int(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("workloads", nargs="+", choices=ALL_WORKLOADS, metavar="WORKLOAD")
    for name, default, meaning in (
        ("programs", "build", "the folder with our programs and grow_db"),
        ("data", DEBIAN_DATA, "the folder with DB.fasta.gz and QUERY.fasta.gz"),
        ("swissprot", None, "Swiss-Prot as plain FASTA"),
        ("classic", None, "the 20 classic queries: CUDASW++4.0's allqueries.fasta"),
        ("proteome", None, "a genome's proteins as FASTA, plain or gzip"),
        ("remote-proteome", None, "those of a genome with few close relatives in Swiss-Prot"),
        ("genome", None, "a genome as FASTA, plain or gzip"),
        ("genes", None, "genes as plain FASTA, such as those of Debian's resfinder-db"),
        ("work", "build/bench-work", "the folder for generated files, which are reused"),
        ("tsv", None, "the file that rows are added to (default: results.tsv in --work)"),
    ):
        meaning += " (default: %(default)s)" if default else ""
        parser.add_argument(f"--{name}", type=absolute, default=default, help=meaning)
    parser.add_argument("--strains", type=absolute, action="append", help="a proteome; repeat it")
    for name, number, meaning in (
        ("runs", 3, "runs of each program"),
        ("peer-runs", 3, "runs of a peer"),
        ("slow-peer-runs", 1, "runs of DIAMOND's sensitive modes, CUDASW++4.0 and MMseqs2-GPU"),
        ("exact-runs", 1, "runs of --scan exact"),
        ("long-runs", 1, "runs of the slowest workloads"),
        ("long-exact-runs", 0, "runs of --scan exact in those, and in best-hit"),
        ("threads", len(os.sched_getaffinity(0)), "threads for every program"),
        ("beyond", 2**32, "residues before the planted record of beyond-4g"),
        ("genetic-code", 11, "that of --genome"),
        ("reads", 5000, "reads in that workload"),
        ("pairs", 3000, "pairs in that workload"),
        ("rate-queries", 500, "how many of QUERY.fasta.gz dna-rates takes"),
    ):
        meaning += " (default: %(default)s)"
        parser.add_argument(f"--{name}", type=count, default=number, metavar="N", help=meaning)
    parser.add_argument(
        "--skip",
        action="append",
        default=[],
        choices=[*CLUSTER_PEERS, "links"],
        help="in the clustering workloads, leave out a peer, or the count of links; repeat it",
    )
    parser.add_argument("--device", default="gpu", help="for the first list (default: gpu)")
    for name, meaning in PEERS.items():
        parser.add_argument(f"--{name}", type=program, metavar="PROGRAM", help=meaning)
    options = parser.parse_intermixed_args()
    options.tsv = options.tsv or options.work / "results.tsv"
    return options


def processor(threads: int) -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return f"{model[1] if model else platform.machine()}, {threads} thread{'s' * (threads > 1)}"


def main() -> int:
    options = parse_options()
    bench, status = Bench(options), 0
    results.show_heading()
    for name in options.workloads:
        try:
            options.work.mkdir(parents=True, exist_ok=True)
            for row in ALL_WORKLOADS[name](bench):
                row.machine = row.machine or processor(options.threads)
                results.record(options.tsv, name, row)
        except (Failure, OSError) as failure:
            print(f"benchmark: {name} FAILED: {failure}", file=sys.stderr, flush=True)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
