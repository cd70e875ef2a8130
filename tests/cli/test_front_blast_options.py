"""Every option of BLAST+ 2.17 is known, and every honoured one has an effect."""

import random
import re
from pathlib import Path

import pytest
from fronts import LETTERS, front, treatments, write_taxonomy
from support import write_fasta

EVERYWHERE = "h help version version-full logfile out "
SEARCHES = EVERYWHERE + (
    "best_hit_overhang best_hit_score_edge culling_limit db dbsize entrez_query evalue "
    "export_search_strategy gapextend gapopen gilist html import_search_strategy lcase_masking "
    "line_length max_hsps max_target_seqs negative_gilist negative_seqidlist negative_taxidlist "
    "negative_taxids no_taxid_expansion num_alignments num_descriptions num_threads outfmt "
    "parse_deflines qcov_hsp_perc query query_loc remote searchsp seqidlist show_gis soft_masking "
    "sorthits sorthsps subject subject_besthit subject_loc taxidlist taxids window_size word_size "
    "xdrop_gap xdrop_gap_final xdrop_ungap "
)
PROTEIN = "comp_based_stats matrix seg threshold use_sw_tback ipglist negative_ipglist "
TASKS = "task db_hard_mask db_soft_mask mt_mode ungapped "
REAL_OPTIONS = {
    "blastp": SEARCHES + PROTEIN + TASKS,
    "blastx": SEARCHES + PROTEIN + TASKS + "max_intron_length query_gencode strand sum_stats",
    "tblastn": SEARCHES + PROTEIN + TASKS + "db_gencode in_pssm max_intron_length sum_stats",
    "tblastx": SEARCHES.replace("gapextend gapopen", "").replace("xdrop_gap xdrop_gap_final", "")
    + "matrix seg threshold db_hard_mask db_soft_mask db_gencode max_intron_length query_gencode "
    "strand sum_stats",
    "blastn": SEARCHES + TASKS + "dust filtering_db index_name min_raw_gapped_score no_greedy "
    "off_diagonal_range penalty perc_identity reward strand sum_stats template_length "
    "template_type use_index window_masker_db window_masker_taxid",
    "psiblast": SEARCHES + PROTEIN + "gap_trigger ignore_msa_master in_msa in_pssm "
    "inclusion_ethresh msa_master_idx num_iterations out_ascii_pssm out_pssm phi_pattern "
    "pseudocount save_each_pssm save_pssm_after_last_round sum_stats",
    "makeblastdb": EVERYWHERE + "blastdb_version dbtype gi_mask gi_mask_name hash_index in "
    "input_type mask_data mask_desc mask_id max_file_sz metadata_output_prefix oid_masks "
    "parse_seqids taxid taxid_map title",
    "blastdbcmd": EVERYWHERE + "ctrl_a db dbtype entry entry_batch exact_length get_dups info ipg "
    "ipg_batch line_length list list_outfmt long_seqids mask_sequence_with metadata "
    "metadata_output_prefix no_taxid_expansion outfmt range recursive remove_redundant_dbs "
    "show_blastdb_search_path strand target_only tax_info taxidlist taxids",
}

CODONS = dict(
    zip(
        "ACDEFGHIKLMNPQRSTVWY",
        "GCT TGT GAT GAA TTT GGT CAT ATA AAA CTG ATG AAT CCG CAG AGA TCT ACC GTT TGG TAT".split(),
        strict=True,
    )
)
SPACER = "".join(random.Random(1).choices("ACDEFGHIKLMNPQRSTVWY", k=90))
PROTEINS = [
    ("gi|5|ref|NP_000001.1| gapped\x01NP_000002.1 twin", LETTERS[:50] + "W" + LETTERS[50:]),
    ("pieces", LETTERS[60:] + SPACER + LETTERS[:30]),
    ("short", LETTERS[:45]),
]

