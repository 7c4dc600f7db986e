"""From a list's codes to multi-draws, with no Python for each draw."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import pairwise

import moderngl
import numpy as np
from numpy.typing import NDArray

from renderer.arrays import run_edges
from renderer.gl.batching.commands import Command, DrawState, Run, raster_under
from renderer.gl.batching.prepared import Conditions, PreparedCatalog
from renderer.gl.context import glenum
from renderer.gl.context.context import Context
from renderer.gl.pooling.pools import MaterialSettings, Pools, SharedState
from renderer.gl.pooling.slots import Slots
from renderer.gl.pooling.storage import INDEX_BYTES
from renderer.gl.programs.keys import Drawing, MeshKey, program_key
from renderer.gl.programs.program import Program
from renderer.gl.resources.buffer_textures import BufferTexture
from renderer.gl.resources.store import Resources
from renderer.gl.state import FIRST_SLOT_UNIT, TEXTURE_SLOTS, GLCall
from renderer.gx.enums import GL
from renderer.scene.catalog import Catalog

# In the column of pool numbers, and in that of state numbers.
_ALONE, _UNKNOWN = -2, -1
_POOL_BITS = 12


class MultiDraws:
    """What one plan uploads: the rows of u_draws, and then a command for each run of equal draws."""

    def __init__(self, resources: Resources, words: NDArray[np.float32]) -> None:
        self._resources, self._words, self._edits = resources, words, resources.first_edits
        self._identity = object()

    @property
    def is_fresh(self) -> bool:
        return self._edits == self._resources.first_edits

    def upload(self, tables: Mapping[str, BufferTexture]) -> None:
        tables["u_draws"].fill(self._words, self._identity)
        self._resources.extra(Pools).commands = tables["u_draws"].create()
        if (state := self._resources.state).before_binding:
            for slot in range(TEXTURE_SLOTS):
                state.claim(FIRST_SLOT_UNIT + slot, GL.TEXTURE_2D_ARRAY)


class PooledCatalog:
    """Where a catalog's mesh ranges and materials lie in the pools, as arrays that codes index."""

    def __init__(self, resources: Resources) -> None:
        self._resources, self.edits = resources, resources.first_edits
        # An indirect command, with the number of its pool in place of the base instance.
        self._ranges = np.empty((0, 5), np.int32)
        # By the conditions that they depend on: each material's first row, its state and its set of bindings.
        self._materials: dict[object, NDArray[np.int64]] = {}
        self._states: dict[int, SharedState] = {}
        self._slots = Slots(resources.context.gl)
        self._commands: dict[Conditions, dict[int, Command]] = {}

    def runs(
        self, prepared: PreparedCatalog, catalog: Catalog, codes: NDArray[np.int64], conditions: Conditions
    ) -> tuple[list[Run], MultiDraws]:
        """A GL call for each stretch of draws that share a state. Draws that cannot share are made alone."""
        edges = run_edges(codes)
        starts, lengths = edges[:-1], edges[1:] - edges[:-1]
        commands, materials = self._look_up(prepared, catalog, codes.take(starts), conditions)
        pools, states = commands[:, 4], materials[:, 1]
        keys = np.where(np.minimum(pools, states) < 0, -1, states << _POOL_BITS | pools)

        commands[:, 1], commands[:, 4] = lengths, starts

        sets = np.where(keys < 0, 0, materials[:, 2]).tolist()
        slots, calls_before = self._slots.fill(sets)
        rows = np.zeros((len(starts), 4), np.float32)
        rows[:, 0], rows[:, 1], rows[:, 2] = materials[:, 0], slots, commands[:, 3]
        rows = rows.repeat(lengths, axis=0)
        if _drawing(self._resources.context) is Drawing.INDIRECT:
            self._resources.extra(Pools).number_draws(len(codes))
        first_command = -(-rows.size // 5)  # a command has five words, and must start at a multiple of five
        words = np.zeros(5 * first_command + commands.size, np.float32)
        words[: rows.size], words[5 * first_command :] = rows.ravel(), commands.ravel().view(np.float32)
        is_cut = np.concatenate([[True], keys[1:] != keys[:-1], [True]])
        is_cut[list(calls_before)] = True
        cuts, known, runs = is_cut.nonzero()[0], self._commands.setdefault(conditions, {}), list[Run]()
        looped = None if self._resources.context.multi_draw else commands.tolist()
        for key, (first, end) in zip(keys.take(cuts[:-1]).tolist(), pairwise(cuts.tolist()), strict=True):
            if key < 0:
                alone = codes[edges[first] : edges[end]]
                runs += prepared.runs(catalog, alone, conditions, int(edges[first]))
                continue
            command, calls = known.get(key) or self._command(key, conditions), calls_before.get(first, ())
            known[key] = command
            piece = (calls, looped[first:end]) if looped else (calls, end - first, first_command + first)
            runs.append((command, 0, piece))
        return runs, MultiDraws(self._resources, words)

    def _look_up(
        self, prepared: PreparedCatalog, catalog: Catalog, codes: NDArray[np.int64], conditions: Conditions
    ) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        """The rows of `_ranges` and `_materials` for these codes. What is new goes into the pools."""
        settings = MaterialSettings(conditions.client, conditions.overridden, conditions.dual_source)
        self._ranges = _extended(self._ranges, len(catalog.ranges))
        table = self._materials.get(settings, np.empty((0, 3), np.int64))
        table = self._materials[settings] = _extended(table, len(catalog.materials))
        range_numbers, material_numbers = codes >> Catalog.SHIFT, codes & Catalog.MASK
        while True:
            ranges, materials = self._ranges.take(range_numbers, 0), table.take(material_numbers, 0)
            if not len(new := (np.minimum(ranges[:, 4], materials[:, 1]) == _UNKNOWN).nonzero()[0]):
                return ranges, materials
            pairs = dict.fromkeys(
                zip(range_numbers[new].tolist(), material_numbers[new].tolist(), strict=True)
            )
            self._admit(prepared, catalog, list(pairs), settings, table)

    def _admit(
        self,
        prepared: PreparedCatalog,
        catalog: Catalog,
        pairs: list[tuple[int, int]],
        settings: MaterialSettings,
        table: NDArray[np.int64],
    ) -> None:
        """Pool the mesh range and the material of each pair, unless one of the two must be drawn alone."""
        resources, pools = self._resources, self._resources.extra(Pools)
        parts = {number: prepared.range(catalog, number) for number, _ in pairs}
        alone = {n for n, part in parts.items() if part.bones or not (part.length and pools.takes(part.mesh))}
        self._ranges[list(alone), 4] = _ALONE
        numbers = list({material for part, material in pairs if part not in alone})
        materials = [resources.material(catalog.materials[number], settings.client) for number in numbers]
        pooled = dict(zip(numbers, pools.materials(materials, settings), strict=True))
        for number, material in pooled.items():
            table[number] = _ALONE
            if material:
                self._states[material.state.number] = material.state
                bindings = self._slots.number(material.bindings)
                table[number] = material.rows.start, material.state.number, bindings
        for number in {part for part, material in pairs if part not in alone and pooled[material]}:
            part = parts[number]
            if mesh := pools.mesh(part.mesh):
                first, base = mesh.spans["indices"].start + part.first, mesh.spans["vertices"].start
                self._ranges[number] = part.length, 0, first, base, mesh.pool.number
            else:
                self._ranges[number] = _ALONE

    def _command(self, key: int, conditions: Conditions) -> Command:
        resources, pools = self._resources, self._resources.extra(Pools)
        shared, pool = self._states[key >> _POOL_BITS], pools.meshes[key & (1 << _POOL_BITS) - 1]
        mesh = MeshKey(pool.format, shared.key.skins_itself(pool.format), pool.has_extra_coords)
        if (state := shared.draw_states.get((mesh, conditions))) is None:
            wanted = program_key(
                shared.key, mesh, conditions.frame, _drawing(resources.context), shared.output
            )
            program, raster = resources.programs.get(wanted), raster_under(shared.raster, conditions.probing)
            state = shared.draw_states[mesh, conditions] = DrawState(program, raster, shared.textures, {})
        array, mode = pool.array(state.program, pools.draw_numbers), pool.primitive.row.gl_mode
        if not resources.context.multi_draw:
            return Command(state, partial(_draw_each, resources, state.program, array, mode))
        return Command(state, partial(_draw_at_once, pools, array.mglo.render_indirect, mode))


def _drawing(context: Context) -> Drawing:
    if not context.multi_draw:
        return Drawing.POOLED
    return Drawing.INDIRECT_BY_BASE_INSTANCE if context.reads_base_instance else Drawing.INDIRECT


def _draw_at_once(
    pools: Pools, draw: Callable[..., None], mode: int, piece: tuple[Sequence[GLCall], int, int]
) -> None:
    calls, count, first = piece
    for call in calls:
        call()
    draw(pools.commands.mglo, mode, count, first)


def _draw_each(
    resources: Resources,
    program: Program,
    array: moderngl.VertexArray,
    mode: int,
    piece: tuple[Sequence[GLCall], list[list[int]]],
) -> None:
    """The same commands one by one, for OpenGL before 4.3."""
    calls, commands = piece
    for call in calls:
        call()
    gl, write_first_draw = resources.context.gl, program.writers["u_first_draw"]
    gl.UseProgram(program.mgl.glo)
    gl.BindVertexArray(array.glo)
    for length, instances, first, base_vertex, first_draw in commands:
        write_first_draw(first_draw.to_bytes(4, "little"))
        gl.DrawElementsInstancedBaseVertex(
            mode, length, glenum.UNSIGNED_INT, first * INDEX_BYTES, instances, base_vertex
        )
    resources.state.counters.gl_draws += len(commands) - 1


def _extended(table: NDArray[np.integer], length: int) -> NDArray:  # type: ignore[type-arg]
    if len(table) >= length:
        return table
    return np.pad(table, ((0, 2 * length - len(table)), (0, 0)), constant_values=_UNKNOWN)
