"""Drawing a Scene: the one path that the window, the command and `render` share."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray

from renderer import validate
from renderer.gl.device import Device
from renderer.gl.settings import Settings, checked_rectangle
from renderer.layers import draw_backdrop, draw_layers
from renderer.scene.frame import Frame
from renderer.scene.layer import Layer
from renderer.scene.scene import Effect, FromSky, Scene

if TYPE_CHECKING:
    from renderer.scene.hit import Hit


def draw_scene(
    device: Device,
    scene: Scene,
    time: float = 0.0,
    *,
    rectangle: Sequence[int] | None = None,
    clear: bool | Literal["depth"] = True,
) -> None:
    """Draw the scene as it is at `time`, in seconds. `rectangle` is x, y, width and height from the top left.

    With `clear="depth"` it is drawn over the colours that are there, and with False also against their depth.
    """
    validate.instance("device", device, Device)
    if not isinstance(clear, bool | str) or clear not in (True, False, "depth"):
        raise validate.wrong("clear", 'True, False or "depth"', clear)
    with (
        device.batch(),
        nullcontext() if rectangle is None else device.preserved(**_inside(device, rectangle)),
    ):
        _draw_frame(device, scene, time, clear)


def _draw_frame(device: Device, scene: Scene, time: float, clear: bool | str | tuple[float, ...]) -> None:
    if all(size := picture_size(device)):
        frame, layers = prepare_frame(device, scene, time, size)
        _submit(device, scene, frame, layers, clear)  # 6.


def prepare_frame(
    device: Device,
    scene: Scene,
    time: float,
    size: Sequence[int],
    pixel: tuple[int, int] | None = None,
    picks: Literal["all", "solid", None] = None,
) -> tuple[Frame, Sequence[Layer]]:
    """All the steps of a frame but the last. With a `pixel`, only what is near that one is listed."""
    time = validate.number("time", time)
    camera = validate.instance("scene", scene, Scene).camera_in_use()
    # 1. Make the frame: the time, the camera, the size and the driver.
    frame = scene._new_frame(time, camera.for_picture(size[0], size[1], device.software))
    frame.max_buffer_rows, frame.picks = device.max_buffer_rows, picks
    # 2. Load what it needs, and find where the camera is.
    scene._locate(frame)
    # 3. Work out the light and the fog there.
    scene._light(frame)
    # 4 and 5. Cull, and make the lists of each phase: opaque, liquid and blended.
    return frame, scene._layers(frame.narrowed(*pixel) if pixel else frame)


def picture_size(device: Device) -> Sequence[int]:
    """The width and height of the picture that the device would draw now."""
    return device.viewport[2:] if device.viewport else device.size


def frame_settings(device: Device, scene: Scene, frame: Frame) -> Settings:
    """The device's settings for drawing the frame."""
    return {
        "client": scene._client_or(device.client),
        "view": frame.camera.precise_view,
        "projection": frame.camera.projection(frame.aspect),
        "time": frame.time,
        "lights": frame.lighting.lights,
        "fog": frame.lighting.fog,
        "wireframe": False,
    }


def _inside(device: Device, rectangle: Sequence[int]) -> Settings:
    """The settings that put a picture into the rectangle, and keep it inside the device's own scissor."""
    viewport = checked_rectangle("the rectangle", rectangle)
    boxes = np.array([viewport, device.scissor or viewport])
    start, end = boxes[:, :2].max(axis=0), (boxes[:, :2] + boxes[:, 2:]).min(axis=0)
    return {"viewport": viewport, "scissor": (*start.tolist(), *(end - start).clip(0).tolist())}


