"""diamond follows DIAMOND's conventions."""

import gzip
import random
import re
from pathlib import Path

import pytest
from Bio.Data.CodonTable import standard_dna_table
from fronts import LETTERS, front, try_front, write_taxonomy
from support import parse_fasta, random_protein, rows, write_fasta

RECORDS = [(f"s{length} title", LETTERS[:length]) for length in range(100, 60, -1)]
QUERIES = [RECORDS[0], ("none", "PPPP")]
SEARCH = "diamond blastp -d db -q q.fa"
CODONS = {residue: codon for codon, residue in standard_dna_table.forward_table.items()}
GENE = "".join(CODONS[residue] for residue in LETTERS)


@pytest.fixture(autouse=True)
def database(in_empty_folder):
    front("diamond makedb -d db --in", write_fasta("db.fa", RECORDS))
    write_fasta("q.fa", QUERIES)


def lengths(options):
    return [int(length) for length in front(f"{SEARCH} -f 6 slen {options}").split()]


@pytest.mark.parametrize(
    "options, longest, count",
    [
        ("", 100, 25),
        ("-k0 --more-sensitive --iterate -b 2 -c1", 100, 40),
        ("-k 3 --iterate fast sensitive", 100, 3),
        ("-k 3 --no-self-hits", 99, 3),
        ("--top 0 --no-self-hits", 99, 1),
        ("--top 100", 100, 40),
        ("--query-cover 90", 100, 11),
        ("-g 3", 100, 3),
        ("-g 30 --ext full --comp-based-stats 5", 100, 25),
        ("-g 30 -k0", 100, 30),
        ("--min-len-ratio 0.95", 100, 6),
        ("--min-query-len 100", 100, 25),
        ("--min-query-len 101", 0, 0),
        ("-e 1e-300", 0, 0),
        ("-e 1e-300 --min-score 30", 100, 25),
    ],
)
def test_which_hits(options, longest, count):
    assert lengths(options) == list(range(longest, longest - count, -1))


def test_either_cover_comes_before_the_cut():
    other = random_protein(random.Random(1), 100)
    subjects = [("neither", LETTERS[:70] + other), ("whole", LETTERS[:50])]
    write_fasta("s.fa", [*subjects, ("query", other + LETTERS + other)])
    line = "diamond blastp -d s.fa -q q.fa -f 6 sseqid -k2"
    assert front(line).split() == ["query", "neither"]
    assert front(f"{line} --query-or-subject-cover 95").split() == ["query", "whole"]


@pytest.mark.parametrize(
    "options, starts",
    [
        ("--max-hsps 0", [1, 96]),
        ("--max-hsps 2", [1, 96]),
        ("--max-hsps 2 --culling-overlap 100", [1, 21]),
        ("--max-hsps 0 --culling-overlap 100", [1, 21, 96]),
        ("--max-hsps 0 --culling-overlap 0", [1]),
    ],
)
def test_overlapping_alignments_are_culled_before_they_are_counted(options, starts):
    letters = random_protein(random.Random(2), 125)
    write_fasta("q.fa", [("q", letters)])
    write_fasta("s.fa", [("s", ("*" * 200).join([letters[95:], letters[20:80], letters[:70]]))])
    found = rows(front(f"diamond blastp -d s.fa -q q.fa -f 6 qstart hspnum {options}"))
    assert found == [[str(start), str(number)] for number, start in enumerate(starts)]


@pytest.mark.parametrize("least, found", [(1, "81"), (50, "50"), (51, "")])
def test_short_reading_frames_are_masked(least, found):
    write_fasta("reads.fa", [("read", GENE[:150] + "TAA" + GENE[153:243])])
    assert front(f"diamond blastx -d db -q reads.fa -k1 -f 6 length -l {least}").strip() == found


def test_paired_reads_and_their_qualities():
    marks = "".join(chr(35 + at % 60) for at in range(96))
    reads = {"a/1": "TAA" + GENE[:90] + "TAA", "b/1": "A" * 96}
    reads |= {"a/2": GENE[90:186], "b/2": GENE[:96]}
    text = {name: f"@{name}\n{bases}\n+\n{marks}\n" for name, bases in reads.items()}
    for mate in "12":
        Path(f"R{mate}").write_text(text[f"a/{mate}"] + text[f"b/{mate}"])
    line = "diamond blastx -d db -q R1 R2 -k1 --al al --alfmt fastq --un un"
    assert rows(front(f"{line} -f 6 qseqid qnum qqual full_qqual normalized_nident")) == [
        ["a/1", "0", marks[3:93], marks, "0.300000"],
        ["a/2", "1", marks, marks, "0.320000"],
        ["b/2", "3", marks, marks, "0.320000"],
    ]
    assert Path("al").read_text() == text["a/1"] + text["a/2"] + text["b/2"]
    assert parse_fasta(Path("un").read_text()) == [("b/1", reads["b/1"])]


