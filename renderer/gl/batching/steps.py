"""What planning takes and what it gives."""

from typing import NamedTuple

import moderngl

from renderer.gl.programs.keys import Placement
from renderer.gl.programs.program import Program
from renderer.gl.resources.store import GpuMaterial
from renderer.gl.state import TextureBinding
from renderer.gl.translate import RasterState
from renderer.gl.vertex_arrays import GpuMesh
from renderer.scene.draw_list import Part
from renderer.scene.mesh import Geometry


class Piece(NamedTuple):
    """A Part, checked against the geometry that it is drawn with."""

    mesh: GpuMesh
    geometry: Geometry
    first: int
    length: int
    bones: bytes | None

    @classmethod
    def of(cls, part: Part, mesh: GpuMesh) -> "Piece":
        geometry = mesh.geometry
        if part.bones is not None:
            geometry.check_bones(len(part.bones) // 64)
        return cls(mesh, geometry, part.first, geometry.span(part.first, part.length), part.bones)


class Batch(NamedTuple):
    """A DrawList, less its transforms, in the device's terms. It keeps none of the user's values alive."""

    pieces: list[Piece]
    shadings: list[GpuMaterial]
    part_of: list[int]
    material_of: list[int]


class Call(NamedTuple):
    """All that one GL draw needs but its transforms and its range."""

    program: Program
    array: moderngl.VertexArray
    mode: int
    placement: Placement
    raster: RasterState
    sources: tuple[TextureBinding, ...]
    material: bytes = b""
    bones: bytes | None = None


class Step(NamedTuple):
    """One GL draw, which makes the draws from `start` to `stop`."""

    call: Call
    start: int
    stop: int
    first: int
    length: int
    flush: bool = False
