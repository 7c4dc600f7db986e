"""Compiled programs, cached on their keys."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import moderngl

from renderer.errors import GxError
from renderer.gl.context.context import Context
from renderer.gl.programs import glsl, source
from renderer.gl.programs.keys import ProgramKey
from renderer.gl.resources.weak_cache import Releasable, WeakCache
from renderer.gl.state import FIRST_BUFFER_UNIT, FIRST_SLOT_UNIT, TABLE_UNITS, TEXTURE_SLOTS, State
from renderer.scene.constants import Constants

# How Mesa, NVIDIA and the others give a line's number: 0:12(5), 0(12) and 0:12.
_COMPLAINT = re.compile(r"^(?:ERROR: )?0[:(](\d+)(?:\(\d+)?\)? ?: *+(?!warning)(.*)", re.MULTILINE)


# How many programs are kept although no material uses them. The client's shaders come back with the next
# model, while a user's own are often dead for good, as in an editor that compiles at each key press.
KEPT_OF_OURS, KEPT_OF_USERS = 256, 8
_ONLY_INCLUDES = re.compile(r'(\s*#include "[^"]*")*\s*')


class ProgramObjects(NamedTuple):
    """What a program holds in GL, which is freed after the Program has died."""

    program: moderngl.Program
    arrays: set[moderngl.VertexArray]

    def release(self) -> None:
        while self.arrays:
            self.arrays.pop().release()
        self.program.release()


class Program:
    def __init__(self, context: Context, key: ProgramKey) -> None:
        vertex, fragment = source.vertex_shader(key), source.fragment_shader(key)
        self._constants = key.shader.uniforms if key.shader else {}
        buffers = [name for name, glsl_type in self._constants.items() if glsl_type == "samplerBuffer"]
        samplers, spare = source.sampler_names(key), source.spare_samplers(key)
        units = {name: unit for unit, name in enumerate(samplers)} | TABLE_UNITS
        units |= {f"u_slot{n}": FIRST_SLOT_UNIT + n for n in range(TEXTURE_SLOTS)}
        units |= dict.fromkeys(spare, len(samplers))
        units |= {name: unit for unit, name in enumerate(buffers, FIRST_BUFFER_UNIT)}
        try:
            self.mgl = context.mgl.program(vertex_shader=vertex, fragment_shader=fragment)
        except moderngl.Error as error:
            text = vertex if "vertex_shader" in str(error) else fragment
            cause = _explained(str(error), text)
            if text.count("{") > text.count("}"):  # the driver then complains of a later line, one of ours
                cause += " (a closing brace may be missing from the shader's own source)"
            raise GxError(f"{context.name} refused a shader: {cause}") from None
        self.objects = ProgramObjects(self.mgl, set())
        context.gl.UseProgram(self.mgl.glo)
        self.writers: dict[str, Callable[[Any], None]] = {}  # for each uniform that the program reads
        self.sizes: dict[str, int] = {}  # in bytes; a driver may drop the unread end of an array
        for name in self.mgl:
            uniform: Any = self.mgl[name]
            if not isinstance(self.mgl[name], moderngl.Uniform):
                continue
            if name in units:  # moderngl silently ignores a write to a samplerBuffer or a sampler2DRect
                context.gl.Uniform1i(uniform.location, units[name])
                continue
            # This is Uniform.write without its Python frame, which every draw would pay for.
            layout = uniform.location, uniform.gl_type, uniform.array_length, uniform.element_size
            self.writers[name] = partial(uniform.ctx._write_uniform, uniform.program_obj, *layout)
            self.sizes[name] = uniform.array_length * uniform.element_size
        self.names = set(self.mgl)  # of its attributes and uniforms
        self.tables = TABLE_UNITS.keys() & self.names  # those of the device's tables that it reads
        self.reads_white = not self.names.isdisjoint(spare)  # on the unit after those of the stages
        self._frame: Mapping[str, bytes] = {}

    def set_frame(self, uniforms: Mapping[str, bytes], constants: Constants) -> None:
        """Write the frame's values that the program lacks, and the device's constants that it declares."""
        if uniforms is self._frame:
            return
        for name in self._constants.keys() & constants.stored.keys() if constants else ():
            constant = constants.stored[name]
            constant.require_type(name, self._constants[name])
            if name in self.writers and isinstance(constant.value, bytes):
                self.writers[name](constant.value[: self.sizes[name]])
        for name, data in uniforms.items() - self._frame.items():
            if name in self.writers:
                self.writers[name](data[: self.sizes[name]])
        self._frame = uniforms


class Programs:
    """A program lives while a material is drawn with it, or while it is among those last asked for."""

    def __init__(self, context: Context, state: State, dead: list[Releasable]) -> None:
        self._context, self._state = context, state
        self._alive: WeakValueDictionary[ProgramKey, Program] = WeakValueDictionary()
        self._objects: WeakCache[ProgramObjects] = WeakCache(dead)
        self._recent: dict[int, dict[Program, None]] = {KEPT_OF_OURS: {}, KEPT_OF_USERS: {}}

    def get(self, key: ProgramKey) -> Program:
        if (program := self._alive.get(key)) is None:
            program = self._alive[key] = Program(self._context, key)
            self._objects.put(program, program.objects)
            self._state.counters.programs_compiled += 1
        is_ours = key.shader is None or _ONLY_INCLUDES.fullmatch(key.shader.source)
        recent = self._recent[most := KEPT_OF_OURS if is_ours else KEPT_OF_USERS]
        recent[program] = recent.pop(program, None)
        if len(recent) > most:
            del recent[next(iter(recent))]
        return program

    def release(self) -> None:
        self._objects.release()
        for recent in self._recent.values():
            recent.clear()


def _explained(log: str, text: str) -> str:
    """The driver's first complaint, with the file and line that it is about."""
    if complaint := _COMPLAINT.search(log):
        cause, line = complaint[2].removeprefix("error: "), int(complaint[1])
        return f"{cause}; in {glsl.origin(text, line)}" if line else cause  # 0 is the shader as a whole
    return " ".join(log.split())
