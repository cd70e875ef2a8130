"""SAM and PAF beside samtools, blastn and DIAMOND: scripts/test pipelines."""

import random
import re
import subprocess
from pathlib import Path

import pytest
from bases import encode, planted, random_bases, reverse_complement
from fronts import FOLDER, write_taxonomy
from searching import search
from support import random_protein, rows, write_fasta

IUPAC = str.maketrans("RYKMBVDH", "YRMKVBHD")


def tool(*line):
    done = subprocess.run(line, capture_output=True, text=True, check=True, timeout=100)
    return done.stdout, done.stderr


def with_errors(rng, bases, errors):
    return "".join(rng.choice(errors) if rng.random() < 0.04 else base for base in bases)


@pytest.fixture(autouse=True)
def inputs(in_empty_folder):
    rng = random.Random(2)
    proteins = [random_protein(rng, rng.randrange(60, 120)) for _ in range(20)]
    genes = [encode(rng, protein) for protein in proteins]
    unsure = [with_errors(rng, gene, "NRYKB") for gene in genes]
    copies = [reverse_complement(with_errors(rng, gene, ["", "GT", "A"])) for gene in genes]
    chromosomes = [
        (name, planted(rng, 10_000, {500 * i: gene for i, gene in enumerate(parts)}))
        for name, parts in [("chr(1)", unsure), ("chr2", copies)]
    ]
    write_fasta("genome.fa", [*chromosomes, ("unused", random_bases(rng, 99))])
    reads = [
        random_bases(rng, i) + with_errors(rng, gene, ["", "AC", *"ACGTN"]) + "TTT"
        for i, gene in enumerate(unsure)
    ]
    reads[::2] = [reverse_complement(read).translate(IUPAC) for read in reads[::2]]
    reads.append(random_bases(rng, 50))
    qualities = ["".join(rng.choices("#+5?@FI", k=len(read))) for read in reads]
    records = enumerate(zip(reads, qualities, strict=True))
    Path("reads.fq").write_text("".join(f"@r{i}\n{s}\n+\n{q}\n" for i, (s, q) in records))
    write_fasta("reads.fa", [(f"r{i}", read) for i, read in enumerate(reads)])
    write_fasta("proteins.fa", [(f"p{i} title", protein) for i, protein in enumerate(proteins)])
    relatives = [with_errors(rng, protein, ["", "WW", *"ACDEFG"]) for protein in proteins]
    relatives.append(random_protein(rng, 50))
    write_fasta("blastp", [(f"q{i}", protein) for i, protein in enumerate(relatives)])
    coding = [random_bases(rng, i % 4) + encode(rng, one) for i, one in enumerate(relatives)]
    coding[::2] = map(reverse_complement, coding[::2])
    write_fasta("blastx", [(f"q{i}", bases) for i, bases in enumerate(coding)])


def sort_and_index(subjects, queries, *options):
    search(subjects, queries, "--evalue", 1e-9, "--outfmt", "sam", "-o", "out.sam", *options)
    assert tool("samtools", "sort", "-o", "out.bam", "out.sam")[1] == ""
    assert tool("samtools", "index", "out.bam")[1] == ""
    return rows(tool("samtools", "view", "out.bam")[0])


@pytest.mark.parametrize("scores", ["", "--match 1 --mismatch -2 --gap-open 0 --gap-extend 2"])
def test_calmd_finds_nothing_to_change(scores):
    line = ["--mode", "blastn", *scores.split()]
    records = sort_and_index("genome.fa", "reads.fq", *line)
    assert {record[1] for record in records} == {"0", "4", "16", "256", "272"}
    again, complaints = tool("samtools", "calmd", "out.bam", "genome.fa")
    assert complaints == "" and [row for row in rows(again) if row[0][0] != "@"] == records
    assert tool("samtools", "fastq", "out.sam")[0] == Path("reads.fq").read_text()


@pytest.mark.parametrize(
    "mode, subjects, queries",
    [
        ("blastp", "proteins.fa", "blastp"),
        ("blastx", "proteins.fa", "blastx"),
        ("tblastn", "genome.fa", "blastp"),
        ("tblastx", "genome.fa", "blastx"),
    ],
)
def test_samtools_takes_every_mode(mode, subjects, queries):
    assert len(sort_and_index(subjects, queries, "--mode", mode)) >= 20


