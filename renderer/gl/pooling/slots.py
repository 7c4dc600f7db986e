"""Letting one multi-draw read array textures of many formats and sizes, each bound to a slot of its own."""

from functools import partial

from renderer.gl.context.raw import RawGL
from renderer.gl.state import FIRST_SLOT_UNIT, SLOT_BITS, TEXTURE_SLOTS, GLCall, GLTexture
from renderer.gx.enums import GL

Binding = tuple[GLTexture, int]  # an array texture and a sampler
_LOOK_AHEAD = 64  # commands that are looked at in one go
_SLOTS = frozenset(range(TEXTURE_SLOTS))
_TEXTURE0, _ARRAY = int(GL.TEXTURE0), int(GL.TEXTURE_2D_ARRAY)


class Slots:
    """It numbers the sets of bindings that a catalog's materials need. Set 0 is the empty one."""

    def __init__(self, gl: RawGL) -> None:
        self._gl = gl
        self._set_numbers: dict[tuple[Binding, ...], int] = {(): 0}
        # Each binding has a bit of its own, so that a set is a mask.
        self._bits: dict[Binding, int] = {}
        self._bindings: dict[int, Binding] = {}
        self._sets: list[list[int]] = [[]]  # the bit of each stage
        self._masks = [0]
        self._calls: dict[tuple[int, int], list[GLCall]] = {}  # by slot and bit

    def number(self, bindings: tuple[Binding, ...]) -> int:
        """The number of a material's set, which has a binding for each stage."""
        if bindings not in self._set_numbers:
            bits = [self._bits.setdefault(each, 1 << len(self._bits)) for each in bindings]
            self._bindings.update(zip(bits, bindings, strict=True))
            self._set_numbers[bindings] = len(self._sets)
            self._sets.append(bits)
            self._masks.append(sum(set(bits)))
        return self._set_numbers[bindings]

    def fill(self, wanted: list[int]) -> tuple[list[int], dict[int, list[GLCall]]]:
        """Cut a list of commands, given by their sets, into stretches whose bindings all fit in the slots.

        This gives the slots of each command's stages, packed into a number, and the calls that must come
        before each stretch's first command.
        """
        start = next((place for place, number in enumerate(wanted) if number), len(wanted))
        numbers, calls_before = [0] * start, dict[int, list[GLCall]]()
        slot_of: dict[int, int] = {}
        while start < len(wanted):
            end, packed, needed = self._stretch(wanted, start)
            slot_of = {bit: slot for bit, slot in slot_of.items() if bit & needed}
            spare, calls = list(_SLOTS.difference(slot_of.values())), list[GLCall]()
            for number in packed:
                shift = 0
                for bit in self._sets[number]:
                    if (slot := slot_of.get(bit)) is None:
                        slot = slot_of[bit] = spare.pop()
                        calls += self._calls.get((slot, bit)) or self._binding_calls(slot, bit)
                    packed[number] |= slot << shift
                    shift += SLOT_BITS
            numbers += map(packed.__getitem__, wanted[start:end])
            calls_before[start], start = [*calls, partial(self._gl.ActiveTexture, _TEXTURE0)], end
        return numbers, calls_before

    def _stretch(self, wanted: list[int], start: int) -> tuple[int, dict[int, int], int]:
        """Where the longest stretch from `start` ends, a 0 for each of its sets, and their joint mask."""
        packed, needed, masks = dict[int, int](), 0, self._masks
        for first in range(start, len(wanted), _LOOK_AHEAD):
            for number in dict.fromkeys(wanted[first : first + _LOOK_AHEAD]):
                if (more := needed | masks[number]).bit_count() > TEXTURE_SLOTS:
                    return wanted.index(number, first), packed, needed
                packed[number], needed = 0, more
        return len(wanted), packed, needed

    def _binding_calls(self, slot: int, bit: int) -> list[GLCall]:
        gl, unit, (array, sampler) = self._gl, FIRST_SLOT_UNIT + slot, self._bindings[bit]
        calls = self._calls[slot, bit] = [
            partial(gl.ActiveTexture, _TEXTURE0 + unit),
            partial(gl.BindTexture, _ARRAY, array.name),
            partial(gl.BindSampler, unit, sampler),
        ]
        return calls
