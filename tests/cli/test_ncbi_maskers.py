"""DUST and SEG beside NCBI's dustmasker and segmasker: scripts/test pipelines."""

import random
import subprocess

import pytest
from bases import random_bases
from masking import DUST, SEG, masked, patchwork
from support import AMINO, PROTEINS, parse_fasta, write_fasta

OPTIONS = {"dust": ("-level", "-window", "-linker"), "seg": ("-window", "-locut", "-hicut")}


def share_that_differs(masker, sequences):
    name, *values = masker.split()
    write_fasta("in.fa", [(f"s{i}", letters) for i, letters in enumerate(sequences)])
    line = [f"{name}masker", "-in", "in.fa", "-outfmt", "fasta"]
    line += [word for pair in zip(OPTIONS[name], values, strict=True) for word in pair]
    output = subprocess.run(line, capture_output=True, text=True, check=True).stdout
    theirs = "".join(text for text in output.splitlines() if not text.startswith(">"))
    assert theirs != theirs.upper()
    ours = "".join(masked(masker, sequences))
    return sum(a != b for a, b in zip(ours, theirs, strict=True)) / len(ours)


@pytest.mark.parametrize("masker", [DUST, "dust 10 32 5", "dust 30 40 32", "dust 2 8 1"])
def test_dust(masker):
    rng = random.Random(1)
    assert share_that_differs(masker, [patchwork(rng, "ACGT", "RYKM") for _ in range(1000)]) == 0


def test_dust_on_scaffolds():
    """dustmasker reads the N of a short run as random bases, so a few letters may differ."""
    rng = random.Random(2)
    contigs = [random_bases(rng, 500) + patchwork(rng, "ACGT", "N") for _ in range(1000)]
    assert share_that_differs(DUST, ["N" * 5 + ("N" * 100).join(contigs) + "N"]) < 0.001


@pytest.mark.parametrize("masker", [SEG, "seg 10 1.8 2.1", "seg 45 3.4 3.75"])
def test_seg(masker):
    """Where two stretches are equally probable, segmasker's rounding picks one."""
    rng = random.Random(3)
    made_up = [patchwork(rng, AMINO, "XXBZU") for _ in range(1000)]
    real = [letters for _, letters in parse_fasta(PROTEINS.read_text())]
    assert share_that_differs(masker, made_up) < 0.0001
    assert share_that_differs(masker, real) < 0.001
