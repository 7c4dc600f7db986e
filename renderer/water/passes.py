"""A frame with water: what lies beyond the surface, the surface, then what lies before it.

Each half is the whole scene clipped at the surface's plane, so a draw that crosses it needs no sorting.
"""

from dataclasses import replace
from functools import cache

import numpy as np

import renderer as gx
from renderer.gl.water import Liquid, Reflection
from renderer.water import lists, old, ripples


def draw_with_water(device: gx.Device, scene: gx.Scene, water: gx.Water, time: float) -> None:
    """The scene's draws and its water, on a device that is set up and shows the backdrop."""
    camera = scene.camera_in_use()
    side = _side(water, camera)
    # A hair beyond the surface, so that what lies exactly in it belongs to one half alone.
    near = np.array([0, 0, side, 1e-6 * (camera.distance + abs(water.height)) - side * water.height])
    phase = round(time / water.period % 1, 9) % 1
    reflects = water.detail is not gx.WaterDetail.OldWater and not device.wireframe
    with device.preserved():
        if device.fog is not None and water.covers(camera.eye) and not device.wireframe:
            _draw_murk(device, water, camera, device.fog)
        liquid = Liquid(device, water, side) if reflects else None
        solid, blended = lists.copies(scene.draws_at(time, camera), lists.solid_and_blended)

        device.clip_plane = -near
        device.submit(solid)
        if liquid:
            liquid.capture_bed_depth()  # now: a blended draw that writes depth is no bed
        device.submit(blended)
        if liquid:
            liquid.capture_bed_color()

        device.clip_plane = near
        device.submit(solid)
        # Drawing the reflection asks for the scene's draws again, and may be given the same list.
        reflection = liquid and _reflect(device, liquid, scene, water, time)
        device.clip_plane = None
        if liquid and reflection:
            liquid.draw_surface(reflection, ripples.slopes(), ripples.SLOPE_RANGE, phase)
        else:
            device.submit(old.draws_at(water, phase))
        device.clip_plane = near
        device.submit(blended)


def _side(water: gx.Water, camera: gx.Camera) -> int:
    """1 where the camera's rays reach the surface from above, -1 from below."""
    return 1 if camera.eye[2] >= (camera.target[2] if camera.orthographic else water.height) else -1


def _reflect(device: gx.Device, liquid: Liquid, scene: gx.Scene, water: gx.Water, time: float) -> Reflection:
    """The mirrored camera's picture. Over its sky goes the scene again, or what marching the frame finds."""
    marches = water.detail is gx.WaterDetail.ScreenSpaceReflection
    if marches:
        liquid.capture_frame()
    mirrored = _mirrored(scene.camera_in_use(), water.height)
    reflection = liquid.reflection(shrink=2 if marches else 1)
    with device.preserved(), device.render_to(reflection.texture):
        device.view, device.viewport = mirrored.view, reflection.viewport
        device.clear(scene.background)
        if scene.backdrop:
            device.submit(*lists.copies(scene.backdrop, lists.as_given))
        if device.fog is not None and water.covers(scene.camera_in_use().eye):
            _draw_murk(device, water, scene.camera_in_use(), device.fog)
        if marches:
            device.clip_plane = None
            liquid.draw_marched()
        else:
            device.submit(*lists.copies(scene.draws_at(time, mirrored), lists.solid_then_blended))
    return reflection


def _mirrored(camera: gx.Camera, height: float) -> gx.Camera:
    """Kept upright, so that windings and billboards are as usual. Its picture is therefore upside down."""
    eye, target = ((x, y, 2 * height - z) for x, y, z in (camera.eye, camera.target))
    return replace(camera, eye=eye, target=target, up=tuple(camera.view[1, :3] * (-1, -1, 1)))


def _draw_murk(device: gx.Device, water: gx.Water, camera: gx.Camera, fog: gx.Fog) -> None:
    """Walls and a floor of the fog's colour: under water, where nothing is in sight, there is no sky."""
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
