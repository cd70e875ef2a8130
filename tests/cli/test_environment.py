"""The manuals name every environment variable that the library reads."""

import re

import pytest
from support import SOURCE

LIBRARY = "".join(
    path.read_text()
    for top in ("format", "kernels", "search")
    for path in (SOURCE / top).rglob("*.[ch]")
)
ARGUMENTS = re.findall(r"getenv\(\s*([^)]*)\)", LIBRARY)


def test_the_library_spells_out_each_name():
    assert '"TMPDIR"' in ARGUMENTS
    assert [text for text in ARGUMENTS if not re.fullmatch(r'"\w+"', text)] == []


@pytest.mark.parametrize("page", ["sw-search.1", "swsearch.3"])
def test_the_manual_lists_each_variable(page):
    text = (SOURCE / "man" / page).read_text()
    section = text.partition(".Sh ENVIRONMENT\n")[2].partition(".Sh ")[0]
    listed = " ".join(re.findall(r"^\.It Ev (.*)", section, re.MULTILINE)).split()
    assert {name.strip('"') for name in ARGUMENTS} - set(listed) == set()
