"""Writes BLAST databases. test_ncbi_databases.py shows that BLAST reads them alike."""

import itertools
import re
import struct
from pathlib import Path

from profiles import NCBI_LETTERS

BASES = "-ACMGRSVTWYHKDBN"


def plain(value):
    if isinstance(value, bytes):
        return value
    if isinstance(value, int):
        tag, body = 2, value.to_bytes(value.bit_length() // 8 + 1, "big", signed=True)
    else:
        tag, body = 0x1A, value.encode("latin-1")
    size = [len(body)] if len(body) < 128 else [0x83, *len(body).to_bytes(3, "big")]
    return bytes([tag, *size]) + body


def choice(number, value):
    return bytes([0xA0 + number, 0x80]) + plain(value) + bytes(2)


def listed(items):
    return b"\x30\x80" + b"".join(map(plain, items)) + bytes(2)


def fields(*values):
    return listed(choice(n, value) for n, value in enumerate(values) if value is not None)


def either(value):
    return choice(isinstance(value, str), value)


def local(name):
    return choice(0, either(name))


def general(database, name):
    return choice(10, fields(database, either(name)))


def accession(kind, code, version=None, name=None, release=None):
    return choice(kind, fields(name, code, release, version))


def patent(form):
    return choice(8, fields(7, fields("US", choice(form, "RE33188"))))


def defline(title, ids, taxon=0, membership=None, links=None):
    return fields(
        title, listed(ids), taxon, membership and listed(membership), links and listed(links)
    )


# The encoded ids of a defline, and how a header has them.
IDS = [
    ([local("gene.1")], "gene.1"),
    ([local(77)], "77"),
    ([local("NP_000009.1")], "lcl|NP_000009.1"),
    ([choice(1, 123)], "bbs|123"),
    ([choice(2, 124)], "bbm|124"),
    ([choice(3, fields(125))], "gim|125"),
    ([accession(4, "AAA12345", 1)], "AAA12345.1"),
    ([accession(4, "AAA12346", 12, "LOCUS")], "gb|AAA12346.12|LOCUS"),
    ([accession(4, "CAA12346", 1)], "gb|CAA12346.1|"),
    ([accession(5, "CAA12345", 1)], "CAA12345.1"),
    ([accession(6, None, name="S12345")], "pir||S12345"),
    ([accession(7, "P69905", 2, "HBA_HUMAN", "reviewed")], "sp|P69905.2|HBA_HUMAN"),
    ([accession(7, "A0A024R161", None, "A_HUMAN", "unreviewed")], "tr|A0A024R161|A_HUMAN"),
    ([patent(0)], "pat|US|RE33188|7"),
    ([patent(1)], "pat|US|RE33188|7"),
    ([accession(9, "WP_000001", 1)], "WP_000001.1"),
    ([general("db", "tag")], "gnl|db|tag"),
    ([general("db", 42)], "gnl|db|42"),
    ([choice(11, 3000000000)], "gi|3000000000"),
    ([choice(11, 55), accession(9, "NP_000001", 1)], "gi|55|ref|NP_000001.1|"),
    ([accession(12, "BAA12345")], "BAA12345"),
    ([accession(13, None, name="1234567A")], "prf||1234567A"),
    ([choice(14, fields("1ABC", ord("A")))], "1ABC_A"),
    ([choice(14, fields("1ABD", ord(" "), choice(0, "1990")))], "1ABD"),
    ([choice(14, fields("4V6X", None, None, "Ab"))], "4V6X_Ab"),
    ([accession(15, "DAA12345", 1)], "DAA12345.1"),
    ([accession(16, "CAD12345", 1)], "tpe|CAD12345.1|"),
    ([accession(17, "FAA12345", 1)], "FAA12345.1"),
    ([accession(18, "GPC_123456789", 1)], "gpp|GPC_123456789.1|"),
    ([accession(19, "AT_123456789", 1)], "nat|AT_123456789.1|"),
    (
        [general("WGS:AAAA", "x1"), accession(4, "EAA12345", 1), choice(11, 99)],
        "gi|99|gb|EAA12345.1||gnl|WGS:AAAA|x1",
    ),
]


def packed_bases(letters, long_runs):
    codes = ["ACGT".find(letter) % 4 for letter in letters]
    codes += [0] * (3 - len(codes) % 4) + [len(codes) % 4]
    packed = bytes(
        sum(codes[i + k] << 6 - 2 * k for k in range(4)) for i in range(0, len(codes), 4)
    )
    words = []
    for run in re.finditer(rf"([^ACGT])\1{{0,{4095 if long_runs else 15}}}", letters):
        top, more = BASES.index(run[1]) << 28, len(run[0]) - 1
        words += [top | more << 16, run.start()] if long_runs else [top | more << 24 | run.start()]
    words = words and [long_runs << 31 | len(words), *words]
    return packed, struct.pack(f">{len(words)}I", *words)


def write_volume(name, records, kind="p", version=4, title="a title", date="Jan 2, 2020  3:04 AM"):
    """A record is its header, or a list of encoded deflines, and its letters."""
    headers = [
        listed(
            [defline(header, [general("BL_ORD_ID", oid)])] if isinstance(header, str) else header
        )
        for oid, (header, _) in enumerate(records)
    ]
    if kind == "p":
        parts = [(bytes(map(NCBI_LETTERS.index, letters)), b"\0") for _, letters in records]
    else:
        parts = [packed_bases(letters, len(letters) > 1000) for _, letters in records]
    starts = list(itertools.accumulate([1] + [len(a + b) for a, b in parts]))
    offsets = [0, *itertools.accumulate(map(len, headers)), *starts]
    if kind == "n":
        offsets += [
            start + len(a) for start, (a, _) in zip(starts, [*parts, (b"", b"")], strict=True)
        ]
    lmdb = [f"{Path(name).name.split('.')[0]}.{kind}db"] * (version == 5)
    lengths = [len(letters) for _, letters in records]
    index = struct.pack(">II", version, kind == "p") + bytes(4 * len(lmdb))
    index += b"".join(struct.pack(">I", len(text)) + text.encode() for text in [title, *lmdb])
    padded = date.encode() + bytes(-(len(index) + 4 + len(date)) % 8)
    index += struct.pack(">I", len(padded)) + padded
    index += struct.pack(">I", len(records)) + struct.pack("<Q", sum(lengths))
    index += struct.pack(f">{1 + len(offsets)}I", max(lengths, default=0), *offsets)
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(f"{name}.{kind}in").write_bytes(index)
    Path(f"{name}.{kind}hr").write_bytes(b"".join(headers))
    Path(f"{name}.{kind}sq").write_bytes(b"\0" + b"".join(a + b for a, b in parts))


def write_mask(path, bits):
    padded = bits + "0" * (-len(bits) % 32)
    body = int(padded, 2).to_bytes(len(padded) // 8, "big")
    Path(path).write_bytes(struct.pack(">I", len(bits) - 1) + body)


def write_subsets():
    """Two volumes of ten records, and aliases of them. Returns the ids that each alias keeps."""
    for volume in "ab":
        records = [
            [
                defline("t", [local(f"{volume}{n}")], 1000 + n, [1 + n % 2 * 4]),
                defline("u", [local(f"{volume}{n}x")], 2000 + n, [2 + 4]),
            ]
            for n in range(10)
        ]
        write_volume(
            f"in place/{volume}", [(each, "MKV" + "W" * n) for n, each in enumerate(records)]
        )
    write_mask("in place/few.msk", "010000011")
    write_mask("in place/first.msk", "11")

    def both(names):
        return [f"{name} {name}x" for name in names.split()]

    aliases = {
        "few": ("DBLIST a\nOIDLIST few.msk", both("a1 a7 a8")),
        "each": ("DBLIST b a\nOIDLIST first.msk", both("a0 a1 b0 b1")),
        "range": ("DBLIST b a\nFIRST_OID 9\nLAST_OID 11", both("a8 a9 b0")),
        "tail": ("DBLIST b\nFIRST_OID 10", both("b9")),
        "nested": ("DBLIST few\nLAST_OID 8", both("a1 a7")),
        "masks": ("DBLIST few\nOIDLIST first.msk", both("a1")),
        "union": ('DBLIST "each"  few few', both("a0 a1 a7 a8 b0 b1")),
        "second": ("DBLIST a\nOIDLIST few.msk\nMEMB_BIT 2", ["a1x", "a7x", "a8x"]),
        "third": ("DBLIST a\nOIDLIST few.msk\nMEMB_BIT 3", [*both("a1 a7"), "a8x"]),
    }
    for name, (text, _) in aliases.items():
        Path(f"in place/{name}.pal").write_text(f"#\n# made by hand\nTITLE {name}\n{text}\n")
    Path("outer.pal").write_text('DBLIST "in place/nested" "in place/masks"\r\n')
    kept = {f"in place/{name}": ids for name, (_, ids) in aliases.items()}
    return {**kept, "outer": both("a1 a7")}
