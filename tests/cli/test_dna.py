"""blastx, tblastn and blastn, against the scalar search of frames that are made beforehand."""

import random

import pytest
from bases import FRAMES, encode, in_bases, planted, random_bases, reverse_complement, translate
from searching import mutated, search, try_search
from support import make_db, random_protein, rows, write_fasta

REFERENCE = ("--cpu-isa", "scalar", "--scan", "exact", "--alphabet", "protein", "--keep-final-stop")
PLACES = "6 qseqid sseqid score qstart qend sstart send cigar"
EVERY = ("--max-hsps", 0, "--max-drop", 0, "--evalue", "inf", "--min-score", 50)


def table(db, queries, *arguments):
    return [
        tuple(int(field) if field.lstrip("-").isdigit() else field for field in row)
        for row in rows(search(db, queries, *arguments))
    ]


def frames_of(entries):
    frames = [(f"{name}/{f}", translate(bases, f)) for name, bases in entries for f in FRAMES]
    return write_fasta("frames.fa", [entry for entry in frames if entry[1]])


@pytest.fixture(scope="module")
def genes():
    """Proteins, and DNA from a base to a contig that holds their relatives on both strands."""
    rng = random.Random(1)
    proteins = [(f"p{i}", random_protein(rng, rng.randrange(30, 70))) for i in range(4)]
    relatives = [encode(rng, mutated(rng, proteins[i % 4][1])) for i in range(24)]
    either = [reverse_complement(gene) if rng.random() < 0.5 else gene for gene in relatives]
    dna = [(f"read{i}", random_bases(rng, i) + either[i]) for i in range(6)]
    dna += [("tiny", "ACGT"), ("codonless", "AC"), ("gap", "N" * 90 + either[0])]
    dna.append(("contig", planted(rng, 20_000, {1001 * i: either[i] for i in range(20)})))
    return proteins, dna


@pytest.fixture
def files(genes):
    return write_fasta("proteins.fa", genes[0]), write_fasta("dna.fa", genes[1])


def test_blastx_has_the_alignments_of_the_frames(genes, files):
    lengths = {name: len(bases) for name, bases in genes[1]}
    wanted = []
    for row in table(files[0], frames_of(genes[1]), *REFERENCE, *EVERY, "--outfmt", PLACES):
        name, frame = row[0].split("/")
        ends = in_bases(int(frame), lengths[name], *row[3:5])
        wanted.append((name, *row[1:3], *ends, *row[5:], int(frame)))
    found = table(*files, "--mode", "blastx", *EVERY, "--outfmt", PLACES + " qframe")
    assert sorted(found) == sorted(wanted)
    assert {row[-1] for row in found} == set(FRAMES)
    minus = table(*files, "--mode=blastx", "--strand=minus", *EVERY, "--outfmt", PLACES + " qframe")
    assert sorted(minus) == sorted(row for row in wanted if row[-1] < 0)


def test_tblastn_has_the_alignments_of_the_frames(genes, files):
    lengths = {name: len(bases) for name, bases in genes[1]}
    wanted = []
    for row in table(frames_of(genes[1]), files[0], *REFERENCE, *EVERY, "--outfmt", PLACES):
        name, frame = row[1].split("/")
        ends = in_bases(int(frame), lengths[name], *row[5:7])
        wanted.append((row[0], name, *row[2:5], *ends, row[7], int(frame)))
    found = table(*files[::-1], "--mode", "tblastn", *EVERY, "--outfmt", PLACES + " sframe")
    assert sorted(found) == sorted(wanted)
    assert {row[-1] for row in found} == set(FRAMES)


def test_every_score_is_that_of_the_best_frame(genes, files):
    best = {}
    for name, subject, score in table(files[0], frames_of(genes[1]), *REFERENCE, "--all-scores"):
        pair = name.split("/")[0], subject
        best[pair] = max(best.get(pair, 0), score)
    blastx = table(*files, "--mode", "blastx", "--all-scores")
    assert blastx == [(*pair, score) for pair, score in best.items()]
    tblastn = table(*files[::-1], "--mode", "tblastn", "--all-scores")
    assert {(dna, protein): score for protein, dna, score in tblastn} == best


@pytest.mark.parametrize("hsps", [1, 0])
@pytest.mark.parametrize("mode", ["blastx", "tblastn", "blastn"])
def test_the_output_is_the_same_however_it_is_run(genes, files, mode, hsps):
    proteins, dna = files
    alphabet, subjects = ("protein", proteins) if mode == "blastx" else ("nucleotide", dna)
    db = make_db("db.swdb", "--alphabet", alphabet, "--batch-size", 256, subjects)
    reads = write_fasta("reads.fa", genes[1][:-1])
    queries = {"blastx": dna, "tblastn": proteins, "blastn": reads}[mode]
    options = ("--mode", mode, "--max-hsps", hsps, "--evalue", 0.1, "--outfmt", "6 std btop")
    whole = rows(search(db, queries, *options, "--scan", "exact", "-t", 1))
    two = {(q, s) for q in {row[0] for row in whole} for s in first_subjects(whole, q, 2)}
    wanted = [row for row in whole if tuple(row[:2]) in two]
    options += ("--max-hits", 2)
    assert rows(search(subjects, queries, *options, "-t", 3)) == wanted
    for i in 1, 2:
        search(db, queries, *options, "--shard", f"{i}/2", "-o", f"{i}.part")
    assert rows(search(db, queries, *options, "--merge", "1.part", "2.part")) == wanted
    other = "--db-gencode=4" if mode == "tblastn" else "--strand=plus"
    done = try_search(db, queries, *options, other, "--merge", "1.part", "2.part")
    assert "other options" in done.stderr


