"""Results as a table."""

from collections.abc import Iterable
from dataclasses import fields
from operator import attrgetter
from types import SimpleNamespace
from typing import TYPE_CHECKING

from ._results import Alignment, Result

if TYPE_CHECKING:
    import pandas

# Each column's name and type, and where it is in a result, in a hit or in an alignment.
_COLUMNS: list[tuple[str, object, str]] = [
    ("query_id", str, "result.query_id"),
    ("subject_id", str, "hit.subject_id"),
    ("round", int, "result.round"),
    ("query_length", int, "result.query.length"),
    ("subject_length", int, "hit.subject.length"),
    ("subject_header", str, "hit.subject.header"),
    ("percent_identity", float, "alignment.percent_identity"),
    ("mismatches", int, "alignment.mismatches"),
    *((field.name, field.type, f"alignment.{field.name}") for field in fields(Alignment)),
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
    return frame.astype({name: kind for name, kind, _ in _COLUMNS if kind in (int, float)})
