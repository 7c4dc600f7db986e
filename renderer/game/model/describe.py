"""What is in a model, as plain values for `gxr info`. No texture is decoded."""

from collections.abc import Collection, Mapping

from renderer.errors import naming
from renderer.files.lookup import DataLike
from renderer.files.search import Search, SourceLike
from renderer.formats.m2.layouts import WRATH
from renderer.formats.m2.model import M2
from renderer.formats.m2.names import TEXTURE_TYPES, sequence_names
from renderer.formats.m2.view import View
from renderer.game.model.animation import Animation
from renderer.game.model.attachments import attachment_points
from renderer.game.model.batch_material import batch_materials
from renderer.game.model.dressing.dress import dress
from renderer.game.model.dressing.outfit import Outfit
from renderer.game.model.effects.describe import describe_effects
from renderer.game.model.geosets import shown
from renderer.game.model.loading import client_of, open_m2, open_view
from renderer.game.model.search import find_skin, missing_anim
from renderer.game.model.skeleton import Skeleton
from renderer.game.model.textures import locate

Fields = dict[str, object]


def describe(source: SourceLike, data: DataLike = ()) -> Fields:
    """The model as it is dressed by default. Without its skin file, `triangles` is None."""
    search = Search.of(source, data)
    m2 = open_m2(search)
    view = open_view(m2, search)
    skin = find_skin(m2, search) if m2.version >= WRATH else None
    geosets = sorted({section.id for section in view.sections}) if view else []
    with naming(search.file):
        outfit = dress(m2, search)
        batches = _batches(m2, view, shown(m2, geosets, outfit.geosets)) if view else []
        effects = _effects(m2, search)
    return {
        "format": "M2" if m2.numbers is None else "M2 (MD21)",
        "version": m2.version,
        "client": client_of(m2).name.lower(),
        "name": m2.name,
        "vertices": len(m2.vertices),
        "views": m2.view_count,
        "skin": skin.base_name if skin else None,
        "missing_skin": None if view else f"{search.file.stem}00.skin",
        "triangles": len(view.indices) // 3 if view else None,
        "geosets": geosets,
        **{name: len(getattr(m2, name)) for name in ("bones", "cameras", "lights", "particles", "ribbons")},
        "display": outfit.display,
        "displays": list(outfit.displays),
        "scale": round(outfit.scale, 6),
        "textures": [_texture(m2, search, number, outfit) for number in range(len(m2.textures))],
        "animations": _animations(m2, search),
        "attachments": [
            {"id": id, "name": name, "bone": bone, "position": [round(part, 4) for part in position.tolist()]}
            for name, id, _, bone, position in attachment_points(m2)
        ],
        "batches": batches,
        **effects,
    }


def _texture(m2: M2, search: Search, number: int, outfit: Outfit) -> Fields:
    slot, supply = m2.textures[number], locate(m2, number, search, outfit.textures)
    return {
        "number": number,
        "type": slot.type,
        "type_name": TEXTURE_TYPES.get(slot.type),
        "flags": slot.flags,
        "name": slot.name or None,
        "guessed": bool(supply.file and supply.guessed),
        "file": str(supply.file) if supply.file else None,
    }


def _animations(m2: M2, search: Search) -> list[Fields]:
    names = sequence_names(sequence.id for sequence in m2.sequences)
    return [
        {
            "number": number,
            "name": name,
            "id": sequence.id,
            "variation": sequence.variation,
            "seconds": sequence.duration / 1000,
            "external": sequence.external,
            "missing_file": missing_anim(m2, search, number),
        }
        for number, (name, sequence) in enumerate(zip(names, m2.sequences, strict=True))
    ]


def _effects(m2: M2, search: Search) -> Mapping[str, object]:
    """The emitters, as they are in the first sequence."""
    if not len(m2.particles) + len(m2.ribbons):  # then no keys need to be read
        return {"emitters": [], "ribbon_emitters": []}
    return describe_effects(m2, Animation(m2, Skeleton(m2.bones, m2.depths), 0, search))


def _batches(m2: M2, view: View, visible: Collection[int]) -> list[Fields]:
    """Those that the client draws: a layer that it merges into another batch is left out."""
    return [
        {
            "number": each.number,
            "geoset": (geoset := view.sections[each.batch.section].id),
            "shown": geoset in visible,
            "triangles": view.sections[each.batch.section].length // 3,
            "priority": each.batch.priority,
            "layer": each.batch.layer,
            "textures": each.slots,
            "blend": each.mode.name,
            "shader_id": each.shading.id,
            "pixel_shader": each.shaders.pixel,
            "vertex_shader": each.shaders.vertex,
            "flags": [flag.name for flag in each.flags],
            "batch_flags": each.batch.flags,
        }
        for each in batch_materials(m2, view)
    ]
