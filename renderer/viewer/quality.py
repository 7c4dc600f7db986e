"""How coarse a picture a software rasteriser must draw to keep up with a moving camera."""

import math
from typing import NamedTuple

GOAL_SECONDS = 1 / 15


class Quality(NamedTuple):
    scale: float  # of each side
    multisampled: bool = False
    reflecting: bool = True

    def size(self, window: tuple[int, int]) -> tuple[int, int]:
        return math.ceil(window[0] * self.scale), math.ceil(window[1] * self.scale)


FULL = Quality(1, multisampled=True)
# From each to the next, the pixels cost about half as much. In the end vertices cost more than pixels, and
# the last rung spares those that water draws again for its reflection.
LADDER = (FULL, *(Quality(0.5 ** (step / 2)) for step in range(5)), Quality(0.25, reflecting=False))


class Governor:
    """Learns from the times of frames which rung of the ladder meets the goal."""

    def __init__(self) -> None:
        self._rung = 0
        self._was_late = self._has_moved = False

    @property
    def quality(self) -> Quality:
        """For the next frame in motion."""
        return LADDER[self._rung]

    def note(self, seconds: float, *, in_motion: bool) -> None:
        """A frame took this long: at `quality` if in motion, else at the full quality."""
        halvings = math.log2(max(seconds, 1e-6) / GOAL_SECONDS)
        if not in_motion:
            # This is only a guess, so it yields to what frames in motion have shown unless all is well.
            rung = self._rung if self._has_moved and halvings > 0 else math.ceil(halvings)
        elif halvings > 0:  # one late frame may be a shader that was compiled, so it takes two
            rung = self._rung + math.ceil(halvings) * self._was_late
        else:
            rung = self._rung - (halvings < -1)
        self._was_late = in_motion and halvings > 0 and rung == self._rung
        self._rung, self._has_moved = max(0, min(rung, len(LADDER) - 1)), self._has_moved or in_motion
