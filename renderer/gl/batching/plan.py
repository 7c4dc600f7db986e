"""The GL calls that draw a list, recorded so that making them again takes little Python."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Protocol

import numpy as np

from renderer.gl.batching.commands import DrawState, Run
from renderer.gl.resources.buffer_textures import BufferTexture
from renderer.gl.resources.store import Resources
from renderer.gl.state import TABLE_UNITS, GLCall
from renderer.scene.constants import Constants
from renderer.scene.draw_list import DrawList

# The calls that set its state; the writer of its transform or its first draw's number, and that value; the
# function that draws, and its argument. A sorted list is planned anew for each frame, so this is a
# plain tuple, which is several times cheaper to make than a callable for each part.
_GLDraw = tuple[Sequence[GLCall], Callable[[object], None] | None, object, Callable[[Any], None], Any]


class Storage(Protocol):
    """What a plan of merged draws or of multi-draws reads besides the list's own arrays."""

    @property
    def is_fresh(self) -> bool: ...
    def upload(self, tables: Mapping[str, BufferTexture]) -> None: ...


class Plan:
    """A plan holds for any list with the same draws, whatever their transforms and data."""

    def __init__(self, resources: Resources, runs: Sequence[Run], storage: Storage | None = None) -> None:
        self._resources, self._storage = resources, storage
        # A draw that is made alone takes its transform as a uniform, from its own row of this array.
        self._alone = np.array([start for command, start, _ in runs if command.write_transform], np.intp)
        self._transforms = np.empty((len(self._alone), 4, 4), np.float32)
        rows, fill_bones = iter(self._transforms), resources.tables["u_bones"].fill
        prepared: list[_GLDraw] = []
        states: list[DrawState] = []
        last, serial, bound, changes = None, 0, runs[0][0].state.bound if runs else 0, 0
        for command, start, count in runs:
            state, render, write_transform, write_first_draw, bones = command
            calls: Sequence[GLCall] = ()
            if state is not last:
                calls = state.calls_after.get(serial) or state.follow(last, resources)
                changes += state.bound != bound
                last, serial, bound = state, state.serial, state.bound
                states.append(state)
            if bones and "u_bones" in state.program.tables:
                calls = [*calls, partial(fill_bones, np.frombuffer(bones, np.float32), bones)]
            place = next(rows).data if write_transform else start.to_bytes(4, "little")
            prepared.append((calls, write_transform or write_first_draw, place, render, count))
        self._gl_draws, self._states, self._changes = prepared, states, changes
        self._programs = {state.program for state in states}
        self._tables = set().union(*[program.tables for program in self._programs])

    @property
    def is_fresh(self) -> bool:
        return self._storage is None or self._storage.is_fresh

    def run(self, draws: DrawList, uniforms: Mapping[str, bytes], constants: Constants) -> None:
        state = self._resources.state
        if not self._gl_draws:
            return
        self._set_up(draws, uniforms, constants)
        state.set_raster(self._states[0].raster)
        try:
            for calls, write_place, place, render, count in self._gl_draws:
                for call in calls:
                    call()
                if write_place:
                    write_place(place)
                render(count)
        except BaseException:  # such as Ctrl-C in a notebook, after which the device is used again
            state.forget()
            raise
        state.raster = self._states[-1].raster
        state.counters.gl_draws += len(self._gl_draws)
        state.counters.state_changes += self._changes

    def _set_up(self, draws: DrawList, uniforms: Mapping[str, bytes], constants: Constants) -> None:
        """Give the programs the frame's uniforms, and the tables that they read."""
        state, tables = self._resources.state, self._resources.tables_for(draws._origin)
        transforms, data = draws.transforms, draws.data
        for program in self._programs:
            program.set_frame(uniforms, constants)
            if write := program.writers.get("u_data_rows"):
                write(data.shape[1].to_bytes(4, "little"))
        if len(self._alone):
            transforms.take(self._alone, axis=0, out=self._transforms, mode="clip")
        if self._storage:
            self._storage.upload(tables)
        # A frozen list's tables are filled once. Those that all lists share hold no list for long.
        is_own = tables is not self._resources.tables
        if "u_transforms" in self._tables:
            tables["u_transforms"].fill(transforms, is_own or None)
        if "u_data" in self._tables:
            tables["u_data"].fill(data, (is_own and draws.frozen) or None)
        for name in self._tables:
            tables[name].create()
            state.bind(TABLE_UNITS[name], tables[name])
        if state.before_binding:
            bindings = {(unit, bound[0]) for each in self._states for unit, bound in each.textures.items()}
            for unit, target in bindings:
                state.claim(unit, target)
        state.activate(0)