def test_min_score_is_in_bits():
    bits = [float(value) for value in front(f"{SEARCH} -k0 -f 6 bitscore").split()]
    assert 0 < len(lengths("-k0 --min-score 170")) == sum(value >= 170 for value in bits) < 40


def test_an_identity_of_0_does_not_undo_the_other():
    """Galaxy always passes both."""
    write_fasta("q.fa", [("q", LETTERS[:80] + "W" + LETTERS[81:100])])
    exact = lengths("-k0 --id 100")
    assert 0 < len(exact) < 40
    assert lengths("-k0 --id 100 --approx-id 0") == lengths("-k0 --approx-id 100 --id 0") == exact


def test_the_names_of_files():
    assert front("diamond blastp -d db.dmnd -k1", stdin=Path("q.fa").read_text()) != ""
    assert front("diamond blastp -d db.fa -q q.fa") == front(SEARCH)
    for name in "out", "out.gz":
        front(f"{SEARCH} --compress 1 -o {name}")
        assert gzip.decompress(Path("out.gz").read_bytes()).decode() == front(SEARCH)
        Path("out.gz").unlink()


def test_headers_and_queries_without_hits():
    line = f"{SEARCH} -k1 --unal 1 --al al --un un -f"
    table = "s100\ts100\t100\nnone\t*\t-1\n"
    assert front(line, "6 qseqid sseqid pident") == table
    assert [*parse_fasta(Path("al").read_text()), *parse_fasta(Path("un").read_text())] == QUERIES
    line += " 6 qseqid sseqid pident --header"
    assert front(line, "simple") == "qseqid\tsseqid\tpident\n" + table
    fields = "# Fields: Query ID, Subject ID, Percentage of identical matches\n"
    assert re.fullmatch(f"(# .*\n){{2}}{fields}{re.escape(table)}", front(line))


def test_xml():
    write_fasta("q.fa", QUERIES[::-1])
    write_fasta("s.fa", [("sp|P12345|NAME", LETTERS)])
    line = "diamond blastp -d s.fa -q q.fa -f 5"
    wanted = "<(?:BlastOutput_version|Iteration_query-def|Hit_accession)>(.*)<"
    assert re.findall(wanted, front(line)) == ["diamond 2.2.2", "none", "s100 title", "P12345"]
    found = re.findall(wanted, front(f"{line} --unal 0 --no-parse-seqids"))
    assert found == ["diamond 2.2.2", "s100 title", "sp|P12345|NAME"]


def test_the_databases_of_makeblastdb():
    front("makeblastdb -in db.fa -dbtype prot -out other")
    front("diamond prepdb -d other")
    assert front("diamond blastp -d other -q q.fa") == front(SEARCH)
    front("makeblastdb -in db.fa -dbtype prot -taxid 562")
    assert front("diamond blastp -d db.fa -q q.fa -k1 -f 6 staxids") == "562\n"


def test_the_probe_and_the_options_of_bakta():
    assert re.search(r"\d+\.\d+\.\d+", front("diamond help"))[0] == "2.2.2"
    options = "--load-threads 1 --masking 0 --soft-masking 0 --motif-masking 0 --shape-mask 11111"
    options += " --id2 1 --ungapped-evalue 1 --ungapped-evalue-short 1 --gapped-filter-evalue 1"
    assert lengths(f"-k1 {options}") == [100]


@pytest.mark.parametrize(
    "line",
    [
        f"{SEARCH} --un q.fa",
        f"{SEARCH} --al db.dmnd",
        f"{SEARCH} --seqidlist ids --un ids",
        f"{SEARCH} --al old --un old",
        f"{SEARCH} --al old -o /dev/full",
        f"{SEARCH} -o old --un /dev/full",
        f"{SEARCH} -o old --al ids --alfmt fastq",
        "diamond blastx -d db -q reads.fa old -o old",
        "diamond getseq -d db -o db.dmnd",
        "diamond makedb --in db.fa -d db.fa --no-auto-append",
        "diamond makedb --in db.fa --taxonmap ids -d ids --no-auto-append",
    ],
)
def test_a_run_that_fails_replaces_no_file(line):
    Path("ids").write_text("s100\n")
    for name in "old", "reads.fa":
        write_fasta(name, [("read", GENE)])
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert try_front(line).returncode == 1
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_taxa():
    write_taxonomy()
    Path("map").write_text("accession.version\ttaxid\ns100\t9606\ns99\t562\n")
    taxonomy = "--taxonmap map --taxonnodes nodes.dmp --taxonnames names.dmp"
    front(f"diamond makedb -d db --in db.fa {taxonomy}")
    assert rows(front(f"{SEARCH} -k3 -f 6 staxids sscinames sphylums")) == [
        ["9606", "Homo sapiens", "Chordata"],
        ["562", "Escherichia coli", "N/A"],
        ["", "N/A", "N/A"],
    ]
    assert lengths("--taxonlist 2") == [99] and lengths("--taxon-exclude 2,7711 -k1") == [98]


