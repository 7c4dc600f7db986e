"""Looking up, in the client's tables, the ids that other files store."""

import numpy as np

from renderer.arrays import Array
from renderer.errors import GxError
from renderer.files.lookup import Files
from renderer.files.tables import is_of_casc_client, open_table, table_file
from renderer.formats.liquids import LIQUID_TYPES
from renderer.formats.table import Table
from renderer.lint.inspection import Inspection
from renderer.lint.records import Records

STOCK_LIQUID_TYPES = [*LIQUID_TYPES, 100]  # those of 3.3.5; the last is one that we do not draw


def usable_table(inspection: Inspection, name: str, where: Files | None = None) -> Table | None:
    """The table that the file sees, or the one in `where`. One that cannot be read is checked in turn."""
    file = table_file(inspection.search if where is None else where, name)
    if file is None or is_of_casc_client(file, name):
        return None
    try:
        return open_table(file)
    except GxError:
        inspection.named[file] = None
        return None


def check_ids(inspection: Inspection, records: Records, ids: Array, name: str, used: Array) -> None:
    """Report the ids that the table of this name lacks. Without the table there is no telling."""
    if used.any() and (table := usable_table(inspection, name)) is not None:
        unknown = used & ~np.isin(ids, table.cells[:, 0])
        records.forbid("missing-row", unknown, f"it refers to row {{}} of {name}, which has none", ids)


def check_liquid_types(inspection: Inspection, records: Records, types: Array) -> None:
    """Few patches add liquids, so without the table the stock one is assumed."""
    if usable_table(inspection, "LiquidType") is not None:
        check_ids(inspection, records, types, "LiquidType", np.ones(len(types), bool))
    elif inspection.is_up_to_wrath():
        message = "it has liquid type {}, which the stock LiquidType table lacks"
        records.forbid("missing-row", ~np.isin(types, STOCK_LIQUID_TYPES), message, types)
