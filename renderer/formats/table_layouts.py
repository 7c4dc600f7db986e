"""The layouts of the client's tables in each version. A table's file stores no names or types of its own."""

from collections.abc import Callable, Collection
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from renderer.errors import UnsupportedError
from renderer.gx.client import Client

VERSIONS = "1.12", "2.4.3", "3.3.5", "4.3.4", "5.4.8"
CLIENT_VERSIONS = {
    Client.VANILLA: VERSIONS[:1],
    Client.TBC: VERSIONS[1:2],
    Client.WRATH: VERSIONS[2:3],
    Client.CATACLYSM: VERSIONS[3:],  # 5.4 draws as Cataclysm does
    Client.LEGION: (),
}
# The tables that are WDB2 files, with the suffix .db2, in these versions.
WDB2_VERSIONS = {"Item": VERSIONS[3:], "SpellVisualEffectName": VERSIONS[4:]}

Cells = NDArray[np.uint32]  # (rows, fields)
ColumnType = Literal["uint", "int", "float", "text"]
# One number for all versions, or one for each of VERSIONS. NO means that the version has no such thing.
ByVersion = int | tuple[int | None, ...] | None


class Column(NamedTuple):
    """One field of each row, or an array of `length` fields."""

    type: ColumnType
    field: int
    length: int | None = None


class Layout(NamedTuple):
    """A table's number of fields in one version, and those of its columns that we know, by name."""

    fields: int
    columns: dict[str, Column]


def _column(type: ColumnType, field: ByVersion, length: ByVersion = None) -> list[Column | None]:
    places = zip(_each(field), _each(length), strict=True)
    return [None if first is None else Column(type, first, count) for first, count in places]


def _each(value: ByVersion) -> tuple[int | None, ...]:
    return value if isinstance(value, tuple) else (value,) * len(VERSIONS)


def _table(fields: ByVersion, **columns: list[Column | None]) -> dict[str, Layout]:
    columns = {"id": uint(0)} | columns
    return {
        version: Layout(count, {name: column for name, each in columns.items() if (column := each[n])})
        for n, (version, count) in enumerate(zip(VERSIONS, _each(fields), strict=True))
        if count
    }


uint, sint = partial(_column, "uint"), partial(_column, "int")
real, text = partial(_column, "float"), partial(_column, "text")
NO: None = None

