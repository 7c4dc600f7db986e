"""Borrowing a host program's context: its state is noted, put out of the way, and handed back."""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from renderer.errors import GxError
from renderer.gl import current, raw
from renderer.gl.context import Context
from renderer.gl.raw import RawGL
from renderer.gx.enums import GL

_FUNC_ADD, _DRAW_FRAMEBUFFER_BINDING, _PROFILE_MASK, _CORE_PROFILE = 0x8006, 0x8CA6, 0x9126, 1

# A capability, and what our draws need it to be; None where State sets it.
CAPABILITIES: dict[int, bool | None] = {
    raw.BLEND: None,
    raw.CULL_FACE: None,
    raw.DEPTH_TEST: None,
    raw.SCISSOR_TEST: None,
    raw.POLYGON_OFFSET_FILL: None,
    raw.PRIMITIVE_RESTART: None,
    raw.TEXTURE_CUBE_MAP_SEAMLESS: None,
    raw.MULTISAMPLE: True,
    **{raw.CLIP_DISTANCE0 + plane: False for plane in range(8)},
    0x0B90: False,  # STENCIL_TEST
    0x0BF2: False,  # COLOR_LOGIC_OP
    0x0B20: False,  # LINE_SMOOTH
    0x0B41: False,  # POLYGON_SMOOTH
    0x2A02: False,  # POLYGON_OFFSET_LINE
    0x809E: False,  # SAMPLE_ALPHA_TO_COVERAGE
    0x809F: False,  # SAMPLE_ALPHA_TO_ONE
    0x80A0: False,  # SAMPLE_COVERAGE
    0x8E51: False,  # SAMPLE_MASK
    0x8642: False,  # PROGRAM_POINT_SIZE
    0x864F: False,  # DEPTH_CLAMP
    0x8C89: False,  # RASTERIZER_DISCARD
    0x8DB9: False,  # FRAMEBUFFER_SRGB
}
LEGACY_CAPABILITIES = {0x0BC0: False, 0x0B42: False}  # ALPHA_TEST and POLYGON_STIPPLE act on shaders too
NEWER_CAPABILITIES = {0x8D69: False}  # PRIMITIVE_RESTART_FIXED_INDEX, from 4.3

# The setter, its leading arguments, the names that glGet knows its values by, and the values that we need.
Setting = tuple[str, tuple[int, ...], tuple[int, ...], tuple[float, ...] | None]
SETTINGS: list[Setting] = [
    ("BindFramebuffer", (raw.DRAW_FRAMEBUFFER,), (_DRAW_FRAMEBUFFER_BINDING,), None),
    ("BindFramebuffer", (raw.READ_FRAMEBUFFER,), (0x8CAA,), None),
    ("BindRenderbuffer", (raw.RENDERBUFFER,), (0x8CA7,), None),
    ("UseProgram", (), (0x8B8D,), None),
    ("BindVertexArray", (), (0x85B5,), None),
    ("BindBuffer", (0x8892,), (0x8894,), None),  # ARRAY_BUFFER
    ("BindBuffer", (0x88EB,), (0x88ED,), (0,)),  # PIXEL_PACK_BUFFER
    ("BindBuffer", (0x88EC,), (0x88EF,), (0,)),  # PIXEL_UNPACK_BUFFER
    ("ActiveTexture", (), (0x84E0,), None),
    ("Viewport", (), (0x0BA2,), None),
    ("Scissor", (), (0x0C10,), None),
    ("BlendFuncSeparate", (), (0x80C9, 0x80C8, 0x80CB, 0x80CA), None),
    ("BlendEquationSeparate", (), (0x8009, 0x883D), (_FUNC_ADD, _FUNC_ADD)),
    ("BlendColor", (), (0x8005,), None),
    ("ColorMask", (), (0x0C23,), None),
    ("DepthFunc", (), (0x0B74,), None),
    ("DepthMask", (), (0x0B72,), None),
    ("DepthRange", (), (0x0B70,), (0, 1)),
    ("ClearColor", (), (0x0C22,), None),
    ("ClearDepth", (), (0x0B73,), None),
    ("CullFace", (), (0x0B45,), (raw.BACK,)),
    ("FrontFace", (), (0x0B46,), None),
    ("PolygonMode", (raw.FRONT_AND_BACK,), (0x0B40,), None),
    ("PolygonOffset", (), (0x8038, 0x2A00), None),
    ("PointSize", (), (0x0B11,), (1,)),
    ("LineWidth", (), (0x0B21,), (1,)),
    ("PrimitiveRestartIndex", (), (0x8F9E,), None),
    *[("PixelStorei", (name,), (name,), None) for name in (raw.PACK_ALIGNMENT, raw.UNPACK_ALIGNMENT)],
    # Byte swapping, row lengths and skips, for unpacking and packing.
    *[
        ("PixelStorei", (name,), (name,), (0,))
        for name in (0x0CF0, 0x0CF2, 0x0CF3, 0x0CF4, 0x806D, 0x806E, 0x0D00, 0x0D02, 0x0D03, 0x0D04)
    ],
]
CLIP_CONTROL: Setting = ("ClipControl", (), (0x935C, 0x935D), (0x8CA1, 0x935E))  # from 4.5

