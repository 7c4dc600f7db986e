"""The records of an M2 file, for each version. A field named `_...` is not used."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

OLDEST, BURNING_CRUSADE, WRATH, CATACLYSM, NEWEST = 256, 260, 264, 272, 274

ARRAY = np.dtype([("count", "<u4"), ("offset", "<u4")])
TEXTURE = np.dtype([("type", "<u4"), ("flags", "<u4"), ("name", ARRAY)])
MATERIAL = np.dtype([("flags", "<u2"), ("blend", "<u2")])
LIFE_TRACK = np.dtype([("times", ARRAY), ("values", ARRAY)])
BOUNDS = np.dtype([("box", "<f4", (2, 3)), ("radius", "<f4")])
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
# The first fields of a .skel file's chunks, under the names that a model's header gives them.
SKELETON_SEQUENCES = _record((ARRAY, "loops sequences"))
SKELETON_BONES = _record((ARRAY, "bones key_bones"))
SKELETON_ATTACHMENTS = _record((ARRAY, "attachments attachment_lookup"))
SKELETON_PARENT = _record(("V8", "_spare"), ("<u4", "file"))


class Layouts(NamedTuple):
    header: Record
    sequence: Record
    bone: Record
    color: Record
    weight: Record
    transform: Record
    attachment: Record
    event: Record
    light: Record
    camera: Record
    section: Record
    ribbon: Record
    emitter: Record
    late_emitter: Record  # with the fields for three textures


@cache
def layouts(version: int) -> Layouts:
    def before(limit: int, names: str) -> str:
        return names if version < limit else ""

    def since(first: int, names: str) -> str:
        return names if version >= first else ""

    timing = ("<u2", "interpolation"), ("<i2", "loop"), (ARRAY, f"{before(WRATH, 'ranges')} times")
    track = _record(*timing, (ARRAY, "values"))
    emitter = [
        ("<i4", "id"),
        ("<u4", "flags"),
        ("<3f4", "position"),
        ("<u2", "bone texture"),
        (ARRAY, "model child_model"),
        ("u1", f"blend shape {before(WRATH, 'wide_shape _spare')}"),
        ("<u2", "quads" if version < WRATH else "color_index"),
        ("2u1", since(WRATH, "texture_scales")),
        ("<i2", "priority"),
        ("<u2", "rows columns"),
        (track, "speed speed_variation vertical_range horizontal_range gravity life"),
        ("<f4", since(WRATH, "life_variation")),
        (track, "rate"),
        ("<f4", since(WRATH, "_rate_variation")),
        (track, "size_a size_b z_source"),
        ("<f4", before(WRATH, "midpoint")),
        ("(3,4)u1", before(WRATH, "colors")),
        ("<3f4", before(WRATH, "sizes")),
        ("(2,3)<u2", before(WRATH, "head_cells")),
        ("(2,2)<u2", before(WRATH, "tail_cells")),
        (LIFE_TRACK, since(WRATH, "color alpha size")),
        ("<2f4", since(WRATH, "size_variation")),
        (LIFE_TRACK, since(WRATH, "head_cell tail_cell")),
        ("<f4", "tail_length"),
        ("<4f4", "twinkle"),
        ("<f4", f"inheritance drag {since(WRATH, 'angle angle_variation')}"),
        ("<f4", f"spin {since(WRATH, 'spin_variation')}"),
        ("(2,3)<f4", "tumble"),
        ("<3f4", "wind"),
        ("<f4", "wind_time"),
        ("(2,2)<f4", "follow"),
        (ARRAY, "spline"),
        (track, "enabled"),
    ]
    return Layouts(
        header=_record(
            ("S4", "magic"),
            ("<u4", "version"),
            (ARRAY, "name"),
            ("<u4", "flags"),
            (ARRAY, f"loops sequences sequence_lookup {before(WRATH, 'playable_lookup')}"),
            (ARRAY, f"bones key_bones vertices {before(WRATH, 'views')}"),
            ("<u4", since(WRATH, "view_count")),
            (ARRAY, f"colors textures weights {before(WRATH, 'flipbooks')} transforms"),
            (ARRAY, "replaceable_lookup materials bone_lookup texture_lookup"),
            (ARRAY, "coord_lookup weight_lookup transform_lookup"),
            (BOUNDS, "bounds collision_bounds"),
            (ARRAY, "collision_indices collision_positions collision_normals"),
            (ARRAY, "attachments attachment_lookup events lights cameras camera_lookup"),
            (ARRAY, "ribbons particles"),
        ),
        sequence=_record(
            ("<u2", "id variation"),
            ("<u4", f"{before(WRATH, 'start')} end"),
            ("<f4", "speed"),
            ("<u4", "flags"),
            ("V16", "_playback"),
            (BOUNDS, "bounds"),
            ("<i2", "next"),
            ("<u2", "alias"),
        ),
        bone=_record(
            ("<i4", "key_bone"),
            ("<u4", "flags"),
            ("<i2", "parent _section"),
            ("<u4", since(BURNING_CRUSADE, "_name")),
            (track, "translation rotation scale"),
            ("<3f4", "pivot"),
        ),
        color=_record((track, "color alpha")),
        weight=_record((track, "weight")),
        transform=_record((track, "translation rotation scale")),
        attachment=_record(("<u4", "id"), ("<i2", "bone _spare"), ("<3f4", "position"), (track, "shown")),
        event=_record(
            ("V8", "_what"), ("<i2", "bone _spare"), ("<3f4", "position"), (_record(*timing), "moments")
        ),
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
            ("<u2", "id level first_vertex vertices first length bones first_bone influences bone"),
            ("<3f4", "centre"),
            ("<4f4", since(BURNING_CRUSADE, "sphere")),
        ),
        ribbon=_record(
            ("<i4", "id"),
            ("<u2", "bone _spare"),
            ("<3f4", "position"),
            (ARRAY, "textures materials"),
            (track, "color alpha above below"),
            ("<f4", "rate life gravity"),
            ("<u2", "rows columns"),
            (track, "cell enabled"),
            ("<i2", since(WRATH, "priority")),
            ("i1", since(WRATH, "color_index transform")),
        ),
        emitter=_record(*emitter),
        late_emitter=_record(*emitter, ("(2,2)<u2", "scroll scroll_range")),
    )
