"""The man pages and Bash completion say what --help says, and the manual's links lead somewhere."""

import re
import subprocess

import pytest
from searching import try_search
from support import BUILD, PROTEINS, QUERIES, SOURCE, run

PROGRAMS = ["sw-mkdb", "sw-inspect", "sw-search", "sw-cluster"]
each_program = pytest.mark.parametrize("program", PROGRAMS)


def help_options(program):
    text = run(program, "--help")
    named = re.findall(r"^  (?:(-\w),|   ) (--\S+)", text, re.MULTILINE)
    options = {name for pair in named for name in pair if name}
    assert {"--threads", "-t"} <= options
    return options | set(re.findall(r"\(also (-\S+)\)", text))


def manual(program):
    return (SOURCE / f"man/{program}.1").read_text()


def listed(text, macro):
    """What follows `macro` in the heads of a man page's list items."""
    heads = " ".join(re.findall(r"^\.It (.*)", text, re.MULTILINE))
    return re.findall(rf"\b{macro} ((?:[^A-Z\s]\S* ?)+)", heads)


def completions(program, *words):
    script = (
        '. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1));'
        '_sw_complete "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"'
    )
    line = ["bash", "-c", script, SOURCE / "completion/sw-search.bash", BUILD / program, *words]
    return set(subprocess.run(line, capture_output=True, text=True, check=True).stdout.split())


def named_in_refusal(pattern, *arguments):
    return set(
        re.split(",? ", re.search(pattern, try_search(PROTEINS, QUERIES, *arguments).stderr)[1])
    )


@each_program
def test_the_manual_lists_exactly_the_options(program):
    flags = {"-" + words.split()[0] for words in listed(manual(program), "Fl")}
    aliases = re.findall(r"^Also\n\.Fl (\S+)", manual(program), re.MULTILINE)
    assert flags | {"-" + alias for alias in aliases} == help_options(program)


@each_program
def test_the_manual_has_examples_and_exit_codes(program):
    assert "\n.Sh EXAMPLES\n" in manual(program)
    statuses = manual(program).split("\n.Sh EXIT STATUS\n")[1].split("\n.Sh ")[0]
    assert re.findall(r"^\.It (\d)", statuses, re.MULTILINE) == list("0123")


def test_the_manual_lists_exactly_the_columns():
    table = manual("sw-search").split(".It Cm std\n")[1].split("\n.El")[0]
    columns = {"std", *" ".join(listed(table, "Cm")).split()}
    assert columns == named_in_refusal("the columns are (.*)", "--outfmt", "6 unknown")


@each_program
def test_completion_offers_every_option(program):
    assert completions(program, "-") == {name for name in help_options(program) if len(name) > 2}


def test_completion_offers_values():
    assert completions("sw-search", "--scan", "") == {"auto", "exact"}
    assert completions("sw-search", "--scan", "=", "e") == {"exact"}
    assert completions("sw-mkdb", "--alphabet", "p") == {"protein"}
    for before in "--db", "--keep-ties", "--merge", "-o":
        assert not completions("sw-search", before, "")
    kernels = named_in_refusal("use one of (.*)", "--cpu-isa", "unknown")
    assert completions("sw-search", "--cpu-isa", "") == kernels


@pytest.mark.parametrize("option", ["--matrix", "--outfmt"])
def test_completed_values_are_accepted(option):
    values = completions("sw-search", option, "")
    assert len(values) >= 4
    for value in values:
        assert try_search(QUERIES, QUERIES, option, value).returncode == 0


def test_links_lead_somewhere():
    broken = []
    for page in [*SOURCE.glob("*.md"), *SOURCE.glob("docs/*.md")]:
        for name, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text()):
            target = page.parent / name if name else page
            text = target.read_text("latin-1").lower() if target.is_file() else ""
            headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
            if not text or anchor not in ["", *anchors]:
                broken.append(f"{page.name}: {name}#{anchor}")
    assert broken == []
