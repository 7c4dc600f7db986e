"""The passes of a frame with a Water, and of one whose liquids reflect."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

import renderer as gx
from renderer.game.water import old
from renderer.game.water.liquid_layer import LiquidLayer
from renderer.game.water.reflections import MARCHED, MIRRORED, Reflections
from renderer.game.water.sorting import solid_and_blended
from renderer.layers import draw_backdrop

_SQUARE = gx.Mesh.from_arrays(
    [(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, 0)], normal=(0, 0, 1), primitive=gx.EGxPrim.TriangleStrip
)
# Liquids ripple as this water does. Its period is four turns of their flipbooks.
_LIQUID = gx.Water(ripples=0.025, ripple_size=10.0, period=5.0)


def draw_wet(device: gx.Device, scene: gx.Scene, time: float, camera: gx.Camera) -> None:
    """The scene's draws and its water, on a device that is set up and shows the backdrop."""
    own = scene.water.detail if scene.water else gx.WaterDetail.OldWater
    detail = own if scene.water_detail is None else gx.WaterDetail.of(scene.water_detail)
    reflections = Reflections(device, detail, scene.sky) if detail and not device.wireframe else None
    if scene.water:
        _draw_with_water(device, scene, scene.water, reflections, time, camera)
    elif reflections:
        _draw_with_liquids(device, scene, reflections, time, camera)
    else:
        gx.draw_layers(device, scene.layers_at(time, camera))


def _draw_with_water(
    device: gx.Device,
    scene: gx.Scene,
    water: gx.Water,
    reflections: Reflections | None,
    time: float,
    camera: gx.Camera,
) -> None:
    """What lies beyond the surface, the surface, then what lies before it.

    Each half is the whole scene clipped at the surface's plane, so a draw that crosses it needs no sorting.
    """
    side = _side(camera, water.height)
    near = _near_half(camera, water.height, side)
    mirrored = _mirrored(camera, water.height)
    lit = scene.sky is not None  # or it would shine at night
    with device.preserved():
        _draw_murk(device, water, camera)
        device.clip_plane = near
        # The mirror is first, because asking for the draws again may change them in place.
        if reflections and reflections.detail is MIRRORED:
            with reflections.drawing(MIRRORED, mirrored):
                draw_backdrop(device, scene, mirrored)
                _draw_murk(device, water, camera)
                for layers in solid_and_blended(scene.layers_at(time, mirrored)):
                    gx.draw_layers(device, layers)
        solid, blended = solid_and_blended(scene.layers_at(time, camera))

        device.clip_plane = -near
        gx.draw_layers(device, solid)
        if reflections:
            reflections.capture("bed", depth=True)  # now: a blended draw that writes depth is no bed
        gx.draw_layers(device, blended)
        if reflections:
            reflections.capture("bed", depth=False)

        device.clip_plane = near
        gx.draw_layers(device, solid)
        if reflections and reflections.detail is MARCHED:
            reflections.capture("frame", depth=True)
            reflections.capture("frame", depth=False)
            with reflections.drawing(MARCHED, mirrored):
                draw_backdrop(device, scene, mirrored)
                _draw_murk(device, water, camera)
                reflections.draw_marched([_rectangle(water, lit)], "frame")

        device.clip_plane = None
        if reflections:
            reflections.draw_surfaces(_rectangle(water, lit), water, time, above=side > 0, liquids=False)
        else:
            device.submit(old.draws_at(water, time, lit=lit))
        device.clip_plane = near
        gx.draw_layers(device, blended)


