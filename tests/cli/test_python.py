"""The Python package, as it is built in python/site, gives what the programs give."""

import errno
import json
import logging
import math
import pickle
import random
import re
import warnings
from collections import namedtuple
from dataclasses import fields
from pathlib import Path
from types import SimpleNamespace

import pytest
from Bio import SeqIO
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord
from header import structs
from package import swsearch
from searching import CPU, search
from support import PROTEINS, QUERIES, SOURCE, make_db, parse_fasta, rows, run, write_fasta

PAIRS = parse_fasta(QUERIES.read_text())
HEADER, LETTERS = PAIRS[0]
COLUMNS = "qseqid sseqid score qstart qend sstart send length nident mismatch gapopen qseq sseq"


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    return make_db(tmp_path_factory.mktemp("db") / "db.swdb", PROTEINS, "--batch-size", "16K")


@pytest.fixture(scope="module")
def searcher(db):
    with swsearch.Searcher(db, device="cpu", threads=2) as opened:
        yield opened


def table(results):
    return [
        [result.query_id, hit.subject_id]
        + [str(n) for n in (a.score, a.query_start, a.query_end, a.subject_start, a.subject_end)]
        + [str(n) for n in (a.length, a.identities, a.mismatches, a.gap_opens)]
        + [a.query_row, a.subject_row]
        for result in results
        for hit in result.hits
        for a in hit.alignments
    ]


def as_words(options):
    return [
        f"--{name.replace('_', '-')}" + f"={v}" * (v is not True) for name, v in options.items()
    ]


def printed(db, queries, **options):
    found = rows(search(db, queries, "--outfmt", f"6 {COLUMNS}", *as_words(options)))
    assert found
    return found


def keywords(*groups):
    return {name for group in groups for name in group.__annotations__}


def options_of(program):
    named = re.findall(r"^  (?:-\w,|   ) --(\S+)", run(program, "--help"), re.MULTILINE)
    return {name.replace("-", "_") for name in named} - {"help", "version", "quiet", "verbose"}


def test_every_option_of_the_programs_is_a_keyword():
    arguments = {"db", "query"}
    about_files = {"output", "output_dir", "compress", "stats", "front_ends", "seg"}
    ours = keywords(swsearch.SearchOptions, swsearch.SearcherOptions)
    assert options_of("sw-search") - ours == arguments | about_files
    assert options_of("sw-mkdb") - keywords(swsearch.DatabaseOptions) == {"output", "check"}


def test_every_field_of_the_results_is_in_python():
    about_calls = {"sw_build_summary", "sw_option_info", "sw_sink", "sw_file_opener"}
    about_calls |= {"sw_candidate", "sw_position_pair", "sw_cluster_summary"}
    in_c = structs(SOURCE / "search/swsearch.h")
    classes = swsearch._results.STRUCTS
    assert set(classes) == {name for name in in_c if not name.endswith("_options")} - about_calls
    for struct, cls in classes.items():
        wanted = set(in_c[struct]) - {"id_length", "header_length", "stride", "candidates"}
        assert {field.name.rstrip("_") for field in fields(cls)} == {
            name for name in wanted if not name.endswith("_count")
        }


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"evalue": 1e-5, "max_hits": 3, "keep_ties": True, "comp_based_stats": 1},
        {"matrix": "pam70", "gap_open": 9, "gap_extend": 1, "dbsize": 10**12, "order": "evalue"},
        {"min_identity": 30, "min_query_cover": 20.5, "max_hsps": 0, "top": 90},
        {"min_identity": "0.9%", "min_subject_cover": "30%"},
        {"iterations": 2, "inclusion_evalue": 1e-3},
    ],
    ids=str,
)
def test_results_are_sw_searchs(searcher, db, options):
    assert table(searcher.search(PAIRS, **options)) == printed(db, QUERIES, **options)


@pytest.mark.parametrize("mode", ["blastx", "tblastn", "blastn"])
def test_dna_results_are_sw_searchs(mode):
    bases = "".join(random.Random(5).choices("ACGT", k=300))
    protein = [("p", str(Seq(bases).translate()).replace("*", "W"))]
    dna = [("d", str(Seq(bases).reverse_complement()))]
    queries, subjects = protein if mode == "tblastn" else dna, protein if mode == "blastx" else dna
    write_fasta("q", queries)
    alphabet = "protein" if mode == "blastx" else "nucleotide"
    swsearch.build_database("db", write_fasta("s", subjects), alphabet=alphabet)
    with swsearch.Searcher("db", device="cpu") as searcher:
        results = list(searcher.search(queries, mode=mode))
    assert table(results) == printed("db", "q", mode=mode)
    best = results[0].hits[0].alignment
    frames = {"blastx": (-1, 0), "tblastn": (0, -1), "blastn": (1, 1)}
    assert (best.query_frame, best.subject_frame) == frames[mode]


