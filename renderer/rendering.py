"""Drawing a Scene: the one path that the window, the command and `render` share."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from renderer import validate
from renderer.gl.device import Device
from renderer.layers import draw_backdrop, draw_layers
from renderer.scene.frame import Frame
from renderer.scene.layer import Layer
from renderer.scene.scene import Effect, FromSky, Scene

if TYPE_CHECKING:
    from renderer.scene.hit import Hit


def draw_scene(device: Device, scene: Scene, time: float = 0.0) -> None:
    """Clear the device's framebuffer and draw the scene as it is at `time`, in seconds."""
    validate.instance("device", device, Device)
    time = validate.number("time", time)
    camera = validate.instance("scene", scene, Scene).camera_in_use()
    with device.batch():
        width, height = device.viewport[2:] if device.viewport else device.size
        if not width or not height:
            return
        # 1. Make the frame: the time, the camera, the size and the driver.
        frame = scene._new_frame(time, camera.for_picture(width, height, device.software))
        frame.max_buffer_rows = device.max_buffer_rows
        # 2. Load what it needs, and find where the camera is.
        scene._locate(frame)
        # 3. Work out the light and the fog there.
        scene._light(frame)
        # 4 and 5. Cull, and make the lists of each phase: opaque, liquid and blended.
        layers = scene._layers(frame)
        # 6. Submit.
        _submit(device, scene, frame, layers)


def _submit(device: Device, scene: Scene, frame: Frame, layers: Sequence[Layer]) -> None:
    """The backdrop, the layers with any water among them, the effects and the labels."""
    wireframe = device.wireframe
    with device.preserved(
        client=scene._client_or(device.client),
        view=frame.camera.precise_view,
        projection=frame.camera.projection(frame.aspect),
        time=frame.time,
        lights=frame.lighting.lights,
        fog=frame.lighting.fog,
        wireframe=False,
    ):
        draw_backdrop(device, scene, frame)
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
                elif sky := frame.lighting.sky:
                    sky.draw_effects(device, scene, frame)
        if scene.labels:
            device.submit(scene.labels)


def _effects(scene: Scene) -> Sequence[Effect]:
    effects = scene.effects
    if not isinstance(effects, Sequence) or not all(map(callable, effects)):
        raise validate.wrong("a scene's effects", "a list of functions", effects)
    return effects


def photograph(
    device: Device, scene: Scene, time: float = 0.0, *, transparent: bool = False
) -> NDArray[np.uint8]:
    """The scene as RGBA that is fit to save: opaque, or with the background taken out.

    The framebuffer's own alpha is not coverage, so transparency comes from drawing over black and over white.
    """
    if not transparent:
        draw_scene(device, scene, time)
        pixels: NDArray[np.uint8] = device.read()
        pixels[..., 3] = 255
        return pixels
    camera = validate.instance("scene", scene, Scene).camera_in_use()
    bare = replace(scene, camera=camera, backdrop=None)
    black, through = _over_black(device, bare, time)
    if scene.effects:  # an effect that blurs lets the white into the edges of what is solid
        through = np.minimum(through, _over_black(device, replace(bare, effects=()), time)[1])
    return _unmixed(black, through)


def _over_black(device: Device, scene: Scene, time: float) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """The picture over black, and how much brighter its R, G and B are over white."""
    black, white = (photograph(device, replace(scene, background=(grey,) * 3), time) for grey in (0.0, 1.0))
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
