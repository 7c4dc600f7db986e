"""A creature's displays: the rows of CreatureDisplayInfo that give one model its skins, geosets and size."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from renderer import validate
from renderer.errors import GxError, MissingFileError
from renderer.files.file import File, base_name
from renderer.files.lookup import Files
from renderer.files.search import Search
from renderer.files.tables import find_table, table_file
from renderer.formats.table import Table

SKIN_TYPES = (11, 12, 13)

ParticleColors = dict[int, tuple[tuple[float, ...], ...]]  # by colour index: RGB at the start, middle and end


class Display(NamedTuple):
    id: int
    model: str  # its name in the game
    skins: dict[int, str]  # by texture type; each is a name without folder or suffix
    scale: float
    opacity: float
    geosets: dict[int, set[int]]  # by group, the variant that is shown alone
    npc: int  # its row in CreatureDisplayInfoExtra if it is a character, else 0
    particle_color: int  # its row in ParticleColor


def read_display(search: Search, id: int) -> Display:
    """The display with this id."""
    displays, models = find_table(search, "CreatureDisplayInfo"), find_table(search, "CreatureModelData")
    if not (displays.file and models.file):
        raise _no_tables(id)
    if not (display := displays.get(id)):
        raise GxError(f"{displays.file}: there is no display {id}")
    if not (model := models.get(display["model"])):
        raise GxError(f"{models.file}: there is no model {display['model']}, which display {id} names")
    scale, alpha = display["scale"] * model["scale"], display["alpha"]
    variants = {group: display.get("geosets", 0) >> 4 * (group - 1) & 15 for group in range(1, 9)}
    return Display(
        id,
        model["model"],
        {type: name for type, name in zip(SKIN_TYPES, display["skins"], strict=True) if name},
        scale if 1e-6 < scale < 1e6 else 1.0,
        # The game hides its triggers and spell targets with an alpha of 0 or 1. A viewer should show them.
        alpha / 255 if 1 < alpha < 255 else 1.0,
        {group: {variant} for group, variant in variants.items() if variant},
        display["npc"],
        display.get("particle_color", 0),
    )


def model_of(id: int | None, files: Files) -> File:
    """The model that a display is of."""
    if not id:
        raise GxError("a model is opened by its file or by a display id, and neither was given")
    if not (table := table_file(files, "CreatureDisplayInfo")):
        raise _no_tables(id)
    search = Search.of(table, files)
    name = read_display(search, validate.integer("display", id, 1)).model
    if not (file := search.find(name)):
        raise MissingFileError(f"display {id} is of {name}, which is not in the data")
    return file


def display_ids(search: Search) -> list[int]:
    """The displays of the search's model, in order. A copy outside its folder goes by its name."""
    by_name = _models_by_name(find_table(search, "CreatureModelData"))
    namesakes = by_name.get(_game_name(search.file.base_name), [])
    own = "/" + _game_name(search.full_name)
    models = [id for id, name in namesakes if own.endswith("/" + name)] or [id for id, _ in namesakes]
    if not models:
        return []
    displays = find_table(search, "CreatureDisplayInfo")
    return sorted(set(displays["id"][np.isin(displays["model"], models)].tolist()))


def is_of(display: Display, search: Search) -> bool:
    """Whether a display is one of the model that is searched for, or of its namesake in another folder."""
    return _game_name(base_name(display.model)) == _game_name(search.file.base_name)


def skin_file(search: Search, display: Display, type: int) -> File | None:
    """A display's skin, which lies beside its model."""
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
    tables = "CreatureDisplayInfo.dbc and CreatureModelData.dbc"
    return MissingFileError(f"display {id} needs {tables}, which are not found in DBFilesClient")


@lru_cache(maxsize=4)
def _models_by_name(table: Table) -> dict[str, list[tuple[int, str]]]:
    models: dict[str, list[tuple[int, str]]] = {}
    for id, path in zip(table["id"].tolist(), table.texts("model"), strict=True):
        models.setdefault(base_name(name := _game_name(path)), []).append((id, name))
    return models


def _game_name(path: str) -> str:
    return re.sub(r"\.(m2|mdx|mdl)$", "", path.strip().lower()).replace("\\", "/")
