"""md5translate.trs, the list by which the client finds the picture of each tile of a minimap.

Each map has a line `dir: MAP`, and then for each tile its name, a tab and a file in Textures\\Minimap.
"""

import codecs
from collections.abc import Mapping

from renderer.errors import GxError
from renderer.formats.adt.grid import TileIndex
from renderer.formats.signatures import refuse_not_drawn

FOLDER, FILE_NAME = "Textures/Minimap", "md5translate.trs"


class MinimapList:
    """Lines are kept as the bytes that they are, and match in any letter case."""

    def __init__(self) -> None:
        self._sections: dict[bytes, dict[bytes, bytes]] = {}  # by their `dir:` line, then by a line's name
        self._line_end = b"\r\n"

    def read(self, data: bytes) -> None:
        """Take in a file's lines. They replace those that have the same names."""
        refuse_not_drawn(data)
        heading = b""
        for number, line in enumerate(data.removeprefix(codecs.BOM_UTF8).splitlines(), 1):
            if line[:4].lower() == b"dir:":
                heading = line
            elif not line.strip():
                continue
            elif b"\0" in line or b"\t" not in line:
                raise GxError(f"line {number:,} is neither `dir: MAP` nor a name, a tab and a file")
            self._put(heading, line)
        if b"\n" in data:
            self._line_end = b"\r\n" if b"\r\n" in data else b"\n"

    def add(self, map_name: str, files: Mapping[TileIndex, str]) -> None:
        """Give some tiles of a map these files."""
        lines = [f"dir: {map_name}"]
        lines += [f"{map_name}\\map{x:02}_{y:02}.blp\t{file}" for (x, y), file in sorted(files.items())]
        for line in lines:
            self._put(lines[0].encode(), line.encode())

    def map_count(self) -> int:
        """How many maps have a section."""
        return len(self._sections)

    def to_bytes(self) -> bytes:
        """The file, with the line ends of the last one that was read."""
        return b"".join(line + self._line_end for lines in self._sections.values() for line in lines.values())

    def _put(self, heading: bytes, line: bytes) -> None:
        section = self._sections.setdefault(heading[4:].strip().lower(), {})
        section[b"dir:" if line == heading else line.partition(b"\t")[0].lower()] = line
