"""A whole cache: reading it, finding and editing its records, and writing it."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Self

from renderer.errors import GxError, naming, warn
from renderer.files.disk import StrPath, replacing
from renderer.files.file import File
from renderer.wdb import framing
from renderer.wdb.framing import Key
from renderer.wdb.header import Header
from renderer.wdb.kinds import KINDS, CacheKind
from renderer.wdb.layouts import LAYOUTS
from renderer.wdb.record import Origin, Payload, Record
from renderer.wdb.schema import Layout


class MissingRecord(GxError, KeyError):
    __str__ = Exception.__str__  # KeyError would put the message in quotes


class Cache:
    """Records in file order. A key may occur more than once; looking it up gives the last."""

    def __init__(
        self,
        signature: str,
        build: int,
        locale: str | None = None,
        *,
        record_size: int | None = None,
        record_version: int | None = None,
        cache_version: int | None = None,
        key_size: int | None = None,
    ) -> None:
        """An empty cache. What is left out is as that build's client writes it, or an error if unknown."""
        header = Header.new(
            signature,
            build,
            locale=locale,
            record_size=record_size,
            record_version=record_version,
            cache_version=cache_version,
        )
        sizes = framing.key_sizes(header)
        if key_size is None and len(sizes) == 1:
            key_size = sizes[0]
        if key_size is None or key_size not in sizes:
            raise GxError(f"give key_size as {' or '.join(map(str, sizes))} for {signature} build {build}")
        self._fill(header, framing.Walk(key_size, []), None)

    @classmethod
    def from_bytes(cls, data: bytes, *, salvage: bool = False, file: str | None = None) -> Self:
        """Like `read`, with no warnings. `file` is a name for the records' errors."""
        data = bytes(data)
        header = Header.parse(data)
        walk = framing.walk(data, header)
        if walk.damage and not salvage:
            raise GxError(f"{walk.damage}; salvage reads the {len(walk.frames):,} records before that")
        cache = cls.__new__(cls)
        cache._fill(header, walk, file)
        return cache

    def _fill(self, header: Header, walk: framing.Walk, file: str | None) -> None:
        self.origin = origin = Origin(header, LAYOUTS.get((header.signature, header.build)), file)
        self.key_size = walk.key_size
        self.trailing = walk.trailing  # what followed the end marker
        self.damage = walk.damage  # why a salvaged cache stops where it does
        # An ordered set, so that removing a record takes constant time.
        self._records = dict.fromkeys([Record(origin, *frame) for frame in walk.frames])

    @property
    def header(self) -> Header:
        return self.origin.header

    @property
    def signature(self) -> str:
        return self.header.signature

    @property
    def build(self) -> int:
        return self.header.build

    @property
    def locale(self) -> str | None:
        return self.header.locale

    @property
    def kind(self) -> CacheKind:
        return KINDS[self.signature]

    @property
    def layout(self) -> Layout | None:
        return self.origin.layout

    @cached_property
    def _index(self) -> dict[Key, list[Record]]:
        index: dict[Key, list[Record]] = {}
        for record in self._records:
            index.setdefault(record.key, []).append(record)
        return index

    def __len__(self) -> int:
        return len(self._records)

    def __iter__(self) -> Iterator[Record]:
        return iter(list(self._records))  # a copy, so that a loop may add and remove records

    def __contains__(self, key: object) -> bool:
        return key in self._index

    def __getitem__(self, key: Key) -> Record:
        return self._with_key(key)[-1]

    def __setitem__(self, key: Key, payload: Payload) -> None:
        """Make `payload`, bytes or a dict of fields, the key's only record. A known key keeps its place."""
        records = self._index.get(framing.checked_key(key, self.key_size))
        if records is None:
            self.append(key, payload)
            return
        records[-1].data = payload
        while len(records) > 1:
            del self._records[records.pop(-2)]

    def __delitem__(self, key: Key) -> None:
        for record in self._with_key(key):
            del self._records[record]
        del self._index[key]

    def get(self, key: Key) -> Record | None:
        """The last record with this key, or None."""
        return self._index[key][-1] if key in self._index else None

    def get_all(self, key: Key) -> list[Record]:
        """Every record with this key, in file order."""
        return list(self._index.get(key, ()))

    def append(self, key: Key, payload: Payload) -> Record:
        """Add a record at the end, even if its key is taken."""
        key = framing.checked_key(key, self.key_size)
        record = Record(self.origin, key, b"", None, framing.new_excess(self.header))
        record.data = payload
        self._index.setdefault(key, []).append(record)
        self._records[record] = None
        return record

    def to_bytes(self) -> bytes:
        """The bytes of the whole file."""
        size = self.key_size
        frames = [framing.frame(record.key, record.data, record.excess, size) for record in self._records]
        return b"".join([self.header.to_bytes(), *frames, framing.end_marker(size), self.trailing])

    def write(self, path: StrPath) -> None:
        """Replace the file in one step, or leave it as it was."""
        data = self.to_bytes()
        with replacing(path) as file:
            file.write(data)

    def __reduce__(self) -> tuple[Callable[[bytes], Self], tuple[bytes]]:
        return self.from_bytes, (self.to_bytes(),)

    def __repr__(self) -> str:
        return f"<{self.signature} cache of build {self.build}, {len(self):,} records>"

    def _with_key(self, key: Key) -> list[Record]:
        if key not in self._index:
            raise MissingRecord(f"no record has the key {key!r}", self.origin.file)
        return self._index[key]


def read(path: StrPath | File, *, salvage: bool = False) -> Cache:
    """The cache in a file of any name. With `salvage`, a damaged one gives the records before the damage."""
    file = path if isinstance(path, File) else File.at(path)
    data = file.read()
    with naming(file):
        cache = Cache.from_bytes(data, salvage=salvage, file=str(file))
    if cache.damage:
        note = f"{cache.damage}; kept the {len(cache):,} records before that"
    elif cache.trailing:
        extra = len(cache.trailing)
        note = f"{extra:,} bytes follow the end marker, from offset {len(data) - extra}; not read as records"
    else:
        return cache
    warn("damaged-cache", note, file)
    return cache
