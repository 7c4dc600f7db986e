"""MCNK: the 256 chunks of a tile, each a header and chunks of its own."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from renderer.errors import GxError
from renderer.formats.adt.grid import CHUNKS, VERTICES
from renderer.formats.chunks import Bytes, Chunks, records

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
    "cell_layers": (0x40, "8<u2"),  # for each row of cells, two bits a cell: the layer that its clutter is of
    "no_clutter": (0x50, "8u1"),  # for each row of cells, one bit a cell
    "corner": (0x68, "3<f4"),
}
HEADER_BYTES = 128
MCNK_HEADER = np.dtype(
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
_SIZED_BY_HEADER = "MCAL", "MCLQ"
_MAX_PARTS = 64  # of one MCNK; real ones have about ten
_PADDING = 1024  # zeros after the data, so that a row of `_rows` can be read from any place in it

MCLY = np.dtype([("texture", "<u4"), ("flags", "<u4"), ("alpha", "<u4"), ("ground_effect", "<u4")])


class _Spans(NamedTuple):
    """Where each of the 256 has its data of one tag. The start is 0 in one that has none."""

    starts: NDArray[np.int64]
    sizes: NDArray[np.int64]


class MapChunks:
    """The MCNK chunks of a root file, joined with those of the other files of a split tile.

    All 256 are read side by side, with array operations.
    """

    def __init__(self, root: Chunks, others: Sequence[Chunks]) -> None:
        bodies = [
            body for file in (root, *(each for each in others if "MCNK" in each)) for body in _all_of(file)
        ]
        lengths = np.array([len(body) for body in bodies], np.int64).reshape(-1, CHUNKS)
        if lengths[0].min() < HEADER_BYTES:
            raise GxError(f"damaged or cut short: an MCNK chunk has less than its {HEADER_BYTES}-byte header")
        self._data = np.frombuffer(b"".join([*bodies, bytes(_PADDING)]), np.uint8)
        self._parts: dict[str, _Spans] = {}
        self._whole = not others
        ends = lengths.cumsum().reshape(lengths.shape)
        starts = ends - lengths
        stored = self._rows(starts[0], HEADER_BYTES)
        # Split files have only sizes. In older files sizes are often wrong, so offsets then replace them.
        self._walk(starts[0] + HEADER_BYTES, ends[0])
        self._follow_offsets(stored.view("<u4").astype(np.int64), starts[0], ends[0])
        for own_starts, own_ends in zip(starts[1:], ends[1:], strict=True):
            self._walk(own_starts, own_ends)
        self.headers = stored.view(MCNK_HEADER)[:, 0]
        places = self.headers["row"].astype(np.int64) * 16 + self.headers["column"]
        order = np.argsort(places)
        if (places[order] == np.arange(CHUNKS)).all():
            self.headers = self.headers[order]
            self._parts = {tag: _Spans(at[order], sizes[order]) for tag, (at, sizes) in self._parts.items()}

    def any(self, tag: str) -> bool:
        """Whether any of the 256 has a chunk with this tag."""
        return bool(self._spans(tag).starts.any())

    def sizes(self, tag: str) -> NDArray[np.int64]:
        """The number of bytes that each of the 256 has for this tag."""
        return self._spans(tag).sizes

    def every(self, tag: str) -> list[Bytes]:
        """The data of this tag in each of the 256. It is empty in one that has none."""
        (starts, sizes), view = self._spans(tag), self._data.data
        return [
            view[start:end] for start, end in zip(starts.tolist(), (starts + sizes).tolist(), strict=True)
        ]

    def vertex_array(self, tag: str, default: NDArray[Any]) -> NDArray[Any]:
        """(256, 145, n): a value for each vertex. `default` gives their type, and fills what is absent."""
        (starts, sizes), size = self._spans(tag), default.nbytes * VERTICES
        values = self._rows(starts, size).view(default.dtype).reshape(CHUNKS, VERTICES, -1)
        values[sizes < size] = default
        return values

    def layers(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """(256, 4) rows of MCLY, or (256, 8) if any chunk needs that; and how many each chunk stores."""
        starts, sizes = self._spans("MCLY")
        counts = sizes // MCLY.itemsize
        if self._whole:
            counts = np.minimum(counts, self.headers["layer_count"])
        size = (4 if counts.max() <= 4 else MAX_LAYERS) * MCLY.itemsize
        return (self._rows(starts, size) * (np.arange(size) < sizes[:, None])).view(MCLY), counts

    def references(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """The rows of MDDF, and of MODF, that the chunks name."""
        doodads, buildings = self.every("MCRD"), self.every("MCRW")
        for data, count in zip(self.every("MCRF"), self.headers["doodad_count"].tolist(), strict=True):
            doodads.append(data[: count * 4])
            buildings.append(data[count * 4 :])
        first, second = (b"".join(data[: len(data) & ~3] for data in kind) for kind in (doodads, buildings))
        return records(first, "<u4"), records(second, "<u4")

    def _spans(self, tag: str) -> _Spans:
        if tag not in self._parts:
            self._parts[tag] = _Spans(*np.zeros((2, CHUNKS), np.int64))
        return self._parts[tag]

    def _rows(self, starts: NDArray[np.int64], size: int) -> NDArray[np.uint8]:
        """A copy of so many bytes from each start."""
        rows: NDArray[np.uint8] = sliding_window_view(self._data, size)[starts]
        return rows

    def _walk(self, places: NDArray[np.int64], ends: NDArray[np.int64]) -> None:
        """As `chunks.walk`, in each of the 256."""
        for _ in range(_MAX_PARTS):
            tags, sizes = self._rows(places, 8).view("<u4").T
            starts, following = places + 8, ends.copy()
            for number in set(tags[starts <= ends].tolist()):
                if (tag := number.to_bytes(4, "big")).isalnum():
                    found = (tags == number) & (starts <= ends)
                    following[found] = np.minimum(starts + sizes, ends)[found]
                    self._note(tag.decode(), found, starts, following)
            if ((places := following) == ends).all():
                return

    def _follow_offsets(
        self, words: NDArray[np.int64], firsts: NDArray[np.int64], ends: NDArray[np.int64]
    ) -> None:
        for tag, word in OFFSET_WORDS.items():
            # An offset counts from the MCNK's own tag, so from its header it leads to the chunk's data.
            inside = (words[:, word] > HEADER_BYTES) & (firsts + words[:, word] <= ends)
            starts = np.where(inside, firsts + words[:, word], 8)
            tags, sizes = self._rows(starts - 8, 8).view("<u4").T
            if tag in _SIZED_BY_HEADER:
                sizes = np.where(words[:, word + 1] > 8, words[:, word + 1] - 8, sizes)
            found = inside & (tags == int.from_bytes(tag.encode(), "big"))
            self._note(tag, found, starts, np.minimum(starts + sizes, ends))

    def _note(
        self, tag: str, found: NDArray[np.bool_], starts: NDArray[np.int64], ends: NDArray[np.int64]
    ) -> None:
        spans = self._spans(tag)
        spans.starts[found], spans.sizes[found] = starts[found], (ends - starts)[found]


def _all_of(file: Chunks) -> list[memoryview]:
    if len(bodies := file.every("MCNK")) != CHUNKS:
        raise GxError(f"damaged or cut short: a tile has {CHUNKS} MCNK chunks, but this has {len(bodies)}")
    return bodies
