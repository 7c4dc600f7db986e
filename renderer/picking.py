"""Asking what a scene shows at one pixel, or at every pixel. The device's own picture is left as it is."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from renderer import validate
from renderer.gl.device import Device
from renderer.gl.surfaces import SurfacePixels
from renderer.layers import draw_layers
from renderer.rendering import frame_settings, picture_size, prepare_frame
from renderer.scene.frame import Frame
from renderer.scene.layer import Layer
from renderer.scene.pick import Pick, Surfaces, Thing
from renderer.scene.scene import Scene


class _Drawn(NamedTuple):
    frame: Frame
    layers: Sequence[Layer]  # the scene's own, and before them its Water's, if it has one
    first_own: int  # the number of the first of the scene's own draws
    pixels: SurfacePixels


def pick(
    device: Device,
    scene: Scene,
    x: int,
    y: int,
    time: float = 0.0,
    *,
    size: Sequence[int] | None = None,
    solid: bool = False,
) -> Pick | None:
    """What a pixel shows, or None for the sky and the background. It is counted from the picture's top left.

    The picture is of `size`, or else as `draw_scene` would draw it. With `solid`, the pick goes through all
    that is blended, such as water and glows.
    """
    width, height = size = _checked_size(device, size)
    x, y = validate.integer("x", x, 0, width - 1), validate.integer("y", y, 0, height - 1)
    drawn = _draw(device, scene, time, size, (x, y), solid)
    # GL shades squares of four pixels, and chooses mip levels for them. The pixel has its place in its own.
    place = (y - height) % 2, x % 2
    numbers, depth, normal = (array[place][None] for array in drawn.pixels)
    if not numbers[0]:
        return None
    positions = _positions(drawn.frame, np.array([x]), np.array([y]), depth)
    ((thing, group),) = _things(scene, drawn, numbers - 1, positions)
    number = int(numbers[0]) - 1
    for layer in drawn.layers:
        if number < len(layer.draws):
            break
        number -= len(layer.draws)
    return Pick(
        **vars(thing),
        position=tuple(positions[0].tolist()),
        normal=tuple(normal[0].tolist()),
        distance=float(np.linalg.norm(positions[0] - drawn.frame.camera.ray(x, y, size)[0])),
        group=group,
        draw=layer.draws.take([number])[0],  # a copy, which later frames do not change
    )


def surfaces(
    device: Device, scene: Scene, time: float = 0.0, *, size: Sequence[int] | None = None, solid: bool = False
) -> Surfaces:
    """The depth, the normal and the thing at every pixel, as `pick` finds them at one."""
    drawn = _draw(device, scene, time, _checked_size(device, size), None, solid)
    numbers, depth, normals = drawn.pixels
    places = np.full(numbers.max() + 1, -1)  # for each draw, one of its pixels
    places[numbers.ravel()] = np.arange(numbers.size)
    seen = (places[1:] >= 0).nonzero()[0]
    y, x = np.divmod(places[seen + 1], numbers.shape[1])
    found = _things(scene, drawn, seen, _positions(drawn.frame, x, y, depth[y, x]))
    known: dict[Thing, int] = {}
    ids = np.zeros(len(places), np.int32)
    ids[seen + 1] = [known.setdefault(thing, len(known) + 1) for thing, _ in found]
    return Surfaces(depth, normals, ids.take(numbers), {id: thing for thing, id in known.items()})


def _checked_size(device: Device, size: Sequence[int] | None) -> tuple[int, int]:
    validate.instance("device", device, Device)
    return validate.size("the size", picture_size(device) if size is None else size)


def _draw(
    device: Device,
    scene: Scene,
    time: float,
    size: tuple[int, int],
    pixel: tuple[int, int] | None,
    solid: bool,
) -> _Drawn:
    """Draw the whole picture in the pass that picks, or only the square of four pixels that holds one."""
    viewport, part = (0, 0, *size), size
    if pixel:
        viewport, part = (pixel[0] % 2 - pixel[0], (pixel[1] - size[1]) % 2 - pixel[1], *size), (2, 2)
    with device.batch():
        frame, own = prepare_frame(device, scene, time, size, pixel, "solid" if solid else "all")
        water = []
        if scene.water:
            from renderer.game.water.passes import surface_for_picking

            water = [surface_for_picking(scene.water, frame)]
        settings = frame_settings(device, scene, frame) | {"viewport": viewport}
        with device._surfaces(part, solid=bool(solid)), device.preserved(**settings):
            draw_layers(device, layers := [*water, *own])
            return _Drawn(
                frame, layers, sum(len(each.draws) for each in water), SurfacePixels.of(device.read())
            )


def _positions(
    frame: Frame, x: NDArray[np.intp], y: NDArray[np.intp], depth: NDArray[np.float32]
) -> NDArray[np.float64]:
    """(n, 3): where in the world the middles of these pixels are at those depths."""
    camera, (width, height) = frame.camera, frame.size or (1, 1)
    across = np.stack([(x + 0.5) * 2 / width - 1, 1 - (y + 0.5) * 2 / height], axis=1)
    zoom = camera.projection(frame.aspect).diagonal()[:2]
    across *= (1.0 if camera.orthographic else depth[:, None]) / zoom
    return np.asarray(np.column_stack([across, -depth]) @ camera.precise_view[:3, :3] + camera.eye)


def _things(
    scene: Scene, drawn: _Drawn, numbers: NDArray[np.integer], positions: NDArray[np.float64]
) -> list[tuple[Thing, int | None]]:
    """For each of these draws, in rising order: its thing, and its group if that is a building."""
    starts = [0, *accumulate(len(layer.draws) for layer in drawn.layers)]
    cuts, found = numbers.searchsorted(starts).tolist(), list[tuple[Thing, int | None]]()
    for layer, start, first, end in zip(drawn.layers, starts, cuts, cuts[1:], strict=False):
        own = numbers[first:end]
        if layer.source is None:
            found += [(Thing("draw", index=number - drawn.first_own), None) for number in own.tolist()]
        elif len(own):
            from renderer.game.identify import identify

            ids = np.broadcast_to(layer.ids, len(layer.draws))[own - start]
            found += identify(scene.world, layer.source, ids, positions[first:end])
    return found
