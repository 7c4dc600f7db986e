"""One record: a key and a payload, whose fields are decoded when first asked for."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from renderer.errors import GxError
from renderer.wdb.framing import Key, check_payload, key_text
from renderer.wdb.header import Header
from renderer.wdb.runs import Misfit, Row
from renderer.wdb.schema import Fields, Layout

Payload = bytes | bytearray | memoryview | Mapping[str, Any]


class Origin(NamedTuple):
    """What the records of a cache share."""

    header: Header
    layout: Layout | None
    file: str | None = None


class Record:
    """Changes to `fields`, at any depth, reach `data` and so the file. A cache makes its own records."""

    __slots__ = ("_data", "_fields", "_key", "_offset", "_origin", "excess")

    def __init__(self, origin: Origin, key: Key, data: bytes, offset: int | None, excess: int) -> None:
        self._origin, self._key, self._data, self._offset = origin, key, data, offset
        self._fields: Fields | None = None
        self.excess = excess  # by how much the file overstates the payload's length

    @property
    def key(self) -> Key:
        return self._key

    @property
    def data(self) -> bytes:
        """The payload as the file holds it."""
        if self._fields is None:
            return self._data
        data = self._encode(self._fields)
        # Decoding loses a signalling NaN's quiet bit and what follows the NUL in a char array.
        # Merely looking at a record must not change those.
        if data == self._data or data == self._encode(self._layout().decode(self._data)):
            return self._data
        return data

    @data.setter
    def data(self, payload: Payload) -> None:
        if isinstance(payload, Mapping):
            data = self._encode(payload)
        elif isinstance(payload, bytes | bytearray | memoryview):
            data = bytes(payload)
        else:
            raise GxError(f"a record is made from bytes or a dict of fields, not {type(payload).__name__}")
        check_payload(self._key, data)
        self._data, self._fields, self._offset = data, None, None

    @property
    def fields(self) -> Fields:
        """The named values. A GxError if the build has no layout, or the payload does not fit it."""
        if self._fields is None:
            row = self.row()
            self._fields = self._layout().nest(row)
        return self._fields

    def row(self) -> Row:
        """The same values as a new flat list, one for each of the layout's `columns`."""
        try:
            return self._layout().row(self.data)
        except Misfit as misfit:
            where = f"byte {misfit.at}" if self._offset is None else f"offset {self._offset + misfit.at}"
            build = self._origin.header.build
            raise self._error(f"does not fit the layout of build {build} at {where}: {misfit}") from None

    def __repr__(self) -> str:
        return f"<{self._origin.header.signature} record {key_text(self._key)}>"

    def _layout(self) -> Layout:
        header, layout, _ = self._origin
        if layout is None:
            raise self._error(f"has only raw data: no {header.signature} layout is known for {header.build}")
        return layout

    def _encode(self, fields: Mapping[str, Any]) -> bytes:
        layout = self._layout()
        try:
            return layout.encode({"id": self._key, **fields} if "id" in layout.names else fields)
        except GxError as error:
            raise self._error(f"cannot be written: {error}") from None

    def _error(self, text: str) -> GxError:
        return GxError(f"record {key_text(self._key)} {text}", self._origin.file)
