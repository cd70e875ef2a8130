"""Decodes databases from swdb(5) alone: every field's place is read from the page's own tables."""

import ctypes
import json
import random
import re
import struct
from pathlib import Path
from types import SimpleNamespace

import pytest
from support import (
    PROTEINS,
    SOURCE,
    attempt,
    make_db,
    parse_fasta,
    random_protein,
    run,
    write_fasta,
)

MANUAL = (SOURCE / "man/swdb.5").read_text()
FIXTURES = SOURCE / "tests/data/formats"
RELEASED, RELEASED_FASTA = FIXTURES / "proteins-1.swdb", FIXTURES / "proteins.fasta"
LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ*"


class Wide(ctypes.Structure):
    _fields_ = (("low", ctypes.c_uint64), ("high", ctypes.c_uint64))


xxhash, zstd = ctypes.CDLL("libxxhash.so.0"), ctypes.CDLL("libzstd.so.1")
xxhash.XXH3_64bits_withSeed.restype = ctypes.c_uint64
xxhash.XXH3_128bits.restype = Wide
zstd.ZSTD_decompress.restype = ctypes.c_size_t


def hash64(data, seed=0):
    return xxhash.XXH3_64bits_withSeed(data, ctypes.c_size_t(len(data)), ctypes.c_uint64(seed))


def hash128(data):
    value = xxhash.XXH3_128bits(data, ctypes.c_size_t(len(data)))
    return value.high << 64 | value.low


def decompress(frame, size):
    text = ctypes.create_string_buffer(size)
    sizes = ctypes.c_size_t(size), ctypes.c_size_t(len(frame))
    assert zstd.ZSTD_decompress(text, sizes[0], frame, sizes[1]) == size
    return text.raw


def number(data):
    return int.from_bytes(data, "little")


def pieces(data, size):
    return [data[at : at + size] for at in range(0, len(data), size)]


def fields(heading, data):
    """Cuts `data` as the table under `heading` says. Fields of up to 16 bytes are integers."""
    table = MANUAL.split(f".Ss {heading}\n")[1].split(".El")[0]
    found = {}
    for at, size, name in re.findall(r"^\.It (\d+) Ta (\d+) Ta (\w+)", table, re.MULTILINE):
        value = data[int(at) : int(at) + int(size)]
        found[name] = number(value) if int(size) <= 16 else value
    return SimpleNamespace(**found)


def unpack(data, width):
    bits = number(data)
    return [bits >> at & (1 << width) - 1 for at in range(0, 8 * len(data), width)]


def residue_codes(row, stored):
    """Of a batch without its tables: the codes, padding included, and the bytes of a group."""
    if row.width == 0:
        return stored, 8
    runs_at = len(stored) - 8 * row.runs
    codes = [
        code for group in pieces(stored[:runs_at], row.width) for code in unpack(group, row.width)
    ]
    if row.width == 2:
        codes = [LETTERS.index("ACGT"[code]) for code in codes]
    for raw in pieces(stored[runs_at:], 8):
        run = fields("Run of ambiguous bases", raw)
        codes[run.start : run.start + run.length] = [run.code] * run.length
    return bytes(codes), row.width


