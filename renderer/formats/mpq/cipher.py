"""The hash of names and the cipher of tables and files. All arithmetic is modulo 2**32.

The cipher is a chain, but two facts let it be worked on many words at once, or from the middle. Its keys
repeat every 6 words once 12 have gone by. And each bit of its state depends only on lower bits of the state
before, so a wrong state has become the right one 32 words later.
"""

import struct
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, cycle
from typing import Any

import numpy as np
from numpy.typing import NDArray

MASK = 0xFFFFFFFF
NAME_SEED, STATE_SEED = 0x7FED7FED, 0xEEEEEEEE
LANE = 12  # words; every lane but the first has the same keys
RUN_UP = 3 * LANE  # words, after which any state is right
FEW_WORDS = 600  # below this, a plain loop is quicker than setting numpy up


def _crypt_table() -> list[list[int]]:
    seed, draws = 0x00100001, []
    for _ in range(2 * 5 * 256):
        seed = (125 * seed + 3) % 0x2AAAAB
        draws.append(seed & 0xFFFF)
    words = [high << 16 | low for high, low in zip(draws[::2], draws[1::2], strict=True)]
    return [words[row::5] for row in range(5)]


# One row for each use: a name's slot in the hash table, its two checks, a file's key, and the cipher.
SLOT, CHECK_A, CHECK_B, FILE_KEY, CIPHER = _crypt_table()
_CHECKS, _CIPHER = np.array([CHECK_A, CHECK_B], np.uint32), np.array(CIPHER, np.uint32)


def normal_name(name: bytes) -> bytes:
    """The name as it is hashed."""
    return name.upper().replace(b"/", b"\\")


# A name's four hashes are worked out together, each in 64 bits of one number.
_EACH = sum(1 << 64 * row for row in range(4))
_LETTERS = [
    (slot | a << 64 | b << 128 | key << 192, (letter + 3) * _EACH)
    for letter, (slot, a, b, key) in enumerate(zip(SLOT, CHECK_A, CHECK_B, FILE_KEY, strict=True))
]


def _advance(text: bytes, a: int = NAME_SEED * _EACH, b: int = STATE_SEED * _EACH) -> tuple[int, int]:
    mask = MASK * _EACH
    for letter in text:
        mixer, addend = _LETTERS[letter]
        a = mixer ^ (a + b) & mask
        b = (33 * b + a + addend) & mask
    return a, b


_folder_state = lru_cache(maxsize=4096)(_advance)


def file_key(name: bytes) -> int:
    """The key that a name gives. Its folders do not count."""
    return _advance(normal_name(name).rpartition(b"\\")[2])[0] >> 192


@lru_cache(maxsize=64)  # each archive of a client asks for the same name
def hash_name(name: bytes) -> tuple[int, bytes]:
    """The hash that picks a name's slot, and the eight bytes that its entry begins with."""
    folder, slash, base = normal_name(name).rpartition(b"\\")
    hashes = _advance(base, *_folder_state(folder + slash))[0]
    return hashes & MASK, struct.pack("<2I", hashes >> 64 & MASK, hashes >> 128 & MASK)


def name_checks(names: Sequence[bytes]) -> NDArray[np.uint64]:
    """Those eight bytes for many names."""
    lengths = np.fromiter(map(len, names), np.int64, len(names))
    letters = np.frombuffer(normal_name(b"".join(names)), np.uint8)
    starts, checks = lengths.cumsum() - lengths, np.empty((len(names), 2), "<u4")
    for length in np.unique(lengths):
        (alike,) = np.nonzero(lengths == length)
        a, b = (np.full((2, len(alike)), seed, np.uint32) for seed in (NAME_SEED, STATE_SEED))
        firsts = starts[alike]
        for position in range(length):
            column = letters[firsts + position]
            a = _CHECKS.take(column, axis=1) ^ (a + b)
            b = 33 * b + a + column + 3
        checks[alike] = a.T
    return checks.view("<u8")[:, 0]


def _keys(key: Any) -> list[Any]:
    """The keys of the first lane and then the six that repeat, from a number or an array of them."""
    keys = [key]
    for _ in range(LANE + 5):
        key = ((~key << 21) + 0x11111111 | key >> 11) & MASK
        keys.append(key)
    return keys


def decrypt(data: bytes, key: int) -> bytes:
    """The plain bytes. Up to three at the end were never encrypted."""
    count = len(data) // 4
    if count >= FEW_WORDS:
        return _decrypt_lanes([data], key)[0]
    keys, state, plain = _keys(key & MASK), STATE_SEED, []
    words = struct.unpack_from(f"<{count}I", data)
    for word, key in zip(words, chain(keys, cycle(keys[LANE:])), strict=False):
        state += CIPHER[key & 0xFF]
        word ^= (key + state) & MASK
        state = (33 * state + word + 3) & MASK
        plain.append(word)
    return struct.pack(f"<{count}I", *plain) + data[4 * count :]


def decrypt_middle(data: bytes, key: int) -> bytes:
    """A part that begins a whole number of lanes, not 0, into what was encrypted. Its run-up is dropped."""
    return decrypt(data, _keys(key)[LANE])[4 * RUN_UP :]


def decrypt_sectors(sectors: Sequence[bytes], key: int) -> list[bytes]:
    """Sector i has the key `key + i`."""
    if sum(map(len, sectors)) < 4 * FEW_WORDS:
        return [decrypt(sector, key + number) for number, sector in enumerate(sectors)]
    return _decrypt_lanes(sectors, key)


def _decrypt_lanes(sectors: Sequence[bytes], key: int) -> list[bytes]:
    """Cut the sectors into lanes and step through all lanes together.

    A word's pad is its key plus the state. In each pass a lane starts with the pad that the lane before it
    ended on in the last pass, so that the final pass follows a whole run-up.
    """
    lanes = np.array([len(sector) // (4 * LANE) + 1 for sector in sectors])
    firsts = lanes.cumsum() - lanes
    padded = b"".join([part for each in sectors for part in (each, bytes(4 * LANE - len(each) % (4 * LANE)))])
    words = np.frombuffer(padded, "<u4").reshape(-1, LANE).T.copy()

    schedule = _keys(np.arange(len(sectors), dtype=np.uint32) + np.uint32(key & MASK))
    keys = np.array([*schedule, *schedule[LANE:], schedule[LANE]])
    mixed = keys + _CIPHER[keys & 0xFF]
    gains = mixed[1:] - 33 * keys[:-1] + 3  # next pad = plain word + 33 * pad + gain
    lane_gains = gains[LANE:].repeat(lanes, axis=1)
    lane_gains[:, firsts] = gains[:LANE]

    first_pads, factor = mixed[0] + np.uint32(STATE_SEED), np.array(33, np.uint32)
    pads, plain = np.zeros_like(words[0]), np.empty_like(words)
    steps = list(zip(words, plain, lane_gains, strict=True))
    for _ in range(RUN_UP // LANE + 1):
        pads[1:] = pads[:-1]
        pads[firsts] = first_pads
        for word, out, gain in steps:
            np.bitwise_xor(word, pads, out)
            pads *= factor
            pads += out
            pads += gain

    text = plain.T.tobytes()
    return [
        text[start : start + (len(sector) & ~3)] + sector[len(sector) & ~3 :]
        for start, sector in zip((firsts * 4 * LANE).tolist(), sectors, strict=True)
    ]
