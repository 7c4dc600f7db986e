"""Bob Jenkins's lookup3 hash, which CASC uses for names and to guard the entries of a journal."""

import struct

MASK = 0xFFFFFFFF
_MIX_ROTATIONS = 4, 6, 8, 16, 19, 4
_FINAL_ROTATIONS = 14, 11, 25, 16, 4, 14, 24


def hashlittle2(data: bytes) -> tuple[int, int]:
    """Both 32-bit results, with seeds of zero. The first alone is `hashlittle`."""
    state = [(0xDEADBEEF + len(data)) & MASK] * 3
    blocks = list(struct.iter_unpack("<3I", data + bytes(-len(data) % 12)))
    for number, words in enumerate(blocks, 1):
        state = [(value + word) & MASK for value, word in zip(state, words, strict=True)]
        (_mix if number < len(blocks) else _finish)(state)
    return state[2], state[1]


def name_hash(name: str) -> int:
    """The number by which a root knows a name."""
    high, low = hashlittle2(name.encode(errors="replace").upper().replace(b"/", b"\\"))
    return high << 32 | low


def _mix(state: list[int]) -> None:
    for step, bits in enumerate(_MIX_ROTATIONS):
        this, next, last = step % 3, (step + 1) % 3, (step + 2) % 3
        state[this] = (state[this] - state[last]) & MASK ^ _rotated(state[last], bits)
        state[last] = (state[last] + state[next]) & MASK


def _finish(state: list[int]) -> None:
    for step, bits in enumerate(_FINAL_ROTATIONS):
        this, last = (step + 2) % 3, (step + 1) % 3
        state[this] = ((state[this] ^ state[last]) - _rotated(state[last], bits)) & MASK


def _rotated(value: int, bits: int) -> int:
    return (value << bits | value >> 32 - bits) & MASK
