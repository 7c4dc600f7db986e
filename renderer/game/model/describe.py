"""What `gx.describe` and `gxr info` say of a model."""

from typing import Any

import renderer as gx
from renderer.files.search import Search
from renderer.formats.m2.layouts import WRATH
from renderer.game.model.contents import Contents
from renderer.game.model.definition import Choices, Definition, ModelFiles
from renderer.game.model.loading import client_of
from renderer.game.model.search import find_skin
from renderer.records import plain


def describe(model: "gx.Model | Search") -> dict[str, Any]:
    """A file is described as it is dressed by default. It needs no skin file, and no texture is decoded."""
    contents = (
        Contents(Definition(ModelFiles.open(model), Choices()))
        if isinstance(model, Search)
        else model._contents
    )
    definition = contents.definition
    m2, view, search, outfit = definition.m2, definition.view, definition.search, definition.outfit
    skin = find_skin(m2, search) if m2.version >= WRATH else None
    return {
        "file": str(search.file),
        "format": "M2" if m2.numbers is None else "M2 (MD21)",
        "version": m2.version,
        "client": client_of(m2).name.lower(),
        "name": m2.name,
        "vertices": len(m2.vertices),
        "views": m2.view_count,
        "skin": skin.base_name if skin else None,
        "missing_skin": None if view else f"{search.file.stem}00.skin",
        "triangles": len(view.indices) // 3 if view else None,
        "geosets": sorted(definition.geoset_ids),
        **{name: len(getattr(m2, name)) for name in ("bones", "cameras", "lights", "particles", "ribbons")},
        "display": outfit.display,
        "displays": list(outfit.displays),
        "scale": round(outfit.scale, 6),
        "textures": plain(contents.textures),
        "animations": plain(definition.sequences.records),
        "skeleton": plain(contents.bones),
        "attachments": plain(contents.attachments),
        "own_cameras": plain(contents.cameras),
        "batches": plain(contents.batches),
        "emitters": plain(contents.emitters),
        "ribbon_emitters": plain(contents.ribbons),
        "missing_files": plain(contents.missing_files),
    }