def test_taxa_are_chosen_only_with_a_taxonomy():
    Path("map").write_text("accession.version\ttaxid\ns100\t2\ns99\t562\n")
    front("diamond makedb -d db --in db.fa --taxonmap map")
    for options in "--taxon-exclude 2", "--taxonlist 2", "--taxonlist 2 -d db.fa":
        done = try_front(f"{SEARCH} {options}")
        assert done.returncode == 1 and "--taxonnodes" in done.stderr


def test_lineages_and_ranks():
    write_taxonomy()
    write_fasta("db.fa", [("none", LETTERS[:90]), ("a\x01b\x01c", LETTERS)])
    Path("map").write_text("accession.version\ttaxid\na\t9606\nb\t10090\nc\t562\n")
    taxonomy = "--taxonmap map --taxonnodes nodes.dmp --taxonnames names.dmp"
    front(f"diamond makedb -d db --in db.fa {taxonomy}")
    animal = "Eukaryota; Chordata; "
    lineages = f"Bacteria; Escherichia coli<>{animal}Homo sapiens<>{animal}Mus musculus"
    assert rows(front(f"{SEARCH} -f 6 snum sphylum sspecies sspecies_group slineages")) == [
        ["1", "Chordata", "Escherichia coli;Homo sapiens;Mus musculus", "N/A", lineages],
        ["0", "N/A", "N/A", "N/A", "N/A"],
    ]


def test_a_dash_keeps_its_place():
    front("diamond makedb -d db", stdin=f">s\n-----{LETTERS}\n")
    assert front(f"{SEARCH} -f 6 qstart sstart") == "1\t6\n"
    write_fasta("dash.fa", [("q", f"--{LETTERS}")])
    assert front("diamond blastp -d dash.fa -q dash.fa -f 6 qstart sstart") == "3\t3\n"


def test_getseq_and_dbinfo():
    assert parse_fasta(front("diamond getseq -d db")) == RECORDS
    assert parse_fasta(front("diamond getseq -d db --seq 2 40")) == [RECORDS[1], RECORDS[39]]
    assert re.search(r"Sequences  40\n +Letters  3220\n", front("diamond dbinfo -d db"))


def test_proteins_that_look_like_dna():
    text = ">a\n" + "ACGT" * 100 + "\n"
    done = try_front("diamond makedb -d dna", stdin=text)
    assert done.returncode == 1 and "give --ignore-warnings" in done.stderr
    front("diamond makedb -d dna --ignore-warnings", stdin=text)
    assert front("diamond blastp -d dna --ignore-warnings -f 6 nident", stdin=text) == "400\n"


@pytest.mark.parametrize(
    "line, words",
    [
        ("diamond", "no command"),
        ("diamond cluster -d db --member-cover 80", "'cluster' is not supported"),
        ("diamond view --daa x", "'view' is not supported"),
        ("diamond blastp -q q.fa", "--db"),
        ("diamond blastp -d absent -q q.fa", "absent: "),
        (f"{SEARCH} -f 100", "--outfmt 100 is not supported"),
        (f"{SEARCH} -f 6 normalized_bitscore", "unknown column 'normalized_bitscore'"),
        (f"{SEARCH} --ext global", "not 'global'"),
        (f"{SEARCH} --cbs-angle 50", "--cbs-angle is not supported"),
        (f"{SEARCH} -g 3 --top 5", "cannot go with --top"),
        (f"{SEARCH} db.fa", "--query takes one file"),
        ("diamond blastp -d db -q --fast", "--query needs a value"),
        (f"{SEARCH} -F15", "-F15 is not supported"),
        (f"{SEARCH} --un q.fa", "write elsewhere"),
        ("diamond getseq -d db --seq 41", "from 1 to 40"),
    ],
)
def test_faults(line, words):
    done = try_front(line)
    assert done.returncode == 1 and words in done.stderr