def first_subjects(found, query, count):
    return list(dict.fromkeys(row[1] for row in found if row[0] == query))[:count]


# So small a database is cut every 1,024 residues, into pieces of 2,048. Each copy has a long gap,
# and crosses the start of one piece and the end of another.
def test_bases_across_a_cut_are_found_once_and_whole():
    rng = random.Random(2)
    query = random_bases(rng, 120)
    copy = query[:60] + "N" * 30 + query[60:]
    starts = [1024 * cut - 11 * cut for cut in range(1, 14)]
    parts = {at: reverse_complement(copy) if at % 2 else copy for at in starts}
    db = write_fasta("db.fa", [("chromosome", planted(rng, 15_000, parts).lower())])
    queries = write_fasta("q.fa", [("q", query)])
    options = ("--mode", "blastn", "--outfmt", "6 score qstart qend sstart send sstrand")
    plus = [(175, 1, 120, at + 1, at + 150, "plus") for at in starts if at % 2 == 0]
    minus = [(175, 1, 120, at + 150, at + 1, "minus") for at in starts if at % 2]
    assert table(db, queries, *options, *EVERY) == plus + minus
    assert table(db, queries, *options, "--evalue", 1e-9) == plus + minus
    assert table(db, queries, *options, "--max-hsps", 1) == plus[:1]


def test_a_gene_across_a_cut_is_found_once_and_whole():
    rng = random.Random(3)
    protein = random_protein(rng, 60)
    gene = encode(rng, protein[:30]) + "N" * 240 + encode(rng, protein[30:])
    starts = [3 * 1024 * cut - 59 * cut for cut in range(1, 8)]
    chromosome = planted(rng, 25_000, dict.fromkeys(starts, gene))
    db = write_fasta("db.fa", [("plus", chromosome), ("minus", reverse_complement(chromosome))])
    queries = write_fasta("q.fa", [("q", protein)])
    options = ("--mode", "tblastn", *EVERY, "--outfmt", "6 sseqid sstart send cigar")
    wanted = [("plus", at + 1, at + 420, "30M80D30M") for at in starts]
    wanted += [("minus", 25_000 - at, 25_000 - at - 419, "30M80D30M") for at in starts]
    assert sorted(table(db, queries, *options)) == sorted(wanted)


@pytest.mark.parametrize("others", [[], [("short", "ACGTTGCA" * 4)]])
def test_the_overlap_holds_the_widest_alignment_of_any_query(others):
    rng = random.Random(7)
    query = random_bases(rng, 1000)
    copy = query[:500] + "N" * 450 + query[500:]
    db = write_fasta("db.fa", [(at, "N" * at + copy + "N" * 3000) for at in range(0, 3000, 300)])
    queries = write_fasta("q.fa", [("q", query), *others])
    found = table(db, queries, "--mode", "blastn", "--all-scores")
    assert [score for name, _, score in found if name == "q"] == [2 * 1000 - 5 - 2 * 450] * 10


@pytest.mark.parametrize("limit", [("--max-hits", 1), ("--top", 0)])
def test_a_segment_that_fails_by_its_subject_s_length_displaces_no_hit(limit):
    rng = random.Random(8)
    protein = random_protein(rng, 300)
    gene = encode(rng, protein[:20])
    db = write_fasta("db.fa", [("contig", "N" * 9000 + gene + "N" * 90_000), ("read", gene[3:])])
    inputs = db, write_fasta("q.fa", [("q", protein)]), "--mode", "tblastn"
    options = (*limit, "--outfmt", "6 sseqid evalue")
    ((name, evalue),) = table(*inputs, *options)
    assert name == "contig"
    for factor, wanted in (1.01, "contig"), (0.99, "read"):
        found = table(*inputs, *options, "--evalue", factor * float(evalue))
        assert [row[0] for row in found] == [wanted]


def test_a_long_query_changes_the_cutting_and_no_result():
    rng = random.Random(4)
    chromosome = random_bases(rng, 40_000)
    db = write_fasta("db.fa", [("chromosome", chromosome)])
    entries = [(f"q{i}", chromosome[3000 * i : 3000 * i + 200]) for i in range(12)]
    entries.insert(5, ("long", chromosome[1000:4000]))
    options = ("--mode", "blastn", "--max-hsps", 0, "--outfmt", "6 qseqid sstart send evalue")
    together = table(db, write_fasta("q.fa", entries), *options)
    assert ("long", 1001, 4000, "0.0") in together
    short = table(db, write_fasta("q.fa", entries[:5] + entries[6:]), *options)
    assert [row for row in together if row[0] != "long"] == short


