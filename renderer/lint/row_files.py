"""The files that the rows of a table name."""

from collections.abc import Callable, Iterator

import numpy as np

from renderer.files.file import base_name, folded, suffix_of
from renderer.formats.table import Table
from renderer.lint.inspection import Inspection, blp_name

# Turns a stored name into the paths that it can mean, of which one must exist. The second argument is the
# name's place in its column, where that is an array.
Paths = Callable[[str, int], list[str]]

MOST_LISTED = 100  # of the files that a table names and that may be the stock client's
ITEM_FOLDERS = ("Weapon", "Shield", "Shoulder", "Head", "Cape", "Ammo", "Quiver", "Pouch")
BODY_FOLDERS = (
    *("ArmUpper", "ArmLower", "Hand", "TorsoUpper", "TorsoLower", "LegUpper", "LegLower", "Foot"),
    "Accessory",
)


def _model(name: str, _: int) -> list[str]:
    return [name]


def _texture(name: str, _: int) -> list[str]:
    return [blp_name(name)]


def _inside(folder: str, paths: Paths) -> Paths:
    return lambda name, place: paths(f"{folder}\\{name}", place)


def _item_model(name: str, _: int) -> list[str]:
    """A helmet has a model for each race and sex. That of the human male stands for them all."""
    paths = [f"Item\\ObjectComponents\\{folder}\\{name}" for folder in ITEM_FOLDERS]
    return [*paths, f"Item\\ObjectComponents\\Head\\{name.rpartition('.')[0]}_HuM.m2"]


def _item_texture(name: str, _: int) -> list[str]:
    return [f"Item\\ObjectComponents\\{folder}\\{name}.blp" for folder in ITEM_FOLDERS]


def _body_texture(name: str, place: int) -> list[str]:
    return [f"Item\\TextureComponents\\{BODY_FOLDERS[place]}Texture\\{name}_{sex}.blp" for sex in "UMF"]


def _liquid_texture(name: str, _: int) -> list[str]:
    return [] if name.lower().startswith("procedural") else [blp_name(name.replace("%d", "1")), f"{name}.blp"]


def _map(name: str, _: int) -> list[str]:
    return [f"World\\Maps\\{name}\\{name}.wdt"]


# By table and column. The skins of CreatureDisplayInfo depend on their model, and are in displays.py.
COLUMNS: dict[str, dict[str, Paths]] = {
    "CharSections": {"textures": _texture},
    "CreatureDisplayInfoExtra": {"baked_texture": _inside("Textures\\BakedNpcTextures", _texture)},
    "CreatureModelData": {"model": _model},
    "GameObjectDisplayInfo": {"model": _model},
    "GroundEffectDoodad": {"model": _inside("World\\NoDXT\\Detail", _model)},
    "ItemDisplayInfo": {
        "models": _item_model,
        "textures": _item_texture,
        "icons": _inside("Interface\\Icons", _texture),
        "body_textures": _body_texture,
    },
    "ItemVisualEffects": {"model": _model},
    "LightSkybox": {"model": _model},
    "LiquidType": {"textures": _liquid_texture},
    "Map": {"folder": _map},
    "SpellVisualEffectName": {"model": _model},
}
_RULE_BY_SUFFIX = {".blp": "missing-texture", ".wmo": "missing-building", ".wdt": "missing-map"}


def check_named_files(inspection: Inspection, table: Table, beneath: Table | None) -> None:
    """A patch ships a table whole, and stock rows name files that no client has.

    So a name is certainly the patch's own only if the table `beneath` it, in the data, lacks that name.
    """
    known = {key for key, _, _ in _names(beneath)} if beneath is not None else set()
    absent = []
    for key, row, paths in _names(table):
        if key in known or not paths:
            continue
        known.add(key)
        if file := next(filter(None, map(inspection.search.as_stored, paths)), None):
            if suffix_of(file.name) != ".wdt":  # which would lead to every tile of the map
                inspection.named[file] = None
        elif not any(path in inspection.target.stock for path in paths):
            absent.append((f"row {row} (id {table['id'][row]}), {key[0].replace('_', ' ')}", paths))
    if beneath is None and len(absent) > MOST_LISTED and not inspection.target.stock:
        where, (path, *_) = absent[0]
        message = f"{path} is not found, and the table is not in the data to tell stock rows from new ones"
        inspection.report("missing-row-file", message, where=where, occurrences=len(absent))
        return
    for where, (path, *others) in absent:
        name = _RULE_BY_SUFFIX.get(suffix_of(path), "missing-model")
        message = f"{path} is not found"
        if others:
            message = f"{base_name(path)} is not found in any place that it can have"
        inspection.report("missing-row-file" if beneath is None else name, message, path, where=where)


def _names(table: Table) -> Iterator[tuple[tuple[str, str], int, list[str]]]:
    """For each name in the table: its column and its folded form, its row, and the paths that it can mean."""
    for column, paths in COLUMNS.get(table.name, {}).items():
        if column in table.columns and len(table):
            offsets = table[column].reshape(len(table), -1)
            for offset, first in zip(*np.unique(offsets, return_index=True), strict=True):
                if offset < len(table.strings) and (name := table.string(int(offset)).strip()):
                    row, place = divmod(int(first), offsets.shape[1])
                    yield (column, folded(name)), row, paths(name, place)
