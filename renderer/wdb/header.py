"""The 16-, 20- and 24-byte headers."""

import struct
from dataclasses import dataclass
from typing import Any, Self

from renderer.errors import GxError
from renderer.wdb.kinds import KINDS

# In file order, each with the first build that has it. The build alone must decide: many real files
# also parse to the end under a header of the wrong length.
_WORDS = {
    "signature": 0,
    "build": 0,
    "locale": 4500,  # 1.6.0
    "record_size": 0,
    "record_version": 0,
    "cache_version": 9506,  # 3.0.8
}
_TAGS = ("signature", "locale")

# The record size and version that real clients wrote.
_STAMPED_BUILDS = (5875, 12340, 15595)
_STAMPS = {
    "WMOB": ((52, 1), (108, 1), (132, 1)),
    "WGOB": ((124, 1), (160, 1), (196, 1)),
    "WIDB": ((468, 5), (516, 5)),
    "WNDB": ((4, 1), (8, 1)),
    "WPTX": ((1028, 1), (12, 1), (12, 1)),
    "WNPC": ((320, 1), (320, 1), (320, 1)),
    "WITX": ((8000, 1), (8000, 1), (8000, 1)),
    "WQST": ((6364, 3), (10468, 3), (13124, 3)),
    "WRDN": ((8, 1), (8, 1), (8, 2)),
}


def tag(word: bytes) -> str:
    """A signature or locale, which the client stores as a little-endian number and so reversed."""
    return word[::-1].decode("latin-1")


def _names(build: int) -> list[str]:
    return [name for name, since in _WORDS.items() if build >= since]


def _pack_word(name: str, value: Any) -> bytes:
    if name not in _TAGS:
        try:
            return struct.pack("<I", value)
        except struct.error:
            raise GxError(f"{name} is a whole number from 0 to {2**32 - 1:,}, not {value!r}") from None
    if not isinstance(value, str) or len(value) != 4 or max(value) > "\xff":
        raise GxError(f"{name} is four Latin letters, not {value!r}")
    return value.encode("latin-1")[::-1]


@dataclass(frozen=True, kw_only=True)
class Header:
    """A word that the build's header lacks is None."""

    signature: str
    build: int
    locale: str | None = None
    record_size: int  # of the client's structure in memory; says nothing about the file
    record_version: int
    cache_version: int | None = None

    @classmethod
    def new(cls, signature: str, build: int, **given: str | int | None) -> Self:
        """A checked header, with what the client writes in place of each word given as None."""
        if not isinstance(signature, str) or signature not in KINDS:
            raise GxError(f"{signature!r} is not a WDB signature; they are {', '.join(KINDS)}")
        _pack_word("build", build)
        words: dict[str, Any] = {"signature": signature, "build": build, "locale": "enUS", "cache_version": 0}
        stamps = dict(zip(_STAMPED_BUILDS, _STAMPS.get(signature, ()), strict=False))
        if build in stamps:
            words["record_size"], words["record_version"] = stamps[build]
        for name, value in given.items():
            if value is not None:
                if build < _WORDS[name]:
                    raise GxError(f"the header has no {name} before build {_WORDS[name]}; this is {build}")
                _pack_word(name, value)
                words[name] = value
        if unknown := [name for name in _names(build) if name not in words]:
            raise GxError(f"give {' and '.join(unknown)}: no default is known for {signature} build {build}")
        return cls(**{name: words[name] for name in _names(build)})

    @classmethod
    def parse(cls, data: bytes) -> Self:
        if len(data) >= 4 and tag(data[:4]) not in KINDS:
            raise GxError(
                f"not a WDB cache: offset 0 holds {data[:4]!r}, "
                "where a cache has its signature reversed, such as b'BOMW'"
            )
        names = _names(int.from_bytes(data[4:8], "little"))
        if len(data) < 4 * len(names):
            raise GxError(f"the file ends at offset {len(data)}, inside the WDB header")
        words: dict[str, Any] = {
            name: tag(word) if name in _TAGS else int.from_bytes(word, "little")
            for name, word in zip(names, struct.unpack_from("4s" * len(names), data), strict=True)
        }
        return cls(**words)

    @property
    def size(self) -> int:
        return 4 * len(_names(self.build))

    def to_bytes(self) -> bytes:
        return b"".join(_pack_word(name, getattr(self, name)) for name in _names(self.build))