def test_profiles_come_from_rounds_and_files(searcher, db):
    options = {"iterations": 2, "with_profile": True}
    first, last = searcher.search(PAIRS[0], every_round=True, out_pssm="pssm", **options)
    assert [(r.round, r.more_rounds) for r in (first, last)] == [(1, True), (2, False)]
    assert len(last.profile.scores) == len(LETTERS) and last.profile.scores[1][LETTERS[1]] > 0
    Path("round").write_bytes(searcher.search(PAIRS[0], round=1, **options).part())
    [second] = searcher.search(PAIRS[0], round=2, round_file="round", **options)
    assert (second.hits, second.profile) == (last.hits, last.profile)
    write_fasta("msa", [PAIRS[0], ("same", LETTERS)])
    for start in {"in_pssm": "pssm"}, {"query_msa": Path("msa")}:
        wanted = run("sw-search", *CPU, "-d", db, "--outfmt", f"6 {COLUMNS}", *as_words(start))
        assert table(searcher.search(**start)) == rows(wanted) != []


@pytest.mark.parametrize(
    "options",
    [
        {"outfmt": 0},
        {"outfmt": 5, "query_shard": "2/2"},
        {"outfmt": "7 std qseq", "query_shard": "1/2"},
        {"outfmt": "stockholm", "max_row_identity": 50},
    ],
    ids=str,
)
def test_text_is_sw_searchs(searcher, db, options):
    texts = searcher.search(QUERIES, with_alignments=False, **options).texts()
    assert "".join(texts) == search(db, QUERIES, *as_words(options))


def test_a_hit_and_the_summary_have_the_printed_numbers(searcher, db):
    spec = "6 sseqid score evalue bitscore pident slen"
    wanted = rows(search(db, QUERIES, "--outfmt", spec, "--stats", "stats.json"))
    results = searcher.search(QUERIES)
    hits = [hit for result in pickle.loads(pickle.dumps(list(results))) for hit in result.hits]
    for hit, (name, score, evalue, bits, identity, length) in zip(hits, wanted, strict=True):
        assert (hit.subject_id, hit.score, hit.subject.length) == (name, int(score), int(length))
        assert hit.evalue == pytest.approx(float(evalue), rel=0.06, abs=1e-179)
        assert hit.bits == pytest.approx(float(bits), abs=1)
        assert f"{hit.alignment.percent_identity:.3f}" == identity
    stats = json.loads(Path("stats.json").read_text())
    for name in "queries", "hits", "cells", "kernel":
        assert getattr(results.summary, name) == stats[name]


def test_every_form_of_query_gives_the_same(searcher):
    def found(queries):
        return list(searcher.search(queries, max_hits=2))

    wanted = found(PAIRS)
    Path("queries").write_bytes(QUERIES.read_bytes())
    records = list(SeqIO.parse(QUERIES, "fasta"))
    forms = [QUERIES, str(QUERIES), "queries", QUERIES.read_text(), dict(PAIRS), iter(PAIRS)]
    forms += [records, tuple(records), [list(pair) for pair in PAIRS], [r.query for r in wanted]]
    forms += [[(header, Seq(letters.lower())) for header, letters in PAIRS]]
    forms += [map(namedtuple("Row", "name seq")._make, PAIRS)]
    forms += [[namedtuple("Row", "seq id")(letters, header) for header, letters in PAIRS]]
    forms += [[SimpleNamespace(id=header, seq=letters) for header, letters in PAIRS]]
    for form in forms:
        assert found(form) == wanted
    named = namedtuple("Row", "id seq description")(*PAIRS[0], "")
    for form in PAIRS[0], records[0], wanted[0].query, named:
        assert found(form) == wanted[:1]
    for form in LETTERS, LETTERS.encode(), Seq(LETTERS), SeqRecord(Seq(LETTERS)), [LETTERS + "\n"]:
        assert [(r.query_id, r.hits) for r in found(form)] == [("Query_1", wanted[0].hits)]
    assert found([]) == []


