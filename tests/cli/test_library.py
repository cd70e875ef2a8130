"""The installed library, and the layers of the source behind it."""

import os
import re
import subprocess

import pytest
from searching import search
from support import BUILD, PROTEINS, QUERIES, SOURCE

HEADER = BUILD / "include/swsearch.h"


def shell(line, *arguments, **env):
    command = ["bash", "-c", line, "bash", *map(str, arguments)]
    env = os.environ | env
    done = subprocess.run(command, capture_output=True, text=True, env=env, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def functions():
    return set(re.findall(r"^SW_API[^(;]*?(\w+)\(", HEADER.read_text(), re.MULTILINE))


def sources(*folders):
    return [path for folder in folders for path in (SOURCE / folder).rglob("*.[ch]")]


@pytest.mark.parametrize("linking", ["shared", "static"])
def test_the_example_prints_what_sw_search_does(linking, tmp_path):
    if b"san_init" in (BUILD / "sw-search").read_bytes():
        pytest.skip("the library needs its sanitizer")
    parts = "install-libLTLIBRARIES install-nodist_includeHEADERS install-pkgconfigDATA"
    shell(f'make -s -C "$1" DESTDIR="$PWD" {parts}', BUILD, MAKEFLAGS="")
    lib = next(tmp_path.rglob("libswsearch.so.1")).parent
    if linking == "static":
        (lib / "libswsearch.so").unlink()
    flags = f"$(pkg-config --cflags --libs swsearch {'--static' * (linking == 'static')})"
    found = shell(
        f'cc -std=c99 -Wall -Wextra -Werror "$1" {flags} -o search && ./search "$2" "$3"',
        SOURCE / "examples/library/search.c",
        PROTEINS,
        QUERIES,
        PKG_CONFIG_PATH=lib / "pkgconfig",
        PKG_CONFIG_SYSROOT_DIR=tmp_path,
        LD_LIBRARY_PATH=lib,
    )
    assert found == search(PROTEINS, QUERIES, "--outfmt", "6 qseqid sseqid score")
    assert ("libswsearch.so.1" in shell("readelf -d search")) == (linking == "shared")


def test_only_the_header_is_exported():
    names = shell('nm -D --defined-only -j "$1"', BUILD / ".libs/libswsearch.so").split()
    assert {name for name in names if name.startswith("sw")} == functions()


def test_the_manual_names_every_function():
    named = re.findall(r"\bFn (sw_\w+)", (SOURCE / "man/swsearch.3").read_text())
    assert {name for name in named if not name.endswith("_init")} == functions()


def test_library_messages_name_no_command_line_option():
    options = set(re.findall(r"--[a-z][a-z-]+", shell('for p in "$1"/sw-*; do $p -h; done', BUILD)))
    for path in sources("format", "kernels", "search"):
        for text in re.findall(r'"(?:[^"\\\n]|\\.)*"', path.read_text()):
            # Advice may quote a whole command of one of the programs.
            named = set(re.findall(r"--[a-z][a-z-]+", re.sub(r"sw-\w+ --\S+", "", text)))
            assert not named & options, (path, text)
