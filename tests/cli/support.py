"""What the command-line tests share. SW_BUILD names the folder with the built programs."""

import os
import subprocess
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SW_BUILD", SOURCE / "build")).resolve()
PROTEINS = SOURCE / "examples/proteins.fasta"
QUERIES = SOURCE / "examples/queries.fasta"
AMINO = "ACDEFGHIKLMNPQRSTVWY"


def command(program, *arguments):
    return [str(BUILD / program), *map(str, arguments)]


def attempt(program, *arguments, stdin="", env=None, timeout=300):
    """Runs a program and returns the finished process. Text is Latin-1, so any byte survives."""
    data = stdin if isinstance(stdin, bytes) else stdin.encode("latin-1")
    done = subprocess.run(
        command(program, *arguments),
        input=data,
        capture_output=True,
        env={**os.environ, **(env or {})},
        timeout=timeout,
        check=False,
    )
    done.stdout, done.stderr = done.stdout.decode("latin-1"), done.stderr.decode("latin-1")
    return done


def run(program, *arguments, **options):
    """Runs a program that must succeed and returns its output."""
    done = attempt(program, *arguments, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def write_fasta(path, entries):
    text = "".join(f">{header}\n{residues}\n" for header, residues in entries)
    Path(path).write_text(text, "latin-1")
    return path


def parse_fasta(text):
    parts = (part.partition("\n") for part in ("\n" + text).split("\n>")[1:])
    return [(header, body.replace("\n", "")) for header, _, body in parts]


def make_db(path, *arguments):
    run("sw-mkdb", "-o", path, *arguments)
    return path


def rows(text):
    return [line.split("\t") for line in text.split("\n") if line and not line.startswith("#")]


def packed(letters):
    """The bytes that eight letters of a protein take in a database."""
    return sum(ord(c) - ord("A") << 5 * i for i, c in enumerate(letters)).to_bytes(5, "little")


def random_protein(rng, length):
    return "".join(rng.choices(AMINO, k=length))
