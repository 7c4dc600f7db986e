"""The Salsa20/20 cipher with a 16-byte key, which locks files that the game has not yet revealed."""

import numpy as np

# The words that each quarter-round changes: four for the columns, and then four for the rows.
_QUARTER_ROUNDS = (
    (0, 4, 8, 12), (5, 9, 13, 1), (10, 14, 2, 6), (15, 3, 7, 11),
    (0, 1, 2, 3), (5, 6, 7, 4), (10, 11, 8, 9), (15, 12, 13, 14),
)  # fmt: skip


def salsa20(data: bytes, key: bytes, nonce: int) -> bytes:
    """Encipher or decipher. All the blocks of the key stream are worked out together."""
    first = b"expa" + key + b"nd 1" + nonce.to_bytes(8, "little") + bytes(8) + b"6-by" + key + b"te k"
    start = np.frombuffer(first, "<u4")[:, None].repeat(-(-len(data) // 64), axis=1)
    start[8] = np.arange(start.shape[1])
    state = start.copy()
    for words in _QUARTER_ROUNDS * 10:
        for step, bits in enumerate((7, 9, 13, 18)):
            total = state[words[step]] + state[words[step - 1]]
            state[words[(step + 1) % 4]] ^= total << bits | total >> 32 - bits
    stream = np.frombuffer((state + start).T.tobytes(), np.uint8, len(data))
    return (np.frombuffer(data, np.uint8) ^ stream).tobytes()
