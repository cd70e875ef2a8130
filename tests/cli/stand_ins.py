"""Small files with the names that the manual's examples use."""

import gzip
import lzma
import random
import shutil
from pathlib import Path

from bases import encode, planted, random_bases
from blastdbs import write_volume
from support import PROTEINS, QUERIES, SOURCE, make_db, parse_fasta, run, write_fasta


def write_proteins(queries):
    """The queries' relatives. Two are from mammals, and the rest from E. coli or its genus."""
    hits = run("sw-search", "-d", PROTEINS, "-q", QUERIES, "--max-hits", 6, "--outfmt", "6 stitle")
    everything = dict(parse_fasta(PROTEINS.read_text()))
    records = [(header, everything[header]) for header in dict.fromkeys(hits.splitlines())]
    taxa = [562, 561] + [562] * (len(records) - 4) + [9606, 10090]
    tagged = [(f"{h} OX={taxon}", s) for (h, s), taxon in zip(records, taxa, strict=True)]

    for name in "uniref90.fasta", "DB.fasta":
        write_fasta(name, tagged)
    Path("uniprot_sprot.fasta.gz").write_bytes(gzip.compress(Path("DB.fasta").read_bytes()))
    Path("proteins.fasta.xz").write_bytes(lzma.compress(Path("DB.fasta").read_bytes(), preset=0))
    make_db("sprot.swdb", "DB.fasta")
    for name in "uniref90.swdb", "trembl.swdb", "all.swdb":
        shutil.copy("sprot.swdb", name)
    run("sw-search", "-d", "sprot.swdb", "-q", QUERIES, "-o", "hits.tsv")
    write_fasta("all.fasta", list(everything.items())[::4])
    Path("blastdb").mkdir()
    write_volume("blastdb/nr", tagged)
    shutil.copytree(SOURCE / "tests/data/taxa", "taxdump")

    write_fasta("lab.fasta", [(f"lab{i}", letters) for i, (_, letters) in enumerate(records)])
    shutil.copy(make_db("lab.swdb", "lab.fasta"), "old.swdb")
    write_fasta("new.fasta", [("lab99", queries[0][1])])
    write_fasta("corrected.fasta", [("lab0", queries[1][1])])
    Path("withdrawn.txt").write_text("lab1\n")
    Path("taxa.csv").write_text("".join(f"lab{i},562\n" for i in range(100)))

    write_fasta("query.fasta", queries[:1])
    family = run("sw-search", "-d", "sprot.swdb", "-q", "query.fasta", "--outfmt", "stockholm")
    Path("family.sto").write_text(family)


def write_dna(queries):
    """A genome with the queries' genes. The first read is from a gene, and the second foreign."""
    rng = random.Random(1)
    genes = [(f"gene{i}", encode(rng, letters)) for i, (_, letters) in enumerate(queries)]
    genome = planted(rng, 6000, {1500 * i: bases for i, (_, bases) in enumerate(genes)})
    write_fasta("genome.fna", [("chromosome", genome)])
    write_fasta("contigs.fna", [("contig1", genome[:3000]), ("contig2", genome[3000:])])
    for name in "genes.fna", "alleles.fna", "amplicons.fna":
        write_fasta(name, genes)
    write_fasta("primers.fna", [("primer", genome[100:122])])
    reads = {"read1": genes[0][1], "read2": random_bases(rng, 150)}
    text = "".join(f"@{name}\n{bases}\n+\n{'I' * len(bases)}\n" for name, bases in reads.items())
    Path("reads.fastq.gz").write_bytes(gzip.compress(text.encode()))


def write_stand_ins():
    """Fills the current folder, which also gets the source tree's examples and workflow."""
    for folder in "examples", "workflow":
        Path(folder).symlink_to(SOURCE / folder)
    queries = parse_fasta(QUERIES.read_text())
    write_fasta("queries.fasta", queries)
    write_proteins(queries)
    write_dna(queries)
