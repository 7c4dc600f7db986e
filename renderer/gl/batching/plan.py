"""From a list of draws to GL draws: a run that shares mesh and material is one, and so is a merged run."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from renderer.gl.batching import overdraw
from renderer.gl.batching.groups import MergeCaps
from renderer.gl.batching.merger import Merger
from renderer.gl.batching.steps import Batch, Call, Step
from renderer.gl.context.context import Context
from renderer.gl.programs.keys import Features, Placement, program_key
from renderer.gl.programs.uniforms import Frame
from renderer.gl.resources.framebuffers import RenderTarget
from renderer.gl.resources.store import GpuMaterial, Resources
from renderer.gl.vertex_arrays import refill

PLANS_A_LIST = 4  # a frame can draw one list several ways: mirrored and clipped for water, say


class Conditions(NamedTuple):
    """What a plan depends on, beside its draws."""

    features: Features
    merging: MergeCaps | None

    @classmethod
    def of(
        cls,
        context: Context,
        batch: Batch,
        transforms: NDArray[np.float32],
        frame: Frame,
        surface: RenderTarget,
    ) -> "Conditions":
        # In wireframe, a line has no back for a merged shader to cull.
        if frame.wireframe or (
            context.software and overdraw.is_heavy(batch, transforms, frame, surface.size)
        ):
            return cls(frame.features, None)
        return cls(frame.features, MergeCaps.of(context, surface))


class Plans:
    """The plans of one list, for as long as its draws stay the same."""

    def __init__(self, resources: Resources, batch: Batch) -> None:
        self._resources, self.batch = resources, batch
        self._plans: dict[Conditions, Plan] = {}  # the one used last is last

    def run(self, transforms: NDArray[np.float32], frame: Frame, surface: RenderTarget) -> None:
        conditions = Conditions.of(self._resources.context, self.batch, transforms, frame, surface)
        plan = self._plans.pop(conditions, None)
        if plan is not None and not plan.is_fresh:
            plan.release()
            plan = None
        if len(self._plans) == PLANS_A_LIST:
            self._plans.pop(next(iter(self._plans))).release()
        plan = self._plans[conditions] = plan or Plan(self._resources, self.batch, conditions)
        plan.run(transforms, frame)

    def release(self) -> None:
        while self._plans:
            self._plans.popitem()[1].release()


class Plan:
    def __init__(self, resources: Resources, batch: Batch, conditions: Conditions) -> None:
        self._resources, self._batch, self._features = resources, batch, conditions.features
        self._merger = conditions.merging and Merger.of(resources, batch, conditions.merging)
        self._calls: dict[tuple[int, int, bool], Call | None] = {}
        self._steps: list[Step] = []
        done = 0
        for step in self._merger.steps(conditions.features) if self._merger else ():
            self._add_plain(done, step.start)
            self._steps.append(step)
            done = step.stop
        self._add_plain(done, len(batch.part_of))

    @property
    def is_fresh(self) -> bool:
        return not self._merger or self._merger.is_fresh

    def run(self, transforms: NDArray[np.float32], frame: Frame) -> None:
        resources, state = self._resources, self._resources.state
        if self._merger:
            self._merger.show_tables(transforms)
        last = None
        for call, start, stop, first, count, flush in self._steps:
            if call is not last:
                self._prepare(last := call, frame)
            instances = 1
            if call.placement is Placement.UNIFORM:
                call.program.uniforms["u_transform"].write(transforms[start])
            elif call.placement is Placement.INSTANCED:
                refill(resources.instances, transforms[start:stop])
                instances = stop - start
            call.array.render(call.mode, count, first, instances)
            if flush:
                resources.context.gl.Flush()
        state.counters.draws += len(transforms)
        state.counters.gl_draws += len(self._steps)

    def release(self) -> None:
        if self._merger:
            self._merger.release()

    def _prepare(self, call: Call, frame: Frame) -> None:
        state = self._resources.state
        state.set_raster(call.raster)
        for unit, (texture, sampler) in enumerate(call.sources):
            state.bind(unit, texture, sampler)
        if call.bones is not None:
            self._resources.bones.bind(np.frombuffer(call.bones, np.float32), call.bones)
        call.program.set_frame(frame)
        call.program.write("u_material", call.material)

    def _add_plain(self, start: int, end: int) -> None:
        part_of, material_of = self._batch.part_of, self._batch.material_of
        while start < end:
            part, material, stop = part_of[start], material_of[start], start + 1
            while stop < end and part_of[stop] == part and material_of[stop] == material:
                stop += 1
            key = part, material, stop - start > 1
            if key not in self._calls:
                self._calls[key] = self._plain_call(part, self._batch.shadings[material], instanced=key[2])
            if call := self._calls[key]:
                piece = self._batch.pieces[part]
                self._steps.append(Step(call, start, stop, piece.first, piece.length))
            start = stop

    def _plain_call(self, part: int, shading: GpuMaterial, *, instanced: bool) -> Call | None:
        piece, resources = self._batch.pieces[part], self._resources
        if not piece.length:
            return None
        placement = Placement.INSTANCED if instanced else Placement.UNIFORM
        geometry, skinned = piece.geometry, piece.bones is not None
        key = program_key(shading.look, geometry.format, self._features, placement, skinned=skinned)
        program = resources.programs.get(key)
        more = [(resources.instances, "16f/i", "a_transform")] if instanced else []
        array = piece.mesh.buffers().array(program, more)
        state = shading.raster, shading.sources, shading.rows.tobytes(), piece.bones
        return Call(program, array, geometry.primitive.row.gl_mode, placement, *state)
