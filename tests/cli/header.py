"""The structures that a version of swsearch.h declares."""

import re


def structs(header):
    """For each structure, the type of each field by its name, in order."""
    code = re.sub(r"/\*.*?\*/|\bconst\b", "", header.read_text(), flags=re.DOTALL)
    code = re.sub(r"\w+ \(\*(\w+)\)\(.*?\)", r"function \1", code, flags=re.DOTALL)
    return {
        struct: {
            re.search(r"\w+", name)[0]: base + "*" * name.count("*")
            for base, names in re.findall(r"(\w+) ([^;]+);", body)
            for name in names.split(",")
        }
        for body, struct in re.findall(r"typedef struct \{(.*?)\} (\w+);", code, re.DOTALL)
    }
