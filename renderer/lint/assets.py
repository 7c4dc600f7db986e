"""Choosing the check for a file. The client goes by a file's name, and so does this."""

import os
import re
from collections.abc import Callable

from renderer.errors import GxError
from renderer.files.file import File
from renderer.files.search import Search
from renderer.formats.signatures import (
    GROUP_SUFFIX,
    HEAD_BYTES,
    MAP_PART_SUFFIX,
    TILE_PART_SUFFIX,
    refuse_not_drawn,
)
from renderer.formats.wmo.root import is_group
from renderer.lint.buildings import check_building, whole_group
from renderer.lint.displays import check_table
from renderer.lint.inspection import Inspection, Target
from renderer.lint.maps import check_map
from renderer.lint.models import check_model
from renderer.lint.textures import check_texture

CHECKS: dict[str, Callable[[Inspection], None]] = {
    ".blp": check_texture,
    ".m2": check_model,
    ".mdx": check_model,
    ".wmo": check_building,
    ".adt": check_map,
    ".wdt": check_map,
    ".dbc": check_table,
}
# The files that are checked with the one that they belong to: how their names end, and how that one's does.
PARTS = {
    r"(_lod)?\d\d\.skin|\d{4}-\d\d\.anim|\.skel": ".m2",
    rf"{GROUP_SUFFIX}\.wmo": ".wmo",
    rf"{TILE_PART_SUFFIX}\.adt": ".adt",
    rf"{MAP_PART_SUFFIX}\.wdt": ".wdt",
}
PART_SUFFIXES = (".skin", ".anim", ".skel")
SUFFIXES = (*CHECKS, *PART_SUFFIXES)


def owner_name(name: str) -> str | None:
    """The name of the file that one of this name would be a part of."""
    for ending, suffix in PARTS.items():
        if match := re.search(f"(?:{ending})$", name, re.IGNORECASE):
            return name[: match.start()] + suffix
    return None


def inspect(search: Search, target: Target) -> Inspection:
    """The finished check of a file and of its parts."""
    inspection = Inspection(search, target)
    file, suffix = search.file, _suffix(search.file.name)
    with inspection.reading():
        if suffix not in SUFFIXES:
            inspection.report("not-checked", f"only {', '.join(SUFFIXES)} files are checked")
        elif _is_part(file):
            _check_part(inspection)
        else:
            if suffix in (".wmo", ".adt", ".wdt"):
                refuse_not_drawn(file.read(HEAD_BYTES))
            CHECKS[suffix](inspection)
    return inspection


def _is_part(file: File) -> bool:
    """A building's root can have a name like a group's, and a group one that is only its file id."""
    if _suffix(file.name) == ".wmo":
        return is_group(file.read(HEAD_BYTES))
    return _suffix(file.name) in PART_SUFFIXES or owner_name(file.name) is not None


def _check_part(inspection: Inspection) -> None:
    """A patch may replace one skin or one group, and leave the rest of the asset in the data."""
    search, file = inspection.search, inspection.search.file
    name = owner_name(file.base_name)
    if name and (owner := search.beside([name])):
        with (whole := inspection.at(owner)).reading():
            CHECKS[_suffix(name)](whole)
        return
    if _suffix(file.name) == ".wmo":
        file.parse(whole_group)
    elif _suffix(file.name) == ".skin" and file.read(4) != b"SKIN":
        raise GxError("not a skin file: it does not start with 'SKIN'")
    named_by_id = file.stem.isdecimal()  # whoever has its id checks it
    if name and not named_by_id and not inspection.target.stock.has_beside(search.full_name, name):
        inspection.report("no-owner", f"it is a part of {name}, which is not found", name)


def _suffix(name: str) -> str:
    return os.path.splitext(name)[1].lower()  # noqa: PTH122 (Path refuses some names)
