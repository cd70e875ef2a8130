"""The format html in headless Chromium: scripts/test pipelines."""

import random
import re
import subprocess
from pathlib import Path

import pytest
from bases import encode, planted, reverse_complement
from browser import Browser
from fronts import write_taxonomy
from searching import mutated, search, try_search
from support import PROTEINS, QUERIES, make_db, random_protein, rows, write_fasta

SUBJECTS = ".hit .id"


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    browser = Browser(tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


@pytest.fixture
def browser(chromium):
    yield chromium
    assert chromium.faults() == []


def show(browser, *line):
    search(*line, "--outfmt", "html", "-o", "page.html")
    browser.open("page.html")


def first_query(columns):
    table = rows(search(PROTEINS, QUERIES, "--outfmt", f"6 qseqid {columns}"))
    return [row[1:] for row in table if row[0] == table[0][0]]


def test_the_table_sorts_filters_and_opens(browser):
    show(browser, PROTEINS, QUERIES)
    table = first_query("sseqid pident evalue")
    assert browser.texts(SUBJECTS) == [row[0] for row in table]
    assert len(browser.texts("figure [data-row]")) == len(table)
    browser.click("th:nth-last-child(4) button")
    by_identity = sorted(table, key=lambda row: -float(row[1]))
    assert browser.texts(SUBJECTS) == [row[0] for row in by_identity]
    browser.click("[name=evalue]")
    browser.press(*"1e-30")
    kept = [row[0] for row in by_identity if float(row[2]) <= 1e-30]
    assert 0 < len(kept) < len(table) and browser.texts(SUBJECTS) == kept
    assert len(browser.texts(".filtered")) == len(table) - len(kept)
    browser.click(f"[data-row='{len(table) - 1}']")
    assert browser.texts(".details b") == [table[-1][0]]


def test_the_keyboard_reaches_everything(browser):
    show(browser, PROTEINS, QUERIES)
    names = browser.texts("nav span")
    browser.press("n", "n", "p")
    assert browser.texts("h2")[0].startswith(names[1])
    browser.press("Tab", "Tab", "End")
    assert browser.texts("h2")[0].startswith(names[-1])
    browser.press(*["ArrowUp"] * 3, "/", *"sp| factor", "Enter", "ArrowDown", "Enter")
    wanted = [
        row[0] for row in first_query("sseqid stitle") if re.match(r"sp\|.*factor", row[1])
    ]
    assert browser.texts(SUBJECTS) == wanted and browser.texts(".details b") == wanted[1:2]
    browser.open("page.html", "#3", until="location.hash == '#3'")
    browser.wait_for(f"document.querySelector('h2').textContent.startsWith('{names[2]}')")


@pytest.mark.parametrize("mode", ["blastp", "blastx", "tblastn", "tblastx", "blastn"])
def test_alignments_are_those_of_format_0(browser, mode):
    rng = random.Random(6)
    protein = random_protein(rng, 150)
    relative = mutated(rng, protein)
    gene = encode(rng, protein)
    copy = gene[:200] + gene[203:300] + "TTT" + gene[300:]
    genome = planted(rng, 2000, {100: copy, 1001: reverse_complement(gene[60:])})
    query = (
        relative if mode in ("blastp", "tblastn") else reverse_complement(gene[:99] + gene[102:])
    )
    files = [
        write_fasta("s.fa", [("s", protein if mode in ("blastp", "blastx") else genome)]),
        write_fasta("q.fa", [("q", query)]),
    ]
    line = *files, "--mode", mode, "--evalue", 1e-20
    show(browser, *line)
    browser.click("[name=all]")
    heading = {"blastp": "In subject", "blastn": "Strand"}.get(mode, "Frame")
    assert browser.texts("th")[-1] == heading

    def joined(text):
        """Each alignment's three rows with their ends, however its lines are cut."""
        pattern = r"(Query +(\d+) +)(\S+) +(\d+)\n(.*)\nSbjct +(\d+) +(\S+) +(\d+)"
        blocks = re.findall(pattern, text)
        letters = [(one[2], one[4][len(one[0]) :], one[6]) for one in blocks]
        ends = [blocks[0][1], blocks[0][5], blocks[-1][3], blocks[-1][7]]
        return ends, ["".join(parts) for parts in zip(*letters, strict=True)]

    wanted = search(*line, "--outfmt", 0).split(" Score = ")[1:]
    assert wanted and list(map(joined, browser.texts(".details"))) == list(map(joined, wanted))


def test_headers_stay_text_and_taxa_show(browser):
    write_taxonomy()
    title = '</script></noscript><!--<script>alert(1)</script><img src=x> "\\ &amp; caf\xe9 OX=9606'
    write_fasta("s.fa", [(f"<b>&lt;{title}", random_protein(random.Random(1), 80))])
    make_db("db", "--taxonomy", ".", "s.fa")
    show(browser, "db", "s.fa", "--lca", "taxa")
    browser.click(".hit .id button")
    assert browser.texts("h2") == browser.texts(".details p")[:1] == [f"<b>&lt;{title}"]
    assert browser.texts("svg title")[0].startswith("<b>&lt;</script></noscript>")
    assert browser.texts("td.taxon") == ["Homo sapiens (9606)"] and browser.texts("img") == []
    assert "ancestor: Homo sapiens" in browser.texts(".about")[0]


def test_print_has_every_query_and_what_is_open(browser):
    show(browser, PROTEINS, QUERIES, "--max-hits", 5)
    browser.click(".hit .id button")
    Path("page.pdf").write_bytes(browser.printed())
    text = subprocess.check_output(["pdftotext", "-layout", "page.pdf", "-"], text=True)
    assert all(name in text for name in browser.texts("nav span")) and "Sbjct" in text
    assert text.count("In subject") >= 4 and "Find a query" not in text
    assert len(browser.texts("article")) == 1


def test_a_large_page_lays_out_one_query_before_it_has_loaded(browser):
    rng = random.Random(2)
    protein = random_protein(rng, 30)
    write_fasta("s.fa", [(f"s{i}", mutated(rng, protein)) for i in range(150)])
    write_fasta("q.fa", [(f"q{i}", protein) for i in range(1000)])
    search("s.fa", "q.fa", "--max-hits", 100, "--outfmt", "html", "-o", "page.html")
    first = "new MutationObserver(() => { if (document.querySelector('.hit')) window.early ??= \
        document.readyState }).observe(document, {childList: true, subtree: true})"
    browser.call("Page.enable")
    script = browser.call("Page.addScriptToEvaluateOnNewDocument", source=first)
    browser.open("page.html")
    browser.call("Page.removeScriptToEvaluateOnNewDocument", **script)
    assert browser.value("window.early") == "loading"
    assert browser.texts("#query-count") == ["1,000 queries"] and browser.texts(".note") == []
    assert browser.value("document.querySelectorAll('*').length") < 12_000
    browser.click("nav li:last-child a")
    browser.wait_for("document.querySelector('h2').textContent.startsWith('q999')")
    assert len(browser.texts(".hit")) == 100


def test_it_says_what_is_missing(browser):
    protein = random_protein(random.Random(3), 20)
    write_fasta("s.fa", [(f"s{i}", protein) for i in range(2003)])
    show(browser, "s.fa", write_fasta("q.fa", [("q", protein)]), "--max-hits", 0)
    assert browser.texts(".note") == ["The page has the best 2,000 alignments, and leaves out 3."]
    Path("cut.html").write_text(Path("page.html").read_text().partition('<div id="end"')[0])
    browser.open("cut.html")
    assert "ends early" in browser.texts("#notes")[0]


def test_a_page_stops_growing_at_its_stated_size():
    protein = random_protein(random.Random(5), 12)
    write_fasta("s.fa", [("s" * 500 + " " + "t" * 500, protein)] * 2000)
    write_fasta("q.fa", [("q", protein)] * 80)
    done = try_search("s.fa", "q.fa", "--max-hits", 0, "--outfmt", "html", "-o", "page.html")
    page = Path("page.html").read_text()
    Path("page.html").unlink()
    assert 150e6 < len(page) < 155e6 and page.endswith("</html>\n")
    for words in "100 MB, the page leaves out the letters", "150 MB, the page leaves out the rest":
        assert words in page and words in done.stderr
    assert '"12M"' in page[99_000_000:100_000_000] and '"12M"' not in page[101_000_000:]
