"""The forms that sequences come in, as queries or as subjects."""

import io
import os
import re
from collections.abc import (
    Collection,
    Hashable,
    ItemsView,
    Iterable,
    Iterator,
    Mapping,
    Sequence,
    Sized,
)
from contextlib import ExitStack
from itertools import repeat
from numbers import Integral
from typing import Any, NamedTuple, Protocol, cast

from ._errors import InputError
from ._results import Entry
from ._values import AnyPath, as_file, path, text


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
Query = Letters | tuple[str | int, Letters] | SeqRecord | Entry
Queries = AnyPath | Query | Iterable[Query] | Mapping[Any, Letters | SeqRecord]

NO_KEY: Hashable = object()


class Record(NamedTuple):
    header: bytes
    letters: bytes
    key: Hashable  # what results call it, unless that is the header's id


class Records(NamedTuple):
    each: Iterator[Record]
    total: int  # 0 if it is not known


_LINE_END = re.compile(rb"[\r\n]")
_DOT = ord(".")
_EXTENSION = re.compile(rb"\.(fa|faa|fas|fasta|fastq|ffn|fna|fq|gz|pep|txt|zst)$")


def _is_letters(value: object) -> bool:
    return isinstance(value, str | bytes) or hasattr(value, "reverse_complement")


def _is_pair(value: object) -> bool:
    """A header or a number, and letters. In a tuple of two Biopython objects, both are queries."""
    if not isinstance(value, Sequence) or len(value) != 2:
        return False
    return isinstance(value[0], str | bytes | Integral)


def _is_path(value: object) -> bool:
    """For an item among several queries, where a dot alone may stand for a stop."""
    if not isinstance(value, str | bytes):
        return isinstance(value, os.PathLike)
    name = text(value)
    if name.isalpha() and name.isupper():
        return False
    return b"/" in name or bool(_EXTENSION.search(name)) or os.path.isfile(name)


def letters_of(value: object, name: str) -> bytes:
    """`name` is for messages."""
    if isinstance(value, str):
        letters = value.encode(errors="surrogateescape")
    elif isinstance(value, Entry):
        if value.letters is None:
            raise InputError(f"{value.id} has no letters; find it in a search `with_letters`")
        letters = text(value.letters)
    elif _is_letters(inner := getattr(value, "seq", value)):
        letters = text(inner) if isinstance(inner, str) else bytes(cast(Seq, inner))
    else:
        raise TypeError(
            f"{name} must be a string, a Biopython record or an Entry, not {type(inner).__name__}"
        )
    if 0 in letters:
        raise InputError(f"{name} has a NUL character")
    if _DOT in letters and _EXTENSION.search(letters):
        raise InputError(f"{name} must be letters, not the path {os.fsdecode(letters)}")
    return letters


def _header(record: SeqRecord) -> str:
    """As Biopython writes it in FASTA."""
    name, about = record.id or "", getattr(record, "description", "") or ""
    name = "" if name == "<unknown id>" else name
    about = "" if about == "<unknown description>" else about
    return about if about.split(maxsplit=1)[:1] == [name] else f"{name} {about}".strip()


def _own_name(query: Any) -> tuple[Hashable, object]:  # noqa: ANN401
    """The header or id that a query carries, and the rest of it."""
    if isinstance(query, Entry):
        return query.header, query
    if hasattr(query, "seq") and hasattr(query, "id"):
        return _header(query) if isinstance(query.id, str | None) else query.id, query
    if hasattr(query, "seq") and not (_is_pair(query) and query.seq is query[1]):
        raise TypeError("a sequence with a `seq` also needs an `id`")
    return (query[0], query[1]) if not _is_letters(query) and _is_pair(query) else ("", query)


def _record(index: int, query: object, key: Hashable, argument: str) -> Record:
    name = key
    if key is NO_KEY:
        key = getattr(query, "_key", NO_KEY) if isinstance(query, Entry) else NO_KEY
        name, query = _own_name(query)
        key = key if isinstance(name, str | bytes) else name
    header = text(name if isinstance(name, str | bytes) else str(name)).lstrip(b"> \t")
    place = f"`{argument}`[{index if name == '' else repr(name)}]"
    if _is_path(query):
        file = os.fsdecode(cast(str, query))
        raise InputError(f"{file}: a path is not a query or subject; give one file as `{argument}`")
    if key is not NO_KEY:
        header = _LINE_END.sub(b" ", header).lstrip(b"> \t") or text(repr(key))
    if 0 in header or _LINE_END.search(header):
        raise InputError(f"{place} has a line break or a NUL character in its header")
    return Record(header, letters_of(query, place), key)


def _has_name(item: object) -> bool:
    return hasattr(item, "id") or not _is_letters(item) and _is_pair(item)


def _are_headers(keys: Collection[object]) -> bool:
    """Whether some have a title after their first word, and that word tells them all apart."""
    words = [text(key).split(maxsplit=1) for key in keys if isinstance(key, str | bytes)]
    ids = {each[0] for each in words if each}
    return len(ids) == len(keys) and any(len(each) > 1 for each in words)


def _keyed(queries: Any, whole_keys: bool) -> Iterable[tuple[Hashable, object]]:  # noqa: ANN401
    if isinstance(queries, Mapping):
        if whole_keys or not _are_headers(queries):
            return queries.items()
        return zip(repeat(NO_KEY), queries.items())
    if isinstance(queries, ItemsView):
        return queries
    if not (hasattr(queries, "items") and hasattr(queries, "index")):
        return zip(repeat(NO_KEY), queries)
    # A pandas Series. Its index names all but the items that carry a name themselves.
    return ((NO_KEY if _has_name(item) else key, item) for key, item in queries.items())


def source(
    queries: Any,  # noqa: ANN401
    files: ExitStack,
    argument: str = "queries",
    whole_keys: bool = False,
) -> bytes | Records:
    """The path of a file, or else sequences. `argument` is for messages. With `whole_keys`, those
    of a mapping are never taken for headers."""
    if isinstance(queries, os.PathLike):
        return path(queries, argument)
    if isinstance(queries, str | bytes):
        given = text(queries)
        if given.lstrip().startswith(b">"):
            return as_file(given, "the FASTA text", files)
        if given == b"-" or b"." in given or b"/" in given or os.path.isfile(queries):
            return path(queries, argument)
    if isinstance(queries, io.IOBase):
        raise TypeError(f"`{argument}`: give the path of a file or its text, not the open file")
    if hasattr(queries, "columns"):
        raise TypeError(
            f"`{argument}`: give a column or two columns of a frame, as in frame.letters or "
            "zip(frame.id, frame.letters)"
        )
    is_record = hasattr(queries, "id") or not hasattr(queries, "items")
    alone = isinstance(queries, Entry) or isinstance(queries, tuple) and _is_pair(queries)
    if alone or _is_letters(queries) or is_record and _is_letters(getattr(queries, "seq", None)):
        queries = [queries]
    if not (isinstance(queries, Iterable) or hasattr(queries, "__getitem__")):
        raise TypeError(f"`{argument}`: expected a path or sequences, not {type(queries).__name__}")
    keyed = enumerate(_keyed(queries, whole_keys))
    each = (_record(i, query, key, argument) for i, (key, query) in keyed)
    return Records(each, len(queries) if isinstance(queries, Sized) else 0)
