"""Each batch's shaders, worked out as the client of the file's generation does it.

Before version 264 the stored id is junk. In 264 the client derives one from other tables, and merges a
reflection layer into the batch beneath it. From 265 it trusts the stored id.
"""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from renderer.arrays import Array
from renderer.formats.m2.layouts import WRATH
from renderer.formats.m2.model import HAS_COMBINERS, M2
from renderer.formats.m2.view import Batch
from renderer.gx import m2_ids as ids
from renderer.gx.client import Client
from renderer.gx.combiner import EGxTexBlend as Op
from renderer.gx.m2_materials import M2Blend, M2MaterialFlag

NONE, MAX_TEXTURES = 0xFFFF, 4
T1, T2, LAST_SET = 0, 1, 2  # in the coordinate lookup; anything higher is the sphere map
FALLBACK_SHADERS = ids.ShaderPair("Combiners_Opaque", "Diffuse_T1")

# By a reflection layer's blend mode, the id of the base batch that it is merged into: first without a third
# layer that covers the reflection, and then with one.
MERGED_IDS = {M2Blend.Mod2x: (0x000E, 0x8001), M2Blend.Add: (0x8002, 0x8003)}


class Shading(NamedTuple):
    """What a batch is drawn with, once the client has worked out its id."""

    id: int
    client: Client  # in whose numbering the id is
    slots: tuple[int, ...]  # for each texture, its index among the model's textures
    transforms: tuple[int, ...]  # and among the model's texture transforms

    @property
    def drawn(self) -> bool:
        """False for a layer that was merged into another batch."""
        return (self.id, self.client) != (ids.WRATH_NOT_DRAWN, Client.WRATH)

    @property
    def known(self) -> bool:
        """Whether the client has shaders for the id."""
        return ids.shaders_for(self.id, len(self.slots), self.client) is not None

    @property
    def is_reflection(self) -> bool:
        """Whether it is one texture, laid on as a sphere map."""
        return self.shaders.vertex == "Diffuse_Env"

    @property
    def shaders(self) -> ids.ShaderPair:
        """The id's shaders. An id that Wrath lacks was left by a converter, and keeps its later meaning."""
        pair = ids.shaders_for(self.id, len(self.slots), self.client) or ids.SPECIALS.get(self.id)
        return pair if pair and self.slots else FALLBACK_SHADERS


def shadings(m2: M2, batches: Sequence[Batch], client: Client) -> list[Shading]:
    """One for each of a view's batches. `client` is the one that the file was made for."""
    if m2.version > WRATH:
        return [_shading(m2, batch, batch.shader, batch.textures, client) for batch in batches]
    derived = [_derived(m2, batch) for batch in batches]
    if m2.version == WRATH and any(batch.layer for batch in batches):
        _merge_layers(m2, batches, derived)
    return derived


def entry(lookup: Array, place: int, absent: int = NONE) -> int:
    """A lookup's entry. Lookups are often too short in real files."""
    return int(lookup[place]) if place < len(lookup) else absent


def _shading(m2: M2, batch: Batch, id: int, textures: int, client: Client) -> Shading:
    places = range(min(textures, MAX_TEXTURES))
    slots = tuple(entry(m2.texture_lookup, batch.texture + n) for n in places)
    return Shading(id, client, slots, tuple(entry(m2.transform_lookup, batch.transform + n) for n in places))