def test_results_stream_from_endless_queries(searcher):
    def endless():
        while True:
            taken.append(1)
            yield LETTERS[:40]

    for interactive in False, True:
        taken = []
        with searcher.search(endless(), max_hits=1, interactive=interactive) as results:
            assert [next(results).number for _ in range(3)] == [0, 1, 2]
        assert len(taken) == 3 if interactive else len(taken) < 50_000


def test_all_scores_come_in_pieces(searcher, db):
    results = list(searcher.search(PAIRS, all_scores=True, hits_at_once=50))
    found = [[r.query_id, hit.subject_id, str(hit.score)] for r in results for hit in r.hits]
    assert found == rows(search(db, QUERIES, "--all-scores")) and len(results) > len(PAIRS)


def test_parts_merge_here_and_in_the_program(searcher, db):
    Path("1").write_bytes(searcher.search(PAIRS, shard=(1, 2)).part())
    Path("2").write_bytes(searcher.search(QUERIES, shard="2/2").part())
    assert table(searcher.search(PAIRS, merge=["1", "2"])) == printed(db, QUERIES)
    assert search(db, QUERIES, "--merge", "1", "2") == search(db, QUERIES)
    numbers = [[r.number for r in searcher.search(QUERIES, query_shard=(i, 2))] for i in (1, 2)]
    assert all(numbers) and sum(numbers, []) == list(range(len(PAIRS)))


def test_subjects_are_chosen_by_id_or_taxon():
    write_fasta("in.fasta", [(f"s{i} OX={i}", LETTERS) for i in (2, 3, 4)])
    Path("map").write_text("s4\t7\n")
    Path("ids").write_text("s3\n")
    Path("taxonomy").mkdir()
    for name, rest in ("nodes", "1\t|\tclade"), ("names", "name\t|\t\t|\tscientific name"):
        lines = [f"{taxon}\t|\t{rest}\t|\n" for taxon in (1, 2, 3, 7)]
        Path(f"taxonomy/{name}.dmp").write_text("".join(lines))
    swsearch.build_database("db", "in.fasta", taxon_map="map", taxonomy="taxonomy")
    with swsearch.Searcher("db", device="cpu") as searcher:

        def found(**options):
            hits = next(searcher.search(LETTERS, with_taxa=True, **options)).hits
            return [(hit.subject_id, taxon.id) for hit in hits for taxon in hit.taxa]

        assert found(taxa=[2, 7]) == found(exclude_taxa=3) == [("s2", 2), ("s4", 7)]
        assert found(ids={"s2", "s4"}) == found(exclude_ids="ids") == found(taxa="exact:2,7")


def test_a_list_of_ids_is_taken_as_it_is():
    names = ["a", "b", "a,b", '"a"', "#a", "a;b"]
    with swsearch.Searcher(write_fasta("s", [(n, LETTERS) for n in names]), device="cpu") as opened:

        def found(**options):
            return [hit.subject_id for hit in next(opened.search(LETTERS, **options)).hits]

        for name in names:
            assert found(ids=[name]) == [name]
        assert found(exclude_ids=names[1:]) == ["a"]
        with pytest.warns(swsearch.SearchWarning, match="^the list `ids`: "):
            assert found(ids=["a", "b,absent"]) == ["a"]


def test_a_file_error_has_the_systems_fields(searcher):
    name = "no: cannot be/there"
    for use in swsearch.Database, swsearch.Searcher, lambda path: list(searcher.search(path)):
        with pytest.raises(swsearch.FileError) as caught:
            use(name)
        error = pickle.loads(pickle.dumps(caught.value))
        assert (error.errno, error.filename) == (errno.ENOENT, name)
        assert str(error).startswith(f"{name}: cannot ")


def test_a_result_says_whether_the_default_limit_cut_it():
    subjects = write_fasta("s", [(f"s{i}", LETTERS[:30]) for i in range(501)])
    with swsearch.Searcher(subjects, device="cpu") as searcher:
        with pytest.warns(swsearch.SearchWarning, match="max_hits"):
            cut, whole = searcher.search([LETTERS[:30], "W" * 30], evalue=1e-3)
        assert (len(cut.hits), cut.truncated, whole.truncated) == (500, True, False)


