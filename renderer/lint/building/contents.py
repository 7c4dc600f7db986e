"""What a building's root lists for its groups to use: materials, doodads, fogs and lights."""

import numpy as np

from renderer.arrays import Array, box_round
from renderer.formats.wmo.root import Root
from renderer.gx.blend import EGxBlend
from renderer.gx.client import Client
from renderer.gx.wmo import LAST_WRATH_SHADER, WmoShader
from renderer.lint.inspection import Inspection
from renderer.lint.model.versions import MadeFor
from renderer.lint.records import overhang

LAST_LIGHT_TYPE = 3
STRAY = 200  # yards


def _in_use(lists: list[Array] | None, count: int) -> Array:
    """The numbers of the records that the groups use. With no lists to tell, that is all of them."""
    used = np.arange(count) if lists is None else np.unique(np.concatenate(lists))
    return used[used < count]


def check_materials(inspection: Inspection, root: Root, lists: list[Array] | None) -> None:
    """`lists` has the materials that each group draws with."""
    numbers = _in_use(lists, len(root.materials))
    rows, materials = root.materials[numbers], inspection.records("material").picked(numbers)
    blends, shaders = rows["blend"], rows["shader"]
    later = ((shaders > LAST_WRATH_SHADER) & (shaders < len(WmoShader))).any()
    client = inspection.client(Client.LEGION if root.modern else Client.CATACLYSM if later else Client.WRATH)
    if later and inspection.target.client is None:
        sign = f"a material has shader {shaders.max()}"
        inspection.summaries.append(MadeFor(inspection.file_name, Client.CATACLYSM, sign, is_model=False))
    lacks = f"{{}}, which {client.title} lacks"
    materials.forbid("blend-mode", ~np.isin(blends, client.blends), f"it has blend mode {lacks}", blends)
    if client.shader_tables is Client.WRATH:
        materials.forbid("shader", shaders > LAST_WRATH_SHADER, f"it has shader {lacks}", shaders)
    else:
        materials.forbid("not-checked", shaders >= len(WmoShader), "its shader, {}, is not known", shaders)
    unused, every = ~np.isin(np.arange(len(root.materials)), numbers), inspection.records("material")
    every.index(root.materials["blend"], len(EGxBlend), "blend mode", unused, "stale-index")
    every.index(root.materials["shader"], len(WmoShader), "shader", unused & (not root.modern), "stale-index")
    if root.texture_names is not None:
        every.index(
            root.materials["texture1"], len(root.texture_names), "the name at byte", unused, "stale-index"
        )
    for number, shader in zip(numbers.tolist(), shaders.tolist(), strict=True):
        where = f"material {number}"
        count = WmoShader(shader).row(client).textures if shader < len(WmoShader) else 1
        if root.texture_names is not None:
            offsets = [int(root.materials[field][number]) for field in ("texture1", "texture2")[:count]]
            if max(offsets) >= (size := len(root.texture_names)):
                message = f"a texture's name starts at byte {max(offsets):,} of MOTX, which has {size:,}"
                inspection.report("bad-index", message, where=where)
                continue
        textures = root.textures(number)[:count]
        if not any(textures):
            inspection.report("unnamed", "it has no texture, so the client draws it green", where=where)
        for texture in filter(None, textures):
            inspection.needs_texture(texture, where)


def check_doodads(inspection: Inspection, root: Root, lists: list[Array] | None) -> None:
    """`lists` has the doodads that each group shows."""
    firsts, lengths = np.array([each[1:] for each in root.doodad_sets], np.int64).reshape(-1, 2).T
    inspection.records("doodad set").span(firsts, lengths, len(root.doodads), "doodads")
    inspection.records("doodad set").index(
        firsts, len(root.doodads) + 1, "doodad", lengths == 0, "stale-index"
    )
    if len(root.doodads) and not root.doodad_sets:
        inspection.report("never-drawn", "it has no doodad set, but there are doodads", where="MODS")
    rows, doodads = root.doodads, inspection.records("doodad")
    if not doodads.finite_fields(rows, "position rotation scale"):
        doodads.forbid("odd-value", rows["scale"] <= 0, "its scale is {}", rows["scale"])
        beyond = overhang(rows["position"][:, None], box_round(root.groups["box"]))
        doodads.forbid("stray-placement", beyond > STRAY, "it lies {:.0f} yards outside the building", beyond)
        lengths = np.linalg.norm(rows["rotation"], axis=1)
        message = "its rotation is a quaternion of length {:.3g}, not 1"
        doodads.forbid("odd-value", abs(lengths - 1) > 0.1, message, lengths)
    names, count = root.model_names, len(root.doodad_names)
    doodads.index(
        names, count, "the model at" if isinstance(root.doodad_names, np.ndarray) else "the name at byte"
    )
    numbers = _in_use(lists, len(rows))
    for name, first in zip(*np.unique(names[numbers], return_index=True), strict=True):
        where = f"doodad {numbers[first]}"
        if model := root.doodad_model(int(name)):
            inspection.needs(model, ".m2", "missing-doodad", where)
        elif name < count:
            inspection.report("unnamed", "it has no model", where=where)


def check_fogs_and_lights(inspection: Inspection, root: Root) -> None:
    """Every root has at least one fog, which the client falls back on."""
    if not len(root.fogs):
        inspection.report("wrong-count", "it has no fog; every building needs one", where="MFOG")
    fogs = inspection.records("fog")
    fogs.finite_fields(root.fogs, "position inner outer")
    if not fogs.finite_fields(root.fogs["halves"], "end start_fraction"):
        ends, starts = root.fogs["halves"]["end"][:, 0], root.fogs["halves"]["start_fraction"][:, 0]
        message = "it ends at {:.4g} yards, and starts at {:.3g} of that"
        fogs.forbid("odd-value", (ends <= 0) | (starts > 1), message, ends, starts)
    inner, outer = root.fogs["inner"], root.fogs["outer"]
    fogs.forbid(
        "odd-value", inner > outer, "its inner radius, {:.4g}, exceeds its outer, {:.4g}", inner, outer
    )
    lights, types = inspection.records("light"), root.lights["type"]
    lights.finite_fields(root.lights, "position intensity range", "odd-value")
    lights.forbid("odd-value", types > LAST_LIGHT_TYPE, "it has type {}; the types are 0 to 3", types)
