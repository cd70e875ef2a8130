"""The front ends against BLAST and DIAMOND, alone and inside Debian's pipelines."""

import os
import random
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from bases import random_bases
from Bio import SeqIO
from Bio.Data.CodonTable import standard_dna_table
from Bio.Seq import reverse_complement
from fronts import FOLDER, LETTERS, front, programs, treatments, try_front
from searching import mutated
from support import PROTEINS, QUERIES, parse_fasta, rows, write_fasta

REAL = os.environ["PATH"]
OURS = f"{FOLDER}:{REAL}"
RECORDS = parse_fasta(PROTEINS.read_text())
PLAIN = [letters for _, letters in RECORDS if re.fullmatch("M[^BJOUXZ]{150,500}", letters)]


def shell(script, path, folder="."):
    Path(folder).mkdir(exist_ok=True)
    env = {**os.environ, "PATH": path, "SWSEARCH_DEVICE": "cpu", "HOME": str(Path.cwd())}
    line = ["bash", "-e", "-o", "pipefail", "-c", script]
    done = subprocess.run(
        line, cwd=folder, env=env, capture_output=True, text=True, timeout=300, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def both(script):
    """The outputs with the front ends and with the real programs, each from its own folder."""
    return shell(script, OURS, "ours"), shell(script, REAL, "real")


@pytest.mark.parametrize("program", programs())
def test_every_option_of_the_real_help_is_known(program):
    if " " in program:
        real = set(re.findall(r"^--[\w-]+", shell("diamond help", REAL), re.MULTILINE))
    elif program == "jackhmmer":
        real = set(re.findall(r"^  (-\S+)", shell("jackhmmer -h", REAL), re.MULTILINE))
    else:
        real = set(re.findall(r"^ (-\w+)", shell(f"{program} -help", REAL), re.MULTILINE))
    unknown = real - set(treatments(program))
    if unknown and program in ("diamond makedb", "diamond getseq", "diamond dbinfo"):
        tries = "".join(f"{program} {option} 2>&1 </dev/null || true\n" for option in unknown)
        unknown = [line for line in shell(tries, REAL).splitlines() if "not permitted" not in line]
    assert len(real) > 10 and not unknown


def test_a_database_of_diamond_gets_the_command_that_converts_it():
    write_fasta("in.fa", [("sp|P12345|ONE_HUMAN", LETTERS)])
    make, search = "diamond makedb --in in.fa -d db", "diamond blastp -q in.fa -d"
    shell(make, REAL)
    done = try_front(f"{search} db", env={"PATH": OURS})
    assert done.returncode == 1 and "DIAMOND" in done.stderr
    shell(re.search("convert it with: (.* NEW_NAME)", done.stderr)[1], OURS)
    shell(make, OURS)
    assert front(f"{search} NEW_NAME") == front(f"{search} db") != ""


def test_that_command_quotes_the_name():
    write_fasta("in.fa", [("one", LETTERS)])
    shell("mkdir folder; diamond makedb --in in.fa -d folder/db", REAL)
    Path("folder").rename("it's $HOME; x")
    message = shell('name=$(ls -d it*); ! diamond blastp -q in.fa -d "$name/db" 2>&1', OURS)
    shell(re.search("convert it with: (.* NEW_NAME)", message)[1], OURS)
    assert list(Path().glob("NEW_NAME.*"))


@pytest.mark.parametrize("parse", ["", "-parse_seqids"])
def test_ids_and_titles_are_shown_as_blast_shows_them(parse):
    ids = "sp|P12345.2|ONE_HUMAN gi|55|ref|NP_000001.1| WP_000002.1 lcl|here pdb|1ABC|A gnl|d|x a.1"
    records = [(f"{name} a title ", LETTERS[index:]) for index, name in enumerate(ids.split())]
    write_fasta("in.fa", records)
    write_fasta("q.fa", [("q", LETTERS)])
    ours, real = both(f"""
        makeblastdb -dbtype prot -in ../in.fa -out db -logfile log {parse}
        blastdbcmd -db db -entry all
        blastdbcmd -db db -entry all -outfmt '%a %g %o %l %T %t'
        search='blastp -db db -query ../q.fa -comp_based_stats 0 -evalue 1e-9'
        $search -outfmt '6 std sseqid sacc sgi sallseqid sallacc stitle frames sstrand qcovs'
        $search | grep -E '^>|Score|title'
        $search -outfmt 5 | grep -E '<(Hit|Hsp|Iteration)_' | grep -v -e _evalue -e _accession
    """)
    assert ours == real


def test_subjects_that_tie_are_chosen_and_listed_as_in_blast():
    subjects = [LETTERS[:60] + "W" * extra for extra in (0, 0, 40, 0, 40, 0, 40)] + [LETTERS[:50]]
    write_fasta("in.fa", [(f"s{n}", letters) for n, letters in enumerate(subjects)])
    write_fasta("q.fa", [("q", LETTERS[:60])])
    ours, real = both("""
        for most in 1 2 5 9; do
            blastp -subject ../in.fa -query ../q.fa -comp_based_stats 0 -evalue 1e-9 -outfmt 6 \
                -max_target_seqs $most
        done
    """)
    assert ours == real and len(rows(ours)) == 16


def test_diamonds_columns_for_the_same_alignment():
    ours, real = both(f"""
        diamond blastp -d {PROTEINS} -q {QUERIES} -p1 -c1 --quiet --masking 0 --comp-based-stats 0 \
            -f 6 qseqid sseqid qstart sstart cigar qend send qlen slen length pident nident ppos \
            mismatch gapopen gaps score bitscore qcovhsp scovhsp qframe btop qseq sseq full_sseq
    """)
    known = {tuple(row[:5]): row for row in rows(real)}
    same = [row for row in rows(ours) if tuple(row[:5]) in known]
    assert len(same) > 10 and same == [known[tuple(row[:5])] for row in same]


def test_bioperl_reads_format_0_from_sw_search():
    search = f"{FOLDER}/../../sw-search -d {PROTEINS} -q {QUERIES} --max-hsps 2 --outfmt"
    script = """
        $in = Bio::SearchIO->new(-fh => \\*STDIN, -format => "blast");
        while ($r = $in->next_result) { while ($h = $r->next_hit) { while ($a = $h->next_hsp) {
            @row = ($r->query_name, $h->name, $h->length, $a->score, $a->hit_string);
            print join("\\t", @row), "\\n"
        } } }"""
    found = shell(f"{search} 0 | perl -MBio::SearchIO -e '{script}'", REAL)
    assert found == shell(f"{search} '6 qseqid sseqid slen score sseq'", REAL) != ""


def test_prokka_names_the_same_products():
    """The genome is made from the example proteins, and the database from relatives of them."""
    rng = random.Random(1)
    codons = {letter: codon for codon, letter in standard_dna_table.forward_table.items()}
    genes = [
        "TAAGGAGGTTTTAA" + "".join(map(codons.get, gene)) + "TAATTAATTAA" for gene in PLAIN[:30]
    ]
    write_fasta("genome.fna", [("contig", "".join(genes))])
    known = [(f"P{n} ~~~~~~kinase of type {n}~~~", mutated(rng, PLAIN[n])) for n in range(25)]
    write_fasta("sprot", known)
    ours, real = both("""
        mkdir -p db/kingdom/Bacteria && cp ../sprot db/kingdom/Bacteria
        makeblastdb -hash_index -dbtype prot -in db/kingdom/Bacteria/sprot -logfile /dev/null
        prokka --quiet --dbdir db --cpus 2 --notrna --norrna --outdir out --prefix a ../genome.fna
        cut -f 3,7 out/a.tsv
    """)
    assert ours == real and ours.count("kinase of type") >= 20


def test_proteinortho_finds_the_orthologs():
    """Its two modes run side by side, as each spends ten seconds asleep."""
    rng = random.Random(2)
    family = rng.sample(PLAIN, 20)
    for species in "ab":
        genes = [(f"{species}{n}", mutated(rng, gene)) for n, gene in enumerate(family)]
        write_fasta(f"{species}.faa", genes)

    def groups(mode):
        shell(f"cp ../*.faa . && proteinortho -p={mode} -cpus=2 a.faa b.faa", OURS, mode)
        table = rows(Path(mode, "myproject.proteinortho.tsv").read_text())
        return sorted(sorted(row[3:]) for row in table)

    wanted = sorted([f"a{n}", f"b{n}"] for n in range(len(family)))
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(groups, ["blastp+", "diamond"])) == [wanted, wanted]