# Each line is added to a plain run, and must change its output or write a file. Those in SAME ask
# for what happens anyway.
SAME = {
    "num_threads 2",
    "use_sw_tback",
    "max_intron_length 0",
    "msa_master_idx 1",
    "pseudocount 0",
    "sum_stats false",
    "dbtype prot",
    "get_dups",
}
# test_front_masks.py has these.
MASKS_AND_DROPS = {
    *"-dust -seg -lcase_masking -soft_masking -word_size -template_length".split(),
    *"-ungapped -xdrop_ungap -xdrop_gap -xdrop_gap_final".split(),
}
COMMON = "h,help,version,version-full,logfile new,out new,"
SEARCH_LINES = COMMON + (
    "culling_limit 1,db other,dbsize 1000000,evalue 1e-60,line_length 20,max_hsps 1,"
    "max_target_seqs 1,negative_seqidlist ids,negative_taxidlist taxa,negative_taxids 562,"
    "num_alignments 1,num_descriptions 1,num_threads 2,outfmt 6,parse_deflines,qcov_hsp_perc 90,"
    "query in.fa,seqidlist ids,show_gis,sorthits 2,sorthsps 2,subject in.fa,taxidlist taxa,"
    "taxids 562,no_taxid_expansion -taxids 562,"
)
PROTEIN_LINES = (
    SEARCH_LINES + "comp_based_stats 0,matrix PAM70,gapopen 10,gapextend 2,use_sw_tback,"
)
LINES = {
    "blastp": PROTEIN_LINES + "task blastp-short",
    "blastx": PROTEIN_LINES + "max_intron_length 0,query_gencode 2,strand minus,sum_stats false",
    "tblastn": PROTEIN_LINES + "max_intron_length 0,db_gencode 2,sum_stats false",
    "tblastx": SEARCH_LINES + "matrix PAM70,max_intron_length 0,query_gencode 2,db_gencode 2,"
    "strand minus,sum_stats false",
    "blastn": SEARCH_LINES + "task blastn,gapopen 2 -gapextend 2,gapextend 1 -gapopen 2,"
    "min_raw_gapped_score 200,penalty -3,perc_identity 100,reward 2 -penalty -3,strand minus,"
    "sum_stats false",
    "psiblast": PROTEIN_LINES + "in_msa msa,in_pssm pssm,inclusion_ethresh 1e-30 "
    "-num_iterations 2,msa_master_idx 1,num_iterations 2,out_ascii_pssm new,out_pssm new,"
    "pseudocount 0,save_pssm_after_last_round -out_pssm new,sum_stats false",
    "blastdbcmd": COMMON + "ctrl_a,db other,dbtype prot,entry short,entry_batch ids,get_dups,"
    "info,line_length 20,list .,list_outfmt %t -list .,long_seqids,metadata,"
    "metadata_output_prefix far -metadata,outfmt %l,range 2-5,recursive -list .,"
    "show_blastdb_search_path,strand minus -dbtype nucl,target_only,taxidlist taxa,taxids 562,"
    "no_taxid_expansion -taxids 562",
    "makeblastdb": COMMON + "dbtype nucl -in genes.fa,in query.fa,input_type blastdb -in other,"
    "metadata_output_prefix far,parse_seqids,taxid 562,taxid_map map,title text",
}
# An option of the plain run is left out if the line has it, or one of these.
INSTEAD = {
    "-db": {"-subject"},
    "-query": {"-in_msa", "-in_pssm"},
    "-entry": {"-entry_batch", "-info", "-list", "-metadata", "-taxids", "-taxidlist"}
    | {"-show_blastdb_search_path"},
}


def as_dna(records):
    return [(header, "".join(CODONS[c] for c in letters)) for header, letters in records]


def prepare(program):
    """Write the files that the lines name, and return the options of the plain run."""
    write_taxonomy()
    Path("ids").write_text("short\n")
    Path("taxa").write_text("562\n")
    Path("map").write_text("NP_000001.1 9606\npieces 9606\nshort 562\n")
    query = [("sp|Q00001|QUERY", LETTERS)]
    dna_queries = program in ("blastx", "tblastx", "blastn")
    write_fasta("query.fa", as_dna(query) if dna_queries else query)
    write_fasta("msa", [*query, ("row", "W" * 10 + LETTERS[10:])])
    write_fasta("genes.fa", as_dna(PROTEINS))
    write_fasta("proteins.fa", PROTEINS)
    write_fasta("in.fa", as_dna(PROTEINS) if dna_queries else PROTEINS)
    for kind, fasta in ("prot", "proteins.fa"), ("nucl", "genes.fa"):
        front(f"makeblastdb -dbtype {kind} -in {fasta} -out db -parse_seqids -taxid_map map")
        front(f"makeblastdb -dbtype {kind} -in {fasta} -out other")
    if program == "psiblast":
        front("psiblast -db db -query query.fa -num_iterations 2 -out_pssm pssm")
    if program == "makeblastdb":
        return {"-dbtype": "prot", "-in": "in.fa", "-out": "made"}
    if program == "blastdbcmd":
        return {"-db": "db", "-entry": "NP_000002.1"}
    return {"-db": "db", "-query": "query.fa"}


