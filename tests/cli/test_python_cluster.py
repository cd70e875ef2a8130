"""swsearch.cluster() gives what sw-cluster does, under the caller's own ids."""

import gzip
import os
import signal
import time
from pathlib import Path

import pytest
from package import swsearch
from support import PROTEINS, make_db, rows, run, write_fasta
from test_cluster import world

ENTRIES = world(1, 40)


def program(*arguments):
    return rows(run("sw-cluster", write_fasta("in.fa", ENTRIES), *arguments))


def test_every_form_of_input_gives_the_programs_table():
    expected = {member: head for head, member in program("--min-identity", 85, "--matrix", "PAM70")}
    write_fasta("a.fa", ENTRIES[:9]), write_fasta("b.fa", ENTRIES[9:])
    for sequences in "in.fa", [Path("a.fa"), Path("b.fa")], ENTRIES, dict(ENTRIES):
        result = swsearch.cluster(sequences, min_identity=85, matrix="PAM70", threads=1)
        assert list(result.items()) == list(expected.items())
    assert sorted(sum(result.clusters.values(), [])) == sorted(expected)
    assert f"in {len(result.clusters)} clusters" in repr(result)


def test_a_split_with_its_links_and_files():
    table = program("--split", "60,40", "--seed", 3, "--pairs", "p", "--representatives", "r")
    files = {"output": "out.gz", "representatives": "heads"}
    result = swsearch.cluster(ENTRIES, split=(60, 40), seed=3, pairs=True, **files)
    assert [[name, str(part)] for name, part in result.items()] == table
    assert rows(gzip.decompress(Path("out.gz").read_bytes()).decode()) == table
    assert Path("heads").read_text() == Path("r").read_text()
    assert [[link.first, link.second, f"{link.identity:.3f}"] for link in result.links] == [
        row[:3] for row in rows(Path("p").read_text())
    ]


def test_keys_are_kept_and_must_differ():
    same = {7: "MKW", "a 1": "MKWL", "a 2": "MKW"}
    assert swsearch.cluster(same) == {7: 7, "a 1": "a 1", "a 2": 7}
    frame = swsearch.cluster({1: "MKW", 2: "MKW", 3: "M"}, split="2,1").to_pandas()
    assert frame.values.tolist() == [[1, 1, 1], [1, 2, 1], [3, 3, 2]]
    with pytest.raises(swsearch.InputError, match="repeated id 'a'"):
        swsearch.cluster([("a x", "MKW"), ("a y", "MKL")])


def test_shards_and_dna():
    entries = world(2, 20, dna=True)
    for shard in 1, 2:
        swsearch.cluster(entries, mode="blastn", shard=(shard, 2), output=f"{shard}.part")
    merged = swsearch.cluster(entries, mode="blastn", merge=["1.part", "2.part"])
    assert merged == swsearch.cluster(entries, alphabet="nucleotide")
    assert 1 < len(merged.clusters) < len(entries)


def test_mistakes_lose_nothing():
    before = Path(write_fasta("in.fa", ENTRIES)).read_text()
    for error, options in [
        (swsearch.UsageError, {"representatives": "in.fa"}),
        (swsearch.UsageError, {"min_identity": 0.3}),
        (swsearch.UsageError, {"split": (1, 0), "output": "out"}),
        (TypeError, {"max_hits": 5}),
    ]:
        with pytest.raises(error):
            swsearch.cluster("in.fa", **options)
    assert os.listdir() == ["in.fa"] and Path("in.fa").read_text() == before


def test_files_are_written_as_the_program_writes_them():
    program("-o", "expected.zst")
    Path("out.zst").touch(0o600)
    swsearch.cluster("in.fa", output="out.zst")
    assert Path("out.zst").read_bytes() == Path("expected.zst").read_bytes()
    assert Path("out.zst").stat().st_mode & 0o777 == 0o600
    for name in "no/folder", "/dev/full":
        with pytest.raises(swsearch.FileError) as caught:
            swsearch.cluster("in.fa", output="new", pairs=name)
        assert caught.value.filename == name and not Path("new").exists()


def test_a_database_is_kept_under_any_of_its_names():
    make_db("db.swdb", write_fasta("in.fa", ENTRIES))
    before = Path("db.swdb").read_bytes()
    with pytest.raises(swsearch.UsageError, match="both an input and an output"):
        swsearch.cluster(Path("db"), output="db.swdb")
    assert Path("db.swdb").read_bytes() == before


def test_a_signal_stops_it():
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    start = time.monotonic()
    signal.setitimer(signal.ITIMER_REAL, 0.1)
    with pytest.raises(KeyboardInterrupt):
        swsearch.cluster(PROTEINS, device="cpu", cpu_isa="scalar", threads=1)
    signal.signal(signal.SIGALRM, before)
    assert time.monotonic() - start < 5
