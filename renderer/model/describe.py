"""What is in a model, for `gxr info`. No texture is decoded."""

from renderer.errors import naming
from renderer.files.lookup import DataLike
from renderer.files.search import Search, SourceLike
from renderer.formats.m2.layouts import WRATH
from renderer.formats.m2.names import sequence_names
from renderer.model.batch_material import batch_materials
from renderer.model.dressing.dress import dress
from renderer.model.loading import client_of, open_m2, open_view
from renderer.model.search import find_skin, missing_anim
from renderer.model.textures import label, locate


def describe(source: SourceLike, data: DataLike = ()) -> dict[str, object]:
    search = Search.of(source, data)
    m2, _ = open_m2(search)
    view = open_view(m2, search)
    facts: dict[str, object] = {
        "format": "M2" if m2.numbers is None else "M2 (MD21)",
        "version": m2.version,
        "client": client_of(m2).name.lower(),
        "name": m2.name,
        "vertices": len(m2.vertices),
        "views": m2.view_count,
    }
    if view is None:
        facts["skin"] = f"{search.file.stem}00.skin not found"
    else:
        skin = find_skin(m2, search) if m2.version >= WRATH else None
        facts["skin"] = skin.base_name if skin else "inside the model"
        facts["triangles"] = len(view.indices) // 3
        facts["geosets"] = sorted({section.id for section in view.sections})
    facts |= {name: len(getattr(m2, name)) for name in ("bones", "cameras", "lights")}
    facts |= {"particles": len(m2.particles), "ribbons": len(m2.ribbons)}
    supplies = dress(m2, search).textures
    facts["textures"] = {
        str(number): f"{label(slot)} -> {locate(m2, number, search, supplies).file or 'not found'}"
        for number, slot in enumerate(m2.textures)
    }
    animations = {}
    for number, name in enumerate(sequence_names(sequence.id for sequence in m2.sequences)):
        sequence = m2.sequences[number]
        animations[str(number)] = f"{name}, {sequence.duration / 1000:g} s"
        if missing := missing_anim(m2, search, number):
            animations[str(number)] += f", {missing} not found"
    facts["animations"] = animations
    if view is not None:
        with naming(search.file):
            surfaces = batch_materials(m2, view)
        facts["batches"] = {
            str(each.number): f"geoset {view.sections[each.batch.section].id}, {each.blend.name}, "
            f"{each.shaders.pixel}, {each.shaders.vertex}, "
            f"textures {' + '.join(map(str, each.slots)) or 'none'}"
            for each in surfaces
        }
    return facts
