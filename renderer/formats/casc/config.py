"""The text files of an install: .build.info, a build's config, and lists of keys."""

import re
from typing import NamedTuple

from renderer.errors import GxError, UnsupportedError

# Each locale's bit in the root's blocks.
LOCALES = {
    "enUS": 0x2, "koKR": 0x4, "frFR": 0x10, "deDE": 0x20, "zhCN": 0x40, "esES": 0x80, "zhTW": 0x100,
    "enGB": 0x200, "esMX": 0x1000, "ruRU": 0x2000, "ptBR": 0x4000, "itIT": 0x8000, "ptPT": 0x10000,
}  # fmt: skip

Keys = dict[int, bytes]  # that unlock files, by their name


class Game(NamedTuple):
    """A row of .build.info."""

    product: str  # such as "wow_classic"; empty before there were several
    version: str
    active: bool
    build_config: str  # this and the next are the names of files in Data/config
    key_ring: str
    locales: tuple[str, ...]  # that are installed; those of the text come before those of the speech


class BuildConfig(NamedTuple):
    """Where the look-up of every file begins."""

    root: bytes  # a content key
    encoding: bytes  # an encoded key


def read_build_info(text: str) -> list[Game]:
    """The games of an install, the active ones first."""
    lines = [line.split("|") for line in text.splitlines() if line.strip() and not line.startswith("#")]
    headings = [cell.partition("!")[0].strip() for cell in lines[0]] if lines else []
    games = []
    for cells in lines[1:]:
        row = dict(zip(headings, map(str.strip, cells), strict=False))
        if _is_key(build_config := row.get("Build Key", "").lower()):
            tags = sorted(row.get("Tags", "").split(":"), key=lambda group: "text" not in group)
            locales = tuple(word for word in re.findall(r"\w+", " ".join(tags)) if word in LOCALES)
            key_ring = row.get("KeyRing", "").lower()
            key_ring = key_ring if _is_key(key_ring) else ""
            product, version, active = row.get("Product", ""), row.get("Version", ""), row.get("Active")
            games.append(Game(product, version, active != "0", build_config, key_ring, locales))
    if not games:
        raise GxError("it is damaged: it has no row with a Build Key")
    return sorted(games, key=lambda game: not game.active)


def read_build_config(text: str) -> BuildConfig:
    """The keys of the root and of the encoding table."""
    lines = (line.partition("=") for line in text.splitlines())
    values = {name.strip(): words.lower().split() for name, _, words in lines}
    root, encoding = values.get("root", []), values.get("encoding", [])
    if "vfs-root" in values and not "".join(root).strip("0"):
        raise UnsupportedError("this build lists its files only in TVFS, which is not read")
    if not (root and len(encoding) > 1 and _is_key(root[0]) and _is_key(encoding[1])):
        raise GxError("it does not give the keys of the root and of the encoding table")
    return BuildConfig(bytes.fromhex(root[0]), bytes.fromhex(encoding[1]))


def read_keys(text: str) -> Keys:
    """From the community's lines of `NAME KEY`, or a key ring's of `key-NAME = KEY`."""
    keys = {}
    for ring, name, key in re.findall(r"(?im)^(key-)?([0-9a-f]{16})[ \t=;,]+([0-9a-f]{32})\b", text):
        keys[int(name, 16)] = bytes.fromhex(key)
        if ring:  # sources differ on the byte order of a key ring's names
            keys[int.from_bytes(bytes.fromhex(name), "little")] = bytes.fromhex(key)
    return keys


def _is_key(text: str) -> bool:
    return bool(re.fullmatch("[0-9a-f]{32}", text))
