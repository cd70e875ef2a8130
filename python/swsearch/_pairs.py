"""Aligning given pairs of sequences."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sized
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, TypedDict

from . import _core, _values
from ._errors import InputError
from ._progress import Progress
from ._queries import Letters, SeqRecord, letters_of
from ._results import Alignment, Entry

if TYPE_CHECKING:
    from typing_extensions import Unpack

Sequence = Letters | SeqRecord | Entry

# Ctrl-C is seen between batches. One with far more cells runs on a thread, where it can be stopped.
_BATCH_PAIRS, _BATCH_CELLS, _LONG_CELLS = 4096, 1 << 30, 1 << 31
_MOST_IDLE, _MOST_IDLE_LETTERS = 8, 1 << 16


class PairOptions(TypedDict, total=False):
    """Of align() and align_pairs(): as in a search, but `comp_based_stats` is 0 by default."""

    mode: _values.Text
    strand: _values.Text
    alphabet: _values.Text
    query_gencode: _values.Integer
    db_gencode: _values.Integer
    matrix: _values.File
    match: _values.Integer
    mismatch: _values.Integer
    gap_open: _values.Integer
    gap_extend: _values.Integer
    ungapped: _values.Flag
    comp_based_stats: _values.Integer
    dbsize: _values.Integer
    keep_final_stop: _values.Flag
    dot_as_stop: _values.Flag
    with_alignments: _values.Flag
    with_rows: _values.Flag
    threads: _values.Integer
    cpu_isa: _values.Text


def _state_of(path: bytes) -> tuple[int, int, int] | None:
    try:
        about = os.stat(path)
    except OSError:
        return None
    return about.st_ino, about.st_size, about.st_ctime_ns


class _Aligner:
    def __init__(self, options: Mapping[str, object]) -> None:
        with ExitStack() as files:
            fields: dict[str, Any] = _values.convert(PairOptions, options, files)
        fields.setdefault("with_rows", fields.get("with_alignments", True))
        self.matrix = fields.get("matrix", b"")
        self.matrix_state = _state_of(self.matrix)
        self.handle = _core.pair_aligner_open(fields)
        self.key: object = None

    def align(self, letters: tuple[bytes, ...], cells: int, out: list[Alignment]) -> None:
        if cells < _LONG_CELLS:
            return _core.align_pairs(self.handle, letters, out)
        with ThreadPoolExecutor(1) as pool:
            try:
                pool.submit(_core.align_pairs, self.handle, letters, out).result()
            except BaseException:
                self.handle.close()
                raise


# Opening an aligner costs more than a pair does, so a few are kept, by their options.
_idle: dict[object, _Aligner] = {}
os.register_at_fork(after_in_child=_idle.clear)


def _borrow(options: Mapping[str, object]) -> _Aligner:
    key = tuple(options.items())
    try:
        aligner = _idle.pop(key, None)
    except TypeError:  # no valid option is unhashable, so this says which is wrong
        return _Aligner(options)
    if not aligner or aligner.matrix_state and aligner.matrix_state != _state_of(aligner.matrix):
        aligner = _Aligner(options)
        aligner.key = key
    return aligner


def _give_back(aligner: _Aligner, longest: int) -> None:
    """One that has had a long pair holds much memory."""
    if len(_idle) >= _MOST_IDLE:
        _idle.clear()
    if longest < _MOST_IDLE_LETTERS:
        _idle[aligner.key] = aligner


def align(a: Sequence, b: Sequence, **options: "Unpack[PairOptions]") -> Alignment:
    """The best local alignment of `a`, as the query, with `b`. If none scores above 0, it is empty.

    The default is BLOSUM62, where a gap of k costs 11 + k. For DNA, give mode="blastn".
    """
    letters = first, second = letters_of(a, "`a`"), letters_of(b, "`b`")
    aligner = _borrow(options)
    found: list[Alignment] = []
    aligner.align(letters, len(first) * len(second), found)
    _give_back(aligner, len(first) + len(second))
    return found[0]


def _letters_of_pair(pair: Any) -> tuple[bytes, bytes]:  # noqa: ANN401
    is_one = not isinstance(pair, tuple) and (
        isinstance(pair, str | bytes) or hasattr(pair, "reverse_complement")
    )
    if is_one or not hasattr(pair, "__len__") or len(pair) != 2:
        raise TypeError(f"expected two sequences, not {pair!r:.40}")
    a, b = pair
    return letters_of(a, "the first sequence"), letters_of(b, "the second sequence")


def _batches(pairs: Iterable[object]) -> Iterator[tuple[tuple[bytes, ...], int]]:
    """The first sequences of some pairs and then their second ones, with the number of cells."""
    firsts, seconds, cells = [], [], 0
    for index, pair in enumerate(pairs):
        try:
            first, second = _letters_of_pair(pair)
        except (TypeError, InputError) as error:
            raise type(error)(f"`pairs`[{index}]: {error}") from None
        firsts.append(first)
        seconds.append(second)
        cells += len(first) * len(second)
        if cells >= _BATCH_CELLS or len(firsts) == _BATCH_PAIRS:
            yield (*firsts, *seconds), cells
            firsts, seconds, cells = [], [], 0
    if firsts:
        yield (*firsts, *seconds), cells


def align_pairs(
    pairs: Iterable[tuple[Sequence, Sequence]],
    *,
    progress: bool | None = None,
    **options: "Unpack[PairOptions]",
) -> list[Alignment]:
    """What align() gives for each pair, in order. It uses all CPUs, or `threads` of them."""
    if isinstance(pairs, Mapping) or hasattr(pairs, "columns") or not isinstance(pairs, Iterable):
        raise TypeError(
            f"`pairs`: expected pairs such as zip(firsts, seconds), not {type(pairs).__name__}"
        )
    aligner, shown, longest = _borrow(options), Progress(progress), 0
    found: list[Alignment] = []
    try:
        for letters, cells in _batches(pairs):
            try:
                aligner.align(letters, cells, found)
            except InputError as error:
                raise InputError(f"`pairs`[{len(found)}]: {error}") from None
            longest = max(longest, *map(len, letters))
            shown.show("pairs", len(found), len(pairs) if isinstance(pairs, Sized) else 0)
    finally:
        shown.close()
    _give_back(aligner, longest)
    return found