# Each table's layout, by version. Before 4.3.4 a translated text, such as a map's name, has a field for each
# language; the column is the first of them, which is English.
LAYOUTS: dict[str, dict[str, Layout]] = {
    "CreatureDisplayInfo": _table(
        (12, 14, 16, 17, 20),
        model=uint(1),
        sound=uint(2),
        npc=uint(3),  # a row of CreatureDisplayInfoExtra
        scale=real(4),
        alpha=uint(5),
        skins=text(6, 3),
        portrait=text((NO, 9, 9, 9, 9)),
        particle_color=uint((NO, 13, 13, 13, 13)),
        geosets=uint((NO, NO, 14, 14, 14)),
    ),
    "CreatureModelData": _table((16, 24, 28, 31, 34), flags=uint(1), model=text(2), scale=real(4)),
    "CreatureDisplayInfoExtra": _table(
        (19, 21, 21, 21, 21),
        race=uint(1),
        sex=uint(2),
        skin_color=uint(3),
        face=uint(4),
        hair_style=uint(5),
        hair_color=uint(6),
        facial_style=uint(7),
        items=uint(8, (10, 11, 11, 11, 11)),
        flags=uint((NO, 19, 19, 19, 19)),
        baked_texture=text((18, 20, 20, 20, 20)),
    ),
    "CharSections": _table(
        10,
        race=uint(1),
        sex=uint(2),
        feature=uint(3),
        textures=text((6, 6, 4, 4, 4), 3),
        flags=uint((9, 9, 7, 7, 7)),
        variation=uint((4, 4, 8, 8, 8)),
        color=uint((5, 5, 9, 9, 9)),
    ),
    "CharHairGeosets": _table(
        (6, 6, 6, 6, 9),
        race=uint(1),
        sex=uint(2),
        style=uint(3),
        geoset=uint((4, 4, 4, 4, 5)),
        geoset_group=uint((NO, NO, NO, NO, 6)),
        show_scalp=uint((5, 5, 5, 5, 7)),
    ),
    "CharacterFacialHairStyles": _table(
        (9, 11, 8, 9, 9),
        id=uint((NO, NO, NO, 0, 0)),
        race=uint((0, 0, 0, 1, 1)),
        sex=uint((1, 1, 1, 2, 2)),
        style=uint((2, 2, 2, 3, 3)),
        geosets=uint((6, 6, 3, 4, 4), (3, 5, 5, 5, 5)),
    ),
    "ChrRaces": _table((29, 69, 69, 24, 36), flags=uint(1), displays=uint(4, 2), prefix=text(6)),
    "HelmetGeosetVisData": _table((6, 8, 8, 8, 8), race_masks=uint(1, (5, 7, 7, 7, 7))),
    "ParticleColor": _table((NO, 10, 10, 10, 10), start=uint(1, 3), middle=uint(4, 3), end=uint(7, 3)),
    "Item": _table(
        (NO, 4, 8, 8, 8),
        display=uint((NO, 1, 5, 5, 5)),
        inventory_type=uint((NO, 2, 6, 6, 6)),
        sheath_type=uint((NO, 3, 7, 7, 7)),
    ),
    "ItemDisplayInfo": _table(
        (23, 25, 25, 25, 26),
        models=text(1, 2),
        textures=text(3, 2),
        icons=text(5, (1, 2, 2, 2, 2)),
        geosets=uint((6, 7, 7, 7, 7), 3),
        flags=uint((9, 10, 10, 10, 10)),
        helmet_rules=uint((12, 13, 13, 13, 13), 2),
        body_textures=text((14, 15, 15, 15, 15), (8, 8, 8, 8, 9)),
        visual=sint((22, 23, 23, 23, 24)),
        particle_color=uint((NO, 24, 24, 24, 25)),
    ),
    "ItemVisuals": _table(6, effects=sint(1, 5)),
    "ItemVisualEffects": _table(2, model=text(1)),
    "SpellItemEnchantment": _table((24, 34, 38, 23, 26), visual=sint((22, 30, 31, 15, 12))),
    "GameObjectDisplayInfo": _table((12, 18, 19, 21, 21), model=text(1), box=real((NO, 12, 12, 12, 12), 6)),
    "SpellVisualEffectName": _table(
        (5, 5, 7, 9, 9), name=text((1, 1, 1, 1, NO)), model=text((2, 2, 2, 2, 1)), scale=real((4, 4, 4, 4, 3))
    ),
    "AnimationData": _table(
        (7, 7, 8, 6, 6), name=text(1), weapon_flags=uint((2, 2, 2, NO, NO)), fallback=uint((6, 6, 5, 3, 3))
    ),
    "Light": _table(
        (12, 12, 15, 15, 15),
        map=sint(1),
        position=real(2, 3),
        inner_radius=real(5),
        outer_radius=real(6),
        params=sint(7, (5, 5, 8, 8, 8)),
    ),
    "LightParams": _table(
        (9, 9, 9, 10, 10), highlight_sky=uint(1), skybox=uint(2), glow=real(4), water_alphas=real(5, 4)
    ),
    "LightIntBand": _table((34, 34, 34, 34, NO), keys=sint(1), times=sint(2, 16), values=uint(18, 16)),
    "LightFloatBand": _table((34, 34, 34, 34, NO), keys=sint(1), times=sint(2, 16), values=real(18, 16)),
    "LightData": _table(
        (NO, NO, NO, NO, 24),
        params=uint(1),
        time=sint(2),
        colors=uint(3, 17),  # the colour bands other than band 8
        shadow=uint(20),  # band 8
        fog_end=real(21),
        fog_start=real(22),
        cloud_cover=real(23),
    ),
    "LightSkybox": _table((2, 3, 3, 3, 3), model=text(1), flags=uint((NO, 2, 2, 2, 2))),
    "LiquidType": _table(
        (4, 4, 45, 45, 45),
        name=text(1),
        flags=uint((NO, NO, 2, 2, 2)),
        kind=uint((NO, NO, 3, 3, 3)),
        darkening=real((NO, NO, 6, 6, 6), 4),
        light_params=sint((NO, NO, 10, 10, 10)),
        material=uint((NO, NO, 14, 14, 14)),
        textures=text((NO, NO, 15, 15, 15), 6),
        floats=real((NO, NO, 23, 23, 23), 18),
        ints=sint((NO, NO, 41, 41, 41), 4),
    ),
    "Map": _table((42, 125, 66, 20, 19), folder=text(1), name=text((4, 4, 5, 6, 5))),
    "GroundEffectTexture": _table(
        (7, 7, 11, 11, 11),
        doodads=sint(1, 4),  # before 3.3.5 these are tags of GroundEffectDoodad, and -1 is none
        weights=uint((NO, NO, 5, 5, 5), 4),
        density=uint((5, 5, 9, 9, 9)),
    ),
    "GroundEffectDoodad": _table(
        (3, 3, 3, 3, 4),
        tag=sint((1, 1, NO, NO, NO)),
        model=text((2, 2, 1, 1, 1)),
        flags=uint((NO, NO, 2, 2, 2)),
    ),
}


