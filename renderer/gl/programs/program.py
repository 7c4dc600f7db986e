"""Compiled programs, cached on their keys."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import moderngl

from renderer.errors import GxError
from renderer.gl.context.context import Context
from renderer.gl.programs import glsl, source
from renderer.gl.programs.keys import ProgramKey
from renderer.gl.state import FIRST_BUFFER_UNIT, TABLE_UNITS, State
from renderer.scene.constants import Constants

# How Mesa, NVIDIA and the others give a line's number: 0:12(5), 0(12) and 0:12.
_COMPLAINT = re.compile(r"^(?:ERROR: )?0[:(](\d+)(?:\(\d+)?\)? ?: *+(?!warning)(.*)", re.MULTILINE)


class Program:
    def __init__(self, context: Context, key: ProgramKey) -> None:
        vertex, fragment = source.vertex_shader(key), source.fragment_shader(key)
        self._constants = dict(key.shader.constants if key.shader else ())
        buffers = [name for name, glsl_type in self._constants.items() if glsl_type == "samplerBuffer"]
        samplers, spare = source.sampler_names(key), source.spare_samplers(key)
        units = {name: unit for unit, name in enumerate(samplers)} | TABLE_UNITS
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

    def release(self) -> None:
        self.mgl.release()


class Programs:
    def __init__(self, context: Context, state: State) -> None:
        self._context, self._state = context, state
        self._programs: dict[ProgramKey, Program] = {}

    def get(self, key: ProgramKey) -> Program:
        if (program := self._programs.get(key)) is None:
            program = self._programs[key] = Program(self._context, key)
            self._state.counters.programs_compiled += 1
        return program

    def release(self) -> None:
        while self._programs:
            self._programs.popitem()[1].release()


def _explained(log: str, text: str) -> str:
    """The driver's first complaint, with the file and line that it is about."""
    if complaint := _COMPLAINT.search(log):
        return f"{complaint[2].removeprefix('error: ')}; in {glsl.origin(text, int(complaint[1]))}"
    return " ".join(log.split())
