"""Replays command lines as recorded from version 1.0, whose output and exit status are promises.

Add to tests/data/recorded.txt when there is a new option; never change what stands in it.
"""

import os
import re
import shutil
import subprocess

import pytest
from support import BUILD, SOURCE

DATA = SOURCE / "tests/data"
RECORDED = re.findall(
    r"^\$ (.*)\n((?:.*\n)*?)\[exit (\d)\]$",
    (DATA / "recorded.txt").read_text("latin-1"),
    re.MULTILINE,
)
assert len(RECORDED) == (DATA / "recorded.txt").read_bytes().count(b"\n$ ") > 0

# Format 0 has these lines too, without which parsers of BLAST's reports read nothing.
FOR_PARSERS = re.compile(
    r"\ABLASTP .*\n\n\nReference: .*\n\n\n|^ +\S+ sequences; .*\n"
    r"|^ +Score +E\nSequences producing .*\n\n(?:.+\n)+\n"
    r"|^Lambda .*\n.*\n\nEffective search space used: .*\n\n\n",
    re.MULTILINE,
)


@pytest.mark.parametrize("line, output, status", RECORDED, ids=[case[0] for case in RECORDED])
def test_recorded(line, output, status):
    shutil.copyfile(DATA / "version1.swdb", "v1.swdb")
    shutil.copyfile(DATA / "recorded.fasta", "q.fasta")
    done = subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", line],
        env={**os.environ, "LC_ALL": "C", "PATH": f"{BUILD}:{os.environ['PATH']}"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=120,
        check=False,
    )
    found = done.stdout.decode("latin-1")
    if line.endswith("--outfmt 0"):
        found = FOR_PARSERS.sub("", found)
    assert (found, done.returncode) == (output, int(status)), done.stderr
