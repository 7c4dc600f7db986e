"""Checking the client's tables, and the rows that give a creature its model and skins."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import lru_cache

from renderer.errors import GxError
from renderer.files.file import File, base_name
from renderer.files.tables import open_table
from renderer.formats.m2.model import read_m2
from renderer.formats.signatures import HEAD_BYTES, refuse_not_drawn
from renderer.gx.client import Client
from renderer.lint.inspection import Inspection
from renderer.model.dressing.displays import (
    MODEL,
    SKIN_TYPES,
    SKINS,
    WRATH_FIELDS,
    Display,
    display_ids,
    read_display,
    skin_file,
)

DISPLAYS = "CreatureDisplayInfo"


def check_table(inspection: Inspection) -> None:
    """Report what is wrong with a DBC file."""
    file = inspection.search.file
    if not (head := file.read(HEAD_BYTES)).startswith(b"WDB"):
        refuse_not_drawn(head)
    table = open_table(file)
    if file == inspection.search.table(DISPLAYS):
        if inspection.target.client is Client.WRATH and table.fields != WRATH_FIELDS:
            inspection.report("version", f"it has {table.fields} fields, and Wrath's has {WRATH_FIELDS}")
        _check_rows(inspection)


def check_displays_of(inspection: Inspection, types: Collection[int]) -> None:
    """Check the skins that the tables give a model, which draws with these types of texture."""
    search = inspection.search
    if set(types) & set(SKIN_TYPES) and (table := search.table(DISPLAYS)):
        with inspection.at(table).reading():
            _check_skins(inspection, [read_display(search, id) for id in display_ids(search)], types)


def _check_rows(inspection: Inspection) -> None:
    """A patch ships the whole table. Only the table beneath it tells its own rows from the stock ones."""
    search = inspection.search
    if not search.table("CreatureModelData"):
        inspection.report(
            "not-checked", "its rows need CreatureModelData.dbc; --data names a game that has it"
        )
        return
    beneath = inspection.target.data.find(f"DBFilesClient/{DISPLAYS}.dbc")
    stock_rows = _rows(beneath) if beneath and beneath != search.file else None
    by_model = defaultdict(list)
    for id, row in sorted(_rows(search.file).items()):
        if stock_rows is None or stock_rows.get(id) != row:
            by_model[row[0]].append(id)
    unseen = sum(not _check_model(inspection, ids, stock_rows is not None) for ids in by_model.values())
    if unseen and stock_rows is None:
        advice = "with the stock client as --data, the rows that differ from its own are checked"
        inspection.report(
            "not-checked", f"{unseen:,} models that its rows name are not in the patch; {advice}"
        )


def _check_model(inspection: Inspection, ids: list[int], are_new: bool) -> bool:
    """Check the displays of one model, and say whether they were. Stock rows of stock models are not."""
    search = inspection.search
    try:
        name = read_display(search, ids[0]).model
    except GxError as error:
        if are_new:
            inspection.report("missing-model", f"display {ids[0]} cannot be used: {error}")
        return False
    if are_new:
        file = inspection.needs(name, ".m2", "missing-model", f"the model of display {ids[0]}")
    else:
        file = search.as_stored(name)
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


@lru_cache(maxsize=2)
def _rows(file: File) -> dict[int, tuple[object, ...]]:
    """Each display's model and skins, by its id."""
    table = open_table(file)
    table.require(SKINS + len(SKIN_TYPES))
    skins = (table.texts(SKINS + n) for n in range(len(SKIN_TYPES)))
    rows = zip(table.uints[:, MODEL].tolist(), *skins, strict=True)
    return dict(zip(table.uints[:, 0].tolist(), rows, strict=True))
