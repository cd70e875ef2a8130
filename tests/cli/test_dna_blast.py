"""DNA searches beside NCBI's programs and Biopython: scripts/test pipelines."""

import io
import random
import subprocess

import pytest
from bases import CODONS, encode, planted, random_bases, reverse_complement
from Bio import SearchIO
from Bio.Data import CodonTable
from searching import mutated, search
from support import AMINO, BUILD, random_protein, rows, write_fasta

OURS, THEIRS = f"{BUILD}/libexec/swsearch/", ""
PLAIN = "-comp_based_stats 0 -seg no"


def blast(folder, line):
    program, *words = line.split()
    words = [word.replace(",", " ") for word in words]
    done = subprocess.run([folder + program, *words], capture_output=True, text=True, check=True)
    return done.stdout


def with_errors(rng, bases, errors):
    return "".join(rng.choice(errors) if rng.random() < 0.03 else base for base in bases)


@pytest.fixture(autouse=True)
def inputs(in_empty_folder):
    rng = random.Random(1)
    proteins = [(f"p{i}", random_protein(rng, rng.randrange(40, 150))) for i in range(12)]
    genes = [encode(rng, mutated(rng, protein)) for _, protein in proteins]
    genes[::2] = map(reverse_complement, genes[::2])
    genome = planted(rng, 30_001, {2000 * i: gene for i, gene in enumerate(genes)})
    reads = [(f"r{i}", random_bases(rng, i) + gene) for i, gene in enumerate(genes)]
    write_fasta("proteins.fa", proteins)
    write_fasta("dna.fa", [("genome", with_errors(rng, genome, "NRYB")), *reads])
    errors = ["", "AC", *"ACGTN"]
    turned = [(name, with_errors(rng, reverse_complement(read), errors)) for name, read in reads]
    write_fasta("reads.fa", turned)


def both(line, subjects, kind):
    for name, folder in ("ours", OURS), ("theirs", THEIRS):
        blast(folder, f"makeblastdb -in {subjects} -dbtype {kind} -out {name}")
        yield blast(folder, f"{line} -db {name}")


def alignments(text, layout):
    return {
        (
            *(result.id, hit.id, hsp.bitscore_raw, hsp.query_range, hsp.hit_range),
            *(hsp.query_frame, hsp.hit_frame, hsp.query_strand, hsp.hit_strand),
        ): hsp
        for result in SearchIO.parse(io.StringIO(text), layout)
        for hit in result
        for hsp in hit
    }


SEARCHES = {
    "blastx": (f"blastx {PLAIN} -query dna.fa", "proteins.fa", "prot"),
    "tblastn": (f"tblastn {PLAIN} -query proteins.fa", "dna.fa", "nucl"),
    "blastn": ("blastn -dust no -word_size 11 -query reads.fa", "dna.fa", "nucl"),
}


@pytest.mark.parametrize(
    ("program", "options"),
    [
        *((p, f"-sum_stats {flag}") for p in ("blastx", "tblastn") for flag in ("true", "false")),
        ("tblastn", "-dbsize 1000000 -matrix PAM70"),
        ("blastn", "-task megablast"),
        ("blastn", "-task blastn"),
        ("blastn", "-task blastn -dbsize 1000000"),
        ("blastn", "-task blastn-short"),
        ("blastn", "-task blastn -reward 2 -penalty -4 -gapopen 2 -gapextend 2"),
        ("blastn", "-task blastn -reward 2 -penalty -7 -gapopen 6 -gapextend 5"),
        ("blastn", "-task blastn -reward 5 -penalty -4 -gapopen 10 -gapextend 6"),
    ],
)
def test_an_alignment_has_blasts_place_and_statistics(program, options):
    line, *database = SEARCHES[program]
    texts = both(f"{line} {options} -evalue 1e-5 -outfmt 5", *database)
    ours, theirs = (alignments(text, "blast-xml") for text in texts)
    shared = ours.keys() & theirs.keys()
    assert len(shared) >= max(0.6 * len(theirs), 12)
    for key in shared:
        evalue = theirs[key].evalue if theirs[key].evalue >= 1e-180 else 0
        assert ours[key].evalue == pytest.approx(evalue, rel=2e-5, abs=0)
        assert ours[key].bitscore == pytest.approx(theirs[key].bitscore, rel=2e-5)


@pytest.mark.parametrize("program", SEARCHES)
def test_text_and_tables_show_frames_as_blast_does(program):
    line, *database = SEARCHES[program]
    line += " -evalue 1e-5" + " -task blastn" * (program == "blastn")
    columns = "6,qseqid,sseqid,qstart,qend,sstart,send,frames,sstrand,qlen,slen,score"
    ours, theirs = (set(t.splitlines()) for t in both(f"{line} -outfmt {columns}", *database))
    assert len(ours & theirs) >= 0.7 * len(theirs) > 0
    ours, theirs = (
        {" ".join(row.split()) for row in text.splitlines() if row.startswith(starts)}
        for starts in [("Query ", "Sbjct ", " Frame", " Strand", "Matrix", "Gap Pen")]
        for text in both(line, *database)
    )
    assert len(ours & theirs) >= 0.6 * len(theirs) > 0
    assert {row for row in theirs if not row.startswith(("Query", "Sbjct"))} <= ours


@pytest.mark.parametrize("code", CodonTable.unambiguous_dna_by_id)
def test_every_genetic_code_is_biopythons(code):
    table = CodonTable.unambiguous_dna_by_id[code].forward_table
    protein = "".join(table.get(codon, "*") for codon in CODONS)
    db = write_fasta("db.fa", [("all", protein + AMINO)])
    queries = write_fasta("q.fa", [("codons", "".join(CODONS))])
    options = ("--mode", "blastx", "--query-gencode", code, "--max-hsps", 1, "--outfmt", "6 qseq")
    assert rows(search(db, queries, *options)) == [[protein]]


@pytest.mark.parametrize("strand", [str, reverse_complement])
@pytest.mark.parametrize("options", ["", "-gapopen 5 -gapextend 2", "-ungapped -xdrop_ungap 20"])
def test_ends_that_score_0_and_drops_are_blasts(options, strand):
    rng = random.Random(3)
    ends = ["", "||.", ".||.", "||||..", "|||.|.", "|||..", "||.||||.."]
    patterns = [end + "|" * 80 + end[::-1] for end in ends]
    if "-ungapped" in options:  # it falls by 11, and by 12
        patterns += ["|" * 80 + fall + "|" * 80 for fall in ("...|...", "......")]
    subjects = [random_bases(rng, len(pattern)) for pattern in patterns]
    other = dict(zip("ACGT", "CGTA", strict=True))
    queries = [
        "".join(base if mark == "|" else other[base] for base, mark in zip(*pair, strict=True))
        for pair in zip(subjects, patterns, strict=True)
    ]
    write_fasta("s.fa", [(f"s{n}", bases) for n, bases in enumerate(subjects)])
    write_fasta("q.fa", [(f"q{n}", strand(bases)) for n, bases in enumerate(queries)])
    columns = "6,qseqid,qstart,qend,sstart,send,nident,score,qseq,sseq"
    line = f"blastn -query q.fa -dust no -evalue 1e-20 {options} -outfmt {columns}"
    ours, theirs = (sorted(rows(text)) for text in both(line, "s.fa", "nucl"))
    assert ours == theirs and len(ours) >= len(patterns)
