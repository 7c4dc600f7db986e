"""What an instance is a copy of, such as a model in one animation, and the order in which parts are drawn."""

import zlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

import renderer as gx
from renderer.arrays import Array
from renderer.game.model.batch_material import FAINTEST, FULL
from renderer.gx.blend import SHARING_BLENDS

# The stages of a frame. An overlay is a batch's further layer, such as a reflection, on an opaque base.
SOLID, OVERLAY, BLENDED, HIDDEN = range(4)
STAGE_SHIFT = 6  # a draw's key is its stage above the bits of its variant

_ADDITIVE = gx.EGxBlend.Add, gx.EGxBlend.NoAlphaAdd


class Part(NamedTuple):
    """One draw of a prototype, as the sort sees it."""

    state: int  # from `state_of`
    # Parts of one state are sorted by this, which does not depend on what was loaded first. It is the same
    # for all the parts of a prototype that keeps its order.
    name: int  # from `name_of`
    solid: bool
    additive: bool  # from `only_adds`
    priority: int = 0
    layer: int = 0
    base: int = 0  # how many parts further on the first solid one of its section is; 0 if there is none
    is_effect: bool = False  # whether it is a ribbon or an emitter, which follow the batches
    outdoor_fog: bool = False  # whether it keeps the outdoor fog even where its instance is indoors


class Prototype(ABC):
    """The defaults are those of rigid geometry whose colours never change."""

    parts: Sequence[Part]
    keeps_order = False  # whether its opaque parts must be drawn in their order

    def __init__(self) -> None:
        self._draws: dict[tuple[int, int], tuple[Any, ...]] = {}

    def draw(self, part: int, variant: int, frame_table: gx.Buffer) -> tuple[Any, ...]:
        """The arguments of `DrawList.add` for a part. `frame_table` is the same at every call."""
        if (part, variant) not in self._draws:
            self._draws[part, variant] = self.new_draw(part, variant, frame_table)
        return self._draws[part, variant]

    @abstractmethod
    def new_draw(self, part: int, variant: int, frame_table: gx.Buffer) -> tuple[Any, ...]: ...

    @abstractmethod
    def spheres(self) -> Array:
        """(parts + 1, 4): the centre and radius round each part, and then round the whole."""

    @abstractmethod
    def sort_centres(self) -> Array:
        """(parts, 3): the point by which each part is sorted, at rest."""

    def columns(self) -> dict[str, Any]:
        """Those of its values in the library's table that are not the defaults."""
        return {"static": all(part.solid for part in self.parts)}

    def part_columns(self) -> dict[str, Any]:
        return {}


def only_adds(blend: gx.EGxBlend, depth_write: bool) -> bool:
    """Draws that only add light give the same picture in any order."""
    return blend in _ADDITIVE and not depth_write


def state_of(blend: gx.EGxBlend, *more: object) -> int:
    """A number that is equal for draws that one GL call can make, and the same in every process.

    `more` is whatever else decides the program or the raster state. Opaque draws get the lowest numbers.
    """
    return (SHARING_BLENDS[0] if blend in SHARING_BLENDS else blend) << 12 | _hash(more, 12)


def name_of(text: str, stages: Sequence[gx.Stage]) -> int:
    """Its high bits bring together the draws whose first textures can be read from one array texture."""
    array = stages and (texture := stages[0].texture) and (texture.format.name, texture.size, stages[0].wrap)
    return _hash(array, 8) << 13 | _hash(text, 13)


def _hash(value: object, bits: int) -> int:
    return zlib.crc32(repr(value).encode()) % (1 << bits)


def opaque_order(prototype: Prototype) -> Array:
    """A sort key for each part, which groups the parts by state and can keep a prototype's own order.

    To keep the order, the parts are drawn in rounds. A new round begins at each part whose state sorts before
    that of the part preceding it.
    """
    states = np.array([part.state for part in prototype.parts], np.int64)
    rounds = np.zeros_like(states)
    if prototype.keeps_order:
        rounds[1:] = (states[1:] < states[:-1]).cumsum()
    names = np.array([part.name for part in prototype.parts], np.int64)
    numbers = np.arange(len(states)).clip(max=(1 << 13) - 1)
    keys: Array = rounds.clip(max=(1 << 13) - 1) << 50 | states << 34 | names << 13 | numbers
    return keys


def stages(solid: Array, layer: Array, base: Array, alphas: Array) -> Array:
    """Each draw's stage, shifted for its key. The arrays hold whole prototypes' parts, as in `Part`."""
    opaque = solid & (alphas >= FULL)
    on_opaque = opaque | opaque[np.arange(len(base)) + base]
    stage = np.where(on_opaque & (layer > 0), OVERLAY, np.where(opaque, SOLID, BLENDED))
    return np.where(alphas >= FAINTEST, stage, HIDDEN).astype(np.uint8) << STAGE_SHIFT
