"""Finding and reading a building's root and its groups."""

import re
from collections.abc import Iterable
from functools import cached_property

import numpy as np

import renderer as gx
from renderer.arrays import Array, box_of
from renderer.errors import MissingFileError, UnsupportedError, naming
from renderer.files.file import File
from renderer.files.search import Search
from renderer.formats.chunks import name_at
from renderer.formats.parts import GROUP_SUFFIX
from renderer.formats.wmo.group import Group, read_group
from renderer.formats.wmo.root import Root, is_group, read_root
from renderer.game.building.portals import doorways
from renderer.gx.wmo import LAST_WRATH_SHADER, WmoGroupFlag, WmoRootFlag, WmoShader
from renderer.limits import MAX_BUILDING_INDICES
from renderer.loading import pause

LATER_LIGHT_FLAGS = WmoRootFlag.UNIFIED | WmoRootFlag.NO_COLOR_FIX  # 1.12 ignores them

_FARTHEST = 1e7  # yards; a vertex beyond this is junk, and is left out of bounding boxes


class Wmo:
    """A root with those of its groups that were found."""

    def __init__(self, search: Search) -> None:
        self.search = search
        self.root = root = search.file.parse(read_root)
        self.group_files = [group_file(search, root, number) for number in range(len(root.groups))]
        self.groups: dict[int, Group] = {}
        indices = 0
        for number, file in enumerate(self.group_files):
            if file:
                pause()
                group = self.groups[number] = search.note(file).parse(read_group)
                indices += max(group.drawn_indices, len(group.positions))
                if indices > MAX_BUILDING_INDICES:
                    raise UnsupportedError(
                        f"it has over {MAX_BUILDING_INDICES:,} indices, the limit", search.file
                    )
        # These lists have an entry for every group, even for one whose file is missing.
        self.flags: list[int] = root.groups["flags"].tolist()
        self.names = [name_at(root.group_names, offset) for offset in root.groups["name"].tolist()]
        ranges = [range(0)] * len(self.flags)
        for number, group in self.groups.items():
            self.flags[number], ranges[number] = int(group.flags), group.portals
            self.names[number] = self.names[number] or name_at(root.group_names, group.name)
        with naming(search.file):
            self.doorways = doorways(root, ranges)
        self.indoor = [not flags & WmoGroupFlag.OUTDOORS.value for flags in self.flags]
        self.client = client_of(root, self.groups.values())  # the generation whose rules it follows

    @cached_property
    def drawn_groups(self) -> dict[int, Group]:
        """All but the antiportals, which are occluders for the client's culling and are never drawn."""
        return {
            number: group
            for number, group in self.groups.items()
            if not group.flags & WmoGroupFlag.ANTIPORTAL and self.names[number].lower() != "antiportal"
        }

    @property
    def root_flags(self) -> WmoRootFlag:
        """Those of the root's flags that its client knows."""
        return self.root.flags & ~LATER_LIGHT_FLAGS if self.client is gx.Client.VANILLA else self.root.flags

    def baked_light(self, number: int) -> Array | None:
        """A group's colour set 0, if its client reads it. 1.12 reads it only indoors."""
        is_read = self.indoor[number] or self.client is not gx.Client.VANILLA
        return self.groups[number].light if is_read else None

    @cached_property
    def boxes(self) -> Array:
        """(groups, 2, 3): each group's bounding box, or NaN. The boxes in the files can be stale."""
        boxes = np.full((len(self.flags), 2, 3), np.nan)
        for number in self.drawn_groups:
            if (points := self.points(number)).size:
                boxes[number] = box_of(points)
        return boxes

    @cached_property
    def is_cutaway(self) -> bool:
        """Whether exterior groups enclose less than half of it, as in a cave, whose rooms are then drawn."""
        boxes = self.box_of(), self.box_of(~np.array(self.indoor))
        whole, outside = ((high - low + 1).prod() for low, high in boxes)
        return not outside > whole / 2

    @cached_property
    def roofless(self) -> list[int]:
        """The rooms that have far more floor than ceiling, as a city's streets do.

        No player looks down into them, so they have no portal toward the sky.
        """
        rooms = (number for number in self.drawn_groups if self.indoor[number])
        return [number for number in rooms if _lacks_ceiling(self.groups[number])]

    def points(self, number: int, *, drawn: bool = False) -> Array:
        """(n, 3): a group's vertices and those of its liquid. `drawn` leaves out those only for collision."""
        group = self.groups[number]
        positions = group.positions
        if drawn:
            used = np.zeros(len(positions), bool)
            used[group.batch_indices()] = True
            positions = positions.compress(used, axis=0)
        wet = [group.liquid.positions(group.liquid.wet)] if group.liquid else []
        points = np.asfortranarray(np.concatenate([positions, *wet]))  # for a quicker min and max
        is_sane = abs(points) < _FARTHEST
        return points if is_sane.all() else points[is_sane.all(axis=1)]

    def box_of(self, groups: Array | slice = slice(None)) -> Array:
        """(2, 3): the corners of the box round some groups, or NaN if they hold nothing."""
        boxes = self.boxes[groups]
        return np.array(
            [np.fmin.reduce(boxes[:, 0], initial=np.nan), np.fmax.reduce(boxes[:, 1], initial=np.nan)]
        )

    def groups_with(self, flags: int) -> list[int]:
        """The numbers of the groups that have any of these flags."""
        return [number for number, own in enumerate(self.flags) if own & int(flags)]

    def group_name(self, number: int) -> str:
        """The name of a group's file."""
        return group_name(self.search, number)


@np.errstate(all="ignore")
def _lacks_ceiling(group: Group) -> bool:
    """Seen from above, a floor's triangles have positive areas and a ceiling's have negative ones."""
    corners = group.batch_indices().reshape(-1, 3).T
    x, y = (group.positions[:, axis].take(corners) for axis in (0, 1))
    areas = (x[1] - x[0]) * (y[2] - y[0]) - (y[1] - y[0]) * (x[2] - x[0])
    return bool(areas[areas > 0].sum() > -2 * areas[areas < 0].sum())


def client_of(root: Root, groups: Iterable[Group]) -> gx.Client:
    """The generation that a building was made for."""
    if root.modern or any(group.modern for group in groups):
        return gx.Client.LEGION
    shaders = root.materials["shader"]
    later = ((shaders > LAST_WRATH_SHADER) & (shaders < len(WmoShader))).any()
    return gx.Client.CATACLYSM if later else gx.Client.WRATH


def group_name(search: Search, number: int) -> str:
    """The classic name of a group's file."""
    return f"{search.file.stem}_{number:03}.wmo"


def group_file(search: Search, root: Root, number: int) -> File | None:
    """The file of one of a root's groups."""
    id = root.group_ids[number] if number < len(root.group_ids) else 0
    return search.part(group_name(search, number), id)


def search_for_root(search: Search) -> Search:
    """A group's file stands for its root, which is named as the group is, or lists its file id."""
    if not is_group(search.file.read(16)):
        return search
    stem = re.sub(f"{GROUP_SUFFIX}$", "", search.file.stem, flags=re.IGNORECASE)
    if stem != search.file.stem and (root := search.beside([f"{stem}.wmo"])):
        return search.at(root)
    if stem.isdecimal():
        for name in search.names_beside():
            other = search.beside([name]) if name.endswith(".wmo") else None
            if other and not is_group(other.read(16)) and int(stem) in other.parse(read_root).group_ids:
                return search.at(other)
    named = f", {stem}.wmo," if stem != search.file.stem else ""
    raise MissingFileError(
        f"this is one group of a building, whose root{named} is not beside it", search.file
    )