TEXTURE_BINDINGS: dict[int, int] = {
    GL.TEXTURE_2D: 0x8069,
    GL.TEXTURE_3D: 0x806A,
    GL.TEXTURE_RECTANGLE: 0x84F6,
    GL.TEXTURE_CUBE_MAP: 0x8514,
    GL.TEXTURE_2D_ARRAY: 0x8C1D,
    raw.TEXTURE_BUFFER: 0x8C2C,
}
_SAMPLER_BINDING = 0x8919


class Loan:
    """The host's state, from now until `hand_back`."""

    def __init__(self, gl: RawGL, capabilities: dict[int, bool | None], settings: list[Setting]) -> None:
        self._gl = gl
        self._undo: list[Callable[[], Any]] = []
        self._textures: dict[tuple[int, int], int] = {}
        self._samplers: dict[int, int] = {}
        for capability, needed in capabilities.items():
            found = bool(gl.IsEnabled(capability))
            if found != needed or capability == raw.CLIP_DISTANCE0:
                self._undo.append(partial(gl.Enable if found else gl.Disable, capability))
                if needed is not None:
                    gl.switch(capability, needed)
        values = (ctypes.c_double * 4)()
        for name, leading, getters, wanted in settings:
            kinds, numbers = raw.SIGNATURES[name][len(leading) :], []
            for getter in getters:
                gl.GetDoublev(getter, values)
                numbers += values[: len(kinds) // len(getters)]
            if tuple(numbers) != wanted:
                setter = getattr(gl, name)
                self._undo.append(
                    partial(setter, *leading, *(map(int, numbers) if "i" in kinds else numbers))
                )
                if wanted is not None:
                    setter(*leading, *wanted)

    def note_unit(self, unit: int, target: int) -> None:
        """Before a texture is bound to the active unit. Noting all units up front would take far longer."""
        gl = self._gl
        if (unit, target) not in self._textures:
            self._textures[unit, target] = gl.integer(gl.GetIntegerv, TEXTURE_BINDINGS[target])
        if unit not in self._samplers:
            self._samplers[unit] = gl.integer(gl.GetIntegerv, _SAMPLER_BINDING)

    def hand_back(self) -> None:
        gl = self._gl
        for (unit, target), texture in self._textures.items():
            gl.ActiveTexture(GL.TEXTURE0 + unit)
            gl.BindTexture(target, texture)
        for unit, sampler in self._samplers.items():
            gl.BindSampler(unit, sampler)
        for undo in self._undo:
            undo()


class HostContext(Context):
    def __init__(self) -> None:
        binding = current.current()
        if binding is None:
            raise GxError("no OpenGL context is current on this thread; make the host's current, then attach")
        gl = self.gl = RawGL(binding.system.address_of)
        version = gl.integer(gl.GetIntegerv, 0x821B), gl.integer(gl.GetIntegerv, 0x821C)
        profile = gl.integer(gl.GetIntegerv, _PROFILE_MASK) if version >= (3, 3) else 0
        if not profile:
            raise GxError("the host's context is older than desktop OpenGL 3.3; ask for 3.3 when making it")
        self._capabilities = CAPABILITIES | (NEWER_CAPABILITIES if version >= (4, 3) else {})
        self._capabilities |= {} if profile == _CORE_PROFILE else LEGACY_CAPABILITIES
        self._settings = SETTINGS + [CLIP_CONTROL] * (version >= (4, 5))
        self.binding = binding
        with self.borrowed():
            super().__init__(binding)

    @property
    def is_current(self) -> bool:
        now = current.current()
        if now is None or now.context != self.binding.context:
            return False
        self.binding = now  # its surfaces may be others
        return True

    def require_current(self) -> None:
        if not self.is_current:
            raise GxError(
                "the context that this device was attached to is not current; make it current first"
            )

    @contextmanager
    def borrowed(self) -> Iterator[Loan]:
        self.require_current()
        loan = Loan(self.gl, self._capabilities, self._settings)
        try:
            yield loan
        finally:
            loan.hand_back()
