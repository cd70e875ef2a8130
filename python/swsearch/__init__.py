"""Exact Smith-Waterman search.

with swsearch.Searcher("db.swdb") as searcher:
    for result in searcher.search([("id", "MKV...")], evalue=1e-5, max_hits=10):
        for hit in result.hits:
            print(result.query_id, hit.subject_id, hit.score)
"""

try:
    from ._core import version as __version__
except ImportError as error:
    if "interpreter" in str(error):
        raise
    raise ImportError(
        f"swsearch cannot load its compiled part: {error}. pip builds that part, and it needs the "
        "zstd, xxHash and zlib libraries (on Debian and Ubuntu: libzstd1, libxxhash0 and zlib1g)"
    ) from error

from ._cluster import Clustering, cluster
from ._database import Database, build_database
from ._errors import (
    ClosedError,
    DeviceError,
    Error,
    FileError,
    InputError,
    OutOfMemoryError,
    SearchWarning,
    UsageError,
)
from ._options import ClusterOptions, DatabaseOptions, SearcherOptions, SearchOptions
from ._pairs import PairOptions, align, align_pairs
from ._results import (
    Alignment,
    DatabaseSummary,
    Entry,
    Hit,
    Link,
    Organism,
    Profile,
    Result,
    SearchSummary,
    to_pandas,
)
from ._search import Search, Searcher

__all__ = [
    "Alignment",
    "ClosedError",
    "ClusterOptions",
    "Clustering",
    "Database",
    "DatabaseOptions",
    "DatabaseSummary",
    "DeviceError",
    "Entry",
    "Error",
    "FileError",
    "Hit",
    "InputError",
    "Link",
    "Organism",
    "OutOfMemoryError",
    "PairOptions",
    "Profile",
    "Result",
    "Search",
    "SearchOptions",
    "SearchSummary",
    "SearchWarning",
    "Searcher",
    "SearcherOptions",
    "UsageError",
    "__version__",
    "align",
    "align_pairs",
    "build_database",
    "cluster",
    "to_pandas",
]
