"""Lists of ids and maps of taxa as people save them: the right records, or a refusal."""

from pathlib import Path

import pytest
from searching import try_search
from support import attempt, make_db, parse_fasta, rows, run, write_fasta
from test_taxa import taxa_of

IDS = ["a", "sp|P1|B_HUMAN", "c", "d,c", "c;size=3", ">e", "#f", "name", "'g'"]
RECORDS = [(f"{name} a protein", "MKW" + "A" * i) for i, name in enumerate(IDS)]
B = IDS[1]


def outcomes(text):
    """For each user of a list: its exit status, its messages, and the ids that it took."""
    Path("ids").write_text(text)
    make_db("db", write_fasta("in", RECORDS))
    done = try_search("db", write_fasta("q", RECORDS[:1]), "--all-scores", "--exclude-ids", "ids")
    left = [row[1] for row in rows(done.stdout)]
    yield done.returncode, done.stderr, [name for name in IDS if name not in left]
    done = attempt("sw-inspect", "--get-file", "ids", "db")
    yield done.returncode, done.stderr, [h.split()[0] for h, _ in parse_fasta(done.stdout)]
    done = attempt("sw-mkdb", "-o", "db", "in", "--remove", "ids", "--memory", "1")
    left = [header.split()[0] for header, _ in parse_fasta(run("sw-inspect", "--fasta", "db"))]
    yield done.returncode, done.stderr, [name for name in IDS if name not in left]


LISTS = {
    "quoted": '"a"\n"P1"\n',
    "grep": f">a like c\n>{B} a protein\n",
    "grep of several files": f"x.fa:>a like c\ny.fa:>{B}\n",
    "seqkit": f"a some protein, partial\n{B} another\n",
    "write.csv": '"","x"\n"1","a"\n"2","P1"\n',
    "write.csv with row names": '"","score"\n"a",1.5\n"P1",2\n',
    "pandas": ",0\n0,a\n1,P1\n",
    "pandas with tabs": "\tmine\n0\ta\n7\tP1\n",
    "heading": "ID\na\nP1\n",
    "csv": "a,562\nP1,9606\n,\n",
    "second column": 'species,accession\n"coli, K 12",a\nHomo sapiens,P1\n',
    "semicolons": "\ufeffid;score\r\na;1,5\r\nP1;2\r\n;\r\n",
    "uniprot": "Entry\tEntry Name\na\t\nP1\tB_HUMAN\n",
    "comments": "# not c\n\ta\n  P1 # old\n",
    "json": '[\n  "a",\n  "P1"\n]\n',
}


@pytest.mark.parametrize("form", LISTS)
def test_forms_of_a_list(form):
    assert list(outcomes(LISTS[form])) == [(0, "", ["a", B])] * 3


@pytest.mark.parametrize(
    "text, wanted",
    [
        *((f"{name}\n", name) for name in IDS),
        *((f">{name} t\n", name) for name in IDS),
        *((f"> {name}\n", name) for name in IDS[3:6]),
        ('"d,c",5\n', "d,c"),
        ("c;size=3\t5\n", "c;size=3"),
    ],
)
def test_an_id_may_look_like_something_else(text, wanted):
    assert list(outcomes(text)) == [(0, "", [wanted])] * 3


@pytest.mark.parametrize(
    "text", ["a c", "a,c", "a;c\t1", "x y z c", "['a', 'c']", ">a >c", "5,c", '"1" "c"']
)
def test_a_second_id_on_a_line_is_refused(text):
    for status, said, _ in outcomes(f"P1\n{text}\n"):
        assert status == 1 and "ids: line 2: " in said and "'c'" in said


@pytest.mark.parametrize("text", ["[a, c]", "[c]", "(c)", "{a,c}", "`c`", "\u201cc\u201d"])
def test_an_id_in_brackets_or_curly_quotes_is_not_passed_over(text):
    for status, said, _ in outcomes(f"P1\n{text}\n"):
        assert status == 1 and "ids: line 2: " in said


MAPS = {
    "csv": "a,562\nP1,100000\n",
    "write.csv": '"","id","taxid"\n"1","a",562\n"2","P1",1e+05\n"3","c",NA\n',
    "write.table": '"id" "taxid"\n"1" "a" 562\n"2" "P1" 1e+05\n',
    "nameless columns": '"","V1","V2"\n"1","a",562\n"2","P1",100000\n',
    "pandas": ",mine,tax_id\n0,a,562.0\n1,P1,100000.0\n2,c,\n",
    "pandas with ids as the index": "\ttaxon\na\t562.0\nP1\t100000.0\nc\t\n",
    "excel": "\ufeffTaxon name;Taxon ID;ID\r\nE. coli;562;a\r\nTaxus;;c\r\nx;100000;P1\r\n;;\r\n",
    "uniprot": "Entry\tEntry Name\tOrganism (ID)\na\tA\t562\nP1\tB_HUMAN\t100000\n",
    "headers": f">a some protein, partial\t562\n{B} another\t100000\n",
    "aligned": "a\t\t562\t\n  P1   100000\nc;size=4 7\n",
    "four columns": "NA\ta\t562\tNA\nother\tP1\t100000\t\nc\tc\t\t5\n",
    "joined": "taxid,id\n562,a\naccession\taccession.version\ttaxid\tgi\nP1\tNA\t100000\t\n",
}


@pytest.mark.parametrize("form", MAPS)
def test_forms_of_a_map(form):
    Path("map").write_text(MAPS[form])
    make_db("db", write_fasta("in", RECORDS[:3]), "--taxon-map", "map")
    assert taxa_of("db") == [[562], [100000], []]


@pytest.mark.parametrize(
    "text, cause",
    [
        ('a,"83,333"', "line 1: '83,333' could be one taxon or several"),
        ("a;83 333", "line 1: '83 333' could be one taxon or several"),
        ("a\t83 333", "line 1: '83 333' could be one taxon or several"),
        ("a;83.000", "line 1: '83.000' is not a taxon"),
        ("a,1.23E+06", "line 1: '1.23E+06' is not a taxon"),
        ("a,562,9606", "line 1: expected an id and a taxon"),
        ("id,taxid\na,562\nc,Taxus", "line 3: 'Taxus' is not a taxon"),
        ("a,562\nc,Taxus", "line 2: 'Taxus' is not a taxon"),
        ("stranger,562", "names none of the records"),
    ],
)
def test_a_map_in_doubt_is_refused(text, cause):
    Path("map").write_text(text)
    done = attempt("sw-mkdb", "-o", "db", write_fasta("in", RECORDS[:3]), "--taxon-map", "map")
    assert done.returncode == 1 and f"map: {cause}" in done.stderr
