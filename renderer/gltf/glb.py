"""A glTF document, and its binary file."""

import json
import struct
import zlib
from collections import defaultdict
from contextlib import suppress
from typing import Any

import numpy as np

from renderer.errors import GxError, UnsupportedError
from renderer.files.disk import StrPath, read_file
from renderer.limits import MAX_FILE_BYTES

Json = dict[str, Any]

VERTICES, INDICES = 34962, 34963  # what a view's bytes are for, in OpenGL's numbers
_COMPONENTS = {"u1": 5121, "u2": 5123, "u4": 5125, "f4": 5126}
_SHAPES = {(): "SCALAR", (2,): "VEC2", (3,): "VEC3", (4,): "VEC4", (4, 4): "MAT4"}
_START = b'{"asset":{"generator":"gxrender (contents '
_MARK = slice(20 + len(_START), 28 + len(_START))  # a checksum, by which we know a file for our own


class Document:
    """The lists of a glTF file, by their names there. `losses` collects what the file cannot hold."""

    def __init__(self) -> None:
        self.lists: dict[str, list[Any]] = defaultdict(list)
        self.losses: set[str] = set()
        self._binary = bytearray()
        self._known: dict[object, int] = {}

    def add(self, kind: str, entry: Json) -> int:
        """Append to a list, without the fields that are empty, and give the entry's number."""
        self.lists[kind].append({name: value for name, value in entry.items() if value not in (None, [])})
        return len(self.lists[kind]) - 1

    def shared(self, kind: str, entry: Json) -> int:
        """As `add`, but an equal entry is used again."""
        if (key := (kind, json.dumps(entry))) not in self._known:
            self._known[key] = self.add(kind, entry)
        return self._known[key]

    def node(self, parent: int | None, **fields: Any) -> int:
        number = self.add("nodes", fields)
        if parent is not None:
            self.lists["nodes"][parent].setdefault("children", []).append(number)
        return number

    def view(self, data: bytes, target: int | None = None) -> int:
        if len(self._binary) + len(data) > MAX_FILE_BYTES:
            raise UnsupportedError(f"the glTF file would be over {MAX_FILE_BYTES:,} bytes, the limit")
        entry = {"buffer": 0, "byteOffset": len(self._binary), "byteLength": len(data), "target": target}
        self._binary += data + bytes(-len(data) % 4)
        return self.add("bufferViews", entry)

    def accessor(self, values: np.ndarray, target: int | None = None, *, bounded: bool = False) -> int:
        """Floats become finite float32. Equal arrays are stored once, as many animations' times are."""
        if values.dtype.kind == "f":
            values = sanitized(values).astype("<f4")
        data, shape = values.tobytes(), values.shape[1:]
        if (key := (data, values.dtype.str, shape, target, bounded)) not in self._known:
            entry: Json = {
                "bufferView": self.view(data, target),
                "count": len(values),
                "type": _SHAPES[shape],
                "componentType": _COMPONENTS[values.dtype.str[1:]],
            }
            if bounded:
                rows = values.reshape(len(values), -1)
                entry |= {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()}
            self._known[key] = self.add("accessors", entry)
        return self._known[key]

    def to_glb(self, roots: list[int]) -> bytes:
        """The file, with one scene of these nodes."""
        top: Json = {"asset": {"generator": "gxrender (contents 00000000)", "version": "2.0"}, "scene": 0}
        top |= {"scenes": [{"nodes": roots}], **{name: each for name, each in self.lists.items() if each}}
        if used := {name for material in top.get("materials", ()) for name in material.get("extensions", ())}:
            top["extensionsUsed"] = sorted(used)
        if self._binary:
            top["buffers"] = [{"byteLength": len(self._binary)}]
        text = json.dumps(top, separators=(",", ":"), allow_nan=False).encode()
        chunks = {b"JSON": text + b" " * (-len(text) % 4), b"BIN\0": bytes(self._binary)}
        body = b"".join(struct.pack("<I4s", len(data), tag) + data for tag, data in chunks.items() if data)
        return _marked(bytearray(struct.pack("<4s2I", b"glTF", 2, 12 + len(body)) + body))


def sanitized(values: Any) -> np.ndarray:
    """As float64, with 0 for each NaN and also for each number that could overflow glTF's float32."""
    with np.errstate(all="ignore"):
        return np.where(np.abs(values := np.asarray(values, float)) < 1e30, values, 0.0)


def is_own_glb(path: StrPath) -> bool:
    """Whether we wrote this file, and nobody has edited it since."""
    with suppress(GxError, OSError):
        return (
            read_file(path, _MARK.start).endswith(_START)
            and _marked(bytearray(data := read_file(path))) == data
        )
    return False


def _marked(data: bytearray) -> bytes:
    data[_MARK] = b"0" * 8
    data[_MARK] = b"%08x" % zlib.crc32(data)
    return bytes(data)
