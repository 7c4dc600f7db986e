"""The liquids of a tile, as MH2O and MCLQ store them."""

import numpy as np

from renderer.arrays import Array
from renderer.formats.adt.grid import CHUNKS
from renderer.formats.adt.liquid_layers import (
    OLD_BLOCK,
    chunk_headers,
    dry_unusable_cells,
    read_instances,
    read_mclq,
    read_mh2o,
)
from renderer.formats.adt.map_chunks import MapChunks
from renderer.formats.chunks import Bytes
from renderer.gx.client import Client
from renderer.lint.inspection import Inspection
from renderer.lint.rows import check_liquid_types
from renderer.lint.terrain.offsets import HAS_LIQUID, chunk_label

MASKS_BYTES = 16
LAST_FORMAT, FIRST_LIQUID_OBJECT = 3, 42  # from Cataclysm, the field of the format can hold an id


def check_liquids(inspection: Inspection, mh2o: Bytes, chunks: MapChunks, is_split: bool) -> None:
    """Report layers that do not fit their chunk or their data, and those of unknown types."""
    layers, faults = read_mh2o(mh2o)
    if faults:  # a warning, since editors have left released tiles with a last layer that is too short
        inspection.report("partly-read", faults[0], where="MH2O", occurrences=len(faults))
    if len(layers):
        client = inspection.client(Client.WRATH)
        if client.is_older_than(Client.WRATH) and not chunks.sizes("MCLQ").any():
            inspection.report("never-drawn", f"{client.title} reads liquids only from MCLQ", where="MH2O")
        records = inspection.records(lambda n: f"the liquid of {chunk_label(int(layers['chunk'][n]))}")
        check_liquid_types(inspection, records, layers["type"])
        _check_heights(inspection, layers)
        _check_records(inspection, mh2o, is_split)
    flags, sizes = chunks.headers["flags"], chunks.sizes("MCLQ")
    announced = np.unpackbits((flags & HAS_LIQUID).astype(np.uint8)).reshape(CHUNKS, 8).sum(axis=1)
    stored = sizes // OLD_BLOCK.itemsize
    message = "its flags announce {} liquids, but its MCLQ has {}"
    inspection.records(chunk_label).forbid(
        "wrong-count", (sizes > 0) & (stored < announced), message, announced, stored
    )
    _check_heights(inspection, read_mclq(chunks.every("MCLQ"), flags.tolist()))


def _check_records(inspection: Inspection, mh2o: Bytes, is_split: bool) -> None:
    """The fields that our reader can do without."""
    chunks, instances = zip(*read_instances(mh2o)[0], strict=True)
    records = inspection.records(lambda number: f"the liquid of {chunk_label(chunks[number])}")
    _, formats, lowest, highest, _, _, widths, heights, *_ = map(np.array, zip(*instances, strict=True))
    unknown = (formats > LAST_FORMAT) & ~((formats >= FIRST_LIQUID_OBJECT) & is_split)
    records.forbid("odd-value", unknown, "it has vertex format {}; the formats are 0 to 3", formats)
    records.forbid("odd-value", ~(lowest <= highest), "its levels run from {} to {}", lowest, highest)
    records.forbid("odd-value", widths * heights == 0, "it covers {} by {} cells", widths, heights)
    _, counts, masks = chunk_headers(mh2o).T
    inspection.records(chunk_label).span(
        masks, MASKS_BYTES * (counts > 0), len(mh2o), "liquid's masks", "stale-index"
    )


def _check_heights(inspection: Inspection, layers: Array) -> None:
    records = inspection.records(chunk_label).picked(layers["chunk"])
    records.forbid("odd-value", dry_unusable_cells(layers), "a wet cell of its liquid has no usable height")
