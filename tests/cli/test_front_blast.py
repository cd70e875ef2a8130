"""makeblastdb, blastdbcmd and blastp follow BLAST's conventions."""

import gzip
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from fronts import LETTERS, front, try_front, write_taxonomy
from searching import search
from support import PROTEINS, QUERIES, make_db, packed, parse_fasta, rows, write_fasta

QUERY = f">sp|Q00001|QUERY a query\n{LETTERS}\n"
RECORDS = [
    ("sp|P12345.2|ONE_HUMAN first\x01gi|55|ref|NP_000001.1| second ", LETTERS + "*"),
    ("WP_000002.1 bare", LETTERS[:80]),
    ("lcl|local", LETTERS[:60]),
]


def make(*options, records=RECORDS):
    front("makeblastdb -dbtype prot -out db -in", write_fasta("in.fa", records), *options)


def hits(columns, *options, stdin=QUERY):
    return rows(front("blastp -db db -evalue 1e-9 -outfmt", f"6 {columns}", *options, stdin=stdin))


@pytest.mark.parametrize("options, correction", [("", 1), ("-comp_based_stats F", 0)])
def test_it_is_sw_search_with_blasts_defaults(options, correction):
    front("makeblastdb -dbtype prot -out new/folder/db -in", PROTEINS)
    found = front(f"blastp -db new/folder/db -outfmt 6 -word_size 5 {options} -query", QUERIES)
    same = "--comp-based-stats", correction, "--max-hsps", 0, "--order", "blast"
    assert found == search("new/folder/db.psq", QUERIES, *same) != ""
    assert found == front(f"blastp -outfmt 6 {options} -query", QUERIES, "-subject", PROTEINS)


def test_the_files_that_pipelines_look_for():
    make("-parse_seqids")
    usual = {f"db.p{part}" for part in ("db", "hr", "in", "js", "ot", "sq", "tf", "to")}
    assert {path.name for path in Path().glob("db.*")} == usual | {"db.pog", "db.pos"}
    make("-logfile", "log")
    assert {path.name for path in Path().glob("db.*")} == usual
    assert "added 3 sequences" in Path("log").read_text()


def test_ids_are_parsed_only_on_request():
    columns = "sseqid saccver sacc sallacc sallgi stitle slen"
    make()
    first = "sp|P12345.2|ONE_HUMAN"
    all_ids = f"{first};gi|55|ref|NP_000001.1|"
    assert hits(columns)[0] == [first, first, first, all_ids, "0;0", f"{first} first", "101"]
    make("-parse_seqids")
    assert hits(columns) == [
        [first, "P12345.2", "P12345", "P12345;NP_000001", "0;55", "first", "101"],
        ["ref|WP_000002.1|", "WP_000002.1", "WP_000002", "WP_000002", "0", "bare", "80"],
        ["local", "local", "local", "local", "0", "N/A", "60"],
    ]
    assert hits("qacc")[0] == ["sp|Q00001|QUERY"]
    assert hits("qacc", "-parse_deflines")[0] == ["Q00001"]


# From blastp 2.12: the id in the FASTA file, sseqid, saccver and sacc.
PARSED_IDS = """
AT1G01010.1 AT1G01010.1 AT1G01010.1 AT1G01010.1
ENSP00000354587.3 ENSP00000354587.3 ENSP00000354587.3 ENSP00000354587.3
LOC100001.1 LOC100001.1 LOC100001.1 LOC100001.1
KX12345.1 KX12345.1 KX12345.1 KX12345.1
XM_123.1 XM_123.1 XM_123.1 XM_123.1
P12345-2 P12345-2 P12345-2 P12345-2
lcl|AAA12347.1 AAA12347.1 AAA12347.1 AAA12347.1
ENST01.2|ENSG01.2|x ENST01.2|ENSG01.2|x ENST01.2|ENSG01.2|x ENST01.2|ENSG01.2|x
gnl|db|AAA12348.1 gnl|db|AAA12348.1 db:AAA12348.1 db:AAA12348.1
hsap|G1.1 gnl|hsap|G1.1 hsap:G1.1 hsap:G1.1
NZ_ABCD01000001.1 ref|NZ_ABCD01000001.1| NZ_ABCD01000001.1 NZ_ABCD01000001
QHD43416.1 gb|QHD43416.1| QHD43416.1 QHD43416
CAA12345.1 emb|CAA12345.1| CAA12345.1 CAA12345
BA000025.2 dbj|BA000025.2| BA000025.2 BA000025
A0A023GPI8.1 sp|A0A023GPI8.1| A0A023GPI8.1 A0A023GPI8
P69905 sp|P69905| P69905 P69905
1ABC_A pdb|1ABC|A 1ABC_A 1ABC_A
gb|AT9G00011.1 gb|AT9G00011.1| AT9G00011.1 AT9G00011
gi|57|gb|AAA12352.1|AF1_1 gi|57|gb|AAA12352.1|AF1_1 AAA12352.1 AAA12352
pir||S12345 pir||S12345 S12345 S12345
"""


