"""The offsets and sizes that lead the client through a tile that is one file. It follows them blindly."""

import struct

import numpy as np

from renderer.arrays import Array
from renderer.formats.adt.grid import CHUNKS, VERTICES
from renderer.formats.adt.map_chunks import HEADER_BYTES, MCNK_HEADER, OFFSET_WORDS
from renderer.formats.adt.tile import HAS_SHADOW, MHDR_DATA, AdtFile
from renderer.formats.chunks import Bytes
from renderer.lint.inspection import Inspection
from renderer.lint.records import Records

MHDR_TAGS = ("MCIN", "MTEX", "MMDX", "MMID", "MWMO", "MWID", "MDDF", "MODF", "MFBO", "MH2O", "MTXF")
OPTIONAL = ("MH2O", "MTXF")  # their offset is 0 if the tile lacks them
HAS_FLIGHT_LIMITS = 0x1  # of MHDR's flags
HAS_LIQUID, HAS_COLORS = 0x3C, 0x40  # of a chunk's flags
SOUNDS_WORD, SOUND_BYTES = 22, 28  # where the header has the offset of MCSE, and the least that a sound takes
NORMALS_TAKE = 448  # bytes, though MCNR says 435
LEAST_BYTES = {"MCVT": 4 * VERTICES, "MCNR": 3 * VERTICES, "MCSH": 512, "MCCV": 4 * VERTICES}
_CHUNK = struct.Struct("<4sI")


def chunk_label(number: int) -> str:
    """The words for one of a tile's 256 chunks."""
    return f"chunk {number} (row {number // 16}, column {number % 16})"


def check_offsets(inspection: Inspection, file: AdtFile) -> bool:
    """Report each kind of offset or size that misses. Say whether the parts of the chunks can be found."""
    _check_header(inspection, file)
    data, entries = file.data, file.array("MCIN", "(4,)<u4").astype(np.int64)
    if len(entries) != CHUNKS:
        inspection.report("wrong-count", f"it has {len(entries)} entries, not {CHUNKS}", where="MCIN")
        return True
    chunks, starts, stated = inspection.records(chunk_label), entries[:, 0], entries[:, 1]
    message = "MCIN has byte {:,} for it, where no MCNK is"
    if chunks.forbid("bad-offset", _words_at(data, starts) != _word("MCNK"), message, starts):
        return True  # our reader finds the chunks without MCIN
    sizes, headers = _words_at(data, starts + 4) + 8, _words_at(data, starts[:, None] + 8 + 4 * np.arange(32))
    # Editors leave out the eight bytes of the tag and the size.
    misstated = (stated != sizes) & (stated != sizes - 8)
    chunks.forbid("stale-count", misstated, "MCIN gives it {:,} bytes, but it has {:,}", stated, sizes)
    check_order_of_chunks(chunks, _fields(headers))
    if not _check_parts(chunks, data, starts, sizes, headers):
        return False
    return _check_walks(chunks, data, starts, sizes, headers)


def _fields(headers: Array) -> Array:
    """The chunks' headers by field, given their 32 words."""
    return headers.astype("<u4").view(MCNK_HEADER)[:, 0]


