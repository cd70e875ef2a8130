"""Threads, signals, close(), fork() and exit never crash or hang the Python package."""

import os
import random
import re
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from package import SITE, swsearch
from support import AMINO, PROTEINS, QUERIES, SOURCE, make_db, parse_fasta, write_fasta

LETTERS = parse_fasta(QUERIES.read_text())[0][1][:60]
# Far more than a minute's work for the scalar kernel.
ENDLESS = [LETTERS * 100] * 500
SLOW = {"device": "cpu", "cpu_isa": "scalar", "threads": 2}


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    return make_db(tmp_path_factory.mktemp("db") / "db.swdb", PROTEINS)


def best(searcher):
    return next(searcher.search(LETTERS[:20], max_hits=1)).hits[0].subject_id


def threads():
    return len(os.listdir("/proc/self/task"))


def script(db, text):
    """Run it in a Python of its own, which must end well and quietly."""
    start = f"""import os, sys, threading, time, swsearch
DB, LETTERS = {str(db)!r}, {LETTERS!r}
searcher = swsearch.Searcher(DB, **{SLOW})
running = searcher.search([LETTERS] + [LETTERS * 100] * 500, interactive=True)
next(running)
"""
    line = [
        sys.executable,
        "-B",
        "-X",
        "dev",
        "-W",
        "ignore::DeprecationWarning",
        "-c",
        start + text,
    ]
    env = os.environ | {"PYTHONPATH": str(SITE)}
    done = subprocess.run(line, env=env, capture_output=True, text=True, timeout=60, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_ctrl_c_cancels_a_search_and_spares_the_searcher(db):
    with swsearch.Searcher(db, **SLOW) as searcher:
        wanted, results = best(searcher), searcher.search(ENDLESS)
        # The timer needs the GIL, so it also shows that the search lets go of it.
        previous = signal.signal(signal.SIGINT, signal.default_int_handler)
        start = time.monotonic()
        with pytest.raises(KeyboardInterrupt):
            threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
            list(results)
        signal.signal(signal.SIGINT, previous)
        assert best(searcher) == wanted and time.monotonic() - start < 20
        with pytest.raises(swsearch.ClosedError, match="the search is closed"):
            next(results)


def test_cancelling_does_not_wait_for_a_giant_pair():
    giant = "".join(random.Random(1).choices(AMINO, k=1_000_000))  # minutes against itself
    with swsearch.Searcher(write_fasta("giant", [("g", giant)]), device="cpu") as searcher:
        results = searcher.search("giant")
        time.sleep(1)
        start = time.monotonic()
        results.close()
        assert time.monotonic() - start < 10
        assert next(searcher.search(giant[:30])).hits[0].subject_id == "g"


def test_use_after_close_is_an_exception(db):
    before = threads()
    with swsearch.Searcher(db, **SLOW) as searcher, swsearch.Database(db) as database:
        live, records = searcher.search([LETTERS] + ENDLESS, interactive=True), iter(database)
        kept = next(live)
    for use in lambda: best(searcher), live.__next__, lambda: live.summary, records.__next__:
        with pytest.raises(swsearch.ClosedError, match="(searcher|database) is closed"):
            use()
    searcher.close()
    assert kept.hits[0].alignment.cigar and threads() <= before


def test_a_search_outlives_its_searchers_name_and_ends_with_its_own(db):
    before = threads()
    results = swsearch.Searcher(db, **SLOW).search([LETTERS] + ENDLESS, interactive=True)
    assert next(results).hits and threads() > before
    del results
    assert threads() <= before


def test_the_queries_may_close_the_searcher(db):
    def queries():
        yield LETTERS
        searcher.close()
        yield LETTERS

    searcher = swsearch.Searcher(db, **SLOW)
    with pytest.raises(swsearch.ClosedError):
        list(searcher.search(queries()))


def test_threads_share_a_searcher_a_search_and_a_database(db):
    with swsearch.Searcher(db, device="cpu") as searcher, ThreadPoolExecutor(4) as pool:
        assert set(pool.map(best, [searcher] * 12)) == {best(searcher)}
        shared = searcher.search([LETTERS] * 40, max_hits=1)
        numbers = [result.number for some in pool.map(list, [shared] * 4) for result in some]
        assert sorted(numbers) == list(range(40))
        with swsearch.Database(db) as database:
            assert list(pool.map(list, [database] * 4)) == [list(database)] * 4


@pytest.mark.parametrize("delay", [0, 0.001, 0.005, 0.05])
def test_closing_stops_other_threads(db, delay):
    def opening():
        while True:
            searcher.search(LETTERS)

    with ThreadPoolExecutor(3) as pool, swsearch.Searcher(db, **SLOW) as searcher:
        work = [pool.submit(lambda: list(searcher.search(ENDLESS))) for _ in range(2)]
        work.append(pool.submit(opening))
        time.sleep(delay)
    assert [type(each.exception()) for each in work] == [swsearch.ClosedError] * 3


def test_a_forked_child_must_open_its_own(db):
    text = """
database = swsearch.Database(DB)
threading.Thread(target=list, args=[running], daemon=True).start()
time.sleep(0.05)
if os.fork() == 0:
    for use in lambda: searcher.search(LETTERS), lambda: next(running), lambda: database[0]:
        try:
            use()
        except swsearch.ClosedError as error:
            print("fork" in str(error))
    running.close(), searcher.close()
    del database
    print(len(list(swsearch.Searcher(DB, device="cpu").search(LETTERS))))
    sys.exit()
print(os.wait()[1], len(database[0].letters) > 0)
"""
    assert script(db, text).split() == ["True"] * 3 + ["1", "0", "True"]


@pytest.mark.parametrize(
    "ending",
    [
        "cycle = [running]; cycle.append(cycle)",
        "threading.Thread(target=list, args=[running], daemon=True).start()",
    ],
    ids=["idle", "in a daemon thread"],
)
def test_python_exits_in_mid_search(db, ending):
    assert script(db, f"{ending}\ntime.sleep(0.05)\nprint('done')") == "done\n"


def test_the_code_avoids_what_later_headers_compile_for_later_pythons_alone():
    """From 3.12 on Py_RETURN_NONE and its like take no reference, and from 3.13 on a format with
    '#' calls a function that earlier Pythons refuse it in."""
    sources = list((SOURCE / "python/core").glob("*.[ch]"))
    found = [re.findall(r'Py_RETURN_\w+|"[^"\s]*#[^"\s]*"', path.read_text()) for path in sources]
    assert sources and not any(found)


def test_searches_lose_no_reference_to_none_true_or_false():
    def counts_after(searches):
        for _ in range(searches):
            best(searcher)
        return [sys.getrefcount(value) for value in (None, True, False)]

    with swsearch.Searcher(write_fasta("one", [("s", LETTERS)]), device="cpu") as searcher:
        assert counts_after(20) == pytest.approx(counts_after(100), abs=50)


def test_a_second_interpreter_is_refused_and_spares_the_first(db):
    pytest.importorskip("_testcapi")
    text = """
import _testcapi
_testcapi.run_in_subinterp('''
try:
    import swsearch
except ImportError as error:
    print(error, flush=True)
''')
running.close()
print(type(next(searcher.search(LETTERS[:20]))) is swsearch.Result)
"""
    assert re.fullmatch("swsearch is in use by another interpreter.*\nTrue\n", script(db, text))
