"""One thing that a check found, and the names that it gives to files."""

import os
from typing import NamedTuple

from renderer.files.exports import GAME_FOLDERS
from renderer.files.file import File, folded
from renderer.lint.rules import RULES, Rule

_TOP_FOLDERS = GAME_FOLDERS | {"dbfilesclient"}


class Finding(NamedTuple):
    """One fault of one file. Many records with the same fault make one finding, which names the first."""

    file: str
    name: str  # of its rule
    message: str
    subject: str | None = None  # the other file that it is about, such as one that is not found
    where: str | None = None  # the record or chunk, as in "bone 12"; None for the file as a whole
    occurrences: int = 1

    @property
    def rule(self) -> Rule:
        """The rule that was broken."""
        return RULES[self.name]

    @property
    def is_error(self) -> bool:
        """Whether it fails the run."""
        return self.rule.severity == "error"


def shown(file: File) -> str:
    """One name for a file however it was reached."""
    holder = shown_path(file.holder or "")
    return holder if file.path else f"{holder}/{file.name}"


def shown_path(path: str | os.PathLike[str]) -> str:
    """A path from the working folder if it lies under that, and otherwise the absolute path."""
    absolute = os.path.abspath(path)
    return absolute.removeprefix(os.path.join(os.getcwd(), ""))


def game_name(relative: str) -> str:
    """A folded name from the first of the game's top folders that it has, such as `creature`."""
    parts = folded(relative).split("/")
    return "/".join(parts[next((n for n, part in enumerate(parts[:-1]) if part in _TOP_FOLDERS), 0) :])