def test_a_frame_has_a_row_for_each_alignment(searcher, db):
    pytest.importorskip("pandas")
    frame = searcher.search(PAIRS, max_hsps=2).to_pandas()
    chosen = frame[["query_id", "subject_id", "score", "query_start"]].astype(str)
    assert chosen.values.tolist() == [row[:4] for row in printed(db, QUERIES, max_hsps=2)]
    assert (frame.score.dtype, frame.evalue.dtype) == (int, float)
    assert swsearch.to_pandas([]).dtypes.equals(frame.dtypes)
    rounds = searcher.search(PAIRS[0], iterations=2, every_round=True).to_pandas()["round"]
    assert set(rounds) == {1, 2}


@pytest.mark.filterwarnings("ignore:.*duplicate id")
def test_a_database_is_built_described_and_read():
    summary = swsearch.build_database("a", [PROTEINS, QUERIES], title="é", batch_size="8K")
    make_db("b", PROTEINS, QUERIES, "--title", "é", "--batch-size", "8K")
    assert Path("a").read_bytes() == Path("b").read_bytes()
    described = json.loads(run("sw-inspect", "--json", "a").encode("latin-1"))
    assert all(getattr(summary, f.name) == described[f.name] for f in fields(summary))
    records = parse_fasta(PROTEINS.read_text()) + PAIRS
    with swsearch.Database("a") as database:
        assert [(entry.header, entry.letters) for entry in database] == records
        assert database[-1].header == PAIRS[-1][0] and len(database) == len(records)
        name = database[5].id
        assert database[name] == database[name.split("|")[1]] == database[5]
        assert database.find(name)[0] == 5 and name in database and "absent" not in database
        with pytest.raises(KeyError):
            database["absent"]
        with pytest.raises(IndexError):
            database[len(records)]


def test_bytes_that_are_not_utf8_survive():
    name = b"caf\xe9".decode(errors="surrogateescape")
    write_fasta(name, [("caf\xe9 \xff\xfe", LETTERS)])
    swsearch.build_database("db", name)
    with swsearch.Searcher("db", device="cpu") as searcher, swsearch.Database("db") as database:
        [result] = searcher.search((name, LETTERS))
        assert result.query_id == result.hits[0].subject_id == name
        assert database[name].header.encode(errors="surrogateescape") == b"caf\xe9 \xff\xfe"


