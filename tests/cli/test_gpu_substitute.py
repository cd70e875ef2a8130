"""sw-search through the substitute driver, which tests/gpu/substitute.h describes."""

import ctypes
import itertools
import json
import os
import random
import re
import statistics
from pathlib import Path

import pytest
from gpus import (
    SMALL_CAP,
    TRACED_SEARCHES,
    check_clustering,
    check_long_query,
    check_rising_floors,
    check_traceback,
    dna_inputs,
    make_inputs,
    same_as_cpu,
    try_device,
)
from profiles import make_chains
from searching import search
from support import BUILD, make_db, parse_fasta, random_protein, write_fasta

DRIVER = BUILD / "tests/gpu/libcuda.so.1"
CARD = r"gpu 0 \(Substitute\)"
NO_BINARY, LAUNCH_FAILED = 209, 719
LAST_LINE = "# BLAST processed"


def playing(folder=DRIVER.parent, **settings):
    path = os.pathsep.join(filter(None, [str(folder), os.environ.get("LD_LIBRARY_PATH")]))
    env = {f"SUBSTITUTE_{name.upper()}": str(value) for name, value in settings.items()}
    return {"LD_LIBRARY_PATH": path, **env}


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return make_inputs(tmp_path_factory.mktemp("small"), unrelated=20)


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Larger than the small cap can keep, with one query."""
    folder = tmp_path_factory.mktemp("large")
    db, queries = make_inputs(folder, unrelated=4000)
    queries.write_text("".join(queries.read_text().splitlines(keepends=True)[:2]))
    return db, queries


def check_refusal(inputs, env, device, cause, remedy):
    """--device gpu stops and auto goes on without it, and both say why."""
    explanation = f"{device}: .*{cause}.*; .*{remedy}.*--device cpu\n"
    done = try_device("gpu", inputs, "-o", "hits", env=env)
    assert (done.returncode, done.stdout, os.listdir()) == (3, "", [])
    assert re.search(explanation, done.stderr)
    done = try_device("auto", inputs, "--verbose", env=env)
    assert (done.returncode, done.stdout) == (0, search(*inputs))
    assert re.search(f"searching on the CPU: {explanation}", done.stderr)


REFUSALS = {
    "no device": ({"cards": 0}, "gpu", "no device", "CUDA_VISIBLE_DEVICES"),
    "old driver": ({"version": 11040}, "gpu", "driver is too old", "upgrade the driver"),
    "old card": ({"capability": 70}, CARD, r"7\.0 is not supported", r"7\.5"),
    "no binary": ({"fail": "cuModuleLoadData", "error": NO_BINARY}, CARD, "no binary", "archs"),
    "full": ({"full": 99}, CARD, "out of memory", "stop other programs"),
    "filled meanwhile": ({"filling": 100}, CARD, "out of memory", "stop other programs"),
    "forked": ({"fail": "cuInit", "error": 3}, "gpu", "error 3", "spawn"),
    "not ready": ({"fail": "cuInit", "error": 802}, "gpu", "error 802", "nvidia-fabricmanager"),
    "compat": ({"fail": "cuInit", "error": 804}, "gpu", "error 804", "cuda-compat"),
    "MPS": ({"fail": "cuInit", "error": 805}, "gpu", "error 805", "nvidia-cuda-mps-control"),
    "busy": ({"broken": 1}, CARD, "unavailable", "choose another card"),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_a_card_that_cannot_be_used(small, name):
    settings, *words = REFUSALS[name]
    check_refusal(small, playing(**settings), *words)


@pytest.mark.parametrize("visible", ["", "-1", "NoDevFiles", "0"])
def test_only_a_job_that_was_given_a_card_is_warned(small, visible):
    env = playing(fail="cuInit", error=802) | {"CUDA_VISIBLE_DEVICES": visible}
    done = try_device("auto", small, env=env)
    assert (done.returncode, "searching on the CPU" in done.stderr) == (0, visible == "0")


def test_no_driver(small):
    try:
        ctypes.CDLL(DRIVER.name)
    except OSError:
        check_refusal(small, {}, "gpu", "no NVIDIA driver", "install one")
    else:
        pytest.skip("this machine has an NVIDIA driver")


def test_a_driver_that_lacks_a_function(small, tmp_path_factory):
    folder = tmp_path_factory.mktemp("driver")
    (folder / DRIVER.name).write_bytes(DRIVER.read_bytes().replace(b"cuEventR", b"noEventR"))
    check_refusal(small, playing(folder), "gpu", "too old.*cuEventRecord", "upgrade the driver")


@pytest.mark.parametrize("device", ["gpu", "auto"])
@pytest.mark.parametrize("call", ["cuLaunchKernel", "cuMemcpyDtoHAsync_v2"])
def test_a_failed_launch(small, device, call):
    done = try_device(device, small, "--outfmt", 7, env=playing(fail=call, error=LAUNCH_FAILED))
    assert done.returncode == 3
    assert re.search(f"{CARD}: cannot .*launch failed.*; check the card", done.stderr)
    assert LAST_LINE not in done.stdout


def test_each_call_failing_in_turn(small):
    wanted = search(*small, "--outfmt", 7)
    assert LAST_LINE in wanted
    stopped = set()
    for number in itertools.count(1):
        Path("hits").write_text("old")
        output = ("-o", "hits") if number % 2 else ()
        env = playing(fail=number, memory=16)
        done = try_device("gpu", small, "--outfmt", 7, "--threads", 1, *output, env=env)
        found = Path("hits").read_text() if output else done.stdout
        failed = re.search(r"substitute: failing (\w+)", done.stderr)
        if not failed:
            break
        assert re.search(r"gpu.*: cannot .*\(CUDA error 999\); check the card", done.stderr)
        assert os.listdir() == ["hits"]
        if done.returncode == 0:
            assert re.search("warning: .*cannot (release|stop|select|finish its)", done.stderr)
            assert found == wanted
        else:
            assert done.returncode == 3, done.stderr
            assert found == "old" if output else LAST_LINE not in found
            stopped.add(failed[1])
    assert (done.returncode, done.stderr, found) == (0, "", wanted)
    assert {"cuInit", "cuMemAlloc_v2", "cuLaunchKernel", "cuMemcpyDtoHAsync_v2"} <= stopped


def test_one_card_failing_in_mid_scan_stops_the_others(large):
    done = try_device("gpu", large, *SMALL_CAP, "-o", "hits", env=playing(cards=2, fail=110))
    assert (done.returncode, os.listdir()) == (3, [])
    assert re.search(r"gpu [01] \(Substitute\): cannot ", done.stderr)


def test_cards_that_are_not_there_and_caps_that_are_too_small(small):
    done = try_device("gpu:0,2", small, env=playing(cards=2))
    assert (done.returncode, done.stdout) == (3, "")
    assert "gpu 2: there is no such card; choose from 0 to 1" in done.stderr
    assert "CUDA_DEVICE_ORDER=PCI_BUS_ID" in done.stderr
    done = try_device("gpu:0,0", small, *SMALL_CAP, env=playing())
    assert (done.returncode, done.stdout) == (3, "")
    assert "give at least 8M" in done.stderr


def test_a_broken_card_is_passed_over_unless_it_was_named(small):
    env = playing(cards=3, broken=0b010)
    done = try_device("gpu", small, env=env)
    assert (done.returncode, done.stdout) == (0, search(*small))
    assert re.fullmatch(r".*warning: gpu 1 \(Substitute\): .*unavailable.*\n", done.stderr)
    assert try_device("gpu:0,1", small, env=env).returncode == 3
    done = try_device("gpu", small, env=playing(cards=2, broken=0b11))
    assert done.returncode == 3
    assert "none of the 2 cards" in done.stderr


def test_several_cards(large):
    stats = same_as_cpu("gpu", large, *SMALL_CAP, env=playing(cards=3))
    assert re.findall(r"gpu (\d)", stats["device"]) == ["0", "1", "2"]


@pytest.mark.parametrize("options", ["", "--scan exact", "--comp-based-stats 1", "--all-scores"])
@pytest.mark.parametrize(("capability", "kernel"), [(75, "half2"), (90, "dpx")])
def test_same_bytes(small, options, capability, kernel):
    stats = same_as_cpu("auto", small, *options.split(), env=playing(capability=capability))
    assert stats["kernel"] == kernel


@pytest.mark.parametrize(
    ("card", "compiled", "kernel"),
    [(90, 75, "half2"), (103, 100, "dpx"), (110, 110, "half2"), (110, 90, "half2")],
)
def test_dpx_needs_both_the_hardware_and_the_code(small, card, compiled, kernel):
    env = playing(capability=card, compiled=compiled)
    assert same_as_cpu("gpu", small, env=env)["kernel"] == kernel


@pytest.mark.parametrize(
    ("card", "kernel"), [(80, "half2"), (86, "half2"), (89, "half2"), (120, "dpx")]
)
def test_tiles_fit_each_cards_shared_memory(small, card, kernel):
    """The substitute aborts on a kernel that asks for more than the card has."""
    assert same_as_cpu("gpu", small, env=playing(capability=card))["kernel"] == kernel


@pytest.mark.parametrize(
    ("card", "form"), [(90, "half2"), (90, "turing"), (75, "half2"), (80, "dpx")]
)
def test_the_environment_asks_only_for_lesser_kernels(small, card, form):
    """The substitute lacks the kernels that a card's code would lack."""
    env = {**playing(capability=card), "SW_GPU_FORM": form}
    assert same_as_cpu("gpu", small, env=env)["kernel"] == "half2"


