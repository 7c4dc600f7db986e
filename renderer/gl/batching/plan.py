"""From a list of draws to GL draws: a run that shares mesh and material is one, and so is a merged run."""

from collections import deque
from collections.abc import Mapping
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from renderer.gl.batching import overdraw, stream
from renderer.gl.batching.commands import DrawState, Run, execute
from renderer.gl.batching.groups import MergeCaps
from renderer.gl.batching.merger import Merger
from renderer.gl.batching.prepared import Conditions, PreparedCatalog
from renderer.gl.programs.uniforms import Frame
from renderer.gl.resources.framebuffers import RenderTarget
from renderer.gl.resources.store import Resources
from renderer.scene.catalog import Catalog
from renderer.scene.draw_list import DrawList

# A frame can draw one list several ways: in two halves, each mirrored and clipped for water, say.
PLANS_A_CATALOG = 8
SPARE_PLANS = 4  # kept after their list has died, for one that is built again with the same draws


class Plan:
    """The GL draws of a list that is long enough for merging."""

    def __init__(self, runs: list[Run], states: set[DrawState], merger: Merger | None) -> None:
        self.runs, self.states, self.merger = runs, states, merger

    @property
    def is_fresh(self) -> bool:
        return self.merger is None or self.merger.is_fresh


class Planner:
    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        self._by_content: WeakValueDictionary[object, Plan] = WeakValueDictionary()
        self._spare: deque[Plan] = deque(maxlen=SPARE_PLANS)
        self._releases = resources.releases
        self._uniforms: tuple[Frame | None, object, Mapping[str, bytes]] = None, None, {}

    def draw(self, draws: DrawList, frame: Frame, target: RenderTarget) -> None:
        resources, catalog, count = self._resources, draws.catalog, len(draws)
        if not count:
            return
        most = resources.context.limits["GL_MAX_TEXTURE_BUFFER_SIZE"] // max(4, draws.data.shape[1])
        if count > most:  # their transforms or data would not fit in a table
            for start in range(0, count, most):
                self.draw(draws.take(np.arange(start, min(start + most, count))), frame, target)
            return
        prepared: PreparedCatalog = resources.derived.get(catalog) or resources.derived.put(
            catalog, PreparedCatalog(resources)
        )
        prepared.catch_up()
        conditions = Conditions(frame.client, frame.key, tuple(frame.constants.stored))
        # In wireframe, a line has no back for a merged shader to cull.
        if count < stream.FEWEST_DRAWS or frame.wireframe or not catalog.has_fixed_function:
            runs, states = prepared.runs(catalog, draws.codes, conditions)
        else:
            plan = self._plan(prepared, draws, conditions, frame, target)
            runs, states = plan.runs, plan.states
            if plan.merger:
                plan.merger.fill_materials()
        if self._uniforms[0] is not frame or self._uniforms[1] != target.size:
            self._uniforms = frame, target.size, frame.uniforms(target.size)
        if runs:
            execute(resources, runs, states, draws, frame, self._uniforms[2])
        resources.state.counters.draws += count

    def sweep(self) -> None:
        """Let go of the spare plans once a mesh or a material has died, since they may hold copies of it."""
        if self._releases != self._resources.releases:
            self._releases = self._resources.releases
            self._spare.clear()
            self._resources.sweep()

    def release(self) -> None:
        self._spare.clear()

    def _plan(
        self,
        prepared: PreparedCatalog,
        draws: DrawList,
        conditions: Conditions,
        frame: Frame,
        target: RenderTarget,
    ) -> Plan:
        context, catalog, codes = self._resources.context, draws.catalog, draws.codes
        heavy = context.software and overdraw.is_heavy(prepared, draws, frame, target.size)
        caps = None if heavy else MergeCaps.of(context, target)
        key = codes.tobytes(), conditions, caps
        plan = prepared.plans.pop(key, None)
        if not (isinstance(plan, Plan) and plan.is_fresh):
            plan = self._shared_plan(prepared, catalog, codes, conditions, caps)
        prepared.plans[key] = plan  # the one used last is last
        if len(prepared.plans) > PLANS_A_CATALOG:
            del prepared.plans[next(iter(prepared.plans))]
        return plan

    def _shared_plan(
        self,
        prepared: PreparedCatalog,
        catalog: Catalog,
        codes: NDArray[np.int64],
        conditions: Conditions,
        caps: MergeCaps | None,
    ) -> Plan:
        """That of any list with the same draws, or a new one."""
        resources = self._resources
        (used_ranges, range_of), (used_materials, material_of) = map(
            _renumbered, (codes >> Catalog.SHIFT, codes & Catalog.MASK)
        )
        ranges = [prepared.range(catalog, number) for number in used_ranges]
        materials = [resources.material(catalog.materials[n], conditions.client) for n in used_materials]
        content = range_of.tobytes(), material_of.tobytes(), tuple(ranges), tuple(materials), conditions, caps
        plan = self._by_content.get(content)
        if plan is None or not plan.is_fresh:
            resources.upload()
            merger = caps and Merger.of(resources, ranges, materials, range_of, material_of, caps)
            runs: list[Run] = []
            states: set[DrawState] = set()
            done = 0
            for start, stop, merged in [
                *(merger.runs(conditions.frame) if merger else ()),
                (len(codes), 0, []),
            ]:
                if done < start:
                    plain, their_states = prepared.runs(catalog, codes[done:start], conditions, done)
                    runs += plain
                    states |= their_states
                runs += merged
                states.update(run[0].state for run in merged)
                done = stop
            plan = self._by_content[content] = Plan(runs, states, merger)
            if merger:
                resources.derived.put(plan, merger)
        self._spare.append(plan)
        return plan


def _renumbered(numbers: NDArray[np.int64]) -> tuple[list[int], NDArray[np.intp]]:
    """The numbers that occur, and for each entry its place among them."""
    occurs = np.bincount(numbers) > 0
    return np.flatnonzero(occurs).tolist(), (np.cumsum(occurs) - 1)[numbers]
