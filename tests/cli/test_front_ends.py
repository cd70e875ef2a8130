"""What all front ends have in common. test_pipelines.py compares them with the real programs."""

import re
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import pytest
from fronts import FOLDER, front, programs, treatments, try_front
from support import PROTEINS, QUERIES, SOURCE, run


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


def test_version_probes():
    for program in "blastp", "makeblastdb", "blastdbcmd":
        assert re.match(rf"{program}: 2\.\d+\.\d+\+\n.*swsearch", front(program, "-version"))
        assert re.search(r"\nDESCRIPTION\n.*swsearch.* 2\.\d+\.\d+\+\n", front(program, "-h"))
    words = front("diamond version").split()
    assert words == front("diamond --version").split() and "swsearch" in words
    assert re.fullmatch(r"2\.\d+\.\d+", words[2]) and words[-1] == words[2]
    assert re.search(r"\d+\.\d+\.\d+", front("diamond help"))[0] == words[2]


def test_many_jobs_at_once():
    def job(_):
        front("makeblastdb -dbtype prot -out db -in", PROTEINS)
        return front("blastp -db db -outfmt 6 -query", QUERIES, env={"SWSEARCH_DEVICE": "auto"})

    with ThreadPoolExecutor(12) as pool:
        (output,) = set(pool.map(job, range(12)))
    assert output
