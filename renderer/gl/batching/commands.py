"""A GL draw with all that it needs worked out, and the loop that makes many of them."""

import itertools
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from renderer.gl.programs.program import Program
from renderer.gl.programs.uniforms import Frame
from renderer.gl.resources.store import Resources
from renderer.gl.state import TABLE_UNITS, GLCall, GLTexture
from renderer.gl.translate import RasterState
from renderer.gl.vertex_arrays import GpuMesh
from renderer.gx.enums import GL
from renderer.scene.catalog import MeshRange
from renderer.scene.draw_list import DrawList
from renderer.scene.mesh import Geometry

_serials = itertools.count(1)


class GpuRange(NamedTuple):
    """A MeshRange, checked against the geometry that it is drawn with."""

    mesh: GpuMesh
    geometry: Geometry
    first: int
    length: int
    bones: bytes | None

    @classmethod
    def of(cls, part: MeshRange, mesh: GpuMesh) -> "GpuRange":
        geometry = mesh.geometry
        if part.bones is not None:
            geometry.check_bones(len(part.bones) // 64)
        return cls(mesh, geometry, part.first, geometry.span(part.first, part.length), part.bones)


@lru_cache(maxsize=4096)
def _interned(value: Hashable) -> Hashable:
    return value


class DrawState:
    """A program with its raster state, textures and material uniforms.

    It remembers the GL calls that lead to it from each state that has come before it.
    """

    def __init__(
        self,
        program: Program,
        raster: RasterState,
        textures: Mapping[int, tuple[GLTexture, int]],  # by unit, each with its sampler or 0
        uniforms: Mapping[str, bytes],
    ) -> None:
        self.program, self.raster, self.serial = program, raster, next(_serials)
        self.textures = {unit: (int(t.target), t.name, sampler) for unit, (t, sampler) in textures.items()}
        # Equal raster states and textures give the same object here, so that the loop can count real changes.
        self.bound = _interned((raster, *self.textures.items()))
        self.uniforms = {name: data[:n] for name, data in uniforms.items() if (n := program.sizes.get(name))}
        self.calls_after: dict[int, list[GLCall]] = {}  # by the other state's serial; 0 is no state

    def follow(self, old: "DrawState | None", resources: Resources) -> list[GLCall]:
        """Unit 0 is the active one before these calls and after them."""
        gl, active = resources.context.gl, 0
        calls = [*resources.state.calls_between(old.raster, self.raster)] if old else []
        for unit, (target, name, sampler) in reversed(self.textures.items()):
            bound = old.textures.get(unit) if old else None
            if bound is None or bound[1] != name:
                if unit != active:
                    calls.append(partial(gl.ActiveTexture, GL.TEXTURE0 + (active := unit)))
                calls.append(partial(gl.BindTexture, target, name))
            if sampler and (bound is None or bound[2] != sampler):
                calls.append(partial(gl.BindSampler, unit, sampler))
        if active:
            calls.append(partial(gl.ActiveTexture, int(GL.TEXTURE0)))
        written = old.uniforms if old and old.program is self.program else {}
        writers = self.program.writers
        calls += [partial(writers[name], v) for name, v in self.uniforms.items() if written.get(name) != v]
        if len(self.calls_after) > 256:  # an animation can bring new materials without end
            self.calls_after.clear()
        self.calls_after[old.serial if old else 0] = calls
        return calls


class Command(NamedTuple):
    """All that one GL draw needs but the numbers of the draws that it makes."""

    state: DrawState
    render: Callable[[int, int, int, int], None]  # takes the next three fields, and the number of instances
    mode: int
    length: int
    first: int
    write_transform: Callable[[Any], None] | None = None  # of a single draw
    write_first_draw: Callable[[Any], None] | None = None  # of instanced ones
    bones: bytes | None = None


Run = tuple[Command, int, int]  # with the number of its first draw in the list, and how many instances it has


def execute(
    resources: Resources,
    runs: Sequence[Run],
    states: Iterable[DrawState],
    draws: DrawList,
    frame: Frame,
    uniforms: Mapping[str, bytes],
) -> None:
    """Make the runs' GL draws. `states` holds each of their states."""
    state, bone_table = resources.state, resources.tables["u_bones"]
    transforms = _set_up(resources, states, draws, frame, uniforms)
    state.set_raster(runs[0][0].state.raster)
    state.raster = None  # it is not known until the loop has ended
    last, serial, changes = None, 0, 0
    for (new, render, mode, length, first, write_transform, write_first_draw, bones), start, count in runs:
        if new is not last:
            calls = new.calls_after.get(serial)
            for call in new.follow(last, resources) if calls is None else calls:
                call()
            changes += last is not None and new.bound is not last.bound
            last, serial = new, new.serial
        if write_transform:
            write_transform(transforms[64 * start : 64 * start + 64])
        elif write_first_draw:
            write_first_draw(start.to_bytes(4, "little"))
        if bones:
            bone_table.fill(np.frombuffer(bones, np.float32), bones)
        render(mode, length, first, count)
    state.raster = runs[-1][0].state.raster
    state.counters.gl_draws += len(runs)
    state.counters.state_changes += changes


def _set_up(
    resources: Resources,
    states: Iterable[DrawState],
    draws: DrawList,
    frame: Frame,
    uniforms: Mapping[str, bytes],
) -> bytes:
    """Give the programs the frame's uniforms and the tables that they read. It returns the transforms."""
    state, programs = resources.state, {each.program for each in states}
    data_rows = draws.data.shape[1].to_bytes(4, "little")
    for program in programs:
        program.set_frame(uniforms, frame.constants)
        if write := program.writers.get("u_data_rows"):
            write(data_rows)
    for name in set().union(*[program.tables for program in programs]):
        if name in ("u_transforms", "u_data"):
            resources.tables[name].fill(draws.transforms if name == "u_transforms" else draws.data)
        state.bind(TABLE_UNITS[name], resources.tables[name])
    if state.before_binding:
        for unit, target in {(unit, bound[0]) for each in states for unit, bound in each.textures.items()}:
            state.claim(unit, target)
    state.activate(0)
    return draws.transforms.tobytes() if any("u_transform" in each.writers for each in programs) else b""
