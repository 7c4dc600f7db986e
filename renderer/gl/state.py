"""A shadow copy of GL's state, so that only differences reach it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import moderngl

from renderer.gl.context import raw
from renderer.gl.context.context import Context
from renderer.gl.programs.uniforms import Frame, Rectangle
from renderer.gl.translate import RasterState
from renderer.gx.enums import GL

# GL promises 16 texture units. The stages have those below these.
BONES_UNIT, TRANSFORMS_UNIT, MATERIALS_UNIT, UPLOAD_UNIT = 12, 13, 14, 15
STAGE_UNITS = BONES_UNIT

CLEARING = RasterState(None, None, GL.ALWAYS, True, None, (True,) * 4, (0.0, 0.0))


@dataclass
class Counters:
    draws: int = 0  # asked for
    gl_draws: int = 0  # made
    state_changes: int = 0
    programs_compiled: int = 0
    uploads: int = 0  # of meshes and textures


class GLTexture(Protocol):
    @property
    def target(self) -> int: ...
    @property
    def name(self) -> int: ...


class TextureBinding(NamedTuple):
    """What a texture unit holds."""

    texture: GLTexture
    sampler: moderngl.Sampler


class State:
    def __init__(self, context: Context) -> None:
        self._gl = context.gl
        self.counters = Counters()
        self.before_binding: Callable[[int, int], None] | None = None  # told of each unit and target
        self.forget()

    def forget(self) -> None:
        """After other code has used the context."""
        self._raster: RasterState | None = None
        self._region: tuple[object, ...] = ()
        self._units: dict[int, tuple[int, int, object]] = {}
        self._active_unit = -1
        for capability in (raw.PRIMITIVE_RESTART, raw.TEXTURE_CUBE_MAP_SEAMLESS):  # moderngl turns them on
            self._gl.Disable(capability)
        for alignment in (raw.PACK_ALIGNMENT, raw.UNPACK_ALIGNMENT):
            self._gl.PixelStorei(alignment, 1)

    def set_raster(self, new: RasterState) -> None:
        old, gl = self._raster, self._gl
        if new == old:
            return
        if old is None or new.blend_factors != old.blend_factors:
            gl.switch(raw.BLEND, new.blend_factors)
            if new.blend_factors:
                gl.BlendFuncSeparate(*new.blend_factors)
        if new.blend_color and (old is None or new.blend_color != old.blend_color):
            gl.BlendColor(*new.blend_color)
        if old is None or new.depth_func != old.depth_func or new.depth_write != old.depth_write:
            gl.switch(raw.DEPTH_TEST, new.depth_write or new.depth_func is not GL.ALWAYS)
            gl.DepthFunc(new.depth_func)
            gl.DepthMask(new.depth_write)
        if old is None or new.front_face != old.front_face:
            gl.switch(raw.CULL_FACE, new.front_face)
            gl.FrontFace(new.front_face or GL.CCW)
        if old is None or new.color_mask != old.color_mask:
            gl.ColorMask(*new.color_mask)
        if old is None or new.polygon_offset != old.polygon_offset:
            gl.switch(raw.POLYGON_OFFSET_FILL, any(new.polygon_offset))
            gl.PolygonOffset(*new.polygon_offset)
        self._raster = new
        self.counters.state_changes += 1

    def set_region(self, framebuffer: int, size: tuple[int, int], frame: Frame) -> None:
        """Where drawing lands, and how polygons are cut and filled."""
        region = framebuffer, size, frame.viewport, frame.scissor, frame.wireframe, frame.features.clipped
        if region == self._region:
            return
        gl = self._gl
        gl.BindFramebuffer(raw.DRAW_FRAMEBUFFER, framebuffer)
        gl.Viewport(*_from_bottom(frame.viewport or (0, 0, *size), size))
        gl.switch(raw.SCISSOR_TEST, frame.scissor)
        if frame.scissor:
            gl.Scissor(*_from_bottom(frame.scissor, size))
        gl.PolygonMode(raw.FRONT_AND_BACK, raw.LINE if frame.wireframe else raw.FILL)
        gl.switch(raw.CLIP_DISTANCE0, frame.features.clipped)
        self._region = region
        self.counters.state_changes += 1

    def forget_region(self) -> None:
        """After a framebuffer has been bound or deleted behind this object's back."""
        self._region = ()

    def bind(self, unit: int, texture: GLTexture, sampler: moderngl.Sampler | None = None) -> None:
        """Only a texture that is to be filtered needs a sampler."""
        old, new = self._units.get(unit), (texture.target, texture.name, sampler)
        if new == old:
            return
        self._activate(unit)
        if self.before_binding:
            self.before_binding(unit, texture.target)
        self._gl.BindTexture(texture.target, texture.name)
        if sampler is not None and (old is None or old[2] is not sampler):
            sampler.use(unit)
        self._units[unit] = new
        self.counters.state_changes += 1

    def edit(self, texture: GLTexture) -> None:
        """Make it the texture that glTexImage and its like act on."""
        self.bind(UPLOAD_UNIT, texture)
        self._activate(UPLOAD_UNIT)

    def delete_texture(self, name: int) -> None:
        self._gl.delete(self._gl.DeleteTextures, name)
        self._units.clear()  # GL gives the name out again

    def _activate(self, unit: int) -> None:
        if unit != self._active_unit:
            self._gl.ActiveTexture(GL.TEXTURE0 + unit)
            self._active_unit = unit


def _from_bottom(rectangle: Rectangle, size: tuple[int, int]) -> Rectangle:
    x, y, width, height = rectangle
    return x, size[1] - y - height, width, height
