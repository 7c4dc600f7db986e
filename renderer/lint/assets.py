"""Choosing the check for a file. The client goes by a file's name, and so does this."""

import re
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from renderer.files.file import File, suffix_of
from renderer.files.folder import holding_listings
from renderer.files.search import Search
from renderer.formats.m2.view import skin_header
from renderer.formats.parts import owner_name
from renderer.formats.signatures import HEAD_BYTES
from renderer.formats.wmo.root import is_group
from renderer.gx.client import Client
from renderer.lint.building.group import check_group
from renderer.lint.building.root import check_building
from renderer.lint.findings import Finding
from renderer.lint.inspection import Inspection, Listing, Target
from renderer.lint.model.model import check_model
from renderer.lint.model.versions import MadeFor, compare_versions
from renderer.lint.tables import check_table
from renderer.lint.terrain.maps import check_wdl, check_wdt
from renderer.lint.terrain.neighbours import TileSummary, compare_tiles
from renderer.lint.terrain.tile import check_tile
from renderer.lint.textures import check_texture

CHECKS: dict[str, Callable[[Inspection], None]] = {
    ".blp": check_texture,
    ".m2": check_model,
    ".mdx": check_model,
    ".wmo": check_building,
    ".adt": check_tile,
    ".wdt": check_wdt,
    ".wdl": check_wdl,
    ".dbc": check_table,
    ".db2": check_table,
}
PART_SUFFIXES = (".skin", ".anim", ".skel")
SUFFIXES = (*CHECKS, *PART_SUFFIXES)


@np.errstate(all="ignore")  # damaged files hold any number
def inspect(search: Search, target: Target, listing: Listing | None = None) -> Inspection:
    """The finished check of a file and of its parts."""
    inspection = Inspection(search, target, listing)
    file, suffix = search.file, suffix_of(search.file.name)
    if suffix not in SUFFIXES:
        file.read(HEAD_BYTES)  # an id has no kind if its file is locked or not installed, and this says so
    with holding_listings(), inspection.reading():
        if suffix not in SUFFIXES:
            inspection.report("not-checked", f"only {', '.join(SUFFIXES)} files are checked")
        elif _is_part(file):
            _check_part(inspection)
        else:
            CHECKS[suffix](inspection)
    return inspection


def compare(summaries: Iterable[object]) -> Iterator[Finding]:
    """The findings that take several files to see, from the summaries of all inspections."""
    summaries = list(summaries)
    yield from compare_versions(each for each in summaries if isinstance(each, MadeFor))
    with np.errstate(all="ignore"):
        found = list(compare_tiles(each for each in summaries if isinstance(each, TileSummary)))
    yield from found


def _is_part(file: File) -> bool:
    """A building's root can have a name like a group's, and a group one that is only its file id."""
    if suffix_of(file.name) == ".wmo":
        head = file.read(HEAD_BYTES)
        return is_group(head) or (head[12:16] != b"DHOM" and owner_name(file.name) is not None)
    return suffix_of(file.name) in PART_SUFFIXES or owner_name(file.name) is not None


def _check_part(inspection: Inspection) -> None:
    """A patch may replace one skin or one group, and leave the rest of the asset in the data."""
    search, file = inspection.search, inspection.search.file
    name = owner_name(file.base_name)
    if name and (owner := search.beside([name])):
        inspection.owner = owner
        return
    if suffix_of(file.name) == ".wmo":
        is_lod = re.search(r"_lod\d$", file.stem.lower())
        check_group(inspection, by_position=not is_lod and inspection.is_up_to_wrath(Client.LEGION))
    elif suffix_of(file.name) == ".skin":
        skin_header(file.read(HEAD_BYTES))
    named_by_id = file.stem.isdecimal()  # whoever has its id checks it
    if name and not named_by_id and not inspection.target.stock.has_beside(search.full_name, name):
        inspection.report("no-owner", f"it is a part of {name}, which is not found", name)