def test_only_accessions_have_tags_and_versions():
    table = [line.split() for line in PARSED_IDS.strip().splitlines()]
    make("-parse_seqids", records=[(row[0], LETTERS) for row in table])
    wanted = [row[1:] for row in table]
    assert hits("sseqid saccver sacc")[::-1] == wanted
    assert hits("sallseqid saccver sallacc")[::-1] == wanted
    options = "-parse_deflines", "-max_target_seqs", 1
    assert hits("qseqid qaccver qacc", *options, stdin=Path("in.fa").read_text()) == wanted


def test_format_20_names_its_columns():
    make()
    text = front("blastp -db db -evalue 1e-9 -outfmt", "20 slen qlen", stdin=QUERY * 2)
    assert text == "slen,qlen\n" + "101,100\n80,100\n60,100\n" * 2


def test_a_dash_keeps_its_place_in_a_database():
    front("makeblastdb -dbtype nucl -out db", stdin=">a\nACGT--ACGT\n")
    assert front("blastdbcmd -db db -entry a -outfmt %s") == "ACGTNNACGT\n"


def test_xml_names_an_unparsed_subject_by_its_position():
    make()
    hit = ElementTree.fromstring(front("blastp -db db -outfmt 5", stdin=QUERY)).findall(".//Hit")[1]
    assert [hit.findtext("Hit_id"), hit.findtext("Hit_def")] == ["gnl|BL_ORD_ID|1", RECORDS[1][0]]
    assert parse_fasta(front("blastdbcmd -db db -entry gnl|BL_ORD_ID|1")) == [RECORDS[1]]


def test_repeated_ids_are_refused_if_parsed():
    make("-logfile", "log", records=RECORDS * 2)
    assert "duplicate id" in Path("log").read_text()
    done = try_front("makeblastdb -dbtype prot -in in.fa -out db -parse_seqids")
    assert done.returncode == 1 and "leave out -parse_seqids" in done.stderr
    assert len(hits("sseqid")) == 6


def test_database_lists_and_the_search_path():
    Path("far away").mkdir()
    write_fasta("far away/a.fa", RECORDS[:1])
    front("makeblastdb -dbtype prot -in", '"far away/a.fa"')
    make_db("b.swdb", write_fasta("b.fa", RECORDS[1:]))
    line = "blastp -max_hsps 1 -outfmt", "6 slen", "-db"
    for names, path in ('"far away/a.fa" "b"', ""), ("a.fa b.swdb a.fa", "/none:far away"):
        assert front(*line, names, stdin=QUERY, env={"BLASTDB": path}) == "101\n80\n60\n"


def test_untidy_input_is_a_warning():
    untidy = write_fasta("u.fa", [("empty", ""), ("odd", f"{LETTERS[:50]}?1{LETTERS[50:]}")])
    front("makeblastdb -dbtype prot -out db -in", untidy)
    for target in "-db db", "-subject u.fa":
        done = try_front(f"blastp {target} -query u.fa -outfmt", "7 nident unknown scovhsp")
        assert done.returncode == 0 and "warning: -outfmt: leaving out" in done.stderr
        assert rows(done.stdout) == [["100"]] and "# 0 hits found" in done.stdout
        assert "record 'odd': characters that are no residues are dropped" in done.stderr


@pytest.mark.parametrize(
    "options, listed, aligned",
    [("", 300, 250), ("-num_descriptions 3 -num_alignments 1", 3, 1), ("-max_target_seqs 2", 2, 2)],
)
def test_the_lists_of_format_0(options, listed, aligned):
    make(records=[(f"id{number}", LETTERS[:30]) for number in range(300)])
    text = front(f"blastp -db db -line_length 20 {options}", stdin=QUERY)
    assert (text.count("\nid"), text.count("\n>id")) == (listed, aligned)
    assert text.count("\nSbjct  21 ") == aligned


def test_filters():
    make(records=[*RECORDS, ("twice", LETTERS[:40] + "W" * 70 + LETTERS[:40])])
    assert hits("slen qcovs")[-2:] == [["150", "40"]] * 2
    assert hits("slen", "-max_hsps", 1, "-num_alignments", 9) == [["101"], ["80"], ["60"], ["150"]]
    assert hits("slen", "-qcov_hsp_perc", 80) == [["101"], ["80"]]
    assert hits("slen", "-culling_limit", 1) == [["101"]]
    Path("ids").write_text("NP_000001\nlocal\n")
    assert hits("slen", "-seqidlist", "ids") == [["101"], ["60"]]