def changed(bases, places):
    """With another base at each of the places."""
    other = dict(zip("ACGT", "GTAC", strict=True))
    return "".join(other[base] if n in places else base for n, base in enumerate(bases))


def test_kaptive_calls_the_same_locus_and_genes():
    """The locus has drifted, an insertion breaks its second gene, and it lies on two contigs."""
    rng = random.Random(3)
    loci = "/usr/share/kaptive/reference_database/Klebsiella_o_locus_primary_reference.gbk"
    record = next(SeqIO.parse(loci, "genbank"))  # it is OL101
    genes = [gene.location for gene in record.features if gene.type == "CDS"]
    locus = changed(str(record.seq), range(150, len(record), 150))
    middle, end = (genes[1].start + genes[1].end) // 2, genes[3].end
    first = random_bases(rng, 2000) + locus[:middle] + random_bases(rng, 900) + locus[middle:end]
    second = reverse_complement(locus[end:] + random_bases(rng, 2000))
    write_fasta("genome.fna", [("first", first), ("second", second)])
    ours, real = both(f"""
        cp ../genome.fna .
        kaptive.py --threads 2 --assembly genome.fna --k_refs {loci} --out out > log
        tail -n 1 out_table.txt
    """)
    assert ours == real
    assert rows(ours)[0][1] == "OL101" and "OL101_02_rfbA" in rows(ours)[0][10].split(";")


