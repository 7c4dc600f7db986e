"""Opening a model with the other models that it brings: a character's gear, and those of its particles."""

from collections.abc import Iterable, Iterator
from functools import partial

import renderer as gx
from renderer.errors import warn
from renderer.files.search import Search
from renderer.game.model.assembly import Assembly
from renderer.game.model.attachments import Attached, attachment_points
from renderer.game.model.definition import Choices, Definition, ModelFiles
from renderer.game.model.dressing.dress import Dressing
from renderer.game.model.dressing.items import Worn
from renderer.game.model.dressing.supply import ITEM
from renderer.game.model.search import find_model
from renderer.game.model.textures import by_slot, open_texture


def assemble(definition: Definition, earlier: Assembly | None = None, *, stand_ins: bool = False) -> Assembly:
    """The assembly of a definition, with the models of its particles."""
    open_model = partial(_particle_model, definition.search)
    return Assembly(definition, earlier, open_model=open_model, stand_ins=stand_ins)


def worn_models(definition: Definition, earlier: Iterable[Attached] = ()) -> Iterator[Attached]:
    """The models that the outfit hangs on a character. Those that it wore `earlier` are not opened again."""
    known = {each.worn: each.model for each in earlier}
    search, worn = definition.search, definition.outfit.worn
    points = {point.id: point for point in attachment_points(definition.m2)} if worn else {}
    for each in worn:
        if (item := known.get(each) or _item_model(search, each)) and each.point in points:
            yield Attached(item, points[each.point], each)


def _item_model(search: Search, worn: Worn) -> "gx.Model | None":
    """An item's model with its texture and its glows."""
    if not (file := search.find(worn.model)):
        warn("missing-model", f"it wears {worn.model}, which is not found", search.file, worn.model)
        return None
    skin = search.texture(worn.texture) if worn.texture else None
    if worn.texture and not skin:
        warn("missing-texture", f"it wears {worn.texture}, which is not found", search.file, worn.texture)
    files, texture = ModelFiles.open(search.at(file)), open_texture(search, skin) if skin else None
    textures = by_slot(files.m2, {ITEM: texture}, any_type=True) if texture else {}
    assembly = assemble(
        Definition(files, Choices(Dressing(0, item_particle_color=worn.particle_color), textures))
    )
    points = {point.id: point for point in attachment_points(files.m2)}
    names = {n: name for n, name in enumerate(worn.glows) if name and n in points}
    glows = {name: _item_model(search, Worn(0, name, "", 0)) for name in dict.fromkeys(names.values())}
    attached = (Attached(glow, points[n]) for n, name in names.items() if (glow := glows[name]))
    return gx.Model(assembly, attached)


def _particle_model(search: Search, name: str) -> "gx.Model | None":
    """A model that an emitter names. Any that it names in turn are not read, so no chain is endless."""
    if not (file := find_model(name, search)):
        warn("missing-model", f"its particles need {name}, which is not found", search.file, name)
        return None
    try:
        definition = Definition(ModelFiles.open(search.at(file)), Choices(Dressing(display=0)))
        model = gx.Model(Assembly(definition, open_model=lambda _: None))
        model._keys_of(None)
    except gx.GxError as error:
        warn("unreadable-model", f"the model of some particles is left out: {error}", search.file, name)
        return None
    return model
