"""MCNK: the 256 chunks of a tile, each a header and chunks of its own."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from renderer.errors import GxError
from renderer.formats.adt.grid import CHUNKS, VERTICES
from renderer.formats.chunks import Bytes, Chunks, records, walk

MAX_LAYERS = 8  # of a chunk, in the newest clients; most have four

_FIELDS = {
    "flags": (0x00, "<u4"),
    "column": (0x04, "<u4"),
    "row": (0x08, "<u4"),
    "layer_count": (0x0C, "<u4"),
    "doodad_count": (0x10, "<u4"),
    "fine_holes": (0x14, "8u1"),  # in place of the offsets of MCVT and MCNR, where a flag says so
    "area": (0x34, "<u4"),
    "building_count": (0x38, "<u4"),
    "holes": (0x3C, "2u1"),
    "corner": (0x68, "3<f4"),
}
HEADER_BYTES = 128
_HEADER = np.dtype(
    {
        "names": list(_FIELDS),
        "offsets": [offset for offset, _ in _FIELDS.values()],
        "formats": [format for _, format in _FIELDS.values()],
        "itemsize": HEADER_BYTES,
    }
)
# Which 32-bit word of the header holds each chunk's offset. The sizes that MCAL and MCLQ state for themselves
# are often wrong, so theirs are taken from the word after it.
OFFSET_WORDS = {
    "MCVT": 5,
    "MCNR": 6,
    "MCLY": 7,
    "MCRF": 8,
    "MCAL": 9,
    "MCSH": 11,
    "MCLQ": 24,
    "MCCV": 29,
    "MCLV": 30,
}
_OFFSETS = [(tag, tag[::-1].encode(), word, tag in ("MCAL", "MCLQ")) for tag, word in OFFSET_WORDS.items()]

MCLY = np.dtype([("texture", "<u4"), ("flags", "<u4"), ("alpha", "<u4"), ("ground_effect", "<u4")])


class MapChunks:
    """The MCNK chunks of a root file, joined with those of the other files of a split tile."""

    def __init__(self, root: Chunks, others: Sequence[Chunks]) -> None:
        bodies = _all_of(root)
        if min(map(len, bodies)) < HEADER_BYTES:
            raise GxError(f"damaged or cut short: an MCNK chunk has less than its {HEADER_BYTES}-byte header")
        stored = b"".join(body[:HEADER_BYTES] for body in bodies)
        words = records(stored, "32<u4").tolist()
        self._parts = [_parts_of(body, offsets) for body, offsets in zip(bodies, words, strict=True)]
        self._whole = not others
        for other in others:
            if "MCNK" in other:
                for parts, body in zip(self._parts, _all_of(other), strict=True):
                    parts.update(walk(body))
        self.headers = records(stored, _HEADER)
        places = self.headers["row"].astype(np.int64) * 16 + self.headers["column"]
        order = np.argsort(places)
        if (places[order] == np.arange(CHUNKS)).all():
            self.headers, self._parts = self.headers[order], [self._parts[number] for number in order]

    def any(self, tag: str) -> bool:
        """Whether any of the 256 has a chunk with this tag."""
        return any(tag in parts for parts in self._parts)

    def every(self, tag: str) -> list[Bytes]:
        """The data of this tag in each of the 256. It is empty in one that has none."""
        return [parts.get(tag, b"") for parts in self._parts]

    def vertex_array(self, tag: str, default: NDArray[Any]) -> NDArray[Any]:
        """(256, 145, n): a value for each vertex. `default` gives their type, and fills what is absent."""
        filler = default.tobytes() * VERTICES
        size = len(filler)
        joined = b"".join(data[:size] if len(data) >= size else filler for data in self.every(tag))
        return records(joined, default.dtype).reshape(CHUNKS, VERTICES, -1)

    def layers(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """(256, 4) rows of MCLY, or (256, 8) if any chunk needs that; and how many each chunk stores."""
        stored = self.every("MCLY")
        counts = np.array([len(data) // MCLY.itemsize for data in stored])
        if self._whole:
            counts = np.minimum(counts, self.headers["layer_count"])
        size = (4 if counts.max() <= 4 else MAX_LAYERS) * MCLY.itemsize
        joined = b"".join(bytes(data[:size]).ljust(size, b"\0") for data in stored)
        return records(joined, MCLY).reshape(CHUNKS, -1), counts

    def references(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """The rows of MDDF, and of MODF, that the chunks name."""
        doodads, buildings = self.every("MCRD"), self.every("MCRW")
        for data, count in zip(self.every("MCRF"), self.headers["doodad_count"].tolist(), strict=True):
            doodads.append(data[: count * 4])
            buildings.append(data[count * 4 :])
        first, second = (b"".join(data[: len(data) & ~3] for data in kind) for kind in (doodads, buildings))
        return records(first, "<u4"), records(second, "<u4")


def _all_of(file: Chunks) -> list[memoryview]:
    if len(bodies := file.every("MCNK")) != CHUNKS:
        raise GxError(f"damaged or cut short: a tile has {CHUNKS} MCNK chunks, but this has {len(bodies)}")
    return bodies


def _parts_of(body: memoryview, header: list[int]) -> dict[str, Bytes]:
    """Split files are walked by size. Older ones have sizes that mislead, and offsets that do not."""
    parts: dict[str, Bytes] = dict(walk(body[HEADER_BYTES:]))
    for tag, stored_tag, word, sized_by_header in _OFFSETS:
        start = header[word]  # It counts from the MCNK's own tag, so in `body` it is where the data starts.
        if start > HEADER_BYTES and body[start - 8 : start - 4] == stored_tag:
            own = int.from_bytes(body[start - 4 : start], "little")
            size = header[word + 1] - 8 if sized_by_header and header[word + 1] > 8 else own
            parts[tag] = body[start : start + size]
    return parts