@pytest.mark.parametrize("whole", [(), ("--max-drop=0", "--mask=none")])
@pytest.mark.parametrize("ties", [(), ("--keep-ties",)])
def test_a_subject_with_many_good_pieces_takes_one_place(ties, whole):
    rng = random.Random(6)
    query = random_bases(rng, 100)
    repeats = planted(rng, 4096, dict.fromkeys(range(1100, 4000, 1024), query))
    alleles = [(f"allele{i}", query[: 90 - i // 2]) for i in range(12)]
    db = write_fasta("db.fa", [*alleles, ("repeats", repeats)])
    queries = write_fasta("q.fa", [("plus", query), ("minus", reverse_complement(query))])
    options = ("--mode=blastn", "--max-hits=2", "--max-hsps=1", "--outfmt=6 sseqid score")
    found = table(db, queries, *options, *ties, *whole)
    assert found == [("repeats", 200), ("allele0", 180), ("allele1", 180)][: 2 + len(ties)] * 2


def test_megablasts_gaps_cost_two_and_a_half():
    bases = random_bases(random.Random(5), 80)
    db = write_fasta("db.fa", [("s", bases[:40] + "NNN" + bases[40:])])
    queries = write_fasta("q.fa", [("q", bases)])
    options = ("--mode=blastn", "--match=1", "--mismatch=-2", "--gap-open=0", "--gap-extend=0")
    options += ("--outfmt", "6 score cigar")
    assert table(db, queries, *options, "--min-score", 72) == [(72, "40M3D40M")]
    assert table(db, queries, *options, "--min-score", 73) == []


def test_reads_come_as_fastq_with_u_and_in_any_code(tmp_path):
    db = write_fasta("db.fa", [("p", "MWWCHWKW")])
    bases = "augUGAugaUGUcayUGAaarUGA"
    (tmp_path / "reads.fq").write_text(f"@r\n{bases}\n+\n{'I' * len(bases)}\n")
    options = ("--mode=blastx", "--max-hsps=1", "--outfmt=6 qseq qstart qend", "--query-gencode")
    assert table(db, "reads.fq", *options, 4) == [("MWWCHWKW", 1, 24)]
    assert "W" not in table(db, "reads.fq", *options, 11)[0][0]


def test_culling_leaves_each_gene_its_hit(genes):
    contig = write_fasta("contig.fa", genes[1][-1:])
    twins = write_fasta("twins.fa", genes[0] + [(f"{n}-part", p[:-8]) for n, p in genes[0]])
    options = ("--mode", "blastx", *EVERY, "--outfmt", "6 qstart qend")
    assert len(table(twins, contig, *options)) > 30
    culled = table(twins, contig, *options, "--culling-limit", 1)
    assert sorted((sum(row) // 2) // 1001 for row in culled) == list(range(20))


@pytest.mark.parametrize(
    ("db", "queries", "options", "named"),
    [
        ("protein", "nucleotide", (), "--mode blastx"),
        ("nucleotide", "protein", (), "--mode tblastn"),
        ("protein", "protein", ("--mode", "blastx"), "--mode blastp"),
        ("nucleotide", "nucleotide", ("--mode", "blastx"), "--mode blastn"),
        ("protein", "nucleotide", ("--mode", "blastn"), "--mode blastx"),
        ("nucleotide", "protein", ("--mode", "blastn"), "--mode tblastn"),
        ("nucleotide", "nucleotide", ("--mode", "tblastn"), "--mode blastn"),
        ("protein", "protein", ("--strand", "plus"), "--mode blastx, tblastx or blastn"),
        ("protein", "nucleotide", ("--mode=blastx", "--query-gencode=7"), "genetic codes"),
        ("protein", "nucleotide", ("--mode=blastx", "--outfmt=a3m"), "frames"),
        ("nucleotide", "nucleotide", ("--mode=blastn", "--matrix=PAM30"), "--match"),
    ],
)
def test_what_does_not_fit_the_mode_is_named(files, db, queries, options, named):
    fasta = dict(zip(("protein", "nucleotide"), files, strict=True))
    done = try_search(make_db("db.swdb", "--alphabet", db, fasta[db]), fasta[queries], *options)
    assert done.returncode in (1, 2)
    assert named in done.stderr
    assert not done.stdout


def test_sum_statistics_halve_the_prior_of_a_lone_alignment_of_bases():
    gene = write_fasta("gene.fa", [("g", random_bases(random.Random(2), 90))])
    options = "--mode", "blastn", "--max-hsps", 1, "--outfmt", "6 evalue"
    plain, off, on = (
        float(search(gene, gene, *options, *more))
        for more in ((), ("--sum-stats", 0), ("--sum-stats", 1))
    )
    assert plain == off and on == pytest.approx(2 * off, rel=0.01, abs=0)
