"""What the menu offers: animations, variants, a model's looks and geosets, and places on a map."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import partial
from operator import methodcaller

import renderer as gx
from renderer.formats.adt.grid import FARTHEST, TILE, TileIndex, tile_corner
from renderer.viewer.menu import Entry, Menu
from renderer.viewer.model_changes import shown_model
from renderer.viewer.state import Viewer

HEIGHT_OVER_A_TILE = 80.0  # in yards, which clears most trees


def open_menu(viewer: Viewer) -> None:
    menu = Menu(lambda: [*_entries(viewer), *_tile_entries(viewer)], partial(_typed_place, viewer))
    if not (menu.matches or viewer.is_map):
        raise gx.GxError("this scene has no animations, displays, geosets, looks or doodad sets to list")
    viewer.menu = menu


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
    """A geoset that is shown is hidden by choosing it."""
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


def _typed_place(viewer: Viewer, text: str) -> Entry | None:
    """An entry for the text, if the scene is a map and the text is a place."""
    try:
        place = gx.Gps.parse(text)
    except gx.GxError:
        return None
    return Entry(f"Go to {place}", False, partial(go_to, viewer, place)) if viewer.is_map else None


def _tile_entries(viewer: Viewer) -> Iterator[Entry]:
    world = viewer.scene.world
    for index in sorted(world._terrains.indices) if world and world._terrains else ():
        text = "Tile {}_{}".format(*index)
        yield Entry(text, index == viewer.location.tile, partial(_go_over, viewer, index))


def go_to(viewer: Viewer, place: gx.Gps) -> None:
    """Stand there, as `--gps` does."""
    if not viewer.is_map:
        raise gx.GxError("this scene is not a map, so it has no places to go to")
    if None not in (place.map_id, viewer.map_id) and place.map_id != viewer.map_id:
        raise gx.GxError(f"that place is on map {place.map_id}, and this is map {viewer.map_id}")
    viewer.navigation.go_to(place.camera())


def _go_over(viewer: Viewer, index: TileIndex) -> None:
    (north, west), world = tile_corner(index), viewer.scene.world
    x, y = north - TILE / 2, west - TILE / 2
    ground = world.cast_ray((x, y, FARTHEST), (0, 0, -1)) if world else None
    z = (ground.position[2] if ground else 0.0) + HEIGHT_OVER_A_TILE
    go_to(viewer, replace(gx.Gps.of(viewer.camera), x=x, y=y, z=z))
