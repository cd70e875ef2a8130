"""The format html as text. test_page_in_browser.py has what its scripts do."""

import json
import random
import re
from xml.etree import ElementTree

from searching import search, try_search
from support import PROTEINS, QUERIES, random_protein, rows, write_fasta

PROTEIN = random_protein(random.Random(4), 100)


def sections(page):
    """Each query's picture and rows."""
    found = re.findall(r'(<svg.*?</svg>).*?/json">(.*?)</script>', page, re.DOTALL)
    return [(ElementTree.fromstring(svg), json.loads(data)["rows"]) for svg, data in found]


def test_the_page_needs_nothing_else_and_has_every_hit():
    page = search(PROTEINS, QUERIES, "--outfmt", "html")
    assert not re.search(r"https?:|src=|<link|url\(|@import", page)
    subjects = [row[1] for _, table in sections(page) for row in table]
    assert subjects == [row[1] for row in rows(search(PROTEINS, QUERIES))]
    shards = (("--outfmt", "html", "--query-shard", f"{i}/2") for i in (1, 2))
    assert "".join(search(PROTEINS, QUERIES, *shard) for shard in shards) == page


def test_bars_lie_where_the_hits_do_and_never_overlap():
    parts = [("whole", PROTEIN), ("start", PROTEIN[:40]), ("end", PROTEIN[85:])]
    files = write_fasta("s.fa", parts), write_fasta("q.fa", parts[:1])
    ((picture, _),) = sections(search(*files, "--evalue", 1e-3, "--outfmt", "html"))
    bars = picture.findall("path")
    places = [
        tuple(map(int, re.match(r"M(\d+) (\d+)h(\d+)", bar.get("d")).groups())) for bar in bars
    ]
    assert [(x, width) for x, _, width in places] == [(0, 1000), (0, 400), (850, 150)]
    assert places[0][1] < places[1][1] == places[2][1]
    assert len({bar.get("fill") for bar in bars}) == 3


def test_headers_stay_text():
    header = '</script><i>"\x1b\xff</noscript><!-- ' + "\xc3\xa9" * 600
    write_fasta("s.fa", [(header, PROTEIN)])
    page = search("s.fa", "s.fa", "--outfmt", "html").encode("latin-1").decode()
    ((picture, (row,)),) = sections(page)
    assert row[1:3] == ['</script><i>"\\x1bÿ</noscript><!--', "é" * 500 + "..."]
    assert picture.find("path/title").text.startswith(row[1])
    assert "<i>" not in page and "<!--" not in page


def test_a_query_keeps_its_best_alignments():
    subjects = [(f"s{i}", PROTEIN[: 12 + i % 3]) for i in range(2100)]
    files = write_fasta("s.fa", subjects), write_fasta("q.fa", [("q", PROTEIN[:20])])
    line = *files, "--max-hits", 0
    ((picture, table),) = sections(search(*line, "--outfmt", "html"))
    assert [row[1] for row in table] == [row[1] for row in rows(search(*line))[:2000]]
    assert "100 of 2,100 alignments are drawn" in "".join(picture.itertext())


def test_queries_past_the_limit_are_named_as_left_out():
    files = write_fasta("s.fa", [("s", "WWWW")]), write_fasta("q.fa", [("q", "P")] * 10_002)
    done = try_search(*files, "--outfmt", "html")
    words = "10,000 queries, the page leaves out the rest, from query 10,001 on"
    assert words in done.stdout and words in done.stderr and done.returncode == 0
    assert done.stdout.count("<section") == 10_000 and 'data-queries="10002"' in done.stdout
