"""Searchers and their searches."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, nullcontext
from time import monotonic
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _core
from ._errors import UsageError
from ._options import SearcherOptions, SearchOptions
from ._queries import Pair, Queries, source
from ._resource import Resource
from ._results import Result, SearchSummary, to_pandas
from ._values import AnyPath, convert, paths

if TYPE_CHECKING:
    import pandas
    from typing_extensions import Unpack

# The longest that a search waits before it looks for signals, warnings and room for queries.
_SLICE_SECONDS = 0.02
_OF_SEARCHER = SearcherOptions.__optional_keys__ - SearchOptions.__optional_keys__


class Searcher(Resource):
    """Databases or FASTA files, kept loaded on a device. Any number of threads may share it."""

    def __init__(
        self, db: AnyPath | Iterable[AnyPath], **options: "Unpack[SearcherOptions]"
    ) -> None:
        self._paths = paths(db)
        with ExitStack() as files:
            fields = convert(SearcherOptions, options, files)
            super().__init__(_core.searcher_open(self._paths, fields))

    def search(
        self, queries: Queries | None = None, **options: "Unpack[SearchOptions]"
    ) -> "Search":
        """Start a search, which yields a Result for each query, in order.

        The queries are a path, FASTA text, one query, or any iterable or mapping of them. A query
        is a string of letters, a (header, letters) pair, a Biopython record or an Entry.
        `query_msa` or `in_pssm` takes their place.
        """
        for name in options.keys() & _OF_SEARCHER:
            raise TypeError(f"`{name}` is the same for all searches; give it to Searcher()")
        with ExitStack() as files:
            fields = convert(SearchOptions, options, files)
            fields["small_percentages"] = True  # convert() has refused those without a %
            fields.setdefault("with_rows", fields.get("with_alignments", True))
            if (queries is None) != ("query_msa" in fields or "in_pssm" in fields):
                raise UsageError("give either queries, or `query_msa` or `in_pssm`")
            given = None if queries is None else source(queries, files)
            style = self._take_style(fields)
            handle = _core.search_open(self._handle, fields, *style)
            in_step = bool(fields.get("interactive"))
            return Search(handle, given, files.pop_all(), in_step, has_text=bool(style))

    def _take_style(self, fields: dict[str, Any]) -> tuple[()] | tuple[bytes, bytes, float]:
        """The options that are about text, and not the search's own."""
        spec, identity = fields.pop("outfmt", None), fields.pop("max_row_identity", 0)
        if identity and not (spec and 1 <= identity <= 100):
            raise UsageError("`max_row_identity` takes a number from 1 to 100, and an `outfmt`")
        return () if spec is None else (spec, b" ".join(self._paths), identity)


class _Ending(NamedTuple):
    summary: SearchSummary
    part: bytes


class Search(Resource):
    """An iterator of results. Closing or dropping it, or any exception, cancels the rest."""

    def __init__(
        self,
        handle: _core.Handle,
        queries: bytes | Iterator[Pair] | None,
        files: ExitStack,
        in_step: bool,
        has_text: bool,
    ) -> None:
        super().__init__(handle)
        self._files = files
        self._in_step = in_step
        self._text = "" if has_text else None
        self._waiting = None if isinstance(queries, bytes) else queries
        self._unanswered = 0
        self._ending: _Ending | None = None
        if isinstance(queries, bytes):
            _core.search_read(handle, queries)

    def _wants_more(self) -> bool:
        return self._unanswered == 0 if self._in_step else _core.search_wants_more(self._handle)

    def _feed(self) -> None:
        deadline = monotonic() + _SLICE_SECONDS
        while self._waiting and self._wants_more():
            if pair := next(self._waiting, None):
                _core.search_add(self._handle, *pair)
                self._unanswered += 1
            else:
                self._waiting = None
                _core.search_end_queries(self._handle)
            if monotonic() > deadline and _core.search_wait(self._handle, 0):
                return

    def _take(self) -> Result | None:
        handle = self._handle
        self._feed()
        while not _core.search_wait(handle, _SLICE_SECONDS):
            self._feed()
        result = _core.search_next(handle)
        if self._text is not None:
            self._text = _core.search_text(handle)
        if not result:
            self._ending = _Ending(_core.search_describe(handle), _core.search_take_part(handle))
            self.close()
        elif result.first_hit + len(result.hits) == result.hits_in_all and not result.more_rounds:
            self._unanswered -= 1
        return result

    def _turn(self) -> AbstractContextManager[object]:
        return nullcontext() if self._ending else super()._turn()

    def __iter__(self) -> "Search":
        return self

    def __next__(self) -> Result:
        with self._turn():
            try:
                result = None if self._ending else self._take()
            except BaseException:
                self.close()
                raise
        if not result:
            raise StopIteration
        return result

    def close(self) -> None:
        super().close()
        self._files.close()

    def __del__(self) -> None:
        self.close()

    @property
    def summary(self) -> SearchSummary:
        """Complete once the last result has been taken."""
        with self._turn():
            return self._ending.summary if self._ending else _core.search_describe(self._handle)

    def to_pandas(self) -> "pandas.DataFrame":
        """The remaining results, with a row for each alignment."""
        return to_pandas(self)

    def texts(self) -> Iterator[str]:
        """The remaining results as `outfmt` has them, and then its ending if it has one."""
        if self._text is None:
            raise UsageError("only a search with an `outfmt` makes text")
        for _ in self:
            yield self._text
        if self._text:
            yield self._text

    def part(self) -> bytes:
        """Finish a `shard` or an early `round`, and give the content of its file."""
        for _ in self:
            pass
        if not (self._ending and self._ending.part):
            raise UsageError("only a `shard`, or a `round` before the last, makes a part")
        return self._ending.part
