"""A camera that moves smoothly through given places at given times."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from renderer import validate
from renderer.errors import GxError, naming
from renderer.limits import MAX_COORDINATE, MAX_PATH_BYTES
from renderer.scene.camera import Camera
from renderer.scene.gps import Gps

if TYPE_CHECKING:
    from renderer.files.disk import StrPath

_PLAYER_COLUMNS, _CAMERA_COLUMNS = 5, 7
_FORMS = "a time and then either X Y Z and the facing, or the eye's X Y Z and the target's"


class CameraPath:
    """The way that a camera flies, through rows of times and places.

    Each row is a time in seconds, and then either an eye and a target, or the four numbers of a `Gps`.

    The path is a curve that never overshoots a row, so two rows with the same place make a stop.
    `start` and `end` are the times of the first row and of the last.
    """

    def __init__(self, rows: ArrayLike) -> None:
        table = validate.array("a path's rows", rows).astype(np.float64)
        if table.ndim != 2 or table.shape[1] not in (_PLAYER_COLUMNS, _CAMERA_COLUMNS) or len(table) < 2:
            raise GxError(f"a path needs two or more rows, each with {_FORMS}")
        self._times, self._values = table[:, 0], table[:, 1:]
        self._of_player = table.shape[1] == _PLAYER_COLUMNS
        _refuse(
            ~(abs(table) <= MAX_COORDINATE).all(axis=1), f"has a number beyond {MAX_COORDINATE:,}, or none"
        )
        _refuse(np.diff(self._times, prepend=-np.inf) < 1e-6, "is not later than the one before it")
        if self._of_player:
            self._values[:, 3] = np.unwrap(self._values[:, 3])  # a turn goes the shorter way round
        else:
            _refuse((table[:, 1:4] == table[:, 4:]).all(axis=1), "has its eye on its target")
        self._slopes = _slopes(self._times, self._values)
        self.start, self.end = float(self._times[0]), float(self._times[-1])

    @classmethod
    def open(cls, path: StrPath) -> Self:
        """From a text file with a row on each line. Use commas or spaces, and # for a comment."""
        from renderer.files.file import File, as_text

        data = File.at(path).read(MAX_PATH_BYTES + 1)
        with naming(path):
            if len(data) > MAX_PATH_BYTES:
                raise GxError(f"a path's file can have at most {MAX_PATH_BYTES:,} bytes")
            return cls(_rows(as_text(data)))

    def camera(self, time: float, lens: Camera | None = None) -> Camera:
        """The camera at a time. It has the field of view and depth range of `lens`, or a player's."""
        times, values, slopes = self._times, self._values, self._slopes
        time = min(max(validate.number("time", time), self.start), self.end)
        n = min(int(times.searchsorted(time, "right")), len(times) - 1) - 1
        length = times[n + 1] - times[n]
        t = (time - times[n]) / length
        now = values[n] + t * t * (3 - 2 * t) * (values[n + 1] - values[n])
        now += length * t * (1 - t) * ((1 - t) * slopes[n] - t * slopes[n + 1])
        player = (Gps(*now.tolist()) if self._of_player else Gps(0, 0, 0)).camera()
        eye, target = (player.eye, player.target) if self._of_player else (tuple(now[:3]), tuple(now[3:]))
        if eye == target:  # the eye flies through its target
            target = tuple(now[:3] + values[n, 3:] - values[n, :3])
        return replace(
            player if lens is None else validate.instance("lens", lens, Camera), eye=eye, target=target
        )


def _refuse(wrong: Any, fault: str) -> None:
    if wrong.any():
        raise GxError(f"row {wrong.argmax() + 1} of the path {fault}")


def _rows(text: str) -> list[list[float]]:
    """The first line may hold the names of the columns, as a spreadsheet writes them."""
    lines = [line.partition("#")[0].replace(",", " ").split() for line in text.splitlines()]
    filled = [(number, words) for number, words in enumerate(lines, 1) if words]
    has_names = bool(filled) and all(word.strip('"')[:1].isalpha() for word in filled[0][1])
    rows: list[list[float]] = []
    for number, words in filled[has_names:]:
        try:
            rows.append([float(word) for word in words])
        except ValueError:
            raise GxError(f"line {number} has something other than numbers; write {_FORMS}") from None
        if len(words) != len(rows[0]):
            raise GxError(f"line {number} has {len(words)} numbers, but the first row has {len(rows[0])}")
    return rows


def _slopes(times: NDArray[np.float64], values: NDArray[np.float64]) -> NDArray[np.float64]:
    """At each row, the harmonic mean of the slopes on its two sides, or 0 where the path turns back."""
    between = np.diff(values, axis=0) / np.diff(times)[:, None]
    before, after = np.concatenate([between[:1], between]), np.concatenate([between, between[-1:]])
    slopes: NDArray[np.float64] = np.divide(
        2 * before * after, before + after, out=np.zeros_like(values), where=before * after > 0
    )
    return slopes
