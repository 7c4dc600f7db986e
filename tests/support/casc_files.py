"""CASC installs. They share with the reader only its hash of names and its cipher, which real files check."""

import struct
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from hashlib import md5
from pathlib import Path
from typing import Any

import numpy as np

from renderer.formats.casc.jenkins import hashlittle2, name_hash
from renderer.formats.casc.salsa20 import salsa20

ALL_LOCALES, EN_US, DE_DE, FR_FR = 0x1F3F6, 0x2, 0x20, 0x10
HIGH_RESOLUTION, LOW_VIOLENCE, NOT_LOADED, NO_NAMES = 0x1, 0x80, 0x100, 0x10000000
KEY_NAME, KEY = 0x1122334455667788, bytes(range(16))
KEY_LIST = f"{KEY_NAME:016X} {KEY.hex().upper()}\r\n"
LAYOUTS = "bare", "counted", "version 1", "version 2"
PAGE_BYTES = 4096


@dataclass(frozen=True)
class Stored:
    """One variant of a file. `modes` has a letter for each frame: N, Z, or E for one that KEY locks.

    `where` is "index", "journal", "deleted" (by the journal), "moved" (by it), "zeros" or "nowhere".
    """

    id: int
    data: bytes
    name: str | None = None
    flags: int = 0
    locales: int = ALL_LOCALES
    modes: str = "Z"
    cuts: Sequence[int] | None = None  # where the frames after the first begin; by default evenly
    table: bool = True  # whether its blob has a frame table
    where: str = "index"


