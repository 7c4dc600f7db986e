"""The one sequence of passes for a frame that has a Water, or whose liquids reflect."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

import renderer as gx
from renderer.game.water import old
from renderer.game.water.liquid_layer import Level, LiquidLayer
from renderer.game.water.reflections import MARCHED, MIRRORED, Reflections, Role
from renderer.layers import draw_backdrop
from renderer.scene.frame import Frame

_SQUARE = gx.Mesh.from_arrays(
    [(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, 0)], normal=(0, 0, 1), primitive=gx.EGxPrim.TriangleStrip
)


def draw_with_water(device: gx.Device, scene: gx.Scene, frame: Frame, layers: Sequence[gx.Layer]) -> None:
    """The layers with the water's surface among them, on a device that is set up and shows the backdrop.

    A Water lies in one plane, so the scene is cut there: what is beyond it is drawn first, and a draw that
    crosses it needs no sorting. A world's liquids lie at many heights, and follow all that is opaque.
    """
    water, camera = scene.water, frame.camera
    own = water.detail if water else gx.WaterDetail.OldWater
    detail = own if scene.water_detail is None else gx.WaterDetail.of(scene.water_detail)
    reflects = bool(detail) and not device.wireframe
    surfaces = [_surface(water, frame, reflects)] if water else _liquids(layers)
    if not water and not (surfaces and reflects):
        gx.draw_layers(device, layers)
        return
    # Ray marching works at any height. A mirrored pass has one plane, that of the most prominent water.
    height = max(layer.main_level() for layer in surfaces).height
    mirrored = frame.mirrored(_mirrored(camera, height))
    near = _near_half(camera, height, _side(camera, height))
    reflections = Reflections(device, detail, scene.sky, cut=bool(water)) if reflects else None

    def begin_reflection() -> None:
        draw_backdrop(device, scene, mirrored)
        _draw_underwater_backdrop(device, water, camera)

    with device.preserved():
        _draw_underwater_backdrop(device, water, camera)
        if reflections and detail is MIRRORED:
            reflections.mirror_height = height
            with reflections.drawing(MIRRORED, mirrored.camera):
                device.clip_plane = near if water else None
                begin_reflection()
                device.clip_plane = near
                for phase in _phases(scene._layers(mirrored), bool(water)):
                    gx.draw_layers(device, phase)
            if scene.world is None:  # a user's function may have changed its first lists in place
                layers = scene._layers(frame)
                surfaces = surfaces if water else _liquids(layers)
        opaque, blended = _phases(layers, bool(water))

        if water:
            device.clip_plane = -near
        gx.draw_layers(device, opaque)
        if reflections:
            reflections.capture("bed", depth=True)  # before blended draws can write theirs
        gx.draw_layers(device, blended if water else ())
        if reflections:
            reflections.capture("bed", depth=False)
        if water:
            device.clip_plane = near
            gx.draw_layers(device, opaque)

        if reflections and (detail is MARCHED or not water):
            marched: Role = "frame" if water else "bed"
            if water:  # the bed's captures lack what is on the camera's side of the surface
                reflections.capture(marched, depth=True)
                reflections.capture(marched, depth=False)
            with reflections.drawing(MARCHED, mirrored.camera):
                begin_reflection()
                reflections.draw_marched(surfaces, marched)
        with device.preserved(clip_plane=None if water else device.clip_plane):
            gx.draw_layers(
                device, [reflections.surface(each) for each in surfaces] if reflections else surfaces
            )
        gx.draw_layers(device, blended)


def surface_for_picking(water: gx.Water, frame: Frame) -> gx.Layer:
    """A Water as old water. It writes depth, so it needs no place among the layers, and can come first."""
    return _surface(water, frame, reflects=False)


def _liquids(layers: Sequence[gx.Layer]) -> list[LiquidLayer]:
    return [layer for layer in layers if isinstance(layer, LiquidLayer)]


def _phases(layers: Sequence[gx.Layer], with_liquids: bool) -> tuple[list[gx.Layer], list[gx.Layer]]:
    """The opaque layers and the blended ones. Beside a Water, liquids stay old water and count as blended."""
    opaque, blended = [], []
    for layer in layers:
        if layer.phase == "opaque":
            opaque.append(layer)
        elif layer.phase is None:
            solid = _solid_draws(layer.draws)
            opaque.append(replace(layer, draws=layer.draws.take(solid)))
            others = np.delete(np.arange(len(layer.draws)), solid)
            blended.append(replace(layer, draws=layer.draws.take(others)))
        elif with_liquids or not isinstance(layer, LiquidLayer):
            blended.append(layer)
    return opaque, blended


def _solid_draws(draws: gx.DrawList) -> NDArray[np.intp]:
    """The numbers of the draws that hide the surface by their depth."""
    solid = draws.numbers_where(lambda m: not m.blend.row.enabled and m.depth_test and m.depth_write)
    if len(solid) and solid[0]:  # what is painted behind the first solid draw, such as a sky, stays there
        unblended = draws.numbers_where(lambda material: not material.blend.row.enabled)
        solid = np.concatenate([unblended[unblended < solid[0]], solid])
    return solid


def _surface(water: gx.Water, frame: Frame, reflects: bool) -> LiquidLayer:
    """A Water as a liquid. A reflecting one needs just one quad, since it reads the depth buffer."""
    lit = frame.lighting.sky is not None  # unlit water would glow at night
    if reflects:
        material, data = old.LIT_SURFACE if lit else old.SURFACE, old.surface_data(water.shallow, water.deep)
        (draws := gx.DrawList()).add(_SQUARE, material, _box_on(water, 1.0), data=data)
    else:
        draws = old.draws_at(water, frame.time, lit=lit)
    from_below = _side(frame.camera, water.height) < 0
    return LiquidLayer(draws, from_below=from_below, main_level=lambda: Level(1, water.height), ripples=water)


def _side(camera: gx.Camera, height: float) -> int:
    """1 where the camera's rays reach the surface from above, -1 from below."""
    return 1 if camera.eye[2] >= (camera.target[2] if camera.orthographic else height) else -1