class Database:
    def __init__(self, path):
        self.data = Path(path).read_bytes()
        self.header = fields("File header", self.data)
        self.key = self.header.content_hash % 2**64
        self.sections, self.offsets, end = {}, {}, 4096
        for raw in pieces(self.header.directory, 48)[: self.header.section_count]:
            entry = fields("Directory entry", raw)
            name = entry.name.rstrip(b"\0").decode()
            assert entry.offset >= end and not any(self.data[end : entry.offset])
            end = entry.offset + entry.size
            self.sections[name], self.offsets[name] = self.data[entry.offset : end], entry.offset
            whole = name not in ("id-index", "headers", "records", "batches")
            assert entry.checksum == (hash64(self.sections[name]) if whole else 0)
        assert end == self.header.file_size == len(self.data)

    def is_sealed(self, part):
        return number(part[:8]) == hash64(part[8:]) ^ self.key

    def batch_table(self):
        table = pieces(self.sections["batch-table"], 40)
        return [fields("The batch-table section", raw) for raw in table]

    def sequences(self):
        """(position, file offset, codes), in file order."""
        end = self.offsets["batches"]
        group = 8 if self.header.version > 1 else 1
        for row in self.batch_table():
            assert row.offset == end + -end % 4096 and not any(self.data[end : row.offset])
            end, n = row.offset + row.size, row.count
            batch = self.data[row.offset : end]
            assert hash64(batch) == row.checksum
            assert 16 * n + row.residues <= self.header.batch_size or n == 1
            lengths = [number(word) for word in pieces(batch[8 * n : 12 * n], 4)]
            assert [row.longest, row.shortest] == [lengths[0], lengths[-1]]
            assert row.residues == sum(lengths)
            (codes, width), first = residue_codes(row, batch[16 * n :]), 0
            for i, length in enumerate(lengths):
                at, padded = 16 * n + first * width // 8, length + -length % group
                assert number(batch[12 * n + 4 * i :][:4]) == at
                assert not any(codes[first + length : first + padded])
                yield number(batch[8 * i :][:8]), row.offset + at, codes[first : first + length]
                first += padded
            assert first == len(codes)
        assert end == self.offsets["batches"] + len(self.sections["batches"])

    def headers(self):
        """(offset of its block, header), by position."""
        section, at, found = self.sections["headers"], 0, []
        while at < len(section):
            head = fields("The headers section", section[at:])
            block = section[at : at + 32 + head.stored_size]
            assert self.is_sealed(block) and head.first_position == len(found)
            *lines, rest = decompress(block[32:], head.text_size).split(b"\n")
            assert len(lines) == head.count and not rest and head.reserved == 0
            found += [(self.offsets["headers"] + at, line) for line in lines]
            at += len(block)
        return found

    def index(self):
        for count, raw in enumerate(pieces(self.sections["id-index"], 4096)):
            page = fields("The id-index section", raw)
            assert self.is_sealed(raw) and page.number == count
            yield from ((number(one[:8]), number(one[8:])) for one in pieces(page.entries, 16))

    def records(self):
        """Checks the tables against each other, and returns (header, letters) by position."""
        sequences, headers = list(self.sequences()), self.headers()
        assert sequences == sorted(sequences, key=lambda one: (-len(one[2]), one[0]))
        rows = pieces(self.sections["records"], 32)
        content, ids, found = 0, [], []
        for (position, offset, codes), (block, text), raw in zip(
            sorted(sequences), headers, rows, strict=True
        ):
            row = fields("The records section", raw)
            assert position == len(found)
            assert row.check == hash64(raw[:28], (self.key + position) % 2**64) % 2**32
            assert (row.residues_offset, row.block_offset) == (offset, block)
            assert (row.length, row.residues_checksum) == (len(codes), hash64(codes))
            words = position, hash64(text), hash64(codes)
            content += hash128(b"".join(word.to_bytes(8, "little") for word in words))
            ids.append((hash64(re.split(b"[ \t]", text)[0]), position))
            found.append((text.decode("latin-1"), "".join(LETTERS[code] for code in codes)))
        assert list(self.index()) == sorted(ids)
        assert content % 2**128 == self.header.content_hash
        return found


def check_against_manual(path, fasta, title, alphabet=1, version=2):
    db = Database(path)
    header, wanted = db.header, parse_fasta(Path(fasta).read_text("latin-1"))
    assert db.data[:8] == bytes.fromhex(re.search(r"magic Ta (.*)", MANUAL)[1])
    assert header.checksum == hash64(db.data[:4088])
    assert (header.version, header.alphabet) == (version, alphabet)
    assert header.required_features == header.optional_features == 0
    assert not header.reserved and not any(header.stamp + header.feature_names + header.spare)
    assert db.sections["title"] == title.encode()
    assert db.records() == wanted
    lengths = [len(letters) for _, letters in wanted]
    assert (header.sequences, header.residues) == (len(lengths), sum(lengths))
    assert (header.min_length, header.max_length) == (min(lengths), max(lengths))
    summary = json.loads(run("sw-inspect", "--json", path))
    assert summary["content_hash"] == header.content_hash.to_bytes(16, "little").hex()
    assert summary["format_version"] == version
    if alphabet == 2:
        batches = [db.data[row.offset :][: row.size] for row in db.batch_table()]
        stretches = [one for batch in batches for one in pieces(batch, 65536)]
        wanted = [hash64(one) ^ (db.key + i) % 2**64 for i, one in enumerate(stretches)]
        assert [number(entry) for entry in pieces(db.sections["stretches"], 8)] == wanted
    return db


@pytest.mark.parametrize("batch_size", ["1", "5000", "1M"])
def test_real_records_follow_the_manual(batch_size):
    db = make_db("a.swdb", PROTEINS, "--title", "release 7", "--batch-size", batch_size)
    check_against_manual(db, PROTEINS, "release 7")


def test_many_short_records_follow_the_manual():
    rng = random.Random(1)
    entries = [(f"p{i % 700}\tx", random_protein(rng, 1 + i % 3) + "W") for i in range(1020)]
    fasta = write_fasta("a.fasta", entries)
    check_against_manual(make_db("a.swdb", fasta, "--batch-size", "2K"), fasta, "")


def ambiguous_bases(rng, length, share):
    return "".join(
        rng.choice("NRYSWKMBDHV" if rng.random() < share else "ACGT") for _ in range(length)
    )


