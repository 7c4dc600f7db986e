"""Finding the runs of a draw list that one GL draw can make. Draws are never reordered."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from renderer.gl.batching import stream
from renderer.gl.batching.array_textures import TextureArrays
from renderer.gl.batching.groups import Group, MergeCaps, group
from renderer.gl.batching.steps import Batch, Call, Step
from renderer.gl.programs.keys import Features, Placement, program_key
from renderer.gl.programs.uniforms import Row
from renderer.gl.resources.store import GpuMaterial, Resources, Sampling
from renderer.gl.vertex_arrays import VertexBuffers
from renderer.gx.raster import EGxPrim
from renderer.limits import MAX_STAGES

LONG_RUN = 2500
SHORTEST_RUN = 4  # a group with no run this long does not repay compiling its program
# A program with just the ops and blends of its list is the fastest, but lists that keep changing would
# compile one in every frame. A device that has this many goes on with general ones.
TAILORED = 16
# The material's rows, each stage's coordinates, and the six vectors of gx.vert. OpenGL 3.3 promises only 64.
VERTEX_OUTPUTS = 4 * (Row.COLOR + MAX_STAGES + 6)


class Merger:
    @classmethod
    def of(cls, resources: Resources, batch: Batch, caps: MergeCaps) -> "Merger | None":
        """None where merging would not pay."""
        count, limits = len(batch.part_of), resources.context.limits
        if (
            count < stream.FEWEST_DRAWS
            or max(4 * count, Row.MATERIAL_ROWS * len(batch.shadings)) > limits["GL_MAX_TEXTURE_BUFFER_SIZE"]
            or limits["GL_MAX_VERTEX_OUTPUT_COMPONENTS"] < VERTEX_OUTPUTS
        ):
            return None
        parts = [stream.triangles_of(piece) for piece in batch.pieces]
        part_of, material_of = np.array(batch.part_of), np.array(batch.material_of)
        most = stream.most_indices(count)
        small = np.array([part is not None and len(part.indices) <= most for part in parts])[part_of]
        if small.sum() < stream.FEWEST_DRAWS:
            return None
        shadings = {n: batch.shadings[n] for n in np.flatnonzero(np.bincount(material_of[small])).tolist()}
        merger = cls(resources, batch, shadings, caps)
        merged = merger._find_runs(small, material_of)
        if not merged.any():
            return None
        # A last, empty part stands for the draws that are not merged.
        filled = [part or stream.NOTHING for part in (*parts, None)]
        laid = stream.lay_out(filled, np.where(merged, part_of, len(parts)))
        merger._upload(laid, material_of)
        return merger

    def __init__(
        self, resources: Resources, batch: Batch, shadings: dict[int, GpuMaterial], caps: MergeCaps
    ) -> None:
        self._resources = resources
        self._pages = resources.extra(TextureArrays).pages(_crowded(shadings))
        self._groups = group(shadings, caps, self._pages)
        self._table = np.stack([shading.rows for shading in batch.shadings])
        self._identity = object()

    @property
    def is_fresh(self) -> bool:
        """False once a texture has been updated, which takes its page away."""
        return not any(page.released for page in self._pages.values())

    def steps(self, features: Features) -> Iterator[Step]:
        calls: dict[int, Call] = {}
        for number, start, stop in self._runs:
            if number not in calls:
                calls[number] = self._call(self._groups[number], features)
            cuts = [start, stop]
            # llvmpipe's threads wait for a flush. Given the first fifth early, they fill it in while this
            # thread prepares the rest.
            if (
                self._resources.context.software
                and stop - start >= LONG_RUN
                and len(self._groups[number].members) > 1
            ):
                cuts.insert(1, start + (stop - start) // 5)
            for begin, end in pairwise(cuts):
                first = self._index_starts[begin]
                yield Step(
                    calls[number], begin, end, first, self._index_starts[end] - first, flush=end != stop
                )

    def show_tables(self, transforms: NDArray[np.float32]) -> None:
        self._resources.transforms.bind(transforms)
        self._resources.materials.bind(self._table, self._identity)

    def release(self) -> None:
        self._buffers.release()
        self._numbers.release()

    def _find_runs(self, small: NDArray[np.bool_], material_of: stream.Numbers) -> NDArray[np.bool_]:
        """Note the runs of draws in one group, and say which draws they hold."""
        of_material = np.full(len(self._table), -1)
        for number, each in enumerate(self._groups):
            of_material[list(each.members)] = number
        of_draw = np.where(small, of_material[material_of], -1)
        edges = np.concatenate([[0], np.flatnonzero(np.diff(of_draw)) + 1, [len(of_draw)]])
        numbers, lengths = of_draw[edges[:-1]], np.diff(edges)
        kept = (numbers >= 0) & np.isin(numbers, numbers[lengths >= SHORTEST_RUN])
        self._runs: list[list[int]] = np.stack([numbers, edges[:-1], edges[1:]], axis=1)[kept].tolist()
        return np.repeat(kept, lengths)

    def _upload(self, laid: stream.Stream, material_of: stream.Numbers) -> None:
        context = self._resources.context
        numbers = np.stack([laid.draw_of_vertex, material_of[laid.draw_of_vertex]], axis=1, dtype=np.int32)
        self._buffers = VertexBuffers(context, laid.geometry)
        self._numbers = context.mgl.buffer(numbers)
        self._index_starts: list[int] = laid.index_starts.tolist()

    def _call(self, members: Group, features: Features) -> Call:
        programs = self._resources.programs
        for general in (False, True):
            look, output, raster = members.compile(self._table, general=general)
            key = program_key(look, stream.FORMAT, features, Placement.MERGED, output=output)
            if key in programs or sum(known.placement is Placement.MERGED for known in programs) < TAILORED:
                break
        program = programs.get(key)
        array = self._buffers.array(program, [(self._numbers, "2i4", "a_draw")])
        return Call(program, array, EGxPrim.Triangles.row.gl_mode, Placement.MERGED, raster, members.sources)


def _crowded(shadings: dict[int, GpuMaterial]) -> list[Sampling]:
    """The samplings of each stage that reads more than one texture. A lone texture needs no page."""
    by_stage = defaultdict(list)
    for shading in shadings.values():
        for stage, sampling in shading.samplings.items():
            by_stage[stage].append(sampling)
    return [s for each in by_stage.values() if len({s.texture for s in each}) > 1 for s in each]
