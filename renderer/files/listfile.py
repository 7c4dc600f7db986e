"""The community listfile, which gives names to file ids. It has millions of lines, so it stays one text."""

import codecs
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from renderer.errors import UnsupportedError, warn
from renderer.files.file import File, as_text
from renderer.formats.number_index import NumberIndex
from renderer.limits import MAX_FILE_IDS

LISTFILE_NAMES = ("community-listfile.csv", "community-listfile-withcapitals.csv", "listfile.csv")

Offsets = NDArray[np.int32]
Words = NDArray[np.uint64]  # eight bytes of text each, the first in the lowest bits

_SEPARATORS = b";,\t"  # a spreadsheet saves any of these, and may put quotes round a cell
_IS_SEPARATOR = np.isin(np.arange(256), list(_SEPARATORS))
_IS_PADDING = np.isin(np.arange(256), list(_SEPARATORS + b"\r "))
_MAX_PADDING = 32  # bytes after a name
_MAX_DIGITS = 9
_LOWER_CASE = np.uint64(0x2020202020202020)  # setting these bits makes any letter lower case
_STEP = 1 << 16  # lines that are worked on together, so that the arrays for them stay small


class Listfile:
    """Lines of `NUMBER;PATH`. Others are skipped. Of two lines with one number or path, the first counts."""

    def __init__(self, data: bytes) -> None:
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            data = as_text(data).encode()
        if b'"' in data or b"\\" in data or b"\n" not in data:
            data = data.translate(bytes.maketrans(b"\\\r", b"/\n"), b'"')
        self._text = data.ljust(8)
        self._bytes = np.frombuffer(self._text, np.uint8)
        self._words: Words = np.ndarray(len(self._text) - 7, "<u8", self._text, strides=(1,))
        ends = self._line_ends()
        starts = np.insert(ends[:-1] + 1, 0, len(codecs.BOM_UTF8) * data.startswith(codecs.BOM_UTF8))
        parts = [
            self._split(starts[at : at + _STEP], ends[at : at + _STEP]) for at in range(0, len(ends), _STEP)
        ]
        self._ids, self._starts, self._ends = map(np.concatenate, zip(*parts, strict=True))

    def __len__(self) -> int:
        return len(self._ids)

    def name(self, id: int) -> str | None:
        """The path of a file id."""
        lines = self._by_id.find(id)
        return self._name(lines[0]) if lines else None

    def ids(self, name: str) -> list[int]:
        """The file ids that have this path, in any letter case. There is seldom more than one."""
        probe = Listfile(b"0;%b\n" % name.encode(errors="replace"))
        lines = self._by_name.find(int(probe._digests(slice(1))[0])) if len(probe) else []
        return [int(self._ids[line]) for line in lines if self._name(line).lower() == name.lower()]

    def lines_under(self, start: str) -> NDArray[np.intp]:
        """The numbers of the lines whose paths may begin with `start`."""
        wanted, lines = start.encode(errors="replace"), np.arange(len(self))
        for at in range(0, len(wanted), 8):
            piece = wanted[at : at + 8]
            mask = np.uint64((1 << 8 * len(piece)) - 1)
            words = self._folded(self._starts[lines] + at) if at else self._first_words
            same = words & mask == (np.uint64(int.from_bytes(piece, "little")) | _LOWER_CASE) & mask
            lines = lines[same]
        return lines

    def line_ids(self, lines: NDArray[np.intp]) -> NDArray[np.int32]:
        """The file ids on some lines."""
        return self._ids[lines]

    def line_names(self, lines: NDArray[np.intp]) -> list[str]:
        """The paths on some lines."""
        spans = zip(self._starts[lines].tolist(), self._ends[lines].tolist(), strict=True)
        return [self._text[start:end].decode(errors="replace") for start, end in spans]

    def _name(self, line: int) -> str:
        return self.line_names(np.array([line]))[0]

    def _line_ends(self) -> Offsets:
        ends, count = [], 0
        for at in range(0, len(self._bytes), 1 << 20):
            ends.append((np.flatnonzero(self._bytes[at : at + (1 << 20)] == ord("\n")) + at).astype(np.int32))
            if (count := count + len(ends[-1])) > MAX_FILE_IDS:
                raise UnsupportedError(f"it has over {MAX_FILE_IDS:,} lines, which is the limit")
        return np.concatenate([*ends, np.array([len(self._bytes)], np.int32)])

    def _split(self, starts: Offsets, ends: Offsets) -> tuple[NDArray[np.int32], Offsets, Offsets]:
        """Of the lines that fit: the number, and where the path starts and ends."""
        ids, at = np.zeros(len(starts), np.int32), starts.copy()
        for _ in range(_MAX_DIGITS):
            digits = self._bytes.take(at, mode="clip") - ord("0")
            if not (more := digits < 10).any():
                break
            ids = np.where(more, ids * 10 + digits, ids)
            at += more
        for _ in range(_MAX_PADDING):
            if not (padded := _IS_PADDING[self._bytes.take(ends - 1, mode="clip")] & (ends > at)).any():
                break
            ends = ends - padded
        fits = (at > starts) & _IS_SEPARATOR[self._bytes.take(at, mode="clip")] & (at + 1 < ends)
        return ids[fits], at[fits] + 1, ends[fits]

    def _folded(self, offsets: Offsets) -> Words:
        """The text at each offset, in lower case."""
        inside = np.minimum(offsets, len(self._words) - 1)
        return self._words[inside] >> (8 * (offsets - inside)).astype(np.uint64) | _LOWER_CASE

    def _digests(self, lines: slice) -> NDArray[np.uint32]:
        """A 32-bit hash of the length and the last 32 bytes of each path, which is where paths differ."""
        starts, ends = self._starts[lines], self._ends[lines]
        digests = (ends - starts).astype(np.uint64)
        unused_bits = (8 * np.maximum(8 - (ends - starts), 0)).astype(np.uint64)  # of a very short path
        for back in 8, 16, 24, 32:
            digests ^= self._folded(np.maximum(ends - back, starts)) << unused_bits
            digests *= np.uint64(0x9E3779B97F4A7C15)
            digests ^= digests >> np.uint64(32)
        return np.asarray(digests, np.uint32)

    @cached_property
    def _first_words(self) -> Words:
        return self._folded(self._starts)

    @cached_property
    def _by_id(self) -> NumberIndex:
        return NumberIndex(self._ids)

    @cached_property
    def _by_name(self) -> NumberIndex:
        parts = [self._digests(slice(at, at + _STEP)) for at in range(0, len(self) + 1, _STEP)]
        return NumberIndex(np.concatenate(parts))


@lru_cache(maxsize=4)
def open_listfile(file: File) -> Listfile:
    """The listfile in a file, which is kept for the next model."""
    if not (listfile := file.parse(Listfile)):
        warn(
            "unusable-listfile",
            "it has no line such as `123;creature/wolf/wolf.m2`, so it names no file",
            file,
        )
    return listfile
