"""What is in a building, for `gxr info`. No texture is decoded and no doodad is opened."""

from collections import Counter
from typing import Any

import numpy as np

import renderer as gx
from renderer.files.search import Search
from renderer.formats.chunks import Reference
from renderer.formats.wmo.root import VERSION, Array
from renderer.game.assets import Assets
from renderer.game.building.doodads import listings, model_names
from renderer.game.building.generation import open_wmo
from renderer.game.building.liquids import liquid_type
from renderer.game.building.loading import Wmo, search_for_root
from renderer.game.building.materials import needed_textures
from renderer.gx.wmo import WmoRootFlag

Facts = dict[str, Any]


def describe(search: Search) -> Facts:
    """Numbers, names and lists of records, which serve as JSON."""
    wmo = open_wmo(search_for_root(search))
    root, assets, groups = wmo.root, Assets(wmo.search), wmo.groups.values()

    def found(reference: Reference, suffix: str) -> Facts:
        file = assets.file(reference, suffix)
        return {"name": reference, "file": str(file) if file else None}

    materials = [_material(wmo, number) for number in range(len(root.materials))]
    textures = dict.fromkeys(name for material in materials for name in material["textures"] if name)
    listed = model_names(wmo.root)[np.unique(listings(wmo)[0])]
    models = Counter(map(root.doodad_model, listed.tolist()))
    return {
        "format": "WMO",
        "version": VERSION,
        "root": str(wmo.search.file),
        "client": wmo.client.name.lower(),
        "flags": int(root.flags),
        "unified_light": WmoRootFlag.UNIFIED in wmo.root_flags,
        "ambient": root.ambient[2::-1].tolist(),
        "box": _box(wmo.box_of()),
        "vertices": sum(len(group.positions) for group in groups),
        "triangles": sum(group.drawn_indices // 3 for group in groups),
        "batches": sum(len(group.batch_ranges) for group in groups),
        **{name: len(getattr(root, name)) for name in ("portals", "lights", "fogs", "doodads")},
        "skybox": root.skybox or None,
        "groups": [_group(wmo, number) for number in range(len(wmo.flags))],
        "doodad_sets": [
            {"number": number, "name": name, "doodads": length}
            for number, (name, _, length) in enumerate(root.doodad_sets)
        ],
        "materials": materials,
        "textures": [found(name, ".blp") for name in textures],
        "doodad_models": [found(name, ".m2") | {"count": count} for name, count in models.items()],
    }


def _material(wmo: Wmo, number: int) -> Facts:
    shader, textures = needed_textures(wmo, number)
    blend, flags = wmo.root.materials[["blend", "flags"]][number].item()
    return {
        "number": number,
        "shader": shader.name,
        "blend": gx.EGxBlend(blend).name if blend < len(gx.EGxBlend) else blend,
        "flags": flags,
        "textures": textures,
    }


def _group(wmo: Wmo, number: int) -> Facts:
    file = wmo.group_files[number]
    facts: Facts = {"number": number, "name": wmo.names[number], "file": file.base_name if file else None}
    facts |= {"indoor": wmo.indoor[number], "flags": wmo.flags[number]}
    if group := wmo.groups.get(number):
        facts |= {
            "vertices": len(group.positions),
            "batches": len(group.batch_ranges),
            "doodads": len(group.doodads),
            "leads_to": sorted({doorway.beyond for doorway in wmo.doorways[number]}),
            "liquid_type": liquid_type(wmo, number) or None,
            "box": _box(wmo.boxes[number]),
        }
    return facts


def _box(corners: Array) -> list[list[float]] | None:
    """The least and the greatest x, y and z."""
    box: list[list[float]] = corners.round(2).tolist()
    return box if np.isfinite(corners).all() else None
