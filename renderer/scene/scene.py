"""All that a picture needs, for the window and for offscreen alike."""

import io
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from renderer import validate
from renderer.gx.client import Client
from renderer.gx.liquid import WaterDetail
from renderer.limits import MAX_TEXTURE_SIDE
from renderer.scene.camera import Camera
from renderer.scene.draw_list import DrawList
from renderer.scene.fog import Fog, FogInfo
from renderer.scene.layer import Layer
from renderer.scene.light import Light
from renderer.scene.water import Water

if TYPE_CHECKING:
    from renderer import Device, Sky

T = TypeVar("T")
# A value, or a function of the time in seconds and the camera that gives one.
Varying: TypeAlias = T | Callable[[float, Camera], T]
Drawn = DrawList | Sequence[Layer]
Effect = Callable[["Device", float, Camera], None]


def value_at(varying: Varying[T], time: float, camera: Camera) -> T:
    return varying(time, camera) if callable(varying) else varying


def as_layers(drawn: Drawn) -> Sequence[Layer]:
    if isinstance(drawn, DrawList):
        return [Layer(drawn)]
    if not isinstance(drawn, Sequence) or not all(isinstance(layer, Layer) for layer in drawn):
        raise validate.wrong("a scene's draws", "a DrawList or a list of Layers", drawn)
    return drawn


class Clip(NamedTuple):
    """Another animation that a scene can play in place of its `draws`."""

    name: str
    duration: float
    draws: Callable[[float, Camera], Drawn]


@dataclass
class Scene(validate.FixedAttributes):
    """All that a picture needs. A `Varying` field can be a function of the time in seconds and the camera."""

    draws: Varying[Drawn] = field(default_factory=DrawList)
    camera: Camera | None = None  # None: one that shows all the draws at time 0
    _: KW_ONLY
    background: Varying[Sequence[float]] = (0.11, 0.12, 0.15, 1.0)
    client: Client | None = None  # None: the device's
    lights: Varying[Sequence[Light] | None] = None
    fog: Varying[Fog | FogInfo | None] = None
    interior: bool = False  # whether the camera is indoors, for a FogInfo
    water: Water | None = None
    water_detail: WaterDetail | None = None  # None: a Water's own, and OldWater for a world's liquids
    sky: "Sky | None" = None  # supplies the fields that follow the hour; see `under_sky`
    backdrop: Varying[Drawn | None] = None  # drawn first; left out of a transparent picture
    labels: DrawList | None = None  # drawn last. The viewer's keys change neither of the two.
    effects: Sequence[Effect] = ()  # each is called after the draws and before the labels
    bounds: Callable[[float], ArrayLike] | None = None  # gives `points`, where shaders move the vertices
    duration: float = 0.0  # of one loop, in seconds; 0 for a still scene
    size: tuple[int, int] = (768, 768)  # of the picture, where none is asked for
    samples: int = 4  # of multisampling, likewise; a driver with fewer uses all that it has
    title: str = ""
    fly_speed: float = 0.0  # in units a second; with one, the viewer flies and does not orbit
    clips: Sequence[Clip] = ()
    variant: str = ""  # which of `variants` it is
    variants: Mapping[str, Callable[[], "Scene"]] = field(default_factory=dict)  # such as other displays
    files: Collection[Path] = ()  # that it was made from; the viewer reloads when one changes

    def layers_at(self, time: float, camera: Camera) -> Sequence[Layer]:
        """The scene's draws at that moment. A plain list is one layer."""
        return as_layers(self.draws(time, camera) if callable(self.draws) else self.draws)

    def draws_at(self, time: float, camera: Camera) -> DrawList:
        """The draws of all the layers as one list, to be looked at."""
        layers = self.layers_at(time, camera)
        return layers[0].draws if len(layers) == 1 else DrawList.joined(layer.draws for layer in layers)

    def camera_in_use(self) -> Camera:
        """The scene's camera. A scene without one is given one now."""
        if self.camera is None:
            width, height = validate.integers("a scene's size", self.size, 2, 1, MAX_TEXTURE_SIDE)
            self.camera = Camera.framing(self.points(), aspect=width / height)
        return validate.instance("a scene's camera", self.camera, Camera)

    def points(self, time: float = 0.0) -> NDArray[np.float32]:
        """World-space points whose hull holds every draw: for `Camera.framing`."""
        if self.bounds is not None:
            return np.asarray(self.bounds(time), np.float32).reshape(-1, 3)
        draws = self.draws_at(time, self.camera or Camera())
        numbers = draws.range_numbers
        placed = np.split(
            draws.transforms[np.argsort(numbers, kind="stable")], np.cumsum(np.bincount(numbers))
        )
        clouds = [np.empty((0, 3), np.float32)]
        for part, transforms in zip(draws.catalog.ranges, placed, strict=False):
            if not len(transforms):
                continue
            local = part.positions()
            if len(local) * len(transforms) > 100_000:
                ends = np.nanmin(local, axis=0), np.nanmax(local, axis=0)
                local = np.stack(np.meshgrid(*np.transpose(ends)), axis=-1).reshape(8, 3)
            world = local @ transforms[:, :3, :3].transpose(0, 2, 1) + transforms[:, None, :3, 3]
            clouds.append(world.reshape(-1, 3))
        return np.concatenate(clouds)

    def _repr_png_(self) -> bytes:
        """Makes a notebook show the scene as a picture."""
        from PIL import Image

        from renderer import render  # the one import against the flow: a notebook asks the value itself

        file = io.BytesIO()
        Image.fromarray(render(self)).save(file, "PNG")
        return file.getvalue()
