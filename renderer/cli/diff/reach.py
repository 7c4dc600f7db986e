"""From the files that changed to the models, buildings and tiles whose pictures can have, by bytes alone.

A change reaches the file that it is a part of, each file that names a file it has reached, and each model
that the tables dress differently. All names here are in lower case.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from renderer.cli.diff.outfits import Display, changed_displays
from renderer.cli.diff.versions import BATCH, Versions
from renderer.cli.workers import map_in_workers
from renderer.errors import GxError, collecting_warnings
from renderer.files.file import File, bare_name
from renderer.files.lookup import Files
from renderer.files.search import Search
from renderer.formats.adt.wdt import read_wdt
from renderer.formats.m2.model import read_m2
from renderer.formats.parts import TILE_STEM, owner_name
from renderer.formats.table_layouts import LAYOUTS
from renderer.game.model.dressing.supply import BODY
from renderer.game.model.search import find_skin, find_texture
from renderer.game.sky.light_tables import map_id

MODELS, OUTDOORS = (".m2", ".mdx"), (".wmo", ".adt", ".wdt")
HEAD_BYTES = 2**18  # a tile names its files before its ground, which is most of it

_NAME_END = re.compile(rb"\.(?i:blp|tga|png|m2|mdx|mdl|wmo)\0")
_FILE_ID_TAGS = b"DIFG", b"IDOM", b"DIDM"  # GFID, MODI and MDID, which name files by number
_BODY_FOLDERS = ("character/", "item/", "textures/bakednpctextures/")
# These light or flood every building and tile. Which rows and files one of them uses is not worked out.
_OUTDOOR_TABLES = ("light", "liquidtype", "groundeffect")
_OUTDOOR_FILES = re.compile(r"xtextures/|environments/stars/|world/nodxt/|textures/(sun|moon|star)[^/]*$")
_DRESSING_TABLES = {
    name.lower() for name in LAYOUTS if name.startswith(("Creature", "Ch", "Item", "Helmet", "Particle"))
}


# By file and then by display, the changed files that reach it.
Reach = dict[str, dict[Display, set[str]]]


class _Changes(NamedTuple):
    versions: Versions
    names: frozenset[str]
    dressing_tables: set[str]
    texture_folders: set[str]
    touch_bodies: bool


class _Scan(NamedTuple):
    named: set[str]  # without their suffixes
    uses_file_ids: bool = False
    displays: dict[Display, set[str]] | None = None


def reach(versions: Versions, changed: set[str], others: Iterable[str]) -> Reach:
    """`others` are the names in the data that are looked at besides those of the patches."""
    names = {*versions.names, *others} if changed else set()
    tables = {name for name in changed if name.endswith((".dbc", ".db2"))}
    changes = _Changes(
        versions,
        frozenset(changed),
        {name for name in tables if bare_name(name) in _DRESSING_TABLES},
        {_folder(name) for name in changed if name.endswith(".blp")},
        any(name.startswith(_BODY_FOLDERS) for name in changed),
    )
    # Nothing names a tile or a map, so if only those have changed there is nothing to look for.
    can_be_named = any(not name.endswith((".adt", ".wdt")) for name in changed)
    users = [name for name in sorted(names) if name.endswith(MODELS + OUTDOORS) and can_be_named]
    users = [name for name in users if not (name.endswith(".wmo") and _owner_of(name, names))]
    scans = dict(map_in_workers(partial(_scan, changes), users, batch_size=BATCH))

    causes: dict[str, set[str]] = defaultdict(set, {name: {name} for name in changed})
    for name, cause in _reached_outdoors(versions, changed, names, scans):
        causes[name].add(cause)
    _spread(causes, names, scans)
    displays = {
        name: {display: worn or changes.dressing_tables for display, worn in scan.displays.items()}
        for name, scan in scans.items()
        if scan.displays
    }
    # A model that is placed as a doodad has no display, but it does wear the skin that is guessed for it.
    guessed = {name: own[None] for name, own in displays.items() if own.get(None, tables) - tables}
    causes |= {name: causes[name] | worn for name, worn in guessed.items()}
    _spread(causes, names, scans)
    looks: Reach = {
        name: {None: found}
        for name, found in causes.items()
        if name.endswith(MODELS + OUTDOORS) and not _owner_of(name, names)
    }
    return looks | {name: own | looks.get(name, {}) for name, own in displays.items()}


def _owner_of(name: str, names: set[str]) -> str | None:
    """The file that this one is a part of, if that is among the names."""
    return owner if (owner := owner_name(name)) in names else None


def _spread(causes: dict[str, set[str]], names: set[str], scans: dict[str, _Scan]) -> None:
    """Hand each file's causes on to its owner and to the files that name it, and so on from those."""
    by_stem = defaultdict(list)
    for user, scan in scans.items():
        for stored in scan.named:
            by_stem[stored.rpartition("/")[2]].append((user, stored))
    waiting = set(causes)
    while waiting:
        name = waiting.pop()
        bare, users = name.rpartition(".")[0], [_owner_of(name, names)]
        for path in {bare, re.sub("_[sh]$", "", bare)}:  # a tile also uses its textures' _s and _h files
            users += [
                user
                for user, stored in by_stem.get(path.rpartition("/")[2], ())
                if f"/{stored}".endswith(f"/{path}") or _folder(path) == _folder(user)
            ]
        for user in filter(None, users):
            if not causes[name] <= causes[user]:
                causes[user] |= causes[name]
                waiting.add(user)