def _submit(
    device: Device, scene: Scene, frame: Frame, layers: Sequence[Layer], clear: bool | str | tuple[float, ...]
) -> None:
    """The backdrop, the layers with any water among them, the effects and the labels.

    Over another picture, the backdrop and the sky's effects are left out, since they would change all of it.
    If `clear` is a colour, that takes the backdrop's place, but water still reflects the backdrop.
    """
    wireframe = device.wireframe
    with device.preserved(**frame_settings(device, scene, frame)):
        if clear is True:
            draw_backdrop(device, scene, frame)
        elif clear:
            device.clear(clear if isinstance(clear, tuple) else None)
        with device.preserved(wireframe=True) if wireframe else nullcontext():
            if scene.water is None and not scene.water_detail:
                draw_layers(device, layers)
            else:
                from renderer.game.water.passes import draw_with_water

                draw_with_water(device, scene, frame, layers)
        for effect in _effects(scene):
            with device.preserved():
                if not isinstance(effect, FromSky):
                    effect(device, frame.time, frame.camera)
                elif clear not in (False, "depth") and (sky := frame.lighting.sky):
                    sky.draw_effects(device, scene if clear is True else replace(scene, backdrop=None), frame)
        if scene.labels:
            device.submit(scene.labels)


def _effects(scene: Scene) -> Sequence[Effect]:
    effects = scene.effects
    if not isinstance(effects, Sequence) or not all(map(callable, effects)):
        raise validate.wrong("a scene's effects", "a list of functions", effects)
    return effects


def photograph(
    device: Device,
    scene: Scene,
    time: float = 0.0,
    *,
    size: Sequence[int] | None = None,
    transparent: bool = False,
) -> NDArray[np.uint8]:
    """The scene as RGBA that is fit to save: opaque, or with the background taken out.

    The framebuffer's own alpha is not coverage, so transparency comes from drawing over black and over white.
    With a `size`, the picture is drawn beside the device's own framebuffer, with the same multisampling.
    """
    if size is not None:
        with validate.instance("device", device, Device)._beside(validate.size("the size", size)):
            return photograph(device, scene, time, transparent=transparent)
    if not transparent:
        with validate.instance("device", device, Device).batch():
            draw_scene(device, scene, time)
            pixels: NDArray[np.uint8] = device.read()
        pixels[..., 3] = 255
        return pixels
    scene = replace(scene, camera=validate.instance("scene", scene, Scene).camera_in_use())
    black, through = _over_black(device, scene, time)
    if scene.effects:  # an effect that blurs lets the white into the edges of what is solid
        through = np.minimum(through, _over_black(device, replace(scene, effects=()), time)[1])
    return _unmixed(black, through)


def _over_black(device: Device, scene: Scene, time: float) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """The picture over black, and how much brighter its R, G and B are over white."""
    pictures = []
    with validate.instance("device", device, Device).batch():
        for grey in 0.0, 1.0:
            _draw_frame(device, scene, time, (grey,) * 3)
            pictures.append(device.read())
    black, white = pictures
    return black, np.maximum(white, black)[..., :3] - black[..., :3]


def _unmixed(black: NDArray[np.uint8], through: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """The straight-alpha picture that is `black` over black, and lets about `through` of a white one by."""
    # A glow hides nothing but needs as much alpha as it is bright. Over white it clips, which gives that.
    alpha = 255 - np.minimum(np.minimum(through[..., 0], through[..., 1]), through[..., 2])[..., None]
    pixels = np.empty_like(black)
    pixels[..., :3] = (black[..., :3] * np.uint16(255) + alpha // 2) // np.maximum(alpha, 1)
    pixels[..., 3:] = alpha
    return pixels


def device_for(scene: Scene, size: Sequence[int] | None = None, samples: int | None = None) -> Device:
    """An offscreen device with the scene's own size and multisampling, unless others are given."""
    validate.instance("scene", scene, Scene)
    size = scene.size if size is None else size
    if samples is None:
        return Device.offscreen(size, max_samples=scene.samples)
    return Device.offscreen(size, samples=samples)


def render(
    scene: Scene,
    size: Sequence[int] | None = None,
    *,
    time: float = 0.0,
    transparent: bool = False,
    samples: int | None = None,
) -> NDArray[np.uint8]:
    """One picture of the scene, on a device of its own: (height, width, RGBA), top row first."""
    with device_for(scene, size, samples) as device:
        return photograph(device, scene, time, transparent=transparent)


def probe(scene: Scene, x: int, y: int, time: float = 0.0) -> "list[Hit]":
    """Each fragment at a pixel, in the order drawn. The picture is of `scene.size`, with no multisampling."""
    with (
        Device.offscreen(validate.instance("scene", scene, Scene).size) as device,
        device.probing(x, y) as hits,
    ):
        draw_scene(device, scene, time)
    return hits
