"""A creature's displays: the rows of CreatureDisplayInfo that give one model its skins, geosets and size."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple, TypeVar

import numpy as np

from renderer import validate
from renderer.errors import GxError, MissingFileError
from renderer.files.file import File, base_name
from renderer.files.lookup import Files
from renderer.files.search import Search
from renderer.files.tables import find_table, table_file
from renderer.formats.table import Record, Table

T = TypeVar("T")

SKIN_TYPES = (11, 12, 13)
FOURTH_SKIN = 5  # the texture type of the skin that a display can also have from 10.0 on
CHOSEN_GROUPS = range(1, 9)  # the geoset groups that a display can choose from

ParticleColors = dict[int, tuple[tuple[float, ...], ...]]  # by colour index: RGB at the start, middle and end


class Display(NamedTuple):
    """A DB2 table names files by id. `model` and `skins` then hold those numbers as text, for messages."""

    id: int
    model: str  # its name in the game
    skins: dict[int, str]  # by texture type; each is a name without folder or suffix
    scale: float
    opacity: float
    geosets: dict[int, set[int]]  # by group, the variant that is shown alone
    npc: int  # its row in CreatureDisplayInfoExtra if it is a character, else 0
    particle_color: int  # its row in ParticleColor
    model_id: int
    skin_ids: dict[int, int]


def read_display(search: Search, id: int) -> Display:
    """The display with this id."""
    displays, models = find_table(search, "CreatureDisplayInfo"), find_table(search, "CreatureModelData")
    if not (displays.file and models.file):
        raise _no_tables(id)
    if not (display := displays.get(id)):
        raise GxError(f"there is no display {id}{_locks(displays)}", displays.file)
    if not (model := models.get(display["model"])):
        raise GxError(
            f"there is no model {display['model']}, which display {id} names{_locks(models)}", models.file
        )
    model_id = model.get("file_id", 0)
    skin_ids = _by_type(display.get("skin_ids", ()))
    skins = (
        _by_type(display["skins"]) if "skins" in display else {type: str(n) for type, n in skin_ids.items()}
    )
    scale, alpha = display["scale"] * (model.get("scale") or 1.0), display["alpha"]
    return Display(
        id,
        model.get("model", f"{model_id}.m2"),
        skins,
        scale if 1e-6 < scale < 1e6 else 1.0,
        # The game hides its triggers and spell targets with an alpha of 0 or 1. A viewer should show them.
        alpha / 255 if 1 < alpha < 255 else 1.0,
        _listed_geosets(search, id, model) if "skin_ids" in display else _packed_geosets(display),
        display["npc"],
        display.get("particle_color", 0),
        model_id,
        skin_ids,
    )


def _by_type(skins: Iterable[T]) -> dict[int, T]:
    return {type: skin for type, skin in zip((*SKIN_TYPES, FOURTH_SKIN), skins, strict=False) if skin}


def _packed_geosets(display: Record) -> dict[int, set[int]]:
    """A DBC table has four bits for each group. With 0, the whole group is shown."""
    variants = {group: display.get("geosets", 0) >> 4 * (group - 1) & 15 for group in CHOSEN_GROUPS}
    return {group: {variant} for group, variant in variants.items() if variant}


def _listed_geosets(search: Search, id: int, model: Record) -> dict[int, set[int]]:
    """With DB2 tables, a model whose displays choose geosets shows only those that are listed, up to 899."""
    table = find_table(search, "CreatureDisplayInfoGeosetData")
    rows = table.where(display=id)
    if not (rows or (table and model.get("geoset_data"))):
        return {}
    groups: dict[int, set[int]] = {group: set() for group in (0, *CHOSEN_GROUPS)}
    for row in rows:
        groups.setdefault(row["group"] + 1, set()).add(row["variant"])
    return groups


def _locks(table: Table) -> str:
    return f"; {table.locked_rows:,} of its rows are locked by a key" if table.locked_rows else ""


def model_of(id: int | None, files: Files) -> File:
    """The model that a display is of."""
    if not id:
        raise GxError("a model is opened by its file or by a display id, and neither was given")
    if not (table := table_file(files, "CreatureDisplayInfo")):
        raise _no_tables(id)
    search = Search.of(table, files)
    display = read_display(search, validate.integer("display", id, 1))
    if not (
        file := search.by_id(display.model_id, ".m2") if display.model_id else search.find(display.model)
    ):
        raise MissingFileError(f"display {id} is of {display.model}, which is not in the data")
    return file


def display_ids(search: Search) -> list[int]:
    """The displays of the search's model, in order. A copy outside its folder is matched by name."""
    table = find_table(search, "CreatureModelData")
    if "file_id" in table.columns:
        models = table["id"][table["file_id"] == id].tolist() if (id := search.own_file_id()) else []
    else:
        namesakes = _models_by_name(table).get(_game_name(search.file.base_name), [])
        own = "/" + _game_name(search.full_name)
        models = [id for id, name in namesakes if own.endswith("/" + name)] or [id for id, _ in namesakes]
    if not models:
        return []
    displays = find_table(search, "CreatureDisplayInfo")
    return sorted(set(displays["id"][np.isin(displays["model"], models)].tolist()))


def is_of(display: Display, search: Search) -> bool:
    """Whether a display is for the search's model, or for one with its name in another folder."""
    if display.model_id:  # if a loose model's file id is not known, trust the user
        return search.own_file_id() in (display.model_id, None)
    return _game_name(base_name(display.model)) == _game_name(search.file.base_name)


def skin_file(search: Search, display: Display, type: int) -> File | None:
    """A display's skin, which has a file id or lies beside its model."""
    if type in display.skin_ids:
        return search.by_id(display.skin_ids[type], ".blp")
    folder = display.model.removesuffix(base_name(display.model))
    name = f"{display.skins[type].strip()}.blp"
    return search.beside([name]) or search.find(folder + name)


def particle_colors(search: Search, id: int) -> ParticleColors:
    """The colours that take the place of an emitter's own, where its colour index is 11, 12 or 13."""
    if not id or not (colors := find_table(search, "ParticleColor").get(id)):
        return {}
    bgra = np.array([colors["start"], colors["middle"], colors["end"]], "<u4").view("u1").reshape(3, 3, 4)
    return {type: tuple(map(tuple, (bgra[:, n, 2::-1] / 255).tolist())) for n, type in enumerate(SKIN_TYPES)}


def _no_tables(id: int) -> MissingFileError:
    tables = "CreatureDisplayInfo.dbc and CreatureModelData.dbc, or those tables as DB2 files of 8.0 or later"
    return MissingFileError(f"display {id} needs {tables}; they are not in the data")


@lru_cache(maxsize=4)
def _models_by_name(table: Table) -> dict[str, list[tuple[int, str]]]:
    models: dict[str, list[tuple[int, str]]] = {}
    for id, path in zip(table["id"].tolist(), table.texts("model"), strict=True):
        models.setdefault(base_name(name := _game_name(path)), []).append((id, name))
    return models


def _game_name(path: str) -> str:
    return re.sub(r"\.(m2|mdx|mdl)$", "", path.strip().lower()).replace("\\", "/")
