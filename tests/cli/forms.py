"""The ways people write the same records. Any one of each stage combines with the others."""

import gzip
import re
import struct
import subprocess
import zlib


def wrap(text, width):
    return [text[at : at + width] for at in range(0, len(text), width)]


def numbered(residues, pattern):
    lines = wrap(residues, 60)
    return [
        pattern.format(first=60 * i + 1, last=60 * i + len(line), blocks=" ".join(wrap(line, 10)))
        for i, line in enumerate(lines)
    ]


def ruled(residues):
    """As UniProt's pages show it. The last ruler may have one mark, or none."""
    lines = []
    for i, line in enumerate(wrap(residues, 50)):
        marks = range(50 * i + 10, 50 * i + len(line) + 1, 10)
        lines += [" ".join(f"{mark:10}" for mark in marks), " ".join(wrap(line, 10))]
    return lines


def aligned(residues):
    return wrap("--" + re.sub("(.{17})(.{6})", r"\1...\2-~", residues) + "-" * 70, 60)


# From residues to lines.
LAYOUTS = {
    "wrapped": lambda s: wrap(s, 60),
    "one line": lambda s: [s],
    "narrow": lambda s: wrap(s, 7),
    "lower case": lambda s: wrap(s.lower(), 80),
    "soft-masked": lambda s: wrap(s[:9] + s[9:40].lower() + s[40:], 60),
    "tabs": lambda s: ["\t".join(wrap(line, 10)) + " " for line in wrap(s, 50)],
    "spaced letters": lambda s: [" ".join(line) for line in wrap(s, 40)],
    "odd spaces": lambda s: ["\xa0".join(wrap(line, 10)) + "\u200b" for line in wrap(s, 60)],
    "GenBank numbers": lambda s: numbered(s.lower(), "{first:9} {blocks}"),
    "EMBL numbers": lambda s: numbered(s, "     {blocks} {last:9}"),
    "joined numbers": lambda s: numbered(s, "{first}{blocks}{last}"),
    "rulers": ruled,
    "final stop": lambda s: wrap(s + "*", 60),
    "stop on its own line": lambda s: [*wrap(s, 60), "*"],
    "gaps": aligned,
    "blank lines": lambda s: ["", *" \n\n".join(wrap(s, 60)).split("\n"), "\t"],
    "comments": lambda s: ["; a > b", *wrap(s, 60), " ;the end"],
}

HEADERS = {"plain": ">{}", "spaced": ">  {} \t", "indented": " \t>{}"}
LINE_ENDS = {"LF": "\n", "CRLF": "\r\n", "CR": "\r"}

ENCODINGS = {
    "UTF-8": lambda text: text.encode(),
    "UTF-8 with a mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16 LE": lambda text: ("\ufeff" + text).encode("utf-16-le"),
    "UTF-16 BE": lambda text: ("\ufeff" + text).encode("utf-16-be"),
}


def gz(data):
    return gzip.compress(data, 1)


def zstd(data, *options):
    return subprocess.run(["zstd", "-qc", *options], input=data, stdout=-1, check=True).stdout


def bgzf_block(data):
    body = zlib.compress(data, 1)[2:-4]
    start = b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0" + struct.pack("<H", len(body) + 25)
    return start + body + struct.pack("<II", zlib.crc32(data), len(data))


SKIPPABLE_FRAME = b"\x5a\x2a\x4d\x18\x03\0\0\0>x\n"

PACKINGS = {
    "none": lambda data: data,
    "gzip": gz,
    "gzip members": lambda data: b"".join(map(gz, wrap(data, 37))),
    "gzip twice": lambda data: gz(gz(data)),
    "bgzip": lambda data: b"".join(map(bgzf_block, [*wrap(data, 501), b""])),
    "zstd": zstd,
    "zstd frames": lambda data: SKIPPABLE_FRAME + zstd(data[:101]) + zstd(data[101:]),
    "gzip then zstd": lambda data: gz(data[:33]) + zstd(data[33:]),
}

STAGES = {
    "layout": LAYOUTS,
    "header": HEADERS,
    "line_end": LINE_ENDS,
    "encoding": ENCODINGS,
    "packing": PACKINGS,
}


def written(
    records, layout="wrapped", header="plain", line_end="LF", encoding="UTF-8", packing="none"
):
    lines = [
        line
        for title, residues in records
        for line in (HEADERS[header].format(title), *LAYOUTS[layout](residues))
    ]
    text = "".join(line + LINE_ENDS[line_end] for line in lines)
    return PACKINGS[packing](ENCODINGS[encoding](text))
