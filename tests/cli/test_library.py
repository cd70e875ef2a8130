"""The installed library, and the layers of the source behind it."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from header import structs
from searching import search
from support import BUILD, PROTEINS, QUERIES, SOURCE, write_fasta

HEADER = BUILD / "include/swsearch.h"
RELEASED = SOURCE / "tests/data/released"  # each release adds its header


def shell(line, *arguments, **env):
    command = ["bash", "-c", line, "bash", *map(str, arguments)]
    env = os.environ | env
    done = subprocess.run(command, capture_output=True, text=True, env=env, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def functions(header=HEADER):
    return set(re.findall(r"^SW_API[^(;]*?(\w+)\(", header.read_text(), re.MULTILINE))


def sources(*folders):
    return [path for folder in folders for path in (SOURCE / folder).rglob("*.[ch]")]


def need_plain_library():
    if b"san_init" in (BUILD / "sw-search").read_bytes():
        pytest.skip("the library needs its sanitizer")


def run_client(header, body, *flags):
    """The output of a program with this body of main()."""
    includes = f'#include <stdio.h>\n#include <string.h>\n#include "{header}"\n'
    Path("client.c").write_text(f"{includes}int main(void) {{\n{body}\n}}\n")
    return shell('cc client.c -o client "$@" && ./client', *flags, LD_LIBRARY_PATH=BUILD / ".libs")


def layouts(header):
    """For each structure: its size, and the first byte, the end and the type of each field."""
    declared = structs(header)
    numbers = []
    for struct, fields in declared.items():
        numbers.append(f"sizeof({struct})")
        for name in fields:
            start = f"offsetof({struct}, {name})"
            numbers += [start, f"{start} + sizeof((({struct} *)0)->{name})"]
    printed = run_client(header, "".join(f'printf("%zu ", {number});' for number in numbers))
    found = map(int, printed.split())
    return {
        struct: (next(found), {name: (next(found), next(found), fields[name]) for name in fields})
        for struct, fields in declared.items()
    }


@pytest.mark.parametrize("released", sorted(RELEASED.glob("*.h")), ids=lambda path: path.stem)
def test_structures_grow_only_past_their_released_size(released):
    assert functions(released) <= functions()
    today = layouts(HEADER)
    for struct, (old_size, old_fields) in layouts(released).items():
        size, fields = today[struct]
        assert old_fields.items() <= fields.items(), struct
        for name in fields.keys() - old_fields.keys():
            assert name.startswith("reserved") or fields[name][0] >= old_size, (struct, name)
        if struct in ("sw_error", "sw_observer", "sw_sink", "sw_file_opener"):
            assert size == old_size, struct
    # With no padding at their end, options cannot gain a last field and keep their size.
    for struct, (size, fields) in today.items():
        if "size" in fields:
            assert max(end for _, end, _ in fields.values()) == size, struct


def test_an_old_programs_padding_sets_no_option():
    need_plain_library()
    write_fasta("a", [("same", "MKV-LWEERTYHHPLIK")])
    write_fasta("b", [("same", "MKVLW")])
    found = run_client(
        RELEASED / "swsearch-1.1.0.h",
        """
        #define SOIL_AFTER(options, last) \\
            memset(&options.last + 1, 1, (char *)(&options + 1) - (char *)(&options.last + 1))
        const char *inputs[] = {"a", "b"};
        sw_error err = {0};
        sw_database_options building;
        sw_database_options_init(&building);
        SOIL_AFTER(building, records_only);
        sw_searcher_options opening;
        sw_searcher_options_init(&opening);
        SOIL_AFTER(opening, lenient);
        opening.device = "cpu";
        sw_database *database;
        sw_searcher *searcher;
        sw_search *search;
        if (sw_database_build("db", inputs, 2, &building, &err) ||
            sw_database_open("db", &database, &err) ||
            sw_searcher_open(inputs, 1, &opening, &searcher, &err) ||
            sw_search_open(searcher, NULL, &search, &err))
            return fputs(sw_error_text(&err), stderr), 1;
        printf("%d %d", (int)sw_database_describe(database)->sequences,
               (int)sw_search_describe(search)->database_residues);
        """,
        BUILD / ".libs/libswsearch.so",
    )
    assert found == "2 16"  # no record was replaced, and the dash is no residue


def test_a_build_shows_its_file_to_the_caller_first():
    need_plain_library()
    write_fasta("a", [("one", "MKVLW"), ("two", "MKV")])
    Path("hooks.h").write_text(f"""
        #include <unistd.h>
        #include "{HEADER}"
        static sw_status look(void *answer, const sw_build_summary *built, int fd, sw_error *err)
        {{
            printf("%d %d %d,", (int)built->residues, lseek(fd, 0, SEEK_END) > 0, !access("db", 0));
            return *(sw_status *)answer;
        }}
        static void done(void *answer, const sw_build_summary *built)
        {{
            printf("built %d,", (int)built->sequences);
        }}
    """)
    body = """
        const char *input = "a";
        sw_status answer = SW_EIO;
        sw_database_options options;
        sw_database_options_init(&options);
        options.before_commit = look, options.on_success = done, options.context = &answer;
        for (int i = 0; i < 2; i++, answer = SW_OK)
            if (sw_database_build("db", &input, 1, &options, &(sw_error){0}) != answer)
                return 1;
    """
    assert run_client("hooks.h", body, BUILD / ".libs/libswsearch.so") == "8 1 0,8 1 0,built 2,"


def test_every_option_has_a_row_of_its_type():
    table = (SOURCE / "search/plan/options.c").read_text()
    types = dict.fromkeys(["TEXT", "TAXA", "PATH", "ID_FILE", "SHARES"], "char*")
    types |= {"FLAG": "bool", "INTEGER": "int64_t", "SHARD": "int64_t", "SIZE": "uint64_t"}
    types |= {"REAL": "double", "PERCENTAGE": "double", "PATHS": "char**"}
    no_options = {"size_t", "char", "function", "void*", "sw_observer*", "sw_file_opener*"}
    no_options |= {"uint64_t*", "sw_search_options*"}
    for owner in "database", "searcher", "search", "cluster":
        rows = re.findall(rf"\{{{owner.upper()}\((\w+), (\w+)\)", table)
        fields = structs(HEADER)[f"sw_{owner}_options"].items()
        assert sorted((name, types[kind]) for name, kind in rows) == sorted(
            field for field in fields if field[1] not in no_options
        )


@pytest.mark.parametrize("linking", ["shared", "static"])
def test_the_example_prints_what_sw_search_does(linking, tmp_path):
    need_plain_library()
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
            # Advice may quote a whole command of one of the programs, or join one from its options.
            rest = re.sub(r"""'sw-\w+ [^']*'|sw-\w+ --\S+|^" --[a-z-]+( [a-z]+)?"$""", "", text)
            named = set(re.findall(r"--[a-z][a-z-]+", rest))
            assert not named & options, (path, text)
