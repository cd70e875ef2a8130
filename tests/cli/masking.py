"""What the tests of DUST and SEG share."""

from support import run

DUST, SEG = "dust 20 64 1", "seg 12 2.2 2.5"


def masked(masker, sequences):
    """The sequences, with the letters that we mask in lower case."""
    text = "".join(f"{letters.upper()}\n" for letters in sequences)
    return run("tests/cli/print-masks", *masker.split(), stdin=text).splitlines()


def patchwork(rng, alphabet, odd=""):
    """Random letters, repeats, stretches of two letters, and runs of the `odd` ones."""

    def patch():
        kind = rng.randrange(5 if odd else 4)
        if kind == 4:
            return rng.choice(odd) * rng.choice([1, 1, 1, 2, 3, 10, 64, 65])
        if kind == 3:
            return "".join(rng.choices(alphabet, k=rng.randrange(1, 6))) * rng.randrange(1, 15)
        letters = rng.sample(alphabet, 2) if kind == 2 else alphabet
        return "".join(rng.choices(letters, k=rng.randrange(1, 60)))

    return "".join(patch() for _ in range(rng.randrange(1, 9)))
