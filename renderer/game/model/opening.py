"""Opening a model with the other models that it brings: an NPC's gear, and those of its particles."""

from collections.abc import Iterator
from functools import partial
from typing import TypeVar

import renderer as gx
from renderer.errors import warn
from renderer.files.search import Search
from renderer.game.model.assembly import Assembly, Choices, assemble
from renderer.game.model.attachments import Attached, attachment_points
from renderer.game.model.dressing.supply import ITEM
from renderer.game.model.textures import Opener

AnyModel = TypeVar("AnyModel", bound="gx.Model")
NOT_FOUND = "which is not found; --data names a game to look in"


def open_model(kind: type[AnyModel], search: Search, choices: Choices, opener: Opener) -> AnyModel:
    """The model that a search is for. What it lacks is told in warnings."""
    assembly, notes = assemble(search, choices, opener)
    effects = assembly.effects.with_models(partial(_of_particles, search, opener, notes))
    model = kind(assembly._replace(effects=effects), search)
    model.attached = tuple(_worn(assembly, search, opener, notes))
    for note in notes:
        warn("model", note, search.file)
    return model


def _worn(assembly: Assembly, search: Search, opener: Opener, notes: list[str]) -> Iterator[Attached]:
    points = {point.id: point for point in attachment_points(assembly.m2)} if assembly.outfit.worn else {}
    for id, name, texture in assembly.outfit.worn:
        file, skin = search.find(name), search.texture(texture) if texture else None
        if not file or (texture and not skin):
            notes.append(f"it wears {texture if file else name}, {NOT_FOUND}")
        if file and id in points:
            skins = {ITEM: skin} if skin else {}
            item = gx.Model.open(search.at(file), display=0, textures=skins, open_texture=opener)
            yield Attached(item, points[id], worn=True)


def _of_particles(search: Search, opener: Opener, notes: list[str], name: str) -> "gx.Model | None":
    """A model that an emitter names. Any that it names in turn are not read, so no chain is endless."""
    number = name.removesuffix(".m2")
    if not (file := search.by_id(int(number), ".m2") if number.isdecimal() else search.find(name)):
        notes.append(f"its particles need {name}, {NOT_FOUND}")
        return None
    beside = search.at(file)
    try:
        assembly, own = assemble(beside, Choices(0, None, {}, frozenset()), opener)
        model = gx.Model(assembly, beside)
        model.loaded_animation(model.animation_number(None))
    except gx.GxError as error:
        notes.append(f"the model of some particles is left out: {error}")
        return None
    notes += [f"in {file.base_name}, {note}" for note in own]
    return model
