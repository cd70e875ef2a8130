"""The workloads of sw-cluster. Each program's row says which links its clusters leave: between
representatives, and between the parts of a split that keeps each cluster whole.

The links are those of sw-cluster --pairs. Each peer gets the cut-offs that are nearest to ours: the
identity, and 80% of both sequences where it has that. CD-HIT keeps its own identity, of the shorter
sequence.
"""

import hashlib
import random
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from results import Row
from searches import Bench, Rows
from timing import Entrant, Failure, count_lines, output_of, race

OURS = "sw-cluster"
SHARES = 80, 10, 10
SAMPLE_SIZE = 100_000
LEAST_CD_HIT_IDENTITY = 70  # with its default word of 5 letters

Clusters = dict[str, str]  # each member's representative


@dataclass(frozen=True)
class Job:
    fasta: Path
    identity: int
    method: str = "greedy"


@dataclass(frozen=True)
class Program:
    """`read` gets the clusters from `table`, which `line` writes."""

    line: tuple[object, ...]
    table: Path
    read: Callable[[Path], Clusters]


def read_table(path: Path) -> Clusters:
    with path.open() as file:
        return {member: head for head, member in map(str.split, file)}


def read_clstr(path: Path) -> Clusters:
    clusters: Clusters = {}
    for block in path.read_text().split(">Cluster ")[1:]:
        members = dict(re.findall(r">(\S+)\.\.\. (\S)", block))
        head = next(name for name, mark in members.items() if mark == "*")
        clusters |= dict.fromkeys(members, head)
    return clusters


def our_line(bench: Bench, job: Job) -> tuple[object, ...]:
    options = bench.options
    line = options.programs / OURS, job.fasta, "--device", options.device, "-t", options.threads
    return *line, "--min-identity", job.identity, "--quiet"


def ours(bench: Bench, job: Job, folder: Path) -> Program:
    table = folder / "clusters.tsv"
    return Program((*our_line(bench, job), "--method", job.method, "-o", table), table, read_table)


def mmseqs(bench: Bench, job: Job, folder: Path, task: str) -> Program | None:
    if not bench.options.mmseqs:
        return None
    line = bench.options.mmseqs, task, job.fasta, folder / "out", folder / "tmp", "-v", 1
    flags = "--min-seq-id", job.identity / 100, "-c", 0.8, "--threads", bench.options.threads
    mode = ("--cluster-mode", 1) if job.method == "components" else ()
    return Program((*line, *flags, *mode), folder / "out_cluster.tsv", read_table)


def diamond(bench: Bench, job: Job, folder: Path) -> Program | None:
    """Before 2.2.1, it could only estimate the identity from the score."""
    program, table = bench.options.diamond, folder / "clusters.tsv"
    if not program:
        return None
    version = tuple(map(int, re.findall(r"\d+", output_of(program, "version"))))
    is_recent = version >= (2, 2, 1)
    identity, cover = ("--id", "--mutual-cover") if is_recent else ("--approx-id", "--member-cover")
    line = program, "cluster", "-d", job.fasta, "-o", table, "-p", bench.options.threads, "--quiet"
    flags = identity, job.identity, cover, 80, "-M", "16G", "--tmpdir", folder
    return Program((*line, *flags), table, read_table)


def cd_hit(bench: Bench, job: Job, folder: Path) -> Program | None:
    if not bench.options.cd_hit or job.identity < LEAST_CD_HIT_IDENTITY:
        return None
    line = bench.options.cd_hit, "-i", job.fasta, "-o", folder / "out", "-T", bench.options.threads
    flags = "-c", job.identity / 100, "-aL", 0.8, "-aS", 0.8, "-M", 0, "-d", 0
    return Program((*line, *flags), folder / "out.clstr", read_clstr)


CLUSTER_PEERS: dict[str, Callable[[Bench, Job, Path], Program | None]] = {
    "easy-cluster": lambda bench, job, folder: mmseqs(bench, job, folder, "easy-cluster"),
    "easy-linclust": lambda bench, job, folder: mmseqs(bench, job, folder, "easy-linclust"),
    "diamond": diamond,
    "cd-hit": cd_hit,
}
NAMES = {
    "easy-cluster": "mmseqs easy-cluster",
    "easy-linclust": "mmseqs easy-linclust",
    "diamond": "diamond cluster",
}


