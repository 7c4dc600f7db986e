"""The offsets and sizes that lead the client through a tile that is one file. It follows them blindly."""

import struct

import numpy as np

from renderer.formats.adt.grid import CHUNKS, VERTICES
from renderer.formats.adt.map_chunks import HEADER_BYTES, OFFSET_WORDS
from renderer.formats.adt.tile import HAS_SHADOW, MHDR_DATA, AdtFile
from renderer.lint.inspection import Inspection
from renderer.lint.records import Array, Records

MHDR_TAGS = ("MCIN", "MTEX", "MMDX", "MMID", "MWMO", "MWID", "MDDF", "MODF", "MFBO", "MH2O", "MTXF")
HAS_FLIGHT_LIMITS = 0x1  # of MHDR's flags
HAS_LIQUID, HAS_COLORS = 0x3C, 0x40  # of a chunk's flags
NORMALS_TAKE = 448  # bytes, though MCNR says 435
LEAST_BYTES = {"MCVT": 4 * VERTICES, "MCNR": 3 * VERTICES, "MCSH": 512, "MCCV": 4 * VERTICES}
_CHUNK = struct.Struct("<4sI")


def chunk_label(number: int) -> str:
    """The words for one of a tile's 256 chunks."""
    return f"chunk {number} (row {number // 16}, column {number % 16})"


def check_offsets(inspection: Inspection, data: bytes, file: AdtFile) -> None:
    """Report each kind of offset or size that misses its chunk."""
    _check_header(inspection, data, file)
    entries = file.array("MCIN", "(4,)<u4").astype(np.int64)
    if len(entries) != CHUNKS:
        inspection.report("wrong-count", f"it has {len(entries)} entries, not {CHUNKS}", where="MCIN")
        return
    chunks, starts = inspection.records(chunk_label), entries[:, 0]
    # Padded, so that whatever is read near the end or from a wrong offset is zeros.
    padded = data + bytes(HEADER_BYTES + 8)
    words = np.ndarray(len(padded) - 3, "<u4", padded, strides=(1,))

    def at(places: Array) -> Array:
        found: Array = words[np.minimum(places, len(words) - 1)].astype(np.int64)
        return found

    if chunks.forbid(
        "bad-offset", at(starts) != _word("MCNK"), "MCIN has byte {:,} for it, where no MCNK is", starts
    ):
        return
    sizes, headers = at(starts + 4) + 8, at(starts[:, None] + 8 + 4 * np.arange(32))
    misstated = (entries[:, 1] != sizes) & (
        entries[:, 1] != sizes - 8
    )  # editors leave out the tag and the size
    chunks.forbid("stale-count", misstated, "MCIN gives it {:,} bytes, but it has {:,}", entries[:, 1], sizes)
    offsets_of = {tag: headers[:, word] for tag, word in OFFSET_WORDS.items()}
    flags, layers, doodads, buildings = headers[:, [0, 3, 4, 14]].T
    # Editors leave the flags of shadows and liquids set in chunks that have neither.
    followed = {
        "MCVT": True,
        "MCNR": True,
        "MCLY": layers > 0,
        "MCRF": doodads + buildings > 0,
        "MCAL": layers > 1,
        "MCSH": (flags & HAS_SHADOW > 0) & (offsets_of["MCSH"] + headers[:, OFFSET_WORDS["MCSH"] + 1] > 8),
        "MCLQ": (flags & HAS_LIQUID > 0) & (offsets_of["MCLQ"] + headers[:, OFFSET_WORDS["MCLQ"] + 1] > 8),
        "MCCV": flags & HAS_COLORS > 0,
    }
    faults = []
    for tag, needed in followed.items():
        offsets = offsets_of[tag]
        hits = (at(starts + offsets) == _word(tag)) & (offsets < sizes)
        message = f"its header has offset {{:,}} for {tag}, where none is"
        faults.append(chunks.forbid("bad-offset", needed & ~hits, message, offsets))
        if tag != "MCSH":  # the game's own tiles leave that offset in chunks that have no shadow
            chunks.forbid("stale-index", ~hits & (offsets > 0) & np.logical_not(needed), message, offsets)
        if least := LEAST_BYTES.get(tag):
            own = at(starts + offsets + 4)
            message = f"its {tag} has {{}} bytes, and needs {least}"
            faults.append(chunks.forbid("wrong-count", needed & hits & (own < least), message, own))
    if not any(faults):
        _check_walks(chunks, data, starts, sizes, headers)


def _check_header(inspection: Inspection, data: bytes, file: AdtFile) -> None:
    if data[MHDR_DATA - 8 : MHDR_DATA - 4] != b"RDHM":
        inspection.report("chunk-order", "the client takes it for MHDR, but it is not", where="chunk 1")
        return
    flags, *offsets = file.header("MHDR", "(12,)<u4").tolist()
    for tag, offset in zip(MHDR_TAGS, offsets, strict=True):
        followed = flags & HAS_FLIGHT_LIMITS if tag == "MFBO" else offset or tag not in ("MH2O", "MTXF")
        if followed and not data.startswith(tag[::-1].encode(), MHDR_DATA + offset):
            inspection.report(
                "bad-offset", f"it has offset {offset:,} for {tag}, where none is", where="MHDR"
            )
        elif tag == "MH2O" and not offset and len(file[tag]):
            inspection.report("never-drawn", "MHDR has no offset for it", where=tag)


def _check_walks(chunks: Records, data: bytes, starts: Array, sizes: Array, headers: Array) -> None:
    """Wrath ignores the offsets inside a chunk, and goes from each part to the next by its size."""
    ends = np.minimum(starts + sizes, len(data))
    stops = []
    for start, end, header in zip(starts.tolist(), ends.tolist(), headers.tolist(), strict=True):
        place = start + 8 + HEADER_BYTES
        for _ in range(32):  # far more parts than any chunk has
            if place + 8 > end or not (part := _CHUNK.unpack_from(data, place))[0].endswith(b"CM"):
                break
            tag, size = part[0][::-1].decode("latin-1"), part[1]
            if tag == "MCNR":
                size = NORMALS_TAKE
            elif tag in ("MCAL", "MCLQ") and header[OFFSET_WORDS[tag] + 1] > 8:
                size = header[OFFSET_WORDS[tag] + 1] - 8
            place += 8 + size
        stops.append(place)
    message = "the sizes of its parts lead to byte {:,} of its {:,}"
    chunks.forbid("bad-offset", np.array(stops) != ends, message, stops - starts, sizes)


def _word(tag: str) -> int:
    """A tag as the number that its stored bytes make."""
    return int.from_bytes(tag.encode(), "big")
