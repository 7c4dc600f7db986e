"""Checking a BLP file."""

import re

from renderer.files.file import folded
from renderer.formats.blp import (
    ALPHA_DEPTHS,
    BLP2,
    MAX_PALETTED_PIXELS,
    PALETTE_BYTES,
    Header,
    is_blp,
    read_blp,
    read_header,
)
from renderer.formats.images import is_image
from renderer.formats.table import Table
from renderer.lint.inspection import Inspection, shared_reader
from renderer.lint.rows import usable_table

FORGIVEN_LEVELS = 2  # hundreds of released textures end before their last one or two mip levels
ALIGNMENT = 16  # the most that a writer pads a level to
_NEVER_MINIFIED = re.compile(r"(^|/)(interface|minimaps?)/", re.IGNORECASE)
# By the feature of a row of CharSections: which of its textures are painted onto the body.
_BODY_PIECES = {0: (0,), 1: (0, 1), 2: (0, 1), 3: (1, 2), 4: (0, 1)}


def check_texture(inspection: Inspection) -> None:
    """Report what is wrong with the texture."""
    data = inspection.read()
    if not is_blp(data) and is_image(data):
        inspection.report("not-blp", "it is an ordinary picture under the name of a BLP; convert it")
        return
    header = read_header(data)
    width, height = header.width, header.height
    is_cube = width == 6 * height
    if height.bit_count() > 1 or (width.bit_count() > 1 and not is_cube):
        message = f"it is {width}x{height}; each side must be a power of two"
        inspection.report("not-power-of-two", message, where="the header")
    type, _, depth, _, mip_flags, *_ = BLP2.unpack_from(data)  # as stored; a BLP1 has none of these
    if header.version == 1:
        name = "old-version" if inspection.target.client is None else "version"
        inspection.report(name, "it is a BLP1 file, as Warcraft III has; World of Warcraft reads BLP2")
    elif type != 1:
        inspection.report("version", f"it has type {type}; the client loads only type 1", where="the header")
    first_end = header.offsets[0] + header.stored_bytes(0)
    is_plain = header.encoding != "JPEG" and header.sizes[0] >= header.stored_bytes(0)
    if not (is_plain and header.end <= header.offsets[0] and first_end <= len(data)):
        read_blp(data, header)  # decoding is slow, and the reader has nothing to refuse in any other file
    if header.version == 2:
        if depth not in ALPHA_DEPTHS and not depth & 8:  # 9 and 136 are ordinary
            inspection.report(
                "odd-value", f"its alpha has {depth} bits, not 0, 1, 4 or 8", where="the header"
            )
        stated, needed = header.sizes[0], header.stored_bytes(0)
        if stated != needed and not header.is_thin_dxt(0):
            message = f"it states {stated:,} bytes, but {width}x{height} pixels of its format take {needed:,}"
            inspection.report("stale-count", message, where="mip level 0")
        _check_levels(inspection, header, len(data), has_mips=mip_flags & 0xF > 0)
        _check_palette(inspection, header)


def _check_levels(inspection: Inspection, header: Header, length: int, has_mips: bool) -> None:
    """The reader keeps the levels that are whole. The client counts them from the size, and reads all."""
    side = header.height if header.width == 6 * header.height else max(header.width, header.height)
    count = side.bit_length()
    listed = next((level for level in range(1, count) if not header.offsets[level]), count)
    whole, size = 1, f"{header.width}x{header.height}"
    for level in range(1, listed if has_mips else 1):
        start, needed = header.offsets[level], header.stored_bytes(level)
        if header.is_thin_dxt(level):
            needed = min(needed, header.sizes[level])
        above = min(header.stored_bytes(level - 1), header.sizes[level - 1])
        gap = start - header.offsets[level - 1] - above
        is_cut = start + needed > length
        if is_cut and level >= listed - FORGIVEN_LEVELS:
            whole = listed
            break
        # Real tables go on with junk, so a level is surely meant only if it follows the one above it.
        if is_cut and 0 <= gap < ALIGNMENT:
            message = f"it ends at byte {start + needed:,}, but there are {length:,} bytes"
            inspection.report("damaged", message, where=f"mip level {level}")
            return
        if is_cut or gap < 0 or header.sizes[level] < needed:
            break
        whole += 1
    if whole == 1 and side > 8 and not _NEVER_MINIFIED.search(inspection.search.full_name):
        inspection.report("no-mips", f"it is {size} and has no mip levels")
    elif has_mips and whole < count:
        message = f"its flag promises {count} mip levels for {size}, but it has {whole}"
        inspection.report("short-mips", message, where=f"mip level {whole}")


def _check_palette(inspection: Inspection, header: Header) -> None:
    if header.encoding != "palette":
        if _is_body_piece(inspection) and inspection.is_up_to_wrath():
            message = f"it is a piece of a character's body, but it is {header.encoding} and not paletted"
            inspection.report("not-paletted", message, where="the header")
    elif header.offsets[0] < header.end + PALETTE_BYTES:
        inspection.report(
            "bad-offset", f"it starts at byte {header.offsets[0]}, inside the palette", where="mip level 0"
        )
    elif header.width * header.height > MAX_PALETTED_PIXELS:
        message = f"it is paletted and {header.width}x{header.height}; the client's buffer holds 1024x1024"
        inspection.report("over-budget", message, where="the header")


def _is_body_piece(inspection: Inspection) -> bool:
    path = folded(inspection.search.full_name)
    if "item/texturecomponents/" in path:
        return True
    sections = usable_table(inspection, "CharSections") if "character/" in path else None
    return sections is not None and path[path.rindex("character/") :] in (_body_pieces(sections) or ())


@shared_reader
def _body_pieces(sections: Table) -> set[str]:
    rows = zip(sections["feature"].tolist(), sections.texts("textures"), strict=True)
    return {folded(names[n]) for feature, names in rows for n in _BODY_PIECES.get(feature, ())}
