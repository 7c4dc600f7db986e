"""What `gxr info` and `gxr convert` do with a WDB cache."""

import argparse
from dataclasses import asdict
from pathlib import Path

from renderer import wdb
from renderer.errors import GxError
from renderer.files.file import File

_WRITERS = {".json": wdb.write_json, ".csv": wdb.write_csv}


def describe(source: File, args: argparse.Namespace) -> dict[str, object]:
    """The header and the record count, then only those oddities that the file has."""
    cache = wdb.read(source, salvage=args.salvage)
    if cache.layout is None:
        layout = "none for this build; records are raw bytes"
    else:
        layout = "confirmed by real files" if cache.layout.confirmed else "not confirmed by any real file"
    oddities = {
        "duplicate_keys": len(cache) - len({record.key for record in cache}),
        "records_not_fitting_layout": cache.layout and sum(not _fits(record) for record in cache),
        "trailing_bytes": len(cache.trailing),
        "damage": cache.damage,
    }
    return {
        "format": "WDB",
        "cache": cache.kind.file_name,
        "clients": cache.kind.clients,
        **asdict(cache.header),
        "header_size": cache.header.size,
        "key_size": cache.key_size,
        "records": len(cache),
        "layout": layout,
        **{name: value for name, value in oddities.items() if value},
    }


def convert(source: File, out: Path, args: argparse.Namespace) -> None:
    """Write the cache in the format that the suffix of `out` names."""
    _WRITERS[out.suffix.lower()](wdb.read(source, salvage=args.salvage), out)


def _fits(record: wdb.Record) -> bool:
    try:
        record.row()
    except GxError:
        return False
    return True