def test_taxa():
    write_taxonomy()
    Path("map").write_text("P12345.2 9606\nNP_000001.1 10090\nWP_000002.1 562\n")
    make("-parse_seqids", "-taxid_map", "map")
    assert hits("staxid staxids sscinames scomnames sblastnames sskingdoms") == [
        "9606|9606;10090|Homo sapiens;Mus musculus|human;Mus musculus|chordates|Eukaryota".split(
            "|"
        ),
        ["562", "562", "Escherichia coli", "Escherichia coli", "N/A", "Bacteria"],
        ["N/A", "0", "N/A", "N/A", "N/A", "N/A"],
    ]
    Path("taxa").write_text("2759\n")
    assert hits("slen", "-taxids", 2) == [["80"]]
    assert hits("slen", "-negative_taxidlist", "taxa") == [["80"], ["60"]]
    assert hits("slen", "-taxids", "562,2759", "-no_taxid_expansion") == [["80"]]
    assert front("blastdbcmd -db db -taxids 562,2759 -no_taxid_expansion -outfmt %l") == "80\n"
    text = front("blastdbcmd -db db -taxidlist taxa -outfmt %X,%L,%B,%K")
    assert text == "9606;10090,human,chordates,Eukaryota\n" * 2


def test_blastdbcmd_fetches():
    make("-parse_seqids")
    text = front("blastdbcmd -db db -entry NP_000001,local -outfmt %a|%g|%o|%l|%t")
    assert text == "P12345.2|N/A|0|101|first\nNP_000001.1|55|0|101|second \nlocal|N/A|2|60|\n"
    text = front("blastdbcmd -db db -entry np_000001 -range 99- -target_only")
    assert text == f">NP_000001.1:99-101 second \n{LETTERS[98:]}*\n"
    Path("batch").write_bytes(b"ref|WP_000002.1| 2-4\r\n\r\nabsent\r\nlocal\r\n")
    done = try_front("blastdbcmd -db db -entry_batch batch -outfmt %s -out out")
    assert done.returncode == 1 and "not found: absent" in done.stderr
    assert Path("out").read_text().split() == [LETTERS[1:4], LETTERS[:60]]


def test_bad_entries_do_not_lose_the_good_ones():
    make("-parse_seqids")
    batch = "local 1-3\nlocal 70-80\nlocal 9-3\nlocal 5 9\nabsent\nlocal 4-6 16S\n"
    done = try_front("blastdbcmd -db db -entry_batch - -outfmt %s -out out", stdin=batch)
    assert done.returncode == 1 and re.search("past the end.*\n.*3: a range", done.stderr)
    assert "left out: 4" in done.stderr
    assert Path("out").read_text().split() == [LETTERS[:3], LETTERS[3:6]]
    done = try_front("blastdbcmd -db db -entry local,WP_000002 -range 70-80 -outfmt %s")
    assert (done.returncode, done.stdout) == (1, LETTERS[69:80] + "\n")


def test_metadata_is_json():
    make("-title", 'a "title"', "-parse_seqids")
    stored = json.loads(Path("db.pjs").read_text())
    assert stored == json.loads(front("blastdbcmd -db db -metadata"))
    assert (stored["description"], stored["number-of-letters"]) == ('a "title"', 241)
    assert set(stored["files"]) == {path.name for path in Path().glob("db.*")}
    moved = json.loads(front("blastdbcmd -db db -metadata -metadata_output_prefix s3://b"))
    assert moved["files"] == [f"s3://b/{name}" for name in stored["files"]]


def test_messages_are_added_to_the_log():
    make("-logfile", "log")
    done = try_front("blastp -db db -logfile log -outfmt", "6 slen unknown", stdin=QUERY)
    assert (done.returncode, done.stderr) == (0, "")
    assert re.search("added 3 sequences.*unknown column", Path("log").read_text(), re.DOTALL)
    assert "absent: " in try_front("blastp -db db -logfile log -query absent").stderr


