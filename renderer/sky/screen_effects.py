"""The client's full-screen effects: glow, the waves under water, and the grey of death."""

import math
from dataclasses import KW_ONLY, dataclass
from functools import lru_cache
from typing import Any, ClassVar

import renderer as gx
from renderer import checks
from renderer.gx.screen import SCREEN_EFFECTS

_SHRINK = 4

_WHOLE_VIEWPORT = gx.Mesh.from_arrays([(-1, -1, 0), (3, -1, 0), (-1, 3, 0)])
_VERTEX = "void end_vertex(Vertex v) { gl_Position = vec4(position, 1.0); }"


@dataclass(frozen=True)
class ScreenEffect:
    """For `Scene.effects`. `glow` is how much of the blurred picture's square is added to the picture.

    `blur`, from 0 to 1, mixes the blurred picture in, as drink does in the client.
    """

    NAMES: ClassVar[tuple[str, ...]] = tuple(SCREEN_EFFECTS)

    name: str = "glow"
    _: KW_ONLY
    glow: float = 0.5
    blur: float = 0.0

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or self.name.lower() not in self.NAMES:
            raise checks.wrong("a screen effect", f"one of {', '.join(self.NAMES)}", self.name)
        checks.set_fields(
            self,
            name=self.name.lower(),
            glow=checks.number("glow", self.glow),
            blur=checks.number("blur", self.blur, 0, 1),
        )

    def __call__(self, device: gx.Device, time: float, camera: gx.Camera) -> None:
        """Change what the device's viewport shows. Alpha and depth stay as they are."""
        shader = SCREEN_EFFECTS[self.name]
        if shader is None or (self.name == "glow" and not self.glow and not self.blur):
            return
        size = device.size
        viewport = device.viewport or (0, 0, *size)
        passes = _passes_for(size, viewport, device.scissor or viewport)
        plain = {"lights": None, "fog": None, "clip_plane": None, "wireframe": False}
        with device.preserved(**plain, time=time, constants={"glow": self.glow, "blur": self.blur}):
            device.capture(passes.picture)
            with device.render_to(passes.blur):
                device.submit(passes.draws("FFXBox4"))
                device.capture(passes.blur)
                device.submit(passes.draws("FFXGauss4"))
            device.submit(passes.draws(shader))


class _Passes:
    """The textures and the draws for one viewport of one size of framebuffer."""

    def __init__(self, size: tuple[int, int], viewport: tuple[int, ...], scissor: tuple[int, ...]) -> None:
        self.picture = gx.Texture(gx.EGxTexFormat.Abgr8888, size)
        small = [max(math.ceil(side / _SHRINK), 1) for side in viewport[2:]]
        self.blur = gx.Texture(gx.EGxTexFormat.Abgr8888, small)
        # As GL counts them: left, bottom, right and top. What lies outside either is another picture's.
        boxes = [
            (x, size[1] - y - height, x + width, size[1] - y) for x, y, width, height in (viewport, scissor)
        ]
        left, bottom, right, top = zip(*boxes, strict=True)
        low = max(left) + 0.5, max(bottom) + 0.5
        region = *low, max(min(right) - 0.5, low[0]), max(min(top) - 0.5, low[1])
        self._constants: dict[str, Any] = {"origin": boxes[0][:2], "region": region, "glow": 0.0, "blur": 0.0}
        self._draws: dict[str, gx.DrawList] = {}

    def draws(self, name: str) -> gx.DrawList:
        """One pass, by the name of its shader."""
        if name not in self._draws:
            source = '#include "effects/screen.frag"'
            material = gx.Material(
                stages=[gx.Stage(self.picture), gx.Stage(self.blur)],
                shader=gx.Shader(source, name, vertex=_VERTEX, constants=self._constants),
                color_mask=(True, True, True, name not in SCREEN_EFFECTS.values()),
                depth_test=False,
                depth_write=False,
                cull=False,
                name=name,
            )
            self._draws[name] = gx.DrawList([gx.Draw(_WHOLE_VIEWPORT, material, checks.IDENTITY)])
        return self._draws[name]


_passes_for = lru_cache(maxsize=4)(_Passes)
