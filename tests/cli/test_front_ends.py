"""The programs that stand in for BLAST and DIAMOND. test_pipelines.py compares them with those."""

import re
from collections import defaultdict

import pytest
from support import BUILD, SOURCE, attempt, run

FOLDER = BUILD / "libexec/swsearch"


def try_front(line, *arguments, **options):
    program, *words = line.split()
    options["env"] = {"SWSEARCH_DEVICE": "cpu", **options.get("env", {})}
    return attempt(FOLDER / program, *words, *arguments, **options)


def front(line, *arguments, **options):
    done = try_front(line, *arguments, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def programs():
    names = [path.name for path in FOLDER.iterdir() if path.name != "diamond"]
    listed = re.search("The commands are (.*), version and help", front("diamond help"))[1]
    return names + [f"diamond {command}" for command in listed.split(", ")]


def treatments(program):
    """From each option to Honoured, Ignored or Refused."""
    flag = "--help" if " " in program else "-h" if program == "jackhmmer" else "-help"
    _, *parts = re.split("^(HONOURED|IGNORED|REFUSED)", front(program, flag), flags=re.MULTILINE)
    return {
        option: heading.capitalize()
        for heading, text in zip(parts[::2], parts[1::2], strict=True)
        for option in re.findall(r"^ (-\S+)", text, re.MULTILINE)
    }


def test_the_manuals_table_is_the_programs():
    manual = (SOURCE / "man/sw-front-ends.7").read_text()
    table = defaultdict(dict)
    rows = re.findall(r"^\.It Sy (\w+) No by (.*)\n((?:\.Fl .*\n)+)", manual, re.MULTILINE)
    for treatment, names, lines in rows:
        for program in names.split(", "):
            for word in lines.replace(".Fl ", "").split():
                assert f"-{word}" not in table[program]
                table[program][f"-{word}"] = treatment
    assert table == {program: treatments(program) for program in programs()}


@pytest.mark.parametrize("program", ["blastp", "blastn", "blastdbcmd", "diamond blastx"])
def test_refusals_name_the_option(program):
    refused = [option for option, kind in treatments(program).items() if kind == "Refused"]
    assert refused
    for option in refused:
        done = try_front(program, option, "1")
        assert done.returncode == 1 and f"{option} is not supported: " in done.stderr


def test_sw_search_names_the_folder():
    assert run("sw-search", "--front-ends") == f"{FOLDER}\n"
