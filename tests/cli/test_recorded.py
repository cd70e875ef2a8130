"""Replays the command lines of tests/data/recorded.txt, whose output and exit status are promises.

Add to that file when there is a new option. Change an entry only to correct a wrong result.
"""

import os
import re
import shutil
import subprocess

import pytest
from bases import reverse_complement
from support import BUILD, SOURCE, parse_fasta, write_fasta

DATA = SOURCE / "tests/data"
RECORDED = re.findall(
    r"^\$ (.*)\n((?:.*\n)*?)\[exit (\d)\]$",
    (DATA / "recorded.txt").read_text("latin-1"),
    re.MULTILINE,
)
assert len(RECORDED) == (DATA / "recorded.txt").read_bytes().count(b"\n$ ") > 0


def write_inputs():
    """Fills the current folder with the files that the head of recorded.txt describes."""
    shutil.copyfile(DATA / "formats/proteins-1.swdb", "v1.swdb")
    shutil.copyfile(DATA / "recorded.fasta", "q.fasta")
    shutil.copyfile(DATA / "recorded_proteins.fasta", "p.fasta")
    shutil.copyfile(DATA / "recorded_genes.fasta", "genes.fasta")
    os.symlink(DATA / "taxa", "taxa")
    proteins = parse_fasta((DATA / "recorded_proteins.fasta").read_text())
    write_fasta("a.fasta", proteins[:1])
    write_fasta("abc.fasta", proteins[:3])
    genes = parse_fasta((DATA / "recorded_genes.fasta").read_text())
    _, spacer = parse_fasta((DATA / "formats/bases.fasta").read_text())[1]
    plus, minus, both = (bases for _, bases in genes)
    chromosome = minus + spacer + plus + reverse_complement(spacer) + both
    write_fasta("long.fasta", [("chromosome", chromosome), *genes])


def replay(line):
    return subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", line],
        env={**os.environ, "LC_ALL": "C", "PATH": f"{BUILD}:{os.environ['PATH']}"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=120,
        check=False,
    )


@pytest.mark.parametrize("line, output, status", RECORDED, ids=[case[0] for case in RECORDED])
def test_recorded(line, output, status):
    write_inputs()
    done = replay(line)
    assert (done.stdout.decode("latin-1"), done.returncode) == (output, int(status)), done.stderr
