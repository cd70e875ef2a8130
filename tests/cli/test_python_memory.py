"""Sequences from memory: subjects, pairs and the caller's own ids. Also progress, and messages."""

import io
import math
import os
import pickle
import random
import signal
import sys
import threading
import time
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
from bases import encode
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord
from package import swsearch
from support import AMINO, QUERIES, parse_fasta, write_fasta
from swsearch import _progress, align, align_pairs

PAIRS = [(header, letters[:80]) for header, letters in parse_fasta(QUERIES.read_text())]
A, B, C = ("".join(random.Random(seed).choices(AMINO, k=40)) for seed in range(3))
EXACT = {"device": "cpu", "cpu_isa": "scalar", "scan": "exact", "threads": 1}


def from_memory(sequences, **options):
    return swsearch.Searcher.from_sequences(sequences, device="cpu", threads=1, **options)


def found(searcher, queries, **options):
    results = searcher.search(queries, min_score=100, **options)
    return [(result.query_id, hit.subject_id) for result in results for hit in result.hits]


def relative(rng, letters, alphabet):
    changes = ["", *rng.choices(alphabet, k=3), "".join(rng.choices(alphabet, k=3))]
    return "".join(rng.choice(changes) if rng.random() < 0.15 else each for each in letters)


def test_subjects_in_every_form_give_what_their_file_gives():
    file = write_fasta("s.fasta", PAIRS)
    wanted = list(swsearch.Searcher(file, device="cpu").search(PAIRS))
    records = [
        SeqRecord(Seq(text), header.split()[0], description=header) for header, text in PAIRS
    ]
    for form in PAIRS, iter(PAIRS), dict(PAIRS), records, file, Path(file).read_text():
        assert list(from_memory(form).search(PAIRS)) == wanted
    assert found(from_memory([A, B]), B) == [("Query_1", "Subject_2")]
    bases = encode(random.Random(1), A)
    assert found(from_memory({"d": bases}, alphabet="nucleotide"), A, mode="tblastn")
    assert found(from_memory([bases[:60], A, B]), A)  # one protein may look like DNA
    with pytest.raises(swsearch.InputError, match="give `alphabet` nucleotide"):
        from_memory([bases])


@pytest.mark.parametrize(
    "keys", [(7, 0, -3), ("a 1", "a 2", "a"), (1, "1", ("x", 2)), ("", ">", "\n")]
)
def test_keys_come_back_as_they_were_given(keys):
    sequences = dict(zip(keys, (A, B, C), strict=True))
    searcher = from_memory(sequences)
    assert found(searcher, sequences) == [(key, key) for key in keys]
    assert found(searcher, sequences, no_self_hits=True) == []
    for key in keys:
        assert found(searcher, sequences, ids=[key]) == [(key, key)]
        assert (key, key) not in found(searcher, sequences, exclude_ids=[key])
    result = pickle.loads(pickle.dumps(next(searcher.search({keys[1]: B}.items()))))
    assert found(searcher, result.query) == [(keys[1], keys[1])]


def test_keys_stay_with_their_sequences():
    with pytest.warns(swsearch.SearchWarning, match="1 left out .* as 4"):
        searcher = from_memory([(4, ""), (5, A), (6, B)])
    with pytest.warns(swsearch.SearchWarning, match="invalid character"):
        assert found(searcher, {1: "MK@", 2: B, 3: A}, skip_invalid=True) == [(2, 6), (3, 5)]
    pieces = searcher.search({1: A, 2: B}, all_scores=True, hits_at_once=1)
    assert [result.query_id for result in pieces] == [1, 1, 2, 2]
    with pytest.warns(swsearch.SearchWarning, match="duplicate id 'a'"):
        from_memory([("a 1", A), ("a 2", B)])
    with pytest.warns(swsearch.SearchWarning, match="several have the id 'a'"):
        found(searcher, [("a 1", A), ("a 2", B)])
    assert found(searcher, {"a 1": A, "a 2": B}.items()) == [("a 1", 5), ("a 2", 6)]
    assert found(searcher, {"a with a title": A, "b": B}) == [("a", 5), ("b", 6)]
    with pytest.warns(swsearch.SearchWarning, match="'b 1' is b"):
        assert (
            "".join(searcher.search({"b 1": A}.items(), outfmt="6 qseqid sseqid").texts())[:4]
            == "b\t5\n"
        )


