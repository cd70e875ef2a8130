"""Every example of README.md, docs/ and the man pages runs, or has a reason why not. A page's
examples run in order, in one folder of stand-in files. SW_SNAKEMAKE names Snakemake."""

import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import NamedTuple

import pytest
from stand_ins import write_stand_ins
from support import BUILD, SOURCE, run

# A block that matches is checked for syntax, files and options alone.
NOT_RUN = {
    r"pip install (swsearch-|\.)|^autoreconf ": "installs; scripts/check-release does the same",
    r"^sbatch |--profile workflow/slurm": "needs Slurm, and so root; tests/slurm does the same",
    r"^SOURCE=https:": "needs the network; test_nightly.py has a server of its own",
    r"^/usr/bin/diamond ": "needs a database of the real DIAMOND",
    r"^compute-sanitizer ": "needs a card",
    r"^bench/": "needs the benchmark's data and peers; test_benchmark.py has stand-ins",
}
OTHER_PROGRAMS_OPTIONS = {"--parsable", "--array", "--dependency", "--cpus-per-task", "--wrap"}
OTHER_PROGRAMS_OPTIONS |= {"--profile", "--config", "--tool"}
COMMAND = re.compile(r"^(sw-\w+|\w+/\S+|pip|make|snakemake|export|import) [^ =]", re.MULTILINE)
BLOCK = re.compile(
    r"^ *```(\w*)\n((?s:.*?))^ *```$|(?<=\n\n)((?:    .*\n|\n(?=    ))+)", re.MULTILINE
)


class Block(NamedTuple):
    language: str
    text: str

    def is_run(self):
        excused = any(re.search(pattern, self.text, re.MULTILINE) for pattern in NOT_RUN)
        return self.language != "text" and not excused


def blocks_of(page):
    """An indented block is shell if it has a command, and otherwise a drawing or a formula."""
    for language, fenced, indented in BLOCK.findall(page.read_text()):
        text = textwrap.dedent(fenced or indented)
        yield Block(language if fenced else "sh" if COMMAND.search(text) else "text", text)


def examples_of(manual):
    section = manual.read_text().split("\n.Sh EXAMPLES\n")[1].split("\n.Sh ")[0]
    found = re.findall(r"^\.Dl (.*)|^\.Bd .*\n((?s:.*?))^\.Ed", section, re.MULTILINE)
    return ["".join(texts).replace("\\(dq", '"').replace("\\e", "\\") for texts in found]


PAGES = {
    page.name: list(blocks_of(page)) for page in [SOURCE / "README.md", *SOURCE.glob("docs/*.md")]
} | {
    page.name: [Block("sh", text) for text in examples_of(page)]
    for page in SOURCE.glob("man/*.[17]")
}
BLOCKS = [block for blocks in PAGES.values() for block in blocks]


def written():
    """The size of each file, by its name and time."""
    files = {path: path.stat() for path in [*Path().glob("*"), *Path().glob("msas/*")]}
    return {(path, s.st_mtime_ns): s.st_size for path, s in files.items() if path.is_file()}


def execute(*command):
    """What an example prints. It gives no warning and no empty file, and a search finds hits."""
    snakemake = Path(os.environ.get("SW_SNAKEMAKE", "snakemake")).parent
    env = os.environ | {"PATH": f"{BUILD}:{os.environ['PATH']}:{snakemake}"}
    env["PYTHONPATH"] = str(BUILD / "python/site")
    env.pop("PYTHONDONTWRITEBYTECODE", None)  # Snakemake takes seconds to compile
    before = written()
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=99, check=False)
    sizes = [size for file, size in written().items() if file not in before]
    report = f"{command[-1]}\n{done.stderr}"
    assert done.returncode == 0 and "warning" not in done.stderr.lower() and all(sizes), report
    assert done.stdout or sizes or "sw-search" not in command[-1], report
    return done.stdout


@pytest.mark.parametrize("page", sorted(p for p in PAGES if any(b.is_run() for b in PAGES[p])))
def test_the_examples_run(page):
    write_stand_ins()
    printed = ""
    for language, text in filter(Block.is_run, PAGES[page]):
        if language == "sh":
            printed = execute("bash", "-euo", "pipefail", "-c", text)
        elif language == "python":
            printed = execute(sys.executable, "-c", f"import swsearch\n{text}")
        else:
            assert language == "output" and printed.split() == text.split()


def test_the_examples_of_the_library_run():
    write_stand_ins()
    search, report = examples_of(SOURCE / "man/swsearch.3")
    body = search.replace("sw_searcher_close(", f"{report}sw_searcher_close(")
    Path("a.c").write_text(f"#include <stdio.h>\n#include <swsearch.h>\nint main() {{\n{body}}}\n")
    flags = f"-I{BUILD}/include -L{BUILD}/.libs -lswsearch -Wall -Wno-unused-result"
    printed = execute("bash", "-c", f"cc a.c {flags} && LD_LIBRARY_PATH={BUILD}/.libs ./a.out")
    assert "<Hit>" in printed and printed.endswith("</BlastOutput>\n")


def test_no_example_passes_for_text():
    assert [text for language, text in BLOCKS if language == "text" and COMMAND.search(text)] == []


@pytest.mark.parametrize("pattern", NOT_RUN)
def test_the_others_name_real_files_and_options(pattern):
    texts = [text for _, text in BLOCKS if re.search(pattern, text, re.MULTILINE)]
    assert texts
    for text in texts:
        subprocess.run(["bash", "-n", "-c", text], check=True)
        named = re.findall(r"(?<![\w/])(?:bench|scripts|workflow)/[\w./-]+", text)
        assert [path for path in named if not (SOURCE / path).exists()] == []

        known = "".join(run(program, "--help") for program in re.findall(r"\bsw-[a-z]+", text))
        if "refresh.sh" in text:
            known += run("sw-mkdb", "--help")
            script = (SOURCE / "examples/refresh.sh").read_text()
            assert set(re.findall(r"^\w+(?==)", text, re.MULTILINE)) - {"PATH", "SOURCE"} <= set(
                re.findall(r"\$\{?(\w+)", script)
            )
        if "--with-" in text:
            known += (SOURCE / "configure").read_text("latin-1")
        for path in named:
            if path.endswith(".py"):
                known += subprocess.check_output([SOURCE / path, "--help"], text=True)
        unknown = set(re.findall(r"(?<![\w-])--\w[\w-]*", text)) - set(
            re.findall(r"--[\w-]+", known)
        )
        assert unknown <= OTHER_PROGRAMS_OPTIONS, text
