"""One fog, and the client's four slots of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from renderer import validate
from renderer.errors import GxError
from renderer.gx.fog import FogSlot


@dataclass(frozen=True)
class Fog:
    """Fog that leaves `clamp((end - depth) / (end - start), 0, 1) ** rate` of a fragment's own colour."""

    start: float
    end: float
    color: Sequence[float] = (0.5, 0.5, 0.5)
    rate: float = 1.0

    def __post_init__(self) -> None:
        validate.set_fields(
            self,
            start=validate.number("start", self.start),
            end=validate.number("end", self.end),
            color=validate.rgba("color", self.color)[:3],
            rate=validate.number("rate", self.rate),
        )
        if self.end <= self.start or self.rate <= 0:
            raise GxError(f"fog needs start < end and rate > 0, not {self.start}, {self.end} and {self.rate}")


class FogInfo(NamedTuple):
    """The client's four fog slots, `s_fogInfo`, in the order of FogSlot. An empty slot has no fog."""

    exterior: Fog | None = None
    interior: Fog | None = None
    exterior_underwater: Fog | None = None
    interior_underwater: Fog | None = None

    def choose(self, *, interior: bool = False, underwater: bool = False) -> Fog | None:
        """The fog for a camera in such a place."""
        if underwater:
            return self[FogSlot.InteriorUnderwater if interior else FogSlot.ExteriorUnderwater]
        return self[FogSlot.Interior if interior else FogSlot.Exterior]
