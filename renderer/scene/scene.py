"""All that a picture needs, for the window and for offscreen alike."""

from __future__ import annotations

import io
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from types import EllipsisType
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from renderer import validate
from renderer.arrays import box_corners, transformed
from renderer.errors import GxError
from renderer.gx.client import Client
from renderer.gx.liquid import WaterDetail
from renderer.limits import MAX_CLUTTER_DISTANCE, MAX_VIEW_DISTANCE
from renderer.scene.camera import Camera
from renderer.scene.draw_list import DrawList
from renderer.scene.fog import Fog, FogInfo
from renderer.scene.frame import BACKGROUND, CLUTTER_DISTANCE, Frame, FrameSource, Lighting
from renderer.scene.layer import Layer
from renderer.scene.light import Light

if TYPE_CHECKING:
    from renderer import Device, Sky, World
    from renderer.scene.water import Water

_LAKE = 1  # the LiquidType that a Water counts as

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


class FallbackLights(tuple[Light, ...]):
    """Lights that apply only while the scene has no sky, as a world of models alone has none."""

    lamps = ()


@dataclass(frozen=True)
class FromSky:
    """A placeholder in a scene's field, or among its effects, for a value that the sky supplies.

    `draw_scene` takes the value from the frame. Called like any other function in that field, it computes the
    value from its own `sky` and `world`.
    """

    field: str
    sky: Sky | None
    world: World | None
    lamps: tuple[Light, ...] = ()  # the point lights that join the sky's own

    def __call__(self, *arguments: Any) -> Any:
        *device, time, camera = arguments  # an effect is also given the device
        scene = Scene(sky=self.sky, world=self.world, lights=self, fog=self, background=self, backdrop=self)
        frame = scene._frame_at(time, camera)
        if self.field == "effects":
            return sky.draw_effects(device[0], scene, frame) if (sky := frame.lighting.sky) else None
        return scene._backdrop(frame) if self.field == "backdrop" else getattr(frame.lighting, self.field)


class Clip(NamedTuple):
    """Another animation that a scene can play in place of its `draws`."""

    name: str
    duration: float
    draws: Callable[[float, Camera], Drawn]


