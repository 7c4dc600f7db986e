"""The skins that CreatureDisplayInfo gives to creatures. Each lies beside its model."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from renderer.files.file import File, base_name
from renderer.formats.m2.model import read_m2
from renderer.formats.table import Table
from renderer.lint.inspection import Inspection, shared_reader
from renderer.lint.rows import usable_table
from renderer.lint.stock import stock_name

FIRST_SKIN_TYPE = 11  # of a model's texture types; the second and third skins follow


class Display(NamedTuple):
    """A row of CreatureDisplayInfo."""

    id: int
    model: str  # its path, or "" if CreatureModelData has none for it
    skins: tuple[str, ...]


def check_displays_of(inspection: Inspection, types: Collection[int]) -> None:
    """Check the skins that the tables give a model, which draws with these types of texture."""
    if not any(FIRST_SKIN_TYPE <= type < FIRST_SKIN_TYPE + 3 for type in types):
        return
    displays = usable_table(inspection, "CreatureDisplayInfo")
    models = usable_table(inspection, "CreatureModelData")
    if displays is not None and models is not None:
        by_model = _by_model(inspection, displays, models)
        parts = stock_name(inspection.search.full_name).split("/")
        for start in range(len(parts)):
            _check_skins(inspection, by_model.get("/".join(parts[start:]), ()), types)


def check_changed_displays(inspection: Inspection, table: Table, beneath: Table) -> None:
    """Check the rows that differ from those of the table beneath, whose models may be the stock client's."""
    if (models := usable_table(inspection, "CreatureModelData")) is None:
        return
    stock = {display for displays in _by_model(inspection, beneath, models).values() for display in displays}
    for name, displays in _by_model(inspection, table, models).items():
        if not (changed := [display for display in displays if display not in stock]):
            continue
        where = f"id {changed[0].id}"
        if not name:
            message = "CreatureModelData names no model for it"
            inspection.report("missing-model", message, where=where, occurrences=len(changed))
        elif file := inspection.needs(changed[0].model, ".m2", "missing-model", where):
            with (model := inspection.at(file)).reading():
                _check_skins(model, changed, {slot.type for slot in file.parse(read_m2).textures})


def _by_model(inspection: Inspection, displays: Table, models: Table) -> dict[str, list[Display]]:
    """The displays by their model's `stock_name`. Tables whose strings cannot be read are checked in turn."""
    found = _read_displays(displays, models)
    if found is None:
        inspection.named.update(
            (each.file, None) for each in (displays, models) if isinstance(each.file, File)
        )
    return found or {}


@shared_reader
def _read_displays(displays: Table, models: Table) -> dict[str, list[Display]]:
    paths = dict(zip(models["id"].tolist(), map(str.strip, models.texts("model")), strict=True))
    rows = zip(displays["id"].tolist(), displays["model"].tolist(), displays.texts("skins"), strict=True)
    names, found = {path: stock_name(path) for path in ("", *paths.values())}, defaultdict(list)
    for id, model, skins in rows:
        path = paths.get(model, "")
        found[names[path]].append(Display(id, path, tuple(map(str.strip, skins))))
    return dict(found)


def _check_skins(inspection: Inspection, displays: Iterable[Display], types: Collection[int]) -> None:
    """Stock rows name skins of types that their model does not have. The client never looks for those."""
    users: dict[str, tuple[Display, str]] = {}
    for display in displays:
        for type, skin in enumerate(display.skins, FIRST_SKIN_TYPE):
            if skin and type in types:
                users.setdefault(skin.lower(), (display, skin))
    for display, skin in users.values():
        name = f"{display.model.removesuffix(base_name(display.model))}{skin}.blp"
        if file := inspection.search.beside([name]) or inspection.search.as_stored(name):
            inspection.named[file] = None
        elif name not in inspection.target.stock:
            inspection.report(
                "missing-display-skin", f"{name} is not found", name, where=f"display {display.id}"
            )
