"""Everything that a device holds in GL, each piece made on first use."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import moderngl
import numpy as np
from numpy.typing import NDArray

from renderer.gl.context import Context
from renderer.gl.copies import Copies, Releasable
from renderer.gl.keys import Look, look_of
from renderer.gl.programs import Programs
from renderer.gl.state import BONES_UNIT, MATERIALS_UNIT, TRANSFORMS_UNIT, Source, State
from renderer.gl.surfaces import Reader
from renderer.gl.tables import Table
from renderer.gl.textures import Samplers, TextureCopy
from renderer.gl.translate import RasterState, blend_state, raster_state
from renderer.gl.uniforms import material_rows
from renderer.gl.vertex_arrays import MeshCopy
from renderer.gx.client import Client
from renderer.gx.texture import EGxTexWrapMode
from renderer.scene import edits
from renderer.scene.material import Material
from renderer.scene.mesh import Mesh
from renderer.scene.texture import Texture

R = TypeVar("R", bound=Releasable)


class Sampling(NamedTuple):
    texture: TextureCopy
    sampler: moderngl.Sampler
    mips: bool
    wraps: tuple[EGxTexWrapMode, ...]


class Shading:
    """A material in GL's terms. It does not keep the material alive."""

    def __init__(self, material: Material, client: Client) -> None:
        self.raster: RasterState = raster_state(material, client)
        alpha_ref = material.alpha_ref
        if alpha_ref is None:
            alpha_ref = blend_state(material.blend, client).alpha_ref
        if alpha_ref == 1 and self.raster.ignores_clear_fragments:
            alpha_ref = 0  # the test could change nothing, and a shader that discards is slower
        self.look: Look = look_of(material, alpha_ref)
        self.rows: NDArray[np.float32] = material_rows(material, alpha_ref)
        self.samplings: dict[int, Sampling] = {}  # by stage, for those that read a texture
        self.synced = -1  # the value of edits.latest when its textures were last caught up with

    @property
    def sources(self) -> tuple[Source, ...]:
        return tuple(Source(sampling.texture, sampling.sampler) for sampling in self.samplings.values())

    def release(self) -> None:
        """Its textures and samplers have other owners."""


class Resources:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.state = state = State(context)
        self.programs = Programs(context, state)
        self.samplers = Samplers(context)
        self.reader = Reader(context, state)
        self.bones = Table(context, state, BONES_UNIT)
        self.transforms = Table(context, state, TRANSFORMS_UNIT)
        self.materials = Table(context, state, MATERIALS_UNIT)
        self.instances: moderngl.Buffer = context.mgl.buffer(reserve=64, dynamic=True)
        self.plans: Copies[Any] = Copies()
        self._meshes: Copies[MeshCopy] = Copies()
        self._textures: Copies[TextureCopy] = Copies()
        self._shadings: dict[Client, Copies[Shading]] = {client: Copies() for client in Client}
        self._extras: dict[object, Any] = {}

    def mesh(self, mesh: Mesh) -> MeshCopy:
        """Calls no GL."""
        copy = self._meshes.get(mesh) or self._meshes.put(
            mesh, MeshCopy(self.context, self.state, mesh.geometry)
        )
        copy.geometry = mesh.geometry
        return copy

    def texture(self, texture: Texture, mips: bool = False) -> TextureCopy:
        copy = self._textures.get(texture)
        if copy is None:
            copy = self._textures.put(texture, TextureCopy(self.context, self.state, texture))
        copy.sync(texture, mips)
        return copy

    def ready_shading(self, material: Material, client: Client) -> Shading | None:
        """The shading, if no GL call is needed to give it."""
        shading = self._shadings[client].get(material)
        return shading if shading and shading.synced == edits.latest else None

    def shading(self, material: Material, client: Client) -> Shading:
        known, stamp = self._shadings[client], edits.latest
        shading = known.get(material) or known.put(material, Shading(material, client))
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
    def _copies(self) -> list[Copies[Any]]:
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
