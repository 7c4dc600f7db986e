"""A shadow copy of GL's state, so that only differences reach it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from renderer.caches import BoundedCache
from renderer.gl.context import glenum
from renderer.gl.context.context import Context
from renderer.gl.context.raw import RawGL
from renderer.gl.programs.uniforms import FrameSettings, from_bottom
from renderer.gl.translate import RasterState
from renderer.gx.enums import GL
from renderer.limits import MAX_SHADER_BUFFERS, MAX_SHADER_TEXTURES

# OpenGL 3.3 promises 48 texture units. The stages have the first, then come a shader's buffers and our own.
FIRST_BUFFER_UNIT = MAX_SHADER_TEXTURES
_TABLES = ("u_bones", "u_transforms", "u_data", "u_materials", "u_pool", "u_draws")
TABLE_UNITS = {name: unit for unit, name in enumerate(_TABLES, FIRST_BUFFER_UNIT + MAX_SHADER_BUFFERS)}
UPLOAD_UNIT = max(TABLE_UNITS.values()) + 1
# The array textures of multi-draws. A fragment shader has 16 samplers, and keeps a few for its tables.
FIRST_SLOT_UNIT, TEXTURE_SLOTS = UPLOAD_UNIT + 1, 12
SLOT_BITS = 4  # for each stage, in the number that tells a draw its slots

CLEARING = RasterState(None, None, GL.ALWAYS, True, None, (True,) * 4, (0.0, 0.0))

GLCall = Callable[[], object]


@dataclass
class Counters:
    """The work that a device has done."""

    draws: int = 0  # asked for
    gl_draws: int = 0  # made
    state_changes: int = 0
    programs_compiled: int = 0
    uploads: int = 0  # of meshes, textures and buffers


class GLTexture(Protocol):
    @property
    def target(self) -> int: ...
    @property
    def name(self) -> int: ...


def raster_calls(gl: RawGL, old: RasterState | None, new: RasterState) -> Iterator[GLCall]:
    """The calls that lead from one state to another; from None, from any."""

    def switch(capability: int, is_on: Callable[[RasterState], object]) -> Iterator[GLCall]:
        if old is None or bool(is_on(old)) != bool(is_on(new)):
            yield partial(gl.Enable if is_on(new) else gl.Disable, capability)

    yield from switch(glenum.BLEND, lambda state: state.blend_factors)
    if new.blend_factors and (old is None or new.blend_factors != old.blend_factors):
        yield partial(gl.BlendFuncSeparate, *map(int, new.blend_factors))
    if new.blend_color and (old is None or new.blend_color != old.blend_color):
        yield partial(gl.BlendColor, *new.blend_color)
    # With the test off, llvmpipe compiles and draws more slowly than with one that always passes.
    yield from switch(glenum.DEPTH_TEST, lambda _: True)
    if old is None or new.depth_func != old.depth_func:
        yield partial(gl.DepthFunc, int(new.depth_func))
    if old is None or new.depth_write != old.depth_write:
        yield partial(gl.DepthMask, int(new.depth_write))
    yield from switch(glenum.CULL_FACE, lambda state: state.front_face)
    if old is None or (new.front_face or GL.CCW) != (old.front_face or GL.CCW):
        yield partial(gl.FrontFace, int(new.front_face or GL.CCW))
    if old is None or new.color_mask != old.color_mask:
        yield partial(gl.ColorMask, *new.color_mask)
    yield from switch(glenum.POLYGON_OFFSET_FILL, lambda state: any(state.polygon_offset))
    if old is None or new.polygon_offset != old.polygon_offset:
        yield partial(gl.PolygonOffset, *new.polygon_offset)


class State:
    def __init__(self, context: Context) -> None:
        self._gl = context.gl
        self.counters = Counters()
        self.before_binding: Callable[[int, int], None] | None = None  # told of each unit and target
        # A blend colour that fades makes new states without end.
        self._raster_calls = BoundedCache[tuple[RasterState | None, RasterState], list[GLCall]](4096)
        self.forget()

    def forget(self) -> None:
        """After other code has used the context."""
        self.raster: RasterState | None = None
        self._region: tuple[object, ...] = ()
        self._units: dict[int, tuple[int, int]] = {}  # of our own units; draws bind the others themselves
        self._active_unit = -1
        # moderngl turns them on.
        for capability in (glenum.PRIMITIVE_RESTART, glenum.TEXTURE_CUBE_MAP_SEAMLESS):
            self._gl.Disable(capability)
        for alignment in (glenum.PACK_ALIGNMENT, glenum.UNPACK_ALIGNMENT):
            self._gl.PixelStorei(alignment, 1)

    def calls_between(self, old: RasterState | None, new: RasterState) -> list[GLCall]:
        if (calls := self._raster_calls.get((old, new))) is None:
            calls = self._raster_calls.put((old, new), list(raster_calls(self._gl, old, new)))
        return calls

    def set_raster(self, new: RasterState) -> None:
        if new != self.raster:
            for call in self.calls_between(self.raster, new):
                call()
            self.raster = new
            self.counters.state_changes += 1

    def set_region(self, framebuffer: int, size: tuple[int, int], frame: FrameSettings) -> None:
        """Where drawing lands, and how polygons are cut and filled."""
        region = framebuffer, size, frame.viewport, frame.scissor, frame.wireframe, frame.clip_plane is None
        if region == self._region:
            return
        gl = self._gl
        gl.BindFramebuffer(glenum.DRAW_FRAMEBUFFER, framebuffer)
        gl.Viewport(*from_bottom(frame.viewport or (0, 0, *size), size))
        gl.switch(glenum.SCISSOR_TEST, frame.scissor)
        if frame.scissor:
            gl.Scissor(*from_bottom(frame.scissor, size))
        gl.PolygonMode(glenum.FRONT_AND_BACK, glenum.LINE if frame.wireframe else glenum.FILL)
        gl.switch(glenum.CLIP_DISTANCE0, frame.clip_plane is not None)
        self._region = region
        self.counters.state_changes += 1

    def forget_region(self) -> None:
        """After a framebuffer has been bound or deleted behind this object's back."""
        self._region = ()

    def bind(self, unit: int, texture: GLTexture) -> None:
        if self._units.get(unit) != (texture.target, texture.name):
            self.claim(unit, texture.target)
            self._gl.BindTexture(texture.target, texture.name)
            self._units[unit] = texture.target, texture.name

    def claim(self, unit: int, target: int) -> None:
        """Make the unit the active one, before a texture is bound to it."""
        self.activate(unit)
        if self.before_binding:
            self.before_binding(unit, target)

    def activate(self, unit: int) -> None:
        if unit != self._active_unit:
            self._gl.ActiveTexture(GL.TEXTURE0 + unit)
            self._active_unit = unit

    def edit(self, texture: GLTexture) -> None:
        """Make it the texture that glTexImage and its like act on."""
        self.bind(UPLOAD_UNIT, texture)
        self.activate(UPLOAD_UNIT)

    def delete_texture(self, name: int) -> None:
        self._gl.delete(self._gl.DeleteTextures, name)
        self._units.clear()  # GL gives the name out again
