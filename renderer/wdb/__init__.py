"""The client's WDB caches: what it remembers of the server's answers between runs."""

from renderer.wdb.cache import Cache, read
from renderer.wdb.export import write_csv, write_json
from renderer.wdb.header import Header
from renderer.wdb.kinds import KINDS, CacheKind
from renderer.wdb.layouts import LAYOUTS
from renderer.wdb.record import Record

__all__ = ["KINDS", "LAYOUTS", "Cache", "CacheKind", "Header", "Record", "read", "write_csv", "write_json"]
