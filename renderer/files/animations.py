"""Animated GIF, WebP and PNG files."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from renderer.errors import GxError, warn
from renderer.files.disk import StrPath, checked_suffix, replacing
from renderer.limits import MAX_ANIMATION_PIXELS, MAX_FRAMES

# A format's options, and the milliseconds that its delays are whole multiples of.
FORMATS: dict[str, tuple[dict[str, Any], int]] = {
    ".gif": ({"format": "GIF"}, 10),
    ".webp": ({"format": "WEBP", "quality": 90, "method": 2}, 1),
    ".png": ({"format": "PNG", "compress_level": 1}, 1),
}
SHORTEST_DELAY = 20  # browsers stretch a shorter one to 100 ms


def write_animation(
    path: StrPath,
    frames: Callable[[int], Iterable[NDArray[np.uint8]]],
    count: int,
    size: tuple[int, int],
    seconds: float,
) -> None:
    """Save a loop of `seconds`. `frames(n)` gives it as n RGBA frames of `size`, evenly spaced.

    The name and the limits are checked before a frame is made. A loop that is too short for `count` frames
    gets fewer, so that it plays at its true speed.
    """
    suffix = checked_suffix(path, FORMATS, "an animation")
    most = min(MAX_FRAMES, MAX_ANIMATION_PIXELS // (size[0] * size[1]))
    if not 1 <= count <= most:
        raise GxError(f"an animation of {size[0]}x{size[1]} can have 1 to {most} frames, not {count}", path)
    if count > (fitting := max(1, round(seconds * 1000) // SHORTEST_DELAY)):
        warn(
            "fewer-frames",
            f"it has {fitting} frames, not {count}: the loop lasts {seconds:g} s, "
            f"and players slow down a frame shorter than {SHORTEST_DELAY} ms",
            path,
        )
        count = fitting
    options, tick = FORMATS[suffix]
    ends = np.rint(np.linspace(0, seconds * 1000 / tick, count + 1)) * tick
    delays = np.diff(ends).clip(SHORTEST_DELAY, 65000).astype(int).tolist()
    images = [Image.fromarray(frame) for frame in frames(count)]
    opaque = all(image.getchannel("A").getextrema()[0] == 255 for image in images)
    for number, image in enumerate(images):
        if suffix == ".gif":
            images[number] = _palettised(image, opaque)
        elif opaque:
            images[number] = image.convert("RGB")
    if suffix == ".gif" and not opaque:
        options = options | {"transparency": 255, "disposal": 2}  # or each frame shows through the next
    with replacing(path) as file:
        duration = delays if count > 1 else delays[0]
        try:
            images[0].save(
                file, save_all=True, append_images=images[1:], duration=duration, loop=0, **options
            )
        except (ValueError, RuntimeError) as error:  # a size that the format cannot hold
            raise GxError(str(error)) from None


def _palettised(image: Image.Image, opaque: bool) -> Image.Image:
    """255 colours, dithered, which keeps a sky from banding; index 255 is clear."""
    rgb = image.convert("RGB")
    result = rgb.quantize(palette=rgb.reduce(2).quantize(255))
    if not opaque:
        result.putpalette([*(result.getpalette() or []), *[0] * 768][:768])
        result.paste(255, mask=image.getchannel("A").point(lambda alpha: 255 * (alpha < 128)))
    return result