def test_resfinder_calls_the_same_alleles():
    """Among hundreds that differ by a base: two copies, a new variant, and part of a gene."""
    rng = random.Random(4)
    folder = Path("/usr/share/resfinder/db")
    text = (folder / "beta-lactam.fsa").read_text() + (folder / "sulphonamide.fsa").read_text()
    known = {header.split("_")[0]: bases.upper() for header, bases in parse_fasta(text)}
    genes = [
        known["blaKPC-2"],
        reverse_complement(known["blaKPC-2"]),
        known["blaTEM-1B"],
        changed(known["blaCTX-M-14"], {400}),
        changed(known["sul2"][200:], {2}),
    ]
    write_fasta("genome.fna", [("contig", "".join(random_bases(rng, 300) + g for g in genes))])
    ours, real = both(f"""
        /usr/bin/python3 /usr/bin/run_resfinder.py -ifa ../genome.fna -acq -db_res {folder} -o . >&2
        tail -n +2 ResFinder_results_tab.txt
    """)
    assert ours == real
    called = sorted(gene for gene, _ in {(row[0], row[6]) for row in rows(ours)})
    assert called == ["blaCTX-M-14", "blaKPC-2", "blaKPC-2", "blaTEM-1B", "sul2"]


def test_a_long_search_says_so_in_a_log_but_not_into_a_pipe():
    """Kaptive would take the warning for a crash."""
    rng = random.Random(5)
    write_fasta("q.fa", [(f"q{n}", random_bases(rng, 2000)) for n in range(2500)])
    write_fasta("s.fa", [("s", random_bases(rng, 8_000_000))])
    line = [f"{FOLDER}/blastn", "-task", "dc-megablast", "-query", "q.fa", "-outfmt", "6"]
    line += ["-subject", "s.fa", "-evalue", "1e-30"]
    env, log = {**os.environ, "SWSEARCH_DEVICE": "cpu"}, Path("log")
    with log.open("w") as file:
        runs = [subprocess.Popen(line, env=env, stderr=to) for to in (subprocess.PIPE, file)]
    deadline = time.monotonic() + 60
    while not log.read_text() and time.monotonic() < deadline:
        time.sleep(0.1)
    time.sleep(1)
    for run in runs:
        run.kill()
    assert [run.communicate()[1] for run in runs] == [b"", None]
    assert "will take about" in log.read_text()