def same_where_placed_alike(ours, theirs, key):
    """Heuristics may put an end or a gap elsewhere, so only those with one key are compared."""
    known = {key(row): row for row in rows(theirs) if row[0][0] != "@"}
    shared = [row for row in rows(ours) if row[0][0] != "@" and key(row) in known]
    assert len(shared) >= 4 and shared == [known[key(row)] for row in shared]


@pytest.mark.parametrize(
    "words, subjects",
    [
        ("", "-db {}"),
        ("SQ", "-subject blastx"),
        ("SR", "-db {}"),
        ("SQ SR", "-db {}.ids -parse_deflines"),
    ],
)
def test_format_17_is_blastns(words, subjects):
    texts = []
    for folder, name in (f"{FOLDER}/", "ours"), ("", "theirs"):
        if "-db" in subjects:
            out = subjects.format(name).split()[1]
            ids = ["-parse_seqids"] * ("ids" in out)
            tool(f"{folder}makeblastdb", *f"-in blastx -dbtype nucl -out {out}".split(), *ids)
        rng = random.Random(4)
        genes = [line for line in Path("blastx").read_text().split() if line[0] != ">"]
        reads = ["GG" + gene[9:70] + rng.choice(["", "TTTT"]) + gene[72:-5] for gene in genes]
        reads[::2] = map(reverse_complement, reads[::2])
        write_fasta("q.fa", [(f"r{i}", read) for i, read in enumerate(reads)])
        line = f"-task blastn -evalue 1e-20 -query q.fa {subjects.format(name)} -outfmt".split()
        texts.append(tool(f"{folder}blastn", *line, f"17 {words}")[0])
    headers = [re.findall(r"^@(?:HD|SQ).*|^@PG\tID:0", text, re.MULTILINE) for text in texts]
    assert headers[0] == headers[1]
    same_where_placed_alike(*texts, lambda row: (row[0], row[5]))


@pytest.mark.parametrize("mode", ["blastp", "blastx"])
def test_formats_101_and_102_are_diamonds(mode):
    write_taxonomy()
    lines = (f"p{i}\tp{i}\t{[9606, 562][i % 2]}\t0\n" for i in range(19))
    Path("map").write_text("accession\taccession.version\ttaxid\tgi\n" + "".join(lines))
    texts = {}
    for program, db in (FOLDER / "diamond", "ours"), ("diamond", "theirs"):
        taxa = "--taxonmap map --taxonnodes nodes.dmp --taxonnames names.dmp"
        tool(program, *f"makedb --in proteins.fa -d {db} {taxa}".split())
        line = f"{mode} -d {db} -q {mode} -p 1 --comp-based-stats 0 --masking 0 -f"
        for number in "101 --salltitles", "102":
            text = tool(program, *f"{line} {number}".split())[0]
            texts.setdefault(number[:3], []).append(re.sub(r"\d\.\d\de-\d+", "E", text))
    headers = [re.findall("^@(?:HD|mm|CO).*", text, re.MULTILINE) for text in texts["101"]]
    assert headers[0] == headers[1]
    same_where_placed_alike(*texts["101"], lambda row: (row[0], row[3], row[5]))
    assert texts["102"][0] == texts["102"][1]
    assert rows(texts["101"][0])[-1] == ["q20", *"4*0", "255", *"**00**"]


def test_format_103_includes_the_ends():
    """DIAMOND 2.1.3 writes no alignments in it, so it is compared with the table."""
    line = FOLDER / "diamond", "blastx", "-d", "proteins.fa", "-q", "blastx", "--unal", "0", "-f"
    table = rows(tool(*line, "6 qstart qend qstrand sstart send nident length score")[0])
    for row, paf in zip(table, rows(tool(*line, "103")[0]), strict=True):
        ends = [*sorted(map(int, row[:2])), *map(int, row[3:5])]
        assert [int(field) + 1 for field in paf[2:4] + paf[7:9]] == ends
        assert [paf[4], *paf[9:11], paf[13]] == [row[2], *row[5:7], f"ZR:i:{row[7]}"]
    assert len(table) == 20
