"""The public records of what is in a building, and what `gx.describe` and `gxr info` say of it."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

import renderer as gx
from renderer import records
from renderer.arrays import Array
from renderer.files.search import Search
from renderer.formats.chunks import Reference
from renderer.formats.wmo.root import VERSION
from renderer.game.assets import Assets
from renderer.game.building.contents import Contents
from renderer.game.building.doodads import listings
from renderer.game.building.generation import open_wmo
from renderer.game.building.liquids import liquid_type
from renderer.game.building.loading import Wmo, search_for_root
from renderer.game.building.materials import needed_textures
from renderer.gx.wmo import WmoRootFlag
from renderer.records import plain, rounded


def describe(building: "gx.Building | Search") -> dict[str, Any]:
    """For a file, no texture is decoded and no doodad is opened."""
    wmo = open_wmo(search_for_root(building)) if isinstance(building, Search) else building._wmo
    root, assets, groups = wmo.root, Assets(wmo.search), wmo.groups.values()

    def found(reference: Reference, suffix: str) -> dict[str, Any]:
        file = assets.file(reference, suffix)
        return {"name": reference, "file": str(file) if file else None}

    materials = material_records(wmo)
    textures = dict.fromkeys(name for material in materials for name in material.textures if name)
    listed = wmo.root.model_names[np.unique(listings(wmo)[0])]
    models = Counter(map(root.doodad_model, listed.tolist()))
    return {
        "file": str((building if isinstance(building, Search) else wmo.search).file),
        "format": "WMO",
        "version": VERSION,
        "root": str(wmo.search.file),
        "client": wmo.client.name.lower(),
        "flags": int(root.flags),
        "unified_light": WmoRootFlag.UNIFIED in wmo.root_flags,
        "ambient": root.ambient[2::-1].tolist(),
        "box": plain(_box(wmo.box_of())),
        "vertices": sum(len(group.positions) for group in groups),
        "triangles": sum(group.drawn_indices // 3 for group in groups),
        "batches": sum(len(group.batch_ranges) for group in groups),
        **{name: len(getattr(root, name)) for name in ("portals", "lights", "fogs", "doodads")},
        "skybox": root.skybox or None,
        "groups": plain(group_records(wmo)),
        "doodad_sets": [
            {"number": number, "name": name, "doodads": length}
            for number, (name, _, length) in enumerate(root.doodad_sets)
        ],
        "materials": plain(materials),
        "textures": [found(name, ".blp") for name in textures],
        "doodad_models": [found(name, ".m2") | {"count": count} for name, count in models.items()],
    }


def material_records(wmo: Wmo) -> tuple[records.BuildingMaterial, ...]:
    """A record for each of the root's materials."""
    return tuple(_material(wmo, number) for number in range(len(wmo.root.materials)))


def group_records(wmo: Wmo) -> tuple[records.Group, ...]:
    """A record for each group, whether its file is found or not."""
    return tuple(_group(wmo, number) for number in range(len(wmo.flags)))


def batch_records(contents: Contents) -> Iterator[records.BuildingBatch]:
    """A record for each range of the mesh that is drawn."""
    for group, ranges in contents.geometry.groups:
        for own, first, length in ranges:
            yield records.BuildingBatch(group, first, length // 3, own.number, own.material)


def doodad_records(contents: Contents) -> Iterator[records.BuildingDoodad]:
    """A record for each of the root's doodads."""
    root, doodads = contents.wmo.root, contents.doodads
    groups, sets = defaultdict[int, list[int]](list), defaultdict[int, list[int]](list)
    for doodad, group in zip(doodads.listed.tolist(), doodads.listing_groups.tolist(), strict=True):
        groups[doodad].append(group)
    for number, (_, first, length) in enumerate(root.doodad_sets):
        for doodad in range(first, min(first + length, len(root.doodads))):
            sets[doodad].append(number)
    by_model = doodads.of_sets(range(len(root.doodad_sets)))
    models = {number: model for model, numbers in by_model.items() for number in numbers.tolist()}
    for n, name in enumerate(map(root.doodad_model, root.model_names.tolist())):
        transform = doodads.transforms[n].copy()
        yield records.BuildingDoodad(n, name, tuple(sets[n]), tuple(groups[n]), transform, models.get(n))


def _material(wmo: Wmo, number: int) -> records.BuildingMaterial:
    shader, textures = needed_textures(wmo, number)
    blend, flags = wmo.root.materials[["blend", "flags"]][number].item()
    blend = gx.EGxBlend(blend) if blend < len(gx.EGxBlend) else blend
    return records.BuildingMaterial(number, shader, blend, flags, tuple(textures))


def _group(wmo: Wmo, number: int) -> records.Group:
    file, group = wmo.group_files[number], wmo.groups.get(number)
    return records.Group(
        number,
        wmo.names[number],
        file.base_name if file else None,
        wmo.indoor[number],
        wmo.flags[number],
        vertices=len(group.positions) if group else 0,
        batches=len(group.batch_ranges) if group else 0,
        doodads=len(group.doodads) if group else 0,
        leads_to=tuple(sorted({doorway.beyond for doorway in wmo.doorways[number]})),
        liquid_type=(liquid_type(wmo, number) or None) if group else None,
        box=_box(wmo.boxes[number]),
    )


def _box(corners: Array) -> tuple[records.Vector, ...] | None:
    """The least and the greatest x, y and z."""
    return tuple(rounded(corner, 2) for corner in corners) if np.isfinite(corners).all() else None
