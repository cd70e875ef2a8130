"""What the tests of DNA searches share."""

import itertools

CODONS = ["".join(codon) for codon in itertools.product("TCAG", repeat=3)]
STANDARD = dict(
    zip(CODONS, "FFLLSSSSYY**CC*WLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG", strict=True)
)
FRAMES = (1, 2, 3, -1, -2, -3)


def random_bases(rng, length):
    return "".join(rng.choices("ACGT", k=length))


def reverse_complement(bases):
    return bases[::-1].translate(str.maketrans("ACGT", "TGCA"))


def translate(bases, frame):
    strand = (bases if frame > 0 else reverse_complement(bases))[abs(frame) - 1 :]
    return "".join(STANDARD.get(strand[i : i + 3], "X") for i in range(0, len(strand) - 2, 3))


def encode(rng, protein):
    choices = {letter: [c for c in CODONS if STANDARD[c] == letter] for letter in set(protein)}
    return "".join(rng.choice(choices[letter]) for letter in protein)


def in_bases(frame, length, start, end):
    """BLAST's coordinates for a frame's residues from `start` to `end`."""
    first, last = abs(frame) + 3 * (start - 1), abs(frame) + 3 * end - 1
    return (first, last) if frame > 0 else (length + 1 - first, length + 1 - last)


def planted(rng, length, parts):
    """Random bases with each part at its offset."""
    bases = random_bases(rng, length)
    for offset, part in parts.items():
        bases = bases[:offset] + part + bases[offset + len(part) :]
    return bases
