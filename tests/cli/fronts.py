"""What the tests of the front ends share."""

import re
from pathlib import Path

from support import BUILD, QUERIES, attempt, parse_fasta

LETTERS = parse_fasta(QUERIES.read_text())[0][1][:100]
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


def write_taxonomy():
    """Human and mouse under one phylum, and a bacterium."""
    tree = [
        (1, 1, "no rank", "root"),
        (2, 1, "superkingdom", "Bacteria"),
        (562, 2, "species", "Escherichia coli"),
        (2759, 1, "superkingdom", "Eukaryota"),
        (7711, 2759, "phylum", "Chordata"),
        (9606, 7711, "species", "Homo sapiens"),
        (10090, 7711, "species", "Mus musculus"),
    ]
    names = [(taxon, name, "", "scientific name") for taxon, _, _, name in tree]
    names += [(9606, "human", "", "genbank common name"), (7711, "chordates", "", "blast name")]
    for name, table in ("nodes", [(*row[:3], "") for row in tree]), ("names", sorted(names)):
        Path(f"{name}.dmp").write_text("".join("\t|\t".join(map(str, r)) + "\t|\n" for r in table))