def blte(data, modes="Z", cuts=None, table=True):
    """The blob and its encoded key."""
    cuts = [0, *(cuts or [len(data) * n // len(modes) for n in range(1, len(modes))]), len(data)]
    frames, entries = [], []
    for number, mode in enumerate(modes):
        plain = data[cuts[number] : cuts[number + 1]]
        frame = b"N" + plain if mode == "N" else b"Z" + zlib.compress(plain, 1)
        if mode == "E":
            lock = struct.pack("<cBQBIc", b"E", 8, KEY_NAME, 4, 0xC0FFEE, b"S")
            frame = lock + salsa20(frame, KEY, 0xC0FFEE ^ number)
        frames.append(frame)
        entries.append(struct.pack(">2I", len(frame), len(plain)) + md5(frame).digest())
    if not table:
        return (blob := b"BLTE" + bytes(4) + frames[0]), md5(blob).digest()
    header = b"BLTE" + struct.pack(">2I", 12 + 24 * len(frames), 0x0F << 24 | len(frames)) + b"".join(entries)
    return b"".join([header, *frames]), md5(header).digest()


def root(blocks, layout):
    """A block is its flags, its locales, and arrays of its ids, content keys and name hashes."""
    files = sum(len(block[2]) for block in blocks)
    named = sum(len(block[2]) for block in blocks if not block[0] & NO_NAMES)
    parts = [b"TSFM" + struct.pack("<2I", files, named)] if layout == "counted" else []
    if layout.startswith("version"):
        parts = [b"TSFM" + struct.pack("<5I", 24, int(layout[-1]), files, named, 0)]
    for flags, locales, ids, keys, hashes in blocks:
        if layout == "version 2":
            parts.append(struct.pack("<4IB", len(ids), locales, flags & 0xFF, flags & ~0xFF, 0))
        else:
            parts.append(struct.pack("<3I", len(ids), flags, locales))
        parts.append((np.diff(ids, prepend=-1) - 1).astype("<i4").tobytes())
        hashes = np.asarray(hashes, "<u8").view(np.uint8).reshape(-1, 8)
        if layout == "bare":
            parts.append(np.hstack([keys, hashes]).tobytes())
        else:
            parts += [keys.tobytes(), b"" if flags & NO_NAMES else hashes.tobytes()]
    return b"".join(parts)


def encoding(content_keys, encoded_keys):
    """From two arrays of (n, 16) bytes. Gives the table, and where its pages begin."""
    order, a_page = content_keys.view("S16").ravel().argsort(), PAGE_BYTES // 38
    entries = np.zeros((-(-len(order) // a_page) * a_page, 38), np.uint8)
    entries[: len(order), 0] = 1
    entries[: len(order), 6:] = np.hstack([content_keys, encoded_keys])[order]
    pages = [page.tobytes().ljust(PAGE_BYTES, b"\0") for page in entries.reshape(-1, a_page * 38)]
    head = b"EN" + struct.pack(">3B2H2IBI", 1, 16, 16, 4, 4, len(pages), 0, 0, 2) + b"z\0"
    head += b"".join(page[6:22] + md5(page).digest() for page in pages)
    return b"".join([head, *pages]), len(head)


def _keys(keys):
    return np.frombuffer(b"".join(keys), np.uint8).reshape(-1, 16)


class Storage:
    """The data file and the indexes, which all the games of an install share."""

    def __init__(self) -> None:
        self.data, self.entries, self.journal = bytearray(), [], []
        self.filler = np.empty((0, 18), np.uint8)
        self.rows = []

    def add_blob(self, blob, key, where="index"):
        def entry(offset):
            return key[:9] + (1 << 30 | offset).to_bytes(5, "big") + struct.pack("<I", 30 + len(blob))

        here = entry(len(self.data))
        if where in ("index", "zeros"):
            self.entries.append(here)
        elif where in ("moved", "deleted"):  # its old place now holds the first blob
            self.entries.append(entry(0))
        if where in ("journal", "moved", "deleted"):
            self.journal += [here + b"\0", *[here + b"\3"] * (where == "deleted")]
        self.data += b"\xee" * 30 + (bytes(len(blob)) if where == "zeros" else blob)
        return key

    def add_game(
        self,
        stored: Sequence[Stored],
        layout: str = "version 2",
        product: str = "wow",
        tags: str = "enUS",
        filler: int = 0,
        root_frame: int = 1 << 18,
    ) -> "Storage":
        """`filler` adds so many files of 10,000,000 and up, which are listed everywhere but have no data."""
        content = [md5(each.data).digest() for each in stored]
        encoded = [self.add_blob(*blte(s.data, s.modes, s.cuts, s.table), s.where) for s in stored]
        blocks = [
            (s.flags | NO_NAMES * (not s.name), s.locales, [s.id], _keys([key]), [name_hash(s.name or "")])
            for s, key in zip(stored, content, strict=True)
        ]
        rng = np.random.default_rng(1)
        more_content, more_encoded = rng.integers(0, 256, (2, filler, 16), np.uint8)
        # As in the real game: a few blocks hold most files, and one file in twelve has a name.
        for number, rows in enumerate(np.array_split(rng.permutation(filler), 24) if filler else ()):
            hashes = rng.integers(0, 2**63, len(rows))
            ids = np.sort(rows) + 10_000_000
            blocks.append((NO_NAMES * (number > 1), ALL_LOCALES, ids, more_content[rows], hashes))
        self.filler = np.vstack([self.filler, np.pad(more_encoded[:, :9], [(0, 0), (0, 9)])])
        table = root(blocks, layout)
        cuts = range(root_frame, len(table), root_frame)
        content.append(md5(table).digest())
        encoded.append(self.add_blob(*blte(table, "Z" * (len(cuts) + 1), cuts)))
        table, pages_at = encoding(
            np.vstack([_keys(content), more_content]), np.vstack([_keys(encoded), more_encoded])
        )
        key = self.add_blob(*blte(table, "NZN", [22, pages_at]))
        config = f"# Build\n\nroot = {content[-1].hex()}\nencoding = {md5(table).hexdigest()} {key.hex()}\n"
        self.rows.append((product, f"Windows US? {tags} speech?:Windows US? {tags} text?", config.encode()))
        return self

    def files(self) -> dict[str, bytes]:
        """The install's files by name, with .build.info first."""
        lines = [
            "Branch!STRING:0|Active!DEC:1|Build Key!HEX:16|Tags!STRING:0|Version!STRING:0|Product!STRING:0"
        ]
        files = {"Data/data/data.001": bytes(self.data)}
        for product, tags, config in self.rows:
            name = md5(config).hexdigest()
            lines.append(f"us|1|{name}|{tags}|1.2.3|{product}")
            files[f"Data/config/{name[:2]}/{name[2:4]}/{name}"] = config
        entries = np.vstack([np.frombuffer(b"".join(self.entries), np.uint8).reshape(-1, 18), self.filler])
        journal = np.frombuffer(b"".join(self.journal), np.uint8).reshape(-1, 19)
        entry_buckets, journal_buckets = _buckets(entries), _buckets(journal)
        for bucket in range(16):
            own = np.sort(entries[entry_buckets == bucket].view("S18").ravel()).tobytes()
            index = struct.pack("<2IH6BQ8x2I", 16, 0, 7, bucket, 0, 4, 5, 9, 30, 1 << 38, len(own), 0) + own
            slots = [
                struct.pack("<I", hashlittle2(bytes(slot))[0] | 1 << 31) + bytes(slot) + b"\0"
                for slot in journal[journal_buckets == bucket]
            ]
            pages = [b"".join(slots[at : at + 21]).ljust(512, b"\0") for at in range(0, len(slots), 21)]
            files[f"Data/data/{bucket:02x}0000000a.idx"] = (
                index + bytes(-len(index) % 4096 * bool(pages)) + b"".join(pages)
            )
        return {".build.info": "\n".join(lines).encode()} | files

    def write(self, top: Path) -> Path:
        for name, data in self.files().items():
            (top / name).parent.mkdir(parents=True, exist_ok=True)
            (top / name).write_bytes(data)
        return top


def _buckets(entries):
    folded = np.bitwise_xor.reduce(entries[:, :9], axis=1)
    return (folded ^ folded >> 4) & 15


def write_install(top: Path, files: Sequence[Stored] | Mapping[int, bytes], **options: Any) -> Path:
    """An install of one game, from Stored variants or from {file id: bytes}."""
    stored = [Stored(*pair) for pair in files.items()] if isinstance(files, Mapping) else files
    return Storage().add_game(stored, **options).write(top)


def by_id(files, **ids):
    """From files that are named NUMBER.SUFFIX; `ids` gives the numbers of the other names, without suffix."""
    stems = {name.partition(".")[0]: data for name, data in files.items()}
    return {ids.get(stem) or int(stem): data for stem, data in stems.items()}


def samples():
    """Small installs of each layout, with every way of storing a file."""
    text = b"".join(b"%d bottles" % number for number in range(20))
    for layout in LAYOUTS:
        stored = [
            Stored(1, text, "a/b.txt", modes="NZE"),
            Stored(2, text[1:], table=False, where="journal"),
            Stored(3, text[2:], modes="N", table=False, where="moved"),
        ]
        yield Storage().add_game(stored, layout).files()
