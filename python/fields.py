"""usage: fields.py HEADER

Print a table in C of every structure in swsearch.h, from which the extension reads and fills them.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

KINDS = {
    "bool": "T_BOOL",
    "int32_t": "T_INT",
    "int64_t": "T_LONGLONG",
    "unsigned": "T_UINT",
    "uint32_t": "T_UINT",
    "uint64_t": "T_ULONGLONG",
    "size_t": "T_ULONG",
    "double": "T_DOUBLE",
    "int16_t*": "SWPY_SCORES",
    "uint64_t*": "SWPY_NUMBERS",
    "char*": "SWPY_TEXT",
    "char**": "SWPY_TEXTS",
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
            kind = KINDS.get(base + stars, "SWPY_OTHER")
            if base in known and stars:
                kind = f"SWPY_RECORD{'' if stars == '*' else 'S'}, .layout = &{base}_layout"
            print(f'    {{"{name}", offsetof({struct}, {name}), .kind = {kind}}},')
        print("    {0},\n};")
        print(f'static swpy_layout {struct}_layout = {{"{struct}", .fields = {struct}_fields}};')
        known.append(struct)
    layouts = "".join(f"&{struct}_layout, " for struct in known)
    print(f"static swpy_layout *const layouts[] = {{{layouts}NULL}};")


if __name__ == "__main__":
    main(sys.argv[1])
