"""What the library gives. Each class is a structure of swsearch.h, and is filled in by name."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from operator import attrgetter
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, TypeVar

from . import _core, _picture

if TYPE_CHECKING:
    import pandas

T = TypeVar("T")

STRUCTS: dict[str, type] = {}


def _struct(name: str) -> Callable[[type[T]], type[T]]:
    def bind(cls: type[T]) -> type[T]:
        _core.bind_class(name, cls)
        STRUCTS[name] = cls
        return cls

    return bind


class _Keyed:
    __slots__ = ("_key",)
    _key: Any


@_struct("sw_entry")
@dataclass(slots=True)
class Entry(_Keyed):
    """A sequence and its header, which starts with the id."""

    id: str
    header: str
    letters: str | None  # a hit's subject has them if the search is `with_letters`
    length: int

    @property
    def key(self) -> Any:  # noqa: ANN401
        """What the caller named it in a mapping, an index or by a number; otherwise its id."""
        return getattr(self, "_key", self.id)


@_struct("sw_link")
@dataclass(slots=True)
class Link:
    """Two ids, the earlier first. The identity and covers are percentages."""

    first: Any
    second: Any
    identity: float
    first_cover: float
    second_cover: float
    evalue: float


@_struct("sw_database_summary")
@dataclass(slots=True)
class DatabaseSummary:
    """As in sw-inspect --json."""

    format_version: int
    alphabet: str
    title: str
    content_hash: str
    sequences: int
    residues: int
    batches: int
    min_length: int
    max_length: int


@_struct("sw_alignment")
@dataclass(slots=True)
class Alignment:
    """Positions count from 1 and include both ends, as in BLAST's tables."""

    score: int
    bits: float  # these two are NaN if the scoring system has no statistics
    evalue: float
    query_start: int
    query_end: int
    subject_start: int
    subject_end: int
    length: int
    identities: int
    positives: int
    gaps: int
    gap_opens: int
    cigar: str | None  # M is a pair, I a query residue alone, D a subject residue alone
    query_row: str | None
    middle_row: str | None
    subject_row: str | None
    query_frame: int  # BLAST's, from -3 to 3, or 0 for a protein
    subject_frame: int

    @property
    def mismatches(self) -> int:
        return self.length - self.identities - self.gaps

    @property
    def percent_identity(self) -> float:
        return 100 * self.identities / self.length if self.length else float("nan")


@_struct("sw_organism")
@dataclass(slots=True)
class Organism:
    """A taxon by NCBI's number. A name that the database's taxonomy does not have is empty."""

    id: int
    scientific_name: str
    common_name: str
    blast_name: str
    superkingdom: str
    kingdom: str
    phylum: str
    lineage: str  # from below the root to itself, a line each: rank, tab and name
    rank: str


@_struct("sw_hit")
@dataclass(slots=True)
class Hit:
    """A subject and its alignments, the best first."""

    subject: Entry
    position: int  # of the subject in the concatenated databases, from 0
    alignments: list[Alignment]
    taxa: list[Organism]  # if the search is `with_taxa`
    query_covered: int  # how much of the query lies in any of the alignments

    @property
    def subject_id(self) -> Any:  # noqa: ANN401
        return self.subject.key

    @property
    def alignment(self) -> Alignment:
        return self.alignments[0]

    @property
    def score(self) -> int:
        return self.alignments[0].score

    @property
    def bits(self) -> float:
        return self.alignments[0].bits

    @property
    def evalue(self) -> float:
        return self.alignments[0].evalue


@_struct("sw_result_profile")
@dataclass(slots=True)
class Profile:
    """For each position of the query, the score of each letter."""

    length: int
    scores: list[dict[str, int]]


@_struct("sw_result")
@dataclass(slots=True)
class Result:
    """A query and its hits."""

    query: Entry
    number: int  # of the query, from 0
    hits: list[Hit]
    first_hit: int  # unless `hits_at_once` splits the list, these are 0 and len(hits)
    hits_in_all: int
    lambda_: float  # the search's, this round's profile's, or without gaps the query's
    k: float
    round: int  # that found these hits, from 1
    converged: bool
    more_rounds: bool  # with `every_round`: another result of this query follows
    profile: Profile | None  # if the search is `with_profile`
    truncated: bool  # `max_hits` was not given, and the query has more hits than its default
    qualities: str | None  # of a FASTQ query
    lca: Organism | None  # the query's taxon, if it has one and the search is `with_lca`

    @property
    def query_id(self) -> Any:  # noqa: ANN401
        return self.query.key

    def _repr_svg_(self) -> str | None:
        return _picture.svg(self)

    def _repr_html_(self) -> str | None:
        return _picture.html(self)


@_struct("sw_search_summary")
@dataclass(slots=True)
class SearchSummary:
    """The scoring system and the database and, from `queries` on, what sw-search --stats has."""

    matrix: str | None
    gap_open: int
    gap_extend: int
    evalue: float
    lambda_: float
    k: float
    database_sequences: int
    database_residues: int
    subjects: int
    subject_residues: int
    threads: int
    mode: str
    match: int
    mismatch: int
    queries: int
    query_residues: int
    hits: int
    faulty_queries: int
    earlier_queries: int
    device: str | None
    kernel: str | None
    cells: float
    cells_bound: float
    cells_exact: float
    cells_rescored: float
    cells_skipped: float
    peak_device_memory: int
    uploaded_bytes: int
    device_seconds: float
    read_seconds: float
    scan_seconds: float
    stall_seconds: float
    align_seconds: float
    finish_seconds: float
    ungapped: bool
    device_traces: int


# For to_pandas(): each column's name and type, and where its value is.
_COLUMNS: list[tuple[str, object, str]] = [
    ("query_id", object, "result.query_id"),
    ("subject_id", object, "hit.subject_id"),
    ("round", int, "result.round"),
    ("query_length", int, "result.query.length"),
    ("subject_length", int, "hit.subject.length"),
    ("subject_header", str, "hit.subject.header"),
    ("percent_identity", float, "alignment.percent_identity"),
    ("mismatches", int, "alignment.mismatches"),
    *((field.name, field.type, f"alignment.{field.name}") for field in fields(Alignment)),
    ("hit_query_cover", int, "hit.query_covered"),
]
_row = attrgetter(*(place for _, _, place in _COLUMNS))


def to_pandas(results: Iterable[Result]) -> "pandas.DataFrame":
    """A frame with a row for each alignment."""
    import pandas

    rows = [
        _row(SimpleNamespace(result=result, hit=hit, alignment=alignment))
        for result in results
        for hit in result.hits
        for alignment in hit.alignments
    ]
    # Text stays in objects, because Arrow's strings refuse a header that is not UTF-8.
    frame = pandas.DataFrame(rows, columns=[name for name, _, _ in _COLUMNS], dtype=object)
    frame = frame.astype({name: kind for name, kind, _ in _COLUMNS if kind in (int, float)})
    aligned = frame["length"] > 0
    frame["hit_query_cover"] = (100 * frame["hit_query_cover"] / frame.query_length).where(aligned)
    for side in "query", "subject":
        span = (frame[f"{side}_end"] - frame[f"{side}_start"]).abs() + 1
        frame[f"{side}_cover"] = (100 * span / frame[f"{side}_length"]).where(aligned)
        # Numbers join with an index only if the column has their type.
        if not any(isinstance(key, str) for key in frame[f"{side}_id"]):
            frame[f"{side}_id"] = frame[f"{side}_id"].infer_objects()
    return frame
