"""The client's full-screen effects: glow, the waves under water, and the grey of death."""

import math
from dataclasses import KW_ONLY, dataclass
from functools import lru_cache
from typing import ClassVar

import renderer as gx
from renderer import validate
from renderer.caches import BoundedCache
from renderer.gx.screen import SCREEN_EFFECTS

_DOWNSCALE = 4
_MAX_KEPT = 16  # final passes that are cached, one for each amount of glow and blur

_WHOLE_VIEWPORT = gx.Mesh.from_arrays([(-1, -1, 0), (3, -1, 0), (-1, 3, 0)])
_VERTEX = '#include "effects/screen.vert"'


@dataclass(frozen=True)
class ScreenEffect:
    """One of the client's full-screen effects, to put in `Scene.effects`.

    `glow` is how much of the blurred picture's square is added to the picture.

    `blur`, from 0 to 1, mixes the blurred picture in, as drunkenness does in the client.
    """

    NAMES: ClassVar[tuple[str, ...]] = tuple(SCREEN_EFFECTS)

    name: str = "glow"
    _: KW_ONLY
    glow: float = 0.5
    blur: float = 0.0

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or self.name.lower() not in self.NAMES:
            raise validate.wrong("a screen effect", f"one of {', '.join(self.NAMES)}", self.name)
        validate.set_fields(
            self,
            name=self.name.lower(),
            glow=validate.number("glow", self.glow),
            blur=validate.number("blur", self.blur, 0, 1),
        )

    def __call__(self, device: gx.Device, time: float, camera: gx.Camera) -> None:
        """Change what the device's viewport shows. Alpha and depth stay as they are."""
        shader = SCREEN_EFFECTS[self.name]
        if shader is None or (self.name == "glow" and not self.glow and not self.blur):
            return
        size = device.size
        viewport = device.viewport or (0, 0, *size)
        passes = _passes_for(size, viewport, device.scissor or viewport)
        with device.preserved(lights=None, fog=None, clip_plane=None, wireframe=False, time=time):
            device.capture(passes.picture)
            with device.render_to(passes.blur):
                device.submit(passes.box)
                device.capture(passes.blur)
                device.submit(passes.gauss)
            device.submit(passes.final(shader, self.glow, self.blur))


class _Passes:
    """The textures and the draws for one viewport of one size of framebuffer."""

    def __init__(self, size: tuple[int, int], viewport: tuple[int, ...], scissor: tuple[int, ...]) -> None:
        self.picture = gx.Texture(gx.EGxTexFormat.Abgr8888, size)
        small = [max(math.ceil(side / _DOWNSCALE), 1) for side in viewport[2:]]
        self.blur = gx.Texture(gx.EGxTexFormat.Abgr8888, small)
        # The boxes are left, bottom, right and top, as in GL. The blur must not read outside either of them.
        boxes = [
            (x, size[1] - y - height, x + width, size[1] - y) for x, y, width, height in (viewport, scissor)
        ]
        left, bottom, right, top = zip(*boxes, strict=True)
        low = max(left) + 0.5, max(bottom) + 0.5
        region = *low, max(min(right) - 0.5, low[0]), max(min(top) - 0.5, low[1])
        self._place = {"origin": boxes[0][:2], "region": region}
        self.box, self.gauss = self._draws("FFXBox4"), self._draws("FFXGauss4")
        self._finals = BoundedCache[tuple[str, float, float], gx.DrawList](_MAX_KEPT)

    def final(self, name: str, glow: float, blur: float) -> gx.DrawList:
        """The pass that writes the picture, by the name of its shader."""
        return self._finals.get((name, glow, blur)) or self._finals.put(
            (name, glow, blur), self._draws(name, glow, blur)
        )

    def _draws(self, name: str, glow: float = 0.0, blur: float = 0.0) -> gx.DrawList:
        constants = self._place | {"glow": glow, "blur": blur}
        material = gx.Material(
            stages=[gx.Stage(self.picture), gx.Stage(self.blur)],
            shader=gx.Shader('#include "effects/screen.frag"', name, vertex=_VERTEX, constants=constants),
            color_mask=(True, True, True, False),
            depth_test=False,
            depth_write=False,
            cull=False,
            name=name,
        )
        return gx.DrawList([gx.Draw(_WHOLE_VIEWPORT, material, validate.IDENTITY)])


_passes_for = lru_cache(maxsize=4)(_Passes)
