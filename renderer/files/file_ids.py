"""From a file id to a name: the community listfile, and the manifest that wow.export writes."""

import json
import re
from functools import lru_cache

from renderer.errors import GxError
from renderer.files.file import File

LISTFILE_NAMES = ("community-listfile.csv", "community-listfile-withcapitals.csv", "listfile.csv")
SCANS_BEFORE_INDEXING = 64  # indexing every line takes about as long as this many scans

# The folders at the top of the game's tree. They show how far up an export's own tree reaches.
GAME_FOLDERS = frozenset({
    "cameras", "character", "creature", "dungeons", "environments", "interface", "item", "models",
    "particles", "spell", "spells", "textures", "tileset", "unknown", "world", "xtextures",
})  # fmt: skip


class Listfile:
    """Lines of `number;path`. There can be millions, and a model wants a handful."""

    def __init__(self, data: bytes) -> None:
        self._text = b"\n" + data.removeprefix(b"\xef\xbb\xbf") + b"\n"
        self._paths: dict[bytes, bytes] = {}

    def name(self, number: int) -> str | None:
        """The path on the first line that has this number."""
        key = b"%d" % number
        if self._text and key not in self._paths:
            if len(self._paths) < SCANS_BEFORE_INDEXING:
                start = self._text.find(b"\n%b;" % key) + 1
                line = self._text[start : self._text.index(b"\n", start)]
                self._paths[key] = line.partition(b";")[2]
            else:
                self._paths = dict(reversed(re.findall(rb"\n(\d+);(.*)", self._text)))
                self._text = b""
        return self._paths.get(key, b"").strip().decode(errors="replace") or None


@lru_cache(maxsize=4)
def open_listfile(file: File) -> Listfile:
    """The listfile in a file, kept for the next model."""
    return file.parse(Listfile)


def read_manifest(data: bytes) -> dict[str, dict[int | str, str]]:
    """For each of a manifest's keys, such as "textures", its paths by file id, in the order written."""
    try:
        manifest = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise GxError(f"the manifest is not JSON: {error}") from None
    if not isinstance(manifest, dict):
        raise GxError("a manifest must be one JSON object")
    return {
        key: {
            entry["fileDataID"]: entry["file"]
            for entry in (entries if isinstance(entries, list) else [entries])
            if isinstance(entry, dict)
            and isinstance(entry.get("fileDataID"), int | str)
            and isinstance(entry.get("file"), str)
        }
        for key, entries in manifest.items()
    }
