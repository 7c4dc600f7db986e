"""DB2 tables of WDC3 to WDC5, built with none of the reader's code."""

import struct

import numpy as np

DISPLAYS, MODELS, GEOSETS, PARTICLE_COLORS = 1108759, 1365368, 1720141, 1284820  # file ids
HASHES = {DISPLAYS: 0xBFDAF9F1, MODELS: 0x7F695FA5, GEOSETS: 0xA82DCC8C, PARTICLE_COLORS: 0xE89BEFDA}
KINDS = "plain", "bits", "common", "palette", "palette array", "signed"


def _words(value):
    values = value if isinstance(value, list | tuple) else [value]
    return tuple(int(np.float32(v).view("u4")) if isinstance(v, float) else v % 2**32 for v in values)


def wdc(rows, width, table=0, *, kinds=None, version=3, inline_id=False, copies=(), parents=None, locked=0):
    """`rows` is {id: {column: value}}, and `kinds` {column: one of KINDS}. `parents` is {id: parent's id}.

    The last `locked` rows go into a section with a key. Gives the table, and where that section begins.
    """
    ids, records, at = list(rows), [0] * len(rows), 0
    elements, storage, palettes, common = b"", b"", b"", b""
    for column in range(width):
        cells = [_words(id if inline_id and not column else row.get(column, 0)) for id, row in rows.items()]
        length = max(map(len, cells), default=1)
        cells = [cell + (0,) * (length - len(cell)) for cell in cells]
        kind, extra, default = (kinds or {}).get(column, "plain" if length > 1 else "bits"), b"", 0
        if kind == "plain":
            at += -at % 8
            numbers, bits = [sum(v << 32 * n for n, v in enumerate(cell)) for cell in cells], 32 * length
        elif kind == "common":
            default, numbers, bits = cells[0][0], [0] * len(cells), 0
            extra = b"".join(
                struct.pack("<2I", id, v) for id, (v,) in zip(ids, cells, strict=True) if v != default
            )
            common += extra
        else:
            palette = sorted(set(cells))
            numbers = [palette.index(cell) if "palette" in kind else cell[0] for cell in cells]
            bits = 12 if kind == "signed" else max(numbers, default=0).bit_length()
            extra = np.array(palette, "<u4").tobytes() if "palette" in kind else b""
            palettes += extra
        records = [record | number % 2**bits << at for record, number in zip(records, numbers, strict=True)]
        elements += struct.pack("<hH", 0, at // 8)
        storage += struct.pack("<2H5I", at, bits, len(extra), KINDS.index(kind), default, 0, length)
        at += bits
    size, cut = -(-at // 8), len(ids) - locked
    sections = [(0, slice(cut), copies), *[(0x1122334455667788, slice(cut, None), ())] * bool(locked)]
    head = b"WDC%d" % version + bytes(132) * (version == 5)
    head += struct.pack("<9I", len(ids), width, size, 0, HASHES.get(table, 0), 1, 0, 0, 0)
    head += struct.pack(
        "<2H7I", 4 * (not inline_id), 0, width, 0, 0, len(storage), len(common), len(palettes), len(sections)
    )
    middle = elements + storage + palettes + common + b"later" * (version > 3)
    offset, bodies = len(head) + 40 * len(sections) + len(middle), []
    for key, part, own_copies in sections:
        listed = b"" if inline_id else np.array(ids[part], "<u4").tobytes()
        pairs = [(parents[id], n) for n, id in enumerate(ids[part])] if parents else []
        related = struct.pack("<3I", len(pairs), 0, 0) + np.array(pairs, "<u4").tobytes() if pairs else b""
        body = b"".join(record.to_bytes(size, "little") for record in records[part]) + b"\0\0"
        bodies.append(body + listed + np.array(own_copies, "<u4").tobytes() + related)
        head += struct.pack(
            "<Q8I", key, offset, len(ids[part]), 2, 0, len(listed), len(related), 0, len(own_copies)
        )
        offset += len(bodies[-1])
    return b"".join([head, middle, *bodies]), offset - len(bodies[-1])


def creature_tables(displays, models, geosets=(), *, version=3, locked=0):
    """By file id. A display is (model, skins), and a model (file id,). Either may add {column: value}."""
    rows = {
        id: {1: model, 4: 1.0, 5: 255, 24: skins, **dict(*more)}
        for id, (model, skins, *more) in displays.items()
    }
    kinds = {4: "palette", 5: "common", 24: "palette array"}
    model_rows = {id: {2: file, **dict(*more)} for id, (file, *more) in models.items()}
    listed = {n: {0: id // 100 - 1, 1: id % 100} for n, (_, id) in enumerate(geosets, 1)}
    parents = {n: display for n, (display, _) in enumerate(geosets, 1)}
    return {
        DISPLAYS: wdc(rows, 25, DISPLAYS, kinds=kinds, version=version, inline_id=True, locked=locked)[0],
        MODELS: wdc(model_rows, 34 if version == 5 else 28, MODELS, version=version)[0],
        GEOSETS: wdc(listed, 2, GEOSETS, version=version, parents=parents)[0],
    }


def samples():
    """Each creature table, in two versions."""
    for version in 3, 5:
        displays = {1: (1, [5, 6, 0]), 2: (1, [7, 0, 0], {5: 9}), 3: (2, [0, 0, 0])}
        yield from creature_tables(displays, {1: [8], 2: [9]}, [(1, 101)], version=version, locked=1).values()
        yield wdc({1: {0: [1, 2, 3]}}, 3, PARTICLE_COLORS, version=version, copies=[(2, 1)])[0]
