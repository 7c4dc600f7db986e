"""Letting one multi-draw read array textures of many formats and sizes, each bound to a slot of its own."""

from collections.abc import Iterator, Sequence
from functools import partial

from renderer.gl.context.raw import RawGL
from renderer.gl.state import FIRST_SLOT_UNIT, SLOT_BITS, TEXTURE_SLOTS, GLCall, GLTexture
from renderer.gx.enums import GL

Binding = tuple[GLTexture, int]  # an array texture and a sampler
_WINDOW = 128  # commands that are looked at in one go


class Slots:
    """What the slots hold as one list is drawn. `sets` has each set of bindings that a material needs."""

    def __init__(self, gl: RawGL, sets: dict[int, Sequence[Binding]]) -> None:
        self._gl, self._sets = gl, sets
        self._slot_of: dict[Binding, int] = {}  # the one that was needed longest ago comes first
        self._samplers = [0] * TEXTURE_SLOTS
        self.numbers: list[int] = []  # for each command so far, the slots of its stages

    def fill(self, wanted: list[int]) -> Iterator[tuple[int, list[GLCall]]]:
        """Cut a run of commands, given by their sets, wherever the slots cannot hold any more.

        It gives the length of each piece, and the calls that bind what that piece needs.
        """
        start = 0
        while start < len(wanted):
            packed: dict[int, int] = {}
            calls: list[GLCall] = []
            end = self._take(wanted, start, packed, calls)
            self.numbers += map(packed.__getitem__, wanted[start:end])
            if calls:
                calls.append(partial(self._gl.ActiveTexture, int(GL.TEXTURE0)))
            yield end - start, calls
            start = end

    def _take(self, wanted: list[int], start: int, packed: dict[int, int], calls: list[GLCall]) -> int:
        """Give slots to the sets from `start` on, and say where the first one is that finds no room."""
        needed: set[Binding] = set()
        for window in range(start, len(wanted), _WINDOW):
            for number in dict.fromkeys(wanted[window : window + _WINDOW]):
                if number not in packed:
                    needed.update(bindings := self._sets[number])
                    if len(needed) > TEXTURE_SLOTS:
                        return wanted.index(number, window)
                    slots = 0
                    for stage, binding in enumerate(bindings):
                        slots |= self._slot(binding, needed, calls) << SLOT_BITS * stage
                    packed[number] = slots
        return len(wanted)

    def _slot(self, binding: Binding, needed: set[Binding], calls: list[GLCall]) -> int:
        slot_of = self._slot_of
        if (slot := slot_of.pop(binding, None)) is None:
            slot = len(slot_of)
            if slot == TEXTURE_SLOTS:
                slot = slot_of.pop(next(each for each in slot_of if each not in needed))
            gl, unit, (array, sampler) = self._gl, FIRST_SLOT_UNIT + slot, binding
            calls += partial(gl.ActiveTexture, _TEXTURE0 + unit), partial(gl.BindTexture, _ARRAY, array.name)
            if self._samplers[slot] != sampler:
                self._samplers[slot] = sampler
                calls.append(partial(gl.BindSampler, unit, sampler))
        slot_of[binding] = slot
        return slot


_TEXTURE0, _ARRAY = int(GL.TEXTURE0), int(GL.TEXTURE_2D_ARRAY)