def drawn_split(clusters: Clusters) -> dict[str, int]:
    """Each member's part. The clusters come in a random order, and fill one part after another."""
    sizes = Counter(clusters.values())
    heads = sorted(sizes)
    random.Random(1).shuffle(heads)
    part_of, part, dealt = {}, 0, 0
    for head in heads:
        while dealt * sum(SHARES) >= len(clusters) * sum(SHARES[: part + 1]):
            part += 1
        part_of[head] = part
        dealt += sizes[head]
    return {member: part_of[head] for member, head in clusters.items()}


def links_left(clusters: Clusters, pairs: Path) -> str:
    """A sequence that a program left out, as CD-HIT does the shortest, counts for nothing."""
    parts, heads = drawn_split(clusters), set(clusters.values())
    of_heads = of_parts = 0
    leaked: set[str] = set()
    with pairs.open() as file:
        for line in file:
            one, other, _ = line.split("\t", 2)
            of_heads += one in heads and other in heads
            if one in parts and other in parts and parts[one] != parts[other]:
                of_parts += 1
                if min(parts[one], parts[other]) == 0:
                    leaked.add(one if parts[one] else other)
    held_out = max(sum(part > 0 for part in parts.values()), 1)
    return (
        f"links: {of_heads} between representatives, {of_parts} between parts; "
        f"{len(leaked) / held_out:.1%} of the held-out are linked to training"
    )


def entrants(bench: Bench, job: Job, found: dict[str, Clusters]) -> Iterator[Entrant]:
    def entrant(name: str, program: Program, folder: Path, runs: int) -> Entrant:
        def examine(row: Row, _: Path) -> None:
            clusters = program.read(program.table)
            if found.setdefault(name, clusters) != clusters and name == OURS:
                raise Failure("its clusters differ from those of its first run")
            row.hits = len(set(clusters.values()))

        reads = [Path(str(program.line[0])), job.fasta]
        return Entrant(
            name,
            program.line,
            runs,
            reads,
            lambda: bench.inputs.empty_folder(folder),
            examine=examine,
        )

    options = bench.options
    for key, make in {OURS: ours, **CLUSTER_PEERS}.items():
        folder = bench.work / f"{job.fasta.stem}-{key}"
        if key not in options.skip and (program := make(bench, job, folder)):
            runs = options.runs if key == OURS else options.peer_runs
            yield entrant(NAMES.get(key, key), program, folder, runs)


def all_links(bench: Bench, job: Job) -> Path:
    with job.fasta.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()[:16]
    line = *our_line(bench, job), "--method", "components", "-o", bench.work / "components.tsv"
    name = f"links-{digest}-{job.identity}.tsv"
    return bench.inputs.kept(name, lambda path: output_of(*line, "--pairs", path))


def compare(bench: Bench, job: Job) -> Rows:
    """The column of hits has the number of clusters."""
    found: dict[str, Clusters] = {}
    for row in race(list(entrants(bench, job, found)), bench.work):
        if "links" not in bench.options.skip:
            row.note = links_left(found[row.program], all_links(bench, job))
        yield row


def numbered(bench: Bench, name: str, fasta: Path, most: int | None = None) -> Path:
    """Under ids that every program prints unchanged. With `most`, a random sample. It holds little
    in memory, which would hide the programs' own peaks."""
    count = count_lines(fasta, b">")
    chosen = set(random.Random(1).sample(range(count), min(most or count, count)))
    path, number = bench.work / f"{name}.fasta", -1
    with fasta.open("rb") as lines, path.open("wb") as out:
        for line in lines:
            number += line.startswith(b">")
            if number in chosen:
                out.write(b">s%d\n" % number if line.startswith(b">") else line)
    return path


def diverse(bench: Bench) -> Rows:
    fasta = numbered(bench, "cluster-diverse", bench.inputs.unpacked("DB.fasta"))
    return compare(bench, Job(fasta, 30))


def near(bench: Bench) -> Rows:
    return compare(bench, Job(numbered(bench, "cluster-near", bench.inputs.large_fasta()), 90))


def components(bench: Bench) -> Rows:
    fasta = numbered(bench, "cluster-sample", bench.inputs.large_fasta(), SAMPLE_SIZE)
    return compare(bench, Job(fasta, 30, "components"))


CLUSTER_WORKLOADS: dict[str, Callable[[Bench], Rows]] = {
    "cluster-diverse": diverse,
    "cluster-near": near,
    "cluster-sample": components,
}
