"""The four fog slots, for a camera inside a building."""

import math
from collections.abc import Sequence

import numpy as np
from pyglm import glm

import renderer as gx
from renderer.formats.wmo.root import rgb
from renderer.game.building.loading import Wmo
from renderer.game.building.portals import Portal
from renderer.game.sky.daylight import Daylight, curved_fog_rate

# Indoor fog fades toward a door to the outside that is within this distance and this many rooms.
_FADE_YARDS, _FADE_GROUPS = 25.0, 3
_NEAREST_END = 30.0
_IGNORED = 0x1
# A liquid whose flags have one of these keys takes the building's fog only if that has the value's flag.
_NEEDED_FOG_FLAGS = {0x20: 0x100, 0x100: 0x10}
_FOGS_ALL = 0x40  # a liquid's flag: the building's fog then holds outdoors too


class RoomFogs:
    """A building's MFOG records. With only one, it never changes the fog."""

    def __init__(self, wmo: Wmo) -> None:
        self._wmo, fogs = wmo, wmo.root.fogs
        halves = fogs["halves"]
        # End, start fraction and colour in air, and the same under water.
        values = np.dstack([halves["end"], halves["start_fraction"], rgb(halves["color"])])
        self._values: list[list[float]] = np.nan_to_num(values).clip(-1e6, 1e6).reshape(-1, 10).tolist()
        self._spheres = list(
            zip(*(fogs[name].tolist() for name in ("position", "inner", "outer")), strict=True)
        )
        self._flags: list[int] = fogs["flags"].tolist()
        self._exits: dict[int, list[Portal]] = {}

    def __bool__(self) -> bool:
        return len(self._flags) > 1

    def _indoor_weight(self, group: int, eye: glm.dvec3) -> float:
        """0 at a door that leads outdoors, and 1 well away from any."""
        if not self._wmo.indoor[group]:
            return 0.0
        nearest = _FADE_YARDS
        for portal in self._exits_of(group):
            if portal.box_distance(eye) < nearest:
                nearest = min(nearest, abs(float(portal.distances(np.array([eye]))[0])))
        return nearest / _FADE_YARDS

    def slots(
        self, group: int, eye: glm.dvec3, outdoors: gx.FogInfo, daylight: Daylight, liquid_flags: int = 0
    ) -> gx.FogInfo:
        """The outdoor slots, changed by the fog of the camera's place. `liquid_flags` are its liquid's."""
        values, flags = self._mixed(group, eye)
        weight = self._indoor_weight(group, eye)
        in_air = _two_slots(outdoors.exterior, _own_fog(values[:5], daylight), weight)
        if any(liquid_flags & kind and not flags & needed for kind, needed in _NEEDED_FOG_FLAGS.items()):
            return gx.FogInfo(*in_air, *outdoors[2:])
        own = _own_fog(values[5:], daylight)
        around = _fog(own) if liquid_flags & _FOGS_ALL else outdoors.exterior_underwater
        return gx.FogInfo(*in_air, *_two_slots(around, own, weight))

    def _mixed(self, group: int, eye: glm.dvec3) -> tuple[list[float], int]:
        """Record 0, mixed toward each of the group's records that reaches the eye, the nearest last."""
        values, flags, near = self._values[0], self._flags[0], []
        for number in self._wmo.groups[group].fogs:
            if 0 < number < len(self._flags) and not self._flags[number] & _IGNORED:
                position, inner, outer = self._spheres[number]
                if (distance := math.dist(position, eye)) < outer < math.inf:
                    weight = (outer - distance) / (outer - inner) if distance > inner else 1
                    near.append((distance, number, weight))
        for _, number, weight in sorted(near, reverse=True):
            values, flags = _mix(values, self._values[number], weight), self._flags[number]
        return values, flags

    def _exits_of(self, group: int) -> list[Portal]:
        if group not in self._exits:
            doorways, indoor, rooms = self._wmo.doorways, self._wmo.indoor, {group}
            for _ in range(_FADE_GROUPS):
                rooms |= {
                    doorway.beyond for room in rooms for doorway in doorways[room] if indoor[doorway.beyond]
                }
            self._exits[group] = [
                doorway.portal for room in rooms for doorway in doorways[room] if not indoor[doorway.beyond]
            ]
        return self._exits[group]


def _own_fog(half: Sequence[float], daylight: Daylight) -> list[float]:
    """Start, end, rate and colour, from the air half or the underwater half of a record."""
    end, fraction, *color = half
    end = min(end, daylight.far_clip)
    start, end = min(fraction, 0.999) * end, max(end, _NEAREST_END)
    if daylight.curved_fog:
        return [max(start, 0.0), daylight.far_clip, curved_fog_rate(start, end, daylight.far_clip), *color]
    return [start, end, 1.0, *color]


def _two_slots(outdoor: gx.Fog | None, own: list[float], weight: float) -> tuple[gx.Fog | None, gx.Fog]:
    """The exterior and interior slots. They differ in colour alone, so that no edge shows at a doorway."""
    if outdoor is None:
        return None, _fog(own)
    mixed = _mix([outdoor.start, outdoor.end, outdoor.rate, *outdoor.color], own, weight)
    return _fog([*mixed[:3], *outdoor.color]), _fog(mixed)


def _fog(values: Sequence[float]) -> gx.Fog:
    start, end, rate, *color = values
    return gx.Fog(min(start, end - 0.01), end, color, rate)


def _mix(a: Sequence[float], b: Sequence[float], weight: float) -> list[float]:
    return [x + (y - x) * weight for x, y in zip(a, b, strict=True)]
