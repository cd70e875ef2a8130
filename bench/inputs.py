"""The queries and databases of the workloads. Large ones are made once and then reused."""

import argparse
import contextlib
import fcntl
import gzip
import itertools
import random
import shutil
import subprocess
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO

from calibrate import Record, as_fasta, read_fasta
from timing import Failure, Line, check_exit, output_of, words

AMINO = "ACDEFGHIKLMNPQRSTVWY"
PLANTED = ("planted", "".join(random.Random(4).choices(AMINO, k=60)))
FILLER_LENGTH = 4000
BATCH_SIZE = 1 << 20
# Enough that no database here spills to disk while it is sorted.
SORT_MEMORY = "8G"


@contextlib.contextmanager
def piped_into(line: Line) -> Iterator[IO[bytes]]:
    with subprocess.Popen(words(line), stdin=subprocess.PIPE, bufsize=1 << 20) as process:
        assert process.stdin
        with contextlib.suppress(OSError):  # a wide pipe is only faster
            fcntl.fcntl(process.stdin, fcntl.F_SETPIPE_SZ, 1 << 20)
        with contextlib.suppress(BrokenPipeError), process.stdin:  # the exit status says why
            yield process.stdin
    check_exit(line, process.returncode)


def write_filler(out: IO[bytes], residues: int) -> None:
    """Random records of one length, cut from a pool since drawing each letter would be slow."""
    starts = 1_000_003
    pool = "".join(random.Random(1).choices(AMINO, k=starts + FILLER_LENGTH)).encode()
    for number in range(residues // FILLER_LENGTH + 1):
        start = number * FILLER_LENGTH % starts
        out.write(b">r%d\n%b\n" % (number, pool[start : start + FILLER_LENGTH]))


class Inputs:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.work: Path = options.work
        self.programs: Path = options.programs

    def kept(self, name: str, make: Callable[[Path], object]) -> Path:
        """A file or folder that has its name only once it is whole."""
        path, partial = self.work / name, self.work / f"{name}.partial"
        if not path.exists():
            make(partial)
            partial.rename(path)
        return path

    def empty_folder(self, path: Path) -> None:
        if path.exists():
            shutil.rmtree(path)
        path.mkdir()

    def given(self, option: str) -> Path:
        if not getattr(self.options, option):
            raise Failure(f"give --{option.replace('_', '-')}")
        return Path(getattr(self.options, option))

    def joined(self, name: str, sources: Sequence[Path]) -> Path:
        """Plain or gzip files, as one that every peer can read."""
        path = self.work / f"{name}.fasta"
        with path.open("wb") as out:
            for source in sources:
                with gzip.open(source) if source.suffix == ".gz" else source.open("rb") as text:
                    shutil.copyfileobj(text, out)
        return path

    def unpacked(self, name: str) -> Path:
        source = self.options.data / f"{name}.gz"
        if not source.exists():
            raise Failure(f"{source} is missing; install mmseqs2-examples, or give --data")
        return self.joined(Path(name).stem, [source])

    def saved(self, name: str, records: list[Record]) -> Path:
        path = self.work / f"{name}.fasta"
        path.write_text(as_fasta(records))
        return path

    def many(self) -> Path:
        return self.unpacked("QUERY.fasta")

    def first_forty(self) -> Path:
        return self.saved("forty", read_fasta(self.many())[:40])

    def classic(self) -> Path:
        return self.given("classic")

    def one(self) -> Path:
        chosen = [record for record in read_fasta(self.classic()) if "P07327" in record[0]]
        if len(chosen) != 1:
            raise Failure(f"{self.classic()} must hold P07327 once; check --classic")
        return self.saved("one", chosen)

    def classic_part(self, residues: float) -> Path:
        """The first queries, as many as come nearest to this many residues."""
        records = read_fasta(self.classic())
        totals = list(itertools.accumulate(len(text) for _, text in records))
        last = min(range(len(totals)), key=lambda i: abs(totals[i] - residues))
        return self.saved("classic-part", records[: last + 1])

    def pieces(self, count: int, shortest: int, longest: int) -> list[Record]:
        rng = random.Random(1)
        sources = [text for _, text in read_fasta(self.many()) if len(text) >= longest]
        if not sources:
            raise Failure(f"{self.many()} has no query of {longest} residues")
        records = []
        for number in range(count):
            text, length = rng.choice(sources), rng.randint(shortest, longest)
            start = rng.randint(0, len(text) - length)
            records.append((f"piece{number}", text[start : start + length]))
        return records

    def large_fasta(self) -> Path:
        return self.given("swissprot")

    def grow(self, out: IO[bytes]) -> None:
        line = self.programs / "grow_db", 10
        with self.large_fasta().open("rb") as source:
            check_exit(line, subprocess.run(words(line), stdin=source, stdout=out).returncode)

    def tenfold_fasta(self) -> Path:
        def make(path: Path) -> None:
            with path.open("wb") as out:
                self.grow(out)

        return self.kept("tenfold.fasta", make)

    def database_from_pipe(
        self, name: str, write: Callable[[IO[bytes]], object], *more: str
    ) -> Path:
        def make(path: Path) -> None:
            flags = "--quiet", "--memory", SORT_MEMORY, *more, "-o", path
            with piped_into((self.programs / "sw-mkdb", *flags, "-")) as pipe:
                write(pipe)

        return self.kept(f"{name}.swdb", make)

    def database(self, fasta: Path, *flags: str) -> Path:
        line = self.programs / "sw-mkdb", "--quiet", *flags, fasta, "-o"
        return self.kept(f"{fasta.name}.swdb", lambda path: output_of(*line, path))

    def small_database(self) -> Path:
        return self.database(self.unpacked("DB.fasta"))

    def large_database(self) -> Path:
        return self.database(self.large_fasta())

    def tenfold_database(self) -> Path:
        return self.database_from_pipe("tenfold", self.grow)

    def planted_database(self, residues: int) -> Path:
        """More than this many residues, followed by batches of which the last ends with PLANTED."""

        def write(pipe: IO[bytes]) -> None:
            write_filler(pipe, residues + 2 * BATCH_SIZE)
            pipe.write(as_fasta([PLANTED]).encode())

        return self.database_from_pipe(f"planted{residues}", write)

    def peer_database(self, name: str, line: Callable[[Path], Line]) -> Path:
        """The prefix of a peer's database files, which `line` is given to build."""

        def make(folder: Path) -> None:
            self.empty_folder(folder)
            output_of(*line(folder / "db"))

        return self.kept(name, make) / "db"
