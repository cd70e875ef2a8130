"""JSON, SAM and PAF say what the table says, and only a terminal gets a heading."""

import json
import os
import random
import re
import subprocess
from pathlib import Path

import pytest
from bases import encode, planted, random_bases, reverse_complement
from searching import CPU, search, try_search
from support import PROTEINS, QUERIES, command, random_protein, rows, write_fasta

RNG = random.Random(3)
PROTEIN = random_protein(RNG, 60)
GENE = encode(RNG, PROTEIN)
GENOME = planted(RNG, 900, {100: GENE, 500: reverse_complement(GENE[:60] + GENE[66:])})
READ = "CCCC" + GENE[:120] + GENE[123:] + "A"
MODES = {
    "blastp": ("WW" + PROTEIN[:40] + PROTEIN[41:], PROTEIN),
    "blastx": (reverse_complement(READ), PROTEIN),
    "tblastn": (PROTEIN, GENOME),
    "tblastx": (READ, GENOME),
    "blastn": (READ, GENOME),
}


def in_mode(mode, outfmt):
    query, subject = MODES[mode]
    files = write_fasta("s.fa", [("s", subject)]), write_fasta("q.fa", [("q", query)])
    return search(*files, "--mode", mode, "--evalue", 1e-8, "--outfmt", outfmt)


def total(cigar, operations):
    return sum(int(n) for n, op in re.findall(r"(\d+)(\D)", cigar) if op in operations)


def strict(text):
    lines = text.encode("latin-1").decode().split("\n")[:-1]
    return [json.loads(line, parse_constant=pytest.fail) for line in lines]


@pytest.mark.parametrize("mode", MODES)
def test_the_formats_agree_with_the_table(mode):
    table = rows(in_mode(mode, "6 qlen qstart qend slen sstart send nident length score"))
    (result,) = strict(in_mode(mode, "json"))
    alignments = [one for hit in result["hits"] for one in hit["alignments"]]
    sam = [row for row in rows(in_mode(mode, "sam")) if row[0] == "q"]
    assert table
    for at, (row, one, paf, record) in enumerate(
        zip(table, alignments, rows(in_mode(mode, "paf")), sam, strict=True)
    ):
        qlen, qstart, qend, slen, sstart, send, same, length, score = map(int, row)
        names = "query_start query_end subject_start subject_end identities length score"
        assert [one[name] for name in names.split()] == [*map(int, row[1:3] + row[4:])]
        minus = (qstart > qend) != (sstart > send)
        query = ["q", qlen, min(qstart, qend) - 1, max(qstart, qend), "+-"[minus]]
        subject = ["s", slen, min(sstart, send) - 1, max(sstart, send)]
        assert paf[:11] == list(map(str, [*query, *subject, same, length]))
        assert record[1:4] == [str(16 * minus + 256 * (at > 0)), "s", str(min(sstart, send))]
        assert total(record[5], "MD") == abs(send - sstart) + 1
        assert f"AS:i:{score}" in record and f"AS:i:{score}" in paf
        if mode == "blastn":
            assert total(record[5], "MISH") == qlen and total(record[5], "MIS") == len(record[9])
            assert paf[-1] == "cg:Z:" + re.sub(r"\d+[SH]", "", record[5])
        else:
            assert record[9:11] == ["*", "*"]


def test_json_is_valid_for_any_header_and_without_statistics():
    header = 'a"\\\x02\x7f\xe9 \xc3\xa9\t</x> \xed\xa0\x80'
    write_fasta("s.fa", [(header, PROTEIN)])
    (result,) = strict(search("s.fa", "s.fa", "--outfmt", "json", "--match", 2, "--mismatch", -1))
    (hit,) = result["hits"]
    assert hit["subject"]["header"] == 'a"\\\x02\x7fé é\t</x> \xed\xa0\x80'
    assert (hit["score"], hit["bits"], hit["evalue"], result["k"]) == (120, None, None, None)


def test_a_list_that_comes_in_parts_is_one_line():
    write_fasta("s.fa", [(f"s{i}", PROTEIN[:12]) for i in range(4200)])
    write_fasta("q.fa", [("q", PROTEIN[:12]), ("none", "WWWW")])
    results = strict(search("s.fa", "q.fa", "--outfmt", "json", "--max-hits", 0, "--min-score", 45))
    assert [len(result["hits"]) for result in results] == [4200, 0]


def test_sam_names_are_unique_and_never_mean_something_else():
    names = ["a", "a", "a@2", "*", "=", "aac(6')", "left-out"]
    write_fasta("s.fa", [(name, GENE) for name in names])
    write_fasta("q.fa", [("@q", GENE), ("x" * 300, random_bases(RNG, 40))])
    with open("ids", "w") as ids:
        ids.write("left-out\n")
    line = "--mode", "blastn", "--evalue", 1e-9, "--outfmt", "sam", "--exclude-ids", "ids"
    done = try_search("s.fa", "q.fa", *line)
    wanted = ["a", "a@2@2", "a@2", r"\x2a", r"\x3d", "aac(6')"]
    assert re.findall(r"@SQ\tSN:(\S+)\tLN:180", done.stdout) == wanted
    *mapped, unmapped = [row for row in rows(done.stdout) if row[0][0] != "@"]
    assert [row[:1] + row[2:3] for row in mapped] == [[r"\x40q", name] for name in wanted]
    assert len(unmapped[0]) <= 254 and unmapped[1:3] == ["4", "*"] and len(unmapped[9]) == 40
    assert "repeat an id (1)" in done.stderr and "SAM forbids" in done.stderr
    shards = [search("s.fa", "q.fa", *line, "--query-shard", f"{i}/2") for i in (1, 2)]
    assert "".join(shards) == done.stdout


def test_only_the_default_table_on_a_terminal_has_a_heading():
    def on_terminal(*options):
        screen, terminal = os.openpty()
        line = command("sw-search", *CPU, "-d", PROTEINS, "-q", QUERIES, "--max-hits", 1, *options)
        subprocess.run(line, stdout=terminal, check=True, timeout=60)
        os.write(terminal, b"END")
        shown = b""
        while not shown.endswith(b"END"):
            shown += os.read(screen, 4096)
        os.close(screen)
        os.close(terminal)
        return shown[:-3].decode().replace("\r", "")

    piped = search(PROTEINS, QUERIES, "--max-hits", 1)
    heading, rest = on_terminal().split("\n", 1)
    assert heading.startswith("qseqid\tsseqid\tpident\t") and rest == piped
    assert on_terminal("--outfmt", 6) == piped


def test_a_table_under_another_formats_name_gets_a_warning():
    assert "did you mean --outfmt html?" in try_search(QUERIES, QUERIES, "-o", "a.html").stderr
    assert Path("a.html").read_text() == search(QUERIES, QUERIES)
    for options in ("-o", "a.html", "--outfmt", 6), ("-o", "html"):
        assert try_search(QUERIES, QUERIES, *options).stderr == ""
