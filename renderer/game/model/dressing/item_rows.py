"""What an item id stands for: a row of the Item table, or in 1.12 a record of the client's item cache."""

from collections.abc import Collection
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from renderer.errors import GxError, MissingFileError
from renderer.files.file import File
from renderer.files.search import Search
from renderer.files.tables import find_table
from renderer.game.model.dressing.outfit import nearest

if TYPE_CHECKING:
    from renderer import wdb

_LOCALES = "enUS enGB deDE frFR esES esMX ruRU koKR zhCN zhTW ptBR itIT"
_CACHE_NAMES = "WDB/itemcache.wdb", *(f"Cache/WDB/{locale}/itemcache.wdb" for locale in _LOCALES.split())


class ItemRow(NamedTuple):
    """What decides how an item is shown."""

    display: int
    inventory_type: int
    sheath_type: int


def item_row(search: Search, id: int) -> ItemRow:
    """The item with this id. The cache also has a server's own items, which the table can lack."""
    table = find_table(search, "Item")
    if row := table.get(id):
        return ItemRow(*(row[name] for name in ItemRow._fields))
    file = _cache_file(search)
    if file and (record := _open_cache(file).get(id)):
        return _cached_row(record)
    if not (table.file or file):
        raise MissingFileError(
            f"item {id} needs Item.dbc, or for 1.12 the client's WDB/itemcache.wdb; neither is in the data"
        )
    cached = [each.key for each in _open_cache(file) if isinstance(each.key, int)] if file else []
    why = "" if table.file else "; a cache holds only the items that its client has met"
    raise GxError(f"there is no item {id}; {nearest([*table['id'].tolist(), *cached], id)}{why}")


def row_with_display(search: Search, display: int, types: Collection[int]) -> ItemRow | None:
    """Of the items with this display and one of these inventory types, one of the commonest kind."""
    table = find_table(search, "Item")
    rows = [ItemRow(*(each[name] for name in ItemRow._fields)) for each in table.where(display=display)]
    if not rows and (file := _cache_file(search)):
        rows = [row for row in _cached_rows(file) if row.display == display]
    fitting = [row for row in rows if row.inventory_type in types]
    return max(fitting, key=fitting.count, default=None)


def _cache_file(search: Search) -> File | None:
    file = next(filter(None, map(search.find, _CACHE_NAMES)), None)
    return file and search.note(file)


@lru_cache(maxsize=2)
def _open_cache(file: File) -> "wdb.Cache":
    from renderer import wdb  # few programs need it

    return wdb.read(file)


@lru_cache(maxsize=2)
def _cached_rows(file: File) -> list[ItemRow]:
    cache = _open_cache(file)
    return list(map(_cached_row, cache)) if cache.layout else []


def _cached_row(record: "wdb.Record") -> ItemRow:
    return ItemRow(*(int(record.fields[name]) for name in ("display_id", "inventory_type", "sheath")))