@pytest.mark.parametrize(
    "queries, options, error, words",
    [
        ([("bad", "MK@V")], {}, swsearch.InputError, "bad.*'@'"),
        ([("bad", "MK\0V")], {}, swsearch.InputError, "NUL"),
        ("absent.fasta", {}, OSError, "absent.fasta"),
        ([LETTERS, "absent.fasta"], {}, swsearch.InputError, "^absent.fasta: a path is not"),
        ([("id", QUERIES)], {}, swsearch.InputError, "a path is not a query"),
        ([str(QUERIES)], {}, swsearch.InputError, "a path is not a query"),
        (">bad\nMK@V\n", {}, swsearch.InputError, "^the FASTA text: line 2"),
        (LETTERS, {"ids": ["a\nb"]}, swsearch.UsageError, "line break"),
        (LETTERS, {"min_identity": 0.9}, swsearch.UsageError, 'give 90, or "0.9%"'),
        ([3], {}, TypeError, "not int"),
        ([namedtuple("Row", "seq name")(LETTERS, "efp")], {}, TypeError, "needs an `id`"),
        (SimpleNamespace(columns=["id"]), {}, TypeError, "two columns of a frame"),
        (LETTERS, {"max_hits": -1}, swsearch.UsageError, "`max_hits` -1 is out of range"),
        (LETTERS, {"max_hits": 1 << 70}, swsearch.UsageError, "`max_hits`"),
        (LETTERS, {"max_hits": 1.5}, TypeError, "`max_hits`"),
        (LETTERS, {"keep_ties": "no"}, TypeError, "`keep_ties`"),
        (LETTERS, {"e_value": 1}, TypeError, "try `evalue`"),
        (LETTERS, {"threads": 1}, TypeError, "give it to Searcher"),
        (LETTERS, {"outfmt": "6 odd"}, swsearch.UsageError, "odd"),
        (LETTERS, {"outfmt": "a3m", "max_row_identity": 101}, swsearch.UsageError, "1 to 100"),
        (None, {}, swsearch.UsageError, "give either queries"),
        (LETTERS, {"shard": "3/2"}, swsearch.UsageError, "from 1 to N"),
        (LETTERS, {"merge": []}, swsearch.UsageError, "one or more files"),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_a_fault_is_an_exception_and_spares_the_searcher(searcher, queries, options, error, words):
    with pytest.raises(error, match=words):
        list(searcher.search(queries, **options))
    assert next(searcher.search(LETTERS, max_hits=1)).hits


def test_an_output_never_replaces_an_input(searcher, db):
    queries = write_fasta("q.fasta", PAIRS)
    for path in db, queries:
        with pytest.raises(swsearch.UsageError, match="both an input and an output"):
            searcher.search(queries, out_pssm=path)


def test_opening_fails_with_the_librarys_message(db):
    Path("cut").write_bytes(db.read_bytes()[:-9])
    with pytest.raises(swsearch.InputError, match="^cut: "):
        swsearch.Searcher("cut")
    with pytest.raises(swsearch.FileError, match="^absent: "):
        swsearch.Database("absent")
    with pytest.raises(swsearch.DeviceError), swsearch.Searcher(db, device="gpu:999") as searcher:
        list(searcher.search(LETTERS))


def test_a_warning_comes_from_its_own_search(searcher):
    with pytest.warns(swsearch.SearchWarning, match="empty"):
        faulty = searcher.search(write_fasta("q", [("empty", ""), PAIRS[0]]))
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            assert len(list(searcher.search(PAIRS))) == len(PAIRS)
        list(faulty)


def test_messages_become_warnings_and_log_records(searcher, caplog):
    with pytest.warns(swsearch.SearchWarning, match="bad") as caught:
        results = list(searcher.search([("bad", "MK@V"), PAIRS[0]], skip_invalid=True))
    assert len(results) == 1 and caught[0].filename == __file__
    with pytest.warns(swsearch.SearchWarning, match="no E-value"):
        assert math.isnan(next(searcher.search(LETTERS, match=2, mismatch=-1)).hits[0].evalue)
    with warnings.catch_warnings(), pytest.raises(swsearch.SearchWarning):
        warnings.simplefilter("error")
        searcher.search(LETTERS, match=2, mismatch=-1)
    with caplog.at_level(logging.INFO, "swsearch"):
        list(searcher.search(LETTERS, iterations=2))
    assert "subjects included" in caplog.text


def test_a_merge_tells_a_hard_mask_from_a_soft_one(searcher):
    Path("part").write_bytes(searcher.search(LETTERS, mask="seg", shard=(1, 1)).part())
    assert table(searcher.search(LETTERS, mask="seg", merge=["part"]))
    with pytest.raises(swsearch.InputError, match="other options"):
        list(searcher.search(LETTERS, mask="seg", hard_mask=True, merge=["part"]))


def test_a_hard_mask_scores_as_n_and_counts_the_letters():
    """Only as N does the masked middle let the two ends, far into a long query, pass together."""
    rng = random.Random(1)
    left, right, flank = ("".join(rng.choices("ACGT", k=size)) for size in (30, 30, 20_000))
    query = flank + left + "a" * 18 + "cc" + right + flank[::-1]
    write_fasta("db.fa", [("s", left + "C" * 20 + right)])
    with swsearch.Searcher("db.fa", device="cpu", alphabet="nucleotide") as searcher:

        def found(letters, **options):
            [result] = searcher.search(letters, mode="blastn", mask="none", min_score=75, **options)
            return [(a.score, a.identities) for hit in result.hits for a in hit.alignments]

        [(score, _)] = found(query.replace("a", "N").replace("c", "N"))
        assert found(query, mask_lower_case=True, hard_mask=True) == [(score, 62)]
        assert found(query) == found(query, mask_lower_case=True) == []
        assert found(left + "C" * 20 + right) == [(160, 80)]
        assert found((left + "C" * 20).lower() + right, mask_lower_case=True) == []


def test_tblastx_gives_both_frames_and_no_gap_costs():
    bases = "ATGTGGTGCCATTGGTGCTGGCAT"
    db = make_db(
        "dna.swdb", "--alphabet", "nucleotide", write_fasta("dna.fa", [("s", "CC" + bases)])
    )
    with swsearch.Searcher(db, device="cpu") as searcher:
        results = searcher.search([("q", "A" + bases)], mode="tblastx", strand="plus")
        (result,) = results
        best = result.hits[0].alignments[0]
        assert (best.query_frame, best.subject_frame, best.subject_start) == (2, 3, 3)
        assert (results.summary.ungapped, results.summary.gap_open) == (True, 0)
