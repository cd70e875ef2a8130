"""Results as a table."""

from collections.abc import Iterable
from dataclasses import fields
from operator import attrgetter
from typing import TYPE_CHECKING

from ._results import Alignment, Result

if TYPE_CHECKING:
    import pandas

_COLUMNS: dict[str, object] = {
    "query_id": str,
    "subject_id": str,
    "round": int,
    "query_length": int,
    "subject_length": int,
    "subject_header": str,
    "percent_identity": float,
    "mismatches": int,
    **{field.name: field.type for field in fields(Alignment)},
}
_of_alignment = attrgetter(*list(_COLUMNS)[6:])


def to_pandas(results: Iterable[Result]) -> "pandas.DataFrame":
    """A frame with a row for each alignment."""
    import pandas

    rows = [
        (result.query_id, hit.subject_id, result.round, result.query.length, hit.subject.length)
        + (hit.subject.header, *_of_alignment(alignment))
        for result in results
        for hit in result.hits
        for alignment in hit.alignments
    ]
    # Text stays in objects, because Arrow's strings refuse a header that is not UTF-8.
    frame = pandas.DataFrame(rows, columns=list(_COLUMNS), dtype=object)
    return frame.astype({name: kind for name, kind in _COLUMNS.items() if kind in (int, float)})
