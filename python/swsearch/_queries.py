"""The forms that queries come in."""

import io
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from typing import Any, Protocol

from ._errors import InputError
from ._results import Entry
from ._values import AnyPath, as_file, text


class Seq(Protocol):
    """Biopython's, which is known by its looks so that Biopython need not be there."""

    def __bytes__(self) -> bytes: ...
    def translate(self) -> object: ...


class SeqRecord(Protocol):
    id: Any
    description: Any

    @property
    def seq(self) -> object: ...


Letters = str | bytes | Seq
Query = Letters | tuple[str, Letters] | SeqRecord | Entry
Queries = AnyPath | Query | Iterable[Query] | Mapping[str, Letters | SeqRecord]
Pair = tuple[bytes, bytes]

_FILE_NAME = re.compile(rb"/|\.(fa|faa|fas|fasta|fastq|ffn|fna|fq|gz|pep|txt|zst)$")


def _is_letters(value: object) -> bool:
    return isinstance(value, str | bytes) or hasattr(value, "reverse_complement")


def _is_pair(value: object) -> bool:
    """A header and letters. In a tuple of two Biopython objects, both are queries."""
    return isinstance(value, Sequence) and len(value) == 2 and isinstance(value[0], str | bytes)


def _is_path(value: object) -> bool:
    """For an item among several queries, where a dot alone may stand for a stop."""
    if not isinstance(value, str | bytes):
        return isinstance(value, os.PathLike)
    name = text(value)
    if name.isalpha() and name.isupper():
        return False
    return bool(_FILE_NAME.search(name)) or os.path.isfile(name)


def _letters(value: object) -> bytes:
    letters: Any = getattr(value, "seq", value)
    if not _is_letters(letters):
        raise TypeError(
            "a query is a string, a (header, letters) pair, a Biopython record or an Entry, "
            f"not {type(letters).__name__}"
        )
    return text(letters) if isinstance(letters, str) else bytes(letters)


def _header(record: SeqRecord) -> str:
    """As Biopython writes it in FASTA."""
    name, about = record.id or "", getattr(record, "description", "") or ""
    name = "" if name == "<unknown id>" else name
    about = "" if about == "<unknown description>" else about
    return about if about.split(maxsplit=1)[:1] == [name] else f"{name} {about}".strip()


def _pair(query: Any) -> Pair:  # noqa: ANN401
    if isinstance(query, Entry):
        if query.letters is None:
            raise InputError(f"{query.id} has no letters; find it in a search `with_letters`")
        header, query = query.header, query.letters
    elif hasattr(query, "seq") and hasattr(query, "id"):
        header = _header(query)
    elif hasattr(query, "seq") and not (_is_pair(query) and query.seq is query[1]):
        raise TypeError("a query with a `seq` also needs an `id`")
    elif not _is_letters(query) and _is_pair(query):
        header, query = query
    else:
        header = ""
    if _is_path(query):
        raise InputError(f"{os.fsdecode(query)}: a path is not a query; give one file to a search")
    pair = text(header), _letters(query)
    if b"\0" in pair[0] or b"\0" in pair[1]:
        raise InputError(f"the query {header!r} has a NUL character")
    return pair


def source(queries: Any, files: ExitStack) -> bytes | Iterator[Pair]:  # noqa: ANN401
    """The path of a file, or else headers with letters."""
    if isinstance(queries, os.PathLike):
        return os.fsencode(queries)
    if isinstance(queries, str | bytes):
        given = text(queries)
        if given.lstrip().startswith(b">"):
            return as_file(given, "the FASTA text", files)
        if given == b"-" or b"." in given or b"/" in given or os.path.isfile(queries):
            return os.fsencode(queries)
    if isinstance(queries, io.IOBase):
        raise TypeError("give the path of a file of queries, or its text, and not the open file")
    if hasattr(queries, "columns"):
        raise TypeError("give two columns of a frame, as in zip(frame.id, frame.letters)")
    alone = isinstance(queries, Entry) or isinstance(queries, tuple) and _is_pair(queries)
    if alone or _is_letters(queries) or _is_letters(getattr(queries, "seq", None)):
        return map(_pair, [queries])
    return map(_pair, queries.items() if isinstance(queries, Mapping) else queries)
