"""Which groups of a building to look into, when its two versions are the same from outside."""

from collections.abc import Collection

import renderer as gx
from renderer.files.file import bare_name

MAX_GROUPS = 8


def groups_to_see(old: gx.Building, new: gx.Building, causes: Collection[str]) -> list[int]:
    """First those whose contents differ or are among the changed files, and then the largest rooms."""
    changed = set(map(_stem, causes))
    before, after = _contents(old), _contents(new)

    def is_reached(number: int) -> bool:
        return before[number] != after[number] or not changed.isdisjoint(after[number])

    groups = [each for each in new.group_records if each.number in before and each.number in after]
    groups = [each for each in groups if each.indoor or is_reached(each.number)]
    groups.sort(key=lambda each: (not is_reached(each.number), -each.vertices))
    return [each.number for each in groups[:MAX_GROUPS]]


def _contents(building: gx.Building) -> dict[int, set[object]]:
    """For each group that is drawn: its materials and doodads, and the stems of the files that it uses."""
    found: dict[int, set[object]] = {}
    for batch in building.batches:
        material, file = building.materials[batch.material_number], building.group_records[batch.group].file
        found.setdefault(batch.group, {_stem(file)}).update([material, *map(_stem, material.textures)])
    for doodad in building.doodads:
        for group in found.keys() & doodad.groups:
            found[group].update([_stem(doodad.name), (doodad.name, doodad.transform.tobytes())])
    return found


def _stem(name: object) -> str:
    return bare_name(str(name)).lower()