def launches(query_count, cap, **settings):
    """The seconds of each. Each query fills a tile."""
    rng = random.Random(1)
    noise = random_protein(rng, 10_000)
    subjects = write_fasta("db.fa", [(f"s{i}", noise[i : i + 250]) for i in range(6000)])
    queries = [(f"q{i}", noise[i : i + 30] + random_protein(rng, 990)) for i in range(query_count)]
    inputs = make_db("db.swdb", "--batch-size", "16K", subjects), write_fasta("q.fa", queries)
    done = try_device("gpu", inputs, "--gpu-memory", cap, env=playing(**settings))
    assert (done.returncode, done.stdout) == (0, search(*inputs))
    return [float(s) for s in re.findall(r"a scan took (\S+) s", done.stderr)]


@pytest.mark.parametrize("watchdog", [0, 1])
def test_launches_are_sized_from_the_measured_rate(watchdog):
    seconds = launches(24, "16M", rate=6_000_000_000, watchdog=watchdog)
    assert seconds[0] > 0.5
    assert 0.1 < max(seconds[2:]) < 0.5
    assert 0.15 < statistics.median(seconds[2:]) < 0.3


def test_a_launch_fills_the_card_however_slow_it_is():
    """Each of two blocks takes about 90,000 residues at a time, and a second over each."""
    assert 120_000 < statistics.median(launches(1, "4M", rate=1020, watchdog=1)[2:]) < 200_000
    assert statistics.median(launches(1, "4M", rate=1020)[2:]) > 300_000