def test_ids_choose_as_in_a_file():
    rng = random.Random(2)
    bases = {i: "".join(rng.choices("ACGT", k=90)) for i in range(30)}
    file = write_fasta("s.fasta", [(str(i), letters) for i, letters in bases.items()])
    on_disk, in_memory = (from_memory(each, alphabet="nucleotide") for each in (file, bases))
    options = {"mode": "blastn", "ids": [3, 4, 5], "exclude_ids": [4]}
    [wanted] = on_disk.search(bases[3], **options)
    assert wanted.hits and list(in_memory.search(bases[3], **options)) == [wanted]
    with pytest.warns(swsearch.SearchWarning, match="1 of 2 match no subject, as '4'"):
        in_memory.search(bases[3], mode="blastn", ids=[3, "4"])
    with pytest.raises(swsearch.UsageError, match="`ids`: '3 x' has a space"):
        on_disk.search(bases[3], mode="blastn", ids=["3 x"])


def test_a_frame_joins_with_the_index_and_has_the_covers():
    pandas = pytest.importorskip("pandas")
    table = pandas.DataFrame({"letters": [A + B, B], "label": ["x", "y"]}, index=[10, 5])
    searcher = from_memory(table.letters)
    frame = searcher.search(table.letters, min_score=100).to_pandas()
    joined = frame.join(table, on="query_id").merge(table, left_on="subject_id", right_index=True)
    columns = ["label_x", "label_y", "query_cover", "subject_cover", "hit_query_cover"]
    assert sorted(joined[columns].values.tolist()) == [
        ["x", "x", 100, 100, 100],
        ["x", "y", 50, 100, 50],
        ["y", "x", 100, 50, 100],
        ["y", "y", 100, 100, 100],
    ]
    assert searcher.search(B, with_alignments=False).to_pandas().query_cover.isna().all()
    assert found(searcher, B, ids=table.index[1:]) == [("Query_1", 5)]
    with pytest.raises(TypeError, match=r"`queries`\[5\] must be a string.*not float"):
        list(searcher.search(pandas.Series({10: A, 5: math.nan})))


@pytest.mark.filterwarnings("ignore:.*no statistics")
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"matrix": "PAM30", "comp_based_stats": 1, "dbsize": 10**6},
        {"match": 900, "mismatch": -700, "gap_open": 0, "gap_extend": 300},
        {"ungapped": True},
        {"mode": "blastn"},
        {
            "mode": "blastn",
            "strand": "plus",
            "match": 1,
            "mismatch": -2,
            "gap_open": 0,
            "gap_extend": 0,
        },
        {"mode": "blastx"},
        {"mode": "tblastn", "db_gencode": 4},
        {"mode": "tblastx"},
    ],
    ids=str,
)
def test_a_pair_gets_the_best_alignment_of_an_exact_search(options):
    rng, mode, pairs = random.Random(3), options.get("mode", "blastp"), []
    for length in 4, 17, 33, 64, 130, *([1100] * (not options)):
        a = "".join(rng.choices(AMINO[: rng.choice((3, 20))], k=length))
        b = relative(rng, a * rng.choice((1, 2)), AMINO)
        a = encode(rng, a) if mode in ("blastn", "blastx", "tblastx") else a
        b = encode(rng, b) if mode in ("blastn", "tblastn", "tblastx") else b
        turned = mode in ("blastn", "tblastn", "tblastx") and length % 2
        pairs.append((a, str(Seq(b).reverse_complement()) if turned else b))
    alignments = align_pairs(pairs, **options)
    whole = {
        "comp_based_stats": 0,
        "mask": "none",
        "max_drop": 0,
        "max_hsps": 1,
        "evalue": math.inf,
    }
    alphabet = "protein" if mode in ("blastp", "blastx") else "nucleotide"
    for (a, b), alignment in zip(pairs, alignments, strict=True):
        searcher = swsearch.Searcher.from_sequences([b], alphabet=alphabet, **EXACT)
        wanted = next(searcher.search([a], **whole | options)).hits[0].alignment
        assert repr(alignment) == repr(wanted) == repr(align(a, b, cpu_isa="scalar", **options))
        assert align(a, b, with_alignments=False, **options).score == wanted.score


def test_the_textbooks_pairs():
    best = align("HEAGAWGHEE", Seq("pawheae"), matrix="BLOSUM50", gap_open=0, gap_extend=8)
    assert (best.score, best.query_row, best.subject_row) == (28, "AWGHE", "AW-HE")
    bases = "TGTTACGG", "GGTTGACTA"
    assert align(*bases, match=3, mismatch=-3, gap_open=0, gap_extend=2).score == 13
    dna = encode(random.Random(1), A)
    assert align(dna, dna, match=1, mismatch=-1).score == 120
    assert align(dna, dna, alphabet="nucleotide") == align(dna, dna, mode="blastn")
    nothing = swsearch.Alignment(0, 0, math.inf, *[0] * 9, "", "", "", "", 0, 0)
    assert align_pairs([("WWW", "PPP"), ("", A), (A, "")]) == [nothing] * 3
    assert align("W", "P", with_rows=False) == replace(
        nothing, query_row=None, middle_row=None, subject_row=None
    )


