"""A GL draw with all that it needs worked out."""

import itertools
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

from renderer.caches import BoundedCache
from renderer.gl.programs.keys import Probing
from renderer.gl.programs.program import Program
from renderer.gl.resources.store import Resources
from renderer.gl.state import CLEARING, GLCall, GLTexture
from renderer.gl.translate import RasterState
from renderer.gl.vertex_arrays import GpuMesh
from renderer.gx.enums import GL
from renderer.scene.catalog import MeshRange
from renderer.scene.mesh import Geometry

Textures = Mapping[int, tuple[GLTexture, int]]  # by unit, each with its sampler or 0

_serials = itertools.count(1)


def raster_under(raster: RasterState, probing: Probing | None) -> RasterState:
    """A probe that reads a fragment's values draws with no test, culling or blending."""
    if probing in (Probing.COVERAGE, Probing.VALUES):
        return CLEARING._replace(polygon_offset=raster.polygon_offset)
    if probing is Probing.SURFACES:
        return raster._replace(blend_factors=None, color_mask=(any(raster.color_mask[:3]),) * 4)
    return raster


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


class DrawState:
    """A program with its raster state, textures and material uniforms.

    It remembers the GL calls that lead to it from each state that has come before it.
    """

    def __init__(
        self,
        program: Program,
        raster: RasterState,
        textures: Textures,
        uniforms: Mapping[str, bytes],
    ) -> None:
        self.program, self.raster, self.serial = program, raster, next(_serials)
        self.textures = {unit: (int(t.target), t.name, sampler) for unit, (t, sampler) in textures.items()}
        self.bound = hash((raster, *self.textures.items()))  # for counting the changes of state alone
        self.uniforms = {name: data[:n] for name, data in uniforms.items() if (n := program.sizes.get(name))}
        self.calls_after = BoundedCache[int, list[GLCall]](256)  # by the other state's serial; 0 is no state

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
        return self.calls_after.put(old.serial if old else 0, calls)


class Command(NamedTuple):
    """All that one GL draw needs but the numbers of the draws that it makes."""

    state: DrawState
    render: Callable[..., None]  # takes the last entry of a Run
    write_transform: Callable[[Any], None] | None = None  # of a single draw
    write_first_draw: Callable[[Any], None] | None = None  # of instanced ones
    bones: bytes | None = None


# With the number of its first draw in the list, and how many instances it has. A multi-draw has its commands.
Run = tuple[Command, int, Any]
