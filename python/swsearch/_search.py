"""Searchers and their searches."""

import os
import weakref
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, nullcontext
from time import monotonic
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _core
from ._errors import InputError, UsageError, labelled, warn
from ._keys import Keys, QueryKeys, Subjects, gather, is_cut
from ._options import SearcherOptions, SearchOptions
from ._progress import Progress, watching
from ._queries import Queries, Records, source
from ._resource import Resource
from ._results import Entry, Result, SearchSummary, to_pandas
from ._values import AnyPath, convert, paths, text

if TYPE_CHECKING:
    import pandas
    from typing_extensions import Self, Unpack

# The longest that a search waits before it looks for signals, warnings and room for queries.
_SLICE_SECONDS = 0.02
_OF_SEARCHER = SearcherOptions.__optional_keys__ - SearchOptions.__optional_keys__


def _open_files(names: tuple[bytes, ...], fields: dict[str, object]) -> _core.Handle:
    try:
        return _core.searcher_open(names, fields)
    except InputError as error:  # whose advice may be an option that only a build has
        advice = "build_database(skip_invalid=True)"
        raise InputError(str(error).replace("`skip_invalid`", advice)) from None


class Searcher(Resource):
    """Databases or FASTA files, kept loaded on a device. Any number of threads may share it."""

    def __init__(
        self,
        db: AnyPath | Iterable[AnyPath],
        *,
        progress: bool | None = None,
        **options: "Unpack[SearcherOptions]",
    ) -> None:
        if hasattr(db, "items"):
            raise TypeError("`db` takes paths; give sequences to Searcher.from_sequences()")
        self._open(paths(db, "db"), ExitStack(), progress, options)

    @classmethod
    def from_sequences(
        cls,
        sequences: Queries,
        *,
        progress: bool | None = None,
        **options: "Unpack[SearcherOptions]",
    ) -> "Self":
        """A searcher of subjects in any form that queries can have. DNA needs `alphabet`."""
        self = cls.__new__(cls)
        with ExitStack() as files:
            given = source(sequences, files, "sequences")
            subjects = (given,) if isinstance(given, bytes) else gather(given)
            self._open(subjects, files, progress, options)
        return self

    def _open(
        self,
        subjects: tuple[bytes, ...] | Subjects,
        files: ExitStack,
        progress: bool | None,
        options: Mapping[str, object],
    ) -> None:
        fields = convert(SearcherOptions, options, files)
        with watching(progress):
            if isinstance(subjects, Subjects):
                handle = _core.searcher_open(subjects.texts, fields, True)
                self._name, self._keys = b"sequences", subjects.keys
            else:
                handle = _open_files(subjects, fields)
                names = (text(labelled(os.fsdecode(name))) for name in subjects)
                self._name, self._keys = b" ".join(names), None
        super().__init__(handle)
        self._progress = progress
        self._close_files = weakref.finalize(self, files.pop_all().close)  # messages name them

    def close(self) -> None:
        super().close()
        self._close_files()

    def search(
        self,
        queries: Queries | None = None,
        *,
        progress: bool | None = None,
        **options: "Unpack[SearchOptions]",
    ) -> "Search":
        """Start a search, which yields a Result for each query, in order.

        The queries are a path, FASTA text, one query, or any iterable, mapping or Series of them. A
        query is a string of letters, a (header, letters) pair, a Biopython record or an Entry.
        `query_msa` or `in_pssm` takes their place.
        """
        for name in options.keys() & _OF_SEARCHER:
            raise TypeError(f"`{name}` is the same for all searches; give it to Searcher()")
        shown = Progress(self._progress if progress is None else progress)
        rest = dict(options)
        fields = self._keys.select(rest) if self._keys else {}
        with ExitStack() as files:
            fields |= convert(SearchOptions, rest, files)
            fields["small_percentages"] = True  # convert() has refused those without a %
            fields.setdefault("with_rows", fields.get("with_alignments", True))
            if (queries is None) != ("query_msa" in fields or "in_pssm" in fields):
                raise UsageError("give either queries, or `query_msa` or `in_pssm`")
            given = None if queries is None else source(queries, files)
            style = self._take_style(fields)
            handle = _core.search_open(self._handle, fields, *style)
            manner = _Manner(bool(fields.get("interactive")), bool(style), self._keys, shown)
            return Search(handle, given, files.pop_all(), manner)

    def _take_style(self, fields: dict[str, Any]) -> tuple[()] | tuple[bytes, bytes, float]:
        """The options that are about text, and not the search's own."""
        spec, identity = fields.pop("outfmt", None), fields.pop("max_row_identity", 0)
        if identity and not (spec and 1 <= identity <= 100):
            raise UsageError("`max_row_identity` takes a number from 1 to 100, and an `outfmt`")
        return () if spec is None else (spec, self._name, identity)


