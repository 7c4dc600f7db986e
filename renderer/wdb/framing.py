"""What surrounds the payloads: a key and a length before each, and a zero key and length after the last."""

import struct
from typing import NamedTuple

from renderer.errors import GxError
from renderer.wdb.header import Header

Key = int | bytes

ID, GUID, MD5, SHA256 = 4, 8, 16, 32
_PREFIXES = {
    ID: struct.Struct("<II"),
    GUID: struct.Struct("<QI"),
    MD5: struct.Struct("<16sI"),
    SHA256: struct.Struct("<32sI"),
}

# A WOWCache payload starts with its own length. The 7.x clients put a length before it that is 28 too
# large, so there only the inner one leads to the next record.
_LEGION_EXCESS = 28
_LEGION_BUILDS = range(22996, 24742 + 1)

# Key, payload, the payload's offset in the file, and by how much the file overstates its length.
Frame = tuple[Key, bytes, int, int]


class Walk(NamedTuple):
    key_size: int
    frames: list[Frame]
    trailing: bytes = b""
    damage: str | None = None


def key_sizes(header: Header) -> tuple[int, ...]:
    """The key's size in bytes, or both candidates where no real file has settled it."""
    if header.signature == "WRDN":
        return {1: (MD5,), 2: (SHA256,)}.get(header.record_version, (SHA256, MD5))
    if header.signature == "WITX" and header.build > 8606:
        return (GUID,) if header.build >= 12340 else (ID, GUID)
    return (ID,)


def key_text(key: Key) -> str:
    return f"0x{key.hex()}" if isinstance(key, bytes) else str(key)


def new_excess(header: Header) -> int:
    """By how much this build's client overstates the length of a record that it adds."""
    return _LEGION_EXCESS if key_sizes(header) == (SHA256,) and header.build in _LEGION_BUILDS else 0


def checked_key(key: object, key_size: int) -> Key:
    """The key as it would come back from a file."""
    prefix = _PREFIXES[key_size]
    try:
        stored: Key = prefix.unpack(prefix.pack(key, 0))[0]
        if stored == key:  # struct pads or cuts a hash of the wrong size without a word
            return stored
    except struct.error:
        pass
    wanted = f"a hash of {key_size} bytes" if key_size >= MD5 else f"a number from 0 to {256**key_size - 1:,}"
    raise GxError(f"a key of this cache is {wanted}, not {key!r}")


def check_payload(key: Key, payload: bytes) -> None:
    """Refuse a payload that would not be read back as it was written."""
    if isinstance(key, bytes):
        if len(payload) != _inner_length(payload, 0):
            raise GxError("a WOWCache payload is a 32-bit length followed by that many bytes")
    elif key == 0 and not payload:
        raise GxError("key 0 with no payload is the end marker, and would hide the records after it")


def walk(data: bytes, header: Header) -> Walk:
    """The records as far as they are whole. Of two key sizes, the one that explains the file better wins."""
    walks = (_walk(data, header.size, key_size) for key_size in key_sizes(header))
    return max(walks, key=lambda walk: (not (walk.damage or walk.trailing), len(walk.frames)))


def _walk(data: bytes, at: int, key_size: int) -> Walk:
    prefix, end = _PREFIXES[key_size], len(data)
    unpack, prefix_size = prefix.unpack_from, prefix.size
    no_key = unpack(bytes(prefix_size))[0]
    frames: list[Frame] = []
    while (start := at + prefix_size) <= end:
        key, length = unpack(data, at)
        if not length and key == no_key:
            return Walk(key_size, frames, trailing=data[start:])
        excess = 0
        if key_size == SHA256 and length == _inner_length(data, start) + _LEGION_EXCESS:
            excess = _LEGION_EXCESS
        stop = start + length - excess
        if stop > end:
            damage = (
                f"record {key_text(key)} at offset {at} needs {stop - start:,} bytes, "
                f"but the file ends at offset {end}, after {end - start:,} of them"
            )
            return Walk(key_size, frames, damage=damage)
        frames.append((key, data[start:stop], start, excess))
        at = stop
    damage = f"a record or the end marker should start at offset {at}, but the file ends at offset {end}"
    return Walk(key_size, frames, damage=damage)


def _inner_length(data: bytes, at: int) -> int:
    return 4 + int.from_bytes(data[at : at + 4], "little")


def frame(key: Key, payload: bytes, excess: int, key_size: int) -> bytes:
    return _PREFIXES[key_size].pack(key, len(payload) + excess) + payload


def end_marker(key_size: int) -> bytes:
    return bytes(_PREFIXES[key_size].size)
