"""MPQ archives and incremental patches, built with none of the reader's code."""

import bz2
import lzma
import struct
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from hashlib import md5
from itertools import accumulate
from pathlib import Path

IMPLODED, COMPRESSED, ENCRYPTED, KEY_BY_OFFSET = 0x100, 0x200, 0x10000, 0x20000
PATCH, ONE_UNIT, DELETE_MARKER, CHECKSUMS, EXISTS = 0x100000, 0x1000000, 0x2000000, 0x4000000, 0x80000000
MASK = 0xFFFFFFFF

_DRAWS = list(accumulate(range(2560), lambda seed, _: (seed * 125 + 3) % 0x2AAAAB, initial=0x100001))[1:]
TABLE = [
    (_DRAWS[10 * i + 2 * k] & 0xFFFF) << 16 | _DRAWS[10 * i + 2 * k + 1] & 0xFFFF
    for k in range(5)
    for i in range(256)
]


@lru_cache(maxsize=256)
def _hash_state(text, kind):
    if not text:
        return 0x7FED7FED, 0xEEEEEEEE
    cut = text.rfind(b"\\", 0, -1) + 1
    a, b = _hash_state(text[:cut], kind)
    for letter in text[cut:]:
        a = TABLE[256 * kind + letter] ^ (a + b) & MASK
        b = (letter + a + b * 33 + 3) & MASK
    return a, b


def _encoded(name):
    return (name.encode() if isinstance(name, str) else name).replace(b"/", b"\\")


def name_hash(name, kind):
    return _hash_state(_encoded(name).upper(), kind)[0]


def encrypt(data, key):
    state, key, words = 0xEEEEEEEE, key & MASK, []
    for word in struct.unpack_from(f"<{len(data) // 4}I", data):
        state += TABLE[1024 + key % 256]
        words.append(word ^ (key + state) & MASK)
        key = ((~key << 21) + 0x11111111) & MASK | key >> 11
        state = (word + state * 33 + 3) & MASK
    return struct.pack(f"<{len(words)}I", *words) + data[4 * len(words) :]


def _runs(data, shortest):
    out, at = bytearray(), 0
    while at < len(data):
        ahead = data[at : at + 127]
        if (zeros := len(ahead) - len(ahead.lstrip(b"\0"))) >= shortest:
            out.append(zeros - shortest)
            at += zeros
        else:
            literal = ahead.split(bytes(shortest))[0]
            out += bytes([0x7F + len(literal)]) + literal
            at += len(literal)
    return bytes(out)


def sparse(data):
    return struct.pack(">I", len(data)) + _runs(data, 3)


def _codes(lengths):
    """As text, in the order in which the bits are written."""
    starts = accumulate((2.0**-bits for bits in lengths), initial=0)
    return [
        f"{2**bits - 1 - int(start * 2**bits):0{bits}b}" for bits, start in zip(lengths, starts, strict=False)
    ]


