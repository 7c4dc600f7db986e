"""Compiled programs, cached on their keys."""

from collections.abc import Iterator, Mapping

import moderngl

from renderer.errors import GxError
from renderer.gl.context.context import Context
from renderer.gl.programs import source
from renderer.gl.programs.keys import ProgramKey
from renderer.gl.programs.uniforms import Frame
from renderer.gl.state import BONES_UNIT, MATERIALS_UNIT, TRANSFORMS_UNIT, State

_TABLE_UNITS = {"u_bones": BONES_UNIT, "u_transforms": TRANSFORMS_UNIT, "u_materials": MATERIALS_UNIT}


class Program:
    def __init__(self, context: Context, vertex: str, fragment: str, units: Mapping[str, int]) -> None:
        try:
            self.mgl = context.mgl.program(vertex_shader=vertex, fragment_shader=fragment)
        except moderngl.Error as error:
            text = vertex if "vertex_shader" in str(error) else fragment
            listing = "\n".join(f"{number:4} {line}" for number, line in enumerate(text.split("\n"), 1))
            raise GxError(f"{context.name} refused a shader: {error}\n{listing}") from None
        members = {name: self.mgl[name] for name in self.mgl}
        self.uniforms = {name: m for name, m in members.items() if isinstance(m, moderngl.Uniform)}
        context.gl.UseProgram(self.mgl.glo)
        for name in units.keys() & self.uniforms.keys():
            # moderngl silently ignores a write to a samplerBuffer or a sampler2DRect.
            context.gl.Uniform1i(self.uniforms[name].location, units[name])
        self._written: dict[str, bytes] = {}
        self._frame: Frame | None = None

    def write(self, name: str, data: bytes) -> None:
        """Set a float uniform, unless the program does not read it or already has this value."""
        if self._written.get(name) != data and (uniform := self.uniforms.get(name)):
            size = uniform.array_length * uniform.element_size  # type: ignore[attr-defined]
            uniform.write(data[:size])  # a driver may drop the unread end of an array
            self._written[name] = data

    def set_frame(self, frame: Frame) -> None:
        if frame is not self._frame:
            for name, data in frame.uniforms.items():
                self.write(name, data)
            self._frame = frame

    def release(self) -> None:
        self.mgl.release()


class Programs:
    def __init__(self, context: Context, state: State) -> None:
        self._context, self._state = context, state
        self._programs: dict[ProgramKey, Program] = {}

    def __contains__(self, key: ProgramKey) -> bool:
        return key in self._programs

    def __iter__(self) -> Iterator[ProgramKey]:
        return iter(self._programs)

    def get(self, key: ProgramKey) -> Program:
        if (program := self._programs.get(key)) is None:
            units = {name: unit for unit, name in enumerate(source.sampler_names(key))} | _TABLE_UNITS
            program = Program(self._context, source.vertex_shader(key), source.fragment_shader(key), units)
            self._programs[key] = program
            self._state.counters.programs_compiled += 1
        return program

    def release(self) -> None:
        while self._programs:
            self._programs.popitem()[1].release()