@pytest.mark.parametrize(("card", "length"), [(75, 30_000), (120, 90_000)])
def test_a_query_that_a_watchdog_would_end_is_cut(card, length):
    query = random_protein(random.Random(1), length)
    subjects = [(f"s{at}", query[at - 25 : at + 25]) for at in range(1024, length, 4096)]
    inputs = write_fasta("db.fa", subjects), write_fasta("q.fa", [("q", query)])
    done = try_device("gpu", inputs, env=playing(capability=card, memory=512, watchdog=1))
    assert (done.returncode, done.stdout, done.stderr) == (0, search(*inputs), "")


@pytest.mark.parametrize("mode", ["blastn", "blastx"])
def test_every_copy_in_a_long_query_is_found_under_a_cap(mode):
    rng = random.Random(1)
    gene, letters = "GCTTGGCATAAACCGTTTGAATGCATGTAC" * 3, "AWHKPFECMY" * 3
    query = "".join("".join(rng.choices("ACGT", k=6100)) + gene for _ in range(10))
    subjects = write_fasta("db.fa", [("gene", gene if mode == "blastn" else letters)])
    inputs = subjects, write_fasta("q.fa", [("q", query)])
    flags = "--mode", mode, "--evalue", "1e-10", "--mask", "none"
    done = try_device("gpu", inputs, *flags, "--gpu-memory", "4M", env=playing())
    assert (done.returncode, done.stdout, done.stderr) == (0, search(*inputs, *flags), "")
    assert len(done.stdout.splitlines()) >= 10


def test_an_integrated_card_leaves_the_host_most_of_its_memory(small):
    def taken(*arguments, **settings):
        env = playing(memory=64, **settings)
        return same_as_cpu("gpu", small, *arguments, env=env)["peak_device_memory"]

    assert taken(integrated=1) <= 8 << 20 < taken(integrated=0)
    assert taken("--gpu-memory", "64M", integrated=1) == taken(integrated=0)
    assert taken(integrated=1, cached=90) == taken(integrated=1)
    assert taken("--gpu-memory", "64M", integrated=1, cached=90) == taken(integrated=0)


@pytest.mark.parametrize("taken", ["full", "filling"])
def test_a_card_that_is_nearly_full(large, taken):
    stats = same_as_cpu("gpu", large, env=playing(memory=300, **{taken: 97}))
    assert stats["peak_device_memory"] <= 9 << 20


