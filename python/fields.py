"""usage: fields.py HEADER

Print a table in C of every structure in swsearch.h, from which the extension reads and fills them.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

KINDS = {
    "bool": "FLAG",
    "int32_t": "INT32",
    "int64_t": "INT64",
    "unsigned": "UINT32",
    "uint32_t": "UINT32",
    "uint64_t": "UINT64",
    "size_t": "SIZE",
    "double": "REAL",
    "int16_t*": "SCORES",
    "char*": "TEXT",
    "char**": "TEXTS",
}


def members(body: str) -> Iterator[tuple[str, str, str]]:
    """The name, the base type and the stars of each, but for functions and reserved bytes."""
    for declaration in re.sub(r"\bconst\b", "", body).split(";")[:-1]:
        if declaration.endswith((")", "]")):
            continue
        base, names = declaration.split(maxsplit=1)
        for name in names.split(","):
            yield name.replace("*", "").strip(), base, "*" * name.count("*")


def main(header: str) -> None:
    code = re.sub(r"/\*.*?\*/", "", Path(header).read_text(), flags=re.DOTALL)
    known = []
    for body, struct in re.findall(r"typedef struct \{(.*?)\} (\w+);", code, re.DOTALL):
        print(f"static swpy_field {struct}_fields[] = {{")
        for name, base, stars in members(body):
            kind = KINDS.get(base + stars, "OTHER")
            if base in known and stars:
                kind = f"{'RECORD' if stars == '*' else 'RECORDS'}, .layout = &{base}_layout"
            print(f'    {{"{name}", offsetof({struct}, {name}), .kind = SWPY_{kind}}},')
        print("    {0},\n};")
        print(f'static swpy_layout {struct}_layout = {{"{struct}", .fields = {struct}_fields}};')
        known.append(struct)
    layouts = "".join(f"&{struct}_layout, " for struct in known)
    print(f"static swpy_layout *const layouts[] = {{{layouts}NULL}};")


if __name__ == "__main__":
    main(sys.argv[1])
