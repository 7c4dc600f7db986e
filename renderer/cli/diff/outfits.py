"""Which of a model's displays the two versions dress differently. It reads tables, and no texture or mesh."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import is_dataclass, replace

from renderer.errors import GxError
from renderer.files.file import File
from renderer.files.search import Search
from renderer.formats.m2.model import M2
from renderer.game.model.dressing.displays import display_ids
from renderer.game.model.dressing.dress import Dressing, dress

Display = int | None  # None is the look that a model has by default


def changed_displays(m2: M2, old: Search, new: Search, changed: Collection[str]) -> dict[Display, set[str]]:
    """Each display that differs, with the changed files that it wears. Of several alike, only the first."""
    found: dict[Display, set[str]] = {}
    seen = set()
    for display in [None, *sorted({*display_ids(old), *display_ids(new)})]:
        worn: set[str] = set()

        def label(file: File, worn: set[str] = worn) -> str:
            if (name := file.name.lower()) in changed:
                worn.add(name)
            return name

        (before, old_scale), (after, scale) = (_outfit(m2, search, display, label) for search in (old, new))
        change = before, after, scale / old_scale  # many displays are the same but for their size
        if (worn or change != (before, before, 1)) and change not in seen:
            found[display] = worn
        seen.add(change)
    return found


def _outfit(m2: M2, search: Search, display: Display, label: Callable[[File], str]) -> tuple[object, float]:
    """A display's outfit without its scale, and that scale."""
    try:
        outfit = dress(m2, search, Dressing(display))
    except GxError:  # as for a display that this version lacks
        return None, 1.0
    for item in outfit.worn:
        for file in filter(None, [search.find(item.model), search.texture(item.texture)]):
            label(file)
    return _comparable(replace(outfit, display=None, displays=(), scale=1.0), label), outfit.scale


def _comparable(value: object, label: Callable[[File], str]) -> object:
    """The value as nested tuples, with names in place of files, whose places differ between the versions."""
    if isinstance(value, File):
        return label(value)
    if is_dataclass(value):
        value = vars(value)
    if isinstance(value, Mapping):
        value = sorted(value.items(), key=lambda pair: pair[0])
    if isinstance(value, set | frozenset):
        return frozenset(value)
    if isinstance(value, list | tuple):
        return tuple(_comparable(each, label) for each in value)
    return value.lower() if isinstance(value, str) else value
