"""A BLTE blob: one file of CASC storage, cut into frames that are each plain, compressed or locked."""

import struct
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from renderer.caches import BoundedCache
from renderer.errors import GxError, MissingFileError, UnsupportedError
from renderer.formats.casc.salsa20 import salsa20
from renderer.formats.unpacking import ReadAt, check_growth, inflate, md5_of
from renderer.limits import MAX_CASC_PIECES, MAX_UNPACKED_GROWTH

MAGIC = b"BLTE"
SHORT_HEADER_BYTES = 8  # of a blob that has one frame and no table
FRAME_ENTRY = struct.Struct(">2I16s")
PLAIN, ZLIB, LOCKED = b"N", b"Z", b"E"
LOCK_HEADER = struct.Struct("<xBQB")  # the length of the key's name, that name, and the length of the IV
KEPT_FRAMES = 256  # by `read`, for a table that is asked many questions


class NotInstalledError(MissingFileError):
    """The build has the file, but this install has not downloaded it."""

    def __init__(self) -> None:
        super().__init__("it is in this build, but not installed; the game's launcher can download it")


class LockedError(UnsupportedError):
    """The file is enciphered with a key that we do not have."""

    def __init__(self, name: int) -> None:
        super().__init__(f"it is locked by the key {name:016X}; give a list that has that key with the data")


class Frame(NamedTuple):
    """An entry of the frame table. A blob without a table states neither the plain size nor the MD5."""

    offset: int
    stored: int
    size: int | None = None
    md5: bytes | None = None