def test_the_database_is_uploaded_once_if_it_fits_and_else_once_a_group(large):
    """The card has room for two queries at a time for each MiB of the cap."""
    db, _ = large
    rng = random.Random(3)

    def uploaded(count, length, cap):
        queries = write_fasta("q.fa", [(i, random_protein(rng, length)) for i in range(count)])
        line = "--gpu-memory", f"{cap}M", "--evalue", 1000, "--max-hits", 1
        stats = same_as_cpu("gpu", (db, queries), *line, env=playing())
        assert stats["peak_device_memory"] <= cap << 20
        assert stats["uploaded_bytes"] > stats["subject_residues"] * 5 / 8
        return stats["uploaded_bytes"]

    assert uploaded(40, 12, cap=16) == uploaded(1, 12, cap=16)
    once = uploaded(1, 12, cap=4)
    assert uploaded(8, 12, cap=4) == once
    assert once < uploaded(20, 12, cap=4) <= 3 * once


@pytest.mark.parametrize("cards", [1, 2])
def test_windows_shrink_as_the_floors_rise(cards):
    check_rising_floors("gpu", playing(cards=cards))


@pytest.mark.parametrize("flags", [("--max-hits", 1), ("--max-hits", 1, "--min-identity", 50)])
def test_later_groups_get_their_floors_beside_a_scan(flags):
    """The cap makes several groups, and on a slow card the floors are worth seeking."""
    rng = random.Random(6)
    proteins = [(f"p{i}", random_protein(rng, rng.randrange(100, 300))) for i in range(150)]
    inputs = write_fasta("db.fa", proteins[::-1]), write_fasta("q.fa", proteins[1:])
    env = playing(rate=10**7)
    line = *flags, *SMALL_CAP, "--threads", 16, "--stats", "stats.json"
    assert try_device("gpu", inputs, *line, env=env).stdout == search(*inputs, *flags)
    stats = json.loads(Path("stats.json").read_text())
    assert stats["cells_skipped"] > 0.6 * stats["cells"]


def test_the_bound_gives_way_where_gaps_are_cheap(large):
    cut_off = *SMALL_CAP, "--min-score", 60, "--quiet", "--outfmt", "6 qseqid sseqid score"
    usual = same_as_cpu("gpu", large, *cut_off, env=playing())
    assert usual["cells_bound"] > 0.9 * usual["cells"]
    cheap = same_as_cpu("gpu", large, *cut_off, "--gap-open", 0, "--gap-extend", 1, env=playing())
    assert cheap["cells_exact"] > cheap["cells_bound"]


@pytest.mark.parametrize("cap", [(), SMALL_CAP])
@pytest.mark.parametrize("mode", ["blastx", "tblastn", "blastn", "tblastx"])
def test_dna_is_searched_as_on_the_cpu(mode, cap):
    inputs = dna_inputs(mode, 9000 if mode == "blastx" else 20_000)
    same_as_cpu("gpu", inputs, "--mode", mode, "--max-hsps", 0, *cap, env=playing())


@pytest.mark.parametrize("mode", ["blastx", "blastn"])
def test_a_long_query_is_traced_only_where_the_scan_saw_hits(mode):
    check_long_query("gpu", mode, 30_000, env=playing())


def test_profiles_are_built_while_the_card_scans_other_queries(tmp_path):
    """The cap makes several groups, so that queries of different rounds share a scan."""
    db, queries = make_chains(tmp_path)
    entries = parse_fasta(queries.read_text())
    pieces = [(f"{name}{at}", letters[at:]) for at in range(0, 40, 10) for name, letters in entries]
    inputs = db, write_fasta("pieces.fa", pieces)
    stats = same_as_cpu("gpu", inputs, *SMALL_CAP, "--iterations", 4, env=playing())
    assert stats["cells"] > 2 * stats["query_residues"] * stats["subject_residues"]


@pytest.mark.parametrize(("mode", "options"), TRACED_SEARCHES)
def test_traceback(small, mode, options):
    check_traceback("gpu:0,1", small, mode, options, env=playing(cards=2))


def test_a_small_search_is_traced_on_the_host(small):
    assert same_as_cpu("gpu", small, "--max-hits", 2, env=playing())["device_traces"] == 0


def test_a_failure_while_tracing_ends_the_search(small):
    env = {**playing(fail="sw_trace_pairs", error=LAUNCH_FAILED), "SW_GPU_PAIRS": "all"}
    done = try_device("gpu", small, "-o", "hits", env=env)
    assert (done.returncode, os.listdir()) == (3, [])
    assert re.search(f"{CARD}: cannot launch a kernel: launch failed", done.stderr)


def test_clustering():
    check_clustering("gpu", playing())
