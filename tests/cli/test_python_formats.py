"""Python has the page's picture, JSON's names and the taxa of --lca."""

import json
import re
from pathlib import Path

from fronts import write_taxonomy
from package import swsearch
from searching import search
from support import PROTEINS, QUERIES, make_db, parse_fasta, write_fasta


def results(db, queries, **options):
    with swsearch.Searcher(db, device="cpu") as searcher:
        return list(searcher.search(queries, **options))


def test_a_notebook_gets_the_picture_of_the_page():
    page = search(PROTEINS, QUERIES, "--outfmt", "html", "--max-hsps", 2)
    found = results(PROTEINS, QUERIES, max_hsps=2)
    drawn = [re.sub(' xmlns="[^"]*"', "", result._repr_svg_()) for result in found]
    assert drawn == re.findall("<svg.*?</svg>", page) and len(drawn) == 4
    (named,) = results(PROTEINS, [("<i>", "WWWWW")], evalue=1e-9)
    assert "&lt;i&gt;</b>: 0 hits" in named._repr_html_() and "No hits" in named._repr_html_()
    assert results(PROTEINS, QUERIES, with_alignments=False)[0]._repr_html_() is None


def same(written, value):
    if isinstance(written, dict):
        return all(same(part, getattr(value, name)) for name, part in written.items())
    if isinstance(written, list):
        return all(same(*pair) for pair in zip(written, value, strict=True))
    return written == value


def test_json_and_the_taxa_are_sw_searchs():
    write_taxonomy()
    letters = parse_fasta(QUERIES.read_text())[0][1]
    write_fasta("s.fa", [("a OX=9606", letters), ("b OX=10090", letters[:90] + letters[92:])])
    make_db("db", "--taxonomy", ".", "s.fa")
    lines = search("db", "s.fa", "--outfmt", "json", "--lca", "theirs").splitlines()
    found = results("db", Path("s.fa"), with_taxa=True, lca="ours")
    assert same(list(map(json.loads, lines)), found) and found[0].lca.rank == "phylum"
    assert Path("ours").read_text() == Path("theirs").read_text()