@dataclass
class Scene(validate.FixedAttributes):
    """All that a picture needs: its draws, camera, lights, fog and size.

    A `Varying` field can be a function of the time in seconds and the camera.
    """

    draws: Varying[Drawn] = field(default_factory=DrawList)
    camera: Camera | validate.MaybeNone = None  # None: one that shows all the draws at time 0
    _: KW_ONLY
    background: Varying[Sequence[float]] = BACKGROUND
    client: Client | int | str | None = None  # None: the world's, or else the device's
    lights: Varying[Sequence[Light] | None] = None
    fog: Varying[Fog | FogInfo | None] = None
    interior: bool = False  # whether the camera is indoors, for a FogInfo
    water: Water | validate.MaybeNone = None
    water_detail: WaterDetail | int | str | None = None  # None: a Water's own, and OldWater for liquids
    sky: Sky | None = None  # supplies the fields that follow the hour; see `under_sky`
    world: World | None = None  # the world that it shows, if any; see `World.scene`
    doodad_distance: float = 1.0  # multiplies the distances at which doodads fade; with math.inf, none fade
    # The yards of a map that are drawn in detail. None is 777, or all of a small map.
    view_distance: float | None = None
    clutter_distance: float = CLUTTER_DISTANCE  # yards within which grass and pebbles are drawn; 0 for none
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
    variants: Mapping[str, Callable[[], Scene]] = field(default_factory=dict)  # such as other displays
    files: Collection[Path] = ()  # its source files; the viewer reloads when one changes

    def layers_at(self, time: float, camera: Camera) -> Sequence[Layer]:
        """The scene's draws at that moment. A plain list is one layer."""
        if isinstance(self.draws, FrameSource):
            return self._layers(self._frame_at(time, camera))
        return self._layers(Frame(time, camera))

    def draws_at(self, time: float, camera: Camera) -> DrawList:
        """The draws of all the layers as one list, for inspection."""
        layers = self.layers_at(time, camera)
        return layers[0].draws if len(layers) == 1 else DrawList.joined(layer.draws for layer in layers)

    def camera_in_use(self) -> Camera:
        """The scene's camera. A scene without one is given one now."""
        if self.camera is None:
            width, height = validate.size("a scene's size", self.size)
            self.camera = Camera.framing(self.points(), aspect=width / height)
        return validate.instance("a scene's camera", self.camera, Camera)

    def points(self, time: float = 0.0) -> NDArray[np.float32]:
        """World-space points whose hull holds every draw: for `Camera.framing`."""
        if self.bounds is not None:
            return np.asarray(self.bounds(time), np.float32).reshape(-1, 3)
        draws = self.draws_at(time, self.camera or Camera())
        numbers = draws._range_numbers
        placed = np.split(
            draws.transforms[np.argsort(numbers, kind="stable")], np.cumsum(np.bincount(numbers))
        )
        clouds = [np.empty((0, 3), np.float32)]
        for part, transforms in zip(draws._catalog.ranges, placed, strict=False):
            if not len(transforms):
                continue
            local = part.positions()
            if len(local) * len(transforms) > 100_000:
                local = box_corners(np.array([np.nanmin(local, axis=0), np.nanmax(local, axis=0)]))
            clouds.append(transformed(local, transforms).reshape(-1, 3))
        return np.concatenate(clouds)

    # The steps of a frame, which `draw_scene` takes in turn.

    def _new_frame(self, time: float, camera: Camera) -> Frame:
        if (distance := self.doodad_distance) != math.inf:
            distance = validate.positive("doodad_distance", distance)
        frame = Frame(time, camera, camera.picture, camera.software, distance)
        if self.view_distance is not None:
            frame.view_distance = validate.number("view_distance", self.view_distance, 1, MAX_VIEW_DISTANCE)
        frame.clutter_distance = validate.number(
            "clutter_distance", self.clutter_distance, 0, MAX_CLUTTER_DISTANCE
        )
        frame.may_reflect = self.water is not None or bool(self.water_detail)
        return frame

    def _locate(self, frame: Frame) -> None:
        location = frame.location
        if self.world is not None:
            self.world._locate(frame)
        if self.water is not None and not location.liquid_type:
            from renderer.scene.water import Water  # which a scene without one need not load

            water = validate.instance("a scene's water", self.water, Water)
            location.under_water = water.covers(frame.camera.eye)
            location.liquid_type = _LAKE * location.under_water

    def _light(self, frame: Frame) -> None:
        time, camera, location = frame.time, frame.camera, frame.location
        sky = self.world._sky_for(self.sky) if self.world else self.sky
        if sky and not self.world and not self._takes_from_the_sky():
            raise GxError("a Sky is given to a scene by under_sky(scene, sky=...), not by setting its field")
        state = sky._state(frame, self.world) if sky else None
        lights: Sequence[Light] | None
        if state and isinstance(self.lights, FromSky | FallbackLights):
            lights = (*state.daylight.lights, *self.lights.lamps)
        elif isinstance(self.lights, FromSky):
            lights = self.lights.lamps or None
        else:
            lights = value_at(self.lights, time, camera)
        fog = (state and state.fogs) if isinstance(self.fog, FromSky) else value_at(self.fog, time, camera)
        indoors: Fog | EllipsisType | None = ...
        if isinstance(fog, FogInfo):
            slots, underwater = fog, location.liquid_type > 0
            fog = slots.choose(interior=self.interior and not location.in_scenery, underwater=underwater)
            if location.in_scenery and (own := slots.choose(interior=True, underwater=underwater)) != fog:
                indoors = own
        if isinstance(self.background, FromSky):
            background = state.background if state else BACKGROUND
        else:
            background = value_at(self.background, time, camera)
        frame.lighting = Lighting(lights, fog, indoors, background, state)

    def _frame_at(self, time: float, camera: Camera) -> Frame:
        """The first three steps, for a caller that has only a time and a camera, and draws nothing."""
        frame = self._new_frame(time, camera.mirror_of or camera)
        self._locate(frame)
        self._light(frame)
        return frame.mirrored(camera) if camera.mirror_of else frame

    def _backdrop(self, frame: Frame) -> Sequence[Layer]:
        if isinstance(self.backdrop, FromSky):
            return sky.backdrop(frame) if (sky := frame.lighting.sky) else ()
        backdrop: Drawn | None = value_at(self.backdrop, frame.time, frame.camera)
        return as_layers(backdrop or ())

    def _layers(self, frame: Frame) -> Sequence[Layer]:
        if isinstance(self.draws, FrameSource):
            return self.draws.layers(frame)
        return as_layers(self.draws(frame.time, frame.camera) if callable(self.draws) else self.draws)

    def _client_or(self, default: Client) -> Client:
        client = self.world._client() if self.client is None and self.world else self.client
        return default if client is None else Client.of(client)

    def _takes_from_the_sky(self) -> bool:
        values = self.background, self.fog, self.backdrop, self.lights, *self.effects
        return any(isinstance(each, FromSky) for each in values)

    def _repr_png_(self) -> bytes:
        """Makes a notebook show the scene as a picture."""
        from PIL import Image

        from renderer import render  # not at the top, since rendering imports this module

        file = io.BytesIO()
        Image.fromarray(render(self)).save(file, "PNG")
        return file.getvalue()
