"""The order of a file's chunks. Up to Wrath the client takes them by position, and never reads their tags."""

from collections.abc import Sequence
from itertools import zip_longest

from renderer.formats.chunks import Chunks
from renderer.lint.inspection import Inspection


def check_order(inspection: Inspection, chunks: Chunks, expected: Sequence[str]) -> bool:
    """Say whether the file begins with these chunks. Any that follow them do no harm."""
    tags = [tag for tag, _ in chunks.in_order[: len(expected)]]
    for number, (found, wanted) in enumerate(zip_longest(tags, expected)):
        if found != wanted:
            instead = f"it is {found}" if found else "there is none"
            message = f"the client takes it for {wanted}, but {instead}"
            inspection.report("chunk-order", message, where=f"chunk {number}")
            return False
    return True


def check_sizes(inspection: Inspection, chunks: Chunks, record_bytes: dict[str, int]) -> None:
    """Report the chunks that do not hold a whole number of their records."""
    for tag, body in chunks.in_order:
        if len(body) % (size := record_bytes.get(tag, 1)):
            message = f"it has {len(body):,} bytes, which is not a whole number of {size}-byte records"
            inspection.report("wrong-count", message, where=tag)