def _draw_with_liquids(
    device: gx.Device, scene: gx.Scene, reflections: Reflections, time: float, camera: gx.Camera
) -> None:
    """A world's layers, with a reflecting surface in place of each of its liquids' old ones.

    Marching works at any height. A mirror has one, so at detail 2 it serves the water that shows most.
    """
    layers = scene.layers_at(time, camera)
    liquids = [layer for layer in layers if isinstance(layer, LiquidLayer)]
    if not liquids:
        gx.draw_layers(device, layers)
        return
    height = max(layer.main_level() for layer in liquids).height
    mirrored = _mirrored(camera, height)
    if reflections.detail is MIRRORED:
        reflections.mirror_height = height
        with reflections.drawing(MIRRORED, mirrored):
            draw_backdrop(device, scene, mirrored)
            device.clip_plane = _near_half(camera, height, _side(camera, height))
            gx.draw_layers(device, _dry(scene.layers_at(time, mirrored)))
        layers = scene.layers_at(time, camera)  # again, because the mirror's may have taken their place
        liquids = [layer for layer in layers if isinstance(layer, LiquidLayer)]

    first = next((n for n, layer in enumerate(layers) if isinstance(layer, LiquidLayer)), len(layers))
    gx.draw_layers(device, layers[:first])
    reflections.capture("bed", depth=True)
    reflections.capture("bed", depth=False)
    with reflections.drawing(MARCHED, mirrored):
        draw_backdrop(device, scene, mirrored)
        reflections.draw_marched(liquids, "bed")
    for layer in liquids:
        reflections.draw_surfaces(layer, _LIQUID, time, above=not layer.from_below, liquids=True)
    gx.draw_layers(device, _dry(layers[first:]))


def _dry(layers: Sequence[gx.Layer]) -> list[gx.Layer]:
    return [layer for layer in layers if not isinstance(layer, LiquidLayer)]


def _side(camera: gx.Camera, height: float) -> int:
    """1 where the camera's rays reach the surface from above, -1 from below."""
    return 1 if camera.eye[2] >= (camera.target[2] if camera.orthographic else height) else -1


def _near_half(camera: gx.Camera, height: float, side: int) -> NDArray[np.float64]:
    """A clip plane a hair beyond the surface, so that what lies exactly in it belongs to one half alone."""
    return np.array([0, 0, side, 1e-6 * (camera.distance + abs(height)) - side * height])


def _mirrored(camera: gx.Camera, height: float) -> gx.Camera:
    """Kept upright, so that windings and billboards are as usual. Its picture is therefore upside down."""
    eye, target = ((x, y, 2 * height - z) for x, y, z in (camera.eye, camera.target))
    up = tuple(camera.view[1, :3] * (-1, -1, 1))
    return replace(camera, eye=eye, target=target, up=up, mirror_of=camera)


def _rectangle(water: gx.Water, lit: bool) -> gx.Layer:
    """The surface as one quad, which is enough where depth comes from the depth buffer."""
    draws = gx.DrawList()
    material = old.LIT_SURFACE if lit else old.SURFACE
    draws.add(_SQUARE, material, _over(water, 1.0), data=old.surface_data(water.shallow, water.deep))
    return gx.Layer(draws)


def _over(water: gx.Water, rise: float) -> NDArray[np.float64]:
    """From the unit cube to a box that stands on the surface."""
    west, south, east, north = water.bounds
    transform = np.diag([east - west, north - south, rise, 1])
    transform[:3, 3] = west, south, water.height
    return transform


def _draw_murk(device: gx.Device, water: gx.Water, camera: gx.Camera) -> None:
    """Walls and a floor of the fog's colour: under water, where nothing is in sight, there is no sky."""
    if (fog := device.fog) is None or device.wireframe or not water.covers(camera.eye):
        return
    paint = gx.Material(color=fog.color, depth_test=False, cull=gx.EGxCull.Off, lit=False, fogged=False)
    device.draw(_tub(), paint, _over(water, camera.eye[2] - camera.distance - water.height))


@cache
def _tub() -> gx.Mesh:
    """The unit cube, open at z = 0."""
    corners = [(x, y, z) for z in (0, 1) for y in (0, 1) for x in (0, 1)]
    faces = np.array([(4, 5, 6, 7), (0, 1, 4, 5), (2, 3, 6, 7), (0, 2, 4, 6), (1, 3, 5, 7)])
    return gx.Mesh.from_arrays(corners, indices=faces[:, [0, 1, 2, 2, 1, 3]])
