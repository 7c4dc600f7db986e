"""Draws as lines alone: to mark the selected one, and to find out where a shader has put their vertices."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

import renderer as gx
from renderer.viewer.state import Viewer

_YELLOW = "Shaded shade() { color0 = vec4(1.0); return Shaded(vec3(1.0, 0.85, 0.1), vec3(0.0), 0.8); }"
_STEP_BACK = 2.0  # the camera that measures draws is this many times as far as the scene's own


def draw_outline(viewer: Viewer, device: gx.Device) -> None:
    """The selected draw's edges, over all that is in the picture."""
    if (number := viewer.overrides.number(viewer.listed)) is not None:
        _draw_lines(viewer, device, [viewer.listed.alone(number)], viewer.camera, depth=False)


def frame(viewer: Viewer, device: gx.Device) -> None:
    """Move the camera so that it shows the selected draw, or with none the whole scene."""
    draws, scene = viewer.own_draws(), viewer.scene
    number = viewer.overrides.number(draws)
    layers = draws.layers if number is None else [draws.alone(number)]
    moved = any(each.shader and each.shader.vertex for layer in layers for each in layer.draws.materials)
    whole_world = number is None and scene.fly_speed
    points: np.ndarray = _points_drawn(viewer, device, layers) if moved and not whole_world else np.empty(0)
    if not len(points):
        points = scene.points(viewer.time) if number is None and scene.bounds else gx.Scene(layers).points()
    viewer.navigation.frame(points, viewer.size[0] / viewer.size[1])


def _points_drawn(viewer: Viewer, device: gx.Device, layers: Sequence[gx.Layer]) -> NDArray[np.float64]:
    """Where the edges are in the world, from their depth in a picture. What is not in it is missed."""
    camera, home = viewer.camera, viewer.navigation.home
    if not viewer.scene.fly_speed:  # such a scene is small enough to be seen whole
        camera = home.orbited(*np.subtract(camera.angles, home.angles)).zoomed(_STEP_BACK)
    width, height = viewer.size
    with device.render_to(gx.Texture(gx.EGxTexFormat.Abgr8888, viewer.size)):
        device.clear()
        _draw_lines(viewer, device, layers, camera, depth=True)
        depths = device.read_depth()
    y, x = np.nonzero(depths < 1)
    on_screen = np.column_stack([(x + 0.5) / width, 1 - (y + 0.5) / height, depths[y, x], np.ones(len(x))])
    world = (on_screen * 2 - 1) @ np.linalg.inv(camera.projection(width / height) @ camera.precise_view).T
    return np.asarray(world[:, :3] / world[:, 3:])


def _draw_lines(
    viewer: Viewer, device: gx.Device, layers: Sequence[gx.Layer], camera: gx.Camera, *, depth: bool
) -> None:
    def yellow(material: gx.Material) -> gx.Material:
        """It keeps the vertex shader, with all that this may read."""
        own = material.shader
        shader = replace(own, source=_YELLOW, name="shade") if own else gx.Shader(_YELLOW)
        return gx.Material(
            gx.EGxBlend.Alpha,
            material.stages,
            depth_test=depth,
            cull=gx.EGxCull.Off,
            fogged=False,
            shader=shader,
            constants=material.constants,
        )

    projection = camera.projection(viewer.size[0] / viewer.size[1])
    with device.preserved(view=camera.precise_view, projection=projection, time=viewer.time, wireframe=True):
        gx.draw_layers(device, [replace(each, draws=each.draws.with_materials(yellow)) for each in layers])
