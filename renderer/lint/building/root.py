"""Checking a building: its root file, and through that its groups."""

import re
from collections.abc import Iterator

import numpy as np

from renderer.errors import GxError
from renderer.formats.chunks import Chunks
from renderer.formats.signatures import HEAD_BYTES
from renderer.formats.wmo import root as wmo
from renderer.formats.wmo.root import Root, read_root
from renderer.gx.client import Client
from renderer.lint.building.contents import check_doodads, check_fogs_and_lights, check_materials
from renderer.lint.building.group import GroupUse, check_group
from renderer.lint.building.portals import check_portals
from renderer.lint.chunk_order import check_order, check_sizes
from renderer.lint.inspection import Inspection
from renderer.lint.records import overhang

ORDER = "MVER MOHD MOTX MOMT MOGN MOGI MOSB MOPV MOPT MOPR MOVV MOVB MOLT MODS MODN MODD MFOG".split()  # noqa: SIM905
RECORD_BYTES = {
    tag: getattr(wmo, tag).itemsize
    for tag in ("MOMT", "MOGI", "MOPT", "MOPR", "MOLT", "MODS", "MODD", "MFOG")
} | {"MOPV": 12}
LIMITS = {"MOGI": (512, "groups"), "MOPT": (128, "portals"), "MOMT": (256, "materials")}  # Wrath's
# The chunks that MOHD counts, by the place of the count. Those of doodads are stale in many released files.
COUNTED = {0: "MOMT", 1: "MOGI", 2: "MOPT", 3: "MOLT", 6: "MODS"}


def check_building(inspection: Inspection) -> None:
    """Report what is wrong with the building whose root this is."""
    data = inspection.read()
    chunks = wmo.checked_chunks(data)
    by_id = "MOTX" not in chunks or "MODI" in chunks
    by_position = inspection.is_up_to_wrath(Client.LEGION if by_id else Client.WRATH)
    for tag, (most, what) in LIMITS.items() if by_position else ():
        if (count := len(chunks[tag]) // RECORD_BYTES[tag]) > most:
            inspection.report("too-many", f"it has {count:,} {what}; the most is {most}", where=tag)
    root = read_root(data)
    if by_id and inspection.needs_client(Client.LEGION, "it names its files by id"):
        return
    by_position &= inspection.target.client is not None or not root.modern
    with inspection.reading():
        chunks.check_whole()
        if "MFOG" not in chunks:
            raise GxError(f"cut short: it ends at byte {len(data):,}, before the MFOG chunk of every root")
        if by_position:
            check_order(inspection, chunks, ORDER)
        check_sizes(inspection, chunks, RECORD_BYTES)
    _check_header(inspection, root, chunks)
    uses = dict(_groups(inspection, root, by_position))
    complete = len(uses) == len(root.groups)  # if not, there is no telling which records are in use
    check_portals(inspection, root, uses)
    check_fogs_and_lights(inspection, root)
    check_materials(inspection, root, [use.materials for use in uses.values()] if complete else None)
    check_doodads(inspection, root, [use.doodads for use in uses.values()] if complete else None)
    if root.skybox:
        inspection.needs(root.skybox, ".m2", "missing-model", "the skybox")


def _check_header(inspection: Inspection, root: Root, chunks: Chunks) -> None:
    header = chunks.header("MOHD", wmo.MOHD)
    for place, tag in COUNTED.items():
        if (stated := header["counts"][place]) != (count := len(chunks[tag]) // RECORD_BYTES[tag]):
            inspection.report(
                "stale-count", f"it counts {stated:,} in {tag}, which has {count:,}", where="MOHD"
            )
    groups, names = inspection.records("MOGI group"), root.groups["name"]
    groups.optional_index(names, len(root.group_names), "the name at byte", "stale-index")
    if not np.isfinite(header["box"]).all():
        inspection.report("not-finite", "its box holds a number that is not finite", where="MOHD")
    elif not groups.finite(root.groups["box"], "box"):
        beyond = overhang(root.groups["box"], header["box"])
        groups.forbid(
            "wrong-bounds", beyond > 1, "its box reaches {:.3g} yards out of the building's", beyond
        )


def _groups(inspection: Inspection, root: Root, by_position: bool) -> Iterator[tuple[int, GroupUse]]:
    """The groups that can be read. Their coarser levels of detail are checked too, where there are any."""
    search, ids = inspection.search, dict(enumerate(root.group_ids))
    stem = search.file.stem
    for number in range(len(root.groups)):
        name = f"{stem}_{number:03}.wmo"
        if file := inspection.needs_part(name, ids.get(number, 0), "missing-group", f"group {number}"):
            with (group := inspection.at(file)).reading():
                yield number, check_group(group, by_position, root, number)
    for name in search.names_beside(f"{stem}_"):
        ending = re.fullmatch(r"_(\d{3})(_lod\d)?\.wmo", name[len(stem) :])
        is_spare = bool(ending and int(ending[1]) >= len(root.groups))
        if ending and (ending[2] or is_spare) and (file := search.beside([name])):
            with (group := inspection.at(file)).reading():
                if not is_spare:
                    check_group(group, by_position=False)
                elif file.path and wmo.is_group(file.read(HEAD_BYTES)):
                    # One in an archive may be the stock's.
                    group.report("no-owner", f"{search.file.base_name} has only {len(root.groups)} groups")
