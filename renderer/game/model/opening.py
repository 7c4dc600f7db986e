"""Opening a model with the other models that it brings: an NPC's gear, and those of its particles."""

from collections.abc import Iterator
from functools import partial
from typing import TypeVar

import renderer as gx
from renderer import validate
from renderer.errors import warn
from renderer.files.search import Search
from renderer.game.model.assembly import Assembly, Choices, assemble
from renderer.game.model.attachments import Attached, attachment_points
from renderer.game.model.dressing.supply import ITEM
from renderer.game.model.textures import open_texture

AnyModel = TypeVar("AnyModel", bound="gx.Model")


def open_model(kind: type[AnyModel], search: Search, choices: Choices) -> AnyModel:
    """The model that a search is for. It warns of whatever the model lacks."""
    assembly = assemble(search, choices)
    effects = assembly.effects.with_models(partial(_of_particles, search))
    model = kind(assembly._replace(effects=effects), search)
    validate.set_fields(model, attached=tuple(_worn(assembly, search)))
    return model


def _worn(assembly: Assembly, search: Search) -> Iterator[Attached]:
    points = {point.id: point for point in attachment_points(assembly.m2)} if assembly.outfit.worn else {}
    for id, name, texture, particle_color in assembly.outfit.worn:
        file, skin = search.find(name), search.texture(texture) if texture else None
        if not file or (texture and not skin):
            code, absent = ("missing-texture", texture) if file else ("missing-model", name)
            warn(code, f"it wears {absent}, which is not found", search.file, absent)
        if file and id in points:
            skins = {ITEM: opened} if skin and (opened := open_texture(search, skin)) else {}
            item = open_model(gx.Model, search.at(file), Choices(0, None, skins, frozenset(), particle_color))
            yield Attached(item, points[id], worn=True)


def _of_particles(search: Search, name: str) -> "gx.Model | None":
    """A model that an emitter names. Any that it names in turn are not read, so no chain is endless."""
    number = name.removesuffix(".m2")
    if not (file := search.by_id(int(number), ".m2") if number.isdecimal() else search.find(name)):
        warn("missing-model", f"its particles need {name}, which is not found", search.file, name)
        return None
    beside = search.at(file)
    try:
        model = gx.Model(assemble(beside, Choices(0, None, {}, frozenset())), beside)
        model._animation(model._animation_number(None))
    except gx.GxError as error:
        warn("unreadable-model", f"the model of some particles is left out: {error}", search.file, name)
        return None
    return model