def outcome(program, plain, line):
    words = f"-{line}".split() if line else []
    if line == "subject in.fa":
        words[1] = "genes.fa" if program in ("blastn", "tblastn", "tblastx") else "proteins.fa"
    for option, value in plain.items():
        if not {option, *INSTEAD.get(option, ())} & set(words):
            words += [option, value]
    text = re.sub("in [0-9.]+ seconds", "", front(program, *words))
    files = {}
    for path in [*Path().glob("new*"), *Path().glob("made.*")]:
        files[path.name] = re.sub(b'"last-updated.*', b"", path.read_bytes())
        path.unlink()
    return text, files


@pytest.mark.parametrize("program", REAL_OPTIONS)
def test_no_option_is_unknown(program):
    assert {f"-{word}" for word in REAL_OPTIONS[program].split()} <= set(treatments(program))


@pytest.mark.parametrize("program", LINES)
def test_every_honoured_option_works(program):
    lines = LINES[program].split(",")
    honoured = {option for option, kind in treatments(program).items() if kind == "Honoured"}
    assert honoured - MASKS_AND_DROPS == {f"-{line.split()[0]}" for line in lines}
    plain = prepare(program)
    usual = outcome(program, plain, "")
    idle = {line for line in lines if outcome(program, plain, line) == usual}
    assert idle <= SAME


@pytest.mark.parametrize(
    "line, settings",
    [
        ("blastp", "matrix>BLOSUM62 expect>10 gap-open>11 gap-extend>1"),
        ("blastp -task blastp-short", "matrix>PAM30 expect>20000 gap-open>9 gap-extend>1"),
        ("blastp -task blastp-short -evalue 10", "matrix>PAM30 expect>10"),
        ("blastp -matrix IDENTITY", "matrix>IDENTITY gap-open>15 gap-extend>2"),
        ("blastn", "expect>10 sc-match>1 sc-mismatch>-2 gap-open>0"),
        ("blastn -task blastn-short", "expect>1000 sc-match>1 sc-mismatch>-3 gap-open>5"),
        ("blastn -evalue 10 -task blastn-short", "expect>10"),
        ("blastn -task dc-megablast", "expect>10 sc-match>2 sc-mismatch>-3 gap-open>5"),
        ("blastn -task rmblastn", "expect>10 sc-match>2 sc-mismatch>-3 gap-open>5"),
    ],
)
def test_the_defaults_of_a_task(line, settings):
    write_fasta("in.fa", as_dna(PROTEINS[2:]) if "blastn" in line else PROTEINS[2:])
    text = front(f"{line} -query in.fa -subject in.fa -outfmt 5")
    for setting in settings.split():
        assert f"<Parameters_{setting}<" in text


def test_the_identity_matrix_has_blastps_statistics():
    write_fasta("in.fa", [("a", "MKTAYIAKQRBQISFVKSHFS")])
    line = "blastp -query in.fa -subject in.fa -matrix identity -max_hsps 1 -outfmt"
    assert front(line, "6 score bitscore evalue") == "189\t79.3\t1.59e-26\n"


@pytest.mark.parametrize(
    "option, pattern, order",
    [
        ("-sorthits 0", r"^>(\w+)", "NP_000001 short pieces"),
        ("-sorthits 2", r"^>(\w+)", "NP_000001 pieces short"),
        ("-sorthits 3", r"^>(\w+)", "short pieces NP_000001"),
        ("-sorthits 4", r"^(\w+)\S* .*e-\d+$", "NP_000001 pieces short"),
        ("-sorthsps 1", r"%\)\n\nQuery +(\d+)", "1 1 61 1"),
        ("-sorthsps 2", r"%\)\n\nQuery +(\d+)", "1 1 1 61"),
    ],
)
def test_format_0_is_sorted(option, pattern, order):
    front("makeblastdb -dbtype prot -parse_seqids -out db -in", write_fasta("in.fa", PROTEINS))
    text = front(f"blastp -db db -evalue 1e-9 -comp_based_stats 0 {option}", stdin=LETTERS)
    assert re.findall(pattern, text, re.MULTILINE) == order.split()
