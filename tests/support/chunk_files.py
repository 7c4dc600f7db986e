"""The chunks that WMO, ADT and WDT files are made of."""


def chunk(tag, *parts):
    """A chunk whose data is these bytes or arrays, one after another."""
    data = b"".join(part if isinstance(part, bytes) else part.tobytes() for part in parts)
    return tag[::-1].encode() + len(data).to_bytes(4, "little") + data
