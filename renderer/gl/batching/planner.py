"""From a list of draws to GL draws: equal draws are instanced, small ones merged, and others multi-drawn."""

from collections.abc import Mapping
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from renderer.gl.batching.commands import Run
from renderer.gl.batching.plan import Plan
from renderer.gl.batching.prepared import Conditions, PreparedCatalog
from renderer.gl.merging import FEWEST_DRAWS
from renderer.gl.programs.source import SAMPLE_MASK
from renderer.gl.programs.uniforms import FrameSettings
from renderer.gl.resources.framebuffers import RenderTarget
from renderer.gl.resources.store import Resources
from renderer.scene.catalog import Catalog
from renderer.scene.draw_list import DrawList

if TYPE_CHECKING:  # a program with only short lists loads neither the merging code nor the pooling code
    from renderer.gl.merging.groups import MergeCaps

# A frame can draw one list several ways: in two halves, each mirrored and clipped for water, say.
PLANS_A_CATALOG = 12
# Pools gain nothing for a list that changes its mesh range or material less often than this, unless its
# catalog is as long, so that other lists of it will.
_FEWEST_CHANGES = 12


class Planner:
    """Finds or makes the plan for each list that a device is given, and runs it."""

    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        self._by_content: WeakValueDictionary[object, Plan] = WeakValueDictionary()
        self._uniforms: tuple[FrameSettings | None, object, Mapping[str, bytes]] = None, None, {}

    def draw(self, draws: DrawList, frame: FrameSettings, target: RenderTarget) -> None:
        resources, catalog, count = self._resources, draws._catalog, len(draws)
        if not count:
            return
        if len(parts := self.parts_of(draws)) > 1:
            for part in parts:
                self.draw(part, frame, target)
            return
        prepared: PreparedCatalog = resources.derived.get(catalog) or resources.derived.put(
            catalog, PreparedCatalog(resources)
        )
        prepared.catch_up()
        plan = self._plan(prepared, draws, frame, target)
        if self._uniforms[0] is not frame or self._uniforms[1] != target.size:
            self._uniforms = frame, target.size, frame.uniforms(target.size)
        plan.run(draws, self._uniforms[2], frame.constants)
        resources.state.counters.draws += count

    def parts_of(self, draws: DrawList) -> list[DrawList]:
        """The list, cut up if its transforms or its data would not fit in a table."""
        most = self._resources.context.limits["GL_MAX_TEXTURE_BUFFER_SIZE"] // max(4, draws.data.shape[1])
        if (count := len(draws)) <= most:
            return [draws]
        return [draws.take(np.arange(start, min(start + most, count))) for start in range(0, count, most)]

    def _plan(
        self, prepared: PreparedCatalog, draws: DrawList, frame: FrameSettings, target: RenderTarget
    ) -> Plan:
        context, catalog, codes = self._resources.context, draws._catalog, draws._code_array
        key, dual_source = frame.key, target.holds_bytes and frame.probing is None
        if target.samples and context.software and SAMPLE_MASK in context.extensions:
            key = key._replace(masks_samples=True)
        conditions = Conditions(frame.client, key, tuple(frame.constants.stored), frame.probing, dual_source)
        caps = None
        # In wireframe, a line has no back for a merged shader to cull. A probe tells draws apart.
        mergeable = len(codes) >= FEWEST_DRAWS and catalog.has_fixed_function
        mergeable = mergeable and not (frame.wireframe or frame.probing)
        if mergeable:
            from renderer.gl.merging import groups, overdraw

            if not (context.software and overdraw.is_heavy(prepared, draws, frame, target.size)):
                caps = groups.MergeCaps.of(context, target)

        wanted = codes.tobytes(), conditions, caps
        for made_for, known in prepared.plans:
            if made_for == wanted and known.is_fresh:
                return known
        if mergeable:
            plan = self._shared_plan(prepared, catalog, codes, conditions, caps)
        else:
            plan = self._unmerged_plan(prepared, catalog, codes, conditions)
        prepared.plans[:] = (wanted, plan), *prepared.plans[: PLANS_A_CATALOG - 1]
        return plan

    def _unmerged_plan(
        self, prepared: PreparedCatalog, catalog: Catalog, codes: NDArray[np.int64], conditions: Conditions
    ) -> Plan:
        resources = self._resources
        if not (resources.context.pools and _gains_from_pools(catalog, codes)):
            return Plan(resources, prepared.runs(catalog, codes, conditions))
        if prepared.pooled is None or prepared.pooled.edits != resources.first_edits:
            from renderer.gl.pooling.multi_draw import PooledCatalog

            prepared.pooled = PooledCatalog(resources)
        return Plan(resources, *prepared.pooled.runs(prepared, catalog, codes, conditions))

    def _shared_plan(
        self,
        prepared: PreparedCatalog,
        catalog: Catalog,
        codes: NDArray[np.int64],
        conditions: Conditions,
        caps: "MergeCaps | None",
    ) -> Plan:
        """The plan of any other list with the same draws, or else a new one."""
        resources = self._resources
        (used_ranges, range_of), (used_materials, material_of) = map(
            _renumbered, (codes >> Catalog.SHIFT, codes & Catalog.MASK)
        )
        ranges = [prepared.range(catalog, number) for number in used_ranges]
        materials = [resources.material(catalog.materials[n], conditions.client) for n in used_materials]
        content = range_of.tobytes(), material_of.tobytes(), tuple(ranges), tuple(materials), conditions, caps
        plan = self._by_content.get(content)
        if plan is None or not plan.is_fresh:
            from renderer.gl.merging.merger import Merger

            merger = caps and Merger.of(resources, ranges, materials, range_of, material_of, caps)
            if merger:
                runs: list[Run] = []
                done = 0
                for start, stop, merged in [*merger.runs(conditions.frame), (len(codes), 0, [])]:
                    if done < start:
                        runs += prepared.runs(catalog, codes[done:start], conditions, done)
                    runs += merged
                    done = stop
                resources.derived.put(plan := Plan(resources, runs, merger), merger)
            else:
                plan = self._unmerged_plan(prepared, catalog, codes, conditions)
            self._by_content[content] = plan
        resources.spare_plans.append(plan)
        return plan


def _gains_from_pools(catalog: Catalog, codes: NDArray[np.int64]) -> bool:
    if max(len(catalog.ranges), len(catalog.materials)) >= _FEWEST_CHANGES:
        return True
    return len(codes) > _FEWEST_CHANGES and int((codes[1:] != codes[:-1]).sum()) >= _FEWEST_CHANGES


def _renumbered(numbers: NDArray[np.int64]) -> tuple[list[int], NDArray[np.intp]]:
    """The numbers that occur, and for each entry its place among them."""
    occurs = np.bincount(numbers) > 0
    return np.flatnonzero(occurs).tolist(), (np.cumsum(occurs) - 1)[numbers]
