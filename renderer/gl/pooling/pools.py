"""Putting a device's meshes and materials into its pools."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from renderer.gl.batching.commands import DrawState, Textures
from renderer.gl.merging.groups import DUAL_SOURCE
from renderer.gl.pooling.slots import Binding
from renderer.gl.pooling.storage import MAX_POOL_ROWS, MeshPool, PooledMesh, SharedBuffer, Span
from renderer.gl.programs.keys import MaterialKey, OutputKey
from renderer.gl.programs.uniforms import Row, stage_row
from renderer.gl.resources.array_textures import ArrayLayer, TextureArrays
from renderer.gl.resources.buffer_textures import GpuBuffer
from renderer.gl.resources.materials import GpuMaterial, Sampling
from renderer.gl.resources.store import Resources
from renderer.gl.state import FIRST_BUFFER_UNIT, TEXTURE_SLOTS
from renderer.gl.translate import RasterState, blend_state
from renderer.gl.vertex_arrays import GpuMesh, refill
from renderer.gx.blend import SHARING_BLENDS
from renderer.gx.client import Client
from renderer.limits import MAX_SHADER_TEXTURES, MAX_STAGES

MAX_MESH_BYTES = 16 << 20  # a larger mesh keeps its own buffers, since its draw costs little beside it
MAX_CONSTANT_ROWS = 8  # a shader copies each constant out of the table, which is slow for a long array

_numbers = itertools.count()
_SHARING_FACTORS = {
    client: tuple(blend_state(blend, client).factors for blend in SHARING_BLENDS if blend in client.blends)
    for client in Client
}


class MaterialSettings(NamedTuple):
    """The settings that a pooled material depends on."""

    client: Client
    overridden: tuple[str, ...]  # the names of the device's own constants
    dual_source: bool  # whether a second output can do the blending


class SharedState:
    """All that the materials of one multi-draw have in common."""

    def __init__(self, key: MaterialKey, output: OutputKey, raster: RasterState, textures: Textures) -> None:
        self.key, self.output, self.raster, self.textures = key, output, raster, textures
        self.number = next(_numbers)
        self.draw_states: dict[object, DrawState] = {}  # one for each way in which it has been drawn


class PooledMaterial(NamedTuple):
    state: SharedState
    bindings: tuple[Binding, ...]  # what its stages need in the slots
    rows: Span
    edits: int  # `Resources.first_edits` when it was made

    def release(self) -> None:
        self.rows.release()


class Pools:
    """A value enters a pool when it is first drawn from one, and leaves when it dies or is updated."""

    def __init__(self, resources: Resources) -> None:
        self._resources, context = resources, resources.context
        self.draw_numbers = context.mgl.buffer(reserve=4)  # 0, 1, 2 and so on, for an instanced attribute
        self.commands = resources.tables["u_draws"].create()  # where those of the list being drawn are
        self.meshes: list[MeshPool] = []
        self._by_layout: dict[object, MeshPool] = {}
        limit = min(context.limits["GL_MAX_TEXTURE_BUFFER_SIZE"], MAX_POOL_ROWS)
        self._rows = SharedBuffer(context, resources.tables["u_pool"].create(), 16, limit)
        self._states: WeakValueDictionary[object, SharedState] = WeakValueDictionary()

    @staticmethod
    def takes(mesh: GpuMesh) -> bool:
        return not mesh.changing and mesh.geometry.vertices.nbytes <= MAX_MESH_BYTES

    def mesh(self, mesh: GpuMesh) -> PooledMesh | None:
        """None where the pool is full."""
        if not isinstance(mesh.pooled, PooledMesh):
            geometry, resources = mesh.geometry, self._resources
            if (layout := MeshPool.layout_of(geometry)) not in self._by_layout:
                self.meshes.append(MeshPool(resources.context, len(self.meshes), geometry))
                self._by_layout[layout] = self.meshes[-1]
            mesh.pooled = pooled = self._by_layout[layout].add(geometry)
            resources.state.counters.uploads += 1
            return pooled
        return mesh.pooled

    def materials(
        self, materials: Sequence[GpuMaterial], settings: MaterialSettings
    ) -> list[PooledMaterial | None]:
        """None for each that must be drawn alone."""
        edits = self._resources.first_edits
        new = [each for each in dict.fromkeys(materials) if _made_at(each.pooled.get(settings)) != edits]
        new = [each for each in new if _can_share(each)]
        wanted = [s for each in filter(_fits_slots, new) for s in each.samplings.values()]
        layers = self._resources.extra(TextureArrays).layers(wanted)
        for material in new:
            if old := material.pooled.pop(settings, None):
                old.release()
            if pooled := self._material(material, layers, settings):
                material.pooled[settings] = pooled
        return [material.pooled.get(settings) for material in materials]

    def number_draws(self, count: int) -> None:
        """Make `draw_numbers` long enough for a list."""
        if 4 * count >= self.draw_numbers.size:
            refill(self.draw_numbers, np.arange(2 * count, dtype=np.int32))

    def release(self) -> None:
        for pool in self.meshes:
            pool.release()
        self.draw_numbers.release()

    def _material(
        self, material: GpuMaterial, layers: dict[Sampling, ArrayLayer], settings: MaterialSettings
    ) -> PooledMaterial | None:
        key, rows = material.generalised()
        rows, textures, bindings = rows.copy(), dict[int, Any](), list[Binding]()
        samplers = [
            self._resources.samplers.get(each.filter, each.wraps) for each in material.samplings.values()
        ]
        if _fits_slots(material) and all(each in layers for each in material.samplings.values()):
            for (stage, sampling), sampler in zip(material.samplings.items(), samplers, strict=True):
                rows[stage_row(stage)] = *layers[sampling].scale, 0, layers[sampling].number
                bindings.append((layers[sampling].array, sampler))
            slotted = (each._replace(targets=(), in_slot=bool(each.targets)) for each in key.stages)
            key = key._replace(stages=tuple(slotted))
        else:
            for unit, (sampling, sampler) in enumerate(
                zip(material.samplings.values(), samplers, strict=True)
            ):
                sampling.texture.upload()
                textures[unit] = sampling.texture, sampler
        parts = [rows]
        if shader := key.shader:
            spare = (f"texture{n}" for n in range(MAX_SHADER_TEXTURES) if n not in material.samplings)
            if any(map(shader.names, spare)):
                textures[len(textures)] = self._resources.white()
            in_table, own_buffers = [], []
            for name, _ in shader.constants:
                if buffer := material.buffers.get(name):
                    if shader.names(name) or (span := self._buffer(buffer)) is None:
                        buffer.upload()
                        own_buffers.append((buffer, 0))
                        continue
                    parts.append(np.array([[span.start, 0, 0, 0]], np.float32))
                elif name not in settings.overridden:
                    parts.append(_as_rows(material.constants[name]))
                else:
                    continue
                in_table.append(name)
            textures |= enumerate(own_buffers, FIRST_BUFFER_UNIT)
            key = key._replace(shader=shader._replace(in_table=tuple(in_table)))
        rows = np.concatenate(parts)
        # The table is one more sampler in the fragment shader.
        if len(textures) + TEXTURE_SLOTS * bool(bindings) >= MAX_SHADER_TEXTURES or not self._rows.has_room(
            len(rows)
        ):
            return None
        output, raster = OutputKey(), material.raster
        if settings.dual_source and (factors := raster.blend_factors) in (
            blends := _SHARING_FACTORS[settings.client]
        ):
            rows[Row.OUTPUT, 1] = blends.index(factors)
            output, raster = OutputKey(blends), raster._replace(blend_factors=DUAL_SOURCE)
        identity = key, output, raster, tuple(textures.items())
        if (state := self._states.get(identity)) is None:
            state = self._states[identity] = SharedState(key, output, raster, textures)
        return PooledMaterial(state, tuple(bindings), self._rows.add(rows), self._resources.first_edits)

    def _buffer(self, buffer: GpuBuffer) -> Span | None:
        if not (buffer.pooled or buffer.changing) and self._rows.has_room(len(buffer.rows)):
            buffer.pooled = self._rows.add(buffer.rows)
            self._resources.state.counters.uploads += 1
        return buffer.pooled if isinstance(buffer.pooled, Span) else None


def _made_at(pooled: PooledMaterial | None) -> int | None:
    return pooled and pooled.edits


def _can_share(material: GpuMaterial) -> bool:
    """False if the material's shader could tell that it is drawn from a pool, or would be slow there."""
    if (shader := material.key.shader) is None:
        return True
    short = all(len(value) <= 16 * MAX_CONSTANT_ROWS for value in material.constants.values())
    return short and not shader.names("gl_VertexID")


def _fits_slots(material: GpuMaterial) -> bool:
    """Its textures must be those of its first few stages. A shader that names one expects a sampler2D."""
    stages, shader = list(material.samplings), material.key.shader
    if len(stages) > MAX_STAGES or stages != list(range(len(stages))):
        return False
    return shader is None or not any(shader.names(f"texture{stage}") for stage in stages)


def _as_rows(value: bytes) -> NDArray[np.float32]:
    return np.frombuffer(value + bytes(-len(value) % 16), np.float32).reshape(-1, 4)
