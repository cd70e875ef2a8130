"""What a notebook shows of a result: the picture of sw-search's format html."""

from html import escape
from operator import attrgetter
from typing import TYPE_CHECKING

from . import _core

if TYPE_CHECKING:
    from ._results import Result

_drawn = attrgetter(
    "score", "bits", "evalue", "query_start", "query_end", "query_frame", "subject_frame"
)


def svg(result: "Result") -> str | None:
    """None if the search traced no alignments."""
    if result.hits and not result.hits[0].alignment.query_start:
        return None
    rows = tuple(
        (str(hit.subject_id).encode(errors="surrogateescape"), *_drawn(alignment))
        for hit in result.hits
        for alignment in hit.alignments
    )
    return _core.draw(result.query.length, rows)


def html(result: "Result") -> str | None:
    if not (picture := svg(result)):
        return None
    name = escape(str(result.query_id).encode(errors="replace").decode())
    count = len(result.hits)
    return f"<div><b>{name}</b>: {count:,} {'hit' if count == 1 else 'hits'}<br>{picture}</div>"
