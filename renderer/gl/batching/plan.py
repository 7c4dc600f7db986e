"""The GL calls that draw a list, written down so that making them again costs Python next to nothing."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from renderer.gl.batching.commands import DrawState, Run
from renderer.gl.batching.merger import Merger
from renderer.gl.resources.store import Resources
from renderer.gl.state import TABLE_UNITS, GLCall
from renderer.scene.constants import Constants
from renderer.scene.draw_list import DrawList


class Plan:
    """It holds for any list with the same draws, whatever their transforms and data."""

    def __init__(self, resources: Resources, runs: Sequence[Run], merger: Merger | None = None) -> None:
        self._resources, self._merger, self._gl_draws = resources, merger, len(runs)
        # A draw that is made alone takes its transform as a uniform, from its own row of this array.
        self._alone = np.array([start for command, start, _ in runs if command.write_transform], np.intp)
        self._transforms = np.empty((len(self._alone), 4, 4), np.float32)
        rows, fill_bones = iter(self._transforms), resources.tables["u_bones"].fill
        calls: list[GLCall] = []
        states: list[DrawState] = []
        last, serial, self._changes = None, 0, 0
        for command, start, count in runs:
            # The slice is a plain tuple, which unpacks faster.
            state, render, write_transform, write_first_draw, bones = command
            if state is not last:
                calls += state.calls_after.get(serial) or state.follow(last, resources)
                self._changes += last is not None and state.bound != last.bound
                last, serial = state, state.serial
                states.append(state)
            if write_transform:
                calls.append(partial(write_transform, next(rows).data))
            elif write_first_draw:
                calls.append(partial(write_first_draw, start.to_bytes(4, "little")))
            if bones and "u_bones" in state.program.tables:
                calls.append(partial(fill_bones, np.frombuffer(bones, np.float32), bones))
            calls.append(partial(render, count))
        self._calls, self._states = calls, states
        self._programs = {state.program for state in states}
        self._tables = set().union(*[program.tables for program in self._programs])

    @property
    def is_fresh(self) -> bool:
        return self._merger is None or self._merger.is_fresh

    def run(self, draws: DrawList, uniforms: Mapping[str, bytes], constants: Constants) -> None:
        state = self._resources.state
        if not self._calls:
            return
        self._set_up(draws, uniforms, constants)
        state.set_raster(self._states[0].raster)
        try:
            for call in self._calls:
                call()
        except BaseException:  # such as Ctrl-C in a notebook, after which the device is used again
            state.forget()
            raise
        state.raster = self._states[-1].raster
        state.counters.gl_draws += self._gl_draws
        state.counters.state_changes += self._changes

    def _set_up(self, draws: DrawList, uniforms: Mapping[str, bytes], constants: Constants) -> None:
        """Give the programs the frame's uniforms, and the tables that they read."""
        state, tables = self._resources.state, self._resources.tables_for(draws.frozen)
        transforms, data = draws.transforms, draws.data
        for program in self._programs:
            program.set_frame(uniforms, constants)
            if write := program.writers.get("u_data_rows"):
                write(data.shape[1].to_bytes(4, "little"))
        if len(self._alone):
            transforms.take(self._alone, axis=0, out=self._transforms, mode="clip")
        if self._merger:
            self._merger.fill_materials()
        for name in self._tables:
            if name in ("u_transforms", "u_data"):
                # A frozen list has tables of its own, which are filled once.
                tables[name].fill(transforms if name == "u_transforms" else data, draws.frozen and True)
            tables[name].create()
            state.bind(TABLE_UNITS[name], tables[name])
        if state.before_binding:
            bindings = {(unit, bound[0]) for each in self._states for unit, bound in each.textures.items()}
            for unit, target in bindings:
                state.claim(unit, target)
        state.activate(0)
