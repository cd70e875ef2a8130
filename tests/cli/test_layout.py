"""The source tree keeps the layout that docs/contributing.md describes."""

import graphlib
import re
from pathlib import Path

from support import SOURCE

# Each includes only itself and those before it. A file belongs to its longest prefix here.
LAYERS = [
    "format/base/",
    "format/seq/",
    "format/input/",
    "format/taxa/",
    "format/blastdb/",
    "format/swdb/",
    "format/",
    "kernels/",
    "search/swsearch.h",
    "search/score/",
    "search/score/pssm/",
    "search/plan/",
    "search/query/",
    "search/subjects/",
    "search/scan/",
    "search/scan/cpu/",
    "search/scan/gpu/",
    "search/rank/",
    "search/align/",
    "search/iterate/",
    "search/shards/",
    "search/",
    "search/report/",
    "search/cluster/",
    "tools/cli/",
    "tools/search/",
    "tools/inspect/",
    "tools/front/",
    "tools/front/blast/",
    "tools/front/diamond/",
    "tools/front/hmmer/",
    "tools/",
    "python/core/",
    "python/",
]
INCLUDES = {
    str(path.relative_to(SOURCE)): re.findall(
        r'^#include "((?:format|kernels|search|tools|python/core)/.*)"',
        path.read_text(),
        re.MULTILINE,
    )
    for top in ("format", "kernels", "search", "tools", "python")
    for path in sorted((SOURCE / top).rglob("*"))
    if path.suffix in (".c", ".h", ".cu", ".cuh")
}
EDGES = [(own, other) for own, others in INCLUDES.items() for other in others]


def layer(name):
    return max((folder for folder in LAYERS if name.startswith(folder)), key=len)


def test_includes_point_one_way():
    rank = {folder: at for at, folder in enumerate(LAYERS)}
    assert [edge for edge in EDGES if rank[layer(edge[1])] > rank[layer(edge[0])]] == []


def test_every_folder_has_its_place_in_the_order():
    folders = {f"{Path(name).parent}/" for name in INCLUDES}
    assert folders - set(LAYERS) == {"kernels/simd/", "kernels/cuda/", "search/scan/identity/"}


def test_no_modules_include_each_other():
    order = graphlib.TopologicalSorter()
    for own, other in EDGES:
        if Path(own).with_suffix("") != Path(other).with_suffix(""):
            order.add(Path(own).with_suffix(""), Path(other).with_suffix(""))
    assert len(list(order.static_order())) > 100  # a circle raises CycleError


def test_clients_know_the_search_by_its_public_header_alone():
    for own, other in EDGES:
        if own.startswith(("search/report/", "search/cluster/", "tools/")) and other.startswith(
            ("search/", "kernels/")
        ):
            assert other == "search/swsearch.h" or layer(own) == layer(other), (own, other)
        if own.startswith("python/"):
            assert other == "search/swsearch.h" or layer(own) == layer(other), (own, other)


def test_search_has_few_loose_files():
    assert len(list((SOURCE / "search").glob("*.[ch]"))) <= 14