def test_any_mix_of_ambiguous_bases_is_kept():
    rng = random.Random(2)
    entries = [
        ("many-runs", ambiguous_bases(rng, 280_003, 0.01)),
        ("gaps", "N" * 70_000 + ambiguous_bases(rng, 9, 0) + "N" * 3),
        ("dense", ambiguous_bases(rng, 66_001, 0.5)),
    ]
    entries += [(i, ambiguous_bases(rng, i, i % 3 / 50)) for i in range(1, 120)]
    fasta = write_fasta("a.fasta", entries)
    path = make_db("a.swdb", fasta, "--alphabet", "nucleotide", "--batch-size", "2K")
    table = check_against_manual(path, fasta, "", alphabet=2).batch_table()
    assert [row.width for row in table[:4]] == [2, 2, 5, 2] and table[0].runs > 2048
    run("sw-inspect", "--verify", path)
    for name, bases in entries[:3]:
        for start in 1, 8, 9, 65_530, len(bases) - 6, rng.randrange(1, len(bases)):
            text = run("sw-inspect", "--get", name, "--range", f"{start}-{start + 5000}", path)
            assert parse_fasta(text)[0][1] == bases[start - 1 : start + 5000]


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(("name", "alphabet"), [("proteins", 1), ("bases", 2)])
def test_each_version_opens_whole(name, alphabet, version):
    """The files stand for those that users hold. Never rebuild them."""
    path, fasta = FIXTURES / f"{name}-{version}.swdb", FIXTURES / f"{name}.fasta"
    title = Database(path).sections["title"].decode()
    check_against_manual(path, fasta, title, alphabet, version)
    run("sw-inspect", "--verify", path)
    wanted = parse_fasta(fasta.read_text("latin-1"))
    assert parse_fasta(run("sw-inspect", "--fasta", path)) == wanted
    last = wanted[-1][0].split()[0]
    assert parse_fasta(run("sw-inspect", "--get", last, path))[-1] == wanted[-1]


@pytest.mark.parametrize(("name", "mode"), [("proteins", "blastp"), ("bases", "blastn")])
def test_an_update_packs_the_same_content(name, mode):
    old = FIXTURES / f"{name}-1.swdb"
    Path("db").write_bytes(old.read_bytes())
    before, after = Database(old).header, Database(make_db("db", "db")).header
    assert (after.version, after.content_hash) == (2, before.content_hash)
    entries = parse_fasta((FIXTURES / f"{name}.fasta").read_text("latin-1"))
    queries = write_fasta("q.fasta", [(i, one[1][:300]) for i, one in enumerate(entries[:5])])
    found = [run("sw-search", "-d", db, "-q", queries, "--mode", mode) for db in (old, "db")]
    assert found[0] == found[1] != ""


def test_an_equal_build_leaves_the_released_file_alone():
    copy = Path("copy.swdb")
    copy.write_bytes(RELEASED.read_bytes())
    before = copy.stat().st_ino
    make_db(copy, RELEASED_FASTA, "--title", "version 1", "--batch-size", "4K", "--if-changed")
    assert copy.stat().st_ino == before


@pytest.mark.parametrize("guard", [["--max-shrink", "5"], ["--if-changed"]])
def test_a_guarded_build_does_not_take_a_later_format_for_damage(guard):
    data = bytearray(RELEASED.read_bytes())
    data[8] = 3
    data[4088:4096] = hash64(bytes(data[:4088])).to_bytes(8, "little")
    Path("db").write_bytes(data)
    done = attempt("sw-mkdb", "-o", "db", PROTEINS, *guard)
    assert done.returncode == 1 and "format version 3" in done.stderr and guard[0] in done.stderr
    assert Path("db").read_bytes() == data
    run("sw-inspect", make_db("db", PROTEINS))


def test_a_check_finds_the_damaged_index_that_a_rebuild_mends():
    whole = Database(make_db("db", PROTEINS))
    data = bytearray(whole.data)
    data[whole.offsets["id-index"] + 20] ^= 1
    Path("db").write_bytes(data)
    done = attempt("sw-mkdb", "--check", "db")
    assert done.returncode == 1 and "id index" in done.stderr
    assert Path(make_db("db", "db")).read_bytes() == whole.data


def with_section(path, name, content):
    """Writes the released file with one more section, as a later version might."""
    data = bytearray(RELEASED.read_bytes())
    words = len(data), len(content), hash64(content)
    data[640 + 48 * 6 : 640 + 48 * 7] = struct.pack("<24s3Q", name, *words)
    data += content
    data[60] = 7
    data[24:32] = len(data).to_bytes(8, "little")
    data[4088:4096] = hash64(bytes(data[:4088])).to_bytes(8, "little")
    Path(path).write_bytes(data)
    return data


def test_an_unknown_section_is_dropped_only_on_request():
    data = with_section("db", b"clusters", b"abc")
    done = attempt("sw-mkdb", "--quiet", "-o", "db", "db", PROTEINS)
    assert done.returncode == 1 and "'clusters'" in done.stderr and Path("db").read_bytes() == data
    make_db("db", "db", "--records-only")
    assert run("sw-inspect", "--diff", RELEASED, "db") == ""


def test_comparisons_notice_optional_sections():
    with_section("a", b"clusters", b"abc")
    with_section("b", b"clusters", b"abd")
    for pair in ("a", "b"), ("a", RELEASED), (RELEASED, "a"):
        assert run("sw-inspect", "--diff", *pair) == "section\tclusters\n"
    assert run("sw-inspect", "--diff", "a", "a") == ""
    make_db("a", RELEASED_FASTA, "--title", "version 1", "--batch-size", "4K", "--if-changed")
    assert "clusters" not in Database("a").sections
