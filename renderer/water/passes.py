"""A frame with water: what lies beyond the surface, the surface, then what lies before it.

Each half is the whole scene clipped at the surface's plane, so a draw that crosses it needs no sorting.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache

import numpy as np

import renderer as gx
from renderer.layers import draw_backdrop
from renderer.water import old
from renderer.water.reflections import Reflections
from renderer.water.sorting import solid_and_blended


def draw_with_water(
    device: gx.Device, scene: gx.Scene, water: gx.Water, time: float, camera: gx.Camera
) -> None:
    """The scene's draws and its water, on a device that is set up and shows the backdrop."""
    side = _side(water, camera)
    # A hair beyond the surface, so that what lies exactly in it belongs to one half alone.
    near = np.array([0, 0, side, 1e-6 * (camera.distance + abs(water.height)) - side * water.height])
    phase = round(time / water.period % 1, 9) % 1
    detail = gx.WaterDetail.OldWater if device.wireframe else water.detail
    marches = detail is gx.WaterDetail.ScreenSpaceReflection
    liquid = (
        None if detail is gx.WaterDetail.OldWater else Reflections(device, water, side, 2 if marches else 1)
    )
    with device.preserved():
        _draw_murk(device, water, camera)
        device.clip_plane = near
        if liquid and not marches:  # first, because asking for the draws again may change them in place
            with _mirror(device, liquid, scene, water, camera) as mirrored:
                for layers in solid_and_blended(scene.layers_at(time, mirrored)):
                    gx.draw_layers(device, layers)
        solid, blended = solid_and_blended(scene.layers_at(time, camera))

        device.clip_plane = -near
        gx.draw_layers(device, solid)
        if liquid:
            liquid.capture("bed", depth=True)  # now: a blended draw that writes depth is no bed
        gx.draw_layers(device, blended)
        if liquid:
            liquid.capture("bed", depth=False)

        device.clip_plane = near
        gx.draw_layers(device, solid)
        if liquid and marches:
            liquid.capture("frame", depth=True)
            liquid.capture("frame", depth=False)
            with _mirror(device, liquid, scene, water, camera):
                device.clip_plane = None
                liquid.draw_marched()

        device.clip_plane = None
        if liquid:
            liquid.draw_surface(phase)
        else:
            device.submit(old.draws_at(water, phase))
        device.clip_plane = near
        gx.draw_layers(device, blended)


def _side(water: gx.Water, camera: gx.Camera) -> int:
    """1 where the camera's rays reach the surface from above, -1 from below."""
    return 1 if camera.eye[2] >= (camera.target[2] if camera.orthographic else water.height) else -1


@contextmanager
def _mirror(
    device: gx.Device, liquid: Reflections, scene: gx.Scene, water: gx.Water, camera: gx.Camera
) -> Iterator[gx.Camera]:
    """Draws inside the block land in the reflection, over its sky, as the mirrored camera sees them."""
    mirrored = _mirrored(camera, water.height)
    with device.preserved(), device.render_to(liquid.texture):
        device.view, device.viewport = mirrored.precise_view, liquid.viewport
        draw_backdrop(device, scene, mirrored)
        _draw_murk(device, water, camera)
        yield mirrored


def _mirrored(camera: gx.Camera, height: float) -> gx.Camera:
    """Kept upright, so that windings and billboards are as usual. Its picture is therefore upside down."""
    eye, target = ((x, y, 2 * height - z) for x, y, z in (camera.eye, camera.target))
    return replace(camera, eye=eye, target=target, up=tuple(camera.view[1, :3] * (-1, -1, 1)))


def _draw_murk(device: gx.Device, water: gx.Water, camera: gx.Camera) -> None:
    """Walls and a floor of the fog's colour: under water, where nothing is in sight, there is no sky."""
    if (fog := device.fog) is None or device.wireframe or not water.covers(camera.eye):
        return
    west, south, east, north = water.bounds
    transform = np.diag([east - west, north - south, camera.eye[2] - camera.distance - water.height, 1])
    transform[:3, 3] = west, south, water.height
    paint = gx.Material(color=fog.color, depth_test=False, cull=gx.EGxCull.Off, lit=False, fogged=False)
    device.draw(_tub(), paint, transform)


@cache
def _tub() -> gx.Mesh:
    """The unit cube, open at z = 0."""
    corners = [(x, y, z) for z in (0, 1) for y in (0, 1) for x in (0, 1)]
    faces = np.array([(4, 5, 6, 7), (0, 1, 4, 5), (2, 3, 6, 7), (0, 2, 4, 6), (1, 3, 5, 7)])
    return gx.Mesh.from_arrays(corners, indices=faces[:, [0, 1, 2, 2, 1, 3]])