class _Manner(NamedTuple):
    in_step: bool
    has_text: bool
    keys: Keys | None
    progress: Progress


class _Ending(NamedTuple):
    summary: SearchSummary
    part: bytes


class Search(Resource):
    """An iterator of results. Closing or dropping it, or any exception, cancels the rest."""

    def __init__(
        self,
        handle: _core.Handle,
        queries: bytes | Records | None,
        files: ExitStack,
        manner: _Manner,
    ) -> None:
        super().__init__(handle)
        self._files = files
        self._in_step, has_text, self._subject_keys, self._progress = manner
        self._text = "" if has_text else None
        self._waiting = queries.each if isinstance(queries, Records) else None
        self._total = queries.total if isinstance(queries, Records) else 0
        self._query_keys = QueryKeys()
        self._answered = 0
        self._unanswered = 0
        self._ending: _Ending | None = None
        if isinstance(queries, bytes):
            _core.search_read(handle, queries)

    def _wants_more(self) -> bool:
        return self._unanswered == 0 if self._in_step else _core.search_wants_more(self._handle)

    def _feed(self) -> None:
        deadline = monotonic() + _SLICE_SECONDS
        while self._waiting and self._wants_more():
            if query := next(self._waiting, None):
                _core.search_add(self._handle, query.header, query.letters)
                self._query_keys.add(query)
                self._unanswered += 1
            else:
                self._waiting = None
                _core.search_end_queries(self._handle)
            if monotonic() > deadline and _core.search_wait(self._handle, 0):
                return

    def _show_progress(self) -> None:
        """The library knows its total for a file, and once it has all queries."""
        if not self._progress.is_due():
            return
        state = _core.progress(self._handle)
        if state and (state[2] > 0 or not self._total):
            self._progress.show(*state)
        else:
            self._progress.show("queries", self._answered, self._total)

    def _put_keys(self, result: Result) -> None:
        self._query_keys.put(result)
        if self._subject_keys:
            keys = self._subject_keys.by_position
            for hit in result.hits:
                hit.subject._key = keys[hit.position]

    def _take(self) -> Result | None:
        handle = self._handle
        self._feed()
        self._show_progress()
        while not _core.search_wait(handle, _SLICE_SECONDS):
            self._show_progress()
            self._feed()
        result = _core.search_next(handle)
        if self._text is not None:
            self._text = _core.search_text(handle)
        if not result:
            self._ending = _Ending(_core.search_describe(handle), _core.search_take_part(handle))
            self.close()
            return None
        self._put_keys(result)
        if result.first_hit + len(result.hits) == result.hits_in_all and not result.more_rounds:
            self._unanswered -= 1
            self._answered += 1
        return result

    def _turn(self) -> AbstractContextManager[object]:
        return nullcontext() if self._ending else super()._turn()

    def __iter__(self) -> "Search":
        return self

    def _next(self) -> Result | None:
        with self._turn():
            try:
                return None if self._ending else self._take()
            except BaseException:
                self.close()
                raise

    def __next__(self) -> Result:
        if not (result := self._next()):
            raise StopIteration
        self._progress.make_room()
        return result

    def close(self) -> None:
        super().close()
        self._files.close()
        self._progress.close()

    def __del__(self) -> None:
        self.close()

    @property
    def summary(self) -> SearchSummary:
        """Complete once the last result has been taken."""
        with self._turn():
            return self._ending.summary if self._ending else _core.search_describe(self._handle)

    def to_pandas(self) -> "pandas.DataFrame":
        """The remaining results, with a row for each alignment."""
        return to_pandas(iter(self._next, None))

    def texts(self) -> Iterator[str]:
        """The remaining results as `outfmt` has them, and then its ending if it has one."""
        if self._text is None:
            raise UsageError("only a search with an `outfmt` makes text")
        cut: Entry | None = None
        for result in self:
            entries = result.query, *(hit.subject for hit in result.hits)
            if not cut and (cut := next(filter(is_cut, entries), None)):
                warn(f"`outfmt` ends an id at its first space, so {cut.key!r} is {cut.id}")
            yield self._text
        if self._text:
            yield self._text

    def part(self) -> bytes:
        """Finish a `shard` or an early `round`, and give the content of its file."""
        while self._next():
            pass
        if not (self._ending and self._ending.part):
            raise UsageError("only a `shard`, or a `round` before the last, makes a part")
        return self._ending.part
