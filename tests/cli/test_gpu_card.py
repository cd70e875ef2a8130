"""sw-search on a real card. These need only the three programs, and skip where there is no card."""

import ctypes
import json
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
from searching import related_set
from support import parse_fasta, write_fasta


@pytest.fixture(scope="module")
def driver():
    """This process keeps card 0 awake, so that each search starts sooner."""
    try:
        cuda = ctypes.CDLL("libcuda.so.1")
    except OSError:
        pytest.skip("there is no NVIDIA driver")
    device, context = ctypes.c_int(), ctypes.c_void_p()
    if cuda.cuInit(0) or cuda.cuDeviceGet(ctypes.byref(device), 0):
        pytest.skip("there is no card")
    assert cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), device) == 0
    assert cuda.cuCtxSetCurrent(context) == 0
    yield cuda
    assert cuda.cuDevicePrimaryCtxRelease_v2(device) == 0


@pytest.fixture(scope="module")
def inputs(driver, tmp_path_factory):
    return make_inputs(tmp_path_factory.mktemp("inputs"), unrelated=15_000)


def memory(driver):
    free, total = ctypes.c_size_t(), ctypes.c_size_t()
    assert driver.cuMemGetInfo_v2(ctypes.byref(free), ctypes.byref(total)) == 0
    return free.value, total.value


def test_default_uses_the_bound(inputs):
    stats = same_as_cpu("auto", inputs, "--evalue", "1e-3")
    assert stats["cells_bound"] > stats["cells_exact"]


def test_windows_shrink_as_the_floors_rise(driver):
    check_rising_floors("gpu:0")


def test_exact_scan(inputs):
    assert same_as_cpu("gpu:0", inputs, "--scan", "exact")["cells_bound"] == 0


@pytest.mark.parametrize("options", ["", "--comp-based-stats 1", "--all-scores", "--ungapped"])
def test_same_bytes(inputs, options):
    same_as_cpu("gpu:0", inputs, *options.split())


@pytest.mark.parametrize("cap", [(), SMALL_CAP])
def test_each_pair_once(driver, cap):
    inputs = [write_fasta("set.fa", related_set(seed=3, count=12_000))] * 2
    options = ("--evalue", "1e-3", "--outfmt", "6 qseqid sseqid score")
    done = try_device("gpu:0", inputs, *options, *cap, "--stats", "stats")
    assert done.stdout
    assert done.stdout == try_device("gpu:0", inputs, *options, "--scan", "exact").stdout
    stats = json.loads(Path("stats").read_text())
    assert stats["cells_skipped"] > stats["cells"] / 3


def test_small_cap(inputs):
    stats = same_as_cpu("gpu:0", inputs, *SMALL_CAP)
    assert stats["peak_device_memory"] <= 4 << 20 < stats["uploaded_bytes"]


def test_one_card_named_twice(inputs):
    assert same_as_cpu("gpu:0,0", inputs, "--gpu-memory", "8M")["device"].count("gpu 0") == 2


def test_a_card_that_another_process_has_filled(driver, inputs):
    free, total = memory(driver)
    spare = total * 3 // 100
    if spare < 1 << 30 or free <= spare:
        pytest.skip("3% of this card may not hold the driver's own context")
    block = ctypes.c_uint64()
    assert driver.cuMemAlloc_v2(ctypes.byref(block), ctypes.c_size_t(free - spare)) == 0
    try:
        assert memory(driver)[0] <= spare
        same_as_cpu("gpu:0", inputs)
    finally:
        assert driver.cuMemFree_v2(block) == 0


@pytest.mark.usefixtures("driver")
@pytest.mark.parametrize("mode", ["blastx", "tblastn", "blastn", "tblastx", "blastn --ungapped"])
def test_dna(mode):
    mode, *options = mode.split()
    db, queries = dna_inputs(mode, 3_000_000 if mode != "blastx" else 300_000)
    if mode != "blastx":
        # A long query makes long segments.
        letters = parse_fasta(Path(queries).read_text())[2][1]
        Path(queries).write_text(Path(queries).read_text() + f">long\n{letters * 30}\n")
    same_as_cpu("gpu:0", (db, queries), "--mode", mode, "--max-hsps", 5, *options)


@pytest.mark.usefixtures("driver")
@pytest.mark.parametrize("mode", ["blastx", "blastn"])
def test_a_long_query(mode):
    check_long_query("gpu:0", mode, 600_000)


@pytest.mark.parametrize(("mode", "options"), TRACED_SEARCHES)
def test_traceback(inputs, mode, options):
    check_traceback("gpu:0", inputs, mode, options)


@pytest.mark.usefixtures("driver")
def test_clustering():
    check_clustering("gpu:0")
