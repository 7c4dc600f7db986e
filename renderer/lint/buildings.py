"""Checking a building, with its groups."""

import re
from collections.abc import Iterator

import numpy as np

from renderer.errors import GxError
from renderer.formats.chunks import Chunks, check_whole
from renderer.formats.wmo.group import MOGP, Group, read_group
from renderer.formats.wmo.root import Root, read_root
from renderer.game.building.doodads import model_names
from renderer.game.building.loading import client_of, group_file, group_name
from renderer.gx.blend import EGxBlend
from renderer.gx.client import Client
from renderer.gx.wmo import LAST_WRATH_SHADER, WmoShader
from renderer.lint.inspection import Inspection, title

OVERRUN = 4  # some of the game's own groups lack their last vertex colour
ANNOUNCED = {0x1: "MOBR", 0x4: "MOCV", 0x800: "MODR", 0x1000: "MLIQ"}  # by a group's flags


def check_building(inspection: Inspection) -> None:
    """Report what is wrong with the building whose root this is."""
    root = inspection.search.file.parse(read_root)
    with inspection.reading():
        inspection.search.file.parse(_check_root_whole)
    groups = list(_groups(inspection, root))
    if root.texture_names is None or isinstance(root.doodad_names, np.ndarray):
        inspection.needs_client(Client.LEGION, "it names its files by id")
    materials, doodads = set(range(len(root.materials))), set(range(len(root.doodads)))
    if len(groups) == len(root.groups):  # else there is no telling which are in use
        materials = _used(inspection, [each.batch_materials for each in groups], len(materials), "material")
        doodads = _used(inspection, [each.doodads for each in groups], len(doodads), "doodad")
    client = inspection.client(client_of(root, groups))
    for number in sorted(materials):
        _check_material(inspection, root, number, client)
    for name in np.unique(model_names(root)[list(doodads)]).tolist():
        if model := root.doodad_model(name):
            inspection.needs(model, ".m2", "missing-doodad", "a doodad")
        else:
            inspection.report("unnamed", "a doodad has no model")
    if root.skybox:
        inspection.needs(root.skybox, ".m2", "missing-model", "its skybox")


def whole_group(data: bytes) -> Group:
    """As `read_group`, which draws what there is of a file that is cut short."""
    group, outer = read_group(data), Chunks(data)
    inner = outer["MOGP"][MOGP.itemsize :]
    check_whole(inner, OVERRUN)
    # Converters overstate the size of MOGP, so that alone proves nothing.
    for flag, tag in ANNOUNCED.items() if outer.lacking else ():
        if group.flags & flag and tag not in Chunks(inner):
            raise GxError(f"cut short: it ends at byte {len(data):,}, before its {tag} chunk")
    return group


def _check_root_whole(data: bytes) -> None:
    check_whole(data)
    if "MFOG" not in Chunks(data):
        raise GxError(f"cut short: it ends at byte {len(data):,}, before the MFOG chunk that every root has")


def _groups(inspection: Inspection, root: Root) -> Iterator[Group]:
    """The groups that can be read. Their coarser levels of detail are checked too, where there are any."""
    ids = dict(enumerate(root.group_ids))
    for number in range(len(root.groups)):
        if file := group_file(inspection.search, root, number):
            with inspection.at(file).reading():
                yield file.parse(whole_group)
        else:
            name = group_name(inspection.search, number)
            inspection.lacks_part("missing-group", name, f"group {number}", ids.get(number, 0))
    stem = inspection.search.file.stem.lower()
    for name in inspection.search.names_beside(f"{stem}_"):
        if re.fullmatch(r"_\d{3}_lod\d\.wmo", name[len(stem) :]) and (
            file := inspection.search.beside([name])
        ):
            with inspection.at(file).reading():
                file.parse(whole_group)


def _used(inspection: Inspection, lists: list[np.ndarray], count: int, what: str) -> set[int]:
    """The records of one of the root's tables that the groups use."""
    used = {number for each in lists for number in each.tolist()}
    if (highest := max(used, default=-1)) >= count:
        name = "damaged" if what == "material" else "bad-index"
        inspection.report(name, f"a group uses {what} {highest}, but the root has {count}")
    return {number for number in used if number < count}


def _check_material(inspection: Inspection, root: Root, number: int, client: Client) -> None:
    blend, shader = (int(root.materials[field][number]) for field in ("blend", "shader"))
    if blend >= len(EGxBlend) or EGxBlend(blend) not in client.blends:
        inspection.report(
            "blend-mode", f"material {number} has blend mode {blend}, which {title(client)} lacks"
        )
    if client is Client.WRATH and shader > LAST_WRATH_SHADER:
        inspection.report("shader", f"material {number} has shader {shader}, which Wrath lacks")
    elif shader >= len(WmoShader):
        inspection.report("not-checked", f"material {number} has shader {shader}, which is not known")
    count = WmoShader(shader).row(client).textures if shader < len(WmoShader) else 1
    textures = root.textures(number)[:count]
    if not any(textures):
        inspection.report("unnamed", f"material {number} has no texture, so the client draws it green")
    for texture in filter(None, textures):
        inspection.needs_texture(texture)
