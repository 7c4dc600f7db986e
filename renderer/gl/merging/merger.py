"""Finding the runs of a draw list that one GL draw can make. Draws are never reordered."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from renderer.arrays import run_edges
from renderer.gl.batching.commands import Command, DrawState, GpuRange, Run
from renderer.gl.merging import FEWEST_DRAWS, stream
from renderer.gl.merging.groups import MergeCaps, group
from renderer.gl.merging.stream import Numbers
from renderer.gl.programs.keys import Drawing, FrameKey, MeshKey, program_key
from renderer.gl.programs.uniforms import Row, row_count
from renderer.gl.resources.array_textures import TextureArrays
from renderer.gl.resources.buffer_textures import BufferTexture
from renderer.gl.resources.materials import GpuMaterial, Sampling
from renderer.gl.resources.store import Resources
from renderer.gl.resources.textures import GpuTexture
from renderer.gl.translate import RasterState
from renderer.gl.vertex_arrays import GpuMesh
from renderer.gx.raster import EGxPrim
from renderer.limits import MAX_STAGES

SHORTEST_RUN = 4  # a group with no run this long does not repay compiling its program
LONG_LIST = 2500  # draws, from which a software rasteriser is given a list in parts
MATERIAL_ROWS = row_count(MAX_STAGES)
# The material's rows, each stage's coordinates, and the six vectors of gx.vert. OpenGL 3.3 promises only 64.
VERTEX_OUTPUTS = 4 * (Row.COLOR + MAX_STAGES + 6)


class Merger:
    """The merged stretches of one list: their vertices end to end, and the table of their materials."""

    @classmethod
    def of(
        cls,
        resources: Resources,
        ranges: list[GpuRange],
        materials: list[GpuMaterial],
        range_of: Numbers,
        material_of: Numbers,
        caps: MergeCaps,
    ) -> "Merger | None":
        """For draws that each name one of the ranges and materials. None where merging would not pay."""
        limits = resources.context.limits
        if (
            MATERIAL_ROWS * len(materials) > limits["GL_MAX_TEXTURE_BUFFER_SIZE"]
            or limits["GL_MAX_VERTEX_OUTPUT_COMPONENTS"] < VERTEX_OUTPUTS
        ):
            return None
        parts, most = [stream.triangles_of(part) for part in ranges], stream.most_indices(len(range_of))
        small = np.array([part is not None and len(part.indices) <= most for part in parts])[range_of]
        small &= np.array([material.key.shader is None for material in materials])[material_of]
        if small.sum() < FEWEST_DRAWS:
            return None
        members = {n: materials[n] for n in np.flatnonzero(np.bincount(material_of[small])).tolist()}
        merger = cls(resources, members, material_of, caps)
        merged = merger._find_stretches(small)
        if not merged.any():
            return None
        # A last, empty part stands for the draws that are not merged.
        filled = [part or stream.NOTHING for part in (*parts, None)]
        merger._upload(stream.lay_out(filled, np.where(merged, range_of, len(parts))))
        return merger

    def __init__(
        self, resources: Resources, members: dict[int, GpuMaterial], material_of: Numbers, caps: MergeCaps
    ) -> None:
        self._resources, self._material_of = resources, material_of
        self._layers = resources.extra(TextureArrays).layers(_crowded(members))
        self._groups = group(members, caps, self._layers)
        self._table = np.zeros((material_of.max() + 1, MATERIAL_ROWS, 4), np.float32)
        self._table[list(members)] = [material.rows for material in members.values()]
        self._identity = object()

    @property
    def is_fresh(self) -> bool:
        """False once a texture has been updated, which takes its array layer away."""
        return not any(layer.released for layer in self._layers.values())

    def runs(self, frame: FrameKey) -> Iterator[tuple[int, int, list[Run]]]:
        """The ends of each stretch that one program draws, and a GL draw for each raster state in it."""
        commands: dict[int, Command] = {}  # by the material's number, with no range yet
        for number in {number for number, _, _ in self._stretches}:
            commands |= self._commands(number, frame)
        serials = np.zeros(len(self._table), np.int64)
        serials[list(commands)] = [command.state.serial for command in commands.values()]
        changes = np.diff(serials[self._material_of], prepend=-1) != 0
        # llvmpipe's threads wait for a flush. Given a long list in three parts, they fill in one part while
        # this thread prepares the next, which saves up to a quarter of the frame.
        count = len(changes)
        flushes = (
            (count // 4, count * 5 // 8) if self._resources.context.software and count >= LONG_LIST else ()
        )
        changes[list(flushes)] = True
        firsts, material_of = self._index_starts, self._material_of.tolist()
        for _, start, stop in self._stretches:
            cuts = [start, *(np.flatnonzero(changes[start + 1 : stop]) + start + 1).tolist(), stop]
            runs = []
            for begin, end in pairwise(cuts):
                state, render = commands[material_of[begin]][:2]
                draw = partial(render, firsts[end] - firsts[begin], firsts[begin])
                runs.append((Command(state, partial(self._flushed, draw) if end in flushes else draw), 0, 1))
            yield start, stop, runs

    def upload(self, tables: Mapping[str, BufferTexture]) -> None:
        tables["u_materials"].fill(self._table, self._identity)

    def release(self) -> None:
        self._mesh.release()
        self._numbers.release()

    def _flushed(self, render: Callable[[int], None], instances: int) -> None:
        render(instances)
        self._resources.context.gl.Flush()

    def _find_stretches(self, small: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Note the stretches of draws in one group, and say which draws they hold."""
        of_material = np.full(len(self._table), -1)
        for number, each in enumerate(self._groups):
            of_material[list(each.members)] = number
        of_draw = np.where(small, of_material[self._material_of], -1)
        edges = run_edges(of_draw)
        numbers, lengths = of_draw[edges[:-1]], np.diff(edges)
        kept = (numbers >= 0) & np.isin(numbers, numbers[lengths >= SHORTEST_RUN])
        self._stretches: list[list[int]] = np.stack([numbers, edges[:-1], edges[1:]], axis=1)[kept].tolist()
        return np.repeat(kept, lengths)

    def _upload(self, laid: stream.Stream) -> None:
        context, draws = self._resources.context, laid.draw_of_vertex
        self._mesh = GpuMesh(context, self._resources.state, laid.geometry)
        self._numbers = context.mgl.buffer(
            np.stack([draws, self._material_of[draws]], axis=1, dtype=np.int32)
        )
        self._index_starts: list[int] = laid.index_starts.tolist()

    def _commands(self, number: int, frame: FrameKey) -> dict[int, Command]:
        resources, members = self._resources, self._groups[number]
        material, output, rasters = members.compile(self._table)
        textures = {}
        for unit, (texture, filter, wraps) in enumerate(members.samplers):
            if isinstance(texture, GpuTexture):
                texture.upload()
            textures[unit] = texture, resources.samplers.get(filter, wraps)
        by_raster: dict[RasterState, Command] = {}
        program = resources.programs.get(
            program_key(material, MeshKey(stream.FORMAT), frame, Drawing.MERGED, output)
        )
        render = self._mesh.array(program, [(self._numbers, "2i4", "a_draw")]).mglo.render
        for raster in set(rasters.values()):
            state = DrawState(program, raster, textures, {})
            by_raster[raster] = Command(state, partial(render, EGxPrim.Triangles.row.gl_mode))
        return {member: by_raster[raster] for member, raster in rasters.items()}


def _crowded(materials: dict[int, GpuMaterial]) -> list[Sampling]:
    """The samplings of each stage that reads more than one texture. A lone texture needs no array."""
    by_stage = defaultdict(list)
    for material in materials.values():
        for stage, sampling in material.samplings.items():
            by_stage[stage].append(sampling)
    return [s for each in by_stage.values() if len({s.texture for s in each}) > 1 for s in each]
