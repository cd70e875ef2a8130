"""Clusters, and splits with no link between their parts."""

import os
import re
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from . import _core
from ._errors import InputError, UsageError
from ._keys import Subjects, gather
from ._options import ClusterOptions, SearcherOptions, SearchOptions
from ._progress import watching
from ._queries import NO_KEY, Queries, Records, source
from ._results import Link
from ._search import Searcher
from ._values import AnyPath, convert, path, paths

if TYPE_CHECKING:
    import pandas
    from typing_extensions import Unpack

_SLICE_SECONDS = 0.02  # the longest that it waits before it looks for signals and warnings
_OF_SEARCH = {*SearchOptions.__optional_keys__, "shards"} - {"min_identity"}


@dataclass(eq=False, repr=False)
class Clustering(Mapping[Any, Any]):
    """Each id's representative, or with `split` its part, in input order."""

    representatives: dict[Any, Any] = field(default_factory=dict)  # of each id
    parts: dict[Any, int] = field(default_factory=dict)  # from 1; empty without `split`
    links: list[Link] | None = None  # with `pairs=True`
    overview: str = ""  # the lines that sw-cluster ends with

    def __getitem__(self, key: Hashable) -> Any:  # noqa: ANN401
        return (self.parts or self.representatives)[key]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.representatives)

    def __len__(self) -> int:
        return len(self.representatives)

    def __repr__(self) -> str:
        return self.overview.rstrip() or "<a shard of a clustering>"

    @property
    def clusters(self) -> dict[Any, list[Any]]:
        """Each representative's members, itself among them."""
        members: dict[Any, list[Any]] = {}
        for member, representative in self.representatives.items():
            members.setdefault(representative, []).append(member)
        return members

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each sequence: `representative`, `member`, and with `split` its `part`."""
        import pandas

        columns = {"representative": list(self.representatives.values()), "member": list(self)}
        frame = pandas.DataFrame(columns, dtype=object)
        if not any(isinstance(key, str) for key in self):
            frame = frame.infer_objects()
        return frame.assign(part=list(self.parts.values())) if self.parts else frame


def _distinct(given: Records) -> Subjects:
    """The library tells sequences apart by their first words, so each key becomes one word."""
    records = [
        each
        if each.key is NO_KEY
        else each._replace(header=re.sub(rb"[\s\x01]", b"_", each.header))
        for each in given.each
    ]
    names = Counter(each.header.split(maxsplit=1)[0] for each in records if each.header.strip())
    for name, count in names.most_common(1):
        if count > 1:
            raise InputError(
                f"`sequences`: {count} have the repeated id {os.fsdecode(name)!r}, so the result "
                "could not tell them apart; give each an id of its own"
            )
    return gather(Records(iter(records), len(records)))


def _subjects(sequences: Any, files: ExitStack) -> tuple[bytes, ...] | Subjects:  # noqa: ANN401
    if isinstance(sequences, list | tuple) and sequences:
        if all(isinstance(each, os.PathLike) for each in sequences):
            return paths(sequences, "sequences")
    given = source(sequences, files, "sequences", whole_keys=True)
    return (given,) if isinstance(given, bytes) else _distinct(given)


def _finish(handle: _core.Handle, keys: Sequence[Hashable] | None, with_links: bool) -> Clustering:
    while (members := _core.clustering_wait(handle, _SLICE_SECONDS)) is None:
        pass
    if not members:
        return Clustering()
    ids = keys or [name for name, _, _ in members]
    links = list(iter(lambda: _core.clustering_next_link(handle), None)) if with_links else None
    for link in links or ():
        link.first, link.second = ids[link.first], ids[link.second]
    return Clustering(
        {key: ids[head] for key, (_, head, _) in zip(ids, members, strict=True)},
        {key: part for key, (_, _, part) in zip(ids, members, strict=True) if part},
        links,
        _core.clustering_overview(handle),
    )


def cluster(
    sequences: Queries | Sequence[os.PathLike[str]],
    *,
    output: AnyPath | None = None,
    representatives: AnyPath | None = None,
    pairs: AnyPath | bool | None = None,
    progress: bool | None = None,
    **options: "Unpack[ClusterOptions]",
) -> Clustering:
    """Cluster or split as sw-cluster does, with its options as keywords.

    The sequences are a FASTA file or database, a list of Paths, or in any form that queries can
    have. `output`, `representatives` and `pairs` name files to write too; `pairs=True` puts the
    links into the result. A `shard` writes its part file to `output`, and has an empty result.
    """
    with ExitStack() as files:
        fields = convert(ClusterOptions, options, files)
        opening = {name: fields.pop(name) for name in SearcherOptions.__optional_keys__ & {*fields}}
        search = {name: fields.pop(name) for name in _OF_SEARCH & {*fields}}
        fields |= {"with_pairs": bool(pairs), "small_percentages": True}
        if str(options.get("mode")).lower() == "blastn":
            opening.setdefault("alphabet", "nucleotide")

        if "shard" in search and not output:
            raise UsageError("a `shard` needs an `output` for its part file")
        named = {"output": output, "representatives": representatives}
        named["pairs"] = None if isinstance(pairs, bool) else pairs
        fields |= {name: path(file, name) for name, file in named.items() if file is not None}

        subjects = _subjects(sequences, files)
        searcher = Searcher.__new__(Searcher)
        searcher._open(subjects, ExitStack(), progress, opening)
        fields["input_name"] = searcher._name
        kept: list[object] = []
        with searcher, watching(progress):
            with closing(_core.clustering_open(searcher._handle, fields, search, kept)) as handle:
                keys = searcher._keys.by_position if searcher._keys else None
                return _finish(handle, keys, pairs is True)
