"""Everything that a device holds in GL, each piece made on first use."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import moderngl
import numpy as np
from numpy.typing import NDArray

from renderer.gl.context.context import Context
from renderer.gl.programs.keys import MaterialKey, material_key
from renderer.gl.programs.program import Programs
from renderer.gl.programs.uniforms import material_rows
from renderer.gl.resources.buffer_textures import BufferTexture
from renderer.gl.resources.framebuffers import Reader
from renderer.gl.resources.textures import GpuTexture, Samplers
from renderer.gl.resources.weak_cache import Releasable, WeakCache
from renderer.gl.state import BONES_UNIT, MATERIALS_UNIT, TRANSFORMS_UNIT, State, TextureBinding
from renderer.gl.translate import RasterState, blend_state, raster_state
from renderer.gl.vertex_arrays import GpuMesh
from renderer.gx.client import Client
from renderer.gx.texture import EGxTexWrapMode
from renderer.scene import edits
from renderer.scene.material import Material
from renderer.scene.mesh import Mesh
from renderer.scene.texture import Texture

R = TypeVar("R", bound=Releasable)


class Sampling(NamedTuple):
    texture: GpuTexture
    sampler: moderngl.Sampler
    mips: bool
    wraps: tuple[EGxTexWrapMode, ...]


class GpuMaterial:
    """A material in GL's terms. It does not keep the material alive."""

    def __init__(self, material: Material, client: Client) -> None:
        self.raster: RasterState = raster_state(material, client)
        alpha_ref = material.alpha_ref
        if alpha_ref is None:
            alpha_ref = blend_state(material.blend, client).alpha_ref
        if alpha_ref == 1 and self.raster.ignores_clear_fragments:
            alpha_ref = 0  # the test could change nothing, and a shader that discards is slower
        self.look: MaterialKey = material_key(material, alpha_ref)
        self.rows: NDArray[np.float32] = material_rows(material, alpha_ref)
        self.samplings: dict[int, Sampling] = {}  # by stage, for those that read a texture
        self.synced = -1  # the value of edits.latest when its textures were last caught up with

    @property
    def sources(self) -> tuple[TextureBinding, ...]:
        return tuple(
            TextureBinding(sampling.texture, sampling.sampler) for sampling in self.samplings.values()
        )

    def release(self) -> None:
        """Its textures and samplers have other owners."""


class Resources:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.state = state = State(context)
        self.programs = Programs(context, state)
        self.samplers = Samplers(context)
        self.reader = Reader(context, state)
        self.bones = BufferTexture(context, state, BONES_UNIT)
        self.transforms = BufferTexture(context, state, TRANSFORMS_UNIT)
        self.materials = BufferTexture(context, state, MATERIALS_UNIT)
        self.instances: moderngl.Buffer = context.mgl.buffer(reserve=64, dynamic=True)
        self.plans: WeakCache[Any] = WeakCache()
        self._meshes: WeakCache[GpuMesh] = WeakCache()
        self._textures: WeakCache[GpuTexture] = WeakCache()
        self._shadings: dict[Client, WeakCache[GpuMaterial]] = {client: WeakCache() for client in Client}
        self._extras: dict[object, Any] = {}

    def mesh(self, mesh: Mesh) -> GpuMesh:
        """Calls no GL."""
        copy = self._meshes.get(mesh) or self._meshes.put(
            mesh, GpuMesh(self.context, self.state, mesh.geometry)
        )
        copy.geometry = mesh.geometry
        return copy

    def texture(self, texture: Texture, mips: bool = False) -> GpuTexture:
        copy = self._textures.get(texture)
        if copy is None:
            copy = self._textures.put(texture, GpuTexture(self.context, self.state, texture))
        copy.sync(texture, mips)
        return copy

    def ready_shading(self, material: Material, client: Client) -> GpuMaterial | None:
        """The shading, if no GL call is needed to give it."""
        shading = self._shadings[client].get(material)
        return shading if shading and shading.synced == edits.latest else None

    def shading(self, material: Material, client: Client) -> GpuMaterial:
        known, stamp = self._shadings[client], edits.latest
        shading = known.get(material) or known.put(material, GpuMaterial(material, client))
        if shading.synced != stamp:
            for number, stage in enumerate(material.stages):
                if stage.texture is not None and shading.look.stages[number].targets:
                    filter, wraps = stage.sampling, stage.wraps
                    if not stage.texture.layered:
                        wraps = (*wraps[:2], EGxTexWrapMode.Clamp)
                    copy, sampler = (
                        self.texture(stage.texture, filter.uses_mips),
                        self.samplers.get(filter, wraps),
                    )
                    shading.samplings[number] = Sampling(copy, sampler, filter.uses_mips, wraps)
            shading.synced = stamp
        return shading

    def extra(self, kind: "Callable[[Resources], R]") -> R:
        """The one `kind(resources)` of this device, released with it. For what most devices never need."""
        if kind not in self._extras:
            self._extras[kind] = kind(self)
        extra: R = self._extras[kind]
        return extra

    @property
    def _copies(self) -> list[WeakCache[Any]]:
        return [self.plans, *self._shadings.values(), self._meshes, self._textures]

    def sweep(self) -> None:
        """Free the copies of values that have died."""
        for copies in self._copies:
            copies.sweep()

    def release(self) -> None:
        tables = self.bones, self.transforms, self.materials, self.instances
        for each in (
            *self._copies,
            *self._extras.values(),
            *tables,
            self.reader,
            self.samplers,
            self.programs,
        ):
            each.release()
