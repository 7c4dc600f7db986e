"""All that dressing decides for one model."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from renderer.game.model.dressing.displays import ParticleColors
from renderer.game.model.dressing.items import Worn
from renderer.game.model.dressing.supply import Supply


@dataclass
class Outfit:
    """What the tables add to a model. With the default values, it is drawn as its file has it."""

    display: int | None = None
    displays: tuple[int, ...] = ()  # all that the model has
    textures: dict[int, Supply] = field(default_factory=dict)  # by type
    geosets: dict[int, set[int]] = field(default_factory=dict)  # by group, the variants that are shown
    worn: list[Worn] = field(default_factory=list)
    scale: float = 1.0
    opacity: float = 1.0
    particle_colors: ParticleColors = field(default_factory=dict)


def listed(numbers: Iterable[int], most: int = 12) -> str:
    """Some numbers for a message."""
    every = sorted(set(numbers))
    more = f" and {len(every) - most} more" if len(every) > most else ""
    return ", ".join(map(str, every[:most])) + more if every else "none"
