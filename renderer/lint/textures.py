"""Checking a BLP file."""

import re
import warnings

from renderer.errors import GxError, GxWarning
from renderer.formats.blp import Header, is_blp, read_blp, read_header
from renderer.formats.images import is_image
from renderer.formats.signatures import refuse_not_drawn
from renderer.lint.inspection import Inspection

ALIGNMENT = 16  # the most that a writer pads a level to
_NEVER_MINIFIED = re.compile(r"(^|/)(interface|minimaps?)/", re.IGNORECASE)


def check_texture(inspection: Inspection) -> None:
    """Report what is wrong with the texture."""
    data = inspection.search.file.read()
    if not is_blp(data):
        refuse_not_drawn(data)
        if is_image(data):
            inspection.report("not-blp", "it is an ordinary picture under the name of a BLP; convert it")
            return
    header = read_header(data)
    size = f"{header.width}x{header.height}"
    if header.width.bit_count() > 1 or header.height.bit_count() > 1:
        inspection.report("not-power-of-two", f"it is {size}; each side must be a power of two")
    if header.version == 1:
        name = "old-version" if inspection.target.client is None else "version"
        inspection.report(name, "it is a BLP1 file, as Warcraft III has; World of Warcraft reads BLP2")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", GxWarning)  # of thin DXT, which the game's own files store short
        levels = len(read_blp(data).levels)
    _check_chain(header, len(data))
    small = max(header.width, header.height) <= 8
    if levels == 1 and not small and not _NEVER_MINIFIED.search(inspection.search.full_name):
        inspection.report("no-mips", f"it is {size} and has no mip levels")


def _check_chain(header: Header, length: int) -> None:
    """The reader keeps the levels that are whole. The client reads all that the table lists.

    Real tables go on with junk, so a level counts only if it follows the one above it and has a likely size.
    """
    for level in range(1, max(header.width, header.height).bit_length()):
        start, stated = header.offsets[level], header.sizes[level]
        step, above = start - header.offsets[level - 1], header.sizes[level - 1]
        if not (0 < stated <= 2 * above and 0 < step < above + ALIGNMENT):
            return
        if (end := start + min(stated, header.stored_bytes(level))) > length:
            raise GxError(
                f"cut short: mip level {level} ends at byte {end:,}, but there are {length:,} bytes"
            )
