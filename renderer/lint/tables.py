"""Checking one of the client's tables: its layout, its strings, its ids, and the rows that its rows name."""

import numpy as np

from renderer.arrays import Array
from renderer.errors import UnsupportedError
from renderer.files.tables import open_table
from renderer.formats.dbc import COUNTS, WDB2, WDBC
from renderer.formats.signatures import LFS_POINTER, refuse_not_drawn
from renderer.formats.table import Table
from renderer.formats.table_layouts import CLIENT_VERSIONS, LAYOUTS, table_name
from renderer.gx.client import Client
from renderer.lint.displays import check_changed_displays
from renderer.lint.inspection import Inspection
from renderer.lint.records import Records, repeats
from renderer.lint.row_files import check_named_files
from renderer.lint.rows import check_ids, usable_table

WIDEST_ID_RANGE = 10_000_000  # the client spends four bytes on each id in the range
SURELY_TEXT = 8  # so many different values that all point at the start of a string are no accident
# The tables that have fields of less than four bytes.
BYTE_FIELDS = (
    "charbaseinfo",
    "charstartoutfit",
    "powerdisplay",
    "spellchaineffects",
    "spellitemenchantmentcondition",
)
# The columns that hold ids of another table, by table.
REFERENCES = {
    "CreatureDisplayInfo": {"model": "CreatureModelData", "npc": "CreatureDisplayInfoExtra"},
    "CreatureDisplayInfoExtra": {"race": "ChrRaces", "items": "ItemDisplayInfo"},
    "ChrRaces": {"displays": "CreatureDisplayInfo"},
    "Item": {"display": "ItemDisplayInfo"},
    "Light": {"params": "LightParams"},
    "LightParams": {"skybox": "LightSkybox"},
}


def check_table(inspection: Inspection) -> None:
    """Report what is wrong with a DBC or WDB2 file."""
    file = inspection.search.file
    data, name = file.read(), table_name(file.stem)
    if not data.startswith((WDBC, WDB2)):
        if file.name.lower().endswith(".db2") and not data.startswith(LFS_POINTER):
            raise UnsupportedError("the DB2 tables of Legion and later are not checked")
        refuse_not_drawn(data)
    if data.startswith(WDBC) and len(data) >= COUNTS.size:
        rows, _, row_bytes, string_bytes = COUNTS.unpack_from(data)
        if (spare := len(data) - COUNTS.size - rows * row_bytes - string_bytes) > 0:
            message = f"{spare:,} bytes follow the rows and strings that it counts"
            inspection.report("stale-count", message, where="the header")
    try:
        table = open_table(file)
    except UnsupportedError as error:
        if name in LAYOUTS:
            rule = "not-checked" if inspection.target.client is Client.LEGION else "table-layout"
            inspection.report(rule, error.text, where="the header")
        elif name.lower() not in BYTE_FIELDS:
            inspection.report("odd-value", error.text, where="the header")
        return
    if table.strings[-2:-1] not in (b"", b"\0"):  # the last byte is the reader's own
        inspection.report("damaged", "the last string has no end", where="the strings")
    beneath = usable_table(inspection, name, inspection.target.data)
    beneath = beneath if beneath is not None and beneath.file != file else None
    if name not in LAYOUTS:
        _check_unknown(inspection, table, beneath)
        return
    _check_version(inspection, table, beneath)
    _check_cells(inspection, table)
    _check_references(inspection, table, beneath)
    check_named_files(inspection, table, beneath)
    if beneath is not None and name == "CreatureDisplayInfo":
        check_changed_displays(inspection, table, beneath)


def _check_version(inspection: Inspection, table: Table, beneath: Table | None) -> None:
    """The table must have the layout of the chosen client, or else that of the table beneath it."""
    wanted = beneath.versions if beneath is not None else ()
    if inspection.target.client is not None:
        wanted = CLIENT_VERSIONS[inspection.target.client]
    if wanted and not set(table.versions) & set(wanted):
        message = f"it has the layout of {' and '.join(table.versions)}, not that of {' or '.join(wanted)}"
        inspection.report("version", message, where="the header")


def _rows_of(inspection: Inspection, table: Table) -> Records:
    has_ids = "id" in table.columns
    return inspection.records(lambda row: f"row {row}" + (f" (id {table['id'][row]})" if has_ids else ""))


def _check_cells(inspection: Inspection, table: Table) -> None:
    rows, size = _rows_of(inspection, table), len(table.strings) - 1
    for name, column in table.columns.items():
        values, title = table[name], name.replace("_", " ")
        if column.type == "text":
            message = f"its {title} field points at byte {{:,}} of the strings, which have {size:,}"
            rows.forbid("bad-offset", values >= max(size, 1), message, values)
        elif column.type == "float":
            rows.finite(values, title, "odd-value")
    if "id" in table.columns:
        _check_ids(rows, table["id"])


def _check_unknown(inspection: Inspection, table: Table, beneath: Table | None) -> None:
    """A table whose layout we do not know is held to the one beneath it, and to its own habits."""
    cells, strings = table.cells, table.strings[:-1]
    if beneath is not None and cells.shape[1] != beneath.cells.shape[1]:
        message = f"it has {cells.shape[1]} fields, but the table in the data has {beneath.cells.shape[1]}"
        inspection.report("table-layout", message, where="the header")
    ids = cells[:, 0]
    rows = inspection.records(lambda row: f"row {row} (id {ids[row]})")
    # Field 0 is the id in nearly every table. One that often repeats is something else.
    if len(np.unique(ids)) >= len(ids) - max(len(ids) // 20, len(ids) > 4):
        _check_ids(rows, ids)
    starts_string = np.frombuffer(b"\0" + strings, np.uint8) == 0
    for field, values in enumerate(cells.T):
        inside, past = values[(values > 0) & (values < len(strings))], values >= len(strings)
        if past.any() and starts_string[inside].all() and len(np.unique(inside)) >= SURELY_TEXT:
            message = f"field {field}, which is text in other rows, points past the strings, at byte {{:,}}"
            rows.forbid("stale-index", past, message, values)


def _check_ids(rows: Records, ids: Array) -> None:
    rows.forbid("repeated-id", repeats(ids), "an earlier row has the same id")
    if len(ids):
        far = ids - ids.min() > WIDEST_ID_RANGE
        rows.forbid(
            "over-budget", far, f"the client spends four bytes on each id from {ids.min():,} to this one"
        )


def _check_references(inspection: Inspection, table: Table, beneath: Table | None) -> None:
    """Stock rows refer to rows that are gone, so an id that the table beneath has too is passed over."""
    for column, other in REFERENCES.get(table.name, {}).items():
        ids = table[column]
        is_new = ~np.isin(ids, beneath[column]) if beneath is not None else True
        check_ids(inspection, _rows_of(inspection, table), ids, other, (ids.view("<i4") > 0) & is_new)