def _derived(m2: M2, batch: Batch) -> Shading:
    """The id that Wrath makes on loading. Earlier files go the same way, but ignore the stored id."""
    if m2.version == WRATH and batch.shader & ids.SPECIAL:
        return _shading(m2, batch, batch.shader, batch.textures, Client.WRATH)
    has_table = bool(m2.flags & HAS_COMBINERS)
    # Only a converter gives an earlier file a second texture, and it then leaves the table's flag set.
    count = min(batch.textures, 2 if has_table or m2.version == WRATH else 1)
    first, second = (entry(m2.coord_lookup, batch.coord + n, T1) for n in range(2))
    opaque = _blend(m2, batch) == M2Blend.Opaque
    ops = [int(Op.Opaque if opaque else Op.Mod), int(Op.Opaque)]
    id = ids.FIRST_ENV if first > LAST_SET else ids.LAST_READS_T2 if count == 1 and first != T1 else 0
    if has_table:
        if count == 2:  # where the table itself was lost, these are the ops that it nearly always holds
            ops[1] = Op.Mod2x if second > LAST_SET else ops[0]
            id |= ids.SECOND_ENV if second > LAST_SET else ids.LAST_READS_T2 if second == T2 else 0
        for n in range(opaque, count):
            ops[n] = entry(m2.combiners, batch.shader + n, ops[n]) & 7
    return _shading(m2, batch, id | ops[0] << 4 | ops[1], count, Client.WRATH)


def _merge_layers(m2: M2, batches: Sequence[Batch], derived: list[Shading]) -> None:
    """Fold the layers that Wrath draws in one pass into their bases, in place."""
    before = list(derived)
    # Of consecutive batches with one material, only the first is merged, and the others copy its result.
    repeats = {n for n in range(1, len(batches)) if batches[n].material == batches[n - 1].material}
    firsts = [n for n in range(len(batches)) if n not in repeats]
    for place, number in enumerate(firsts):
        base = batches[number]
        if base.layer or _blend(m2, base) != M2Blend.Opaque:
            continue
        above = list(takewhile(lambda n: batches[n].layer, firsts[place + 1 : place + 3]))
        derived[number], absorbed = _merged(
            m2, base, before[number], [(batches[n], before[n]) for n in above]
        )
        for n in above[:absorbed]:
            derived[n] = before[n]._replace(id=ids.WRATH_NOT_DRAWN)
    # The client takes a material to have one set of textures, which a converted file need not obey.
    for number in sorted(repeats):
        if before[number].slots == before[number - 1].slots:
            derived[number] = derived[number - 1]


def _merged(m2: M2, base: Batch, shading: Shading, above: list[tuple[Batch, Shading]]) -> tuple[Shading, int]:
    """A base batch's shading after merging, and how many of the layers above it were merged into it."""

    def is_simple(place: int, *modes: M2Blend) -> bool:
        if place >= len(above):
            return False
        layer = above[place][0]
        same_weight = entry(m2.weight_lookup, layer.weight) == entry(m2.weight_lookup, base.weight)
        return layer.textures == 1 and same_weight and _blend(m2, layer) in modes

    def is_cover(place: int) -> bool:
        return (
            is_simple(place, M2Blend.AlphaKey, M2Blend.Alpha)
            and above[place][1].slots[0] == shading.slots[0]
            and _is_unlit(m2, above[place][0]) == _is_unlit(m2, base)
        )

    if shading.id & ids.SPECIAL or not shading.slots:
        return shading, 0
    vertex = shading.shaders.vertex
    if vertex == "Diffuse_T1_Env" and ids.ops_of(shading.id, 2)[1] in (Op.Mod2x, Op.Mod2xNA) and is_cover(0):
        return shading._replace(id=MERGED_IDS[M2Blend.Mod2x][True]), 1
    if vertex == "Diffuse_T1" and is_simple(0, *MERGED_IDS) and above[0][1].is_reflection:
        (layer, reflection), covered = above[0], is_cover(1)
        id = MERGED_IDS[M2Blend(_blend(m2, layer))][covered]
        slots, transforms = shading.slots + reflection.slots, shading.transforms + reflection.transforms
        return Shading(id, Client.WRATH, slots, transforms), 1 + covered
    return shading, 0


def _blend(m2: M2, batch: Batch) -> int:
    return int(m2.materials["blend"][batch.material])


def _is_unlit(m2: M2, batch: Batch) -> bool:
    return bool(m2.materials["flags"][batch.material] & M2MaterialFlag.Unlit)
