"""examples/refresh.sh, with local files and with a web server that the tests start."""

import fcntl
import hashlib
import http.server
import io
import json
import os
import re
import shutil
import subprocess
import tarfile
import threading
from pathlib import Path

import pytest
from blastdbs import write_volume
from forms import gz
from support import BUILD, PROTEINS, SOURCE, make_db, parse_fasta, run, write_fasta

RECORDS = parse_fasta(PROTEINS.read_text())
DB = Path("live/db.swdb")


def built(records, *options):
    return Path(make_db("other.swdb", write_fasta("other.fasta", records), *options)).read_bytes()


def nightly(source, *options, **settings):
    DB.parent.mkdir(exist_ok=True)
    environment = {**os.environ, "RETRIES": "0", "no_proxy": "127.0.0.1", **settings}
    environment["PATH"] = f"{BUILD}:{os.environ['PATH']}"
    arguments = ["sh", SOURCE / "examples/refresh.sh", source, DB, *options]
    return subprocess.run(arguments, env=environment, capture_output=True, text=True, check=False)


def test_the_nightly_recipe():
    assert "built afresh" in nightly(write_fasta("first", RECORDS[:200])).stdout
    first = DB.read_bytes()
    os.utime(DB, (1, 1))
    assert "unchanged" in nightly("first").stdout

    Path("cut.gz").write_bytes(gz(PROTEINS.read_bytes())[:-999])
    Path("page").write_text("<html>Service unavailable</html>")
    for bad in "cut.gz", "page", write_fasta("short", RECORDS[:100]), "missing":
        assert nightly(bad).returncode == 1
    with open(f"{DB}.lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "another refresh" in nightly(PROTEINS).stderr
    assert DB.read_bytes() == first and DB.stat().st_mtime == 1

    assert "3 ids differ" in nightly(write_fasta("second", RECORDS[1:202])).stdout
    assert DB.read_bytes() == built(RECORDS[1:202])
    assert Path(f"{DB}.previous").read_bytes() == first
    assert Path(f"{DB}.changes").read_text().split()[::2] == ["added", "added", "removed"]
    left = sorted(path.suffix for path in DB.parent.iterdir())
    assert left == [".changes", ".lock", ".previous", ".swdb"]

    with open(f"{DB}.previous") as still_read:
        for source in write_fasta("third", RECORDS[:202]), "second":
            assert "ids differ" in nightly(source).stdout
            assert os.fstat(still_read.fileno()).st_nlink == 1
        assert "unchanged" in nightly("second", KEEP_DAYS="0").stdout
        assert os.fstat(still_read.fileno()).st_nlink == 0

    for source in "third", "second", "third":
        assert "ids differ" in nightly(source, KEEP_COPIES="2").stdout
    assert [path.read_bytes() for path in DB.parent.glob("*.retired-*")] == [DB.read_bytes()]

    DB.write_bytes(first[:3000])
    assert "built afresh" in nightly("second").stdout and not Path(f"{DB}.changes").exists()


def test_the_nightly_recipe_keeps_the_taxa():
    taxonomy = "--taxon", "9606", "--taxonomy", SOURCE / "tests/data/taxa"
    assert "built afresh" in nightly(write_fasta("first", RECORDS[:200]), *taxonomy).stdout
    first = DB.read_bytes()
    for options in (), taxonomy[2:]:
        done = nightly(PROTEINS, *options)
        assert done.returncode == 1 and "lose its taxa" in done.stderr and DB.read_bytes() == first
    assert "ids differ" in nightly(PROTEINS, *taxonomy[:2]).stdout
    assert DB.read_bytes() == built(RECORDS, *taxonomy)


class Site(http.server.BaseHTTPRequestHandler):
    """Serves `files`. `faults` has a list for a name, and each request uses up one of it."""

    def log_message(self, *_):
        pass

    def do_GET(self):
        name, site = self.path[1:], self.server
        data = site.files.get(name)
        fault = (
            site.faults[name].pop(0) if self.command == "GET" and site.faults.get(name) else None
        )
        self.send_response(fault if isinstance(fault, int) else 404 if data is None else 200)
        if data is not None and site.tags:
            self.send_header("ETag", hashlib.sha1(data).hexdigest())
        if fault != "cut unseen":
            self.send_header("Content-Length", str(len(data or "")))
        self.end_headers()
        if self.command == "GET" and data is not None:
            site.sent += [name] * name.endswith((".gz", ".fa"))
            if callable(fault):
                fault()
            self.wfile.write(data[: len(data) // 2] if str(fault).startswith("cut") else data)

    do_HEAD = do_GET


@pytest.fixture
def site():
    if not shutil.which("curl"):
        pytest.skip("curl is not installed")
    with http.server.HTTPServer(("127.0.0.1", 0), Site) as server:
        server.files, server.faults, server.sent, server.tags = {}, {}, [], True
        server.url = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def night(site, name, *options, **settings):
    """Gives the script's last line and the data files that it asked for."""
    before, site.sent = DB.exists() and DB.read_bytes(), []
    done = nightly(site.url + name, *options, **settings)
    assert done.returncode == 0 or (done.returncode, DB.exists() and DB.read_bytes()) == (1, before)
    assert not Path(f"{DB}.work").exists()
    return (done.stderr if done.returncode else done.stdout), site.sent


def says(outcome, words, *sent):
    assert words in outcome[0] and outcome[1] == list(sent), outcome


def fasta(count):
    return Path(write_fasta("served", RECORDS[:count])).read_bytes()


def md5(data):
    return hashlib.md5(data).hexdigest()


@pytest.mark.parametrize(
    "name, form",
    [
        ("p.fa.md5", lambda data: f"MD5 (p.fa) = {md5(data).upper()}\r\n"),
        ("p.fa.sha256", lambda data: f"{hashlib.sha256(data).hexdigest()}  p.fa\n"),
        ("md5checksums.txt", lambda data: f"{md5(b'')}  ./ap.fa\n{md5(data)}  ./p.fa\n"),
        (
            "RELEASE.metalink",
            lambda data: "".join(
                f'<file name="{name}">\n <hash type="md5">{md5(content)}</hash>\n</file>\n'
                for name, content in (("ap.fa", b""), ("p.fa", data), ("z", b""))
            ),
        ),
    ],
)
def test_a_published_checksum_is_checked(site, name, form):
    site.files = {"p.fa": fasta(20), name: form(fasta(21)).encode()}
    says(night(site, "p.fa"), "published checksum", "p.fa")
    site.files["p.fa"], site.faults = fasta(21), {name: [503]}
    says(night(site, "p.fa"), "503")
    says(night(site, "p.fa"), "built afresh", "p.fa")


def test_only_a_changed_source_is_downloaded(site):
    site.files["p.fa"] = fasta(20)
    says(night(site, "p.fa"), "built afresh", "p.fa")
    says(night(site, "p.fa"), "unchanged")
    for taxon in 562, 9606:
        Path("map").write_text(f"{RECORDS[0][0].split()[0]} {taxon}\n")
        says(night(site, "p.fa", "--taxon-map=map"), "1 ids differ")
    DB.write_bytes(DB.read_bytes()[:-1] + b"x")
    says(night(site, "p.fa", "--taxon-map=map"), "built afresh")
    site.files["p.fa"], site.tags = fasta(21), False
    says(night(site, "p.fa", "--records-only"), "ids differ", "p.fa")
    says(night(site, "p.fa"), "unchanged", "p.fa")
    assert DB.read_bytes() == built(RECORDS[:21])


def test_a_failed_download_is_made_good(site):
    make_db(DB.parent.mkdir() or DB, write_fasta("old", RECORDS[:20]))
    site.files["p.fa"] = fasta(21)
    site.faults["p.fa"] = [404, "cut", "cut unseen", "cut"]
    for words in "download failed", "download failed", "would shrink":
        says(night(site, "p.fa"), words, "p.fa")
    says(night(site, "p.fa", RETRIES="1"), "1 ids differ", "p.fa", "p.fa")


def archive(paths):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as tar:
        for path in paths:
            member = tarfile.TarInfo(path.name)
            member.size = path.stat().st_size
            tar.addfile(member, io.BytesIO(path.read_bytes()))
    return gz(packed.getvalue())


def release(site, folder, records):
    """The files that NCBI would publish for these records, in several volumes."""
    Path("map").write_text("".join(f"{name} 9606\n" for name, _ in records))
    line = f"makeblastdb -in {write_fasta('in', records)} -dbtype prot -out {folder}/nr -title nr"
    line += " -parse_seqids -taxid_map map -max_file_sz 20000B"
    subprocess.run(line.split(), check=True, capture_output=True)
    for path in Path(folder).glob("*.pin"):  # each release has its own date
        path.write_bytes(re.sub(rb", 20\d\d ", f", {folder} ".encode(), path.read_bytes(), count=1))
    files = {
        f"{path.stem}.tar.gz": archive(
            sorted([*Path(folder).glob(f"{path.stem}.*"), *Path(folder).glob("nr.p??")])
        )
        for path in sorted(Path(folder).glob("*.pin"))
    }
    listed = json.dumps({"files": [f"{site.url}elsewhere/{name}" for name in files]}).encode()
    sums = {f"{name}.md5": f"{md5(data)}  {name}\n".encode() for name, data in files.items()}
    return list(files), {**files, **sums, "nr-prot-metadata.json": listed}


@pytest.mark.skipif(not shutil.which("makeblastdb"), reason="BLAST is not installed")
def test_volumes_are_fetched_once_and_never_mixed(site):
    def nr():
        return night(site, "nr-prot-metadata.json", TAXDUMP=f"{site.url}taxdump")

    def publish(name):
        site.files |= {file: new[file] for file in (name, f"{name}.md5")}

    records = [(f"WP_{i:06}.1", letters) for i, (_, letters) in enumerate(RECORDS[:120])]
    names, site.files = release(site, "2030", records)
    site.files["taxdump"] = archive((SOURCE / "tests/data/taxa").glob("*.dmp"))
    assert len(names) == 3
    says(night(site, names[0]), "one volume of many")
    site.faults[names[1]] = ["cut"]
    says(nr(), "download failed", *names[:2])
    says(nr(), "built afresh", *names[1:])
    says(nr(), "unchanged")

    records = [(name, letters[::-1]) for name, letters in records]  # the totals stay the same
    _, new = release(site, "2031", records)
    publish(names[0])
    says(nr(), "different dates", names[0])
    publish(names[1])
    site.faults[names[1]] = [lambda: publish(names[2])]
    says(nr(), "during the download", names[1])
    says(nr(), "120 ids differ", names[2])
    assert parse_fasta(run("sw-inspect", "--fasta", DB)) == records
    assert len(list(Path(f"{DB}.downloads").iterdir())) == len(names) + 1
    line = "-d", DB, "-q", write_fasta("q", records[:1]), "--max-hits", 1, "--outfmt", "6 sscinames"
    assert run("sw-search", *line) == "Homo sapiens\n"


def test_an_archive_need_not_have_the_name_of_its_database(site):
    write_volume("top_level", RECORDS[:3])
    site.files["genome.tar.gz"] = archive(Path().glob("top_level.*"))
    says(night(site, "genome.tar.gz"), "built afresh", "genome.tar.gz")
    assert parse_fasta(run("sw-inspect", "--fasta", DB)) == RECORDS[:3]
    write_volume("other", RECORDS[:4])
    site.files["genome.tar.gz"] = archive(Path().glob("*.p??"))
    says(night(site, "genome.tar.gz"), "no BLAST database named genome", "genome.tar.gz")