def test_threads_keep_the_order_and_name_the_first_faulty_pair():
    rng = random.Random(4)
    pairs = [(A * 10, relative(rng, A * 10, AMINO)) for _ in range(100)]
    assert align_pairs(iter(pairs), threads=3) == [align(*pair) for pair in pairs]
    pairs[70] = pairs[90] = A, "MK@"
    with pytest.raises(swsearch.InputError, match=r"^`pairs`\[70\]: the second sequence: .*'@'"):
        align_pairs(pairs, threads=3)


@pytest.mark.filterwarnings("ignore::swsearch.SearchWarning")
def test_a_changed_matrix_is_read_again():
    for score in 5, 12:
        Path("matrix").write_text(f"  W X\nW {score} -1\nX -1 -1\n")
        assert align("WW", "WW", matrix="matrix").score == 2 * score


def test_ctrl_c_stops_a_giant_pair():
    rng = random.Random(1)
    giants = ["".join(rng.choices(AMINO, k=2000)) * 500 for _ in range(2)]
    previous, start = signal.signal(signal.SIGINT, signal.default_int_handler), time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
        align(*giants)
    signal.signal(signal.SIGINT, previous)
    assert time.monotonic() - start < 20 and align(A, A).identities == len(A)


@pytest.mark.parametrize(
    "call, words",
    [
        (lambda: align(A, None), "^`b` must be a string"),
        (lambda: align("MK\0", A), "^`a` has a NUL"),
        (lambda: align(A, A, gap_open=[1]), "^`gap_open`: "),
        (lambda: align(A, A, evalue=1), "^`evalue` is not one of"),
        (lambda: align_pairs([(A, A), "MK"]), r"^`pairs`\[1\]: expected two sequences"),
        (lambda: from_memory({"my id": "MK@"}), "^my id: invalid character"),
        (lambda: from_memory([A, None]), r"^`sequences`\[1\] must be a string"),
        (lambda: align(A, "b.fasta"), "^`b` must be letters"),
        (lambda: from_memory(">a\nMK@\n"), r"^the FASTA text: line 2.*build_database\(skip"),
        (lambda: from_memory([A]).search(A, shard=(1, 10**7)), "^`shard`: "),
        (lambda: from_memory(5), "^`sequences`: "),
        (lambda: from_memory([]), "no sequences"),
        (lambda: from_memory(">a\nMKV\n").search(A, mode="tblastn"), "^the FASTA text: "),
        (lambda: from_memory({1: A}).search(A, ids=["1"]), "^`ids` matches no subject"),
        (lambda: from_memory([A]).search(A, matrix="a\0"), "^`matrix`: "),
        (lambda: swsearch.Searcher({"a": A}), "from_sequences"),
        (lambda: swsearch.Searcher(3), "^`db`: expected a path"),
        (lambda: swsearch.build_database("db", [None]), "^`inputs`: expected a path"),
    ],
)
def test_an_error_names_the_callers_argument(call, words):
    with pytest.raises((swsearch.Error, TypeError), match=words):
        call()


@pytest.mark.parametrize("place", ["terminal", "notebook", "log"])
def test_progress_shows_where_somebody_watches(place, monkeypatch):
    screen = io.StringIO()
    screen.isatty = lambda: place == "terminal"
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(_progress, "FIRST_SECONDS", 0)
    monkeypatch.setattr(_progress, "REDRAW_SECONDS", 0.001)
    if place == "notebook":

        def display(bundle, **_):
            screen.write(bundle["text/plain"] or "\r\033[K")
            return SimpleNamespace(update=display)

        shell = SimpleNamespace(get_ipython=lambda: SimpleNamespace(kernel=None), display=display)
        monkeypatch.setitem(sys.modules, "IPython", shell)
        monkeypatch.setitem(sys.modules, "IPython.display", shell)

    def build(progress):
        """From a pipe that stays open until its progress has been seen."""

        def write():
            with open("pipe", "w") as pipe:
                pipe.writelines(f">s{i}\n{A * 500}\n" for i in range(100))
                deadline = time.monotonic() + 20
                while shows and not screen.getvalue() and time.monotonic() < deadline:
                    time.sleep(0.005)

        threading.Thread(target=write).start()
        swsearch.build_database("db", "pipe", progress=progress)

    os.mkfifo("pipe")
    works = {
        "] ": lambda **how: list(from_memory([A], **how).search([A, B])),
        "100% [########################]  1 pairs": lambda **how: align_pairs([(A, B)], **how),
        " records": build,
    }
    for words, work in works.items():
        for wanted in False, None, *([True] if place == "log" else []):
            screen.seek(screen.truncate(0))
            shows = wanted or (wanted is None and place != "log")
            work(progress=wanted)
            assert (words in screen.getvalue()) if shows else screen.getvalue() == ""
        assert screen.getvalue().endswith("\n" if place == "log" else "\r\033[K")
