"""All that is drawn of one map's sky, in the client's order: dome, stars, discs, clouds and sky models."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

import renderer as gx
from renderer import validate
from renderer.errors import warn
from renderer.files.lookup import Files
from renderer.files.search import Search
from renderer.game.sky import discs, dome, pictures
from renderer.game.sky.bands import SkyModel, value_at
from renderer.game.sky.daylight import Daylight
from renderer.game.sky.screen_effects import ScreenEffect
from renderer.kinds import MODEL, kind_of
from renderer.scene.frame import Frame
from renderer.scene.scene import FromSky
from renderer.scene.templates import Templates

if TYPE_CHECKING:  # a model's scene can have a sky, so the sky gets its models through `gx.load`
    from renderer.game.model.as_sky import SkyModelDraws

_DRIFT = 0.002  # the clouds' speed, in texture widths per second
_SPANS_THE_DAY = 0x1  # a flag of LightSkybox: the model's animation plays once in a day
_DATA_ROWS = 6
_GLARE_BEGINS = 0.7  # the cosine of the angle between the view and the disc


class SkyState(NamedTuple):
    """All that a Sky gives one frame."""

    draws: "SkyDraws"
    daylight: Daylight  # at the camera, which can be in a liquid
    fogs: gx.FogInfo
    background: Sequence[float]
    seen: Daylight | None  # the light that colours the sky; None where no sky is seen
    wind: float
    effect: str

    def backdrop(self, frame: Frame) -> list[gx.Layer]:
        return self.draws.layers(frame, self.seen, self.wind) if self.seen else []

    def draw_effects(self, device: gx.Device, scene: gx.Scene, frame: Frame) -> None:
        """The glare, and the screen effect unless the scene has one of its own."""
        if (
            isinstance(scene.backdrop, FromSky)
            and self.seen is self.daylight
            and not frame.camera.orthographic
        ):
            self.draws.draw_glare(device, frame, self.daylight, self.wind)
        if self.effect != "none" and not any(isinstance(each, ScreenEffect) for each in scene.effects):
            name = "underwater" if self.daylight.underwater and self.effect == "glow" else self.effect
            # The glow is rounded to 1/255, so that the cached effect serves many frames as lights blend.
            _screen_effect(name, glow=round(self.daylight.glow * 255) / 255)(device, frame.time, frame.camera)


_screen_effect = lru_cache(maxsize=4)(ScreenEffect)


class SkyDraws:
    """The shaders centre the sky on the camera, so its list is made again only when its colours change."""

    def __init__(self, data: Files | Search) -> None:
        self._data, self._templates = data, Templates()
        self._models: dict[str, SkyModelDraws | None] = {}
        self._skybox: tuple[object, SkyModelDraws] | None = None  # the last model shown, and its draws
        self._pictures: dict[str, gx.Texture | None] = {}
        self._layers_key: object = None
        self._layers: list[gx.Layer] = []

    def layers(self, frame: Frame, daylight: Daylight, wind: float) -> list[gx.Layer]:
        """The backdrop."""
        time, camera, indoors = frame.time, frame.camera, frame.location.interior
        shown, layers = self._sky_models(frame, daylight), []
        if not any(row.covers for row, _ in shown) and (indoors or _sees_above_the_horizon(frame)):
            layers = self._ordinary_sky(daylight, indoors, wind).copy()
            starlight = value_at(discs.STARLIGHT, daylight.hour)
            if starlight and not camera.orthographic and (stars := self._model(discs.STAR_MODEL)):
                layers[1:1] = stars.layers(time, camera, starlight)
        for row, model in () if camera.orthographic else shown:
            layers += model.layers(
                time, camera, row.weight, daylight.hour if row.flags & _SPANS_THE_DAY else None
            )
        return layers

    def draw_glare(self, device: gx.Device, frame: Frame, daylight: Daylight, wind: float) -> None:
        """Add the sun's or the moon's glare over the finished world, as far as its disc can be seen."""
        time, camera, hour = frame.time, frame.camera, daylight.hour
        for name, (disc, hours) in discs.GLARES.items():
            if not (alpha := value_at(hours, hour)):
                continue
            direction, side = disc.direction(hour), value_at(disc.size, hour)
            place = np.multiply(direction, discs.DISTANCE)
            (x, y, z), (wide, high) = (camera.view[:3, :3] @ place).tolist(), _slopes(frame)
            if abs(x) - side > -z * wide or abs(y) - side > -z * high:  # the disc is outside the picture
                continue
            facing = max((-z / discs.DISTANCE - _GLARE_BEGINS) / (1 - _GLARE_BEGINS), 0.0)
            size, least = (3 + 17 * facing, 0.5) if disc is discs.SUN else (2 * side, 0.1)
            alpha *= least + (1 - least) * facing
            alpha *= 1 - dome.cloud_alpha(direction, daylight.cloud_cover, _DRIFT * wind * time)
            alpha *= 1 - max((row.weight for row, _ in self._sky_models(frame, daylight)), default=0.0)
            if alpha > 0 and (picture := self._picture(name)):
                depth, draws = _glare(picture, device.size)
                device.capture(depth)
                data = [[(*place, size), (*daylight.sun, alpha), (side, 0, 0, 0)]]
                gx.draw_layers(device, [gx.Layer(draws.take([0], data=data), lights=None, fog=None)])

    def _ordinary_sky(self, daylight: Daylight, closed: bool, wind: float) -> list[gx.Layer]:
        """One layer, or two where the game's stars go between the dome and the rest."""
        colors = daylight.sky, daylight.sun, daylight.cloud_base, daylight.cloud_shade, daylight.cloud_sunlit
        key = colors, daylight.hour, daylight.highlight, daylight.cloud_cover, closed, wind
        if key == self._layers_key:
            return self._layers
        hour = daylight.hour
        parts = [(self._templates.number(closed, lambda: dome.dome(closed=closed)), dome.dome_data(daylight))]
        starlight = value_at(discs.STARLIGHT, hour)
        star_model = starlight and self._model(discs.STAR_MODEL)
        if starlight and not star_model:
            parts.append((self._templates.number("stars", discs.stars), [(0, 0, 0, 1), (1, 1, 1, starlight)]))
        for disc in (discs.SUN, discs.MOON, discs.SECOND_MOON):
            place, side = [discs.DISTANCE * part for part in disc.direction(hour)], value_at(disc.size, hour)
            # A corner of the disc can reach above the horizon while its middle is below.
            if place[2] > -0.75 * side and (picture := self._picture(disc.texture)):
                number = self._templates.number(disc.texture, _disc, picture)
                parts.append((number, [(*place, side), (*daylight.sun, 1.0)]))
        if daylight.cloud_cover > 0:
            to_light = discs.brightest(hour).direction(hour)
            rows = dome.cloud_data(daylight, to_light, _DRIFT * wind)
            parts.append((self._templates.number("clouds", dome.clouds), rows))
        self._layers_key, self._layers = key, []
        for drawn in (parts[:1], parts[1:]) if star_model else (parts,):
            data = np.zeros((len(drawn), _DATA_ROWS, 4), np.float32)
            for own, (_, rows) in zip(data, drawn, strict=True):
                own[: len(rows)] = rows
            draws = self._templates.take([number for number, _ in drawn], data=data)
            self._layers.append(gx.Layer(draws, lights=None, fog=None))
        return self._layers

    def _picture(self, name: str) -> gx.Texture | None:
        if name not in self._pictures:
            self._pictures[name] = pictures.picture(self._data.find, name)
        return self._pictures[name]

    def _sky_models(self, frame: Frame, daylight: Daylight) -> list[tuple[SkyModel, "SkyModelDraws"]]:
        """The sky models to draw. One that could not be opened is left out, and so hides nothing."""
        if skybox := frame.location.skybox:
            if not self._skybox or self._skybox[0] is not skybox:
                self._skybox = skybox, skybox._as_sky()
            return [(SkyModel("skybox"), self._skybox[1])]
        return [(row, model) for row in daylight.sky_models if (model := self._model(row.name))]

    def _model(self, name: str) -> "SkyModelDraws | None":
        if name not in self._models:
            self._models[name], is_stars, data = None, name == discs.STAR_MODEL, self._data
            try:
                if file := data.find(re.sub(r"(?i)\.md[lx]$", ".m2", name)):
                    search = data.at(file) if isinstance(data, Search) else Search.of(file, data)
                    if kind_of(file) is not MODEL:
                        raise gx.GxError("this is not a model", file)
                    self._models[name] = gx.load(search, display=0)._as_sky(additive=is_stars)
                elif not is_stars:
                    warn("missing-model", f"the sky model {name} is not found", subject=name)
            except gx.GxError as error:
                warn("damaged-file", f"{error.text}; the sky is drawn without it", error.file, name)
        return self._models[name]


def _disc(picture: gx.Texture) -> tuple[gx.Mesh, gx.Material]:
    return discs.quad(), discs.additive_material(picture)


def _sees_above_the_horizon(frame: Frame) -> bool:
    if frame.camera.orthographic or frame.size is None:
        return True
    (right, up, back), (wide, high) = frame.camera.view[:3, 2].tolist(), _slopes(frame)
    return bool(abs(right) * wide + abs(up) * high > back)


def _slopes(frame: Frame) -> tuple[float, float]:
    """The tangents of half the horizontal and half the vertical field of view."""
    projection = frame.camera.projection(frame.aspect)
    return 1 / projection.item(0, 0), 1 / projection.item(1, 1)


@lru_cache(maxsize=2)
def _glare(picture: gx.Texture, size: tuple[int, int]) -> tuple[gx.Texture, gx.DrawList]:
    """The texture that takes the picture's depth, and the draw that reads it."""
    depth = gx.Texture(gx.EGxTexFormat.D24X8, size)
    draw = gx.Draw(discs.quad(), discs.additive_material(picture, depth, hook="glare"), validate.IDENTITY)
    return depth, gx.DrawList([draw])
