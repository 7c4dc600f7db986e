"""All that a picture needs, for the window and for offscreen alike."""

import io
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from renderer import checks
from renderer.gx.client import Client
from renderer.limits import MAX_TEXTURE_SIDE
from renderer.scene.camera import Camera
from renderer.scene.draw_list import DrawList
from renderer.scene.fog import Fog, FogInfo
from renderer.scene.light import Light
from renderer.scene.water import Water

Animation = Callable[[float, Camera], DrawList]


class Clip(NamedTuple):
    """Another animation that a scene can play in place of its `draws`."""

    name: str
    duration: float
    draws: Animation


@dataclass
class Scene:
    """`draws` is a DrawList, or a function that gives one for a time in seconds and a camera."""

    draws: DrawList | Animation = field(default_factory=DrawList)
    camera: Camera | None = None  # None: one that shows all the draws at time 0
    _: KW_ONLY
    background: Sequence[float] = (0.11, 0.12, 0.15, 1.0)
    client: Client | None = None  # None: the device's
    lights: Sequence[Light] | None = None
    fog: Fog | FogInfo | None = None
    interior: bool = False  # whether the camera is indoors, for a FogInfo
    water: Water | None = None
    backdrop: DrawList | None = None  # drawn first; left out of a transparent picture
    labels: DrawList | None = None  # drawn last. The viewer's keys change neither of the two.
    duration: float = 0.0  # of one loop, in seconds; 0 for a still scene
    size: tuple[int, int] = (768, 768)  # of the picture, where none is asked for
    samples: int = 4  # of multisampling, likewise
    title: str = ""
    clips: Sequence[Clip] = ()
    variant: str = ""  # which of `variants` it is
    variants: Mapping[str, Callable[[], "Scene"]] = field(default_factory=dict)  # other looks of its subject
    files: Sequence[Path] = ()  # that it was made from; the viewer reloads when one changes

    def draws_at(self, time: float, camera: Camera) -> DrawList:
        draws = self.draws(time, camera) if callable(self.draws) else self.draws
        return checks.instance("a scene's draws", draws, DrawList)

    def camera_in_use(self) -> Camera:
        """The scene's camera. A scene without one is given one now."""
        if self.camera is None:
            width, height = checks.integers("a scene's size", self.size, 2, 1, MAX_TEXTURE_SIDE)
            self.camera = Camera.framing(self.points(), aspect=width / height)
        return checks.instance("a scene's camera", self.camera, Camera)

    def points(self, time: float = 0.0) -> NDArray[np.float32]:
        """World-space points whose hull holds every draw: for `Camera.framing`."""
        draws = self.draws_at(time, self.camera or Camera())
        part_of = np.array(draws.part_of)
        order = np.argsort(part_of, kind="stable")
        placed = np.split(draws.transforms[order], np.cumsum(np.bincount(part_of.astype(int)))[:-1])
        clouds = [np.empty((0, 3), np.float32)]
        for part, transforms in zip(draws.parts, placed, strict=False):
            local = part.positions()
            if len(local) * len(transforms) > 100_000:
                ends = np.nanmin(local, axis=0), np.nanmax(local, axis=0)
                local = np.stack(np.meshgrid(*np.transpose(ends)), axis=-1).reshape(8, 3)
            world = local @ transforms[:, :3, :3].transpose(0, 2, 1) + transforms[:, None, :3, 3]
            clouds.append(world.reshape(-1, 3))
        return np.concatenate(clouds)

    def _repr_png_(self) -> bytes:
        """Makes a notebook show the scene as a picture."""
        from renderer import render  # the one import against the flow: a notebook asks the value itself

        file = io.BytesIO()
        Image.fromarray(render(self)).save(file, "PNG")
        return file.getvalue()
