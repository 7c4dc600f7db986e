"""Everything that a device holds in GL, each piece made on first use."""

from collections import deque
from collections.abc import Callable
from typing import Any, TypeVar

from renderer.gl.context.context import Context
from renderer.gl.programs.program import Programs
from renderer.gl.resources.buffer_textures import BufferTexture, DrawTables, GpuBuffer
from renderer.gl.resources.framebuffers import Reader
from renderer.gl.resources.materials import GpuMaterial
from renderer.gl.resources.textures import GpuTexture, Samplers
from renderer.gl.resources.weak_cache import Releasable, WeakCache
from renderer.gl.state import TABLE_UNITS, State
from renderer.gl.vertex_arrays import GpuMesh
from renderer.gx.client import Client
from renderer.gx.texture import EGxTexFilter, EGxTexWrapMode
from renderer.scene import edits
from renderer.scene.buffer import Buffer
from renderer.scene.material import Material
from renderer.scene.mesh import Mesh
from renderer.scene.texture import Texture

_WHITE = Texture("Abgr8888", (1, 1), b"\xff" * 4)

R = TypeVar("R")


class Resources:
    """Asking for a value's copy calls no GL. Whatever binds a copy calls its `upload` first."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.state = state = State(context)
        self._dead: list[Releasable] = []
        self.programs = Programs(context, state, self._dead)
        self.samplers = Samplers(context)
        self.reader = Reader(context, state)
        self.tables = {name: BufferTexture(context, state) for name in TABLE_UNITS}
        self.derived: WeakCache[Any] = WeakCache(self._dead)  # what batching keeps for lists and plans
        self.edits_seen = edits.latest
        self.mesh_edits = 0  # counts the updates of meshes that the device has
        self.first_edits = 0  # counts the values whose first update has taken them out of the pools
        # Kept for a list that is built again, until a mesh or a material dies, of which they may hold copies.
        self.spare_plans: deque[object] = deque(maxlen=4)
        self._meshes: WeakCache[GpuMesh] = WeakCache(self._dead)
        self._textures: WeakCache[GpuTexture] = WeakCache(self._dead)
        self._buffers: WeakCache[GpuBuffer] = WeakCache(self._dead)
        self._materials: dict[Client, WeakCache[GpuMaterial]] = {
            client: WeakCache(self._dead) for client in Client
        }
        self._extras: dict[object, Any] = {}

    def mesh(self, mesh: Mesh) -> GpuMesh:
        known = self._meshes
        return known.get(mesh) or known.put(mesh, GpuMesh(self.context, self.state, mesh._geometry))

    def texture(self, texture: Texture, mips: bool = False) -> GpuTexture:
        known = self._textures
        copy = known.get(texture) or known.put(texture, GpuTexture(self.context, self.state, texture))
        copy.request(texture, mips)
        return copy

    def white(self) -> tuple[GpuTexture, int]:
        """What a shader reads through the sampler of a stage that has no texture. It calls GL."""
        (copy := self.texture(_WHITE)).upload()
        return copy, self.samplers.get(EGxTexFilter.Linear, (EGxTexWrapMode.Clamp,) * 3)

    def buffer(self, buffer: Buffer) -> GpuBuffer:
        known = self._buffers
        return known.get(buffer) or known.put(buffer, GpuBuffer(self.context, self.state, buffer))

    def tables_for(self, origin: object) -> dict[str, BufferTexture]:
        """The tables that a list's programs read. `origin` stands for a frozen list, if it comes from one.

        A frozen list gets tables of its own when it is drawn again, since many are drawn only once.
        """
        own: DrawTables | None = None if origin is None else self.derived.get(origin)
        if origin is not None and own is None:
            self.derived.put(origin, DrawTables(self.context, self.state))
        return self.tables | own.tables if own else self.tables

    def material(self, material: Material, client: Client) -> GpuMaterial:
        known = self._materials[client]
        return known.get(material) or known.put(
            material, GpuMaterial(material, client, self.texture, self.buffer)
        )

    def edited(self) -> tuple[int, list[object]]:
        """The count of edits, and the values with a copy here that may be newer than `edits_seen`."""
        latest, ids = edits.since(self.edits_seen)
        caches = self._meshes, self._textures, self._buffers
        return latest, [value for cache in caches for value in cache.values(ids)]

    def refresh(self, values: list[object]) -> None:
        """Bring their copies up to date. It calls GL."""
        for value in values:
            if isinstance(value, Texture):
                (texture := self.texture(value)).upload()
                was_in_an_array = not texture.changing and texture.derived
                self.first_edits += bool(was_in_an_array)
                texture.sync(value)
            elif isinstance(value, Buffer) and (buffer := self.buffer(value)).rows is not value.rows:
                self.first_edits += buffer.pooled is not None
                buffer.replace(value)
            elif isinstance(value, Mesh) and (mesh := self.mesh(value)).geometry is not value._geometry:
                self.first_edits += mesh.pooled is not None
                mesh.leave_pool()
                mesh.geometry, mesh.changing = value._geometry, True
                self.mesh_edits += 1

    def extra(self, kind: "Callable[[Resources], R]") -> R:
        """The one `kind(resources)` of this device. If it has a `release`, that is called at the end."""
        if kind not in self._extras:
            self._extras[kind] = kind(self)
        extra: R = self._extras[kind]
        return extra

    def sweep(self) -> None:
        """Free the copies of values that have died."""
        while self._dead:
            copy = self._dead.pop()
            copy.release()
            if isinstance(copy, GpuMesh | GpuMaterial):
                self.spare_plans.clear()

    def release(self) -> None:
        caches = self.derived, *self._materials.values(), self._meshes, self._textures, self._buffers
        shared = self.reader, self.samplers, self.programs
        each: Releasable
        for each in caches:
            each.release()
        self.sweep()  # before the pools end, since copies give their rows back to them
        extras = [extra for extra in self._extras.values() if hasattr(extra, "release")]
        for each in (*extras, *self.tables.values(), *shared):
            each.release()
        self.sweep()
        self._extras.clear()  # they refer back to this object, which would then wait for the collector
        self.spare_plans.clear()
