"""What a device has worked out for a catalog: a command for each kind of draw that it has made."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from renderer.arrays import run_edges
from renderer.gl.batching.commands import Command, DrawState, GpuRange, Run, raster_under
from renderer.gl.batching.plan import Plan
from renderer.gl.programs.keys import Drawing, FrameKey, MeshKey, Probing, program_key
from renderer.gl.resources.materials import GpuMaterial
from renderer.gl.resources.store import Resources
from renderer.gl.state import FIRST_BUFFER_UNIT, GLTexture
from renderer.gx.client import Client
from renderer.scene.catalog import Catalog


class Conditions(NamedTuple):
    """The settings that a command depends on."""

    client: Client
    frame: FrameKey
    overridden: tuple[str, ...]  # the names of the device's constants
    probing: Probing | None
    dual_source: bool  # whether a second output can do the blending


class PreparedCatalog:
    """It keeps none of the user's values alive, so each method is handed the catalog."""

    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        self._mesh_edits = resources.mesh_edits
        self._ranges: dict[int, GpuRange] = {}
        # By twice a draw's code, plus 1 for a run of several. None stands for an empty range.
        self._commands: dict[Conditions, dict[int, Command | None]] = {}
        self.pooled: Any = None  # where its entries lie in the device's pools, if it is drawn from them
        self.plans: list[tuple[object, Plan]] = []  # the last few, each with what it was made for

    def catch_up(self) -> None:
        """Forget the commands and plans that use a mesh that has been updated."""
        if self._mesh_edits == self._resources.mesh_edits:
            return
        self._mesh_edits = self._resources.mesh_edits
        if stale := {n for n, part in self._ranges.items() if part.geometry is not part.mesh.geometry}:
            self.plans.clear()
            for number in stale:
                del self._ranges[number]
            for commands in self._commands.values():
                for key in [key for key in commands if key >> Catalog.SHIFT + 1 in stale]:
                    del commands[key]

    def range(self, catalog: Catalog, number: int) -> GpuRange:
        if (known := self._ranges.get(number)) is None:
            part = catalog.ranges[number]
            known = self._ranges[number] = GpuRange.of(part, self._resources.mesh(part.mesh))
        return known

    def runs(
        self, catalog: Catalog, codes: NDArray[np.int64], conditions: Conditions, offset: int = 0
    ) -> list[Run]:
        """A GL draw for each stretch of equal codes. The first code is draw `offset`."""
        if len(codes) == 1:
            starts, counts, keys = [offset], [1], [2 * int(codes[0])]
        else:
            edges = run_edges(codes)
            lengths = edges[1:] - edges[:-1]
            starts, counts = (edges[:-1] + offset).tolist(), lengths.tolist()
            keys = (2 * codes[edges[:-1]] + (lengths > 1)).tolist()
        known = self._commands.setdefault(conditions, {})
        for key in set(keys).difference(known):
            known[key] = self._command(catalog, key >> 1, conditions, several=bool(key & 1))
        runs = zip(map(known.__getitem__, keys), starts, counts, strict=True)
        return [run for run in runs if run[0]]  # type: ignore[misc]

    def release(self) -> None:
        self.plans.clear()
        self._commands.clear()
        self.pooled = None

    def _command(
        self, catalog: Catalog, code: int, conditions: Conditions, *, several: bool
    ) -> Command | None:
        part = self.range(catalog, code >> Catalog.SHIFT)
        material = self._resources.material(catalog.materials[code & Catalog.MASK], conditions.client)
        if not part.length:
            return None
        geometry, shader = part.geometry, material.key.shader
        own_bones = material.key.skins_itself(geometry.format)
        mesh = MeshKey(geometry.format, own_bones or bool(part.bones), geometry.extra_coords is not None)
        instanced = several or conditions.frame.surfaces or bool(shader and shader.vertex_names("draw_data"))
        way = mesh, conditions, instanced
        if (state := material.draw_states.get(way)) is None:
            state = material.draw_states[way] = self._state(material, *way)
        writers, render = state.program.writers, part.mesh.array(state.program).mglo.render
        return Command(
            state,
            partial(render, geometry.primitive.row.gl_mode, part.length, part.first),
            writers.get("u_transform"),
            writers.get("u_first_draw"),
            None if own_bones else part.bones,
        )

    def _state(
        self, material: GpuMaterial, mesh: MeshKey, conditions: Conditions, instanced: bool
    ) -> DrawState:
        resources, drawing = self._resources, Drawing.INSTANCED if instanced else Drawing.SINGLE
        # On a GPU, changing the program costs more than choosing an op does. In software it is the reverse.
        if resources.context.software:
            key, rows = material.specialised(conditions.overridden), material.rows
        else:
            key, rows = material.generalised()
        program = resources.programs.get(program_key(key, mesh, conditions.frame, drawing))
        raster = raster_under(material.raster, conditions.probing)
        samplings = list(material.samplings.values())
        for sampling in samplings:
            sampling.texture.upload()
        for buffer in material.buffers.values():
            buffer.upload()
        textures: dict[int, tuple[GLTexture, int]] = {
            unit: (texture, resources.samplers.get(filter, wraps))
            for unit, (texture, filter, wraps) in enumerate(samplings)
        }
        if program.reads_white:
            textures[len(textures)] = resources.white()
        textures |= enumerate(((buffer, 0) for buffer in material.buffers.values()), FIRST_BUFFER_UNIT)
        constants = {name: v for name, v in material.constants.items() if name not in conditions.overridden}
        return DrawState(program, raster, textures, {"u_material": rows.tobytes(), **constants})
