#!/usr/bin/env python3
"""Time our programs side by side with their peers, and check that the answers agree.

Times are the median wall time of whole processes that run in turns, with their files in the page
cache and their default output written to a file. The default scan's TCUPS is an effective rate:
it counts the cells that the bound ruled out. The benchmark database is DB.fasta.gz and 22 locally
shuffled copies of it. A peer takes part only if its path is given; none is fetched or built.

workloads:
  many, classic, one  QUERY.fasta.gz, the classic queries, or P07327 alone; against CUDASW++4.0
  many-capped         many with --gpu-memory 128M
  peptides            2,000 pieces of the queries, of 10 to 30 residues
  many-tenfold        many on ten times the database
  one-tenfold         one on ten times the database
  interactive         the wait for a 400-residue query in a session
  beyond-4g           find a record planted after more than 2^32 residues
  threads             classic on all CPU threads, and a part of it on one
  cpu                 40 queries and DB.fasta.gz, against parasail, diamond, ssearch36 and blastp
  build               sw-mkdb against mmseqs createdb, both synced; and sw-inspect --verify
  build-tenfold       sw-mkdb --memory 256M on ten times the database
  dna-rates           the scan rate of blastx, tblastn and blastn beside that of proteins
  contigs             blastx of 20 kb of --genome and DB.fasta.gz on one thread, against NCBI's
  reads               reads of --genome and --proteins, against diamond blastx
  genome              the best of --proteins for each gene of --genome
"""

import argparse
import os
import platform
import re
import shutil
import sys
from pathlib import Path

import results
from dna import DNA_WORKLOADS
from timing import Failure
from workloads import WORKLOADS, Workloads

ALL_WORKLOADS = WORKLOADS | DNA_WORKLOADS
DEBIAN_DATA = Path("/usr/share/doc/mmseqs2/example-data")
PEERS = {
    "cudasw": "CUDASW++4.0's align, with makedb beside it",
    "parasail": "parasail_aligner",
    "diamond": "diamond",
    "ssearch": "ssearch36",
    "blastp": "blastp, with makeblastdb and blastx beside it",
    "mmseqs": "mmseqs",
}


def program(text: str) -> Path:
    if found := shutil.which(text):
        return Path(found).absolute()
    raise argparse.ArgumentTypeError(f"{text} is not a program")


def absolute(text: str) -> Path:
    return Path(text).absolute()


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("it must be at least 1")
    return int(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("workloads", nargs="+", choices=ALL_WORKLOADS, metavar="WORKLOAD")
    for name, default, meaning in (
        ("programs", "build", "the folder with our programs and grow_db"),
        ("data", DEBIAN_DATA, "the folder with DB.fasta.gz and QUERY.fasta.gz"),
        ("classic", None, "the 20 classic queries: CUDASW++4.0's allqueries.fasta"),
        ("genome", None, "a genome as FASTA, plain or gzip"),
        ("proteins", None, "the FASTA file that reads and genome search (default: DB.fasta.gz)"),
        ("work", "build/bench-work", "the folder for generated files, which are reused"),
        ("tsv", None, "the file that rows are added to (default: results.tsv in --work)"),
    ):
        meaning += " (default: %(default)s)" if default else ""
        parser.add_argument(f"--{name}", type=absolute, default=default, help=meaning)
    for name, number, meaning in (
        ("runs", 3, "runs of each program"),
        ("peer-runs", None, "runs of a peer (default: --runs)"),
        ("exact-runs", None, "runs of --scan exact (default: --runs)"),
        ("long-runs", 1, "runs of the tenfold workloads, genome and the slow cases of threads"),
        ("threads", len(os.sched_getaffinity(0)), "threads for every program"),
        ("copies", 23, "copies of DB.fasta.gz in the benchmark database"),
        ("beyond", 2**32, "residues before the planted record of beyond-4g"),
        ("genetic-code", 11, "that of --genome"),
        ("reads", 100_000, "reads in that workload"),
        ("rate-queries", 500, "how many of QUERY.fasta.gz dna-rates takes"),
    ):
        meaning += " (default: %(default)s)" if number else ""
        parser.add_argument(f"--{name}", type=positive, default=number, metavar="N", help=meaning)
    parser.add_argument("--device", default="gpu", help="not for threads or cpu (default: gpu)")
    parser.add_argument("--tenfold-exact", action="store_true", help="check many-tenfold, slowly")
    for name, meaning in PEERS.items():
        parser.add_argument(f"--{name}", type=program, metavar="PROGRAM", help=meaning)
    options = parser.parse_intermixed_args()
    options.peer_runs = options.peer_runs or options.runs
    options.exact_runs = options.exact_runs or options.runs
    options.tsv = options.tsv or options.work / "results.tsv"
    return options


def processor(threads: int) -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return f"{model[1] if model else platform.machine()}, {threads} thread{'s' * (threads > 1)}"


def main() -> int:
    options = parse_options()
    workloads, status = Workloads(options), 0
    results.show_heading()
    for name in options.workloads:
        try:
            options.work.mkdir(parents=True, exist_ok=True)
            for row in ALL_WORKLOADS[name](workloads):
                row.machine = row.machine or processor(options.threads)
                results.record(options.tsv, name, row)
        except (Failure, OSError) as failure:
            print(f"benchmark: {name} FAILED: {failure}", file=sys.stderr, flush=True)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