def check_order_of_chunks(chunks: Records, headers: Array) -> None:
    """Each chunk stores its own row and column, and the client takes them in order."""
    rows, columns = headers["row"], headers["column"]
    elsewhere = (rows != np.arange(CHUNKS) // 16) | (columns != np.arange(CHUNKS) % 16)
    chunks.forbid("wrong-place", elsewhere, "it states row {}, column {}", rows, columns)


def _check_header(inspection: Inspection, file: AdtFile) -> None:
    if file.data[MHDR_DATA - 8 : MHDR_DATA - 4] != b"RDHM":
        inspection.report("chunk-order", "the client takes it for MHDR, but it is not", where="chunk 1")
        return
    fields = file.header("MHDR", "(12,)<u4").astype(np.int64)
    flags, offsets, tags = fields[0], fields[1:], np.array(MHDR_TAGS)
    followed = np.where(
        tags == "MFBO", flags & HAS_FLIGHT_LIMITS > 0, (offsets > 0) | ~np.isin(tags, OPTIONAL)
    )
    missed = _words_at(file.data, MHDR_DATA + offsets) != [_word(tag) for tag in MHDR_TAGS]
    entries = inspection.records(lambda number: f"MHDR's offset of {MHDR_TAGS[number]}")
    entries.forbid("bad-offset", followed & missed, "it is {:,}, and no such chunk is there", offsets)
    if not offsets[MHDR_TAGS.index("MH2O")] and len(file["MH2O"]):
        inspection.report("never-drawn", "MHDR has no offset for it", where="MH2O")


def _check_parts(chunks: Records, data: Bytes, starts: Array, sizes: Array, headers: Array) -> bool:
    """The offsets in each chunk's header, which 1.12 follows. Say whether they are sound."""
    fields = _fields(headers)
    flags, layers = fields["flags"], fields["layer_count"]

    def is_stated(tag: str) -> Array:
        """Editors leave the flags of shadows and liquids set in chunks that have neither."""
        stated: Array = headers[:, OFFSET_WORDS[tag]] + headers[:, OFFSET_WORDS[tag] + 1] > 8
        return stated

    followed = {
        "MCVT": np.True_,
        "MCNR": np.True_,
        "MCLY": layers > 0,
        "MCRF": (fields["doodad_count"] > 0) | (fields["building_count"] > 0),
        "MCAL": layers > 1,
        "MCSH": (flags & HAS_SHADOW > 0) & is_stated("MCSH"),
        "MCLQ": (flags & HAS_LIQUID > 0) & is_stated("MCLQ"),
        "MCCV": flags & HAS_COLORS > 0,
    }
    faults = []
    for tag, needed in followed.items():
        offsets = headers[:, OFFSET_WORDS[tag]]
        message = f"its header has offset {{:,}} for {tag}, where none is"
        hits = (_words_at(data, starts + offsets) == _word(tag)) & (offsets < sizes)
        faults.append(chunks.forbid("bad-offset", needed & ~hits, message, offsets))
        # The game's own tiles have an offset for the shadow of a chunk that has none.
        is_stale = offsets > sizes if tag == "MCSH" else ~hits & ((offsets > 0) | (tag in ("MCLY", "MCRF")))
        chunks.forbid("stale-index", is_stale & ~needed, message, offsets)
        if least := LEAST_BYTES.get(tag):
            own = _words_at(data, starts + offsets + 4)
            message = f"its {tag} has {{}} bytes, and needs {least}"
            faults.append(chunks.forbid("wrong-count", needed & hits & (own < least), message, own))
    for tag in "MCAL", "MCSH", "MCLQ":
        stated = headers[:, OFFSET_WORDS[tag] + 1]
        misstated = (stated > sizes) | (followed[tag] & (stated == 0))
        chunks.forbid("stale-count", misstated, f"its header gives {tag} {{:,}} bytes", stated)
    offsets, counts = headers[:, SOUNDS_WORD], headers[:, SOUNDS_WORD + 1]
    missed = (_words_at(data, starts + offsets) != _word("MCSE")) | (offsets + counts * SOUND_BYTES > sizes)
    message = "its header has {:,} sounds at offset {:,}, where they are not"
    chunks.forbid("stale-index", (counts > 0) & missed, message, counts, offsets)
    return not any(faults)


def _words_at(data: Bytes, places: Array) -> Array:
    """The 32-bit numbers at these bytes, with 0 for one that is past the end."""
    words = np.ndarray(len(data) - 3, "<u4", data, strides=(1,))
    return np.where(places < len(words), words[np.minimum(places, len(words) - 1)], 0).astype(np.int64)


def _check_walks(chunks: Records, data: Bytes, starts: Array, sizes: Array, headers: Array) -> bool:
    """Wrath ignores those offsets, and goes from each part to the next by its size. Say whether it can."""
    ends = np.minimum(starts + sizes, len(data))
    stops = []
    for start, end, header in zip(starts.tolist(), ends.tolist(), headers.tolist(), strict=True):
        place = start + 8 + HEADER_BYTES
        for _ in range(32):  # far more parts than any chunk has
            if place + 8 > end or not (part := _CHUNK.unpack_from(data, place))[0].endswith(b"CM"):
                break
            tag, size = part[0][::-1].decode("latin-1"), part[1]
            if tag == "MCNR" and size < NORMALS_TAKE:
                size = NORMALS_TAKE
            elif tag in ("MCAL", "MCLQ") and header[OFFSET_WORDS[tag] + 1] > 8:
                size = header[OFFSET_WORDS[tag] + 1] - 8
            place += 8 + size
        stops.append(place)
    message = "the sizes of its parts lead to byte {:,} of its {:,}"
    return not chunks.forbid("bad-offset", np.array(stops) != ends, message, stops - starts, sizes)


def _word(tag: str) -> int:
    """A tag as the number that its stored bytes make."""
    return int.from_bytes(tag.encode(), "big")
