"""Going to a place on a map: one that is typed into the picker or pasted, or the middle of a tile."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import renderer as gx
from renderer.formats.adt.grid import FARTHEST, TILE, TileIndex, tile_corner
from renderer.viewer.picker import Entry
from renderer.viewer.state import Viewer

HEIGHT_OVER_A_TILE = 80.0  # in yards, which clears most trees


def typed_place(viewer: Viewer, text: str) -> Entry | None:
    """An entry for the text, if the scene is a map and the text is a place."""
    try:
        place = gx.Gps.parse(text)
    except gx.GxError:
        return None
    return Entry(f"Go to {place}", False, partial(go_to, viewer, place)) if viewer.is_map else None


def tile_entries(viewer: Viewer) -> Iterator[Entry]:
    world = viewer.scene.world
    for index in sorted(world._terrains.indices) if world and world._terrains else ():
        yield Entry(
            "Tile {}_{}".format(*index), index == viewer.location.tile, partial(_go_over, viewer, index)
        )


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