@pytest.mark.parametrize(
    "line",
    [
        "blastp -db db -query in.fa -out db.pin",
        "blastp -db db -query in.fa -logfile db.psq",
        "blastp -db db -query in.fa -logfile in.fa",
        "blastp -db db -query in.fa -logfile map -out map",
        "blastp -db db -query in.fa -negative_taxidlist taxa -out taxa",
        "psiblast -db db -query in.fa -taxidlist taxa -out_pssm taxa",
        "blastdbcmd -db db -info -out db.psq",
        "blastdbcmd -db db -metadata -out db.pos",
        "blastdbcmd -list . -out db.psq",
        "blastdbcmd -db db -taxidlist taxa -out taxa",
        "blastdbcmd -db db -entry_batch map -logfile map",
        "makeblastdb -dbtype prot -out db -in in.fa -logfile in.fa",
        "makeblastdb -dbtype prot -out db -in in.fa -logfile db.psq",
        "makeblastdb -dbtype prot -out db -in in.fa -taxid_map map -logfile map",
        "makeblastdb -dbtype prot -out db -in in.fa -taxid 562 -logfile nodes.dmp",
        "makeblastdb -dbtype prot -out db -in in.fa -logfile /dev/full",
        "makeblastdb -dbtype prot -out db -in map",
        "makeblastdb -dbtype prot -out in -in in.pos",
        "makeblastdb -dbtype prot -out blocked -in in.fa",
    ],
)
def test_a_refused_or_failed_run_changes_no_file(line):
    write_taxonomy()
    Path("map").write_text("local 562\n")
    Path("taxa").write_text("562\n")
    Path("in.pos").write_text(QUERY)
    Path("blocked.pin").mkdir()
    make("-parse_seqids", "-taxid_map", "map")
    before = {path: path.is_file() and path.read_bytes() for path in Path().iterdir()}
    assert try_front(line).returncode in (1, 6)
    assert before == {path: path.is_file() and path.read_bytes() for path in Path().iterdir()}


def test_links_into_another_database_are_not_written_through():
    shared = [Path(f"shared.{part}") for part in ("pin", "pjs", "pos", "psq")]
    for path in shared:
        path.write_text("NCBI's")
        Path("linked.psq" if path.suffix == ".psq" else f"db{path.suffix}").symlink_to(path)
    make()
    assert try_front("makeblastdb -dbtype prot -in in.fa -out linked").returncode == 1
    assert {path.read_text() for path in shared} == {"NCBI's"}
    assert "swsearch" in Path("db.pin").read_text()


def test_outputs_are_compressed_by_name():
    make()
    front("blastdbcmd -db db -entry all -ctrl_a -out all.gz")
    assert parse_fasta(gzip.decompress(Path("all.gz").read_bytes()).decode()) == RECORDS


def test_blastdbcmd_describes():
    make("-title", "a title")
    assert "a title\n\t3 sequences; 241 total residues\n" in front("blastdbcmd -db db -info")
    front("makeblastdb -dbtype prot -input_type blastdb -in db -out below/copy")
    text = front("blastdbcmd -list . -recursive -list_outfmt %f,%p,%n")
    assert text == "./db,Protein,3\n./below/copy,Protein,3\n"
    assert parse_fasta(front("blastdbcmd -db below/copy -entry all -ctrl_a")) == RECORDS


@pytest.mark.parametrize(
    "line, status, words",
    [
        ("blastp -db absent", 2, r"absent: .*\$BLASTDB"),
        ("blastp -db db -query absent", 1, "absent: "),
        ("blastp", 1, "-db or -subject"),
        ("blastp -db db -evalue x", 1, "-evalue takes"),
        ("blastp -db db -gapopen 99999999999", 1, " -gapopen "),
        ("blastp -db db -gapopen 1", 1, "-evalue cannot be applied.* swsearch's --min-score"),
        ("blastp -db db -outfmt 11", 1, "-outfmt 11 is not supported"),
        ("blastp -db db -seg maybe", 1, "-seg takes"),
        ("blastp -db db -seg yes -soft_masking true -lcase_masking", 0, "^$"),
        ("blastp -db db -num_alignments 1 -max_target_seqs 1", 1, "give either"),
        ("blastp -db db -out db.psq", 1, "both an input and an output"),
        ("blastdbcmd -db db -entry all -out db.psq", 1, "both an input and an output"),
        ("blastdbcmd -db db -entry all -outfmt %h", 1, "%h is not supported"),
        ("blastdbcmd -db db -entry local -range 61-70", 1, "past the end"),
        ("blastp -db db -out /dev/full", 6, "/dev/full: cannot write"),
        ("blastdbcmd -db db -info -out /dev/full", 6, "/dev/full: cannot write"),
        ("blastp -db db -logfile log.gz", 1, "plain text"),
        ("makeblastdb -in in.fa", 1, "-dbtype"),
        ("makeblastdb -dbtype prot", 1, "-out"),
    ],
)
def test_exit_statuses(line, status, words):
    make()
    done = try_front(line, stdin=QUERY)
    assert done.returncode == status and re.search(words, done.stderr)


def test_a_damaged_database_is_not_taken_for_ncbis():
    make()
    whole = Path("db.psq").read_bytes()
    for damaged in (
        whole[:-1],
        whole.replace(packed(LETTERS[:8]), bytes(5)),
        b"",
    ):
        Path("db.psq").write_bytes(damaged)
        done = try_front("blastp -db db", stdin=QUERY)
        assert done.returncode == 2 and "NCBI" not in done.stderr