class Blob:
    """The blob of `stored` bytes that `read` gives. Only the frames that are asked for are unpacked."""

    def __init__(self, read: ReadAt, stored: int, keys: Mapping[int, bytes]) -> None:
        self._read, self._stored, self._keys = read, stored, keys
        self._kept = BoundedCache[int, bytes](KEPT_FRAMES)
        self.has_zeroed_frames = False  # whether `whole` has put zeros in place of a locked frame
        magic, header_bytes = struct.unpack(">4sI", self._exactly(0, SHORT_HEADER_BYTES))
        if magic == bytes(4):
            raise NotInstalledError
        if magic != MAGIC:
            raise GxError(f"its data begins {magic!r}, not {MAGIC!r}")
        self._frames = self._table(header_bytes) if header_bytes else []
        self._hashed_bytes = header_bytes or stored
        if not header_bytes:
            check_growth(stored, stored)
            self._frames = [Frame(SHORT_HEADER_BYTES, stored - SHORT_HEADER_BYTES)]

    @property
    def encoded_key(self) -> bytes:
        """The key that an index should know this blob by."""
        return md5_of(self._exactly(0, self._hashed_bytes))

    @property
    def size(self) -> int:
        """The number of plain bytes."""
        return self._starts[-1]

    def whole(self, *, locked_as_zeros: bool = False) -> bytes:
        """All the plain bytes."""
        check_growth(self._stored, sum(frame.size or 0 for frame in self._frames))
        pieces = []
        for number, frame in enumerate(self._frames):
            try:
                pieces.append(self._kept.get(number) or self._unpack(number))
            except LockedError:
                if not locked_as_zeros or not number:  # the first frame has a table's header
                    raise
                self.has_zeroed_frames = True
                pieces.append(bytes(frame.size or 0))
        return b"".join(pieces)

    def read(self, offset: int, size: int) -> bytes:
        """Some plain bytes, or fewer at the end. The frames that they lie in are checked, and kept."""
        return b"".join(self._frame(number)[start:end] for number, start, end in self._spans(offset, size))

    def read_unchecked(self, offset: int, size: int) -> bytes:
        """As `read`, but takes just those bytes from a plain frame, which can be of 100 MB."""
        return b"".join(
            self._exactly(self._frames[number].offset + 1 + start, end - start)
            if self._is_plain(number)
            else self._frame(number)[start:end]
            for number, start, end in self._spans(offset, size)
        )

    def _table(self, header_bytes: int) -> list[Frame]:
        count = int.from_bytes(self._exactly(SHORT_HEADER_BYTES + 1, 3), "big")
        if header_bytes != 12 + FRAME_ENTRY.size * count or count > MAX_CASC_PIECES:
            raise GxError(f"its header is {header_bytes:,} bytes, which does not fit {count:,} frames")
        frames, offset = [], header_bytes
        for stored, size, md5 in FRAME_ENTRY.iter_unpack(self._exactly(12, header_bytes - 12)):
            frames.append(Frame(offset, stored, size, md5))
            offset += stored
        if offset > self._stored:
            raise GxError(f"its frames take {offset:,} bytes, and there are {self._stored:,}")
        return frames

    @cached_property
    def _starts(self) -> list[int]:
        """Where each frame begins in the plain bytes, and where the last one ends."""
        if self._frames and self._frames[0].size is None:
            return [0, self._frames[0].stored - 1 if self._is_plain(0) else len(self._frame(0))]
        return list(accumulate((frame.size or 0 for frame in self._frames), initial=0))

    def _spans(self, offset: int, size: int) -> Iterator[tuple[int, int, int]]:
        """Each frame that holds some of these plain bytes, and where in it they start and end."""
        starts, end = self._starts, min(offset + size, self.size)
        check_growth(self._stored, end - offset)
        for number in range(bisect_right(starts, offset) - 1, len(self._frames)):
            if starts[number] >= end:
                break
            yield number, max(offset - starts[number], 0), min(end, starts[number + 1]) - starts[number]

    def _is_plain(self, number: int) -> bool:
        frame = self._frames[number]
        return frame.size in (None, frame.stored - 1) and self._exactly(frame.offset, 1) == PLAIN

    def _frame(self, number: int) -> bytes:
        return self._kept.get(number) or self._kept.put(number, self._unpack(number))

    def _unpack(self, number: int) -> bytes:
        offset, stored, size, md5 = self._frames[number]
        check_growth(stored, size or 0)
        data = self._exactly(offset, stored)
        if data and not data[0] and not data.strip(b"\0"):
            raise NotInstalledError
        if md5 and md5_of(data) != md5:
            raise GxError(f"frame {number} does not match its MD5")
        if data.startswith(LOCKED):
            data = self._unlock(data, number)
        most = stored + MAX_UNPACKED_GROWTH if size is None else size
        if data.startswith(ZLIB):
            plain = inflate(memoryview(data)[1:], most)
        elif data.startswith(PLAIN):
            plain = data[1:]
        elif md5:  # so the frame is as it was written
            raise UnsupportedError(f"frame {number} is packed in the way {data[:1]!r}, which is not read")
        else:
            raise GxError(f"its data is packed in the unknown way {data[:1]!r}")
        if len(plain) > most or size not in (None, len(plain)):
            raise GxError(f"frame {number} does not unpack to the size that is stated for it")
        return plain

    def _unlock(self, data: bytes, number: int) -> bytes:
        name_bytes, name, iv_bytes = LOCK_HEADER.unpack_from(data.ljust(LOCK_HEADER.size))
        cipher_at = LOCK_HEADER.size + iv_bytes
        if name_bytes != 8 or iv_bytes > 8:
            raise GxError(f"frame {number} is locked, and does not say by which key")
        if name not in self._keys:
            raise LockedError(name)
        if data[cipher_at : cipher_at + 1] != b"S":
            raise UnsupportedError(f"frame {number} is locked by a cipher other than Salsa20")
        iv = int.from_bytes(data[LOCK_HEADER.size : cipher_at], "little")
        inner = salsa20(data[cipher_at + 1 :], self._keys[name], iv ^ number)
        if not inner.startswith((PLAIN, ZLIB)):
            raise UnsupportedError(
                f"it is locked by the key {name:016X}, and the one that was given is wrong"
            )
        return inner

    def _exactly(self, offset: int, size: int) -> bytes:
        data = self._read(offset, size) if 0 <= size <= self._stored - offset else b""
        if len(data) != size:
            raise GxError("its data ends early")
        return data
