"""Borrowing a host program's context: its state is noted, put out of the way, and handed back."""

import ctypes
import itertools
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Any

from renderer.errors import GxError
from renderer.gl.context import glenum, raw, window_system
from renderer.gl.context.context import Context
from renderer.gl.context.host_state import (
    BLEND_EQUATIONS,
    BLEND_FACTORS,
    CAPABILITIES,
    LEGACY_CAPABILITIES,
    LEGACY_SETTINGS,
    NEWER_CAPABILITIES,
    NEWER_SETTINGS,
    SETTINGS,
    TEXTURE_BINDINGS,
    Setting,
)
from renderer.gl.context.raw import RawGL
from renderer.gx.enums import GL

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
        blends = {"BlendFuncSeparatei": BLEND_FACTORS, "BlendEquationSeparatei": BLEND_EQUATIONS}

        def calls(index: int) -> Iterator[tuple[Any, ...]]:
            yield "Enablei" if gl.IsEnabledi(glenum.BLEND, index) else "Disablei", (glenum.BLEND,), ()
            gl.GetIntegeri_v(glenum.COLOR_WRITEMASK, index, mask)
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
        self._gl.GetIntegerv(glenum.POLYGON_MODE, modes)
        if modes[1] not in (0, modes[0]):
            self.afterwards(self._gl.PolygonMode, glenum.BACK, modes[1])

    def note_unit(self, unit: int, target: int) -> None:
        """Before a texture is bound to the active unit. Noting all units up front would take far longer."""
        gl = self._gl
        if (unit, target) not in self._textures:
            self._textures[unit, target] = gl.integer(gl.GetIntegerv, TEXTURE_BINDINGS[target])
        if unit not in self._samplers:
            self._samplers[unit] = gl.integer(gl.GetIntegerv, glenum.SAMPLER_BINDING)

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
        self._version = (
            gl.integer(gl.GetIntegerv, glenum.MAJOR_VERSION),
            gl.integer(gl.GetIntegerv, glenum.MINOR_VERSION),
        )
        if self._version < (3, 3):  # as is every OpenGL ES
            gl.GetError()  # before 3.0, the question itself is one
            raise GxError("the host's context is older than desktop OpenGL 3.3; ask for 3.3 when making it")
        self._legacy = (
            gl.integer(gl.GetIntegerv, glenum.CONTEXT_PROFILE_MASK) != glenum.CONTEXT_CORE_PROFILE_BIT
        )
        self._capabilities = CAPABILITIES | (LEGACY_CAPABILITIES if self._legacy else {})
        self._capabilities |= {c: False for c, since in NEWER_CAPABILITIES.items() if self._version >= since}
        self._settings = SETTINGS + LEGACY_SETTINGS * self._legacy
        self._settings += [setting for setting, since in NEWER_SETTINGS.items() if self._version >= since]
        self.draw_buffers = gl.integer(gl.GetIntegerv, glenum.MAX_DRAW_BUFFERS)
        with self._saved_state():
            super().__init__(binding)
        # A new context often gets a dead one's address. A sampler with an unlikely setting tells them apart.
        self._mark, self._signature = gl.integer(gl.GenSamplers, 1), next(_signatures)
        gl.SamplerParameteri(self._mark, glenum.TEXTURE_MAX_LOD, self._signature)

    def unmark(self) -> None:
        self.gl.delete(self.gl.DeleteSamplers, self._mark)

    @property
    def is_current(self) -> bool:
        gl, now = self.gl, window_system.current()
        if now is None or now.context != self.binding.context or not gl.IsSampler(self._mark):
            return False
        self.binding = now  # its surfaces may be others
        return gl.integer(gl.GetSamplerParameteriv, self._mark, glenum.TEXTURE_MAX_LOD) == self._signature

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
