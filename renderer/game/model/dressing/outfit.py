"""All that dressing decides for one model."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from heapq import nsmallest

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
    appearance: dict[str, int] = field(default_factory=dict)  # a character's choices, by name
    appearance_choices: dict[str, tuple[int, ...]] = field(default_factory=dict)  # and all that each can be
    scale: float = 1.0
    opacity: float = 1.0
    particle_colors: ParticleColors = field(default_factory=dict)


def listed(numbers: Iterable[int], most: int = 12) -> str:
    """Some numbers for a message."""
    every = sorted(set(numbers))
    more = f" and {len(every) - most} more" if len(every) > most else ""
    return ", ".join(map(str, every[:most])) + more if every else "none"


def nearest(ids: Iterable[int], wanted: int) -> str:
    """The end of a message about an id that a long table lacks."""
    every = set(ids)
    some = listed(nsmallest(6, every, key=lambda id: abs(id - wanted)))
    return (
        f"there is only {some}"
        if len(every) == 1
        else f"there are {some}"
        if len(every) <= 6
        else f"of the {len(every):,} that there are, the nearest are {some}"
    )
