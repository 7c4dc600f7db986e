"""The incremental patches of 4.x and 5.x, which make a file's next version from the one before."""

import struct
from collections.abc import Iterable

import numpy as np

from renderer.errors import GxError
from renderer.formats.mpq.methods import expand_runs
from renderer.formats.unpacking import check_growth, md5_of

HEADER = struct.Struct("<4sI4xI8x16s16s4xI4s")
TRANSFORM_HEADER_BYTES = 12
BSDIFF_HEADER = struct.Struct("<8s3Q")
SIGN = 0x80000000


def apply_patches(old: bytes | None, patches: Iterable[bytes]) -> bytes:
    """Apply PTCH files, the oldest first. One that was made for another version is passed over."""
    for patch in patches:
        if len(patch) < HEADER.size or not patch.startswith(b"PTCH"):
            raise GxError("an incremental patch has no PTCH header")
        _, patch_bytes, new_bytes, before, after, transform_bytes, kind = HEADER.unpack_from(patch)
        if md5_of(old or b"") != before and (old is not None or kind != b"COPY"):
            continue
        data = patch[HEADER.size : HEADER.size + transform_bytes - TRANSFORM_HEADER_BYTES]
        if kind == b"BSD0":
            if len(data) < (unpacked := patch_bytes - HEADER.size):
                check_growth(len(data), unpacked)
                data = expand_runs(data, unpacked, 1).ljust(unpacked, b"\0")
            data = _bsdiff(old or b"", data, new_bytes)
        elif kind != b"COPY":
            raise GxError(f"an incremental patch is of the unknown kind {kind!r}")
        if md5_of(data) != after:
            raise GxError("an incremental patch is damaged: its result has the wrong MD5")
        old = data
    if old is None:
        raise GxError("this is an incremental patch, and the file that it changes is not in the data")
    return old


def _bsdiff(old: bytes, patch: bytes, size: int) -> bytes:
    damaged = GxError("an incremental patch is damaged: its parts do not fit together")
    if len(patch) < BSDIFF_HEADER.size or not patch.startswith(b"BSDIFF40"):
        raise damaged
    _, control_bytes, difference_bytes, _ = BSDIFF_HEADER.unpack_from(patch)
    differences = BSDIFF_HEADER.size + control_bytes
    extras = differences + difference_bytes
    if control_bytes % 12 or extras > len(patch) or size > len(patch):
        raise damaged
    source, stream = np.frombuffer(old, np.uint8), np.frombuffer(patch, np.uint8)
    new, written, position = np.zeros(size, np.uint8), 0, 0
    for added, copied, move in struct.iter_unpack("<3I", patch[BSDIFF_HEADER.size : differences]):
        if written + added + copied > size or max(differences + added, extras + copied) > len(patch):
            raise damaged
        new[written : written + added] = stream[differences : differences + added]
        start = max(position, 0)
        kept = source[start : max(position + added, 0)]
        new[written + start - position :][: len(kept)] += kept
        new[written + added : written + added + copied] = stream[extras : extras + copied]
        written, differences, extras = written + added + copied, differences + added, extras + copied
        position += added + (SIGN - move if move & SIGN else move)
    return new.tobytes()
