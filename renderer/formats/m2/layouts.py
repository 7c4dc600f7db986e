"""The records of an M2 file, for each version. A field named `_...` is not used."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

OLDEST, BURNING_CRUSADE, WRATH, CATACLYSM, NEWEST = 256, 260, 264, 272, 274

ARRAY = np.dtype([("count", "<u4"), ("offset", "<u4")])
TEXTURE = np.dtype([("type", "<u4"), ("flags", "<u4"), ("name", ARRAY)])
MATERIAL = np.dtype([("flags", "<u2"), ("blend", "<u2")])
ANIM_FILE = np.dtype([("id", "<u2"), ("variation", "<u2"), ("file", "<u4")])

Record = np.dtype[np.void]


def _record(*groups: tuple[Any, str]) -> Record:
    """From (type, names) pairs."""
    return np.dtype([(name, kind) for kind, names in groups for name in names.split()])


VIEW = _record((ARRAY, "vertices indices bones sections batches"), ("<u4", "_most_bones"))
BATCH = _record(
    ("u1", "flags"),
    ("i1", "priority"),
    ("<u2", "shader section _geoset color material layer textures texture coord weight transform"),
)


class Layouts(NamedTuple):
    header: Record
    sequence: Record
    bone: Record
    color: Record
    weight: Record
    transform: Record
    light: Record
    camera: Record
    section: Record


@cache
def layouts(version: int) -> Layouts:
    def before(limit: int, names: str) -> str:
        return names if version < limit else ""

    def since(first: int, names: str) -> str:
        return names if version >= first else ""

    track = _record(
        ("<u2", "interpolation"), ("<i2", "loop"), (ARRAY, before(WRATH, "ranges")), (ARRAY, "times values")
    )
    return Layouts(
        header=_record(
            ("S4", "magic"),
            ("<u4", "version"),
            (ARRAY, "name"),
            ("<u4", "flags"),
            (ARRAY, f"loops sequences _sequence_lookup {before(WRATH, '_playable')} bones _key_bones"),
            (ARRAY, f"vertices {before(WRATH, 'views')}"),
            ("<u4", since(WRATH, "view_count")),
            (ARRAY, f"colors textures weights {before(WRATH, '_flipbooks')} transforms _replaceable"),
            (ARRAY, "materials bone_lookup texture_lookup coord_lookup weight_lookup transform_lookup"),
            ("V56", "_bounds"),
            (ARRAY, "_collision_indices _collision_positions _collision_normals"),
            (ARRAY, "_attachments _attachment_lookup _events lights cameras _camera_lookup"),
            (ARRAY, "ribbons particles"),
        ),
        sequence=_record(
            ("<u2", "id variation"),
            ("<u4", f"{before(WRATH, 'start')} end _speed flags"),
            ("V46", "_playback"),
            ("<u2", "alias"),
        ),
        bone=_record(
            ("<u4", "_key_bone flags"),
            ("<i2", "parent _section"),
            ("<u4", since(BURNING_CRUSADE, "_name")),
            (track, "translation rotation scale"),
            ("<3f4", "pivot"),
        ),
        color=_record((track, "color alpha")),
        weight=_record((track, "weight")),
        transform=_record((track, "translation rotation scale")),
        light=_record(
            ("<u2", "type"),
            ("<i2", "bone"),
            ("<3f4", "position"),
            (track, "ambient ambient_strength diffuse diffuse_strength _start _end visible"),
        ),
        camera=_record(
            ("<i4", "type"),
            ("<f4", f"{before(WRATH + 1, 'fov')} far near"),
            (track, "eye_path"),
            ("<3f4", "eye"),
            (track, "target_path"),
            ("<3f4", "target"),
            (track, f"roll {since(WRATH + 1, 'fov_path')}"),
        ),
        section=_record(
            ("<u2", "id level _first_vertex _vertices first length bones first_bone _influences _bone"),
            ("<3f4", "centre"),
            ("V16", since(BURNING_CRUSADE, "_sphere")),
        ),
    )
