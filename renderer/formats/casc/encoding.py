"""The encoding table, which leads from a content key to the encoded keys of that content's blobs."""

import struct
from bisect import bisect_right

from renderer.errors import GxError, UnsupportedError
from renderer.formats.unpacking import ReadAt, md5_of
from renderer.limits import MAX_FILE_IDS

HEADER = struct.Struct(">2s3sH2xI5xI")
MAGIC, VERSION_AND_WIDTHS = b"EN", bytes([1, 16, 16])
KEY_BYTES = 16
DIRECTORY_ENTRY_BYTES = 32  # a page's first content key, and its MD5
ENTRY_HEAD_BYTES = 6  # the number of encoded keys, and the content's size


class Encoding:
    """It can be of 200 MB, so only its directory of pages is kept, and a look-up reads one page."""

    def __init__(self, read: ReadAt) -> None:
        self._read = read
        magic, layout, page_kib, pages, string_bytes = HEADER.unpack(read(0, HEADER.size).ljust(HEADER.size))
        if magic != MAGIC:
            raise GxError(f"it begins {magic!r}, not {MAGIC!r}")
        if layout != VERSION_AND_WIDTHS:
            raise UnsupportedError(f"it has version {layout[0]}, or a layout that is not read")
        if pages > MAX_FILE_IDS:
            raise GxError(f"it has {pages:,} pages; the limit is {MAX_FILE_IDS:,}")
        self._directory = read(HEADER.size + string_bytes, pages * DIRECTORY_ENTRY_BYTES)
        if len(self._directory) != pages * DIRECTORY_ENTRY_BYTES:
            raise GxError("its directory of pages ends early")
        self._page_bytes = page_kib << 10
        self._pages_at = HEADER.size + string_bytes + len(self._directory)

    def encoded_keys(self, content_key: bytes) -> list[bytes]:
        """The keys of the blobs that hold this content; none if the table lacks it."""
        directory = self._directory
        entries = range(0, len(directory), DIRECTORY_ENTRY_BYTES)
        number = bisect_right(entries, content_key, key=lambda at: directory[at : at + KEY_BYTES]) - 1
        if number < 0:
            return []
        page = self._read(self._pages_at + number * self._page_bytes, self._page_bytes)
        if not directory.startswith(md5_of(page), entries[number] + KEY_BYTES):
            raise GxError(f"page {number} does not match its MD5")
        at = 0
        while at < len(page) and (count := page[at]):
            first = at + ENTRY_HEAD_BYTES + KEY_BYTES
            at = first + count * KEY_BYTES
            if page[first - KEY_BYTES : first] == content_key and at <= len(page):
                return [page[start : start + KEY_BYTES] for start in range(first, at, KEY_BYTES)]
        return []