def _near_half(camera: gx.Camera, height: float, side: int) -> NDArray[np.float64]:
    """A clip plane that keeps the camera's side. It is offset slightly, so nothing is in both halves."""
    return np.array([0, 0, side, 1e-6 * (camera.distance + abs(height)) - side * height])


def _mirrored(camera: gx.Camera, height: float) -> gx.Camera:
    """The camera reflected in the surface. It stays right-handed, so its picture is upside down."""
    eye, target = ((x, y, 2 * height - z) for x, y, z in (camera.eye, camera.target))
    up = tuple(camera.view[1, :3] * (-1, -1, 1))
    return replace(camera, eye=eye, target=target, up=up, mirror_of=camera)


def _box_on(water: gx.Water, rise: float) -> NDArray[np.float64]:
    """The transform from the unit cube to a box of height `rise` on the water's surface."""
    west, south, east, north = water.bounds
    transform = np.diag([east - west, north - south, rise, 1])
    transform[:3, 3] = west, south, water.height
    return transform


def _draw_underwater_backdrop(device: gx.Device, water: gx.Water | None, camera: gx.Camera) -> None:
    """Under water, cover the sky below the surface with walls and a floor in the fog's colour."""
    if not water or (fog := device.fog) is None or device.wireframe or not water.covers(camera.eye):
        return
    material = gx.Material(color=fog.color, depth_test=False, cull=gx.EGxCull.Off, lit=False, fogged=False)
    device.draw(_open_box(), material, _box_on(water, camera.eye[2] - camera.distance - water.height))


@cache
def _open_box() -> gx.Mesh:
    """The unit cube, open at z = 0."""
    corners = [(x, y, z) for z in (0, 1) for y in (0, 1) for x in (0, 1)]
    faces = np.array([(4, 5, 6, 7), (0, 1, 4, 5), (2, 3, 6, 7), (0, 2, 4, 6), (1, 3, 5, 7)])
    return gx.Mesh.from_arrays(corners, indices=faces[:, [0, 1, 2, 2, 1, 3]])