def table_name(stem: str) -> str:
    """A table's name as `LAYOUTS` spells it, given that of its file in any letter case."""
    return next((name for name in LAYOUTS if name.lower() == stem.lower()), stem)


def versions_of(name: str, cells: Cells, *, is_wdb2: bool = False) -> tuple[str, ...]:
    """The versions whose layout a table of `LAYOUTS` fits. They all have the same columns."""
    layouts, fields = LAYOUTS[name], cells.shape[1]
    fitting = [version for version, layout in layouts.items() if layout.fields == fields]
    if not fitting:
        known = ", ".join(f"{layout.fields} in {version}" for version, layout in layouts.items())
        raise UnsupportedError(
            f"it has {fields} fields, which is no known layout of {name}; that has {known}"
        )
    likely: Collection[str] = fitting
    if name in WDB2_VERSIONS:
        likely = [version for version in fitting if (version in WDB2_VERSIONS[name]) == is_wdb2]
    elif name in _BY_CONTENT and len(cells) and len(fitting) > 1:
        likely = _BY_CONTENT[name](cells)
    return tuple([version for version in fitting if version in likely] or fitting)


def _sections_versions(cells: Cells) -> Collection[str]:
    """A skin always has a first texture, and never a variation."""
    fifth = cells[cells[:, 3] == 0, 4]
    return VERSIONS[2:] if 2 * np.count_nonzero(fifth) >= len(fifth) else VERSIONS[:2]


def _facial_styles_versions(cells: Cells) -> Collection[str]:
    """Field 1 is the sex in 1.12, and the race once the rows have an id."""
    return VERSIONS[3:] if (cells[:, 1] > 1).any() else VERSIONS[:3]


def _races_versions(cells: Cells) -> Collection[str]:
    """Field 7 is a scale until 2.4.3, and then the number of a language."""
    return VERSIONS[:2] if (cells[:, 7] > 0xFFFF).any() else VERSIONS[2:]


def _ground_doodads_versions(cells: Cells) -> Collection[str]:
    """Of fields 1 and 2, the offset of the model's name is the one that grows larger."""
    return VERSIONS[:2] if cells[:, 2].max() > cells[:, 1].max() else VERSIONS[2:]


# How to tell versions apart where they have the same number of fields, but not the same layout.
_BY_CONTENT: dict[str, Callable[[Cells], Collection[str]]] = {
    "CharSections": _sections_versions,
    "CharacterFacialHairStyles": _facial_styles_versions,
    "ChrRaces": _races_versions,
    "GroundEffectDoodad": _ground_doodads_versions,
}
