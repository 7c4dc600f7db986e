"""A table of numbers for a shader to look things up in."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from renderer import validate
from renderer.errors import GxError
from renderer.scene import edits


class Buffer(validate.FixedAttributes):
    """Rows of four floats. As a shader's constant it is a `samplerBuffer`, read with `texelFetch`."""

    def __init__(self, rows: ArrayLike) -> None:
        self._rows = _checked(rows)

    @property
    def rows(self) -> NDArray[np.float32]:
        """A read-only array of shape (n, 4)."""
        return self._rows

    def update(self, rows: ArrayLike) -> None:
        """Replace all the rows; their number may change. Draws already made keep the old ones."""
        self._rows = _checked(rows)
        edits.note(self)

    def __len__(self) -> int:
        return len(self._rows)

    def __repr__(self) -> str:
        return f"<Buffer of {len(self)} rows>"


def _checked(rows: ArrayLike) -> NDArray[np.float32]:
    values = validate.array("a buffer's rows", rows)
    if values.shape[-1:] != (4,):
        raise GxError(f"a buffer's rows must have shape (n, 4), not {values.shape}")
    copy = np.array(values, np.float32, order="C").reshape(-1, 4)
    copy.flags.writeable = False
    return copy
