"""Building, describing and reading databases."""

import operator
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING

from . import _core, _values
from ._options import DatabaseOptions
from ._progress import watching
from ._resource import Resource
from ._results import DatabaseSummary, Entry
from ._values import AnyPath, convert, paths, text

if TYPE_CHECKING:
    from typing_extensions import Unpack


def build_database(
    path: AnyPath,
    inputs: AnyPath | Iterable[AnyPath],
    *,
    progress: bool | None = None,
    **options: "Unpack[DatabaseOptions]",
) -> DatabaseSummary:
    """Create or replace `path` from FASTA files or other databases, as sw-mkdb does."""
    with ExitStack() as files, watching(progress):
        fields = convert(DatabaseOptions, options, files)
        _core.database_build(_values.path(path, "path"), paths(inputs, "inputs"), fields)
    with Database(path) as database:
        return database.summary


class Database(Resource):
    """The records of a database: by position, by id or accession, or all in input order."""

    def __init__(self, path: AnyPath) -> None:
        super().__init__(_core.database_open(_values.path(path, "path")))
        self.summary = _core.database_describe(self._handle)

    def find(self, name: str) -> list[int]:
        """The positions of all records with this id or accession."""
        with self._turn():
            return _core.database_find(self._handle, text(name))

    def __getitem__(self, key: int | str) -> Entry:
        """The record at a position, or the first with an id or accession."""
        if isinstance(key, str):
            if not (found := self.find(key)):
                raise KeyError(key)
            key = found[0]
        if not -len(self) <= operator.index(key) < len(self):
            raise IndexError(f"there is no position {key} among {len(self)} records")
        with self._turn():
            return _core.database_fetch(self._handle, operator.index(key) % len(self))

    def __contains__(self, name: str) -> bool:
        return bool(self.find(name))

    def __len__(self) -> int:
        return self.summary.sequences

    def __iter__(self) -> Iterator[Entry]:
        return map(self.__getitem__, range(len(self)))
