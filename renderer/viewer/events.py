"""What a window reports, in terms that do not depend on glfw."""

from typing import NamedTuple


class Key(NamedTuple):
    name: str  # as in the table of bindings
    shift: bool = False
    control: bool = False


class Text(NamedTuple):
    """A character that was typed, as the keyboard's layout gives it."""

    character: str


class Release(NamedTuple):
    name: str  # of a key


class Repeat(NamedTuple):
    """The system's sign that a key is still held."""

    name: str


class Paste(NamedTuple):
    text: str


class Click(NamedTuple):
    """In pixels from the window's top left."""

    x: int
    y: int
    shift: bool = False


class Drag(NamedTuple):
    """In heights of the window."""

    right: float
    down: float
    pans: bool = False


class Wheel(NamedTuple):
    notches: float


class Drop(NamedTuple):
    path: str | None  # None: its name is not UTF-8


class Damage(NamedTuple):
    """The window has lost its pixels."""


class Close(NamedTuple):
    """The window's close button."""


Event = Key | Text | Paste | Repeat | Release | Click | Drag | Wheel | Drop | Damage | Close
