"""One model to one picture, as a job for any pool of processes or threads."""

import os
import threading
from collections.abc import Sequence
from typing import Any

import renderer as gx
from renderer.files.disk import StrPath
from renderer.files.pictures import check_image_path, write_image
from renderer.game.model.blank import warn_if_blank
from renderer.game.model.model import ClientLike, Model

SIZE = (256, 256)


class _Worker(threading.local):
    """What each thread keeps from one job to the next."""

    def __init__(self) -> None:
        self._device: tuple[object, gx.Device] | None = None

    def device(self, scene: gx.Scene, samples: int | None) -> gx.Device:
        if self._device and self._device[0] != (scene.size, samples):
            self._device[1].close()
            self._device = None
        if not self._device:
            most = scene.samples if samples is None else None
            device = gx.Device.offscreen(scene.size, samples=samples or 0, max_samples=most)
            self._device = (scene.size, samples), device
        return self._device[1]


_worker = _Worker()


def thumbnail(
    source: StrPath,
    target: StrPath,
    *,
    size: Sequence[int] = SIZE,
    animation: int | str | None = None,
    time: float | None = None,
    angle: Sequence[float] | None = None,
    camera: int | None = None,
    client: ClientLike = None,
    background: Sequence[float] | None = None,
    samples: int | None = None,
    transparent: bool = False,
    **options: Any,
) -> None:
    """Draw the model in `source` and save it as `target`. Further options are those of `Model.open`."""
    check_image_path(target)
    model = Model.open(source, **options)
    scene = model.scene(
        animation, size=size, angle=angle, camera=camera, time=time, client=client, still=True
    )
    if os.path.realpath(target) in map(os.path.realpath, scene.files):
        raise gx.GxError(f"the output {target} is one of its files; name another output", source)
    if background is not None:
        scene.background = background
    pixels = gx.photograph(_worker.device(scene, samples), scene, time or 0.0, transparent=transparent)
    warn_if_blank(source, pixels, scene, time or 0.0)
    write_image(target, pixels if transparent else pixels[..., :3])
