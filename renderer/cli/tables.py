"""What `gxr info` and `gxr convert` do with one of the client's tables."""

import argparse
from pathlib import Path

from renderer.errors import naming
from renderer.files.file import File
from renderer.files.table_export import write_csv, write_json
from renderer.formats.table import Table
from renderer.formats.table_columns import is_guessed, whole_table


def describe(source: File, args: argparse.Namespace) -> dict[str, object]:
    """The table's size, the versions whose layout it has, and its columns."""
    table = _open(source)
    return {
        "format": "DBC" if source.read(4) == b"WDBC" else "DB2",
        "table": table.name,
        "versions": list(table.versions),
        "rows": len(table),
        **({"locked_rows": table.locked_rows} if table.locked_rows else {}),
        "fields": table.cells.shape[1],
        "string_bytes": len(table.strings) - 1,
        "columns": [
            {"name": name, "field": field, "type": type, "length": length, "guessed": is_guessed(name)}
            for name, (type, field, length) in table.columns.items()
        ],
    }


def convert(source: File, target: Path, args: argparse.Namespace) -> None:
    """Write the table in the format that the target's suffix names."""
    (write_csv if target.suffix.lower() == ".csv" else write_json)(_open(source), target)


def _open(source: File) -> Table:
    with naming(source):
        return whole_table(source.stem, source.read_around_locks(), source)
