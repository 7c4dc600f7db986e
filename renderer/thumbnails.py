"""One file to one picture, as a job for any pool of processes or threads, and for `gxr render`."""

import threading
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

import renderer as gx
from renderer import validate
from renderer.blank import warn_if_blank
from renderer.errors import NoDeviceError
from renderer.files.disk import StrPath, checked_path, refuse_an_input
from renderer.files.file import File
from renderer.files.pictures import check_image_path, write_image
from renderer.files.search import Search, SourceLike
from renderer.kinds import class_of
from renderer.rendering import device_for
from renderer.scene_options import scene_with

SIZE = (256, 256)

_MAX_DEVICES = 2  # for each thread: one with multisampling, and one without for textures


class _Devices(threading.local):
    """Making a device takes longer than drawing a thumbnail, so each thread keeps those that it used last."""

    def __init__(self) -> None:
        self._kept: dict[object, gx.Device] = {}

    def get(self, scene: gx.Scene, samples: int | None) -> gx.Device:
        if (key := (tuple(scene.size), scene.samples, samples)) not in self._kept:
            if len(self._kept) == _MAX_DEVICES:
                self._kept.pop(next(iter(self._kept))).close()
            try:
                self._kept[key] = device_for(scene, samples=samples)
            except gx.GxError as error:
                raise NoDeviceError(error.text) from None
        return self._kept[key]


_devices = _Devices()
_keywords = cache(validate.keywords_of)


def thumbnail(
    source: "SourceLike | gx.Scene | gx.Texture | gx.Model | gx.Building | gx.Terrain",
    output: StrPath,
    *,
    size: Sequence[int] | None = None,
    time: float | None = None,
    transparent: bool = False,
    samples: int | None = None,
    **options: Any,
) -> None:
    """Draw a texture, model, building or terrain file, and save the picture as `output`.

    The picture is 256 pixels square by default. Further options are those of the `open` and the `scene` of
    the file's kind, such as `data` and `angle`. The source can also be what `load` gave, or a Scene,
    which has a size of its own.
    """
    check_image_path(checked_path(output))
    if isinstance(source, gx.Scene):
        scene, file = scene_with(source, {**options, "size": size}), None
    else:
        thing, file = (source, None) if hasattr(source, "scene") else _opened(source, options)
        if "still" in _keywords(type(thing).scene):  # a model is framed for the moment that is shown
            options = {"still": True, "time": time, **options}
        scene = thing.scene(size=SIZE if size is None else size, **options)

    refuse_an_input(output, scene.files)
    write_image(output, picture_of(scene, file, time or 0.0, transparent, samples))


def picture_of(
    scene: gx.Scene, file: object, time: float, transparent: bool, samples: int | None
) -> NDArray[np.uint8]:
    """RGB, or RGBA if it is `transparent`. If the picture is blank, a warning about `file` says why."""
    pixels = gx.photograph(_devices.get(scene, samples), scene, time, transparent=transparent)
    warn_if_blank(file, pixels, scene, time)
    # Pillow drops the alpha faster than it can take in a slice of three channels.
    return pixels if transparent else np.asarray(Image.fromarray(pixels).convert("RGB"))


def _opened(source: Any, options: dict[str, Any]) -> tuple[Any, File]:
    """What the file holds, and the file. The options that are for opening it are taken out of the dict."""
    search = Search.of(source, options.pop("data", ()))
    kind = class_of(search.file)
    opening = {name: options.pop(name) for name in _keywords(kind.open) if name in options}
    return kind.open(search, **opening), search.file