def _reached_outdoors(
    versions: Versions, changed: set[str], names: set[str], scans: dict[str, _Scan]
) -> Iterator[tuple[str, str]]:
    """Each building or tile with a change that reaches it without its naming the file."""
    everywhere = [
        name
        for name in changed
        if _OUTDOOR_FILES.match(name)
        or (name.endswith(".dbc") and bare_name(name).startswith(_OUTDOOR_TABLES))
    ]
    drawn = [name for name in changed if not name.endswith((".dbc", ".db2", ".adt", ".wdt"))]
    for name in versions.names:
        if name.endswith(OUTDOORS):
            yield from ((name, cause) for cause in everywhere)
        if name in scans and scans[name].uses_file_ids:
            yield from ((name, cause) for cause in drawn)
    maps = defaultdict(list)
    for name in names:
        if name.endswith(".adt") and (tile := TILE_STEM.fullmatch(name[:-4])):
            maps[tile[1]].append(name)
    map_tables = [name for name in changed if name.rpartition("/")[2] == "map.dbc"]
    for path, tiles in maps.items():
        found = [
            name
            for name in map_tables
            if _differ(versions, partial(map_id, directory=path.rpartition("/")[2]))
        ]
        if f"{path}.wdt" in changed and _differ(versions, partial(_map_flags, f"{path}.wdt")):
            found.append(f"{path}.wdt")
        yield from ((tile, cause) for tile in tiles for cause in found)


def _map_flags(name: str, files: Files) -> int:
    """All that a tile's picture takes from its map's file. The list of tiles does not count."""
    return read_wdt(files.read(name)).flags


def _differ(versions: Versions, value_of: Callable[[Files], object]) -> bool:
    try:
        return value_of(versions.old) != value_of(versions.new)
    except GxError:
        return True


def _scan(changes: _Changes, name: str) -> _Scan:
    """What a file names. One that cannot be read is drawn only if it has changed itself."""
    with suppress(GxError), collecting_warnings(lambda _: None):
        old, new = (files.find(name) for files in changes.versions[:2])
        if old and new and name.endswith(MODELS):
            return _scan_model(changes, name, old, new)
        if old and new:
            data = new.read(HEAD_BYTES)
            data = data if b"KNCM" in data else new.read()
            return _Scan(_names_in(data), any(tag in data for tag in _FILE_ID_TAGS))
    return _Scan(set())


def _scan_model(changes: _Changes, name: str, old: File, new: File) -> _Scan:
    m2 = read_m2(data := new.read())
    searches = Search.of(old, changes.versions.old), Search.of(new, changes.versions.new)
    named = _names_in(data) | {_bare(slot.name) for slot in m2.textures if slot.name}
    for search in searches if m2.numbers else ():
        parts = [find_skin(m2, search), *(find_texture(m2, search, n) for n in range(len(m2.textures)))]
        named |= {_bare(file.name) for file in parts if file}
    types = {slot.type for slot in m2.textures} - {0}
    wears_change = (types and _folder(name) in changes.texture_folders) or (
        BODY in types and changes.touch_bodies
    )
    if name in changes.names or not (changes.dressing_tables or wears_change):
        return _Scan(named)
    return _Scan(named, displays=changed_displays(m2, *searches, changes.names))


def _names_in(data: bytes) -> set[str]:
    """Each name of a texture, model or building that lies between two zero bytes."""
    ends = (match.end() - 1 for match in _NAME_END.finditer(data))
    return {_bare(data[data.rfind(0, 0, end) + 1 : end].decode(errors="replace")) for end in ends}


def _bare(stored: str) -> str:
    return re.sub(r"[\\/]+", "/", re.sub(r"\.\w*$", "", stored.strip().lower()))


def _folder(name: str) -> str:
    return name.rpartition("/")[0]
