"""Checking the client's tables, and the rows that give a creature its model and skins."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from renderer.files.file import File, base_name
from renderer.files.tables import open_table, table_file
from renderer.formats.m2.model import read_m2
from renderer.formats.signatures import HEAD_BYTES, refuse_not_drawn
from renderer.game.model.dressing.displays import (
    SKIN_TYPES,
    Display,
    display_ids,
    read_display,
    skin_file,
)
from renderer.gx.client import Client
from renderer.lint.inspection import Inspection

DISPLAYS, MODELS = "CreatureDisplayInfo", "CreatureModelData"


def check_table(inspection: Inspection) -> None:
    """Report what is wrong with a DBC file."""
    file = inspection.search.file
    if not (head := file.read(HEAD_BYTES)).startswith(b"WDB"):
        refuse_not_drawn(head)
    table = open_table(file)
    if file.stem.lower() not in (DISPLAYS.lower(), MODELS.lower()):
        return
    displays, stock = table_file(inspection.search, DISPLAYS), _stock_tables(inspection)
    if file == displays and inspection.target.client is Client.WRATH and "3.3.5" not in table.versions:
        inspection.report("version", f"it has the layout of {table.versions[0]}, not Wrath's")
    if file == displays or (stock and stock[0] == displays):  # once, where a patch has both tables
        _check_rows(inspection, stock if stock and file not in stock else None)


def check_displays_of(inspection: Inspection, types: Collection[int]) -> None:
    """Check the skins that the tables give a model, which draws with these types of texture."""
    search = inspection.search
    if set(types) & set(SKIN_TYPES) and (table := table_file(search, DISPLAYS)):
        with inspection.at(table).reading():
            _check_skins(inspection, [read_display(search, id) for id in display_ids(search)], types)


def _stock_tables(inspection: Inspection) -> tuple[File, File] | None:
    displays, models = (table_file(inspection.target.data, name) for name in (DISPLAYS, MODELS))
    return (displays, models) if displays and models else None


def _check_rows(inspection: Inspection, stock: tuple[File, File] | None) -> None:
    """A patch ships a table whole. Only the one beneath it tells its own rows from the stock ones."""
    displays, models = (table_file(inspection.search, name) for name in (DISPLAYS, MODELS))
    if not (displays and models):
        inspection.report("not-checked", f"its rows need {MODELS}.dbc; --data names a game that has it")
        return
    stock_rows, by_model = _rows(*stock) if stock else {}, defaultdict(list)
    for id, row in sorted(_rows(displays, models).items()):
        if stock_rows.get(id) != row:
            by_model[row[0]].append(id)
    unseen = sum(not _check_model(inspection, name, ids, bool(stock)) for name, ids in by_model.items())
    if unseen and not stock:
        advice = "with the stock client as --data, the rows that differ from its own are checked"
        message = f"{unseen:,} models that its rows name are not in the patch; {advice}"
        inspection.report("not-checked", message)


def _check_model(inspection: Inspection, name: str, ids: list[int], are_new: bool) -> bool:
    """Check the displays of one model, and say whether they were. Stock rows of stock models are not."""
    search = inspection.search
    if not are_new:
        file = search.as_stored(name)
    elif name:
        file = inspection.needs(name, ".m2", "missing-model", f"the model of display {ids[0]}")
    else:
        inspection.report("missing-model", f"{MODELS}.dbc names no model for display {ids[0]}")
        return False
    if not file or not (are_new or file.path or file.holder == search.file.holder):
        return False
    model = inspection.at(file)
    with model.reading():
        types = {slot.type for slot in file.parse(read_m2).textures}
        _check_skins(model, [read_display(search, id) for id in ids], types)
    return True


def _check_skins(inspection: Inspection, displays: Iterable[Display], types: Collection[int]) -> None:
    """Stock rows name skins of types that their model does not have. The client never looks for those."""
    users: dict[str, tuple[Display, int]] = {}
    for display in displays:
        for type in display.skins.keys() & types:
            users.setdefault(display.skins[type].strip().lower(), (display, type))
    for display, type in users.values():
        name = f"{display.model.removesuffix(base_name(display.model))}{display.skins[type].strip()}.blp"
        if file := skin_file(inspection.search, display, type):
            inspection.named[file] = None
        elif name not in inspection.target.stock:
            message = f"the skin of display {display.id}, {name}, is not found"
            inspection.report("missing-display-skin", message, name)


def _rows(displays: File, models: File) -> dict[int, tuple[str, ...]]:
    """The names of each display's model and skins, by its id. A model that has no row has no name."""
    table = open_table(models)
    paths = dict(zip(table["id"].tolist(), table.texts("model"), strict=True))
    table = open_table(displays)
    rows = zip(table["id"].tolist(), table["model"].tolist(), table.texts("skins"), strict=True)
    return {id: (paths.get(model, ""), *skins) for id, model, skins in rows}
