"""Keys: the caller's own ids, from a mapping, an index or a number. The library knows a sequence
only by its header and position, so they are put back into its results here."""

import os
import re
from array import array
from collections import Counter, deque
from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import Any, NamedTuple

from ._errors import InputError, UsageError, warn
from ._queries import NO_KEY, Record, Records
from ._results import Entry, Result
from ._values import text

_END_OF_ID = re.compile(rb"[ \t\x01]")


class Keys:
    """Those of a searcher's subjects."""

    def __init__(self, keys: list[Hashable]) -> None:
        self.by_position = keys

    @cached_property
    def _positions(self) -> dict[Hashable, list[int]]:
        positions: dict[Hashable, list[int]] = {}
        for position, key in enumerate(self.by_position):
            positions.setdefault(key, []).append(position)
        return positions

    def _find(self, name: str, listed: Iterable[Hashable]) -> set[int]:
        try:
            keys = list(listed)
            missing = [key for key in keys if key not in self._positions]
        except TypeError as error:
            raise TypeError(f"`{name}`: {error}") from None
        if name == "ids" and len(missing) == len(keys):
            raise InputError(
                f"`ids` matches no subject; their ids are such as {self.by_position[0]!r}"
            )
        if missing:
            warn(f"`{name}`: {len(missing)} of {len(keys)} match no subject, as {missing[0]!r}")
        return {position for key in keys for position in self._positions.get(key, ())}

    def select(self, options: dict[str, Any]) -> dict[str, object]:
        """Take lists of ids out of a search's options, and give the fields that stand for them."""
        given = {name: options.get(name) for name in ("ids", "exclude_ids")}
        lists = {name: value for name, value in given.items() if value is not None}
        files = [name for name in lists if isinstance(lists[name], str | bytes | os.PathLike)]
        if files or options.get("taxa") is not None or options.get("exclude_taxa") is not None:
            name = files[0] if files else "taxa"
            remedy = "give a list of them, not a file" if files else "they have no taxa"
            raise UsageError(f"`{name}`: these subjects are known by your own ids; {remedy}")
        if not lists:
            return {}
        found = {name: self._find(name, options.pop(name)) for name in lists}
        kept = found["ids"] if "ids" in found else set(range(len(self.by_position)))
        kept -= found.get("exclude_ids", set())
        if not kept:
            raise InputError("`exclude_ids` leaves no subject to search")
        return {"positions": array("Q", kept).tobytes(), "size_of_positions": True}


class Subjects(NamedTuple):
    texts: tuple[bytes, ...]  # all headers, and then all letters
    keys: Keys | None


def _key(record: Record) -> Hashable:
    if record.key is not NO_KEY:
        return record.key
    return _END_OF_ID.split(record.header, 1)[0].decode(errors="surrogateescape")


def gather(given: Records) -> Subjects:
    """As in a file, empty ones are left out, and repeated ids are kept."""
    records: list[Record] = []
    empty: list[Record] = []
    for number, record in enumerate(given.each, 1):
        if not record.header:
            record = record._replace(header=b"Subject_%d" % number)
        (records if record.letters.strip(b"*-. \t\r\n") else empty).append(record)
    if empty:
        warn(f"`sequences`: {len(empty)} left out for having no residues, as {_key(empty[0])!r}")
    keys = list(map(_key, records))
    if len(set(keys)) < len(keys):
        [(key, count)] = Counter(keys).most_common(1)
        warn(f"`sequences`: duplicate id {key!r}; all {count} that have it are kept")
    texts = (*(record.header for record in records), *(record.letters for record in records))
    has_keys = any(record.key is not NO_KEY for record in records)
    return Subjects(texts, Keys(keys) if has_keys else None)


class QueryKeys:
    """Those of the queries that a search has yet to answer."""

    def __init__(self) -> None:
        self._waiting: deque[tuple[bytes, Hashable]] = deque()
        self._added = 0
        self._number, self._key = -1, NO_KEY
        self._last: Record | None = Record(b"", b"", NO_KEY)  # None once it has warned

    def _check_id(self, query: Record, last: Record) -> None:
        """Neighbours such as ("gene 1", a) and ("gene 2", b) show ids that were meant whole."""
        self._last = query
        if query.key is NO_KEY and query.header != last.header and _key(query) == _key(last):
            self._last = None
            warn(
                f"`queries`: several have the id {_key(query)!r}, since an id ends at the first "
                "space of its header; give a dict to keep such names whole"
            )

    def add(self, query: Record) -> None:
        self._added += 1
        if self._last:
            self._check_id(query, self._last)
        self._waiting.append((query.header or b"Query_%d" % self._added, query.key))

    def put(self, result: Result) -> None:
        """A query may have several results, or with `skip_invalid` none."""
        if result.number != self._number and self._waiting:
            self._number, answered = result.number, text(result.query.header)
            header, self._key = self._waiting.popleft()
            while header != answered:
                header, self._key = self._waiting.popleft()
        if self._key is not NO_KEY:
            result.query._key = self._key


def is_cut(entry: Entry) -> bool:
    return hasattr(entry, "_key") and entry.id != entry.header
