"""Opening a model with the other models that it brings: a character's gear, and those of its particles."""

from collections.abc import Iterator
from functools import partial

import renderer as gx
from renderer.errors import warn
from renderer.files.search import Search
from renderer.game.model.assembly import Assembly
from renderer.game.model.attachments import Attached, attachment_points
from renderer.game.model.definition import Choices, Definition, ModelFiles
from renderer.game.model.dressing.supply import ITEM
from renderer.game.model.search import find_model
from renderer.game.model.textures import open_texture


def assemble(definition: Definition, earlier: Assembly | None = None, *, stand_ins: bool = False) -> Assembly:
    """The assembly of a definition, with the models of its particles."""
    open_model = partial(_particle_model, definition.search)
    return Assembly(definition, earlier, open_model=open_model, stand_ins=stand_ins)


def worn_models(definition: Definition) -> Iterator[Attached]:
    """The models that the outfit hangs on a character."""
    search, worn = definition.search, definition.outfit.worn
    points = {point.id: point for point in attachment_points(definition.m2)} if worn else {}
    for id, name, texture, particle_color in worn:
        file, skin = search.find(name), search.texture(texture) if texture else None
        if not file or (texture and not skin):
            code, absent = ("missing-texture", texture) if file else ("missing-model", name)
            warn(code, f"it wears {absent}, which is not found", search.file, absent)
        if file and id in points:
            skins = {ITEM: opened} if skin and (opened := open_texture(search, skin)) else {}
            choices = Choices(display=0, textures=skins, item_particle_color=particle_color)
            item = gx.Model(assemble(Definition(ModelFiles.open(search.at(file)), choices)))
            yield Attached(item, points[id], worn=True)


def _particle_model(search: Search, name: str) -> "gx.Model | None":
    """A model that an emitter names. Any that it names in turn are not read, so no chain is endless."""
    if not (file := find_model(name, search)):
        warn("missing-model", f"its particles need {name}, which is not found", search.file, name)
        return None
    try:
        definition = Definition(ModelFiles.open(search.at(file)), Choices(display=0))
        model = gx.Model(Assembly(definition, open_model=lambda _: None))
        model._animation(model._animation_number(None))
    except gx.GxError as error:
        warn("unreadable-model", f"the model of some particles is left out: {error}", search.file, name)
        return None
    return model