def implode(data, window=5):
    lengths = _codes([2, 3, 3, 3, 4, 4, 4, 5, 5, 5, 5, 6, 6, 6, 7, 7])
    distances = _codes([2] + [4] * 2 + [5] * 4 + [6] * 15 + [7] * 26 + [8] * 16)
    bases = [3, 2, 4, 5, 6, 7, 8, 9, 10, 12, 16, 24, 40, 72, 136, 264]

    def number(value, bits):
        return f"{value:0{bits}b}"[::-1][:bits]

    def copy_of(length):
        symbol = bases.index(max(base for base in bases if base <= length))
        return "1" + lengths[symbol] + number(length - bases[symbol], max(symbol - 7, 0))

    bits, at = [], 0
    while at < len(data):
        source = data.rfind(data[at : at + 2], max(at - (64 << window), 0), at + 1) if at else -1
        length = 0
        while (
            source >= 0 and length < min(518, len(data) - at) and data[source + length] == data[at + length]
        ):
            length += 1
        back, low = at - source - 1, 2 if length == 2 else window
        if length >= 2 and back >> low < 64:
            bits.append(copy_of(length) + distances[back >> low] + number(back % (1 << low), low))
            at += length
        else:
            bits.append("0" + number(data[at], 8))
            at += 1
    text = "".join(bits) + copy_of(519)
    return bytes([0, window]) + int(text[::-1], 2).to_bytes(len(text) // 8 + 1, "little")


def _lzma(data):
    packed = lzma.compress(data, lzma.FORMAT_ALONE, filters=[{"id": lzma.FILTER_LZMA1, "dict_size": 1 << 16}])
    return b"\0" + packed[:5] + struct.pack("<Q", len(data)) + packed[13:]


METHODS = {
    "plain": None,
    "implode": implode,
    "zlib": lambda data: b"\x02" + zlib.compress(data),
    "pkware": lambda data: b"\x08" + implode(data),
    "bzip2": lambda data: b"\x10" + bz2.compress(data, 1),
    "lzma": lambda data: b"\x12" + _lzma(data),
    "sparse": lambda data: b"\x20" + sparse(data),
    "sparse+zlib": lambda data: b"\x22" + zlib.compress(sparse(data)),
    "sparse+bzip2": lambda data: b"\x30" + bz2.compress(sparse(data), 1),
}


@dataclass(frozen=True)
class Entry:
    """A file and how it is stored. `stated` is a false size, and `other` the same name in another locale."""

    data: bytes = b""
    method: str = "zlib"
    flags: int = 0
    locale: int = 0
    stated: int | None = None
    other: "Entry | None" = None


DELETED = Entry(method="plain", flags=DELETE_MARKER)


def _stored(name, entry, offset, sector):
    """The bytes, the true size and the flags."""
    data, pack, head = entry.data, METHODS[entry.method], b""
    flags = EXISTS | entry.flags | {"plain": 0, "implode": IMPLODED}.get(entry.method, COMPRESSED)
    size = len(data) if entry.stated is None else entry.stated
    if not data:
        return b"", size, flags
    if flags & PATCH:
        head = struct.pack("<3I", 28, 0x80000000, len(data)) + md5(data).digest()
        size = int.from_bytes(data[12:16], "little")
    key = name_hash(_encoded(name).split(b"\\")[-1], 3)
    key = (key + offset) ^ size if flags & KEY_BY_OFFSET else key
    hide = encrypt if flags & ENCRYPTED else lambda piece, key: piece
    pieces = [data] if flags & ONE_UNIT else [data[at : at + sector] for at in range(0, len(data), sector)]
    pieces = [min(piece, pack(piece), key=len) for piece in pieces] if pack else pieces
    body = [hide(piece, key + number) for number, piece in enumerate(pieces)]
    if pack and not flags & ONE_UNIT:
        if flags & CHECKSUMS:
            body.append(struct.pack(f"<{len(pieces)}I", *(zlib.adler32(piece, 0) for piece in pieces)))
        edges = list(accumulate(map(len, body), initial=4 * len(body) + 4))
        body.insert(0, hide(struct.pack(f"<{len(edges)}I", *edges), key - 1))
    return head + b"".join(body), size, flags


def _parts(files, version=1, shift=3, listed=None, slots=None, gap=0, packed_tables=False, **storage):
    """The header and the rest, which follows `gap` unused bytes. `storage` is for files given as bytes."""
    names = files if listed is None else listed
    files = files | ({"(listfile)": b"\r\n".join(map(_encoded, names))} if names else {})
    slots = slots or 1 << (len(files) + 2).bit_length()
    header_bytes = (32, 44, 68, 208)[version]
    hashes, blocks, highs, body = [b"\xff" * 16] * slots, [], [], bytearray()
    for name, given in files.items():
        entry = given if isinstance(given, Entry) else Entry(given, **storage)
        for each in filter(None, [entry, entry.other]):
            offset = header_bytes + gap + len(body)
            stored, size, flags = _stored(name, each, offset, 512 << shift)
            slot = name_hash(name, 0) % slots
            while hashes[slot] != b"\xff" * 16:
                slot = (slot + 1) % slots
            hashes[slot] = struct.pack(
                "<4I", name_hash(name, 1), name_hash(name, 2), each.locale, len(blocks)
            )
            blocks.append(struct.pack("<4I", offset & MASK, len(stored), size, flags))
            highs.append(struct.pack("<H", offset >> 32))
            body += stored
    tables = [b"".join(hashes), b"".join(blocks)]
    tables = [min(table, METHODS["zlib"](table), key=len) for table in tables] if packed_tables else tables
    tables = [
        encrypt(tables[0], name_hash("(hash table)", 3)),
        encrypt(tables[1], name_hash("(block table)", 3)),
    ]
    tables.append(b"".join(highs) if gap else b"")
    hash_at, block_at, high_at, end = accumulate(map(len, tables), initial=header_bytes + gap + len(body))
    header = b"MPQ\x1a" + struct.pack("<2I2H", header_bytes, end & MASK, version, shift)
    header += struct.pack("<4I", hash_at & MASK, block_at & MASK, slots, len(blocks))
    header += struct.pack("<Q2H", high_at if gap else 0, hash_at >> 32, block_at >> 32)
    header += struct.pack("<8QI", end, 0, 0, *map(len, tables), 0, 0, 0) + bytes(80)
    header += md5(header).digest()
    return header[:header_bytes], bytes(body) + b"".join(tables)


def mpq(files, **options):
    """An archive of {name: bytes or Entry}. `listed` gives other names for its listfile; () gives none."""
    return b"".join(_parts(files, **options))


def write_mpq(path: Path, files: Mapping[str, object], gap: int = 0, **options: object) -> Path:
    """As `mpq`, to a file. A gap takes no room on disks that have sparse files."""
    header, rest = _parts(files, gap=gap, **options)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.write(header)
        file.seek(gap, 1)
        file.write(rest)
    return path


def write_loose(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def write_client(folder, archives):
    for name, files in archives.items():
        write_mpq(folder / "Data" / f"{name}.MPQ", files)
    return folder


def patch(old, new, kind="BSD0", method="zlib"):
    """An incremental patch. It takes the old file's second half, some new bytes, and then its first half."""
    data = unpacked = new
    if kind == "BSD0":
        half = len(old) // 2
        first = min(len(old) - half, len(new) // 3)
        last = min(half, len(new) // 3)
        middle = new[first : len(new) - last]
        controls = [0, 0, half, first, len(middle), 0x80000000 | (half + first), last, 0, 0]
        pairs = zip(new[:first] + new[len(new) - last :], old[half : half + first] + old[:last], strict=True)
        differences = bytes((after - before) % 256 for after, before in pairs)
        unpacked = struct.pack("<8s3Q9I", b"BSDIFF40", 36, len(differences), len(new), *controls)
        unpacked += differences + middle
        data = min(unpacked, struct.pack("<I", len(unpacked)) + _runs(unpacked, 1), key=len)
    head = struct.pack("<4s3I4sI", b"PTCH", 68 + len(unpacked), len(old), len(new), b"MD5_", 40)
    head += (
        md5(old).digest() + md5(new).digest() + struct.pack("<4sI4s", b"XFRM", 12 + len(data), kind.encode())
    )
    return Entry(head + data, method, PATCH)


def samples():
    """Small archives of every version, method and kind of storage."""
    text = b"".join(b"%d bottles\0\0\0\0\0" % number for number in range(90))
    for version, method in enumerate(METHODS):
        entry = Entry(text, method)
        files = {
            "a/plain": entry,
            "a/hidden": replace(entry, flags=ENCRYPTED | KEY_BY_OFFSET),
            "unit": replace(entry, flags=ONE_UNIT),
            "patched": patch(b"", text, method=method),
            "gone": DELETED,
        }
        yield mpq(files, version=version % 4, shift=0, packed_tables=version % 4 == 3)
