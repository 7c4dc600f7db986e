"""Borrowing a host program's context: its state is noted, put out of the way, and handed back."""

import ctypes
import itertools
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Any

from renderer.errors import GxError
from renderer.gl.context import raw, window_system
from renderer.gl.context.context import Context
from renderer.gl.context.raw import RawGL
from renderer.gx.enums import GL

DRAW_FRAMEBUFFER_BINDING = 0x8CA6
_FUNC_ADD, _PROFILE_MASK, _CORE_PROFILE, _MAX_DRAW_BUFFERS = 0x8006, 0x9126, 1, 0x8824
_POLYGON_MODE, _COLOR_MASK, _SAMPLER_BINDING, _MAX_LOD = 0x0B40, 0x0C23, 0x8919, 0x813B
_BLEND_FACTORS, _BLEND_EQUATIONS = (0x80C9, 0x80C8, 0x80CB, 0x80CA), (0x8009, 0x883D)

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
    raw.CLIP_DISTANCE0: None,
    **{raw.CLIP_DISTANCE0 + plane: False for plane in range(1, 8)},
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
# Those of a compatibility context that act on shaders too: ALPHA_TEST, both stipples and POINT_SMOOTH.
LEGACY_CAPABILITIES = dict.fromkeys((0x0BC0, 0x0B42, 0x0B24, 0x0B10), False)
NEWER_CAPABILITIES = {0x8C36: (4, 0), 0x8D69: (4, 3)}  # SAMPLE_SHADING, PRIMITIVE_RESTART_FIXED_INDEX

