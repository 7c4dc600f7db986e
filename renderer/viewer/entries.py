"""What the picker offers for the scene that is shown."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from operator import methodcaller

import renderer as gx
from renderer.viewer.model_changes import shown_model
from renderer.viewer.picker import Entry, Picker
from renderer.viewer.places import tile_entries, typed_place
from renderer.viewer.state import Viewer


def open_picker(viewer: Viewer) -> None:
    picker = Picker(lambda: [*_entries(viewer), *tile_entries(viewer)], partial(typed_place, viewer))
    if not (picker.matches or viewer.is_map):
        raise gx.GxError("this scene has no animations, displays, geosets, looks or doodad sets to pick from")
    viewer.picker = picker


def _entries(viewer: Viewer) -> Iterator[Entry]:
    scene, shown, playing = viewer.scene, shown_model(viewer.scene), viewer.settings.clip_in_use
    ids = {each.name: f"   id:{each.id}" for each in shown.model.sequences} if shown else {}
    for number, clip in enumerate(scene.clips):
        text = f"Animation {clip.name}{ids.get(clip.name, '')}"
        yield Entry(text, clip is playing, partial(viewer.choose_clip, number))
    if shown:
        yield from _model_entries(viewer, shown.model)
    for name in scene.variants:
        yield Entry(name, name == scene.variant, partial(viewer.choose_variant, name))


def _model_entries(viewer: Viewer, model: "gx.Model") -> Iterator[Entry]:
    """A geoset that is shown is hidden by picking it."""
    in_use = asdict(model.appearance or gx.Appearance())
    for name, numbers in model.appearance_choices.items():
        for number in numbers:
            change = methodcaller("with_appearance", gx.Appearance(**{name: number}))
            text = f"Look: {name.replace('_', ' ')} {number}"
            yield Entry(text, number == in_use[name], partial(viewer.change_model, name, change))
    for id in sorted(model.all_geosets) if len(model.all_geosets) > 1 else ():
        is_shown, text = id in model.geosets, f"Geoset {id}"
        change = methodcaller("with_geosets", **{"hide" if is_shown else "show": [id]})
        yield Entry(text, is_shown, partial(viewer.change_model, text, change))
