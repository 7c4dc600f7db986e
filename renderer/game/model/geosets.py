"""Which of a character's alternative parts are shown. An id is its group times 100, plus a variant."""

from collections.abc import Collection, Iterable, Mapping

from renderer import validate
from renderer.formats.m2.model import M2

CHARACTER_TEXTURES = {1, 6}  # body and hair
# Sleeves, knees, shirt, kilt, tabard, cape, eye glow and belt: variant 1, which may be absent, is none.
WORN_GROUPS = {8, 9, 10, 11, 12, 15, 17, 18}
PREFERRED = {702, 3202}  # ears and face; 701 is for under a helmet, and 3201 only a neck


def shown(
    m2: M2, ids: Collection[int], dressed: Mapping[int, set[int]], chosen: Iterable[int] = ()
) -> set[int]:
    """The geosets to draw. `dressed` has the tables' variants by group, and `chosen` outranks those."""
    groups: dict[int, list[int]] = {}
    for id in sorted(set(ids) - {0}):
        groups.setdefault(id // 100, []).append(id)
    if any(slot.type in CHARACTER_TEXTURES for slot in m2.textures):
        groups = {group: _default(group, members) for group, members in groups.items()}
    groups |= {group: [100 * group + variant for variant in variants] for group, variants in dressed.items()}
    chosen = set(chosen)
    replaced = {id // 100 for id in chosen}
    return {0, *chosen, *(id for group in groups.keys() - replaced for id in groups[group])}


def geoset_ids(ids: Iterable[int]) -> frozenset[int]:
    """The ids that a user gave."""
    if not isinstance(ids, Iterable):
        raise validate.wrong("geosets", "a list of ids", ids)
    return frozenset(validate.integer("a geoset", id, 0) for id in ids)


def chosen_after(earlier: frozenset[int], later: frozenset[int]) -> frozenset[int]:
    """A later choice takes the place of the earlier ones in its group. The body, 0, is in no group."""
    groups = {id // 100 for id in later if id}
    return frozenset(id for id in earlier if id // 100 not in groups) | later - {0}


def _default(group: int, members: list[int]) -> list[int]:
    """Without tables a group shows its lowest variant, since some races lack variant 1 of a nose."""
    if group in WORN_GROUPS:
        return [id for id in members if id % 100 == 1]
    return [id for id in members if id in PREFERRED] or members[:1]