# The setter, its leading arguments, the names that glGet knows its values by, and the values that we need.
Setting = tuple[str, tuple[int, ...], tuple[int, ...], tuple[float, ...] | None]
SETTINGS: list[Setting] = [
    ("BindFramebuffer", (raw.DRAW_FRAMEBUFFER,), (DRAW_FRAMEBUFFER_BINDING,), None),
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
    ("BlendFuncSeparate", (), _BLEND_FACTORS, None),
    ("BlendEquationSeparate", (), _BLEND_EQUATIONS, (_FUNC_ADD, _FUNC_ADD)),
    ("BlendColor", (), (0x8005,), None),
    ("ColorMask", (), (_COLOR_MASK,), None),
    ("DepthFunc", (), (0x0B74,), None),
    ("DepthMask", (), (0x0B72,), None),
    ("DepthRange", (), (0x0B70,), (0, 1)),
    ("ClearColor", (), (0x0C22,), None),
    ("ClearDepth", (), (0x0B73,), None),
    ("CullFace", (), (0x0B45,), (raw.BACK,)),
    ("FrontFace", (), (0x0B46,), None),
    ("PolygonMode", (raw.FRONT_AND_BACK,), (_POLYGON_MODE,), None),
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
# A compatibility context's colour map, and its scales and biases of R, G, B, A and depth, change each upload.
LEGACY_SETTINGS: list[Setting] = [
    ("PixelTransferf", (name,), (name,), (value,))
    for value, names in (
        (1, (0x0D14, 0x0D18, 0x0D1A, 0x0D1C, 0x0D1E)),
        (0, (0x0D10, 0x0D15, 0x0D19, 0x0D1B, 0x0D1D, 0x0D1F)),
    )
    for name in names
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

_signatures = itertools.count(1_000_003)


class SavedHostState:
    """The host's state, from now until `restore`."""

    def __init__(self, gl: RawGL) -> None:
        self._gl = gl
        self._undo: list[Callable[[], Any]] = []  # done last to first
        self._textures: dict[tuple[int, int], int] = {}
        self._samplers: dict[int, int] = {}

    def afterwards(self, call: Callable[..., Any], *arguments: object) -> None:
        self._undo.append(partial(call, *arguments))

    def take_capabilities(self, capabilities: dict[int, bool | None]) -> None:
        gl = self._gl
        for capability, needed in capabilities.items():
            found = bool(gl.IsEnabled(capability))
            if found != needed:
                self.afterwards(gl.Enable if found else gl.Disable, capability)
                if needed is not None:
                    gl.switch(capability, needed)

    def take_settings(self, settings: list[Setting]) -> None:
        gl, values = self._gl, (ctypes.c_double * 4)()
        for name, leading, getters, wanted in settings:
            kinds, numbers = raw.SIGNATURES[name][len(leading) :], []
            for getter in getters:
                gl.GetDoublev(getter, values)
                numbers += values[: len(kinds) // len(getters)]
            if tuple(numbers) != wanted:
                setter = getattr(gl, name)
                self.afterwards(setter, *leading, *(map(int, numbers) if "i" in kinds else numbers))
                if wanted is not None:
                    setter(*leading, *wanted)

    def note_draw_buffers(self, count: int, *, own_blends: bool) -> None:
        """Each has its own blending and mask. The plain calls set them all; glGet tells of the first."""
        gl, mask = self._gl, (ctypes.c_int * 4)()
        blends = {"BlendFuncSeparatei": _BLEND_FACTORS, "BlendEquationSeparatei": _BLEND_EQUATIONS}

        def calls(index: int) -> Iterator[tuple[Any, ...]]:
            yield "Enablei" if gl.IsEnabledi(raw.BLEND, index) else "Disablei", (raw.BLEND,), ()
            gl.GetIntegeri_v(_COLOR_MASK, index, mask)
            yield "ColorMaski", (), mask[:]
            for name, getters in blends.items() if own_blends else ():
                yield name, (), [gl.integer(gl.GetIntegeri_v, getter, index) for getter in getters]

        first = list(calls(0))
        for index in range(1, count):
            for call in calls(index):
                if call not in first:
                    name, leading, values = call
                    self.afterwards(getattr(gl, name), *leading, index, *values)

    def note_back_faces(self) -> None:
        """A compatibility context can fill them in another way than the front ones."""
        modes = (ctypes.c_int * 2)()
        self._gl.GetIntegerv(_POLYGON_MODE, modes)
        if modes[1] not in (0, modes[0]):
            self.afterwards(self._gl.PolygonMode, raw.BACK, modes[1])

    def note_unit(self, unit: int, target: int) -> None:
        """Before a texture is bound to the active unit. Noting all units up front would take far longer."""
        gl = self._gl
        if (unit, target) not in self._textures:
            self._textures[unit, target] = gl.integer(gl.GetIntegerv, TEXTURE_BINDINGS[target])
        if unit not in self._samplers:
            self._samplers[unit] = gl.integer(gl.GetIntegerv, _SAMPLER_BINDING)

    def restore(self) -> None:
        gl = self._gl
        for (unit, target), texture in self._textures.items():
            gl.ActiveTexture(GL.TEXTURE0 + unit)
            gl.BindTexture(target, texture)
        for unit, sampler in self._samplers.items():
            gl.BindSampler(unit, sampler)
        for undo in reversed(self._undo):
            undo()


class HostContext(Context):
    def __init__(self) -> None:
        binding = window_system.current()
        if binding is None:
            raise GxError("no OpenGL context is current on this thread; make the host's current, then attach")
        gl = self.gl = RawGL(binding.system.address_of)
        self._version = gl.integer(gl.GetIntegerv, 0x821B), gl.integer(gl.GetIntegerv, 0x821C)
        if self._version < (3, 3):  # as is every OpenGL ES
            gl.GetError()  # before 3.0, the question itself is one
            raise GxError("the host's context is older than desktop OpenGL 3.3; ask for 3.3 when making it")
        self._legacy = gl.integer(gl.GetIntegerv, _PROFILE_MASK) != _CORE_PROFILE
        self._capabilities = CAPABILITIES | (LEGACY_CAPABILITIES if self._legacy else {})
        self._capabilities |= {c: False for c, since in NEWER_CAPABILITIES.items() if self._version >= since}
        self._settings = (
            SETTINGS + LEGACY_SETTINGS * self._legacy + [CLIP_CONTROL] * (self._version >= (4, 5))
        )
        self.draw_buffers = gl.integer(gl.GetIntegerv, _MAX_DRAW_BUFFERS)
        with self._saved_state():
            super().__init__(binding)
        # A new context often gets a dead one's address. A sampler with an unlikely setting tells them apart.
        self._mark, self._signature = gl.integer(gl.GenSamplers, 1), next(_signatures)
        gl.SamplerParameteri(self._mark, _MAX_LOD, self._signature)

    def unmark(self) -> None:
        self.gl.delete(self.gl.DeleteSamplers, self._mark)

    @property
    def is_current(self) -> bool:
        gl, now = self.gl, window_system.current()
        if now is None or now.context != self.binding.context or not gl.IsSampler(self._mark):
            return False
        self.binding = now  # its surfaces may be others
        return gl.integer(gl.GetSamplerParameteriv, self._mark, _MAX_LOD) == self._signature

    def require_current(self) -> None:
        if not self.is_current:
            raise GxError(
                "the context that this device was attached to is not current; "
                "make it current first, or attach anew if it has been destroyed"
            )

    def borrowed(self) -> AbstractContextManager[SavedHostState]:
        self.require_current()
        return self._saved_state()

    @contextmanager
    def _saved_state(self) -> Iterator[SavedHostState]:
        self.gl.take_errors()  # one that the host has not collected would be taken for ours
        saved = SavedHostState(self.gl)
        try:
            # What is noted first is handed back last, over what the plain calls have set.
            saved.note_draw_buffers(self.draw_buffers, own_blends=self._version >= (4, 0))
            if self._legacy:
                saved.note_back_faces()
            saved.take_capabilities(self._capabilities)
            saved.take_settings(self._settings)
            yield saved
        finally:
            saved.restore()
