"""The choices that make one character of a race and sex."""

from dataclasses import dataclass, fields

from renderer import validate


@dataclass(frozen=True, kw_only=True)
class Appearance:
    """The choices that make up a character's look.

    Each choice counts from 0, as in the tables. None is the NPC's, or else the lowest that is found.
    """

    skin_color: int | None = None
    face: int | None = None
    hair_style: int | None = None
    hair_color: int | None = None
    facial_style: int | None = None

    def __post_init__(self) -> None:
        for name, value in self._chosen().items():
            validate.integer(name, value, 0)

    def _chosen(self) -> dict[str, int]:
        """The choices that were made, by name."""
        return {each.name: value for each in fields(self) if (value := getattr(self, each.name)) is not None}
